//! Nova limits a server's user data. Heat delivered deployments beside it, so they may not fit in.

use super::KEEP;
use crate::diagnostics::{Code, Span};
use crate::hot::lower::scope::Scope;
use crate::model::{Expr, ExprKind, Function, Value};

/// In bytes of base64.
const LIMIT: usize = 65_535;

/// Reports a loss if Nova is sure to refuse user data that holds `part`.
pub fn refuse_excess(scope: &mut Scope, part: &Expr) {
    let size = in_base64(least_length(scope, part));
    if size > LIMIT {
        let (name, size) = (&scope.frame.name, size / 1024);
        let cause = format!(
            "with its deployments, `{name}` has at least {size} KiB of encoded user data, and Nova takes less than 64"
        );
        scope.lose(Code::UserData, Span::NONE, cause, format!("let the server fetch the long scripts, {KEEP}"));
    }
}

fn in_base64(length: usize) -> usize {
    length.div_ceil(3) * 4
}

/// What is known only once resources exist counts as empty.
fn least_length(scope: &Scope, text: &Expr) -> usize {
    let known = scope.known_values(text);
    if known.iter().all(Value::is_known) {
        return known.iter().filter_map(Value::as_text).map(str::len).max().unwrap_or(0);
    }
    let first = |arguments: &[Expr]| arguments.first().map_or(0, |first| least_length(scope, first));
    match &scope.known.behind(text).kind {
        ExprKind::Template(parts) => parts.iter().map(|part| least_length(scope, part)).sum(),
        ExprKind::TemplateFile(file) => least_length(scope, &file.template),
        ExprKind::Call(Function::Base64Encode, arguments) => in_base64(first(arguments)),
        ExprKind::Call(Function::Replace | Function::Chomp, arguments) => first(arguments),
        ExprKind::Conditional(test, then, _) if scope.known_values(test).contains(&Value::Bool(true)) => {
            least_length(scope, then)
        }
        ExprKind::Conditional(_, then, otherwise) => least_length(scope, then).min(least_length(scope, otherwise)),
        _ => 0,
    }
}
