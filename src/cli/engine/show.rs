//! Plans and outputs, as text and as JSON.

use std::cell::RefCell;

use serde_json::{Map, Value, json};
use similar::{ChangeTag, TextDiff};
use stackport::diagnostics::{Diagnostic, FileId, Sources, Span};
use stackport::engine::events::Operation;
use stackport::engine::{Action, Difference, Explained, Explanation, Goal, Listed, Shown};
use stackport::eval::Val;
use stackport::maps::{HashMap, HashSet};
use stackport::model::Moment;
use stackport::provider;

use crate::cli::draw;

/// One mistake in a block shows in each of its instances.
const MOST_AT_ONE_PLACE: usize = 5;

pub struct Page<'a> {
    explanation: &'a Explanation,
    goal: Goal,
    sources: &'a Sources,
    /// Where the lines of each file end, since a plan may ask for thousands of places.
    line_ends: RefCell<HashMap<FileId, Vec<usize>>>,
}

/// `found` is sorted by place.
pub fn diagnostics(found: &[Diagnostic], sources: &Sources) -> String {
    let mut text = String::new();
    for alike in found.chunk_by(|one, next| one.span != Span::NONE && (one.span, one.code) == (next.span, next.code)) {
        text.extend(alike.iter().take(MOST_AT_ONE_PLACE).map(|each| draw::diagnostic(each, sources)));
        if alike.len() > MOST_AT_ONE_PLACE {
            text += &format!("... and {} more at that place\n\n", alike.len() - MOST_AT_ONE_PLACE);
        }
    }
    text
}

pub fn outputs<'a>(outputs: impl Iterator<Item = (&'a str, Val)>) -> String {
    outputs.map(|(name, value)| draw::printable(&format!("{name} = {value}")) + "\n").collect()
}

pub fn value_json(value: &Val) -> Value {
    if value.has_sensitive() {
        json!({ "$sensitive": true })
    } else {
        json!(provider::json::encode(value, &value.ty()))
    }
}

fn shown_json(shown: &Shown) -> Value {
    match shown {
        Shown::Plain(value) => value_json(value),
        Shown::Unknown => json!({ "$unknown": true }),
        Shown::Sensitive => json!({ "$sensitive": true }),
    }
}

fn shown_text(shown: &Shown) -> String {
    match shown {
        Shown::Plain(value) => value.to_string(),
        Shown::Unknown => "(known after apply)".to_owned(),
        Shown::Sensitive => "(sensitive value)".to_owned(),
    }
}

fn heading(item: &Explained) -> &'static str {
    match item.action {
        Action::None if item.is_imported => "> import",
        Action::None => "> move",
        Action::Add => "+ add",
        Action::Update => "~ update",
        Action::Delete => "- delete",
        Action::DeleteThenAdd => "-/+ delete then add",
        Action::AddThenDelete => "+/- add then delete",
        Action::Read => "<= read",
        Action::Forget => ". forget",
    }
}

fn difference_lines(Difference { path, before, after, forces_replacement }: &Difference) -> Vec<String> {
    let mark = if *forces_replacement { "  # forces replacement" } else { "" };
    match (before, after) {
        (Shown::Plain(old), _) if old.is_null() => vec![format!("{path} = {}{mark}", shown_text(after))],
        (Shown::Plain(old), Shown::Plain(new))
            if [old, new].iter().all(|own| own.as_text().is_some_and(|text| text.contains('\n'))) =>
        {
            let diff = TextDiff::from_lines(old.as_text().unwrap_or_default(), new.as_text().unwrap_or_default());
            let lines = diff.iter_all_changes().filter(|line| line.tag() != ChangeTag::Equal);
            let lines = lines.map(|line| format!("  {} {}", line.tag(), line.value().trim_end_matches('\n')));
            [format!("{path}:{mark}")].into_iter().chain(lines).collect()
        }
        _ => vec![format!("{path}: {} -> {}{mark}", shown_text(before), shown_text(after))],
    }
}

fn differences_json(differences: &[Difference]) -> Value {
    let each = |Difference { path, before, after, forces_replacement }: &Difference| {
        let (before, after) = (shown_json(before), shown_json(after));
        json!({ "path": path, "before": before, "after": after, "forces_replacement": forces_replacement })
    };
    differences.iter().map(each).collect()
}

fn provisioner_lines(Listed { kind, when, lines }: &Listed) -> Vec<String> {
    let heading = format!("{} {kind}:", if *when == Moment::Destroy { "first runs" } else { "runs" });
    match lines.as_slice() {
        [line] => vec![format!("{heading} {line}")],
        _ => [heading].into_iter().chain(lines.iter().map(|line| format!("  {line}"))).collect(),
    }
}

fn provisioner_json(Listed { kind, when, lines }: &Listed) -> Value {
    json!({ "kind": kind, "when": if *when == Moment::Destroy { "destroy" } else { "create" }, "lines": lines })
}

fn paragraph(first: &str, reasons: &[String], differences: &[Difference], provisioners: &[Listed]) -> String {
    let reasons = reasons.iter().map(|reason| format!("because {reason}"));
    let lines = reasons.chain(differences.iter().flat_map(difference_lines));
    let lines = lines.chain(provisioners.iter().flat_map(provisioner_lines));
    let lines: String = lines.map(|line| format!("    {}\n", draw::printable(&line))).collect();
    format!("{}\n{lines}\n", draw::printable(first))
}

impl<'a> Page<'a> {
    pub fn new(explanation: &'a Explanation, goal: Goal, sources: &'a Sources) -> Self {
        Self { explanation, goal, sources, line_ends: RefCell::default() }
    }

    fn place(&self, span: Span) -> Option<(&'a str, usize)> {
        let (file, mut line_ends) = (self.sources.get(span.file)?, self.line_ends.borrow_mut());
        let ends = line_ends.entry(span.file);
        let ends = ends.or_insert_with(|| file.text.match_indices('\n').map(|(offset, _)| offset).collect());
        Some((&file.name, ends.partition_point(|end| *end < span.range().start) + 1))
    }

    fn item_text(&self, heading: &str, item: &Explained) -> String {
        let place = self.place(item.span).map(|(file, line)| format!("  ({file}:{line})")).unwrap_or_default();
        paragraph(&format!("{heading} {}{place}", item.address), &item.reasons, &item.differences, &item.provisioners)
    }

    fn counts(&self) -> [(&'static str, usize); 7] {
        let count = |is_counted: &dyn Fn(&Explained) -> bool| {
            self.explanation.items.iter().filter(|item| is_counted(item)).count()
        };
        let doing = |operation| count(&|item| item.action.operations().contains(&operation));
        [
            ("add", doing(Operation::Add)),
            ("update", doing(Operation::Update)),
            ("delete", doing(Operation::Delete)),
            ("read", doing(Operation::Read)),
            ("forget", doing(Operation::Forget)),
            ("import", count(&|item| item.is_imported)),
            ("move", count(&|item| item.moved_from.is_some())),
        ]
    }

    pub fn text(&self) -> String {
        let Explanation { items, drift, outputs } = self.explanation;
        let outside =
            |item: &Explained| if item.action == Action::Delete { "! deleted outside:" } else { "! changed outside:" };
        // Later steps change earlier objects too, as a server does its port, so a plan tells only what bears on it.
        let built = items.iter().filter(|item| ![Action::None, Action::Delete].contains(&item.action));
        let built: HashSet<_> = built.map(|item| &item.address).collect();
        let matters = |item: &&Explained| {
            self.goal == Goal::Drift || item.action == Action::Delete || built.contains(&item.address)
        };
        let mut text: String = drift.iter().filter(matters).map(|item| self.item_text(outside(item), item)).collect();
        text.extend(items.iter().filter(|item| item.matters()).map(|item| self.item_text(heading(item), item)));
        if !outputs.is_empty() {
            text += &paragraph("Outputs", &[], outputs, &[]);
        }
        let counts = self.counts().into_iter().enumerate().filter(|(place, (_, count))| *place < 3 || *count > 0);
        let counts: Vec<_> = counts.map(|(_, (verb, count))| format!("{count} to {verb}")).collect();
        text + &match self.goal {
            Goal::Drift if drift.is_empty() => "Nothing has changed outside.\n".to_owned(),
            Goal::Drift => format!("{} changed outside.\n", draw::counted(drift.len(), "object has", "objects have")),
            _ if self.explanation.has_changes() => format!("Plan: {}.\n", counts.join(", ")),
            _ => "No changes.\n".to_owned(),
        }
    }

    pub fn json(&self) -> Map<String, Value> {
        let item = |item: &Explained| {
            json!({
                "address": item.address,
                "action": item.action,
                "reasons": item.reasons,
                "moved_from": item.moved_from,
                "imported": item.is_imported,
                "place": self.place(item.span).map(|(file, line)| json!({ "file": file, "line": line })),
                "attributes": differences_json(&item.differences),
                "provisioners": item.provisioners.iter().map(provisioner_json).collect::<Value>(),
            })
        };
        let parts = [
            ("changes", json!(self.explanation.has_changes())),
            ("summary", self.counts().into_iter().collect()),
            ("items", self.explanation.items.iter().map(item).collect()),
            ("drift", self.explanation.drift.iter().map(item).collect()),
            ("outputs", differences_json(&self.explanation.outputs)),
        ];
        parts.into_iter().map(|(name, part)| (name.to_owned(), part)).collect()
    }
}
