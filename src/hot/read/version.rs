//! The spellings of `heat_template_version`, and keys that came with a version.

use super::shape;
use crate::diagnostics::{Code, Diagnostic, Diagnostics};
use crate::hot::template::Version;
use crate::yaml::{Field, Map};

/// Heat takes release names only from Newton on.
pub const VERSIONS: [(Version, &str, &str); 11] = [
    (Version::Icehouse, "2013-05-23", "icehouse"),
    (Version::Juno, "2014-10-16", "juno"),
    (Version::Kilo, "2015-04-30", "kilo"),
    (Version::Liberty, "2015-10-15", "liberty"),
    (Version::Mitaka, "2016-04-08", "mitaka"),
    (Version::Newton, "2016-10-14", "newton"),
    (Version::Ocata, "2017-02-24", "ocata"),
    (Version::Pike, "2017-09-01", "pike"),
    (Version::Queens, "2018-03-02", "queens"),
    (Version::Rocky, "2018-08-31", "rocky"),
    (Version::Wallaby, "2021-04-16", "wallaby"),
];

const LATEST: Version = Version::Wallaby;

pub fn date(version: Version) -> &'static str {
    VERSIONS.iter().find(|(known, ..)| *known == version).map_or("", |(_, date, _)| date)
}

/// A wrong version is reported, and the closest one stands in so that reading can go on.
pub fn read(field: &Field, diagnostics: &mut Diagnostics) -> Version {
    let written = field.value.as_text().unwrap_or_default();
    let is_exact = |(version, date, name): &(Version, &str, &str)| {
        written == *date || (written == *name && *version >= Version::Newton)
    };
    if let Some((version, ..)) = VERSIONS.into_iter().find(is_exact) {
        return version;
    }
    let named = VERSIONS.into_iter().find(|(.., name)| written.eq_ignore_ascii_case(name));
    let is_date = written.starts_with("20") && written.get(4..5) == Some("-");
    let dated = || VERSIONS.into_iter().rfind(|(_, date, _)| is_date && date.get(..7) <= written.get(..7));
    let closest = named.or_else(dated).map(|(version, ..)| version);
    let dates = VERSIONS.map(|(_, date, _)| date).join(", ");
    let cure = match closest {
        Some(closest) => format!("write `{}`; the versions are {dates}", date(closest)),
        None => format!("write one of these, as year-month-day: {dates}"),
    };
    let error = Diagnostic::error(Code::BadVersion, shape::place(field), "Heat has no such template version");
    diagnostics.push(error.cure(cure));
    closest.unwrap_or(LATEST)
}

pub fn upgrade(since: Version) -> String {
    format!("set `heat_template_version` to {} or later", date(since))
}

/// Reports the keys that the version does not have. Each allowed key comes with its first version.
pub fn only_keys(map: &Map, owner: &str, allowed: &[(&str, Version)], version: Version, diagnostics: &mut Diagnostics) {
    let names: Vec<_> = allowed.iter().map(|(name, _)| *name).collect();
    shape::only_keys(map, owner, &names, diagnostics);
    for (name, since) in allowed.iter().filter(|(_, since)| *since > version) {
        if let Some(field) = map.get(*name) {
            let cause = format!("`{name}` is not a key of {owner} in version {}", date(version));
            diagnostics.push(Diagnostic::error(Code::UnknownKey, field.key, cause).cure(upgrade(*since)));
        }
    }
}
