//! The providers of a module that was written in Terraform, and its instructions about the old state.

use super::draft::Work;
use super::{Cloud, modules, view};
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span};
use crate::model::{Body, Comments, Item, Module, ModuleSource, RequiredProvider, Settings, Stack, StateChangeKind};

/// Providers of servers and networks that have no table.
const OTHER_CLOUDS: [&str; 10] =
    ["alicloud", "aws", "azurerm", "google", "hcloud", "ibm", "linode", "oci", "scaleway", "vsphere"];

/// A loss for each resource of a cloud that no stack moves from.
pub fn strangers(stack: &Stack) -> impl Iterator<Item = Diagnostic> {
    modules(stack).flat_map(view::resources).filter_map(|resource| {
        let provider = OTHER_CLOUDS.into_iter().find(|name| resource.address.type_name.split('_').next() == Some(name))?;
        let cause = format!("this would stay with `{provider}`: stacks move from OpenStack, Huawei Cloud, Tencent Cloud and DigitalOcean");
        Some(Diagnostic::loss(Code::UnsupportedType, resource.span, cause).cure("keep it in a configuration of its own"))
    })
}

pub fn refuse_remote_modules(stack: &Stack, to: Cloud, diagnostics: &mut Diagnostics) {
    let leaves = |module: &Module| {
        let calls = module.items.iter().any(|item| matches!(item, Item::Call(_)));
        calls || view::resources(module).any(|each| to.leaving(&each.address.type_name).is_some())
    };
    for item in modules(stack).flat_map(|module| &module.items) {
        if let Item::Call(call) = item
            && call.source != ModuleSource::Local
            && stack.called(call).is_none_or(leaves)
        {
            let loss =
                Diagnostic::loss(Code::OtherCloud, call.span, "a module that `init` fetches would stay on its cloud");
            diagnostics.push(loss.cure("copy it into a folder of the configuration, and name that as its `source`"));
        }
    }
}

pub fn exchange(module: &mut Module, work: &mut Work) {
    let to = work.to;
    let is_old = |name: &str| to.leaving(name).is_some();
    for provider in module.providers.extract_if(.., |provider| is_old(&provider.name)) {
        work.diagnostics.push(if provider.alias.is_some() {
            Diagnostic::loss(Code::OtherCloud, provider.span, "a second region or account does not carry over")
                .cure("make a configuration for each provider, and convert each")
        } else {
            let cause =
                format!("the provider's settings are left out: give those for {} in the environment", to.title());
            Diagnostic::note(Code::OtherCloud, provider.span, cause)
        });
    }
    for item in &mut module.items {
        if let Item::Call(call) = item {
            call.providers.retain(|passed| !is_old(&passed.outer.name));
        }
    }
    for backend in module.settings.iter().filter_map(|settings| settings.backend.as_ref()) {
        let cause = "with the source's state, Terraform would destroy all that the source built";
        let warning = Diagnostic::warning(Code::OtherCloud, backend.span, cause);
        work.diagnostics.push(warning.cure("give the result a state of its own"));
    }
    let changes = module.state_changes.extract_if(.., |change| {
        let (StateChangeKind::Moved { to: address, .. }
        | StateChangeKind::Import(crate::model::Import { to: address, .. })
        | StateChangeKind::Removed(crate::model::Removed { from: address, .. })) = &change.kind;
        view::address_in(address).is_none_or(|address| is_old(&address.type_name))
    });
    for change in changes {
        let cause = "this block is left out: it is about the old cloud's objects, and the result builds new ones";
        work.diagnostics.push(Diagnostic::note(Code::OtherCloud, change.span, cause));
    }
    if module.home.is_some() {
        require(module, to);
    }
}

fn require(module: &mut Module, to: Cloud) {
    let name = to.vocabulary().provider;
    let is_used = view::resources(module).any(|resource| resource.provider_name().0 == name);
    for settings in &mut module.settings {
        settings.required_providers.retain(|required| to.leaving(&required.name).is_none());
    }
    let mut required = module.settings.iter().flat_map(|settings| &settings.required_providers);
    if !is_used || required.any(|required| required.name == name) {
        return;
    }
    let (source, version) = match to {
        Cloud::OpenStack => ("terraform-provider-openstack/openstack", ">= 1.31, < 4.0"),
        Cloud::Huawei => ("huaweicloud/huaweicloud", ">= 1.70, < 2.0"),
    };
    let (source, version, span) = (Some(source.to_owned()), Some(version.to_owned()), Span::NONE);
    let new = RequiredProvider {
        name: name.to_owned(),
        source,
        version,
        aliases: Vec::new(),
        comments: Comments::new(),
        span,
    };
    // A module may have one `required_providers` block.
    match module.settings.iter_mut().rev().max_by_key(|settings| settings.required_providers.len()) {
        Some(settings) => settings.required_providers.insert(0, new),
        None => module.settings.push(Settings {
            required_version: None,
            required_providers: vec![new],
            backend: None,
            other: Body::default(),
            comments: Comments::new(),
            span,
        }),
    }
}
