//! A program's output, line by line as it comes.

use std::io;
use std::os::fd::OwnedFd;
use std::process::{ExitStatus, Stdio};

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::net::unix::pipe::Receiver;
use tokio::process::Command;

/// A longer line comes in pieces, so that no output can fill the memory.
const LONGEST_LINE: u64 = 64 << 10;

/// Both streams share one pipe, which keeps their order. It is read until no process has it open, as in Terraform.
pub async fn run(mut command: Command, sink: &dyn Fn(&str)) -> io::Result<ExitStatus> {
    let (reader, writer) = io::pipe()?;
    let mut child =
        command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).kill_on_drop(true).spawn()?;
    drop(command);
    let (mut output, mut line) = (BufReader::new(Receiver::from_owned_fd(OwnedFd::from(reader))?), Vec::new());
    while (&mut output).take(LONGEST_LINE).read_until(b'\n', &mut line).await? > 0 {
        // A bar of progress draws itself over and over, and its last state is what a terminal would keep.
        sink(String::from_utf8_lossy(&line).trim_end_matches(['\n', '\r']).rsplit('\r').next().unwrap_or_default());
        line.clear();
    }
    child.wait().await
}
