//! Finds the object for one instance, and learns what the provider's import cannot read of it.

mod network;
mod server;
mod table;
#[cfg(test)]
mod tests;
mod user_data;

pub use network::unmanaged_rules;

use std::cell::RefCell;
use std::sync::{Mutex, PoisonError};

use serde_json::{Map, Value};

use super::owners::Owner;
use crate::diagnostics::{Code, Diagnostic};
use crate::maps::HashMap;
use crate::openstack::{Client, Error, Service, escaped};
use crate::provider::Located;
use table::{Fill, Row, Search};

/// All that adoption asks of a cloud. None of it changes anything.
pub trait Api: Send + Sync {
    /// `None` if there is no such thing.
    fn find(&self, service: Service, path: &str) -> Result<Option<Value>, Error>;

    /// All pages of the list under `key`.
    fn list(&self, service: Service, path: &str, key: &str) -> Result<Vec<Value>, Error>;

    fn access_rules(&self, share: &str) -> Result<Value, Error>;
}

impl Api for Client {
    fn find(&self, service: Service, path: &str) -> Result<Option<Value>, Error> {
        self.find(service, path)
    }

    fn list(&self, service: Service, path: &str, key: &str) -> Result<Vec<Value>, Error> {
        self.list(service, path, key)
    }

    fn access_rules(&self, share: &str) -> Result<Value, Error> {
        self.access_rules(share)
    }
}

/// A cloud that is asked for each thing once.
pub struct Cloud {
    api: Box<dyn Api>,
    answers: Mutex<HashMap<String, Value>>,
}

impl Cloud {
    pub fn new(api: impl Api + 'static) -> Self {
        Self { api: Box::new(api), answers: Mutex::default() }
    }

    /// What the answer has under `key`, or null.
    fn get(&self, service: Service, path: &str, key: &str) -> Result<Value, Error> {
        let ask = || Ok(self.api.find(service, path)?.map(|answer| at(&answer, key).clone()).unwrap_or_default());
        self.remembered(format!("{service:?} {path}"), ask)
    }

    fn list(&self, service: Service, path: &str, key: &str) -> Result<Vec<Value>, Error> {
        let found = self.remembered(format!("{service:?} {path}"), || Ok(self.api.list(service, path, key)?.into()))?;
        Ok(items(&found).to_vec())
    }

    fn remembered(&self, request: String, ask: impl FnOnce() -> Result<Value, Error>) -> Result<Value, Error> {
        let answers = || self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        let known = answers().get(&request).cloned();
        let answer = known.map_or_else(ask, Ok)?;
        answers().insert(request, answer.clone());
        Ok(answer)
    }
}

/// One instance, with the live resource that it belongs to. It holds secrets.
pub struct Wanted {
    pub type_name: String,
    pub address: String,
    pub owner: Owner,
    pub config: Map<String, Value>,
    pub planned: Map<String, Value>,
    pub secret: Vec<String>,
    /// Whether a stand-in has changed some user data of the stack on purpose.
    pub has_new_user_data: bool,
}

pub enum Finding {
    Found(Located, Vec<Diagnostic>),
    /// The cloud does not have it.
    Missing,
    /// Nothing tells how to find an object of this type.
    Unsupported,
}

struct Inquiry<'a> {
    cloud: &'a Cloud,
    wanted: &'a Wanted,
    warnings: RefCell<Vec<Diagnostic>>,
}

pub fn find(cloud: &Cloud, wanted: &Wanted) -> Result<Finding, Error> {
    let Some(row) = table::row(&wanted.type_name) else { return Ok(Finding::Unsupported) };
    let inquiry = Inquiry { cloud, wanted, warnings: RefCell::default() };
    let Some(id) = inquiry.id(row)? else { return Ok(Finding::Missing) };
    let mut attributes = Map::new();
    // Not every release of the provider has every argument.
    for (name, fill) in row.fills().filter(|(name, _)| wanted.planned.contains_key(*name)) {
        let value = match fill {
            Fill::Own | Fill::Narrowed => inquiry.planned(name).clone(),
            Fill::Recorded => inquiry.as_recorded(name)?,
            Fill::Live(read) => read(&inquiry)?,
        };
        attributes.insert((*name).to_owned(), value);
    }
    Ok(Finding::Found(Located { id, entry: row.entry, attributes }, inquiry.warnings.into_inner()))
}

impl Inquiry<'_> {
    fn config(&self, argument: &str) -> &Value {
        self.wanted.config.get(argument).unwrap_or(&Value::Null)
    }

    fn planned(&self, argument: &str) -> &Value {
        self.wanted.planned.get(argument).unwrap_or(&Value::Null)
    }

    fn physical_id(&self) -> &str {
        self.wanted.owner.physical_id.as_deref().unwrap_or_default()
    }

    /// The owner's own object, as `ports/ID` gives it under `port`.
    fn object(&self, service: Service, collection: &str, key: &str) -> Result<Value, Error> {
        self.cloud.get(service, &format!("{collection}/{}", escaped(self.physical_id())), key)
    }

    fn warn(&self, code: Code, what: &str, cure: &str) {
        let cause = format!("`{}`: {what}", self.wanted.address);
        self.warnings.borrow_mut().push(Diagnostic::warning(code, self.wanted.owner.span, cause).cure(cure));
    }

    fn id(&self, row: &Row) -> Result<Option<String>, Error> {
        let own = self.wanted.owner.physical_id.as_deref();
        let argument = |name: &str| self.config(name).as_str().filter(|text| !text.is_empty());
        let joined = |parts: Option<Vec<&str>>| parts.map(|parts| parts.join("/"));
        Ok(match row.search {
            Search::Heat => own.map(str::to_owned),
            Search::EndOfUrl => own.and_then(|url| url.rsplit('/').next()).map(str::to_owned),
            Search::Below(parent) => joined([argument(parent), own].into_iter().collect()),
            Search::Arguments(names) => joined(names.iter().map(|name| argument(name)).collect()),
            Search::By(search) => search(self)?,
        })
    }

    fn heat_resource(&self) -> String {
        let Owner { stack_name, stack_id, name, .. } = &self.wanted.owner;
        format!("stacks/{}/{}/resources/{}", escaped(stack_name), escaped(stack_id), escaped(name))
    }

    /// Unless it is named, Heat gives only what the object's own service shows.
    fn heat_attribute(&self, name: &str) -> Result<Value, Error> {
        let path = format!("{}?with_attr={name}", self.heat_resource());
        let resource = self.cloud.get(Service::Orchestration, &path, "resource")?;
        Ok(at(at(&resource, "attributes"), name).clone())
    }

    /// The properties with which Heat last built or changed the object, hidden values included. Its events keep them,
    /// until it purges those.
    fn record(&self) -> Result<Option<Value>, Error> {
        let path = format!("{}/events", self.heat_resource());
        let events = self.cloud.get(Service::Orchestration, &format!("{path}?sort_dir=desc&limit=50"), "events")?;
        let is_own = |event: &&Value| {
            text(event, "resource_status").ends_with("_COMPLETE")
                && text(event, "physical_resource_id") == self.physical_id()
        };
        let Some(last) = items(&events).iter().find(is_own) else { return Ok(None) };
        let event =
            self.cloud.get(Service::Orchestration, &format!("{path}/{}", escaped(text(last, "id"))), "event")?;
        Ok(Some(at(&event, "resource_properties").clone()).filter(|properties| !is_empty(properties)))
    }

    fn warn_unchecked(&self, argument: &str) {
        let what = format!("Heat no longer has the properties that it was built with, so `{argument}` is not checked");
        self.warn(Code::NotCompared, &what, "make sure that the hidden values are those of the stack");
    }

    /// Heat built the object from the same template and plain values, so only a secret can be wrong.
    fn as_recorded(&self, argument: &str) -> Result<Value, Error> {
        if is_empty(self.config(argument)) || !self.wanted.secret.iter().any(|name| name == argument) {
            return Ok(self.planned(argument).clone());
        }
        let Some(record) = self.record()? else {
            self.warn_unchecked(argument);
            return Ok(self.planned(argument).clone());
        };
        let (recorded, given) = (words(&record, true), words(self.config(argument), false));
        let is_same = given.iter().all(|word| word.is_empty() || recorded.contains(word));
        Ok(if is_same { self.planned(argument).clone() } else { Value::Null })
    }
}

/// The texts in a value. Of Heat's record, also the keys and all else that Heat may send as text.
fn words(value: &Value, is_record: bool) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(|item| words(item, is_record)).collect(),
        Value::Object(entries) => {
            let keys = entries.keys().filter(|_| is_record).cloned();
            keys.chain(entries.values().flat_map(|item| words(item, is_record))).collect()
        }
        Value::Bool(flag) if is_record => vec![flag.to_string(), if *flag { "True" } else { "False" }.to_owned()],
        Value::Number(number) if is_record => vec![number.to_string()],
        _ => Vec::new(),
    }
}

fn at<'a>(value: &'a Value, key: &str) -> &'a Value {
    value.get(key).unwrap_or(&Value::Null)
}

fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    at(value, key).as_str().unwrap_or_default()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(entries) => entries.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

/// Takes out of `live` one item for each block that `fits` it, and gives the pairs in the order of the blocks. A block
/// that `is_exact` chooses first, so that a vague one cannot take its item.
fn pair<'a>(
    blocks: &'a [Value],
    live: &mut Vec<Value>,
    is_exact: impl Fn(&Value) -> bool,
    fits: impl Fn(&Value, &Value) -> bool,
) -> Vec<(&'a Value, Option<Value>)> {
    let mut pairs: Vec<_> = blocks.iter().map(|block| (block, None)).collect();
    for round in [true, false] {
        for (block, partner) in pairs.iter_mut().filter(|(block, _)| is_exact(block) == round) {
            *partner = live.iter().position(|item| fits(block, item)).map(|place| live.remove(place));
        }
    }
    pairs
}
