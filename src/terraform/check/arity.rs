//! Calls with too few arguments or too many, also where nothing evaluates them.

use super::parts::parts;
use crate::diagnostics::{Code, Diagnostic};
use crate::model::{Expr, ExprKind, Function, Slot};

pub fn mistakes(expr: &Expr) -> impl Iterator<Item = Diagnostic> {
    parts(expr).filter_map(|(part, reach)| {
        let ExprKind::Call(function, arguments) = &part.kind else { return None };
        let signature = function.signature();
        (!signature.takes(arguments.len())).then(|| {
            let least = signature.required.len();
            let wanted = match signature.most() {
                None => format!("at least {least}"),
                Some(most) if most == least => least.to_string(),
                Some(most) => format!("{least} to {most}"),
            };
            let noun = if signature.most().unwrap_or(least) == 1 { "argument" } else { "arguments" };
            let cause = format!("`{}` takes {wanted} {noun}, not {}", function.name(), arguments.len());
            reach.weigh(
                Diagnostic::error(Code::BadArguments, part.span, cause).cure(format!("write `{}`", form(*function))),
            )
        })
    })
}

/// Such as `lookup(value, string, [value])`.
fn form(function: Function) -> String {
    let signature = function.signature();
    let required = signature.required.iter().map(|slot| word(*slot).to_owned());
    let optional = signature.optional.iter().map(|slot| format!("[{}]", word(*slot)));
    let rest = signature.rest.map(|slot| format!("[{}, ...]", word(slot)));
    format!("{}({})", function.name(), required.chain(optional).chain(rest).collect::<Vec<_>>().join(", "))
}

fn word(slot: Slot) -> &'static str {
    match slot {
        Slot::Any => "VALUE",
        Slot::Bool => "BOOL",
        Slot::Number => "NUMBER",
        Slot::Text => "STRING",
        Slot::Bools | Slot::Numbers | Slot::Texts | Slot::List => "LIST",
        Slot::Set | Slot::TextSet => "SET",
        Slot::TextsByKey => "MAP",
    }
}
