//! Standard output for results, standard error for all else.

use std::io::{self, ErrorKind, Write};

use anstream::AutoStream;
use anyhow::{Context, ensure};

use super::arguments::Format;
use super::draw;

/// A reader that has seen enough, such as `head`, is no failure.
pub fn result(text: &str) -> anyhow::Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

pub fn document(json: &serde_json::Value) -> anyhow::Result<()> {
    result(&format!("{json:#}\n"))
}

/// Colours are dropped unless standard error is a terminal.
pub fn tell(text: &str) {
    // Without a buffer, each stretch between two colours would be a write of its own.
    let mut shown = AutoStream::new(Vec::new(), AutoStream::choice(&io::stderr()));
    // There is nowhere left to report a failure of standard error.
    let _ = shown.write_all(text.as_bytes()).and_then(|()| io::stderr().write_all(&shown.into_inner()));
}

/// Ends the line of a question. `None` stands for the end of input.
pub fn require_yes(answer: Option<String>) -> anyhow::Result<()> {
    tell("\n");
    let answer = answer.context("nothing was changed, since nobody answered; pass `--auto-approve` in scripts")?;
    ensure!(answer.trim() == "yes", "nothing was changed, since the answer was not `yes`");
    Ok(())
}

pub fn failure(error: &anyhow::Error, format: Format) {
    let message = format!("{error:#}");
    if format == Format::Text || document(&serde_json::json!({ "ok": false, "error": message })).is_err() {
        tell(&draw::failure(&message));
    }
}
