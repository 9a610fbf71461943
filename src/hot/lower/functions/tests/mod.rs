mod bench;
mod inputs;

use self::bench::{Bench, Values, all_values, parse};
use crate::diagnostics::Severity;
use crate::eval::{self, Failure, python};
use crate::model::{Expr, ExprKind, HeatFunction, Reference, Value};

/// Heat's result. A `get_param` gets its parameter from the scope, so each is evaluated on its own.
fn heat(original: &Expr, values: &Values) -> Result<Value, Failure> {
    struct Parameter(Value);
    impl eval::Scope for Parameter {
        fn heat_reference(&self, _: HeatFunction, _: &[Value], _: crate::diagnostics::Span) -> Result<Value, Failure> {
            Ok(self.0.clone())
        }
    }
    let resolved = original.clone().rewrite(&mut |part| match &part.kind {
        ExprKind::Heat(HeatFunction::GetParam, arguments) => {
            let mut known = arguments.iter().map(|argument| eval::evaluate(argument, values).unwrap());
            let parameter = Parameter(known.next().unwrap());
            let arguments = std::iter::once(Expr::text("name")).chain(known.map(Expr::from)).collect();
            eval::evaluate(&ExprKind::Heat(HeatFunction::GetParam, arguments).into(), &parameter).unwrap().into()
        }
        _ => part,
    });
    eval::evaluate(&resolved, values)
}

/// The evaluator leaves a few results unknown, such as `\uXXXX` in JSON. `tests/functions.rs` has the tools judge those.
fn agree(heat: &Option<Value>, terraform: &Option<Value>) -> bool {
    match (heat, terraform) {
        (Some(Value::Text(text)), Some(Value::Unknown)) => text.contains("\\u00f6"),
        (Some(heat), _) if !heat.is_known() => true,
        _ => heat == terraform,
    }
}

/// With each value as the default, the result is Heat's or a loss is reported. Each case converts with some default.
#[track_caller]
fn faults_with_defaults(source: &str) -> Vec<String> {
    let original = parse(source);
    let mut converted = 0;
    let mut faults = Vec::new();
    for values in all_values(&original) {
        let mut bench = Bench::new(values.clone());
        let lowered = bench.lower(original.clone());
        if !bench.reported(Severity::Loss) {
            converted += 1;
            let (expected, actual) = (heat(&original, &values).ok(), bench.run(&lowered, &values));
            if !agree(&expected, &actual) {
                faults.push(format!("{source} with {values:?}: Heat {expected:?}, Terraform {actual:?}"));
            }
        }
    }
    assert!(converted > 0, "{source} never converts");
    faults
}

/// Converted with no value known, the result is Heat's for every value, but for those that a note rules out.
#[track_caller]
fn faults_with_later_values(source: &str) -> Vec<String> {
    let original = parse(source);
    let mut bench = Bench::default();
    let lowered = bench.lower(original.clone());
    assert!(!bench.reported(Severity::Loss), "{source}: {:?}", bench.diagnostics);
    // No variable can tell 2.0 from 2.
    let is_expressible = |values: &Values| values.0.values().all(|value| python::text(value) != "2.0");
    let fault = |values: Values| {
        let (expected, actual) = (heat(&original, &values).ok(), bench.run(&lowered, &values));
        // Terraform may also refuse null for a whole json parameter.
        let has_null = values.0.get(&Reference::Input("j".to_owned())) == Some(&Value::Null);
        let is_ruled_out = actual.is_none() && (has_null || bench.reported(Severity::Note));
        (!agree(&expected, &actual) && !is_ruled_out)
            .then(|| format!("{source} later with {values:?}: Heat {expected:?}, Terraform {actual:?}"))
    };
    all_values(&original).into_iter().filter(is_expressible).filter_map(fault).collect()
}

#[track_caller]
fn assert_faithful(sources: &[&str]) {
    let faults = |source: &&str| [faults_with_defaults(source), faults_with_later_values(source)];
    let faults: Vec<_> = sources.iter().flat_map(faults).flat_map(|faults| faults.into_iter().take(3)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn replacing() {
    assert_faithful(&[
        r#"{"StrReplace": ["X XY Y Z", {"X": "$t", "XY": "$n", "Y": "$b", "Z": "$o"}]}"#,
        r#"{"StrReplace": ["=X", {"X": "$j"}]}"#,
        r#"{"StrReplace": ["=X Y", {"X": "$l", "Y": {"b": "$b", "a": ["$n", "é"]}}]}"#,
        r#"{"StrReplace": ["=X", {"X": {"k": "$t"}}]}"#,
        r#"{"StrReplace": ["=X", {"X": {"If": ["$b", 1, "$j"]}}]}"#,
        r#"{"StrReplace": ["@echo X ${X} for", {"X": "$t", "for": "$b", "unused": 1}]}"#,
        r#"{"StrReplace": [{"ListJoin": ["", ["@a X", "Y X"]]}, {"X": "$t", "XY": "$n"}]}"#,
        r#"{"StrReplace": [{"ListJoin": ["\n", ["@a X", "\nY X"]]}, {"X": "$t", "XY": "$n"}]}"#,
        r#"{"StrReplace": [{"If": ["$b", "@X", "$t"]}, {"X": "$n"}]}"#,
        r#"{"StrReplace": ["$t", {"/x y/": "$1"}]}"#,
        r#"{"StrReplace": ["$t", {"X": "Y", "Y": "$t2"}]}"#,
        r#"{"StrReplace": ["$t", {"<a>": "<b>", "<b>": "$n", "X": "", "+": "."}]}"#,
        r#"{"StrReplace": ["$t", {" X": "1", "Y X": "2", "X ": "3"}]}"#,
        r#"{"StrReplace": ["$j", {"X": "1"}]}"#,
        r#"{"StrReplace": ["X Y", {"X": {"If": ["$b", "$t"]}, "Y": "y"}]}"#,
        r#"{"StrReplace": ["X Y", {"If": ["$b", {"X": "$t"}, {"Y": "$n"}]}]}"#,
        r#"{"StrReplaceScalars": ["=X", {"X": "$j"}]}"#,
        r#"{"StrReplaceStrict": ["$t", {"XY": "1", "Y": "2"}]}"#,
        r#"{"StrReplaceVeryStrict": ["X Y", {"X": "$j", "Y": "$t"}]}"#,
    ]);
}

#[test]
fn joining_splitting_and_hashing() {
    assert_faithful(&[
        r#"{"ListJoin": ["$t", ["a", "$o", null], null, "$l"]}"#,
        r#"{"ListJoin": ["-", "$j"]}"#,
        r#"{"ListJoin": ["-", ["a", "$j", "$l"]]}"#,
        r#"{"ListJoin": ["-", ["a", {"If": ["$b", "$j"]}], {"If": ["$b", "$l", [["a"]]]}]}"#,
        r#"{"ListJoinText": ["-", "$j"]}"#,
        r#"{"ListJoinText": ["-", ["$j"]]}"#,
        r#"{"StrSplit": ["$t", "$t2"]}"#,
        r#"{"StrSplit": [",", "$o", -2]}"#,
        r#"{"StrSplit": [",", "$j", "0"]}"#,
        r#"{"StrSplit": [",", "$t", "$n"]}"#,
        r#"{"Digest": ["SHA1", "$t"]}"#,
        r#"{"Digest": [{"If": ["$b", "md5", "sha256"]}, "$t"]}"#,
    ]);
}

#[test]
fn choosing_and_comparing() {
    assert_faithful(&[
        r#"{"If": ["$b", "$n", "$t"]}"#,
        r#"{"If": ["$b", "$j", []]}"#,
        r#"{"If": ["$b", [{"a": 1, "b": "x"}, {"a": 2}], []]}"#,
        r#"{"If": ["$b", {"a": [1]}, {"a": "$l"}]}"#,
        r#"{"If": ["$b", ["$o"], "$l"]}"#,
        r#"[{"If": ["$b", 1]}, {"If": ["$b2", "a"]}]"#,
        r#"[0, {"If": ["$b", {"If": ["$b2", 1]}, "x"]}, {"If": ["$b", 2, {"If": ["$b2", "y"]}]}]"#,
        r#"{"a": {"If": ["$b", 1]}, "b": null, "c": {"If": ["$b2", "$l"]}}"#,
        r#"[{"Equals": ["$j", true]}, {"Equals": [0, "$j"]}, {"Equals": ["$j", []]}, {"Equals": ["$j", "a"]}]"#,
        r#"[{"Equals": ["$b", "$n"]}, {"Equals": ["$b", 1]}, {"Equals": ["$n", "1"]}, {"Equals": [false, "$b"]}]"#,
        r#"[{"Equals": ["$l", []]}, {"Equals": ["$l", ["a"]]}, {"Equals": ["$l", {}]}, {"Equals": ["$l", "$j"]}]"#,
        r#"{"And": [{"Not": ["$b"]}, {"Or": ["$b", "$b2"]}]}"#,
        r#"[{"Contains": ["a", "$t"]}, {"Contains": ["$t", "$l"]}]"#,
        r#"{"Contains": ["a", "$j"]}"#,
        r#"{"Contains": ["$n", "$j"]}"#,
        r#"{"Contains": ["$j", [null, 1, []]]}"#,
    ]);
}

#[test]
fn lists_and_maps() {
    assert_faithful(&[
        r#"{"ListConcat": [["$l", {"If": ["$b", [1], [2, 3]]}, null]]}"#,
        r#"{"ListConcat": [["$j", {"If": ["$b", "$l"]}]]}"#,
        r#"{"ListConcat": ["$j"]}"#,
        r#"{"ListConcatUnique": [["$l", ["a"]]]}"#,
        r#"{"ListConcatUnique": [["$l", "$j"]]}"#,
        r#"{"Filter": [["", "a"], "$l"]}"#,
        r#"{"Filter": [[null], "$j"]}"#,
        r#"{"Filter": ["$j", ["a", 1, "$o"]]}"#,
        r#"{"MapMerge": [[{"a": 1, "c": "$t"}, null, {"a": 2}, "$j"]]}"#,
        r#"{"MapMerge": [[{"If": ["$b", {"a": 1, "b": "x"}]}, {"If": ["$b2", {"a": 2, "b": "y"}]}]]}"#,
        r#"{"MapMerge": ["$j"]}"#,
        r#"{"MapReplace": ["$j", {"keys": {"a": "c", "0": "1"}, "values": {"a": 1, "1": "one"}}]}"#,
        r#"{"MapReplace": [{"a": "$t", "b": 1}, {"keys": "$j"}]}"#,
        r#"{"MapReplace": [{"a": "a", "b": "$n"}, {"values": "$j"}]}"#,
    ]);
}

#[test]
fn repeating() {
    assert_faithful(&[
        r#"{"Repeat": [{"X": "$l"}, {"X": ["-X-", "$n"], "k": "@X"}, true]}"#,
        r#"{"Repeat": [{"X": ["Y", "b"], "Y": "$l"}, "X/Y", true]}"#,
        r#"{"Repeat": [{"X": "$l", "Z": "$l2"}, "X/Z", false]}"#,
        r#"{"Repeat": [{"X": ["a", "$o"], "Z": {"z": 1, "a": 2}}, "X/Z", true]}"#,
        r#"{"Repeat": [{"X": "$j"}, "X", true]}"#,
        r#"{"Repeat": [{"Z": "$l"}, {"Repeat": [{"W": ["Z", "w"]}, "W-Z", true]}, true]}"#,
        r#"{"Repeat": [{"Z": "$l"}, {"StrReplace": ["@Z W", {"W": {"ListJoin": ["", ["Z", "$o"]]}}]}, true]}"#,
        r#"{"Repeat": [{"<z>": "$l"}, {"StrReplace": ["W", {"W": {"k": "<z>", "o": "$o"}}]}, true]}"#,
    ]);
}

#[test]
fn urls() {
    assert_faithful(&[
        r#"{"MakeUrl": [{"scheme": "http", "host": "$t", "port": "$n"}]}"#,
        r#"{"MakeUrl": [{"scheme": "db", "username": "$t", "password": "$t2"}]}"#,
        r#"{"MakeUrl": [{"scheme": "$t", "path": "$t2"}]}"#,
        r#"{"MakeUrl": [{"host": "$t", "path": "$t2", "fragment": "$t"}]}"#,
        r#"{"MakeUrl": [{"host": "::1", "path": "a b", "query": {"z/": "$t", "b": "$b", "o": "$o"}}]}"#,
    ]);
}

#[test]
fn paths() {
    assert_faithful(&[
        r#"[{"GetParam": ["$l", 1]}, {"GetParam": ["$l", "-1"]}, {"GetParam": ["$l", "a"]}, {"GetAttr": ["$l", "0"]}]"#,
        r#"[{"GetParam": ["$l", "$n"]}, {"GetParam": ["$l", "$t"]}]"#,
        r#"[{"GetParam": ["$t", 0]}, {"GetParam": ["$n", 0]}]"#,
        r#"[{"GetParam": ["$j", "a", "X"]}, {"GetAttr": ["$j", "b"]}]"#,
        r#"[{"GetAttr": [{"a b": ["$t"]}, "a b", -1]}, {"GetAttr": [{"a": "$t"}, "b"]}, {"GetAttr": [["$t"], 1]}]"#,
        r#"{"Select": [1, "$l"]}"#,
    ]);
}

#[test]
fn forms_that_follow_the_known_values() {
    let faults = [
        r#"[{"GetParam": ["$j", 0]}, {"GetParam": ["$j", "-1"]}, {"GetAttr": ["$j", "0"]}, {"GetParam": ["$j", "$t"]}]"#,
        r#"{"Select": ["a", "$j"]}"#,
r#"{"Repeat": [{"X": "$l", "Y": "$l2"}, "X/Y", false]}"#,
        r#"{"Repeat": [{"X": "$l"}, ["$t", "$o"], true]}"#,
    ]
    .map(faults_with_defaults);
    assert!(faults.iter().all(Vec::is_empty), "{faults:#?}");
}

fn defaults(name: &str, json: &str) -> Values {
    Values([(Reference::Input(name.to_owned()), eval::json::decode(json).unwrap())].into_iter().collect())
}

#[test]
fn what_terraform_cannot_say_is_a_loss_with_a_cure() {
    for (source, name, value, cause) in [
        (r#"{"StrReplace": ["X", {"X": "$n"}]}"#, "n", "2.0", "such as 2.0"),
        (r#"{"Digest": ["md5", "$t"]}"#, "t", r#""é""#, "only with ASCII text"),
        (r#"{"Digest": ["sha224", "$t"]}"#, "t", r#""a""#, "only with md5"),
        (r#"{"Repeat": [{"X": "$j"}, "X", true]}"#, "j", r#"{"b": 1, "a": 2}"#, "Terraform sorts them"),
        (r#"{"StrReplace": ["X", "$j"]}"#, "j", r#"{"X": 1}"#, "computed keys"),
        (r#"{"ListJoin": ["", ["$n"]]}"#, "n", "1", "not numbers"),
        (r#"{"StrReplaceStrict": ["X", {"Y": "$n"}]}"#, "n", "1", "Y in its template"),
        (r#"{"ListConcatUnique": [[[1], "$j"]]}"#, "j", "[true]", "another result"),
        (r#"{"Yaql": ["$t", {}]}"#, "t", r#""1""#, "computed expression"),
    ] {
        let mut bench = Bench::new(defaults(name, value));
        assert!(bench.lower(parse(source)).has_gap(), "{source}");
        let loss = bench.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Loss).unwrap();
        assert!(loss.cause.contains(cause) && loss.cure.is_some(), "{source}: {loss:?}");
    }
}

#[test]
fn plain_types_need_no_guard() {
    let [text, flag, list] = [r#""$t""#, r#""$b""#, r#""$l""#].map(parse);
    for (source, expected) in [
        (r#"{"StrReplace": ["a X", {"X": "$t"}]}"#, Expr::template([Expr::text("a "), text.clone()])),
        (r#"{"ListJoin": ["-", ["a", "$t"]]}"#, Expr::template([Expr::text("a-"), text.clone()])),
        (r#"{"Equals": ["$b", true]}"#, flag.clone()),
        (r#"{"If": ["$b", "$l", []]}"#, flag.clone().choose(list, Expr::list([]))),
        (r#"{"If": ["$b", [{"a": 1, "b": "x"}], []]}"#, flag.choose(parse(r#"[{"a": 1, "b": "x"}]"#), Expr::list([]))),
        (r#"{"Repeat": [{"X": ["a", "$t"]}, {"k": "X"}, true]}"#, parse(r#"[{"k": "a"}, {"k": "$t"}]"#)),
    ] {
        let mut bench = Bench::default();
        assert_eq!(bench.lower(parse(source)), expected);
        assert!(bench.checks.is_empty() && bench.diagnostics.is_empty(), "{source}");
    }
}

#[test]
fn a_script_stays_a_file() {
    let lowered =
        Bench::default().lower(parse(r#"{"StrReplace": ["@%Port% <port> %Port%", {"%Port%": "$n", "<port>": "a"}]}"#));
    let ExprKind::TemplateFile(file) = lowered.kind else { panic!("{lowered:?}") };
    assert_eq!(file.variables.iter().map(|(name, _)| name).collect::<Vec<_>>(), ["port", "port_2"]);
}

#[test]
fn a_group_fills_values_and_not_keys() {
    for (value, expected) in
        [(r#"{"a": ["n%i%", 1]}"#, r#"{"%i%": "7", "j": {"a": ["n7", 1]}}"#), (r#""%i%""#, r#"{"%i%": "7", "j": "7"}"#)]
    {
        let values = defaults("j", value);
        let mut bench = Bench::new(values.clone());
        let filled = bench.fill(parse(r#"{"%i%": "%i%", "j": "$j"}"#), "%i%", &Expr::integer(7));
        assert_eq!(bench.run(&filled, &values), parse(expected).literal());
    }
}
