//! Modules and their declarations. What has its usual value is left out.

use super::Writer;
use super::expr::{address, reference, ty};
use super::json::Json;
use crate::diagnostics::Span;
use crate::model::{
    Argument, Block, Body, BodyItem, Check, CheckGroup, Comments, Expr, Gap, Ignored, Input, Item, Lifecycle, Module,
    ModuleCall, ModuleSource, Output, Party, Provider, ProviderName, Provisioner, Repetition, Resource, Sensitivity,
    Settings, StateChange, StateChangeKind, Tie,
};
use crate::native::words::{self, word};

fn each<T>(items: &[T], write: impl FnMut(&T) -> Json) -> Json {
    items.iter().map(write).collect()
}

impl Writer<'_> {
    pub fn module(&self, module: &Module) -> Json {
        let remarks = module.home.iter().flat_map(|home| &home.remarks);
        let remarks = remarks.map(|remark| self.top(Json::Object(Vec::new()), &remark.value, remark.span));
        Json::Object(Vec::new())
            .maybe("folder", module.home.as_ref().map(|home| &home.path))
            .filled("comments", &module.comments)
            .filled("remarks", remarks.collect::<Json>())
            .filled("settings", each(&module.settings, |settings| self.settings(settings)))
            .filled("providers", each(&module.providers, |provider| self.provider(provider)))
            .filled("inputs", each(&module.inputs, |input| self.input(input)))
            .filled("nodes", each(&module.items, |item| self.node(item)))
            .filled("lookups", each(&module.lookups, |item| self.node(item)))
            .filled("outputs", each(&module.outputs, |output| self.output(output)))
            .filled("state_changes", each(&module.state_changes, |change| self.state_change(change)))
            .filled("checks", each(&module.checks, |group| self.check_group(group)))
    }

    /// Adds what every part has, and gives the location that those inside it are within.
    fn placed(&self, head: Json, comments: &Comments, span: Span, within: Span) -> (Json, Span) {
        let json = head.maybe("at", self.places.location(span, within)).filled("comments", comments);
        (json, self.places.inside(span, within))
    }

    fn top(&self, head: Json, comments: &Comments, span: Span) -> Json {
        self.placed(head, comments, span, Span::NONE).0
    }

    fn optional(&self, expr: Option<&Expr>, within: Span) -> Option<Json> {
        expr.map(|expr| self.expr(expr, within))
    }

    fn input(&self, input: &Input) -> Json {
        self.top(Json::of("name", &input.name), &input.comments, input.span)
            .maybe("description", input.description.as_ref())
            .with("type", ty(&input.ty))
            .flag("untyped", !input.states_type)
            .maybe("default", input.default.as_ref())
            .maybe("default_at", self.places.location(input.default_span, input.span))
            .flag("sensitive", input.sensitivity == Sensitivity::Secret)
            .flag("never_null", !input.nullable)
            .flag("ephemeral", input.ephemeral)
            .maybe("deprecated", input.deprecated.as_ref())
            .filled("validations", self.checks(&input.validations, input.span))
    }

    fn output(&self, output: &Output) -> Json {
        self.top(Json::of("name", &output.name), &output.comments, output.span)
            .maybe("description", output.description.as_ref())
            .with("value", self.expr(&output.value, output.span))
            .flag("sensitive", output.sensitivity == Sensitivity::Secret)
            .flag("ephemeral", output.ephemeral)
            .maybe("deprecated", output.deprecated.as_ref())
            .filled("depends_on", self.exprs(&output.depends_on, output.span))
            .filled("preconditions", self.checks(&output.preconditions, output.span))
    }

    fn checks(&self, checks: &[Check], within: Span) -> Json {
        each(checks, |check| {
            Json::of("condition", self.expr(&check.condition, within))
                .with("message", self.expr(&check.message, within))
        })
    }

    fn node(&self, item: &Item) -> Json {
        match item {
            Item::Local(local) => self
                .top(Json::of("local", &local.name), &local.comments, local.span)
                .with("value", self.expr(&local.value, local.span)),
            Item::Resource(resource) => self.resource(resource),
            Item::Call(call) => self.call(call),
            Item::Gap(gap) => self.gap(gap),
        }
    }

    fn repeated(&self, json: Json, repetition: &Repetition, within: Span) -> Json {
        match repetition {
            Repetition::Once => json,
            Repetition::Count(count) => json.with("count", self.expr(count, within)),
            Repetition::ForEach(keys) => json.with("for_each", self.expr(keys, within)),
            Repetition::Enabled(condition) => json.with("enabled", self.expr(condition, within)),
        }
    }

    fn resource(&self, resource: &Resource) -> Json {
        let span = resource.span;
        let head = self.top(address(&resource.address), &resource.comments, span);
        let json = self
            .repeated(head, &resource.repetition, span)
            .maybe("provider", resource.provider.as_ref().map(|name| self.provider_name(name, span)))
            .filled("body", self.body(&resource.body, span))
            .filled("depends_on", self.exprs(&resource.depends_on, span))
            .filled("lifecycle", self.lifecycle(&resource.lifecycle, span));
        self.provisioned(json, resource.connection.as_ref(), &resource.provisioners, span)
    }

    fn lifecycle(&self, lifecycle: &Lifecycle, within: Span) -> Json {
        let ignored = |ignored: &Ignored| match ignored {
            Ignored::All => Json::of("all", true),
            Ignored::Path(path) => self.expr(path, within),
        };
        Json::Object(Vec::new())
            .filled("comments", &lifecycle.comments)
            .flag("create_before_destroy", lifecycle.create_before_destroy)
            .flag("prevent_destroy", lifecycle.prevent_destroy)
            .filled("ignore_changes", each(&lifecycle.ignore_changes, ignored))
            .filled("replace_triggered_by", self.exprs(&lifecycle.replace_triggered_by, within))
            .filled("preconditions", self.checks(&lifecycle.preconditions, within))
            .filled("postconditions", self.checks(&lifecycle.postconditions, within))
    }

    fn provisioned(&self, json: Json, connection: Option<&Block>, provisioners: &[Provisioner], within: Span) -> Json {
        let provisioner = |provisioner: &Provisioner| {
            let head = Json::of("kind", &provisioner.kind);
            let (json, within) = self.placed(head, &provisioner.comments, provisioner.span, within);
            json.with("when", word(words::MOMENTS, &provisioner.when))
                .with("on_failure", word(words::ON_FAILURE, &provisioner.on_failure))
                .maybe("connection", provisioner.connection.as_ref().map(|block| self.block(block, within)))
                .filled("body", self.body(&provisioner.body, within))
        };
        json.maybe("connection", connection.map(|block| self.block(block, within)))
            .filled("provisioners", each(provisioners, provisioner))
    }

    fn call(&self, call: &ModuleCall) -> Json {
        let span = call.span;
        let head = self.top(Json::of("module", &call.label), &call.comments, span).maybe("uses", call.module.as_ref());
        let head = match &call.source {
            ModuleSource::Local => head,
            ModuleSource::Remote { address, version } => {
                head.with("source", address).maybe("version", version.as_ref())
            }
        };
        let providers = each(&call.providers, |passed| {
            Json::of("inner", self.provider_name(&passed.inner, span))
                .with("outer", self.provider_name(&passed.outer, span))
        });
        self.repeated(head, &call.repetition, span)
            .filled("providers", providers)
            .filled("arguments", each(&call.arguments, |argument| self.argument(argument, span)))
            .filled("depends_on", self.exprs(&call.depends_on, span))
    }

    fn gap(&self, gap: &Gap) -> Json {
        let tie = |tie: &Tie| {
            let party = match &tie.party {
                Party::Named(named) => reference(named),
                Party::Output(name) => Json::of("output", name),
                Party::Gap(name) => Json::of("gap", name),
            };
            party.with("need", word(words::NEEDS, &tie.need)).maybe("at", self.places.location(tie.span, gap.span))
        };
        let head = self.top(Json::of("gap", &gap.name), &Comments::new(), gap.span);
        let head = head.with("name", &gap.outline.name).with("type", &gap.outline.type_name);
        self.repeated(head, &gap.outline.repetition, gap.span)
            .filled("needs", each(&gap.outline.needs, tie))
            .filled("needed_by", each(&gap.outline.needed_by, tie))
    }

    fn body(&self, body: &Body, within: Span) -> Json {
        each(&body.0, |item| match item {
            BodyItem::Argument(argument) => self.argument(argument, within),
            BodyItem::Block(block) => self.block(block, within),
        })
    }

    fn argument(&self, argument: &Argument, within: Span) -> Json {
        let value = self.expr(&argument.value, self.places.inside(argument.span, within));
        self.placed(Json::of("set", &argument.name).with("to", value), &argument.comments, argument.span, within).0
    }

    fn block(&self, block: &Block, within: Span) -> Json {
        let (json, within) = self.placed(Json::of("block", &block.name), &block.comments, block.span, within);
        json.filled("labels", self.exprs(&block.labels, within))
            .maybe("for_each", self.optional(block.dynamic.as_ref().map(|dynamic| &dynamic.for_each), within))
            .maybe("iterator", block.dynamic.as_ref().map(|dynamic| &dynamic.iterator))
            .filled("body", self.body(&block.body, within))
    }

    fn settings(&self, settings: &Settings) -> Json {
        let required = each(&settings.required_providers, |required| {
            let head = Json::of("name", &required.name);
            let (json, within) = self.placed(head, &required.comments, required.span, settings.span);
            json.maybe("source", required.source.as_ref())
                .maybe("version", required.version.as_ref())
                .filled("aliases", each(&required.aliases, |alias| self.provider_name(alias, within)))
        });
        self.top(Json::Object(Vec::new()), &settings.comments, settings.span)
            .maybe("required_version", settings.required_version.as_ref())
            .filled("required_providers", required)
            .maybe("backend", settings.backend.as_ref().map(|block| self.block(block, settings.span)))
            .filled("body", self.body(&settings.other, settings.span))
    }

    fn provider(&self, provider: &Provider) -> Json {
        self.top(Json::of("name", &provider.name), &provider.comments, provider.span)
            .maybe("alias", provider.alias.as_ref())
            .maybe("for_each", self.optional(provider.for_each.as_ref(), provider.span))
            .filled("body", self.body(&provider.body, provider.span))
    }

    fn provider_name(&self, name: &ProviderName, within: Span) -> Json {
        let (json, within) = self.placed(Json::of("name", &name.name), &Comments::new(), name.span, within);
        json.maybe("alias", name.alias.as_ref()).maybe("key", self.optional(name.key.as_deref(), within))
    }

    fn state_change(&self, change: &StateChange) -> Json {
        let span = change.span;
        let head =
            |kind: &str, subject: &Expr| self.top(Json::of(kind, self.expr(subject, span)), &change.comments, span);
        match &change.kind {
            StateChangeKind::Moved { from, to } => head("moved", from).with("to", self.expr(to, span)),
            StateChangeKind::Import(import) => head("import", &import.to)
                .maybe("for_each", self.optional(import.for_each.as_ref(), span))
                .maybe("provider", import.provider.as_ref().map(|name| self.provider_name(name, span)))
                .filled("body", self.body(&import.body, span)),
            StateChangeKind::Removed(removed) => {
                let json = head("removed", &removed.from).maybe("destroy", removed.destroy);
                self.provisioned(json, removed.connection.as_ref(), &removed.provisioners, span)
            }
        }
    }

    fn check_group(&self, group: &CheckGroup) -> Json {
        self.top(Json::of("name", &group.name), &group.comments, group.span)
            .maybe("lookup", group.data.as_ref().map(|resource| self.resource(resource)))
            .filled("assertions", self.checks(&group.assertions, group.span))
    }
}
