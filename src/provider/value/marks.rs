//! Sensitivity never crosses the wire, so its marks are taken off as paths and put back afterwards.

use super::{Path, Step, parts, with_parts};
use crate::eval::Val;

/// The ways to the sensitive parts, in order.
pub fn paths(value: &Val) -> Vec<Path> {
    if !value.has_sensitive() {
        return Vec::new();
    }
    let inner = parts(value)
        .into_iter()
        .flat_map(|(step, part)| paths(part).into_iter().map(move |path| path.within(step.clone())));
    value.is_sensitive().then(Path::default).into_iter().chain(inner).collect()
}

/// The value with these parts marked too. A path that leads nowhere is passed over.
pub fn applied(value: &Val, paths: &[Path]) -> Val {
    marked(value, &paths.iter().map(|path| path.0.as_slice()).collect::<Vec<_>>())
}

fn marked(value: &Val, paths: &[&[Step]]) -> Val {
    let inner: Vec<_> = paths.iter().filter_map(|path| path.split_first()).collect();
    if inner.is_empty() || value.is_set() {
        return value.clone().sensitive_if(!paths.is_empty());
    }
    let value = with_parts(value, |step, part| {
        let rests = inner.iter().filter(|(first, _)| first.matches(step)).map(|(_, rest)| *rest);
        marked(part, &rests.collect::<Vec<_>>())
    });
    value.sensitive_if(inner.len() < paths.len())
}

/// The text of each sensitive scalar.
pub(in crate::provider) fn secrets(value: &Val) -> Vec<String> {
    match (value.as_text(), value.as_number()) {
        _ if !value.has_sensitive() => Vec::new(),
        (Some(text), _) => vec![text.to_owned()],
        (_, Some(number)) => vec![number.to_string()],
        _ => {
            let inherited = |(_, part): (Step, &Val)| secrets(&part.clone().sensitive_if(value.is_sensitive()));
            parts(value).into_iter().flat_map(inherited).collect()
        }
    }
}
