//! Builds a stack through its providers. It sees the model alone, and no dialect.
//!
//! `program` tells what each declaration needs, and `walk` turns that into one job for each instance, which `schedule`
//! runs. `plan` and `apply` are two such walks, and differ in what they do with an instance. `state` keeps the results.

mod address;
mod adoption;
mod apply;
pub mod events;
mod machine;
mod plan;
mod plugins;
mod program;
mod provisioning;
mod schedule;
mod secrets;
mod signals;
pub mod state;
mod walk;

pub use address::{Call, InstanceAddress, Pattern};
pub use adoption::Sought;
pub use plan::{Action, Difference, Explained, Explanation, Goal, Listed, Plan, Shown, Wish};
pub use program::{all_requirements, local_state_path, requirements};
pub use signals::{BaseUrl, Listening};

use std::cell::{Cell, RefCell};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span};
use crate::eval::{Scope, Val};
use crate::model::Stack;
use crate::provider::Finder;
use plugins::Plugins;
use program::Program;
use secrets::Secrets;
use state::State;
use walk::Walk;

pub struct Setup {
    /// Absolute. Relative paths start here, and providers run here.
    pub folder: PathBuf,
    pub plugin_dirs: Vec<PathBuf>,
    /// How many instances are worked on at once.
    pub parallelism: NonZeroUsize,
}

/// Its futures need a single-threaded runtime.
pub struct Engine<'a> {
    program: Program<'a>,
    setup: Setup,
    files: &'a dyn Scope,
    plugins: Plugins,
    secrets: RefCell<Secrets>,
    is_stopping: Cell<bool>,
    abandoned: tokio::sync::Notify,
    listening: Option<Listening>,
}

impl<'a> Engine<'a> {
    /// `files` parses templates, and is asked for each file first. What it does not have comes from the disk.
    pub fn new(
        stack: &'a Stack,
        state: &State,
        files: &'a dyn Scope,
        setup: Setup,
        diagnostics: &mut Diagnostics,
    ) -> Option<Self> {
        let program = Program::new(stack, state, diagnostics)?;
        let finder = Finder { plugin_dirs: setup.plugin_dirs.clone(), root: setup.folder.clone() };
        let (secrets, is_stopping) = (RefCell::new(Secrets::given_to(stack)), Cell::new(false));
        let (plugins, abandoned) = (Plugins::new(finder, requirements(stack)), Default::default());
        Some(Self { program, setup, files, plugins, secrets, is_stopping, abandoned, listening: None })
    }

    /// Lets an apply take the signals of wait conditions. The port is open only during an apply that needs it.
    pub fn listen(self, listening: Option<Listening>) -> Self {
        Self { listening, ..self }
    }

    /// Lets the steps in flight end, and begins no more. Tells whether that was asked before.
    pub fn stop(&self) -> bool {
        self.is_stopping.replace(true)
    }

    /// Ends the provisioners in flight, and asks the providers to give up their steps.
    pub async fn abandon(&self) {
        self.abandoned.notify_waiters();
        self.plugins.interrupt().await;
    }

    /// Ends the providers.
    pub async fn close(&self) {
        self.plugins.close().await;
    }

    /// The value, marked as sensitive if it would give away a secret of this run.
    pub fn concealed(&self, value: Val) -> Val {
        let is_secret = self.secrets.borrow().is_in(&value);
        value.sensitive_if(is_secret)
    }
}

impl Walk<'_> {
    /// Evaluation cannot wait, so the providers whose functions it calls start before it.
    async fn start_functions(&self) -> Option<()> {
        let Engine { program, plugins, setup, .. } = self.engine;
        for (source, span) in program.function_sources() {
            let subject = format!("provider.{}", source.name());
            self.reporting(subject, span, async |report| plugins.make_callable(source, &setup.folder, report).await)
                .await?;
        }
        Some(())
    }

    /// Hands over what was found. A walk that is not complete always has an error.
    fn conclude_walk(&self, is_complete: bool, diagnostics: &mut Diagnostics) -> bool {
        let mut found = self.diagnostics.take();
        if !is_complete && self.engine.is_stopping.get() && !found.has_errors() {
            let stopped = Diagnostic::error(Code::Stopped, Span::NONE, "the run was stopped before its end");
            found.push(stopped.cure("run it again, and it goes on from here"));
        } else if !is_complete && !found.has_errors() {
            let stuck = Diagnostic::error(Code::Cycle, Span::NONE, "some steps wait for each other");
            found.push(stuck.cure("apply a part first, with `--target`"));
        }
        let is_sound = !found.has_errors();
        diagnostics.extend(found);
        is_sound
    }
}
