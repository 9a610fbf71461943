//! Mirrors, prepared folders and the lock file.

use std::fs;

use stackport::provider::{Finder, Source};

use super::support::{add_script, requirement, words};

pub fn found(finder: &Finder, source: &str, versions: &str) -> String {
    finder.find(&requirement(source, versions)).map_or_else(|failure| words(&failure), |package| package.to_string())
}

#[test]
fn the_newest_fitting_version_is_found_under_any_host() {
    let root = tempfile::tempdir().unwrap();
    let mirror = root.path().join("mirror");
    for place in [
        "a.test/Acme/thing/1.9.0",
        "b.test/acme/thing/1.10.0",
        "a.test/acme/thing/2.0.0-rc1",
        "a.test/other/thing/3.0.0",
    ] {
        add_script(&mirror, place, "");
    }
    add_script(&root.path().join(".terraform/providers"), "c.test/acme/thing/4.0.0", "");

    let finder = Finder { plugin_dirs: vec![root.path().join("absent"), mirror], root: root.path().into() };
    assert_eq!(found(&finder, "ACME/thing", ""), "acme/thing 1.10.0");
    assert_eq!(found(&finder, "d.test/acme/thing", "< 1.10"), "d.test/acme/thing 1.9.0");
    assert!(found(&finder, "acme/thing", "> 3").contains("mirror, which has 2.0.0-rc1, 1.10.0, 1.9.0"));
    assert!(found(&finder, "acme/thing", "newest").starts_with("`newest` is no version constraint"));

    let finder = Finder { plugin_dirs: Vec::new(), ..finder };
    assert_eq!(found(&finder, "acme/thing", ""), "acme/thing 4.0.0");
    assert!(found(&finder, "absent", "").contains("install it with `stackport init`"));
}

#[test]
fn an_address_is_safe_as_a_path() {
    for text in ["", "a//b", "../a/b", "a/b/c/d", "a/.hidden", "a b/c", "user@host/a/b"] {
        assert_eq!(Source::parse(text), None, "{text}");
    }
}

#[test]
fn the_lock_file_fixes_the_version_and_the_content() {
    let root = tempfile::tempdir().unwrap();
    let (mirror, lock) = (root.path().join("mirror"), root.path().join(".terraform.lock.hcl"));
    add_script(&mirror, "a.test/acme/thing/1.0.0", "");
    add_script(&mirror, "a.test/acme/thing/2.0.0", "");
    let finder = Finder { plugin_dirs: vec![mirror.clone()], root: root.path().into() };
    let locked = "provider \"registry.terraform.io/acme/thing\" {\r\n  version = \"1.0.0\"\r\n  hashes = [\"h1:8tZEA+k97iapq6Y2uHHjeNgdVvfJiZ6z40DSg2cp97M=\"]\r\n}\r\n";
    fs::write(&lock, format!("\u{feff}{locked}")).unwrap();

    assert_eq!(found(&finder, "acme/thing", ""), "acme/thing 1.0.0");
    assert!(found(&finder, "acme/thing", ">= 2").contains("at 1.0.0, which does not meet `>= 2.0.0`"));
    add_script(&mirror, "a.test/acme/thing/1.0.0", "changed");
    assert!(found(&finder, "acme/thing", "").contains("matches no checksum"));
    fs::write(&lock, "provider \"a/b\" {\n<<<<<<< HEAD\n").unwrap();
    assert!(found(&finder, "acme/thing", "").contains("line 2 is not HCL"));
}
