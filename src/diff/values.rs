//! Brings values to the form in which they are compared.

use base64::Engine;
use sha2::{Digest, Sha256};

use super::Side;
use super::forest::{Forest, Head, Id};
use crate::catalog::{self, Equivalence};
use crate::diagnostics::{Sources, Span};
use crate::eval::digest;
use crate::eval::{Data, Op, Scope, Term, Val};
use crate::maps::{HashMap, HashSet};
use crate::model::{Expr, Function, Type};
use crate::yaml;

const CLOUD_CONFIG: &str = "#cloud-config";
/// The arguments that name a file or a folder whose content is sent, by type. A provisioner's have none.
const SENT_FILES: [(&str, &str); 13] = [
    ("", "provisioner.file.source"),
    ("", "provisioner.remote-exec.script"),
    ("", "provisioner.remote-exec.scripts"),
    ("archive_file", "source_dir"),
    ("archive_file", "source_file"),
    ("aws_lambda_function", "filename"),
    ("aws_s3_object", "source"),
    ("huaweicloud_obs_bucket_object", "source"),
    ("local_file", "source"),
    ("local_sensitive_file", "source"),
    ("openstack_images_image_v2", "local_file_path"),
    ("openstack_objectstorage_object_v1", "source"),
    ("template_dir", "source_dir"),
];

pub struct Values<'a> {
    pub side: Side,
    pub forest: &'a mut Forest,
    outside: &'a dyn Scope,
    /// By address: a link for what is built, and the question itself for a look-up.
    pub roots: HashMap<String, Id>,
    /// Terms share their parts, so each is converted once. Holding the value keeps its address in use.
    terms: HashMap<*const Term, (Val, Id)>,
}

/// Where a value stands in a resource, which decides what may be ignored in it.
#[derive(Clone, Copy)]
pub struct Position<'a> {
    pub type_name: &'a str,
    pub facts: Option<&'static Equivalence>,
    /// Without indexes, such as `network.port`.
    pub path: &'a str,
}

impl<'a> Values<'a> {
    pub fn new(side: Side, forest: &'a mut Forest, outside: &'a dyn Scope) -> Self {
        Self { side, forest, outside, roots: HashMap::default(), terms: HashMap::default() }
    }

    /// A value that a provider takes, and converts to the type of its argument.
    pub fn setting(&mut self, value: &Val, position: Position) -> Id {
        let id = match value.data() {
            Data::Text(_) | Data::Unknown(_) if position.is_sent_file() && !is_shared_path(value) => self.sent(value),
            Data::Bool(_) | Data::Number(_) => self.forest.leaf(Head::Text(value.unmarked().to_string())),
            Data::Text(text) if position.is_user_data() => self.user_data(text, position),
            Data::Sequence(items) => {
                let mut parts: Vec<_> = items.iter().map(|item| self.setting(item, position)).collect();
                let is_set = position.facts.is_some_and(|facts| facts.sets.contains(&position.path));
                let mut seen = HashSet::default();
                parts.retain(|part| !is_set || seen.insert(*part));
                self.forest.add(if is_set { Head::Set } else { Head::List }, parts)
            }
            Data::Mapping(entries) => {
                let entry = |(key, value): (&String, &Val)| {
                    let path = format!("{}.{key}", position.path);
                    let position = Position { path: &path, ..position };
                    (!position.is_implied(value)).then(|| (key.clone(), self.setting(value, position)))
                };
                let entries = entries.iter().filter_map(entry).collect();
                self.forest.map(entries)
            }
            _ => {
                let exact = self.exact(value);
                return self.forest.unconverted(exact);
            }
        };
        self.marked(id, value)
    }

    /// What is at a path under the stack's folder counts, and not its name.
    fn sent(&mut self, path: &Val) -> Id {
        let content = path.as_text().and_then(|path| self.content(path).or_else(|| self.folder(path)));
        match content {
            Some(content) => self.forest.add(Head::Operation("content".to_owned()), vec![content]),
            None => self.forest.leaf(Head::Opaque(self.side, digest(path))),
        }
    }

    fn content(&mut self, path: &str) -> Option<Id> {
        let head = match String::from_utf8(self.outside.read_file(path, Span::NONE).ok()??) {
            Ok(text) => Head::Text(text),
            Err(other) => Head::Name(format!("sha256:{}", hex::encode(Sha256::digest(other.as_bytes())))),
        };
        Some(self.forest.leaf(head))
    }

    /// Without a final `/`, the folder itself is sent, so its name counts.
    fn folder(&mut self, path: &str) -> Option<Id> {
        let names = self.outside.files_under(path, Span::NONE).ok()?.filter(|names| !names.is_empty())?;
        let own = path.rsplit('/').next()?;
        let entry = |name| Some((format!("{own}/{name}"), self.content(&format!("{path}/{name}"))?));
        let entries = names.iter().map(entry).collect::<Option<_>>()?;
        Some(self.forest.map(entries))
    }

    /// The provider decodes what is base64, and cloud-init reads a cloud-config as data.
    fn user_data(&mut self, text: &str, position: Position) -> Id {
        let bytes = base64::engine::general_purpose::STANDARD.decode(text).ok();
        let decoded = bytes
            .filter(|_| [catalog::nova::SERVER, "huaweicloud_compute_instance"].contains(&position.type_name))
            .map(String::from_utf8);
        let text = decoded.as_ref().and_then(|decoded| decoded.as_deref().ok()).unwrap_or(text);
        let file = Sources::default().add(String::new(), String::new());
        let is_config = text.lines().next().is_some_and(|first| first.trim_end() == CLOUD_CONFIG);
        match is_config.then(|| yaml::parse_yaml(text, file)) {
            Some(Ok(tree)) => {
                let data = self.exact(&tree.root.to_value().into());
                self.forest.add(Head::Operation("cloud_config".to_owned()), vec![data])
            }
            _ => self.forest.leaf(Head::Text(text.to_owned())),
        }
    }

    fn marked(&mut self, id: Id, value: &Val) -> Id {
        if value.is_sensitive() { self.forest.add(Head::Secret, vec![id]) } else { id }
    }

    /// A value whose types and order count.
    pub fn exact(&mut self, value: &Val) -> Id {
        let id = match value.data() {
            Data::Null(_) => self.forest.leaf(Head::Null),
            Data::Bool(_) | Data::Number(_) => self.forest.leaf(Head::Literal(value.unmarked().to_string())),
            Data::Text(text) => self.forest.leaf(Head::Text(text.to_string())),
            Data::Sequence(items) => {
                let parts = self.all(items);
                self.forest.add(if value.is_set() { Head::Set } else { Head::List }, parts)
            }
            Data::Mapping(entries) => {
                let entries = entries.iter().map(|(key, value)| (key.clone(), self.exact(value))).collect();
                self.forest.map(entries)
            }
            Data::Unknown(term) => match self.terms.get(&std::ptr::from_ref(&**term)) {
                Some((_, id)) => *id,
                None => {
                    let id = self.term(term);
                    self.terms.insert(std::ptr::from_ref(&**term), (value.clone(), id));
                    id
                }
            },
        };
        self.marked(id, value)
    }

    fn all(&mut self, values: &[Val]) -> Vec<Id> {
        values.iter().map(|value| self.exact(value)).collect()
    }

    fn term(&mut self, term: &Term) -> Id {
        let head = match (term.op(), term.operands()) {
            (Op::Root(name), _) => match self.roots.get(&**name) {
                Some(id) => return *id,
                None => Head::Name(name.to_string()),
            },
            (Op::Opaque(number), _) => Head::Opaque(self.side, *number),
            (Op::Index, [base, key]) => match key.as_text().filter(|_| !key.is_sensitive()) {
                Some(name) => {
                    let base = self.exact(base);
                    return self.attribute(base, name);
                }
                None => Head::Index,
            },
            (Op::Call(function), [path, ..]) if function.reads_files() && !is_shared_path(path) => {
                Head::Opaque(self.side, digest(path))
            }
            // Each call gives another value, and a term does not tell which call it stems from.
            (Op::Call(Function::Uuid | Function::Bcrypt), _) => Head::Opaque(self.side, 0),
            (Op::Template, parts) => {
                let parts = self.all(parts);
                return self.forest.template(&parts);
            }
            (Op::Call(function), operands) => {
                let operands = self.all(operands);
                return self.forest.call(*function, operands);
            }
            (Op::Variable { .. } | Op::Failure, _) => Head::Name(term.to_string()),
            (op, _) => Head::Operation(operation_name(op)),
        };
        let parts = self.all(term.operands());
        self.forest.add(head, parts)
    }

    /// One output of an unknown number of modules depends on none of the others.
    fn attribute(&mut self, base: Id, name: &str) -> Id {
        let picked = self.forest.node(base).clone();
        if let (Head::Index, &[all, key]) = (&picked.head, picked.parts.as_slice()) {
            let mut each = self.forest.node(all).clone();
            if matches!(&each.head, Head::Operation(name) if name.starts_with("for"))
                && let Some(value) = each.parts.get_mut(2)
                && let Some(part) = self.forest.entry(*value, name)
            {
                *value = part;
                let narrowed = self.forest.add(each.head, each.parts);
                return self.forest.add(Head::Index, vec![narrowed, key]);
            }
        }
        self.forest.add(Head::Attribute(name.to_owned()), vec![base])
    }
}

impl Position<'_> {
    fn is_sent_file(self) -> bool {
        SENT_FILES.iter().any(|(owner, path)| *path == self.path && (owner.is_empty() || *owner == self.type_name))
    }

    fn is_user_data(self) -> bool {
        self.path == "user_data" || self.type_name.ends_with("cloudinit_config") && self.path == "part.content"
    }

    /// Whether leaving the value out would mean the same.
    pub fn is_implied(self, value: &Val) -> bool {
        let as_text = |value: &Val| crate::eval::convert(value, &Type::Text).ok();
        let default = self.facts.and_then(|facts| facts.defaults.iter().find(|(path, _)| *path == self.path));
        let default = default.and_then(|(_, default)| as_text(&Expr::from(*default).literal()?.into()));
        let is_empty = value.as_text() == Some("")
            || value.as_items().is_some_and(<[Val]>::is_empty)
            || value.as_entries().is_some_and(|entries| entries.is_empty());
        value.is_null()
            || default.is_some_and(|default| as_text(value) == Some(default))
            || is_empty && !self.path.contains('.') && catalog::ignores_empty_values(self.type_name)
    }
}

fn operation_name(op: &Op) -> String {
    match op {
        Op::SpreadCall(function) => format!("{}...", function.name()),
        Op::ProviderCall(name) => name.to_string(),
        Op::Unary(op) => format!("{op:?}"),
        Op::Binary(op) => format!("{op:?}"),
        Op::For { binder, grouped } => format!("for{binder}{}", if *grouped { "..." } else { "" }),
        _ => format!("{op:?}"),
    }
}

/// Whether the path names one file for both stacks. One that starts at a stack's own folder does not.
fn is_shared_path(path: &Val) -> bool {
    let Some(term) = path.as_term() else { return path.as_text().is_some_and(|path| path.starts_with(['/', '~'])) };
    match (term.op(), term.operands()) {
        (Op::Root(name), _) => name.starts_with("var."),
        (Op::Template | Op::Index | Op::Call(Function::PathExpand), [start, ..]) => is_shared_path(start),
        _ => false,
    }
}
