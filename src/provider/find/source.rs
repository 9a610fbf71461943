//! A provider's address.

use std::fmt;

const DEFAULT_HOST: &str = "registry.opentofu.org";
/// Terraform's default, under which the same providers have the same names.
const TWIN_HOST: &str = "registry.terraform.io";
const BUILT_IN: [&str; 3] = ["terraform.io", "builtin", "terraform"];

/// Shows as `host/namespace/name`. Each part is safe as the name of a folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Source {
    pub(super) host: String,
    pub(super) namespace: String,
    pub(super) name: String,
}

impl Source {
    fn new(parts: [&str; 3]) -> Self {
        let [host, namespace, name] = parts.map(str::to_lowercase);
        Self { host, namespace, name }
    }

    /// `name`, `namespace/name` or `host/namespace/name`.
    pub fn parse(text: &str) -> Option<Self> {
        let parts: Vec<_> = text.split('/').collect();
        let is_name = |part: &&str| {
            part.starts_with(char::is_alphanumeric) && part.chars().all(|c| c.is_alphanumeric() || "-_.:".contains(c))
        };
        match *parts {
            _ if !parts.iter().all(is_name) => None,
            [name] => Some(Self::implied(name)),
            [namespace, name] => Some(Self::new([DEFAULT_HOST, namespace, name])),
            [host, namespace, name] => Some(Self::new([host, namespace, name])),
            _ => None,
        }
    }

    /// The provider that a name stands for if `required_providers` gives it no source.
    pub fn implied(local_name: &str) -> Self {
        Self::new(if local_name == "terraform" { BUILT_IN } else { [DEFAULT_HOST, "hashicorp", local_name] })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether both are equal, or differ only in which tool's default registry they name.
    pub fn is_same(&self, other: &Self) -> bool {
        let is_default = |source: &Self| [DEFAULT_HOST, TWIN_HOST].contains(&source.host.as_str());
        (&self.namespace, &self.name) == (&other.namespace, &other.name)
            && (self.host == other.host || (is_default(self) && is_default(other)))
    }

    pub(super) fn is_built_in(&self) -> bool {
        *self == Self::new(BUILT_IN)
    }

    /// For messages.
    pub(super) fn short(&self) -> String {
        let full = self.to_string();
        full.strip_prefix(&format!("{DEFAULT_HOST}/")).unwrap_or(&full).to_owned()
    }
}

impl fmt::Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}/{}", self.host, self.namespace, self.name)
    }
}
