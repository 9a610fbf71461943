use super::super::input;
use super::defaults;
use crate::diagnostics::{Diagnostic, Span};
use crate::eval;
use crate::hot::template::{Constraint, Parameter, ParameterType as P, Rule};
use crate::model::{Comments, Input, Number, Sensitivity, Value};

fn constrained(kind: P, rule: Rule, description: Option<&str>) -> (Input, Vec<Diagnostic>) {
    let parameter = Parameter {
        span: Span::NONE,
        kind,
        label: Some("Label".to_owned()),
        description: None,
        default: None,
        environment_default: None,
        sensitivity: Sensitivity::Plain,
        immutable: None,
        constraints: vec![Constraint { rule, description: description.map(String::from), span: Span::NONE }],
        comments: Comments::new(),
    };
    let mut notes = Vec::new();
    (input("x", &parameter, &mut |note| notes.push(note)), notes)
}

fn pattern(source: &str) -> Rule {
    Rule::AllowedPattern(source.to_owned())
}

#[test]
fn a_validation_takes_what_heat_takes() {
    let n = Number::Integer;
    for (kind, rule, taken, refused) in [
        (P::Number, Rule::Range { min: Some(n(1)), max: Some(n(8)) }, "8", "0.5"),
        (P::String, Rule::Length { min: None, max: Some(n(2)) }, r#""öö""#, r#""abc""#),
        (P::Number, Rule::Modulo { step: n(3), offset: n(2) }, "-1", "1"),
        (P::CommaDelimitedList, Rule::AllowedValues(vec!["a".into(), "b".into()]), r#"["b", "a"]"#, r#"["a", "c"]"#),
        (P::String, pattern("[a-z]+"), r#""web""#, r#""web_01""#),
        (P::String, pattern("^a|b$"), r#""b""#, r#""ab""#),
        (P::String, pattern(r"a\$"), r#""a$""#, r#""a$b""#),
        (P::String, pattern(r"[\w-]{,3}\Z"), r#""ö-_""#, r#""abcd""#),
        (P::String, pattern(r"(?i)(?P<x>\u00e9){x}[][]"), r#""É{X}[""#, r#""e{x}[""#),
        (P::String, pattern(r"^(?=.*\d)(?!a|b).{2,}$"), r#""c1""#, r#""b1""#),
    ] {
        let (input, notes) = constrained(kind, rule.clone(), None);
        assert_eq!(notes, []);
        for (value, holds) in [(taken, true), (refused, false)] {
            let verdict = eval::evaluate(&input.validations[0].condition, &defaults("x", value));
            assert_eq!(verdict, Ok(Value::Bool(holds)), "{rule:?} on {value}");
        }
    }
}

#[test]
fn a_constraint_that_terraform_cannot_check_is_a_note() {
    for (rule, cause) in [
        (pattern("a(?=b)b"), "look-ahead"),
        (pattern("(?=a)a|b"), "look-ahead"),
        (pattern("(?<!a)b"), "look-behind"),
        (pattern(r"(a)\1"), "back-reference"),
        (pattern("(a{1,63}b){1,127}"), "count above 1000"),
        (pattern("a++"), "possessive"),
        (Rule::Custom("nova.flavor".to_owned()), "nova.flavor"),
    ] {
        let (input, notes) = constrained(P::String, rule, None);
        assert!(input.validations.is_empty() && notes[0].cause.contains(cause), "{notes:?}");
    }
}

#[test]
fn the_authors_words_stay() {
    let (input, _) = constrained(P::String, pattern("a"), Some("Use an a.\n"));
    assert_eq!(input.description.as_deref(), Some("Label"));
    assert_eq!(input.validations[0].message.as_text(), Some("Use an a."));
}
