//! One run of the engine, from the lock to the last line.

use std::path::{Path, PathBuf};

use anyhow::{anyhow, ensure};
use futures_util::future::{Either, select};
use serde_json::{Map, Value, json};
use stackport::diagnostics::{Code, Diagnostic, Diagnostics, Span};
use stackport::engine::events::Operation;
use stackport::engine::state::{Basis, Step, Store};
use stackport::engine::{Engine, Goal, Listening, Plan, Setup, Wish};
use stackport::maps::HashSet;
use stackport::pipeline::Report;
use stackport::terraform::Outside;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::Notify;

use super::arguments::Running;
use super::progress::Progress;
use super::project::{self, Project};
use super::saved::{self, Origin, Saved};
use super::show;
use crate::cli::arguments::Format;
use crate::cli::{Outcome, console, draw, json};

pub enum Course {
    /// Shows a plan, and perhaps saves it.
    Show(Wish, Option<PathBuf>),
    /// Applies after a yes.
    Ask(Wish),
    Apply(Wish),
    /// Applies the saved plan that is the input.
    Saved,
}

/// A course with all that it needs from files.
enum Task {
    Show(Wish, Option<(PathBuf, Origin)>),
    Apply { wish: Wish, must_ask: bool },
    Saved(Basis, Box<Plan>),
}

pub struct Session {
    format: Format,
    /// Whether JSON comes as lines, and not as one document.
    is_stream: bool,
    report: Report,
    /// What the last JSON value holds beside `ok` and the diagnostics.
    result: Map<String, Value>,
}

impl Session {
    pub fn run(
        running: &Running,
        format: Format,
        course: Course,
        listening: Option<Listening>,
    ) -> anyhow::Result<Outcome> {
        let is_stream = !matches!(course, Course::Show(..));
        let mut session = Self { format, is_stream, report: Report::new(Default::default(), []), result: Map::new() };
        if let Err(error) = session.start(running, course, listening) {
            session.tell([Diagnostic::error(Code::NotRun, Span::NONE, format!("{error:#}"))]);
        }
        let ok = !session.report.blocks();
        if format == Format::Json {
            let head = [("ok", json!(ok)), ("diagnostics", json::diagnostics(&session.report))];
            let last = head.map(|(key, value)| (key.to_owned(), value)).into_iter().chain(session.result).collect();
            if is_stream { console::result(&event_line("result", last))? } else { console::document(&last.into())? }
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

    /// `None` if the report blocks.
    fn prepare(&mut self, running: &Running, course: Course) -> anyhow::Result<Option<(Project, Task)>> {
        let mut out = None;
        let ((report, project), task) = match course {
            Course::Saved => {
                let Saved { origin, basis, plan, .. } = Saved::read(&running.input)?;
                (project::restore(origin, running)?, Task::Saved(basis, Box::new(plan)))
            }
            Course::Show(wish, path) => {
                path.as_deref().map(saved::check_place).transpose()?;
                out = path;
                (project::load(running)?, Task::Show(wish, None))
            }
            Course::Ask(wish) => (project::load(running)?, Task::Apply { wish, must_ask: true }),
            Course::Apply(wish) => (project::load(running)?, Task::Apply { wish, must_ask: false }),
        };
        self.report = report;
        let Some(project) = project else { return Ok(None) };
        let task = match (task, out) {
            (Task::Show(wish, _), Some(path)) => {
                project.origin(&mut self.report)?.map(|origin| Task::Show(wish, Some((path, origin))))
            }
            (task, _) => Some(task),
        };
        Ok(task.map(|task| (project, task)))
    }

    fn start(&mut self, running: &Running, course: Course, listening: Option<Listening>) -> anyhow::Result<()> {
        let prepared = self.prepare(running, course);
        console::tell(&draw::report(&self.report));
        let Some((Project { mut stack, files, folder, state, plugin_dirs, .. }, task)) = prepared? else {
            return Ok(());
        };
        super::kept::place(&mut stack, &folder)?;
        let operation = if matches!(task, Task::Show(..)) { "OperationTypePlan" } else { "OperationTypeApply" };
        let Ok(mut store) = Store::open(&state, operation).map_err(|error| self.tell([error.diagnostic(&state)]))
        else {
            return Ok(());
        };
        self.tell(store.in_doubt().map(in_doubt));

        let setup = Setup { folder, plugin_dirs, parallelism: running.parallelism };
        let (outside, mut found) = (Outside::of(&stack, &*files), Diagnostics::default());
        let engine = Engine::new(&stack, store.state(), &outside, setup, &mut found);
        self.tell(found);
        let Some(engine) = engine.map(|engine| engine.listen(listening)) else { return Ok(()) };

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let result = runtime.block_on(async {
            let stopped = Notify::new();
            let signals = Box::pin(heed_signals(&engine, &stopped));
            let work = Box::pin(self.follow(task, &engine, &mut store, &stopped));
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
        task: Task,
        engine: &Engine<'_>,
        store: &mut Store,
        stopped: &Notify,
    ) -> anyhow::Result<()> {
        match task {
            Task::Show(wish, out) => {
                let Some((plan, _)) = self.plan(wish, engine, store).await? else { return Ok(()) };
                let Some((path, origin)) = out else { return Ok(()) };
                Saved::new(origin, store.basis()?, plan).write(&path)?;
                console::tell(&format!("Saved. Carry it out with `stackport apply {}`.\n", path.display()));
                Ok(())
            }
            Task::Apply { wish, must_ask } => {
                let Some((plan, has_changes)) = self.plan(wish, engine, store).await? else { return Ok(()) };
                if let Err(refusal) = engine.listening_for(&plan) {
                    self.tell([*refusal]);
                    return Ok(());
                }
                if must_ask && has_changes {
                    ask(plan.goal(), store.path(), stopped).await?;
                }
                self.apply(plan, engine, store).await
            }
            Task::Saved(basis, plan) => {
                let state = store.path().display();
                ensure!(basis == store.basis()?, "this plan is stale: {state} has changed since; plan again");
                self.apply(*plan, engine, store).await
            }
        }
    }

    /// Makes a plan and shows it. Gives it with whether it changes anything.
    async fn plan(&mut self, wish: Wish, engine: &Engine<'_>, store: &Store) -> anyhow::Result<Option<(Plan, bool)>> {
        let mut found = Diagnostics::default();
        let plan = engine.plan(store.state(), wish, &mut found).await;
        self.tell(found);
        let Some(plan) = plan else { return Ok(None) };
        let explanation = engine.explain(&plan);
        let page = show::Page::new(&explanation, plan.goal(), &self.report.sources);
        match self.format {
            Format::Text => console::result(&page.text())?,
            Format::Json if self.is_stream => console::result(&event_line("plan", page.json()))?,
            Format::Json => self.result = page.json(),
        }
        Ok(Some((plan, explanation.has_changes())))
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

fn event_line(name: &str, mut keys: Map<String, Value>) -> String {
    keys.shift_insert(0, "event".to_owned(), name.into());
    format!("{}\n", Value::from(keys))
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
        Either::Left((line, _)) => line?.and_then(Result::ok),
        Either::Right(_) => Some(String::new()),
    };
    console::require_yes(answer)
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
    Err(anyhow!("ended at once; the next run names the steps that were in flight"))
}
