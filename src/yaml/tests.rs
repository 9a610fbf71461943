use super::*;
use crate::eval::python;

fn tree(text: &str) -> Tree {
    parse_template(text, Span::NONE.file).unwrap()
}

/// The document as Python would print it.
fn printed(text: &str) -> String {
    python::text(&tree(text).root.to_value())
}

#[test]
fn scalars_have_the_types_of_yaml_1_1() {
    #[rustfmt::skip]
    let cases = [
        ("yes", "True"), ("OFF", "False"), ("y", "'y'"), ("tRue", "'tRue'"), ("~", "None"), ("", "None"),
        ("0777", "511"), ("08", "'08'"), ("0o17", "'0o17'"), ("0x1F", "31"), ("-0b11", "-3"), ("1_000", "1000"),
        ("22:22", "1342"), ("80:80", "'80:80'"), ("1:30.5", "90.5"), ("1e3", "'1e3'"), ("1.0e+3", "1000.0"),
        ("1.0e3", "'1.0e3'"), (".5", "0.5"), ("-.5", "'-.5'"), ("1.", "1.0"), ("1.2.3", "'1.2.3'"), ("-.inf", "-inf"),
        ("2015-04-30", "'2015-04-30'"), ("'1'", "'1'"), ("!!str 1", "'1'"), ("!!int '7'", "7"), ("!!float 7", "7.0"),
        ("!!binary aGk=", "'hi'"), ("[-, a]", "['-', 'a']"),
    ];
    for (written, expected) in cases {
        assert_eq!(printed(&format!("a: {written}")), format!("{{'a': {expected}}}"), "{written}");
    }
}

#[test]
fn documents_read_as_they_reach_heat() {
    let cases = [
        ("a: 1\nb: 2\na: 3", "{'a': 3, 'b': 2}"),
        ("1: a\nyes: b\n~: c\n1.50: d", "{'1': 'a', 'true': 'b', 'null': 'c', '1.5': 'd'}"),
        ("- &a {x: 1, y: 1}\n- {y: 2, <<: [*a, {x: 3, z: 3}]}", "[{'x': 1, 'y': 1}, {'x': 1, 'z': 3, 'y': 2}]"),
        ("a: |\n  x\nb: |\n  y\n\n", r"{'a': 'x\n', 'b': 'y'}"),
        ("a: |\r\n  x\r\n  y\r\nb: 1\r\n", r"{'a': 'x\ny\n', 'b': 1}"),
        ("a: |\n  x\n# end", r"{'a': 'x\n'}"),
        ("\n {\"a\":\t[1e3, \"\\ud83d\\ude00\", null], \"a\": [1e3, \"\\ud83d\\ude00\"]}", "{'a': [1000.0, '😀']}"),
    ];
    for (written, expected) in cases {
        assert_eq!(printed(written), expected, "{written}");
    }
}

#[test]
fn only_a_template_loses_its_last_line_break() {
    for (written, expected) in [("a: |\n  x\n", "x\n"), ("a: |\n  x", "x"), ("a: |\n  x\n  ", "x\n")] {
        let root = parse_yaml(written, Span::NONE.file).unwrap().root;
        assert_eq!(root.get("a").unwrap().as_text(), Some(expected), "{written:?}");
    }
}

#[test]
fn errors_have_a_place_and_a_cause() {
    let deep = format!("a: {}", "[".repeat(5000));
    let deep_json = format!("{{\"a\": {}{}}}", "[".repeat(5000), "]".repeat(5000));
    let doubling: String = (1..40).map(|level| format!("- &a{level} [*a{0}, *a{0}]\n", level - 1)).collect();
    let deepening: String = (1..200).map(|level| format!("- &a{level} [*a{}]\n", level - 1)).collect();
    let cases = [
        ("a:\n\tb: 1", "\t", "cannot start any token"),
        ("a: b: c", ":", "mapping values are not allowed"),
        ("a: [!,", "", "cannot be read"),
        ("a: \"\\", "", "end of stream"),
        ("a: x\u{1}", "\u{1}", "control characters"),
        ("a: 1\n---\nb: 2", "---", "second YAML document"),
        ("a: *b", "*b", "names no anchor"),
        ("a: &b [*b]", "*b", "names no anchor"),
        ("a: !Ref b", "!Ref b", "tag"),
        ("a: [=]", "=", "reserves"),
        ("a: {{ b }}", "{ b }", "cannot be a key"),
        ("<<: 1", "1", "only maps"),
        ("{a: 1}", "a", "not valid JSON"),
        (&deep, "[", "nested more than"),
        (&deep_json, "[", "nested more than"),
        (&format!("- &a0 x\n{doubling}"), "", "aliases expand"),
        (&format!("- &a0 x\n{deepening}"), "*a", "nested more than"),
    ];
    for (written, place, cause) in cases {
        let error = parse_template(written, Span::NONE.file).unwrap_err();
        assert!(error.cause.contains(cause) && written[error.span.range()].starts_with(place), "{written}: {error:?}");
    }
}

#[test]
fn pasted_text_gets_a_cure_that_names_the_cause() {
    for (written, cure) in [("```yaml\na: 1\n```", "Markdown"), ("a:\u{a0}1\n\nb: 2", "no-break space")] {
        assert!(parse_template(written, Span::NONE.file).unwrap_err().cure.unwrap().contains(cure), "{written}");
    }
}

#[test]
fn spans_cover_what_is_written() {
    let text = "\n\né:\n  b: [1, 2]\n  c: |\n    x\n\n# next\nd: 1";
    let root = tree(text).root;
    assert_eq!(&text[root.as_map().unwrap()["é"].whole.range()], "é:\n  b: [1, 2]\n  c: |\n    x");
    let text = " {\"é\": [1, \"two\"]}";
    assert_eq!(&text[tree(text).root.get("é").unwrap().as_list().unwrap()[1].span.range()], "\"two\"");
}

#[test]
fn comments_go_to_what_they_are_about() {
    let text =
        "# head\na: '#1' # trailing\nb:\n  # first\n  - x\n  - y: 1 # second\n  # closing\nc: | # header\n  # text\n";
    for text in [text.to_owned(), text.replace('\n', "\r\n")] {
        let root = tree(&text).root;
        let fields: Vec<_> = root.as_map().unwrap().values().map(|field| field.comments.join("+")).collect();
        assert_eq!(fields, ["head+trailing", "closing", "header"]);
        let items: Vec<_> =
            root.get("b").unwrap().as_list().unwrap().iter().map(|item| item.comments.join("+")).collect();
        assert_eq!(items, ["first", "second"]);
    }
}

#[test]
fn any_text_gives_a_tree_or_an_error_inside_the_text() {
    let pieces = [
        "a", "é", ": ", ":", "- ", "\n", "\r\n", "  ", "\t", "[", "]", "{", "}", ",", "\"", "'", "\\", "|", ">+", "#",
        "&x ", "*x", "!", "<<", "? ", "---", "%", "1", "\u{85}", "\u{feff}",
    ];
    let mut seed = 7_u64;
    let mut next = |bound: usize| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (seed >> 33) as usize % bound
    };
    for _ in 0..20_000 {
        let text: String = (0..next(12)).map(|_| pieces[next(pieces.len())]).collect();
        let spans = match parse_template(&text, Span::NONE.file) {
            Ok(tree) => tree.root.descendants().map(|node| node.span).collect(),
            Err(error) => vec![error.span],
        };
        assert!(spans.iter().all(|span| text.get(span.range()).is_some()), "{text:?}");
    }
}
