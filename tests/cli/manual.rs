//! The manual says what is so: its commands run, its links lead somewhere, and its table of types is the catalog's.

use std::fmt::Write;
use std::fs;

use super::support::{in_repository, items, text};
use crate::{Project, Run};

/// Runs the page's commands in order: those in `sh` blocks, and those in the text that name an example. A comment that
/// starts with "needs" keeps one from running, and one with "exits 1" gives its status.
fn follow(page: &str) {
    let project = Project::with(&[("answer", "yes\n")]);
    project.copy_in(&in_repository("examples"), "examples");
    let (mut commands, mut is_in_block) = (Vec::new(), false);
    let page = fs::read_to_string(in_repository(page)).unwrap();
    for line in page.lines() {
        match line {
            "```sh" | "```" => is_in_block = line == "```sh",
            _ if is_in_block => commands.push(line),
            _ => commands.extend(line.split('`').skip(1).step_by(2).filter(|code| code.contains(" examples"))),
        }
    }
    let mut count = 0;
    for command in commands {
        let (command, comment) = command.split_once(" # ").unwrap_or((command, ""));
        let arguments = ["stackport ", "cargo run --release -- "].iter().find_map(|start| command.strip_prefix(start));
        if let Some(arguments) = arguments.filter(|_| !comment.starts_with("needs")) {
            println!("{command}");
            let done = project.command(arguments).stdin(fs::File::open(project.path("answer")).unwrap()).output();
            Run::from(done.unwrap()).exits(i32::from(comment.starts_with("exits 1")));
            count += 1;
        }
    }
    assert!(count >= 5, "only {count} commands were found");
}

#[test]
fn the_readmes_commands_work() {
    follow("README.md");
}

#[test]
fn the_commands_for_leaving_heat_work() {
    follow("docs/leaving-heat.md");
}

#[test]
fn the_commands_for_leaving_aos_work() {
    follow("docs/leaving-aos.md");
}

#[test]
fn the_commands_for_running_stacks_work() {
    follow("docs/running-stacks.md");
}

#[test]
fn the_readmes_before_and_after_are_real() {
    let readme = fs::read_to_string(in_repository("README.md")).unwrap();
    let block = |language| readme.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0;
    let source = fs::read_to_string(in_repository("examples/server.yaml")).unwrap();
    assert!(source.contains(block("yaml")));
    Project::with(&[("server.yaml", &source)]).run("convert server.yaml --to terraform").exits(0).prints(block("hcl"));
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        let kept = heading.chars().filter(|letter| letter.is_alphanumeric() || matches!(letter, ' ' | '-' | '_'));
        kept.collect::<String>().trim().to_lowercase().replace(' ', "-")
    };
    let pages = fs::read_dir(in_repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    let mut broken = Vec::new();
    for page in pages.chain(["README.md", "CHANGELOG.md"].map(in_repository)) {
        let content = fs::read_to_string(&page).unwrap();
        let prose: String = content.split('`').step_by(2).collect();
        for link in prose.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0)) {
            if link.starts_with("https://") {
                continue;
            }
            let (path, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if path.is_empty() { page.clone() } else { page.with_file_name(path) };
            let has_heading = |text: String| text.lines().any(|line| line.starts_with('#') && anchor(line) == heading);
            if !(target.exists() && (heading.is_empty() || fs::read_to_string(target).is_ok_and(has_heading))) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

const TYPES_INTRODUCTION: &str = "\
# Types

What each type of Heat and of AOS becomes in Terraform. `stackport types TYPE` goes on to its properties and attributes.
A Heat type that does not convert can still be [kept in Heat](keep-in-heat.md).

This page is made from the catalog, by `INSTA_UPDATE=always cargo test --test cli manual`.
";

#[test]
fn the_page_of_types_is_the_catalogs() {
    let listed: serde_json::Value =
        serde_json::from_str(&Project::with(&[]).run("types --format json").exits(0).stdout).unwrap();
    let mut page = TYPES_INTRODUCTION.to_owned();
    for (title, is_of_heat) in [("Heat", true), ("AOS", false)] {
        let own = items(&listed["types"]).iter().filter(|row| text(&row["type"]).contains("::") == is_of_heat);
        let (converted, lost): (Vec<_>, Vec<_>) = own.partition(|row| row["becomes"].is_string());
        write!(page, "\n## {title}\n\n| Type | Becomes | Only with |\n|---|---|---|\n").unwrap();
        for row in converted {
            let successor = row["converted_as"].as_str().map(|name| format!(", as `{name}`")).unwrap_or_default();
            let option = row["stand_in"].as_str().map(|name| format!("`--allow {name}` ")).unwrap_or_default();
            writeln!(page, "| `{}` | {}{successor} | {option}|", text(&row["type"]), text(&row["becomes"])).unwrap();
        }
        let lost: Vec<_> = lost.iter().map(|row| format!("`{}`", text(&row["type"]))).collect();
        writeln!(page, "\n{}", textwrap::fill(&format!("Not converted: {}.", lost.join(", ")), 120)).unwrap();
    }
    let path = in_repository("docs/types.md");
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        fs::write(&path, &page).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap() == page,
        "docs/types.md is stale; its third paragraph tells how to make it"
    );
}
