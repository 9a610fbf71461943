//! The provider processes of one run.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;

use futures_util::future::join_all;

use crate::diagnostics::Span;
use crate::provider::{Finder, Provider, Report, Requirement, Source};

pub struct Plugins {
    finder: Finder,
    requirements: Vec<Requirement>,
    started: RefCell<Vec<Provider>>,
    /// By their place in the program, each with whether its configuration was wholly known.
    configured: RefCell<HashMap<usize, (Provider, bool)>>,
    /// Those that serve functions. They are never configured.
    callable: RefCell<Vec<(Source, Provider)>>,
}

impl Plugins {
    pub fn new(finder: Finder, requirements: Vec<Requirement>) -> Self {
        let (started, configured, callable) = Default::default();
        Self { finder, requirements, started, configured, callable }
    }

    pub async fn start(&self, source: &Source, folder: &Path, report: &mut Report) -> Option<Provider> {
        // Only the state may name it.
        let any = Requirement { source: source.clone(), versions: Vec::new(), span: Span::NONE };
        let wanted = self.requirements.iter().find(|wanted| wanted.source.is_same(source)).unwrap_or(&any);
        let package = self.finder.find(wanted).map_err(|failure| report.diagnostics.push(*failure)).ok()?;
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
