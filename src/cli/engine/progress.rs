//! Events as they happen: a live line on a terminal, plain lines in a log, or JSON lines.

use std::cell::RefCell;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use stackport::engine::events::{Event, Timed};
use stackport::maps::IndexSet;

use crate::cli::arguments::Format;
use crate::cli::{console, draw};

pub struct Progress {
    format: Format,
    /// Hidden unless standard error is a terminal.
    bar: ProgressBar,
    in_flight: RefCell<IndexSet<String>>,
}

impl Progress {
    pub fn new(format: Format) -> Self {
        let target = if format == Format::Text { ProgressDrawTarget::stderr() } else { ProgressDrawTarget::hidden() };
        let style = ProgressStyle::with_template("{spinner} {pos}/{len} {elapsed} {wide_msg}");
        let bar = ProgressBar::with_draw_target(None, target)
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        Self { format, bar, in_flight: RefCell::default() }
    }

    pub fn show(&self, timed: &Timed) {
        if self.format == Format::Json {
            // An apply goes on when nobody listens any more.
            let _ = serde_json::to_string(timed).map(|json| console::result(&(json + "\n")));
            return;
        }
        let is_live = !self.bar.is_hidden();
        if is_live {
            self.follow(&timed.event);
        }
        match timed.event {
            Event::Start { .. } | Event::End { ok: true, added: 0, updated: 0, deleted: 0, .. } => {}
            Event::Begin { .. } if is_live => {}
            _ => self.bar.suspend(|| console::tell(&(draw::printable(&describe(&timed.event)) + "\n"))),
        }
    }

    fn follow(&self, event: &Event) {
        let mut in_flight = self.in_flight.borrow_mut();
        match event {
            Event::Start { steps, .. } => {
                self.bar.set_length(*steps as u64);
                self.bar.enable_steady_tick(Duration::from_millis(200));
            }
            Event::Begin { address, .. } => drop(in_flight.insert(draw::printable(address))),
            Event::Done { address, .. } | Event::Failed { address, .. } => {
                in_flight.shift_remove(&draw::printable(address));
                self.bar.inc(1);
            }
            Event::Output { .. } | Event::Skipped { .. } => {}
            Event::End { .. } => return self.bar.finish_and_clear(),
        }
        self.bar.set_message(in_flight.iter().map(String::as_str).collect::<Vec<_>>().join(", "));
    }
}

pub fn describe(event: &Event) -> String {
    match event {
        Event::Start { command, steps, .. } => format!("{command}: {}", draw::counted(*steps, "step", "steps")),
        Event::Begin { address, operation } => {
            let [_, doing, _] = operation.words();
            format!("{address}: {doing}")
        }
        Event::Output { address, provisioner, line } => {
            // Colours would show as their codes.
            format!("{address} ({provisioner}): {}", anstream::adapter::strip_str(&line.replace('\t', "    ")))
        }
        Event::Done { address, operation, seconds, id } => {
            let ([.., done], id) = (operation.words(), id.as_ref().map(|id| format!(" (id {id})")));
            format!("{address}: {done} in {seconds:.1} s{}", id.unwrap_or_default())
        }
        Event::Failed { address, operation, seconds, cause } => {
            let [verb, ..] = operation.words();
            format!("{address}: failed to {verb} after {seconds:.1} s: {cause}")
        }
        Event::Skipped { address, operation } => {
            let [.., done] = operation.words();
            format!("{address}: not {done}")
        }
        Event::End { ok, added, updated, deleted, failed, skipped } => {
            let done = format!("{added} added, {updated} updated, {deleted} deleted");
            if *ok {
                format!("Done: {done}.")
            } else {
                format!("Not finished: {done}, {failed} failed, {skipped} not begun.")
            }
        }
    }
}
