//! Sends files to `scp -t` on the host, as Terraform does, so that each ends up where Terraform would put it.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout};
use walkdir::WalkDir;

use super::session::Session;
use super::{Fault, Outcome};

const LONGEST_ANSWER: u64 = 4096;
const CHUNK_BYTES: usize = 64 << 10;

pub struct Copy {
    child: Child,
    input: ChildStdin,
    answers: BufReader<ChildStdout>,
}

/// The folder and the name. Go, and so Terraform, takes `a/` for `a` in `a`.
fn parts(path: &str) -> (&str, &str) {
    let name = path.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next().unwrap_or(path);
    (path.rfind(['/', '\\']).and_then(|end| path.get(..=end)).unwrap_or("."), name)
}

impl Copy {
    pub async fn one(session: &Session, path: &str, mode: u32, content: &[u8]) -> Outcome {
        Self::single(session, path, mode, content.len() as u64, content).await
    }

    pub async fn file(session: &Session, path: &str, source: &Path) -> Outcome {
        let file = File::open(source)?;
        Self::single(session, path, 0o644, file.metadata()?.len(), file).await
    }

    async fn single(session: &Session, path: &str, mode: u32, length: u64, content: impl Read) -> Outcome {
        let (folder, name) = parts(path);
        // Without `-d`, a folder that is missing would become the file.
        let mut copy = Self::start(session, "-d", folder).await?;
        copy.send(name.as_bytes(), mode, length, content).await?;
        copy.finish().await
    }

    /// With `is_itself`, the folder goes into `path`, and else only what it holds.
    pub async fn folder(session: &Session, path: &str, source: &Path, is_itself: bool) -> Outcome {
        let mut copy = Self::start(session, if is_itself { "-r" } else { "-r -d" }, path).await?;
        let mut open = Vec::new();
        for entry in WalkDir::new(source).follow_links(true).min_depth(usize::from(!is_itself)).sort_by_file_name() {
            let entry = entry.map_err(io::Error::from)?;
            while open.pop_if(|depth| *depth >= entry.depth()).is_some() {
                copy.say(b"E\n").await?;
            }
            if entry.file_type().is_dir() {
                copy.announce("D0755 0", entry.file_name().as_bytes()).await?;
                open.push(entry.depth());
            } else if entry.file_type().is_file() {
                let file = File::open(entry.path())?;
                copy.send(entry.file_name().as_bytes(), 0o644, file.metadata()?.len(), file).await?;
            }
        }
        for _ in open {
            copy.say(b"E\n").await?;
        }
        copy.finish().await
    }

    async fn start(session: &Session, options: &str, path: &str) -> Outcome<Self> {
        let mut command = session.plain(&format!("scp {options} -t {}", session.platform.quote(path)?));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (input, output) =
            child.stdin.take().zip(child.stdout.take()).ok_or(io::Error::other("`ssh` has no pipes"))?;
        let mut copy = Self { child, input, answers: BufReader::new(output) };
        copy.answer().await.map(|()| copy)
    }

    async fn announce(&mut self, head: &str, name: &[u8]) -> Outcome {
        if name.contains(&b'\n') {
            return Err(Fault::new("the name of a file has a line break", "rename it"));
        }
        self.say(&[head.as_bytes(), b" ", name, b"\n"].concat()).await
    }

    async fn send(&mut self, name: &[u8], mode: u32, length: u64, content: impl Read) -> Outcome {
        self.announce(&format!("C{mode:04o} {length}"), name).await?;
        let (mut content, mut chunk) = (content.take(length), vec![0; CHUNK_BYTES]);
        while content.limit() > 0 {
            let filled = content.read(&mut chunk)?;
            let part = chunk.get(..filled).filter(|part| !part.is_empty());
            self.input.write_all(part.ok_or(io::Error::other("a file shrank while it was copied"))?).await?;
        }
        self.say(&[0]).await
    }

    async fn say(&mut self, message: &[u8]) -> Outcome {
        self.input.write_all(message).await?;
        self.answer().await
    }

    async fn answer(&mut self) -> Outcome {
        let Ok(first) = self.answers.read_u8().await else {
            return Err(Fault::new("`scp` on the host has ended", "see that the host is up and has `scp`"));
        };
        if first == 0 {
            return Ok(());
        }
        // A host may also answer with a greeting of its own, as one that takes no `root` does.
        let mut said = Vec::from_iter((first > 2).then_some(first));
        (&mut self.answers).take(LONGEST_ANSWER).read_until(b'\n', &mut said).await?;
        let cause = format!("the host answers: {}", String::from_utf8_lossy(&said).trim());
        Err(Fault::new(cause, "copy to a folder that exists, as a user who may write there"))
    }

    async fn finish(self) -> Outcome {
        let Self { mut child, input, answers: _answers } = self;
        drop(input);
        super::judge("`scp` on the host", child.wait().await?)
    }
}
