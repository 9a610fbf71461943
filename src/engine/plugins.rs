//! The provider processes of one run.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;

use futures_util::future::join_all;

use crate::diagnostics::{Code, Diagnostic, Span};
use crate::eval::Failure;
use crate::maps::HashMap;
use crate::provider::{Finder, Package, Provider, Report, Requirement, Source};

pub struct Plugins {
    finder: Finder,
    requirements: Vec<Requirement>,
    /// Finding one may mean hashing it.
    packages: RefCell<HashMap<Source, Package>>,
    /// The version of each provider that this run, or the plan that it carries out, has used.
    pub versions: RefCell<BTreeMap<String, String>>,
    started: RefCell<Vec<Provider>>,
    /// By their place in the program, each with whether its configuration was wholly known.
    configured: RefCell<HashMap<usize, (Provider, bool)>>,
    /// Those that serve functions. They are never configured.
    callable: RefCell<Vec<(Source, Provider)>>,
}

impl Plugins {
    pub fn new(finder: Finder, requirements: Vec<Requirement>) -> Self {
        let (packages, versions, started, configured, callable) = Default::default();
        Self { finder, requirements, packages, versions, started, configured, callable }
    }

    fn package(&self, source: &Source) -> Result<Package, Failure> {
        if let Some(package) = self.packages.borrow().get(source) {
            return Ok(package.clone());
        }
        // Only the state may name it.
        let any = Requirement { source: source.clone(), versions: Vec::new(), span: Span::NONE };
        let wanted = self.requirements.iter().find(|wanted| wanted.source.is_same(source)).unwrap_or(&any);
        let package = self.finder.find(wanted)?;
        let version = package.version().map(ToString::to_string).unwrap_or_default();
        let planned = self.versions.borrow_mut().entry(source.to_string()).or_insert_with(|| version.clone()).clone();
        if planned != version {
            let cause = format!("the plan was made with version {planned} of `{source}`, and this is {version}");
            return Err(Box::new(Diagnostic::error(Code::BadVersion, wanted.span, cause).cure("plan again")));
        }
        self.packages.borrow_mut().insert(source.clone(), package.clone());
        Ok(package)
    }

    pub async fn start(&self, source: &Source, folder: &Path, report: &mut Report) -> Option<Provider> {
        let package = self.package(source).map_err(|failure| report.diagnostics.push(*failure)).ok()?;
        let provider = Provider::start(&package, folder, report).await?;
        self.started.borrow_mut().push(provider.clone());
        Some(provider)
    }

    pub fn configured(&self, configuration: usize) -> Option<Provider> {
        self.configured.borrow().get(&configuration).map(|(provider, _)| provider.clone())
    }

    /// Whether the process that served the plan can serve the apply.
    pub fn is_final(&self, configuration: usize) -> bool {
        self.configured.borrow().get(&configuration).is_some_and(|(_, is_known)| *is_known)
    }

    pub fn set_configured(&self, configuration: usize, provider: Provider, is_known: bool) {
        self.configured.borrow_mut().insert(configuration, (provider, is_known));
    }

    pub fn callable(&self, source: &Source) -> Option<Provider> {
        self.callable.borrow().iter().find(|(own, _)| own.is_same(source)).map(|(_, provider)| provider.clone())
    }

    pub async fn make_callable(&self, source: Source, folder: &Path, report: &mut Report) -> Option<()> {
        if self.callable(&source).is_none() {
            let provider = self.start(&source, folder, report).await?;
            self.callable.borrow_mut().push((source, provider));
        }
        Some(())
    }

    pub async fn interrupt(&self) {
        let started = self.started.borrow().clone();
        join_all(started.iter().map(Provider::interrupt)).await;
    }

    pub async fn close(&self) {
        join_all(self.started.take().iter().map(Provider::close)).await;
    }
}
