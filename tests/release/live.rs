//! Both ways against a real Heat.

use std::path::Path;
use std::process::Command;

use serde_json::Value;
use stackport::adopt::release::Way;
use stackport::openstack::{Client, Service, Settings};

use crate::{Adoption, assert_says};

/// Small pages, so that each service's links are followed too.
const LISTS: [(Service, &str, &str); 7] = [
    (Service::Compute, "servers/detail?limit=1", "servers"),
    (Service::Compute, "os-keypairs", "keypairs"),
    (Service::Volume, "volumes/detail?limit=1", "volumes"),
    (Service::Network, "ports?limit=4", "ports"),
    (Service::Network, "routers", "routers"),
    (Service::Network, "security-groups", "security_groups"),
    (Service::LoadBalancer, "lbaas/pools", "pools"),
];

struct Tenant(String);

impl Tenant {
    fn with_stack(name: &str, arguments: &str) -> (Self, Client) {
        let tenant = Self(format!("release-{name}-{}", std::process::id()).to_lowercase());
        let create = format!("openstack stack create {arguments} --enable-rollback --wait shop >&2");
        let variables = tenant.shell(&format!(r#"eval "$($CLOUD/cloud tenant $NAME)"; {create}; env"#));
        let variable = |name: &str| variables.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('='));
        let settings = Settings::new(&|name| variable(name).map(str::to_owned), Vec::new()).unwrap();
        (tenant, Client::connect(&settings).unwrap())
    }

    /// Runs in the folder of the stack's files.
    fn shell(&self, script: &str) -> String {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let mut command = Command::new("bash");
        command.args(["-ec", script]).current_dir(root.join("tests/release/stack"));
        let output = command.env("CLOUD", root.join("../shared/cloud")).env("NAME", &self.0).output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }
}

impl Drop for Tenant {
    fn drop(&mut self) {
        self.shell("$CLOUD/cloud drop $NAME");
    }
}

fn leaves_every_object_as_it_is(way: Way) {
    let (tenant, cloud) = Tenant::with_stack(&format!("{way:?}"), "-t stack.yaml --parameter secret=sesame");
    // Unlike the snapshot, these have ids, revisions and times of change.
    let objects = || LISTS.map(|(service, path, key)| cloud.list(service, path, key).unwrap());
    // The `snapshot` command masks what it finds in live stacks, so its print changes when they go.
    let print = "from testbed import canonical as c, collect; print(c.document(*collect.collect('$NAME', []), []))";
    let snapshot = || tenant.shell(&format!(r#"cd $CLOUD; /usr/bin/python3 -B -c "{print}""#));
    let (objects_before, snapshot_before) = (objects(), snapshot());
    assert_eq!((objects_before[0].len(), objects_before[2].len()), (2, 2));

    let adoption = Adoption::of(&cloud);
    assert_eq!(adoption.record.stacks.len(), 5);
    let difference = || {
        let mut pairs = objects_before.iter().zip(objects());
        pairs.find(|(before, now)| *before != now).map(|(before, now)| format!("{before:?} became {now:?}"))
    };
    assert_eq!(adoption.release_with(&cloud, Some(way), adoption.script(&difference)).unwrap().way, Some(way));
    assert_eq!(snapshot(), snapshot_before);
    assert_eq!(cloud.list(Service::Orchestration, "stacks?show_nested=true", "stacks").unwrap(), [Value::Null; 0]);
    assert!(std::fs::read_to_string(adoption.backup()).unwrap().contains("PRIVATE KEY"));
}

#[test]
#[ignore = "needs ../shared/cloud, running"]
fn abandon_leaves_every_object_as_it_is_on_the_cloud() {
    leaves_every_object_as_it_is(Way::Abandon);
}

#[test]
#[ignore = "needs ../shared/cloud, running"]
fn retain_leaves_every_object_as_it_is_on_the_cloud() {
    leaves_every_object_as_it_is(Way::Retain);
}

#[test]
#[ignore = "needs ../shared/cloud, running"]
fn retain_stops_before_a_stale_attribute_changes_an_object_on_the_cloud() {
    let (tenant, cloud) = Tenant::with_stack("stale", "-t stale.yaml");
    tenant.shell(r#"eval "$($CLOUD/cloud env $NAME)"; openstack network set --name renamed original"#);
    let networks = || cloud.list(Service::Network, "networks", "networks").unwrap();
    let (before, adoption) = (networks(), Adoption::of(&cloud));
    let release = |way| adoption.release_with(&cloud, Some(way), adoption.script(&|| None));
    assert_says(release(Way::Retain), "resources.copy: update is restricted");
    assert_eq!(networks(), before);
    release(Way::Abandon).unwrap();
    assert_eq!(networks(), before);
}
