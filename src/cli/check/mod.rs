//! `stackport check`.

mod obstacles;
mod page;
mod parallel;
mod prospect;
mod sarif;
mod search;
mod values;

use std::path::PathBuf;

use serde_json::json;
use stackport::diagnostics::{Code, Diagnostic, Sources, Span, StandIn};
use stackport::maps::HashSet;
use stackport::pipeline::{self, Options, Report};

use super::arguments::{Check, Form, Format, Target};
use super::draw::Place;
use super::input::{Opened, Setting};
use super::{Outcome, console, draw, json};
use obstacles::{Obstacle, obstacles};
use page::Page;
use parallel::on_all_cores;
use prospect::Prospect;
use search::search;

struct Checked {
    path: PathBuf,
    report: Report,
}

/// A diagnostic, with the first template that has it.
struct Finding<'a> {
    diagnostic: &'a Diagnostic,
    checked: &'a Checked,
}

/// A conversion that writes nothing.
struct Attempt<'a> {
    opened: &'a Opened,
    target: pipeline::Target,
    change: &'a pipeline::Move,
    options: Options,
}

impl Attempt<'_> {
    fn with(&self, options: &Options) -> Report {
        pipeline::convert(&self.opened.request, &*self.opened.disk, self.target, self.change, options).report
    }
}

pub fn run(arguments: &Check, format: Format) -> anyhow::Result<Outcome> {
    let setting = Setting::load(&arguments.reading)?;
    let change = arguments.to.map(|target| arguments.writing.change(target, false)).transpose()?.unwrap_or_default();
    arguments.report.as_deref().map(page::refuse_foreign_file).transpose()?;
    let mut found = Vec::new();
    for input in &arguments.inputs {
        found.extend(if input.is_dir() {
            search(input, &setting.searching(), arguments.reading.from)?
        } else {
            vec![(input.clone(), setting.open(input))]
        });
    }
    let writing = arguments.to.map(|target| arguments.writing.target(target));
    let writing = writing.map(|target| (target, arguments.keeping.on_refusal(target)));
    let sharing: Vec<_> = found.iter().map(|(_, opened)| opened.as_ref().is_ok_and(values::are_shared)).collect();
    let (mut checked, prospects): (Vec<_>, Vec<_>) = on_all_cores(found, |(path, opened)| {
        let (report, prospect) = match (opened, writing) {
            (Err(error), _) => (unreadable(&error), Some(Prospect::UNREADABLE)),
            (Ok(opened), None) => (pipeline::check(&opened.request, &*opened.disk), None),
            (Ok(opened), Some((target, on_refusal))) => {
                let (stack_name, allowed) = (opened.stack_name.clone(), arguments.allowed.stand_ins());
                let options = Options { stack_name, allowed, on_refusal };
                let attempt = Attempt { opened: &opened, target, change: &change, options };
                let report = attempt.with(&attempt.options);
                // A prospect takes further conversions.
                let prospect = arguments.report.is_some().then(|| Prospect::of(&attempt, &report));
                (report, prospect)
            }
        };
        (Checked { path, report }, prospect)
    })?
    .into_iter()
    .unzip();
    let reports = checked.iter_mut().zip(sharing).filter_map(|(each, shares)| shares.then_some(&mut each.report));
    values::refuse_unused(reports.collect());
    if let Some((path, target)) = arguments.report.as_deref().zip(arguments.to) {
        let prospects: Vec<_> = prospects.into_iter().flatten().collect();
        let mut accepted = arguments.allowed.as_typed();
        accepted.extend(arguments.keeping.keep_in_heat.then(|| "--keep-in-heat".to_owned()));
        Page { inputs: &arguments.inputs, target, accepted, checked: &checked, prospects: &prospects }.write(path)?;
    }
    let outcome = if checked.iter().any(|each| each.report.blocks()) { Outcome::Refused } else { Outcome::Done };
    match format {
        Format::Text if arguments.format == Form::Sarif => console::document(&sarif::document(&findings(&checked)))?,
        Format::Text => {
            show_text(&checked, arguments.to)?;
            arguments.report.iter().for_each(|path| console::tell(&format!("Wrote {}.\n", path.display())));
        }
        Format::Json => show_json(&checked, outcome)?,
    }
    Ok(outcome)
}

fn unreadable(error: &anyhow::Error) -> Report {
    Report::new(Sources::default(), [Diagnostic::error(Code::UnreadableFile, Span::NONE, format!("{error:#}"))])
}

/// Each once, though a nested template is met by itself and again through each template that uses it.
fn findings(checked: &[Checked]) -> Vec<Finding<'_>> {
    let mut seen = HashSet::default();
    let mut findings = Vec::new();
    for checked in checked {
        for diagnostic in &checked.report.diagnostics {
            let place = Place::of(diagnostic.span, &checked.report.sources);
            // `./a.yaml` and `a.yaml` are one file.
            let place = place.map(|Place { file, line, column }| (std::path::absolute(file).ok(), line, column));
            if seen.insert((place.ok_or(&checked.path), diagnostic.severity, &diagnostic.cause)) {
                findings.push(Finding { diagnostic, checked });
            }
        }
    }
    findings
}

fn show_text(checked: &[Checked], target: Option<Target>) -> anyhow::Result<()> {
    let findings = findings(checked);
    for Finding { diagnostic, checked } in &findings {
        console::tell(&draw::diagnostic(diagnostic, &checked.report.sources));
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
        let tally = draw::tally(findings.iter().map(|finding| finding.diagnostic))
            .map(|tally| format!(" ({tally})"))
            .unwrap_or_default();
        lines.extend([String::new(), format!("{passing} of {} templates {verb}{tally}.", checked.len())]);
        lines.extend(obstacle_table(&obstacles(checked)));
    }
    console::result(&lines.iter().map(|line| draw::printable(line) + "\n").collect::<String>())
}

fn obstacle_table(obstacles: &[Obstacle]) -> Vec<String> {
    if obstacles.is_empty() {
        return Vec::new();
    }
    let names = obstacles.iter().filter_map(|obstacle| obstacle.stand_in).map(StandIn::name);
    let width = names.map(str::len).fold(16, usize::max);
    let row = |count: &str, code: &str, allow: &str, example: &str| {
        format!("{count:>6}  {code:<22} {allow:width$} {example}")
    };
    let rows = obstacles.iter().map(|obstacle| {
        let allow = obstacle.stand_in.map_or("", StandIn::name);
        row(&obstacle.templates.len().to_string(), obstacle.code.name(), allow, &obstacle.example)
    });
    [String::new(), row("Blocks", "Loss", "--allow", "Example")].into_iter().chain(rows).collect()
}

fn show_json(checked: &[Checked], outcome: Outcome) -> anyhow::Result<()> {
    let template = |Checked { path, report }: &Checked| json!({ "path": path.to_string_lossy(), "ok": !report.blocks(), "diagnostics": json::diagnostics(report) });
    let loss = |obstacle: Obstacle| {
        json!({
            "code": obstacle.code.name(),
            "stand_in": obstacle.stand_in.map(StandIn::name),
            "templates": obstacle.templates.len(),
            "example": obstacle.example,
        })
    };
    console::document(&json!({
        "ok": outcome == Outcome::Done,
        "templates": checked.iter().map(template).collect::<Vec<_>>(),
        "losses": obstacles(checked).into_iter().map(loss).collect::<Vec<_>>(),
    }))
}
