//! Expression trees.

use std::rc::Rc;

use super::{Address, Function, HeatFunction, Number, Type, Value};
use crate::diagnostics::Span;

/// Lines of comment, without their `#` and the one space after it. Every expression has room for them and few have any,
/// so they take one word.
pub type Comments = thin_vec::ThinVec<String>;

/// Two expressions are equal when their trees are, wherever and however they were written.
#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    /// The type, where the tree alone does not tell it. Read it with [`Expr::ty`].
    pub declared: Option<Type>,
    /// The author's comments on a list's item or a map's key.
    pub comments: Comments,
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

/// Apart from [`ExprKind::Heat`], each kind means what it does in Terraform.
#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Null,
    Bool(bool),
    Number(Number),
    Text(String),
    List(Vec<Expr>),
    Map(Vec<Entry>),
    /// Its parts joined as text. The result is text even when there is one part.
    Template(Vec<Expr>),
    /// The content of a file that travels with the stack.
    File(Rc<EmbeddedFile>),
    /// A file with holes, and what fills them.
    TemplateFile(Box<TemplateFile>),
    Reference(Reference),
    Attribute(Box<Expr>, String),
    Index(Box<Expr>, Box<Expr>),
    /// `list[*].a.b`: the second expression is a chain of attributes and indexes on [`Reference::SplatItem`].
    Splat(Box<Expr>, Box<Expr>),
    Call(Function, Vec<Expr>),
    /// A call whose last argument is a list of further arguments: `merge(maps...)`.
    SpreadCall(Function, Vec<Expr>),
    ProviderCall(Box<ProviderCall>),
    /// An operation with Heat's meaning.
    Heat(HeatFunction, Vec<Expr>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// The condition, then the value if it holds, then the value if it does not.
    Conditional(Box<Expr>, Box<Expr>, Box<Expr>),
    For(Box<For>),
    /// Stands for something that was reported as an error or a loss, and is unknown to the evaluator.
    Gap,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub key: Expr,
    pub value: Expr,
}

/// `provider::aws::arn_parse(...)`, which only the provider can evaluate.
#[derive(Clone, Debug, PartialEq)]
pub struct ProviderCall {
    /// The provider's name, then its alias if it has one.
    pub provider: Vec<String>,
    pub function: String,
    pub arguments: Vec<Expr>,
    /// Whether the last argument is a list of further arguments.
    pub spread: bool,
}

#[derive(Debug, PartialEq)]
pub struct EmbeddedFile {
    /// The path as the source names it. A writer picks the place in its result.
    pub path: String,
    pub content: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TemplateFile {
    /// The path as the source names it. A writer picks the place in its result.
    pub path: String,
    /// Literal text and a [`Reference::Bound`] for each hole. It sees `variables` alone, so no walk enters it.
    pub template: Expr,
    pub variables: Vec<(String, Expr)>,
}

/// Names are those of the model, which are legal in Terraform.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Reference {
    Input(String),
    Local(String),
    Resource(Address),
    Module(String),
    CountIndex,
    EachKey,
    EachValue,
    /// A variable of an enclosing `for`, or the iterator of a dynamic block, which has a `key` and a `value`.
    Bound(String),
    SplatItem,
    Path(Folder),
    Workspace,
    /// The instance that a provisioner, a connection or a postcondition belongs to.
    SelfValue,
}

/// `path.module`, `path.root` and `path.cwd`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Folder {
    Module,
    Root,
    Working,
}

/// `[for index, item in source : value if filter]`, or `{ for ... : key => value }` when it has a key.
#[derive(Clone, Debug, PartialEq)]
pub struct For {
    pub index: Option<String>,
    pub item: String,
    pub source: Expr,
    pub key: Option<Expr>,
    pub value: Expr,
    /// Whether values with one key are collected in a list: `key => value...`.
    pub grouped: bool,
    pub filter: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Not,
    Negate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Reference {
    /// Whether it names a resource or a module call.
    pub fn is_built(&self) -> bool {
        matches!(self, Self::Resource(_) | Self::Module(_))
    }
}

impl Expr {
    pub fn at(self, span: Span) -> Self {
        Self { span, ..self }
    }

    pub fn typed(self, ty: Type) -> Self {
        Self { declared: Some(ty), ..self }
    }

    pub fn commented(self, comments: impl Into<Comments>) -> Self {
        Self { comments: comments.into(), ..self }
    }

    pub fn uncommented(self) -> Self {
        self.commented(Comments::new())
    }

    pub fn is_null(&self) -> bool {
        self.kind == ExprKind::Null
    }

    /// Null, or plainly empty, which is the same to a provider.
    pub fn is_blank(&self) -> bool {
        self.is_null() || self.as_text() == Some("") || self.as_list() == Some(&[]) || self.as_map() == Some(&[])
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let ExprKind::Bool(value) = self.kind { Some(value) } else { None }
    }

    pub fn as_integer(&self) -> Option<i128> {
        if let ExprKind::Number(number) = self.kind { number.as_integer() } else { None }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let ExprKind::Text(text) = &self.kind { Some(text) } else { None }
    }

    pub fn as_list(&self) -> Option<&[Self]> {
        if let ExprKind::List(items) = &self.kind { Some(items) } else { None }
    }

    pub fn as_map(&self) -> Option<&[Entry]> {
        if let ExprKind::Map(entries) = &self.kind { Some(entries) } else { None }
    }

    pub fn as_reference(&self) -> Option<&Reference> {
        if let ExprKind::Reference(reference) = &self.kind { Some(reference) } else { None }
    }

    /// What a chain of attributes and indexes starts from.
    pub fn root_reference(&self) -> Option<&Reference> {
        match &self.kind {
            ExprKind::Attribute(base, _) | ExprKind::Index(base, _) | ExprKind::Splat(base, _) => base.root_reference(),
            _ => self.as_reference(),
        }
    }

    /// The attribute that a splat's chain reads first: `a` in `list[*].a.b`.
    pub fn splat_attribute(&self) -> Option<&str> {
        std::iter::successors(Some(self), |step| step.parts().first().copied()).find_map(|step| match &step.kind {
            ExprKind::Attribute(base, name) if base.as_reference() == Some(&Reference::SplatItem) => Some(&**name),
            _ => None,
        })
    }

    /// The entry that a map written in place has under this literal key.
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.as_map()?.iter().rfind(|entry| entry.key.as_text() == Some(key))
    }

    /// The value of a tree made of literals alone. A file is not a literal: it stays a file in the result.
    pub fn literal(&self) -> Option<Value> {
        Some(match &self.kind {
            ExprKind::Null => Value::Null,
            ExprKind::Bool(value) => Value::Bool(*value),
            ExprKind::Number(number) => Value::Number(*number),
            ExprKind::Text(text) => Value::Text(text.clone()),
            ExprKind::List(items) => Value::List(items.iter().map(Self::literal).collect::<Option<_>>()?),
            ExprKind::Map(entries) => {
                let pair = |entry: &Entry| Some((entry.key.as_text()?.to_owned(), entry.value.literal()?));
                Value::Map(entries.iter().map(pair).collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }
}

impl From<ExprKind> for Expr {
    fn from(kind: ExprKind) -> Self {
        Self { kind, span: Span::NONE, declared: None, comments: Comments::new() }
    }
}

impl From<Reference> for Expr {
    fn from(reference: Reference) -> Self {
        ExprKind::Reference(reference).into()
    }
}

impl From<For> for Expr {
    fn from(comprehension: For) -> Self {
        ExprKind::For(Box::new(comprehension)).into()
    }
}

impl From<Value> for Expr {
    fn from(value: Value) -> Self {
        match value {
            Value::Null => Self::null(),
            Value::Bool(value) => Self::bool(value),
            Value::Number(number) => ExprKind::Number(number).into(),
            Value::Text(text) => Self::text(text),
            Value::List(items) => Self::list(items.into_iter().map(Self::from)),
            Value::Map(entries) => Self::object(entries.into_iter().map(|(key, value)| (key, value.into()))),
            Value::Unknown => Self::gap(),
        }
    }
}
