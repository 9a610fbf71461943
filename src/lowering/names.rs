//! Turns the author's names into legal ones that do not clash.

use unicode_normalization::UnicodeNormalization;

use crate::maps::{HashSet, IndexMap};
use crate::model::Input;

/// The names that are taken in one namespace.
#[derive(Debug, Default)]
pub struct Names(HashSet<String>);

impl Names {
    pub fn without<'a>(taken: impl IntoIterator<Item = &'a str>) -> Self {
        Self(taken.into_iter().map(String::from).collect())
    }

    pub fn for_inputs() -> Self {
        // A block named `_` holds the arguments whose names are reserved.
        Self::without(Input::RESERVED_NAMES.into_iter().chain(["_"]))
    }

    /// Takes the free legal name that is nearest to `wanted`.
    pub fn claim(&mut self, wanted: &str) -> String {
        let stem = legal(wanted);
        let mut name = stem.clone();
        let mut number = 1;
        while !self.0.insert(name.clone()) {
            number += 1;
            name = format!("{stem}_{number}");
        }
        name
    }

    /// Names the author's declarations. One that can keep its name does, whatever the others become.
    pub fn claim_all<'a>(&mut self, names: impl Iterator<Item = &'a String>, kind: &str) -> IndexMap<String, String> {
        let kept: Vec<_> = names.map(|name| (name, legal(name) == *name && self.0.insert(name.clone()))).collect();
        let mut rename = |name: &str| match legal(name) {
            stem if self.0.contains(&stem) => self.claim(&format!("{stem}_{kind}")),
            stem => self.claim(&stem),
        };
        kept.into_iter().map(|(name, kept)| (name.clone(), if kept { name.clone() } else { rename(name) })).collect()
    }
}

/// The nearest identifier: each run of other characters becomes one underscore.
pub fn legal(name: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    if name.starts_with(|first: char| first.is_ascii_alphabetic()) && name.bytes().all(is_plain) {
        return name.to_owned();
    }
    let name: String = name.strip_prefix("OS::").unwrap_or(name).nfc().collect();
    let words = name.split(|letter| letter != '-' && !unicode_ident::is_xid_continue(letter));
    let joined = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    if joined.starts_with(|first| first == '_' || unicode_ident::is_xid_start(first)) {
        joined
    } else {
        format!("_{joined}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn legal_names_keep_what_they_can() {
        let cases = [("web-1", "web-1"), ("a.b c", "a_b_c"), ("1st", "_1st"), ("数据库", "数据库"), ("::", "_")];
        for (name, expected) in cases {
            assert_eq!(legal(name), expected);
        }
    }

    #[test]
    fn a_renamed_input_never_takes_another_inputs_name() {
        let names = ["count", "count_value", "a.b", "a_b"].map(String::from);
        let claimed = Names::for_inputs().claim_all(names.iter(), "value");
        assert_eq!(claimed.values().collect::<Vec<_>>(), ["count_value_2", "count_value", "a_b_value", "a_b"]);
    }
}
