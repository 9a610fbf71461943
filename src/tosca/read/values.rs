//! The values that the user gives.

use super::{Reader, Request, typing};
use crate::diagnostics::{Code, Diagnostic, Span, Spanned};
use crate::files::Document;
use crate::maps::IndexMap;
use crate::model::{Expr, Sensitivity, Value};
use crate::tosca::template::{Given, Input, Template};
use crate::yaml::secrets::{conceal, conceal_line_ends};
use crate::yaml::{self, Map, shape};

fn may_be_blank(input: &Input) -> bool {
    input.default.as_ref().is_some_and(|default| Expr::from(default.value.clone()).is_blank())
}

impl Reader<'_> {
    pub(super) fn given(&mut self, request: &Request, root: &Template) -> IndexMap<String, Given> {
        let mut given = IndexMap::default();
        for (name, field) in request.value_files.iter().flat_map(|file| self.value_file(file, root)) {
            let value = Spanned::new(field.value.to_value(), field.value.span);
            given.insert(name, Given { name_span: field.key, value });
        }
        for (name, text) in &request.parameters {
            let is_structure =
                root.inputs.get(name).is_some_and(|input| input.form.is_list || !input.form.kind.is_scalar());
            let parsed = is_structure.then(|| yaml::parse_json(text, Span::NONE.file).ok()).flatten();
            let value = parsed.map_or_else(|| Value::from(text.as_str()), |tree| tree.root.to_value());
            given.insert(name.clone(), Given { name_span: Span::NONE, value: Spanned::new(value, Span::NONE) });
        }
        for (name, given) in &mut given {
            if let Some(input) = root.inputs.get(name) {
                if given.value.value == Value::Null && !may_be_blank(input) {
                    let error =
                        Diagnostic::error(Code::BadValue, given.name_span, format!("`{name}` is given no value"));
                    self.diagnostics.push(error.cure("write one, or remove this line"));
                }
                let what = format!("the value of `{name}`");
                self.diagnostics.extend(typing::convert(&mut given.value, input.form, &what));
            }
        }
        given
    }

    /// A value stays visible only if its input is declared and plain, since a misspelt name may be a secret's.
    fn value_file(&mut self, document: &Document, root: &Template) -> Map {
        let (file, tree) = yaml::load(document, yaml::parse_template, self.sources, self.diagnostics);
        let Some((values, tree)) = tree.as_ref().and_then(|tree| Some((tree.root.as_map()?, tree))) else {
            conceal_line_ends(file, |line| Some(line), self.sources);
            let other = tree.map(|tree| tree.root).filter(|root| !root.is_null());
            self.diagnostics
                .extend(other.map(|root| shape::mismatch("the values", "a map", root.describe(), root.span)));
            return Map::default();
        };
        let is_plain = |name: &str| root.inputs.get(name).is_some_and(|input| input.sensitivity == Sensitivity::Plain);
        let secret = values.iter().filter(|(name, _)| !is_plain(name)).map(|(_, field)| field);
        for field in secret.chain(tree.repeats.iter().map(|repeat| &repeat.earlier)) {
            conceal(&field.value, self.sources);
        }
        values.clone()
    }
}
