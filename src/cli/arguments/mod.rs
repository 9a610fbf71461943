//! The command line's grammar.

mod shared;

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
pub use shared::{Allowed, Assignment, Cloud, Dialect, Keeping, Reading, Target, Writing};

use super::{engine, examples, explain, manual};

#[derive(Debug, Parser)]
#[command(version, about, after_help = examples::MAIN)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,

    /// With json, results and diagnostics are one document on standard output
    #[arg(long, global = true, value_parser = forms(&[Form::Text, Form::Json]), default_value = "text", display_order = 100)]
    format: Form,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Convert a template, with its environments, nested templates and files
    #[command(after_help = examples::CONVERT)]
    Convert(Convert),
    /// Find the mistakes in templates, without a cloud
    #[command(after_help = examples::CHECK)]
    Check(Check),
    /// Show the resources and outputs with their values, without a cloud
    #[command(after_help = examples::EVAL)]
    Eval(Eval),
    /// Tell whether two templates, in any dialects, build the same
    #[command(after_help = examples::DIFF)]
    Diff(Diff),
    /// Draw what depends on what
    #[command(after_help = examples::GRAPH)]
    Graph(Graph),
    /// List what becomes of Heat's and AOS's types
    #[command(after_help = examples::TYPES)]
    Types(Types),
    /// Tell what a message's code means, and what to do
    #[command(after_help = examples::EXPLAIN)]
    Explain(explain::Explain),
    /// Install the providers that a stack needs, and lock their versions
    #[command(after_help = examples::INIT)]
    Init(engine::arguments::Init),
    /// Show what an apply would change, and why
    #[command(after_help = examples::PLAN)]
    Plan(engine::arguments::Plan),
    /// Build or change a stack, through its Terraform providers
    #[command(after_help = examples::APPLY)]
    Apply(engine::arguments::Apply),
    /// Delete what a stack has built
    #[command(after_help = examples::DESTROY)]
    Destroy(engine::arguments::Destroy),
    /// Show the outputs that the state holds
    #[command(after_help = examples::OUTPUT)]
    Output(engine::arguments::Output),
    /// Show what past runs did
    #[command(after_help = examples::EVENTS)]
    Events(engine::arguments::Events),
    /// Take a live Heat stack over: write Terraform, and a state that holds its resources
    #[command(after_help = examples::ADOPT)]
    Adopt(super::adopt::Adopt),
    /// Print a shell's script for completing commands
    #[command(after_help = examples::COMPLETIONS)]
    Completions(manual::Completions),
    /// Print or write the manual pages
    #[command(after_help = examples::MAN)]
    Man(manual::Man),
}

#[derive(Debug, Args)]
pub struct Convert {
    /// A template, a Terraform folder or file, or - for standard input
    pub input: PathBuf,

    /// What to write
    #[arg(long, value_enum, value_name = "TARGET")]
    pub to: Target,

    /// The folder to write. Without it, a result that fits one file is printed
    #[arg(short, long, value_name = "DIR")]
    pub output: Option<PathBuf>,

    /// Overwrite files, and remove those left from an earlier conversion into the folder
    #[arg(long, requires = "output")]
    pub force: bool,

    /// Write what converts in spite of errors and losses, and mark each gap. The exit status is still 1
    #[arg(long, conflicts_with = "keep_in_heat")]
    pub partial: bool,

    /// Start a table for --map, with each of the old cloud's values. It may be the file that --map names
    #[arg(long, value_name = "FILE")]
    pub write_map: Option<PathBuf>,

    #[command(flatten)]
    pub writing: Writing,

    #[command(flatten)]
    pub allowed: Allowed,

    #[command(flatten)]
    pub keeping: Keeping,

    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Debug, Args)]
#[command(mut_arg("allow", |allow| allow.requires("to")), mut_arg("keep_in_heat", |keep| keep.requires("to")))]
pub struct Check {
    /// Files, folders to search for templates and Terraform roots, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,

    /// Also report what a conversion would lose
    #[arg(long, value_enum, value_name = "TARGET")]
    pub to: Option<Target>,

    /// Write a page for planning the migration: what converts, what each option unlocks, each loss and each graph
    #[arg(long, value_name = "FILE", requires = "to")]
    pub report: Option<PathBuf>,

    /// With json or sarif, the findings are one document on standard output
    #[arg(long, value_parser = forms(&[Form::Text, Form::Json, Form::Sarif]), default_value = "text")]
    pub format: Form,

    #[command(flatten)]
    pub writing: Writing,

    #[command(flatten)]
    pub allowed: Allowed,

    #[command(flatten)]
    pub keeping: Keeping,

    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Debug, Args)]
pub struct Eval {
    /// A template, a Terraform folder or file, or - for standard input
    pub input: PathBuf,

    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Debug, Args)]
pub struct Diff {
    /// A template, a Terraform folder or file, or - for standard input
    pub a: PathBuf,

    /// The one to compare it with
    pub b: PathBuf,

    /// A Heat environment for B, which then takes no file from -e or --var-file
    #[arg(long = "b-environment", value_name = "FILE")]
    pub b_environments: Vec<PathBuf>,

    /// Values for B, which then takes no file from -e or --var-file
    #[arg(long = "b-var-file", value_name = "FILE")]
    pub b_value_files: Vec<PathBuf>,

    #[command(flatten)]
    pub allowed: Allowed,

    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Debug, Args)]
pub struct Graph {
    /// A template, a Terraform folder, or - for standard input
    pub input: PathBuf,

    /// What to print
    #[arg(long, value_parser = forms(&[Form::Dot, Form::Mermaid, Form::Svg, Form::Json]), default_value = "dot")]
    pub format: Form,

    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Debug, Args)]
pub struct Types {
    /// A type, such as OS::Nova::Server or HuaweiCloud.VPC.Subnet, whose properties and attributes to list
    #[arg(value_name = "TYPE")]
    pub name: Option<String>,
}

/// What `--format` can say. Each command takes some of these, and clap needs one type for them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Form {
    Text,
    Json,
    Dot,
    Mermaid,
    Svg,
    Sarif,
}

/// How diagnostics and failures are given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
}

impl Arguments {
    pub fn format(&self) -> Format {
        if self.format == Form::Json { Format::Json } else { Format::Text }
    }
}

fn forms(taken: &[Form]) -> impl TypedValueParser<Value = Form> + use<> {
    PossibleValuesParser::new(taken.iter().filter_map(Form::to_possible_value))
        .try_map(|name| Form::from_str(&name, false))
}
