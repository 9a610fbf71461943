//! Follows secrets through a stack. Heat's `hidden` masks one parameter, but Terraform's `sensitive` spreads: a plan
//! fails on an output that shows a secret without saying so, and on a `for_each` whose keys come from one.

use super::secrecy::{Scope, Secrecy};
use crate::catalog;
use crate::diagnostics::{Code, Diagnostic, Diagnostics};
use crate::maps::HashMap;
use crate::model::{Body, BodyItem, Item, Module, Reference, Repetition, Resource, Sensitivity, Stack};

/// A type, an attribute, and the argument whose content it repeats.
const ECHOES: [(&str, &str, &str); 2] =
    [("cloudinit_config", "rendered", "part"), ("terraform_data", "output", "input")];

/// A key of [`Stack::modules`], or `None` for the root.
type ModuleName = Option<String>;

/// What holds in a module for any of its callers.
#[derive(Clone, Default, PartialEq)]
struct Facts {
    names: HashMap<Reference, Secrecy>,
    outputs: Secrecy,
}

pub fn spread(stack: &mut Stack, diagnostics: &mut Diagnostics) {
    let mut facts = HashMap::<ModuleName, Facts>::default();
    // Facts only grow, and their size is bounded.
    loop {
        let before = facts.clone();
        learn(&stack.root, &None, &mut facts);
        for (name, module) in &stack.modules {
            learn(module, &Some(name.clone()), &mut facts);
        }
        if facts == before {
            break;
        }
    }
    let called = stack.modules.iter_mut().map(|(name, module)| (Some(name.clone()), module));
    for (name, module) in [(None, &mut stack.root)].into_iter().chain(called) {
        let Facts { names, outputs } = facts.remove(&name).unwrap_or_default();
        for output in module.outputs.iter_mut().filter(|output| outputs.field(&output.name).has_secret()) {
            output.sensitivity = Sensitivity::Secret;
        }
        let items = module.items.iter().chain(&module.lookups);
        diagnostics.extend(items.filter_map(|item| secret_keys(item, &Scope::new(&names))));
    }
}

fn learn(module: &Module, name: &ModuleName, facts: &mut HashMap<ModuleName, Facts>) {
    let mut own = facts.remove(name).unwrap_or_default();
    for input in module.inputs.iter().filter(|input| input.sensitivity == Sensitivity::Secret) {
        own.add(Reference::Input(input.name.clone()), &Secrecy::Whole);
    }
    for item in module.lookups.iter().chain(&module.items) {
        let scope = Scope::new(&own.names);
        let secrecy = match item {
            Item::Local(local) => scope.of(&local.value),
            Item::Resource(resource) => repeated(&resource.repetition, &scope, |scope| of_resource(resource, scope)),
            Item::Call(call) => repeated(&call.repetition, &scope, |scope| {
                let called = facts.entry(call.module.clone()).or_default();
                for argument in &call.arguments {
                    called.add(Reference::Input(argument.name.clone()), &scope.of(&argument.value));
                }
                called.outputs.clone()
            }),
            Item::Gap(_) => Secrecy::Plain,
        };
        if let Some(reference) = item.reference() {
            own.add(reference, &secrecy);
        }
    }
    let scope = Scope::new(&own.names);
    let secret = module
        .outputs
        .iter()
        .filter(|output| output.sensitivity == Sensitivity::Secret || scope.of(&output.value).has_secret());
    own.outputs = Secrecy::object(secret.map(|output| (output.name.as_str(), Secrecy::Whole)));
    facts.insert(name.clone(), own);
}

impl Facts {
    fn add(&mut self, name: Reference, secrecy: &Secrecy) {
        if secrecy.has_secret() {
            let known = self.names.entry(name).or_default();
            *known = known.join(secrecy);
        }
    }
}

fn repeated(repetition: &Repetition, scope: &Scope, instance: impl FnOnce(&Scope) -> Secrecy) -> Secrecy {
    match repetition {
        Repetition::Once => instance(scope),
        Repetition::Count(_) | Repetition::Enabled(_) => Secrecy::collection(instance(scope)),
        Repetition::ForEach(each) => {
            Secrecy::collection(instance(&scope.with(Reference::EachValue, scope.of(each).item())))
        }
    }
}

fn of_resource(resource: &Resource, scope: &Scope) -> Secrecy {
    let type_name = resource.address.type_name.as_str();
    let arguments = of_body(&resource.body, scope);
    let sensitive = catalog::sensitive_attributes(type_name).iter();
    let echoes =
        ECHOES.iter().filter(|(name, _, argument)| *name == type_name && arguments.field(argument).has_secret());
    let attributes = sensitive.chain(echoes.map(|(_, attribute, _)| attribute));
    arguments.join(&Secrecy::object(attributes.map(|name| (*name, Secrecy::Whole))))
}

/// An argument that is read back keeps its marks. A block that is a set passes them to all of itself.
fn of_body(body: &Body, scope: &Scope) -> Secrecy {
    Secrecy::object(body.0.iter().map(|item| match item {
        BodyItem::Argument(argument) => (argument.name.as_str(), scope.of(&argument.value)),
        BodyItem::Block(block) => {
            let is_secret = block.dynamic.iter().any(|dynamic| scope.of(&dynamic.for_each).has_secret())
                || of_body(&block.body, scope).has_secret();
            (block.name.as_str(), if is_secret { Secrecy::Whole } else { Secrecy::Plain })
        }
    }))
}

fn secret_keys(item: &Item, scope: &Scope) -> Option<Diagnostic> {
    let (label, repetition, span) = match item {
        Item::Resource(resource) => (&resource.address.label, &resource.repetition, resource.span),
        Item::Call(call) => (&call.label, &call.repetition, call.span),
        Item::Local(_) | Item::Gap(_) => return None,
    };
    let Repetition::ForEach(each) = repetition else { return None };
    (scope.of(each) == Secrecy::Whole).then(|| {
        let cause = format!("the instances of `{label}` depend on a secret, which Terraform refuses in a `for_each`");
        Diagnostic::loss(Code::UnsupportedValue, span.or(each.span), cause).cure(
            "remove `hidden: true` from the parameter that it uses, or write a resource for each item, since keys show in plans",
        )
    })
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::*;
    use super::*;
    use crate::model::{For, Function};

    fn stack() -> Stack {
        let mut stack = Stack::default();
        stack.root.inputs = vec![input("secret", Sensitivity::Secret), input("plain", Sensitivity::Plain)];
        stack.root.items = vec![
            local("early", read("local.pair").attribute("hidden")),
            local("pair", Expr::object([("hidden", read("var.secret")), ("open", read("var.plain"))])),
            local("cycle", Expr::list([read("local.cycle"), read("local.pair")])),
            item("random_password.p", [], &[]),
            item("openstack_compute_instance_v2.s", [("name", read("local.early"))], &[]),
            item("data.cloudinit_config.c", [("part", read("var.secret"))], &[]),
            item("module.child", [("given", read("var.secret"))], &[]),
        ];
        let outputs = vec![output("echo", read("var.given")), output("fixed", Expr::text("x"))];
        stack.modules.insert("child".to_owned(), Module { outputs, ..Module::default() });
        stack
    }

    #[test]
    fn marks_just_the_outputs_that_show_a_secret() {
        let server = || read("openstack_compute_instance_v2.s");
        for (value, is_secret) in [
            (read("var.plain"), false),
            (Expr::template([Expr::text("a"), read("var.secret")]), true),
            (read("local.early"), true),
            (read("local.pair"), true),
            (read("local.cycle"), true),
            (read("local.pair").attribute("open"), false),
            (read("local.pair").through(Function::Keys), false),
            (read("var.secret").through(Function::Length), true),
            (read("var.secret").through(Function::NonSensitive), false),
            (read("var.secret").choose(Expr::integer(1), Expr::integer(2)), true),
            (Expr::list([read("local.pair")]).splat("open"), false),
            (Expr::list([read("local.pair")]).splat("hidden"), true),
            (read("random_password.p").attribute("result"), true),
            (read("random_password.p").attribute("length"), false),
            (server().attribute("name"), true),
            (server().attribute("admin_pass"), true),
            (server().attribute("id"), false),
            (read("data.cloudinit_config.c").attribute("rendered"), true),
            (read("module.child").attribute("echo"), true),
            (read("module.child").attribute("fixed"), false),
        ] {
            let mut stack = stack();
            stack.root.outputs = vec![output("shown", value.clone())];
            spread(&mut stack, &mut Diagnostics::default());
            assert_eq!(stack.root.outputs[0].sensitivity == Sensitivity::Secret, is_secret, "{value:?}");
            let inner: Vec<_> = stack.modules["child"].outputs.iter().map(|output| output.sensitivity).collect();
            assert_eq!(inner, [Sensitivity::Secret, Sensitivity::Plain]);
        }
    }

    #[test]
    fn a_for_each_may_have_secret_values_but_no_secret_keys() {
        let rule = || Expr::from(Reference::Bound("rule".to_owned()));
        let keyed_by =
            |field| For::map("rule", Expr::list([read("local.pair")]), rule().attribute(field), rule()).into();
        for (each, is_loss) in [
            (read("local.pair"), false),
            (keyed_by("open"), false),
            (keyed_by("hidden"), true),
            (Expr::list([read("var.secret")]).through(Function::ToSet), true),
        ] {
            let mut stack = stack();
            let Item::Resource(resource) = item("rule.r", [], &[]) else { unreachable!() };
            stack
                .root
                .items
                .push(Item::Resource(Resource { repetition: Repetition::ForEach(each.clone()), ..resource }));
            let mut diagnostics = Diagnostics::default();
            spread(&mut stack, &mut diagnostics);
            assert_eq!(diagnostics.blocks(), is_loss, "{each:?}");
        }
    }
}
