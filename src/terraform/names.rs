//! The names that mean something to Terraform.

const KEYWORDS: [&str; 6] = ["for", "in", "if", "null", "true", "false"];

/// Whether `name` needs no quotes as a key or an attribute. Other scripts get them, since which letters count
/// depends on the version of Unicode that Terraform was built with.
pub fn is_bare(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.chars().all(|character| character.is_ascii_alphanumeric() || "_-".contains(character))
        && !KEYWORDS.contains(&name)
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
