//! `stackport check`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use indexmap::{IndexMap, IndexSet};
use serde_json::json;
use stackport::diagnostics::{Code, Diagnostic, Severity, Sources, Span, StandIn};
use stackport::files::Document;
use stackport::hot::read::{Content, recognise};
use stackport::pipeline::{self, OnRefusal, Options, Report};
use stackport::{native, terraform, tosca};
use walkdir::WalkDir;

use super::arguments::{Check, Dialect, Format, Target};
use super::draw::Place;
use super::input::{self, Opened, Setting};
use super::{Outcome, console, disk, draw, json};

const TEMPLATE_EXTENSIONS: [&str; 5] = ["yaml", "yml", "json", "template", "hot"];

struct Checked {
    path: PathBuf,
    report: Report,
}

/// One kind of loss, and how many templates it blocks.
struct Obstacle {
    code: Code,
    stand_in: Option<StandIn>,
    templates: usize,
    example: String,
}

pub fn run(arguments: &Check, format: Format) -> anyhow::Result<Outcome> {
    let setting = Setting::load(&arguments.reading)?;
    // Only Heat has environments.
    let only = arguments.reading.from.or((!arguments.reading.environments.is_empty()).then_some(Dialect::Hot));
    let change = arguments.to.map(|target| arguments.writing.change(target, false)).transpose()?.unwrap_or_default();
    let mut checked = Vec::new();
    for input in &arguments.inputs {
        let found =
            if input.is_dir() { search(input, &setting, only)? } else { vec![(input.clone(), setting.open(input))] };
        for (path, opened) in found {
            let report = match opened {
                Ok(opened) => check(opened, arguments, &change),
                Err(error) => unreadable(&error),
            };
            checked.push(Checked { path, report });
        }
    }
    let outcome = if checked.iter().any(|each| each.report.blocks()) { Outcome::Refused } else { Outcome::Done };
    match format {
        Format::Text => show_text(&checked, arguments.to)?,
        Format::Json => show_json(&checked, outcome)?,
    }
    Ok(outcome)
}

fn check(Opened { request, disk, stack_name }: Opened, arguments: &Check, change: &pipeline::Move) -> Report {
    match arguments.to {
        None => pipeline::check(&request, &*disk),
        Some(target) => {
            let options =
                Options { stack_name, allowed: arguments.allowed.stand_ins(), on_refusal: OnRefusal::Nothing };
            pipeline::convert(&request, &*disk, arguments.writing.target(target), change, &options).report
        }
    }
}

fn unreadable(error: &anyhow::Error) -> Report {
    Report::new(Sources::default(), [Diagnostic::error(Code::UnreadableFile, Span::NONE, format!("{error:#}"))])
}

/// The templates and Terraform roots under a folder, and what could not be read there. Hidden folders and links are
/// passed over.
fn search(
    folder: &Path,
    setting: &Setting,
    only: Option<Dialect>,
) -> anyhow::Result<Vec<(PathBuf, anyhow::Result<Opened>)>> {
    let walk = WalkDir::new(folder).sort_by_file_name().into_iter();
    let mut found = Vec::new();
    let mut modules = IndexSet::new();
    let is_wanted = |dialect| only.is_none_or(|only| only == dialect);
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !disk::is_hidden(entry.file_name())) {
        match entry {
            Err(error) => found.push((error.path().unwrap_or(folder).to_owned(), Err(error.into()))),
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) if terraform::is_configuration(&entry.file_name().to_string_lossy()) => {
                modules.extend(entry.path().parent().filter(|_| is_wanted(Dialect::Terraform)).map(Path::to_owned));
            }
            Ok(entry)
                if entry.file_type().is_file()
                    && has_template_extension(entry.path())
                    && only != Some(Dialect::Terraform) =>
            {
                let document = input::document(entry.path());
                if document.as_ref().map_or(true, |document| template_dialect(document).is_some_and(is_wanted)) {
                    found.push((entry.into_path(), document.and_then(|document| setting.open_document(document))));
                }
            }
            Ok(_) => {}
        }
    }
    found.extend(roots(folder, modules.into_iter().map(|module| (module.clone(), setting.open(&module))).collect()));
    let extensions = TEMPLATE_EXTENSIONS.map(|extension| format!("*.{extension}")).join(", ");
    ensure!(
        !found.is_empty(),
        "no Heat template or AOS blueprint is among the files {extensions} under {}, and no *.tf file is there",
        folder.display()
    );
    Ok(found)
}

/// Leaves out each module that another calls, since it is checked there, with the folder that its paths start from.
fn roots(named: &Path, mut modules: Vec<(PathBuf, anyhow::Result<Opened>)>) -> Vec<(PathBuf, anyhow::Result<Opened>)> {
    if modules.len() > 1 {
        let opened = modules.iter().filter_map(|(_, opened)| opened.as_ref().ok());
        let called = opened.flat_map(|opened| pipeline::called_folders(&opened.request, &*opened.disk));
        let called: HashSet<_> = called.filter_map(|folder| folder.canonicalize().ok()).collect();
        let is_root =
            |folder: &Path| folder == named || !folder.canonicalize().is_ok_and(|folder| called.contains(&folder));
        // Modules that call each other in a ring have no root, and must still be checked.
        if modules.iter().any(|(folder, _)| is_root(folder)) {
            modules.retain(|(folder, _)| is_root(folder));
        }
    }
    modules
}

/// Heat runs CloudFormation's format too, so a survey that passed over it would look better than it is.
fn template_dialect(document: &Document) -> Option<Dialect> {
    match recognise(&document.bytes) {
        Content::Template | Content::CloudFormation => Some(Dialect::Hot),
        _ if native::read::recognise(&document.bytes) => Some(Dialect::Graph),
        _ => tosca::read::recognise(&document.bytes).then_some(Dialect::Tosca),
    }
}

fn has_template_extension(path: &Path) -> bool {
    path.extension().is_some_and(|found| TEMPLATE_EXTENSIONS.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

/// The most common first.
fn obstacles(checked: &[Checked]) -> Vec<Obstacle> {
    let mut obstacles = IndexMap::new();
    for each in checked {
        let mut counted = HashSet::new();
        for loss in each.report.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Loss) {
            let (code, stand_in) = (loss.code, loss.stand_in);
            // Which types are missing is what decides a migration, so each has a line of its own.
            let kind = (code, stand_in, (code == Code::UnsupportedType).then_some(&loss.cause));
            let first = || Obstacle { code, stand_in, templates: 0, example: loss.cause.clone() };
            obstacles.entry(kind).or_insert_with(first).templates += usize::from(counted.insert(kind));
        }
    }
    obstacles.sort_by(|_, left, _, right| right.templates.cmp(&left.templates));
    obstacles.into_values().collect()
}

fn show_text(checked: &[Checked], target: Option<Target>) -> anyhow::Result<()> {
    // A nested template is met once by itself and again through each template that uses it.
    let mut seen = IndexSet::new();
    let mut shown = Vec::new();
    for Checked { path, report } in checked {
        for diagnostic in &report.diagnostics {
            let place = Place::of(diagnostic.span, &report.sources).ok_or(path);
            if seen.insert((place, diagnostic.severity, &diagnostic.cause)) {
                console::tell(&draw::diagnostic(diagnostic, &report.sources));
                shown.push(diagnostic);
            }
        }
    }

    let (passes, fails) = if target.is_some() { ("converts", "blocked") } else { ("valid", "invalid") };
    let mut lines = Vec::new();
    for Checked { path, report } in checked {
        let verdict = if report.blocks() { fails } else { passes };
        let tally = draw::tally(report.diagnostics.iter()).map(|tally| format!(" ({tally})")).unwrap_or_default();
        lines.push(format!("{}: {verdict}{tally}", path.display()));
    }
    if checked.len() > 1 {
        let passing = checked.iter().filter(|each| !each.report.blocks()).count();
        let verb = if target.is_some() { "convert" } else { "are valid" };
        let tally = draw::tally(shown.iter().copied()).map(|tally| format!(" ({tally})")).unwrap_or_default();
        lines.extend([String::new(), format!("{passing} of {} templates {verb}{tally}.", checked.len())]);
        lines.extend(obstacle_table(&obstacles(checked)));
    }
    console::result(&lines.iter().map(|line| draw::printable(line) + "\n").collect::<String>())
}

fn obstacle_table(obstacles: &[Obstacle]) -> Vec<String> {
    if obstacles.is_empty() {
        return Vec::new();
    }
    let row =
        |count: &str, code: &str, allow: &str, example: &str| format!("{count:>6}  {code:<22} {allow:<16} {example}");
    let rows = obstacles.iter().map(|obstacle| {
        let allow = obstacle.stand_in.map_or("", StandIn::name);
        row(&obstacle.templates.to_string(), obstacle.code.name(), allow, &obstacle.example)
    });
    [String::new(), row("Blocks", "Loss", "--allow", "Example")].into_iter().chain(rows).collect()
}

fn show_json(checked: &[Checked], outcome: Outcome) -> anyhow::Result<()> {
    let template = |Checked { path, report }: &Checked| json!({ "path": path.to_string_lossy(), "ok": !report.blocks(), "diagnostics": json::diagnostics(report) });
    let loss = |obstacle: Obstacle| {
        json!({
            "code": obstacle.code.name(),
            "stand_in": obstacle.stand_in.map(StandIn::name),
            "templates": obstacle.templates,
            "example": obstacle.example,
        })
    };
    console::document(&json!({
        "ok": outcome == Outcome::Done,
        "templates": checked.iter().map(template).collect::<Vec<_>>(),
        "losses": obstacles(checked).into_iter().map(loss).collect::<Vec<_>>(),
    }))
}
