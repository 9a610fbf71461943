//! Lowers an expression over typed inputs, and runs both it and the original with many values.

use std::rc::Rc;

use super::super::{Context, apply, attribute_path, collection, parameter_path, replace_in_values};
use crate::diagnostics::{Diagnostic, Severity, Span};
use crate::eval::{self, Failure, json};
use crate::maps::HashMap;
use crate::model::{Check, EmbeddedFile, Expr, ExprKind, HeatFunction as H, Reference, Type, Value};

const TEXTS: &str = r#"["", "a", "b,a", "-1", "1", "/x y/+", "[::1]", "K<a&b>\"\\u003c: ö😀", "X Y XY <a><b>"]"#;
const ANYTHING: &str = r#"[null, "", "a", "X", 1, 2.5, true, [], {}, ["a", "X", "a"], [1, "1", null, 1], [["a"], null, [2]],
    [{"b": 1, "a": "ö, X"}, null, "a"], {"a": "a", "b": "X"}, {"b": [1, 2], "a": {"X": null}}, {"0": 1, "1": false}]"#;

/// An input's type and the values to try, by the first letter of its name.
fn input(name: &str) -> Option<(Type, &'static str)> {
    Some(match name.chars().next()? {
        't' => (Type::Text, TEXTS),
        'n' => (Type::Number, "[0, 1, -1, 443, 2.0]"),
        'b' => (Type::Bool, "[true, false]"),
        'l' => (Type::list(Type::Text), r#"[[], ["a"], ["Y", "", "a"], ["1", "b", "1"]]"#),
        'o' => (Type::Text.or_null(), r#"[null, "a,X"]"#),
        'j' => (Type::Any, ANYTHING),
        _ => return None,
    })
}

const FUNCTIONS: [H; 25] = [
    H::If,
    H::Equals,
    H::Not,
    H::And,
    H::Or,
    H::Contains,
    H::StrReplace,
    H::StrReplaceScalars,
    H::StrReplaceStrict,
    H::StrReplaceVeryStrict,
    H::ListJoin,
    H::ListJoinText,
    H::StrSplit,
    H::Select,
    H::Digest,
    H::Repeat,
    H::MapMerge,
    H::MapReplace,
    H::ListConcat,
    H::ListConcatUnique,
    H::Filter,
    H::MakeUrl,
    H::GetParam,
    H::GetAttr,
    H::Yaql,
];

/// JSON in which `"$name"` is an input, `"@text"` a file, and `{"Function": [...]}` a call.
pub fn parse(source: &str) -> Expr {
    Expr::from(json::decode(source).unwrap()).rewrite(&mut |part| {
        let text = part.as_text().unwrap_or_default();
        if let Some((name, (ty, _))) = text.strip_prefix('$').and_then(|name| Some((name, input(name)?))) {
            return Expr::from(Reference::Input(name.to_owned())).typed(ty);
        }
        if let Some(content) = text.strip_prefix('@') {
            return ExprKind::File(Rc::new(EmbeddedFile { path: "boot.sh".into(), content: content.into() })).into();
        }
        let call = |function: &H| Some((*function, part.entry(&format!("{function:?}"))?.value.as_list()?.to_vec()));
        FUNCTIONS.iter().find_map(call).map_or(part, |(function, arguments)| ExprKind::Heat(function, arguments).into())
    })
}

#[derive(Clone, Debug, Default)]
pub struct Values(pub HashMap<Reference, Value>);

impl eval::Scope for Values {
    fn reference(&self, reference: &Reference) -> Value {
        self.0.get(reference).cloned().unwrap_or(Value::Unknown)
    }

    /// Here `get_param` and `get_attr` take the value itself in place of a name.
    fn heat_reference(&self, _function: H, arguments: &[Value], _span: Span) -> Result<Value, Failure> {
        let (value, path) = arguments.split_first().unwrap();
        Ok(eval::attribute_path(value.clone(), path))
    }
}

/// Every way of giving values to the inputs of an expression.
pub fn all_values(expr: &Expr) -> Vec<Values> {
    expr.references().fold(vec![Values::default()], |all, reference| match reference {
        Reference::Input(name) if !all[0].0.contains_key(reference) => {
            let values = json::decode(input(name).unwrap().1).unwrap();
            let with = |earlier: &Values, value: &Value| {
                Values(earlier.0.clone().into_iter().chain([(reference.clone(), value.clone())]).collect())
            };
            all.iter().flat_map(|earlier| values.as_list().unwrap().iter().map(|value| with(earlier, value))).collect()
        }
        _ => all,
    })
}

#[derive(Default)]
pub struct Bench {
    pub defaults: Values,
    pub diagnostics: Vec<Diagnostic>,
    pub checks: Vec<Check>,
    locals: Vec<(Reference, Expr)>,
    variables: usize,
}

impl Context for Bench {
    fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    fn known_values(&self, expr: &Expr) -> Vec<Value> {
        let value = self.with_locals(&self.defaults).and_then(|values| eval::evaluate(expr, &values));
        vec![value.unwrap_or(Value::Unknown)]
    }

    fn require(&mut self, check: Check) {
        self.checks.push(check);
    }

    fn variable(&mut self, wanted: &str) -> String {
        self.variables += 1;
        format!("{wanted}{}", self.variables)
    }

    fn share(&mut self, wanted: &str, value: Expr) -> Expr {
        let local = Reference::Local(self.variable(wanted));
        self.locals.push((local.clone(), value));
        local.into()
    }
}

impl Bench {
    pub fn new(defaults: Values) -> Self {
        Self { defaults, ..Self::default() }
    }

    pub fn lower(&mut self, expr: Expr) -> Expr {
        let expr = expr.map_parts(|part| self.lower(part));
        match expr.kind {
            ExprKind::Heat(H::GetParam, mut path) => parameter_path(path.remove(0), path, self),
            ExprKind::Heat(H::GetAttr, mut path) => attribute_path(path.remove(0), path, self),
            ExprKind::Heat(function, arguments) => apply(function, arguments, Span::NONE, self),
            _ => collection(expr, self),
        }
    }

    pub fn fill(&mut self, expr: Expr, placeholder: &str, replacement: &Expr) -> Expr {
        let lowered = self.lower(expr);
        replace_in_values(lowered, placeholder, replacement, self)
    }

    pub fn reported(&self, severity: Severity) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == severity)
    }

    fn with_locals(&self, values: &Values) -> Result<Values, Failure> {
        self.locals.iter().try_fold(values.clone(), |mut values, (local, expr)| {
            let value = eval::evaluate(expr, &values)?;
            values.0.insert(local.clone(), value);
            Ok(values)
        })
    }

    /// What Terraform gives, or `None` if it fails or a check refuses the values.
    pub fn run(&self, lowered: &Expr, values: &Values) -> Option<Value> {
        let values = self.with_locals(values).ok()?;
        let holds = |check: &Check| eval::evaluate(&check.condition, &values) == Ok(Value::Bool(true));
        self.checks.iter().all(holds).then(|| eval::evaluate(lowered, &values).ok())?
    }
}
