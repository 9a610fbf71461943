//! Resources, locals, module calls and gaps.

use super::Reader;
use super::expr::{address, reference};
use super::json::{Fields, Json, Read};
use crate::diagnostics::Span;
use crate::model::{
    Address, Argument, Block, Body, BodyItem, Dynamic, Gap, Ignored, Item, Lifecycle, Local, ModuleCall, ModuleSource,
    Outline, Party, PassedProvider, Provisioner, Repetition, Resource, Tie,
};
use crate::native::words;

impl Reader<'_> {
    pub fn node<'a>(&self, json: Json<'a>) -> Read<'a, Item> {
        let (mut fields, span) = self.open(json, Span::NONE)?;
        let item = match fields.kind(&["resource", "data", "ephemeral", "local", "module", "gap"])? {
            ("local", name) => {
                let value = self.expr(fields.need("value")?, span)?;
                Item::Local(Local { name: name.name()?, value, comments: fields.comments()?, span })
            }
            ("module", label) => Item::Call(self.call(label.name()?, &mut fields, span)?),
            ("gap", name) => Item::Gap(Gap { name: name.text()?, outline: self.outline(&mut fields, span)?, span }),
            (mode, named) => Item::Resource(self.resource(address(mode, named)?, &mut fields, span)?),
        };
        fields.done(item)
    }

    fn repetition<'a>(&self, fields: &mut Fields<'a>, within: Span) -> Read<'a, Repetition> {
        let found = words::REPETITIONS.iter().find_map(|(key, make)| Some((make, fields.take(key)?)));
        found.map_or(Ok(Repetition::Once), |(make, json)| self.expr(json, within).map(make))
    }

    fn resource<'a>(&self, address: Address, fields: &mut Fields<'a>, span: Span) -> Read<'a, Resource> {
        Ok(Resource {
            address,
            repetition: self.repetition(fields, span)?,
            provider: fields.optional("provider", |name| self.provider_name(name, span))?,
            body: self.body(fields, span)?,
            depends_on: fields.list("depends_on", |each| self.expr(each, span))?,
            lifecycle: fields.optional("lifecycle", |rules| self.lifecycle(rules, span))?.unwrap_or_default(),
            connection: fields.optional("connection", |block| self.block(block, span))?,
            provisioners: fields.list("provisioners", |each| self.provisioner(each, span))?,
            comments: fields.comments()?,
            span,
        })
    }

    fn lifecycle<'a>(&self, json: Json<'a>, within: Span) -> Read<'a, Lifecycle> {
        let ignored = |each: Json<'a>| {
            let mut fields = each.fields()?;
            if fields.flag("all")? { fields.done(Ignored::All) } else { self.expr(each, within).map(Ignored::Path) }
        };
        let mut fields = json.fields()?;
        let lifecycle = Lifecycle {
            create_before_destroy: fields.flag("create_before_destroy")?,
            prevent_destroy: fields.flag("prevent_destroy")?,
            ignore_changes: fields.list("ignore_changes", ignored)?,
            replace_triggered_by: fields.list("replace_triggered_by", |each| self.expr(each, within))?,
            preconditions: fields.list("preconditions", |each| self.check(each, within))?,
            postconditions: fields.list("postconditions", |each| self.check(each, within))?,
            comments: fields.comments()?,
        };
        fields.done(lifecycle)
    }

    pub fn provisioner<'a>(&self, json: Json<'a>, within: Span) -> Read<'a, Provisioner> {
        let (mut fields, span) = self.open(json, within)?;
        let provisioner = Provisioner {
            kind: fields.need("kind")?.name()?,
            when: fields.need("when")?.word(words::MOMENTS)?,
            on_failure: fields.need("on_failure")?.word(words::ON_FAILURE)?,
            connection: fields.optional("connection", |block| self.block(block, span.or(within)))?,
            body: self.body(&mut fields, span.or(within))?,
            comments: fields.comments()?,
            span,
        };
        fields.done(provisioner)
    }

    fn call<'a>(&self, label: String, fields: &mut Fields<'a>, span: Span) -> Read<'a, ModuleCall> {
        let source = match fields.text("source")? {
            Some(address) => ModuleSource::Remote { address, version: fields.text("version")? },
            None => ModuleSource::Local,
        };
        let module = fields.optional("uses", |key| {
            let known = Some(key.text()?).filter(|key| self.module_keys.contains(key));
            known.ok_or_else(|| key.damage("`modules` has no module of this name"))
        })?;
        if module.is_none() && source == ModuleSource::Local {
            self.gaps.borrow_mut().push(span);
        }
        let passed = |json: Json<'a>| {
            let mut fields = json.fields()?;
            let inner = self.provider_name(fields.need("inner")?, span)?;
            let outer = self.provider_name(fields.need("outer")?, span)?;
            fields.done(PassedProvider { inner, outer })
        };
        Ok(ModuleCall {
            label,
            source,
            module,
            repetition: self.repetition(fields, span)?,
            providers: fields.list("providers", passed)?,
            arguments: fields.list("arguments", |each| match self.body_item(each, span)? {
                BodyItem::Argument(argument) => Ok(argument),
                BodyItem::Block(_) => Err(each.damage("this should have `set`")),
            })?,
            depends_on: fields.list("depends_on", |each| self.expr(each, span))?,
            comments: fields.comments()?,
            span,
        })
    }

    fn outline<'a>(&self, fields: &mut Fields<'a>, within: Span) -> Read<'a, Outline> {
        self.gaps.borrow_mut().push(within);
        let tie = |json: Json<'a>| {
            let (mut fields, span) = self.open(json, within)?;
            let party = match fields.kind(&["output", "gap", "input", "local", "module", "resource", "data"])? {
                ("output", name) => Party::Output(name.text()?),
                ("gap", name) => Party::Gap(name.text()?),
                (kind, named) => Party::Named(reference(kind, named)?),
            };
            let need = fields.need("need")?.word(words::NEEDS)?;
            fields.done(Tie { party, need, span })
        };
        Ok(Outline {
            name: fields.need("name")?.text()?,
            type_name: fields.need("type")?.text()?,
            repetition: self.repetition(fields, within)?,
            needs: fields.list("needs", tie)?,
            needed_by: fields.list("needed_by", tie)?,
        })
    }

    pub fn body<'a>(&self, fields: &mut Fields<'a>, within: Span) -> Read<'a, Body> {
        fields.list("body", |item| self.body_item(item, within)).map(Body)
    }

    pub fn block<'a>(&self, json: Json<'a>, within: Span) -> Read<'a, Block> {
        match self.body_item(json, within)? {
            BodyItem::Block(block) => Ok(block),
            BodyItem::Argument(_) => Err(json.damage("this should have `block`")),
        }
    }

    fn body_item<'a>(&self, json: Json<'a>, within: Span) -> Read<'a, BodyItem> {
        let (mut fields, span) = self.open(json, within)?;
        let (kind, name) = fields.kind(&["set", "block"])?;
        let (name, comments, within) = (name.name()?, fields.comments()?, span.or(within));
        let item = if kind == "set" {
            BodyItem::Argument(Argument { name, value: self.expr(fields.need("to")?, within)?, comments, span })
        } else {
            let dynamic = fields.take("for_each").map(|for_each| {
                Ok(Box::new(Dynamic {
                    iterator: fields.need("iterator")?.name()?,
                    for_each: self.expr(for_each, within)?,
                }))
            });
            let (dynamic, labels) = (dynamic.transpose()?, fields.list("labels", |each| self.expr(each, within))?);
            BodyItem::Block(Block { name, labels, dynamic, body: self.body(&mut fields, within)?, comments, span })
        };
        fields.done(item)
    }
}
