//! Puts a function's arguments into the order that the model gives them.

use super::functions::{FACADE_KEYS, Form, Function};
use super::resource::RESOURCE_GROUP;
use super::sections::Reader;
use super::{shape, version};
use crate::diagnostics::{Code, Diagnostic, Severity, Span, nearest};
use crate::hot::template::Version;
use crate::model::{Expr, ExprKind, HeatFunction as Heat};

const URL_PARTS: [&str; 8] = ["scheme", "username", "password", "host", "port", "path", "query", "fragment"];

/// When Heat notices a mistake.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Parse,
    Validate,
    Evaluate,
}

pub struct Fault {
    pub stage: Stage,
    pub diagnostic: Box<Diagnostic>,
}

impl Fault {
    pub fn new(stage: Stage, diagnostic: Diagnostic) -> Self {
        Self { stage, diagnostic: Box::new(diagnostic) }
    }
}

/// Whether a function gives the value, so that its shape is not known yet.
pub fn is_computed(expr: &Expr) -> bool {
    use ExprKind::{Bool, List, Map, Null, Number, Text};
    !matches!(expr.kind, Null | Bool(_) | Number(_) | Text(_) | List(_) | Map(_))
}

/// Where Heat takes a condition, text names one and null holds.
pub fn condition(written: Expr) -> Result<Expr, Fault> {
    let span = written.span;
    match &written.kind {
        ExprKind::Text(_) => Ok(Expr::heat(Heat::Condition, [written]).at(span)),
        ExprKind::Null => Ok(Expr::bool(true).at(span)),
        ExprKind::Number(_) | ExprKind::List(_) | ExprKind::Map(_) => {
            let error = Diagnostic::error(Code::BadArguments, span, "this is not a condition")
                .cure("write a condition's name, a boolean, or one function such as `equals`, `not`, `and` or `or`");
            Err(Fault::new(Stage::Validate, error))
        }
        _ => Ok(written),
    }
}

/// One call as it is written.
struct Call {
    function: Function,
    name_span: Span,
    written: Expr,
}

impl Call {
    fn fault(&self, stage: Stage, problem: &str) -> Fault {
        let Function { name, usage, .. } = self.function;
        let error = Diagnostic::error(Code::BadArguments, self.name_span, format!("`{name}` {problem}"));
        Fault::new(stage, error.cure(format!("write `{name}: {usage}`")))
    }

    fn too_early(&self, stage: Stage, feature: &str, since: Version) -> Fault {
        let cause = format!("`{}` takes {feature} only from version {}", self.function.name, version::date(since));
        Fault::new(stage, Diagnostic::error(Code::BadArguments, self.name_span, cause).cure(version::upgrade(since)))
    }

    fn items(&self, stage: Stage, least: usize, most: usize) -> Result<Vec<Expr>, Fault> {
        let items = self.written.as_list().ok_or_else(|| self.fault(stage, "takes a list of arguments"))?;
        if (least..=most).contains(&items.len()) {
            return Ok(items.to_vec());
        }
        let wanted = match most - least {
            0 => least.to_string(),
            1 => format!("{least} or {most}"),
            _ => format!("{least} or more"),
        };
        Err(self.fault(stage, &format!("takes {wanted} arguments, but has {}", items.len())))
    }

    fn optional(&self, key: &str) -> Option<Expr> {
        self.written.entry(key).map(|entry| entry.value.clone())
    }

    fn keyed(&self, key: &str) -> Result<Expr, Fault> {
        let entries = self.written.as_map().ok_or_else(|| self.fault(Stage::Parse, "takes a map of arguments"))?;
        self.optional(key).ok_or_else(|| {
            let mut fault = self.fault(Stage::Parse, &format!("has no `{key}`"));
            let misspelt =
                entries.iter().find(|entry| entry.key.as_text().is_some_and(|name| nearest(name, [key]).is_some()));
            if let Some(entry) = misspelt {
                fault.diagnostic.span = entry.key.span;
                fault.diagnostic.cure = Some(format!("did you mean `{key}`?"));
            }
            fault
        })
    }

    fn map(&self, stage: Stage, role: &str, argument: Expr) -> Result<Expr, Fault> {
        let fits = argument.as_map().is_some() || is_computed(&argument);
        if fits { Ok(argument) } else { Err(self.fault(stage, &format!("needs a map as its `{role}`"))) }
    }

    fn name(&self, argument: Expr) -> Result<Expr, Fault> {
        let fits = argument.as_text().is_some() || is_computed(&argument);
        if fits { Ok(argument) } else { Err(self.fault(Stage::Evaluate, "needs a name, as text")) }
    }

    fn other_keys<'a>(&'a self, known: &'a [&str]) -> impl Iterator<Item = (&'a str, Span)> {
        let keys = self
            .written
            .as_map()
            .into_iter()
            .flatten()
            .filter_map(|entry| Some((entry.key.as_text()?, entry.key.span)));
        keys.filter(|(key, _)| !known.contains(key))
    }

    fn only_keys(&self, stage: Stage, known: &[&str]) -> Result<(), Fault> {
        self.other_keys(known).next().map_or(Ok(()), |(key, span)| {
            Err(Fault::new(stage, shape::unknown_key(key, span, &format!("`{}`", self.function.name), known)))
        })
    }

    fn listed(&self, function: Heat, least: usize, most: usize) -> Result<Expr, Fault> {
        // Heat looks at the arguments of these three only when it evaluates them.
        let is_late = matches!(function, Heat::Digest | Heat::StrSplit | Heat::MapReplace);
        if is_late && is_computed(&self.written) {
            let mut fault = self.fault(Stage::Validate, "has a computed list of arguments, which cannot be converted");
            fault.diagnostic.severity = Severity::Loss;
            fault.diagnostic.code = Code::UnsupportedFunction;
            return Err(fault);
        }
        let items = self.items(if is_late { Stage::Evaluate } else { Stage::Parse }, least, most)?;
        Ok(match function {
            Heat::And | Heat::Or => {
                Expr::heat(function, items.into_iter().map(condition).collect::<Result<Vec<_>, _>>()?)
            }
            _ => Expr::heat(function, items),
        })
    }
}

impl Reader<'_, '_> {
    pub fn arrange(&mut self, function: Function, name_span: Span, written: Expr) -> Result<Expr, Fault> {
        let this = Call { function, name_span, written };
        let version = self.version;
        let count = this.written.as_list().map(<[Expr]>::len);
        Ok(match function.form {
            Form::Whole(function) => Expr::heat(function, [this.written]),
            // Heat never looks past the index.
            Form::Listed(Heat::StrSplit, ..) if count > Some(3) => {
                Expr::heat(Heat::StrSplit, this.items(Stage::Evaluate, 2, usize::MAX)?.into_iter().take(3))
            }
            Form::Listed(function, least, most) => this.listed(function, least, most)?,
            Form::GetParam => {
                let arguments = this.written.as_list().map_or_else(|| vec![this.written.clone()], <[Expr]>::to_vec);
                this.name(arguments.first().cloned().unwrap_or_else(Expr::null))?;
                Expr::heat(Heat::GetParam, arguments)
            }
            Form::GetResource => Expr::heat(Heat::GetResource, [this.name(this.written.clone())?]),
            Form::Ref => {
                let is_resource = this.written.as_text().is_some_and(|name| self.resource_node(name).is_some());
                Expr::heat(
                    if is_resource { Heat::GetResource } else { Heat::GetParam },
                    [this.name(this.written.clone())?],
                )
            }
            Form::GetAttr if count == Some(1) && version < Version::Liberty => {
                return Err(this.too_early(Stage::Parse, "a resource without an attribute", Version::Liberty));
            }
            Form::GetAttr => self.get_attr(&this)?,
            Form::GetFile => match this.written.as_text() {
                Some(name) => self.embed(name, this.written.span),
                None => {
                    return Err(this.fault(Stage::Evaluate, "needs a path in plain text"));
                }
            },
            Form::If if count == Some(2) && version < Version::Wallaby => {
                return Err(this.too_early(Stage::Parse, "two arguments", Version::Wallaby));
            }
            Form::If => this.listed(Heat::If, if version < Version::Wallaby { 3 } else { 2 }, 3)?,
            Form::Not if this.written.is_null() => return Err(this.fault(Stage::Parse, "needs a condition")),
            Form::Not => Expr::heat(Heat::Not, [condition(this.written)?]),
            Form::ListJoin if version >= Version::Liberty => this.listed(Heat::ListJoin, 2, usize::MAX)?,
            Form::ListJoin if count > Some(2) => {
                return Err(this.too_early(Stage::Parse, "several lists", Version::Liberty));
            }
            Form::ListJoin => this.listed(Heat::ListJoinText, 2, 2)?,
            Form::Replace(function) => {
                let arguments = [this.keyed("template")?, this.map(Stage::Parse, "params", this.keyed("params")?)?];
                self.warn_of_ignored_keys(&this, &["template", "params"]);
                Expr::heat(if version < Version::Liberty { Heat::StrReplaceScalars } else { function }, arguments)
            }
            Form::ReplaceListed => {
                let mut arguments = this.items(Stage::Parse, 2, 2)?;
                let params = this.map(Stage::Parse, "params", arguments.remove(0))?;
                Expr::heat(Heat::StrReplaceScalars, arguments.into_iter().chain([params]))
            }
            Form::Repeat => self.repeat(&this)?,
            Form::Yaql => {
                let expression = this.keyed("expression")?;
                this.only_keys(Stage::Parse, &["expression", "data"])?;
                let no_data = || Expr::from(ExprKind::Map(Vec::new())).at(name_span);
                Expr::heat(Heat::Yaql, [expression, this.optional("data").unwrap_or_else(no_data)])
            }
            Form::MakeUrl if this.written.as_map().is_none() => {
                return Err(this.fault(Stage::Validate, "takes a map of arguments"));
            }
            Form::MakeUrl => {
                this.only_keys(Stage::Validate, &URL_PARTS)?;
                Expr::heat(Heat::MakeUrl, [this.written])
            }
            Form::Facade(keys) => {
                let found = keys.iter().zip(FACADE_KEYS).find(|(key, _)| this.written.as_text() == Some(key));
                let (_, key) =
                    found.ok_or_else(|| this.fault(Stage::Parse, &format!("takes one of `{}`", keys.join("`, `"))))?;
                Expr::heat(Heat::ResourceFacade, [Expr::text(key).at(this.written.span)])
            }
            Form::AvailabilityZones => Expr::heat(Heat::GetAvailabilityZones, []),
        })
    }

    fn resource_node(&self, name: &str) -> Option<&crate::yaml::Node> {
        self.root.get("resources")?.get(name)
    }

    fn get_attr(&self, this: &Call) -> Result<Expr, Fault> {
        let mut arguments = this.items(Stage::Parse, 1, usize::MAX)?;
        let resource = this.name(arguments.first().cloned().unwrap_or_else(Expr::null))?;
        let is_group = |name| self.resource_node(name)?.get("type")?.as_text().filter(|name| *name == RESOURCE_GROUP);
        let is_per_member =
            |name: &str| !matches!(name, "refs" | "refs_map" | "attributes") && !name.starts_with("resource.");
        // In the first version a path goes into the list of a group's values, and later into each member's value.
        if self.version == Version::Icehouse
            && arguments.len() > 2
            && resource.as_text().and_then(is_group).is_some()
            && arguments.get(1).and_then(Expr::as_text).is_some_and(is_per_member)
        {
            let path = arguments.split_off(2);
            let values = Expr::heat(Heat::GetAttr, arguments).at(this.written.span);
            let step = |base: Expr, key| base.index(key).at(this.written.span);
            return Ok(path.into_iter().fold(values, step).try_or(Expr::null().at(this.written.span)));
        }
        Ok(Expr::heat(Heat::GetAttr, arguments))
    }

    fn repeat(&mut self, this: &Call) -> Result<Expr, Fault> {
        let (for_each, template) = (this.keyed("for_each")?, this.keyed("template")?);
        let for_each = this.map(Stage::Validate, "for_each", for_each)?;
        let has_map = for_each.as_map().into_iter().flatten().any(|entry| entry.value.as_map().is_some());
        if has_map && self.version < Version::Newton {
            return Err(this.too_early(Stage::Evaluate, "a map in place of a list", Version::Newton));
        }
        let permutations = this.optional("permutations").filter(|_| self.version >= Version::Pike);
        let known: &[&str] =
            if permutations.is_some() { &["for_each", "template", "permutations"] } else { &["for_each", "template"] };
        self.warn_of_ignored_keys(this, known);
        let permutations = permutations.unwrap_or_else(|| Expr::bool(true).at(this.name_span));
        if permutations.as_bool().is_none() {
            return Err(this.fault(Stage::Parse, "needs a plain `true` or `false` as its `permutations`"));
        }
        Ok(Expr::heat(Heat::Repeat, [for_each, template, permutations]))
    }

    fn warn_of_ignored_keys(&mut self, this: &Call, known: &[&str]) {
        for (key, span) in this.other_keys(known) {
            let cure = match (this.function.form, key) {
                (Form::Repeat, "permutations") => version::upgrade(Version::Pike),
                _ => "check its spelling and its indentation, or remove it".to_owned(),
            };
            let cause = format!("`{}` ignores `{key}`", this.function.name);
            self.report(Diagnostic::warning(Code::NoEffect, span, cause).cure(cure));
        }
    }
}
