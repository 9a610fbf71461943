//! Expressions, with the fewest parentheses that keep their meaning.

use super::doc::{Doc, seq};
use super::embedded::Embedded;
use super::template::template_parts;
use super::text::{Setting, Text};
use super::{gap, names};
use crate::diagnostics::Sources;
use crate::model::{BinaryOp, Entry, Expr, ExprKind, Folder, For, Function, Reference, TemplateFile, UnaryOp, Value};

/// A table's rows read best whole, so they may run past the usual width.
const ROW_WIDTH: usize = 160;

/// The most that may stand between a call's `(` and a list or a map that opens on the same line.
const LEADING_ARGUMENTS_WIDTH: usize = 60;

/// Prints one module, and collects the files that its expressions read.
pub struct Printer<'a> {
    pub sources: &'a Sources,
    pub embedded: Embedded,
    pub origin: Origin,
    setting: Setting,
}

/// Who wrote what is printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Lowering did, so the printer may choose any spelling with the same meaning.
    Lowered,
    /// A user did, in Terraform. It must read back as the same model.
    Terraform,
}

/// How tightly an expression holds together, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Conditional,
    Or,
    And,
    Equality,
    Comparison,
    Sum,
    Product,
    Unary,
    /// Takes no `.name` or `[key]` as it stands: text, a number, or a splat, which would apply it to each item.
    Closed,
    Term,
}

impl<'a> Printer<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self { sources, embedded: Embedded::default(), origin: Origin::Lowered, setting: Setting::Code }
    }

    pub fn constant(&mut self, value: &Value) -> Doc {
        Self { setting: Setting::Constant, ..Self::new(self.sources) }.argument_value(&value.clone().into())
    }

    /// What follows an argument's `=`.
    pub fn argument_value(&mut self, expr: &Expr) -> Doc {
        match &expr.kind {
            ExprKind::Map(entries) if entries.len() > 1 => self.map(entries).broken(),
            _ => self.value(expr),
        }
    }

    /// An expression where a line break would end it: an operation that is broken gets parentheses.
    pub fn value(&mut self, expr: &Expr) -> Doc {
        if is_operation(expr) && !self.is_directive(expr) {
            let (open, close) = (Doc::Open("(").if_broken(), Doc::Close(")").if_broken());
            seq![open, Doc::Line(""), self.enclosed(expr), Doc::Line(""), close].group()
        } else {
            self.enclosed(expr)
        }
    }

    /// An expression that has brackets to itself, inside which lines may break.
    pub fn enclosed(&mut self, expr: &Expr) -> Doc {
        match &expr.kind {
            _ if self.is_directive(expr) => self.readable(expr),
            ExprKind::Null => "null".into(),
            ExprKind::Bool(value) => value.to_string().into(),
            ExprKind::Number(number) if !gap::is_gap(expr) => number.to_string().into(),
            ExprKind::Number(_) | ExprKind::Heat(..) | ExprKind::Gap => gap::marker(expr.span, self.sources),
            ExprKind::Text(_) | ExprKind::Template(_) => match only_hole(expr) {
                Some(hole) => self.call(Function::ToString.name(), std::slice::from_ref(hole), ""),
                None => self.readable(expr),
            },
            ExprKind::List(items) => self.list(items),
            ExprKind::Map(entries) if entries.iter().any(|entry| is_filled_map(&entry.value)) => {
                self.map(entries).broken()
            }
            ExprKind::Map(entries) => self.map(entries).group(),
            ExprKind::File(file) => seq!["file", self.embed(&file.path, &file.content).parenthesised()],
            ExprKind::TemplateFile(file) => self.template_file(file),
            ExprKind::Reference(name) => reference(name).into(),
            ExprKind::Attribute(base, name) if self.is_name(name) => {
                seq![self.operand(base, Binding::Term), ".", name.clone()]
            }
            ExprKind::Attribute(base, name) => self.index(base, &Expr::text(name)),
            ExprKind::Index(base, key) => self.index(base, key),
            ExprKind::Splat(base, each) => seq![self.operand(base, Binding::Term), "[*]", self.enclosed(each)],
            ExprKind::Call(function, arguments) => self.call(function.name(), arguments, ""),
            ExprKind::SpreadCall(function, arguments) => self.call(function.name(), arguments, "..."),
            ExprKind::ProviderCall(call) => {
                let name = format!("provider::{}::{}", call.provider.join("::"), call.function);
                self.call(name, &call.arguments, if call.spread { "..." } else { "" })
            }
            ExprKind::Unary(UnaryOp::Not, inner) => seq!["!", self.operand(inner, Binding::Closed)],
            ExprKind::Unary(UnaryOp::Negate, inner) => seq!["-", self.operand(inner, Binding::Closed)],
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right).group(),
            ExprKind::Conditional(test, then, otherwise) => self.conditional(test, then, otherwise).group(),
            ExprKind::For(each) => self.comprehension(each),
        }
    }

    fn readable(&mut self, expr: &Expr) -> Doc {
        let setting = if self.origin == Origin::Terraform { Setting::Constant } else { self.setting };
        self.text(expr).readable(setting)
    }

    /// Whether an attribute of this name can be written with a dot, or in a type.
    pub fn is_name(&self, name: &str) -> bool {
        names::is_bare(name) || self.origin == Origin::Terraform && names::is_identifier(name)
    }

    fn operand(&mut self, expr: &Expr, least: Binding) -> Doc {
        if self.is_directive(expr) {
            self.enclosed(expr).flat()
        } else if binding(expr) < least {
            seq![Doc::Line(""), self.enclosed(expr), Doc::Line("")].parenthesised().group()
        } else if is_text(expr) {
            // The line break after a heredoc would end the operation.
            self.enclosed(expr).flat()
        } else {
            self.enclosed(expr)
        }
    }

    fn index(&mut self, base: &Expr, key: &Expr) -> Doc {
        seq![self.operand(base, Binding::Term), Doc::Open("["), self.enclosed(key).flat(), Doc::Close("]")]
    }

    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> Doc {
        let (symbol, binding, tighter) = operator(op);
        let is_logical = binding <= Binding::And;
        let mut side = |expr: &Expr, least| match &expr.kind {
            // One chain breaks at all of its operators or at none.
            ExprKind::Binary(inner, left, right) if is_logical && *inner == op => self.binary(op, left, right),
            _ => self.operand(expr, least),
        };
        let gap = if is_logical { Doc::Line(" ") } else { " ".into() };
        seq![side(left, binding), gap, symbol, " ", side(right, tighter)]
    }

    fn conditional(&mut self, test: &Expr, then: &Expr, otherwise: &Expr) -> Doc {
        let mut cases = vec![(test, then)];
        let mut last = otherwise;
        while let ExprKind::Conditional(test, then, otherwise) = &last.kind {
            cases.push((test, then));
            last = otherwise;
        }
        // One test puts each branch on a line, and a chain of them each case.
        let (question, colon) = match cases.len() {
            1 => (seq![Doc::Line(" "), "? "], seq![Doc::Line(" "), ": "]),
            _ => (" ? ".into(), seq![" :", Doc::Line(" ")]),
        };
        let mut parts = Vec::new();
        for (test, then) in cases {
            parts.extend([self.operand(test, Binding::Or), question.clone(), self.branch(then), colon.clone()]);
        }
        seq![Doc::Sequence(parts), self.branch(last)]
    }

    fn branch(&mut self, expr: &Expr) -> Doc {
        if is_text(expr) { self.enclosed(expr) } else { self.operand(expr, Binding::Or) }
    }

    fn comprehension(&mut self, each: &For) -> Doc {
        let head = seq![self.loop_head(each), " :"];
        let value = if each.grouped { seq![self.before_ellipsis(&each.value), "..."] } else { self.value(&each.value) };
        let result = match &each.key {
            Some(key) => seq![self.operand(key, Binding::Or), " => ", without_leading_minus(value)],
            None => value,
        };
        let filter = each.filter.as_ref().map(|filter| seq![Doc::Line(" "), self.after_keyword("if", filter)]);
        let opens_a_block = matches!(each.value.kind, ExprKind::Map(_) | ExprKind::List(_) | ExprKind::For(_));
        let gap = if opens_a_block { " ".into() } else { Doc::Line(" ") };
        let (open, padding, close) = if each.key.is_some() { ("{", " ", "}") } else { ("[", "", "]") };
        let inside = seq![seq![head, gap, result].group(), filter];
        seq![Doc::Open(open), Doc::Line(padding), inside, Doc::Line(padding), Doc::Close(close)].group()
    }

    /// The dots would be read as part of a number.
    fn before_ellipsis(&mut self, expr: &Expr) -> Doc {
        let is_safe = binding(expr) >= Binding::Closed && !matches!(expr.kind, ExprKind::Number(_));
        self.operand(expr, if is_safe { Binding::Closed } else { Binding::Term })
    }

    fn call(&mut self, function: impl Into<Doc>, arguments: &[Expr], ellipsis: &'static str) -> Doc {
        let Some((last, leading)) = arguments.split_last() else { return seq![function, "()"] };
        let leading: Vec<_> = leading.iter().map(|argument| self.item(argument)).collect();
        let final_doc = match ellipsis {
            "" if leading.is_empty() => seq![Doc::comments(&last.comments), self.enclosed(last)],
            "" => self.item(last),
            _ => seq![self.before_ellipsis(last), ellipsis],
        };
        let leading_width: Option<usize> = leading.iter().map(Doc::width).sum();
        let breaks_itself = matches!(last.kind, ExprKind::Map(_) | ExprKind::List(_) | ExprKind::For(_))
            || final_doc.has_heredoc() && is_text(last)
            || leading.is_empty() && binding(last) >= Binding::Unary;
        let hugs = breaks_itself
            && last.comments.is_empty()
            && leading_width.is_some_and(|width| width <= LEADING_ARGUMENTS_WIDTH);
        let inside = if hugs {
            Doc::join(leading.into_iter().map(Doc::flat).chain([final_doc]), &", ".into()).parenthesised()
        } else {
            let arguments = Doc::join(leading.into_iter().chain([final_doc]), &seq![",", Doc::Line(" ")]);
            seq![Doc::Line(""), arguments, Doc::Line("")].parenthesised().group()
        };
        seq![function, inside]
    }

    fn item(&mut self, expr: &Expr) -> Doc {
        seq![Doc::comments(&expr.comments), self.value(expr)]
    }

    fn list(&mut self, items: &[Expr]) -> Doc {
        match items {
            [] => "[]".into(),
            [only] if is_filled_map(only) && only.comments.is_empty() => {
                seq![Doc::Open("["), self.enclosed(only), Doc::Close("]")]
            }
            _ if items.iter().all(is_filled_map) => {
                list(items.iter().map(|item| seq![Doc::comments(&item.comments), self.row(item)]).collect()).broken()
            }
            _ => list(items.iter().map(|item| self.item(item)).collect()).group(),
        }
    }

    /// The entries in their braces, not yet in a group.
    fn map(&mut self, entries: &[Entry]) -> Doc {
        if entries.is_empty() {
            return "{}".into();
        }
        let is_table = entries.len() > 1 && entries.iter().all(|entry| is_filled_map(&entry.value));
        let entry = |Entry { key, value }: &Entry| {
            let comments = Doc::comments(key.comments.iter().chain(&value.comments));
            seq![comments, self.key(key), Doc::Equals, if is_table { self.row(value) } else { self.value(value) }]
        };
        braces(entries.iter().map(entry).collect())
    }

    fn row(&mut self, row: &Expr) -> Doc {
        match row.as_map() {
            Some(entries) if !entries.iter().any(|entry| is_filled_map(&entry.value)) => {
                self.map(entries).group_within(ROW_WIDTH)
            }
            _ => self.value(row),
        }
    }

    fn key(&mut self, key: &Expr) -> Doc {
        match &key.kind {
            ExprKind::Text(name) if names::is_bare(name) => name.clone().into(),
            _ if is_text(key) => self.enclosed(key).flat(),
            _ => self.enclosed(key).flat().parenthesised(),
        }
    }

    /// `terraform fmt` takes a keyword before `(` for a call, and `if` before `[` for an index.
    pub fn after_keyword(&mut self, keyword: &'static str, operand: &Expr) -> Doc {
        let operand = without_leading_minus(self.operand(operand, Binding::Or));
        let is_joined = operand.first() == Some('(') || keyword == "if" && operand.first() == Some('[');
        seq![keyword, if is_joined { "" } else { " " }, operand]
    }

    fn embed(&mut self, path: &str, content: &str) -> Doc {
        let mut place = Text::default();
        place.push_hole("path.module".into());
        place.push_literal(&format!("/{}", self.embedded.place(path, content)));
        place.quoted()
    }

    fn template_file(&mut self, file: &TemplateFile) -> Doc {
        let template = only_hole(&file.template).map(|hole| hole.clone().through(Function::ToString));
        let content = self.text(template.as_ref().unwrap_or(&file.template)).template_file();
        let path = self.embed(&format!("{}.tftpl", file.path.trim_end_matches(".tftpl")), &content);
        let variables = self.argument_value(&Expr::object(file.variables.iter().cloned()));
        seq!["templatefile", seq![path, ", ", variables].parenthesised()]
    }
}

/// Items in their brackets, not yet in a group.
pub fn list(items: Vec<Doc>) -> Doc {
    let items = Doc::join(items, &seq![",", Doc::Line(" ")]);
    seq![Doc::Open("["), Doc::Line(""), items, Doc::from(",").if_broken(), Doc::Line(""), Doc::Close("]")]
}

/// Entries in their braces, not yet in a group.
pub fn braces(entries: Vec<Doc>) -> Doc {
    seq![Doc::Open("{"), Doc::Line(" "), Doc::join(entries, &Doc::Line(", ")), Doc::Line(" "), Doc::Close("}")]
}

pub fn reference(reference: &Reference) -> String {
    match reference {
        Reference::Input(name) => format!("var.{name}"),
        Reference::Local(name) => format!("local.{name}"),
        Reference::Resource(address) => address.to_string(),
        Reference::Path(Folder::Module) => "path.module".to_owned(),
        Reference::Path(Folder::Root) => "path.root".to_owned(),
        Reference::Path(Folder::Working) => "path.cwd".to_owned(),
        Reference::Workspace => "terraform.workspace".to_owned(),
        Reference::SelfValue => "self".to_owned(),
        Reference::Module(label) => format!("module.{label}"),
        Reference::CountIndex => "count.index".to_owned(),
        Reference::EachKey => "each.key".to_owned(),
        Reference::EachValue => "each.value".to_owned(),
        Reference::Bound(name) => name.clone(),
        Reference::SplatItem => String::new(),
    }
}

/// After a keyword or `=>`, `terraform fmt` takes a minus for a subtraction.
fn without_leading_minus(operand: Doc) -> Doc {
    if operand.first() == Some('-') { operand.parenthesised() } else { operand }
}

/// The operator's symbol, its binding, and the least that its right side needs.
fn operator(op: BinaryOp) -> (&'static str, Binding, Binding) {
    match op {
        BinaryOp::Or => ("||", Binding::Or, Binding::And),
        BinaryOp::And => ("&&", Binding::And, Binding::Equality),
        BinaryOp::Equal => ("==", Binding::Equality, Binding::Comparison),
        BinaryOp::NotEqual => ("!=", Binding::Equality, Binding::Comparison),
        BinaryOp::Less => ("<", Binding::Comparison, Binding::Sum),
        BinaryOp::LessOrEqual => ("<=", Binding::Comparison, Binding::Sum),
        BinaryOp::Greater => (">", Binding::Comparison, Binding::Sum),
        BinaryOp::GreaterOrEqual => (">=", Binding::Comparison, Binding::Sum),
        BinaryOp::Add => ("+", Binding::Sum, Binding::Product),
        BinaryOp::Subtract => ("-", Binding::Sum, Binding::Product),
        BinaryOp::Multiply => ("*", Binding::Product, Binding::Unary),
        BinaryOp::Divide => ("/", Binding::Product, Binding::Unary),
        BinaryOp::Remainder => ("%", Binding::Product, Binding::Unary),
    }
}

fn binding(expr: &Expr) -> Binding {
    match &expr.kind {
        ExprKind::Conditional(..) => Binding::Conditional,
        ExprKind::Binary(op, ..) => operator(*op).1,
        ExprKind::Unary(..) => Binding::Unary,
        ExprKind::Number(number) if number.as_f64().is_sign_negative() => Binding::Unary,
        ExprKind::Number(_) | ExprKind::Splat(..) => Binding::Closed,
        _ if is_text(expr) => Binding::Closed,
        _ => Binding::Term,
    }
}

/// Whether it may break a line outside any bracket of its own.
fn is_operation(expr: &Expr) -> bool {
    binding(expr) <= Binding::And
}

pub fn is_filled_map(expr: &Expr) -> bool {
    expr.as_map().is_some_and(|entries| !entries.is_empty())
}

fn is_text(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Text(_) | ExprKind::Template(_)) && only_hole(expr).is_none()
}

/// Terraform gives `"${x}"` the type of `x`, where the model wants text.
fn only_hole(expr: &Expr) -> Option<&Expr> {
    match (&expr.kind, template_parts(expr).as_slice()) {
        (ExprKind::Template(_), [only]) if only.as_text().is_none() => Some(only),
        _ => None,
    }
}
