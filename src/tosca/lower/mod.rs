//! Lowers AOS's node types and functions into the model.

mod conversion;
pub mod coverage;
mod element;
mod inputs;
mod nested;
mod reading;
mod scope;
mod services;
mod table;
mod values;

use super::check::unknown;
use super::schema::Kind;
use super::template::{Bundle, Pseudo};
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span, Spanned};
use crate::lowering::StackName;
use crate::lowering::names::Names;
use crate::maps::IndexMap;
use crate::model::{GivenValue, Stack, Type};
pub use inputs::Supplied;
use scope::{Interface, Scope};
pub use services::CCI_COMMENT;

/// Every loss is reported, and its stand-in or a gap is in the result.
pub fn lower(bundle: &Bundle, stack_name: &StackName, diagnostics: &mut Diagnostics) -> Stack {
    let (mut stack, mut children, mut keys) = (Stack::default(), IndexMap::default(), Names::default());
    let mut found = Diagnostics::default();
    for (id, template) in &bundle.nested {
        // A module is named after the first node that nests it, since an id tells a reader nothing.
        let mut nodes = [&bundle.root].into_iter().chain(bundle.nested.values()).flat_map(|template| &template.nodes);
        let key = keys.claim(nodes.find(|(_, node)| node.child.as_ref() == Some(id)).map_or(id, |(name, _)| name));
        let (module, interface) = Scope::lower(template, &IndexMap::default(), &children, &mut found);
        stack.modules.insert(key.clone(), module);
        children.insert(id.clone(), (key, interface));
    }
    let (root, interface) = Scope::lower(&bundle.root, &bundle.given, &children, &mut found);
    stack.root = root;
    stack.name_input = interface.supplied.get(&Supplied::StackName).map(|input| input.name.clone());
    if let Some(input) = stack.root.inputs.iter_mut().find(|input| Some(&input.name) == stack.name_input.as_ref()) {
        input.default = Some(stack_name.default.as_str().into());
        let given = stack_name.given.as_deref().map(|name| (input.name.clone(), name.into()));
        stack.given.extend(given.map(|(input, value)| GivenValue { input, value, span: Span::NONE }));
    }
    give(bundle, &interface, &mut stack, &mut found);

    // Where the checker has found the mistake, what lowering makes of it adds nothing.
    let faulty: Vec<Span> = diagnostics.iter().filter(|found| found.blocks()).map(|found| found.span).collect();
    diagnostics.extend(found.into_iter().filter(|found| !faulty.contains(&found.span)));
    stack
}

/// A value may also be for an input that lowering added, or for the pseudo-input that it stands for.
fn give(bundle: &Bundle, interface: &Interface, stack: &mut Stack, diagnostics: &mut Diagnostics) {
    for (name, given) in &bundle.given {
        let Spanned { value, span } = given.value.clone();
        let meant = Pseudo::of(name).and_then(Supplied::for_pseudo);
        let added =
            interface.supplied.iter().find(|(what, input)| input.name == *name || Some(*what) == meant.as_ref());
        let (input, value) = match (interface.declared.get(name), added) {
            (Some((input, _)), _) => (input.clone(), Some(value)),
            (None, Some((_, input))) => {
                let kind = if input.ty == Type::Number { Kind::Float } else { Kind::Text };
                (
                    input.name.clone(),
                    if input.ty.item() == Type::Any { kind.one().convert(&value) } else { Some(value) },
                )
            }
            // AOS reports the pseudo-inputs among a stack's inputs, whether its template reads them or not.
            (None, None) if Pseudo::of(name).is_some() => continue,
            (None, None) => {
                let added = interface.supplied.values().map(|input| &input.name);
                let known = interface.declared.keys().chain(added).map(String::as_str);
                let name = Spanned::new(name.as_str(), given.name_span);
                diagnostics.push(unknown(Code::UnknownParameter, "the blueprint has no input", &name, known));
                continue;
            }
        };
        let Some(value) = value else {
            let error = Diagnostic::error(Code::BadValue, span, format!("the value of `{name}` is of the wrong kind"));
            diagnostics.push(error.cure("give what the input's description asks for"));
            continue;
        };
        stack.given.retain(|given| given.input != input);
        stack.given.push(GivenValue { input, value, span });
    }
}
