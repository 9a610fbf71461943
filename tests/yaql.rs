//! Holds yaql's evaluation to the real yaql, and its translation to the evaluation.
#![cfg(test)]

use std::path::Path;
use std::process::Command;

use serde_json::json;
use stackport::diagnostics::Sources;
use stackport::eval::{self, Scope, json::decode};
use stackport::model::{Expr, Function, Input, Output, Reference, Sensitivity, Stack, Type, Value};
use stackport::terraform;
use stackport::yaql::{Error, evaluate, translate, validate};

/// The entries of `$.data`, with their types and their values as JSON.
fn inputs() -> Vec<(&'static str, Type, &'static str)> {
    let server = Type::object([("name".to_owned(), Type::Text), ("size".to_owned(), Type::Number)]);
    vec![
        ("n", Type::Number, "5"),
        ("minus", Type::Number, "-7"),
        ("half", Type::Number, "2.5"),
        ("zero", Type::Number, "0"),
        ("yes", Type::Bool, "true"),
        ("cidr", Type::Text, r#""10.0.0.0/24""#),
        ("lines", Type::Text, r#"" A\r\nb ""#),
        ("digits", Type::Text, r#""12""#),
        ("blank", Type::Text, r#""""#),
        ("unset", Type::Text.or_null(), "null"),
        ("names", Type::list(Type::Text), r#"["b", "a", "", "b"]"#),
        ("none", Type::list(Type::Text), "[]"),
        ("sizes", Type::list(Type::Number), "[3, 1, 2.5, 0]"),
        ("ids", Type::list(Type::Text.or_null()), r#"["x", null, "y"]"#),
        ("groups", Type::list(Type::list(Type::Text)), r#"[["a", "b"], [], ["a"]]"#),
        ("servers", Type::list(server), r#"[{"name": "web", "size": 2}, {"name": "db", "size": 9}]"#),
        ("tags", Type::map(Type::Text), r#"{"z": "1", "a": "2"}"#),
        ("net", Type::Any, r#"{"name": "lan", "mtu": 1500, "dns": ["a", 1, null, [true]], "gone": null}"#),
        ("ports", Type::Any, r#"[{"port": "p"}, {"port": 2}]"#),
    ]
}

struct Inputs;

impl Scope for Inputs {
    fn reference(&self, reference: &Reference) -> Value {
        let Reference::Input(name) = reference else { panic!("a translation refers to {reference:?}") };
        data().as_map().unwrap()[name].clone()
    }
}

fn data() -> Value {
    Value::Map(inputs().into_iter().map(|(name, _, value)| (name.to_owned(), decode(value).unwrap())).collect())
}

/// `@` is short for `$.data.`.
fn spelled(expression: &str) -> String {
    expression.replace('@', "$.data.")
}

fn evaluated(expression: &str) -> Result<Value, Error> {
    evaluate(&spelled(expression), &data())
}

fn translated(expression: &str) -> Result<Expr, Error> {
    let input = |(name, ty, _): (&'static str, _, _)| (name, Expr::from(Reference::Input(name.to_owned())).typed(ty));
    let mut count = 0;
    translate(&spelled(expression), &Expr::object(inputs().into_iter().map(input)), &mut |name| {
        count += 1;
        format!("{name}{count}")
    })
}

const TRANSLATED: &[(&str, &str)] = &[
    ("@n / 2 + 1", "3"),
    ("[@minus / 2, @half / 2, @half * 2 / 4, float(@n) / 2, @n / 2.0, @n / 2 / 2]", "[-4, 1.25, 1.25, 2.5, 2.5, 1]"),
    ("[@minus mod 3, @n mod -3, @half mod 2, -@n * 2 - 1]", "[2, -1, 0.5, -11]"),
    ("[int(-@half), int(@digits), int(@unset), int(@yes), int(@net.mtu)]", "[-2, 12, 0, 1, 1500]"),
    ("[str(@n + 1), str(@half * 2), str(@yes), str(@unset)]", r#"["6", "5.0", "true", "null"]"#),
    ("[@n > 4 and not @zero, @net.gone < 1, @yes = 1, @digits = 12]", "[true, true, true, false]"),
    ("[@none = [], @names != ['b'], @tags = {a => '2', z => '1'}]", "[true, true, true]"),
    ("[@blank or 'x', @zero or 'x', @n and @cidr.len(), @net.gone or 1]", r#"["x", "x", 11, 1]"#),
    ("@none.len() > 0 and @none[0] = 'a'", "false"),
    ("@none.where($ = 'x') and 'an iterator is true'", r#""an iterator is true""#),
    ("@ports != '' and @ports.select({'id' => $.port}) or []", r#"[{"id": "p"}, {"id": 2}]"#),
    ("@blank != '' and @net.name.select($.port) or []", "[]"),
    ("switch(@n > 9 => 'many', @n > 1 => 1, true => [])", "1"),
    ("[coalesce(@unset, @blank, 'x'), coalesce(@net.gone, [])]", r#"["", []]"#),
    ("let(twice => @n * 2) -> [$twice, @n, $other]", "[10, 5, null]"),
    ("[@unset?.toUpper(), @net?.name]", r#"[null, "lan"]"#),
    ("[@lines.len(), @net.len(), @net.name.len(), len(@names)]", "[6, 4, 3, 4]"),
    (
        "[@cidr.split('/')[-1], @cidr.replace('.', '-'), 'a/b/'.replace('/b/', @digits)]",
        r#"["24", "10-0-0-0/24", "a12"]"#,
    ),
    ("[@lines.trim().toLower(), concat(@digits, 'x') + @net.name]", r#"["a\r\nb", "12xlan"]"#),
    ("[@cidr.startsWith('9', '10.'), @cidr.endsWith('0'), isEmpty(@unset)]", "[true, false, true]"),
    ("['/' in @cidr, 'c' in @names, @net.dns.contains('a'), 'a' in @net.name]", "[true, false, true, true]"),
    ("[@net.containsKey('gone'), @net.get('gone', 1), @tags.get('q', 1), @tags['q', 'r']]", r#"[true, null, 1, "r"]"#),
    ("[@tags.keys().orderBy($), 'z' in @tags.keys(), {z => 1, a => 2}.values()]", r#"[["a", "z"], true, [1, 2]]"#),
    ("@tags.set(a, 3) + dict(b => @n)", r#"{"z": "1", "a": 3, "b": 5}"#),
    ("@servers.where($.size > 2).select($.name.toUpper())", r#"["DB"]"#),
    ("[@servers.name.join(','), '-'.join(@sizes), @ports.port.last()]", r#"["web,db", "3-1-2.5-0", 2]"#),
    ("@servers.toDict($.name, $.size)", r#"{"web": 2, "db": 9}"#),
    ("dict(@names.select([$, $.len()]))", r#"{"b": 1, "a": 1, "": 0}"#),
    ("list(@ids.where($ != null).where($.startsWith('y')))", r#"["y"]"#),
    (
        "[@groups.flatten().distinct(), @groups.selectMany($), @net.dns.flatten()]",
        r#"[["a", "b"], ["a", "b", "a"], ["a", 1, null, true]]"#,
    ),
    ("[@sizes.sum(), @sizes.max(), @sizes.min(-1), @names.sum(), max(@n, 9)]", r#"[6.5, 3, -1, "bab", 9]"#),
    (
        "[@names.first(), @names.last(), @none.first(1), @none.last(null), @names[@minus + 4]]",
        r#"["b", "b", 1, null, "a"]"#,
    ),
    ("[@names.take(9).skip(3), @none + @sizes + @ids.take(1)]", r#"[["b"], [3, 1, 2.5, 0, "x"]]"#),
    ("[range(@minus), range(3, @n).select($ / 2), range(@n, 1)]", "[[], [1, 2], []]"),
    ("[@sizes.any($ > 2), @sizes.all(), @none.any()]", "[true, false, false]"),
];

const ONLY_EVALUATED: &[(&str, &str)] = &[
    ("@tags.keys().toList()", r#"["z", "a"]"#),
    ("@tags.values().join('')", r#""12""#),
    ("int(@n * 0.7)", "3"),
    ("list(@none.orderBy($))", "[[]]"),
    ("@net.name * 2", r#""lanlan""#),
    ("@net.name + @net.name", r#""lanlan""#),
    ("@sizes.select($ * 2).select($ / 2)", "[3, 1, 2.5, 0]"),
    ("'a,b'.split(',') = [a, b]", "false"),
    ("[1, true, 1.0, '1'].distinct()", r#"[1, "1"]"#),
    ("[{a => [1]}, {a => [1, 2], b => 1}].reduce($1.mergeWith($2), {})", r#"{"a": [1, 2], "b": 1}"#),
    ("@servers.orderByDescending($.size).name", r#"["db", "web"]"#),
    ("[@cidr.rightSplit('.', 1), @lines.split(), @cidr.substring(-2)]", r#"[["10.0.0", "0/24"], ["A", "b"], "24"]"#),
    ("[round(2.5), str(1 / 4.0), isList(@names), @cidr.indexOf('/')]", r#"[2.0, "0.25", true, 8]"#),
    ("@names.zip(@ids).enumerate().last()", r#"[2, ["", "y"]]"#),
    ("dict(@tags.delete(z).items())", r#"{"a": "2"}"#),
    (r"['\x41\u00e9\101\n\d', `\n\``, 1 < 2 = true, 'a' < 'b']", r#"["AéA\n\\d", "\\n`", true, true]"#),
    ("[range(0, 999, 1).take(2), range(201).len(), [1, 0].select(1 / $).first()]", "[[0, 1], 201, 1]"),
];

const FAILING: &[&str] = &[
    "@missing",
    "@n / 0",
    "@names[4]",
    "@none.first()",
    "@names.where(true)[0]",
    "range(201)",
    "@n + 'a'",
    "int('x')",
];

const UNSUPPORTED: &[&str] = &[
    "@cidr =~ 'x'",
    "@names.groupBy($.len())",
    "@tags.keys()",
    "now()",
    "@cidr * -1500",
    "str(@names)",
    "@cidr.split(, 1)",
    "@cidr.split(separator => '/')",
    "let(once => @names.select($)) -> [$once.len(), $once.len()]",
];

const MALFORMED: &[&str] = &[
    "",
    "1 +",
    "(1",
    "1 2",
    "[1,]",
    "f(a => 1, 2)",
    "f(, a => 1)",
    "1 == 1",
    "a => 1",
    "1 and(2)",
    "1a",
    "__a",
    "$.in",
    "'a",
    r"'\xzz'",
    "f (1)",
    "1 # no",
    "$.data[*]",
];

#[test]
fn expressions_have_their_values() {
    for (expression, expected) in TRANSLATED.iter().chain(ONLY_EVALUATED) {
        assert_eq!(evaluated(expression), Ok(decode(expected).unwrap()), "{expression}");
    }
}

#[test]
fn common_forms_are_translated_and_others_refused() {
    for (expression, expected) in TRANSLATED {
        let expr = translated(expression).unwrap_or_else(|error| panic!("{expression}: {error:?}"));
        assert_eq!(eval::evaluate(&expr, &Inputs).ok(), decode(expected), "{expression}");
    }
    for expression in ONLY_EVALUATED.iter().map(|(expression, _)| expression).chain(UNSUPPORTED) {
        assert!(matches!(translated(expression), Err(Error::Unsupported(_))), "{expression}");
    }
}

#[test]
fn each_error_has_its_kind() {
    for expression in FAILING {
        assert!(matches!(evaluated(expression), Err(Error::Failed(_))), "{expression}");
    }
    for expression in UNSUPPORTED {
        assert_eq!(validate(&spelled(expression)), Ok(()));
        assert!(matches!(evaluated(expression), Err(Error::Unsupported(_))), "{expression}");
    }
    for expression in MALFORMED {
        assert!(matches!(validate(expression), Err(Error::Syntax(_))), "{expression}");
    }
}

#[test]
fn depth_and_growth_are_bounded() {
    let nested = format!("{}1{}", "[".repeat(9999), "]".repeat(9999));
    let doubled = format!("let(a => @names) -> {}$a", "let(a => [$a, $a]) -> ".repeat(40));
    for expression in [nested, doubled, format!("{}1", "-".repeat(9999))] {
        assert!(matches!(evaluated(&expression), Err(Error::Unsupported(_))));
        assert!(matches!(translated(&expression), Err(Error::Unsupported(_))));
    }
    let longest = format!("@cidr{}", ".trim()".repeat(98));
    assert_eq!(evaluated(&longest), Ok("10.0.0.0/24".into()));
    assert!(translated(&longest).is_ok());
}

/// Each `#` takes an earlier expression.
const PATTERNS: &str = "# + #;# - #;# * #;# / #;# mod #;-#;# = #;# != #;# < #;# >= #;# in #;not #;# and #;# or #;\
    # and # or #;[#, #];{k => #};#[#];#[0];#[-1];#.name;#?.len();str(#);int(#);bool(#);abs(#);list(#);dict(#);range(#);\
    range(#, #);max(#, #);concat(#, #);coalesce(#, #);switch(# => #, # => #);let(#) -> [$, $];float(#) / #;\
    let(v => #) -> #.select([$, $v]);#.len();#.count();#.first();#.last();#.first(#);#.last(#);#.single();#.sum();#.sum(#);\
    #.min();#.max(#);#.flatten();#.distinct();#.reverse();#.toList();#.take(#);#.skip(#);#.append(#);#.concat(#);\
    #.contains(#);#.join(#);#.split(#);#.replace(#, #);#.trim();#.toUpper();#.isEmpty();#.startsWith(#);#.keys();\
    #.values();#.keys().len();#.values().toList();#.items().toList();#.get(#);#.get(#, #);#.containsKey(#);#.set(#, #);#.set(#);\
    #.any();#.all();#.where($);#.where($ != null);#.select($ / 2);#.select(str($));#.select([$, 1]);#.select($.len());\
    #.select($.select($));#.selectMany($);#.any($ = 1);#.toDict(str($));#.orderBy($);#.mergeWith(#);#.indexOf(#);\
    #.substring(#, #);#.zip(#);#.enumerate();#.reduce($1 + $2);isList(#);round(#);#.trim(#);#.delete(#)";

/// Expressions made from a fixed seed: some thirty of each pattern, most of which have a value.
fn generated() -> Vec<String> {
    let literals =
        ["0", "1", "2", "0.5", "2.0", "true", "null", "''", "'a'", "name", "[]", "{}", "@net.dns", "@net.mtu"];
    let mut pool: Vec<_> =
        inputs().iter().map(|(name, ..)| format!("@{name}")).chain(literals.map(String::from)).collect();
    let (leaves, data, mut all, mut random) = (pool.len(), data(), Vec::new(), fastrand::Rng::with_seed(1));
    for pattern in PATTERNS.split(';').cycle().take(3000) {
        for attempt in 0..8 {
            let mut expression = pattern.to_owned();
            while expression.contains('#') {
                let bound = if random.bool() { leaves } else { pool.len() };
                expression = expression.replacen('#', &format!("({})", pool[random.usize(..bound)]), 1);
            }
            let has_value = evaluate(&spelled(&expression), &data).is_ok();
            if has_value && expression.len() < 60 {
                pool.push(expression.clone());
            }
            if has_value || attempt == 7 {
                all.push(expression);
                break;
            }
        }
    }
    all
}

fn all_expressions() -> Vec<String> {
    let written = TRANSLATED.iter().chain(ONLY_EVALUATED).map(|(expression, _)| expression).chain(FAILING);
    written.map(|expression| (*expression).to_owned()).chain(generated()).collect()
}

/// The expressions that have both a value and a translation.
fn translations() -> Vec<(String, Value, Expr)> {
    let both =
        |expression: String| Some((expression.clone(), evaluated(&expression).ok()?, translated(&expression).ok()?));
    let all: Vec<_> = all_expressions().into_iter().filter_map(both).collect();
    assert!(all.len() > 1000, "only {} expressions are compared", all.len());
    all
}

/// Terraform does not round fractions as Python does.
fn agree(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => (left.as_f64() - right.as_f64()).abs() < 1e-9,
        (Value::List(left), Value::List(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(left, right)| agree(left, right))
        }
        (Value::Map(left), Value::Map(right)) => {
            left.len() == right.len()
                && left.iter().all(|(key, left)| right.get(key).is_some_and(|right| agree(left, right)))
        }
        _ => left == right,
    }
}

fn assert_none(differences: &[String]) {
    assert!(differences.is_empty(), "{} differ:\n{}", differences.len(), differences.join("\n"));
}

#[test]
fn a_translation_has_the_value_of_its_source() {
    let differs = |(expression, expected, expr): (String, Value, Expr)| match eval::evaluate(&expr, &Inputs) {
        // The evaluator leaves open a quotient with no end to its digits. OpenTofu judges those.
        Ok(value) if agree(&value, &expected) || !value.is_known() && expression.contains('/') => None,
        other => Some(format!("{expression}: {:?}, not {expected:?}", other.ok())),
    };
    assert_none(&translations().into_iter().filter_map(differs).collect::<Vec<_>>());
}

fn output_of(command: &mut Command) -> Value {
    let output = command.output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    decode(&text).unwrap_or_else(|| panic!("{text}{}", String::from_utf8_lossy(&output.stderr)))
}

#[test]
#[ignore = "needs Heat, through ../shared/oracle/heat-check"]
fn evaluation_agrees_with_heat() {
    let heat_check = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/oracle/heat-check");
    let folder = tempfile::tempdir().unwrap();
    let parse = |(name, _, value): (&str, _, _)| (name.to_owned(), serde_json::from_str(value).unwrap());
    let data: serde_json::Map<_, _> = inputs().into_iter().map(parse).collect();
    let template = |name: &str, expressions: &[String]| {
        let output = |(index, expression): (usize, &String)| {
            let call = json!({"expression": spelled(expression), "data": {"get_param": "data"}});
            (format!("o{index}"), json!({"value": [{"yaql": call}]}))
        };
        let outputs: serde_json::Map<_, _> = expressions.iter().enumerate().map(output).collect();
        let parameters = json!({"data": {"type": "json", "default": data}});
        let template = json!({"heat_template_version": "2018-08-31", "parameters": parameters, "outputs": outputs});
        let path = folder.path().join(format!("{name}.json"));
        std::fs::write(&path, template.to_string()).unwrap();
        path
    };

    let mut expressions = all_expressions();
    expressions.retain(|expression| !matches!(evaluated(expression), Err(Error::Unsupported(_))));
    let resolved = output_of(Command::new(&heat_check).arg("--resolve").arg(template("all", &expressions)));
    let outputs = resolved.as_map().unwrap()["outputs"].as_map().unwrap();
    let differs = |(index, expression): (usize, &String)| {
        let heat = &outputs[&format!("o{index}")].as_list().unwrap()[0];
        let ours = evaluated(expression);
        let is_same = match &ours {
            // The debug form tells 2 from 2.0, and shows the order of keys.
            Ok(value) => format!("{value:?}") == format!("{heat:?}"),
            Err(_) => heat.as_map().is_some_and(|map| map.contains_key("$error")),
        };
        (!is_same).then(|| format!("{expression}: {ours:?}, not {heat:?}"))
    };
    assert_none(&expressions.iter().enumerate().filter_map(differs).collect::<Vec<_>>());

    let files = MALFORMED.iter().enumerate().map(|(index, text)| template(&index.to_string(), &[(*text).to_owned()]));
    let verdicts = String::from_utf8(Command::new(&heat_check).args(files).output().unwrap().stdout).unwrap();
    assert_eq!(verdicts.matches(": invalid").count(), MALFORMED.len(), "{verdicts}");
}

#[test]
#[ignore = "needs OpenTofu, named by $TOFU"]
fn translation_agrees_with_opentofu() {
    let cases = translations();
    let mut stack = Stack::default();
    let (sensitivity, span) = (Sensitivity::Plain, Expr::null().span);
    for (name, ty, value) in inputs() {
        stack.root.inputs.push(Input { default: decode(value), sensitivity, ..Input::new(name, ty, span) });
    }
    for (index, (.., expr)) in cases.iter().enumerate() {
        let value = expr.clone().through(Function::JsonEncode).try_or(Expr::text("\"fails\""));
        stack.root.outputs.push(Output::new(format!("o{index}"), value, span));
    }
    let folder = tempfile::tempdir().unwrap();
    for file in terraform::write(&stack, &Sources::default(), &[]).files {
        // Without its list of providers, the folder needs no `init`.
        if file.path != "versions.tf" {
            std::fs::write(folder.path().join(file.path), file.content).unwrap();
        }
    }
    let mut tofu = Command::new(std::env::var("TOFU").unwrap());
    let applied = tofu.current_dir(&folder).args(["apply", "-auto-approve", "-no-color"]).output().unwrap();
    assert!(applied.status.success(), "{}", String::from_utf8_lossy(&applied.stderr));
    let outputs = output_of(Command::new(tofu.get_program()).current_dir(&folder).args(["output", "-json"]));
    let differs = |(index, (expression, expected, _)): (usize, &(String, Value, Expr))| {
        let text = outputs.as_map().unwrap()[&format!("o{index}")].as_map().unwrap()["value"].as_text().unwrap();
        (!agree(&decode(text).unwrap(), expected)).then(|| format!("{expression}: {text}, not {expected:?}"))
    };
    assert_none(&cases.iter().enumerate().filter_map(differs).collect::<Vec<_>>());
}
