//! A schema with every kind of member, for the rules that real providers seldom reach.

mod decoding;
mod rules;
mod values;

use std::path::Path;

use super::Config;
use super::schema::{Bounds, Member, Nested, Nesting, Shape, Traits};
use crate::diagnostics::{Diagnostics, Sources, Span};
use crate::eval::{self, NoScope, Val};
use crate::expand::Evaluation;
use crate::files::{Document, File, FileError, Files};
use crate::model::{Item, Reference, Type};
use crate::terraform::read;

fn shape<const N: usize>(members: [(&str, Member); N]) -> Shape {
    Shape::new(members.map(|(name, member)| (name.to_owned(), member)))
}

fn traits(words: &str) -> Traits {
    let [required, optional, computed, sensitive, write_only] =
        ["required", "optional", "computed", "sensitive", "write-only"].map(|word| words.contains(word));
    Traits { required, optional, computed, sensitive, write_only }
}

fn rule(nesting: Nesting) -> Nested {
    let (port, id) = (Member::plain(Type::Number, traits("required")), Member::plain(Type::Text, traits("computed")));
    Nested { nesting, shape: shape([("port", port), ("id", id)]) }
}

fn server() -> Shape {
    let login = shape([("key", Member::plain(Type::Text, traits("optional sensitive")))]);
    let route = Type::object([("to".to_owned(), Type::Text), ("via".to_owned(), Type::Text)]);
    shape([
        ("id", Member::plain(Type::Text, traits("computed"))),
        ("name", Member::plain(Type::Text, traits("optional"))),
        ("zone", Member::plain(Type::Text, traits("optional computed"))),
        ("once", Member::plain(Type::Text, traits("optional write-only"))),
        ("tags", Member::plain(Type::map(Type::Text), traits("optional"))),
        ("route", Member::plain(Type::list(route), traits("optional"))),
        ("nested", Member::nested_attribute(rule(Nesting::List), traits("optional computed"))),
        ("single", Member::block(rule(Nesting::Single), Bounds::default())),
        ("login", Member::block(Nested { nesting: Nesting::Group, shape: login }, Bounds::default())),
        ("list", Member::block(rule(Nesting::List), Bounds { least: 0, most: Some(3) })),
        ("set", Member::block(rule(Nesting::Set), Bounds::default())),
        ("map", Member::block(rule(Nesting::Map), Bounds::default())),
    ])
}

fn names(_: &Reference) -> Option<Val> {
    Some(Val::anonymous(&Type::Any))
}

/// In the expression, `var.later` is unknown.
fn value(expression: &str) -> Val {
    let expr = read::expression(expression, Span::NONE, &mut Diagnostics::default()).unwrap();
    eval::compute(&expr, &Evaluation::new(&names, &NoScope, Span::NONE)).unwrap()
}

/// A server with these members, and the others absent.
fn object(members: &str) -> Val {
    let given = value(&format!("{{{members}}}"));
    server().object(|name, member| match given.as_entries().unwrap().get(name) {
        Some(part) => eval::convert(part, &member.ty).unwrap(),
        None => member.absent(),
    })
}

struct NoFiles;

impl Files for NoFiles {
    fn read(&self, _: &Path) -> Result<File, FileError> {
        Err(FileError::NotFound)
    }
}

/// The error is each mistake, after the text that it points at.
fn decode(shape: &Shape, body: &str) -> Result<Val, String> {
    let document = Document { path: "main.tf".into(), bytes: format!("resource a b {{\n{body}\n}}\n").into() };
    let (environment, value_files, parameters) = Default::default();
    let request = read::Request { root: read::Root::File(document), environment, value_files, parameters };
    let mut sources = Sources::default();
    let stack = read::read(&request, &NoFiles, &mut sources, &mut Diagnostics::default()).unwrap();
    let Item::Resource(block) = &stack.root.items[0] else { panic!("no resource") };
    let mut evaluation = Evaluation::new(&names, &NoScope, Span::NONE);
    let config = Config::decode(shape, "server", &block.body, &mut evaluation);
    let mistakes = evaluation.failures.into_iter().map(|mistake| {
        format!("[{}] {} / {}", sources.text(mistake.span).unwrap_or_default(), mistake.cause, mistake.cure.unwrap())
    });
    mistakes.reduce(|all, next| all + &next).map_or(Ok(config.value), Err)
}
