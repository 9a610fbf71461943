//! What holds for every picture.

use super::support::items;
use crate::Project;

#[derive(Clone, Copy, Debug)]
struct Frame {
    left: f64,
    top: f64,
    right: f64,
    bottom: f64,
}

/// The address and the front rectangle of each node.
fn frames(svg: &str) -> Vec<(&str, Frame)> {
    let frame = |node| {
        let (address, rest) = str::split_once(node, "</title>").unwrap();
        let rectangle = rest.split("</g>").next().unwrap().rsplit("<rect").next().unwrap();
        let [left, top, width, height] = [" x=\"", " y=\"", " width=\"", " height=\""]
            .map(|name| rectangle.split(name).nth(1).unwrap().split('"').next().unwrap().parse::<f64>().unwrap());
        (address, Frame { left, top, right: left + width, bottom: top + height })
    };
    svg.split("<title>").skip(1).map(frame).collect()
}

/// Resources and two modules that name one another at random, so that there are cycles too.
fn tangle(seed: u64) -> String {
    let mut random = super::support::Random::seeded(seed);
    let mut below = |limit| random.below(limit);
    let mut source = String::new();
    for number in 0..40 {
        let mut needs: Vec<_> = (0..below(3)).map(|_| format!("a_b.r{}.id", below(number + 3).min(39))).collect();
        needs.extend((below(6) == 0).then(|| format!("module.m{}.id", below(2))));
        source += &format!("resource \"a_b\" \"r{number}\" {{ needs = [{}] }}\n", needs.join(", "));
    }
    for number in 0..2 {
        source += &format!("module \"m{number}\" {{\n source = \"./m\"\n id = a_b.r{}.id\n}}\n", below(40));
    }
    source
        + r#"--- m/main.tf
variable "id" {}
resource "a_b" "user" { id = var.id }
resource "a_b" "loose" {}
module "inner" {
  source = "./inner"
  id     = var.id
}
output "id" { value = module.inner.id }
--- m/inner/main.tf
variable "id" {}
resource "a_b" "deep" { id = var.id }
output "id" { value = a_b.deep.id }
"#
}

#[test]
fn nodes_lie_in_their_modules_and_clear_of_all_else() {
    for seed in 0..12 {
        let project = Project::of(&tangle(seed));
        let svg = project.run("graph . --format svg").stdout;
        let frames = frames(&svg);
        assert_eq!(frames.len(), items(&project.run("graph . --format json").json()["graph"]["nodes"]).len());
        for (place, (outer_name, outer)) in frames.iter().enumerate() {
            for (name, frame) in &frames[place + 1..] {
                let is_inside = outer.left < frame.left
                    && frame.right < outer.right
                    && outer.top < frame.top
                    && frame.bottom < outer.bottom;
                let is_clear = outer.right < frame.left
                    || frame.right < outer.left
                    || outer.bottom < frame.top
                    || frame.bottom < outer.top;
                let belongs = name.starts_with(&format!("{outer_name}."));
                assert!(if belongs { is_inside } else { is_clear }, "seed {seed}: {outer_name} and {name}");
            }
        }
    }
}

#[test]
fn a_name_stays_text() {
    let project = Project::of(
        r#"--- stack.yaml
heat_template_version: 2018-08-31
resources:
  "<b>\"] & \\N `网络`\n\e": {type: OS::Heat::WaitConditionHandle}
"#,
    );
    for (format, wanted) in [
        ("svg", ">&lt;b&gt;\"] &amp; \\N `网络` \u{fffd}</text>"),
        ("dot", "label=\"<b>\\\"] &amp; \\\\N `网络` \u{fffd}\\n"),
        ("mermaid", "(\"#60;b#62;#34;#93; #38; #92;N #96;网络#96; \u{fffd}<br>"),
    ] {
        let picture = project.run(&format!("graph stack.yaml --format {format}")).stdout;
        assert!(picture.contains(wanted), "{picture}");
    }
}
