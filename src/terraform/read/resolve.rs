//! Gives the names and calls of an expression their meaning.

use super::syntax::as_name;
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span, nearest};
use crate::model::{Address, Expr, ExprKind, Folder, Function, Mode, ProviderCall, Reference};

pub struct Resolver<'a> {
    /// The variables of the loops round the expression. `None` in a template, where every name is a variable.
    pub bound: Option<Vec<String>>,
    pub diagnostics: &'a mut Diagnostics,
}

impl Resolver<'_> {
    pub fn resolve(&mut self, mut expr: Expr) -> Expr {
        self.visit(&mut expr);
        expr
    }

    fn visit(&mut self, expr: &mut Expr) {
        if let Some(outcome) = self.bound.as_ref().and_then(|bound| reference(expr, bound)) {
            expr.kind = self.settle(outcome.map(ExprKind::Reference));
        } else if let ExprKind::For(each) = &mut expr.kind {
            self.visit(&mut each.source);
            let outer = self.bound.clone();
            if let Some(bound) = &mut self.bound {
                bound.extend(each.index.iter().chain([&each.item]).cloned());
            }
            each.key.iter_mut().chain([&mut each.value]).chain(&mut each.filter).for_each(|part| self.visit(part));
            self.bound = outer;
        } else {
            expr.parts_mut().into_iter().for_each(|part| self.visit(part));
            expr.kind = match std::mem::replace(&mut expr.kind, ExprKind::Gap) {
                ExprKind::ProviderCall(written) => self.settle(call(*written, expr.span)),
                other => other,
            };
        }
    }

    fn settle(&mut self, outcome: Result<ExprKind, Box<Diagnostic>>) -> ExprKind {
        outcome.map_err(|error| self.diagnostics.push(*error)).unwrap_or(ExprKind::Gap)
    }
}

/// The reference that is all of `expr`. `None` if it is none, or goes on past one.
fn reference(expr: &Expr, bound: &[String]) -> Option<Result<Reference, Box<Diagnostic>>> {
    let mut names = Vec::new();
    let mut inner = expr;
    while let ExprKind::Attribute(base, name) = &inner.kind {
        names.insert(0, name.as_str());
        inner = base;
    }
    let root = as_name(inner).filter(|root| !bound.iter().any(|name| name == root))?;
    let resource = |mode, type_name: &str, label: &str| Reference::Resource(Address::new(mode, type_name, label));
    let failed = |cause: String, cure: String| {
        Some(Err(Box::new(Diagnostic::error(Code::UnknownAttribute, expr.span, cause).cure(cure))))
    };
    let wanted =
        |name: &str, known: &str| failed(format!("`{root}` has no attribute `{name}`"), format!("write {known}"));
    Some(Ok(match (root, names.as_slice()) {
        ("self", []) => Reference::SelfValue,
        ("self", _) => return None,
        ("var", [name]) => Reference::Input((*name).to_owned()),
        ("local", [name]) => Reference::Local((*name).to_owned()),
        ("module", [name]) => Reference::Module((*name).to_owned()),
        ("count", ["index"]) => Reference::CountIndex,
        ("count", [other]) => return wanted(other, "`count.index`"),
        ("each", ["key"]) => Reference::EachKey,
        ("each", ["value"]) => Reference::EachValue,
        ("each", [other]) => return wanted(other, "`each.key` or `each.value`"),
        ("path", ["module"]) => Reference::Path(Folder::Module),
        ("path", ["root"]) => Reference::Path(Folder::Root),
        ("path", ["cwd"]) => Reference::Path(Folder::Working),
        ("path", [other]) => return wanted(other, "`path.module`, `path.root` or `path.cwd`"),
        ("terraform" | "tofu", ["workspace"]) => Reference::Workspace,
        ("terraform", ["env"]) => {
            return Some(Err(Box::new(super::dropped(expr.span, "`terraform.env`", "write `terraform.workspace`"))));
        }
        ("terraform" | "tofu", [other]) => return wanted(other, "`terraform.workspace`"),
        ("data", [type_name, label]) => resource(Mode::Data, type_name, label),
        ("ephemeral", [type_name, label]) => resource(Mode::Ephemeral, type_name, label),
        ("resource", [type_name, label]) => resource(Mode::Managed, type_name, label),
        ("data" | "ephemeral" | "resource", [] | [_]) => {
            return failed(format!("`{root}` needs a type and a name after it"), format!("write `{root}.TYPE.NAME`"));
        }
        (_, [label]) => resource(Mode::Managed, root, label),
        (_, []) => {
            let cure = match nearest(root, bound.iter().map(String::as_str).chain(["true", "false", "null"])) {
                Some(near) => format!("did you mean `{near}`?"),
                None => "put it in quotes if it is text, or write a whole reference, such as `var.NAME` or `TYPE.NAME`"
                    .to_owned(),
            };
            let error = Diagnostic::error(Code::UnknownResource, expr.span, "this name alone refers to nothing");
            return Some(Err(Box::new(error.cure(cure))));
        }
        _ => return None,
    }))
}

fn call(written: ProviderCall, span: Span) -> Result<ExprKind, Box<Diagnostic>> {
    let ProviderCall { provider, function, arguments, spread } = written;
    if let Some((first, provider @ ([_] | [_, _]))) = provider.split_first()
        && first == "provider"
    {
        let provider = provider.to_vec();
        return Ok(ExprKind::ProviderCall(Box::new(ProviderCall { provider, function, arguments, spread })));
    }
    let name = provider.into_iter().chain([function]).collect::<Vec<_>>().join("::");
    let function = Function::from_name(&name).ok_or_else(|| unknown_function(&name, span))?;
    Ok(if spread { ExprKind::SpreadCall(function, arguments) } else { ExprKind::Call(function, arguments) })
}

fn unknown_function(name: &str, span: Span) -> Diagnostic {
    let removed = |cure| {
        let cause = format!("the function `{name}` was replaced in Terraform 0.12, and has since been removed");
        Diagnostic::error(Code::UnknownFunction, span, cause).cure(cure)
    };
    let unknown = Diagnostic::error(Code::UnknownFunction, span, format!("there is no function `{name}`"));
    match (name, nearest(name, Function::ALL.iter().map(|function| function.name()))) {
        ("list", _) => removed("write `[a, b]`"),
        ("map", _) => removed("write `{ key = value }`"),
        ("unconverted", _) => unknown.cure("it marks what a partial conversion left out; write that part by hand"),
        (_, Some(near)) => unknown.cure(format!("did you mean `{near}`?")),
        (_, None) => unknown.cure("use a built-in function, or a provider's as `provider::NAME::FUNCTION`"),
    }
}
