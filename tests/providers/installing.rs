//! `stackport init`. Every provider here has the test's own host in its address, so no other registry is asked.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use stackport::provider::Finder;
use tempfile::TempDir;

use super::finding::found;
use super::registry::{PROGRAM, Registry, TOKEN, archive};
use super::support::{add_script, platform, requiring};

struct Root {
    folder: TempDir,
    source: String,
    environment: Vec<(String, PathBuf)>,
}

impl Root {
    fn new(source: &str, versions: &str) -> Self {
        let root = Self { folder: tempfile::tempdir().unwrap(), source: source.to_owned(), environment: Vec::new() };
        root.require(versions);
        root
    }

    fn of(registry: &Registry, versions: &str) -> Self {
        let environment = vec![
            ("SSL_CERT_FILE".to_owned(), registry.folder.path().join("authority.pem")),
            (format!("TF_TOKEN_{}", registry.host.replace('.', "_")), TOKEN.into()),
        ];
        Self { environment, ..Self::new(&registry.source(), versions) }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn require(&self, versions: &str) {
        fs::write(self.path("main.tf"), requiring(&self.source, versions)).unwrap();
    }

    fn lock(&self) -> String {
        fs::read_to_string(self.path(".terraform.lock.hcl")).unwrap()
    }

    fn forget(&self, names: &[&str]) {
        names.iter().for_each(|name| fs::remove_dir_all(self.path(name)).unwrap());
    }

    fn run(&self, mut command: Command) -> Result<String, String> {
        command
            .current_dir(self.folder.path())
            .env_clear()
            .env("HOME", self.folder.path())
            .envs(self.environment.clone());
        let output = command.output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(!said.contains(TOKEN));
        if output.status.success() { Ok(said) } else { Err(said) }
    }

    fn init(&self, flags: &[&str]) -> Result<String, String> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_stackport"));
        command.args(["init", "."]).args(flags);
        self.run(command)
    }

    #[track_caller]
    fn installs(&self, flags: &[&str], part: &str) {
        let said = self.init(flags).unwrap();
        assert!(said.contains(part), "{said}");
    }

    /// And leaves the lock file as it was.
    #[track_caller]
    fn refuses(&self, part: &str) {
        let before = fs::read(self.path(".terraform.lock.hcl")).ok();
        let said = self.init(&[]).unwrap_err();
        assert!(said.contains(part), "{said}");
        assert_eq!(fs::read(self.path(".terraform.lock.hcl")).ok(), before);
    }

    fn in_use(&self) -> String {
        found(&Finder { plugin_dirs: Vec::new(), root: self.path("") }, &self.source, "")
    }
}

#[test]
fn a_root_is_prepared_from_a_mirror() {
    let root = Root::new("127.0.0.1:1/acme/thing", "< 2");
    add_script(&root.path("mirror"), "a.test/acme/thing/1.0.0", "");
    add_script(&root.path("mirror"), "a.test/acme/thing/2.0.0", "");
    root.installs(&["--plugin-dir", "mirror"], "acme/thing 1.0.0");
    assert!(root.in_use().ends_with(" 1.0.0") && root.lock().contains("constraints = \"< 2.0.0\""));
    root.require(">= 2");
    assert!(root.init(&["--plugin-dir", "mirror"]).unwrap_err().contains("stackport init --upgrade"));
    root.installs(&["--plugin-dir", "mirror", "--upgrade", "--format", "json"], "\"version\": \"2.0.0\"");
    assert!(root.in_use().ends_with(" 2.0.0"));
}

#[test]
fn a_provider_that_only_the_state_names_is_installed_too() {
    let root = Root::new("127.0.0.1:1/acme/thing", "");
    fs::write(root.path("main.tf"), "variable \"not_given\" {}\n").unwrap();
    root.installs(&["--plugin-dir", "mirror"], "needs no provider");
    let resource = serde_json::json!({
        "mode": "managed", "type": "thing_a", "name": "a", "provider": format!("provider[\"{}\"]", root.source),
        "instances": [{"schema_version": 0, "attributes": {}}],
    });
    let state = serde_json::json!({"version": 4, "serial": 1, "lineage": "l", "outputs": {}, "resources": [resource]});
    fs::write(root.path("terraform.tfstate"), state.to_string()).unwrap();
    add_script(&root.path("mirror"), "a.test/acme/thing/1.0.0", "");
    root.installs(&["--plugin-dir", "mirror"], "acme/thing 1.0.0");
}

#[test]
#[ignore = "needs gpg, openssl and $TOFU"]
fn the_lock_file_is_the_one_that_opentofu_writes() {
    let mut registry = Registry::start("rsa2048");
    ["1.2.0", "1.10.0", "1.11.0-rc1", "2.0.0"].into_iter().for_each(|version| registry.publish(version));
    let [ours, theirs] = [(); 2].map(|()| Root::of(&registry, "< 2, ~> 1.2, != 1.3"));
    ours.installs(&[], &format!("1.10.0, signed with the key {}", &registry.fingerprint()[24..]));
    let tofu = |root: &Root, flag: &str| {
        let mut command = Command::new(std::env::var_os("TOFU").expect("$TOFU names OpenTofu"));
        command.args(["init", "-no-color", flag]);
        root.run(command).unwrap()
    };
    tofu(&theirs, "-input=false");
    assert_eq!(ours.lock().split_once("\n\n").unwrap().1, theirs.lock().split_once("\n\n").unwrap().1);
    assert!(tofu(&ours, "-lockfile=readonly").contains("previously-installed"));
    assert_eq!([ours.in_use(), theirs.in_use()], [(); 2].map(|()| format!("{} 1.10.0", registry.source())));
}

#[test]
#[ignore = "needs gpg and openssl"]
fn a_locked_version_stays_until_an_upgrade_and_needs_no_network() {
    let mut registry = Registry::start("ed25519");
    registry.publish("1.0.0");
    registry.publish_as("9.0.0", "7.0", Vec::new());
    let root = Root::of(&registry, ">= 1");
    root.installs(&[], "1.0.0, signed");
    registry.publish("1.1.0");
    root.forget(&[".terraform", ".cache"]);
    root.installs(&[], "1.0.0, signed");
    root.installs(&["--upgrade"], "1.1.0, signed");

    let program = root.path(&format!(".terraform/providers/{}/1.1.0/{}/{PROGRAM}", root.source, platform()));
    fs::write(&program, "damaged").unwrap();
    assert!(root.in_use().contains("matches no checksum"));
    root.installs(&[], "1.1.0, signed");
    assert_eq!(fs::read_to_string(program).unwrap(), "1.1.0");

    registry.pages.lock().unwrap().retain(|path, _| !path.ends_with("/archive"));
    root.installs(&["--upgrade"], "1.1.0, signed");
    registry.pages.lock().unwrap().clear();
    root.forget(&[".terraform"]);
    root.installs(&[], "1.1.0");
    assert!(root.in_use().ends_with(" 1.1.0"));
}

#[test]
#[ignore = "needs gpg and openssl"]
fn a_lock_file_from_another_platform_gains_this_ones_checksum() {
    let mut registry = Registry::start("ed25519");
    registry.publish("1.0.0");
    let root = Root::of(&registry, "1.0.0");
    root.installs(&[], "1.0.0");
    let (own, lock) = (root.lock().lines().find(|line| line.contains("h1:")).unwrap().to_owned(), root.lock());
    fs::write(root.path(".terraform.lock.hcl"), lock.replace(&own, "\"h1:other\",")).unwrap();
    root.installs(&[], "1.0.0");
    assert!(root.lock().contains(&own) && root.lock().contains("h1:other"));

    root.forget(&[".terraform", ".cache"]);
    registry.publish_as("1.0.0", "5.0", archive(&[(PROGRAM, "published anew")]));
    root.refuses("it matches no checksum in .terraform.lock.hcl");
}

#[test]
#[ignore = "needs gpg and openssl"]
fn each_kind_of_key_verifies_its_own_signatures_only() {
    let stranger = Registry::start("ed25519").exported();
    for algorithm in ["rsa2048", "dsa2048", "ed25519"] {
        let mut registry = Registry::start(algorithm);
        registry.keys.insert(0, stranger.clone());
        registry.publish("1.0.0");
        let root = Root::of(&registry, "1.0.0");
        registry.pages.lock().unwrap().get_mut("/files/1.0.0/sums").unwrap().push(b'\n');
        root.refuses("no key in its registry");
        registry.publish("1.0.0");
        root.installs(&[], &registry.fingerprint()[24..]);
    }
}

#[test]
#[ignore = "needs gpg and openssl"]
fn a_subkey_signs_until_its_key_is_revoked() {
    let mut registry = Registry::start("ed25519");
    let fingerprint = registry.fingerprint();
    registry.gpg(&format!("--quick-add-key {fingerprint} ed25519 sign"));
    registry.publish("1.0.0");
    Root::of(&registry, "1.0.0").refuses("no key in its registry");
    registry.keys = vec![registry.exported()];
    registry.publish("1.0.0");
    Root::of(&registry, "1.0.0").installs(&[], &fingerprint[24..]);

    let revocation = registry.folder.path().join(format!("openpgp-revocs.d/{fingerprint}.rev"));
    fs::write(&revocation, fs::read_to_string(&revocation).unwrap().replace(":-----BEGIN", "-----BEGIN")).unwrap();
    registry.gpg(&format!("--import {}", revocation.display()));
    let [valid, revoked] = [&registry.keys[0], &registry.exported()].map(|key| serde_json::to_string(key).unwrap());
    for page in registry.pages.lock().unwrap().iter_mut().filter(|(path, _)| path.contains("/download/")) {
        *page.1 = String::from_utf8_lossy(page.1).replace(&valid, &revoked).into();
    }
    Root::of(&registry, "1.0.0").refuses("no key in its registry");
}

#[test]
#[ignore = "needs gpg and openssl"]
fn what_cannot_be_trusted_or_found_is_refused() {
    let mut registry = Registry::start("ed25519");
    let mut root = Root::of(&registry, "1.0.0");
    root.refuses("its registry does not know it");
    registry.publish("0.9.0");
    root.refuses("no such version, and the newest is 0.9.0");

    registry.publish("1.0.0");
    registry.serve("/files/1.0.0/archive", archive(&[(PROGRAM, "swapped")]));
    root.refuses("does not have the checksum that its publisher gives");
    for name in ["sums", "signature"] {
        let older = registry.pages.lock().unwrap()[&format!("/files/0.9.0/{name}")].clone();
        registry.serve(&format!("/files/1.0.0/{name}"), older);
    }
    root.refuses("do not list the archive");
    registry.publish_as("1.0.0", "5.0", archive(&[(PROGRAM, ""), ("../outside", "")]));
    root.refuses("a member that leads outside it");
    registry.publish_as("1.0.0", "5.0", archive(&[("README", "")]));
    root.refuses("has no program");
    assert!(!root.path(".terraform").exists());

    registry.keys.clear();
    registry.publish("1.0.0");
    root.refuses("--allow-unsigned");
    root.installs(&["--allow-unsigned"], "1.0.0, unsigned");
    assert_eq!(root.lock().matches("zh:").count(), 1);

    root.forget(&[".terraform", ".cache"]);
    registry.serve("/.well-known/terraform.json", format!(r#"{{"providers.v1": "http://{}/v1/"}}"#, registry.host));
    root.refuses("https only");
    let other = Registry::start("ed25519");
    root.environment[0].1 = other.folder.path().join("authority.pem");
    root.refuses("certificate");
}
