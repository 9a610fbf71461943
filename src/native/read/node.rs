//! Resources, locals, module calls and gaps.

use super::Reader;
use super::body::Takes;
use super::expr::{address, reference};
use super::json::{Fields, Json, Read};
use crate::diagnostics::Span;
use crate::model::{
    Address, Block, Gap, Ignored, Item, Lifecycle, Local, Mode, ModuleCall, ModuleSource, Outline, Party,
    PassedProvider, Provisioner, Repetition, Resource, Tie,
};
use crate::native::words;

const IN_RESOURCE: Takes =
    Takes::AllBut(&["count", "for_each", "provider", "depends_on", "lifecycle", "connection", "provisioner"]);
const IN_LOOKUP: Takes = Takes::AllBut(&["count", "for_each", "provider", "depends_on", "lifecycle"]);
const IN_CALL: Takes =
    Takes::AllBut(&["source", "version", "providers", "count", "for_each", "depends_on", "lifecycle"]);
const IN_PROVISIONER: Takes = Takes::AllBut(&["when", "on_failure", "connection"]);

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
        let mode = address.mode;
        let mut resource = Resource {
            repetition: self.repetition(fields, span)?,
            provider: fields.optional("provider", |name| self.provider_name(name, span))?,
            body: self.body(fields, if mode == Mode::Managed { IN_RESOURCE } else { IN_LOOKUP }, span)?,
            depends_on: fields.list("depends_on", |each| self.object(each, span))?,
            lifecycle: fields.optional("lifecycle", |rules| self.lifecycle(rules, mode, span))?.unwrap_or_default(),
            comments: fields.comments()?,
            ..Resource::new(address, span)
        };
        if mode == Mode::Managed {
            resource.connection = self.connection(fields, span)?;
            resource.provisioners = fields.list("provisioners", |each| self.provisioner(each, span))?;
        }
        Ok(resource)
    }

    fn lifecycle<'a>(&self, json: Json<'a>, mode: Mode, within: Span) -> Read<'a, Lifecycle> {
        let ignored = |each: Json<'a>| {
            let mut fields = each.fields()?;
            if fields.flag("all")? { fields.done(Ignored::All) } else { self.path(each, within).map(Ignored::Path) }
        };
        let mut fields = json.fields()?;
        let mut lifecycle = Lifecycle {
            preconditions: fields.list("preconditions", |each| self.check(each, within))?,
            postconditions: fields.list("postconditions", |each| self.check(each, within))?,
            comments: fields.comments()?,
            ..Lifecycle::default()
        };
        if mode == Mode::Managed {
            lifecycle.create_before_destroy = fields.flag("create_before_destroy")?;
            lifecycle.prevent_destroy = fields.flag("prevent_destroy")?;
            lifecycle.ignore_changes = fields.list("ignore_changes", ignored)?;
            lifecycle.replace_triggered_by = fields.list("replace_triggered_by", |each| self.object(each, within))?;
        }
        fields.done(lifecycle)
    }

    pub fn connection<'a>(&self, fields: &mut Fields<'a>, within: Span) -> Read<'a, Option<Block>> {
        fields.optional("connection", |json| match self.block(json, Takes::Only(&["connection"]), within)? {
            block if block.labels.is_empty() => Ok(block),
            _ => Err(json.damage("`labels` does not belong here")),
        })
    }

    pub fn provisioner<'a>(&self, json: Json<'a>, within: Span) -> Read<'a, Provisioner> {
        let (mut fields, span) = self.open(json, within)?;
        let provisioner = Provisioner {
            kind: fields.need("kind")?.name()?,
            when: fields.need("when")?.word(words::MOMENTS)?,
            on_failure: fields.need("on_failure")?.word(words::ON_FAILURE)?,
            connection: self.connection(&mut fields, span.or(within))?,
            body: self.body(&mut fields, IN_PROVISIONER, span.or(within))?,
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
            arguments: self.arguments(fields, IN_CALL, span)?,
            depends_on: fields.list("depends_on", |each| self.object(each, span))?,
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
}
