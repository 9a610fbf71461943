//! A `connection` block, with Terraform's defaults.

use std::time::Duration;

use super::arguments::Arguments;
use super::proxy::Proxy;
use super::{Fault, Outcome};
use crate::eval;

const USUAL_TIMEOUT: Duration = Duration::from_secs(300);

pub struct Connection {
    pub target: Login,
    pub bastion: Option<Login>,
    /// Leads to the bastion, or else to the target.
    pub proxy: Option<Proxy>,
    /// How long to go on trying to log in.
    pub timeout: Duration,
    pub platform: Platform,
    pub script_path: String,
    pub agent: Agent,
    pub agent_identity: Option<String>,
}

#[derive(Clone)]
pub struct Login {
    /// What the names of its arguments start with.
    pub prefix: &'static str,
    pub host: String,
    pub port: u16,
    pub user: String,
    pub password: Option<String>,
    pub private_key: Option<String>,
    pub certificate: Option<String>,
    /// The host's own key, or that of the authority that has signed it.
    pub host_key: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Platform {
    Unix,
    Windows,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Agent {
    Unused,
    Used,
    /// The host can then log in elsewhere as the user, so it takes an outright `agent = true`.
    Forwarded,
}

impl Connection {
    /// Judges the arguments that are known.
    pub fn check(arguments: &Arguments) -> Outcome {
        match arguments.filled("type")?.as_deref() {
            None | Some("ssh") => {}
            Some("winrm") => {
                let cure = "connect with SSH and `target_platform = \"windows\"`, or run this stack with OpenTofu";
                return Err(Fault::new("stackport does not speak WinRM", cure));
            }
            Some(_) => return Err(Fault::new("there is no such `type` of connection", "write `ssh`")),
        }
        if !arguments.has("host") {
            return Err(Fault::new("it has no `connection` with a `host`", "add one"));
        }
        platform(arguments).and(timeout(arguments)).and(arguments.port("port")).map(drop)
    }

    pub fn of(arguments: &Arguments) -> Outcome<Self> {
        let (target, platform) = (Login::of(arguments, None)?, platform(arguments)?);
        let usual_path = match platform {
            Platform::Unix => "/tmp/terraform_%RAND%.sh",
            Platform::Windows => "C:/windows/temp/terraform_%RAND%.cmd",
        };
        Ok(Self {
            bastion: arguments.filled("bastion_host")?.map(|_| Login::of(arguments, Some(&target))).transpose()?,
            target,
            proxy: Proxy::of(arguments)?,
            timeout: timeout(arguments)?,
            platform,
            script_path: arguments.filled("script_path")?.unwrap_or_else(|| usual_path.to_owned()),
            agent: match arguments.flag("agent")? {
                Some(false) => Agent::Unused,
                None => Agent::Used,
                Some(true) => Agent::Forwarded,
            },
            agent_identity: arguments.filled("agent_identity")?,
        })
    }
}

fn platform(arguments: &Arguments) -> Outcome<Platform> {
    match arguments.filled("target_platform")?.as_deref() {
        None | Some("unix") => Ok(Platform::Unix),
        Some("windows") => Ok(Platform::Windows),
        Some(_) => Err(Fault::new("there is no such `target_platform`", "write `unix` or `windows`")),
    }
}

fn timeout(arguments: &Arguments) -> Outcome<Duration> {
    let Some(text) = arguments.filled("timeout")? else { return Ok(USUAL_TIMEOUT) };
    // Terraform takes its default for what it cannot read, and bare numbers are common.
    Ok(eval::duration(&text).and_then(|nanos| u64::try_from(nanos).ok()).map_or(USUAL_TIMEOUT, Duration::from_nanos))
}

/// A name or an address, which no program can take for an option or for two words.
pub fn host(arguments: &Arguments, name: &str) -> Outcome<String> {
    let host = arguments.required(name)?.trim_matches(['[', ']']).to_owned();
    if host.starts_with('-') || !host.chars().all(|each| each.is_ascii_alphanumeric() || ".-_:".contains(each)) {
        return Err(Fault::new(
            format!("`{name}` is not a host's name or address"),
            "give one, without a user or a path",
        ));
    }
    Ok(host)
}

impl Login {
    /// That of the bastion before a `target` has the target's user, port and credentials unless it has its own.
    fn of(arguments: &Arguments, target: Option<&Self>) -> Outcome<Self> {
        let prefix = if target.is_some() { "bastion_" } else { "" };
        let text = |name: &str| -> Outcome<_> {
            Ok(arguments.filled(&format!("{prefix}{name}"))?.or(arguments.filled(name)?))
        };
        Ok(Self {
            prefix,
            host: host(arguments, &format!("{prefix}host"))?,
            port: arguments.port(&format!("{prefix}port"))?.or(target.map(|target| target.port)).unwrap_or(22),
            user: text("user")?.unwrap_or_else(|| "root".to_owned()),
            password: text("password")?,
            private_key: text("private_key")?,
            certificate: text("certificate")?,
            host_key: arguments.filled(&format!("{prefix}host_key"))?,
        })
    }

    pub fn endpoint(&self) -> String {
        if self.host.contains(':') {
            format!("[{}]:{}", self.host, self.port)
        } else {
            format!("{}:{}", self.host, self.port)
        }
    }
}

impl Platform {
    /// A path as one word of a command. A shell starts in the home folder, so `~/` need not be expanded.
    pub fn quote(self, path: &str) -> Outcome<String> {
        let path = if path == "~" { "." } else { path.strip_prefix("~/").unwrap_or(path) };
        match self {
            Self::Unix if path.starts_with('/') => Ok(format!("'{}'", path.replace('\'', r"'\''"))),
            Self::Unix => Ok(format!("'./{}'", path.replace('\'', r"'\''"))),
            Self::Windows if path.contains(['"', '%', '$', '`', '\n']) => {
                Err(Fault::new("a path has a character that Windows' shells act on", "choose a plain one"))
            }
            Self::Windows if path.chars().all(|each| each.is_alphanumeric() || ":/\\._-".contains(each)) => {
                Ok(path.to_owned())
            }
            Self::Windows => Ok(format!("\"{path}\"")),
        }
    }
}
