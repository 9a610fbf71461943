//! `stackport types`.

use anyhow::anyhow;
use serde_json::json;
use stackport::diagnostics::nearest;
use stackport::hot::lower::coverage::{self, Coverage, Fate, Part};
use stackport::hot::schema::{self, ResourceType};

use super::arguments::{Format, Types};
use super::{Outcome, console};

const LOSS: &str = "not converted";

pub fn run(arguments: &Types, format: Format) -> anyhow::Result<Outcome> {
    match &arguments.name {
        None => show_all(format)?,
        Some(name) => show_one(schema::resource_type(name).ok_or_else(|| unknown(name))?, format)?,
    }
    Ok(Outcome::Done)
}

fn unknown(name: &str) -> anyhow::Error {
    let names = || schema::resource_types().map(|ty| ty.name);
    let ending = format!("::{}", name.to_lowercase());
    let mut meant: Vec<&str> = names().filter(|whole| whole.to_lowercase().ends_with(&ending)).collect();
    if meant.is_empty() {
        meant.extend(nearest(name, names()));
    }
    match meant.as_slice() {
        [] => anyhow!("Heat has no type `{name}`; `stackport types` lists all that it has"),
        _ => anyhow!("Heat has no type `{name}`; did you mean `{}`?", meant.join("` or `")),
    }
}

fn show_all(format: Format) -> anyhow::Result<()> {
    let all = coverage::all();
    if format == Format::Json {
        return console::document(&json!({ "ok": true, "types": all }));
    }
    let rows: Vec<_> = all.iter().map(|each| (each.name, becomes(each))).collect();
    let converted = all.iter().filter(|each| each.becomes.is_some()).count();
    console::result(&format!("{}\n{converted} of {} types convert.\n", columns("", &rows), all.len()))
}

fn show_one(ty: &ResourceType, format: Format) -> anyhow::Result<()> {
    let (coverage, parts) = (coverage::of(ty), coverage::parts(ty));
    if format == Format::Json {
        return console::document(&json!({
            "ok": true,
            "type": coverage.name,
            "becomes": coverage.becomes,
            "converted_as": coverage.converted_as,
            "properties": parts.properties,
            "attributes": parts.attributes,
        }));
    }
    let sections = section("Properties", &parts.properties) + &section("Attributes", &parts.attributes);
    console::result(&format!("{}: {}\n{sections}", coverage.name, becomes(&coverage)))
}

fn becomes(coverage: &Coverage) -> String {
    let becomes = coverage.becomes.unwrap_or(LOSS);
    coverage.converted_as.map_or_else(|| becomes.to_owned(), |successor| format!("{becomes}, as {successor}"))
}

fn section(title: &str, parts: &[Part]) -> String {
    let rows: Vec<_> = parts.iter().map(|part| (part.name.as_str(), describe(&part.fate))).collect();
    if rows.is_empty() { String::new() } else { format!("\n{title}\n{}", columns("  ", &rows)) }
}

fn describe(fate: &Fate) -> String {
    match fate {
        Fate::Direct(name) => name.clone(),
        Fate::Rewritten => "rewritten, where Terraform can say the same".to_owned(),
        Fate::OldSpelling(name) => format!("another spelling of {name}"),
        Fate::LeftOut(instead) => format!("left out: {instead}"),
        Fate::Loss => LOSS.to_owned(),
    }
}

fn columns(indent: &str, rows: &[(&str, String)]) -> String {
    let width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or_default();
    rows.iter().map(|(name, text)| format!("{indent}{name:width$}  {text}\n")).collect()
}
