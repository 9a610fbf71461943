//! Holds each of `expressions.txt`, once raised, to Terraform's value for each set of `values.json`.

use super::super::parameter_value;
use super::{Bench, Run, module_of};
use crate::diagnostics::{Span, Spanned};
use crate::eval::{self, Failure, json, python};
use crate::hot::template::Bundle;
use crate::hot::write::tests::{read_back, resolved_by_heat, written};
use crate::maps::IndexMap;
use crate::model::{HeatFunction, Value};

/// `outputs` gives the values that it can tell. Returns how many were compared.
fn compare(outputs: impl Fn(&Bundle) -> Vec<Value>) -> usize {
    let expressions: Vec<_> = include_str!("expressions.txt").lines().collect();
    let module = module_of(&expressions);
    let mut bench = Bench { is_nested: true, ..Bench::new(&module) };
    let mut bundle = bench.raise();
    let outputs_with_sources = bundle.root.outputs.values().zip(&expressions);
    let lost: Vec<_> =
        outputs_with_sources.filter(|(output, _)| output.value.has_gap()).map(|(_, source)| source).collect();
    assert!(lost.is_empty() && !bench.diagnostics.blocks(), "{lost:#?}");

    let (mut wrong, mut compared, mut untried) = (Vec::new(), 0, expressions.clone());
    for (set, values) in json::decode(include_str!("values.json")).unwrap().as_list().unwrap().iter().enumerate() {
        let run = Run { module: &module, given: values.as_map().unwrap().clone().into_iter().collect() };
        let given = module.inputs.iter().filter_map(|input| {
            Some((input.name.clone(), Spanned::new(parameter_value(input, run.given.get(&input.name)?)?, Span::NONE)))
        });
        bundle.given = given.collect();
        for ((source, output), found) in expressions.iter().zip(&module.outputs).zip(outputs(&bundle)) {
            let Ok(wanted) = eval::compute(&output.value, &run).map(|value| value.to_plain()) else { continue };
            untried.retain(|other| other != source);
            compared += usize::from(found.is_known());
            let (found_json, wanted) =
                (python::json(&super::super::inputs::in_heat(found.clone())), python::json(&wanted));
            if found.is_known() && found_json != wanted {
                wrong.push(format!("{source} with set {set} gives {found_json}, not {wanted}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(untried.is_empty(), "Terraform always fails on {untried:#?}");
    compared
}

struct Parameters<'a> {
    bundle: &'a Bundle,
    given: &'a IndexMap<String, Spanned<Value>>,
}

impl eval::Scope for Parameters<'_> {
    fn heat_reference(&self, function: HeatFunction, arguments: &[Value], _span: Span) -> Result<Value, Failure> {
        let name = arguments[0].as_text().unwrap();
        if function == HeatFunction::Condition {
            return eval::holds(&self.bundle.root.conditions[name].value, self)
                .map(|holds| holds.map_or(Value::Unknown, Value::Bool));
        }
        Ok(self.given.get(name).or(self.bundle.root.parameters[name].default.as_ref()).unwrap().value.clone())
    }
}

#[test]
fn a_raised_expression_has_terraforms_value() {
    let compared = compare(|bundle| {
        let scope = Parameters { bundle: &read_back(&written(bundle)), given: &bundle.given };
        let failed = |failure: Failure| Value::Text(format!("a failure: {}", failure.cause));
        scope
            .bundle
            .root
            .outputs
            .values()
            .map(|output| eval::evaluate(&output.value, &scope).unwrap_or_else(failed))
            .collect()
    });
    assert!(compared > 550, "{compared}");
}

#[test]
#[ignore = "needs Heat, from ../shared"]
fn a_raised_expression_has_terraforms_value_in_heat() {
    let compared = compare(|bundle| {
        let resolved = resolved_by_heat(&written(bundle));
        let outputs = resolved.as_map().unwrap()["outputs"].as_map().unwrap();
        bundle.root.outputs.keys().map(|name| outputs[name].clone()).collect()
    });
    assert!(compared > 550, "{compared}");
}
