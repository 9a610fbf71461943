//! The inputs that a move adds. Each has one name in the whole stack, and is declared only where it is read.

use super::map::{Foreign, Map};
use super::{Cloud, modules, modules_mut};
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span};
use crate::maps::{HashMap, HashSet, IndexMap};
use crate::model::{Argument, Expr, Input, Item, Module, Reference, Stack, Type, Value};

const LONGEST_NAME: usize = 40;

pub struct Inputs {
    to: Cloud,
    pub map: Map,
    taken: HashSet<String>,
    /// By the name that was wanted and the description.
    added: IndexMap<(String, String), Input>,
}

impl Inputs {
    pub fn new(stack: &Stack, to: Cloud, map: Map) -> Self {
        let taken = modules(stack).flat_map(|module| &module.inputs).map(|input| input.name.clone()).collect();
        Self { to, map, taken, added: IndexMap::default() }
    }

    pub fn ask(&mut self, name: &str, ty: Type, description: &str, span: Span) -> Expr {
        self.add(name, ty, description, None, span)
    }

    /// What stands for one of the old cloud's values. `what` is its noun, and may say that an id is meant.
    pub fn instead_of(&mut self, kind: Foreign, what: &str, old: &str, span: Span) -> Expr {
        let description = format!("The {what} to use on {}; the source had {old}", self.to.title());
        let new = self.map.meet(kind, old).map(Value::Text);
        let short = old.strip_prefix("data.").and_then(|address| address.rsplit('.').next()).unwrap_or(old);
        self.add(&format!("{}_{short}", kind.noun()), Type::Text, &description, new, span)
    }

    /// What stands for a value that the source computes. Each computation has its own `number`.
    pub fn instead_of_computed(&mut self, kind: Foreign, what: &str, number: usize, span: Span) -> Expr {
        let description = format!("The {what} to use on {}; the source computed it", self.to.title());
        // Only letters and digits reach the name, so the marks only tell the computations apart.
        self.add(&format!("{}{}", kind.noun(), "'".repeat(number)), Type::Text, &description, None, span)
    }

    /// A map from the old cloud's values to the new one's.
    pub fn table(&mut self, kind: Foreign, span: Span) -> Expr {
        let description = format!("For each {} of the source, the one on {}", kind.noun(), self.to.title());
        let known: IndexMap<_, _> =
            self.map.filled(kind).map(|(old, new)| (old.clone(), new.as_str().into())).collect();
        let default = (!known.is_empty()).then_some(Value::Map(known));
        self.add(&kind.section(), Type::map(Type::Text), &description, default, span)
    }

    pub fn find(&self, name: &str) -> Option<&Input> {
        self.added.values().find(|input| input.name == name)
    }

    fn add(&mut self, wanted: &str, ty: Type, description: &str, default: Option<Value>, span: Span) -> Expr {
        let input = self.added.entry((wanted.to_owned(), description.to_owned())).or_insert_with(|| {
            let words = wanted.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
            let stem: String = words.collect::<Vec<_>>().join("_").to_lowercase().chars().take(LONGEST_NAME).collect();
            let stem =
                if stem.starts_with(|first: char| first.is_ascii_alphabetic()) { stem } else { format!("new_{stem}") };
            let numbered = (2..).map(|number| format!("{stem}_{number}"));
            let name =
                [stem.clone()].into_iter().chain(numbered).find(|name| !self.taken.contains(name)).unwrap_or_default();
            self.taken.insert(name.clone());
            Input { description: Some(description.to_owned()), default, ..Input::new(name, ty, span) }
        });
        Expr::from(Reference::Input(input.name.clone())).typed(input.ty.clone()).at(span)
    }

    /// Declares each input where it is read, and hands it down from the root.
    pub fn declare(self, stack: &mut Stack, diagnostics: &mut Diagnostics) -> Map {
        let mut needs: HashMap<String, HashSet<String>> = HashMap::default();
        // Each round reaches one more level of callers.
        for _ in 0..=stack.modules.len() {
            let found = stack.modules.iter().map(|(key, module)| (key.clone(), needed(module, &needs)));
            let found: HashMap<_, _> = found.collect();
            if std::mem::replace(&mut needs, found) == needs {
                break;
            }
        }
        for (place, module) in modules_mut(stack).enumerate() {
            let own = needed(module, &needs);
            let beside = module.inputs.last().map_or(Span::NONE, |last| last.span);
            for input in self.added.values().filter(|input| own.contains(&input.name)) {
                let default = input.default.clone().filter(|_| place == 0);
                if place == 0 && default.is_none() {
                    let cause = format!("the result needs `{}`: {}", input.name, sentence_part(input));
                    diagnostics.push(Diagnostic::note(Code::OtherCloud, input.span, cause));
                }
                module.inputs.push(Input { default, span: beside, ..input.clone() });
                for item in &mut module.items {
                    if let Item::Call(call) = item
                        && call
                            .module
                            .as_ref()
                            .and_then(|key| needs.get(key))
                            .is_some_and(|all| all.contains(&input.name))
                    {
                        let value = Expr::from(Reference::Input(input.name.clone())).typed(input.ty.clone());
                        call.arguments.push(Argument::new(&input.name, value));
                    }
                }
            }
        }
        self.map
    }
}

fn sentence_part(input: &Input) -> String {
    let mut letters = input.description.as_deref().unwrap_or_default().chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}

/// The undeclared inputs that a module reads, or that those it calls need.
fn needed(module: &Module, needs: &HashMap<String, HashSet<String>>) -> HashSet<String> {
    let read = module.expressions().flat_map(Expr::references).filter_map(|read| match read {
        Reference::Input(name) if module.inputs.iter().all(|input| input.name != *name) => Some(name),
        _ => None,
    });
    let called = module.items.iter().filter_map(|item| needs.get(item.as_call()?.module.as_ref()?));
    read.chain(called.flatten()).cloned().collect()
}
