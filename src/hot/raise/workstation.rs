//! The resources that work on the machine where Terraform runs, and build nothing in the cloud.

use super::functions::Context;
use super::order::redirect;
use super::scope::Scope;
use crate::diagnostics::{Code, Diagnostic, StandIn};
use crate::model::{Expr, ExprKind, Item, Mode, Module, Reference, Repetition, Resource};

const KEY_PAIR: &str = "openstack_compute_keypair_v2";
const FILE_WRITERS: [&str; 3] = ["local_file", "local_sensitive_file", "template_dir"];
/// They log in to servers and install software there, as a provisioner does.
const INSTALLERS: [&str; 1] = ["rke_cluster"];

pub fn works_outside(resource: &Resource) -> bool {
    resource.address.mode == Mode::Managed
        && FILE_WRITERS.iter().chain(&INSTALLERS).any(|name| *name == resource.address.type_name)
}

/// Whether the resource is there only to write files, to install software or to run provisioners.
pub fn only_works_there(resource: &Resource) -> bool {
    let holds_nothing = ["null_resource", "terraform_data"].contains(&resource.address.type_name.as_str());
    works_outside(resource) || holds_nothing && !resource.provisioners.is_empty()
}

pub fn report_work(scope: &mut Scope, resource: &Resource) {
    let name = resource.address.type_name.as_str();
    let (cause, cure) = if INSTALLERS.contains(&name) {
        (
            format!("Heat does not log in to servers to install software, as this `{name}` does"),
            "run its tool after the stack",
        )
    } else {
        (format!("Heat writes no file on your machine, as this `{name}` does"), "make the content an output")
    };
    let loss = Diagnostic::loss(Code::UnsupportedType, resource.span, cause).cure(cure);
    scope.report(loss.stand_in(StandIn::DropProvisioners));
}

/// An output cannot tell of work that is not done. A file's content needs no file.
pub fn loosen_outputs(scope: &mut Scope, module: &mut Module) {
    let is_undone = |item: &&Item| matches!(item, Item::Resource(resource) if works_outside(resource));
    let undone: Vec<_> = module.items.iter().filter(is_undone).filter_map(Item::reference).collect();
    let tells = |part: &Expr| {
        matches!(&part.kind, ExprKind::Attribute(base, name)
            if !name.contains("content") && base.as_reference().is_some_and(|read| undone.contains(read)))
    };
    for output in module.outputs.iter_mut().filter(|output| output.value.descendants().any(tells)) {
        let loss =
            Diagnostic::loss(Code::UnsupportedAttribute, output.value.span, "this tells of work that Heat does not do");
        scope.report(loss.cure("remove the output").stand_in(StandIn::LooseOutputs));
        output.value = Expr::null();
    }
}

/// Takes out those of these resources that nothing else reads. What waited for one waits for all that it needed.
pub fn remove_unread(module: &mut Module, candidates: &[Reference]) {
    let is_unread = |module: &Module, own: &Reference| !module.expressions().any(|expr| expr.mentions(own));
    while let Some((place, own)) = module.items.iter().enumerate().find_map(|(place, item)| {
        item.reference().filter(|own| candidates.contains(own) && is_unread(module, own)).map(|own| (place, own))
    }) {
        let item = module.items.remove(place);
        let needs = super::flatten::needs(&item).filter(|read| read.is_built() || matches!(read, Reference::Local(_)));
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
        if changed.expressions().any(|expr| expr.mentions(&own)) {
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
