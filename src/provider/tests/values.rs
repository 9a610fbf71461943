use serde_json::value::RawValue;

use super::value;
use crate::eval::Val;
use crate::model::Type;
use crate::provider::value::{Path, first_unknown, is_same, json, marks, msgpack, unknowns_as_null};

fn from_json(text: &str, ty: &str) -> Option<Val> {
    json::decode(&RawValue::from_string(text.to_owned()).unwrap(), &json::parse_type(ty.as_bytes()).unwrap())
}

#[test]
fn values_keep_their_content_and_type_in_both_formats() {
    for text in [
        "[null, tostring(null), true, \"é\\n\\\"\", {}, [], tolist([1]), toset([\"b\", \"a\"]), tomap({a = [1]})]",
        "[0, -1, 0.1, 1e-30, 18446744073709551615, 123456789012345678901234567890.123456789, 1/0, -1/0]",
        "toset([{a = 1, b = toset([2, 1])}, {a = null, b = toset([3])}])",
        "{value = 1, type = \"string\"}",
    ] {
        let original = value(text);
        for ty in [Type::Any, original.ty()] {
            assert!(is_same(&original, &msgpack::decode(&msgpack::encode(&original, &ty), &ty).unwrap()), "{text}");
            assert!(is_same(&original, &json::decode(&json::encode(&original, &ty), &ty).unwrap()), "{text}");
        }
    }
}

#[test]
fn the_wire_format_is_that_of_the_protocol() {
    assert_eq!(msgpack::encode(&Val::anonymous(&Type::Text), &Type::Text), [0xd4, 0, 0]);
    assert_eq!(msgpack::encode(&value("true"), &Type::Any), b"\x92\xc4\x06\"bool\"\xc3");
    assert_eq!(msgpack::encode(&value("0.1"), &Type::Number), b"\xa30.1");
    let refined = msgpack::decode(&[0xc7, 3, 12, 0x81, 1, 0xc2], &Type::Text).unwrap();
    assert!(refined.is_unknown() && refined.ty() == Type::Text);
    assert_eq!(msgpack::decode(&[&[0xcb], &0.1_f64.to_be_bytes()[..]].concat(), &Type::Number), Ok(value("0.1")));
}

#[test]
fn what_does_not_fit_its_type_is_refused() {
    let object = r#"["object", {"a": ["list", "number"], "b": "bool"}]"#;
    assert_eq!(from_json(r#"{"a": ["1"], "gone": 1}"#, object), Some(value("{a = [1], b = null}")));
    for (text, ty) in [(r#"{"a": ["x"]}"#, object), ("[]", object), ("[1]", r#"["tuple", []]"#), ("1", r#""dynamic""#)]
    {
        assert_eq!(from_json(text, ty), None, "{text}");
    }
    let endless = format!("{}null{}", r#"{"type": "dynamic", "value": "#.repeat(1000), "}".repeat(1000));
    assert_eq!(from_json(&endless, r#""dynamic""#), None);
    let ty = json::parse_type(object.as_bytes()).unwrap();
    assert_eq!(msgpack::decode(b"\x81\xa1a\x92\x01\xc3", &ty).unwrap_err().to_string(), "a[1]");
    assert!(msgpack::decode(b"\x81\xa1", &ty).is_err());
}

#[test]
fn marks_come_off_as_paths_and_go_back_on() {
    let original = value("{a = [1, sensitive(2)], m = tomap({k = sensitive(1)}), s = toset([sensitive(1)]), z = 0}");
    let paths = marks::paths(&original);
    assert_eq!(paths.iter().map(Path::to_string).collect::<Vec<_>>(), ["a[1]", "m[\"k\"]", "s"]);
    let stored: Vec<Path> = serde_json::from_str(&serde_json::to_string(&paths).unwrap()).unwrap();
    assert_eq!(marks::paths(&marks::applied(&original.revealed(), &stored)), paths);

    let into_set =
        r#"[{"type": "get_attr", "value": "s"}, {"type": "index", "value": {"value": {"a": 1}, "type": []}}]"#;
    assert_eq!(serde_json::from_str::<Path>(into_set).unwrap(), Path::attribute("s"));
}

#[test]
fn unknown_parts_are_found_and_nulled() {
    let partly = value("{a = 1, b = [2, var.later]}");
    assert_eq!(first_unknown(&partly).to_string(), "b[1]");
    assert_eq!(unknowns_as_null(&partly), value("{a = 1, b = [2, null]}"));
}
