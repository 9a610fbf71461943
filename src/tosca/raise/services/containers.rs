//! Kubernetes objects, and what CCE has round them.

use crate::catalog::huawei::{WORKLOADS, Workload};
use crate::diagnostics::{Code, Span};
use crate::model::{BinaryOp, Comments, Expr, ExprKind, Function, Reference, Resource, Type};
use crate::raising::Raising;
use crate::raising::checks::{arguments, only_argument};
use crate::raising::collections::joined;
use crate::raising::lookup::Lookup;
use crate::raising::simplify::constant;
use crate::tosca::lower::{CCI_COMMENT, Supplied};
use crate::tosca::raise::conditions::conjuncts;
use crate::tosca::raise::fields::{Fields, Properties};
use crate::tosca::raise::parts::{NAMESPACE, argument_at};
use crate::tosca::raise::scope::Scope;
use crate::tosca::raise::table::Site;
use crate::tosca::raise::values::plain_list;

/// A word in a claim's storage class, and how the name of its node type ends.
const STORAGE: [(&str, &str); 4] = [("nas", ".SFS"), ("nfs", ".SFS"), ("sfs", ".SFS"), ("obs", ".OBS")];

pub fn workload(resource: &Resource) -> Option<&'static Workload> {
    let service = if resource.comments.iter().any(|comment| comment == CCI_COMMENT) { "CCI." } else { "CCE." };
    let manifest = resource.body.get("manifest")?;
    let manifest = constant(manifest).map_or_else(|| manifest.clone(), Expr::from);
    let kind = manifest.entry("kind")?.value.as_text()?;
    let annotations = argument_at(resource, "manifest.metadata.annotations");
    let annotated =
        annotations.and_then(|all| Some(all.entry("volume.beta.kubernetes.io/storage-class")?.value.clone()));
    let class = argument_at(resource, "manifest.spec.storageClassName").or(annotated);
    let ending = STORAGE
        .iter()
        .find(|(word, _)| class.as_ref().and_then(Expr::as_text).is_some_and(|class| class.contains(word)));
    let fitting = WORKLOADS.iter().filter(|workload| workload.kind == kind && workload.node.starts_with(service));
    fitting.min_by_key(|workload| !ending.is_some_and(|(_, ending)| workload.node.ends_with(ending)))
}

pub fn own_comments(resource: &Resource) -> Comments {
    resource.comments.iter().filter(|comment| *comment != CCI_COMMENT).cloned().collect()
}

pub fn place(scope: &mut Scope) {
    scope.note(Code::Handling, Span::NONE, "the object goes to the cluster that the stack is given as `cluster_id`");
}

/// Takes the entry out of a map that is written in place.
fn remove(map: &mut Expr, key: &str) -> Option<Expr> {
    let ExprKind::Map(entries) = &mut map.kind else { return None };
    let place = entries.iter().position(|entry| entry.key.as_text() == Some(key))?;
    Some(entries.remove(place).value)
}

/// AOS has the namespace beside the manifest.
pub fn manifest(scope: &mut Scope, site: &Site, fields: &mut Fields, properties: &mut Properties) {
    if site.ty.name.starts_with("CCE.") {
        place(scope);
    }
    for name in ["computed_fields", "field_manager", "wait"] {
        let Some(value) = fields.take(scope, name) else { continue };
        scope.note(Code::Handling, value.span, format!("`{name}` is left out: it only tells the provider how to work"));
    }
    let Some(mut manifest) = fields.take(scope, "manifest") else { return };
    if let ExprKind::Map(entries) = &mut manifest.kind
        && let Some(metadata) =
            entries.iter_mut().find(|entry| entry.key.as_text() == Some("metadata")).map(|entry| &mut entry.value)
    {
        if metadata.entry("name").is_some_and(|name| scope.asked_about(&name.value) == Some(&site.node)) {
            remove(metadata, "name");
        }
        let is_stacks = |value: &Expr| scope.is_supplied(value, &Supplied::Namespace);
        let namespace = remove(metadata, "namespace").filter(|own| !is_stacks(own));
        properties.set(
            "namespace",
            namespace.map(|own| match arguments(Function::Coalesce, &own) {
                Some([own, fallback]) if is_stacks(fallback) => own.clone(),
                _ => own,
            }),
        );
    }
    properties.set("k8sManifest", manifest);
}

pub fn namespaces(scope: &mut Scope, site: &Site, properties: &mut Properties) {
    let mut names = Vec::new();
    for mut part in scope.parts(&site.resource, NAMESPACE, "") {
        let (name, source) = (part.take(scope, "name"), part.take(scope, "for_each"));
        names.extend(name.map(|name| match (source, name.as_reference()) {
            (None, _) => Expr::list([name]),
            (Some(source), Some(Reference::EachKey | Reference::EachValue))
                if only_argument(Function::ToSet, &source).is_some() || matches!(source.ty(), Type::Set(_)) =>
            {
                plain_list(&source).clone()
            }
            (Some(_), _) => scope.lose(
                Code::UnsupportedValue,
                name.span,
                "AOS takes the namespaces as one list",
                "repeat this over a set of the names",
            ),
        }));
        part.finish(scope, site.ty.name);
    }
    properties.set("namespaces", joined(names));
}

/// The name by which lowering picks a chart from all that are uploaded.
fn chart_name(id: &Expr) -> Option<Expr> {
    let ExprKind::For(each) = &only_argument(Function::One, id)?.kind else { return None };
    Lookup::read_by(&each.source).filter(|(lookup, _)| lookup.type_name == "huaweicloud_cce_charts")?;
    conjuncts(each.filter.as_ref()?).into_iter().find_map(|test| match &test.kind {
        ExprKind::Binary(BinaryOp::Equal, field, name) if matches!(&field.kind, ExprKind::Attribute(_, read) if read == "name") => Some(Expr::clone(name)),
        _ => None,
    })
}

pub fn chart(scope: &mut Scope, site: &Site, fields: &mut Fields, properties: &mut Properties) {
    let name = fields.take(scope, "chart_id").map(|id| {
        chart_name(&id).unwrap_or_else(|| {
            let cause = "AOS takes a chart by its name, and not by its id";
            scope.lose(Code::NameOrId, id.span, cause, "pick it by `name` from `huaweicloud_cce_charts`")
        })
    });
    scope.set_said(site, "chart.name", name, properties);
}

/// CCE reads a disk's zone from a label of its claim, and its type from an annotation.
pub fn disk(scope: &mut Scope, site: &Site, fields: &mut Fields, properties: &mut Properties) {
    let rows = [
        ("labels", "failure-domain.beta.kubernetes.io/zone", "availabilityZone"),
        ("annotations", "everest.io/disk-volume-type", "volumeType"),
    ];
    for (argument, key, property) in rows {
        let Some(mut map) = fields.take(scope, argument) else { continue };
        scope.set_said(site, property, remove(&mut map, key), properties);
        fields.put(argument, map);
    }
}
