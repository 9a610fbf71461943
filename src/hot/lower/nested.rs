//! A nested template as a module and its call.

use std::rc::Rc;

use super::attributes::Query;
use super::coerce::unless_null;
use super::functions;
use super::inputs::Supplied;
use super::interface::{Callee, Interface, OutputPort, Scenario, Usage};
use super::properties::{Given, Operand, Properties};
use super::resource::Subject;
use super::scope::Scope;
use super::services;
use crate::catalog::IdForm;
use crate::catalog::objects::{IMAGE, NETWORK, PORT, ROUTER, SUBNET};
use crate::diagnostics::{Code, Diagnostic};
use crate::hot::read;
use crate::hot::template::{self, Definition, Parameter, ParameterType, TemplateId};
use crate::model::{Address, Argument, Expr, ExprKind, Function, Item, Module, ModuleCall, Reference, Type, Value};

impl Scope<'_> {
    pub fn call(&mut self, id: TemplateId, definition: &Definition, resource: &template::Resource) -> Subject {
        let template = &self.bundle[id];
        let mut properties = Properties::new(self, &Operand::Written(definition.properties.clone()), None);
        let mut names: Vec<&String> = template.parameters.keys().collect();
        let written = definition.properties.as_map().unwrap_or_default();
        names.sort_by_key(|name| {
            written.iter().position(|entry| entry.key.as_text() == Some(name)).unwrap_or(usize::MAX)
        });

        let mut passed: Vec<(&String, Expr)> = Vec::new();
        for (name, parameter) in names.into_iter().filter_map(|name| template.parameters.get_key_value(name)) {
            let given = properties.take_given(self, name);
            passed.extend(self.argument(name, parameter, given, definition).map(|value| (name, value)));
        }
        properties.finish(self);

        let usage = self.usage(id, &passed);
        let callee = self.callee(id, usage);
        let argument = |name: &String, mut value: Expr| Argument {
            comments: std::mem::take(&mut value.comments),
            ..Argument::new(name, value)
        };
        let Interface { inputs, supplied, .. } = &callee.interface;
        let mut arguments: Vec<_> =
            passed.iter().filter_map(|(name, value)| Some(argument(inputs.get(*name)?, value.clone()))).collect();
        let value_of = |name: &str| {
            let default = || Some(template.parameters.get(name)?.default.clone()?.value.into());
            let given = passed.iter().find(|(passed, _)| *passed == name).map(|(_, value)| value.clone());
            given.or_else(default).unwrap_or_else(Expr::gap)
        };
        for (what, name) in supplied {
            arguments.push(argument(name, self.supply(what, &value_of, definition, resource)));
        }
        let place = |name: &String| passed.iter().position(|(passed, _)| inputs.get(*passed).unwrap_or(passed) == name);
        arguments.sort_by_key(|argument| place(&argument.name).unwrap_or(usize::MAX));

        let label = self.frame.label.clone();
        let instance = self.frame.instances.current(Reference::Module(label.clone()));
        self.items.push(Item::Call(ModuleCall {
            repetition: self.frame.instances.repetition(),
            arguments,
            ..ModuleCall::new(label, &callee.name, self.frame.span)
        }));
        Subject::Module { template: id, callee, instance }
    }

    /// What the call passes for one parameter, or `None` if the module's default applies.
    fn argument(
        &mut self,
        name: &str,
        parameter: &Parameter,
        given: Option<Given>,
        definition: &Definition,
    ) -> Option<Expr> {
        let is_in_group = self.frame.placeholder.is_some();
        let is_dropped =
            |given: &Given| is_in_group && matches!(&given.value, Operand::Written(value) if value.is_null());
        let Some(given) = given.filter(|given| !is_dropped(given)) else {
            if parameter.default.is_none() && parameter.environment_default.is_none() {
                let cause = format!("the nested template needs `{name}`");
                return Some(self.lose(
                    Code::MissingProperty,
                    definition.type_name.span,
                    cause,
                    "give it as a property",
                ));
            }
            return self.environment_default(name, parameter);
        };
        let empty = Expr::from(empty_value(parameter.kind));
        let default = |scope: &mut Self| {
            let own = || parameter.default.as_ref().map(|default| default.value.clone().into());
            scope.environment_default(name, parameter).or_else(own).unwrap_or(empty.clone())
        };
        // A group drops a null, and so does a computed map that lacks the entry.
        let null_is_absent = is_in_group || matches!(given.value, Operand::Lowered(_));
        let value = match &given.value {
            Operand::Written(written) if crate::eval::may_be_removed(written) => {
                let absent = default(self);
                self.operand_or(&given.value, &absent)
            }
            other => self.operand(other),
        };
        self.refuse_buried_config(&value);
        let value = self.as_parameter(value, parameter.kind);
        let is_input = matches!(value.as_reference(), Some(Reference::Input(_)));
        let value = match value.ty().may_be_null() && !is_input {
            true if null_is_absent => value.or_else(default(self)),
            true if parameter.kind == ParameterType::Json => null_to_empty_map(value),
            true => value.or_else(empty),
            false => value,
        };
        Some(value.commented(given.comments))
    }

    pub fn environment_default(&mut self, name: &str, parameter: &Parameter) -> Option<Expr> {
        let value = parameter.environment_default.as_ref()?.value.clone();
        let (ty, sensitivity) = (functions::input(name, parameter, &mut |_| {}).ty, parameter.sensitivity);
        Some(self.supplied_from_above(&Supplied::Environment { parameter: name.to_owned(), ty, sensitivity, value }))
    }

    fn supplied_from_above(&mut self, supplied: &Supplied) -> Expr {
        let input = self.inputs.supply(supplied.clone());
        if let (Supplied::Environment { value, .. }, Some(reference)) = (supplied, input.as_reference()) {
            self.known.assume(reference, value);
        }
        input
    }

    /// Heat's conversion of a value to a parameter's type, where Terraform's own would differ.
    pub fn as_parameter(&mut self, value: Expr, kind: ParameterType) -> Expr {
        if let Some(literal) = value.literal().filter(|literal| *literal != Value::Null) {
            let converted = read::convert(kind, rejoined(literal.clone(), kind));
            return converted.ok().filter(|converted| *converted != literal).map_or(value, Expr::from);
        }
        let ty = value.ty();
        match (kind, ty.non_null(), &value.kind) {
            (ParameterType::String, Type::Bool, _) => unless_null(value, |value| functions::python_text(value, self)),
            (ParameterType::Number, _, ExprKind::Template(parts)) => match parts.as_slice() {
                [only] if only.ty() == Type::Number => only.clone(),
                _ => value,
            },
            (ParameterType::Boolean, Type::Text, _) => {
                unless_null(value, |value| value.through(Function::Lower).through(Function::ToBool))
            }
            (ParameterType::CommaDelimitedList, ty, _) if ty.is_text() => unless_null(value, |text| {
                let items = Expr::call(Function::Split, [Expr::text(","), text.clone()]);
                text.equals(Expr::text("")).choose(Expr::list([]), items)
            }),
            (ParameterType::CommaDelimitedList, _, _)
                if self.known_values(&value).iter().any(|known| rejoined(known.clone(), kind).as_text().is_some()) =>
            {
                let joined = Expr::call(Function::Join, [Expr::text(","), value]);
                self.as_parameter(joined, kind)
            }
            (ParameterType::Json, Type::Text, _) => unless_null(value, |text| text.through(Function::JsonDecode)),
            _ => value,
        }
    }

    fn usage(&mut self, id: TemplateId, passed: &[(&String, Expr)]) -> Usage {
        let template = &self.bundle[id];
        let deployed = self.deployments.outputs_of(&self.frame.name).collect();
        let mut usage = Usage { deployed, ..Usage::default() };
        let mut values = Vec::new();
        for (name, parameter) in &template.parameters {
            let default = || parameter.default.as_ref().map_or_else(Expr::gap, |default| default.value.clone().into());
            let value =
                passed.iter().find(|(passed, _)| *passed == name).map_or_else(default, |(_, value)| value.clone());
            let is_id = value.as_text().is_some_and(|text| IdForm::Uuid.matches(text));
            usage.types.insert(name.clone(), if is_id { Type::Id } else { value.ty() });
            if self.known.is_late(&value) {
                usage.late.insert(name.clone());
            }
            values.push(value);
        }
        for row in self.known.rows(&values, &self.frame) {
            let as_given = |((name, parameter), value): ((&String, &Parameter), Value)| match value {
                known if known.is_known() => {
                    (name.clone(), read::convert(parameter.kind, known).unwrap_or(Value::Unknown))
                }
                partly => (name.clone(), partly),
            };
            usage.scenarios.push(template.parameters.iter().zip(row).map(as_given).collect::<Scenario>());
        }
        usage
    }

    fn callee(&mut self, id: TemplateId, usage: Usage) -> Rc<Callee> {
        let usage = self.run.record(id, usage).clone();
        if let Some(callee) = self.run.callees.get(&id) {
            return Rc::clone(callee);
        }
        let template = &self.bundle[id];
        // Lower case, since some file systems do not tell the cases apart.
        let name = self
            .run
            .module_names
            .claim(&template.path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase());
        self.run.modules.insert(name.clone(), Module::default());
        let (module, interface) = Scope::lower(self.bundle, template, &usage, self.run);
        self.run.modules.insert(name.clone(), module);
        let callee = Rc::new(Callee { name, interface });
        self.run.callees.insert(id, Rc::clone(&callee));
        callee
    }

    fn supply(
        &mut self,
        supplied: &Supplied,
        value_of: &dyn Fn(&str) -> Expr,
        definition: &Definition,
        resource: &template::Resource,
    ) -> Expr {
        match supplied {
            Supplied::StackName => self.physical_name(),
            Supplied::Resolved { parameter, object, wanted } => self.resolve(object, *wanted, value_of(parameter)),
            Supplied::AddressOf(parameter) => services::floating_address(self, value_of(parameter).uncommented()),
            Supplied::Deployments(output) => services::deployment::steps_for_module(self, output),
            Supplied::Environment { .. } => self.supplied_from_above(supplied),
            Supplied::Facade(key) => {
                let (written, absent) = match key.to_lowercase().replace('_', "").as_str() {
                    "deletionpolicy" => (&resource.deletion_policy, Expr::text("Delete")),
                    "updatepolicy" => (&resource.update_policy, Expr::object::<&str>([])),
                    _ => (&definition.metadata, Expr::object::<&str>([])),
                };
                written.as_ref().map_or(absent, |written| self.whole_expression(written))
            }
        }
    }

    /// Terraform reads a module's data sources only while applying, if the module waits for something that changes.
    pub fn note_late_lookups(&mut self, item: &Item) {
        let Item::Call(call) = item else { return };
        let lookups = call.module.iter().filter_map(|key| self.run.modules.get(key)).flat_map(|module| &module.lookups);
        let is_fixed = |address: &Address| {
            [NETWORK, SUBNET, PORT, ROUTER, IMAGE].iter().any(|object| object.resource == address.type_name)
        };
        let mut found = lookups.filter_map(Item::reference);
        if !call.depends_on.is_empty()
            && found.any(|lookup| matches!(lookup, Reference::Resource(address) if is_fixed(&address)))
        {
            let cause = "this module looks objects up, so a change in what it waits for can plan replacements: apply that change first, with -target";
            self.report(Diagnostic::note(Code::Handling, call.span, cause));
        }
    }

    pub fn read_output(&mut self, instance: &Expr, port: &OutputPort) -> Expr {
        self.frame.inexact.extend(port.inexact.iter().cloned());
        instance.clone().attribute(&port.name).typed(port.ty.clone())
    }

    pub fn module_attribute(&mut self, id: TemplateId, callee: &Callee, instance: &Expr, query: Query) -> Option<Expr> {
        let Some(inside) = query.attribute.strip_prefix("resource.") else {
            let output = self.read_output(instance, callee.interface.outputs.get(query.attribute)?);
            return Some(self.follow(output, query.path));
        };
        let literal: Vec<Value> = query.path.iter().map_while(Expr::literal).collect();
        let (_, rest) = query.path.split_at(literal.len());
        let reach: Vec<Value> = inside.splitn(2, '.').map(Value::from).chain(literal).collect();
        let Some((_, port)) = callee.interface.reaches.iter().find(|(known, _)| *known == reach) else {
            // The module gains this output when the bundle is lowered again.
            self.run.record(id, Usage { reaches: vec![reach], ..Usage::default() });
            return Some(Expr::gap());
        };
        let output = self.read_output(instance, port);
        Some(self.follow(output, rest))
    }
}

fn empty_value(kind: ParameterType) -> Value {
    match kind {
        ParameterType::String => "".into(),
        ParameterType::Number => 0.into(),
        ParameterType::Boolean => Value::Bool(false),
        ParameterType::Json => Value::Map(Default::default()),
        ParameterType::CommaDelimitedList => Value::List(Vec::new()),
    }
}

/// A conditional would have to convert the value to the type of the empty map.
fn null_to_empty_map(value: Expr) -> Expr {
    let choice = value.clone().equals(Expr::null()).choose(Expr::integer(0), Expr::integer(1));
    Expr::list([Expr::object::<&str>([]), value]).index(choice)
}

/// Heat passes a list as its items joined by commas, which matters if an item holds one.
fn rejoined(value: Value, kind: ParameterType) -> Value {
    let items: Option<Vec<&str>> = value.as_list().and_then(|items| items.iter().map(Value::as_text).collect());
    match items {
        Some(items)
            if kind == ParameterType::CommaDelimitedList
                && (items == [""] || items.iter().any(|item| item.contains(','))) =>
        {
            Value::Text(items.join(","))
        }
        _ => value,
    }
}
