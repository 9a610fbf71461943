//! Turns the arguments about reading into what the pipeline takes.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{anyhow, ensure};
use stackport::files::{Document, FileError, Files};
use stackport::hot::lower::StackName;
use stackport::hot::read::{Audience, Content};
use stackport::pipeline::Request;
use stackport::terraform::read::Root;
use stackport::{hot, native, terraform, tosca};

use super::archive;
use super::arguments::{Dialect, Reading};
use super::disk::{self, Disk};
use super::engine::saved::is_saved_plan;

const STANDARD_INPUT: &str = "<stdin>";

/// Reads a file that the user named. It may be a pipe, as with `-e <(decrypt secrets.yaml)`.
pub fn document(path: &Path) -> anyhow::Result<Document> {
    let (path, bytes) = if path == Path::new("-") {
        (PathBuf::from(STANDARD_INPUT), disk::read_limited(std::io::stdin().lock()))
    } else {
        (path.to_owned(), disk::read_file(path))
    };
    let bytes = bytes.map_err(|error| {
        let reason = match error {
            FileError::NotFound => "there is no such file".to_owned(),
            FileError::OutsideRoot { root } => format!("it is outside {}", root.display()),
            FileError::TooLarge { limit_bytes } => format!("it is larger than {} MiB", limit_bytes >> 20),
            FileError::Unreadable(reason) => reason,
        };
        anyhow!("cannot read {}: {reason}", path.display())
    })?;
    Ok(Document { path, bytes })
}

/// What all the templates of one run are read with.
#[derive(Clone)]
pub struct Setting<'a> {
    reading: &'a Reading,
    environments: Vec<Document>,
    value_files: Vec<Document>,
    company: Company,
}

/// The other inputs that take the same options.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Company {
    None,
    Pair,
    Folder,
}

impl<'a> Setting<'a> {
    pub fn load(reading: &'a Reading) -> anyhow::Result<Self> {
        Self::with_files(reading, &reading.environments, &reading.value_files)
    }

    /// With these files in place of those that `reading` names.
    pub fn with_files(reading: &'a Reading, environments: &[PathBuf], values: &[PathBuf]) -> anyhow::Result<Self> {
        let documents = |paths: &[PathBuf]| paths.iter().map(|path| document(path)).collect::<anyhow::Result<_>>();
        Ok(Self {
            reading,
            environments: documents(environments)?,
            value_files: documents(values)?,
            company: Company::None,
        })
    }

    /// For one of two inputs, which passes over what can only be meant for the other: environments if it is
    /// Terraform, and a root that it does not lie under.
    pub fn shared(self) -> Self {
        Self { company: Company::Pair, ..self }
    }

    /// For what a search finds. Each passes over the environments and the values that are meant for others.
    pub fn searching(&self) -> Self {
        Self { company: Company::Folder, ..self.clone() }
    }

    /// Reads an INPUT: a template, a Terraform folder or file, or `-`.
    pub fn open(&self, input: &Path) -> anyhow::Result<Opened> {
        if !input.is_dir() {
            return self.open_document(document(input)?);
        }
        let may_be_terraform = self.reading.from.is_none_or(|from| from == Dialect::Terraform);
        ensure!(may_be_terraform, "{} is a folder; name the template in it", input.display());
        let request = self.terraform(Root::Folder(input.to_owned()))?;
        let name = input.canonicalize().ok().and_then(|folder| Some(folder.file_name()?.to_owned()));
        Ok(Opened { request, disk: Box::new(self.disk(input)?), stack_name: self.stack_name(name.as_deref()) })
    }

    pub fn open_document(&self, template: Document) -> anyhow::Result<Opened> {
        let name = template.path.display();
        ensure!(!is_saved_plan(&template.bytes), "{name} is a saved plan, which only `apply FILE` reads");
        let folder = template.path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let mut disk: Box<dyn Files + Send> = Box::new(self.disk(folder.unwrap_or(Path::new(".")))?);
        let stem = template.path.file_stem().filter(|stem| *stem != STANDARD_INPUT).map(Path::new);
        let is_packed_twice =
            |stem: &&Path| stem.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("tar"));
        let stack_name =
            self.stack_name(stem.filter(is_packed_twice).and_then(Path::file_stem).or(stem.map(Path::as_os_str)));
        let request = match self.reading.from.unwrap_or_else(|| dialect_of(&template)) {
            Dialect::Terraform => self.terraform(Root::File(template))?,
            Dialect::Tosca => self.tosca(template)?,
            Dialect::Graph => {
                disk = Box::new(native::read::carried(&template));
                self.graph(template)?
            }
            Dialect::Hot => Request::Hot(hot::read::Request {
                template,
                environments: self.environments.clone(),
                value_files: self.value_files.clone(),
                parameters: self.reading.parameters.clone(),
                audience: if self.company == Company::Folder { Audience::Many } else { Audience::ThisTemplate },
            }),
        };
        Ok(Opened { request, disk, stack_name })
    }

    fn refuse_environments(&self, tool: &str) -> anyhow::Result<()> {
        ensure!(
            self.company != Company::None || self.environments.is_empty(),
            "`-e` is for Heat templates; give {tool} its values with `--var-file`"
        );
        Ok(())
    }

    fn graph(&self, graph: Document) -> anyhow::Result<Request> {
        self.refuse_environments("a graph")?;
        let beside = native::read::secrets_beside(&graph.path);
        let secrets = (graph.path.is_file() && beside.is_file()).then(|| document(&beside)).transpose()?;
        let (value_files, parameters) = (self.value_files.clone(), self.reading.parameters.clone());
        Ok(Request::Graph(native::read::Request { graph, secrets, value_files, parameters }))
    }

    fn tosca(&self, document: Document) -> anyhow::Result<Request> {
        self.refuse_environments("a blueprint")?;
        let unpacked = archive::is_archive(&document).then(|| archive::unpack(&document)).transpose()?;
        let (blueprint, archive) = unpacked.map_or((document, None), |(blueprint, others)| (blueprint, Some(others)));
        let (value_files, parameters) = (self.value_files.clone(), self.reading.parameters.clone());
        Ok(Request::Tosca(tosca::read::Request { blueprint, archive, value_files, parameters }))
    }

    fn terraform(&self, root: Root) -> anyhow::Result<Request> {
        self.refuse_environments("Terraform")?;
        let text = |(name, value): (OsString, OsString)| name.into_string().ok().zip(value.into_string().ok());
        let mut environment: Vec<_> = std::env::vars_os().filter_map(text).collect();
        environment.sort();
        let (value_files, parameters) = (self.value_files.clone(), self.reading.parameters.clone());
        Ok(Request::Terraform(terraform::read::Request { root, environment, value_files, parameters }))
    }

    /// An environment adds no root of its own: one kept in a home folder would open all of that to the template.
    fn disk(&self, folder: &Path) -> anyhow::Result<Disk> {
        let Some(root) = &self.reading.root else { return Disk::around(folder) };
        let disk = Disk::under(root)?;
        let is_outside = || matches!(disk.list(folder), Err(FileError::OutsideRoot { .. }));
        if self.company == Company::Pair && is_outside() { Disk::under(folder) } else { Ok(disk) }
    }

    fn stack_name(&self, own: Option<&OsStr>) -> StackName {
        let default = own.map_or_else(|| "stack".to_owned(), |name| name.to_string_lossy().into_owned());
        StackName { default, given: self.reading.stack_name.clone() }
    }
}

/// One input, as the pipeline takes it.
pub struct Opened {
    pub request: Request,
    /// The files that it may name. A graph has its own.
    pub disk: Box<dyn Files + Send>,
    pub stack_name: StackName,
}

/// What is none of them goes to Heat's reader, which tells what it seems to be.
fn dialect_of(document: &Document) -> Dialect {
    if native::read::recognise(&document.bytes) {
        return Dialect::Graph;
    }
    if archive::is_archive(document) || tosca::read::recognise(&document.bytes) {
        return Dialect::Tosca;
    }
    let is_terraform = terraform::read::recognise(document)
        && (hot::read::recognise(&document.bytes) == Content::Other
            || document.path.file_name().is_some_and(|name| terraform::is_configuration(&name.to_string_lossy())));
    if is_terraform { Dialect::Terraform } else { Dialect::Hot }
}
