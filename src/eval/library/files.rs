//! The functions on paths and files. Paths are those of Unix, and the scope does the reading.

use std::rc::Rc;

use globset::GlobBuilder;

use super::Call;
use crate::eval::convert::operand;
use crate::eval::stop::{Outcome, Stop};
use crate::eval::value::{Entries, Val};
use crate::eval::{Answer, limits, operators};
use crate::model::{Expr, Function, Type};

impl Call<'_> {
    /// A scope's failure may quote the first argument, so it is dropped if that is sensitive.
    pub(super) fn answer<T>(&self, answer: Answer<T>) -> Outcome<T> {
        match answer {
            Err(_) if self.get(0)?.is_sensitive() => {
                Err(Stop::fault("cannot read what a sensitive value gives it", "try without `sensitive` to see why")
                    .at(0))
            }
            answer => answer.map_err(Stop::Failed)?.ok_or(Stop::Unknown),
        }
    }

    pub(super) fn bytes(&self) -> Outcome<Vec<u8>> {
        self.answer(self.scope.read_file(self.text(0)?, self.span))
    }

    fn content(&self) -> Outcome<String> {
        String::from_utf8(self.bytes()?).map_err(|_| Stop::fault("reads a file that is not UTF-8", "use `filebase64`"))
    }

    pub(super) fn file(&self) -> Outcome<Val> {
        self.content().map(Val::text)
    }

    /// The template of `templatefile` or `templatestring`, with its variables.
    pub fn template(&self) -> Outcome<(Rc<Expr>, Entries)> {
        self.check_kinds()?;
        let source = operand(self.get(0)?, &Type::Text).map_err(|why| Stop::from(why).at(0))?;
        let source = source.as_text().ok_or(Stop::Unknown)?;
        let template = self.answer(match self.function {
            Function::TemplateFile => self.scope.template(&self.content()?, Some(source), self.span),
            _ => self.scope.template(source, None, self.span),
        })?;
        let variable = |(name, value): (Val, Val)| match name.as_text().unwrap_or_default() {
            name if hcl_edit::Ident::try_new(name).is_ok() => Ok((name.to_owned(), value)),
            name => {
                Err(Stop::blaming(name, "gets a variable whose name is not valid", "use letters, digits and `_`").at(1))
            }
        };
        Ok((template, operators::elements(self.get(1)?)?.into_iter().map(variable).collect::<Outcome<_>>()?))
    }

    pub(super) fn file_set(&self) -> Outcome<Val> {
        let pattern = clean(self.text(1)?.trim_start_matches('/'));
        // Only the folder that the pattern spells out is searched, and it may be one above.
        let plain = pattern.split(['*', '?', '[', '{', '\\']).next().unwrap_or_default();
        let (start, wild) = pattern.split_at(plain.rfind('/').map_or(0, |slash| slash + 1));
        let glob = GlobBuilder::new(wild).literal_separator(true).backslash_escape(true).empty_alternates(true).build();
        let broken = |_| Stop::fault("gets a pattern that is not valid", "close each bracket and brace").at(1);
        let matcher = glob.map_err(broken)?.compile_matcher();
        let folder = clean(&format!("{}/{start}", clean(self.text(0)?)));
        let names = self.answer(self.scope.files_under(&folder, self.span))?;
        limits::allow(names.len() * limits::ITEM_SIZE)?;
        let names = names.iter().filter(|name| matcher.is_match(name));
        Ok(Val::set(Type::Text, names.map(|name| Val::text(format!("{start}{name}")))))
    }

    pub(super) fn absolute_path(&self) -> Outcome<Val> {
        let path = self.text(0)?;
        let start =
            if path.starts_with('/') { String::new() } else { self.scope.working_folder().ok_or(Stop::Unknown)? };
        Ok(Val::text(clean(&format!("{start}/{path}"))))
    }

    pub(super) fn expand_home(&self) -> Outcome<Val> {
        let path = self.text(0)?;
        match path.strip_prefix('~') {
            None => Ok(Val::text(path)),
            Some(rest) if rest.is_empty() || rest.starts_with(['/', '\\']) => {
                Ok(Val::text(clean(&format!("{}/{rest}", self.scope.home_folder().ok_or(Stop::Unknown)?))))
            }
            Some(_) => Err(Stop::fault("cannot find another user's home folder", "write the path out").at(0)),
        }
    }
}

/// The shortest path that reads the same, whatever the disk holds.
fn clean(path: &str) -> String {
    let (root, mut names) = (if path.starts_with('/') { "/" } else { "" }, Vec::new());
    for name in path.split('/').filter(|name| !matches!(*name, "" | ".")) {
        let is_spent = name == ".." && (names.pop_if(|last| *last != "..").is_some() || !root.is_empty());
        if !is_spent {
            names.push(name);
        }
    }
    if root.is_empty() && names.is_empty() { ".".to_owned() } else { root.to_owned() + &names.join("/") }
}

pub fn base_name(path: &str) -> &str {
    path.rsplit('/').find(|name| !name.is_empty()).unwrap_or(if path.is_empty() { "." } else { "/" })
}

pub fn folder_name(path: &str) -> String {
    clean(path.trim_end_matches(|last| last != '/'))
}
