//! RFS has a registry of its own, from which it withdraws old releases.

use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span};
use crate::maps::IndexMap;
use crate::model::{Body, Comments, Item, Module, RequiredProvider, Settings};

const REGISTRY: &str = "huawei.com/provider";
/// Each with a release that RFS is known to have had. That of `huaweicloud` is the newest that Huawei lists.
const OFFERED: [(&str, &str); 2] = [("huaweicloud", "1.72.1"), ("kubernetes", "2.5.0")];
const OTHER_CLOUDS: [&str; 3] = ["digitalocean", "openstack", "tencentcloud"];

pub fn readdress(module: &mut Module, diagnostics: &mut Diagnostics) {
    let mut used: IndexMap<String, Span> = IndexMap::default();
    for item in module.items.iter().chain(&module.lookups) {
        let Item::Resource(resource) = item else { continue };
        used.entry(resource.provider_name().0.to_owned()).or_insert(resource.span);
    }
    for provider in &module.providers {
        used.entry(provider.name.clone()).or_insert(provider.span);
    }
    // Terraform has this one built in.
    used.shift_remove("terraform");
    if module.settings.is_empty() && !used.is_empty() {
        let (required_providers, other, comments) = (Vec::new(), Body::default(), Comments::new());
        module.settings.push(Settings {
            required_version: None,
            required_providers,
            backend: None,
            other,
            comments,
            span: Span::NONE,
        });
    }
    let declared: Vec<_> = module.settings.iter().flat_map(|settings| &settings.required_providers).collect();
    used.retain(|name, _| declared.iter().all(|required| required.name != *name));
    let keeper = module.settings.iter().position(|settings| !settings.required_providers.is_empty());
    if let Some(settings) = module.settings.get_mut(keeper.unwrap_or_default()) {
        let required = |(name, span)| {
            let (aliases, comments) = Default::default();
            RequiredProvider { name, source: None, version: None, aliases, comments, span }
        };
        settings.required_providers.extend(used.into_iter().map(required));
    }
    for required in module.settings.iter_mut().flat_map(|settings| &mut settings.required_providers) {
        diagnostics.extend(readdress_one(required));
    }
}

fn readdress_one(required: &mut RequiredProvider) -> Option<Diagnostic> {
    let name = required
        .source
        .as_deref()
        .and_then(|source| source.rsplit('/').next())
        .unwrap_or(&required.name)
        .to_lowercase();
    let Some((_, known)) = OFFERED.iter().find(|(offered, _)| *offered == name) else {
        return Some(if OTHER_CLOUDS.contains(&name.as_str()) {
            let cause = format!("RFS builds on Huawei Cloud, and has no `{name}` provider");
            Diagnostic::loss(Code::UnknownProvider, required.span, cause).cure("convert with `--cloud huawei`")
        } else {
            let cause = format!("Huawei does not document that RFS has the provider `{name}`");
            let cure =
                "look for it in RFS's list, or register it there as a private provider, and correct its `source`";
            Diagnostic::warning(Code::UnknownProvider, required.span, cause).cure(cure)
        });
    };
    required.source = Some(format!("{REGISTRY}/{name}"));
    let open = format!(">= {}", required.version.as_deref().and_then(lower_bound).unwrap_or(known));
    let before = required.version.replace(open.clone())?;
    let cause = format!("`{before}` becomes `{open}`, since RFS withdraws old releases of its providers");
    (before.replace(' ', "") != open.replace(' ', "")).then(|| Diagnostic::note(Code::Handling, required.span, cause))
}

fn lower_bound(constraints: &str) -> Option<&str> {
    let bound = constraints.split(',').map(str::trim).find(|each| !each.starts_with(['<', '!']))?;
    Some(bound.trim_start_matches(['>', '=', '~', ' '])).filter(|release| !release.is_empty())
}
