//! `stackport types`.

use anyhow::anyhow;
use serde_json::json;
use stackport::diagnostics::nearest;
use stackport::lowering::coverage::{Coverage, Fate, Part, Parts};
use stackport::{hot, tosca};

use super::arguments::{Format, Types};
use super::{Outcome, console};

const LOSS: &str = "not converted";

pub fn run(arguments: &Types, format: Format) -> anyhow::Result<Outcome> {
    match &arguments.name {
        None => show_all(format)?,
        Some(name) => show_one(find(name).ok_or_else(|| unknown(name))?, format)?,
    }
    Ok(Outcome::Done)
}

fn all() -> Vec<Coverage> {
    hot::lower::coverage::all().into_iter().chain(tosca::lower::coverage::all()).collect()
}

fn find(name: &str) -> Option<(Coverage, Parts)> {
    use {hot::lower::coverage as of_heat, tosca::lower::coverage as of_aos};
    match tosca::template::unprefixed(name) {
        Some(name) => tosca::schema::element_type(name).map(|ty| (of_aos::of(ty), of_aos::parts(ty))),
        None => hot::schema::resource_type(name).map(|ty| (of_heat::of(ty), of_heat::parts(ty))),
    }
}

fn unknown(name: &str) -> anyhow::Error {
    let all = all();
    let names = || all.iter().map(|ty| ty.name.as_str());
    let endings = ["::", "."].map(|separator| format!("{separator}{}", name.to_lowercase()));
    let mut meant: Vec<&str> =
        names().filter(|whole| endings.iter().any(|ending| whole.to_lowercase().ends_with(ending))).collect();
    if meant.is_empty() {
        meant.extend(nearest(name, names()));
    }
    match meant.as_slice() {
        [] => anyhow!("there is no type `{name}`; `stackport types` lists all that there are"),
        _ => anyhow!("there is no type `{name}`; did you mean `{}`?", meant.join("` or `")),
    }
}

fn show_all(format: Format) -> anyhow::Result<()> {
    let all = all();
    if format == Format::Json {
        return console::document(&json!({ "ok": true, "types": all }));
    }
    let rows: Vec<_> = all.iter().map(|each| (each.name.as_str(), becomes(each))).collect();
    let stood_in = all.iter().filter(|each| each.stand_in.is_some()).count();
    let converted = all.iter().filter(|each| each.becomes.is_some() && each.stand_in.is_none()).count();
    let total = format!("{converted} of {} types convert, and {stood_in} more have a stand-in.", all.len());
    console::result(&format!("{}\n{total}\n", columns("", &rows)))
}

fn show_one((coverage, parts): (Coverage, Parts), format: Format) -> anyhow::Result<()> {
    if format == Format::Json {
        return console::document(&json!({
            "ok": true,
            "type": coverage.name,
            "becomes": coverage.becomes,
            "converted_as": coverage.converted_as,
            "stand_in": coverage.stand_in,
            "properties": parts.properties,
            "attributes": parts.attributes,
        }));
    }
    let sections = section("Properties", &parts.properties) + &section("Attributes", &parts.attributes);
    console::result(&format!("{}: {}\n{sections}", coverage.name, becomes(&coverage)))
}

fn becomes(coverage: &Coverage) -> String {
    let becomes = coverage.becomes.unwrap_or(LOSS);
    match (coverage.converted_as, coverage.stand_in) {
        (Some(successor), _) => format!("{becomes}, as {successor}"),
        (None, Some(stand_in)) => format!("with --allow {stand_in}: {becomes}"),
        (None, None) => becomes.to_owned(),
    }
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
