//! The arguments of the commands that run a stack.

use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::Args;
use stackport::engine::{BaseUrl, Pattern};

use crate::cli::arguments::{Allowed, Cloud, Keeping, Reading};

/// It takes the arguments of a run, so that one command line serves both.
#[derive(Debug, Args)]
#[command(mut_arg("targets", |unused| unused.hide(true)), mut_arg("parallelism", |unused| unused.hide(true)))]
pub struct Init {
    /// Choose the versions anew, whatever .terraform.lock.hcl says
    #[arg(long)]
    pub upgrade: bool,

    /// Accept a provider for which its registry has no key
    #[arg(long)]
    pub allow_unsigned: bool,

    #[command(flatten)]
    pub running: Running,
}

#[derive(Debug, Args)]
pub struct Plan {
    /// Only report what has changed outside
    #[arg(long, conflicts_with_all = ["destroy", "replace"])]
    pub drift: bool,

    /// Plan to delete everything
    #[arg(long, conflicts_with = "replace")]
    pub destroy: bool,

    /// Save the plan, for `apply FILE`. The file holds secrets
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,

    #[command(flatten)]
    pub replacing: Replacing,

    #[command(flatten)]
    pub running: Running,
}

#[derive(Debug, Args)]
#[command(mut_arg("input", |input| input.help("A template, a Terraform folder or file, a graph, or a saved plan")))]
pub struct Apply {
    #[command(flatten)]
    pub approval: Approval,

    /// Take the signals of wait conditions on this address, such as 192.0.2.7:8700
    #[arg(long, value_name = "ADDRESS:PORT")]
    pub signal_listen: Option<SocketAddr>,

    /// The URL by which servers reach that address [default: http://ADDRESS:PORT]
    #[arg(long, value_name = "URL", requires = "signal_listen")]
    pub signal_url: Option<BaseUrl>,

    #[command(flatten)]
    pub replacing: Replacing,

    #[command(flatten)]
    pub running: Running,
}

#[derive(Debug, Args)]
pub struct Destroy {
    #[command(flatten)]
    pub approval: Approval,

    #[command(flatten)]
    pub running: Running,
}

#[derive(Debug, Args)]
pub struct Output {
    #[command(flatten)]
    pub stored: Stored,
}

#[derive(Debug, Args)]
pub struct Events {
    /// Show every run that the log holds, and not just the last
    #[arg(long)]
    pub all: bool,

    #[command(flatten)]
    pub stored: Stored,
}

#[derive(Debug, Args)]
pub struct Approval {
    /// Go ahead without asking
    #[arg(long)]
    pub auto_approve: bool,
}

#[derive(Debug, Args)]
pub struct Replacing {
    /// Replace this instance, even if nothing about it has changed
    #[arg(long, value_name = "ADDRESS")]
    pub replace: Vec<Pattern>,
}

const STATE_HELP: &str =
    "The state file [default: terraform.tfstate in a Terraform folder, else STACK-NAME.tfstate beside the input]";

#[derive(Debug, Args)]
pub struct Running {
    /// A template, a Terraform folder or file, a graph, or - for standard input
    pub input: PathBuf,

    #[arg(long, value_name = "FILE", help = STATE_HELP)]
    pub state: Option<PathBuf>,

    /// Work only on this resource, instance or module, and on what must go with it
    #[arg(long = "target", value_name = "ADDRESS")]
    pub targets: Vec<Pattern>,

    /// Give each input that has no given value the output of its name in another stack's state. Later ones win
    #[arg(long, value_name = "STATE")]
    pub inputs_from: Vec<PathBuf>,

    /// A folder of providers, laid out as Terraform's unpacked mirror
    #[arg(long = "plugin-dir", value_name = "DIR")]
    pub plugin_dirs: Vec<PathBuf>,

    /// How many instances to work on at once
    #[arg(long, value_name = "N", default_value = "10")]
    pub parallelism: NonZeroUsize,

    /// The cloud to build on [default: the input's own]
    #[arg(long, value_enum)]
    pub cloud: Option<Cloud>,

    /// A table of that cloud's images, flavors, zones and the like
    #[arg(long, value_name = "FILE", requires = "cloud")]
    pub map: Option<PathBuf>,

    #[command(flatten)]
    pub allowed: Allowed,

    #[command(flatten)]
    pub keeping: Keeping,

    #[command(flatten)]
    pub reading: Reading,
}

impl Running {
    /// A run of a Terraform folder with no other option.
    pub fn of(folder: &Path, plugin_dirs: &[PathBuf], parallelism: NonZeroUsize) -> Self {
        let (input, plugin_dirs) = (folder.to_owned(), plugin_dirs.to_vec());
        let (state, targets, inputs_from, cloud, map, allowed, keeping, reading) = Default::default();
        Self { input, state, targets, inputs_from, plugin_dirs, parallelism, cloud, map, allowed, keeping, reading }
    }
}

impl Apply {
    /// Whether any option would change what is planned.
    pub fn shapes_plan(&self) -> bool {
        let Running { targets, inputs_from, cloud, allowed, keeping, reading, .. } = &self.running;
        let Reading { environments, parameters, value_files, stack_name, .. } = reading;
        let counts = [self.replacing.replace.len(), targets.len(), parameters.len(), allowed.stand_ins().len()];
        counts != [0; 4]
            || [inputs_from, environments, value_files].iter().any(|files| !files.is_empty())
            || cloud.is_some()
            || keeping.keep_in_heat
            || stack_name.is_some()
    }
}

/// Names a state, or the stack that has one.
#[derive(Debug, Args)]
pub struct Stored {
    /// The template, Terraform folder or graph that was applied
    #[arg(required_unless_present = "state")]
    pub input: Option<PathBuf>,

    #[arg(long, value_name = "FILE", help = STATE_HELP)]
    pub state: Option<PathBuf>,

    #[command(flatten)]
    pub reading: Reading,
}
