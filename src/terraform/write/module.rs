//! The blocks of a module.

use super::block::Lines;
use super::doc::{Doc, seq};
use super::expr::Printer;
use super::text::{Setting, Text, quote};
use super::{Location, gap};
use crate::model::{
    Block, Body, BodyItem, Check, Expr, GivenValue, Ignored, Input, Item, Lifecycle, Local, Mode, Module, ModuleCall,
    Output, Repetition, Resource, Sensitivity,
};

impl Printer<'_> {
    pub(super) fn main(&mut self, module: &Module, location: Location) -> Vec<Doc> {
        let opening = (!module.comments.is_empty()).then(|| Doc::comments(&module.comments));
        opening.into_iter().chain(self.items(&module.items, location)).collect()
    }

    /// The first comment speaks of all the look-ups, so it stands above their `locals` block.
    pub(super) fn lookups(&mut self, module: &Module, location: Location) -> Vec<Doc> {
        let mut lookups = module.lookups.clone();
        let heading = match lookups.first_mut() {
            Some(Item::Local(first)) => std::mem::take(&mut first.comments),
            _ => Vec::new(),
        };
        let mut blocks = self.items(&lookups, location).into_iter();
        blocks.next().map(|first| seq![Doc::comments(&heading), first]).into_iter().chain(blocks).collect()
    }

    pub fn variable(&mut self, input: &Input) -> Doc {
        let mut lines = Lines::default();
        describe(&mut lines, input.description.as_deref());
        lines.argument("type", self.constraint(&input.ty));
        if let Some(default) = &input.default {
            lines.argument("default", self.constant(default));
        }
        mark(&mut lines, input.sensitivity);
        self.checks(&mut lines, "validation", &input.validations);
        seq![Doc::comments(&input.comments), lines.into_block("variable", &[&input.name])]
    }

    pub fn output(&mut self, output: &Output) -> Doc {
        let mut lines = Lines::default();
        describe(&mut lines, output.description.as_deref());
        self.argument(&mut lines, &[], "value", &output.value);
        mark(&mut lines, output.sensitivity);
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

    fn items(&mut self, items: &[Item], location: Location) -> Vec<Doc> {
        let mut blocks = Vec::new();
        for run in items.chunk_by(|above, below| matches!((above, below), (Item::Local(_), Item::Local(_)))) {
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

    fn resource(&mut self, resource: &Resource) -> Doc {
        let mut lines = Lines::default();
        self.repetition(&mut lines, &resource.repetition);
        self.body(&mut lines, &resource.body);
        self.depends_on(&mut lines, &resource.depends_on);
        self.lifecycle(&mut lines, &resource.lifecycle);
        let address = &resource.address;
        let keyword = match address.mode {
            Mode::Managed => "resource",
            Mode::Data => "data",
            Mode::Ephemeral => "ephemeral",
        };
        seq![Doc::comments(&resource.comments), lines.into_block(keyword, &[&address.type_name, &address.label])]
    }

    fn module_call(&mut self, call: &ModuleCall, location: Location) -> Doc {
        let mut lines = Lines::default();
        lines.argument("source", quote(&location.source(call.module.as_deref().unwrap_or_default())));
        self.repetition(&mut lines, &call.repetition);
        for argument in &call.arguments {
            self.argument(&mut lines, &argument.comments, &argument.name, &argument.value);
        }
        self.depends_on(&mut lines, &call.depends_on);
        seq![Doc::comments(&call.comments), lines.into_block("module", &[&call.label])]
    }

    fn depends_on(&mut self, lines: &mut Lines, entries: &[Expr]) {
        if !entries.is_empty() {
            lines.separate();
            lines.argument("depends_on", self.argument_value(&Expr::list(entries.iter().cloned())));
        }
    }

    fn repetition(&mut self, lines: &mut Lines, repetition: &Repetition) {
        match repetition {
            Repetition::Once | Repetition::Enabled(_) => {}
            Repetition::Count(count) => self.argument(lines, &[], "count", count),
            Repetition::ForEach(collection) => self.argument(lines, &[], "for_each", collection),
        }
        lines.separate();
    }

    fn body(&mut self, lines: &mut Lines, body: &Body) {
        for item in &body.0 {
            match item {
                BodyItem::Argument(argument) => {
                    self.argument(lines, &argument.comments, &argument.name, &argument.value)
                }
                BodyItem::Block(block) => lines.block(seq![Doc::comments(&block.comments), self.nested_block(block)]),
            }
        }
    }

    fn nested_block(&mut self, block: &Block) -> Doc {
        let mut content = Lines::default();
        self.body(&mut content, &block.body);
        let Some(dynamic) = &block.dynamic else { return content.into_block(&block.name, &[]) };
        let mut lines = Lines::default();
        self.argument(&mut lines, &[], "for_each", &dynamic.for_each);
        if dynamic.iterator != block.name {
            lines.argument("iterator", dynamic.iterator.as_str().into());
        }
        lines.block(content.into_block("content", &[]));
        lines.into_block("dynamic", &[&block.name])
    }

    fn lifecycle(&mut self, resource: &mut Lines, lifecycle: &Lifecycle) {
        let mut lines = Lines::default();
        if lifecycle.prevent_destroy {
            lines.argument("prevent_destroy", "true".into());
        }
        if !lifecycle.ignore_changes.is_empty() {
            let path = |ignored: &Ignored| if let Ignored::Path(path) = ignored { Some(path.clone()) } else { None };
            let paths: Option<Vec<_>> = lifecycle.ignore_changes.iter().map(path).collect();
            let value = paths.map_or_else(|| "all".into(), |paths| self.argument_value(&Expr::list(paths)));
            lines.argument("ignore_changes", value);
        }
        self.checks(&mut lines, "precondition", &lifecycle.preconditions);
        if !lines.is_empty() {
            resource.block(lines.into_block("lifecycle", &[]));
        }
    }

    /// Terraform refuses a condition that refers to nothing, so one that always holds is left out.
    fn checks(&mut self, parent: &mut Lines, keyword: &str, checks: &[Check]) {
        for check in checks.iter().filter(|check| check.condition.as_bool() != Some(true)) {
            let mut lines = Lines::default();
            self.argument(&mut lines, &[], "condition", &check.condition);
            let message = check.message.as_text().map_or_else(|| self.argument_value(&check.message), prose);
            lines.argument("error_message", message);
            parent.block(lines.into_block(keyword, &[]));
        }
    }

    fn argument(&mut self, lines: &mut Lines, comments: &[String], name: &str, value: &Expr) {
        lines.commented_argument(&self.comments_on(comments, value), name, self.argument_value(value));
    }

    fn comments_on(&self, comments: &[String], value: &Expr) -> Vec<String> {
        comments.iter().chain(&value.comments).cloned().chain(gap::quotations(value, self.sources)).collect()
    }
}

fn describe(lines: &mut Lines, description: Option<&str>) {
    if let Some(description) = description.filter(|description| !description.trim().is_empty()) {
        lines.argument("description", prose(description));
    }
}

/// Text for people, whose line ends and outer white space do not matter.
fn prose(text: &str) -> Doc {
    let lines: Vec<_> = text.trim().lines().map(str::trim_end).collect();
    let ending = if lines.len() > 1 { "\n" } else { "" };
    Text::from((lines.join("\n") + ending).as_str()).readable(Setting::Constant)
}

fn mark(lines: &mut Lines, sensitivity: Sensitivity) {
    if sensitivity == Sensitivity::Secret {
        lines.argument("sensitive", "true".into());
    }
}
