//! Holds the evaluator to `tofu console`: the same value and type, the same unknown and sensitive parts, or an error
//! from both.

#![expect(clippy::unwrap_used, clippy::indexing_slicing, reason = "a helper that fails is a test that fails")]

mod console;
mod generate;
mod key;
mod world;

use std::collections::HashSet;

use stackport::diagnostics::Code;
use stackport::eval::{self, NoScope, Val};
use stackport::model::{ExprKind, Function};
use world::{World, parse};

fn written() -> impl Iterator<Item = &'static str> {
    include_str!("cases.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn value(source: &str) -> Val {
    eval::compute(&parse(source), &World::new()).unwrap()
}

#[test]
#[ignore = "needs OpenTofu, named by $TOFU"]
fn opentofu_agrees() {
    let world = World::new();
    let cases: Vec<_> = written().map(String::from).chain(key::cases()).chain(generate::cases()).collect();
    let answers = console::ask(&world, &cases);

    let mut differences = Vec::new();
    let mut succeeded = HashSet::new();
    for (case, theirs) in cases.iter().zip(&answers) {
        let expr = parse(case);
        let ours = eval::compute(&expr, &world);
        if !console::agrees(ours.as_ref().ok(), theirs.as_ref()) {
            let ours = ours.as_ref().map(console::Answer::of).map_err(|failure| &failure.cause);
            differences.push(format!("{case}\n  ours:   {ours:?}\n  theirs: {theirs:?}"));
        }
        let calls = expr.descendants().filter_map(|part| match part.kind {
            ExprKind::Call(function, _) => Some(function),
            _ => None,
        });
        succeeded.extend(calls.filter(|_| theirs.is_some()));
    }
    assert!(differences.is_empty(), "{} of {} differ:\n{}", differences.len(), cases.len(), differences.join("\n"));

    let missed: Vec<_> = Function::ALL.iter().filter(|function| !succeeded.contains(function)).collect();
    assert!(missed.is_empty(), "no case succeeds with {missed:?}");
    let values = answers.iter().flatten().count();
    println!("{values} values and {} errors agree", cases.len() - values);
    assert!(values >= 2000 && cases.len() - values >= 500);
}

/// Keeps what `opentofu_agrees` has seen for a machine without OpenTofu, and shows the messages and the terms.
#[test]
fn written_cases_keep_their_results() {
    let world = World::new();
    let result = |case| match eval::compute(&parse(case), &world) {
        Ok(value) => format!("{case}\n    {value}\n"),
        Err(failure) => format!("{case}\n    error: {}; {}\n", failure.cause, failure.cure.unwrap()),
    };
    let results: String = written().map(result).collect();
    insta::with_settings!({ snapshot_path => ".", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!("cases", results);
    });
}

#[test]
fn what_a_scope_cannot_answer_is_unknown() {
    for source in [
        "timestamp()",
        "plantimestamp()",
        "uuid()",
        r#"bcrypt("a", 4)"#,
        r#"pathexpand("~/a")"#,
        r#"abspath("a")"#,
        r#"file("a")"#,
        r#"filemd5("a")"#,
        r#"fileexists("a")"#,
        r#"fileset(".", "*")"#,
        r#"templatefile("a", {})"#,
    ] {
        assert!(eval::compute(&parse(source), &NoScope).unwrap().is_unknown(), "{source}");
    }
    assert_eq!(value(r#"[abspath("a/../b"), pathexpand("~/c")]"#), value(r#"["/project/b", "/home/user/c"]"#));
    assert_eq!(value(r#"bcrypt("a", "4")"#), Val::text(r#"bcrypt of ["a", 4]"#));
}

#[test]
fn an_unknown_equals_the_same_unknown_however_it_is_spelled() {
    let template = value(r#""a-${var.text}""#);
    assert_eq!(value(r#"format("%s-%s", "a", var.text)"#), template);
    assert_eq!(value(r#"join("-", ["a", var.text])"#), template);
    assert_ne!(value(r#"format("a-%5s", var.text)"#), template);
    assert_ne!(value("upper(var.text)"), value("lower(var.text)"));
}

#[test]
fn a_secret_stays_sensitive_in_an_unknown_and_out_of_every_message() {
    let world = World::new();
    for function in Function::ALL {
        for secret in ["var.secret", "[var.secret]", "{ (var.secret) = var.secret }"] {
            for arguments in ["S", "S, S", "S, S, S", "S, var.any", "var.any, S", "S, 1", "S, {}", "\"%d\", S", "{}, S"]
            {
                let source = format!("{}({})", function.name(), arguments.replace('S', secret));
                let shown = format!("{:?}", eval::compute(&parse(&source), &world));
                assert!(
                    !shown.contains(world::SECRET) || *function == Function::NonSensitive,
                    "{source} gives {shown}"
                );
            }
        }
    }
    assert!(value(r#"replace(var.text, "a", var.secret)"#).is_sensitive());
}

#[test]
fn growth_stops_at_the_limit() {
    for source in [
        r#"format("%999999999s", "a")"#,
        r#"formatlist("%9999999s", range(1000))"#,
        r#"indent(99999999, "a\nb")"#,
        "setproduct(range(1000), range(1000), range(1000))",
        r#"join(format("%9999999s", ""), range(1000))"#,
        r#"split("", format("%9999999s", ""))"#,
        r#"replace(format("%9999s", ""), "/.*/", replace(format("%9999s", ""), " ", "$0"))"#,
        r#"jsondecode("${replace(format("%999s", ""), " ", "[")}${replace(format("%999s", ""), " ", "]")}")"#,
        r#"yamldecode("a0: &a0 x\n${join("\n", [for n in range(40) : "a${n + 1}: &a${n + 1} [*a${n}, *a${n}]"])}")"#,
    ] {
        assert_eq!(eval::compute(&parse(source), &NoScope).unwrap_err().code, Code::Limit, "{source}");
    }
}
