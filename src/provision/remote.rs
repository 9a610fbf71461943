//! `remote-exec` and `file`.

use std::fs;
use std::path::PathBuf;

use super::arguments::Arguments;
use super::connection::{Connection, Platform};
use super::copy::Copy;
use super::session::Session;
use super::{Fault, Outcome, Surroundings, judge, lines};

/// What `ssh` exits with when it fails itself.
const SSH_FAILED: i32 = 255;

pub async fn run(arguments: &Arguments, connection: &Connection, around: &Surroundings<'_>) -> Outcome {
    let scripts = scripts(arguments, around)?;
    let session = Session::open(connection, around).await?;
    for mut script in scripts {
        let path =
            connection.script_path.replace("%RAND%", &getrandom::u32().map_err(std::io::Error::other)?.to_string());
        let word = connection.platform.quote(&path)?;
        let command = match connection.platform {
            Platform::Unix => {
                script.splice(0..0, (!script.starts_with(b"#!")).then_some(*b"#!/bin/sh\n").into_iter().flatten());
                // Copying leaves the mode of a file that is there already.
                format!("chmod 700 {word} && {word}")
            }
            Platform::Windows => word,
        };
        Copy::one(&session, &path, 0o700, &script).await?;
        let status = lines::run(session.terminal(&command), around.sink).await?;
        // It may hold secrets. A script that restarts the host leaves no way to empty it, and has not failed by that.
        if Copy::one(&session, &path, 0o700, &[]).await.is_err() {
            (around.sink)(&format!("(the script is left in {path})"));
        }
        if status.code() == Some(SSH_FAILED) {
            let cause = "the connection was lost, or the script exited with status 255";
            return Err(Fault::new(cause, "if it restarts the host, add `on_failure = continue`"));
        }
        judge("the script", status)?;
    }
    Ok(())
}

fn scripts(arguments: &Arguments, around: &Surroundings) -> Outcome<Vec<Vec<u8>>> {
    let paths = match arguments.one_of(&["inline", "script", "scripts"])? {
        "inline" => return Ok(vec![(arguments.texts("inline")?.join("\n") + "\n").into_bytes()]),
        "script" => vec![arguments.required("script")?],
        _ => arguments.texts("scripts")?,
    };
    paths.iter().map(|path| Ok(fs::read(existing(path, around)?)?)).collect()
}

pub fn locate(path: &str, around: &Surroundings) -> PathBuf {
    path.strip_prefix("~/")
        .zip(std::env::home_dir())
        .map_or_else(|| around.folder.join(path), |(rest, home)| home.join(rest))
}

fn existing(path: &str, around: &Surroundings) -> Outcome<PathBuf> {
    Some(locate(path, around)).filter(|place| place.is_file() || place.is_dir()).ok_or_else(|| {
        Fault::new(format!("there is no file `{path}`"), "correct the path, which starts at the root module")
    })
}

pub async fn put(arguments: &Arguments, connection: &Connection, around: &Surroundings<'_>) -> Outcome {
    let destination = arguments.required("destination")?;
    let Some(source) = arguments.text("source")? else {
        let content = arguments.text("content")?.unwrap_or_default();
        let session = Session::open(connection, around).await?;
        return Copy::one(&session, &destination, 0o644, content.as_bytes()).await;
    };
    let place = existing(&arguments.required("source")?, around)?;
    let session = Session::open(connection, around).await?;
    if place.is_dir() {
        Copy::folder(&session, &destination, &place, !source.ends_with('/')).await
    } else {
        Copy::file(&session, &destination, &place).await
    }
}
