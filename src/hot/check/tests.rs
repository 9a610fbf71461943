use std::path::Path;

use super::*;
use crate::diagnostics::{Diagnostic, Severity, Sources};
use crate::files::{Document, File, FileError, Files};
use crate::hot::read::{Request, read};

const VERSION: &str = "heat_template_version: 2021-04-16\n";
const CHILD: &str = "heat_template_version: 2021-04-16
parameters:
  size: {type: number, constraints: [{range: {max: 100}}]}
  tags: {type: comma_delimited_list, default: []}
resources: {disk: {type: OS::Cinder::Volume, properties: {size: {get_param: size}}}}
outputs: {volume: {value: {get_resource: disk}}}
";

struct OnlyChild;

impl Files for OnlyChild {
    fn read(&self, path: &Path) -> Result<File, FileError> {
        let child = File { identity: "child.yaml".into(), bytes: CHILD.into() };
        if path.ends_with("child.yaml") { Ok(child) } else { Err(FileError::NotFound) }
    }
}

fn findings(body: &str, parameters: &[(&str, &str)]) -> (Vec<Diagnostic>, Sources) {
    let request = Request {
        template: Document { path: "stack.yaml".into(), bytes: format!("{VERSION}{body}").into() },
        environments: Vec::new(),
        value_files: Vec::new(),
        parameters: parameters.iter().map(|(name, value)| ((*name).to_owned(), (*value).to_owned())).collect(),
        audience: Default::default(),
    };
    let (mut sources, mut diagnostics) = Default::default();
    check(&read(&request, &OnlyChild, &mut sources, &mut diagnostics).unwrap(), &mut diagnostics);
    (diagnostics.into_iter().collect(), sources)
}

/// Each case's template and expected findings.
fn cases() -> impl Iterator<Item = (String, Vec<&'static str>)> {
    include_str!("cases.txt").split("\n\n").filter(|case| !case.starts_with('#')).map(|case| {
        let (expected, body): (Vec<_>, Vec<_>) = case.lines().partition(|line| line.contains(" | "));
        (body.join("\n"), expected)
    })
}

#[test]
fn each_mistake_has_its_weight_its_place_and_its_cure() {
    let mut wrong = Vec::new();
    for (body, expected) in cases() {
        let (found, sources) = findings(&body, &[]);
        let line = |found: &Diagnostic| {
            let severity = format!("{:?}", found.severity).to_lowercase();
            format!("{severity} | {} | {}", sources.text(found.span).unwrap(), found.cure.as_ref().unwrap())
        };
        let found: Vec<_> = found.iter().map(line).collect();
        if found.len() != expected.len() || !found.iter().zip(&expected).all(|(line, start)| line.starts_with(start)) {
            wrong.push(format!("{body}\n{}", found.join("\n")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
#[ignore = "needs ../shared/oracle/heat-check"]
fn heat_refuses_just_the_cases_with_errors() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("child.yaml"), CHILD).unwrap();
    let mut heat = std::process::Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/oracle/heat-check"));
    for (number, (body, _)) in cases().enumerate() {
        let path = folder.path().join(format!("{number}.yaml"));
        std::fs::write(&path, format!("{VERSION}{body}")).unwrap();
        heat.arg(path);
    }
    let verdicts = String::from_utf8(heat.output().unwrap().stdout).unwrap();
    assert_eq!(verdicts.lines().count(), cases().count(), "{verdicts}");
    let disputed = cases().zip(verdicts.lines()).filter(|((_, expected), verdict)| {
        verdict.ends_with(": ok") == expected.iter().any(|line| line.starts_with("error"))
    });
    assert_eq!(disputed.collect::<Vec<_>>(), []);
}

#[test]
fn a_cycle_shows_each_link() {
    let body = "resources:
      a: {type: OS::Heat::None, depends_on: [b]}
      b: {type: OS::Heat::None, properties: {x: {get_attr: [c, x]}}}
      c: {type: OS::Heat::None, depends_on: [a]}";
    let (found, sources) = findings(body, &[]);
    assert_eq!(found[0].cause, "these resources need each other in a cycle: `a` -> `b` -> `c` -> `a`");
    let links: Vec<_> = found[0].related.iter().map(|link| (sources.text(link.span).unwrap(), &*link.value)).collect();
    assert_eq!(links, [("b", "`a` needs `b`"), ("c", "`b` needs `c`"), ("a", "`c` needs `a`")]);
}

#[test]
fn no_message_holds_a_secret() {
    let body = "parameters:
      short: {type: string, hidden: true, constraints: [{length: {min: 12}}]}
      word: {type: string, hidden: true}
      map: {type: json, hidden: true}\nresources:
      a: {type: OS::Neutron::Net, properties: {get_param: map}}
      b: {type: OS::Neutron::Net, properties: {shared: {get_param: word}, name: {get_param: {get_param: word}}}}";
    let (found, _) = findings(body, &[("short", "hunter2"), ("word", "hunter2"), ("map", r#"{"hunter2": 1}"#)]);
    assert_eq!(found.iter().filter(|found| found.severity == Severity::Error).count(), 4, "{found:#?}");
    assert!(!format!("{found:?}").contains("hunter2"), "{found:#?}");
}
