//! Starts either engine on the providers of `$STACKPORT_TEST_PLUGINS`. The benchmark uses this too.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Engine {
    Stackport,
    Tofu,
}

pub struct Tools {
    tofu: PathBuf,
    plugins: PathBuf,
    /// Points OpenTofu at the plugins, so that it needs no `init` and neither engine spends time on checksums.
    settings: NamedTempFile,
}

impl Tools {
    pub fn find() -> Result<Self> {
        let plugins = env::var_os("STACKPORT_TEST_PLUGINS").context("set STACKPORT_TEST_PLUGINS; see .ci/plugins")?;
        let (plugins, mut overrides) = (fs::canonicalize(plugins)?, String::new());
        for name in ["local", "null", "random", "time", "tls"] {
            let pattern = format!("{}/*/hashicorp/{name}/*/*", glob::Pattern::escape(&plugins.to_string_lossy()));
            let folder = glob::glob(&pattern)?.last().with_context(|| format!("there is no {pattern}"))??;
            overrides += &format!("\"hashicorp/{name}\" = {folder:?}\n");
        }
        let settings = NamedTempFile::new()?;
        fs::write(&settings, format!("provider_installation {{\ndev_overrides {{\n{overrides}}}\n}}\n"))?;
        Ok(Self { tofu: env::var_os("TOFU").context("set TOFU to OpenTofu's program")?.into(), plugins, settings })
    }

    pub fn tofu(&self, folder: &Path) -> Command {
        let mut command = Command::new(&self.tofu);
        command.current_dir(folder).env("TF_CLI_CONFIG_FILE", self.settings.path());
        command
    }

    /// A `plan`, `apply` or `destroy` that asks nothing and prints JSON. Both engines take options as `--NAME=VALUE`.
    pub fn command(&self, engine: Engine, verb: &str, folder: &Path) -> Command {
        let mut command;
        match engine {
            Engine::Stackport => {
                command = Command::new(env!("CARGO_BIN_EXE_stackport"));
                command.current_dir(folder).args([verb, ".", "--format=json", "--plugin-dir"]).arg(&self.plugins);
            }
            Engine::Tofu => {
                command = self.tofu(folder);
                command.args([verb, "-json", "-input=false"]);
            }
        }
        command.args((verb != "plan").then_some("--auto-approve"));
        command
    }
}
