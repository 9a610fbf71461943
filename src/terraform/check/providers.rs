//! Provider configurations that are named but not declared, or needed but not passed.

use crate::diagnostics::{Code, Diagnostic, nearest};
use crate::maps::HashMap;
use crate::model::{Item, Module, ModuleCall, ProviderName, Repetition, Stack};

/// The aliases that callers pass to each module, by its key. The module need not declare them.
pub fn passed(stack: &Stack) -> HashMap<&String, Vec<String>> {
    let mut passed = HashMap::<_, Vec<_>>::default();
    for call in [&stack.root].into_iter().chain(stack.modules.values()).flat_map(calls) {
        let Some(key) = &call.module else { continue };
        passed.entry(key).or_default().extend(call.providers.iter().filter_map(|each| aliased(&each.inner)));
    }
    passed
}

pub fn mistakes(module: &Module, passed: Vec<String>, stack: &Stack) -> Vec<Diagnostic> {
    let known = [aliases(module), passed].concat();
    let mut found = Vec::new();
    for item in &module.items {
        match item {
            Item::Resource(resource) => {
                found.extend(resource.provider.iter().filter_map(|name| undeclared(name, &known)))
            }
            Item::Call(call) => {
                found.extend(call.providers.iter().filter_map(|passed| undeclared(&passed.outer, &known)));
                if let Some(called) = stack.called(call) {
                    found.extend(unpassed(call, called).chain(own_configuration(call, called)));
                }
            }
            Item::Local(_) | Item::Gap(_) => {}
        }
    }
    found
}

fn calls(module: &Module) -> impl Iterator<Item = &ModuleCall> {
    module.items.iter().filter_map(Item::as_call)
}

/// A configuration with no alias needs no declaration.
fn aliased(provider: &ProviderName) -> Option<String> {
    Some(format!("{}.{}", provider.name, provider.alias.as_ref()?))
}

fn expected(module: &Module) -> impl Iterator<Item = &ProviderName> {
    module.settings.iter().flat_map(|settings| &settings.required_providers).flat_map(|required| &required.aliases)
}

fn aliases(module: &Module) -> Vec<String> {
    let configured = module.providers.iter().filter_map(|each| Some(format!("{}.{}", each.name, each.alias.as_ref()?)));
    configured.chain(expected(module).filter_map(aliased)).collect()
}

fn undeclared(provider: &ProviderName, known: &[String]) -> Option<Diagnostic> {
    let name = aliased(provider).filter(|name| !known.contains(name))?;
    let cure = match nearest(&name, known.iter().map(String::as_str)) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("add `provider \"{}\" {{ alias = \"{}\" }}`", provider.name, provider.alias.as_ref()?),
    };
    let cause = format!("there is no provider configuration `{name}`");
    Some(Diagnostic::error(Code::UnknownProvider, provider.span, cause).cure(cure))
}

fn unpassed<'a>(call: &'a ModuleCall, called: &'a Module) -> impl Iterator<Item = Diagnostic> + 'a {
    expected(called).filter_map(|wanted| {
        let name = aliased(wanted)?;
        let is_passed = call.providers.iter().any(|passed| aliased(&passed.inner).as_ref() == Some(&name));
        (!is_passed).then(|| {
            let cause = format!("`module.{}` needs the provider configuration `{name}`", call.label);
            Diagnostic::error(Code::UnknownProvider, call.span, cause)
                .cure(format!("add `providers = {{ {name} = {} }}`", wanted.name))
                .related(wanted.span, "the module asks for it here")
        })
    })
}

fn own_configuration(call: &ModuleCall, called: &Module) -> Option<Diagnostic> {
    let own = called
        .providers
        .iter()
        .find(|provider| provider.body.0.len() > usize::from(provider.body.get("version").is_some()))?;
    (call.repetition != Repetition::Once || !call.depends_on.is_empty()).then(|| {
        let cause = "a module that configures a provider cannot have `count`, `for_each`, `enabled` or `depends_on`";
        Diagnostic::error(Code::ConflictingProperties, call.span, cause)
            .cure("move the `provider` block to the root module")
            .related(own.span, "it is configured here")
    })
}
