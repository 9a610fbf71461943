//! A module's inputs: the template's own, and those for what AOS knows by itself or Terraform needs besides.

use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span};
use crate::lowering::checks;
use crate::lowering::names::Names;
use crate::maps::IndexMap;
use crate::model::{Comments, Expr, Input, Reference, Sensitivity, Type, Value};
use crate::tosca::constraint::is_anchored;
use crate::tosca::schema::{Form, Kind};
use crate::tosca::template::{self, Constraint, Given, Pseudo, Template};

/// An input that the template does not declare.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Supplied {
    StackName,
    Region,
    PeriodType,
    PeriodNum,
    /// The stack's argument `cluster_id`.
    Cluster,
    /// The stack's argument `namespace`.
    Namespace,
    /// What Terraform needs and the template does not say, under the name that it asks for.
    Asked(String),
}

impl Supplied {
    pub fn for_pseudo(pseudo: Pseudo) -> Option<Self> {
        match pseudo {
            Pseudo::StackName => Some(Self::StackName),
            Pseudo::Region => Some(Self::Region),
            Pseudo::PeriodType => Some(Self::PeriodType),
            Pseudo::PeriodNum => Some(Self::PeriodNum),
            Pseudo::ProjectId | Pseudo::DomainId | Pseudo::UserId | Pseudo::NoValue => None,
        }
    }

    /// The input's name and description, by which it can be told on the way back.
    pub fn wording(&self) -> (&str, &'static str) {
        match self {
            Self::StackName => ("stack_name", "The stack's name, which starts generated names"),
            Self::Region => ("region", "The stack's region, which must be the provider's"),
            Self::PeriodType => ("period_type", "The unit of the stack's prepaid term"),
            Self::PeriodNum => ("period_num", "The length of the stack's prepaid term"),
            Self::Cluster => ("cluster_id", "The id of the stack's CCE cluster"),
            Self::Namespace => ("namespace", "The stack's Kubernetes namespace"),
            Self::Asked(name) => (name, "The blueprint does not say this"),
        }
    }
}

/// By the template's name of an input, the model's name and its form.
pub type Forms = IndexMap<String, (String, Form)>;

struct Declared {
    input: Input,
    form: Form,
    /// Its default and its given value.
    known: Vec<Value>,
}

impl Declared {
    fn is(&self, value: &Expr) -> bool {
        matches!(value.as_reference(), Some(Reference::Input(name)) if *name == self.input.name)
    }
}

pub struct Inputs {
    names: Names,
    declared: IndexMap<String, Declared>,
    supplied: IndexMap<Supplied, Input>,
}

/// The English half of `中文##English`, and the other as comments.
pub fn bilingual(text: Option<&str>) -> (Option<String>, Comments) {
    match text.and_then(|text| text.split_once("##")).filter(|(_, english)| !english.trim().is_empty()) {
        Some((other, english)) => (Some(english.trim().to_owned()), other.lines().map(String::from).collect()),
        None => (text.map(String::from), Comments::new()),
    }
}

fn reference(input: &Input) -> Expr {
    let ty = if input.default == Some(Value::Null) { input.ty.clone().or_null() } else { input.ty.clone() };
    Expr::from(Reference::Input(input.name.clone())).typed(ty)
}

fn input(name: &str, source: &template::Input, diagnostics: &mut Diagnostics) -> Input {
    let (description, other_language) = bilingual(source.description.as_deref());
    let mut input = Input {
        description,
        default: source.default.as_ref().map(|default| default.value.clone()),
        default_span: source.default.as_ref().map_or(Span::NONE, |default| default.span),
        sensitivity: source.sensitivity,
        comments: [source.comments.clone(), other_language].concat().into(),
        ..Input::new(name, source.form.ty(), source.span)
    };
    let mut note = |span, cause: &str| diagnostics.push(Diagnostic::note(Code::UncheckedConstraint, span, cause));
    if let Some(span) = source.immutable {
        note(span, "Terraform lets the value of a variable change");
    }
    let value = reference(&input);
    for constraint in &source.constraints {
        if matches!(&constraint.value, Constraint::Regex(pattern) if !is_anchored(pattern)) {
            note(
                constraint.span,
                "this may match any part of the value; whether AOS wants all of it is not documented",
            );
        }
        match constraint.value.check(&value) {
            Ok(mut check) => {
                // A blank default says that the input may be left out.
                if let Some(blank) = input.default.clone().filter(|it| *it == Value::Null || it.as_text() == Some("")) {
                    let is_blank = value.clone().equals(blank.into());
                    check.condition = is_blank.choose(Expr::bool(true), check.condition);
                }
                input.validations.push(check);
            }
            Err(form) => {
                note(constraint.span, &format!("this is not checked, since Terraform's patterns have no {form}"))
            }
        }
    }
    input
}

impl Inputs {
    pub fn declare(template: &Template, given: &IndexMap<String, Given>, diagnostics: &mut Diagnostics) -> Self {
        let mut names = Names::for_inputs();
        let claimed = names.claim_all(template.inputs.keys(), "value");
        let (mut declared, mut group) = (IndexMap::default(), None);
        for ((name, source), legal) in template.inputs.iter().zip(claimed.values()) {
            if legal != name {
                let cause = format!("Terraform does not allow a variable named `{name}`, so it is `{legal}`");
                diagnostics.push(Diagnostic::note(Code::Renamed, source.span, cause));
            }
            let mut input = input(legal, source, diagnostics);
            // Terraform has no groups of variables, so a label becomes a comment above the first of its run.
            if let Some(label) = source.label.as_ref().filter(|label| group != Some(*label)) {
                input.comments.splice(0..0, label.replace("##", " / ").lines().map(String::from));
            }
            group = source.label.as_ref();
            let known = input.default.iter().chain(given.get(name).map(|given| &given.value.value)).cloned().collect();
            declared.insert(name.clone(), Declared { input, form: source.form, known });
        }
        Self { names, declared, supplied: IndexMap::default() }
    }

    pub fn value(&self, name: &str) -> Option<Expr> {
        self.declared.get(name).map(|declared| reference(&declared.input))
    }

    pub fn supply(&mut self, what: Supplied) -> Expr {
        let kind = if what == Supplied::PeriodNum { Kind::Integer } else { Kind::Text };
        let default = (what == Supplied::Namespace).then(|| "default".into());
        let (name, description) = what.wording();
        let input = Input::new(name, kind.one().ty(), Span::NONE);
        self.add(what, Input { description: Some(description.to_owned()), default, ..input })
    }

    /// `about` says what the value is for.
    pub fn ask(&mut self, name: String, form: Form, about: &str) -> Expr {
        let what = Supplied::Asked(name);
        let (name, preface) = what.wording();
        let sensitivity = if form.kind == Kind::Secret { Sensitivity::Secret } else { Sensitivity::Plain };
        let description = Some(format!("{preface}: {about}"));
        let input = Input { description, sensitivity, ..Input::new(name, form.ty(), Span::NONE) };
        self.add(what, input)
    }

    /// Refers to a supplied input, which its first use declares.
    pub fn add(&mut self, what: Supplied, input: Input) -> Expr {
        let is_declared = self.declared.contains_key(&input.name);
        let name = if is_declared { format!("stack_{}", input.name) } else { input.name.clone() };
        reference(self.supplied.entry(what).or_insert_with(|| Input { name: self.names.claim(&name), ..input }))
    }

    /// The values that a literal or a whole input is known to take.
    pub fn known(&self, value: &Expr) -> Vec<Value> {
        let whole = self.declared.values().find(|declared| declared.is(value));
        whole.map_or_else(|| Vec::from_iter(value.literal()), |declared| declared.known.clone())
    }

    /// Whether a property with this value counts as given. Only an input that is known to be blank at times is tested.
    pub fn is_set(&self, value: &Expr) -> Expr {
        let is_blank = |known: &Value| matches!(known.as_text(), Some("" | "unset"));
        let blanks = self.known(value).into_iter().filter(is_blank).map(Expr::from);
        let null = matches!(value.ty(), Type::Nullable(_) | Type::Null).then(Expr::null);
        blanks.chain(null).fold(Expr::bool(true), |test, blank| test.and(value.clone().differs(blank)))
    }

    /// Keeps a value among the allowed ones, with a validation if it is an input. False if that cannot be done, or if a
    /// known value is another.
    pub fn restrict(&mut self, value: &Expr, allowed: &[Value]) -> bool {
        if let Some(literal) = value.literal() {
            return allowed.contains(&literal);
        }
        let Some(declared) = self.declared.values_mut().find(|declared| declared.is(value)) else {
            return false;
        };
        let allowed: Vec<_> = allowed.iter().filter_map(|value| declared.form.convert(value)).collect();
        let (check, holds) = (checks::one_of(value, &allowed), declared.known.iter().all(|it| allowed.contains(it)));
        if holds && !declared.input.validations.contains(&check) {
            declared.input.validations.push(check);
        }
        holds
    }

    /// Lets an input take one value alone, and drops a default that is another.
    pub fn fix(&mut self, value: &Expr, only: Value) {
        if let Some(declared) = self.declared.values_mut().find(|declared| declared.is(value)) {
            declared.input.default.take_if(|default| *default != only);
            declared.known.retain(|known| *known == only);
        }
        self.restrict(value, &[only]);
    }

    /// The module's inputs, the declared ones, and the supplied ones.
    pub fn finish(self) -> (Vec<Input>, Forms, IndexMap<Supplied, Input>) {
        let named =
            |(name, declared): (&String, &Declared)| (name.clone(), (declared.input.name.clone(), declared.form));
        let declared = self.declared.iter().map(named).collect();
        let all = self.declared.into_values().map(|declared| declared.input).chain(self.supplied.values().cloned());
        (all.collect(), declared, self.supplied)
    }
}
