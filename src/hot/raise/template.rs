//! One module as one template: the order of the passes, and the sections that they fill.

use std::path::PathBuf;
use std::rc::Rc;

use super::calls::{Callee, Interface, Library, OutputPort};
use super::collections::bind;
use super::emptied::Repeated;
use super::flatten::{self, change_all};
use super::functions::{self, Context};
use super::inputs::{Arguments, can_be_constrained};
use super::members::switched_size;
use super::scope::{Scope, unused};
use super::told::Told;
use super::{handling, name_or_id, parts, services};
use crate::diagnostics::{Code, Span, Spanned, StandIn};
use crate::hot::schema;
use crate::hot::template::{Condition, Definition, Kind, Output, Resource, Template, Version};
use crate::maps::{HashSet, IndexMap};
use crate::model::{
    self, Comments, Expr, ExprKind, HeatFunction, Item, Module, Reference, Repetition, Sensitivity, Type,
};
use crate::raising::Raising;

const GROUP: &str = "OS::Heat::ResourceGroup";
const INDEX_VARIABLE: &str = "%index%";

/// How much is left to do for a module.
pub enum Stage {
    Whole,
    /// The member of a group has been through its parent's passes. If it is a call, this is what it calls.
    Member(Option<Rc<Callee>>),
}

pub fn raise(library: &mut Library, mut module: Module, arguments: &Arguments, stage: &Stage) -> (Template, Interface) {
    let mut fixed = IndexMap::default();
    loop {
        let mark = library.mark();
        let known = fixed.len();
        let mut scope = Scope::new(library, super::inputs::of(&module, arguments, fixed));
        let raised = scope.template(scope.inputs.spend(&mut module), stage);
        fixed = scope.inputs.fixed;
        // No constraint can hold a parameter to a list or a map, so such a value takes the parameter's place everywhere.
        if fixed.values().skip(known).all(|(value, _)| can_be_constrained(value)) {
            return raised;
        }
        library.go_back(mark);
    }
}

/// A resource of one of Heat's own types. `properties` are the model's.
pub fn builtin(scope: &mut Scope, type_name: &str, properties: Expr, span: Span) -> Resource {
    resource(definition(scope, type_name, properties, span), span)
}

pub fn definition(scope: &mut Scope, type_name: &str, properties: Expr, span: Span) -> Definition {
    let schema = schema::resource_type(type_name).map(|ty| &ty.properties);
    written(type_name, scope.properties(properties, schema), span)
}

fn written(type_name: &str, properties: Expr, span: Span) -> Definition {
    Definition {
        type_name: Spanned::new(type_name.to_owned(), span),
        kind: schema::resource_type(type_name).map_or(Kind::Unresolved, Kind::Builtin),
        properties: properties.at(span),
        metadata: None,
        member: None,
    }
}

/// What stands for something that was reported. Heat refuses it.
pub fn unconverted(span: Span) -> Definition {
    written("OS::Heat::None", Expr::object([("unconverted", Expr::gap().at(span))]), span)
}

pub fn resource(definition: Definition, span: Span) -> Resource {
    Resource {
        span,
        whole: span,
        definition,
        description: None,
        condition: None,
        depends_on: Vec::new(),
        deletion_policy: None,
        update_policy: None,
        external_id: None,
        comments: Comments::new(),
    }
}

impl Scope<'_, '_> {
    fn template(&mut self, mut module: Module, stage: &Stage) -> (Template, Interface) {
        let mut interface = Interface::default();
        let mut idle = Vec::new();
        match stage {
            Stage::Whole => {
                idle = handling::strip(self, &mut module);
                let repeated = Repeated::of(&module);
                flatten::flatten(self, &mut module);
                repeated.report_emptied(self, &module);
                parts::absorb(&mut module);
                flatten::unroll_the_rest(self, &mut module);
                self.find_callees(&mut module);
                let told = Told::find(&module);
                interface.uses = name_or_id::resolve(self, &mut module);
                told.apply(&mut module);
                services::prepare(self, &mut module);
                self.give_members_templates(&mut module);
            }
            Stage::Member(callee) => {
                self.callees.extend(module.items.first().and_then(Item::reference).zip(callee.clone()));
            }
        }
        self.read = module.expressions().flat_map(services::attributes_read).collect();
        let (comments, description) = heading(opening_comments(&module));
        let items = self.take_items(module.items);

        let mut resources = IndexMap::with_capacity_and_hasher(items.len(), Default::default());
        for item in &items {
            let resource = self.item(item);
            resources.extend(self.new_resources().chain([(self.name.clone(), resource)]));
        }
        let mut outputs = IndexMap::default();
        for output in &module.outputs {
            let (written, port) = self.output(output);
            outputs.insert(output.name.clone(), written);
            interface.outputs.insert(output.name.clone(), port);
        }
        resources.extend(self.new_resources());

        let mut template = Template {
            kept: None,
            path: PathBuf::from(crate::hot::write::TEMPLATE_FILE),
            version: Version::Wallaby,
            comments,
            description,
            parameter_groups: Vec::new(),
            parameters: IndexMap::default(),
            conditions: IndexMap::default(),
            resources,
            outputs,
        };
        template.conditions = self.named_conditions(&template);
        idle.extend(self.inputs.added.iter().flat_map(|(_, source)| source.references()).cloned());
        self.drop_idle_inputs(&idle, &template);
        template.parameters = self.parameters();
        self.library.diagnostics.extend(self.inputs.losses::<Self>());
        interface.parameters = self.inputs.declared.clone();
        interface.fixed = self.inputs.fixed.keys().cloned().collect();
        interface.added = self.inputs.added.clone();
        (template, interface)
    }

    fn item(&mut self, item: &Item) -> Resource {
        let span = item.span();
        self.enter(item.reference().and_then(|own| self.names.get(&own).cloned()).unwrap_or_default(), span);
        let mut own = item.clone();
        let comments = flatten::comments(&mut own).map(std::mem::take).unwrap_or_default();
        let (definition, condition) = match item.repetition() {
            // Heat evaluates the member also of an empty group, and it may read what is switched off with the group.
            Repetition::Count(count) => match switched_size(count) {
                Some((test, size)) => {
                    self.guards.push(test.clone());
                    (self.group(own, size), self.resource_condition(test))
                }
                None => (self.group(own, count), None),
            },
            Repetition::Enabled(test) => {
                self.guards.push(test.clone());
                (self.definition(&own), self.resource_condition(test))
            }
            Repetition::Once | Repetition::ForEach(_) => (self.definition(&own), None),
        };
        for loss in std::mem::take(&mut self.inexact) {
            self.report(loss);
        }
        let is_kept = matches!(item, Item::Resource(resource) if resource.lifecycle.prevent_destroy);
        Resource {
            condition,
            comments,
            depends_on: self.depends_on(item, &definition.properties),
            deletion_policy: is_kept.then(|| Expr::text("Retain")),
            ..resource(definition, span)
        }
    }

    fn resource_condition(&mut self, test: &Expr) -> Option<Expr> {
        let condition = self.condition(test).or_else(|| self.holds(test).map(Expr::bool)).unwrap_or_else(|| {
            let cause = "Heat's conditions read only parameters, and cannot say whether this is built";
            if test.has_gap() {
                Expr::gap()
            } else {
                self.lose(Code::UnsupportedValue, test.span, cause, "decide it by a variable")
            }
        });
        (condition.as_bool() != Some(true)).then_some(condition)
    }

    fn definition(&mut self, item: &Item) -> Definition {
        let definition = match item {
            Item::Resource(resource) => services::definition(self, resource),
            Item::Call(call) => self.call(call),
            Item::Local(_) | Item::Gap(_) => None,
        };
        definition.unwrap_or_else(|| unconverted(item.span()))
    }

    fn group(&mut self, mut member: Item, count: &Expr) -> Definition {
        // Heat replaces the variable wherever it stands in the member's text.
        let has_text = |wanted: &str| {
            member.expressions().into_iter().flat_map(Expr::descendants).any(|part| match &part.kind {
                ExprKind::File(file) => file.content.contains(wanted),
                _ => part.as_text().is_some_and(|text| text.contains(wanted)),
            })
        };
        self.index_variable = format!("%{}%", unused("index", |word| has_text(&format!("%{word}%"))));
        let index = [(Reference::CountIndex, Expr::text(&self.index_variable))];
        services::leave_name_to_heat(self, &mut member);
        change_all(&mut member, |value| bind(value, &index).rewrite(&mut Expr::simplified));
        let member = self.definition(&member);

        let own = [("count", super::simplify::amount(count).clone())].into_iter();
        let variable = Some(std::mem::take(&mut self.index_variable)).filter(|variable| variable != INDEX_VARIABLE);
        let own = own.chain(variable.map(|variable| ("index_var", Expr::text(variable))));
        let mut group = definition(self, GROUP, Expr::object(own), self.span);
        let properties = Some(member.properties.clone()).filter(|properties| properties.as_map() != Some(&[]));
        let fields = [("type", Expr::text(&member.type_name.value))].into_iter();
        let value = Expr::object(fields.chain(properties.map(|properties| ("properties", properties))));
        if let ExprKind::Map(entries) = &mut group.properties.kind {
            entries.push(model::Entry { key: Expr::text("resource_def"), value });
        }
        Definition { member: Some(Box::new(member)), ..group }
    }

    fn output(&mut self, output: &model::Output) -> (Output, OutputPort) {
        self.enter(output.name.clone(), output.span);
        self.is_in_output = true;
        let mut value = self.resolve(output.value.clone());
        let (ty, mut condition) = (value.ty(), None);
        if let ExprKind::Conditional(test, then, otherwise) = &value.kind
            && otherwise.is_null()
            && let Some(test) = self.resolved_condition(test)
        {
            (condition, value) = (Some(test), Expr::clone(then));
        }
        let value = functions::express(&value, self);
        let inexact = std::mem::take(&mut self.inexact);
        if self.inputs.is_root {
            inexact.iter().for_each(|loss| self.report(loss.clone().stand_in(StandIn::LooseOutputs)));
            if output.sensitivity == Sensitivity::Secret {
                self.note(Code::Handling, output.span, "Heat shows this output to all who may read the stack");
            }
        }
        let (description, mut comments) = (output.description.clone(), output.comments.clone());
        comments.extend(inexact.first().map(|loss| format!("This differs from Terraform's value: {}.", loss.cause)));
        (Output { span: output.span, description, value, condition, comments }, OutputPort { ty, inexact })
    }

    /// The conditions in use that the author gave a name, as a local.
    fn named_conditions(&mut self, template: &Template) -> IndexMap<String, Condition> {
        self.locals.retain(|local| local.value.ty() == Type::Bool);
        if self.locals.is_empty() {
            return IndexMap::default();
        }
        let mut tests: Vec<&Expr> = template.resources.values().filter_map(|each| each.condition.as_ref()).collect();
        tests.extend(template.outputs.values().filter_map(|each| each.condition.as_ref()));
        tests.extend(expressions(template).flat_map(Expr::descendants).filter_map(|part| match &part.kind {
            ExprKind::Heat(HeatFunction::If, arguments) => arguments.first(),
            _ => None,
        }));
        let mut named = IndexMap::default();
        for local in std::mem::take(&mut self.locals) {
            let mark = self.library.mark();
            let value = self.resolved_condition(&local.value);
            self.library.go_back(mark);
            if let Some(value) = value.filter(|value| value.as_bool().is_none() && tests.contains(&value)) {
                tests.retain(|test| **test != value);
                named.insert(local.name, Condition { span: local.span, value, comments: local.comments });
            }
        }
        named
    }

    /// Leaves out the inputs that served only what the template leaves out, such as the provider's credentials.
    fn drop_idle_inputs(&mut self, idle: &[Reference], template: &Template) {
        if idle.is_empty() {
            return;
        }
        let read: HashSet<&str> = expressions(template)
            .flat_map(Expr::descendants)
            .filter_map(|part| match &part.kind {
                ExprKind::Heat(HeatFunction::GetParam, path) => path.first()?.as_text(),
                _ => None,
            })
            .collect();
        let fixed = &self.inputs.fixed;
        self.inputs.declared.retain(|name, _| {
            read.contains(name.as_str()) || fixed.contains_key(name) || !idle.contains(&Reference::Input(name.clone()))
        });
    }
}

fn expressions(template: &Template) -> impl Iterator<Item = &Expr> {
    let of_resources = template.resources.values().flat_map(|resource| {
        [&resource.definition.properties].into_iter().chain(&resource.condition).chain(&resource.external_id)
    });
    of_resources
        .chain(template.outputs.values().flat_map(|output| [&output.value].into_iter().chain(&output.condition)))
}

/// In Terraform they are a remark that stands before all that its file declares.
fn opening_comments(module: &Module) -> &[String] {
    let declared = module.items.iter().map(Item::span).chain(module.inputs.iter().map(|input| input.span));
    let declared: Vec<Span> = declared.chain(module.outputs.iter().map(|output| output.span)).collect();
    let opens_file = |remark: &&Spanned<Comments>| {
        let is_code = remark.value.iter().any(|line| line.trim_end().ends_with(['{', '}']));
        !is_code && declared.iter().all(|span| span.file != remark.span.file || *span >= remark.span)
    };
    module.home.iter().flat_map(|home| &home.remarks).find(opens_file).map_or(&module.comments, |remark| &remark.value)
}

/// The last paragraph of the opening comments describes the module, unless it is a licence.
fn heading(lines: &[String]) -> (Comments, Option<String>) {
    let start = lines.iter().rposition(|line| line.trim().is_empty()).map_or(0, |blank| blank + 1);
    let (before, last) = lines.split_at(start);
    let text = last.join("\n");
    if text.is_empty() || ["licen", "copyright"].iter().any(|word| text.to_lowercase().contains(word)) {
        return (lines.into(), None);
    }
    (before.split_last().map_or(before, |(_, comments)| comments).into(), Some(text))
}
