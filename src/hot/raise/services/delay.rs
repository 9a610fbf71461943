//! `time_sleep` as `OS::Heat::Delay`.

use super::Draft;
use crate::diagnostics::Code;
use crate::hot::raise::scope::Scope;
use crate::hot::raise::simplify::simplify;
use crate::model::{BinaryOp, Expr, Function};
use crate::raising::Raising;

/// Each of the provider's units in milliseconds. `ms` comes before `s`, with which it ends.
const UNITS: [(&str, i128); 4] = [("ms", 1), ("s", 1000), ("m", 60_000), ("h", 3_600_000)];

pub fn delay(scope: &mut Scope, draft: &mut Draft) -> &'static str {
    let [create, destroy] = ["create_duration", "destroy_duration"].map(|name| draft.fields.take(name));
    let actions = match (&create, &destroy) {
        (None, Some(_)) => Some(vec!["DELETE"]),
        (Some(create), Some(destroy)) if create == destroy => Some(vec!["CREATE", "DELETE"]),
        (_, Some(destroy)) => {
            scope.drop_argument(destroy.span, "a delay in Heat has one duration for all its actions");
            None
        }
        (_, None) => None,
    };
    draft.properties.set("min_wait", create.or(destroy).map(|duration| seconds(scope, &duration)));
    draft.properties.set("actions", actions.map(|actions| Expr::list(actions.into_iter().map(Expr::text))));
    if let Some(triggers) = draft.fields.take("triggers") {
        scope.waits.extend(triggers.references().cloned());
        scope.note(
            Code::Handling,
            triggers.span,
            "the triggers are left out, so Heat does not wait again in an update",
        );
    }
    "OS::Heat::Delay"
}

fn seconds(scope: &mut Scope, duration: &Expr) -> Expr {
    let known = scope.settle(duration);
    let text = known.as_ref().and_then(|known| known.as_text()).unwrap_or_default();
    let Some((number, unit)) = UNITS.iter().find_map(|(name, unit)| Some((text.strip_suffix(name)?, *unit))) else {
        let cause = "Heat needs this duration now, to write it in seconds";
        return scope.lose(Code::UnsupportedValue, duration.span, cause, "write it out, as in \"30s\"");
    };
    let milliseconds = Expr::text(number).through(Function::ToNumber).binary(BinaryOp::Multiply, Expr::integer(unit));
    simplify(milliseconds.binary(BinaryOp::Divide, Expr::integer(1000))).at(duration.span)
}
