//! Random text and expressions mean the same after printing, to another parser and to OpenTofu.

use std::path::Path;
use std::process::Command;

use hcl::eval::{Context, Evaluate, FuncDef, ParamType};
use serde_json::{Value as Json, json};
use unicode_normalization::is_nfc;

use super::{content, written};
use crate::diagnostics::{Diagnostic, Sources, Span};
use crate::model::{
    BinaryOp, Entry, Expr, ExprKind, For, Function, GivenValue, Input, Module, Reference, Sensitivity, Stack,
    TemplateFile, UnaryOp,
};
use crate::terraform::write::{Configuration, write};
use crate::tidy::fixtures::{input, local, output, read};

const FRAGMENTS: [&str; 36] = [
    "\n",
    "\n",
    "\n",
    "\n",
    "a\n",
    "b\n",
    "\n\n",
    " ",
    "  ",
    "\t",
    "word",
    "$",
    "$$",
    "%",
    "{",
    "}",
    "${",
    "%{",
    "$${",
    "%%{",
    "~",
    "\"",
    "\\",
    "\\n",
    "EOT",
    "EOT\n",
    "EOT2",
    "#",
    "/*",
    "=",
    "for",
    "null",
    "\u{e9}",
    "\u{65e5}",
    "\u{a0}",
    "\u{1f600}",
];
const RARE_FRAGMENTS: [&str; 8] = ["\r", "\r\n", "\0", "\u{1b}", "\u{85}", "\u{2028}", "\u{feff}", "\u{20e3}"];

/// What `var.hole` holds.
const HOLE: &str = " ${x}\n";

struct Random(fastrand::Rng);

impl Random {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.usize(..choices.len())]
    }

    fn text(&mut self) -> String {
        let fragment =
            |this: &mut Self| if this.0.usize(..60) == 0 { this.pick(&RARE_FRAGMENTS) } else { this.pick(&FRAGMENTS) };
        let text: String = (0..self.0.usize(..14)).map(|_| fragment(self)).collect();
        assert!(is_nfc(&text));
        text
    }

    fn template(&mut self, hole: &Expr) -> (Expr, String) {
        let literals: Vec<_> = (0..=self.0.usize(..3)).map(|_| self.text()).collect();
        let parts = literals.iter().flat_map(|literal| [hole.clone(), Expr::text(literal)]).skip(1);
        (ExprKind::Template(parts.collect()).into(), literals.join(HOLE))
    }

    fn integer(&mut self, depth: usize) -> (Expr, i128) {
        if depth == 0 {
            let value = self.0.usize(..9) as i128 - 4;
            return (Expr::integer(value), value);
        }
        let ((left, a), (right, b)) = (self.integer(depth - 1), self.integer(depth / 2));
        match self.0.usize(..6) {
            0 => (left.binary(BinaryOp::Add, right), a + b),
            1 => (right.binary(BinaryOp::Subtract, left), b - a),
            2 => (left.binary(BinaryOp::Multiply, right), a * b),
            3 => (ExprKind::Unary(UnaryOp::Negate, left.into()).into(), -a),
            4 => (Expr::call(Function::Max, [left, right]), a.max(b)),
            _ => {
                let (test, holds) = self.test(depth - 1);
                (ExprKind::Conditional(test.into(), right.into(), left.into()).into(), if holds { b } else { a })
            }
        }
    }

    fn test(&mut self, depth: usize) -> (Expr, bool) {
        if depth == 0 {
            let ((left, a), (right, b)) = (self.integer(1), self.integer(0));
            return (left.binary(BinaryOp::Less, right), a < b);
        }
        let ((left, a), (right, b)) = (self.test(depth - 1), self.test(depth / 2));
        match self.0.usize(..4) {
            0 => (left.binary(BinaryOp::And, right), a && b),
            1 => (left.binary(BinaryOp::Or, right), a || b),
            2 => (left.binary(BinaryOp::Equal, right), a == b),
            _ => (ExprKind::Unary(UnaryOp::Not, left.into()).into(), !a),
        }
    }

    fn commented(&mut self, depth: usize) -> (Expr, Json) {
        let (expr, value) = self.any(depth);
        (if self.0.usize(..8) == 0 { expr.commented([self.text()]) } else { expr }, value)
    }

    fn any(&mut self, depth: usize) -> (Expr, Json) {
        let bound = || Expr::from(Reference::Bound("item".to_owned()));
        let (inner, value) = match depth {
            0 if self.0.usize(..2) == 0 => return json_of(self.template(&read("var.hole"))),
            0 => return json_of(self.integer(3)),
            _ => self.commented(depth - 1),
        };
        match self.0.usize(..11) {
            0 => (Expr::list([inner]), json!([value])),
            1 => {
                let (other, second) = self.commented(depth / 2);
                (Expr::list([inner, other]), json!([value, second]))
            }
            2 | 3 => {
                let ((key, name), (other, second)) = (self.template(&read("var.hole")), self.commented(depth / 2));
                let entries = vec![Entry { key: Expr::text("first_key"), value: inner }, Entry { key, value: other }];
                (ExprKind::Map(entries).into(), json!({ "first_key": value, name: second }))
            }
            4 => {
                let (test, holds) = self.test(2);
                (test.choose(inner, Expr::null()), if holds { value } else { Json::Null })
            }
            5 => {
                let (filter, holds) = self.test(1);
                let each = For::list("item", Expr::list([inner]), bound()).only_if(filter);
                (each.into(), if holds { json!([value]) } else { json!([]) })
            }
            6 => {
                let grouped = self.0.usize(..2) == 0;
                let each = For { grouped, ..For::map("item", Expr::list([Expr::text("k")]), bound(), inner) };
                (each.into(), json!({ "k": if grouped { json!([value]) } else { value } }))
            }
            7 => (Expr::list([Expr::object([("a", inner)])]).splat("a").index(Expr::integer(0)), value),
            8 => (inner.try_or(Expr::text(self.text())), value),
            9 => (Expr::call(Function::Try, [read("var.hole").attribute("missing"), inner]), value),
            _ => {
                let hole =
                    ExprKind::Attribute(Expr::object([("a", read("var.hole")), ("b", inner)]).into(), "a".to_owned());
                json_of(self.template(&hole.into()))
            }
        }
    }
}

fn json_of((expr, value): (Expr, impl serde::Serialize)) -> (Expr, Json) {
    (expr, json!(value))
}

/// Parses a module of one local with hcl-rs, and evaluates it.
fn read_back(source: &str) -> Json {
    let text =
        |function: hcl::eval::Func, arity| FuncDef::builder().params(vec![ParamType::String; arity]).build(function);
    let mut context = Context::new();
    context.declare_var("var", hcl::value!({ hole = HOLE }));
    context.declare_func("tostring", text(|arguments| Ok(arguments[0].clone()), 1));
    context
        .declare_func("chomp", text(|arguments| Ok(arguments[0].as_str().unwrap().trim_end_matches('\n').into()), 1));
    context.declare_func(
        "trimsuffix",
        text(
            |arguments| Ok(arguments[0].as_str().unwrap().strip_suffix(arguments[1].as_str().unwrap()).unwrap().into()),
            2,
        ),
    );
    let body = hcl::parse(source).unwrap_or_else(|error| panic!("{error}\n{source}"));
    let local = body.blocks().next().unwrap().body().attributes().next().unwrap();
    json!(local.expr().evaluate(&context).unwrap_or_else(|error| panic!("{error}\n{source}")))
}

/// Unlike Terraform, hcl-rs misreads an escape right after `$` or `%`, and takes indentation off a heredoc's line
/// of white space. The test with OpenTofu covers both.
fn hcl_rs_misreads(source: &str) -> bool {
    ["$$${", "%$${", "$%%{", "%%%{"].iter().any(|run| source.contains(run))
        || source.lines().any(|line| !line.is_empty() && line.trim().is_empty())
}

#[test]
fn any_text_survives_another_parser() {
    let mut random = Random(fastrand::Rng::with_seed(1));
    let mut heredocs = 0;
    for _ in 0..3000 {
        let (expr, text) = random.template(&read("var.hole"));
        let items = vec![local("text", expr.commented([random.text()]))];
        let configuration = written(Module { items, ..Module::default() });
        let source = content(&configuration, "main.tf");
        if !hcl_rs_misreads(source) {
            assert_eq!(read_back(source), json!(text), "{source}");
            heredocs += usize::from(source.contains("<<"));
        }
    }
    assert!(heredocs > 200, "only {heredocs} heredocs were tried");
}

fn tofu(folder: &Path, arguments: &[&str]) -> Result<String, String> {
    let program = std::env::var_os("TOFU").expect("$TOFU names OpenTofu");
    let done = Command::new(program).args(arguments).arg("-no-color").current_dir(folder).output().unwrap();
    let printed = String::from_utf8_lossy(&done.stdout).into_owned();
    if done.status.success() { Ok(printed) } else { Err(printed + &String::from_utf8_lossy(&done.stderr)) }
}

fn saved(configuration: &Configuration) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for file in &configuration.files {
        std::fs::write(folder.path().join(&file.path), &file.content).unwrap();
    }
    tofu(folder.path(), &["fmt", "-check", "-diff"]).unwrap_or_else(|diff| panic!("{diff}"));
    folder
}

#[test]
#[ignore = "needs OpenTofu at $TOFU"]
fn any_expression_survives_opentofu_and_its_formatter() {
    let mut random = Random(fastrand::Rng::with_seed(2));
    let mut stack = Stack::default();
    stack.root.inputs.push(Input { default: Some(HOLE.into()), ..input("hole", Sensitivity::Plain) });
    let mut cases: Vec<_> = (0..1500).map(|number| random.any(number % 5)).collect();
    for number in 0..200 {
        let (template, text) = random.template(&Reference::Bound("hole".to_owned()).into());
        let file = TemplateFile {
            path: format!("{number}"),
            template,
            variables: vec![("hole".to_owned(), read("var.hole"))],
        };
        cases.push((ExprKind::TemplateFile(file.into()).into(), json!(text)));

        let (name, default, given) = (format!("v{number}"), random.text(), random.text());
        let description = Some(random.text());
        stack.root.inputs.push(Input {
            default: Some(default.as_str().into()),
            description,
            ..input(&name, Sensitivity::Plain)
        });
        cases.push((read(&format!("var.{name}")), json!(if number % 2 == 0 { &given } else { &default })));
        stack.given.extend((number % 2 == 0).then(|| GivenValue {
            input: name,
            value: given.as_str().into(),
            span: Span::NONE,
        }));
    }
    stack.root.items =
        cases.iter().enumerate().map(|(number, (expr, _))| local(&format!("c{number}"), expr.clone())).collect();
    stack.root.outputs =
        vec![output("all", Expr::list((0..cases.len()).map(|number| read(&format!("local.c{number}")))))];

    let folder = saved(&write(&stack, &Sources::default(), &[]));
    tofu(folder.path(), &["apply", "-auto-approve", "-input=false"]).unwrap_or_else(|error| panic!("{error}"));
    // Terraform has a negative zero.
    let printed = tofu(folder.path(), &["output", "-json"]).unwrap().replace("-0,", "0,").replace("-0\n", "0\n");
    let outputs: Json = serde_json::from_str(&printed).unwrap();
    for (number, (_, wanted)) in cases.iter().enumerate() {
        assert_eq!(&outputs["all"]["value"][number], wanted, "c{number}");
    }
}

#[test]
#[ignore = "needs OpenTofu at $TOFU"]
fn opentofu_does_not_plan_a_partial_result() {
    let loss = Diagnostic::loss(crate::diagnostics::Code::UnsupportedProperty, Span::NONE, "a property is dropped");
    let folder = saved(&write(&Stack::default(), &Sources::default(), &[loss]));
    assert!(tofu(folder.path(), &["plan"]).unwrap_err().contains("unconverted"));
}
