//! `local-exec`.

use tokio::process::Command;

use super::arguments::Arguments;
use super::{Fault, Outcome, Surroundings, judge, lines};

pub async fn run(arguments: &Arguments, around: &Surroundings<'_>) -> Outcome {
    let (text, interpreter) = (arguments.required("command")?, arguments.texts("interpreter")?);
    let folder = around.folder.join(arguments.filled("working_dir")?.unwrap_or_default());
    if !folder.is_dir() {
        return Err(Fault::new("`working_dir` is not a folder", "create it first, or correct the path"));
    }
    let usual = ["-c".to_owned()];
    let (program, options) = interpreter.split_first().map_or(("/bin/sh", &usual[..]), |(first, rest)| (first, rest));
    let mut command = Command::new(program);
    command.args(options).arg(&text).current_dir(folder).envs(arguments.map("environment")?);
    if arguments.flag("quiet")? != Some(true) {
        text.lines().for_each(|line| (around.sink)(&format!("$ {line}")));
    }
    let status = lines::run(command, around.sink).await;
    let unstarted = |error| Fault::new(format!("`{program}` cannot be run: {error}"), "correct `interpreter`");
    judge("the command", status.map_err(unstarted)?)
}
