//! `stackport diff`.

use serde_json::Value;

use super::support::in_repository;
use crate::{NETWORK, PASSWORD, Project, Run, WAIT};

const WEB: &str = r#"parameters:
  motto: {type: string}
resources:
  net: {type: OS::Neutron::Net, properties: {name: inner}}
  wall:
    type: OS::Neutron::SecurityGroup
    properties:
      name: wall
      rules:
        - {protocol: tcp, port_range_min: 22, port_range_max: 22}
        - {protocol: tcp, port_range_min: 80, port_range_max: 80}
  port:
    type: OS::Neutron::Port
    properties: {network: {get_resource: net}, security_groups: [{get_resource: wall}]}
  server:
    type: OS::Nova::Server
    properties:
      image: debian
      flavor: small
      networks: [{port: {get_resource: port}}]
      user_data_format: RAW
      user_data:
        str_replace:
          template: "set -e\necho MOTTO\nreboot"
          params: {MOTTO: {get_param: motto}}
"#;

fn pair(a: &str, b: &str) -> Project {
    Project::with(&[("a/main.tf", a), ("b/main.tf", b)])
}

fn compare(a: &str, b: &str) -> Run {
    pair(a, b).run("diff a b")
}

/// The template against the conversion of an edited copy.
fn edited(from: &str, to: &str) -> Run {
    let project = Project::new(&WEB.replace(from, to));
    project.convert("-o out").exits(0);
    project.template("stack.yaml", WEB);
    project.run("diff stack.yaml out")
}

#[test]
fn a_template_equals_its_conversion() {
    edited("", "").exits(0).prints("Both build the same.");
}

#[test]
fn finds_a_changed_port() {
    edited("port_range_max: 80", "port_range_max: 81")
        .exits(1)
        .prints("port_range_max")
        .prints("+ \"81\"")
        .prints("1 difference.");
}

#[test]
fn finds_a_missing_rule() {
    let run = edited("        - {protocol: tcp, port_range_min: 22, port_range_max: 22}\n", "");
    run.exits(1).prints("- openstack_networking_secgroup_rule_v2.").prints("1 difference.");
}

#[test]
fn finds_the_changed_line_of_a_script() {
    edited("reboot", "halt").exits(1).prints("- 3: reboot").prints("+ 3: halt").hides("set -e");
}

#[test]
fn labels_modules_order_and_defaults_do_not_count() {
    let project = pair(
        r#"resource "openstack_networking_network_v2" "one" { tags = ["x", "y"] }
resource "openstack_networking_subnet_v2" "each" {
  count      = 2
  network_id = openstack_networking_network_v2.one.id
  cidr       = "10.0.${count.index}.0/24"
}
"#,
        r#"module "subnet" {
  source   = "./subnet"
  for_each = toset(["10.0.1.0/24", "10.0.0.0/24"])
  cidr     = each.key
  network  = openstack_networking_network_v2.other.id
}
resource "openstack_networking_network_v2" "other" {
  admin_state_up = "true"
  tags           = ["y", "x"]
}
"#,
    );
    let subnet = |dhcp: bool| {
        let head = "variable \"cidr\" {}\nvariable \"network\" {}\nresource \"openstack_networking_subnet_v2\" \"it\"";
        format!("{head} {{\n network_id = var.network\n cidr = var.cidr\n enable_dhcp = {dhcp}\n}}\n")
    };
    project.write("b/subnet/main.tf", &subnet(true));
    project.run("diff a b").exits(0);
    project.write("b/subnet/main.tf", &subnet(false));
    project.run("diff a b").exits(1).prints("enable_dhcp").prints("2 differences.");
}

#[test]
fn which_of_two_twins_a_reference_leads_to_counts() {
    let wired = |first: &str, second: &str| {
        let server =
            |name, net| format!("resource \"c_server\" \"{name}\" {{\n name = \"{name}\"\n net = c_net.{net}.id\n}}\n");
        format!(
            "resource \"c_net\" \"x\" {{}}\nresource \"c_net\" \"y\" {{}}\n{}{}",
            server("web", first),
            server("db", second)
        )
    };
    compare(&wired("x", "y"), &wired("y", "x")).exits(0);
    compare(&wired("x", "y"), &wired("x", "x")).exits(1).prints("net");
}

#[test]
fn an_unknown_equals_only_the_same_unknown() {
    let using = |value: &str| {
        let names = "variable \"x\" { type = string }\nvariable \"y\" {}\n";
        let images = "data \"c_image\" \"old\" { age = 9 }\ndata \"c_image\" \"new\" { age = 1 }\n";
        format!("{names}{images}resource \"c_server\" \"it\" {{ name = {value} }}\n")
    };
    for (a, b, status) in [
        (r#""a-${var.x}""#, r#"join("-", ["a", var.x])"#, 0),
        (r#""${var.x}!""#, r#"chomp("${var.x}!\n")"#, 0),
        (r#""!${var.x}""#, r#"chomp("!${var.x}\n")"#, 1),
        ("var.x", "var.y", 1),
        ("[for id in [uuid()] : [id, id]][0]", "[uuid(), uuid()]", 1),
        ("upper(var.x)", "lower(var.x)", 1),
        ("data.c_image.old.id", "data.c_image.new.id", 1),
        ("data.c_image.old.id", "data.c_image.old.name", 1),
    ] {
        assert_eq!(compare(&using(a), &using(b)).status, status, "{a} and {b}");
    }
}

#[test]
fn a_default_still_narrows_a_search() {
    let search = |filter: &str| {
        let kind = "openstack_networking_network_v2";
        format!("data \"{kind}\" \"it\" {{ {filter} }}\noutput \"id\" {{ value = data.{kind}.it.id }}\n")
    };
    compare(&search(""), &search("external = false")).exits(1);
}

#[test]
fn an_outputs_type_counts() {
    compare("output \"size\" { value = 1 }", "output \"size\" { value = \"1\" }").exits(1).prints("~ output.size");
}

#[test]
fn the_file_that_a_provisioner_sends_counts_and_not_its_name() {
    let sending = |name: &str| {
        format!("resource \"terraform_data\" \"it\" {{\n provisioner \"remote-exec\" {{ script = \"{name}\" }}\n}}\n")
    };
    let project = pair(&sending("one.sh"), &sending("two.sh"));
    project.run("diff a a").exits(1).prints("may differ").prints("not all could be compared");
    project.write("a/one.sh", "date\n");
    project.write("b/two.sh", "date\n");
    project.run("diff a b").exits(0);
    project.write("b/two.sh", "uptime\n");
    project.run("diff a b").exits(1).prints("+ 1: uptime");
}

#[test]
fn a_provider_is_compared_if_both_configure_it() {
    let region = |name: &str| format!("provider \"c\" {{ region = \"{name}\" }}\n");
    compare(&region("east"), &region("west")).exits(1).prints("~ provider.c");
    compare(&region("east"), "locals {}\n").exits(0).says("warning[not-compared]");
}

#[test]
fn the_provider_that_builds_a_resource_counts() {
    let using =
        |provider: &str| format!("provider \"c\" {{ alias = \"far\" }}\nresource \"c_net\" \"it\" {{ {provider} }}\n");
    compare(&using(""), &using("provider = c")).exits(0);
    compare(&using(""), &using("provider = c.far")).exits(1).prints("provider");
    compare(&using(""), &using("provider = c-beta")).exits(1).prints("c-beta");
}

#[test]
fn two_ephemeral_values_are_not_one() {
    let drawing = |second: &str| {
        let draws = "ephemeral \"c_dice\" \"x\" {}\nephemeral \"c_dice\" \"y\" {}\n";
        format!(
            "{draws}resource \"c_db\" \"it\" {{ keys = [ephemeral.c_dice.x.eyes, ephemeral.c_dice.{second}.eyes] }}\n"
        )
    };
    compare(&drawing("y"), &drawing("y")).exits(0);
    compare(&drawing("x"), &drawing("y")).exits(1).prints("keys[");
}

#[test]
fn an_open_input_of_two_types_is_told() {
    let typed = |ty: &str| format!("variable \"zones\" {{ type = {ty}(string) }}\n");
    compare(&typed("set"), &typed("list")).exits(0).says("`zones` has no value and another type");
    compare(&typed("set"), &typed("set")).exits(0).hides("zones");
}

#[test]
fn a_loss_leaves_the_answer_open() {
    let run = Project::new(WAIT).run("diff stack.yaml stack.yaml --format json").exits(1).says("this is not compared");
    assert_eq!(run.json()["verdict"], "undecided");
}

#[test]
fn what_only_the_other_side_has_may_be_what_was_lost() {
    let project = Project::new(WAIT);
    project.template("net.yaml", NETWORK);
    project.run("diff stack.yaml net.yaml").exits(1).prints("net may differ").prints("not all could be compared");
}

#[test]
fn an_allowed_stand_in_is_compared_and_told() {
    let project = Project::new(&format!("{NETWORK}    deletion_policy: Retain\n"));
    project.convert("-o out --allow prevent-destroy").exits(0);
    project.run("diff stack.yaml out").exits(1).says("--allow prevent-destroy");
    project.run("diff stack.yaml out --allow prevent-destroy").exits(0).says("note[");
}

#[test]
fn generated_names_do_not_depend_on_the_files_name() {
    let project = Project::new(NETWORK);
    project.template("other.yaml", NETWORK);
    project.convert("-o out --stack-name live").exits(0);
    for inputs in ["stack.yaml other.yaml", "other.yaml out", "out other.yaml", "out other.yaml --stack-name test"] {
        project.run(&format!("diff {inputs}")).exits(0);
    }
}

#[test]
fn a_secret_is_compared_and_never_shown() {
    let project = Project::new(PASSWORD);
    project.write("a.yaml", "parameters: {password: swordfish}\n");
    project.write("b.yaml", "parameters: {password: marlinspike}\n");
    project.run("diff stack.yaml stack.yaml -e a.yaml").exits(0);
    for format in ["text", "json"] {
        let run =
            project.run(&format!("diff stack.yaml stack.yaml -e a.yaml --b-environment b.yaml --format {format}"));
        run.exits(1).prints("(secret)").hides("swordfish").hides("marlinspike");
    }
}

/// Their round trips test an unknown for emptiness in another way or place, which `diff` cannot show to be the same.
const RESPELT: [&str; 2] = ["/instance-multi.yaml", "/template_lb_and_asg.yaml"];

/// What `diff` finds between a template and its conversion, and then its round trip, as far as it converts.
fn against_its_conversions(template: &str, environments: &str, name: &str) -> [Option<Value>; 2] {
    let corpus = in_repository("../shared/corpus").canonicalize().unwrap();
    let project = Project::with(&[("none.yaml", "parameters: {}")]);
    let run = |command: &str, rest: &str| {
        let mut command = project.command(command);
        command.arg(corpus.join(template)).args(rest.split_whitespace()).arg("--root").arg(&corpus);
        command.args(["--allow", "all", "--stack-name", name, "--format", "json"]);
        for environment in environments.split(',').filter(|path| !path.is_empty()) {
            command.arg("-e").arg(corpus.join(environment));
        }
        Run::from(command.output().unwrap()).json()
    };
    if run("convert", "--to terraform -o there")["ok"] != true {
        return [None, None];
    }
    let back = (project.run("convert there --to hot -o back").status == 0).then(|| {
        let values = if project.path("back/env.yaml").exists() { "back/env.yaml" } else { "none.yaml" };
        run("diff", &format!("back/template.yaml --b-environment {values}"))
    });
    [Some(run("diff", "there")), back]
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn each_template_of_the_corpus_equals_its_conversion_and_its_round_trip() {
    let index = std::fs::read_to_string(in_repository("../shared/corpus/INDEX.tsv")).unwrap();
    let rows: Vec<_> = index.lines().collect();
    let compared = |row: &&str| match row.split('\t').collect::<Vec<_>>()[..] {
        ["hot", path, environments, _, "valid", ..] => {
            // One template uses the name as a DNS name, which must end in a dot, and another as a host's, which must not.
            let mut tries =
                ["stack", "stack."].into_iter().map(|name| against_its_conversions(path, environments, name));
            let is_refused =
                |[there, _]: &[Option<Value>; 2]| there.as_ref().is_some_and(|it| it["verdict"] == "refused");
            let first = tries.next()?;
            Some((path.to_owned(), if is_refused(&first) { tries.next()? } else { first }))
        }
        _ => None,
    };
    let results: Vec<_> = std::thread::scope(|scope| {
        let work = |part| scope.spawn(move || <[_]>::iter(part).filter_map(compared).collect::<Vec<_>>());
        let workers: Vec<_> = rows.chunks(rows.len().div_ceil(4)).map(work).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });

    let (mut same, mut faults) = ([0; 2], String::new());
    for (path, both) in results {
        for (leg, result) in both.iter().enumerate().filter_map(|(leg, result)| Some((leg, result.as_ref()?))) {
            // The way back may need yaql that cannot be read again.
            let is_excused = result["verdict"] == "undecided" || RESPELT.iter().any(|name| path.ends_with(name));
            if result["verdict"] == "same" {
                same[leg] += 1;
            } else if leg == 0 || !is_excused {
                faults += &format!("{path}, leg {leg}: {} {}\n", result["verdict"], result["differences"]);
            }
        }
    }
    println!("{} conversions and {} round trips are the same", same[0], same[1]);
    assert!(faults.is_empty(), "{faults}");
    assert!(same[0] >= 240 && same[1] >= 185, "{same:?}");
}
