//! `adopt` through the binary. Its parts are tested in `src/adopt`, and the release against a mock in `release.rs`.

#![expect(clippy::unwrap_used, clippy::indexing_slicing, reason = "a helper that fails is a test that fails")]

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Mutex;
use std::time::Instant;
use std::{env, fs, thread};

use serde_json::{Value, json};
use tempfile::TempDir;

/// Ends of paths in the corpus's list, apart from our own `wide`. `STACKPORT_TEST_TEMPLATES` names others, with commas.
const TEMPLATES: [&str; 17] = [
    "wide",
    "lbaas-octavia-http/lbstack.yaml",
    "example-setup/clustersetup.yaml",
    "volumes/1.1_volumes.yaml",
    "1.1_reserve_floating_ips.yaml",
    "single-server-with-multiple-volumes/example.yaml",
    "BBVA+heat-templates/hadoop/slave.yaml",
    "EMSL-MSC+heat-templates/hot/servers_in_new_neutron_net.yaml",
    "mongo/volume/slave_volume.yaml",
    "streamsets/streamsets.yaml",
    "heat_2b.yaml",
    "lib/keypair.yaml",
    "vLB_CDS/base_template.yaml",
    "instance_trunk_port.yaml",
    "vm_with_cinder.yaml",
    "awx/sec_grp.yaml",
    "kickstart/kickstart.yaml",
];

/// What `cloud/snapshot` prints, without the masks that it takes from Heat: those would go with the stack.
const SNAPSHOT: &str = "import json, sys
from testbed import canonical, collect
print(json.dumps(canonical.document(*collect.collect(sys.argv[1], []), []), indent=2, sort_keys=True))";

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn said(output: &Output) -> String {
    String::from_utf8_lossy(&[output.stdout.as_slice(), &output.stderr].concat()).into_owned()
}

#[track_caller]
fn passes(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{:?}\n{}", Vec::from_iter(command.get_args()), said(&output));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_folder_with_a_state_or_a_configuration_is_refused_and_kept() {
    for name in ["terraform.tfstate", "terraform.tfstate.backup", "other.tf", "terraform.tfvars", "adoption.json"] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(name), "mine").unwrap();
        let mut adopt = Command::new(env!("CARGO_BIN_EXE_stackport"));
        let output = adopt.env_clear().args(["adopt", "web", "-o"]).arg(folder.path()).output().unwrap();
        assert!(output.status.code() == Some(1) && said(&output).contains(name), "{}", said(&output));
        assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), "mine");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

/// A tenant of the loopback cloud, with a folder to work in.
struct Tenant {
    name: String,
    folder: TempDir,
}

impl Tenant {
    fn new(number: usize) -> Self {
        let tenant =
            Self { name: format!("adopt-{}-{number}", std::process::id()), folder: tempfile::tempdir().unwrap() };
        fs::write(tenant.folder.path().join("exports"), passes(&mut tenant.cloud("tenant"))).unwrap();
        tenant
    }

    fn cloud(&self, action: &str) -> Command {
        let mut command = Command::new(in_repository("../shared/cloud/cloud"));
        command.args([action, &self.name]);
        command
    }

    fn command(&self, program: &str, words: &str) -> Command {
        let mut command = Command::new("bash");
        command.args(["-c", r#"source ./exports && exec "$@""#, "-", program]).args(words.split_whitespace());
        command.current_dir(self.folder.path()).env("NO_COLOR", "1");
        command
    }

    fn adopt(&self, options: &str) -> Command {
        let binary = env::var_os("STACKPORT_TEST_BINARY").unwrap_or(env!("CARGO_BIN_EXE_stackport").into());
        let binary = fs::canonicalize(binary).unwrap();
        let home = env::var_os("TESTBED_HOME")
            .map_or(env::home_dir().unwrap().join(".cache/openstack-testbed"), PathBuf::from);
        let mut command = self.command(binary.to_str().unwrap(), &format!("adopt live -o out {options}"));
        command.arg("--plugin-dir").arg(home.join("downloads/mirror"));
        command
    }

    fn snapshot(&self) -> String {
        let mut python = Command::new("/usr/bin/python3");
        passes(python.args(["-B", "-c", SNAPSHOT, &self.name]).current_dir(in_repository("../shared/cloud")))
    }

    /// Has Heat build a template, and gives the environments that it took.
    fn create(&self, wanted: &str) -> Vec<PathBuf> {
        let corpus = in_repository("../shared/corpus");
        let entry = match wanted {
            "wide" => {
                json!({ "path": in_repository("tests/adopt/wide/stack.yaml"), "env": [], "parameters": { "password": "hunter2" } })
            }
            _ => {
                let list: Vec<Value> =
                    serde_json::from_slice(&fs::read(corpus.join("DEPLOYABLE.json")).unwrap()).unwrap();
                list.into_iter().find(|entry| entry["path"].as_str().unwrap().ends_with(wanted)).unwrap()
            }
        };
        let values = self.folder.path().join("values.json");
        fs::write(&values, json!({ "parameters": entry["parameters"] }).to_string()).unwrap();
        let own = entry["env"].as_array().unwrap().iter().map(|path| corpus.join(path.as_str().unwrap()));
        let environments: Vec<_> = own.chain([values]).collect();
        let mut create = self.command("openstack", "stack create --wait live -t");
        passes(with_environments(create.arg(corpus.join(entry["path"].as_str().unwrap())), &environments));
        environments
    }

    /// The adoption fails with these words, and leaves no folder.
    #[track_caller]
    fn refuses(&self, options: &str, words: &[&str]) -> String {
        let output = self.adopt(options).output().unwrap();
        let text = said(&output);
        assert!(output.status.code() == Some(1) && words.iter().all(|word| text.contains(word)), "{text}");
        assert!(!self.folder.path().join("out").exists());
        text
    }
}

impl Drop for Tenant {
    fn drop(&mut self) {
        drop(self.cloud("drop").output());
    }
}

fn with_environments<'a>(command: &'a mut Command, paths: &[PathBuf]) -> &'a mut Command {
    command.args(paths.iter().flat_map(|path| [Path::new("-e"), path]))
}

fn take_over(number: usize, template: &str) {
    let (tenant, way) = (Tenant::new(number), ["abandon", "retain"][number % 2]);
    let empty = tenant.snapshot();
    let environments = tenant.create(template);
    let built = tenant.snapshot();
    assert_ne!(built, empty);

    let start = Instant::now();
    // Without the stand-in, `wide` must also have Heat's secret outputs: a private key and a random string.
    let options = if template == "wide" { "" } else { "--allow loose-outputs" };
    passes(with_environments(&mut tenant.adopt(options), &environments));
    let seconds = start.elapsed().as_secs();
    passes(&mut tenant.command("tofu", "-chdir=out init"));
    passes(&mut tenant.command("tofu", "-chdir=out plan -detailed-exitcode"));

    passes(&mut tenant.adopt(&format!("--release --auto-approve --by {way}")));
    assert_eq!(passes(&mut tenant.command("openstack", "stack list --nested -f value")).trim(), "");
    assert_eq!(tenant.snapshot(), built, "the release has changed something");

    let objects = passes(&mut tenant.command("tofu", "-chdir=out state list"))
        .lines()
        .filter(|line| !line.contains("data."))
        .count();
    passes(&mut tenant.command("tofu", "-chdir=out destroy -auto-approve"));
    assert_eq!(tenant.snapshot(), empty, "something is left");
    println!("{template}: {objects} objects adopted in {seconds} s, released by {way}, and destroyed");
}

#[test]
#[ignore = "needs the loopback cloud"]
fn stacks_on_the_cloud_pass_from_heat_to_opentofu() {
    let wanted = env::var("STACKPORT_TEST_TEMPLATES").unwrap_or(TEMPLATES.join(","));
    let (queue, failed) = (Mutex::new(wanted.split(',').enumerate()), Mutex::new(Vec::new()));
    let next = || queue.lock().unwrap().next();
    let work = || {
        while let Some((number, template)) = next() {
            if std::panic::catch_unwind(|| take_over(number, template)).is_err() {
                failed.lock().unwrap().push(template);
            }
        }
    };
    thread::scope(|scope| drop([scope.spawn(work), scope.spawn(work)]));
    assert_eq!(failed.into_inner().unwrap(), [""; 0]);
}

#[test]
#[ignore = "needs the loopback cloud"]
fn a_wrong_hidden_value_or_a_change_on_the_cloud_is_a_difference() {
    let tenant = Tenant::new(usize::MAX);
    tenant.create("wide");
    tenant.refuses("--allow all", &["`password`", "no terminal"]);
    let text = tenant.refuses("-P password=not-this-one", &["user_data", "admin_pass"]);
    assert!(!text.contains("not-this-one") && !text.contains("hunter2"), "{text}");

    let rule = passes(&mut tenant.command("openstack", "security group rule list --protocol udp -f value -c ID"));
    passes(&mut tenant.command("openstack", &format!("security group rule delete {}", rule.trim())));
    let port = passes(&mut tenant.command("openstack", "port list --fixed-ip ip-address=10.9.0.20 -f value -c ID"));
    passes(&mut tenant.command("openstack", &format!("port set --no-security-group {}", port.trim())));
    tenant.refuses("-P password=hunter2", &["firewall[\"udp_members\"]", "security_group_ids"]);
}
