//! `stackport explain`.

use anyhow::anyhow;
use clap::Args;
use serde_json::{Value, json};
use stackport::diagnostics::{Code, StandIn, nearest};

use super::arguments::Format;
use super::{Outcome, console};

const WIDTH: usize = 80;

#[derive(Debug, Args)]
pub struct Explain {
    /// What a message has in brackets, such as unknown-property [default: list all]
    code: Option<String>,
}

pub fn run(arguments: &Explain, format: Format) -> anyhow::Result<Outcome> {
    let chosen = arguments.code.as_deref().map(find).transpose()?;
    match (chosen, format) {
        (_, Format::Json) => {
            let codes = chosen.as_ref().map_or(Code::ALL, std::slice::from_ref);
            console::document(&json!({ "ok": true, "codes": codes.iter().map(document).collect::<Value>() }))?;
        }
        (Some(code), Format::Text) => {
            let text = format!("{}: {}\n\n{}\n", code.name(), code.meaning(), code.advice());
            console::result(&textwrap::fill(&text, textwrap::Options::new(WIDTH).break_words(false)))?;
        }
        (None, Format::Text) => {
            let width = Code::ALL.iter().map(|code| code.name().len()).max().unwrap_or_default();
            let line = |code: &Code| format!("{:width$}  {}\n", code.name(), code.meaning());
            console::result(&Code::ALL.iter().map(line).collect::<String>())?;
        }
    }
    Ok(Outcome::Done)
}

/// Takes it also as it is pasted from a message: `error[unknown-property]:`.
fn find(typed: &str) -> anyhow::Result<Code> {
    let name = typed.split(['[', ']']).nth(1).unwrap_or(typed).trim().to_lowercase().replace('_', "-");
    Code::ALL.iter().copied().find(|code| code.name() == name).ok_or_else(|| {
        if let Some(stand_in) = StandIn::ALL.into_iter().find(|stand_in| stand_in.name() == name) {
            return anyhow!("`{name}` is no code, but a stand-in: `--allow {name}` {}", stand_in.effect());
        }
        match nearest(&name, Code::ALL.iter().map(|code| code.name())) {
            Some(near) => anyhow!("there is no code `{typed}`; did you mean `{near}`?"),
            None => anyhow!("there is no code `{typed}`; `stackport explain` lists all that there are"),
        }
    })
}

fn document(code: &Code) -> Value {
    json!({ "code": code.name(), "meaning": code.meaning(), "advice": code.advice() })
}
