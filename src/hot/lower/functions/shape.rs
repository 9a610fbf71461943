//! Whether Terraform can bring values to one type without changing or refusing any of them.

use super::kind::Kind;
use crate::maps::IndexMap;
use crate::model::{Expr, ExprKind, Function, Type};

/// Like a type, but a list has the shapes of its items, so that an empty one conflicts with no other.
#[derive(Clone)]
enum Shape {
    Unknown,
    Null,
    Scalar(Kind),
    List(Vec<Shape>),
    Object(IndexMap<String, Shape>),
    Map(Vec<Shape>),
}

pub(super) fn are_alike<'a>(values: impl IntoIterator<Item = &'a Expr>) -> bool {
    let shapes: Vec<_> = values.into_iter().map(Shape::of).filter(|shape| !matches!(shape, Shape::Null)).collect();
    alike(&shapes.iter().collect::<Vec<_>>())
}

impl Shape {
    fn of(value: &Expr) -> Self {
        match &value.kind {
            ExprKind::List(items) => Self::List(items.iter().map(Self::of).collect()),
            ExprKind::Map(entries) => entries
                .iter()
                .map(|entry| Some((entry.key.as_text()?.to_owned(), Self::of(&entry.value))))
                .collect::<Option<_>>()
                .map_or_else(|| Self::Map(entries.iter().map(|entry| Self::of(&entry.value)).collect()), Self::Object),
            ExprKind::Call(Function::Concat, lists) => Self::List(lists.iter().flat_map(Self::items_of).collect()),
            _ => Self::of_type(&value.ty()),
        }
    }

    fn items_of(list: &Expr) -> Vec<Self> {
        if let Self::List(items) = Self::of(list) { items } else { vec![Self::Unknown; 2] }
    }

    fn of_type(ty: &Type) -> Self {
        // Two items stand for any number, which may differ from one another.
        let items = |item| match Self::of_type(item) {
            shape if shape.is_exact() => vec![shape],
            shape => vec![shape; 2],
        };
        match ty {
            Type::Null => Self::Null,
            Type::Nullable(inner) => Self::of_type(inner),
            Type::List(item) => Self::List(items(item)),
            Type::Map(item) => Self::Map(items(item)),
            Type::Object(fields) => {
                Self::Object(fields.iter().map(|(name, field)| (name.clone(), Self::of_type(&field.ty))).collect())
            }
            other => Kind::of(other).map_or(Self::Unknown, Self::Scalar),
        }
    }

    fn is_exact(&self) -> bool {
        !matches!(self, Self::Unknown) && self.members().into_iter().all(Self::is_exact)
    }

    fn members(&self) -> Vec<&Self> {
        match self {
            Self::List(members) | Self::Map(members) => members.iter().collect(),
            Self::Object(fields) => fields.values().collect(),
            Self::Unknown | Self::Null | Self::Scalar(_) => Vec::new(),
        }
    }

    fn field(&self, name: &str) -> Option<&Self> {
        if let Self::Object(fields) = self { fields.get(name) } else { None }
    }
}

fn alike(shapes: &[&Shape]) -> bool {
    let all = |test: &dyn Fn(&Shape) -> bool| shapes.iter().all(|shape| test(shape));
    let members_are_alike = || alike(&shapes.iter().flat_map(|shape| shape.members()).collect::<Vec<_>>());
    match shapes.iter().find(|shape| !matches!(shape, Shape::Null)) {
        None => true,
        Some(_) if shapes.len() == 1 => true,
        Some(Shape::Scalar(kind)) => {
            all(&|shape| matches!(shape, Shape::Null) || matches!(shape, Shape::Scalar(other) if other == kind))
        }
        Some(Shape::List(_)) => all(&|shape| matches!(shape, Shape::List(_))) && members_are_alike(),
        Some(Shape::Object(fields))
            if all(&|shape| {
                shape.members().len() == fields.len() && fields.keys().all(|name| shape.field(name).is_some())
            }) =>
        {
            all(&|shape| matches!(shape, Shape::Object(_)))
                && fields
                    .keys()
                    .all(|name| alike(&shapes.iter().filter_map(|shape| shape.field(name)).collect::<Vec<_>>()))
        }
        Some(Shape::Object(_) | Shape::Map(_)) => {
            all(&|shape| matches!(shape, Shape::Object(_) | Shape::Map(_))) && members_are_alike()
        }
        Some(Shape::Unknown | Shape::Null) => false,
    }
}
