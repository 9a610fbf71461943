//! `stackport convert`.

use std::path::Path;

use anyhow::{anyhow, ensure};
use serde_json::json;
use stackport::model::Sensitivity;
use stackport::pipeline::{self, Conversion, OnRefusal, Options, Report};
use stackport::terraform::{Configuration, Role};

use super::arguments::{Convert, Format, Target};
use super::folder::{self, Existing, Written};
use super::input::{Opened, Setting};
use super::{Outcome, console, draw, json, stage, upload};

/// Where the result went.
enum Delivery<'a> {
    Nowhere,
    Printed(String),
    Folder(&'a Path, Written),
}

pub fn run(arguments: &Convert, format: Format) -> anyhow::Result<Outcome> {
    let change = arguments.writing.change(arguments.to, arguments.write_map.is_some())?;
    let target = arguments.writing.target(arguments.to);
    let on_refusal = if arguments.partial { OnRefusal::Partial } else { arguments.keeping.on_refusal(target) };
    let Opened { request, disk, stack_name } = Setting::load(&arguments.reading)?.open(&arguments.input)?;
    let options = Options { stack_name, allowed: arguments.allowed.stand_ins(), on_refusal };
    let Conversion { report, configuration, map } = pipeline::convert(&request, &*disk, target, &change, &options);
    if let Some((path, text)) = arguments.write_map.as_ref().zip(map) {
        write_map(path, &text, arguments)?;
    }

    let delivery = match (configuration, &arguments.output) {
        (None, _) => Delivery::Nowhere,
        (Some(configuration), None) => Delivery::Printed(one_file(&configuration)?),
        (Some(configuration), Some(output)) => {
            let existing = if arguments.force { Existing::Replace } else { Existing::Keep };
            let is_uploaded = target == pipeline::Target::Rfs && !report.blocks();
            let zip = is_uploaded.then(|| upload::zip(&configuration)).transpose()?;
            let archive = zip.as_deref().map(|bytes| (upload::FILE_NAME, bytes));
            let mut written = folder::write(output, &configuration, archive, existing)?;
            written.foreign.retain(|_| matches!(arguments.to, Target::Terraform));
            Delivery::Folder(output, written)
        }
    };
    let outcome =
        if report.blocks() || matches!(delivery, Delivery::Nowhere) { Outcome::Refused } else { Outcome::Done };
    match format {
        Format::Text => show_text(&report, &delivery)?,
        Format::Json => show_json(&report, &delivery, outcome)?,
    }
    Ok(outcome)
}

/// A map that was read loses no entry, so it may be replaced.
fn write_map(path: &Path, text: &str, arguments: &Convert) -> anyhow::Result<()> {
    let may_replace = arguments.force || arguments.writing.map() == Some(path);
    ensure!(
        may_replace || !path.exists(),
        "{0} exists; add to it with `--map {0}`, or name another file",
        path.display()
    );
    stage::replace_file(path, text.as_bytes())
}

fn one_file(configuration: &Configuration) -> anyhow::Result<String> {
    let too_many =
        |needs: &str| anyhow!("the result does not fit one file, since {needs}; write it to a folder with `-o DIR`");
    if let Some(copy) = configuration.copies.first() {
        return Err(too_many(&format!("it needs {}", copy.path)));
    }
    let mut parts = Vec::new();
    for file in &configuration.files {
        let needs = match file.role {
            Role::Root => {
                parts.push(file.content.as_str());
                continue;
            }
            Role::Module => "it has modules".to_owned(),
            Role::Embedded => format!("it reads {}", file.path),
            Role::Values(Sensitivity::Plain) => format!("the given values go to {}", file.path),
            Role::Values(Sensitivity::Secret) => {
                "a secret value goes only to a file that others cannot read".to_owned()
            }
        };
        return Err(too_many(&needs));
    }
    Ok(parts.join("\n"))
}

fn show_text(report: &Report, delivery: &Delivery) -> anyhow::Result<()> {
    console::tell(&draw::report(report));
    let tally = draw::tally(report.diagnostics.iter()).map(|tally| format!(" ({tally})")).unwrap_or_default();
    match delivery {
        Delivery::Nowhere => console::tell(&format!("Nothing was written{tally}.\n")),
        Delivery::Printed(text) => console::result(text)?,
        Delivery::Folder(output, written) => {
            let shown = |name: &str| draw::printable(&output.join(name).display().to_string());
            for name in &written.foreign {
                let message = format!("{} is not part of this conversion, but Terraform will load it", shown(name));
                console::tell(&draw::warning(&message));
            }
            for name in &written.removed {
                console::tell(&format!("Removed {}, left from an earlier conversion.\n", shown(name)));
            }
            let files = draw::counted(written.files.len(), "file", "files");
            console::tell(&format!("Wrote {files} to {}{tally}.\n", output.display()));
            if report.blocks() {
                console::tell("The result is partial: it cannot be deployed until each `unconverted` is gone.\n");
            }
        }
    }
    Ok(())
}

fn show_json(report: &Report, delivery: &Delivery, outcome: Outcome) -> anyhow::Result<()> {
    let (text, written) = match delivery {
        Delivery::Nowhere => (None, None),
        Delivery::Printed(text) => (Some(text), None),
        Delivery::Folder(_, written) => (None, Some(written)),
    };
    console::document(&json!({
        "ok": outcome == Outcome::Done,
        "diagnostics": json::diagnostics(report),
        "text": text,
        "written": written,
    }))
}
