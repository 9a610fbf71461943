//! The expressions that the parts of a module hold, for passes that treat them all alike.

use super::{Body, BodyItem, Expr, Item, Module, Reference, Repetition};

/// One list of what holds an expression serves both shared and mutable borrows.
macro_rules! expressions {
    ($name:ident, $iter:ident, $($borrow:tt)+) => {
        impl Repetition {
            pub fn $name($($borrow)+ self) -> Option<$($borrow)+ Expr> {
                match self {
                    Self::Once => None,
                    Self::Count(expr) | Self::ForEach(expr) => Some(expr),
                }
            }
        }

        impl Body {
            pub fn $name($($borrow)+ self) -> Vec<$($borrow)+ Expr> {
                let mut found = Vec::new();
                for item in self.0.$iter() {
                    match item {
                        BodyItem::Argument(argument) => found.push($($borrow)+ argument.value),
                        BodyItem::Block(block) => {
                            found.extend(block.dynamic.$iter().map(|dynamic| $($borrow)+ dynamic.for_each));
                            found.extend(block.body.$name());
                        }
                    }
                }
                found
            }
        }

        impl Item {
            pub fn $name($($borrow)+ self) -> Vec<$($borrow)+ Expr> {
                match self {
                    Self::Local(local) => vec![$($borrow)+ local.value],
                    Self::Resource(resource) => {
                        let checks = resource.lifecycle.preconditions.$iter().map(|check| $($borrow)+ check.condition);
                        resource.repetition.$name().into_iter().chain(resource.body.$name()).chain(checks).collect()
                    }
                    Self::Call(call) => {
                        let arguments = call.arguments.$iter().map(|argument| $($borrow)+ argument.value);
                        call.repetition.$name().into_iter().chain(arguments).collect()
                    }
                    Self::Gap(_) => Vec::new(),
                }
            }
        }

        impl Module {
            /// Those of its items, look-ups and outputs. An input's validations are not among them.
            pub fn $name($($borrow)+ self) -> Vec<$($borrow)+ Expr> {
                let mut found: Vec<_> = self.items.$iter().chain(self.lookups.$iter()).flat_map(Item::$name).collect();
                for output in self.outputs.$iter() {
                    found.push($($borrow)+ output.value);
                    found.extend(output.preconditions.$iter().map(|check| $($borrow)+ check.condition));
                }
                found
            }
        }
    };
}

expressions!(expressions, iter, &);
expressions!(expressions_mut, iter_mut, &mut);

impl Item {
    /// How expressions and `depends_on` name this item.
    pub fn reference(&self) -> Option<Reference> {
        match self {
            Self::Local(local) => Some(Reference::Local(local.name.clone())),
            Self::Resource(resource) => Some(Reference::Resource(resource.address.clone())),
            Self::Call(call) => Some(Reference::Module(call.label.clone())),
            Self::Gap(_) => None,
        }
    }

    pub fn depends_on(&self) -> &[Reference] {
        match self {
            Self::Resource(resource) => &resource.depends_on,
            Self::Call(call) => &call.depends_on,
            Self::Local(_) | Self::Gap(_) => &[],
        }
    }

    pub fn depends_on_mut(&mut self) -> Option<&mut Vec<Reference>> {
        match self {
            Self::Resource(resource) => Some(&mut resource.depends_on),
            Self::Call(call) => Some(&mut call.depends_on),
            Self::Local(_) | Self::Gap(_) => None,
        }
    }
}
