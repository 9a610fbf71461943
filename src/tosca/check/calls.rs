//! The arguments of functions, and the names in them.

use super::{Checker, unknown};
use crate::diagnostics::{Code, Diagnostic, Severity, Spanned, nearest};
use crate::eval::python;
use crate::model::Value;
use crate::tosca::schema::{self, Extent};
use crate::tosca::template::{Call, Function, NESTED_STACK, Node, PREFIXES, Pseudo, Term};
use crate::yaml::{Map, shape};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Conditions,
    /// Properties and outputs.
    Values,
}

/// The least and the most arguments, and how the call is written.
fn signature(function: Function) -> (usize, usize, &'static str) {
    match function {
        Function::GetInput => (1, 1, "input"),
        Function::GetAttribute => (2, usize::MAX, "[node, attribute]"),
        Function::GetReference => (1, 1, "node"),
        Function::GetInMap => (3, 3, "[mapping, key, field]"),
        Function::Concat => (0, usize::MAX, "[text, text]"),
        Function::Split => (2, 2, "[delimiter, text]"),
        Function::Select => (2, 2, "[index, list]"),
        Function::GetListLength => (1, 1, "list"),
        Function::Base64Encode => (1, 1, "text"),
        Function::Replace => (2, 2, "[text, {name: value}]"),
        Function::Equal => (2, 2, "[value, value]"),
        Function::Not => (1, 1, "condition"),
        Function::Or | Function::And => (1, usize::MAX, "[condition, condition]"),
        Function::If => (3, 3, "[condition, value, value]"),
    }
}

fn is_well_formed(call: &Call) -> bool {
    let (least, most, _) = signature(call.function);
    let is_scalar = |term: &Term| Call::of(term).is_some() || term.as_list().is_none() && term.as_map().is_none();
    let is_plain_map = |term: &Term| Call::of(term).is_none() && term.as_map().is_some();
    (least..=most).contains(&call.arguments.len())
        && match (call.function, call.arguments) {
            (Function::GetInput | Function::GetReference | Function::GetInMap, _) => call.name(0).is_some(),
            (Function::GetAttribute, _) => call.name(0).is_some() && call.name(1).is_some(),
            (Function::Concat | Function::Split | Function::Base64Encode, all) => all.iter().all(is_scalar),
            (Function::Replace, [text, values]) => is_scalar(text) && is_plain_map(values),
            (Function::Select | Function::GetListLength, [.., list]) => {
                Call::of(list).is_some() || list.as_list().is_some()
            }
            _ => true,
        }
}

impl<'a> Checker<'a> {
    pub(super) fn calls(&mut self, term: &Term, section: Section) {
        for part in term.descendants() {
            match Call::of(part) {
                Some(call) if is_well_formed(&call) => self.call(&call, section),
                Some(Call { function, span, .. }) => {
                    let (name, (.., form)) = (function.name(), signature(function));
                    let error =
                        Diagnostic::error(Code::BadArguments, span, format!("`{name}` has the wrong arguments"));
                    self.diagnostics.push(error.cure(format!("write `{name}: {form}`")));
                }
                None => self.diagnostics.extend(part.as_map().and_then(false_call)),
            }
        }
    }

    fn call(&mut self, call: &Call, section: Section) {
        match (call.function, call.name(0)) {
            (Function::GetInput, Some(name)) => self.named_input(&name),
            (Function::GetAttribute | Function::GetReference, _) if section == Section::Conditions => {
                let error = Diagnostic::error(Code::OutOfPlace, call.span, "a condition cannot read a node");
                self.diagnostics.push(error.cure("decide by an input"));
            }
            (Function::GetAttribute | Function::GetReference, Some(name)) => {
                if let Some((node, attribute)) = self.named_node(&name).zip(call.name(1)) {
                    self.attribute(node, &attribute);
                }
            }
            (Function::GetInMap, _) => self.mapping_entry(call),
            (Function::Not | Function::And | Function::Or, _) => {
                call.arguments.iter().for_each(|term| self.condition(term))
            }
            (Function::If, _) => call.arguments.iter().take(1).for_each(|term| self.condition(term)),
            (Function::Select, _) => self.diagnostics.extend(out_of_range(call)),
            _ => {}
        }
    }

    pub(super) fn condition(&mut self, term: &Term) {
        match term.to_value() {
            Value::Text(name) => self.named_condition(&Spanned::new(&name, term.span)),
            Value::Bool(_) => {}
            _ if Call::of(term).is_some() => {}
            _ => self.diagnostics.push(shape::mismatch("a condition", "a call or a name", term.describe(), term.span)),
        }
    }

    pub(super) fn named_condition(&mut self, name: &Spanned<&str>) {
        if !self.template.conditions.contains_key(name.value) {
            let known = self.template.conditions.keys().map(String::as_str);
            self.diagnostics.push(unknown(Code::UnknownCondition, "there is no condition", name, known));
        }
    }

    pub(super) fn named_node(&mut self, name: &Spanned<&str>) -> Option<&'a Node> {
        let nodes = &self.template.nodes;
        if !nodes.contains_key(name.value) {
            let known = nodes.keys().map(String::as_str);
            self.diagnostics.push(unknown(Code::UnknownResource, "there is no node", name, known));
        }
        nodes.get(name.value)
    }

    fn named_input(&mut self, name: &Spanned<&str>) {
        if !self.template.inputs.contains_key(name.value) && Pseudo::of(name.value).is_none() {
            let pseudo: Vec<_> = Pseudo::NAMES.iter().map(|pseudo| format!("{}{pseudo}", PREFIXES[0])).collect();
            let known = self.template.inputs.keys().chain(&pseudo).map(String::as_str);
            self.diagnostics.push(unknown(Code::UnknownParameter, "there is no input", name, known));
        }
    }

    /// AOS gives an empty value for an attribute that does not exist.
    fn attribute(&mut self, node: &Node, name: &Spanned<&str>) {
        let Some(ty) = schema::element_type(&node.type_name.value) else { return };
        let mut known = ty.attributes.clone();
        match node.child.as_ref().and_then(|id| self.bundle.nested.get(id)) {
            Some(child) => known.extend(child.outputs.keys().map(String::as_str)),
            None if ty.name == NESTED_STACK || ty.attribute_extent == Extent::Open => return,
            None => {}
        }
        if !known.contains(&name.value) {
            let what = format!("this is empty, since this {} has no attribute", ty.name);
            let found = unknown(Code::UnknownAttribute, &what, name, known);
            self.diagnostics.push(Diagnostic { severity: Severity::Warning, ..found });
        }
    }

    fn mapping_entry(&mut self, call: &Call) {
        let mut maps = vec![&self.template.mappings];
        for (argument, what) in
            call.arguments.iter().zip(["there is no mapping", "the mapping has no key", "the mapping has no field"])
        {
            let fields = maps.iter().copied().flatten();
            let name = Call::of(argument).is_none().then(|| python::text(&argument.to_value()));
            let found: Vec<_> =
                fields.clone().filter(|(key, _)| name.as_ref().is_none_or(|name| name == *key)).collect();
            if let Some(name) = name.filter(|_| found.is_empty()) {
                let known = fields.map(|(key, _)| key.as_str());
                return self.diagnostics.push(unknown(
                    Code::UnknownKey,
                    what,
                    &Spanned::new(&name, argument.span),
                    known,
                ));
            }
            maps = found.into_iter().filter_map(|(_, field)| field.value.as_map()).collect();
        }
    }
}

fn out_of_range(call: &Call) -> Option<Diagnostic> {
    let [index, list] = call.arguments else { return None };
    let length = list.as_list().map_or(usize::MAX, <[Term]>::len);
    let place = python::integer(&index.to_value()).and_then(|place| usize::try_from(place).ok());
    (Call::of(index).is_none() && place.is_none_or(|place| place >= length)).then(|| {
        Diagnostic::error(Code::BadArguments, index.span, "the list has no item at this index")
            .cure("count from 0, and stay below the list's length")
    })
}

/// A map that is meant as a call and is none.
fn false_call(map: &Map) -> Option<Diagnostic> {
    let is_telling = |key: &str| key.starts_with("get_") || key.starts_with("cond_");
    if map.len() > 1 {
        let (key, field) = map.iter().find(|(key, _)| is_telling(key) && Function::named(key).is_some())?;
        let error = Diagnostic::error(Code::BadArguments, field.key, format!("`{key}` has other keys beside it"));
        return Some(error.cure("a call is a map with one key; mind the indentation"));
    }
    let (key, field) = map.first()?;
    let names = || Function::NAMES.iter().copied();
    (is_telling(key) || nearest(key, names()).is_some_and(is_telling))
        .then(|| unknown(Code::UnknownFunction, "AOS has no function", &Spanned::new(key, field.key), names()))
}
