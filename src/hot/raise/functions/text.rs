//! Text with holes as `str_replace`, and `join` as `list_join`.

use std::rc::Rc;

use super::Raiser;
use super::facts::{self, Kind, arguments, kind, only_argument};
use crate::model::{EmbeddedFile, Expr, ExprKind, Function as F, HeatFunction as Heat, Reference, TemplateFile, Type};

/// Terraform's mark of a template, which the file no longer is.
const TEMPLATE_EXTENSION: &str = ".tftpl";
/// Lowering's validation that a value of unknown type is text or a number, by its JSON.
const SCALAR_JSON: &str = "^[\"0-9-]";

enum Piece {
    Text(String),
    /// A place in [`Draft::holes`].
    Hole(usize),
}

#[derive(Default)]
struct Draft {
    pieces: Vec<Piece>,
    /// Each value once, with its name.
    holes: Vec<(String, Expr)>,
    has_json: bool,
}

impl Raiser<'_> {
    /// The value as Terraform makes text of it.
    pub fn text(&mut self, value: &Expr) -> Expr {
        if facts::is_text(value) { self.value(value) } else { self.template(std::slice::from_ref(value)) }
    }

    pub fn template(&mut self, parts: &[Expr]) -> Expr {
        let mut draft = Draft::default();
        for part in parts {
            match self.inserted(part, &mut draft) {
                Expr { kind: ExprKind::Text(text), .. } => draft.pieces.push(Piece::Text(text)),
                only if parts.len() == 1 && !draft.has_json && !stands_for_text(part, &only) => return only,
                value => draft.add_hole(&name_of(&value), value),
            }
        }
        draft.finish(Expr::text)
    }

    /// The file stays a file, with a placeholder for each hole.
    pub fn template_file(&mut self, file: &TemplateFile) -> Expr {
        let whole = std::slice::from_ref(&file.template);
        let mut draft = Draft::default();
        for part in if let ExprKind::Template(parts) = &file.template.kind { parts } else { whole } {
            if let Some(text) = part.as_text() {
                draft.pieces.push(Piece::Text(text.to_owned()));
                continue;
            }
            let filled = self.filled(part, &file.variables);
            let value = self.inserted(&filled, &mut draft);
            match part.references().next() {
                Some(Reference::Bound(name)) => draft.add_hole(name, value),
                _ => draft.add_hole(&name_of(&value), value),
            }
        }
        let path = file.path.strip_suffix(TEMPLATE_EXTENSION).unwrap_or(&file.path).to_owned();
        draft.finish(|content| ExprKind::File(Rc::new(EmbeddedFile { path, content })).into())
    }

    /// A value of which `str_replace` makes the text that Terraform makes of the part.
    fn inserted(&mut self, part: &Expr, draft: &mut Draft) -> Expr {
        if let Some(value) = super::expansions::inserted_value(part) {
            draft.has_json |= matches!(kind(&value), Kind::List | Kind::Map | Kind::Unknown);
            return self.value(&value);
        }
        let part = only_argument(F::ToString, part).filter(|number| number.ty() == Type::Number).unwrap_or(part);
        let is_scalar = |check: &Expr| {
            let search = only_argument(F::Can, check).and_then(|call| arguments(F::Regex, call));
            matches!(search, Some([pattern, json]) if pattern.as_text() == Some(SCALAR_JSON) && only_argument(F::JsonEncode, json) == Some(part))
        };
        if !facts::is_text(part)
            && let Some(text) = self.constant(&part.clone().through(F::ToString))
        {
            return text;
        }
        match kind(part) {
            _ if facts::is_text(part) => self.value(without_empty_fallback(part)),
            Kind::Number if facts::keeps_form(part) => self.value(part),
            Kind::Bool => self.value(&facts::choice(part.clone(), Expr::text("true"), Expr::text("false"))),
            _ if self.is_validated(part, is_scalar) => {
                draft.has_json = true;
                self.value(part)
            }
            _ => self.spelled(part).unwrap_or_else(|| self.value(&part.clone().through(F::ToString))),
        }
    }

    pub fn join(&mut self, delimiter: &Expr, lists: &[Expr]) -> Option<Expr> {
        let lists = if let [only] = lists { arguments(F::Concat, only).unwrap_or(lists) } else { lists };
        let function = if lists.len() > 1 { Heat::ListJoin } else { Heat::ListJoinText };
        let is_texts = |list: &Expr| list.as_list().is_some() || facts::has_text_items(list) || is_optional_texts(list);
        let joined = |list: &Expr| {
            let loose = super::expansions::loosely_joined(list).filter(|_| function == Heat::ListJoin);
            loose.or_else(|| Some(without_empty_fallbacks(list).clone()).filter(is_texts))
        };
        let lists: Vec<_> = lists.iter().map(joined).collect::<Option<_>>()?;
        let mut raised = vec![self.text(delimiter)];
        for list in &lists {
            raised.push(match list.as_list() {
                Some(items) => Expr::list(
                    items.iter().map(|item| self.text(without_empty_fallback(item)).commented(item.comments.clone())),
                ),
                None => self.value(list),
            });
        }
        Some(Expr::heat(function, raised))
    }
}

/// Whether `raised` is the part's own value, which is no text yet or may be null.
fn stands_for_text(part: &Expr, raised: &Expr) -> bool {
    let is_spelled =
        matches!(raised.kind, ExprKind::Heat(Heat::Yaql, _)) && !facts::keeps_form(part) || kind(part) == Kind::Bool;
    !is_spelled
        && (part.ty() != Type::Text
            || without_empty_fallback(part) != part
            || super::expansions::inserted_value(part).is_some())
}

/// Heat inserts and joins null as empty text by itself.
fn without_empty_fallback(text: &Expr) -> &Expr {
    match facts::fallback(text) {
        Some((value, fallback)) if fallback.as_text() == Some("") && facts::is_text(value) => value,
        _ => text,
    }
}

fn without_empty_fallbacks(list: &Expr) -> &Expr {
    let only_fills = |each: &&crate::model::For| {
        let item = Expr::bound(&each.item, Type::Any);
        let is_plain = each.key.is_none() && each.filter.is_none() && kind(&each.source) == Kind::List;
        is_plain && *without_empty_fallback(&each.value) == item
    };
    facts::as_loop(list).filter(only_fills).map_or(list, |each| &each.source)
}

fn is_optional_texts(list: &Expr) -> bool {
    matches!(&list.kind, ExprKind::Conditional(_, then, otherwise) if facts::has_text_items(then) && facts::has_text_items(otherwise))
}

/// A word for a raised value, from the first parameter or resource in it.
pub fn name_of(raised: &Expr) -> String {
    let named = |part: &Expr| match &part.kind {
        ExprKind::Heat(Heat::GetParam | Heat::GetAttr | Heat::GetResource, path) => {
            let names: Vec<_> =
                path.iter().filter_map(Expr::as_text).map(|name| name.trim_start_matches("OS::")).collect();
            let last = names.last().filter(|_| names.len() > 1);
            Some(names.first().into_iter().chain(last).copied().collect::<Vec<_>>().join("_"))
        }
        _ => None,
    };
    super::yaql::name(&raised.descendants().find_map(named).unwrap_or_default())
}

impl Draft {
    fn add_hole(&mut self, wanted: &str, value: Expr) {
        let place =
            self.holes.iter().position(|(name, known)| *known == value && name.starts_with(wanted)).unwrap_or_else(
                || {
                    let mut names = std::iter::once(wanted.to_owned())
                        .chain((2_usize..).map(|number| format!("{wanted}_{number}")));
                    let name = names.find(|name| self.holes.iter().all(|(taken, _)| taken != name)).unwrap_or_default();
                    self.holes.push((name, value.uncommented()));
                    self.holes.len() - 1
                },
            );
        self.pieces.push(Piece::Hole(place));
    }

    /// Takes the first style of placeholder that stands nowhere else in the text.
    fn finish(self, template: impl FnOnce(String) -> Expr) -> Expr {
        let styles = [("$", String::new()), ("${", "}".to_owned()), ("<", ">".to_owned())];
        let numbered = (1_usize..).map(|number| ("${", format!("#{number}}}")));
        let spelled = styles.into_iter().chain(numbered).find_map(|(open, close)| self.spelled(open, &close));
        let (text, keys) = spelled.unwrap_or_default();
        if keys.is_empty() {
            return template(text);
        }
        let function = if self.has_json { Heat::StrReplace } else { Heat::StrReplaceScalars };
        Expr::heat(
            function,
            [template(text), Expr::object(keys.into_iter().zip(self.holes.into_iter().map(|(_, value)| value)))],
        )
    }

    /// The text and its keys, if Heat would find each key in its holes alone.
    fn spelled(&self, open: &str, close: &str) -> Option<(String, Vec<String>)> {
        let keys: Vec<_> = self.holes.iter().map(|(name, _)| format!("{open}{name}{close}")).collect();
        let (mut text, mut starts) = (String::new(), Vec::new());
        for piece in &self.pieces {
            match piece {
                Piece::Text(plain) => text += plain,
                Piece::Hole(place) => {
                    starts.push((text.len(), keys.get(*place)?.len()));
                    text += keys.get(*place)?;
                }
            }
        }
        let runs_on = |(start, length): &(usize, usize)| {
            close.is_empty()
                && text
                    .get(start + length..)
                    .is_some_and(|rest| rest.starts_with(|next: char| next.is_alphanumeric() || next == '_'))
        };
        let is_hole = |(found, _): (usize, &str)| starts.binary_search_by_key(&found, |(start, _)| *start).is_ok();
        let is_clear =
            !starts.iter().any(runs_on) && keys.iter().all(|key| text.match_indices(key.as_str()).all(is_hole));
        is_clear.then_some((text, keys))
    }
}
