//! Wait conditions in the engine. The tests send the signals, to the port of the command that they have started.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, ChildStdout, Command, Stdio};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::support::{in_repository, items, text};
use crate::{Project, Run};

const STACK: &str = "parameters:
  count: {type: number, default: 1}
  timeout: {type: number, default: 60}
resources:
  handle: {type: OS::Heat::WaitConditionHandle}
  ready:
    type: OS::Heat::WaitCondition
    properties: {handle: {get_resource: handle}, count: {get_param: count}, timeout: {get_param: timeout}}
outputs:
  curl: {value: {get_attr: [handle, curl_cli]}}
  data: {value: {get_attr: [ready, data]}}
";
const APPLY: &str = "apply stack.yaml --auto-approve --format json";

/// An apply that has begun to wait.
struct Waiting {
    child: Child,
    events: BufReader<ChildStdout>,
    seen: String,
}

impl Waiting {
    fn start(mut command: Command, conditions: usize) -> Self {
        let mut child = command.spawn().unwrap();
        let (mut events, mut seen) = (BufReader::new(child.stdout.take().unwrap()), String::new());
        while seen.matches("waiting for").count() < conditions {
            if events.read_line(&mut seen).unwrap() == 0 {
                panic!("it never waited:\n{seen}\n{}", Self { child, events, seen: String::new() }.end().stderr);
            }
        }
        Self { child, events, seen }
    }

    fn end(mut self) -> Run {
        self.events.read_to_string(&mut self.seen).unwrap();
        Run { stdout: self.seen, ..self.child.wait_with_output().unwrap().into() }
    }
}

#[derive(Clone)]
struct Handle {
    url: String,
    token: String,
}

impl Handle {
    /// The status of the answer. `rest` is the last headers and the body.
    fn request(&self, method: &str, rest: &str) -> u16 {
        let (address, path) = self.url.strip_prefix("http://").unwrap().split_once('/').unwrap();
        let mut stream = TcpStream::connect(address).unwrap();
        let request = format!("{method} /{path} HTTP/1.1\r\nHost: {address}\r\nX-Auth-Token: {}\r\n{rest}", self.token);
        stream.write_all(request.as_bytes()).unwrap();
        let mut status = [0; 12];
        stream.read_exact(&mut status).unwrap();
        String::from_utf8_lossy(&status[9..]).parse().unwrap()
    }

    fn send(&self, body: &str) -> u16 {
        self.request("POST", &format!("Content-Length: {}\r\n\r\n{body}", body.len()))
    }
}

/// The option for a port that was free just now, for runs that must share one.
fn on_one_port() -> String {
    format!("--signal-listen {}", TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap())
}

const ON_ANY_PORT: &str = "--signal-listen 127.0.0.1:0";

impl Project {
    fn waiting(&self, options: &str) -> Waiting {
        Waiting::start(self.command(&format!("{APPLY} {options}")), 1)
    }

    /// The handles that the running apply has made, from its journal.
    fn handles(&self) -> Vec<Handle> {
        let journal = self.names(".").into_iter().find(|name| name.ends_with("journal")).unwrap();
        let pattern = regex::Regex::new(r#""token":"([0-9a-f]{64})","url":"([^"]+)""#).unwrap();
        let journal = self.read(&journal);
        let found = pattern.captures_iter(&journal);
        found.map(|found| Handle { token: found[1].to_owned(), url: found[2].to_owned() }).collect()
    }

    fn handle(&self) -> Handle {
        self.handles().pop().unwrap()
    }

    fn shown(&self) -> Value {
        self.run("output --state stack.tfstate --format json").exits(0).json()
    }

    fn changes(&self, options: &str) -> usize {
        let plan = self.run(&format!("plan stack.yaml --format json {options}")).exits(0).json();
        items(&plan["items"]).iter().filter(|item| item["action"] != "none").count()
    }

    /// Applied, with one signal.
    fn signalled(options: &str) -> (Self, Handle) {
        let project = Self::new(STACK);
        let waiting = project.waiting(options);
        let handle = project.handle();
        assert_eq!(handle.send(""), 200);
        waiting.end().exits(0);
        (project, handle)
    }
}

#[test]
fn a_wait_ends_with_enough_signals_and_gives_their_data() {
    let project = Project::new(STACK);
    let waiting = project.waiting(&format!("{ON_ANY_PORT} -P count=2"));
    let handle = project.handle();
    let telling = json!({"id": "a", "data": "new", "reason": format!("got {}", handle.token)}).to_string();
    for body in [r#"{"id": "a", "data": "old"}"#, &telling, ""] {
        assert_eq!(handle.send(body), 200);
    }
    let applied = waiting.end().exits(0);

    let outputs = project.shown();
    assert_eq!(outputs["data"], r#"{"a": "new", "2": null}"#);
    let headers = "-H 'Content-Type: application/json' -H 'Accept: application/json'";
    assert_eq!(
        outputs["curl"],
        format!("curl -i -X POST -H 'X-Auth-Token: {}' {headers} {}", handle.token, handle.url)
    );

    assert_eq!(project.changes("-P count=2 -P timeout=5"), 0);
    let later =
        ["events stack.yaml", "output stack.yaml", "apply stack.yaml -P count=2", "destroy stack.yaml --auto-approve"];
    for run in later.map(|command| project.run(command).exits(0)).iter().chain([&applied]) {
        assert!(!format!("{}{}", run.stdout, run.stderr).contains(&handle.token), "{}", run.stdout);
    }
}

#[test]
fn a_failure_ends_the_apply_and_the_next_waits_again() {
    let (project, port) = (Project::new(STACK), on_one_port());
    let waiting = project.waiting(&port);
    let handle = project.handle();
    assert_eq!(handle.send(r#"{"status": "FAILURE", "reason": "no disk"}"#), 200);
    assert!(waiting.end().exits(1).stderr.contains("a server has signalled failure: no disk"));

    let elsewhere = project.run(&format!("{APPLY} {ON_ANY_PORT}")).exits(1);
    assert!(elsewhere.stderr.contains("not where this run listens"), "{}", elsewhere.stderr);
    let waiting = project.waiting(&port);
    assert_eq!(handle.send(""), 200);
    waiting.end().exits(0);
}

#[test]
fn a_wait_times_out() {
    let run = Project::new(STACK).run(&format!("{APPLY} {ON_ANY_PORT} -P timeout=1")).exits(1);
    assert!(run.stderr.contains("timed out after 1 s, with 0 of 1 signals received"), "{}", run.stderr);
}

#[test]
fn what_is_no_proper_signal_is_refused_and_does_not_count() {
    let project = Project::new(STACK);
    let waiting = project.waiting(ON_ANY_PORT);
    let handle = project.handle();
    let _silent = TcpStream::connect(handle.url.split('/').nth(2).unwrap()).unwrap();
    for token in [String::new(), "0".repeat(64), handle.token[..63].to_owned()] {
        assert_eq!(Handle { token, ..handle.clone() }.send(""), 401);
    }
    assert_eq!(Handle { url: format!("{}0", handle.url), ..handle.clone() }.send(""), 401);
    assert_eq!(handle.request("GET", "\r\n"), 405);
    assert_eq!(handle.send(r#"{"status": "DONE"}"#), 400);
    assert_eq!(handle.request("POST", "Content-Length: 65537\r\n\r\n"), 413);
    let chunked = format!("Transfer-Encoding: chunked\r\n\r\n10001\r\n{}", " ".repeat(0x10001));
    assert_eq!(handle.request("POST", &chunked), 413);

    Command::new("sh").args(["-c", &format!("kill -INT {}", waiting.child.id())]).status().unwrap();
    let stderr = waiting.end().exits(1).stderr;
    assert!(stderr.contains("stopped, with 0 of 1 signals received, and 3 refused for a wrong token"), "{stderr}");
}

#[test]
fn without_a_listener_nothing_is_built() {
    let project = Project::new(STACK);
    assert!(project.run(APPLY).exits(1).stderr.contains("give `--signal-listen"));
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let run = project.run(&format!("{APPLY} --signal-listen {}", taken.local_addr().unwrap())).exits(1);
    assert!(run.stderr.contains("cannot listen for signals"), "{}", run.stderr);
    project.run(&format!("{APPLY} {ON_ANY_PORT} --signal-url http://a/$(b)")).exits(2);
    project.run(&format!("{APPLY} {ON_ANY_PORT} --allow all")).exits(2).says("nothing would wait");
    assert_eq!(project.names("."), ["stack.yaml"]);

    project.run(&format!("{APPLY} --allow drop-waits,loose-outputs")).exits(0);
    assert_eq!(project.shown(), json!({"curl": "curl --silent file:///dev/null", "data": "{}"}));
}

#[test]
fn signals_outlast_a_kill() {
    let (project, options) = (Project::new(STACK), format!("{} -P count=2", on_one_port()));
    let mut waiting = project.waiting(&options);
    let handle = project.handle();
    assert_eq!(handle.send(r#"{"data": 1}"#), 200);
    waiting.child.kill().unwrap();
    waiting.child.wait().unwrap();

    let waiting = project.waiting(&options);
    assert_eq!(handle.send(r#"{"data": 2}"#), 200);
    waiting.end().exits(0);
    assert_eq!(project.shown()["data"], r#"{"1": 1, "2": 2}"#);
}

#[test]
fn a_higher_count_waits_for_the_rest_and_a_lower_one_for_nothing() {
    let port = on_one_port();
    let (project, handle) = Project::signalled(&port);
    project.run(&format!("{APPLY} -P count=2")).exits(1);
    let waiting = project.waiting(&format!("{port} -P count=2"));
    assert_eq!(handle.send(""), 200);
    waiting.end().exits(0);
    project.run(APPLY).exits(0);
}

#[test]
fn a_replaced_handle_has_a_new_token_and_no_signals() {
    let port = on_one_port();
    let (project, old) = Project::signalled(&port);
    let waiting = project.waiting(&format!("{port} --replace terraform_data.handle"));
    assert_eq!((old.send(""), project.handle().send(r#"{"id": "new"}"#)), (401, 200));
    waiting.end().exits(0);
    assert_eq!(project.shown()["data"], r#"{"new": null}"#);
}

#[test]
fn the_waits_of_a_group_take_no_places_from_each_other() {
    let project = Project::new(
        "resources:
  all: {type: OS::Heat::ResourceGroup, properties: {count: 3, resource_def: {type: member.yaml}}}
outputs:
  data: {value: {get_attr: [all, data]}}
",
    );
    project.template("member.yaml", STACK);
    let waiting = Waiting::start(project.command(&format!("{APPLY} {ON_ANY_PORT} --parallelism 1")), 3);
    project.handles().iter().for_each(|handle| assert_eq!(handle.send(""), 200));
    waiting.end().exits(0);
    assert_eq!(project.shown()["data"], json!(vec![r#"{"1": null}"#; 3]));
}

#[test]
fn a_signal_by_url_may_come_before_its_condition_starts() {
    let project = Project::new(&format!(
        "{}  early: {{value: {{get_attr: [late, Data]}}}}\n  url: {{value: {{get_resource: old}}}}\n",
        STACK
            .replace(
                "outputs:",
                "  old: {type: AWS::CloudFormation::WaitConditionHandle}
  late:
    type: AWS::CloudFormation::WaitCondition
    depends_on: ready
    properties: {Handle: {get_resource: old}, Timeout: 1}
outputs:"
            )
            .replace("WaitConditionHandle}\n  ready", "WaitConditionHandle, depends_on: old}\n  ready")
    ));
    let waiting = project.waiting(ON_ANY_PORT);
    let [old, handle] = &project.handles()[..] else { panic!("there are two handles") };
    let signed = Handle { url: format!("{}/{}", old.url, old.token), token: String::new() };
    assert_eq!(signed.send(r#"{"Status": "SUCCESS", "Reason": "", "UniqueId": "u", "Data": "d"}"#), 200);
    assert_eq!(handle.send(""), 200);
    assert!(!waiting.end().exits(0).stdout.contains(&old.token));
    let outputs = project.shown();
    assert_eq!((text(&outputs["early"]), text(&outputs["url"])), (r#"{"u": "d"}"#, signed.url.as_str()));
    assert_eq!(project.changes(""), 0);
    assert!(!project.run("destroy stack.yaml --auto-approve").exits(0).stdout.contains(&old.token));
}

#[test]
fn a_saved_plan_and_a_graph_wait_too() {
    for (prepare, input) in
        [("plan stack.yaml --out saved", "saved"), ("convert stack.yaml --to graph -o g", "g/graph.json")]
    {
        let project = Project::new(STACK);
        project.run(prepare).exits(0);
        let apply = format!("apply {input} --auto-approve --format json --state stack.tfstate");
        assert!(project.run(&apply).exits(1).stderr.contains("nothing listens"));
        let waiting = Waiting::start(project.command(&format!("{apply} {ON_ANY_PORT}")), 1);
        assert_eq!(project.handle().send(""), 200);
        waiting.end().exits(0);
        assert_eq!(project.changes(""), 0);
    }
}

#[test]
fn a_graph_with_waits_becomes_no_terraform_that_would_skip_them() {
    let project = Project::new(STACK);
    project.run("convert stack.yaml --to graph -o g").exits(0);
    let run = project.run("convert g/graph.json --to terraform -o out --allow all").exits(1);
    assert!(run.stderr.contains("only stackport's engine"), "{}", run.stderr);
}

#[test]
#[ignore = "needs $TOFU"]
fn opentofu_takes_the_state_over_and_deletes_only_the_waits() {
    let (project, handle) = Project::signalled(ON_ANY_PORT);
    project.run("convert stack.yaml --to terraform -o out --allow all").exits(0);
    project.write("out/terraform.tfstate", &project.read("stack.tfstate"));
    let mut tofu = Command::new(std::env::var("TOFU").unwrap());
    let run = Run::from(tofu.args(["apply", "-auto-approve"]).current_dir(project.path("out")).output().unwrap());
    let stdout = run.exits(0).stdout;
    assert!(stdout.contains("0 added, 0 changed, 2 destroyed") && !stdout.contains(&handle.token), "{stdout}");
}

const WITH_SERVER: &str = "parameters:
  timeout: {type: number, default: 300}
resources:
  handle: {type: OS::Heat::WaitConditionHandle}
  net: {type: OS::Neutron::Net}
  subnet: {type: OS::Neutron::Subnet, properties: {network: {get_resource: net}, cidr: 10.9.0.0/24}}
  server:
    type: OS::Nova::Server
    properties:
      name: waiting
      image: cirros
      flavor: m1.tiny
      networks: [network: {get_resource: net}]
      user_data_format: RAW
      user_data: {str_replace: {template: \"#!/bin/sh\\nNOTIFY\", params: {NOTIFY: {get_attr: [handle, curl_cli]}}}}
  ready:
    type: OS::Heat::WaitCondition
    depends_on: server
    properties: {handle: {get_resource: handle}, timeout: {get_param: timeout}}
  after: {type: OS::Neutron::Net, depends_on: ready}
outputs:
  data: {value: {get_attr: [ready, data]}}
";

/// A tenant of the loopback cloud, with the role that may read user data. It goes with all that it holds.
struct Tenant(String);

impl Tenant {
    fn control(arguments: &[&str]) -> Run {
        Command::new(in_repository("../shared/cloud/cloud")).args(arguments).output().unwrap().into()
    }

    /// Runs a command as its user.
    fn command(&self, project: &Project, line: &str) -> Command {
        let mut shell = Command::new("bash");
        shell.args(["-c", &format!("{}\nexec {line}", Self::control(&["env", &self.0]).exits(0).stdout)]);
        shell.current_dir(project.0.path()).stdout(Stdio::piped()).stderr(Stdio::piped());
        shell
    }
}

impl Drop for Tenant {
    fn drop(&mut self) {
        Self::control(&["drop", &self.0]);
    }
}

#[test]
#[ignore = "needs the loopback cloud of ../shared/cloud, and curl"]
fn a_server_is_waited_for_on_the_cloud() {
    let (project, port, tenant) =
        (Project::new(WITH_SERVER), on_one_port(), Tenant(format!("waits-{}", std::process::id())));
    Tenant::control(&["tenant", &tenant.0, "--admin"]).exits(0);
    let plugins = "--plugin-dir \"${TESTBED_HOME:-$HOME/.cache/openstack-testbed}/downloads/mirror\"";
    let stackport =
        |line: &str| tenant.command(&project, &format!("{} {line} {plugins}", env!("CARGO_BIN_EXE_stackport")));
    let apply = |options: &str| Waiting::start(stackport(&format!("{APPLY} {port} {options}")), 1);
    let run = |mut command: Command| Run::from(command.output().unwrap()).exits(0).stdout;

    let waiting = apply("");
    let show = "openstack --os-compute-api-version 2.3 server show waiting -f json";
    let server: Value = serde_json::from_str(&run(tenant.command(&project, show))).unwrap();
    let user_data =
        String::from_utf8(BASE64_STANDARD.decode(text(&server["OS-EXT-SRV-ATTR:user_data"])).unwrap()).unwrap();
    let notify = user_data.lines().last().unwrap();
    let send = |notify: &str, body: &str| {
        run(tenant.command(&project, &format!("{notify} --noproxy '*' --data-binary '{body}'")))
    };

    assert!(send(notify, r#"{"status": "FAILURE", "reason": "no disk"}"#).starts_with("HTTP/1.1 200"));
    assert!(waiting.end().exits(1).stderr.contains("signalled failure: no disk"));

    let waiting = apply("-P timeout=10");
    assert!(send(&notify.replace("Token: ", "Token: 0"), "{}").starts_with("HTTP/1.1 401"));
    let stderr = waiting.end().exits(1).stderr;
    assert!(stderr.contains("timed out after 10 s, with 0 of 1 signals received, and 1 refused"), "{stderr}");
    assert!(!project.read("stack.tfstate").contains("\"after\""));

    let waiting = apply("");
    assert!(send(notify, r#"{"id": "web", "data": "up"}"#).starts_with("HTTP/1.1 200"));
    waiting.end().exits(0);
    assert_eq!(project.shown()["data"], r#"{"web": "up"}"#);
    assert!(project.read("stack.tfstate").contains(text(&server["id"])));
    assert!(run(stackport(APPLY)).contains(r#""steps":0"#));
    run(stackport("destroy stack.yaml --auto-approve"));
}
