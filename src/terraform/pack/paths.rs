//! Finds the paths in a module's expressions, takes what they may reach, and keeps them leading to it.

use super::cargo::Cargo;
use super::place;
use crate::diagnostics::Span;
use crate::model::{BodyItem, Expr, ExprKind, Folder, Function, Home, Item, Mode, Module, Reference, Value};
use crate::terraform::names;

/// What ends a path inside a command.
const SEPARATORS: &[char] = &[' ', '\t', '\n', '\r', '"', '\'', ';', ',', '=', '(', ')', '|', '&', '<', '>', '@'];

/// What a piece of text is known to be.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    /// A path that is read.
    Path,
    /// A command that runs where Terraform does.
    Command,
    Unknown,
}

struct Follower<'a, 'b> {
    home: &'a Home,
    cargo: &'a mut Cargo<'b>,
    /// The places of the arguments whose use is known. `None` is a path that is written, so what is there now stays.
    uses: Vec<(Span, Option<Use>)>,
}

pub fn follow(module: &mut Module, home: &Home, cargo: &mut Cargo) {
    for input in &module.inputs {
        input.default.iter().for_each(|default| follow_value(default, input.default_span, home, cargo));
    }
    let mut follower = Follower { home, cargo, uses: known_uses(module) };
    for expr in module.expressions_mut() {
        let known = follower.uses.iter().find(|(span, _)| *span == expr.span).map(|(_, known)| *known);
        if let Some(known) = known.unwrap_or(Some(Use::Unknown)) {
            follower.visit(expr, known);
        }
    }
    for check in module.inputs.iter_mut().flat_map(|input| &mut input.validations) {
        check.expressions_mut().into_iter().for_each(|expr| follower.visit(expr, Use::Unknown));
    }
}

pub fn follow_value(value: &Value, span: Span, home: &Home, cargo: &mut Cargo) {
    let mut follower = Follower { home, cargo, uses: Vec::new() };
    Expr::from(value.clone()).descendants().filter_map(Expr::as_text).for_each(|text| follower.mention(text, span));
}

fn known_uses(module: &Module) -> Vec<(Span, Option<Use>)> {
    let mut uses = Vec::new();
    for item in &module.items {
        let Item::Resource(resource) = item else { continue };
        let is_writer = resource.address.mode == Mode::Managed && resource.address.type_name.starts_with("local_");
        let provisioners =
            resource.provisioners.iter().map(|provisioner| (provisioner.kind.as_str(), &provisioner.body));
        for (owner, body) in provisioners.chain([(resource.address.type_name.as_str(), &resource.body)]) {
            for item in &body.0 {
                let BodyItem::Argument(argument) = item else { continue };
                let known = match (owner, argument.name.as_str()) {
                    (_, "filename") if is_writer => None,
                    ("archive_file", "output_path") => None,
                    ("file", "source")
                    | ("remote-exec", "script" | "scripts")
                    | ("local_file" | "local_sensitive_file", "filename" | "source")
                    | ("archive_file" | "template_dir", "source_dir" | "source_file") => Some(Use::Path),
                    ("local-exec", "command") => Some(Use::Command),
                    _ => continue,
                };
                uses.push((argument.value.span, known));
            }
        }
    }
    uses
}

impl Follower<'_, '_> {
    fn visit(&mut self, expr: &mut Expr, known: Use) {
        let span = expr.span;
        match &mut expr.kind {
            ExprKind::File(file) => {
                expr.kind = ExprKind::Call(Function::File, vec![self.embedded(&file.path.clone(), span)])
            }
            ExprKind::TemplateFile(file) => {
                self.visit(&mut file.template, Use::Unknown);
                file.variables.iter_mut().for_each(|(_, value)| self.visit(value, Use::Unknown));
                let variables = Expr::object(std::mem::take(&mut file.variables));
                expr.kind = ExprKind::Call(Function::TemplateFile, vec![self.embedded(&file.path, span), variables]);
            }
            ExprKind::Call(Function::FileSet, arguments) => self.file_set(arguments),
            ExprKind::Call(function, arguments) => {
                let passes_on = matches!(function, Function::PathExpand | Function::AbsPath);
                let first = if function.reads_files() {
                    Use::Path
                } else if passes_on {
                    known
                } else {
                    Use::Unknown
                };
                self.cargo.reads_anywhere |= known == Use::Path && !passes_on;
                for (argument, known) in
                    arguments.iter_mut().zip([first].into_iter().chain(std::iter::repeat(Use::Unknown)))
                {
                    self.visit(argument, known);
                }
            }
            ExprKind::List(items) => items.iter_mut().for_each(|item| self.visit(item, known)),
            ExprKind::Conditional(test, then, otherwise) => {
                self.visit(test, Use::Unknown);
                [then, otherwise].into_iter().for_each(|branch| self.visit(branch, known));
            }
            ExprKind::Text(text) if known == Use::Path => {
                *text = self.reach(".", text, None, span).unwrap_or_else(|| text.clone())
            }
            ExprKind::Text(text) if known == Use::Command => {
                text.split(SEPARATORS).for_each(|word| self.mention(word, span))
            }
            ExprKind::Text(text) => self.mention(text, span),
            ExprKind::Template(parts) => self.template(parts, known, span),
            ExprKind::Reference(Reference::Path(Folder::Module)) => drop(self.cargo.take(&self.home.path, span)),
            _ => {
                self.cargo.reads_anywhere |= known == Use::Path;
                expr.parts_mut().into_iter().for_each(|part| self.visit(part, Use::Unknown));
            }
        }
    }

    fn embedded(&mut self, path: &str, span: Span) -> Expr {
        self.cargo.take(path, span);
        let (path, from_module) = (place(path), names::relative(&place(&self.home.path), &place(path)));
        let (start, rest) =
            if from_module.starts_with("../") { (Folder::Root, path) } else { (Folder::Module, from_module) };
        ExprKind::Template(vec![Reference::Path(start).into(), Expr::text(format!("/{rest}"))]).into()
    }

    /// The folder that `path.*` stands for.
    fn anchor(&self, expr: &Expr) -> Option<String> {
        let Some(Reference::Path(folder)) = expr.as_reference() else { return None };
        Some(if *folder == Folder::Module { self.home.path.clone() } else { ".".to_owned() })
    }

    fn file_set(&mut self, arguments: &mut [Expr]) {
        let [folder, pattern] = arguments else { return };
        let wild = ['*', '?', '[', ']', '{', '}'];
        match (self.anchor(folder), pattern.as_text()) {
            (Some(anchor), Some(text)) => {
                let (start, end) =
                    (text.split(wild).next().unwrap_or_default(), text.rsplit(wild).next().unwrap_or_default());
                if self.reach(&anchor, start, Some(end), pattern.span).is_some() {
                    self.cargo.reads_anywhere = true;
                    self.cargo.stranded.push(pattern.span);
                }
            }
            (Some(anchor), None) => drop(self.cargo.take(&anchor, folder.span)),
            (None, _) => self.visit(folder, Use::Path),
        }
        self.visit(pattern, Use::Unknown);
    }

    fn template(&mut self, parts: &mut [Expr], known: Use, span: Span) {
        let ending = parts.last().and_then(Expr::as_text).filter(|_| known == Use::Path).unwrap_or_default().to_owned();
        let count = parts.len();
        let mut anchor = None;
        for (position, part) in parts.iter_mut().enumerate() {
            let before = std::mem::replace(&mut anchor, self.anchor(part));
            let starts_the_path = position == 0 && known == Use::Path;
            let goes_on = position + 1 < count;
            match (&mut part.kind, before) {
                (ExprKind::Text(text), Some(before)) if text.starts_with('/') => {
                    let length = text.find(SEPARATORS).filter(|_| known != Use::Path).unwrap_or(text.len());
                    let end = (goes_on && length == text.len()).then_some(ending.as_str());
                    if let Some(moved) = self.reach(&before, text.get(1..length).unwrap_or_default(), end, span) {
                        text.replace_range(1..length, &moved);
                    }
                }
                (ExprKind::Text(text), _) if starts_the_path => {
                    *text = self.reach(".", text, Some(&ending), span).unwrap_or_else(|| text.clone());
                }
                _ if anchor.is_some() => {}
                _ if starts_the_path => {
                    self.cargo.reads_anywhere = true;
                    if !ending.is_empty() {
                        self.cargo.take_matching(".", "", &ending, span);
                    }
                }
                _ => {}
            }
            if anchor.is_none() {
                self.visit(part, if known == Use::Command { known } else { Use::Unknown });
            }
        }
    }

    /// Takes what `written` names from `anchor`. With an `end`, it is only the start of a path. Gives what must stand
    /// in its place, if that has changed.
    fn reach(&mut self, anchor: &str, written: &str, end: Option<&str>, span: Span) -> Option<String> {
        if !names::is_relative(written) {
            return None;
        }
        let wild = written.find('*').map(|place| written.split_at(place).0);
        let (fixed, is_there) = match (wild, end) {
            (None, None) => {
                (written.trim_end_matches('/'), self.cargo.take(&names::clean(&format!("{anchor}/{written}")), span))
            }
            _ => {
                let start = wild.unwrap_or(written);
                let (folder, name) = start.rsplit_once('/').unwrap_or(("", start));
                (
                    folder,
                    self.cargo.take_matching(
                        &names::clean(&format!("{anchor}/{folder}")),
                        name,
                        end.unwrap_or_default(),
                        span,
                    ),
                )
            }
        };
        let target = place(&names::clean(&format!("{anchor}/{fixed}")));
        let has_moved = names::clean(&format!("{}/{fixed}", place(anchor))) != target;
        (is_there && has_moved)
            .then(|| names::relative(&place(anchor), &target) + written.get(fixed.len()..).unwrap_or_default())
    }

    /// Text that names a file by chance only costs a copy.
    fn mention(&mut self, text: &str, span: Span) {
        if text.is_empty() || text.contains('\n') || !names::is_relative(text) {
            return;
        }
        for anchor in [".", &self.home.path] {
            let path = names::clean(&format!("{anchor}/{text}"));
            if names::clean(&format!("{}/{text}", place(anchor))) == place(&path) {
                self.cargo.take_if_there(&path, span);
            } else if self.cargo.is_file(&path) {
                self.cargo.strand(path, span);
            }
        }
    }
}
