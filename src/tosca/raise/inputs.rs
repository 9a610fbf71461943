//! The blueprint's inputs: the source's own, those that AOS has by itself, and those that it needs besides.

use super::scope::Scope;
use super::table::Site;
use super::term;
use super::values::Want;
use crate::diagnostics::{Code, Span, Spanned};
use crate::maps::IndexMap;
use crate::model::{
    self, BinaryOp, Comments, Expr, ExprKind, Function, Number, Reference, Sensitivity, Stack, Type, UnaryOp, Value,
};
use crate::raising::{Raising, checks};
use crate::tosca::lower::Supplied;
use crate::tosca::schema::{Form, Kind};
use crate::tosca::template::{Constraint, Given, Input, Pseudo, Term};

const LONGEST_DESCRIPTION: usize = 255;
const PSEUDO_INPUTS: [Pseudo; 4] = [Pseudo::StackName, Pseudo::Region, Pseudo::PeriodType, Pseudo::PeriodNum];

fn stands_for(input: &model::Input, what: &Supplied) -> bool {
    input.description.as_deref() == Some(what.wording().1)
}

fn read(pseudo: Pseudo) -> Expr {
    let ty = if pseudo == Pseudo::PeriodNum { Type::Number } else { Type::Text };
    Expr::from(Reference::Input(term::pseudo_name(pseudo))).typed(ty)
}

pub fn stack_name() -> Expr {
    read(Pseudo::StackName)
}

/// What takes the place of an input that lowering made for something that AOS knows.
pub fn pseudo_input(input: &model::Input, stack: &Stack) -> Option<Expr> {
    let is_meant = |pseudo: &Pseudo| Supplied::for_pseudo(*pseudo).is_some_and(|what| stands_for(input, &what));
    let own_name = (stack.name_input.as_ref() == Some(&input.name)).then_some(Pseudo::StackName);
    own_name.or_else(|| PSEUDO_INPUTS.into_iter().find(is_meant)).map(read)
}

/// A description that is too long for AOS becomes a comment.
pub fn described(description: Option<&str>, comments: &Comments) -> (Option<String>, Comments) {
    match description {
        Some(text) if text.chars().count() > LONGEST_DESCRIPTION => {
            (None, comments.iter().cloned().chain(text.lines().map(String::from)).collect())
        }
        _ => (description.map(String::from), comments.clone()),
    }
}

/// The node that lowering added the input for.
fn asked_about(input: &model::Input) -> Option<&str> {
    let about = input.description.as_deref()?.strip_prefix(Supplied::Asked(String::new()).wording().1)?;
    Some(about.rsplit_once(" of ")?.1).filter(|_| input.default.is_none())
}

fn constraint(test: &Expr, subject: &Expr) -> Option<Constraint> {
    if let Some(values) = checks::allowed_values(test, subject) {
        return Some(Constraint::ValidValues(values));
    }
    match &test.kind {
        ExprKind::Unary(UnaryOp::Not, inner) => {
            return checks::allowed_values(inner, subject).map(Constraint::InvalidValues);
        }
        ExprKind::Binary(BinaryOp::NotEqual, value, other) if **value == *subject => {
            return Some(Constraint::InvalidValues(vec![other.literal()?]));
        }
        _ => {}
    }
    // Whether AOS wants a match of the whole text is not documented, and only then does it make no difference.
    if let Some(pattern) = checks::pattern(test, subject) {
        return crate::tosca::constraint::is_anchored(&pattern).then_some(Constraint::Regex(pattern));
    }
    let (op, measured, bound) = checks::comparison(test)?;
    let is_length = checks::only_argument(Function::Length, measured) == Some(subject);
    let beside = |step| Some(Number::Integer(bound.as_integer()?.checked_add(step)?));
    let (min, max) = match op {
        _ if !is_length && measured != subject => return None,
        BinaryOp::Greater if !is_length => return Some(Constraint::GreaterThan(bound)),
        BinaryOp::Less if !is_length => return Some(Constraint::LessThan(bound)),
        BinaryOp::Greater => (beside(1), None),
        BinaryOp::Less => (None, beside(-1)),
        BinaryOp::GreaterOrEqual => (Some(bound), None),
        BinaryOp::LessOrEqual => (None, Some(bound)),
        BinaryOp::Equal => (Some(bound), Some(bound)),
        _ => return None,
    };
    Some(if is_length { Constraint::Length(min, max) } else { Constraint::Range(min, max) })
}

/// Whether there was room for it: each kind of constraint stands once.
fn add(all: &mut Vec<Spanned<Constraint>>, new: Spanned<Constraint>) -> bool {
    let same_kind = all.iter_mut().find(|old| std::mem::discriminant(&old.value) == std::mem::discriminant(&new.value));
    match (same_kind.map(|old| &mut old.value), &new.value) {
        (None, _) => all.push(new),
        (Some(Constraint::Range(min, max)), Constraint::Range(low, high))
        | (Some(Constraint::Length(min, max)), Constraint::Length(low, high))
            if min.and(*low).is_none() && max.and(*high).is_none() =>
        {
            (*min, *max) = (min.or(*low), max.or(*high));
        }
        (Some(Constraint::ValidValues(old)), Constraint::ValidValues(values)) => {
            old.retain(|value| values.contains(value))
        }
        (Some(Constraint::InvalidValues(old)), Constraint::InvalidValues(values)) => old.extend(values.iter().cloned()),
        _ => return false,
    }
    true
}

impl Scope<'_> {
    fn declaration(&self, value: &Expr) -> Option<&model::Input> {
        let Reference::Input(name) = value.as_reference()? else { return None };
        self.inputs.declared.get(name)
    }

    /// The node whose blueprint did not say this value, unless it has been given since.
    pub fn asked_about(&self, value: &Expr) -> Option<&str> {
        let input = self.declaration(value)?;
        asked_about(input).filter(|_| self.stack.given.iter().all(|given| given.input != input.name))
    }

    /// Whether the value is one of the stack's own arguments, as they are by default.
    pub fn is_supplied(&self, value: &Expr, what: &Supplied) -> bool {
        let is_given = |input: &model::Input| self.stack.given.iter().any(|given| given.input == input.name);
        let is_changed =
            |input: &model::Input| input.default.as_ref().is_some_and(|default| default.as_text() != Some("default"));
        self.declaration(value).is_some_and(|input| stands_for(input, what) && !is_given(input) && !is_changed(input))
    }

    /// A new input, for a property that AOS needs.
    pub fn ask(&mut self, site: &Site, path: &str) -> Expr {
        let form = site.ty.property(path).map_or(Kind::Text.one(), |property| property.form);
        let sensitivity = if form.kind == Kind::Secret { Sensitivity::Secret } else { Sensitivity::Plain };
        let description = Some(format!("The source does not say this: {path} of {}", site.node));
        let name = format!("{}_{}", site.node, path.rsplit('.').next().unwrap_or(path));
        let input = model::Input { description, sensitivity, ..model::Input::new(name, form.ty(), self.span) };
        let value = self.inputs.add(input, Expr::integer(self.inputs.added.len() as i128));
        let name = self.declaration(&value).map(|input| input.name.clone()).unwrap_or_default();
        let cause = format!(
            "AOS needs `{path}`, which the source does not say, so the input `{}` takes it",
            self.legal_input(&name)
        );
        self.note(Code::MissingProperty, Span::NONE, cause);
        value
    }

    fn legal_input(&mut self, name: &str) -> String {
        self.legal_inputs.entry(name.to_owned()).or_insert_with(|| self.input_names.claim(name)).clone()
    }

    pub fn input(&mut self, name: &str, want: Want) -> Term {
        if Pseudo::of(name).is_some() {
            return term::input(name);
        }
        *self.read.entry(name.to_owned()).or_insert(true) &= want.form.kind == Kind::Secret;
        term::input(&self.legal_input(name))
    }

    /// Fills the section, and gives the values for it. An input that nothing reads is left out if it
    /// would have to be given, or if only Terraform had a use for it.
    pub fn declare_inputs(&mut self, idle: &[Reference]) -> IndexMap<String, Given> {
        for input in &self.stack.root.inputs {
            if let Some(Reference::Input(pseudo)) =
                pseudo_input(input, self.stack).as_ref().and_then(Expr::as_reference)
                && (input.span != Span::NONE || self.stack.given.iter().any(|given| given.input == input.name))
            {
                self.note(
                    Code::Handling,
                    input.span,
                    format!("`{}` becomes `{pseudo}`, which AOS sets for each stack", input.name),
                );
            }
        }
        let mut given = IndexMap::default();
        for (name, input) in self.inputs.declared.clone() {
            let is_spent = idle.contains(&Reference::Input(name.clone()))
                || input.default.is_none()
                || [Supplied::Cluster, Supplied::Namespace].iter().any(|what| stands_for(&input, what))
                || !self.form(&input).kind.is_scalar();
            if is_spent && !self.read.contains_key(&name) && !self.inputs.fixed.contains_key(&name) {
                continue;
            }
            self.span = input.span;
            let (legal, declared) = (self.legal_input(&name), self.declared(&input));
            if self.inputs.added.iter().all(|(added, _)| *added != name) {
                self.report_name("input", &name, &legal);
            }
            if let Some(own) = self
                .stack
                .given
                .iter()
                .rfind(|given| given.input == name && (input.nullable || given.value != Value::Null))
            {
                let value = declared.form.convert(&own.value).unwrap_or_else(|| own.value.clone());
                given.insert(legal.clone(), Given { name_span: own.span, value: Spanned::new(value, own.span) });
            }
            self.template.inputs.insert(legal, declared);
        }
        given
    }

    fn form(&self, input: &model::Input) -> Form {
        let given = self.stack.given.iter().filter(|given| given.input == input.name).map(|given| &given.value);
        let is_whole = |value: &Value| *value == Value::Null || Kind::Integer.one().convert(value).is_some();
        match input.ty.non_null() {
            Type::Bool => Kind::Boolean.one(),
            Type::Number if input.default.iter().chain(given).all(is_whole) => Kind::Integer.one(),
            Type::Number => Kind::Float.one(),
            // AOS hands a password on encrypted, and only some properties decrypt it.
            ty if ty.is_text() && self.read.get(&input.name) == Some(&true) => Kind::Secret.one(),
            ty if ty.is_text() => Kind::Text.one(),
            Type::List(_) | Type::Set(_) | Type::Tuple(_) => Kind::Any.list(),
            _ => Kind::Any.one(),
        }
    }

    fn declared(&mut self, input: &model::Input) -> Input {
        let form = self.form(input);
        if !form.kind.is_scalar() {
            self.note(
                Code::Handling,
                Span::NONE,
                "Huawei documents no type for a list or a map, so this input states none",
            );
        }
        let (description, comments) = described(input.description.as_deref(), &input.comments);
        let (default, constraints) = match self.inputs.fixed.get(&input.name).cloned() {
            Some((value, span)) => {
                (Some(value.clone()), vec![Spanned::new(Constraint::ValidValues(vec![value]), span)])
            }
            None => (input.default.clone(), self.constraints(input)),
        };
        let default = default.map(|value| Spanned::new(form.convert(&value).unwrap_or(value), input.default_span));
        let sensitivity =
            if input.ephemeral || form.kind == Kind::Secret { Sensitivity::Secret } else { input.sensitivity };
        let (states_type, span) = (form.kind.is_scalar(), input.span);
        Input {
            form,
            states_type,
            default,
            description,
            label: None,
            constraints,
            sensitivity,
            immutable: None,
            comments,
            span,
        }
    }

    fn constraints(&mut self, input: &model::Input) -> Vec<Spanned<Constraint>> {
        let (subject, mut all) = (Expr::from(Reference::Input(input.name.clone())), Vec::new());
        let is_blank = subject.clone().binary(BinaryOp::Equal, Expr::text(""));
        for check in &input.validations {
            let condition = match &check.condition.kind {
                ExprKind::Conditional(test, then, rest)
                    if **test == is_blank && then.as_bool() == Some(true) && input.default == Some("".into()) =>
                {
                    rest
                }
                _ => &check.condition,
            };
            let span = condition.span.or(input.span);
            for test in checks::tests(condition, &subject) {
                if !constraint(test, &subject).is_some_and(|constraint| add(&mut all, Spanned::new(constraint, span))) {
                    let cause = "AOS has no constraint for this validation, so it takes values that Terraform refuses";
                    self.note(Code::UncheckedConstraint, span, cause);
                }
            }
        }
        all
    }
}
