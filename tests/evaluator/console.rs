//! Asks `tofu console`, and writes our values as it would.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use stackport::diagnostics::Span;
use stackport::eval::{self, Data, Failure, Scope, Val};
use stackport::model::{Reference, Type};

use crate::world::{World, parse};

const UNKNOWN: &str = "(known after apply)";

#[derive(Debug, PartialEq)]
pub struct Answer {
    value: String,
    /// Without white space.
    ty: String,
    /// What the sensitive parts hide, as JSON.
    hidden: Option<String>,
}

fn compact(ty: &str) -> String {
    ty.split_whitespace().collect::<String>().replace(",)", ")")
}

fn run(folder: &Path, lines: impl Iterator<Item = String>) -> Vec<String> {
    let lines: Vec<_> = lines.map(|line| line + "\n\"-next-\"\n").collect();
    fs::write(folder.join("input"), lines.concat()).unwrap();
    let mut command = Command::new(std::env::var("TOFU").unwrap());
    command.args(["console", "-no-color"]).current_dir(folder).stdin(File::open(folder.join("input")).unwrap());
    let done = command.output().unwrap();
    let output = String::from_utf8(done.stdout).unwrap();
    let answers: Vec<_> = output.split_terminator("\n\"-next-\"\n").map(String::from).collect();
    assert!(done.status.success(), "{:?}: {}", lines.get(answers.len()), String::from_utf8_lossy(&done.stderr));
    assert_eq!(answers.len(), lines.len());
    answers
}

/// The console stops at the first error, so a first run finds the cases that fail, which get `None`.
pub fn ask(world: &World, cases: &[String]) -> Vec<Option<Answer>> {
    let folder = tempfile::tempdir().unwrap();
    world.write(folder.path());
    // The console has this function only in the configuration.
    let cases: Vec<_> = cases.iter().map(|case| case.replace("plantimestamp()", "local.planned")).collect();
    let verdicts = run(folder.path(), cases.iter().map(|case| format!("can({case})")));
    let sound = cases.iter().zip(&verdicts).filter(|(_, verdict)| *verdict != "false").map(|(case, _)| case);
    let questions = sound.flat_map(|case| {
        [case.clone(), format!("type(nonsensitive({case}))"), format!("try(nonsensitive(jsonencode({case})), 0)")]
    });
    let mut lines = run(folder.path(), questions).into_iter();
    let mut answer = || {
        let [value, ty, json] = [(); 3].map(|()| lines.next().unwrap());
        let hidden = Some(json).filter(|json| value.contains("(sensitive value)") && json.starts_with('"'));
        let without_comment = |line: &str| match line.split_once("null) /* ").or(line.split_once("null /* ")) {
            Some((_, comment)) => line.replace(&format!(" /* {}", comment.trim_end_matches(',')), ""),
            None => line.to_owned(),
        };
        let value = value.split('\n').map(without_comment).collect::<Vec<_>>().join("\n");
        Answer { value, ty: compact(&ty), hidden }
    };
    verdicts.iter().map(|verdict| (verdict != "false").then(&mut answer)).collect()
}

/// Where OpenTofu cannot tell the type of an unknown, we may.
pub fn agrees(ours: Option<&Val>, theirs: Option<&Answer>) -> bool {
    match (ours.map(Answer::of), theirs) {
        (Some(ours), Some(theirs)) if theirs.value == UNKNOWN && theirs.ty.contains("dynamic") => {
            let (start, _) = theirs.ty.split_once("dynamic").unwrap();
            ours.value == UNKNOWN && ours.ty.starts_with(start)
        }
        (ours, theirs) => ours.as_ref() == theirs,
    }
}

impl Answer {
    pub fn of(value: &Val) -> Self {
        let shown = show(value, 0);
        let hidden = shown.contains("(sensitive value)").then(|| json(value)).flatten().map(|json| quote(&json));
        Self { value: shown, ty: compact(&type_name(&value.ty())), hidden }
    }
}

fn json(value: &Val) -> Option<String> {
    struct Only<'a>(&'a Val);
    impl Scope for Only<'_> {
        fn lookup(&self, _: &Reference, _: Span) -> Result<Val, Failure> {
            Ok(self.0.clone())
        }
    }
    let encoded = eval::compute(&parse("jsonencode(var.it)"), &Only(value)).ok()?;
    encoded.as_text().map(String::from)
}

fn quote(text: &str) -> String {
    let escape = |character: char| match character {
        '"' | '\\' | '\n' | '\r' | '\t' => character.escape_default().to_string(),
        '\x07' => "\\a".to_owned(),
        '\x08' => "\\b".to_owned(),
        ..' ' | '\x7f' => format!("\\x{:02x}", u32::from(character)),
        '\u{80}'..='\u{a0}' | '\u{200d}' | '\u{2028}' | '\u{3130}' | '\u{feff}' => {
            format!("\\u{:04x}", u32::from(character))
        }
        _ => character.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

fn show(value: &Val, indent: usize) -> String {
    let margin = format!("\n{}", " ".repeat(indent));
    let block = |lines: Vec<String>| match lines.is_empty() {
        true => String::new(),
        false => lines.iter().map(|line| format!("{margin}  {line}")).collect::<String>() + &margin,
    };
    let bare = match value.data() {
        Data::Unknown(_) => return UNKNOWN.to_owned(),
        _ if value.is_sensitive() => return "(sensitive value)".to_owned(),
        Data::Text(text) if text.contains('\n') => {
            return format!(
                "<<{}EOT{margin}{}{margin}EOT",
                if indent > 0 { "-" } else { "" },
                text.replace('\n', &margin)
            );
        }
        Data::Text(text) => return quote(text),
        Data::Bool(_) | Data::Number(_) => return value.to_string(),
        Data::Null(_) => "null".to_owned(),
        Data::Sequence(items) => {
            format!("[{}]", block(items.iter().map(|item| show(item, indent + 2) + ",").collect()))
        }
        Data::Mapping(_) => {
            let entry = |(key, value): (&String, &Val)| {
                format!("{} = {}", show(&Val::text(key), indent + 2), show(value, indent + 2))
            };
            format!("{{{}}}", block(value.sorted_entries().into_iter().map(entry).collect()))
        }
    };
    match value.ty() {
        Type::Any | Type::Tuple(_) | Type::Object(_) => bare,
        ty => format!("to{}({bare})", type_name(&ty).split('(').next().unwrap()),
    }
}

fn type_name(ty: &Type) -> String {
    match ty {
        Type::Bool => "bool".to_owned(),
        Type::Number => "number".to_owned(),
        Type::Text => "string".to_owned(),
        Type::List(item) => format!("list({})", type_name(item)),
        Type::Set(item) => format!("set({})", type_name(item)),
        Type::Map(item) => format!("map({})", type_name(item)),
        Type::Tuple(items) => {
            format!("tuple([{}])", items.iter().map(|item| type_name(item) + ",").collect::<String>())
        }
        Type::Object(fields) => {
            let mut names: Vec<_> = fields.keys().collect();
            names.sort();
            let fields = names.into_iter().map(|name| format!("{name}:{},", type_name(&ty.field(name))));
            format!("object({{{}}})", fields.collect::<String>())
        }
        _ => "dynamic".to_owned(),
    }
}
