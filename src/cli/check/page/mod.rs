//! The page of `check --report`. It has no script and loads nothing, so it can be mailed or archived.

mod overview;
mod template;

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::Checked;
use super::obstacles::obstacles;
use super::prospect::{Prospect, Verdict};
use crate::cli::arguments::Target;
use crate::cli::draw::printable;
use crate::cli::stage;

const STYLE: &str = include_str!("style.css");
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";
/// How every page starts, which tells an earlier report from a file of the user's.
const START: &str = "<!DOCTYPE html><!-- stackport report -->";

const VERDICTS: [Verdict; 5] =
    [Verdict::Converts, Verdict::NeedsStandIns, Verdict::NeedsHeat, Verdict::NeedsEdits, Verdict::Invalid];

pub struct Page<'a> {
    pub inputs: &'a [PathBuf],
    pub target: Target,
    /// The options that were given, as a command would have them.
    pub accepted: Vec<String>,
    pub checked: &'a [Checked],
    /// One for each that was checked.
    pub prospects: &'a [Prospect],
}

impl Page<'_> {
    /// Replaces an earlier report in one step.
    pub fn write(&self, path: &Path) -> anyhow::Result<()> {
        stage::replace_file(path, self.markup().0.as_bytes())
    }

    fn markup(&self) -> Markup {
        let inputs: Vec<_> = self.inputs.iter().map(|input| printable(&input.to_string_lossy())).collect();
        let title = format!("{} to {}", inputs.join(", "), target_name(self.target));
        html! {
            (DOCTYPE) (PreEscaped(START.trim_start_matches(DOCTYPE.0)))
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    title { (title) }
                    style { (PreEscaped(STYLE)) }
                }
                body {
                    header {
                        p.kicker { "Migration report · stackport " (env!("CARGO_PKG_VERSION")) }
                        h1 { (title) }
                        @if !self.accepted.is_empty() {
                            p { "Checked with " code { (self.accepted.join(" ")) } "." }
                        }
                    }
                    (overview::totals(self.prospects))
                    (overview::unlocks(self))
                    (overview::without_stand_in(self, &obstacles(self.checked)))
                    (self.templates())
                }
            }
        }
    }

    fn templates(&self) -> Markup {
        html! {
            section #templates {
                h2 { "Templates" }
                @for verdict in VERDICTS {
                    @let members: Vec<_> = self.entries().filter(|(.., it)| it.verdict == verdict).collect();
                    @if !members.is_empty() {
                        h3 id=(class(verdict)) class=(class(verdict)) { (label(verdict)) " (" (members.len()) ")" }
                        @if verdict == Verdict::Invalid {
                            p.faint { (prose("A template that relies on a `resource_registry` needs `-e` with its environment.")) }
                        }
                        @for (place, checked, prospect) in members { (template::section(place, checked, prospect)) }
                    }
                }
            }
        }
    }

    fn entries(&self) -> impl Iterator<Item = (usize, &Checked, &Prospect)> {
        self.checked.iter().zip(self.prospects).enumerate().map(|(place, (checked, it))| (place, checked, it))
    }
}

/// Keeps a slip such as `check --report a.yaml b.yaml` from costing a template.
pub fn refuse_foreign_file(path: &Path) -> anyhow::Result<()> {
    let shown = path.display();
    match path.symlink_metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        found => ensure!(found?.is_file(), "{shown} is not a regular file; name another for `--report`"),
    }
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(START.len() as u64).read_to_end(&mut start));
    read.with_context(|| format!("cannot read {shown}"))?;
    ensure!(
        start.is_empty() || start == START.as_bytes(),
        "{shown} exists and is not an earlier report; remove it, or name another file for `--report`"
    );
    Ok(())
}

fn target_name(target: Target) -> &'static str {
    match target {
        Target::Terraform => "Terraform",
        Target::Hot => "Heat",
        Target::Tosca => "TOSCA",
        Target::Graph => "a graph",
    }
}

fn class(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Converts => "converts",
        Verdict::NeedsStandIns => "allow",
        Verdict::NeedsHeat => "heat",
        Verdict::NeedsEdits => "edits",
        Verdict::Invalid => "invalid",
    }
}

fn label(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Converts => "Convert now",
        Verdict::NeedsStandIns => "Convert with --allow",
        Verdict::NeedsHeat => "Convert with --keep-in-heat",
        Verdict::NeedsEdits => "Need edits",
        Verdict::Invalid => "Have mistakes",
    }
}

/// A message, with what it puts between backticks as code.
fn prose(text: &str) -> Markup {
    let text = printable(text);
    let is_paired = text.matches('`').count().is_multiple_of(2);
    html! {
        @if is_paired {
            @for (place, part) in text.split('`').enumerate() {
                @if place % 2 == 1 { code { (part) } } @else { (part) }
            }
        } @else { (text) }
    }
}
