//! `stackport adopt --release`.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, bail};
use clap::{Args, ValueEnum};
use serde_json::json;
use stackport::adopt::Record;
use stackport::adopt::release::{self, BACKUP_FILE_NAME, Operator, Proposal, Released, Request, Way};
use stackport::openstack::{Client, Settings};

use super::adopt::Adopt;
use super::arguments::Format;
use super::engine::{self, Verdict};
use super::{Outcome, console, draw};

#[derive(Debug, Args)]
#[command(next_help_heading = "Releasing")]
pub struct Releasing {
    /// Make Heat let go of the stack that DIR has adopted: remove the stack, and leave its resources
    #[arg(long)]
    pub release: bool,

    /// How Heat lets go [default: abandon, where the cloud allows it]
    #[arg(long, value_name = "WAY", requires = "release")]
    by: Option<By>,

    /// Release without asking
    #[arg(long, requires = "release")]
    auto_approve: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum By {
    /// Abandon each stack
    Abandon,
    /// Set `deletion_policy: Retain` on every resource, and delete each stack
    Retain,
}

struct Terminal<'a> {
    arguments: &'a Adopt,
    record: &'a Record,
    cloud: &'a Client,
}

pub fn run(arguments: &Adopt, format: Format) -> anyhow::Result<Outcome> {
    let folder = &arguments.output;
    let record = &record(folder)?;
    let cloud = &Client::connect(&Settings::from_environment()?)?;
    let way = arguments.releasing.by.map(|by| match by {
        By::Abandon => Way::Abandon,
        By::Retain => Way::Retain,
    });
    let request = Request { stack: &arguments.stack, folder, record, way };
    let Released { way, verified } = release::release(cloud, &request, &mut Terminal { arguments, record, cloud })?;
    let backup = folder.join(BACKUP_FILE_NAME).display().to_string();
    match format {
        Format::Text => console::tell(&format!(
            "Heat {} `{}` ({}), and the plan of {} is empty.\nWhat Heat knew is in {backup}, which holds secrets.\n",
            if way.is_some() { "has let go of" } else { "no longer has" },
            draw::printable(&record.stack_name),
            draw::printable(&record.stack_id),
            draw::counted(verified, "object", "objects"),
        )),
        Format::Json => {
            console::document(&json!({"ok": true, "by": way.map(name), "objects": verified, "backup": backup}))?;
        }
    }
    Ok(Outcome::Done)
}

fn record(folder: &Path) -> anyhow::Result<Record> {
    let path = folder.join(Record::FILE_NAME);
    let bytes = match std::fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!("{} holds no adoption; run `adopt` without `--release` first", folder.display())
        }
        read => read.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let record = serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes));
    record.ok().with_context(|| format!("{} is damaged; adopt the stack again, into a new folder", path.display()))
}

fn name(way: Way) -> &'static str {
    match way {
        Way::Abandon => "abandon",
        Way::Retain => "retain",
    }
}

impl Operator for Terminal<'_> {
    fn plan(&mut self) -> Result<Vec<String>, String> {
        let Adopt { output, plugin_dirs, parallelism, .. } = self.arguments;
        match engine::verify(output, plugin_dirs, *parallelism).map_err(|error| format!("{error:#}"))? {
            Verdict { differences: None, addresses } => Ok(addresses),
            Verdict { differences: Some(plan), .. } => {
                console::tell(&plan);
                Err(format!("the plan of {} is not empty; make its files and the cloud agree", output.display()))
            }
        }
    }

    fn approve(&mut self, proposal: &Proposal) -> Result<(), String> {
        self.tell(&format!(
            "Heat is to let go of `{}` in the project `{}`, by {}. That removes {} for good, and leaves {}.",
            self.record.stack_name,
            self.cloud.project_name(),
            name(proposal.way),
            draw::counted(proposal.stacks, "stack", "stacks"),
            draw::counted(proposal.resources, "resource", "resources"),
        ));
        proposal.unmanaged.iter().for_each(|resource| self.tell(&format!("Nothing will manage {resource}.")));
        if self.arguments.releasing.auto_approve {
            return Ok(());
        }
        console::tell("\nRelease it? Only `yes` goes ahead: ");
        console::require_yes(std::io::stdin().lines().next().and_then(Result::ok)).map_err(|error| error.to_string())
    }

    fn tell(&mut self, progress: &str) {
        console::tell(&format!("{}\n", draw::printable(progress)));
    }
}
