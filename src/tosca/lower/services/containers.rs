//! Kubernetes objects, and what CCE has round them.

use crate::catalog::huawei::Workload;
use crate::diagnostics::{Code, Diagnostic, Spanned};
use crate::model::{Body, Entry, Expr, ExprKind, For, Function, Reference, Repetition, Type};
use crate::tosca::lower::element::Draft;
use crate::tosca::lower::inputs::Supplied;
use crate::tosca::lower::reading::{Source, follow};
use crate::tosca::lower::scope::Scope;
use crate::tosca::schema::Kind;

/// Also tells, on the way back, that the object is not one of CCE.
pub const CCI_COMMENT: &str = "Runs in Cloud Container Instance";

pub const MANIFEST_PROPERTIES: [&str; 3] = ["k8sManifest", "clusterId", "namespace"];

/// Where a Kubernetes object goes.
#[derive(Clone, PartialEq)]
pub enum Cluster {
    Serverless,
    OfStack,
    Named(Expr),
}

/// In Terraform the cluster is a setting of the provider, of which the result has one.
pub fn place(scope: &mut Scope, draft: &mut Draft) {
    let (cluster, words) = match scope.property(&draft.site, "clusterId") {
        _ if draft.site.ty.name.starts_with("CCI.") => (Cluster::Serverless, "CCI"),
        Some(id) => (Cluster::Named(id), "the cluster that `clusterId` names"),
        None => (Cluster::OfStack, "the stack's cluster"),
    };
    if cluster == Cluster::Serverless {
        draft.resource.comments.retain(|comment| comment != CCI_COMMENT);
        draft.resource.comments.push(CCI_COMMENT.to_owned());
    }
    let span = draft.node.span;
    match &scope.cluster {
        None => {
            scope.note(
                span,
                format!("Kubernetes objects go where the `kubernetes` provider points, so point it at {words}"),
            );
            scope.cluster = Some(Spanned::new(cluster, span));
        }
        Some(first) if first.value != cluster => scope.diagnostics.push(
            Diagnostic::loss(Code::UnsupportedValue, span, "the Kubernetes objects may go to different clusters")
                .related(first.span, "this one has another")
                .cure("give them all the same `clusterId`, or make one blueprint for each cluster"),
        ),
        Some(_) => {}
    }
}

/// The manifest passes as it is written, with what the provider needs and AOS knows by itself.
pub fn manifest(scope: &mut Scope, draft: &mut Draft, workload: &Workload) {
    let site = draft.site.clone();
    place(scope, draft);
    let (known, others): (Vec<_>, Vec<_>) =
        site.fields.keys().map(String::as_str).partition(|name| MANIFEST_PROPERTIES.contains(name));
    let replaced: Vec<_> = others.into_iter().filter(|name| site.ty.property(name).is_some()).collect();
    for field in replaced.iter().filter_map(|name| site.get(name)) {
        scope.note(field.key, "this is left out, since `k8sManifest` stands in for it");
    }
    scope.unlisted(site.fields, "", &[known, replaced].concat());

    let mut manifest = scope.needed(&site, "k8sManifest", "manifest");
    let namespace = scope.property(&site, "namespace");
    if let Some(status) = manifest.entry("status") {
        scope.note(status.value.span, "`status` is left out, since the cluster sets it");
    }
    if let ExprKind::Map(entries) = &mut manifest.kind {
        entries.retain(|entry| entry.key.as_text() != Some("status"));
    }
    slot(&mut manifest, "apiVersion", || Expr::text(workload.api_version()));
    slot(&mut manifest, "kind", || Expr::text(workload.kind));
    let metadata = slot(&mut manifest, "metadata", || Expr::object::<&str>([]));
    let Some(metadata) = metadata.filter(|metadata| metadata.as_map().is_some()) else {
        let loss = Diagnostic::loss(
            Code::UnsupportedValue,
            site.span,
            "the manifest and its `metadata` are not written in place",
        );
        let gap = scope.gap(loss.cure("write their keys under `k8sManifest`, with functions for their values"));
        return draft.resource.body.set("manifest", gap);
    };
    if let Some((own, other)) =
        metadata.entry("namespace").zip(namespace.as_ref()).filter(|(own, other)| own.value != **other)
    {
        let loss = Diagnostic::loss(
            Code::ConflictingProperties,
            other.span,
            "which of two namespaces AOS takes is not documented",
        );
        scope.diagnostics.push(loss.related(own.value.span, "the other").cure("remove one of them"));
    }
    if metadata.entry("name").is_none() {
        let name = scope.ask(&site, "metadata.name", Kind::Text.one());
        slot(metadata, "name", || name);
    }
    slot(metadata, "namespace", || match namespace {
        Some(own) if scope.inputs.is_set(&own).as_bool() == Some(true) => own,
        Some(own) => Expr::call(Function::Coalesce, [own, scope.inputs.supply(Supplied::Namespace)]),
        None => scope.inputs.supply(Supplied::Namespace),
    });

    draft.offer(workload.attributes);
    for attribute in workload.attributes {
        let is_absent = follow(Expr::object([("manifest", manifest.clone())]), attribute.provider)
            .descendants()
            .any(|part| matches!(&part.kind, ExprKind::Attribute(base, _) if base.as_map().is_some()));
        if is_absent {
            draft.attributes.insert(attribute.name.to_owned(), Source::Empty);
        }
    }
    draft.resource.body.set("manifest", manifest);
}

/// The value under a key of a map that is written in place, which is added if need be.
fn slot<'e>(map: &'e mut Expr, key: &str, absent: impl FnOnce() -> Expr) -> Option<&'e mut Expr> {
    let is_absent = map.entry(key).is_none();
    let ExprKind::Map(entries) = &mut map.kind else { return None };
    entries.extend(is_absent.then(|| Entry { key: Expr::text(key), value: absent() }));
    entries.iter_mut().find(|entry| entry.key.as_text() == Some(key)).map(|entry| &mut entry.value)
}

pub fn namespaces(scope: &mut Scope, draft: &mut Draft) {
    let Some(names) = scope.property(&draft.site, "namespaces") else { return };
    let cluster = match draft.resource.repetition {
        Repetition::Once => draft.reference(),
        _ => draft.reference().index(Expr::integer(0)),
    };
    let mut body = Body::default();
    body.set("cluster_id", cluster.attribute("id"));
    body.set("name", Reference::EachValue.into());
    let names = draft.condition.clone().choose(names, Expr::list([])).through(Function::ToSet);
    draft.accompany("huaweicloud_cce_namespace", &draft.site.stem.clone(), Repetition::ForEach(names), body);
}

/// The provider takes the id of an uploaded chart, where AOS has its name and version.
pub fn chart(scope: &mut Scope, draft: &mut Draft) {
    let name = scope.needed(&draft.site, "chart.name", "chart_name");
    let version = draft.resource.body.get("version").cloned().unwrap_or_else(Expr::gap);
    let charts = scope.look_up("huaweicloud_cce_charts", "all", Repetition::Once, []).attribute("charts");
    let field = |name| Expr::bound("chart", Type::Any).attribute(name);
    let is_meant = field("name").equals(name).and(field("version").equals(version));
    let ids = Expr::from(For::list("chart", charts, field("id")).only_if(is_meant));
    draft.resource.body.set("chart_id", ids.through(Function::One));
}

/// CCE reads a disk's zone from a label of its claim, and its type from an annotation.
pub fn disk(scope: &mut Scope, draft: &mut Draft) {
    let zone = scope.needed(&draft.site, "availabilityZone", "zone");
    let volume_type = scope.needed(&draft.site, "volumeType", "volume_type");
    draft.resource.body.set("labels", Expr::object([("failure-domain.beta.kubernetes.io/zone", zone)]));
    draft.resource.body.set("annotations", Expr::object([("everest.io/disk-volume-type", volume_type)]));
}
