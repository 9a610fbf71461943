//! Cloud-init's documents and bundles, which are resources in Heat and mere text in Terraform.

use super::fields::{Fields, Properties, flag};
use super::lookup::Lookup;
use super::scope::Scope;
use super::template::builtin;
use crate::diagnostics::Code;
use crate::model::{Expr, ExprKind, Function, HeatFunction as Heat, Reference, Repetition, Type};
use crate::raising::Raising;

const DOCUMENT: &str = "OS::Heat::CloudConfig";
const BUNDLE: &str = "OS::Heat::MultipartMime";

impl Scope<'_, '_> {
    /// The text of the config that this expression makes, if it makes one.
    pub fn config(&mut self, expr: &Expr) -> Option<Expr> {
        if let Some(data) = document(expr).filter(|_| expr.is_closed()) {
            let local = self.locals.iter().find(|local| local.value == *data || local.value == *expr);
            let name = local.map_or_else(|| format!("{}_config", self.name), |local| local.name.clone());
            return Some(self.add_config(expr, &name, DOCUMENT, |_| Expr::object([("cloud_config", data.clone())])));
        }
        let (lookup, "rendered") = Lookup::read_by(expr)? else { return None };
        (lookup.type_name == "cloudinit_config" && expr.is_closed())
            .then(|| self.add_config(expr, lookup.label, BUNDLE, |scope| scope.bundle(lookup)))
    }

    fn add_config(&mut self, source: &Expr, name: &str, type_name: &str, make: impl FnOnce(&mut Self) -> Expr) -> Expr {
        // Heat refuses to read a resource that is switched off, so the config is built only where it is used.
        let is_switched =
            |read: &Reference| self.items.get(read).is_some_and(|item| *item.repetition() != Repetition::Once);
        let guards = self.guards.iter().filter(|_| source.references().any(is_switched));
        let guard = guards.cloned().fold(Expr::bool(true), Expr::and);
        let key = Expr::list([source.clone(), guard.clone()]);
        let config = self.add_resource(key, name, |scope| {
            let properties = make(scope);
            let mut resource = builtin(scope, type_name, properties, source.span);
            resource.condition = scope.condition(&guard).filter(|condition| condition.as_bool() != Some(true));
            resource
        });
        config.attribute("config").typed(Type::Text)
    }

    fn bundle(&mut self, lookup: Lookup) -> Expr {
        let mut fields = Fields::new(lookup.arguments.clone());
        let is_packed = ["gzip", "base64_encode"].map(|name| fields.take(name).or(Some(Expr::bool(true))));
        if is_packed.into_iter().any(|packed| flag(packed).as_bool() != Some(false)) {
            let cause = "Heat neither compresses nor encodes this bundle, which then takes more room in the user data";
            self.note(Code::UserData, fields.span, cause);
        }
        if let Some(boundary) = fields.take("boundary") {
            self.note(Code::UserData, boundary.span, "Heat picks the boundary between the parts itself");
        }
        let parts = fields.take("part").unwrap_or_else(|| Expr::list([]));
        let parts = self.each_block(parts, "parts", Self::part);
        fields.finish(self, BUNDLE);
        Expr::object([("parts", parts)])
    }

    fn part(&mut self, fields: &mut Fields) -> Expr {
        let mut part = Properties::default();
        part.set("config", fields.take("content").unwrap_or_else(|| Expr::text("")));
        let filename = fields.take("filename");
        // Without a subtype, Heat takes one from the file's name.
        let content_type = fields.take("content_type").or(filename.as_ref().map(|_| Expr::text("text/plain")));
        part.set("filename", filename);
        part.set("subtype", content_type.map(|content_type| self.subtype(content_type)));
        part.into()
    }

    fn subtype(&mut self, content_type: Expr) -> Expr {
        let parts = if let ExprKind::Template(parts) = &content_type.kind {
            parts
        } else {
            std::slice::from_ref(&content_type)
        };
        match parts.split_first().and_then(|(first, rest)| Some((first.as_text()?.strip_prefix("text/")?, rest))) {
            Some((start, rest)) => Expr::template(std::iter::once(Expr::text(start)).chain(rest.iter().cloned())),
            None => {
                let cause = "every part of Heat's bundles has a type that starts with `text/`";
                self.lose(Code::UnsupportedValue, content_type.span, cause, "write such a type out")
            }
        }
    }

    /// Refers to a config by its id, in a HOT value whose place takes that.
    pub fn with_config_ids(&self, value: Expr) -> Expr {
        match &value.kind {
            ExprKind::Heat(Heat::If, _) => value.map_parts(|part| self.with_config_ids(part)),
            ExprKind::Heat(Heat::GetAttr, path) => match path.as_slice() {
                [name, attribute]
                    if attribute.as_text() == Some("config")
                        && self.added.iter().any(|added| Some(added.name.as_str()) == name.as_text()) =>
                {
                    Expr::heat(Heat::GetResource, [name.clone()]).at(value.span)
                }
                _ => value,
            },
            _ => value,
        }
    }
}

/// The data of `"#cloud-config\n${yamlencode(data)}"`.
pub fn document(expr: &Expr) -> Option<&Expr> {
    let ExprKind::Template(parts) = &expr.kind else { return None };
    let [heading, encoded, end @ ..] = parts.as_slice() else { return None };
    let ExprKind::Call(Function::YamlEncode, data) = &encoded.kind else { return None };
    let is_blank = |part: &Expr| part.as_text().is_some_and(|text| text.trim().is_empty());
    data.first().filter(|_| heading.as_text() == Some("#cloud-config\n") && end.iter().all(is_blank))
}
