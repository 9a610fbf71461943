//! A running provider in a folder of its own, driven with bodies written in HCL.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use stackport::diagnostics::{Diagnostic, Diagnostics, Sources, Span, Spanned};
use stackport::eval::{self, NoScope, Val};
use stackport::expand::Evaluation;
use stackport::files::{Document, File, FileError, Files};
use stackport::model::{Item, Reference, Resource, Type};
use stackport::provider::{
    Applied, Change, Config, Finder, Force, Object, Provider, Report, Request, Requirement, Source,
};
use stackport::terraform::read;
use tempfile::TempDir;

pub fn run<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(work)
}

pub fn real_mirror() -> PathBuf {
    std::env::var_os("STACKPORT_TEST_PLUGINS").expect("$STACKPORT_TEST_PLUGINS names what .ci/plugins filled").into()
}

pub fn requirement(source: &str, versions: &str) -> Requirement {
    let versions = vec![Spanned::new(versions.to_owned(), Span::NONE)];
    Requirement { source: Source::parse(source).unwrap(), versions, span: Span::NONE }
}

/// A module that needs one provider, as `thing`.
pub fn requiring(source: &str, versions: &str) -> String {
    let wanted = format!("thing = {{ source = \"{source}\", version = \"{versions}\" }}");
    format!("terraform {{\nrequired_providers {{\n{wanted}\n}}\n}}\n")
}

pub fn platform() -> String {
    let [os, arch] = [std::env::consts::OS, std::env::consts::ARCH];
    format!("{os}_{arch}").replace("macos", "darwin").replace("x86_64", "amd64").replace("aarch64", "arm64")
}

/// Puts a shell script into a mirror as `HOST/NAMESPACE/NAME/VERSION`.
pub fn add_script(mirror: &Path, place: &str, script: &str) {
    let (folder, name) = (mirror.join(place).join(platform()), place.split('/').nth(2).unwrap());
    fs::create_dir_all(&folder).unwrap();
    // Written by another process: one that a neighbouring test forks could hold our handle open, and block its start.
    let program = folder.join(format!("terraform-provider-{name}_v1"));
    let mut write = std::process::Command::new("sh");
    assert!(
        write
            .args(["-c", r#"printf '#!/bin/sh\n%s\n' "$1" >"$0""#])
            .arg(&program)
            .arg(script)
            .status()
            .unwrap()
            .success()
    );
    fs::set_permissions(program, PermissionsExt::from_mode(0o755)).unwrap();
}

pub fn value(expression: &str) -> Val {
    eval::compute(&read::expression(expression, Span::NONE, &mut Diagnostics::default()).unwrap(), &NoScope).unwrap()
}

pub fn part(value: &Val, path: &str) -> Val {
    let step = |name: &str| name.parse::<usize>().map_or_else(|_| Val::text(name), Val::from);
    path.split('.').fold(value.clone(), |outer, name| outer.get(&step(name)).unwrap())
}

pub fn words(diagnostic: &Diagnostic) -> String {
    format!("{} / {}", diagnostic.cause, diagnostic.cure.as_deref().unwrap_or_default())
}

struct NoFiles;

impl Files for NoFiles {
    fn read(&self, _: &Path) -> Result<File, FileError> {
        Err(FileError::NotFound)
    }
}

pub struct Bench {
    pub provider: Provider,
    pub folder: TempDir,
    pub report: Report,
    sources: Sources,
}

impl Bench {
    pub async fn unconfigured(name: &str) -> Self {
        let mirrors = if name == "terraform" { Vec::new() } else { vec![real_mirror()] };
        Self::from_mirrors(name, mirrors).await
    }

    pub async fn from_mirrors(name: &str, plugin_dirs: Vec<PathBuf>) -> Self {
        let (folder, mut report) = (tempfile::tempdir().unwrap(), Report::new("it", Span::NONE));
        let package = Finder { plugin_dirs, root: folder.path().into() }.find(&requirement(name, "")).unwrap();
        let provider = Provider::start(&package, folder.path(), &mut report).await;
        let provider = provider.unwrap_or_else(|| panic!("{:?}", report.diagnostics));
        Self { provider, folder, report, sources: Sources::default() }
    }

    pub async fn new(name: &str) -> Self {
        let mut bench = Self::unconfigured(name).await;
        bench.configure("").await;
        bench
    }

    pub async fn configure(&mut self, body: &str) {
        let provider = self.provider.clone();
        let (config, _) = self.decode(body, |block, evaluation| provider.config(&block.body, evaluation));
        assert!(provider.configure(&config, &mut self.report).await, "{}", self.said());
    }

    /// In the body, `var.later` is unknown.
    pub fn decode(
        &mut self,
        body: &str,
        decode: impl FnOnce(&Resource, &mut Evaluation) -> Config,
    ) -> (Config, Resource) {
        let document = Document { path: "main.tf".into(), bytes: format!("resource a b {{\n{body}\n}}\n").into() };
        let (environment, value_files, parameters) = Default::default();
        let request = read::Request { root: read::Root::File(document), environment, value_files, parameters };
        let mut stack = read::read(&request, &NoFiles, &mut self.sources, &mut Diagnostics::default()).unwrap();
        let Item::Resource(block) = stack.root.items.remove(0) else { panic!("no resource") };
        let names = |name: &Reference| matches!(name, Reference::Input(_)).then(|| Val::anonymous(&Type::Any));
        let mut evaluation = Evaluation::new(&names, &NoScope, Span::NONE);
        let config = decode(&block, &mut evaluation);
        assert_eq!(evaluation.failures, []);
        (config, block)
    }

    pub async fn plan(&mut self, type_name: &str, body: &str, prior: Option<&Object>, force: Force) -> Option<Change> {
        let kind = self.provider.resource(type_name, &mut self.report)?;
        let (config, block) = self.decode(body, |block, evaluation| kind.config(&block.body, evaluation));
        let request = Request { config: &config, prior, ignore_changes: &block.lifecycle.ignore_changes };
        kind.plan(request, force, &mut self.report).await
    }

    pub async fn change(&mut self, type_name: &str, body: &str, prior: Option<&Object>) -> Change {
        self.plan(type_name, body, prior, Force::No).await.unwrap_or_else(|| panic!("{}", self.said()))
    }

    pub async fn apply(&mut self, type_name: &str, body: &str, prior: Option<&Object>, change: &Change) -> Applied {
        let kind = self.provider.resource(type_name, &mut self.report).unwrap();
        let (config, block) = self.decode(body, |block, evaluation| kind.config(&block.body, evaluation));
        let request = Request { config: &config, prior, ignore_changes: &block.lifecycle.ignore_changes };
        kind.apply(change, request, &mut self.report).await
    }

    /// Plans, applies, stores and reads back.
    pub async fn build(&mut self, type_name: &str, body: &str, prior: Option<&Object>) -> Object {
        let change = self.change(type_name, body, prior).await;
        let applied = self.apply(type_name, body, prior, &change).await;
        assert!(applied.succeeded, "{}", self.said());
        let kind = self.provider.resource(type_name, &mut self.report).unwrap();
        let upgraded = kind.upgrade(&kind.store(&applied.object.unwrap()), &mut self.report).await;
        let upgraded = upgraded.unwrap_or_else(|| panic!("{}", self.said()));
        kind.refresh(&upgraded, &mut self.report).await.flatten().unwrap_or_else(|| panic!("{}", self.said()))
    }

    pub async fn read(&mut self, type_name: &str, body: &str) -> Option<Val> {
        let kind = self.provider.data_source(type_name, &mut self.report)?;
        let (config, _) = self.decode(body, |block, evaluation| kind.config(&block.body, evaluation));
        Some(kind.read(&config, &mut self.report).await?.value)
    }

    /// Takes the diagnostics so far, each after the text that it points at.
    pub fn said(&mut self) -> String {
        let line =
            |found: Diagnostic| format!("[{}] {}", self.sources.text(found.span).unwrap_or_default(), words(&found));
        std::mem::take(&mut self.report.diagnostics).into_iter().map(line).collect::<Vec<_>>().join("\n")
    }

    #[track_caller]
    pub fn expect(&mut self, part: &str) {
        let said = self.said();
        assert!(said.contains(part), "{said}");
    }
}

/// Takes connections on loopback until the tests end.
pub fn listen(serve: impl Fn(TcpStream) + Send + 'static) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || listener.incoming().flatten().for_each(serve));
    address
}

/// Answers one HTTP request by its path and its headers. `None` is 404.
pub fn respond(stream: &mut (impl Read + Write), answer: impl Fn(&str, &[String]) -> Option<Vec<u8>>) {
    let lines = BufReader::new(&mut *stream).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let body = head.first().and_then(|line| answer(line.split([' ', '?']).nth(1)?, &head));
    let (status, body) = body.map_or(("404 Not Found", Vec::new()), |body| ("200 OK", body));
    let headers = format!("Content-Type: application/json\r\nContent-Length: {}\r\nConnection: close", body.len());
    let _ = stream.write_all(&[format!("HTTP/1.1 {status}\r\n{headers}\r\n\r\n").into_bytes(), body].concat());
}
