//! A nested stack as a module call.

use super::element::repetition;
use super::inputs::Supplied;
use super::reading::{Built, Source};
use super::scope::Scope;
use super::table::Site;
use super::values::Want;
use crate::catalog::huawei::Form;
use crate::diagnostics::{Code, Diagnostic};
use crate::model::{Argument, Expr, Input, Item, ModuleCall, Party, Reference, Type};
use crate::tosca::template::Node;

/// Each call hands them up to its caller, so their number multiplies with depth.
const MAX_SUPPLIED: usize = 1000;

const PROPERTIES: [&str; 6] = ["templateId", "inputs", "description", "deploy", "failureStrategy", "clusterId"];

impl<'a> Scope<'a> {
    /// `None` without the child's text.
    pub fn nested(&mut self, node: &Node, site: Site<'a>) -> Option<(Vec<Item>, Built)> {
        let id = self.property(&site, "templateId").unwrap_or_else(Expr::gap);
        let Some((own_id, (key, interface))) = node.child.as_ref().and_then(|id| self.children.get_key_value(id))
        else {
            self.diagnostics.push(self.absent_child(&id, &site));
            return None;
        };
        if interface.supplied.len() > MAX_SUPPLIED {
            let cause = format!("the nested stacks leave more than {MAX_SUPPLIED} values unsaid");
            self.diagnostics.push(Diagnostic::error(Code::Limit, site.span, cause).cure("convert them one by one"));
            return None;
        }
        self.unlisted(site.fields, "", &PROPERTIES);
        if id.literal().is_none() {
            self.inputs.fix(&id, own_id.as_str().into());
            let cause = format!("a module's source cannot vary, so this input takes only `{own_id}`");
            self.diagnostics.push(Diagnostic::note(Code::RestrictedValue, id.span, cause));
        }
        if let Some(field) = site.get("failureStrategy").filter(|field| field.value.as_text() != Some("DoNothing")) {
            self.note(field.key, "Terraform rolls nothing back: what it built before a failure stays");
        }
        let cluster = self.property(&site, "clusterId");
        if let Some(cluster) = &cluster {
            self.note(cluster.span, "Kubernetes objects of the nested stack go where the `kubernetes` provider points");
        }

        let mut call = ModuleCall::new(&site.stem, key, node.span);
        let described = site.get("description").and_then(|field| field.value.as_text()).unwrap_or_default();
        call.comments = node.comments.iter().cloned().chain(described.lines().map(String::from)).collect();
        let passed = site.get("inputs").and_then(|field| self.written_map(&field.value, "inputs"));
        for (name, field) in passed.into_iter().flatten() {
            let Some((input, form)) = interface.declared.get(name) else { continue };
            let value = self.value(&field.value, Want { key: name, ..Want::of(*form) });
            let argument =
                Argument { comments: field.comments.clone(), span: field.key, ..Argument::new(input, value) };
            call.arguments.extend((!argument.value.is_null()).then_some(argument));
        }
        for (what, input) in &interface.supplied {
            let value = match (what, &cluster) {
                (Supplied::StackName, _) => self.generated_name(&site),
                (Supplied::Cluster, Some(cluster)) => cluster.clone(),
                (Supplied::Asked(name), _) => {
                    let name = format!("{}_{name}", site.stem);
                    self.inputs.add(Supplied::Asked(name.clone()), Input { name, ..input.clone() })
                }
                (shared, _) => self.inputs.supply(shared.clone()),
            };
            call.arguments.push(Argument::new(&input.name, value));
        }
        let is_deployed = self.property(&site, "deploy").unwrap_or(Expr::bool(true));
        let (repetition, copies) = repetition(self.is_built(node).and(is_deployed), Expr::integer(1));
        (call.repetition, call.depends_on) = (repetition, self.awaited(node));

        let module = Reference::Module(site.stem);
        let source = |path: &String| Source::Path {
            base: module.clone().into(),
            path: path.clone(),
            form: Form::Each,
            ty: Type::Any,
        };
        let attributes = interface.outputs.iter().map(|(name, output)| (name.clone(), source(output))).collect();
        Some((
            vec![Item::Call(call)],
            Built { parties: vec![Party::Named(module)], copies, attributes: Some(attributes) },
        ))
    }

    fn absent_child(&self, id: &Expr, site: &Site) -> Diagnostic {
        let (name, span) = (site.node, id.span.or(site.span));
        let loss = |cause| Diagnostic::loss(Code::UnreadableFile, span, cause);
        match self.inputs.known(id).last().and_then(|id| id.as_text()) {
            Some(id) => loss(format!("`{name}` nests the uploaded template `{id}`, whose text is not at hand"))
                .cure(format!("download it from AOS, and save it as `{id}.yaml` beside the blueprint")),
            None => loss(format!("the id of the template that `{name}` nests is not known"))
                .cure("write the id in place, or give its input a value with `-P`"),
        }
    }
}
