//! The resources that work on the machine where Terraform runs, and build nothing in the cloud.

use super::functions::Context;
use super::order::redirect;
use super::references::is_built;
use super::scope::Scope;
use crate::diagnostics::{Code, Diagnostic, StandIn};
use crate::model::{Expr, ExprKind, Item, Mode, Module, Reference, Repetition, Resource};

const KEY_PAIR: &str = "openstack_compute_keypair_v2";
const FILE_WRITERS: [&str; 3] = ["local_file", "local_sensitive_file", "template_dir"];

pub fn writes_files(resource: &Resource) -> bool {
    resource.address.mode == Mode::Managed && FILE_WRITERS.contains(&resource.address.type_name.as_str())
}

/// Whether the resource is there only to write files or to run provisioners.
pub fn only_works_there(resource: &Resource) -> bool {
    let holds_nothing = ["null_resource", "terraform_data"].contains(&resource.address.type_name.as_str());
    writes_files(resource) || holds_nothing && !resource.provisioners.is_empty()
}

pub fn report_files(scope: &mut Scope, resource: &Resource) {
    let cause = format!("Heat writes no file on your machine, as this `{}` does", resource.address.type_name);
    let loss = Diagnostic::loss(Code::UnsupportedType, resource.span, cause).cure("make the content an output");
    scope.report(loss.stand_in(StandIn::DropProvisioners));
}

/// Takes out those of these resources that nothing else reads. What waited for one waits for all that it needed.
pub fn remove_unread(module: &mut Module, candidates: &[Reference]) {
    let is_unread = |module: &Module, own: &Reference| !module.expressions().iter().any(|expr| expr.mentions(own));
    while let Some((place, own)) = module.items.iter().enumerate().find_map(|(place, item)| {
        item.reference().filter(|own| candidates.contains(own) && is_unread(module, own)).map(|own| (place, own))
    }) {
        let item = module.items.remove(place);
        let needs = super::flatten::needs(&item).filter(|read| is_built(read) || matches!(read, Reference::Local(_)));
        redirect(&mut module.items, &own, &needs.cloned().collect::<Vec<_>>());
    }
}

/// Lets Nova make the key of each key pair that alone imports a `tls_private_key`.
pub fn leave_keys_to_nova(scope: &mut Scope, module: &mut Module) {
    let singles = || module.items.iter().filter_map(single);
    let imports = |key: &Resource| {
        let public = Expr::from(Reference::Resource(key.address.clone())).attribute("public_key_openssh");
        let imports =
            |pair: &&Resource| pair.address.type_name == KEY_PAIR && pair.body.get("public_key") == Some(&public);
        let [pair] = singles().filter(imports).collect::<Vec<_>>()[..] else { return None };
        Some((key.clone(), Reference::Resource(pair.address.clone())))
    };
    let keys: Vec<_> = singles().filter(|key| key.address.type_name == "tls_private_key").filter_map(imports).collect();
    for (key, pair) in keys {
        let own = Reference::Resource(key.address.clone());
        let mut changed = module.clone();
        for item in changed.items.iter_mut().filter(|item| item.reference().as_ref() == Some(&pair)) {
            if let Item::Resource(resource) = item {
                resource.body.remove("public_key");
            }
        }
        for expr in changed.expressions_mut() {
            *expr = expr.clone().rewrite(&mut |part| from_pair(&part, &own, &pair).unwrap_or(part));
        }
        if changed.expressions().iter().any(|expr| expr.mentions(&own)) {
            continue;
        }
        changed.items.retain(|item| item.reference().as_ref() != Some(&own));
        redirect(&mut changed.items, &own, &[pair]);
        *module = changed;
        let loss = Diagnostic::loss(Code::UnsupportedType, key.span, "Heat cannot make this key");
        scope.report(loss.cure("pass a public key as a variable").stand_in(StandIn::NovaKey));
    }
}

fn single(item: &Item) -> Option<&Resource> {
    match item {
        Item::Resource(resource)
            if resource.repetition == Repetition::Once && resource.address.mode == Mode::Managed =>
        {
            Some(resource)
        }
        _ => None,
    }
}

fn from_pair(part: &Expr, key: &Reference, pair: &Reference) -> Option<Expr> {
    let ExprKind::Attribute(base, name) = &part.kind else { return None };
    let attribute = match name.as_str() {
        _ if base.as_reference() != Some(key) => return None,
        "private_key_pem" | "private_key_openssh" => "private_key",
        "public_key_openssh" => "public_key",
        _ => return None,
    };
    Some(Expr::from(pair.clone()).attribute(attribute).at(part.span))
}
