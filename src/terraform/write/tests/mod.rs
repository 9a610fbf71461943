mod layout;
mod round_trip;

use super::{Configuration, write};
use crate::diagnostics::Sources;
use crate::model::{Module, Stack};

fn written(root: Module) -> Configuration {
    write(&Stack { root, ..Stack::default() }, &Sources::default(), &[])
}

fn content<'a>(configuration: &'a Configuration, path: &str) -> &'a str {
    &configuration.files.iter().find(|file| file.path == path).unwrap_or_else(|| panic!("no {path}")).content
}
