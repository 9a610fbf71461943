//! `check --report`.

use crate::{MISSPELT, NETWORK, PASSWORD, Project};

const RETAINED: &str = "resources:\n  net:\n    type: OS::Neutron::Net\n    deletion_policy: Retain\n";
const LOOSE_OUTPUT: &str = "outputs:\n  all: {value: {get_attr: [net, show]}}\n";
const QUEUE: &str = "resources:\n  queue:\n    type: OS::Zaqar::Queue\n";
const REPORT: &str = "check . --to terraform --report out/report.html";

fn repository() -> Project {
    let project = Project::new(NETWORK);
    project.template("retained.yaml", RETAINED);
    project.template("both.yaml", &format!("{RETAINED}{LOOSE_OUTPUT}"));
    project.template("queue.yaml", QUEUE);
    project.template("misspelt.yaml", MISSPELT);
    project
}

/// From `start` to the next `end`.
#[track_caller]
fn part<'a>(page: &'a str, start: &str, end: &str) -> &'a str {
    let (_, rest) = page.split_once(start).unwrap_or_else(|| panic!("no {start} in:\n{page}"));
    rest.split_once(end).unwrap().0
}

fn names(html: &str) -> Vec<&str> {
    html.split("./").skip(1).map(|rest| rest.split_once('<').unwrap().0).collect()
}

#[test]
fn tells_what_each_name_unlocks_by_itself_and_with_others() {
    let project = repository();
    project.run(REPORT).exits(1).says("Wrote out/report.html");
    let page = project.read("out/report.html");
    assert!(page.contains("1 of 5 templates convert now."));
    let unlocks = part(&page, r#"id="unlocks""#, "</section>");
    let cells = |name| part(unlocks, name, "</tr>").split("<td>").skip(2).map(names).collect::<Vec<_>>();
    assert_eq!(cells("--allow prevent-destroy"), [vec!["retained.yaml"], vec!["both.yaml"]]);
    assert_eq!(cells("--allow loose-outputs"), [vec![], vec!["both.yaml"]]);
    assert_eq!(names(part(&page, r#"id="obstacles""#, "</section>")), ["queue.yaml"]);
    assert!(page.contains("--allow loose-outputs,prevent-destroy"));
    assert_eq!(names(part(unlocks, "--keep-in-heat", "</ul>")), ["both.yaml", "queue.yaml", "retained.yaml"]);
}

#[test]
fn counts_a_name_that_is_given_as_accepted() {
    let project = repository();
    project.run(&format!("{REPORT} --allow prevent-destroy")).exits(1);
    let page = project.read("out/report.html");
    assert!(page.contains("2 of 5 templates convert now."));
    let unlocks = part(&page, r#"id="unlocks""#, "</section>");
    assert_eq!(names(part(unlocks, "--allow loose-outputs", "</ul>")), ["both.yaml"]);
    assert!(!unlocks.contains("prevent-destroy"));
}

#[test]
fn shows_each_loss_at_its_line_and_each_graph() {
    let project = repository();
    project.run(REPORT).exits(1);
    let page = project.read("out/report.html");
    assert_eq!(part(&page, "queue.yaml:4</p><pre>", "</pre>"), "type: <mark>OS::Zaqar::Queue</mark>");
    assert_eq!(page.matches("<svg").count(), 4);
    for link in page.split(r##"href="#"##).skip(1) {
        let (anchor, _) = link.split_once('"').unwrap();
        assert_eq!(page.matches(&format!(r#"id="{anchor}""#)).count(), 1, "{anchor}");
    }
    assert_eq!(page.matches("href=").count(), page.matches(r##"href="#"##).count());
}

#[test]
fn keeps_the_users_text_as_text_and_secrets_out() {
    let project = Project::new(PASSWORD);
    project.write("env.yaml", "parameter_defaults: {password: hunter2}\n");
    project.template("<img src=x>.yaml", "resources:\n  </title><script>:\n    type: OS::Zaqar::Queue\n");
    project.template("type.yaml", "resources:\n  a:\n    type: '</pre><script>`<script>`'\n");
    project.run(&format!("{REPORT} -e env.yaml")).exits(1);
    let page = project.read("out/report.html");
    assert!(page.contains("&lt;img src=x&gt;.yaml") && page.contains("&lt;/title&gt;&lt;script&gt;"));
    assert!(page.contains("<mark>*******</mark>"));
    for unwanted in ["<script", "<img", "hunter2"] {
        assert!(!page.contains(unwanted), "{unwanted}");
    }
}

#[test]
fn replaces_an_earlier_report_and_no_other_file() {
    let project = repository();
    project.run(REPORT).exits(1);
    project.run("check stack.yaml --to terraform --report out/report.html").exits(0);
    assert!(project.read("out/report.html").contains("1 of 1 template"));

    let before = project.read("stack.yaml");
    project.run("check --to terraform --report stack.yaml queue.yaml").exits(1).says("is not an earlier report");
    assert_eq!(project.read("stack.yaml"), before);
}
