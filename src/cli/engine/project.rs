//! Finds all that a run needs: the stack, its values, its folder and its state.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use stackport::diagnostics::{Code, Diagnostic, Span};
use stackport::engine::{local_state_path, state};
use stackport::files::{Document, Files};
use stackport::lowering::StackName;
use stackport::model::{Sensitivity, Stack};
use stackport::native;
use stackport::pipeline::{self, Loaded, Move, OnRefusal, Options, Report, Request};

use super::arguments::{Running, Stored};
use super::saved::Origin;
use super::unpack::unpack;
use crate::cli::input::{self, Opened, Setting};

pub const STATE_FILE: &str = "terraform.tfstate";

pub struct Project {
    pub stack: Stack,
    pub files: Box<dyn Files>,
    /// Absolute. Relative paths start here.
    pub folder: PathBuf,
    pub state: PathBuf,
    pub plugin_dirs: Vec<PathBuf>,
    request: Request,
}

/// The project is there unless the report blocks.
pub fn load(running: &Running) -> anyhow::Result<(Report, Option<Project>)> {
    let Opened { request, disk: mut files, stack_name } = Setting::load(&running.reading)?.open(&running.input)?;
    let change =
        Move { to: running.cloud.map(Into::into), map: running.map.as_deref().map(input::document).transpose()? };
    let on_refusal = running.keeping.on_refusal(pipeline::Target::Graph);
    let options = Options { stack_name, allowed: running.allowed.stand_ins(), on_refusal };
    let Loaded { mut report, stack } = pipeline::load_runnable(&request, &*files, &change, &options);
    let Some(mut stack) = stack else { return Ok((report, None)) };
    let backend = local_state_path(&stack).map_err(|refusal| report.add([*refusal], &[]));
    let Ok(backend) = backend else { return Ok((report, None)) };

    let folder = folder_of(&running.input);
    if stack.root.home.is_some() {
        ensure_local(folder)?;
    }
    let state = match &running.state {
        Some(state) => state.clone(),
        None => usual_state(&running.input, running.reading.stack_name.as_deref(), backend)?,
    };
    for other in running.inputs_from.iter().rev() {
        report.add(take_inputs(&mut stack, other)?, &[]);
    }
    let folder = folder.canonicalize().with_context(|| format!("cannot use the folder {}", folder.display()))?;
    if let Request::Graph(request) = &request {
        let carried = native::read::carried(&request.graph);
        report.add(unpack(&stack, &carried, &folder)?, &[]);
        files = Box::new(carried.unpacked());
    }
    let plugin_dirs = absolute(&running.plugin_dirs)?;
    let project = (!report.blocks()).then_some(Project { stack, files, folder, state, plugin_dirs, request });
    Ok((report, project))
}

pub fn absolute(paths: &[PathBuf]) -> std::io::Result<Vec<PathBuf>> {
    paths.iter().map(std::path::absolute).collect()
}

/// The project of a saved plan. The user may say where its state and its plugins are now.
pub fn restore(origin: Origin, running: &Running) -> anyhow::Result<(Report, Option<Project>)> {
    let Origin { folder, state, plugin_dirs, carries_files, graph, secrets } = origin;
    let document = |text: String| Document { path: folder.join("graph.json"), bytes: text.into_bytes() };
    let (graph, secrets) = (document(graph), secrets.map(document));
    let files = native::read::carried(&graph);
    let request =
        Request::Graph(native::read::Request { graph, secrets, value_files: Vec::new(), parameters: Vec::new() });
    let stack_name = StackName { default: String::new(), given: None };
    let options = Options { stack_name, allowed: Vec::new(), on_refusal: OnRefusal::Nothing };
    let Loaded { report, stack } = pipeline::load_runnable(&request, &files, &Move::default(), &options);
    // A step may write a file that a later one reads.
    let files = if carries_files { files.unpacked() } else { Default::default() };
    let state = running.state.clone().unwrap_or(state);
    let plugin_dirs = [absolute(&running.plugin_dirs)?, plugin_dirs].concat();
    let project = |stack| Project { stack, files: Box::new(files), folder, state, plugin_dirs, request };
    Ok((report, stack.map(project)))
}

impl Project {
    /// What a saved plan needs of it. `None` if the report then blocks.
    pub fn origin(&self, report: &mut Report) -> anyhow::Result<Option<Origin>> {
        let carried =
            if let Request::Graph(own) = &self.request { Some(native::read::carried(&own.graph)) } else { None };
        let files = carried.as_ref().map_or(&*self.files, |carried| carried);
        let written = pipeline::to_graph(&self.stack, &self.request, None, files, report);
        let mut texts = written.files.into_iter().map(|file| file.content);
        let Some(graph) = texts.next().filter(|_| !report.blocks()) else { return Ok(None) };
        Ok(Some(Origin {
            folder: self.folder.clone(),
            state: std::path::absolute(&self.state)?,
            plugin_dirs: self.plugin_dirs.clone(),
            carries_files: carried.is_some(),
            graph,
            secrets: texts.next(),
        }))
    }
}

fn folder_of(input: &Path) -> &Path {
    let parent = input.parent().filter(|folder| !folder.as_os_str().is_empty());
    if input.is_dir() { input } else { parent.unwrap_or(Path::new(".")) }
}

/// Each name of a stack has its own state, so that one template can serve several.
fn usual_state(input: &Path, stack_name: Option<&str>, backend: Option<&str>) -> anyhow::Result<PathBuf> {
    if input.is_dir() || backend.is_some() {
        return Ok(folder_of(input).join(backend.unwrap_or(STATE_FILE)));
    }
    let stem = input.file_stem().filter(|_| input.is_file()).map(|stem| stem.to_string_lossy());
    let name = stack_name.or(stem.as_deref()).filter(|name| !name.contains('/'));
    Ok(input.with_file_name(format!("{}.tfstate", name.context("name the state with `--state FILE`")?)))
}

/// What `init` and `workspace select` have left in a folder may say that its state is elsewhere.
fn ensure_local(folder: &Path) -> anyhow::Result<()> {
    let own = |name: &str| std::fs::read_to_string(folder.join(".terraform").join(name)).ok();
    let workspace = std::env::var("TF_WORKSPACE").ok().filter(|name| !name.is_empty()).or_else(|| own("environment"));
    if let Some(name) = workspace.as_deref().map(str::trim).filter(|name| !["", "default"].contains(name)) {
        return Err(anyhow!("the workspace `{name}` is selected, and the engine runs only `default`; use OpenTofu"));
    }
    let settings = own("terraform.tfstate").and_then(|text| serde_json::from_str::<serde_json::Value>(&text).ok());
    let backend = settings.as_ref().and_then(|settings| settings.pointer("/backend/type")?.as_str()).unwrap_or("local");
    ensure!(backend == "local", "the state is still in the backend `{backend}`; run `tofu init -migrate-state` first");
    Ok(())
}

/// The state of a command that builds nothing.
pub fn stored_state(stored: &Stored) -> anyhow::Result<PathBuf> {
    if let Some(state) = &stored.state {
        return Ok(state.clone());
    }
    let input = stored.input.as_deref().context("name the stack, or its state with `--state FILE`")?;
    let Opened { request, disk, stack_name } = Setting::load(&stored.reading)?.open(input)?;
    let options = Options { stack_name, allowed: Vec::new(), on_refusal: OnRefusal::Partial };
    let stack = pipeline::load(&request, &*disk, &options).stack.unwrap_or_default();
    let backend = local_state_path(&stack).map_err(|refusal| anyhow!(refusal.cause))?;
    if stack.root.home.is_some() {
        ensure_local(folder_of(input))?;
    }
    usual_state(input, stored.reading.stack_name.as_deref(), backend)
}

pub fn read_state(path: &Path) -> anyhow::Result<state::State> {
    state::read(path).map_err(|error| {
        let Diagnostic { cause, cure, .. } = error.diagnostic(path);
        anyhow!("{cause}; {}", cure.unwrap_or_default())
    })
}

/// Dialects spell one name differently, as `server-id` and `server_id`.
fn is_alike(one: &str, other: &str) -> bool {
    let plain = |name: &str| name.replace(|letter: char| !letter.is_alphanumeric(), "_");
    plain(one) == plain(other)
}

/// An input that takes a secret becomes secret.
fn take_inputs(stack: &mut Stack, path: &Path) -> anyhow::Result<Option<Diagnostic>> {
    let (outputs, mut is_used, mut taken) = (read_state(path)?.outputs, false, Vec::new());
    for input in &mut stack.root.inputs {
        let alike = || outputs.iter().find(|(name, _)| is_alike(name, &input.name)).map(|(_, output)| output);
        let Some(output) = outputs.get(&input.name).or_else(alike) else { continue };
        is_used = true;
        if stack.given.iter().all(|given| given.input != input.name) {
            let value = output.decoded().map(|value| value.to_plain()).filter(|value| value.is_known());
            let unreadable = || format!("cannot read the output `{}` in {}", input.name, path.display());
            taken.push((input.name.clone(), value.with_context(unreadable)?));
            if output.sensitive {
                input.sensitivity = Sensitivity::Secret;
            }
        }
    }
    taken.into_iter().for_each(|(input, value)| stack.give(&input, value));
    let cause = format!("no output in {} has the name of an input", path.display());
    Ok((!is_used).then(|| Diagnostic::warning(Code::NoEffect, Span::NONE, cause)))
}
