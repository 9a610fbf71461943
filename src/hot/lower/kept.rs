//! What stays in Heat, as an `openstack_orchestration_stack_v1`.
//!
//! The provider reads a stack's parameters back and sends them again with each update, the hidden ones as `******`.
//! So its stack has none: it nests the kept template, whose values come from `parameter_defaults`, and turns that
//! template's outputs into JSON, since the provider drops all outputs if one is not text.

use std::rc::Rc;

use super::coerce::find_config;
use super::resource::{Computed, Subject};
use super::scope::Scope;
use crate::catalog::STACK;
use crate::diagnostics::{Code, Diagnostic, Span, Spanned};
use crate::hot::template::{Kept, Parameter, ParameterType, Resource, Template};
use crate::hot::write::{self, ENVIRONMENT_FILE, TEMPLATE_FILE};
use crate::model::{
    Body, Comments, EmbeddedFile, Entry, Expr, ExprKind, Folder, For, Function, Item, Number, Reference, Sensitivity,
    Type, Value,
};

/// Heat's own default.
const TIMEOUT_MINUTES: i128 = 60;
/// The provider waits this much longer, so that it is Heat which tells of a timeout.
const GRACE_MINUTES: i128 = 5;
/// The first version whose `str_replace` writes JSON.
const OUTER_VERSION: &str = "2015-10-15";
const INNER_RESOURCE: &str = "kept";

impl Scope<'_> {
    pub fn keep_in_heat(&mut self, kept: &Kept, resource: &Resource) -> Subject {
        let mut top = Template { path: TEMPLATE_FILE.into(), ..kept.template.clone() };
        let mut values = Vec::new();
        for (name, parameter) in &mut top.parameters {
            let Some(entry) = resource.definition.properties.entry(name) else { continue };
            let value = self.expression(&entry.value);
            if kept.untyped.contains(name) {
                declare_type(parameter, &value.ty());
            }
            values.push((name.clone(), self.passed(value, parameter)));
        }
        for (name, parameter) in &kept.defaults {
            let value = self.environment_default(name, parameter);
            values.extend(value.map(|value| (name.clone(), self.passed(value, parameter))));
        }

        let label = self.frame.label.clone();
        let names = (!kept.results.is_empty()).then(|| {
            let name = self.names.claim(&format!("{label}_output_names"));
            self.define(&name, Expr::list(kept.results.keys().map(Expr::text)), Comments::new())
        });
        let mut stack = self.new_resource(STACK, &label);
        stack.comments = [format!("What only Heat can build is in {}/{TEMPLATE_FILE}.", kept.folder)].into();
        let name = Expr::template([Expr::text("kept-"), self.inputs.supply(super::inputs::Supplied::StackName)]);
        stack.body.set("name", Expr::call(Function::Replace, [name, Expr::text("/[^\\w.-]/"), Expr::text("-")]));
        stack.body.set("timeout", Expr::integer(TIMEOUT_MINUTES));
        stack.body.set("disable_rollback", Expr::bool(true));
        stack.body.set("template_opts", self.template_options(kept, &top, names.clone()));
        stack.body.set("environment_opts", Expr::object([("Bin", self.environment(kept, values))]));
        let mut timeouts = Body::default();
        for action in ["create", "update", "delete"] {
            timeouts.set(action, Expr::text(format!("{}m", TIMEOUT_MINUTES + GRACE_MINUTES)));
        }
        stack.body.add_block("timeouts", timeouts);
        let outputs = Expr::from(Reference::Resource(stack.address.clone())).attribute("outputs");
        self.items.push(Item::Resource(stack));

        let value = names.map_or_else(Expr::null, |names| self.results(kept, names, outputs));
        Subject::Computed(Computed { id: None, attribute: Kept::ATTRIBUTE, value, inexact: Vec::new() })
    }

    /// The form in which Heat gets the value back exactly. The provider would turn a large number into a float.
    fn passed(&mut self, value: Expr, parameter: &Parameter) -> Expr {
        if find_config(&value).is_some() {
            let cause = "what stays needs the id of a config that Heat stores";
            self.lose(Code::ConfigId, value.span, cause, "move the config to where it is used");
        }
        let known: Vec<_> = self.known_values(&value).into_iter().filter(Value::is_known).collect();
        let is_float = parameter.kind == ParameterType::Number
            && known.iter().all(|known| matches!(known, Value::Number(Number::Float(_))));
        let has_point = known.iter().any(has_whole_float);
        if has_point && !is_float {
            let cause = "Terraform would pass a number such as 2.0 as 2";
            self.lose(Code::UnsupportedValue, parameter.span, cause, "make it text, or drop its `.0`");
        }
        let value = value.uncommented();
        match parameter.kind {
            ParameterType::Number if has_point => {
                let text = [value.through(Function::ToString), Expr::text("/^-?\\d+$/"), Expr::text("$0.0")];
                Expr::call(Function::Replace, text)
            }
            ParameterType::Number => value.through(Function::ToString),
            // Heat holds a default to the constraints before it reads it as JSON.
            ParameterType::Json if parameter.constraints.is_empty() => value.through(Function::JsonEncode),
            _ => value,
        }
    }

    fn template_options(&mut self, kept: &Kept, top: &Template, outputs: Option<Expr>) -> Expr {
        let path = Expr::template([module_folder(), Expr::text(format!("/{}/{TEMPLATE_FILE}", kept.folder))]);
        let resources = Expr::object([(INNER_RESOURCE, Expr::object([("type", path)]))]);
        let outputs = outputs.map(|names| {
            let name = Expr::bound("name", Type::Text);
            let read = Expr::object([("get_attr", Expr::list([Expr::text(INNER_RESOURCE), name.clone()]))]);
            let json = [("template", Expr::text("JSON")), ("params", Expr::object([("JSON", Expr::list([read]))]))];
            let output = Expr::object([("value", Expr::object([("str_replace", Expr::object(json))]))]);
            ("outputs", For::map("name", names, name, output).into())
        });
        let sections = [("heat_template_version", Expr::text(OUTER_VERSION)), ("resources", resources)];
        let outer = Expr::object(sections.into_iter().chain(outputs)).through(Function::JsonEncode);

        let why = "This stack nests that template, since the provider loses hidden parameters and typed outputs.";
        let mut entries = vec![Entry { key: Expr::text("Bin").commented([why.to_owned()]), value: outer }];
        let mut why =
            vec!["The provider reads these files by itself. They are here so that a plan shows an edit.".into()];
        for template in std::iter::once(top).chain(kept.nested.values()) {
            let (content, gaps) = write::as_read(template);
            for span in gaps {
                self.lose(Code::UnsupportedValue, span, "this cannot be written back as HOT", "correct or remove it");
            }
            let key = Expr::text(template.path.with_extension("").to_string_lossy());
            let value = file(kept, &template.path.to_string_lossy(), content);
            entries.push(Entry { key: key.commented(std::mem::take(&mut why)), value });
        }
        ExprKind::Map(entries).into()
    }

    fn environment(&mut self, kept: &Kept, values: Vec<(String, Expr)>) -> Expr {
        let values = (!values.is_empty()).then(|| ("parameter_defaults", Expr::object(values)));
        let registry = (!kept.nested.is_empty()).then(|| {
            let replace = |text, old, new| Expr::call(Function::Replace, [text, Expr::text(old), Expr::text(new)]);
            let escaped = module_folder().through(Function::AbsPath).through(Function::UrlEncode);
            let escaped = replace(replace(escaped, "%2F", "/"), "+", "%20");
            let url = Expr::template([Expr::text("file://"), escaped, Expr::text(format!("/{}", kept.folder))]);
            let name = self.names.claim(&format!("{}_folder", self.frame.label));
            let folder =
                self.define(&name, url, ["Heat finds a nested template only by its full URL.".to_owned()].into());

            let listed = file(kept, ENVIRONMENT_FILE, write::registry(&kept.nested));
            let listed = listed.through(Function::YamlDecode).attribute("resource_registry");
            let url = Expr::template([folder, Expr::text("/"), Expr::bound("name", Type::Text)]);
            ("resource_registry", For::map("name", listed, Expr::bound("type", Type::Text), url).indexed("type").into())
        });
        Expr::object(values.into_iter().chain(registry)).through(Function::JsonEncode)
    }

    /// An output that fails is null, as in Heat. So is a new one, until the stack has been updated.
    fn results(&mut self, kept: &Kept, names: Expr, outputs: Expr) -> Expr {
        let (name, output) = (Expr::bound("name", Type::Text), Expr::bound("output", Type::Any));
        let is_named = output.clone().attribute("output_key").equals(name.clone());
        let json = Expr::from(For::list("output", outputs, output.attribute("output_value")).only_if(is_named));
        let value = json.through(Function::One).through(Function::JsonDecode).index(Expr::integer(0));
        let mut all = Expr::from(For::map("name", names, name, value.try_or(Expr::null())));
        let define = |scope: &mut Self, suffix: &str, value: Expr| {
            let name = scope.names.claim(&format!("{}_{suffix}", scope.frame.label));
            scope.define(&name, value, Comments::new())
        };
        if kept.results.values().any(|(_, sensitivity)| *sensitivity == Sensitivity::Secret) {
            let plain = define(self, "plain_outputs", all);
            all = Expr::object(kept.results.iter().map(|(name, (_, sensitivity))| {
                let value = plain.clone().index(Expr::text(name));
                (name, if *sensitivity == Sensitivity::Secret { value.through(Function::Sensitive) } else { value })
            }));
            let cause = "a secret comes out of the kept stack, and Terraform shows that stack's outputs in plans";
            let warning = Diagnostic::warning(Code::SecretInState, Span::NONE, cause);
            self.report(warning.cure("keep such plans out of logs, or remove what reads the secret"));
        }
        let ty = Type::object(kept.results.iter().map(|(name, (ty, _))| (name.clone(), ty.clone())));
        define(self, "outputs", all).typed(ty)
    }
}

fn module_folder() -> Expr {
    Expr::from(Reference::Path(Folder::Module)).typed(Type::Text)
}

fn file(kept: &Kept, name: &str, content: String) -> Expr {
    ExprKind::File(Rc::new(EmbeddedFile { path: format!("{}/{name}", kept.folder), content })).into()
}

/// For text that may be null, a default tells a validator that it is no map.
fn declare_type(parameter: &mut Parameter, ty: &Type) {
    if ty.may_be_null() && ty.non_null().is_text() {
        parameter.default = Some(Spanned::new("".into(), Span::NONE));
    }
    parameter.kind = match ty {
        Type::Text | Type::Id => ParameterType::String,
        Type::Number => ParameterType::Number,
        Type::Bool => ParameterType::Boolean,
        Type::List(item) if item.is_text() => ParameterType::CommaDelimitedList,
        _ => ParameterType::Json,
    };
    if let Some(description) = parameter.description.as_mut().filter(|_| ty.may_be_null()) {
        description.push_str(". It may be null, which only JSON can pass");
    }
}

fn has_whole_float(value: &Value) -> bool {
    match value {
        Value::Number(Number::Float(float)) => float.fract() == 0.0,
        Value::List(items) => items.iter().any(has_whole_float),
        Value::Map(entries) => entries.values().any(has_whole_float),
        _ => false,
    }
}
