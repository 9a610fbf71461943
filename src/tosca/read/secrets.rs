//! Finds the secrets in a blueprint, so that no message shows them.

use crate::diagnostics::{FileId, Sources};
use crate::model::Sensitivity;
use crate::tosca::schema::Kind;
use crate::tosca::template::{Call, Template, Term};
use crate::yaml::Tree;
use crate::yaml::secrets::{conceal, conceal_line_ends};

/// Blueprints leave most inputs untyped, so a name is often all that tells of a password.
pub fn names_a_password(name: &str) -> bool {
    let name = name.to_lowercase();
    ["password", "passwd", "pwd"].iter().any(|word| name.ends_with(word))
}

/// The defaults of secret inputs, passwords written in place, and whatever a repeated key has replaced.
pub fn conceal_written(tree: &Tree, template: &Template, sources: &mut Sources) {
    let inputs = template.inputs.iter().filter(|(_, input)| input.sensitivity == Sensitivity::Secret);
    let defaults = inputs.filter_map(|(name, _)| tree.root.get("inputs")?.get(name)?.get("default"));
    let typed = super::typing::property_values(template).filter(|(_, form)| form.kind == Kind::Secret);
    let fields = tree.root.descendants().filter_map(Term::as_map).flatten();
    let named = fields.filter(|(name, field)| names_a_password(name) && field.value.as_map().is_none());
    let replaced = tree.repeats.iter().map(|repeat| &repeat.earlier.value).flat_map(Term::descendants);
    let replaced = replaced.filter_map(|term| term.get("default").or(term.as_text().map(|_| term)));
    let secrets = defaults.chain(typed.map(|(term, _)| term)).chain(named.map(|(_, field)| &field.value));
    for secret in secrets.chain(replaced).filter(|term| Call::of(term).is_none()) {
        conceal(secret, sources);
    }
}

/// For a file that could not be read as a blueprint.
pub fn conceal_unread(file: FileId, sources: &mut Sources) {
    fn secret_end(line: &str) -> Option<&str> {
        let is_telling = |key: &str| key.ends_with("default") || names_a_password(key);
        let mut keys = line.match_indices(':').filter_map(|(place, _)| line.split_at_checked(place));
        keys.find(|(key, _)| is_telling(key.trim_end_matches(['"', '\'', ' '])))?.1.get(1..)
    }
    conceal_line_ends(file, secret_end, sources);
}
