use super::*;
use crate::hot::template::{Kind, ParameterType};
use crate::model::Value;

#[test]
fn one_run_finds_every_mistake() {
    let template = "heat_template_version: 2015-04-31
conditions: {}
parameters:
  a: {type: strng}
  b: {type: number, default: many, constraints: [{length: {min: 1}}, {range: {}}]}
resources:
  c: {type: OS::Nova::Sever, propertys: {}, deletion_policy: retain}
  d: {properties: }
outputs:
  e: text";
    let outcome = read_files(&[("t.yaml", template)]);
    let expected = [
        "Error bad-version 2015-04-31",
        "Error unknown-key conditions",
        "Error bad-value strng",
        "Error bad-structure length",
        "Error bad-value {}",
        "Error unknown-key propertys",
        "Error unknown-type OS::Nova::Sever",
        "Error bad-value retain",
        "Error bad-structure d",
        "Error bad-structure properties",
        "Error bad-structure text",
        "Error bad-value many",
    ];
    assert_eq!(outcome.findings(), expected);
    assert!(["`2015-04-30`", "`string`", "`OS::Nova::Server`"].iter().all(|near| outcome.cures().contains(near)));
}

#[test]
fn values_convert_as_in_heat() {
    use ParameterType::{Boolean, CommaDelimitedList, Json, Number, String};
    let cases = [
        (String, "yes", Some(r#""True""#)),
        (String, "1.10", Some(r#""1.1""#)),
        (Number, "' 010'", Some("10")),
        (Number, "'1e3'", Some("1000.0")),
        (Number, "''", None),
        (Boolean, "Y", Some("true")),
        (Boolean, "2", None),
        (Json, r#"'{"a": [1]}'"#, Some(r#"{"a": [1]}"#)),
        (Json, "text", None),
        (CommaDelimitedList, "'a, b'", Some(r#"["a", " b"]"#)),
        (CommaDelimitedList, "''", Some("[]")),
        (CommaDelimitedList, "[1, on]", Some(r#"["1", "True"]"#)),
        (CommaDelimitedList, "80", None),
    ];
    for (kind, written, expected) in cases {
        let value = crate::yaml::parse_yaml(written, crate::diagnostics::Span::NONE.file).unwrap().root.to_value();
        assert_eq!(convert(kind, value).ok().map(|value| python::json(&value)).as_deref(), expected, "{written}");
    }
}

#[test]
fn comments_reach_what_they_are_about() {
    let template = "# head
heat_template_version: rocky
# section
parameters:
  p: # trailing
    type: string # inner
resources:
  # above
  r:
    type: OS::Heat::None
    properties:
      # key
      a:
        get_param: p # call
      b:
        - 1 # item";
    let outcome = read_files(&[("t.yaml", template)]);
    let root = &outcome.bundle().root;
    let properties = &root.resources["r"].definition.properties;
    assert_eq!(root.comments, ["head"]);
    assert_eq!(root.parameters["p"].comments, ["section", "trailing", "inner"]);
    assert_eq!(root.resources["r"].comments, ["above"]);
    assert_eq!(properties.entry("a").unwrap().key.comments, ["key", "call"]);
    assert_eq!(properties.entry("b").unwrap().value.as_list().unwrap()[0].comments, ["item"]);
}

#[test]
fn a_byte_order_mark_gives_the_encoding() {
    let text = format!("\u{feff}{}", hot("description: 网络"));
    let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &wide] {
        assert_eq!(read_bytes(&[("t.yaml", bytes)], &[]).bundle().root.description.as_deref(), Some("网络"));
    }
    assert_eq!(read_bytes(&[("t.yaml", b"a: \xe9")], &[]).findings(), ["Error syntax \u{fffd}"]);
}

#[test]
fn a_nested_template_is_stored_once_and_serves_groups_too() {
    let root = hot("resources:
  a: {type: lib/node.yaml}
  b: {type: OS::Heat::ResourceGroup, properties: {resource_def: {type: ./lib/node.yaml}}}");
    let node = hot("parameters: {size: {type: number, default: 1}}");
    let outcome =
        read_files(&[("t.yaml", &root), ("lib/node.yaml", &node), ("env", "parameter_defaults: {size: '2'}")]);
    let bundle = outcome.bundle();
    let Kind::Nested(id) = bundle.root.resources["b"].definition.member.as_ref().unwrap().kind else { panic!() };
    assert_eq!(bundle.nested.len(), 1);
    assert_eq!(bundle[id].parameters["size"].environment_default.as_ref().unwrap().value, Value::from(2));
}

#[test]
fn recursion_is_refused_with_its_chain() {
    let [first, second] = ["b", "a"].map(|next| hot(&format!("resources: {{r: {{type: {next}.yaml}}}}")));
    let outcome = read_files(&[("a.yaml", &first), ("b.yaml", &second)]);
    assert_eq!(outcome.findings(), ["Error cycle a.yaml"]);
    assert!(outcome.diagnostics.iter().all(|error| error.cause.ends_with("a.yaml -> b.yaml -> a.yaml")));
}

#[test]
fn an_unknown_type_that_is_switched_off_is_a_warning() {
    let outcome = read_files(&[("t.yaml", &hot("resources: {r: {type: My::Type, condition: false}}"))]);
    assert_eq!(outcome.findings(), ["Warning unknown-type My::Type"]);
}

#[test]
fn a_nested_mistake_is_an_error_only_where_heat_reaches_it() {
    let nested = hot("outputs: {o: {value: {Ref: a}}}");
    for (condition, finding) in [("true", "Error unknown-function Ref"), ("false", "Loss unknown-function Ref")] {
        let root = hot(&format!("resources: {{r: {{type: n.yaml, condition: {condition}}}}}"));
        assert_eq!(read_files(&[("t.yaml", &root), ("n.yaml", &nested)]).findings(), [finding]);
    }
}

#[test]
fn a_syntax_error_does_not_show_a_hidden_default() {
    let outcome = read_files(&[("t.yaml", &hot("parameters:\n  p:\n    hidden: true\n    default: !s3cret"))]);
    assert_eq!(outcome.findings(), ["Error syntax *******"]);
}

#[test]
fn templates_are_told_from_other_files() {
    let cases = [
        ("heat_template_version: rocky", Content::Template),
        ("heat_template_version: [", Content::Template),
        ("# for heat_template_version rocky\nparameters: {}", Content::Environment),
        (r#"{"AWSTemplateFormatVersion": "2010-09-09"}"#, Content::CloudFormation),
        ("tosca_definitions_version: x", Content::Tosca),
        ("- hosts: all", Content::Other),
    ];
    for (text, expected) in cases {
        assert_eq!(recognise(text.as_bytes()), expected, "{text}");
    }
}
