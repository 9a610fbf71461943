//! Short ways to write a model in tests. Names are spelt as in Terraform.

use crate::diagnostics::Span;
pub use crate::model::Expr;
use crate::model::{
    Address, Argument, Comments, Input, Item, Local, Mode, ModuleCall, Output, Reference, Resource, Sensitivity, Type,
};

pub fn name(spelling: &str) -> Reference {
    let resource = |mode, type_name: &str, label: &str| Reference::Resource(Address::new(mode, type_name, label));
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
    Item::Local(Local { name: name.to_owned(), value, comments: Comments::new(), span: Span::NONE })
}

/// A resource, or a call of the module that has the call's label as its name.
pub fn item<const N: usize>(spelling: &str, arguments: [(&str, Expr); N], depends_on: &[&str]) -> Item {
    let depends_on = depends_on.iter().copied().map(name).map(Expr::from).collect();
    match name(spelling) {
        Reference::Resource(address) => {
            let mut resource = Resource { depends_on, ..Resource::new(address, Span::NONE) };
            arguments.into_iter().for_each(|(name, value)| resource.body.set(name, value));
            Item::Resource(resource)
        }
        Reference::Module(label) => Item::Call(ModuleCall {
            arguments: arguments.map(|(name, value)| Argument::new(name, value)).into(),
            depends_on,
            ..ModuleCall::new(&label, &label, Span::NONE)
        }),
        other => panic!("{other:?} is neither a resource nor a module"),
    }
}

pub fn input(name: &str, sensitivity: Sensitivity) -> Input {
    Input { sensitivity, ..Input::new(name, Type::Text, Span::NONE) }
}

pub fn output(name: &str, value: Expr) -> Output {
    Output::new(name, value, Span::NONE)
}
