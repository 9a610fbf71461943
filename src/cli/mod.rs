//! The edge of the program: arguments, the disk and the terminal.

mod adopt;
mod archive;
mod arguments;
mod check;
mod console;
mod convert;
mod diff;
mod disk;
mod draw;
mod engine;
mod eval;
mod examples;
mod explain;
mod folder;
mod graph;
mod input;
mod json;
mod manual;
mod release;
mod stage;
mod types;
mod upload;

use std::process::ExitCode;

use clap::Parser;

use arguments::{Arguments, Command};

/// How a command ended. Wrong usage never gets this far: clap exits with status 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Outcome {
    Done,
    Refused,
}

pub fn run() -> ExitCode {
    let arguments = Arguments::parse();
    let outcome = match &arguments.command {
        Command::Convert(convert) => convert::run(convert, arguments.format()),
        Command::Check(check) => check::run(check, arguments.format()),
        Command::Eval(eval) => eval::run(eval, arguments.format()),
        Command::Diff(diff) => diff::run(diff, arguments.format()),
        Command::Graph(graph) => graph::run(graph),
        Command::Init(init) => engine::init(init, arguments.format()),
        Command::Plan(plan) => engine::plan(plan, arguments.format()),
        Command::Apply(apply) => engine::apply(apply, arguments.format()),
        Command::Destroy(destroy) => engine::destroy(destroy, arguments.format()),
        Command::Output(output) => engine::output(output, arguments.format()),
        Command::Events(events) => engine::events(events, arguments.format()),
        Command::Adopt(adopt) if adopt.releasing.release => release::run(adopt, arguments.format()),
        Command::Adopt(adopt) => adopt::run(adopt, arguments.format()),
        Command::Types(types) => types::run(types, arguments.format()),
        Command::Explain(explain) => explain::run(explain, arguments.format()),
        Command::Completions(completions) => manual::completions(completions),
        Command::Man(man) => manual::man(man),
    };
    match outcome {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::Refused) => ExitCode::FAILURE,
        Err(error) => {
            console::failure(&error, arguments.format());
            ExitCode::FAILURE
        }
    }
}
