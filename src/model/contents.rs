//! The expressions that the parts of a module hold, for passes that treat them all alike.

use super::{
    Body, BodyItem, Check, Expr, Item, Local, Module, ModuleCall, Provisioner, Reference, Repetition, Resource,
    StateChangeKind,
};

/// One list of what holds an expression serves both shared and mutable borrows.
macro_rules! expressions {
    ($name:ident, $add:ident, $iter:ident $(, $mutable:tt)?) => {
        impl Repetition {
            pub fn $name(&$($mutable)? self) -> Option<&$($mutable)? Expr> {
                match self {
                    Self::Once => None,
                    Self::Count(expr) | Self::ForEach(expr) | Self::Enabled(expr) => Some(expr),
                }
            }
        }

        impl Body {
            pub fn $name(&$($mutable)? self) -> Vec<&$($mutable)? Expr> {
                let mut found = Vec::new();
                self.$add(&mut found);
                found
            }

            fn $add<'a>(&'a $($mutable)? self, found: &mut Vec<&'a $($mutable)? Expr>) {
                found.reserve(self.0.len());
                for item in self.0.$iter() {
                    match item {
                        BodyItem::Argument(argument) => found.push(&$($mutable)? argument.value),
                        BodyItem::Block(block) => {
                            found.extend(block.dynamic.$iter().map(|dynamic| &$($mutable)? dynamic.for_each));
                            found.extend(block.labels.$iter());
                            block.body.$add(found);
                        }
                    }
                }
            }
        }

        impl Check {
            pub fn $name(&$($mutable)? self) -> [&$($mutable)? Expr; 2] {
                [&$($mutable)? self.condition, &$($mutable)? self.message]
            }
        }

        impl Provisioner {
            pub fn $name(&$($mutable)? self) -> Vec<&$($mutable)? Expr> {
                let connection = self.connection.$iter().flat_map(|block| block.body.$name());
                connection.chain(self.body.$name()).collect()
            }
        }

        impl Resource {
            /// All but `depends_on`.
            pub fn $name(&$($mutable)? self) -> Vec<&$($mutable)? Expr> {
                let mut found = Vec::from_iter(self.repetition.$name());
                found.extend(self.provider.$iter().flat_map(|name| name.key.$iter()).map(|key| &$($mutable)? **key));
                self.body.$add(&mut found);
                found.extend(self.lifecycle.replace_triggered_by.$iter());
                found.extend(self.lifecycle.preconditions.$iter().flat_map(Check::$name));
                found.extend(self.lifecycle.postconditions.$iter().flat_map(Check::$name));
                found.extend(self.connection.$iter().flat_map(|block| block.body.$name()));
                found.extend(self.provisioners.$iter().flat_map(Provisioner::$name));
                found
            }
        }

        impl Item {
            pub fn $name(&$($mutable)? self) -> Vec<&$($mutable)? Expr> {
                match self {
                    Self::Local(local) => vec![&$($mutable)? local.value],
                    Self::Resource(resource) => resource.$name(),
                    Self::Call(call) => {
                        let arguments = call.arguments.$iter().map(|argument| &$($mutable)? argument.value);
                        let keys = call.providers.$iter().flat_map(|passed| passed.outer.key.$iter());
                        let keys = keys.map(|key| &$($mutable)? **key);
                        call.repetition.$name().into_iter().chain(keys).chain(arguments).collect()
                    }
                    Self::Gap(_) => Vec::new(),
                }
            }
        }

        impl Module {
            /// All that are evaluated, apart from the inputs' validations.
            pub fn $name(&$($mutable)? self) -> impl Iterator<Item = &$($mutable)? Expr> {
                let mut found = Vec::new();
                for output in self.outputs.$iter() {
                    found.push(&$($mutable)? output.value);
                    found.extend(output.preconditions.$iter().flat_map(Check::$name));
                }
                for provider in self.providers.$iter() {
                    found.extend(provider.for_each.$iter().chain(provider.body.$name()));
                }
                for group in self.checks.$iter() {
                    found.extend(group.data.$iter().flat_map(Resource::$name));
                    found.extend(group.assertions.$iter().flat_map(Check::$name));
                }
                for change in self.state_changes.$iter() {
                    match &$($mutable)? change.kind {
                        StateChangeKind::Moved { .. } => {}
                        StateChangeKind::Import(import) => {
                            found.extend(import.for_each.$iter().chain(import.body.$name()));
                        }
                        StateChangeKind::Removed(removed) => {
                            found.extend(removed.connection.$iter().flat_map(|block| block.body.$name()));
                            found.extend(removed.provisioners.$iter().flat_map(Provisioner::$name));
                        }
                    }
                }
                // Listing these first would take a large module through the cache twice.
                self.items.$iter().chain(self.lookups.$iter()).flat_map(Item::$name).chain(found)
            }
        }
    };
}

expressions!(expressions, add_expressions, iter);
expressions!(expressions_mut, add_expressions_mut, iter_mut, mut);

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

    pub fn as_resource(&self) -> Option<&Resource> {
        if let Self::Resource(resource) = self { Some(resource) } else { None }
    }

    pub fn as_call(&self) -> Option<&ModuleCall> {
        if let Self::Call(call) = self { Some(call) } else { None }
    }

    pub fn as_local(&self) -> Option<&Local> {
        if let Self::Local(local) = self { Some(local) } else { None }
    }

    pub fn repetition(&self) -> &Repetition {
        match self {
            Self::Resource(resource) => &resource.repetition,
            Self::Call(call) => &call.repetition,
            Self::Local(_) | Self::Gap(_) => &Repetition::Once,
        }
    }

    pub fn set_repetition(&mut self, repetition: Repetition) {
        match self {
            Self::Resource(resource) => resource.repetition = repetition,
            Self::Call(call) => call.repetition = repetition,
            Self::Local(_) | Self::Gap(_) => {}
        }
    }

    pub fn depends_on(&self) -> impl Iterator<Item = &Reference> {
        let entries: &[Expr] = match self {
            Self::Resource(resource) => &resource.depends_on,
            Self::Call(call) => &call.depends_on,
            Self::Local(_) | Self::Gap(_) => &[],
        };
        entries.iter().filter_map(Expr::root_reference)
    }

    pub fn depends_on_mut(&mut self) -> Option<&mut Vec<Expr>> {
        match self {
            Self::Resource(resource) => Some(&mut resource.depends_on),
            Self::Call(call) => Some(&mut call.depends_on),
            Self::Local(_) | Self::Gap(_) => None,
        }
    }
}
