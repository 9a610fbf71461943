//! The addresses of instances, and the patterns that name several. Both are written as Terraform writes them.

use std::fmt::{self, Display, Formatter};
use std::rc::Rc;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::expand::Key;
use crate::model::{Address, Expr, ExprKind, Mode, Reference};

/// One instance of a module call.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Call {
    pub label: String,
    pub key: Key,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct InstanceAddress {
    pub module: Rc<[Call]>,
    pub resource: Address,
    pub key: Key,
}

/// An instance's current object, or one that has been replaced and is still to be deleted.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ObjectId {
    pub address: InstanceAddress,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deposed: Option<String>,
}

/// A module or a resource. Without a key at its end, it names all instances.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Pattern {
    pub calls: Vec<Call>,
    pub resource: Option<(Address, Key)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Segment {
    Name(String),
    Key(Key),
}

/// Such as `module.a[0].module.b.`, with its last dot.
pub fn prefix(calls: &[Call]) -> String {
    calls.iter().map(|call| format!("module.{}{}.", call.label, call.key)).collect()
}

impl InstanceAddress {
    /// The address without any key, as `dependencies` in a state has it.
    pub fn block(&self) -> String {
        let calls: String = self.module.iter().map(|call| format!("module.{}.", call.label)).collect();
        format!("{calls}{}", self.resource)
    }

    pub fn current(&self) -> ObjectId {
        ObjectId { address: self.clone(), deposed: None }
    }

    pub fn is_managed(&self) -> bool {
        self.resource.mode == Mode::Managed
    }
}

impl Pattern {
    /// Reads as much as is an address, and gives the rest.
    pub fn leading(mut rest: &[Segment]) -> Option<(Self, &[Segment])> {
        use Segment::Name;
        fn keyed(rest: &[Segment]) -> (Key, &[Segment]) {
            if let [Segment::Key(key), rest @ ..] = rest { (key.clone(), rest) } else { (Key::None, rest) }
        }
        let mut calls = Vec::new();
        while let [Name(word), Name(label), after @ ..] = rest
            && word == "module"
        {
            let (key, after) = keyed(after);
            calls.push(Call { label: label.clone(), key });
            rest = after;
        }
        let (mode, type_name, label, after) = match rest {
            [] if !calls.is_empty() => return Some((Self { calls, resource: None }, rest)),
            [Name(word), Name(ty), Name(label), after @ ..] if word == "data" => (Mode::Data, ty, label, after),
            [Name(ty), Name(label), after @ ..] if ty != "data" => (Mode::Managed, ty, label, after),
            _ => return None,
        };
        let (key, after) = keyed(after);
        let resource = Some((Address::new(mode, type_name, label), key));
        Some((Self { calls, resource }, after))
    }

    pub fn whole(segments: &[Segment]) -> Option<Self> {
        Self::leading(segments).and_then(|(pattern, rest)| rest.is_empty().then_some(pattern))
    }

    /// An address whose keys are written out.
    pub fn written(expr: &Expr) -> Option<Self> {
        let mut key = |key: &Expr| match key.as_text() {
            Some(name) => Some(Key::Name(name.to_owned())),
            None => usize::try_from(key.as_integer()?).ok().map(Key::Index),
        };
        Self::whole(&segments(expr, &mut key)?)
    }

    pub fn last_key(&self) -> &Key {
        let of_call = || self.calls.last().map_or(&Key::None, |call| &call.key);
        self.resource.as_ref().map_or_else(of_call, |(_, key)| key)
    }

    pub fn instance(self) -> Option<InstanceAddress> {
        let (resource, key) = self.resource?;
        Some(InstanceAddress { module: self.calls.into(), resource, key })
    }

    pub fn is(&self, address: &InstanceAddress) -> bool {
        self.resource.is_some() && *self.last_key() == address.key && self.covers(address)
    }

    pub fn covers(&self, address: &InstanceAddress) -> bool {
        let fits = |own: &Key, other: &Key| *own == Key::None || own == other;
        match (&self.resource, self.calls.split_last()) {
            (Some((resource, key)), _) => {
                *resource == address.resource && fits(key, &address.key) && *self.calls == *address.module
            }
            (None, Some((last, outer))) => {
                let call = address.module.strip_prefix(outer).and_then(<[Call]>::first);
                call.is_some_and(|call| call.label == last.label && fits(&last.key, &call.key))
            }
            (None, None) => true,
        }
    }

    /// Whether it names this block, or a module round it, when all keys are left out.
    pub fn covers_block(&self, block: &str) -> bool {
        let calls: String = self.calls.iter().map(|call| format!("module.{}.", call.label)).collect();
        let is_own = |rest: &str| self.resource.as_ref().is_none_or(|(resource, _)| resource.to_string() == rest);
        block.strip_prefix(&calls).is_some_and(is_own)
    }
}

/// The names and keys of a chain on a resource or a module. `key` gives meaning to what stands in brackets.
pub fn segments(expr: &Expr, key: &mut dyn FnMut(&Expr) -> Option<Key>) -> Option<Vec<Segment>> {
    let (base, last) = match &expr.kind {
        ExprKind::Attribute(base, name) => (base, Segment::Name(name.clone())),
        ExprKind::Index(base, index) => (base, Segment::Key(key(index)?)),
        ExprKind::Reference(Reference::Module(label)) => return split(&format!("module.{label}")),
        ExprKind::Reference(Reference::Resource(address)) => return split(&address.to_string()),
        _ => return None,
    };
    Some([segments(base, key)?, vec![last]].concat())
}

fn split(mut text: &str) -> Option<Vec<Segment>> {
    let mut segments = Vec::new();
    loop {
        let (name, mut rest) = text.split_at(text.find(['.', '[']).unwrap_or(text.len()));
        if name.is_empty() || !name.chars().all(|letter| letter == '-' || unicode_ident::is_xid_continue(letter)) {
            return None;
        }
        segments.push(Segment::Name(name.to_owned()));
        if let Some(inside) = rest.strip_prefix('[') {
            let mut values = serde_json::Deserializer::from_str(inside).into_iter();
            segments.push(Segment::Key(match values.next()?.ok()? {
                serde_json::Value::String(name) => Key::Name(name.replace("$${", "${").replace("%%{", "%{")),
                other => Key::Index(usize::try_from(other.as_u64()?).ok()?),
            }));
            rest = inside.get(values.byte_offset()..)?.strip_prefix(']')?;
        }
        if rest.is_empty() {
            return Some(segments);
        }
        text = rest.strip_prefix('.')?;
    }
}

impl FromStr for Pattern {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let wrong = r#"write an address such as `TYPE.NAME`, `TYPE.NAME[0]`, `TYPE.NAME["key"]` or `module.NAME`"#;
        split(text).as_deref().and_then(Self::whole).ok_or(wrong)
    }
}

impl FromStr for InstanceAddress {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse::<Pattern>()?.instance().ok_or("name one instance of a resource, and not a module")
    }
}

impl Display for Pattern {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let calls = prefix(&self.calls);
        match &self.resource {
            Some((resource, key)) => write!(out, "{calls}{resource}{key}"),
            None => out.write_str(calls.trim_end_matches('.')),
        }
    }
}

impl Display for InstanceAddress {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{}{}{}", prefix(&self.module), self.resource, self.key)
    }
}

impl Display for ObjectId {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{}", self.address)?;
        self.deposed.iter().try_for_each(|key| write!(out, " (deposed {key})"))
    }
}

macro_rules! stored_as_text {
    ($($name:ident),*) => {$(
        impl From<$name> for String {
            fn from(address: $name) -> Self {
                address.to_string()
            }
        }

        impl TryFrom<String> for $name {
            type Error = &'static str;

            fn try_from(text: String) -> Result<Self, Self::Error> {
                text.parse()
            }
        }
    )*};
}

stored_as_text!(Pattern, InstanceAddress);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_reads_back_as_it_is_written() {
        for text in ["a.b", "data.a.b[10]", r#"module.m["x.y]\"$${z}"].module.n[0].a.b["é\n"]"#, "module.m[1]"] {
            assert_eq!(text.parse::<Pattern>().unwrap().to_string(), text);
        }
        for text in ["", "a", "a.b.c", "a.b[", "a.b[-1]", "a.b[x]", "a..b", "data.a", "module", "a.b[0][1]"] {
            assert!(text.parse::<Pattern>().is_err(), "{text}");
        }
    }

    #[test]
    fn only_the_last_key_of_a_pattern_may_be_left_out() {
        let address = "module.m[0].a.b[1]".parse().unwrap();
        let covers = |text: &str| text.parse::<Pattern>().unwrap().covers(&address);
        assert_eq!(["module.m", "module.m[0]", "module.m[0].a.b", "module.m[0].a.b[1]"].map(covers), [true; 4]);
        assert_eq!(["module.m[1]", "module.m.a.b", "a.b", "module.m[0].a.b[0]"].map(covers), [false; 4]);
    }
}
