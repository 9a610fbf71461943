use Function as T;
use HeatFunction as H;

use super::*;
use crate::diagnostics::{Code, Sources, Span};
use crate::model::{BinaryOp, ExprKind, For, Function, HeatFunction, Type};

/// JSON in which `"?"` stands for an unknown value.
fn expr(source: &str) -> Expr {
    let unknown = |part: Expr| if part.as_text() == Some("?") { Expr::gap() } else { part };
    Expr::from(json::decode(source).unwrap()).rewrite(&mut { unknown })
}

fn heat(function: HeatFunction, arguments: &str) -> Expr {
    ExprKind::Heat(function, expr(arguments).as_list().unwrap().to_vec()).into()
}

fn terraform(function: Function, arguments: &str) -> Expr {
    Expr::call(function, expr(arguments).as_list().unwrap().to_vec())
}

#[track_caller]
fn assert_gives(actual: &Expr, expected: &str) {
    assert_eq!(evaluate(actual, &NoScope), evaluate(&expr(expected), &NoScope), "{actual:?}");
}

#[test]
fn heat_functions_give_what_heat_gives() {
    for (function, arguments, expected) in [
        (H::StrReplace, r#"["$a $ab", {"$a": "$ab", "$ab": [true, 2.0]}]"#, r#""$ab [true, 2.0]""#),
        (H::StrReplace, r#"["a b", {"a": true, "b": null, "unused": "?"}]"#, r#""True ""#),
        (H::StrReplace, r#"["a", {"a": "?"}]"#, r#""?""#),
        (H::ListJoin, r#"["-", ["a", null], null, [{"k": 1}]]"#, r#""a--{\"k\": 1}""#),
        (H::StrSplit, r#"[",", "a,b,c", "-1"]"#, r#""c""#),
        (H::StrSplit, r#"[",", null]"#, "null"),
        (H::Select, r#"["k", "{\"k\": 1}"]"#, "1"),
        (H::Select, "[5, [1]]", r#""""#),
        (H::Equals, "[[true], [1.0]]", "true"),
        (H::Contains, r#"["a", ["?", "a"]]"#, "true"),
        (H::Contains, r#"["b", ["?", "a"]]"#, r#""?""#),
        (H::And, r#"["?", false]"#, "false"),
        (H::Or, r#"["?", false]"#, r#""?""#),
        (H::Digest, r#"["MD5", "é"]"#, r#""3406877694691ddd1dfb0aca54681407""#),
        (H::Repeat, r#"[{"X": ["1", "2"], "Y": ["a", "b"]}, "XY", true]"#, r#"["1a", "1b", "2a", "2b"]"#),
        (H::Repeat, r#"[{"X": ["Y"], "Y": ["a"]}, {"X": "X"}, false]"#, r#"[{"a": "a"}]"#),
        (H::Repeat, r#"[{"X": ["?"]}, {"a": "X", "b": "c"}, true]"#, r#"[{"a": "?", "b": "c"}]"#),
        (H::MapMerge, r#"[[{"a": 1, "b": "?"}, null, {"a": null}]]"#, r#"{"a": null, "b": "?"}"#),
        (H::MapReplace, r#"[{"a": "x"}, {"keys": {"a": "b"}, "values": {"x": 1}}]"#, r#"{"b": 1}"#),
        (H::ListConcatUnique, r#"[[[80, "80"], null, [80]]]"#, r#"[80, "80"]"#),
        (H::Filter, r#"[[null, ""], ["a", "", null]]"#, r#"["a"]"#),
        (H::MemberListToMap, r#"["K", "V", [".member.0.K=a", ".member.0.V=b=c"]]"#, r#"{"a": "b=c"}"#),
        (
            H::MakeUrl,
            r#"[{"scheme": "http", "password": "p/ ", "host": "::1", "port": 80, "path": "a b", "query": {"q": "/ "}}]"#,
            r#""http://:p%2F%20@[::1]:80/a%20b?q=/+""#,
        ),
    ] {
        assert_gives(&heat(function, arguments), expected);
    }
}

#[test]
fn heat_functions_fail_where_heat_fails() {
    for (function, arguments, cause) in [
        (H::ListJoin, r#"[":", ["?", 80]]"#, "`list_join` needs text as an item to join, but gets a number"),
        (H::StrSplit, r#"["/", "a/b", 2]"#, "`str_split` has an index past the last piece"),
        (H::StrReplaceVeryStrict, r#"["a", {"a": []}]"#, "`str_replace_vstrict` has an empty value for a key: `a`"),
        (H::Repeat, r#"[{"X": ["1"], "Y": []}, "X", false]"#, "`repeat` has lists of different lengths"),
        (H::Digest, r#"["md5", "€"]"#, "`digest` gets a character outside Latin-1"),
        (H::Not, "[1]", "`not` needs a condition, but gets a number"),
    ] {
        assert_eq!(evaluate(&heat(function, arguments), &NoScope).unwrap_err().cause, cause);
    }
}

struct Secret;

impl Scope for Secret {
    fn heat_reference(&self, _: HeatFunction, _: &[Value], _: Span) -> Result<Value, Failure> {
        Ok(json::decode(r#"{"hunter2": ["x", "y"]}"#).unwrap())
    }
}

#[test]
fn a_failure_quotes_and_points_at_written_text_only() {
    let span = Span::new(Sources::default().add(String::new(), String::new()), 3..7);
    let strict = |params| Expr::from(ExprKind::Heat(H::StrReplaceStrict, vec![Expr::text(""), params]));
    let written = expr(r#"{"zone": 1}"#).map_parts(|part| part.at(span));

    let failure = evaluate(&strict(written), &NoScope).unwrap_err();
    assert_eq!(failure.span, span);
    assert!(failure.cause.ends_with(": `zone`"));
    assert_eq!(failure.cure.unwrap(), "use the key in the template, or take it out of `params`");

    let failure = evaluate(&strict(heat(H::GetParam, r#"["p"]"#)), &Secret).unwrap_err();
    assert_eq!(failure.cause, "`str_replace_strict` has a key that its template does not hold");
}

#[test]
fn a_parameter_path_counts_from_the_end_and_misses_quietly() {
    let at = |path| evaluate(&heat(H::GetParam, path), &Secret).unwrap();
    assert_eq!(at(r#"["p", "hunter2", "-1"]"#), "y".into());
    assert_eq!(at(r#"["p", "other", 0]"#), "".into());
}

#[test]
fn if_is_lazy_and_can_remove_its_item() {
    let failing = heat(H::StrSplit, r#"["", "a"]"#);
    assert_gives(&ExprKind::Heat(H::If, vec![expr("false"), failing, expr("1")]).into(), "1");
    assert_gives(&Expr::list([heat(H::If, "[false, 1]"), heat(H::If, "[true, 2]")]), "[2]");
    assert_gives(&Expr::object([("a", heat(H::If, "[false, 1]"))]), "{}");
    assert_gives(&Expr::list([heat(H::If, r#"["?", 1]"#)]), r#""?""#);
    assert_gives(&Expr::list([heat(H::If, r#"["?", 1, 2]"#)]), r#"["?"]"#);
}

#[test]
fn growth_stops_at_a_limit_that_try_does_not_catch() {
    let grow = |text, _| Expr::call(T::Replace, [text, Expr::text("a"), Expr::text("a".repeat(1000))]);
    let huge = (0..5).fold(Expr::text("a"), grow);
    assert_eq!(evaluate(&huge.try_or(Expr::null()), &NoScope).unwrap_err().code, Code::Limit);
}

#[test]
fn terraform_keeps_known_parts_and_never_guesses() {
    assert_gives(&terraform(T::Length, r#"[["?", 1]]"#), "2");
    assert_gives(&terraform(T::Concat, r#"[["?"], [1]]"#), r#"["?", 1]"#);
    assert_gives(&terraform(T::Flatten, r#"[["?", 1]]"#), r#""?""#);
    assert_gives(&expr("1").binary(BinaryOp::Divide, expr("3")), r#""?""#);
    assert_gives(&expr("5").binary(BinaryOp::Divide, expr("2")), "2.5");
}

#[test]
fn terraform_syntax_has_its_meaning() {
    let choose = |then, otherwise| ExprKind::Conditional(Box::new(expr("true")), Box::new(then), Box::new(otherwise));
    assert_gives(&choose(expr("1"), expr(r#""auto""#)).into(), r#""1""#);
    assert_gives(&choose(expr("1"), terraform(T::One, "[[1, 2]]")).into(), "1");
    assert_gives(&expr("[]").index(expr("0")).try_or(expr("7")), "7");
    assert_gives(&expr("{}").attribute("a").through(T::Can), "false");
    assert_gives(&expr(r#"[{"a": 1}, "?"]"#).splat("a"), r#"[1, "?"]"#);

    let [key, value] = ["k", "v"].map(|name| Expr::bound(name, Type::Any));
    let by_value = For::map("v", expr(r#"{"b": 1, "a": 1}"#), value, key).indexed("k");
    assert_gives(&For { grouped: true, ..by_value.clone() }.into(), r#"{"1": ["a", "b"]}"#);
    assert_eq!(evaluate(&by_value.into(), &NoScope).unwrap_err().cause, "`for` gives two items the same key");
}
