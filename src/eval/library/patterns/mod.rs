//! The functions that take regular expressions.

mod syntax;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use regex::{Captures, Regex};

use super::Call;
use crate::eval::limits;
use crate::eval::stop::{Outcome, Stop};
use crate::eval::value::Val;
use crate::model::Type;

/// A converted stack tests every name with the same few patterns, and compiling one costs more than a whole resource.
fn compile(pattern: &str) -> Outcome<Rc<Regex>> {
    const KEPT: usize = 8;
    thread_local!(static RECENT: RefCell<VecDeque<(String, Rc<Regex>)>> = RefCell::default());
    RECENT.with_borrow_mut(|recent| {
        if let Some((_, regex)) = recent.iter().find(|(known, _)| known == pattern) {
            return Ok(Rc::clone(regex));
        }
        let regex = Rc::new(compile_anew(pattern)?);
        recent.push_front((pattern.to_owned(), Rc::clone(&regex)));
        recent.truncate(KEPT);
        Ok(regex)
    })
}

fn compile_anew(pattern: &str) -> Outcome<Regex> {
    let cure = "write it in RE2's syntax, which has no look-around and no back-references";
    let broken = || Stop::fault("gets a pattern that is not valid", cure);
    Regex::new(&syntax::translate(pattern).ok_or_else(broken)?).map_err(|error| match error {
        regex::Error::CompiledTooBig(most) => {
            Stop::Limit(format!("this pattern compiles to more than {} MiB", most >> 20))
        }
        regex::Error::Syntax(cause) if cause.ends_with("nested parentheses/brackets (250)") => {
            Stop::Limit("this pattern nests more than 250 levels deep".to_owned())
        }
        _ => broken(),
    })
}

/// What one match of the pattern gives.
pub fn match_type(pattern: &str) -> Option<Type> {
    shape(&*compile(pattern).ok()?).ok()
}

fn shape(regex: &Regex) -> Outcome<Type> {
    let names: Vec<_> = regex.capture_names().flatten().collect();
    match (regex.captures_len() - 1, names.len()) {
        (0, _) => Ok(Type::Text),
        (groups, 0) => Ok(Type::tuple(vec![Type::Text; groups])),
        (groups, named) if groups == named => Ok(Type::object(names.iter().map(|&name| (name.to_owned(), Type::Text)))),
        _ => Err(Stop::fault("has groups with names and without", "name all groups or none, or use `(?:...)`")),
    }
}

fn groups(shape: &Type, found: &Captures<'_>) -> Val {
    let text = |part: Option<regex::Match<'_>>| part.map_or(Val::null_of(&Type::Text), |part| Val::text(part.as_str()));
    match shape {
        Type::Tuple(_) => Val::tuple(found.iter().skip(1).map(text)),
        Type::Object(fields) => Val::object(fields.keys().map(|name| (name.clone(), text(found.name(name))))),
        _ => text(found.get(0)),
    }
}

impl Call<'_> {
    fn pattern(&self) -> Outcome<(Type, Rc<Regex>)> {
        compile(self.text(0)?).and_then(|regex| Ok((shape(&regex)?, regex))).map_err(|stop| stop.at(0))
    }

    pub(super) fn first_match(&self) -> Outcome<Val> {
        let (shape, regex) = self.pattern()?;
        let found =
            regex.captures(self.text(1)?).ok_or_else(|| Stop::fault("finds no match", "test with `can` first"))?;
        limits::allow(found.iter().flatten().map(|part| part.len()).sum())?;
        Ok(groups(&shape, &found))
    }

    pub(super) fn all_matches(&self) -> Outcome<Val> {
        let ((shape, regex), mut size) = (self.pattern()?, 0);
        let each = regex.captures_iter(self.text(1)?).map(|found| {
            let parts = found.iter().map(|part| limits::ITEM_SIZE + part.map_or(0, |part| part.len()));
            size = limits::allow(size + parts.sum::<usize>())?;
            Ok(groups(&shape, &found))
        });
        let matches = each.collect::<Outcome<Vec<_>>>()?;
        Ok(Val::list(shape, matches))
    }

    pub(super) fn replace(&self) -> Outcome<Val> {
        let (text, from, to) = (self.text(0)?, self.text(1)?, self.text(2)?);
        let Some(pattern) = from.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) else {
            return limits::replace(text, from, to).map(Val::text);
        };
        let (mut result, mut done, references) = (String::new(), 0, to.matches('$').count());
        for found in compile(pattern).map_err(|stop| stop.at(1))?.captures_iter(text) {
            let whole = found.get(0).map_or(done..done, |whole| whole.range());
            limits::allow(result.len().saturating_add(references.saturating_mul(whole.len() + 1)))?;
            result.push_str(text.get(done..whole.start).unwrap_or_default());
            found.expand(to, &mut result);
            done = whole.end;
        }
        Ok(Val::text(result + text.get(done..).unwrap_or_default()))
    }
}
