//! `ignore_changes`.

use crate::diagnostics::{Code, Diagnostic, Span, nearest};
use crate::eval::{self, NoScope, Val};
use crate::model::{Expr, ExprKind, Ignored, Reference, Type};
use crate::provider::Report;
use crate::provider::schema::Shape;
use crate::provider::value::{Path, Step, mapping, with_parts};

pub enum Ignoring {
    All,
    Paths(Vec<Path>),
}

impl Ignoring {
    pub fn of(ignored: &[Ignored], shape: &Shape, report: &mut Report) -> Option<Self> {
        let mut paths = Vec::new();
        for entry in ignored {
            let Ignored::Path(expr) = entry else { return Some(Self::All) };
            let Some(path) = path(expr) else {
                let cause = "`ignore_changes` takes only names and constant keys";
                return report.fail(Code::BadStructure, &Path::default(), cause, "write it like `tags[\"name\"]`");
            };
            check(&shape.ty, &path.0, expr.span, report)?;
            paths.push(path);
        }
        Some(Self::Paths(paths))
    }

    /// The configuration with the prior values of what is ignored.
    pub fn config(&self, shape: &Shape, prior: &Val, config: &Val) -> Val {
        match self {
            Self::All if !prior.is_null() => settings(shape, prior),
            _ => self.planned(prior, config),
        }
    }

    /// The same for a planned object.
    pub fn planned(&self, prior: &Val, planned: &Val) -> Val {
        match self {
            _ if prior.is_null() => planned.clone(),
            Self::All => prior.clone(),
            Self::Paths(paths) => paths.iter().fold(planned.clone(), |value, path| restored(&value, prior, &path.0)),
        }
    }
}

fn path(expr: &Expr) -> Option<Path> {
    let (mut path, step) = match &expr.kind {
        ExprKind::Reference(Reference::Bound(name)) => return Some(Path::attribute(name)),
        ExprKind::Attribute(outer, name) => (path(outer)?, Step::Attribute(name.clone())),
        ExprKind::Index(outer, key) => {
            let key = eval::compute(key, &NoScope).ok()?;
            let place = || Some(Step::Index(key.as_number()?.to_i64()?.try_into().ok()?));
            (path(outer)?, key.as_text().map(|key| Step::Key(key.to_owned())).or_else(place)?)
        }
        _ => return None,
    };
    path.0.push(step);
    Some(path)
}

/// Holds a path to the schema's type.
fn check(ty: &Type, steps: &[Step], span: Span, report: &mut Report) -> Option<()> {
    let Some((step, rest)) = steps.split_first() else { return Some(()) };
    match (ty, step) {
        (Type::Object(fields), Step::Attribute(name) | Step::Key(name)) => match fields.get(name) {
            Some(field) => check(&field.ty, rest, span, report),
            None => {
                let near = nearest(name, fields.keys().map(String::as_str));
                let cure = near.map_or("remove it".to_owned(), |near| format!("did you mean `{near}`?"));
                let cause = format!("`ignore_changes` names `{name}`, which the resource does not have");
                report.diagnostics.push(Diagnostic::error(Code::UnknownProperty, span, cause).cure(cure));
                None
            }
        },
        (Type::Map(_), Step::Attribute(name)) => {
            let cause = format!("`ignore_changes` ignores nothing here, since `{name}` is the key of a map");
            report
                .diagnostics
                .push(Diagnostic::warning(Code::NoEffect, span, cause).cure(format!("write `[\"{name}\"]`")));
            Some(())
        }
        _ => check(&ty.item(), rest, span, report),
    }
}

/// What of an object a configuration could have said.
fn settings(shape: &Shape, object: &Val) -> Val {
    shape.changed(object, |member, part| match member.nested() {
        _ if member.is_read_only() => Val::null_of(&member.ty),
        Some(nested) => nested.each(part, |_, inner| settings(&nested.shape, inner)),
        None => part.clone(),
    })
}

fn restored(value: &Val, prior: &Val, steps: &[Step]) -> Val {
    let Some((step, rest)) = steps.split_first() else { return prior.clone() };
    let earlier = step.of(prior).map(|part| part.clone().sensitive_if(prior.is_sensitive()));
    match (step, value.ty(), earlier) {
        // A map's key comes and goes with the prior one.
        (Step::Key(key), ty @ Type::Map(_), earlier) if rest.is_empty() && !value.is_unknown() => {
            if value.is_null() && earlier.is_none() {
                return value.clone();
            }
            let others = value.as_entries().into_iter().flatten().filter(|(name, _)| *name != key);
            let entries = others.map(|(name, part)| (name.clone(), part.clone()));
            mapping(&ty, entries.chain(earlier.map(|part| (key.clone(), part))).collect())
                .sensitive_if(value.is_sensitive())
        }
        // In OpenTofu, a key at the end stands for the whole of anything but a map.
        (Step::Key(_), ty, _) if rest.is_empty() && !matches!(ty, Type::Map(_)) => prior.clone(),
        (_, _, Some(earlier)) if step.of(value).is_some() => {
            with_parts(value, |at, part| if at == step { restored(part, &earlier, rest) } else { part.clone() })
        }
        _ => value.clone(),
    }
}
