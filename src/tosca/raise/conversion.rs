//! Brings an argument's value back into the property's form.

use super::conditions::conjuncts;
use super::fields::{Properties, spelt};
use super::inputs::stack_name;
use super::scope::Scope;
use super::table::Site;
use crate::catalog::huawei::{Absent, Conversion, Property};
use crate::diagnostics::Code;
use crate::eval;
use crate::model::{BinaryOp, Expr, ExprKind, Function, Number, Value};
use crate::raising::Raising;
use crate::raising::checks::{arguments, only_argument};
use crate::tosca::lower::Supplied;

/// Whether the test says no more than that the value is not blank. AOS leaves a blank property out by itself.
pub fn is_blank_test(test: &Expr, value: &Expr) -> bool {
    conjuncts(test).into_iter().all(|test| {
        matches!(&test.kind, ExprKind::Binary(BinaryOp::NotEqual, tested, blank)
            if **tested == *value && (blank.is_null() || matches!(blank.as_text(), Some("" | "unset"))))
    })
}

/// `x`, for `"${x}suffix"`.
fn without_suffix(value: &Expr, suffix: &str) -> Option<Expr> {
    let ExprKind::Template(parts) = &value.kind else { return None };
    matches!(parts.as_slice(), [_, last] if last.as_text() == Some(suffix)).then(|| parts.first().cloned())?
}

/// What stands before and after the first hyphen that is written out.
pub fn split_at_hyphen(value: &Expr) -> Option<(Expr, Expr)> {
    let parts =
        if let ExprKind::Template(parts) = &value.kind { parts.as_slice() } else { std::slice::from_ref(value) };
    let (place, (left, right)) =
        parts.iter().enumerate().find_map(|(place, part)| Some((place, part.as_text()?.split_once('-')?)))?;
    let start = Expr::template(parts.iter().take(place).cloned().chain([Expr::text(left)]));
    let end = Expr::template([Expr::text(right)].into_iter().chain(parts.iter().skip(place + 1).cloned()));
    Some((start.at(value.span), end.at(value.span)))
}

impl Scope<'_> {
    pub fn set_converted(&mut self, site: &Site, row: &Property, value: Expr, properties: &mut Properties) {
        // A default is worth writing, unless AOS has no word for it.
        let is_worth_writing = matches!(row.absent, Absent::Default(_)) && !matches!(row.conversion, Conversion::Lower);
        if !is_worth_writing && self.is_absent(site, row, &value) {
            return properties.unsaid.push(row.name.to_owned());
        }
        if let Conversion::Until(other) = row.conversion {
            let halves = split_at_hyphen(&value).or_else(|| split_at_hyphen(&self.settle(&value)?.into()));
            let (start, end) = halves.unwrap_or_else(|| (self.no_form(row, &value), Expr::gap()));
            for (path, half) in [(row.name, start), (other, end)] {
                let half = self.said(site, path, half, properties);
                properties.set(path, half);
            }
            return;
        }
        let converted = self.converted(site, row, &value);
        properties.set(row.name, converted.commented(value.comments).at(value.span));
    }

    /// Whether this is what lowering writes for a property that is left out.
    fn is_absent(&mut self, site: &Site, row: &Property, value: &Expr) -> bool {
        match row.absent {
            Absent::Default(default) if matches!(row.conversion, Conversion::Values(_) | Conversion::Unit(_)) => {
                self.inverse(row.conversion, value) == Some(default.into())
            }
            Absent::Default(default) => *value == default.into(),
            Absent::GeneratedName => *value == Expr::template([stack_name(), Expr::text(format!("-{}", site.node))]),
            Absent::StackCluster => self.is_supplied(value, &Supplied::Cluster),
            Absent::StackNamespace => self.is_supplied(value, &Supplied::Namespace),
            Absent::Nothing | Absent::Asked | Absent::Noted(_) => value.is_null(),
        }
    }

    fn converted(&mut self, site: &Site, row: &Property, value: &Expr) -> Expr {
        match &value.kind {
            ExprKind::Null | ExprKind::Gap => value.clone(),
            // The suffix of a bare address.
            ExprKind::Conditional(test, then, otherwise)
                if matches!(row.conversion, Conversion::Cidr)
                    && arguments(Function::StrContains, test).is_some()
                    && without_suffix(otherwise, "/32").as_ref() == Some(then) =>
            {
                Expr::clone(then)
            }
            ExprKind::Conditional(test, then, otherwise) => {
                let then = self.converted(site, row, then);
                let falls_back = self.is_absent(site, row, otherwise) || otherwise.is_null();
                if falls_back && is_blank_test(test, &then) {
                    then
                } else {
                    Expr::clone(test).choose(then, self.converted(site, row, otherwise))
                }
            }
            _ => match arguments(Function::Coalesce, value) {
                Some([own, fallback]) if self.is_absent(site, row, fallback) => self.converted(site, row, own),
                _ => self
                    .inverse(row.conversion, value)
                    .or_else(|| {
                        let settled = Expr::from(self.settle(value)?);
                        self.inverse(row.conversion, &settled)
                    })
                    .unwrap_or_else(|| self.no_form(row, value)),
            },
        }
    }

    fn inverse(&mut self, conversion: Conversion, value: &Expr) -> Option<Expr> {
        Some(match conversion {
            Conversion::Same | Conversion::Subnet(_) | Conversion::Until(_) => value.clone(),
            Conversion::Cidr => without_suffix(value, "/32").unwrap_or_else(|| value.clone()),
            Conversion::Lower => match only_argument(Function::Lower, value) {
                Some(own) => own.clone(),
                None => Expr::text(spelt(value)?.to_uppercase()),
            },
            Conversion::Values(pairs) => match &value.kind {
                ExprKind::Index(table, own)
                    if **table == Expr::object(pairs.iter().map(|(own, other)| (*own, Expr::from(*other)))) =>
                {
                    Expr::clone(own)
                }
                _ => Expr::text(
                    pairs
                        .iter()
                        .find(|(_, other)| spelt(value).is_some() && spelt(&(*other).into()) == spelt(value))?
                        .0,
                ),
            },
            Conversion::Listed => Some(value.as_list()?).filter(|items| items.len() == 1)?.first()?.clone(),
            Conversion::Field(name) => {
                Expr::list(self.written_items(value).into_iter().map(|item| Expr::object([(name, item)])))
            }
            Conversion::Pairs => Expr::list(
                value.as_map()?.iter().map(|it| Expr::object([("key", it.key.clone()), ("value", it.value.clone())])),
            ),
            Conversion::Json => self.decoded(value)?,
            Conversion::Unit(unit) => match value.as_text() {
                Some(text) => Value::Number(Number::parse(text.strip_suffix(unit)?)?).into(),
                None => without_suffix(value, unit)?,
            },
        })
    }

    /// The data that JSON text holds.
    pub fn decoded(&mut self, text: &Expr) -> Option<Expr> {
        only_argument(Function::JsonEncode, text)
            .cloned()
            .or_else(|| Some(eval::json::decode(self.settle(text)?.as_text()?)?.into()))
    }

    fn no_form(&mut self, row: &Property, value: &Expr) -> Expr {
        let cause = format!("this value cannot be brought into the form of `{}`", row.name);
        self.lose(Code::UnsupportedValue, value.span, cause, "write a value that AOS has, in place")
    }
}
