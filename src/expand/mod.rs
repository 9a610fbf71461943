//! Expands a stack into the instances that it would build, without a cloud.
//!
//! `order` sorts the declarations of all modules, and `run` evaluates each once for every instance of its module.
//! [`Evaluation`] does the work for one instance, and needs only a way to look names up.

mod declarations;
mod evaluation;
mod frame;
mod offline;
mod order;
mod repetition;
mod run;
mod settings;

pub use evaluation::Evaluation;
pub use order::{Order, Site, Task};
pub use repetition::{Key, MOST_INSTANCES, Turn, Turns, elements, too_many};
pub use settings::Setting;

use crate::diagnostics::{Diagnostics, Span};
use crate::eval::{Scope, Val};
use crate::model::{Gap, ModuleCall, Output, Provider, Provisioner, Resource, Stack};

/// In its values, an unknown stems from a root that has the address of an instance or the name of an input.
#[derive(Debug, Default)]
pub struct Expansion<'a> {
    /// Each comes after those that its arguments read.
    pub instances: Vec<Instance<'a>>,
    pub providers: Vec<Configuration<'a>>,
    /// The root's, in their order.
    pub outputs: Vec<(&'a Output, Val)>,
}

#[derive(Debug)]
pub struct Instance<'a> {
    /// Such as `module.web[0].openstack_networking_port_v2.port["admin"]`.
    pub address: String,
    pub subject: Subject<'a>,
    /// The unknown `count` or `for_each` of each call round it, and then its own. If there is one, this instance
    /// stands for any number, and its address has `[*]`.
    pub loops: Vec<Setting>,
    pub settings: Vec<Setting>,
    /// Each with its arguments, and its `connection` among them.
    pub provisioners: Vec<(&'a Provisioner, Vec<Setting>)>,
    /// A place in [`Expansion::providers`].
    pub provider: Option<usize>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum Subject<'a> {
    Resource(&'a Resource),
    /// A call of a module that is not installed.
    Module(&'a ModuleCall),
    Gap(&'a Gap),
}

/// A `provider` block, for one instance of its module and one of its own keys.
#[derive(Debug)]
pub struct Configuration<'a> {
    pub provider: &'a Provider,
    /// Whether it is in the root and has no alias, so that it serves every resource that names no other.
    pub is_default: bool,
    pub settings: Vec<Setting>,
}

/// An input with neither a given value nor a default is unknown.
/// Reports every failure, and goes on with an unknown in its place. `outside` is asked for files and templates.
pub fn expand<'a>(stack: &'a Stack, outside: &dyn Scope, diagnostics: &mut Diagnostics) -> Expansion<'a> {
    let order = Order::of(stack, diagnostics);
    run::Run::new(stack, &order, outside).finish(diagnostics)
}
