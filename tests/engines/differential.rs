//! Sequences of edits, through both engines. `SEQUENCE=WORDS` runs only those with these words in their name.

use std::path::Path;

use similar::{ChangeTag, TextDiff};

use crate::in_parallel;
use crate::outcome::{Drawn, Run};
use crate::sequence::{self, Sequence, Step};
use crate::tools::{Engine, Tools};

fn run(tools: &Tools, engine: Engine, command: &str, step: &Step, folder: &Path) -> Run {
    if engine == Engine::Tofu && step.has_modules() {
        let output = tools.tofu(folder).arg("get").output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    let mut words = command.split(' ');
    Run::of(engine, &tools.command(engine, words.next().unwrap(), folder).args(words).output().unwrap())
}

/// What a run has got wrong by the sequence's own words.
fn surprises(engine: Engine, step: &Step, run: &Run) -> Vec<String> {
    let is_expected = match &step.failure {
        Some(words) => !run.is_ok && (engine == Engine::Stackport || run.errors.contains(words)),
        None => run.is_ok,
    };
    let ending = (!is_expected).then(|| format!("{engine:?} ends otherwise: {}", run.errors));
    let broken = step.orders.iter().filter(|order| !run.keeps(order));
    broken.map(|order| format!("{engine:?} does not keep {order:?}: {:?}", run.events)).chain(ending).collect()
}

fn differences(ours: &str, theirs: &str) -> Vec<String> {
    let diff = TextDiff::from_lines(ours, theirs);
    let lines = diff.iter_all_changes().filter_map(|change| match change.tag() {
        ChangeTag::Equal => None,
        ChangeTag::Delete => Some(format!("only Stackport: {}", change.value().trim_end())),
        ChangeTag::Insert => Some(format!("only Tofu: {}", change.value().trim_end())),
    });
    lines.collect()
}

fn faults(tools: &Tools, sequence: &Sequence) -> Vec<String> {
    let side = |engine| (engine, tempfile::tempdir().unwrap(), Drawn::default());
    let (mut sides, mut faults) = ([Engine::Stackport, Engine::Tofu].map(side), Vec::new());
    for (number, step) in (1..).zip(&sequence.steps) {
        let mut found = Vec::new();
        let [ours, theirs] = sides.each_mut().map(|(engine, folder, drawn)| {
            step.prepare(folder.path());
            let run = run(tools, *engine, &step.command, step, folder.path());
            found.extend(surprises(*engine, step, &run));
            [run.done(), run.planned, drawn.facts(folder.path(), number)].concat().join("\n") + "\n"
        });
        let (seen, stated) = (differences(&ours, &theirs), &step.differences);
        found.extend(seen.iter().filter(|own| !stated.contains(own)).cloned());
        found.extend(stated.iter().filter(|own| !seen.contains(own)).map(|own| format!("no longer {own}")));
        faults.extend(found.iter().map(|fault| format!("{}, step {number}: {fault}", sequence.name)));
    }
    for (engine, (_, folder, _)) in [Engine::Tofu, Engine::Stackport].into_iter().zip(&sides) {
        let Run { is_ok, planned, errors, .. } =
            run(tools, engine, "plan", sequence.steps.last().unwrap(), folder.path());
        if !is_ok || !planned.is_empty() {
            faults.push(format!("{}: {engine:?} on the other's state: {planned:?} {errors}", sequence.name));
        }
    }
    faults
}

#[test]
#[ignore = "needs $TOFU and $STACKPORT_TEST_PLUGINS"]
fn both_engines_take_the_same_actions_and_leave_the_same_state() {
    let (tools, mut sequences) = (Tools::find().unwrap(), sequence::all());
    assert!(sequences.len() >= 30);
    let wanted = std::env::var("SEQUENCE").unwrap_or_default();
    sequences.retain(|sequence| sequence.name.contains(&wanted));
    assert!(!sequences.is_empty(), "no sequence has `{wanted}` in its name");
    let faults = in_parallel(sequences.iter(), |sequence| faults(&tools, sequence)).concat();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
