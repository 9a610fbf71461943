//! Names as Huawei's reference allows them: lower-case letters, digits and hyphens, up to a length.

use unicode_normalization::UnicodeNormalization;

use super::scope::Scope;
use crate::diagnostics::{Code, Span};
use crate::maps::{HashMap, HashSet};
use crate::model::{Expr, ExprKind, Reference, Stack};
use crate::raising::Raising;

/// The names that are taken in one section.
pub struct Names {
    taken: HashSet<String>,
    /// The last number that each name was given, so that many alike do not each count from the start.
    numbers: HashMap<String, usize>,
    longest: usize,
}

impl Names {
    /// For inputs, or for outputs.
    pub fn for_interface() -> Self {
        Self { taken: HashSet::default(), numbers: HashMap::default(), longest: 20 }
    }

    /// Conditions and mappings may have longer ones, and need none.
    pub fn for_nodes() -> Self {
        Self { taken: HashSet::default(), numbers: HashMap::default(), longest: 48 }
    }

    /// Takes the free legal name that is nearest to `wanted`.
    pub fn claim(&mut self, wanted: &str) -> String {
        let mut name = legal(wanted, self.longest);
        let number = self.numbers.entry(name.clone()).or_insert(1);
        while !self.taken.insert(name.clone()) {
            *number += 1;
            let ending = format!("-{number}");
            name = legal(wanted, self.longest - ending.len()) + &ending;
        }
        name
    }

    /// A name that is legal already stays, whatever the others become.
    pub fn claim_all<'a>(&mut self, names: impl Iterator<Item = &'a str>) -> Vec<String> {
        let is_kept = |name: &'a str| (name, legal(name, self.longest) == name && self.taken.insert(name.to_owned()));
        let kept: Vec<_> = names.map(is_kept).collect();
        kept.into_iter().map(|(name, is_kept)| if is_kept { name.to_owned() } else { self.claim(name) }).collect()
    }
}

/// The longest words lose their ends first.
fn legal(name: &str, longest: usize) -> String {
    let plain: String = name.nfkd().filter(|letter| !unicode_normalization::char::is_combining_mark(*letter)).collect();
    let plain = plain.to_ascii_lowercase();
    let words = plain.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut words: Vec<String> = words.take(longest / 2).map(|word| word.chars().take(longest).collect()).collect();
    while words.iter().map(|word| word.len() + 1).sum::<usize>() > longest + 1 {
        words.iter_mut().rev().max_by_key(|word| word.len()).and_then(String::pop);
    }
    if words.is_empty() { "unnamed".to_owned() } else { words.join("-") }
}

impl Scope<'_> {
    pub fn report_name(&mut self, kind: &str, own: &str, legal: &str) {
        if own.replace('_', "-").to_lowercase() != legal {
            let cause = format!("AOS takes up to 20 of `a-z`, `0-9` and `-` in a name, so this {kind} is `{legal}`");
            self.note(Code::Renamed, Span::NONE, cause);
        } else if own != legal && !std::mem::replace(&mut self.has_respelt, true) {
            let cause = format!(
                "AOS takes no `_` and no capitals in names, so this {kind} is `{legal}`, and so on for the others"
            );
            self.note(Code::Renamed, Span::NONE, cause);
        }
    }
}

/// Gives a stack's inputs and outputs the names that a conversion would, where the blueprint has only those.
pub fn take_legal_names(stack: &mut Stack, blueprint: &Stack) {
    let renaming = |own: Vec<&str>, others: Vec<&str>| -> HashMap<String, String> {
        let legal = Names::for_interface().claim_all(own.iter().copied());
        let pairs =
            own.into_iter().zip(legal).filter(|(own, legal)| !others.contains(own) && others.contains(&legal.as_str()));
        pairs.map(|(own, legal)| (own.to_owned(), legal)).collect()
    };
    let [own, others] =
        [&*stack, blueprint].map(|each| each.root.inputs.iter().map(|input| input.name.as_str()).collect());
    let inputs = renaming(own, others);
    let [own, others] =
        [&*stack, blueprint].map(|each| each.root.outputs.iter().map(|output| output.name.as_str()).collect());
    let outputs = renaming(own, others);

    let rename = |name: &mut String, names: &HashMap<String, String>| {
        if let Some(legal) = names.get(name) {
            name.clone_from(legal);
        }
    };
    let rename_in = |expr: &mut Expr| {
        *expr = std::mem::replace(expr, Expr::null()).rewrite(&mut |mut part| {
            if let ExprKind::Reference(Reference::Input(name)) = &mut part.kind {
                rename(name, &inputs);
            }
            part
        });
    };
    stack.root.expressions_mut().for_each(rename_in);
    for input in &mut stack.root.inputs {
        rename(&mut input.name, &inputs);
        input.validations.iter_mut().flat_map(|check| check.expressions_mut()).for_each(rename_in);
    }
    stack.given.iter_mut().for_each(|given| rename(&mut given.input, &inputs));
    stack.root.outputs.iter_mut().for_each(|output| rename(&mut output.name, &outputs));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_become_legal_and_stay_apart() {
        let own =
            ["db_name", "db-name", "Größe", "数据库", "mycloudserver_rootVolume_volumeType", "a_b_c_d_e_f_g_h_i_j_k"];
        let expected = ["db-name-2", "db-name", "gro-e", "unnamed", "myclou-rootvo-volume", "a-b-c-d-e-f-g-h-i-j"];
        assert_eq!(Names::for_interface().claim_all(own.into_iter()), expected);
    }
}
