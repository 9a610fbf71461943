//! Gives each input its form. Most blueprints state none, and AOS seems to take it from the properties.

use crate::diagnostics::{Code, Diagnostic, Diagnostics, Spanned};
use crate::maps::HashMap;
use crate::model::{Sensitivity, Value};
use crate::tosca::schema::{self, Form, Kind};
use crate::tosca::template::{Call, Constraint, Function, Input, Template, Term};

pub fn settle(template: &mut Template, diagnostics: &mut Diagnostics) {
    let mut uses: HashMap<String, Vec<Form>> = HashMap::default();
    for (term, form) in property_values(template).chain(operands(template)) {
        if let Some(input) = Call::of(term).and_then(|call| call.input()).filter(|_| form != Kind::Any.one()) {
            uses.entry(input.to_owned()).or_default().push(form);
        }
    }
    for (name, input) in &mut template.inputs {
        let uses = uses.remove(name).unwrap_or_default();
        if !input.states_type {
            input.form = inferred(input, &uses);
        }
        if uses.iter().chain([&input.form]).any(|form| matches!(form.kind, Kind::Secret | Kind::Secrets)) {
            input.sensitivity = Sensitivity::Secret;
        }
        if let Some(default) = &mut input.default {
            if default.value == Value::Null && input.form.ty().is_text() {
                default.value = "".into();
            }
            diagnostics.extend(convert(default, input.form, &format!("the default of `{name}`")));
        }
        for constraint in &mut input.constraints {
            if let Constraint::ValidValues(values) | Constraint::InvalidValues(values) = &mut constraint.value {
                let form = input.form.kind.one();
                values.iter_mut().for_each(|value| *value = form.convert(value).unwrap_or_else(|| value.clone()));
            }
        }
    }
}

/// Brings a value into its input's form. The error does not quote it.
pub fn convert(value: &mut Spanned<Value>, form: Form, what: &str) -> Option<Diagnostic> {
    // Forms leave a field blank where they have no value for it.
    let blank = (value.value.as_text() == Some("")).then_some(Value::Null);
    let Some(converted) = form.convert(&value.value).or(blank) else {
        let cause = format!("{what} must be {}, but this is {}", form.describe(), value.value.describe());
        return Some(
            Diagnostic::error(Code::BadValue, value.span, cause).cure("correct the value, or the input's type"),
        );
    };
    value.value = converted;
    None
}

/// Text, where the uses disagree, since Terraform makes numbers and booleans of it.
fn inferred(input: &Input, uses: &[Form]) -> Form {
    let default = input.default.as_ref().map(|default| &default.value);
    let is_blank = |value: &Value| value.as_text() == Some("");
    let fits = |form: &Form| default.is_none_or(|value| is_blank(value) || form.convert(value).is_some());
    let is_compared = input.constraints.iter().any(|constraint| {
        matches!(constraint.value, Constraint::GreaterThan(_) | Constraint::LessThan(_) | Constraint::Range(..))
    });
    let agreed = uses.first().filter(|first| uses.iter().all(|form| form.ty() == first.ty())).copied();
    let own = default.map(Form::of).filter(|own| uses.is_empty() || !own.kind.is_scalar() || own.is_list);
    // As a number, a version such as 4.0 would lose its spelling.
    let own = own.filter(|own| own.kind != Kind::Float);
    let compared = (is_compared && uses.is_empty()).then_some(Kind::Float.one());
    [agreed, compared, own].into_iter().flatten().find(fits).unwrap_or(Kind::Text.one())
}

/// What stands in each known property, with the form that is wanted there.
pub fn property_values(template: &Template) -> impl Iterator<Item = (&Term, Form)> {
    let structures = template.elements().flat_map(|(_, node)| schema::structures(node));
    let values = structures.flat_map(|structure| {
        let known =
            structure.fields.iter().filter_map(move |(name, field)| Some((structure.ty.property(name)?, field)));
        known.flat_map(|(property, field)| property.form.leaves(&field.value))
    });
    let secrets = template.nodes.values().filter(|node| node.type_name.value.ends_with(".Secret"));
    let manifests = secrets.filter_map(|node| node.properties.get("k8sManifest"));
    let data = manifests.flat_map(|manifest| ["data", "stringData"].map(|key| manifest.value.get(key))).flatten();
    values.chain(data.flat_map(|data| Kind::Secrets.one().leaves(data)))
}

/// The arguments whose form their function decides.
fn operands(template: &Template) -> impl Iterator<Item = (&Term, Form)> {
    let conditions = template.conditions.values().map(|field| &field.value);
    let others = conditions.clone().chain(template.outputs.values().map(|output| &output.value));
    let calls = template.elements().flat_map(|(_, node)| node.calls()).chain(others.flat_map(Call::all_in));
    let arguments = calls.flat_map(|call| {
        let all = |form| call.arguments.iter().map(|term| (term, form)).collect();
        let in_order = |forms: &[Form]| call.arguments.iter().zip(forms.iter().copied()).collect();
        let is_flag = |term: &Term| matches!(term.to_value(), Value::Bool(_));
        let found: Vec<_> = match call.function {
            Function::Not | Function::And | Function::Or => all(Kind::Boolean.one()),
            Function::Equal if call.arguments.iter().any(is_flag) => all(Kind::Boolean.one()),
            Function::If => in_order(&[Kind::Boolean.one()]),
            Function::Select => in_order(&[Kind::Integer.one(), Kind::Any.list()]),
            Function::GetListLength => all(Kind::Any.list()),
            _ => Vec::new(),
        };
        found
    });
    arguments.chain(conditions.map(|term| (term, Kind::Boolean.one())))
}
