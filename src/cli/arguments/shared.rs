//! The groups of options that several commands take.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use clap::builder::{NonEmptyStringValueParser, PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Args, CommandFactory, ValueEnum};
use stackport::diagnostics::StandIn;
use stackport::hot::read::version::VERSIONS;
use stackport::hot::template::Version;
use stackport::{cloud, pipeline};

use super::Arguments;
use crate::cli::input;

#[derive(Debug, Args)]
pub struct Writing {
    /// With --to hot, the heat_template_version to write [default: the oldest that suffices]
    #[arg(long, value_name = "VERSION", value_parser = hot_versions(), requires = "to")]
    hot_version: Option<Version>,

    /// With --to terraform, the service whose limits to keep to. The result includes a zip to upload
    #[arg(long = "target", value_enum, value_name = "SERVICE", requires = "to")]
    service: Option<Service>,

    /// The cloud to move to [default: the only one that the target has, else the input's own]
    #[arg(long, value_enum, requires = "to")]
    cloud: Option<Cloud>,

    /// A table of the new cloud's images, flavors, zones and the like
    #[arg(long, value_name = "FILE", requires = "to")]
    map: Option<PathBuf>,
}

#[derive(Debug, Default, Args)]
pub struct Allowed {
    /// Accept a kind of loss, and use its stand-in
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = stand_in_names())]
    allow: Vec<String>,
}

#[derive(Debug, Default, Args)]
pub struct Keeping {
    /// Leave what cannot be converted in a Heat stack that the result manages, so that nothing is lost
    #[arg(long, conflicts_with = "cloud")]
    pub keep_in_heat: bool,
}

#[derive(Debug, Default, Args)]
#[command(next_help_heading = "Reading")]
pub struct Reading {
    /// A Heat environment file. Later ones win
    #[arg(short, long = "environment", value_name = "FILE")]
    pub environments: Vec<PathBuf>,

    /// A parameter's or a variable's value, which wins over files
    #[arg(short = 'P', long = "parameter", value_name = "NAME=VALUE", value_parser = Assignment)]
    pub parameters: Vec<(String, String)>,

    /// Values, which win over environments: a YAML or JSON map for Heat and AOS, a .tfvars file for Terraform, JSON for a graph
    #[arg(long = "var-file", value_name = "FILE")]
    pub value_files: Vec<PathBuf>,

    /// The stack's name, which is part of generated names [default: the template's file stem]
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    pub stack_name: Option<String>,

    /// The folder whose files a template may name [default: its Git work tree, else its own folder]
    #[arg(long, value_name = "DIR")]
    pub root: Option<PathBuf>,

    /// The input's dialect [default: recognised from the content]
    #[arg(long, value_enum, value_name = "DIALECT")]
    pub from: Option<Dialect>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Target {
    Terraform,
    Hot,
    Tosca,
    Graph,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Service {
    /// Huawei's Resource Formation Service
    Rfs,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Cloud {
    Openstack,
    Huawei,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Dialect {
    Hot,
    Terraform,
    Tosca,
    Graph,
}

const EVERY_STAND_IN: &str = "all";

impl From<Cloud> for cloud::Cloud {
    fn from(cloud: Cloud) -> Self {
        match cloud {
            Cloud::Openstack => Self::OpenStack,
            Cloud::Huawei => Self::Huawei,
        }
    }
}

impl Writing {
    pub fn map(&self) -> Option<&Path> {
        self.map.as_deref()
    }

    /// Ends the program as wrong usage if the options do not fit the target.
    pub fn change(&self, target: Target, writes_map: bool) -> anyhow::Result<pipeline::Move> {
        let to = self.cloud.map(cloud::Cloud::from);
        let refuse = |message| Arguments::command().error(ErrorKind::ArgumentConflict, message).exit();
        match (self.target(target).cloud(), to) {
            _ if self.service.is_some() && !matches!(target, Target::Terraform) => {
                refuse("RFS runs Terraform; use `--to terraform`, or leave out `--target`")
            }
            (Some(own), Some(to)) if own != to => {
                refuse("this target has no such cloud; leave out `--cloud`, or use `--to terraform`")
            }
            (None, None) if writes_map || self.map.is_some() => refuse("a map is for a change of cloud; add `--cloud`"),
            _ => Ok(pipeline::Move { to, map: self.map().map(input::document).transpose()? }),
        }
    }

    pub fn target(&self, target: Target) -> pipeline::Target {
        match target {
            Target::Terraform if self.service.is_some() => pipeline::Target::Rfs,
            Target::Terraform => pipeline::Target::Terraform,
            Target::Tosca => pipeline::Target::Tosca,
            Target::Hot => pipeline::Target::Hot(self.hot_version),
            Target::Graph => pipeline::Target::Graph,
        }
    }
}

fn hot_versions() -> impl TypedValueParser<Value = Version> {
    let spellings = VERSIONS.map(|(_, date, name)| PossibleValue::new(date).alias(name));
    PossibleValuesParser::new(spellings).try_map(|written| {
        let found = VERSIONS.into_iter().find(|(_, date, name)| written == *date || written == *name);
        found.map(|(version, ..)| version).ok_or("Heat has no such version")
    })
}

impl Allowed {
    pub fn stand_ins(&self) -> Vec<StandIn> {
        let is_named =
            |stand_in: &StandIn| self.allow.iter().any(|name| name == EVERY_STAND_IN || name == stand_in.name());
        StandIn::ALL.into_iter().filter(is_named).collect()
    }

    pub fn as_typed(&self) -> Vec<String> {
        self.allow.iter().map(|name| format!("--allow {name}")).collect()
    }
}

impl Keeping {
    /// Ends the program as wrong usage if the option does not fit the target.
    pub fn on_refusal(&self, target: pipeline::Target) -> pipeline::OnRefusal {
        if self.keep_in_heat && !target.can_keep_in_heat() {
            let message = "this target cannot hold a Heat stack; use `--to terraform`, or leave out `--keep-in-heat`";
            Arguments::command().error(ErrorKind::ArgumentConflict, message).exit();
        }
        if self.keep_in_heat { pipeline::OnRefusal::KeepInHeat } else { pipeline::OnRefusal::Nothing }
    }
}

fn stand_in_names() -> PossibleValuesParser {
    let each = StandIn::ALL.into_iter().map(|stand_in| PossibleValue::new(stand_in.name()).help(stand_in.effect()));
    PossibleValuesParser::new(each.chain([PossibleValue::new(EVERY_STAND_IN).help("all of these")]))
}

/// Parses `NAME=VALUE`. Clap's own message would quote the argument, which may be a secret.
#[derive(Clone)]
pub struct Assignment;

impl TypedValueParser for Assignment {
    type Value = (String, String);

    fn parse_ref(
        &self,
        command: &clap::Command,
        _: Option<&clap::Arg>,
        text: &OsStr,
    ) -> Result<Self::Value, clap::Error> {
        match text.to_str().and_then(|text| text.split_once('=')) {
            Some((name, value)) if !name.is_empty() => Ok((name.to_owned(), value.to_owned())),
            _ => Err(command.clone().error(ErrorKind::InvalidValue, "`-P` takes NAME=VALUE, in UTF-8")),
        }
    }
}
