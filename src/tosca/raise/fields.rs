//! A resource's arguments, which are taken one by one, and the properties that they become.

use super::conditions::conjuncts;
use super::scope::Scope;
use crate::diagnostics::{Code, Diagnostic, Span, StandIn};
use crate::model::{Entry, Expr, ExprKind, Repetition, Resource};
use crate::raising::Raising;
use crate::raising::collections::items;
use crate::raising::flatten::arguments_of;
use crate::raising::guards::assuming;

/// These change how the provider works, and not what it builds.
const HANDLING: [&str; 4] = ["timeouts", "stop_before_destroy", "network.access_network", "access_network"];

/// With these values, as text, arguments ask for what is built without them.
const DEFAULTS: [(&str, &str); 15] = [
    ("access_type", "cert"),
    ("action", "allow"),
    ("admin_state_up", "true"),
    ("charging_mode", "postPaid"),
    ("delete_default_rules", "false"),
    ("delete_disks_on_termination", "false"),
    ("delete_eip_on_termination", "true"),
    ("enterprise_project_id", "0"),
    ("force_destroy", "false"),
    ("http2_enable", "false"),
    ("ipv6_enable", "false"),
    ("multiattach", "false"),
    ("priority", "1"),
    ("publicip.ip_version", "4"),
    ("versioning", "false"),
];

/// What nobody takes is a loss.
pub struct Fields {
    /// The arguments of a block that has been opened have its name and a dot before theirs.
    entries: Vec<Entry>,
    pub span: Span,
}

/// A literal as text, as which Terraform lets any be written.
pub fn spelt(value: &Expr) -> Option<String> {
    value.as_bool().map(|flag| flag.to_string()).or_else(|| Some(Expr::template([value.clone()]).as_text()?.to_owned()))
}

impl Fields {
    pub fn of(resource: &Resource) -> Self {
        let granted = if let Repetition::Enabled(condition) = &resource.repetition { Some(condition) } else { None };
        let tests = granted.into_iter().chain(granted.into_iter().flat_map(conjuncts));
        let map = tests.fold(arguments_of(resource), |map, test| assuming(map, test, true));
        Self { entries: if let ExprKind::Map(entries) = map.kind { entries } else { Vec::new() }, span: map.span }
    }

    pub fn new(map: &Expr) -> Self {
        Self { entries: map.as_map().unwrap_or_default().to_vec(), span: map.span }
    }

    pub fn peek(&self, name: &str) -> Option<&Expr> {
        self.entries
            .iter()
            .find(|entry| entry.key.as_text() == Some(name))
            .map(|entry| &entry.value)
            .filter(|value| !value.is_blank())
    }

    pub fn put(&mut self, name: &str, value: Expr) {
        self.entries.push(Entry { key: Expr::text(name).at(value.span), value });
    }

    /// The value at a path such as `bandwidth.size`, with the argument's comments. `None` if it is absent or plainly
    /// empty, which is the same to the provider.
    pub fn take(&mut self, scope: &mut Scope, path: &str) -> Option<Expr> {
        if let Some((block, _)) = path.split_once('.') {
            self.open(scope, block);
        }
        let place = self.entries.iter().position(|entry| entry.key.as_text() == Some(path))?;
        let Entry { key, value } = self.entries.remove(place);
        let span = value.span.or(key.span);
        Some(value.commented(key.comments).at(span)).filter(|value| !value.is_blank())
    }

    /// Each block of this name.
    pub fn blocks(&mut self, scope: &mut Scope, name: &str) -> Vec<Expr> {
        self.take(scope, name).map(|blocks| scope.written_items(&blocks)).unwrap_or_default()
    }

    fn open(&mut self, scope: &mut Scope, name: &str) {
        let mut blocks = self.blocks(scope, name).into_iter();
        let first = blocks.next();
        for Entry { key, value } in first.iter().filter_map(Expr::as_map).flatten().cloned() {
            let kind = ExprKind::Text(format!("{name}.{}", key.as_text().unwrap_or_default()));
            self.entries.push(Entry { key: Expr { kind, ..key }, value });
        }
        blocks.for_each(|other| scope.drop_argument(other.span, format!("AOS has room for one `{name}` block")));
    }

    pub fn finish(self, scope: &mut Scope, owner: &str) {
        for Entry { key, value } in self.entries.into_iter().filter(|entry| !entry.value.is_blank()) {
            let (name, span) = (key.as_text().unwrap_or_default(), key.span.or(self.span));
            match name {
                _ if spelt(&value).is_some_and(|value| DEFAULTS.contains(&(name, &value))) => {}
                _ if HANDLING.contains(&name) => {
                    scope.note(
                        Code::Handling,
                        span,
                        format!("`{name}` is left out: it only tells the provider how to work"),
                    );
                }
                "region" => scope.drop_argument(span, "AOS builds every node in the stack's own region"),
                "delete_default_rules" => {
                    let cause = "AOS cannot remove a new group's own rules, which let all traffic out and the group's members in";
                    let loss =
                        Diagnostic::loss(Code::UnsupportedProperty, span, cause).cure("convert to Terraform instead");
                    scope.tell(loss.stand_in(StandIn::DefaultRules));
                }
                _ => scope.drop_argument(span, format!("{owner} has no known property for `{name}`")),
            }
        }
    }
}

impl Scope<'_> {
    /// The items of a list that AOS needs written out. What decides them is settled now.
    pub fn written_items(&mut self, list: &Expr) -> Vec<Expr> {
        let list = super::values::plain_list(list);
        let Some(guarded) = items(list).or_else(|| items(&Expr::from(self.settle(list)?))) else {
            if !list.has_gap() {
                let cause = "AOS needs the items of this list one by one, and they are not known";
                self.lose(
                    Code::UnsupportedValue,
                    list.span,
                    cause,
                    "write them out, or give values to the variables that it reads",
                );
            }
            return Vec::new();
        };
        let present = guarded.into_iter().filter(|item| self.is_so(&item.condition));
        present.map(|item| Expr { span: item.value.span.or(list.span), ..item.value }).collect()
    }
}

/// A node's properties, or a map among them, in the making. The values are still the model's.
#[derive(Default)]
pub struct Properties {
    entries: Vec<Entry>,
    /// The paths that are left out since the blueprint that the stack came from left them out.
    pub unsaid: Vec<String>,
}

impl Properties {
    /// Sets the property at a path, and adds the maps on the way to it. Null leaves it out.
    pub fn set(&mut self, path: &str, value: impl Into<Option<Expr>>) {
        if let Some(value) = value.into().filter(|value| !value.is_null() && value.as_list() != Some(&[])) {
            insert(&mut self.entries, path, value);
        }
    }

    pub fn get(&self, path: &str) -> Option<&Expr> {
        let mut names = path.split('.');
        let first = names.next()?;
        let first = self.entries.iter().find(|entry| entry.key.as_text() == Some(first))?;
        names.try_fold(&first.value, |value, name| Some(&value.entry(name)?.value))
    }

    /// Whether the property is set, or was meant to be left out.
    pub fn covers(&self, path: &str) -> bool {
        self.get(path).is_some() || self.unsaid.iter().any(|unsaid| unsaid == path)
    }
}

fn insert(entries: &mut Vec<Entry>, path: &str, mut value: Expr) {
    let Some((name, rest)) = path.split_once('.') else {
        let key = Expr::text(path).at(value.span).commented(std::mem::take(&mut value.comments));
        return entries.push(Entry { key, value });
    };
    if entries.iter().all(|entry| entry.key.as_text() != Some(name)) {
        insert(entries, name, Expr::object::<&str>([]).at(value.span));
    }
    let outer = entries.iter_mut().find(|entry| entry.key.as_text() == Some(name));
    if let Some(ExprKind::Map(inner)) = outer.map(|entry| &mut entry.value.kind) {
        insert(inner, rest, value);
    }
}

impl From<Properties> for Expr {
    fn from(properties: Properties) -> Self {
        ExprKind::Map(properties.entries).into()
    }
}
