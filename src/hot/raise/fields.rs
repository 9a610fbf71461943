//! The arguments of a resource or of one of its blocks, which are taken one by one. What nobody takes is a loss.

use super::collections::items;
use super::scope::Scope;
use super::simplify::simplify;
use crate::diagnostics::{Code, Span};
use crate::hot::schema;
use crate::model::{Comments, Entry, Expr, ExprKind, Function, Reference, Type};
use crate::raising::Raising;

/// These change how the provider works, and not what it builds.
const HANDLING: [&str; 9] = [
    "web_download",
    "timeouts",
    "vendor_options",
    "stop_before_destroy",
    "force_delete",
    "enable_online_resize",
    "disable_status_check",
    "wait_until_associated",
    "access_network",
];

/// These ask for nothing while they are false.
const OFF_BY_DEFAULT: [&str; 9] = [
    "backup",
    "external",
    "force_destroy",
    "is_domain",
    "multiattach",
    "no_fixed_ip",
    "transparent_vlan",
    "verify_checksum",
    "versioning",
];

pub struct Fields {
    entries: Vec<Entry>,
    /// A block that is not written out, whose fields can be read but not listed.
    computed: Option<Expr>,
    pub span: Span,
}

/// The value as a boolean, which Terraform lets be written as text.
pub fn flag(value: Option<Expr>) -> Expr {
    match value {
        None => Expr::bool(false),
        Some(value) if value.literal().is_some() => {
            Expr::bool(value.as_bool() == Some(true) || value.as_text() == Some("true"))
        }
        Some(value) => match value.kind {
            ExprKind::Conditional(test, then, otherwise) => test.choose(flag(Some(*then)), flag(Some(*otherwise))),
            _ if value.ty() == Type::Bool => value,
            _ => value.through(Function::ToBool).equals(Expr::bool(true)),
        },
    }
}

/// The condition that the value is not null. What is read of a resource counts as set.
pub fn is_set(value: &Expr) -> Expr {
    let is_open = value.ty() == Type::Any
        && ((matches!(value.root_reference(), Some(Reference::Bound(_))) && value.as_reference().is_none())
            || matches!(value.kind, ExprKind::Call(Function::Try | Function::Lookup, _)));
    match &value.kind {
        ExprKind::Null => Expr::bool(false),
        ExprKind::Conditional(test, then, otherwise) => {
            let is_fallback = **test == otherwise.clone().binary(crate::model::BinaryOp::Equal, Expr::null());
            if is_fallback && !then.is_null() {
                is_set(then)
            } else {
                Expr::clone(test).choose(is_set(then), is_set(otherwise))
            }
        }
        ExprKind::Call(Function::Coalesce, _) => Expr::bool(true),
        _ if is_open || matches!(value.ty(), Type::Nullable(_)) => value.clone().differs(Expr::null()),
        _ => Expr::bool(true),
    }
}

impl Fields {
    pub fn new(map: Expr) -> Self {
        match map.kind {
            ExprKind::Map(entries) => Self { entries, computed: None, span: map.span },
            _ => Self { entries: Vec::new(), span: map.span, computed: Some(map) },
        }
    }

    pub fn peek(&self, name: &str) -> Option<&Expr> {
        let entry = self.entries.iter().find(|entry| entry.key.as_text() == Some(name));
        entry.map(|entry| &entry.value).filter(|value| !value.is_null())
    }

    /// The value with the argument's comments. `None` if it is absent or plainly empty, which is the same to the provider.
    pub fn take(&mut self, name: &str) -> Option<Expr> {
        if let Some(map) = &self.computed {
            return Some(map.clone().attribute(name).try_or(Expr::null()));
        }
        let place = self.entries.iter().position(|entry| entry.key.as_text() == Some(name))?;
        let Entry { key, value } = self.entries.remove(place);
        let span = value.span.or(key.span);
        Some(value.commented(key.comments).at(span)).filter(|value| !value.is_blank())
    }

    pub fn take_or_null(&mut self, name: &str) -> Expr {
        self.take(name).unwrap_or_else(Expr::null)
    }

    /// The arguments of a block of which Heat has room for one. They are null where the block is not there.
    pub fn block(&mut self, scope: &mut Scope, name: &str) -> Self {
        let blocks = self.take(name).unwrap_or_else(|| Expr::list([]));
        let map = match items(&blocks).as_deref() {
            Some([]) => Expr::object::<&str>([]),
            Some([only]) => {
                let mut map = only.value.clone();
                if let ExprKind::Map(entries) = &mut map.kind {
                    for Entry { value, .. } in entries {
                        *value = only.condition.clone().choose(value.clone(), Expr::null());
                    }
                }
                map
            }
            _ => {
                scope.drop_argument(blocks.span, format!("Heat takes one `{name}` block, written out"));
                Expr::object::<&str>([])
            }
        };
        Self::new(map)
    }

    pub fn finish(self, scope: &mut Scope, owner: &str) {
        for Entry { key, value } in self.entries {
            let name = key.as_text().unwrap_or_default();
            let is_idle = (OFF_BY_DEFAULT.contains(&name) && flag(Some(value.clone())).as_bool() == Some(false))
                || (name == "power_state" && value.as_text() == Some("active"));
            match name {
                _ if value.is_blank() || is_idle => {}
                _ if HANDLING.contains(&name) => {
                    scope.note(
                        Code::Handling,
                        key.span,
                        format!("`{name}` is left out: it only tells the provider how to work"),
                    );
                }
                "region" => scope.drop_argument(key.span, "Heat builds every resource in the stack's own region"),
                _ => scope.drop_argument(key.span.or(self.span), format!("{owner} has no property for `{name}`")),
            }
        }
    }
}

/// A resource's properties, or a map among them, in the making. The values are still the model's: null leaves one out.
#[derive(Default)]
pub struct Properties {
    entries: Vec<Entry>,
    schema: Option<&'static schema::Properties>,
}

impl Properties {
    pub fn of(schema: Option<&'static schema::Properties>) -> Self {
        Self { entries: Vec::new(), schema }
    }

    pub fn schema_of(&self, name: &str) -> Option<&'static schema::Property> {
        self.schema?.get(name)
    }

    /// Adds an entry to `value_specs`, which Heat hands to Neutron as they are.
    pub fn add_spec(&mut self, key: &str, value: Option<Expr>) {
        let spec = |value: Expr| is_set(&value).choose(Expr::object([(key, value)]), Expr::object::<&str>([]));
        self.add_specs(value.map(spec));
    }

    pub fn add_specs(&mut self, specs: Option<Expr>) {
        let all = match (self.remove("value_specs"), specs) {
            (Some(before), Some(specs)) => Some(simplify(Expr::call(Function::Merge, [before, specs]))),
            (before, specs) => before.or(specs),
        };
        self.set("value_specs", all);
    }

    pub fn set(&mut self, name: &str, value: impl Into<Option<Expr>>) {
        if let Some(mut value) = value.into().filter(|value| !value.is_null()) {
            let comments: Comments = std::mem::take(&mut value.comments);
            self.entries.push(Entry { key: Expr::text(name).at(value.span).commented(comments), value });
        }
    }

    fn remove(&mut self, name: &str) -> Option<Expr> {
        let place = self.entries.iter().position(|entry| entry.key.as_text() == Some(name))?;
        Some(self.entries.remove(place).value)
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Puts the properties in the order of these names. The others follow.
    pub fn sort<'a>(&mut self, names: impl Iterator<Item = &'a str> + Clone) {
        self.entries.sort_by_key(|entry| {
            names.clone().position(|name| entry.key.as_text() == Some(name)).unwrap_or(usize::MAX)
        });
    }
}

impl From<Properties> for Expr {
    fn from(properties: Properties) -> Self {
        ExprKind::Map(properties.entries).into()
    }
}
