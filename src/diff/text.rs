//! One form for the ways of putting text together from parts that are not all known.

use super::forest::{Forest, Head, Id, Node};
use crate::model::Function;

impl Forest {
    pub fn call(&mut self, function: Function, operands: Vec<Id>) -> Id {
        let simpler = match (function, operands.as_slice()) {
            (Function::Chomp, &[text]) => self.chomped(text),
            (Function::Join, &[separator, list]) => self.joined(separator, list),
            _ => None,
        };
        simpler.unwrap_or_else(|| self.add(Head::Operation(function.name().to_owned()), operands))
    }

    /// No part of the result is a template or empty, and no two known ones are neighbours.
    pub fn template(&mut self, parts: &[Id]) -> Id {
        let mut flat = Vec::new();
        for part in parts.iter().map(|part| self.unconverted(*part)) {
            match self.node(part) {
                Node { head: Head::Template, parts } => flat.extend(parts),
                _ => flat.push(part),
            }
        }
        let (mut merged, mut known) = (Vec::new(), String::new());
        for part in flat {
            if let Head::Text(text) | Head::Literal(text) = &self.node(part).head {
                known.push_str(text);
                continue;
            }
            if !known.is_empty() {
                merged.push(self.leaf(Head::Text(std::mem::take(&mut known))));
            }
            merged.push(part);
        }
        if !known.is_empty() || merged.is_empty() {
            merged.push(self.leaf(Head::Text(known)));
        }
        match *merged.as_slice() {
            [only] if matches!(self.node(only).head, Head::Text(_)) => only,
            [only] => self.call(Function::ToString, vec![only]),
            _ => self.add(Head::Template, merged),
        }
    }

    /// Without a `tostring` round it, for where it would become text anyway.
    pub fn unconverted(&self, value: Id) -> Id {
        match self.node(value) {
            Node { head: Head::Operation(name), parts } if name == Function::ToString.name() => {
                parts.first().map_or(value, |inner| self.unconverted(*inner))
            }
            _ => value,
        }
    }

    /// `None` if an unknown part could end in a line ending that would go too.
    fn chomped(&mut self, text: Id) -> Option<Id> {
        if let Node { head: Head::Secret, parts } = self.node(text) {
            // What is computed from a secret is marked as a whole.
            return self.chomped(*parts.first()?);
        }
        let Node { head: Head::Template, mut parts } = self.node(text).clone() else { return None };
        let Head::Text(last) = &self.node(parts.pop()?).head else { return None };
        let last = Some(last.trim_end_matches(['\r', '\n']).to_owned()).filter(|last| !last.is_empty())?;
        parts.push(self.leaf(Head::Text(last)));
        Some(self.add(Head::Template, parts))
    }

    fn joined(&mut self, separator: Id, list: Id) -> Option<Id> {
        let Node { head: Head::List, parts: items } = self.node(list) else { return None };
        let parts: Vec<_> = items.iter().flat_map(|item| [separator, *item]).skip(1).collect();
        Some(self.template(&parts))
    }
}
