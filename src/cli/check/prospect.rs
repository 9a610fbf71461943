//! What it would take for a template to convert. Each way is tried, since one loss can hide the next.

use stackport::diagnostics::{Severity, StandIn};
use stackport::graph::draw::svg;
use stackport::pipeline::{OnRefusal, Options, Report};
use stackport::terraform::spell;

use super::Attempt;
use crate::cli::graph;

/// The least that a template needs, from the easiest to the hardest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Converts,
    NeedsStandIns,
    NeedsHeat,
    NeedsEdits,
    Invalid,
}

pub struct Prospect {
    pub verdict: Verdict,
    /// The further `--allow` names with which it converts. Empty if it needs none, or if none suffice.
    pub stand_ins: Vec<StandIn>,
    /// Whether it is blocked, and converts with `--keep-in-heat`.
    pub converts_with_heat: bool,
    /// The graph as SVG, unless the template has mistakes or is too large.
    pub picture: Option<String>,
}

impl Prospect {
    pub fn of(attempt: &Attempt, report: &Report) -> Self {
        let is_valid = report.diagnostics.iter().all(|found| found.severity != Severity::Error);
        let may_be_helped = is_valid && report.blocks();
        let stand_ins = may_be_helped.then(|| sufficient_stand_ins(attempt, report)).flatten().unwrap_or_default();
        let converts_with_heat = may_be_helped && converts_with_heat(attempt);
        let verdict = match () {
            () if !is_valid => Verdict::Invalid,
            () if !report.blocks() => Verdict::Converts,
            () if !stand_ins.is_empty() => Verdict::NeedsStandIns,
            () if converts_with_heat => Verdict::NeedsHeat,
            () => Verdict::NeedsEdits,
        };
        let (mut loaded, stack) = graph::load(attempt.opened);
        let picture = graph::drawable(stack.as_ref(), &mut loaded).and_then(|graph| svg(&graph, &spell));
        Self { verdict, stand_ins, converts_with_heat, picture }
    }

    pub const UNREADABLE: Self =
        Self { verdict: Verdict::Invalid, stand_ins: Vec::new(), converts_with_heat: false, picture: None };
}

fn converts_with_heat(attempt: &Attempt) -> bool {
    attempt.target.can_keep_in_heat()
        && attempt.change.to.is_none()
        && !attempt.with(&Options { on_refusal: OnRefusal::KeepInHeat, ..attempt.options.clone() }).blocks()
}

fn sufficient_stand_ins(attempt: &Attempt, report: &Report) -> Option<Vec<StandIn>> {
    let mut needed = Vec::new();
    let mut further = wanted(report)?;
    while !further.is_empty() {
        needed.append(&mut further);
        let allowed = [attempt.options.allowed.as_slice(), &needed].concat();
        further = wanted(&attempt.with(&Options { allowed, ..attempt.options.clone() }))?;
    }
    Some(StandIn::ALL.into_iter().filter(|stand_in| needed.contains(stand_in)).collect())
}

/// The stand-in of each thing that blocks, if they all have one.
fn wanted(report: &Report) -> Option<Vec<StandIn>> {
    let blocking = report.diagnostics.iter().filter(|found| found.blocks());
    blocking.map(|found| found.stand_in.filter(|_| found.severity == Severity::Loss)).collect()
}
