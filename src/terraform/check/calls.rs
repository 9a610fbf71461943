//! Holds a module call's arguments to the module's variables.

use crate::diagnostics::{Code, Diagnostic, nearest};
use crate::model::{Input, Module, ModuleCall};

pub fn mistakes(call: &ModuleCall, module: &Module) -> Vec<Diagnostic> {
    let is_given = |input: &&Input| call.arguments.iter().any(|argument| argument.name == input.name);
    let (given, mut absent): (Vec<_>, Vec<_>) = module.inputs.iter().partition(is_given);
    let mut found = Vec::new();
    for argument in &call.arguments {
        let name = &argument.name;
        if let Some(input) = given.iter().find(|input| input.name == *name) {
            found.extend(input.deprecated.iter().map(|advice| {
                Diagnostic::warning(Code::Handling, argument.span, format!("the variable `{name}` is deprecated"))
                    .cure(advice)
            }));
            continue;
        }
        let near = nearest(name, absent.iter().map(|input| input.name.as_str())).map(str::to_owned);
        // A misspelt argument is one mistake, not also a missing one.
        absent.retain(|input| Some(&input.name) != near.as_ref());
        let cure = match near {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("remove it, or add `variable \"{name}\" {{}}` to the module"),
        };
        let cause = format!("`module.{}` has no variable `{name}`", call.label);
        found.push(Diagnostic::error(Code::UnknownParameter, argument.span, cause).cure(cure));
    }
    for input in absent.into_iter().filter(|input| input.default.is_none()) {
        let cause = format!("`module.{}` needs `{}`", call.label, input.name);
        let error =
            Diagnostic::error(Code::MissingProperty, call.span, cause).cure(format!("add `{} = ...`", input.name));
        found.push(error.related(input.span, "it has no default"));
    }
    found
}
