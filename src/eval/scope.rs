//! What an expression may ask of the world round it. The evaluator itself does no I/O.

use std::rc::Rc;

use super::{Failure, Val};
use crate::diagnostics::Span;
use crate::model::{Expr, Function, HeatFunction, ProviderCall, Reference, Value};

/// `None` where the scope cannot tell, which makes the result unknown. `try` and `can` catch the failure.
pub type Answer<T> = Result<Option<T>, Failure>;

/// What the names in an expression stand for. Whatever a scope does not know is unknown.
/// A scope has either `reference` and `heat_reference`, for plain data, or `lookup` and `heat_lookup`.
pub trait Scope {
    /// What it shares with other scopes of its stack.
    fn allowance(&self) -> Option<&super::Allowance> {
        None
    }

    fn reference(&self, _reference: &Reference) -> Value {
        Value::Unknown
    }

    fn heat_reference(&self, _function: HeatFunction, _arguments: &[Value], _span: Span) -> Result<Value, Failure> {
        Ok(Value::Unknown)
    }

    /// Asked for every reference but the variables that the expression binds itself. As in Terraform, a failure here
    /// is not caught by `try`, and counts in a branch that is not taken.
    fn lookup(&self, reference: &Reference, _span: Span) -> Result<Val, Failure> {
        Ok(self.reference(reference).into())
    }

    /// Asked first for `resource[key]` and `module[key]`, since one instance may be ready before the others are.
    fn instance(&self, _block: &Reference, _key: &Val) -> Option<Val> {
        None
    }

    /// Asked for `get_param` with the name alone, and for `get_resource`, `get_attr`, a named condition and
    /// `resource_facade` with all their arguments.
    fn heat_lookup(&self, function: HeatFunction, arguments: &[Val], span: Span) -> Result<Val, Failure> {
        let arguments: Vec<_> = arguments.iter().map(Val::to_plain).collect();
        self.heat_reference(function, &arguments, span).map(Val::from)
    }

    /// A path is as the expression gives it: relative to the working folder, absolute, or starting with `~`.
    fn read_file(&self, _path: &str, _span: Span) -> Answer<Vec<u8>> {
        Ok(None)
    }

    /// Fails if there is something at the path that is not a file.
    fn file_exists(&self, _path: &str, _span: Span) -> Answer<bool> {
        Ok(None)
    }

    /// The files in a folder and below it, relative to it and with `/` between names. A missing folder has none.
    fn files_under(&self, _folder: &str, _span: Span) -> Answer<Vec<String>> {
        Ok(None)
    }

    /// Parses the text of `templatefile`, which has a path, or of `templatestring`. Its variables must be
    /// [`Reference::Bound`], and a template of one interpolation alone must be that expression.
    fn template(&self, _text: &str, _path: Option<&str>, _span: Span) -> Answer<Rc<Expr>> {
        Ok(None)
    }

    /// The absolute path that `abspath` starts from.
    fn working_folder(&self) -> Option<String> {
        None
    }

    /// What `pathexpand` puts for `~`.
    fn home_folder(&self) -> Option<String> {
        None
    }

    /// The value of `timestamp`, `plantimestamp`, `uuid` or `bcrypt`, whose arguments are known and converted.
    fn impure(&self, _function: Function, _arguments: &[Val], _span: Span) -> Answer<Val> {
        Ok(None)
    }

    /// The value of a provider's function. Its arguments are spread already, and may be unknown.
    fn provider_call(&self, _call: &ProviderCall, _arguments: &[Val], _span: Span) -> Answer<Val> {
        Ok(None)
    }
}

/// The scope of a constant.
pub struct NoScope;

impl Scope for NoScope {}
