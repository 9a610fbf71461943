//! Short ways to write a model in tests. Names are spelt as in Terraform.

use crate::diagnostics::Span;
pub use crate::model::Expr;
use crate::model::{
    Address, Argument, Input, Item, Local, Mode, ModuleCall, Output, Reference, Repetition, Resource, Sensitivity, Type,
};

pub fn name(spelling: &str) -> Reference {
    let resource = |mode, type_name: &str, label: &str| {
        Reference::Resource(Address { mode, type_name: type_name.to_owned(), label: label.to_owned() })
    };
    match spelling.split('.').collect::<Vec<_>>()[..] {
        ["var", name] => Reference::Input(name.to_owned()),
        ["local", name] => Reference::Local(name.to_owned()),
        ["module", label] => Reference::Module(label.to_owned()),
        ["data", type_name, label] => resource(Mode::Data, type_name, label),
        [type_name, label] => resource(Mode::Managed, type_name, label),
        _ => panic!("{spelling} is no reference"),
    }
}

pub fn read(spelling: &str) -> Expr {
    name(spelling).into()
}

pub fn local(name: &str, value: Expr) -> Item {
    Item::Local(Local { name: name.to_owned(), value, comments: Vec::new() })
}

/// A resource, or a call of the module that has the call's label as its name.
pub fn item<const N: usize>(spelling: &str, arguments: [(&str, Expr); N], depends_on: &[&str]) -> Item {
    let depends_on = depends_on.iter().copied().map(name).collect();
    match name(spelling) {
        Reference::Resource(address) => {
            let mut resource = Resource { depends_on, ..Resource::new(address, Span::NONE) };
            arguments.into_iter().for_each(|(name, value)| resource.body.set(name, value));
            Item::Resource(resource)
        }
        Reference::Module(label) => Item::Call(ModuleCall {
            module: label.clone(),
            label,
            repetition: Repetition::Once,
            arguments: arguments
                .map(|(name, value)| Argument { name: name.to_owned(), value, comments: Vec::new() })
                .into(),
            depends_on,
            comments: Vec::new(),
            span: Span::NONE,
        }),
        other => panic!("{other:?} is neither a resource nor a module"),
    }
}

pub fn input(name: &str, sensitivity: Sensitivity) -> Input {
    Input {
        name: name.to_owned(),
        ty: Type::Text,
        description: None,
        default: None,
        sensitivity,
        validations: Vec::new(),
        comments: Vec::new(),
        span: Span::NONE,
    }
}

pub fn output(name: &str, value: Expr) -> Output {
    Output {
        name: name.to_owned(),
        description: None,
        value,
        sensitivity: Sensitivity::Plain,
        preconditions: Vec::new(),
        comments: Vec::new(),
        span: Span::NONE,
    }
}
