//! What resource types, data sources and ephemeral resource types have in common.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::rc::Rc;

use super::plugin::Plugin;
use super::schema::{Schema, Shape};
use super::value::{self, Path, json, marks, msgpack};
use super::{Attributes, Config, Object, Provider, Report, Stored, builtin, rules};
use crate::diagnostics::Code;
use crate::eval::Val;
use crate::expand::Evaluation;
use crate::maps::HashSet;
use crate::model::{Body, Mode, Type};

pub type ResourceType = Kind<Managed>;
pub type DataSource = Kind<Data>;
pub type EphemeralType = Kind<Ephemeral>;

#[derive(Clone)]
pub enum Managed {}
#[derive(Clone)]
pub enum Data {}
#[derive(Clone)]
pub enum Ephemeral {}

/// One type of a running provider.
#[derive(Clone)]
pub struct Kind<M> {
    pub(super) provider: Provider,
    pub(super) schema: Rc<TypeSchema>,
    mode: PhantomData<M>,
}

pub(super) struct TypeSchema {
    pub mode: Mode,
    pub name: String,
    pub version: i64,
    pub shape: Shape,
    /// The encoded configurations that passed without a remark. A block's instances often have the same.
    valid: RefCell<HashSet<Vec<u8>>>,
}

impl TypeSchema {
    pub fn new(mode: Mode, name: &str, Schema { version, shape }: Schema) -> Self {
        Self { mode, name: name.to_owned(), version, shape, valid: RefCell::default() }
    }
}

impl<M> Kind<M> {
    pub(super) fn new(provider: Provider, schema: Rc<TypeSchema>) -> Self {
        Self { provider, schema, mode: PhantomData }
    }

    /// The type of its objects.
    pub fn ty(&self) -> &Type {
        &self.schema.shape.ty
    }

    /// Mistakes go to `evaluation`, and the result is of no use if there are any.
    pub fn config(&self, body: &Body, evaluation: &mut Evaluation) -> Config {
        Config::decode(&self.schema.shape, &self.schema.name, body, evaluation)
    }

    /// Planning, reading and opening do this themselves.
    pub async fn validate(&self, config: &Config, report: &mut Report) -> bool {
        self.provider.hide_secrets(report);
        report.about(config);
        let Some(plugin) = self.plugin() else { return true };
        let encoded = msgpack::encode(&config.value, self.ty());
        if self.schema.valid.borrow().contains(&encoded) {
            return true;
        }
        let before = report.diagnostics.len();
        let is_valid = plugin.validate(&self.schema, &config.value, report).await.is_some();
        if report.diagnostics.len() == before {
            self.schema.valid.borrow_mut().insert(encoded);
        }
        is_valid
    }

    /// The value in a plan of what is read or opened only during the apply.
    pub fn deferred(&self, config: &Config) -> Val {
        let unknown = Val::anonymous(self.ty());
        self.marked_like(&rules::proposed(&self.schema.shape, &unknown, &config.value.revealed()), &config.value)
    }

    pub fn store(&self, object: &Object) -> Stored {
        Stored {
            schema_version: self.schema.version,
            attributes: Attributes::Json(json::encode(&object.value, self.ty())),
            sensitive_attributes: marks::paths(&object.value),
            private: object.private.clone(),
        }
    }

    /// `None` for the built-in provider.
    pub(super) fn plugin(&self) -> Option<&Plugin> {
        self.provider.0.plugin.as_ref()
    }

    /// A provider's answer with the marks of the schema and these.
    pub(super) fn marked(&self, answer: &Val, paths: &[Path]) -> Val {
        let marked = self.schema.shape.marked(&marks::applied(answer, paths));
        if self.plugin().is_none() { builtin::data::with_token_marked(marked) } else { marked }
    }

    pub(super) fn marked_like(&self, answer: &Val, sent: &Val) -> Val {
        self.marked(answer, &marks::paths(sent))
    }

    /// Reports an answer with unknown parts.
    pub(super) fn settled(&self, answer: Val, report: &mut Report) -> Option<Val> {
        if answer.is_known() {
            Some(answer)
        } else {
            report.blame(&value::first_unknown(&answer), "left a value unknown")
        }
    }

    /// Reports a configuration with unknown parts.
    pub(super) fn require_known(&self, config: &Config, report: &mut Report) -> Option<()> {
        if config.value.is_known() {
            return Some(());
        }
        report.about(config);
        let path = Path(value::first_unknown(&config.value).0.into_iter().take(1).collect());
        let cause = format!("`{path}` is still unknown when it is needed");
        report.fail(Code::BadValue, &path, &cause, "apply what it depends on first")
    }
}
