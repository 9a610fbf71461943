//! `plan`, `apply` and `destroy`: which steps there are, and their order. Only `terraform_data` is used.

use serde_json::{Value, json};

use super::support::{in_repository, items, text};
use crate::{Project, Run};

/// `NAME { BODY }` on a line is a `terraform_data`, and `@` stands for `terraform_data.`. A `;` ends a line.
pub fn source(short: &str) -> String {
    let line = |line: &str| match line.trim().split_once(" {").filter(|(name, _)| name.len() == 1) {
        Some((name, rest)) => format!("resource \"terraform_data\" \"{name}\" {{{rest}\n"),
        None => format!("{}\n", line.trim()),
    };
    short.lines().map(line).collect::<String>().replace('@', "terraform_data.").replace(';', "\n")
}

/// An argument that fails only once `a` is built.
pub const FAILS_LATE: &str = "input = tonumber(@a.id)";

impl Project {
    pub fn stack(short: &str) -> Self {
        Self::of(&source(short))
    }

    pub fn built(short: &str) -> Self {
        let project = Self::stack(short);
        project.apply("").exits(0);
        project
    }

    pub fn edit(&self, short: &str) -> &Self {
        super::support::files(&source(short)).iter().for_each(|(name, content)| self.write(name, content));
        self
    }

    pub fn apply(&self, options: &str) -> Run {
        self.run(&format!("apply . --auto-approve --format json {}", options.replace('@', "terraform_data.")))
    }

    /// Each item that is not left as it is.
    pub fn planned(&self, options: &str) -> Vec<String> {
        let plan =
            self.run(&format!("plan . --format json {}", options.replace('@', "terraform_data."))).exits(0).json();
        let changed = items(&plan["items"]).iter().filter(|item| item["action"] != "none");
        changed.map(|item| format!("{} {}", text(&item["action"]), short(&item["address"]))).collect()
    }

    pub fn state(&self) -> Value {
        serde_json::from_str(&self.read("terraform.tfstate")).unwrap()
    }

    pub fn outputs(&self) -> Value {
        self.run("output . --format json").exits(0).json()
    }
}

fn short(address: &Value) -> String {
    text(address).replace("terraform_data.", "").split(" (deposed").next().unwrap().to_owned()
}

impl Run {
    /// The steps that had this event, in their order.
    pub fn steps(&self, event: &str) -> Vec<String> {
        let events = self.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let wanted = events.filter(|line| line["event"] == event);
        wanted.map(|line| format!("{} {}", text(&line["operation"]), short(&line["address"]))).collect()
    }

    fn done(self) -> Vec<String> {
        self.exits(0).steps("done")
    }
}

#[test]
fn the_example_is_built_changed_and_destroyed() {
    let project = Project::copy_of(&in_repository("examples/release"));
    project.run("apply . --auto-approve").exits(0).says("Done: 3 added").prints("api = \"api-1.0:8080\"");
    project.run("plan .").exits(0).prints("No changes.");
    let plan = project.run("plan . -P release=1.1 -P services={api=8080,db=5432}").exits(0).stdout;
    let plan: Vec<_> = plan.lines().map(|line| if line.contains("id: \"") { "    id: ..." } else { line }).collect();
    insta::assert_snapshot!(plan.join("\n"));
    project.run("destroy . --auto-approve").exits(0).says("3 deleted");
    assert_eq!((&project.state()["resources"], project.outputs()), (&json!([]), json!({})));
}

#[test]
fn nothing_changes_without_a_yes() {
    let project = Project::stack("a {}");
    project.run("apply .").exits(1).says("--auto-approve");
    project.feed("apply .", "y\n").exits(1).says("nothing was changed");
    assert_eq!(project.names("."), ["main.tf"]);
    project.feed("apply .", "yes\r\n").exits(0).says("1 added");
    project.run("apply .").exits(0).prints("No changes.");
    project.run("destroy .").exits(1);
    assert_eq!(items(&project.state()["resources"]).len(), 1);
}

#[test]
fn a_failure_stops_only_the_instances_that_read_it_and_the_next_run_goes_on() {
    let stack = |first: &str| {
        format!(
            "a {{}}
             b {{;count = 2;input = count.index == 0 ? {first} : 1;}}
             c {{;count = 2;input = @b[count.index].id;}}
             d {{ input = @b[*].id }}
             module \"m\" {{;source = \"./m\";count = 2;value = @c[count.index].id;}}
             e {{;count = 2;input = module.m[count.index].id;}}
             --- m/main.tf
             variable \"value\" {{}}
             f {{ input = var.value }}
             output \"id\" {{ value = @f.id }}"
        )
    };
    let project = Project::stack(&stack("tonumber(@a.id)"));
    let run = project.apply("").exits(1).says("main.tf:");
    assert_eq!(run.steps("done"), ["add a", "add b[1]", "add c[1]", "add module.m[1].f", "add e[1]"]);
    assert_eq!(run.steps("failed"), ["add b[0]"]);
    assert_eq!(run.steps("skipped"), ["add c[0]", "add d", "add e[0]", "add module.m[0].f"]);
    assert_eq!(project.edit(&stack("0")).apply("").done().len(), 5);
}

#[test]
fn a_reference_that_is_never_evaluated_still_orders() {
    let project = Project::stack(&format!("a {{}}\nb {{ {FAILS_LATE} }}\nc {{ input = [for each in [] : @b.id] }}"));
    assert_eq!(project.apply("").exits(1).steps("skipped"), ["add c"]);
}

#[test]
fn replacements_delete_from_the_top_and_add_from_the_bottom() {
    let stack = |version: u8, rule: &str| {
        format!(
            "a {{ triggers_replace = {version} }}
             b {{;triggers_replace = @a.id;lifecycle {{ {rule} }};}}
             c {{ input = @b.id }}"
        )
    };
    let project = Project::built(&stack(1, ""));
    assert_eq!(project.edit(&stack(2, "")).apply("").done(), ["delete b", "delete a", "add a", "add b", "update c"]);
    project.edit(&stack(3, "create_before_destroy = true"));
    assert_eq!(project.planned(""), ["add-then-delete a", "add-then-delete b", "update c"]);
    assert_eq!(project.apply("").done(), ["add a", "add b", "update c", "delete b", "delete a"]);
}

#[test]
fn an_old_object_stays_deposed_until_its_dependants_have_left_it() {
    let stack = |version: u8, user: &str| {
        format!("a {{;triggers_replace = {version};lifecycle {{ create_before_destroy = true }};}}\nb {{ {user} }}")
    };
    let project = Project::built(&stack(1, "input = @a.id"));
    assert_eq!(project.edit(&stack(2, FAILS_LATE)).apply("").exits(1).steps("skipped"), ["delete a"]);
    assert!(project.state()["resources"][0]["instances"][1]["deposed"].is_string());
    assert_eq!(project.edit(&stack(2, "input = @a.id")).apply("").done(), ["update b", "delete a"]);
}

#[test]
fn the_state_orders_what_the_stack_no_longer_has() {
    let project = Project::built("b {}\nlocals { id = @b.id }\nc { input = local.id }\na { depends_on = [@c] }");
    assert_eq!(project.edit("c {}").apply("").done(), ["delete a", "delete b", "update c"]);
}

#[test]
fn turning_a_dependency_round_while_both_are_replaced_is_no_cycle() {
    let project = Project::built("a {}\nb { triggers_replace = @a.id }");
    project.edit("a { triggers_replace = @b.id }\nb {}");
    assert_eq!(project.apply("").done(), ["delete b", "delete a", "add b", "add a"]);
}

#[test]
fn a_long_chain_keeps_its_order_with_a_small_state() {
    let link = |place: usize| format!("resource \"terraform_data\" \"r{place}\" {{ input = @r{}.id }}\n", place + 1);
    let project = Project::built(&((0..300).map(link).collect::<String>() + "resource \"terraform_data\" \"r300\" {}"));
    assert_eq!(project.state()["resources"][0]["instances"][0]["dependencies"], json!(["terraform_data.r1"]));
    assert_eq!(project.apply("--replace @r300 --replace @r0").done()[..2], ["delete r0", "delete r300"]);
    let order = project.run("destroy . --auto-approve --format json").done();
    assert_eq!(order, (0..=300).map(|place| format!("delete r{place}")).collect::<Vec<_>>());
}

#[test]
fn lifecycle_rules_hold() {
    let stack = |value: u8| {
        format!(
            "a {{;count = 2;input = count.index * {value};}}
             b {{;count = 2;lifecycle {{ replace_triggered_by = [@a[count.index]] }};}}
             c {{;lifecycle {{ replace_triggered_by = [@a[1].id] }};}}
             d {{;lifecycle {{ replace_triggered_by = [@a] }};}}
             e {{;input = {value};lifecycle {{;ignore_changes = [input];prevent_destroy = true;}};}}
             f {{;lifecycle {{ enabled = {value} == 1 }};}}"
        )
    };
    let project = Project::built(&stack(1));
    project.edit(&stack(2));
    assert_eq!(project.planned(""), ["update a[1]", "delete-then-add b[1]", "delete-then-add d", "delete f"]);
    project.apply("--replace @e").exits(1).says("`prevent_destroy`");
    project.run("destroy . --auto-approve").exits(1).says("`prevent_destroy`");
    project.apply("--replace @a").exits(1).says("no instance");
}

#[test]
fn conditions_stop_dependants_and_checks_only_warn() {
    let rule = |kind: &str, test: &str| format!("{kind} {{;condition = {test};error_message = \"Not so.\";}}");
    let checked = format!("a {{}}\ncheck \"short\" {{;{};}}", rule("assert", "@a.id == \"\""));
    Project::stack(&checked).apply("").exits(0).says("the check `short` fails: Not so");

    let after = format!("a {{;lifecycle {{;{};}};}}\nb {{ input = @a.id }}", rule("postcondition", "self.id == \"\""));
    let run = Project::stack(&after).apply("").exits(1).says("a postcondition of `terraform_data.a` fails");
    assert_eq!((run.steps("done"), run.steps("skipped")), (vec!["add a".to_owned()], vec!["add b".to_owned()]));

    let validated = format!(
        "a {{}}\nmodule \"m\" {{;source = \"./m\";id = @a.id;}}\n--- m/main.tf\nvariable \"id\" {{;{};}}\nb {{ input = var.id }}",
        rule("validation", "var.id == \"\"")
    );
    assert_eq!(Project::stack(&validated).apply("").exits(1).steps("skipped"), ["add module.m.b"]);
}

#[test]
fn moved_objects_are_kept() {
    let project = Project::built("a {}\nb {}\nc { count = 2 }\nmodule \"m\" { source = \"./m\" }\n--- m/main.tf\nd {}");
    project.edit(
        "a { count = 1 }
         moved {;from = @x;to = module.n[\"k\"].@f;}
         moved {;from = @b;to = @x;}
         z { count = 2 }
         moved {;from = @c;to = @z;}
         module \"n\" {;source = \"./m\";for_each = { k = 1 };}
         moved {;from = module.m;to = module.n[\"k\"];}
         --- m/main.tf
         e {}
         f {}
         moved {;from = @d;to = @e;}",
    );
    project
        .run("plan .")
        .exits(0)
        .prints("0 to add, 0 to update, 0 to delete, 5 to move")
        .prints("it was `terraform_data.b`");
    project.apply("--target @a").exits(1).says("the targets leave it out");
    assert_eq!(project.apply("").done(), [""; 0]);
    project.run("plan .").exits(0).prints("No changes.");
    project.edit("a {}\nb {}\nmoved {;from = @a;to = @b;}").apply("").exits(1).says("still declared");
}

#[test]
fn objects_are_imported_and_forgotten() {
    let imports = "import {;for_each = { x = \"one\", y = \"two\" };to = @a[each.key];id = each.value;}";
    let project = Project::stack(&format!("{imports}\na {{ for_each = toset([\"x\"]) }}"));
    project.apply("").exits(1).says("no such instance");
    project.edit(&format!(
        "{imports}\na {{ for_each = toset([\"x\", \"y\"]) }}\noutput \"id\" {{ value = @a[\"y\"].id }}"
    ));
    assert_eq!((project.apply("").done(), project.outputs()), (vec![], json!({ "id": "two" })));
    project.edit("removed {;from = @a;lifecycle { destroy = true };}");
    assert_eq!(project.planned(""), ["delete a[\"x\"]", "delete a[\"y\"]"]);
    project.edit("removed {;from = @a;lifecycle { destroy = false };}");
    assert_eq!(project.apply("").done(), ["forget a[\"x\"]", "forget a[\"y\"]"]);
    assert_eq!((&project.state()["resources"], project.outputs()), (&json!([]), json!({})));
}

#[test]
fn a_target_brings_what_it_needs_or_what_needs_it() {
    let project = Project::stack(
        "a {}\nb {;count = 2;input = @a.id;}\nc { input = @b[0].id }\nd {}
         output \"a\" { value = length(@a.id) }\noutput \"d\" { value = @d.id }",
    );
    assert_eq!(project.apply("--target @b[1]").done(), ["add a", "add b[1]"]);
    assert_eq!(project.outputs(), json!({ "a": 36 }));
    project.apply("--target @nothing").exits(0).says("has no instance");
    project.apply("").exits(0);
    assert_eq!(project.planned("--destroy --target @b[0]"), ["delete b[0]", "delete c"]);
}

#[test]
fn a_count_must_be_known_and_a_target_gets_it_there() {
    let project = Project::stack("a {}\nb { count = min(1, length(@a.id)) }");
    project.apply("").exits(1).says("`--target`").says("main.tf:2");
    project.apply("--target @a").exits(0);
    assert_eq!(project.apply("").done(), ["add b[0]"]);
}

#[test]
fn a_data_source_waits_for_the_changes_that_it_depends_on() {
    let other = Project::built("output \"x\" { value = 7 }");
    let project = Project::stack(&format!(
        "a {{}}
         data \"terraform_remote_state\" \"s\" {{;backend = \"local\";config = {{ path = \"{}\" }};depends_on = [@a];}}
         output \"x\" {{ value = data.terraform_remote_state.s.outputs.x }}",
        other.path("terraform.tfstate").display()
    ));
    assert_eq!(project.apply("").done(), ["add a", "read data.terraform_remote_state.s"]);
    assert_eq!((project.planned(""), project.outputs()), (vec![], json!({ "x": 7 })));
}

#[test]
fn files_and_chance_come_from_the_machine() {
    let project = Project::of("--- elsewhere.txt\nfar");
    project.edit(&format!(
        "a {{ input = [timestamp(), uuid(), bcrypt(\"x\", 4)] }}
         output \"o\" {{ value = [file(\"{}\"), [for each in @a.output : length(each)]] }}",
        project.path("elsewhere.txt").display()
    ));
    project.run("apply . --auto-approve").exits(0).prints("input[0] = (known after apply)");
    assert_eq!(project.outputs(), json!({ "o": ["far", [20, 36, 60]] }));
}

#[test]
fn what_is_not_run_is_refused_at_its_line() {
    for (block, words) in [
        ("terraform {;backend \"s3\" {};}", "the backend `s3`"),
        ("terraform {;cloud {};}", "a `cloud` block"),
        ("terraform {;encryption {};}", "`encryption`"),
        (";ephemeral \"random_password\" \"p\" {}", "ephemeral resources"),
        (";variable \"v\" { ephemeral = true }", "ephemeral values"),
        ("provider \"null\" {;for_each = {};alias = \"x\";}", "`for_each` on a provider"),
        ("import {;identity = {};to = @a;}", "`identity`"),
        (";module \"m\" { source = \"x/y/z\" }", "is not installed"),
        (";variable \"v\" {}", "has no value"),
    ] {
        let project = Project::stack(&format!("{block}\na {{}}"));
        project.run("apply . --auto-approve").exits(1).says(words).says("main.tf:2");
        assert_eq!(project.names("."), ["main.tf"]);
    }
    Project::stack("a {}\n--- .terraform/environment\nlive").apply("").exits(1).says("the workspace `live`");
    Project::stack("a {}\n--- .terraform/terraform.tfstate\n{\"backend\":{\"type\":\"s3\"}}")
        .apply("")
        .exits(1)
        .says("`s3`");
}

#[test]
fn an_object_keeps_its_provider_configuration_until_it_is_deleted() {
    let provider = "provider \"terraform\" { alias = \"other\" }";
    let call = "module \"m\" {;source = \"./m\";providers = { terraform = terraform.other };}";
    let project = Project::built(&format!("{provider}\n{call}\n--- m/main.tf\na {{}}"));
    assert_eq!(project.state()["resources"][0]["provider"], "provider[\"terraform.io/builtin/terraform\"].other");
    project.edit("b {}").apply("").exits(1).says("no longer configured");
    assert_eq!(project.edit(provider).apply("").done(), ["delete module.m.a"]);
}

#[test]
#[ignore = "needs STACKPORT_TEST_PLUGINS"]
fn a_provider_is_configured_from_a_resource_and_outlasted_by_it() {
    let plugins = format!("--plugin-dir {}", std::env::var("STACKPORT_TEST_PLUGINS").unwrap());
    let stack = |flag: bool, keys: u8| {
        format!(
            "a {{ input = {flag} }}
             provider \"tls\" {{;proxy {{ from_env = @a.output }};}}
             resource \"tls_private_key\" \"k\" {{;count = {keys};algorithm = \"ED25519\";}}"
        )
    };
    let project = Project::stack(&stack(false, 2));
    assert_eq!(project.apply(&plugins).exits(0).hides("PRIVATE KEY").steps("done")[0], "add a");
    project.edit(&stack(true, 1));
    assert_eq!(project.apply(&plugins).done(), ["update a", "delete tls_private_key.k[1]"]);
    project.run(&format!("plan . --destroy --out saved {plugins}")).exits(0);
    assert_eq!(project.run("apply saved --format json").done(), ["delete tls_private_key.k[0]", "delete a"]);
}
