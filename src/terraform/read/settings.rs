//! The `terraform` block, providers, checks, and instructions about the state.

use super::Reader;
use super::fields::{Fields, wrong_form};
use super::syntax::{self, Attribute, Item, as_name};
use crate::diagnostics::Code;
use crate::model::{
    Argument, Block, Body, BodyItem, CheckGroup, Comments, Expr, ExprKind, Import, Mode, Provider, ProviderName,
    Removed, RequiredProvider, Settings, StateChange, StateChangeKind,
};

impl Reader<'_> {
    pub fn settings(&mut self, block: syntax::Block) -> Settings {
        self.labels(&block, []);
        let mut fields = Fields::from(block);
        let required_version = self.text_field(&mut fields, "required_version");
        let mut required_providers = Vec::new();
        for block in fields.blocks("required_providers") {
            fields.comments.extend(block.comments);
            required_providers.extend(block.items.into_iter().filter_map(|item| self.requirement(item)));
        }
        let backends = fields.blocks("backend");
        backends.iter().for_each(|backend| drop(self.labels(backend, ["TYPE"])));
        let backend = self.only([backends, fields.blocks("cloud")].concat()).map(|block| self.block(block));
        let mut other = Body::default();
        for name in ["experiments", "language"] {
            other.0.extend(fields.argument(name).map(|value| BodyItem::Argument(Argument::new(name, value))));
        }
        for block in ["provider_meta", "encryption"].map(|name| fields.blocks(name)).concat() {
            other.0.push(BodyItem::Block(self.setting(block)));
        }
        let span = fields.span;
        Settings { required_version, required_providers, backend, other, comments: self.finish(fields), span }
    }

    /// A block in which blocks refer to each other, as in `method = method.aes_gcm.main`.
    fn setting(&mut self, block: syntax::Block) -> Block {
        self.bound = ["method", "key_provider"].map(String::from).into();
        let block = self.block(block);
        self.bound.clear();
        block
    }

    fn requirement(&mut self, item: Item) -> Option<RequiredProvider> {
        let Item::Attribute(Attribute { name, value, comments }) = item else {
            self.diagnostics.push(wrong_form(&item));
            return None;
        };
        let mut required = RequiredProvider {
            name: name.value.clone(),
            source: None,
            version: None,
            aliases: Vec::new(),
            comments,
            span: name.span,
        };
        let ExprKind::Map(entries) = value.kind else {
            return Some(RequiredProvider { version: self.text(value, "version"), ..required });
        };
        let items = entries.into_iter().map(|entry| {
            let name =
                crate::diagnostics::Spanned::new(entry.key.as_text().unwrap_or_default().to_owned(), entry.key.span);
            Item::Attribute(Attribute { name, value: entry.value, comments: entry.key.comments })
        });
        let (span, labels, comments) = (name.span, Vec::new(), Comments::new());
        let mut fields = Fields::from(syntax::Block { kind: name, labels, items: items.collect(), comments, span });
        required.source = self.text_field(&mut fields, "source");
        required.version = self.text_field(&mut fields, "version");
        let aliases = self.list_field(&mut fields, "configuration_aliases");
        required.aliases = aliases.into_iter().filter_map(|alias| self.provider_name(alias)).collect();
        required.comments.extend(self.finish(fields));
        Some(required)
    }

    pub fn provider(&mut self, block: syntax::Block) -> Option<Provider> {
        let [name] = self.labels(&block, ["NAME"])?;
        let mut fields = Fields::from(block);
        let alias = self.text_field(&mut fields, "alias");
        let for_each = fields.argument("for_each").map(|each| self.code(each));
        Some(Provider {
            name,
            alias,
            for_each,
            body: self.body(fields.rest),
            comments: fields.comments,
            span: fields.span,
        })
    }

    pub fn provider_name(&mut self, written: Expr) -> Option<ProviderName> {
        let written = self.unquoted(written);
        let span = written.span;
        let (written, key) = match written.kind {
            ExprKind::Index(base, key) => (*base, Some(Box::new(self.code(*key)))),
            _ => (written, None),
        };
        let (base, alias) = match &written.kind {
            ExprKind::Attribute(base, alias) => (&**base, Some(alias.clone())),
            _ => (&written, None),
        };
        // One provider is named like a keyword.
        let name = as_name(base).or(base.is_null().then_some("null"));
        if name.is_none() && !written.has_gap() {
            self.error(Code::BadValue, span, "this is not the name of a provider", "write `NAME` or `NAME.ALIAS`");
        }
        Some(ProviderName { name: name?.to_owned(), alias, key, span })
    }

    pub fn check_group(&mut self, block: syntax::Block) -> Option<CheckGroup> {
        let [name] = self.labels(&block, ["NAME"])?;
        let mut fields = Fields::from(block);
        let data = self.only(fields.blocks("data")).and_then(|data| self.resource(data, Mode::Data));
        let (assertions, span) = (self.checks(&mut fields, "assert"), fields.span);
        Some(CheckGroup { name, data, assertions, comments: self.finish(fields), span })
    }

    pub fn state_change(
        &mut self,
        block: syntax::Block,
        read: fn(&mut Self, &mut Fields) -> StateChangeKind,
    ) -> StateChange {
        self.labels(&block, []);
        let mut fields = Fields::from(block);
        let (kind, span) = (read(self, &mut fields), fields.span);
        StateChange { kind, comments: self.finish(fields), span }
    }

    pub fn moved(&mut self, fields: &mut Fields) -> StateChangeKind {
        StateChangeKind::Moved { from: self.address_field(fields, "from"), to: self.address_field(fields, "to") }
    }

    pub fn import(&mut self, fields: &mut Fields) -> StateChangeKind {
        let (name, value) = match fields.argument("identity") {
            Some(identity) => ("identity", identity),
            None => ("id", self.required(fields, "id")),
        };
        StateChangeKind::Import(Import {
            to: self.address_field(fields, "to"),
            for_each: fields.argument("for_each").map(|each| self.code(each)),
            provider: fields.argument("provider").and_then(|name| self.provider_name(name)),
            body: Body(vec![BodyItem::Argument(Argument::new(name, self.code(value)))]),
        })
    }

    pub fn removed(&mut self, fields: &mut Fields) -> StateChangeKind {
        let mut destroy = None;
        if let Some(mut lifecycle) = self.single(fields, "lifecycle").map(Fields::from) {
            destroy = self.flag(&mut lifecycle, "destroy");
            fields.comments.extend(self.finish(lifecycle));
        }
        let from = self.address_field(fields, "from");
        StateChangeKind::Removed(Removed {
            from,
            destroy,
            connection: self.connection(fields),
            provisioners: self.provisioners(fields),
        })
    }

    fn address_field(&mut self, fields: &mut Fields, name: &'static str) -> Expr {
        let written = self.required(fields, name);
        self.address(written)
    }
}
