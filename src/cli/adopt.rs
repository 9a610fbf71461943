//! `stackport adopt`.

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use clap::Args;
use serde_json::json;
use stackport::adopt::{self, Adopted, Cloud, Given, Record};
use stackport::engine::Setup;
use stackport::engine::state::{State, Store};
use stackport::model::Sensitivity;
use stackport::openstack::{Client, Settings, heat};
use stackport::output::{File, Role};
use stackport::pipeline::Report;
use stackport::terraform;

use super::arguments::{Allowed, Assignment, Format};
use super::engine::{self, STATE_FILE, Verdict};
use super::folder::{self, Existing};
use super::release::Releasing;
use super::{Outcome, console, draw, input, json};

#[derive(Debug, Args)]
pub struct Adopt {
    /// The name or id of a stack, in the project that OS_* or clouds.yaml names
    pub stack: String,

    /// The folder for the Terraform files and their state
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,

    /// A folder of providers, laid out as Terraform's unpacked mirror [default: install them as `init` does]
    #[arg(long = "plugin-dir", value_name = "DIR")]
    pub plugin_dirs: Vec<PathBuf>,

    /// How many objects to read at once
    #[arg(long, value_name = "N", default_value = "10")]
    pub parallelism: NonZeroUsize,

    #[command(flatten)]
    pub allowed: Allowed,

    /// A Heat environment with values of hidden parameters. Later ones win
    #[arg(short, long = "environment", value_name = "FILE")]
    pub environments: Vec<PathBuf>,

    /// A YAML or JSON map with values of hidden parameters, which wins over environments
    #[arg(long = "var-file", value_name = "FILE")]
    pub value_files: Vec<PathBuf>,

    /// A hidden parameter's value, which wins over files [default: ask for it]
    #[arg(short = 'P', long = "parameter", value_name = "NAME=VALUE", value_parser = Assignment)]
    pub parameters: Vec<(String, String)>,

    #[command(flatten)]
    pub releasing: Releasing,
}

enum Ending {
    /// The report tells why.
    Refused,
    Differs(String),
    Written {
        objects: usize,
        files: Vec<String>,
    },
}

pub fn run(arguments: &Adopt, format: Format) -> anyhow::Result<Outcome> {
    ensure_vacant(&arguments.output)?;
    let mut given = given(arguments)?;
    let client = Client::connect(&Settings::from_environment()?)?;
    let live = heat::read(&client, &arguments.stack)?;
    ask_for_hidden(&mut given, &live)?;

    let (mut report, conversion) = adopt::convert(&live, &given, arguments.allowed.stand_ins());
    let ending = match conversion {
        Some(conversion) => take_over(conversion, Cloud::new(client), arguments, &mut report),
        None => Ok(Ending::Refused),
    };
    if format == Format::Text {
        console::tell(&draw::report(&report));
    }
    let ending = ending?;
    match format {
        Format::Text => show_text(&ending, &live.name, &arguments.output, &report)?,
        Format::Json => show_json(&ending, &report)?,
    }
    Ok(if matches!(ending, Ending::Written { .. }) { Outcome::Done } else { Outcome::Refused })
}

/// Terraform would load other files too, and then the plan that was checked would not be the folder's.
fn ensure_vacant(folder: &Path) -> anyhow::Result<()> {
    if !folder.exists() {
        return Ok(());
    }
    for entry in std::fs::read_dir(folder).with_context(|| format!("cannot use the folder {}", folder.display()))? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        let is_taken = terraform::is_state(&name) || terraform::is_loaded(&name) || name == Record::FILE_NAME;
        ensure!(
            !is_taken,
            "{} already has {name}, and `adopt` overwrites nothing; choose another folder",
            folder.display()
        );
    }
    Ok(())
}

fn given(arguments: &Adopt) -> anyhow::Result<Given> {
    let mut given = Given::default();
    for path in &arguments.environments {
        given.add_environment(&input::document(path)?).map_err(anyhow::Error::msg)?;
    }
    for path in &arguments.value_files {
        given.add_values(&input::document(path)?).map_err(anyhow::Error::msg)?;
    }
    arguments.parameters.iter().for_each(|(name, text)| given.add(name, text));
    Ok(given)
}

fn ask_for_hidden(given: &mut Given, live: &heat::Stack) -> anyhow::Result<()> {
    let lacking = Vec::from_iter(given.lacking(live));
    if !lacking.is_empty() && !std::io::stdin().is_terminal() {
        bail!(
            "Heat hides the value of `{}`, and there is no terminal to ask on; give each with `--var-file`, `-e` or `-P`",
            lacking.join("`, `")
        );
    }
    for name in lacking {
        let question = format!("The value of the hidden parameter `{}`: ", draw::printable(&name));
        given.add(&name, &rpassword::prompt_password(question).context("cannot ask on the terminal")?);
    }
    Ok(())
}

/// All is tried in a private folder first, from the very files that are then written.
fn take_over(
    conversion: adopt::Conversion,
    cloud: Cloud,
    arguments: &Adopt,
    report: &mut Report,
) -> anyhow::Result<Ending> {
    let private = engine::private_folder().context("cannot make a temporary folder")?;
    let trial = private.path().canonicalize()?;
    let plugin_dirs = engine::absolute(&arguments.plugin_dirs)?;
    report.add(engine::provide(&conversion.runnable(), &trial, &plugin_dirs)?, &[]);
    if report.blocks() {
        return Ok(Ending::Refused);
    }
    let setup = Setup { folder: trial.clone(), plugin_dirs: plugin_dirs.clone(), parallelism: arguments.parallelism };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let Some(Adopted { mut configuration, state, record }) =
        runtime.block_on(conversion.take_over(cloud, setup, report))
    else {
        return Ok(Ending::Refused);
    };

    folder::write(&trial, &configuration, None, Existing::Keep)?;
    store(state, &trial.join(STATE_FILE))?;
    let Verdict { differences, addresses } = engine::settle(&trial, &plugin_dirs, arguments.parallelism)?;
    if let Some(differences) = differences {
        return Ok(Ending::Differs(differences));
    }
    if report.blocks() {
        return Ok(Ending::Refused);
    }
    let file =
        |path: &str, content, sensitivity| File { path: path.to_owned(), content, role: Role::Values(sensitivity) };
    configuration.files.extend([
        file(STATE_FILE, std::fs::read_to_string(trial.join(STATE_FILE))?, Sensitivity::Secret),
        // Old releases of Heat use a random string as its own id.
        file(Record::FILE_NAME, serde_json::to_string_pretty(&record)? + "\n", Sensitivity::Secret),
    ]);
    let written = folder::write(&arguments.output, &configuration, None, Existing::Keep)?;
    Ok(Ending::Written { objects: addresses.len(), files: written.files })
}

fn store(state: State, path: &Path) -> anyhow::Result<()> {
    let mut store = Store::open(path, "OperationTypeApply").map_err(|error| anyhow!(error.diagnostic(path).cause))?;
    store.start(state).and_then(|()| store.close()).context("cannot write the state")
}

fn show_text(ending: &Ending, stack: &str, folder: &Path, report: &Report) -> anyhow::Result<()> {
    let tally = draw::tally(report.diagnostics.iter()).map(|tally| format!(" ({tally})")).unwrap_or_default();
    let (stack, folder) = (draw::printable(stack), folder.display());
    match ending {
        Ending::Refused => console::tell(&format!("Nothing was written{tally}.\n")),
        Ending::Differs(plan) => {
            console::result(plan)?;
            console::tell(&format!(
                "Nothing was written, since Terraform would make these changes to `{stack}`. Check the hidden values. \
                 For a change that was made outside Heat, undo it, or update the stack to match.\n"
            ));
        }
        Ending::Written { objects, .. } => console::tell(&format!(
            "Adopted {} of `{stack}` into {folder}, and the plan is empty{tally}.\n\
             Heat still owns them: change nothing until `stackport adopt {stack} -o {folder} --release` has run.\n",
            draw::counted(*objects, "object", "objects")
        )),
    }
    Ok(())
}

fn show_json(ending: &Ending, report: &Report) -> anyhow::Result<()> {
    let (differences, written) = match ending {
        Ending::Refused => (None, None),
        Ending::Differs(plan) => (Some(plan), None),
        Ending::Written { objects, files } => (None, Some(json!({ "objects": objects, "files": files }))),
    };
    console::document(&json!({
        "ok": written.is_some(),
        "diagnostics": json::diagnostics(report),
        "differences": differences,
        "written": written,
    }))
}
