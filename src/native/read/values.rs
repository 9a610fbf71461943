//! The values that a graph's inputs are given. No message here quotes one.

use super::Request;
use super::json::Json;
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span, nearest};
use crate::files::Document;
use crate::maps::IndexMap;
use crate::model::{GivenValue, Input, Stack, Type, Value};
use crate::native::SECRETS_FILE;

/// `stored` has `None` for a secret that was withheld.
pub fn give(stack: &mut Stack, stored: Vec<(String, Option<Value>)>, request: &Request, found: &mut Diagnostics) {
    let mut values: IndexMap<_, _> = stored.into_iter().collect();
    let beside = request.secrets.iter().filter(|_| values.values().any(Option::is_none));
    for (name, value) in beside.flat_map(|document| entries(document, found)).collect::<Vec<_>>() {
        values.entry(name).and_modify(|stored| *stored = stored.take().or(Some(value)));
    }
    let inputs = &mut stack.root.inputs;
    for document in &request.value_files {
        for (name, value) in entries(document, found) {
            match inputs.iter().find(|input| input.name == name) {
                Some(_) => drop(values.insert(name, Some(value))),
                None => found.push(undeclared(&name, inputs)),
            }
        }
    }
    for (name, text) in &request.parameters {
        match inputs.iter().find(|input| input.name == *name).map(|input| assigned(input, text)) {
            Some(Some(value)) => drop(values.insert(name.clone(), Some(value))),
            Some(None) => {
                let cause = format!("the value of `-P {name}` is not JSON, which its type calls for");
                let cure = r#"write it as in `["a", "b"]` or `{"a": 1}`"#;
                found.push(Diagnostic::error(Code::BadValue, Span::NONE, cause).cure(cure));
            }
            None => found.push(undeclared(name, inputs)),
        }
    }
    for input in inputs.iter_mut().filter(|input| values.get(&input.name) == Some(&None)) {
        // The default would build something else than the graph was made for.
        input.default = None;
        let cause = format!("`{}` was given a secret, which a graph does not hold, so it has no value", input.name);
        let cure = format!("keep `{SECRETS_FILE}` beside the graph, or give the value with `--var-file` or `-P`");
        found.push(Diagnostic::warning(Code::MissingProperty, input.span, cause).cure(cure));
    }
    let given = |(input, value): (String, Option<Value>)| Some(GivenValue { input, value: value?, span: Span::NONE });
    stack.given = values.into_iter().filter_map(given).collect();
}

fn entries(document: &Document, found: &mut Diagnostics) -> Vec<(String, Value)> {
    let text = match document.decode(&mut Default::default()).1 {
        Ok(text) => text,
        Err(error) => {
            let cause = format!("`{}`: {}", document.path.display(), error.cause);
            found.push(Diagnostic { span: Span::NONE, cause, ..*error });
            return Vec::new();
        }
    };
    let cause = match Json::parse(&text).map(|json| json.value().ok()) {
        Ok(Some(Value::Map(entries))) => return entries.into_iter().collect(),
        Ok(_) => format!("`{}` is not a JSON object of values", document.path.display()),
        Err(error) => format!("`{}` is not JSON: {error}", document.path.display()),
    };
    let cure = r#"give a graph its values as in `{"name": "web", "ports": [80]}`"#;
    found.push(Diagnostic::error(Code::Syntax, Span::NONE, cause).cure(cure));
    Vec::new()
}

fn assigned(input: &Input, text: &str) -> Option<Value> {
    let parsed = Json::parse(text).ok().and_then(|json| json.value().ok());
    match (input.ty.evaluated(), parsed) {
        (Type::Number, number @ Some(Value::Number(_))) => number,
        (Type::Bool, flag @ Some(Value::Bool(_))) => flag,
        (Type::Text | Type::Number | Type::Bool, _) => Some(text.into()),
        (_, parsed) if input.states_type => parsed,
        _ => Some(text.into()),
    }
}

fn undeclared(name: &str, inputs: &[Input]) -> Diagnostic {
    let near = nearest(name, inputs.iter().map(|input| input.name.as_str()));
    Diagnostic::error(Code::UnknownParameter, Span::NONE, format!("the graph has no input `{name}`"))
        .cure(near.map_or_else(|| "remove its value".to_owned(), |near| format!("did you mean `{near}`?")))
}
