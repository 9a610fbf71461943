//! `stackport completions` and `stackport man`, both made from the command line's grammar.

use std::path::PathBuf;

use anyhow::Context;
use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::arguments::Arguments;
use super::{Outcome, console};

#[derive(Debug, Args)]
pub struct Completions {
    /// The shell whose script to print
    #[arg(ignore_case = true)]
    shell: Shell,
}

#[derive(Debug, Args)]
pub struct Man {
    /// Write a page for each command into this folder [default: print the main page]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

pub fn completions(arguments: &Completions) -> anyhow::Result<Outcome> {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Arguments::command(), env!("CARGO_BIN_NAME"), &mut script);
    console::result(&String::from_utf8(script)?)?;
    Ok(Outcome::Done)
}

pub fn man(arguments: &Man) -> anyhow::Result<Outcome> {
    if let Some(folder) = &arguments.output {
        let written =
            std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(Arguments::command(), folder));
        written.with_context(|| format!("cannot write to {}", folder.display()))?;
    } else {
        let mut page = Vec::new();
        clap_mangen::Man::new(Arguments::command()).render(&mut page)?;
        console::result(&String::from_utf8(page)?)?;
    }
    Ok(Outcome::Done)
}
