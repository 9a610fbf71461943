use super::*;

fn output(version: &str, value: &str) -> Outcome {
    let resources = "resources: {group: {type: OS::Heat::ResourceGroup}}";
    read_files(&[(
        "t.yaml",
        &format!("heat_template_version: {version}\n{resources}\noutputs: {{o: {{value: {value}}}}}"),
    )])
}

#[test]
fn arguments_take_the_models_order() {
    let cases = [
        ("2013-05-23", "[{Ref: group}, {Ref: p}]", r#"[GetResource("group"), GetParam("p")]"#),
        ("2013-05-23", "{'Fn::Replace': [{a: b}, t]}", r#"StrReplaceScalars("t", {"a": "b"})"#),
        ("2013-05-23", "{'Fn::ResourceFacade': UpdatePolicy}", r#"ResourceFacade("update_policy")"#),
        ("2013-05-23", "{get_attr: [group, name, 0]}", r#"[[GetAttr("group", "name"), 0], null]"#),
        ("2014-10-16", "{get_attr: [group, name, 0]}", r#"GetAttr("group", "name", 0)"#),
        ("2015-04-30", "{list_join: [-, [a]]}", r#"ListJoinText("-", ["a"])"#),
        ("2015-10-15", "{list_join: [-, [a], [b]]}", r#"ListJoin("-", ["a"], ["b"])"#),
        ("2015-10-15", "{str_replace: {params: {}, template: t}}", r#"StrReplace("t", {})"#),
        ("newton", "{yaql: {expression: e}}", r#"Yaql("e", {})"#),
        ("newton", "{if: [{or: [a, {not: b}]}, 1, 2]}", r#"If(Or(Condition("a"), Not(Condition("b"))), 1, 2)"#),
        ("pike", "{repeat: {template: t, for_each: {}, permutations: no}}", r#"Repeat({}, "t", false)"#),
        ("pike", "{list_concat: {get_param: [p, 0]}}", r#"ListConcat(GetParam("p", 0))"#),
        ("wallaby", "[{if: [c, 1]}, {or: [a, b]}]", r#"[If(Condition("c"), 1), {"or": ["a", "b"]}]"#),
    ];
    for (version, written, expected) in cases {
        let outcome = output(version, written);
        let value = &outcome.bundle().root.outputs["o"].value;
        assert_eq!((outline(value).as_str(), outcome.findings()), (expected, Vec::new()), "{written}");
        assert!(value.descendants().all(|part| outcome.sources.text(part.span).is_some()), "{written}");
    }
}

#[test]
fn mistakes_are_weighed_as_heat_weighs_them() {
    let cases = [
        ("2014-10-16", "{Ref: p}", "Error unknown-function Ref", "get_param"),
        ("2014-10-16", "{str_split: [a, b]}", "Warning unknown-function str_split", "2015-10-15"),
        ("2015-04-30", "{get_attr: [group]}", "Error bad-arguments get_attr", "2015-10-15"),
        ("newton", "{if: [c, 1]}", "Error bad-arguments if", "2021-04-16"),
        ("newton", "{if: [{get_resource: r}, 1, 2]}", "Error unknown-function get_resource", "parameter"),
        ("newton", "{if: [{yaql: {expression: e}}, 1, 2]}", "Error unknown-function yaql", "2017-09-01"),
        ("newton", "{repeat: {template: t, for_each: {}, permutations: no}}", "Warning no-effect permutations", "2017"),
        ("rocky", "{getattr: [a, b]}", "Warning unknown-function getattr", "`get_attr`"),
        ("rocky", "{get_param: p, other: 1}", "Warning unknown-function get_param", "indentation"),
        ("rocky", "{str_replace: {template: t, param: {}}}", "Error bad-arguments param", "`params`"),
        ("rocky", "{make_url: {hots: h}}", "Error unknown-key hots", "`host`"),
        ("rocky", "{get_file: {get_param: p}}", "Loss bad-arguments get_file", "path"),
        ("rocky", "{get_file: gone.sh}", "Error unreadable-file gone.sh", "relative"),
        ("rocky", "{get_file: a/../../key}", "Error outside-root a/../../key", "--root"),
        ("rocky", "{get_file: 'file:key'}", "Error unreadable-file 'file:key'", "relative"),
        ("rocky", "{if: [true, {filter: 1}, 2]}", "Error bad-arguments filter", "[values, list]"),
        ("rocky", "{if: [false, {filter: 1}, 2]}", "Loss bad-arguments filter", "[values, list]"),
    ];
    for (version, written, finding, cure) in cases {
        let outcome = output(version, written);
        assert_eq!(outcome.findings(), [finding], "{written}");
        assert!(outcome.cures().contains(cure), "{written}: {}", outcome.cures());
    }
}

#[test]
fn given_values_decide_whether_heat_reaches_a_mistake() {
    let template = hot("parameters: {p: {type: boolean, default: no}}\nconditions: {c: {get_param: p}}\n\
         resources: {r: {type: OS::Heat::None, condition: c, properties: {a: {Ref: p}}}}");
    for (given, finding) in [(&[][..], "Loss unknown-function Ref"), (&[("p", "yes")], "Error unknown-function Ref")] {
        assert_eq!(read_bytes(&[("t.yaml", template.as_bytes())], given).findings(), [finding]);
    }
}

#[test]
fn a_file_reads_as_the_client_sends_it() {
    let cases: [(&[u8], &str); 3] = [
        (b"a\r\nb\n", "a\r\nb\n"),
        (b"\xff\x00", "/wA=\n"),
        (
            b"heat_template_version: rocky\ndescription: yes\n",
            r#"{"heat_template_version": "rocky", "description": true}"#,
        ),
    ];
    let template = hot("outputs: {o: {value: {get_file: ../files/f}}}");
    for (bytes, expected) in cases {
        let outcome = read_bytes(&[("stack/t.yaml", template.as_bytes()), ("files/f", bytes)], &[]);
        assert_eq!(outline(&outcome.bundle().root.outputs["o"].value), expected);
    }
}
