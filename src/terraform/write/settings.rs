//! The blocks that only a module written in Terraform has.

use super::block::Lines;
use super::doc::{Doc, seq};
use super::expr::{Printer, braces, list};
use super::text::quote;
use crate::model::{
    Block, CheckGroup, Moment, OnFailure, PassedProvider, Provider, ProviderName, Provisioner, RequiredProvider,
    Settings, StateChange, StateChangeKind,
};

impl Printer<'_> {
    pub fn settings(&mut self, settings: &Settings) -> Doc {
        let mut lines = Lines::default();
        lines.optional("required_version", settings.required_version.as_deref().map(quote));
        let mut providers = Lines::default();
        for required in &settings.required_providers {
            providers.commented_argument(&required.comments, &required.name, self.requirement(required));
        }
        if !providers.is_empty() {
            lines.block(providers.into_block("required_providers", &[]));
        }
        self.optional_block(&mut lines, settings.backend.as_ref());
        self.body(&mut lines, &settings.other);
        seq![Doc::comments(&settings.comments), lines.into_block("terraform", &[])]
    }

    fn requirement(&mut self, required: &RequiredProvider) -> Doc {
        let aliases: Vec<_> = required.aliases.iter().map(|alias| self.provider_name(alias)).collect();
        let entries = [
            ("source", required.source.as_deref().map(quote)),
            ("version", required.version.as_deref().map(quote)),
            ("configuration_aliases", (!aliases.is_empty()).then(|| list(aliases).group())),
        ];
        let entries: Vec<_> =
            entries.into_iter().filter_map(|(name, value)| Some(seq![name, Doc::Equals, value?])).collect();
        if entries.is_empty() { "{}".into() } else { braces(entries).broken() }
    }

    pub fn provider(&mut self, provider: &Provider) -> Doc {
        let mut lines = Lines::default();
        lines.optional("alias", provider.alias.as_deref().map(quote));
        lines.optional("for_each", provider.for_each.as_ref().map(|each| self.argument_value(each)));
        lines.separate();
        self.body(&mut lines, &provider.body);
        seq![Doc::comments(&provider.comments), lines.into_block("provider", &[&provider.name])]
    }

    pub fn provider_name(&mut self, provider: &ProviderName) -> Doc {
        let alias = provider.alias.clone().map(|alias| seq![".", alias]);
        let key =
            provider.key.as_ref().map(|key| seq![Doc::Open("["), self.argument_value(key).flat(), Doc::Close("]")]);
        seq![provider.name.clone(), alias, key]
    }

    pub fn passed_providers(&mut self, passed: &[PassedProvider]) -> Option<Doc> {
        let entry =
            |each: &PassedProvider| seq![self.provider_name(&each.inner), Doc::Equals, self.provider_name(&each.outer)];
        (!passed.is_empty()).then(|| braces(passed.iter().map(entry).collect()).broken())
    }

    pub fn provisioners(&mut self, parent: &mut Lines, connection: Option<&Block>, provisioners: &[Provisioner]) {
        self.optional_block(parent, connection);
        for provisioner in provisioners {
            let mut lines = Lines::default();
            lines.optional("when", (provisioner.when == Moment::Destroy).then(|| "destroy".into()));
            lines.optional("on_failure", (provisioner.on_failure == OnFailure::Continue).then(|| "continue".into()));
            self.body(&mut lines, &provisioner.body);
            self.optional_block(&mut lines, provisioner.connection.as_ref());
            parent.block(seq![
                Doc::comments(&provisioner.comments),
                lines.into_block("provisioner", &[&provisioner.kind])
            ]);
        }
    }

    fn optional_block(&mut self, parent: &mut Lines, block: Option<&Block>) {
        if let Some(block) = block {
            parent.block(self.nested_block(block));
        }
    }

    pub fn check_group(&mut self, group: &CheckGroup) -> Doc {
        let mut lines = Lines::default();
        if let Some(data) = &group.data {
            lines.block(self.resource(data));
        }
        self.checks(&mut lines, "assert", &group.assertions);
        seq![Doc::comments(&group.comments), lines.into_block("check", &[&group.name])]
    }

    pub fn state_change(&mut self, change: &StateChange) -> Doc {
        let mut lines = Lines::default();
        let keyword = match &change.kind {
            StateChangeKind::Moved { from, to } => {
                self.argument(&mut lines, &[], "from", from);
                self.argument(&mut lines, &[], "to", to);
                "moved"
            }
            StateChangeKind::Import(import) => {
                lines.optional("for_each", import.for_each.as_ref().map(|each| self.argument_value(each)));
                lines.optional("provider", import.provider.as_ref().map(|name| self.provider_name(name)));
                self.argument(&mut lines, &[], "to", &import.to);
                self.body(&mut lines, &import.body);
                "import"
            }
            StateChangeKind::Removed(removed) => {
                self.argument(&mut lines, &[], "from", &removed.from);
                if let Some(destroy) = removed.destroy {
                    let mut lifecycle = Lines::default();
                    lifecycle.argument("destroy", destroy.to_string().into());
                    lines.block(lifecycle.into_block("lifecycle", &[]));
                }
                self.provisioners(&mut lines, removed.connection.as_ref(), &removed.provisioners);
                "removed"
            }
        };
        seq![Doc::comments(&change.comments), lines.into_block(keyword, &[])]
    }
}
