//! Warns of what Kubernetes does not know in a manifest. AOS's examples have misspelt fields and retired versions.

use std::sync::LazyLock;

use super::unknown;
use crate::catalog::huawei;
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Severity, Spanned};
use crate::maps::HashMap;
use crate::tosca::template::{Call, Node, Term};

/// By object type, each field with the type of the objects in it, if it has any.
type Objects = HashMap<&'static str, Vec<(&'static str, &'static str)>>;

static OBJECTS: LazyLock<Objects> = LazyLock::new(|| {
    let lines = include_str!("kubernetes.txt").lines().filter(|line| !line.starts_with('#'));
    let fields =
        |fields: &'static str| fields.split(' ').map(|field| field.split_once('=').unwrap_or((field, ""))).collect();
    lines.filter_map(|line| line.split_once(": ")).map(|(name, rest)| (name, fields(rest))).collect()
});

pub fn check(node: &Node, diagnostics: &mut Diagnostics) {
    let Some((workload, field)) = huawei::workload(&node.type_name.value).zip(node.properties.get("k8sManifest"))
    else {
        return;
    };
    let (manifest, kind, version) = (&field.value, workload.kind, workload.api_version());
    let differs = |key, wanted| manifest.get(key).filter(|term| term.as_text().is_some_and(|text| text != wanted));
    if let Some(other) = differs("kind", kind) {
        let warning = Diagnostic::warning(Code::BadValue, other.span, format!("this node's type is for a {kind}"));
        return diagnostics.push(warning.cure("correct the kind, or the type"));
    }
    if let Some(other) = differs("apiVersion", version) {
        let cause = format!("today's Kubernetes has no {kind} in this API version");
        let cure = format!("write `{version}`, and the fields that it needs");
        return diagnostics.push(Diagnostic::warning(Code::BadVersion, other.span, cause).cure(cure));
    }
    object(manifest, kind, diagnostics);
}

fn object(term: &Term, ty: &str, diagnostics: &mut Diagnostics) {
    let Some(known) = OBJECTS.get(ty).filter(|_| Call::of(term).is_none()) else { return };
    term.as_list().unwrap_or_default().iter().for_each(|item| object(item, ty, diagnostics));
    for (name, field) in term.as_map().into_iter().flatten() {
        if let Some((_, inner)) = known.iter().find(|(known, _)| known == name) {
            object(&field.value, inner, diagnostics);
        } else {
            let (what, name) = (format!("Kubernetes's {ty} has no field"), Spanned::new(name.as_str(), field.key));
            let found = unknown(Code::UnknownProperty, &what, &name, known.iter().map(|(name, _)| *name));
            diagnostics.push(Diagnostic { severity: Severity::Warning, ..found });
        }
    }
}
