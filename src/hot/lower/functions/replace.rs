//! `str_replace` and its strict forms: the longest key goes first, and inserted text is not searched again.

use std::cmp::Reverse;

use super::call::Call;
use super::choice::branches;
use super::json::{find_all, joined};
use super::kind::{Kind, has_json};
use super::optional;
use crate::diagnostics::Code;
use crate::model::{EmbeddedFile, Expr, ExprKind, Function, HeatFunction, TemplateFile, Type};

/// Each key that is searched for at run time nests the expression once more.
const MOST_NESTED_KEYS: usize = 16;

/// A key, and what takes its place.
pub(super) type Param = (String, Expr);

enum Piece<'a> {
    Text(&'a str),
    Hole(&'a Param),
}

impl Call<'_> {
    pub fn str_replace(&mut self, function: HeatFunction, template: Expr, params: Expr) -> Expr {
        if let Some(choice) = branches(&params).filter(|_| optional::entries(&params).is_none()) {
            return self.in_branches(choice, |call, params| call.str_replace(function, template.clone(), params));
        }
        let content = content(&template);
        let whole = content
            .as_deref()
            .filter(|_| function == HeatFunction::StrReplace)
            .and_then(|text| with_absent_keys(text, &params));
        let Some(mut params) = whole.or_else(|| self.entries(&params, "params")) else { return Expr::gap() };
        if params.iter().any(|(key, _)| key.is_empty()) {
            return self.fail("has an empty key");
        }
        sort(&mut params);
        let template = self.expect(template, Kind::Text);
        params.iter().for_each(|param| self.check_value(function, param));
        if matches!(function, HeatFunction::StrReplaceStrict | HeatFunction::StrReplaceVeryStrict) {
            self.check_keys(&template, content.as_deref(), &params);
        }
        let used = params.into_iter().filter(|(key, _)| content.as_ref().is_none_or(|text| text.contains(key)));
        let params: Vec<_> = used.map(|(key, value)| (key, self.inserted_text(value))).collect();
        self.replaced(template, &params)
    }

    fn check_value(&mut self, function: HeatFunction, (key, value): &Param) {
        let (ty, kind) = (value.ty(), Kind::of(&value.ty()));
        if function == HeatFunction::StrReplaceScalars {
            let is_scalar = match kind {
                Some(kind) if kind.is_collection() => value.clone().equals(Expr::null()),
                None if ty == Type::Any => value.clone().through(Function::ToString).through(Function::Can),
                _ => Expr::bool(true),
            };
            self.require(is_scalar, &format!("neither a list nor a map for {key}, in this template version"));
        } else if function == HeatFunction::StrReplaceVeryStrict {
            let is_empty = match ty {
                Type::Number | Type::Bool | Type::Id => Expr::bool(false),
                Type::Text | Type::Config => value.clone().equals(Expr::text("")),
                _ => has_json(value, &["null", "\"\"", "[]", "{}"]),
            };
            self.require(is_empty.negated(), &format!("a value for {key} that is not empty"));
        }
    }

    fn check_keys(&mut self, template: &Expr, content: Option<&str>, params: &[Param]) {
        let pieces = content.map(|text| pieces(text, params));
        for (key, _) in params {
            let is_found = match &pieces {
                Some(pieces) => {
                    Expr::bool(pieces.iter().any(|piece| matches!(piece, Piece::Hole((found, _)) if found == key)))
                }
                None => {
                    let longer = params.iter().filter(|(other, _)| other != key && other.contains(key));
                    let rest = longer.fold(template.clone(), |text, (other, _)| replace(text, other, Expr::text("\n")));
                    Expr::call(Function::StrContains, [rest, Expr::text(key)])
                }
            };
            self.require(is_found, &format!("{key} in its template"));
        }
    }

    /// Takes the params in the order in which they are searched for.
    pub fn replaced(&mut self, template: Expr, params: &[Param]) -> Expr {
        if let Some(choice) = branches(&template) {
            return self.in_branches(choice, |call, template| call.replaced(template, params));
        }
        match (&template.kind, params) {
            (_, []) => template,
            (ExprKind::Text(text), _) => filled(text, params, |(_, value)| value.clone()),
            (ExprKind::File(file), _) => template_file(file, params).unwrap_or(template),
            (ExprKind::Template(parts), _) if keys_stay_within(parts, "", params) => {
                Expr::template(parts.iter().map(|part| self.replaced(part.clone(), params)))
            }
            (ExprKind::Call(Function::Join, arguments), _) if joins_whole_keys(arguments, params) => {
                template.map_parts(|part| part.map_parts(|item| self.replaced(item, params)))
            }
            (_, [_, _, _, ..]) if !keys_overlap(params) => self.looked_up(template, params),
            _ if params.len() <= MOST_NESTED_KEYS => self.nested(template, params),
            _ => self.lose(
                Code::Limit,
                &format!("has a computed template and more than {MOST_NESTED_KEYS} keys, some of which can overlap"),
                "write the template in place or in a file, or use keys like <name>, which cannot overlap",
            ),
        }
    }

    /// One pass over the text, which takes the keys in the order in which they come.
    fn looked_up(&mut self, template: Expr, params: &[Param]) -> Expr {
        let keys: Vec<_> = params.iter().map(|(key, _)| crate::lowering::pattern::quoted(key)).collect();
        let tokens = find_all(&format!("(?s){}|.", keys.join("|")), template);
        let table = self.share("replacements", Expr::object(params.iter().cloned()));
        joined(self.each("token", tokens, |_, token| Expr::call(Function::Lookup, [table, token.clone(), token])))
    }

    fn nested(&mut self, template: Expr, params: &[Param]) -> Expr {
        match params {
            [] => template,
            [(key, value)] => replace(template, key, value.clone()),
            [(key, value), rest @ ..] => {
                let pieces = Expr::call(Function::Split, [Expr::text(key), template]);
                let pieces = self.each("piece", pieces, |call, piece| call.nested(piece, rest));
                Expr::call(Function::Join, [value.clone(), pieces])
            }
        }
    }
}

fn sort(params: &mut [Param]) {
    params.sort_by_cached_key(|(key, _)| (Reverse(key.chars().count()), key.clone()));
}

/// Params of which an `if` can remove some. An absent key stands for itself, unless that hides it from another key.
fn with_absent_keys(text: &str, params: &Expr) -> Option<Vec<Param>> {
    let entries = optional::entries(params)?;
    let may_be_absent: Vec<_> =
        entries.iter().filter(|(_, entry)| !entry.is_certain()).map(|(key, _)| key.clone()).collect();
    let mut params: Vec<_> = entries.into_iter().map(|(key, entry)| (key.clone(), entry.or(Expr::text(key)))).collect();
    sort(&mut params);
    let hides_nothing = |absent: &String| {
        let others: Vec<_> = params.iter().filter(|(key, _)| key != absent).cloned().collect();
        let other_holes = |params| {
            pieces(text, params).iter().filter(|piece| matches!(piece, Piece::Hole((key, _)) if key != absent)).count()
        };
        other_holes(&params) == other_holes(&others)
    };
    may_be_absent.iter().all(hides_nothing).then_some(params)
}

/// Replaces plain text, which `replace` would take for a pattern if it stands between slashes.
pub(super) fn replace(text: Expr, old: &str, new: Expr) -> Expr {
    if old.len() > 1 && old.starts_with('/') && old.ends_with('/') {
        Expr::call(Function::Join, [new, Expr::call(Function::Split, [Expr::text(old), text])])
    } else {
        Expr::call(Function::Replace, [text, Expr::text(old), new])
    }
}

/// The text of an expression made of literal text and files.
fn content(text: &Expr) -> Option<String> {
    match &text.kind {
        ExprKind::Text(text) => Some(text.clone()),
        ExprKind::File(file) => Some(file.content.clone()),
        ExprKind::Template(parts) => parts.iter().map(content).collect(),
        _ => None,
    }
}

fn pieces<'a>(text: &'a str, params: &'a [Param]) -> Vec<Piece<'a>> {
    params.iter().fold(vec![Piece::Text(text)], |pieces, param| {
        let split = |piece| match piece {
            Piece::Text(text) => {
                text.split(&param.0).flat_map(|text| [Piece::Hole(param), Piece::Text(text)]).skip(1).collect()
            }
            hole @ Piece::Hole(_) => vec![hole],
        };
        pieces.into_iter().flat_map(split).collect()
    })
}

fn filled(text: &str, params: &[Param], mut hole: impl FnMut(&Param) -> Expr) -> Expr {
    Expr::template(pieces(text, params).into_iter().map(|piece| match piece {
        Piece::Text(text) => Expr::text(text),
        Piece::Hole(param) => hole(param),
    }))
}

/// Whether the parts are literal text and files, and joining them brings no further key about.
fn keys_stay_within(parts: &[Expr], delimiter: &str, params: &[Param]) -> bool {
    let Some(texts) = parts.iter().map(content).collect::<Option<Vec<_>>>() else { return false };
    let whole = texts.join(delimiter);
    params
        .iter()
        .all(|(key, _)| whole.matches(key).count() == texts.iter().map(|text| text.matches(key).count()).sum::<usize>())
}

fn joins_whole_keys(arguments: &[Expr], params: &[Param]) -> bool {
    let [delimiter, items] = arguments else { return false };
    delimiter
        .as_text()
        .zip(items.as_list())
        .is_some_and(|(delimiter, items)| keys_stay_within(items, delimiter, params))
}

/// Whether a key can begin inside one that is searched for later, and so take its end away.
fn keys_overlap(params: &[Param]) -> bool {
    params.iter().enumerate().any(|(position, (earlier, _))| {
        params.iter().skip(position + 1).any(|(later, _)| {
            later.char_indices().skip(1).filter_map(|(start, _)| later.get(start..)).any(|end| earlier.starts_with(end))
        })
    })
}

fn template_file(file: &EmbeddedFile, params: &[Param]) -> Option<Expr> {
    let mut holes: Vec<(String, String)> = Vec::new();
    let mut variables: Vec<(String, Expr)> = Vec::new();
    let template = filled(&file.content, params, |(key, value)| {
        let name = holes.iter().find(|(seen, _)| seen == key).map(|(_, name)| name.clone()).unwrap_or_else(|| {
            let name = add_variable(&mut variables, key, value);
            holes.push((key.clone(), name.clone()));
            name
        });
        Expr::bound(&name, Type::Text)
    });
    let path = file.path.clone();
    (!variables.is_empty()).then(|| ExprKind::TemplateFile(Box::new(TemplateFile { path, template, variables })).into())
}

/// Adds a variable of a template file, named after its key, and returns the name.
pub(super) fn add_variable(variables: &mut Vec<(String, Expr)>, key: &str, value: &Expr) -> String {
    let wanted = name_for(key).unwrap_or_else(|| "value".to_owned());
    let candidates = std::iter::once(wanted.clone()).chain((2_usize..).map(|number| format!("{wanted}_{number}")));
    let name = { candidates }.find(|name| variables.iter().all(|(taken, _)| taken != name)).unwrap_or(wanted);
    // The file makes text of a number by itself.
    let value = match &value.kind {
        ExprKind::Template(parts) if parts.len() == 1 => parts.first().unwrap_or(value),
        _ => value,
    };
    variables.push((name.clone(), value.clone()));
    name
}

/// The words of a placeholder as a name: `port` for `<%Port%>`.
pub(super) fn name_for(placeholder: &str) -> Option<String> {
    const RESERVED: [&str; 9] = ["for", "in", "if", "else", "endif", "endfor", "null", "true", "false"];
    let words = placeholder.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("_").to_lowercase();
    (name.starts_with(|first: char| first.is_ascii_alphabetic()) && !RESERVED.contains(&name.as_str())).then_some(name)
}
