//! Which provider, in which configuration, serves each resource.

use std::rc::Rc;

use super::Program;
use crate::diagnostics::{Code, Diagnostic, Span, Spanned};
use crate::engine::state::State;
use crate::eval::Failure;
use crate::expand::Task;
use crate::model::{Expr, ExprKind, Item, Module, Provider, RequiredProvider, Resource, Stack};
use crate::provider::{Requirement, Source};

pub struct Configuration<'a> {
    /// As a state names it, such as `module.a.provider["host/namespace/name"].alias`.
    pub address: Rc<str>,
    pub source: Source,
    alias: Option<&'a str>,
    pub site: usize,
    /// The `provider` block, if there is one.
    pub declaration: Option<usize>,
}

fn required(module: &Module) -> impl Iterator<Item = &RequiredProvider> {
    module.settings.iter().flat_map(|settings| &settings.required_providers)
}

/// The provider that a module means by a name.
pub fn source(module: &Module, name: &str) -> Source {
    let stated = required(module).find(|required| required.name == name).and_then(|found| found.source.as_deref());
    stated.and_then(Source::parse).unwrap_or_else(|| Source::implied(name))
}

/// Every provider that the stack names, with the versions that its modules ask for.
pub fn requirements(stack: &Stack) -> Vec<Requirement> {
    let mut found: Vec<Requirement> = Vec::new();
    for module in [&stack.root].into_iter().chain(stack.modules.values()) {
        let stated = required(module).map(|own| (own.name.as_str(), own.version.as_deref(), own.span));
        let configured = module.providers.iter();
        let configured = configured.map(|own| (&*own.name, own.body.get("version").and_then(Expr::as_text), own.span));
        let resources = module.items.iter().chain(&module.lookups).filter_map(|item| match item {
            Item::Resource(resource) => Some(resource),
            Item::Local(_) | Item::Call(_) | Item::Gap(_) => None,
        });
        let resources = resources.chain(module.checks.iter().flat_map(|group| &group.data));
        let used = resources.map(|resource| (resource.provider_name().0, None, resource.span));
        let called = functions_called(module).map(|(name, span)| (name, None, span));
        for (name, version, span) in stated.chain(configured).chain(used).chain(called) {
            let (source, version) = (source(module, name), version.map(|text| Spanned::new(text.to_owned(), span)));
            match found.iter_mut().find(|known| known.source.is_same(&source)) {
                Some(known) => {
                    known.versions.extend(version);
                    known.span = known.span.or(span);
                }
                None => found.push(Requirement { source, versions: Vec::from_iter(version), span }),
            }
        }
    }
    found
}

/// The same, and the providers of what is only left to delete.
pub fn all_requirements(stack: &Stack, state: &State) -> Vec<Requirement> {
    let mut found = requirements(stack);
    for source in state.objects.values().filter_map(|record| Program::source_at(&record.provider)) {
        if !found.iter().any(|known| known.source.is_same(&source)) {
            found.push(Requirement { source, versions: Vec::new(), span: Span::NONE });
        }
    }
    found
}

/// The name of the provider in each `provider::NAME::function(...)`.
fn functions_called(module: &Module) -> impl Iterator<Item = (&str, Span)> {
    let validations = module.inputs.iter().flat_map(|input| &input.validations).flat_map(|check| check.expressions());
    module.expressions().chain(validations).flat_map(Expr::descendants).filter_map(|expr| {
        let ExprKind::ProviderCall(call) = &expr.kind else { return None };
        Some((call.provider.first()?.as_str(), expr.span))
    })
}

/// The module's prefix, the source and the alias.
fn parse(address: &str) -> Option<(&str, Source, Option<&str>)> {
    let (prefix, rest) = address.split_once("provider[\"")?;
    let (source, alias) = rest.split_once("\"]")?;
    Some((prefix, Source::parse(source)?, alias.strip_prefix('.')))
}

impl<'a> Program<'a> {
    /// The configuration that a state means, if the stack still has it.
    pub fn configuration_at(&self, address: &str) -> Option<usize> {
        let spelt_alike = self.configurations.iter().position(|known| *known.address == *address);
        spelt_alike.or_else(|| {
            let (prefix, source, alias) = parse(address)?;
            self.position(self.sites.iter().position(|module| module.site.prefix == prefix)?, &source, alias)
        })
    }

    /// The provider that a state names.
    pub fn source_at(address: &str) -> Option<Source> {
        parse(address).map(|(_, source, _)| source)
    }

    pub fn source(&self, site: usize, name: &str) -> Option<Source> {
        Some(source(self.sites.get(site)?.site.module, name))
    }

    /// The providers whose functions the stack calls.
    pub fn function_sources(&self) -> Vec<(Source, Span)> {
        let modules = [&self.stack.root].into_iter().chain(self.stack.modules.values());
        modules.flat_map(|own| functions_called(own).map(move |(name, span)| (source(own, name), span))).collect()
    }

    /// The state's spelling wins, since Terraform and OpenTofu each know a provider under their own host.
    pub(super) fn add_stored_configuration(&mut self, address: &Rc<str>) -> Option<()> {
        let place = self.configuration_at(address).or_else(|| {
            let (prefix, source, alias) = parse(address)?;
            self.resolve(self.sites.iter().position(|module| module.site.prefix == prefix)?, source, alias);
            self.configuration_at(address)
        })?;
        self.configurations.get_mut(place)?.address = Rc::clone(address);
        Some(())
    }

    pub(super) fn add_configuration(&mut self, site: usize, resource: &'a Resource) -> Result<usize, Failure> {
        let (name, alias) = resource.provider_name();
        self.source(site, name).and_then(|source| self.resolve(site, source, alias)).ok_or_else(|| {
            let cause = format!("no configuration `{name}.{}` reaches this module", alias.unwrap_or_default());
            let error = Diagnostic::error(Code::UnknownProvider, resource.span, cause);
            Box::new(error.cure("declare it, or pass it in the `providers` of the call"))
        })
    }

    fn position(&self, site: usize, source: &Source, alias: Option<&str>) -> Option<usize> {
        self.configurations.iter().position(|own| own.site == site && own.source.is_same(source) && own.alias == alias)
    }

    /// Follows the calls outwards. Modules agree on a provider by its source, whatever each names it.
    fn resolve<'b>(&mut self, mut site: usize, mut wanted: Source, mut alias: Option<&'b str>) -> Option<usize>
    where
        'a: 'b,
    {
        let block = loop {
            let own = &self.sites.get(site)?.site;
            let fits = |name: &str, other: &Option<String>| {
                other.as_deref() == alias && source(own.module, name).is_same(&wanted)
            };
            let block = own.module.providers.iter().find(|block| fits(&block.name, &block.alias));
            // An empty block in a module only declares what the caller passes.
            let Some((caller, call)) = own.caller.filter(|_| !block.is_some_and(is_configured)) else { break block };
            match call.providers.iter().find(|passed| fits(&passed.inner.name, &passed.inner.alias)) {
                Some(passed) => {
                    (wanted, alias) = (self.source(caller, &passed.outer.name)?, passed.outer.alias.as_deref());
                }
                None if alias.is_some() => break block,
                None => {}
            }
            site = caller;
        };
        if block.is_none() && alias.is_some() {
            return None;
        }
        self.position(site, &wanted, alias).or_else(|| {
            let module = self.sites.get(site)?;
            let is_block = |place: &usize| match self.declarations.get(*place).map(|own| own.task) {
                Some(Task::Provider(provider)) => block.is_some_and(|block| std::ptr::eq(block, provider)),
                _ => false,
            };
            let alias = block.and_then(|block| block.alias.as_deref());
            let ending = alias.map(|alias| format!(".{alias}")).unwrap_or_default();
            let address = format!("{}provider[\"{wanted}\"]{ending}", module.site.prefix).into();
            let declaration = module.members.iter().copied().find(is_block);
            self.configurations.push(Configuration { address, source: wanted, alias, site, declaration });
            Some(self.configurations.len() - 1)
        })
    }
}

pub fn is_configured(provider: &Provider) -> bool {
    provider.body.0.len() > usize::from(provider.body.get("version").is_some())
}
