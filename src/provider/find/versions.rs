//! Constraints on a provider's version, as Terraform reads them.

use std::cmp::Ordering;
use std::fmt;

use semver::Version;

use crate::diagnostics::{Code, Diagnostic, Spanned};
use crate::eval::Failure;

/// All must hold. It shows as in a lock file.
#[derive(Default)]
pub struct Constraints(Vec<Constraint>);

/// The order of the fields is that of a lock file, which Terraform refuses in any other.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Constraint {
    version: Version,
    operator: Operator,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Operator {
    Above,
    AtLeast,
    Exactly,
    /// `~> 1.2.3`
    SameMinor,
    /// `~> 1.2`
    SameMajor,
    AtMost,
    Below,
    Not,
}

const SIGNS: [(&str, Operator); 8] = [
    (">=", Operator::AtLeast),
    ("<=", Operator::AtMost),
    ("!=", Operator::Not),
    ("~>", Operator::SameMinor),
    (">", Operator::Above),
    ("<", Operator::Below),
    ("=", Operator::Exactly),
    ("", Operator::Exactly),
];

impl Constraints {
    pub fn parse(texts: &[Spanned<String>]) -> Result<Self, Failure> {
        let mut all = Vec::new();
        for text in texts.iter().filter(|text| !text.value.trim().is_empty()) {
            for part in text.value.split(',').map(str::trim) {
                all.push(Constraint::parse(part).ok_or_else(|| {
                    let error =
                        Diagnostic::error(Code::BadVersion, text.span, format!("`{part}` is no version constraint"));
                    error.cure("write it like `~> 1.2` or `>= 1.2.3, < 2.0`")
                })?);
            }
        }
        all.sort();
        all.dedup();
        Ok(Self(all))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A pre-release must be asked for exactly.
    pub fn allow(&self, version: &Version) -> bool {
        self.0.iter().all(|constraint| constraint.allows(version))
            && (version.pre.is_empty() || self.0.iter().any(|constraint| constraint.operator == Operator::Exactly))
    }
}

impl Constraint {
    fn parse(text: &str) -> Option<Self> {
        let (rest, operator) = SIGNS.iter().find_map(|(sign, operator)| Some((text.strip_prefix(sign)?, *operator)))?;
        let rest = rest.trim_start();
        let (numbers, suffix) = rest.split_at(rest.find(['-', '+']).unwrap_or(rest.len()));
        let missing = 2_usize.checked_sub(numbers.matches('.').count())?;
        let version = Version::parse(&format!("{numbers}{}{suffix}", ".0".repeat(missing))).ok()?;
        let operator = if operator == Operator::SameMinor && missing > 0 { Operator::SameMajor } else { operator };
        Some(Self { version, operator })
    }

    fn allows(&self, version: &Version) -> bool {
        let (order, own) = (version.cmp_precedence(&self.version), &self.version);
        match self.operator {
            Operator::Above => order == Ordering::Greater,
            Operator::AtLeast => order.is_ge(),
            Operator::Exactly => order.is_eq(),
            Operator::SameMinor => order.is_ge() && (version.major, version.minor) == (own.major, own.minor),
            Operator::SameMajor => order.is_ge() && version.major == own.major,
            Operator::AtMost => order.is_le(),
            Operator::Below => order.is_lt(),
            Operator::Not => order.is_ne(),
        }
    }
}

impl fmt::Display for Constraints {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let written =
            |Constraint { version, operator }: &Constraint| match SIGNS.iter().find(|(_, one)| one == operator) {
                Some((_, Operator::Exactly)) => version.to_string(),
                Some((sign, _)) => format!("{sign} {version}"),
                None => format!("~> {}.{}", version.major, version.minor),
            };
        out.write_str(&self.0.iter().map(written).collect::<Vec<_>>().join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostics::Span;

    fn parse(text: &str) -> Option<Constraints> {
        Constraints::parse(&[Spanned::new(text.to_owned(), Span::NONE)]).ok()
    }

    #[test]
    fn each_operator_allows_what_terraform_does() {
        let versions = ["1.1.9", "1.2.0", "1.2.5", "1.3.0-rc1", "1.3.0", "2.0.0"];
        for (text, allowed) in [
            ("", "1.1.9 1.2.0 1.2.5 1.3.0 2.0.0"),
            ("1.2", "1.2.0"),
            ("= 1.3.0-rc1", "1.3.0-rc1"),
            ("~> 1", "1.1.9 1.2.0 1.2.5 1.3.0"),
            ("~> 1.2", "1.2.0 1.2.5 1.3.0"),
            ("~>1.2.1", "1.2.5"),
            ("> 1.2, <= 2, != 1.3.0", "1.2.5 2.0.0"),
            (">= 1.2.5,<2.0", "1.2.5 1.3.0"),
        ] {
            let constraints = parse(text).unwrap();
            let found = versions.into_iter().filter(|version| constraints.allow(&version.parse().unwrap()));
            assert_eq!(found.collect::<Vec<_>>().join(" "), allowed, "{text}");
        }
    }

    #[test]
    fn what_is_no_constraint_is_refused() {
        for text in ["latest", "^1.2", "1.2.3.4", ">= 1.0 < 2.0", "1.0,", "=> 1"] {
            assert!(parse(text).is_none(), "{text}");
        }
    }

    #[test]
    fn constraints_show_in_the_normal_form_of_a_lock_file() {
        assert_eq!(parse("< 4, ~> 3, >= 3, =3.3, >= 3.0.0").unwrap().to_string(), ">= 3.0.0, ~> 3.0, 3.3.0, < 4.0.0");
    }
}
