//! A plugin's process, which never outlives ours.
//!
//! A plugin ignores the end of its input, and nothing of ours runs after SIGKILL. So it shares a process group with a
//! shell that waits on a pipe from us, and kills the group once the pipe closes. The terminal's Ctrl-C goes to our
//! group only, and so cuts off no call.

use std::env;
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use tempfile::TempDir;
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep, timeout};

use super::Protocol;

const GUARD: &str = r#"trap '' HUP INT TERM; read -r _; command -p rm -rf -- "$1"; kill -s KILL 0"#;
/// A public constant, without which a plugin refuses to serve.
const COOKIE: &str = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";
/// These logs cost a plugin as much time as its work.
const SDK_LOGS: [&str; 4] = ["TF_LOG_SDK", "TF_LOG_SDK_PROTO", "TF_LOG_SDK_FRAMEWORK", "TF_LOG_SDK_HELPER_SCHEMA"];
/// The path of a socket has about 100 bytes at most.
const LONGEST_TEMPORARY_FOLDER: usize = 60;
/// A program below this size has a small heap, and spends a third of its time on collecting it at Go's usual pace.
const SMALL_PROGRAM: u64 = 48 << 20;
const START_TIME: Duration = Duration::from_secs(60);
const END_TIME: Duration = Duration::from_secs(2);
const LONGEST_LINE: u64 = 2048;
const KEPT_LINES: usize = 6;

pub struct Process {
    plugin: Child,
    last_words: Arc<Mutex<Vec<String>>>,
    listener: Option<JoinHandle<()>>,
    _guard: Guard,
}

struct Guard {
    shell: Child,
    /// Holds the socket. Only we can enter it, which is what protects a provider's login.
    folder: TempDir,
}

pub struct Handshake {
    pub protocol: Protocol,
    pub socket: PathBuf,
}

impl Guard {
    fn start() -> io::Result<Self> {
        let parent = Some(env::temp_dir()).filter(|folder| folder.as_os_str().len() <= LONGEST_TEMPORARY_FOLDER);
        let folder = tempfile::Builder::new()
            .prefix("stackport-")
            .permissions(PermissionsExt::from_mode(0o700))
            .tempdir_in(parent.unwrap_or_else(|| "/tmp".into()))?;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", GUARD, "stackport-guard"]).arg(folder.path()).env_clear().process_group(0);
        Ok(Self { shell: shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?, folder })
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        // This closes the pipe first.
        let _ = self.shell.wait();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.plugin.kill();
        let _ = self.plugin.wait();
    }
}

impl Process {
    /// The error is the reason.
    pub async fn start(program: &Path, working_folder: &Path) -> Result<(Self, Handshake), String> {
        let mut process = Self::spawn(program, working_folder).map_err(|error| error.to_string())?;
        let (sender, first_line) = oneshot::channel();
        if let Some(output) = process.plugin.stdout.take() {
            thread::spawn(move || {
                let mut lines = lines(output);
                let _ = sender.send(lines.next());
                lines.for_each(drop);
            });
        }
        match timeout(START_TIME, first_line).await {
            Ok(Ok(Some(line))) => Handshake::parse(&line).map(|handshake| (process, handshake)),
            Ok(_) => Err(process.obituary().await.unwrap_or_else(|| "it closed its output".to_owned())),
            Err(_) => Err(format!("it said nothing for {} seconds", START_TIME.as_secs())),
        }
    }

    fn spawn(program: &Path, working_folder: &Path) -> io::Result<Self> {
        let guard = Guard::start()?;
        let mut command = Command::new(std::path::absolute(program)?);
        command.process_group(guard.shell.id().cast_signed()).stdin(Stdio::null()).stdout(Stdio::piped());
        command.current_dir(Path::new(".").join(working_folder));
        command.env("TF_PLUGIN_MAGIC_COOKIE", COOKIE).env("PLUGIN_PROTOCOL_VERSIONS", "5,6");
        // Older plugins know only `TMPDIR`.
        command.env("PLUGIN_UNIX_SOCKET_DIR", guard.folder.path()).env("TMPDIR", guard.folder.path());
        if env::var_os("TF_LOG_PROVIDER").is_none_or(|level| level.is_empty()) {
            command.stderr(Stdio::piped()).envs(SDK_LOGS.map(|name| (name, "off")));
        }
        if env::var_os("GOGC").is_none() && program.metadata()?.len() < SMALL_PROGRAM {
            command.env("GOGC", "400");
        }
        let mut plugin = command.spawn()?;
        let last_words = Arc::default();
        let listener = plugin.stderr.take().map(|errors| {
            let last_words = Arc::clone(&last_words);
            thread::spawn(move || keep_last_words(errors, &last_words))
        });
        Ok(Self { plugin, last_words, listener, _guard: guard })
    }

    /// Waits a little for the process to end, and tells how it did. `None` if it lives on.
    pub async fn obituary(&mut self) -> Option<String> {
        let deadline = Instant::now() + END_TIME;
        while Instant::now() < deadline && !self.has_ended() {
            sleep(Duration::from_millis(1)).await;
        }
        let status = self.plugin.try_wait().ok()??;
        let words = self.last_words.lock().unwrap_or_else(PoisonError::into_inner).join(" ");
        Some(format!("it ended with {status}{}{words}", if words.is_empty() { "" } else { ", and said: " }))
    }

    fn has_ended(&mut self) -> bool {
        self.plugin.try_wait().is_ok_and(|status| status.is_some())
            && self.listener.as_ref().is_none_or(JoinHandle::is_finished)
    }
}

/// A long line comes in pieces.
fn lines(source: impl Read) -> impl Iterator<Item = String> {
    let mut source = BufReader::new(source);
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        source.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).ok().filter(|length| *length > 0)?;
        Some(String::from_utf8_lossy(&line).trim().to_owned())
    })
}

/// Keeps the start of a crash report, or else what comes before the first line of a log. Logs may hold secrets.
fn keep_last_words(errors: impl Read, kept: &Mutex<Vec<String>>) {
    let mut is_keeping = true;
    for line in lines(errors).filter(|line| !line.is_empty()) {
        let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
        if line.starts_with("panic: ") || line.starts_with("fatal error: ") {
            kept.clear();
            is_keeping = true;
        }
        is_keeping &=
            kept.len() < KEPT_LINES && !line.starts_with(|first: char| first == '{' || first.is_ascii_digit());
        if is_keeping {
            kept.push(line);
        }
    }
}

impl Handshake {
    fn parse(line: &str) -> Result<Self, String> {
        let (protocol, socket) = match *line.split('|').collect::<Vec<_>>() {
            ["1", "5", "unix", socket, "grpc", ..] => (Protocol::Five, socket),
            ["1", "6", "unix", socket, "grpc", ..] => (Protocol::Six, socket),
            ["1", "5" | "6", _, _, ..] => return Err("it does not offer gRPC on a Unix socket".to_owned()),
            ["1", version, _, _, ..] => return Err(format!("it speaks protocol {version}, and not 5 or 6")),
            _ => return Err(format!("it is no plugin, and said: {line}")),
        };
        Ok(Self { protocol, socket: socket.into() })
    }
}
