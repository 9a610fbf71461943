//! The properties of one node or of one map inside it.

use super::unknown;
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Severity, Spanned};
use crate::eval::python;
use crate::model::Value;
use crate::tosca::schema::{Extent, Form, Kind, Property, Structure};
use crate::tosca::template::{Call, Term};
use crate::yaml::shape;

pub fn check(Structure { ty, fields, span }: &Structure, diagnostics: &mut Diagnostics) {
    let is_given = |name: &str| fields.get(name).is_some_and(|field| !is_blank(&field.value));
    for (name, field) in *fields {
        let Some(property) = ty.property(name) else {
            let (name, known) = (Spanned::new(name.as_str(), field.key), ty.properties.iter().map(|each| each.name));
            let (severity, what) = match ty.property_extent {
                Extent::Complete => (Severity::Error, format!("{} has no property", ty.name)),
                Extent::Open if ty.properties.is_empty() => continue,
                Extent::Open => (Severity::Warning, format!("{} is not known to have a property", ty.name)),
            };
            diagnostics.push(Diagnostic { severity, ..unknown(Code::UnknownProperty, &what, &name, known) });
            continue;
        };
        let leaves = property.form.leaves(&field.value).into_iter();
        let written = leaves.filter(|(term, _)| Call::of(term).is_none() && !is_blank(term));
        diagnostics.extend(written.filter_map(|(term, form)| value(term, form, property)));
        let is_fixed =
            |name: &str| is_given(name) && fields.get(name).is_some_and(|field| Call::of(&field.value).is_none());
        let rival =
            property.conflicts.iter().find(|rival| **rival < name.as_str() && is_fixed(rival) && is_fixed(name));
        diagnostics.extend(rival.map(|rival| {
            let cause = format!("`{name}` and `{rival}` exclude each other");
            Diagnostic::error(Code::ConflictingProperties, field.key, cause).cure("remove one of them")
        }));
    }
    // A manifest stands in for the other properties.
    let required = ty.properties.iter().filter(|property| property.is_required && !is_given("k8sManifest"));
    for property in required.filter(|property| !is_given(property.name)) {
        let cause = format!("Huawei documents that {} needs `{}`", ty.name, property.name);
        diagnostics.push(Diagnostic::warning(Code::MissingProperty, *span, cause).cure("add it"));
    }
}

fn is_blank(term: &Term) -> bool {
    term.is_null() || term.as_text() == Some("")
}

fn value(term: &Term, form: Form, property: &Property) -> Option<Diagnostic> {
    let what = format!("`{}`", property.name);
    let Some(value) = form.convert(&term.to_value()) else {
        return Some(shape::mismatch(&what, form.describe(), term.describe(), term.span));
    };
    if value.as_text() == Some("unset") {
        return None;
    }
    if form.kind == Kind::Secret {
        let warning = Diagnostic::warning(Code::SecretInState, term.span, "this secret is written in the template");
        return Some(warning.cure("take it from an input of the type `password`"));
    }
    let doubt = |limit: String| {
        let warning =
            Diagnostic::warning(Code::BadValue, term.span, format!("Huawei documents that {what} is {limit}"));
        Some(warning.cure("make sure that the cloud takes this value"))
    };
    let integer = if let Value::Number(number) = value { number.as_integer() } else { None };
    match (integer, property.min, property.max) {
        (Some(integer), Some(min), _) if integer < min => doubt(format!("at least {min}")),
        (Some(integer), _, Some(max)) if integer > max => doubt(format!("at most {max}")),
        _ if property.allowed.is_empty() || property.allowed.contains(&python::text(&value).as_str()) => None,
        _ => doubt(format!("one of `{}`", property.allowed.join("`, `"))),
    }
}
