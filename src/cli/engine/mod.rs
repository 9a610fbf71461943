//! `stackport init`, `plan`, `apply`, `destroy`, `output` and `events`.

pub mod arguments;
mod init;
mod kept;
mod progress;
mod project;
pub mod saved;
mod session;
mod show;
mod unpack;
mod verify;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Context;
use clap::CommandFactory;
use clap::error::ErrorKind;
use stackport::diagnostics::StandIn;
use stackport::engine::state::State;
use stackport::engine::{Goal, Listening, Pattern, Wish, events};
use stackport::eval::Val;

use super::arguments::{Arguments, Format};
use super::{Outcome, console, draw};
use arguments::{Apply, Approval, Destroy, Events, Output, Plan, Running};
pub use init::{init, provide};
pub use project::{STATE_FILE, absolute};
use session::{Course, Session};
pub use verify::{Verdict, private_folder, settle, verify};

pub fn plan(arguments: &Plan, format: Format) -> anyhow::Result<Outcome> {
    let goal = match arguments {
        Plan { drift: true, .. } => Goal::Drift,
        Plan { destroy: true, .. } => Goal::Destroy,
        _ => Goal::Build,
    };
    let wish = wish(goal, &arguments.running, &arguments.replacing.replace);
    Session::run(&arguments.running, format, Course::Show(wish, arguments.out.clone()), None)
}

pub fn apply(arguments: &Apply, format: Format) -> anyhow::Result<Outcome> {
    let listening = arguments.signal_listen.map(|address| Listening { address, url: arguments.signal_url.clone() });
    if listening.as_ref().is_some_and(|given| given.address.ip().is_unspecified() && given.url.is_none()) {
        let message =
            "servers cannot send to this `--signal-listen`; give `--signal-url` too, or one address of this machine";
        Arguments::command().error(ErrorKind::MissingRequiredArgument, message).exit();
    }
    if listening.is_some() && arguments.running.allowed.stand_ins().contains(&StandIn::DropWaits) {
        let message = "with `--allow drop-waits` or `--allow all` nothing would wait for a signal; name the other \
                       stand-ins one by one, or leave out `--signal-listen`";
        Arguments::command().error(ErrorKind::ArgumentConflict, message).exit();
    }
    if saved::is_at(&arguments.running.input) {
        if arguments.shapes_plan() {
            let message = "a saved plan takes no values, targets or the like; give them to `plan`";
            Arguments::command().error(ErrorKind::ArgumentConflict, message).exit();
        }
        return Session::run(&arguments.running, format, Course::Saved, listening);
    }
    let wish = wish(Goal::Build, &arguments.running, &arguments.replacing.replace);
    Session::run(&arguments.running, format, carry_out(wish, &arguments.approval), listening)
}

pub fn destroy(arguments: &Destroy, format: Format) -> anyhow::Result<Outcome> {
    let wish = wish(Goal::Destroy, &arguments.running, &[]);
    Session::run(&arguments.running, format, carry_out(wish, &arguments.approval), None)
}

fn wish(goal: Goal, running: &Running, replace: &[Pattern]) -> Wish {
    Wish { goal, targets: running.targets.clone(), replace: replace.to_vec() }
}

fn carry_out(wish: Wish, approval: &Approval) -> Course {
    if approval.auto_approve { Course::Apply(wish) } else { Course::Ask(wish) }
}

pub fn output(arguments: &Output, format: Format) -> anyhow::Result<Outcome> {
    let state = project::read_state(&project::stored_state(&arguments.stored)?)?;
    console::result(&match format {
        Format::Text => show::outputs(outputs(&state)),
        Format::Json => {
            let values: BTreeMap<_, _> = state.outputs.iter().map(|(name, output)| (name, &output.value)).collect();
            serde_json::to_string_pretty(&values)? + "\n"
        }
    })?;
    Ok(Outcome::Done)
}

fn outputs(state: &State) -> impl Iterator<Item = (&str, Val)> {
    state.outputs.iter().filter_map(|(name, output)| Some((name.as_str(), output.decoded()?)))
}

pub fn events(arguments: &Events, format: Format) -> anyhow::Result<Outcome> {
    let state = project::stored_state(&arguments.stored)?;
    let runs = events::past_runs(&state).with_context(|| no_events(&state))?;
    let first = if arguments.all { 0 } else { runs.len().saturating_sub(1) };
    let line = |event: &events::Timed| match format {
        Format::Text => Ok(format!("{}  {}\n", event.time, draw::printable(&progress::describe(&event.event)))),
        Format::Json => serde_json::to_string(event).map(|json| json + "\n"),
    };
    console::result(&runs.iter().skip(first).flatten().map(line).collect::<Result<String, _>>()?)?;
    Ok(Outcome::Done)
}

fn no_events(state: &Path) -> String {
    format!("cannot read the events of {}; has it been applied?", state.display())
}
