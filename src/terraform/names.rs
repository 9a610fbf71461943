//! The names that mean something to Terraform.

use std::path::{Path, PathBuf};

use crate::model::Mode;

const KEYWORDS: [&str; 6] = ["for", "in", "if", "null", "true", "false"];

/// Whether `name` needs no quotes as a key or an attribute. Other scripts get them, since which letters count
/// depends on the version of Unicode that Terraform was built with.
pub fn is_bare(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.chars().all(|character| character.is_ascii_alphanumeric() || "_-".contains(character))
        && !KEYWORDS.contains(&name)
}

pub fn is_identifier(name: &str) -> bool {
    hcl_edit::Ident::try_new(name).is_ok()
}

/// Whether Terraform or OpenTofu reads a file of this name in a module's folder without being told to.
pub fn is_loaded(name: &str) -> bool {
    let name = name.to_lowercase();
    let name = name.strip_suffix(".json").unwrap_or(&name);
    name == "terraform.tfvars" || [".tf", ".tofu", ".auto.tfvars"].iter().any(|ending| name.ends_with(ending))
}

/// Whether this path may be a state file, a backup of one, or inside a folder of them.
pub fn is_state(path: &str) -> bool {
    path.to_ascii_lowercase().contains(".tfstate")
}

/// Whether a file of this name is part of its folder's module. Hidden files, as editors leave them, are not.
pub fn is_configuration(name: &str) -> bool {
    let name = name.strip_suffix(".json").unwrap_or(name);
    !name.starts_with('.') && (name.ends_with(".tf") || name.ends_with(".tofu"))
}

/// Those of a folder's files that make its module. As in OpenTofu, `a.tofu` takes the place of `a.tf`.
pub fn configuration_files(names: &[String]) -> Vec<&String> {
    let is_replaced = |name: &str| {
        let twin = |(ending, other)| Some(format!("{}{other}", name.strip_suffix(ending)?));
        [(".tf", ".tofu"), (".tf.json", ".tofu.json")].into_iter().filter_map(twin).any(|twin| names.contains(&twin))
    };
    names.iter().filter(|name| is_configuration(name) && !is_replaced(name)).collect()
}

/// A configuration file's name without its endings.
pub fn stem(name: &str) -> &str {
    let name = name.strip_suffix(".json").unwrap_or(name);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

pub fn is_override(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    stem(&name) == "override" || stem(&name).ends_with("_override")
}

/// Whether a path starts from the working folder.
pub fn is_relative(path: &str) -> bool {
    !path.starts_with(['/', '~']) && path.get(1..2) != Some(":")
}

/// A path without `.`, and with `..` only at its start. Terraform too takes no account of links here.
pub fn clean(path: &str) -> String {
    let mut names = Vec::new();
    for name in path.split('/').filter(|name| !matches!(*name, "" | ".")) {
        if name != ".." || names.pop_if(|last| *last != "..").is_none() {
            names.push(name);
        }
    }
    match (path.starts_with('/'), names.join("/")) {
        (true, names) => format!("/{names}"),
        (false, names) if names.is_empty() => ".".to_owned(),
        (false, names) => names,
    }
}

/// Where a clean path leads from the root module's folder.
pub fn below(root: &Path, path: &str) -> PathBuf {
    if path == "." { root.to_owned() } else { root.join(path) }
}

/// The way from one folder to a path. Both are clean, and neither starts with `..`.
pub fn relative(from: &str, to: &str) -> String {
    let [from, to] = [from, to].map(|path| path.split('/').filter(|name| *name != ".").collect::<Vec<_>>());
    let shared = from.iter().zip(&to).take_while(|(left, right)| left == right).count();
    clean(&from.iter().skip(shared).map(|_| "..").chain(to.into_iter().skip(shared)).collect::<Vec<_>>().join("/"))
}

/// The kind of block that declares a resource.
pub fn keyword(mode: Mode) -> &'static str {
    match mode {
        Mode::Managed => "resource",
        Mode::Data => "data",
        Mode::Ephemeral => "ephemeral",
    }
}
