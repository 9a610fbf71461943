//! `stackport diff`.

use anyhow::ensure;
use serde::Serialize;
use serde_json::{Value, json};
use stackport::diagnostics::{Diagnostic, Severity, Span};
use stackport::diff::{self, Built, Change, Comparison, Detail, Difference, Kind, Line, Named, Side};
use stackport::model::{self, Stack};
use stackport::pipeline::{self, Loaded, OnRefusal, Options, Report, Request};
use stackport::terraform::Outside;
use stackport::tosca::raise::take_legal_names;

use super::arguments::{Diff, Format};
use super::draw::Place;
use super::input::{Opened, Setting};
use super::{Outcome, console, draw, json};

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Same,
    Different,
    /// No difference is certain, but a part could not be compared.
    Undecided,
    Refused,
}

pub fn run(arguments: &Diff, format: Format) -> anyhow::Result<Outcome> {
    let [opened_a, opened_b] = open(arguments)?;
    let load = |opened: &Opened| {
        let (stack_name, allowed) = (opened.stack_name.clone(), arguments.allowed.stand_ins());
        pipeline::load_source(
            &opened.request,
            &*opened.disk,
            &Options { stack_name, allowed, on_refusal: OnRefusal::Nothing },
        )
    };
    let [Loaded { report: report_a, stack: a }, Loaded { report: report_b, stack: b }] =
        [&opened_a, &opened_b].map(load);
    let mut reports = [report_a, report_b];
    let has_losses = reports.each_ref().map(|own| own.diagnostics.iter().any(|found| found.severity == Severity::Loss));
    for report in &mut reports {
        report.diagnostics = std::mem::take(&mut report.diagnostics).into_iter().filter_map(weigh).collect();
    }

    let differences = a.zip(b).and_then(|(mut a, mut b)| {
        // A blueprint's names may be those that AOS allows for the other side's.
        if matches!(opened_b.request, Request::Tosca(_)) {
            take_legal_names(&mut a, &b);
        }
        if matches!(opened_a.request, Request::Tosca(_)) {
            take_legal_names(&mut b, &a);
        }
        name_alike(&mut a, &mut b, arguments.reading.stack_name.as_deref());
        compare([(&a, &opened_a), (&b, &opened_b)], has_losses, &mut reports)
    });
    let verdict = match &differences {
        None => Verdict::Refused,
        Some(all) if all.iter().any(|each| each.is_certain) => Verdict::Different,
        Some(all) if has_losses.contains(&true) || !all.is_empty() => Verdict::Undecided,
        Some(_) => Verdict::Same,
    };
    let differences = differences.unwrap_or_default();
    reports.iter().for_each(|report| console::tell(&draw::report(report)));
    match format {
        Format::Json => console::document(&document(verdict, &differences, &reports))?,
        Format::Text => {
            console::result(&differences.iter().map(|each| text(each, &reports)).collect::<String>())?;
            console::result(&summary(verdict, &differences))?;
        }
    }
    Ok(if verdict == Verdict::Same { Outcome::Done } else { Outcome::Refused })
}

fn open(arguments: &Diff) -> anyhow::Result<[Opened; 2]> {
    let Diff { a, b, b_environments, b_value_files, reading, .. } = arguments;
    ensure!([a, b].iter().any(|input| input.as_os_str() != "-"), "only one input can come from standard input");
    let setting = Setting::load(reading)?.shared();
    let is_shared = b_environments.is_empty() && b_value_files.is_empty();
    let own = Setting::with_files(reading, b_environments, b_value_files)?.shared();
    let both = [setting.open(a)?, if is_shared { &setting } else { &own }.open(b)?];
    let [a_is_hot, b_is_hot] = both.each_ref().map(|opened| matches!(opened.request, Request::Hot(_)));
    ensure!(
        (reading.environments.is_empty() || a_is_hot || is_shared && b_is_hot)
            && (b_environments.is_empty() || b_is_hot),
        "an environment is for a Heat template; give Terraform its values with `--var-file` or `--b-var-file`"
    );
    Ok(both)
}

/// A loss is a part that cannot be compared. Of the notes, only those of the stand-ins in use bear on what is built.
fn weigh(found: Diagnostic) -> Option<Diagnostic> {
    match found.severity {
        Severity::Note => found.stand_in.is_some().then_some(found),
        Severity::Loss => {
            let cure = found.stand_in.map(|name| format!("`--allow {}` compares its stand-in", name.name()));
            let cause = format!("this is not compared: {}", found.cause);
            Some(Diagnostic { severity: Severity::Warning, cause, cure, ..found })
        }
        Severity::Warning | Severity::Error => Some(found),
    }
}

/// A Heat template has no name until a stack is made of it, so it takes that of the other side.
fn name_alike(a: &mut Stack, b: &mut Stack, given: Option<&str>) {
    let Some(input) = a.name_input.as_deref().or(b.name_input.as_deref()).or(a.naming_input().and(b.naming_input()))
    else {
        return;
    };
    let [of_a, of_b] = [&*a, &*b].map(|stack| stack.name_input.as_deref().unwrap_or(input).to_owned());
    let own = |stack: &Stack, input: &str| {
        let given = stack.given.iter().rfind(|given| given.input == input).map(|given| given.value.clone());
        given.or_else(|| stack.root.inputs.iter().find(|declared| declared.name == input)?.default.clone())
    };
    let name = match (given, &a.name_input, &b.name_input) {
        (Some(name), ..) => Some(model::Value::from(name)),
        (None, _, Some(_)) => own(a, &of_a),
        (None, Some(_), None) => own(b, &of_b),
        (None, None, None) => None,
    };
    if let Some(name) = name {
        a.give(&of_a, name.clone());
        b.give(&of_b, name);
    }
}

/// `None` if a side cannot be evaluated.
fn compare(sides: [(&Stack, &Opened); 2], has_losses: [bool; 2], reports: &mut [Report; 2]) -> Option<Vec<Difference>> {
    let ([(a, opened_a), (b, opened_b)], [report_a, report_b]) = (sides, &mut *reports);
    let expansions = [pipeline::expand(a, &*opened_a.disk, report_a), pipeline::expand(b, &*opened_b.disk, report_b)];
    if reports.iter().any(Report::blocks) {
        return None;
    }
    let outsides = sides.map(|(stack, opened)| Outside::of(stack, &*opened.disk));
    let Comparison { differences, unseen } = diff::compare(
        Built { stack: a, expansion: &expansions[0], outside: &outsides[0], is_partial: has_losses[0] },
        Built { stack: b, expansion: &expansions[1], outside: &outsides[1], is_partial: has_losses[1] },
    );
    reports.iter_mut().zip(unseen).for_each(|(report, unseen)| report.add(unseen, &[]));
    Some(differences)
}

fn summary(verdict: Verdict, differences: &[Difference]) -> String {
    match verdict {
        Verdict::Same => "Both build the same.\n".to_owned(),
        Verdict::Different => {
            let count = differences.iter().filter(|each| each.is_certain).count();
            format!("{}.\n", draw::counted(count, "difference", "differences"))
        }
        Verdict::Undecided => "No difference is certain, but not all could be compared.\n".to_owned(),
        Verdict::Refused => String::new(),
    }
}

fn text(difference: &Difference, [report_a, report_b]: &[Report; 2]) -> String {
    let at = |span: Span, report: &Report| {
        Place::of(span, &report.sources).map(|place| format!("  ({}:{})", place.file, place.line)).unwrap_or_default()
    };
    let prefix = match difference.kind {
        Kind::Resource | Kind::Module => "",
        Kind::Provider => "provider.",
        Kind::Output => "output.",
    };
    let mut lines = Vec::new();
    let doubt = |is_certain: bool| if is_certain { "" } else { " may differ" };
    let alone = |sign: char, Named { address, span }: &Named, report| {
        format!("{sign} {prefix}{address}{}{}", doubt(difference.is_certain), at(*span, report))
    };
    match (&difference.a, &difference.b) {
        (Some(a), Some(b)) if a.address == b.address => lines.push(format!("~ {prefix}{}", a.address)),
        (Some(a), Some(b)) => lines.push(format!("~ {prefix}{} -> {prefix}{}", a.address, b.address)),
        (Some(a), None) => lines.push(alone('-', a, report_a)),
        (None, b) => lines.extend(b.iter().map(|b| alone('+', b, report_b))),
    }
    for Change { path, detail, is_certain, spans: [span_a, span_b] } in &difference.changes {
        lines.push(format!("    {path}{}{}{}", doubt(*is_certain), at(*span_a, report_a), at(*span_b, report_b)));
        match detail {
            Detail::Values { a, b } => {
                let shown = |(sign, value): (char, &Option<String>)| {
                    format!("      {sign} {}", value.as_deref().unwrap_or("(not set)"))
                };
                lines.extend([('-', a), ('+', b)].map(shown));
            }
            Detail::Lines(changed) => lines.extend(changed.iter().map(|Line { side, number, text }| {
                let sign = if *side == Side::A { '-' } else { '+' };
                let text = text.strip_suffix('\n').map_or_else(|| format!("{text} (no line end)"), str::to_owned);
                format!("      {sign} {number}: {text}")
            })),
        }
    }
    lines.iter().map(|line| draw::printable(line) + "\n").collect()
}

fn document(verdict: Verdict, differences: &[Difference], [a, b]: &[Report; 2]) -> Value {
    let named = |named: &Option<Named>, report: &Report| {
        named.as_ref().map(|named| json!({ "address": named.address, "place": Place::of(named.span, &report.sources) }))
    };
    let change = |Change { path, detail, is_certain, spans: [span_a, span_b] }: &Change| {
        json!({
            "path": path,
            "certain": is_certain,
            "detail": detail,
            "places": { "a": Place::of(*span_a, &a.sources), "b": Place::of(*span_b, &b.sources) },
        })
    };
    let difference = |each: &Difference| {
        let changes: Value = each.changes.iter().map(change).collect();
        json!({ "kind": each.kind, "certain": each.is_certain, "a": named(&each.a, a), "b": named(&each.b, b), "changes": changes })
    };
    json!({
        "ok": verdict == Verdict::Same,
        "verdict": verdict,
        "differences": differences.iter().map(difference).collect::<Value>(),
        "diagnostics": { "a": json::diagnostics(a), "b": json::diagnostics(b) },
    })
}
