//! A variable's type constraint.

use super::doc::{Doc, seq};
use super::expr::{Origin, Printer, braces, list};
use crate::model::{Field, Presence, Type, Value};

impl Printer<'_> {
    pub fn constraint(&mut self, ty: &Type) -> Doc {
        self.narrow_constraint(ty).unwrap_or_else(|| "any".into())
    }

    /// `None` where only `any` leaves the value as it is: `list(any)` would convert all items to one type, and an
    /// object's constraint cannot quote a name.
    fn narrow_constraint(&mut self, ty: &Type) -> Option<Doc> {
        Some(match ty {
            Type::Any if self.origin == Origin::Terraform => "any".into(),
            Type::Any | Type::Null => return None,
            Type::Bool => "bool".into(),
            Type::Number => "number".into(),
            Type::Text | Type::Id | Type::Config => "string".into(),
            Type::Nullable(inner) => self.narrow_constraint(inner)?,
            Type::List(item) => seq!["list", self.narrow_constraint(item)?.parenthesised()],
            Type::Set(item) => seq!["set", self.narrow_constraint(item)?.parenthesised()],
            Type::Tuple(items) => {
                let items = items.iter().map(|item| self.narrow_constraint(item)).collect::<Option<_>>()?;
                seq!["tuple", list(items).group().parenthesised()]
            }
            Type::Map(item) => seq!["map", self.narrow_constraint(item)?.parenthesised()],
            Type::Object(fields) if fields.is_empty() => "object({})".into(),
            Type::Object(fields) if fields.keys().all(|name| self.is_name(name)) => {
                let fields = fields.iter().map(|(name, field)| seq![name.clone(), Doc::Equals, self.field(field)]);
                seq!["object", braces(fields.collect()).broken().parenthesised()]
            }
            Type::Object(_) => return None,
        })
    }

    fn field(&mut self, field: &Field) -> Doc {
        let ty = self.constraint(&field.ty);
        match &field.presence {
            Presence::Required => ty,
            Presence::Optional(Value::Null) => seq!["optional", ty.parenthesised()],
            Presence::Optional(default) => {
                seq!["optional", seq![ty, ", ", self.constant(default).flat()].parenthesised()]
            }
        }
    }
}
