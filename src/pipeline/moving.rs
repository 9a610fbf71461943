//! Loading a stack onto another cloud.

use super::{Loaded, OnRefusal, Options, Report, Request, load};
use crate::cloud::{self, Cloud};
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span};
use crate::eval::{self, Val};
use crate::files::{Document, Files};
use crate::model::{Input, Stack, Value};

/// A change of cloud.
#[derive(Clone, Debug, Default)]
pub struct Move {
    /// `None` leaves the choice to the target.
    pub to: Option<Cloud>,
    /// The new cloud's images, flavors and the like.
    pub map: Option<Document>,
}

/// A `-P` value for an input that the source does not have, and that the change of cloud adds.
pub struct AddedValue {
    input: Input,
    text: String,
}

/// As `load`, but sets aside the values that no reader can take.
pub fn load_to_move(
    load: fn(&Request, &dyn Files, &Options) -> Loaded,
    request: &Request,
    files: &dyn Files,
    change: &Move,
    options: &Options,
) -> (Loaded, Vec<AddedValue>) {
    let loaded = load(request, files, options);
    if change.to.is_none() || !loaded.report.diagnostics.iter().any(|found| found.code == Code::UnknownParameter) {
        return (loaded, Vec::new());
    }
    let (added, mut request, mut values) = (added_inputs(request, files, change, options), request.clone(), Vec::new());
    request.parameters_mut().retain(|(name, text)| {
        let input = added.iter().find(|input| input.name == *name);
        values.extend(input.map(|input| AddedValue { input: input.clone(), text: text.clone() }));
        input.is_none()
    });
    (load(&request, files, options), values)
}

/// Only a trial of the change tells which they are.
fn added_inputs(request: &Request, files: &dyn Files, change: &Move, options: &Options) -> Vec<Input> {
    let trial = Options { on_refusal: OnRefusal::Partial, ..options.clone() };
    let Loaded { mut report, stack: Some(mut stack) } = load(request, files, &trial) else { return Vec::new() };
    let own: Vec<_> = stack.root.inputs.iter().map(|input| input.name.clone()).collect();
    change_cloud(&mut stack, change, Vec::new(), &mut report, &trial);
    stack.root.inputs.into_iter().filter(|input| !own.contains(&input.name)).collect()
}

/// Gives the text of the map with all that it lacks, unless the given one has errors.
pub fn change_cloud(
    stack: &mut Stack,
    change: &Move,
    values: Vec<AddedValue>,
    report: &mut Report,
    options: &Options,
) -> Option<String> {
    let (to, mut found) = (change.to?, Diagnostics::default());
    let given = change.map.as_ref().map(|map| cloud::Map::read(map, &mut report.sources, &mut found));
    let is_sound = !found.has_errors();
    let map = cloud::change(stack, to, given.unwrap_or_default(), &mut found);
    for AddedValue { input, text } in values {
        match eval::convert(&Val::from(Value::from(text.as_str())), &input.ty) {
            Ok(value) => stack.give(&input.name, value.to_plain()),
            Err(_) => {
                let cause = format!("`{}` takes {}, which the given value is not", input.name, input.ty.describe());
                found.push(Diagnostic::error(Code::BadValue, Span::NONE, cause));
            }
        }
    }
    report.add(found, &options.allowed);
    is_sound.then(|| map.write(to))
}
