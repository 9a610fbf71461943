//! What each command's help ends with.

pub const MAIN: &str = "\
Examples:
  stackport check templates/ --to terraform
  stackport convert server.yaml --to terraform -o out
  stackport help convert

Exit status: 0 done, 1 the input was refused or the work failed, 2 wrong usage.";

pub const CONVERT: &str = "\
Examples:
  stackport convert server.yaml --to terraform
  stackport convert stack.yaml -e env.yaml --to terraform -o out
  stackport convert stack.yaml --to terraform --keep-in-heat -o out
  stackport convert infra/ --to hot --allow drop-provisioners -o heat";

pub const CHECK: &str = "\
Examples:
  stackport check stack.yaml -e env.yaml
  stackport check templates/ --to terraform --report report.html
  stackport check . --format sarif";

pub const EVAL: &str = "\
Examples:
  stackport eval stack.yaml -P workers=3
  stackport eval infra/ --var-file live.tfvars --format json";

pub const DIFF: &str = "\
Examples:
  stackport diff stack.yaml out/ -e env.yaml
  stackport diff stack.yaml stack.yaml -e test.yaml --b-environment live.yaml";

pub const GRAPH: &str = "\
Examples:
  stackport graph stack.yaml --format svg
  stackport graph infra/ --format mermaid";

pub const TYPES: &str = "\
Examples:
  stackport types
  stackport types OS::Nova::Server";

pub const EXPLAIN: &str = "\
Examples:
  stackport explain name-or-id";

pub const INIT: &str = "\
Examples:
  stackport init stack.yaml
  stackport init infra/ --upgrade";

pub const PLAN: &str = "\
Examples:
  stackport plan stack.yaml -e env.yaml
  stackport plan infra/ --out next.plan";

pub const APPLY: &str = "\
Examples:
  stackport apply stack.yaml -e env.yaml
  stackport apply stack.yaml --signal-listen 192.0.2.7:8700
  stackport apply next.plan";

pub const DESTROY: &str = "\
Examples:
  stackport destroy stack.yaml -e env.yaml";

pub const OUTPUT: &str = "\
Examples:
  stackport output stack.yaml --format json";

pub const EVENTS: &str = "\
Examples:
  stackport events stack.yaml";

pub const ADOPT: &str = "\
Examples:
  stackport adopt shop -o shop/
  stackport adopt shop -o shop/ --release";

pub const COMPLETIONS: &str = "\
Examples:
  stackport completions bash > ~/.local/share/bash-completion/completions/stackport
  stackport completions fish > ~/.config/fish/completions/stackport.fish";

pub const MAN: &str = "\
Examples:
  stackport man -o ~/.local/share/man/man1";

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use crate::cli::arguments::Arguments;

    #[test]
    fn each_command_has_examples_that_are_right_usage() {
        for command in Arguments::command().get_subcommands() {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let examples: Vec<_> = help.lines().filter(|line| line.starts_with("  stackport ")).collect();
            assert!(!examples.is_empty(), "{} has no example", command.get_name());
            for example in examples {
                let words: Vec<_> = example.split_whitespace().take_while(|word| *word != ">").collect();
                assert_eq!(words.get(1), Some(&command.get_name()));
                assert_eq!(Arguments::try_parse_from(words).err().map(|error| error.to_string()), None);
            }
        }
    }
}
