//! Refuses, each at its line, the parts of the language that the engine does not run.

use super::providers::is_configured;
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::eval::Failure;
use crate::expand::Site;
use crate::model::{
    Block, BodyItem, Import, Item, Mode, Module, ProviderName, Repetition, Resource, Stack, StateChangeKind,
};
use crate::provider::Source;

const USE_TOFU: &str = "remove it, or run this stack with OpenTofu";

fn not_run(span: Span, what: &str, cure: &str) -> Diagnostic {
    Diagnostic::error(Code::NotRun, span, format!("the engine does not run {what}")).cure(cure)
}

/// The `path` of a `backend "local"`. Any other backend is an error, since its state is not the local one.
pub fn local_state_path(stack: &Stack) -> Result<Option<&str>, Failure> {
    let Some(backend) = stack.root.settings.iter().find_map(|settings| settings.backend.as_ref()) else {
        return Ok(None);
    };
    let Block { name, labels, body, span, .. } = backend;
    let kind = labels.first().and_then(|label| label.as_text());
    if kind != Some("local") {
        let what = kind.map_or_else(|| format!("a `{name}` block"), |kind| format!("the backend `{kind}`"));
        let cure = "remove the block and run `tofu init -migrate-state`, which brings the state here";
        return Err(Box::new(not_run(*span, &format!("{what}, and would not see what is built already"), cure)));
    }
    let path = body.get("path").map(|path| {
        let error = || not_run(path.span, "a `path` that is computed", "write the path out, or give it with `--state`");
        path.as_text().ok_or_else(|| Box::new(error()))
    });
    path.transpose()
}

pub fn refusals(sites: &[Site]) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for site in sites {
        let module = site.module;
        found.extend(in_settings(module));
        let ephemeral_inputs = module.inputs.iter().filter(|input| input.ephemeral).map(|input| input.span);
        let ephemeral_outputs = module.outputs.iter().filter(|output| output.ephemeral).map(|output| output.span);
        found.extend(ephemeral_inputs.chain(ephemeral_outputs).map(|span| {
            not_run(span, "ephemeral values", "mark it `sensitive`, which keeps it off the screen but not out of files")
        }));

        let mut calls = std::iter::successors(site.caller, |(caller, _)| sites.get(*caller)?.caller);
        let is_repeated = calls.any(|(_, call)| call.repetition != Repetition::Once);
        for provider in &module.providers {
            if let Some(each) = &provider.for_each {
                found.push(not_run(each.span, "`for_each` on a provider", "write one block with an `alias` for each"));
            }
            if is_repeated && is_configured(provider) {
                found.push(not_run(provider.span, "a provider in a repeated module", "move it to the root module"));
            }
        }
        found.extend(module.items.iter().chain(&module.lookups).flat_map(in_item));
        for change in &module.state_changes {
            match &change.kind {
                StateChangeKind::Import(_) if site.caller.is_some() => {
                    found.push(not_run(change.span, "`import` in a module", "move it to the root module"));
                }
                StateChangeKind::Import(_) | StateChangeKind::Removed(_) | StateChangeKind::Moved { .. } => {}
            }
        }
    }
    found
}

fn in_settings(module: &Module) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for settings in &module.settings {
        for item in &settings.other.0 {
            let (name, span) = match item {
                BodyItem::Argument(argument) => (&argument.name, argument.value.span),
                BodyItem::Block(block) => (&block.name, block.span),
            };
            found.push(not_run(span.or(settings.span), &format!("`{name}`"), USE_TOFU));
        }
        for required in &settings.required_providers {
            if required.source.as_deref().is_some_and(|source| Source::parse(source).is_none()) {
                let error = Diagnostic::error(Code::BadValue, required.span, "this `source` names no provider");
                found.push(error.cure("write `NAMESPACE/NAME` or `HOST/NAMESPACE/NAME`"));
            }
        }
    }
    found
}

fn in_item(item: &Item) -> Vec<Diagnostic> {
    match item {
        Item::Resource(resource) if resource.address.mode == Mode::Ephemeral => {
            vec![not_run(resource.span, "ephemeral resources", USE_TOFU)]
        }
        Item::Call(call) if call.module.is_none() => {
            let cause = format!("`module.{}` is not installed", call.label);
            vec![Diagnostic::error(Code::NotInstalled, call.span, cause).cure("fetch it with `tofu get`")]
        }
        Item::Gap(gap) => vec![not_run(gap.span, "this, which no provider has a counterpart of", "remove it")],
        Item::Resource(_) | Item::Call(_) | Item::Local(_) => Vec::new(),
    }
}

pub fn import_refusal(import: &Import, target: &Resource) -> Option<Diagnostic> {
    if let Some(identity) = import.body.get("identity") {
        return Some(not_run(identity.span, "an import by `identity`", "give the object's `id`"));
    }
    let is_other = |named: &&ProviderName| (named.name.as_str(), named.alias.as_deref()) != target.provider_name();
    import.provider.as_ref().filter(is_other).map(|named| {
        Diagnostic::error(Code::ConflictingProperties, named.span, "this is not the provider that the resource has")
            .cure("name the provider in the resource alone")
    })
}

pub fn no_import_target(span: Span) -> Diagnostic {
    Diagnostic::error(Code::UnknownResource, span, "there is no such instance of a resource to import into")
        .cure("declare the resource, or correct the address")
}
