//! Fills a placeholder in all text inside a value, as `repeat` and groups do after the functions in it ran.

use super::call::Call;
use super::choice::branches;
use super::kind::{Kind, unless_null};
use super::replace::{add_variable, replace};
use crate::diagnostics::Code;
use crate::eval::python;
use crate::model::{Entry, Expr, ExprKind, For, Function, Reference, TemplateFile, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    Values,
    KeysAndValues,
}

pub(super) struct Placeholder<'a> {
    pub text: &'a str,
    pub replacement: &'a Expr,
    pub reach: Reach,
}

impl Placeholder<'_> {
    fn is_in(&self, value: &Value, reach: Reach) -> bool {
        match value {
            Value::Text(text) => text.contains(self.text),
            Value::List(items) => items.iter().any(|item| self.is_in(item, reach)),
            Value::Map(entries) => entries.iter().any(|(key, value)| {
                reach == Reach::KeysAndValues && key.contains(self.text) || self.is_in(value, reach)
            }),
            _ => false,
        }
    }

    fn is_written_in(&self, expr: &Expr) -> bool {
        expr.descendants().any(|part| match &part.kind {
            ExprKind::Text(text) => text.contains(self.text),
            ExprKind::File(file) => file.content.contains(self.text),
            ExprKind::TemplateFile(file) => self.is_written_in(&file.template),
            _ => false,
        })
    }

    /// Whether JSON can hold the placeholder only inside its strings.
    fn is_unlike_json(&self) -> bool {
        self.text.len() > "false".len() && self.text.contains(char::is_alphabetic)
            || self.text.contains(['%', '$', '@', '<', '_', '#'])
    }
}

impl Call<'_> {
    /// `carriers` are the `for` variables whose items can hold the placeholder.
    pub fn fill(&mut self, value: Expr, placeholder: &Placeholder, carriers: &[Reference]) -> Expr {
        if placeholder.text.is_empty() {
            return self.lose(Code::UnsupportedValue, "has an empty placeholder", "give it a name, such as %index%");
        }
        if matches!(value.ty().non_null(), Type::Id | Type::Config | Type::Number | Type::Bool | Type::Null) {
            return value;
        }
        let (span, comments) = (value.span, value.comments.clone());
        if let Some(choice) = branches(&value) {
            let filled = self.in_branches(choice, |call, branch| call.fill(branch, placeholder, carriers));
            return filled.at(span).commented(comments);
        }
        let mut inner = |part| self.fill(part, placeholder, carriers);
        let filled = match value.kind {
            ExprKind::Text(_) | ExprKind::File(_) => {
                self.replaced(value, &[(placeholder.text.to_owned(), placeholder.replacement.clone())])
            }
            ExprKind::Template(_) => value.map_parts(inner).simplified(),
            ExprKind::List(_) | ExprKind::Call(Function::Concat | Function::Merge | Function::Join, _) => {
                value.map_parts(inner)
            }
            ExprKind::Map(entries) => {
                let entry = |Entry { key, value }| Entry {
                    key: if placeholder.reach == Reach::KeysAndValues { inner(key) } else { key },
                    value: inner(value),
                };
                ExprKind::Map(entries.into_iter().map(entry).collect()).into()
            }
            ExprKind::Heat(function, mut arguments) => {
                // An `if` that its collection has yet to settle.
                let last = arguments.pop().map(inner);
                ExprKind::Heat(function, arguments.into_iter().chain(last).collect()).into()
            }
            ExprKind::TemplateFile(_) => self.fill_file(value, placeholder, carriers),
            ExprKind::For(each) => Expr { declared: value.declared, ..self.fill_for(*each, placeholder, carriers) },
            ExprKind::Gap => value,
            _ if self.can_hold(&value, placeholder, carriers) => self.fill_computed(value, placeholder),
            _ => value,
        };
        filled.at(span).commented(comments)
    }

    fn fill_file(&mut self, file: Expr, placeholder: &Placeholder, carriers: &[Reference]) -> Expr {
        let mut file = file.map_parts(|variable| self.fill(variable, placeholder, carriers));
        if let ExprKind::TemplateFile(inner) = &mut file.kind
            && placeholder.is_written_in(&inner.template)
        {
            let TemplateFile { template, variables, .. } = &mut **inner;
            let name = add_variable(variables, placeholder.text, placeholder.replacement);
            let hole = [(placeholder.text.to_owned(), Expr::bound(&name, Type::Text))];
            let fill = |part: Expr| if part.as_text().is_some() { self.replaced(part, &hole) } else { part };
            *template = template.clone().map_parts(fill).simplified();
        }
        file
    }

    fn fill_for(&mut self, mut each: For, placeholder: &Placeholder, carriers: &[Reference]) -> Expr {
        let mut carriers = carriers.to_vec();
        if self.can_hold(&each.source, placeholder, &carriers) {
            carriers.extend(each.index.iter().chain([&each.item]).cloned().map(Reference::Bound));
        }
        each.value = self.fill(each.value, placeholder, &carriers);
        if placeholder.reach == Reach::KeysAndValues {
            each.key = each.key.map(|key| self.fill(key, placeholder, &carriers));
        }
        each.into()
    }

    pub fn can_hold(&self, value: &Expr, placeholder: &Placeholder, carriers: &[Reference]) -> bool {
        if carriers.iter().any(|carrier| value.mentions(carrier)) {
            return true;
        }
        if self.known(value).iter().any(|known| placeholder.is_in(known, placeholder.reach)) {
            return true;
        }
        // A key that holds the placeholder is looked up before it is filled in, and does not come out.
        let source = looked_into(value);
        let is_hidden_in_local = |part: &Expr| {
            matches!(part.as_reference(), Some(Reference::Local(_)))
                && !matches!(part.ty().non_null(), Type::Id | Type::Config | Type::Number | Type::Bool)
                && !self.context.known_values(part).iter().all(Value::is_known)
        };
        placeholder.is_written_in(source) || source.descendants().any(is_hidden_in_local)
    }

    fn fill_computed(&mut self, value: Expr, placeholder: &Placeholder) -> Expr {
        let ty = value.ty();
        let is_in_keys = |known: &Value| {
            let json = python::json(known);
            json.split("\": ").filter_map(|before| before.rsplit('"').next()).any(|key| key.contains(placeholder.text))
        };
        let keys_are_safe = placeholder.reach == Reach::KeysAndValues || !self.known(&value).iter().any(is_in_keys);
        match Kind::of(&ty) {
            Some(Kind::Text) => unless_null(value, Expr::null(), |text| {
                replace(text, placeholder.text, placeholder.replacement.clone())
            }),
            Some(Kind::Number | Kind::Bool) => value,
            Some(Kind::List) if ty.item().non_null().is_text() => unless_null(value, Expr::null(), |list| {
                self.each("item", list, |call, item| call.fill_computed(item, placeholder))
            }),
            _ if keys_are_safe && placeholder.is_unlike_json() => {
                let old = inside_json(Expr::text(placeholder.text));
                let new = inside_json(placeholder.replacement.clone());
                let json = Expr::call(Function::Replace, [value.through(Function::JsonEncode), old, new]);
                json.through(Function::JsonDecode).typed(ty)
            }
            _ => self.lose(
                Code::UnsupportedValue,
                &format!(
                    "replaces {} inside a computed list or map, where it cannot be told from the rest",
                    placeholder.text
                ),
                "write the list or the map in place",
            ),
        }
    }
}

/// The collection that a path starts from.
fn looked_into(value: &Expr) -> &Expr {
    match &value.kind {
        ExprKind::Attribute(base, _) | ExprKind::Index(base, _) => looked_into(base),
        ExprKind::Call(Function::Try, attempts)
            if attempts.last().is_some_and(|miss| miss.is_null() || miss.as_text() == Some("")) =>
        {
            attempts.first().map_or(value, looked_into)
        }
        _ => value,
    }
}

/// Text as `jsonencode` writes it between the quotes.
fn inside_json(text: Expr) -> Expr {
    let is_plain = |part: &Expr| match part.as_text() {
        Some(text) => text.chars().all(|letter| letter.is_ascii_graphic() && !"\"\\<>&".contains(letter)),
        None => matches!(part.ty(), Type::Number | Type::Id),
    };
    if is_plain(&text) || matches!(&text.kind, ExprKind::Template(parts) if parts.iter().all(is_plain)) {
        return text;
    }
    Expr::call(Function::Replace, [text.through(Function::JsonEncode), Expr::text("/^\"|\"$/"), Expr::text("")])
}
