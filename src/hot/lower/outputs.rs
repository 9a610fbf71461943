//! A module's outputs: the template's own, and those through which a caller reaches inside.

use super::frame::Frame;
use super::instances::Instances;
use super::interface::{OutputPort, Usage};
use super::scope::Scope;
use crate::diagnostics::{Code, Diagnostic, Severity, Span, StandIn};
use crate::hot::template;
use crate::lowering::names::Names;
use crate::maps::IndexMap;
use crate::model::{Comments, Expr, ExprKind, Function, HeatFunction, Output, Type, Value};

type Reaches = Vec<(Vec<Value>, OutputPort)>;

impl Scope<'_> {
    pub fn lower_outputs(&mut self, usage: &Usage) -> (Vec<Output>, IndexMap<String, OutputPort>, Reaches) {
        let mut names = Names::default();
        let claimed = names.claim_all(self.template.outputs.keys(), "output");
        let (mut outputs, mut ports, mut reaches) = (Vec::new(), IndexMap::default(), Vec::new());
        for ((name, source), legal) in self.template.outputs.iter().zip(claimed.values()) {
            if legal != name && self.is_root() {
                let cause = format!("Terraform does not allow an output named `{name}`, so it is `{legal}`");
                self.report(Diagnostic::note(Code::Renamed, source.span, cause));
            }
            let (output, port) = self.lower_output(name, legal, source);
            outputs.push(output);
            ports.insert(name.clone(), port);
        }
        for reach in &usage.reaches {
            let name = names.claim(&reach.iter().map(crate::eval::python::text).collect::<Vec<_>>().join("_"));
            let function = if reach.len() == 1 { HeatFunction::GetResource } else { HeatFunction::GetAttr };
            let value = ExprKind::Heat(function, reach.iter().cloned().map(Expr::from).collect()).into();
            let span = reach
                .first()
                .and_then(|name| self.template.resources.get(name.as_text()?))
                .map_or(Span::NONE, |resource| resource.span);
            let source =
                template::Output { span, description: None, value, condition: None, comments: Comments::new() };
            let (output, port) = self.lower_output(&name, &name, &source);
            outputs.push(output);
            reaches.push((reach.clone(), port));
        }
        (outputs, ports, reaches)
    }

    pub fn is_root(&self) -> bool {
        std::ptr::eq(self.template, &self.bundle.root)
    }

    fn lower_output(&mut self, name: &str, legal: &str, source: &template::Output) -> (Output, OutputPort) {
        self.enter(Frame::new(name, legal, source.span));
        let condition = source.condition.as_ref().map_or(Expr::bool(true), |condition| self.expression(condition));
        let value = self.guarded(condition.clone(), |scope| scope.whole_expression(&source.value));
        if self.is_root() {
            self.refuse_config(&value);
        } else {
            self.refuse_buried_config(&value);
        }
        let value = self.one_if(&condition, &value).unwrap_or_else(|| condition.choose(value, Expr::null()));

        let mut inexact = std::mem::take(&mut self.frame.inexact);
        inexact.iter_mut().for_each(|loss| loss.span = loss.span.or(source.span));
        let mut comments = source.comments.clone();
        comments.extend(inexact.first().map(|loss| format!("This differs from Heat's value: {}.", loss.cause)));
        for loss in inexact.clone() {
            self.report(match self.is_root() {
                true => loss.stand_in(StandIn::LooseOutputs),
                false => Diagnostic { severity: Severity::Note, cure: None, ..loss },
            });
        }
        let port = OutputPort { name: legal.to_owned(), ty: value.ty(), inexact };
        let output = Output {
            description: source.description.as_ref().map(|text| text.trim().to_owned()),
            preconditions: std::mem::take(&mut self.frame.checks),
            comments,
            ..Output::new(legal, value.uncommented(), source.span)
        };
        (output, port)
    }

    /// `one(resource[*].attribute)`, if `value` is that attribute and the resource exists under this very condition.
    fn one_if(&self, condition: &Expr, value: &Expr) -> Option<Expr> {
        let ExprKind::Attribute(instance, attribute) = &value.kind else { return None };
        let ExprKind::Index(all, _) = &instance.kind else { return None };
        let when = Instances::When(condition.clone());
        let reference = all.as_reference()?;
        self.handles.values().find(|handle| handle.instances == when && handle.waits.first() == Some(reference))?;
        let each = Expr::clone(all).splat(attribute).typed(Type::list(value.ty()));
        Some(each.through(Function::One))
    }
}
