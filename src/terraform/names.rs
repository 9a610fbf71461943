//! The file names that mean something to Terraform.

/// Whether Terraform or OpenTofu reads a file of this name in a module's folder without being told to.
pub fn is_loaded(name: &str) -> bool {
    let name = name.to_lowercase();
    let name = name.strip_suffix(".json").unwrap_or(&name);
    name == "terraform.tfvars" || [".tf", ".tofu", ".auto.tfvars"].iter().any(|ending| name.ends_with(ending))
}

/// Whether this path may be a state file, a backup of one, or inside a folder of them.
pub fn is_state(path: &str) -> bool {
    path.to_lowercase().contains(".tfstate")
}
