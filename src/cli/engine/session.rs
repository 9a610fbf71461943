//! One run of the engine, from the lock to the last line.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::Context;
use futures_util::future::{Either, select};
use serde_json::json;
use stackport::diagnostics::{Code, Diagnostic, Diagnostics, Span};
use stackport::engine::events::Operation;
use stackport::engine::state::{Step, Store};
use stackport::engine::{Engine, Goal, Plan, Setup, Wish};
use stackport::pipeline::Report;
use stackport::terraform::Outside;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::Notify;

use super::arguments::Running;
use super::progress::Progress;
use super::project::{self, Project};
use super::show;
use crate::cli::arguments::Format;
use crate::cli::{Outcome, console, draw, json};

pub enum Course {
    Show(Wish),
    /// Applies after a yes.
    Ask(Wish),
    Apply(Wish),
}

pub struct Session {
    format: Format,
    report: Report,
    /// What the last JSON value holds beside `ok` and the diagnostics.
    result: serde_json::Map<String, serde_json::Value>,
}

impl Session {
    pub fn run(running: &Running, format: Format, course: Course) -> anyhow::Result<Outcome> {
        let is_stream = !matches!(course, Course::Show(_));
        let mut session = Self { format, report: Report::new(Default::default(), []), result: Default::default() };
        if let Err(error) = session.start(running, course) {
            session.tell([Diagnostic::error(Code::NotRun, Span::NONE, format!("{error:#}"))]);
        }
        let ok = !session.report.blocks();
        if format == Format::Json {
            let mut last = if is_stream { json!({ "event": "result", "ok": ok }) } else { json!({ "ok": ok }) };
            session.result.insert("diagnostics".to_owned(), json::diagnostics(&session.report));
            last.as_object_mut().into_iter().for_each(|last| last.append(&mut session.result));
            if is_stream { console::result(&format!("{last}\n"))? } else { console::document(&last)? }
        }
        Ok(if ok { Outcome::Done } else { Outcome::Refused })
    }

    /// Shows what is new at once, since a run may take long. A person sees it also when a program reads the result.
    fn tell(&mut self, found: impl IntoIterator<Item = Diagnostic>) {
        let known: HashSet<_> = self.report.diagnostics.iter().collect();
        let mut new: Vec<_> = found.into_iter().filter(|found| !known.contains(found)).collect();
        new.sort_by_key(|found| (found.blocks(), found.span));
        console::tell(&show::diagnostics(&new, &self.report.sources));
        self.report.diagnostics.extend(new);
    }

    fn start(&mut self, running: &Running, course: Course) -> anyhow::Result<()> {
        let project;
        (self.report, project) = project::load(running)?;
        console::tell(&draw::report(&self.report));
        let Some(Project { stack, files, folder, state }) = project else { return Ok(()) };
        let operation = if matches!(course, Course::Show(_)) { "OperationTypePlan" } else { "OperationTypeApply" };
        let Ok(mut store) = Store::open(&state, operation).map_err(|error| self.tell([error.diagnostic(&state)]))
        else {
            return Ok(());
        };
        self.tell(store.in_doubt().map(in_doubt));

        let plugin_dirs = running.plugin_dirs.iter().map(std::path::absolute).collect::<Result<_, _>>()?;
        let setup = Setup { folder, plugin_dirs, parallelism: running.parallelism };
        let (outside, mut found) = (Outside::of(&stack, &*files), Diagnostics::default());
        let engine = Engine::new(&stack, store.state(), &outside, setup, &mut found);
        self.tell(found);
        let Some(engine) = engine else { return Ok(()) };

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let result = runtime.block_on(async {
            let stopped = Notify::new();
            let signals = Box::pin(heed_signals(&engine, &stopped));
            let work = Box::pin(self.follow(course, &engine, &mut store, &stopped));
            let (Either::Left((result, _)) | Either::Right((result, _))) = select(signals, work).await;
            engine.close().await;
            result
        });
        // A thread may still wait for the answer to the question.
        runtime.shutdown_background();
        result
    }

    async fn follow(
        &mut self,
        course: Course,
        engine: &Engine<'_>,
        store: &mut Store,
        stopped: &Notify,
    ) -> anyhow::Result<()> {
        let (Course::Show(wish) | Course::Ask(wish) | Course::Apply(wish)) = &course;
        let mut found = Diagnostics::default();
        let plan = engine.plan(store.state(), wish.clone(), &mut found).await;
        self.tell(found);
        let Some(plan) = plan else { return Ok(()) };
        let explanation = engine.explain(&plan);
        let page = show::Page::new(&explanation, plan.goal(), &self.report.sources);
        match (self.format, &course) {
            (Format::Text, _) => console::result(&page.text())?,
            (Format::Json, Course::Show(_)) => self.result = page.json(),
            (Format::Json, _) => {
                let line: serde_json::Map<_, _> =
                    [("event".to_owned(), json!("plan"))].into_iter().chain(page.json()).collect();
                console::result(&format!("{}\n", json!(line)))?;
            }
        }
        let must_ask = explanation.has_changes();
        drop(explanation);
        match course {
            Course::Show(_) => return Ok(()),
            Course::Ask(_) if must_ask => ask(plan.goal(), store.path(), stopped).await?,
            Course::Ask(_) | Course::Apply(_) => {}
        }
        self.apply(plan, engine, store).await
    }

    async fn apply(&mut self, plan: Plan, engine: &Engine<'_>, store: &mut Store) -> anyhow::Result<()> {
        let (progress, mut found) = (Progress::new(self.format), Diagnostics::default());
        let is_done = engine.apply(plan, store, &|event| progress.show(event), &mut found).await;
        self.tell(found);
        let outputs = super::outputs(store.state()).map(|(name, value)| (name, engine.concealed(value)));
        match self.format {
            _ if !is_done => {}
            Format::Text if store.state().outputs.is_empty() => {}
            Format::Text => console::result(&format!("\n{}", show::outputs(outputs)))?,
            Format::Json => {
                let values = outputs.map(|(name, value)| (name.to_owned(), show::value_json(&value)));
                self.result.insert("outputs".to_owned(), values.collect());
            }
        }
        Ok(())
    }
}

fn in_doubt(Step { operation, object }: &Step) -> Diagnostic {
    let [_, doing, _] = operation.words();
    let cause = format!("the last run was cut short while it was {doing} `{object}`");
    Diagnostic::warning(Code::State, Span::NONE, cause).cure(match operation {
        Operation::Add => "it may exist unrecorded: if so, delete it or `import` it",
        _ => "nothing needs doing: this plan looks at it anew",
    })
}

async fn ask(goal: Goal, state: &Path, stopped: &Notify) -> anyhow::Result<()> {
    let question = if goal == Goal::Destroy { "Delete all this" } else { "Make these changes" };
    console::tell(&format!("\n{question}, in the stack of {}? Only `yes` goes ahead: ", state.display()));
    let line = tokio::task::spawn_blocking(|| std::io::stdin().lines().next());
    let answer = match select(line, Box::pin(stopped.notified())).await {
        Either::Left((line, _)) => line?.unwrap_or_else(|| Err(ErrorKind::UnexpectedEof.into())),
        Either::Right(_) => Ok(String::new()),
    };
    console::tell("\n");
    let answer = answer.ok().context("nothing was changed, since nobody answered; pass `--auto-approve` in scripts")?;
    anyhow::ensure!(answer.trim() == "yes", "nothing was changed, since the answer was not `yes`");
    Ok(())
}

/// Ends only when the run is to end at once. The journal then names the steps in flight.
async fn heed_signals(engine: &Engine<'_>, stopped: &Notify) -> anyhow::Result<()> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let mut next = async || drop(select(Box::pin(interrupt.recv()), Box::pin(terminate.recv())).await);
    next().await;
    engine.stop();
    stopped.notify_one();
    console::tell("\nStopping once the steps in flight have ended. Press Ctrl-C again to give them up.\n");
    next().await;
    console::tell("\nAsking the providers to give up. Press Ctrl-C again to end at once.\n");
    let abandon = async {
        engine.abandon().await;
        std::future::pending::<()>().await;
    };
    select(Box::pin(abandon), Box::pin(next())).await;
    Err(anyhow::anyhow!("ended at once; the next run names the steps that were in flight"))
}
