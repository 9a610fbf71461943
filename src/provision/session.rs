//! One login to a host, kept open by an `ssh` in the background, through which each command then goes.
//!
//! `ssh` reads none of the user's configuration, keys or known hosts: as in Terraform, the `connection` says it all.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use tempfile::TempDir;
use tokio::process::Command;
use tokio::time::{Instant, sleep, timeout_at};

use super::connection::{Agent, Connection, Login, Platform};
use super::proxy::Tunnel;
use super::{Fault, Outcome, Surroundings, remote};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// The files of a login, in a folder that only the user may enter.
const SOCKET: &str = "socket";
const KEY: &str = "key";
const CERTIFICATE: &str = "key-cert.pub";
const KNOWN_HOSTS: &str = "known_hosts";
const ASK_PASSWORD: &str = "ask-password";
const LOG: &str = "log";

const LOGIN_OPTIONS: [&str; 13] = [
    "ControlMaster=yes",
    // Should we be killed, it ends by itself.
    "ControlPersist=60",
    "ConnectTimeout=15",
    "ServerAliveInterval=10",
    "ServerAliveCountMax=12",
    "NumberOfPasswordPrompts=1",
    "GlobalKnownHostsFile=/dev/null",
    "UserKnownHostsFile=known_hosts",
    "CheckHostIP=no",
    "UpdateHostKeys=no",
    // Terraform still takes these as a last resort, and small images such as CirrOS have no others.
    "HostKeyAlgorithms=+ssh-rsa",
    "PubkeyAcceptedKeyTypes=+ssh-rsa",
    "LogLevel=ERROR",
];

/// The fields end in this order.
pub struct Session {
    target: Master,
    _bastion: Option<Master>,
    pub platform: Platform,
    agent: Agent,
}

struct Master {
    folder: TempDir,
    _tunnel: Option<Tunnel>,
}

enum Setback {
    /// A new server may yet come up, or get its user's key.
    Passing(String),
    Final(Fault),
}

impl From<io::Error> for Setback {
    fn from(error: io::Error) -> Self {
        Self::Final(error.into())
    }
}

fn not_installed(error: io::Error) -> Fault {
    Fault::new(format!("OpenSSH's client cannot be run: {error}"), "install it, in version 8.4 or later")
}

impl Session {
    pub async fn open(connection: &Connection, around: &Surroundings<'_>) -> Outcome<Self> {
        let Connection { target, timeout, .. } = connection;
        (around.sink)(&format!("(connecting to {} as {})", target.endpoint(), target.user));
        let (deadline, mut pause, mut last) = (Instant::now() + *timeout, FIRST_PAUSE, "no answer".to_owned());
        while Instant::now() < deadline {
            match timeout_at(deadline, Self::attempt(connection, around)).await {
                Ok(Ok(session)) => return Ok(session),
                Ok(Err(Setback::Final(fault))) => return Err(fault),
                Ok(Err(Setback::Passing(reason))) if reason != last => {
                    (around.sink)(&format!("(trying again: {reason})"));
                    last = reason;
                }
                Ok(Err(Setback::Passing(_))) | Err(_) => {}
            }
            sleep(pause.min(deadline.saturating_duration_since(Instant::now()))).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
        let cause = format!("no login to {} within {timeout:?}: {last}", target.endpoint());
        Err(Fault::new(cause, "check the address, the firewall and the credentials, or raise `timeout`"))
    }

    async fn attempt(connection: &Connection, around: &Surroundings<'_>) -> Result<Self, Setback> {
        let bastion = match &connection.bastion {
            Some(login) => Some(Master::start(login, None, connection, around).await?),
            None => None,
        };
        let target = Master::start(&connection.target, bastion.as_ref(), connection, around).await?;
        Ok(Self { target, _bastion: bastion, platform: connection.platform, agent: connection.agent })
    }

    /// With a terminal where Terraform has one, since `sudo` may ask for it.
    pub fn terminal(&self, command: &str) -> Command {
        self.command(if self.platform == Platform::Unix { "-tt" } else { "-T" }, command)
    }

    pub fn plain(&self, command: &str) -> Command {
        self.command("-T", command)
    }

    fn command(&self, terminal: &str, command: &str) -> Command {
        let mut ssh = Command::from(self.target.client());
        ssh.args([terminal, if self.agent == Agent::Forwarded { "-A" } else { "-a" }, "host", command]);
        ssh.env("TERM", "xterm").kill_on_drop(true);
        ssh
    }
}

/// Were the master gone, `ssh` would connect by itself, unless its proxy fails.
const CLIENT_OPTIONS: [&str; 6] = ["-F", "/dev/null", "-o", "ProxyCommand=false", "-o", "LogLevel=QUIET"];

impl Master {
    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn client(&self) -> std::process::Command {
        let mut ssh = std::process::Command::new("ssh");
        ssh.args(CLIENT_OPTIONS).args(["-S", SOCKET]).current_dir(self.folder.path());
        ssh
    }

    fn write(&self, name: &str, content: &str, mode: u32) -> io::Result<()> {
        let text = content.trim_start_matches('\u{feff}').trim().lines().map(|line| format!("{}\n", line.trim()));
        let mut file = fs::OpenOptions::new().write(true).create_new(true).mode(mode).open(self.path(name))?;
        file.write_all(text.collect::<String>().as_bytes())
    }

    async fn start(
        login: &Login,
        bastion: Option<&Self>,
        connection: &Connection,
        around: &Surroundings<'_>,
    ) -> Result<Self, Setback> {
        let unreached = |error| Setback::Passing(format!("the proxy: {error}"));
        let tunnel = match connection.proxy.as_ref().filter(|_| bastion.is_none()) {
            Some(proxy) => Some(proxy.tunnel(login).await.map_err(unreached)?),
            None => None,
        };
        let (host, port) = tunnel.as_ref().map_or((login.host.as_str(), login.port), |own| ("127.0.0.1", own.port));
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        let folder = tempfile::Builder::new().prefix("stackport-").permissions(private).tempdir()?;
        let master = Self { folder, _tunnel: tunnel };

        // Paths are relative, since `ssh` would split and expand those of a temporary folder.
        let mut ssh = Command::new("ssh");
        ssh.current_dir(master.folder.path()).args(["-F", "/dev/null", "-N", "-f", "-S", SOCKET]);
        ssh.args(LOGIN_OPTIONS.iter().flat_map(|option| ["-o", option]));
        ssh.arg(format!("-oHostKeyAlias={}", login.host)).args(["-l", &login.user, "-p", &port.to_string()]);
        if let Some(bastion) = bastion {
            let options = CLIENT_OPTIONS.join(" ");
            ssh.arg(format!("-oProxyCommand=ssh {options} -S \"$BASTION\" -W '[%h]:%p' bastion"));
            ssh.env("BASTION", bastion.path(SOCKET)).env("SHELL", "/bin/sh");
        }
        master.offer(login, connection, around, &mut ssh).await?;
        let remembered = around.host_keys.recall(around.address, &login.endpoint())?;
        let expected = login.host_key.as_ref().or(remembered.as_ref());
        master.expect(expected, &mut ssh)?;

        // A file, since the process that stays behind could keep a pipe open.
        let log = fs::File::create(master.path(LOG))?;
        ssh.args(["--", host]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(log).kill_on_drop(true);
        let status = ssh.status().await.map_err(|error| Setback::Final(not_installed(error)))?;
        login.private_key.iter().try_for_each(|_| fs::remove_file(master.path(KEY)))?;
        if !status.success() {
            return Err(setback(&String::from_utf8_lossy(&fs::read(master.path(LOG))?), login, around));
        }
        if expected.is_none() {
            let seen = fs::read_to_string(master.path(KNOWN_HOSTS))?;
            let key = seen.trim().split_once(' ').ok_or(io::Error::other("`ssh` has kept no key of the host"))?.1;
            around.host_keys.remember(around.address, &login.endpoint(), key)?;
        }
        Ok(master)
    }

    fn expect(&self, key: Option<&String>, ssh: &mut Command) -> io::Result<()> {
        ssh.arg(if key.is_some() { "-oStrictHostKeyChecking=yes" } else { "-oStrictHostKeyChecking=accept-new" });
        let lines = key.iter().flat_map(|key| key.lines()).filter(|line| !line.trim().is_empty());
        self.write(
            KNOWN_HOSTS,
            &lines.map(|key| format!("* {key}\n@cert-authority * {key}\n")).collect::<String>(),
            0o600,
        )
    }

    /// Hands over the credentials, none of them on the command line, which every user can read.
    async fn offer(
        &self,
        login: &Login,
        connection: &Connection,
        around: &Surroundings<'_>,
        ssh: &mut Command,
    ) -> Result<(), Setback> {
        ssh.arg("-oIdentityFile=none");
        if let Some(key) = &login.private_key {
            self.write(KEY, key, 0o600)?;
            let mut reader = Command::new("ssh-keygen");
            reader.args(["-y", "-P", "", "-f"]).arg(self.path(KEY)).stdin(Stdio::null()).kill_on_drop(true);
            if !reader.output().await.map_err(|error| Setback::Final(not_installed(error)))?.status.success() {
                let cause = format!("`{}private_key` is not a private key, or has a passphrase", login.prefix);
                return Err(Setback::Final(Fault::new(
                    cause,
                    "give a key's text, with `file`, or add it to your agent",
                )));
            }
            login.certificate.iter().try_for_each(|certificate| self.write(CERTIFICATE, certificate, 0o600))?;
            ssh.args(["-i", KEY]);
        }
        match connection.agent {
            Agent::Unused => ssh.arg("-oIdentityAgent=none"),
            Agent::Forwarded if login.prefix.is_empty() => ssh.arg("-A"),
            Agent::Forwarded | Agent::Used => ssh.arg("-a"),
        };
        // With the public half named, `ssh` tries that key of the agent first.
        let preferred = connection.agent_identity.iter().map(|path| format!("{}.pub", path.trim_end_matches(".pub")));
        for path in preferred.map(|path| remote::locate(&path, around)).filter(|path| path.is_file()) {
            ssh.arg("-i").arg(path);
        }
        match &login.password {
            Some(password) => {
                self.write(ASK_PASSWORD, "#!/bin/sh\nprintf '%s\\n' \"$PASSWORD\"", 0o700)?;
                ssh.env("PASSWORD", password).env("SSH_ASKPASS", self.path(ASK_PASSWORD));
                ssh.env("SSH_ASKPASS_REQUIRE", "force")
            }
            None => ssh.arg("-oBatchMode=yes"),
        };
        Ok(())
    }
}

fn setback(log: &str, login: &Login, around: &Surroundings) -> Setback {
    let (endpoint, prefix) = (login.endpoint(), login.prefix);
    if !log.contains("Host key verification failed") {
        let reason = log.lines().map(str::trim).rfind(|line| !line.is_empty()).unwrap_or("`ssh` has failed");
        return Setback::Passing(if prefix.is_empty() { reason.to_owned() } else { format!("the bastion: {reason}") });
    }
    Setback::Final(match login.host_key {
        Some(_) => Fault::new(
            format!("{endpoint} shows another key than `{prefix}host_key`, so it may be another host"),
            "if it is the right one, give its public key, as in `ssh-ed25519 AAAA...`",
        ),
        None => Fault::new(
            format!("the key of {endpoint} has changed since the first login, so it may be another host"),
            format!("if you know why, remove its entry from {}", around.host_keys.path().display()),
        ),
    })
}

impl Drop for Master {
    fn drop(&mut self) {
        // This fails if it never began or has ended, and then nothing is left to do.
        let _ = self.client().args(["-O", "exit", "host"]).stdin(Stdio::null()).output();
    }
}
