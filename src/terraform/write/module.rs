//! The blocks of a module.

use super::block::Lines;
use super::doc::{Doc, seq};
use super::expr::{Origin, Printer};
use super::text::{Setting, Text, quote};
use super::{Location, gap, names};
use crate::model::{
    Block, Body, BodyItem, Check, Comments, Expr, GivenValue, Ignored, Input, Item, Lifecycle, Local, Module,
    ModuleCall, ModuleSource, Output, Repetition, Resource, Sensitivity,
};

fn share_a_block(above: &Item, below: &Item) -> bool {
    matches!((above, below), (Item::Local(_), Item::Local(_)))
}

impl Printer<'_> {
    /// Each block is made when it is asked for, since those of a large module would not fit the processor's cache.
    pub(super) fn main(&mut self, module: &Module, location: &Location) -> impl Iterator<Item = Doc> {
        let opening = (!module.comments.is_empty()).then(|| Doc::comments(&module.comments));
        opening.into_iter().chain(module.items.chunk_by(share_a_block).flat_map(|run| self.items(run, location)))
    }

    /// The first comment speaks of all the look-ups, so it stands above their `locals` block.
    pub(super) fn lookups(&mut self, module: &Module, location: &Location) -> Vec<Doc> {
        let mut lookups = module.lookups.clone();
        let heading = match lookups.first_mut() {
            Some(Item::Local(first)) => std::mem::take(&mut first.comments),
            _ => Comments::new(),
        };
        let mut blocks = self.items(&lookups, location).into_iter();
        blocks.next().map(|first| seq![Doc::comments(&heading), first]).into_iter().chain(blocks).collect()
    }

    pub fn variable(&mut self, input: &Input) -> Doc {
        let mut lines = Lines::default();
        self.describe(&mut lines, input.description.as_deref());
        lines.optional("type", input.states_type.then(|| self.constraint(&input.ty)));
        if let Some(default) = &input.default {
            lines.argument("default", self.constant(default));
        }
        lines.flag("sensitive", input.sensitivity == Sensitivity::Secret);
        lines.optional("nullable", (!input.nullable).then(|| "false".into()));
        lines.flag("ephemeral", input.ephemeral);
        lines.optional("deprecated", input.deprecated.as_deref().map(quote));
        self.checks(&mut lines, "validation", &input.validations);
        seq![Doc::comments(&input.comments), lines.into_block("variable", &[&input.name])]
    }

    pub fn output(&mut self, output: &Output) -> Doc {
        let mut lines = Lines::default();
        self.describe(&mut lines, output.description.as_deref());
        self.argument(&mut lines, &[], "value", &output.value);
        lines.flag("sensitive", output.sensitivity == Sensitivity::Secret);
        lines.flag("ephemeral", output.ephemeral);
        lines.optional("deprecated", output.deprecated.as_deref().map(quote));
        self.depends_on(&mut lines, &output.depends_on);
        self.checks(&mut lines, "precondition", &output.preconditions);
        seq![Doc::comments(&output.comments), lines.into_block("output", &[&output.name])]
    }

    pub fn values(&mut self, given: &[GivenValue]) -> Doc {
        let mut lines = Lines::default();
        for GivenValue { input, value, .. } in given {
            lines.definition(&[], input, self.constant(value));
        }
        lines.into_doc()
    }

    pub(super) fn items(&mut self, items: &[Item], location: &Location) -> Vec<Doc> {
        let mut blocks = Vec::new();
        for run in items.chunk_by(share_a_block) {
            let mut locals = Lines::default();
            for item in run {
                match item {
                    Item::Local(Local { name, value, comments, .. }) => {
                        locals.definition(&self.comments_on(comments, value), name, self.argument_value(value));
                    }
                    Item::Resource(resource) => blocks.push(self.resource(resource)),
                    Item::Call(call) => blocks.push(self.module_call(call, location)),
                    Item::Gap(gap) => blocks.push(gap::item(gap, self.sources)),
                }
            }
            blocks.extend((!locals.is_empty()).then(|| locals.into_block("locals", &[])));
        }
        blocks
    }

    pub fn resource(&mut self, resource: &Resource) -> Doc {
        let mut lines = Lines::default();
        lines.optional("provider", resource.provider.as_ref().map(|name| self.provider_name(name)));
        self.repetition(&mut lines, &resource.repetition);
        self.body(&mut lines, &resource.body);
        self.provisioners(&mut lines, resource.connection.as_ref(), &resource.provisioners);
        self.depends_on(&mut lines, &resource.depends_on);
        self.lifecycle(&mut lines, &resource.lifecycle, &resource.repetition);
        let address = &resource.address;
        let keyword = names::keyword(address.mode);
        seq![Doc::comments(&resource.comments), lines.into_block(keyword, &[&address.type_name, &address.label])]
    }

    fn module_call(&mut self, call: &ModuleCall, location: &Location) -> Doc {
        let mut lines = Lines::default();
        match (&call.source, &call.module) {
            (ModuleSource::Remote { address, version }, _) => {
                lines.argument("source", quote(address));
                lines.optional("version", version.as_deref().map(quote));
            }
            (ModuleSource::Local, Some(key)) => lines.argument("source", quote(&location.source(key))),
            (ModuleSource::Local, None) => lines.argument("source", gap::marker(call.span, self.sources)),
        }
        self.repetition(&mut lines, &call.repetition);
        lines.optional("providers", self.passed_providers(&call.providers));
        lines.separate();
        for argument in &call.arguments {
            self.argument(&mut lines, &argument.comments, &argument.name, &argument.value);
        }
        self.depends_on(&mut lines, &call.depends_on);
        self.lifecycle(&mut lines, &Lifecycle::default(), &call.repetition);
        seq![Doc::comments(&call.comments), lines.into_block("module", &[&call.label])]
    }

    fn depends_on(&mut self, lines: &mut Lines, entries: &[Expr]) {
        if !entries.is_empty() {
            lines.separate();
        }
        self.list_argument(lines, "depends_on", entries);
    }

    fn list_argument(&mut self, lines: &mut Lines, name: &str, items: &[Expr]) {
        lines.optional(name, (!items.is_empty()).then(|| self.argument_value(&Expr::list(items.iter().cloned()))));
    }

    fn describe(&self, lines: &mut Lines, description: Option<&str>) {
        let description = description.filter(|text| self.origin == Origin::Terraform || !text.trim().is_empty());
        lines.optional("description", description.map(|text| self.prose(text)));
    }

    /// Text for people. In another dialect's, line ends and outer white space do not matter.
    fn prose(&self, text: &str) -> Doc {
        let lines: Vec<_> = text.trim().lines().map(str::trim_end).collect();
        let tidy = lines.join("\n") + if lines.len() > 1 { "\n" } else { "" };
        Text::from(if self.origin == Origin::Terraform { text } else { &tidy }).readable(Setting::Constant)
    }

    fn repetition(&mut self, lines: &mut Lines, repetition: &Repetition) {
        match repetition {
            Repetition::Once | Repetition::Enabled(_) => {}
            Repetition::Count(count) => self.argument(lines, &[], "count", count),
            Repetition::ForEach(collection) => self.argument(lines, &[], "for_each", collection),
        }
        lines.separate();
    }

    pub fn body(&mut self, lines: &mut Lines, body: &Body) {
        for item in &body.0 {
            match item {
                BodyItem::Argument(argument) => {
                    self.argument(lines, &argument.comments, &argument.name, &argument.value)
                }
                BodyItem::Block(block) => lines.block(self.nested_block(block)),
            }
        }
    }

    pub fn nested_block(&mut self, block: &Block) -> Doc {
        let mut content = Lines::default();
        self.body(&mut content, &block.body);
        let Some(dynamic) = &block.dynamic else {
            let labels: Vec<_> = block.labels.iter().filter_map(Expr::as_text).collect();
            return seq![Doc::comments(&block.comments), content.into_block(&block.name, &labels)];
        };
        let mut lines = Lines::default();
        self.argument(&mut lines, &[], "for_each", &dynamic.for_each);
        if dynamic.iterator != block.name {
            lines.argument("iterator", dynamic.iterator.clone().into());
        }
        self.list_argument(&mut lines, "labels", &block.labels);
        lines.block(content.into_block("content", &[]));
        seq![Doc::comments(&block.comments), lines.into_block("dynamic", &[&block.name])]
    }

    fn lifecycle(&mut self, resource: &mut Lines, lifecycle: &Lifecycle, repetition: &Repetition) {
        let mut lines = Lines::default();
        if let Repetition::Enabled(test) = repetition {
            self.argument(&mut lines, &[], "enabled", test);
        }
        lines.flag("create_before_destroy", lifecycle.create_before_destroy);
        lines.flag("prevent_destroy", lifecycle.prevent_destroy);
        if !lifecycle.ignore_changes.is_empty() {
            let path = |ignored: &Ignored| if let Ignored::Path(path) = ignored { Some(path.clone()) } else { None };
            let paths: Option<Vec<_>> = lifecycle.ignore_changes.iter().map(path).collect();
            let value = paths.map_or_else(|| "all".into(), |paths| self.argument_value(&Expr::list(paths)));
            lines.argument("ignore_changes", value);
        }
        self.list_argument(&mut lines, "replace_triggered_by", &lifecycle.replace_triggered_by);
        self.checks(&mut lines, "precondition", &lifecycle.preconditions);
        self.checks(&mut lines, "postcondition", &lifecycle.postconditions);
        if !lines.is_empty() || !lifecycle.comments.is_empty() {
            resource.block(seq![Doc::comments(&lifecycle.comments), lines.into_block("lifecycle", &[])]);
        }
    }

    /// Terraform refuses a condition that refers to nothing, so one that always holds is left out.
    pub fn checks(&mut self, parent: &mut Lines, keyword: &str, checks: &[Check]) {
        let is_lowered = self.origin == Origin::Lowered;
        for check in checks.iter().filter(|check| !is_lowered || check.condition.as_bool() != Some(true)) {
            let mut lines = Lines::default();
            self.argument(&mut lines, &[], "condition", &check.condition);
            let message = check
                .message
                .as_text()
                .map(|text| self.prose(text))
                .unwrap_or_else(|| self.argument_value(&check.message));
            lines.argument("error_message", message);
            parent.block(lines.into_block(keyword, &[]));
        }
    }

    pub fn argument(&mut self, lines: &mut Lines, comments: &[String], name: &str, value: &Expr) {
        lines.commented_argument(&self.comments_on(comments, value), name, self.argument_value(value));
    }

    fn comments_on(&self, comments: &[String], value: &Expr) -> Vec<String> {
        comments.iter().chain(&value.comments).cloned().chain(gap::quotations(value, self.sources)).collect()
    }
}
