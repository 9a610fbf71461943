//! Brings a property's value into the provider's form.

use super::scope::Scope;
use super::table::Site;
use crate::catalog::Constant;
use crate::catalog::huawei::{Absent, Conversion, Property, SubnetId};
use crate::diagnostics::{Code, Diagnostic};
use crate::model::{Entry, Expr, ExprKind, Function, Reference, Value};
use crate::tosca::schema::{Form, Kind};

/// Reads this id of a subnet node, whichever of the two the template names.
pub fn subnet_id(id: SubnetId) -> Option<(&'static str, &'static str)> {
    Some(("VPC.Subnet", if id == SubnetId::Neutron { "neutron_subnet_id" } else { "refID" }))
}

impl Scope<'_> {
    /// `None` if the property is left out. `rows` are its fellows.
    pub fn converted(&mut self, site: &Site, row: &Property, rows: &[Property]) -> Option<Expr> {
        site.get(row.name)?;
        let mut value = match row.conversion {
            Conversion::Subnet(id) => self.property_reading(site, row.name, subnet_id(id))?,
            Conversion::Field(name) => {
                let list = Expr::list(self.fields(site, row.name, &[name]).concat());
                let has_blanks = list.parts().iter().any(|item| self.inputs.is_set(item).as_bool() != Some(true));
                if has_blanks { list.through(Function::Compact) } else { list }
            }
            Conversion::Pairs => {
                let pairs = self
                    .fields(site, row.name, &["key", "value"])
                    .into_iter()
                    .filter_map(|pair| <[Expr; 2]>::try_from(pair).ok());
                ExprKind::Map(pairs.map(|[key, value]| Entry { key, value }).collect()).into()
            }
            _ => self.property(site, row.name)?,
        };
        let (comments, span) = (std::mem::take(&mut value.comments), value.span);
        Some(self.convert(value, site, row, rows).commented(comments).at(span))
    }

    /// The fields with these names, for each map in a list.
    fn fields(&mut self, site: &Site, path: &str, names: &[&str]) -> Vec<Vec<Expr>> {
        let items = self.items(site, path, path);
        let read = items.iter().map(|item| {
            self.unlisted(item.fields, "", names);
            names.iter().map(|name| self.property(item, name).unwrap_or(Expr::text(""))).collect()
        });
        read.collect()
    }

    pub fn convert(&mut self, value: Expr, site: &Site, row: &Property, rows: &[Property]) -> Expr {
        if let ExprKind::Conditional(test, then, otherwise) = value.kind {
            return test.choose(self.convert(*then, site, row, rows), self.convert(*otherwise, site, row, rows));
        }
        match row.conversion {
            _ if value.is_null() || value.has_gap() => value,
            Conversion::Same | Conversion::Subnet(_) | Conversion::Field(_) | Conversion::Pairs => value,
            Conversion::Lower => match value.as_text() {
                Some(text) => Expr::text(text.to_lowercase()),
                None => self.unless_blank(value, |value| value.through(Function::Lower)),
            },
            Conversion::Values(pairs) => self.translated(value, pairs),
            Conversion::Cidr => self.cidr(value),
            Conversion::Listed => self.unless_blank(value, |value| Expr::list([value])),
            Conversion::Json => value.through(Function::JsonEncode),
            Conversion::Unit(unit) => self.unless_blank(value, |value| Expr::template([value, Expr::text(unit)])),
            Conversion::Until(path) => {
                let end = match (self.property(site, path), rows.iter().find(|row| row.name == path)) {
                    (Some(end), _) => end,
                    (None, Some(Property { absent: Absent::Default(end), .. })) => (*end).into(),
                    (None, _) => self.ask(site, "end_time", Kind::Text.one()),
                };
                Expr::template([value, Expr::text("-"), end])
            }
        }
    }

    /// The input takes the provider's form of the value.
    pub fn ask_for(&mut self, site: &Site, row: &Property, argument: &str) -> Expr {
        let form = match row.conversion {
            Conversion::Values([(_, first), ..]) => Expr::from(*first).literal().as_ref().map(Form::of),
            _ => None,
        };
        self.ask(site, argument, form.unwrap_or(site.form(row.name)))
    }

    fn unless_blank(&self, value: Expr, change: impl FnOnce(Expr) -> Expr) -> Expr {
        self.inputs.is_set(&value).choose(change(value), Expr::null())
    }

    fn translated(&mut self, value: Expr, pairs: &[(&str, Constant)]) -> Expr {
        let find = |value: &Value| pairs.iter().find(|(own, _)| Some(*own) == value.as_text()).map(|(_, other)| *other);
        let known = self.inputs.known(&value);
        if known.iter().any(|known| known.as_text() != Some("") && find(&textual(known)).is_none()) {
            let values: Vec<_> = pairs.iter().map(|(own, _)| *own).collect();
            let loss =
                Diagnostic::loss(Code::UnsupportedValue, value.span, "this value has no counterpart in Terraform");
            return self.gap(loss.cure(format!("use one of `{}`", values.join("`, `"))));
        }
        let table = Expr::object(pairs.iter().map(|(own, other)| (*own, Expr::from(*other))));
        match value.literal().and_then(|literal| find(&textual(&literal))) {
            Some(other) => other.into(),
            None => self.unless_blank(value, |value| table.index(value)),
        }
    }

    /// The provider refuses a bare address, so only a value that is known to be one needs the suffix.
    fn cidr(&self, value: Expr) -> Expr {
        let is_bare = |known: &Value| known.as_text().is_some_and(|text| !text.is_empty() && !text.contains('/'));
        let is_address = !matches!(value.kind, ExprKind::Template(_))
            && value.references().any(|read| matches!(read, Reference::Resource(_)));
        let with_suffix = |value| Expr::template([value, Expr::text("/32")]);
        match self.inputs.known(&value).iter().any(is_bare) {
            _ if is_address => with_suffix(value),
            true if value.literal().is_some() => with_suffix(value),
            true => self.unless_blank(value, |value| {
                Expr::call(Function::StrContains, [value.clone(), Expr::text("/")])
                    .choose(value.clone(), with_suffix(value))
            }),
            false => self.unless_blank(value, |value| value),
        }
    }
}

fn textual(value: &Value) -> Value {
    Kind::Text.one().convert(value).unwrap_or(Value::Null)
}
