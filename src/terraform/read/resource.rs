//! Resources and module calls, with what they share.

use super::Reader;
use super::fields::{Fields, wrong_form};
use super::syntax::{self, Item, as_name};
use crate::diagnostics::{Code, Span};
use crate::model::{
    Address, Argument, Block, Body, BodyItem, Dynamic, Expr, ExprKind, Ignored, Lifecycle, Mode, ModuleCall,
    ModuleSource, Moment, OnFailure, PassedProvider, Provisioner, Repetition, Resource,
};

/// A call whose module is still to be read.
pub struct Call {
    pub call: ModuleCall,
    pub source: Option<String>,
    pub source_span: Span,
}

impl Reader<'_> {
    pub fn resource(&mut self, block: syntax::Block, mode: Mode) -> Option<Resource> {
        let [type_name, label] = self.labels(&block, ["TYPE", "NAME"])?;
        let mut fields = Fields::from(block);
        let mut resource = Resource::new(Address::new(mode, type_name, label), fields.span);
        let mut lifecycle = self.single(&mut fields, "lifecycle").map(Fields::from);
        resource.repetition = self.repetition(&mut fields, lifecycle.as_mut());
        resource.lifecycle = lifecycle.map(|lifecycle| self.lifecycle(lifecycle, mode)).unwrap_or_default();
        resource.provider = fields.argument("provider").and_then(|name| self.provider_name(name));
        resource.depends_on = self.addresses(&mut fields, "depends_on");
        if mode == Mode::Managed {
            resource.connection = self.connection(&mut fields);
            resource.provisioners = self.provisioners(&mut fields);
        }
        self.report_wrong_forms(&mut fields);
        Some(Resource { body: self.body(fields.rest), comments: fields.comments, ..resource })
    }

    pub fn module_call(&mut self, block: syntax::Block) -> Option<Call> {
        let [label] = self.labels(&block, ["NAME"])?;
        let mut fields = Fields::from(block);
        let source = self.required(&mut fields, "source");
        let (source_span, source) = (source.span, self.text(source, "source"));
        let version = self.text_field(&mut fields, "version");
        let mut call = ModuleCall { module: None, ..ModuleCall::new(label, "", fields.span) };
        match &source {
            Some(address) if !["./", "../", ".\\", "..\\"].iter().any(|start| address.starts_with(start)) => {
                call.source = ModuleSource::Remote { address: address.clone(), version };
            }
            Some(_) if version.is_some() => {
                self.error(
                    Code::ConflictingProperties,
                    source_span,
                    "a local module has no versions",
                    "remove `version`",
                );
            }
            _ => {}
        }
        let mut lifecycle = self.single(&mut fields, "lifecycle").map(Fields::from);
        call.repetition = self.repetition(&mut fields, lifecycle.as_mut());
        fields.comments.extend(lifecycle.map(|lifecycle| self.finish(lifecycle)).unwrap_or_default());
        call.depends_on = self.addresses(&mut fields, "depends_on");
        call.providers = fields.argument("providers").map(|map| self.passed_providers(map)).unwrap_or_default();
        call.arguments = self.arguments(fields.rest);
        Some(Call { call: ModuleCall { comments: fields.comments, ..call }, source, source_span })
    }

    fn passed_providers(&mut self, map: Expr) -> Vec<PassedProvider> {
        let ExprKind::Map(entries) = map.kind else {
            self.error(
                Code::BadValue,
                map.span,
                "`providers` must be a map written in place",
                "write `{ name = name.alias }`",
            );
            return Vec::new();
        };
        let passed = entries.into_iter().filter_map(|entry| {
            Some(PassedProvider { inner: self.provider_name(entry.key)?, outer: self.provider_name(entry.value)? })
        });
        passed.collect()
    }

    fn repetition(&mut self, fields: &mut Fields, lifecycle: Option<&mut Fields>) -> Repetition {
        let count = fields.argument("count").map(|count| Repetition::Count(self.code(count)));
        let for_each = fields.argument("for_each").map(|each| Repetition::ForEach(self.code(each)));
        let enabled =
            lifecycle.and_then(|fields| fields.argument("enabled")).map(|test| Repetition::Enabled(self.code(test)));
        let mut given = [count, for_each, enabled].into_iter().flatten();
        let first = given.next().unwrap_or_default();
        if let Some(second) = given.next().as_ref().and_then(Repetition::expressions) {
            let cause = "only one of `count`, `for_each` and `enabled` may be set";
            self.error(Code::ConflictingProperties, second.span, cause, "remove the others");
        }
        first
    }

    fn lifecycle(&mut self, mut fields: Fields, mode: Mode) -> Lifecycle {
        let mut lifecycle = Lifecycle::default();
        if mode == Mode::Managed {
            lifecycle.create_before_destroy = self.flag(&mut fields, "create_before_destroy").unwrap_or(false);
            lifecycle.prevent_destroy = self.flag(&mut fields, "prevent_destroy").unwrap_or(false);
            lifecycle.ignore_changes =
                fields.argument("ignore_changes").map(|paths| self.ignored(paths)).unwrap_or_default();
            lifecycle.replace_triggered_by = self.addresses(&mut fields, "replace_triggered_by");
        }
        lifecycle.preconditions = self.checks(&mut fields, "precondition");
        lifecycle.postconditions = self.checks(&mut fields, "postcondition");
        Lifecycle { comments: self.finish(fields), ..lifecycle }
    }

    fn ignored(&mut self, paths: Expr) -> Vec<Ignored> {
        if as_name(&paths).or(paths.as_text()) == Some("all") {
            return vec![Ignored::All];
        }
        let mut ignored = Vec::new();
        for path in self.list(paths, "ignore_changes") {
            if path.as_text() == Some("*") {
                self.diagnostics.push(super::mistakes::dropped(path.span, "`[\"*\"]`", "write `ignore_changes = all`"));
                continue;
            }
            let path = self.unquoted(path);
            if path.root_reference().is_some() && path.references().count() == 1 {
                ignored.push(Ignored::Path(path));
            } else if !path.has_gap() {
                self.error(
                    Code::BadValue,
                    path.span,
                    "this is not the name of an argument",
                    "write one such as `tags` or `tags[\"Name\"]`",
                );
            }
        }
        ignored
    }

    pub fn addresses(&mut self, fields: &mut Fields, name: &'static str) -> Vec<Expr> {
        let addresses = self.list_field(fields, name).into_iter().map(|written| self.address(written));
        addresses.filter(|address| !address.has_gap()).collect()
    }

    /// An expression that names an object, and computes nothing but its keys.
    pub fn address(&mut self, written: Expr) -> Expr {
        let written = self.unquoted(written);
        let address = self.code(written);
        if address.root_reference().is_some() || address.has_gap() {
            return address;
        }
        self.error(
            Code::BadValue,
            address.span,
            "only a reference may stand here",
            "write one such as `TYPE.NAME` or `module.NAME`",
        );
        Expr::gap().at(address.span)
    }

    pub fn connection(&mut self, fields: &mut Fields) -> Option<Block> {
        self.single(fields, "connection").map(|block| self.block(block))
    }

    pub fn provisioners(&mut self, parent: &mut Fields) -> Vec<Provisioner> {
        parent.blocks("provisioner").into_iter().filter_map(|block| self.provisioner(block)).collect()
    }

    fn provisioner(&mut self, block: syntax::Block) -> Option<Provisioner> {
        let [kind] = self.labels(&block, ["TYPE"])?;
        let mut fields = Fields::from(block);
        let is_for_destroy = self.is_keyword(&mut fields, "when", ["create", "destroy"]);
        let continues = self.is_keyword(&mut fields, "on_failure", ["fail", "continue"]);
        let connection = self.connection(&mut fields);
        self.report_wrong_forms(&mut fields);
        Some(Provisioner {
            kind,
            when: if is_for_destroy { Moment::Destroy } else { Moment::Create },
            on_failure: if continues { OnFailure::Continue } else { OnFailure::Fail },
            connection,
            body: self.body(fields.rest),
            comments: fields.comments,
            span: fields.span,
        })
    }

    /// A body in which no block may stand.
    pub fn arguments(&mut self, items: Vec<Item>) -> Vec<Argument> {
        let mut arguments = Vec::new();
        for item in items {
            match item {
                Item::Attribute(attribute) => arguments.push(self.argument(attribute)),
                Item::Block(ref block) => {
                    self.diagnostics.push(wrong_form(&item));
                    // It still counts as set, so that it is not reported as missing too.
                    let set = Argument::new(&block.kind.value, Expr::gap().at(block.span));
                    arguments.extend(block.labels.is_empty().then_some(Argument { span: block.kind.span, ..set }));
                }
            }
        }
        arguments
    }

    pub fn body(&mut self, items: Vec<Item>) -> Body {
        let items = items.into_iter().filter_map(|item| match item {
            Item::Attribute(attribute) => Some(BodyItem::Argument(self.argument(attribute))),
            Item::Block(block) if block.kind.value == "dynamic" => self.dynamic(block).map(BodyItem::Block),
            Item::Block(block) => Some(BodyItem::Block(self.block(block))),
        });
        Body(items.collect())
    }

    fn argument(&mut self, attribute: syntax::Attribute) -> Argument {
        let syntax::Attribute { name, value, comments } = attribute;
        Argument { name: name.value, value: self.code(value), comments, span: name.span }
    }

    pub fn block(&mut self, block: syntax::Block) -> Block {
        let labels = block.labels.into_iter().map(|label| Expr::text(label.value).at(label.span)).collect();
        Block {
            labels,
            comments: block.comments,
            span: block.span,
            ..Block::new(&block.kind.value, self.body(block.items))
        }
    }

    fn dynamic(&mut self, block: syntax::Block) -> Option<Block> {
        let [name] = self.labels(&block, ["BLOCK"])?;
        let mut fields = Fields::from(block);
        let for_each = self.required(&mut fields, "for_each");
        let for_each = self.code(for_each);
        let iterator = fields.argument("iterator").map(|written| self.unquoted(written));
        if let Some(wrong) = iterator.as_ref().filter(|iterator| as_name(iterator).is_none()) {
            self.error(
                Code::BadValue,
                wrong.span,
                "`iterator` must be one name",
                "write one such as `iterator = item`",
            );
        }
        let iterator = iterator.as_ref().and_then(as_name).unwrap_or(&name).to_owned();
        let content = self.single(&mut fields, "content");
        if content.is_none() {
            self.error(
                Code::MissingProperty,
                fields.span,
                "this `dynamic` has no `content`",
                "put its arguments in `content { ... }`",
            );
        }
        self.bound.push(iterator.clone());
        let labels = self.list_field(&mut fields, "labels").into_iter().map(|label| self.code(label)).collect();
        let content = content.map(|content| self.block(content));
        self.bound.pop();
        let (span, content) = (fields.span, content?);
        let comments = [self.finish(fields), content.comments].concat().into();
        Some(Block {
            name,
            labels,
            dynamic: Some(Box::new(Dynamic { iterator, for_each })),
            body: content.body,
            comments,
            span,
        })
    }
}
