//! Modules and their declarations, apart from nodes.

use super::body::Takes;
use super::expr::ty;
use super::json::{Fields, Json, Read};
use super::{Reader, is_clean};
use crate::diagnostics::{Span, Spanned};
use crate::maps::HashSet;
use crate::model::{
    Check, CheckGroup, Home, Import, Input, Item, Mode, Module, Output, Provider, ProviderName, Removed,
    RequiredProvider, Sensitivity, Settings, StateChange, StateChangeKind,
};

const OTHER_SETTINGS: Takes = Takes::Only(&["experiments", "language", "provider_meta", "encryption"]);

fn sensitivity<'a>(fields: &mut Fields<'a>) -> Read<'a, Sensitivity> {
    Ok(if fields.flag("sensitive")? { Sensitivity::Secret } else { Sensitivity::Plain })
}

impl Reader<'_> {
    pub fn module<'a>(&self, json: Json<'a>) -> Read<'a, Module> {
        let mut fields = json.fields()?;
        let module = Module {
            home: fields.take("folder").map(|folder| self.home(folder, &mut fields)).transpose()?,
            comments: fields.comments()?,
            settings: fields.list("settings", |each| self.settings(each))?,
            providers: fields.list("providers", |each| self.provider(each))?,
            inputs: fields.list("inputs", |each| self.input(each))?,
            items: fields.list("nodes", |each| self.node(each))?,
            lookups: fields.list("lookups", |each| self.node(each))?,
            outputs: fields.list("outputs", |each| self.output(each))?,
            state_changes: fields.list("state_changes", |each| self.state_change(each))?,
            checks: fields.list("checks", |each| self.check_group(each))?,
        };
        let mut seen = HashSet::default();
        let nodes = module.items.iter().chain(&module.lookups).filter_map(Item::reference).map(Ok);
        let inputs = module.inputs.iter().map(|input| Err(("input", &input.name)));
        let outputs = module.outputs.iter().map(|output| Err(("output", &output.name)));
        if !nodes.chain(inputs).chain(outputs).all(|name| seen.insert(name)) {
            return Err(json.damage("this module declares a name twice"));
        }
        fields.done(module)
    }

    fn home<'a>(&self, folder: Json<'a>, fields: &mut Fields<'a>) -> Read<'a, Home> {
        let path = Some(folder.text()?).filter(|path| path == "." || is_clean(path));
        let path = path.ok_or_else(|| folder.damage("this should be a plain relative path"))?;
        let remarks = fields.list("remarks", |remark| {
            let (mut fields, span) = self.open(remark, Span::NONE)?;
            let comments = fields.comments()?;
            fields.done(Spanned::new(comments, span))
        })?;
        let root = self.carried.folder();
        Ok(Home { folder: if path == "." { root.to_owned() } else { root.join(&path) }, path, remarks })
    }

    /// An object and its location.
    pub fn open<'a>(&self, json: Json<'a>, within: Span) -> Read<'a, (Fields<'a>, Span)> {
        let mut fields = json.fields()?;
        let span = self.location(fields.take("at"), within)?;
        Ok((fields, span))
    }

    fn input<'a>(&self, json: Json<'a>) -> Read<'a, Input> {
        let (mut fields, span) = self.open(json, Span::NONE)?;
        let input = Input {
            name: fields.need("name")?.name()?,
            ty: ty(fields.need("type")?)?,
            states_type: !fields.flag("untyped")?,
            description: fields.text("description")?,
            default: fields.optional("default", Json::value)?,
            default_span: self.location(fields.take("default_at"), span)?,
            sensitivity: sensitivity(&mut fields)?,
            nullable: !fields.flag("never_null")?,
            ephemeral: fields.flag("ephemeral")?,
            deprecated: fields.text("deprecated")?,
            validations: fields.list("validations", |each| self.check(each, span))?,
            comments: fields.comments()?,
            span,
        };
        fields.done(input)
    }

    fn output<'a>(&self, json: Json<'a>) -> Read<'a, Output> {
        let (mut fields, span) = self.open(json, Span::NONE)?;
        let output = Output {
            name: fields.need("name")?.name()?,
            description: fields.text("description")?,
            value: self.expr(fields.need("value")?, span)?,
            sensitivity: sensitivity(&mut fields)?,
            ephemeral: fields.flag("ephemeral")?,
            deprecated: fields.text("deprecated")?,
            depends_on: fields.list("depends_on", |each| self.object(each, span))?,
            preconditions: fields.list("preconditions", |each| self.check(each, span))?,
            comments: fields.comments()?,
            span,
        };
        fields.done(output)
    }

    pub fn check<'a>(&self, json: Json<'a>, within: Span) -> Read<'a, Check> {
        let mut fields = json.fields()?;
        let condition = self.expr(fields.need("condition")?, within)?;
        let message = self.expr(fields.need("message")?, within)?;
        fields.done(Check { condition, message })
    }

    fn settings<'a>(&self, json: Json<'a>) -> Read<'a, Settings> {
        let (mut fields, span) = self.open(json, Span::NONE)?;
        let settings = Settings {
            required_version: fields.text("required_version")?,
            required_providers: fields.list("required_providers", |each| self.required_provider(each, span))?,
            backend: fields.optional("backend", |block| self.block(block, Takes::Only(&["backend", "cloud"]), span))?,
            other: self.without_scope(|| self.body(&mut fields, OTHER_SETTINGS, span))?,
            comments: fields.comments()?,
            span,
        };
        fields.done(settings)
    }

    fn required_provider<'a>(&self, json: Json<'a>, within: Span) -> Read<'a, RequiredProvider> {
        let (mut fields, span) = self.open(json, within)?;
        let required = RequiredProvider {
            name: fields.need("name")?.name()?,
            source: fields.text("source")?,
            version: fields.text("version")?,
            aliases: fields.list("aliases", |each| self.provider_name(each, span.or(within)))?,
            comments: fields.comments()?,
            span,
        };
        fields.done(required)
    }

    fn provider<'a>(&self, json: Json<'a>) -> Read<'a, Provider> {
        let (mut fields, span) = self.open(json, Span::NONE)?;
        let provider = Provider {
            name: fields.need("name")?.name()?,
            alias: fields.optional("alias", Json::name)?,
            for_each: fields.optional("for_each", |keys| self.expr(keys, span))?,
            body: self.body(&mut fields, Takes::AllBut(&["alias", "for_each"]), span)?,
            comments: fields.comments()?,
            span,
        };
        fields.done(provider)
    }

    pub fn provider_name<'a>(&self, json: Json<'a>, within: Span) -> Read<'a, ProviderName> {
        let (mut fields, span) = self.open(json, within)?;
        let name = ProviderName {
            name: fields.need("name")?.name()?,
            alias: fields.optional("alias", Json::name)?,
            key: fields.optional("key", |key| self.expr(key, span.or(within)))?.map(Box::new),
            span,
        };
        fields.done(name)
    }

    fn state_change<'a>(&self, json: Json<'a>) -> Read<'a, StateChange> {
        let (mut fields, span) = self.open(json, Span::NONE)?;
        let (kind, subject) = fields.kind(&["moved", "import", "removed"])?;
        let subject = self.object(subject, span)?;
        let kind = match kind {
            "moved" => StateChangeKind::Moved { from: subject, to: self.object(fields.need("to")?, span)? },
            "import" => StateChangeKind::Import(Import {
                to: subject,
                for_each: fields.optional("for_each", |keys| self.expr(keys, span))?,
                provider: fields.optional("provider", |name| self.provider_name(name, span))?,
                body: self.body(&mut fields, Takes::Only(&["id", "identity"]), span)?,
            }),
            _ => StateChangeKind::Removed(Removed {
                from: subject,
                destroy: fields.optional("destroy", Json::bool)?,
                connection: self.connection(&mut fields, span)?,
                provisioners: fields.list("provisioners", |each| self.provisioner(each, span))?,
            }),
        };
        let comments = fields.comments()?;
        fields.done(StateChange { kind, comments, span })
    }

    fn check_group<'a>(&self, json: Json<'a>) -> Read<'a, CheckGroup> {
        let (mut fields, span) = self.open(json, Span::NONE)?;
        let group = CheckGroup {
            name: fields.need("name")?.name()?,
            data: fields.optional("lookup", |node| match self.node(node)? {
                Item::Resource(resource) if resource.address.mode == Mode::Data => Ok(resource),
                _ => Err(node.damage("this should have `data`")),
            })?,
            assertions: fields.list("assertions", |each| self.check(each, span))?,
            comments: fields.comments()?,
            span,
        };
        fields.done(group)
    }
}
