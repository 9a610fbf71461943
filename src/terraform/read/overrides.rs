//! Merges the blocks of override files into those that they change.

use super::syntax::{Block, Item};
use crate::diagnostics::{Code, Diagnostic, Diagnostics};

pub fn apply(blocks: &mut Vec<Block>, mut change: Block, diagnostics: &mut Diagnostics) {
    let kind = change.kind.value.clone();
    let mut bases: Vec<_> = blocks.iter_mut().filter(|base| identity(base) == identity(&change)).collect();
    let missing = |span, what: &str| {
        let error =
            Diagnostic::error(Code::BadStructure, span, format!("this overrides {what} that no other file has"));
        error.cure("correct its name, or move it to a file that is not an override")
    };
    match (kind.as_str(), bases.as_mut_slice()) {
        ("moved" | "import" | "removed" | "check", _) => {
            let error = Diagnostic::error(
                Code::BadStructure,
                change.span,
                format!("`{kind}` cannot stand in an override file"),
            );
            diagnostics.push(error.cure("move it to another file"));
        }
        ("locals" | "terraform", _) => {
            let has = |base: &Block, item: &Item| base.items.iter().any(|old| slot(old) == slot(item));
            for item in std::mem::take(&mut change.items) {
                match bases.iter_mut().find(|base| has(base, &item)) {
                    Some(base) => merge(base, vec![item]),
                    None if kind == "locals" => diagnostics.push(missing(item.name().span, "a local value")),
                    None => change.items.push(item),
                }
            }
            blocks.extend((!change.items.is_empty()).then_some(change));
        }
        (_, [base, ..]) => {
            base.comments.extend(change.comments);
            merge(base, change.items);
        }
        ("provider", []) if change.attribute("alias").is_none() => blocks.push(change),
        (_, []) => diagnostics.push(missing(change.span, &format!("a `{kind}`"))),
    }
}

fn identity(block: &Block) -> (&str, Vec<&str>, Option<&str>) {
    let alias = block.attribute("alias").filter(|_| block.kind.value == "provider").and_then(|alias| alias.as_text());
    (&block.kind.value, block.labels.iter().map(|label| label.value.as_str()).collect(), alias)
}

/// What is replaced together.
fn slot(item: &Item) -> &str {
    match item {
        Item::Block(block) if block.kind.value == "dynamic" => block.labels.first().map_or("", |label| &label.value),
        Item::Block(block) if block.kind.value == "cloud" => "backend",
        _ => &item.name().value,
    }
}

fn merge(base: &mut Block, changes: Vec<Item>) {
    let mut replaced: Vec<String> = Vec::new();
    for change in changes {
        let name = slot(&change).to_owned();
        let place = base.items.iter().position(|old| slot(old) == name);
        match (place.and_then(|place| base.items.get_mut(place)), change) {
            (Some(Item::Block(old)), Item::Block(new)) if name == "lifecycle" || name == "required_providers" => {
                // Terraform takes an empty list here for no change.
                let is_empty = |item: &Item| matches!(item, Item::Attribute(list) if list.value.as_list() == Some(&[]));
                merge(old, new.items.into_iter().filter(|item| !is_empty(item)).collect());
            }
            // A local value is written back where its name stands.
            (Some(Item::Attribute(old)), Item::Attribute(new)) if base.kind.value == "locals" => {
                old.value = new.value;
                old.comments.extend(new.comments);
            }
            (_, change) if replaced.contains(&name) => base.items.push(change),
            (_, change) => {
                base.items.retain(|old| slot(old) != name);
                base.items.insert(place.unwrap_or(base.items.len()), change);
                replaced.push(name);
            }
        }
    }
}
