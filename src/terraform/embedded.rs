//! Places for the files that a module reads, inside its own folder.

use indexmap::IndexMap;
use unicode_normalization::UnicodeNormalization;

use super::{MODULES_FOLDER, names};

/// At four bytes each, this many characters and a number still fit the usual limit of 255 bytes.
const LONGEST_NAME: usize = 60;

/// Each file's place, by the place that it asked for and its content.
#[derive(Debug, Default)]
pub struct Embedded(IndexMap<(String, String), String>);

impl Embedded {
    /// As near to `path` as is safe. The same file always gets the same place.
    pub fn place(&mut self, path: &str, content: &str) -> &str {
        let key = (safe_path(path), content.to_owned());
        let place = self.0.get(&key).cloned().unwrap_or_else(|| self.free_place(&key.0));
        self.0.entry(key).or_insert(place)
    }

    /// Places and contents.
    pub fn into_files(self) -> impl Iterator<Item = (String, String)> {
        self.0.into_iter().map(|((_, content), place)| (place, content))
    }

    fn free_place(&self, wanted: &str) -> String {
        let name = wanted.rsplit('/').next().unwrap_or(wanted);
        let (stem, extensions) = name.split_at(name.find('.').unwrap_or(name.len()));
        let mut place = wanted.to_owned();
        for number in 2.. {
            if !self.0.values().any(|taken| clash(taken, &place)) {
                break;
            }
            place = format!("{stem}-{number}{extensions}");
        }
        place
    }
}

/// Whether one is the other or a folder of it, on a file system that ignores case.
fn clash(left: &str, right: &str) -> bool {
    left.split('/').zip(right.split('/')).all(|(left, right)| left.to_lowercase() == right.to_lowercase())
}

fn safe_path(path: &str) -> String {
    let mut names: Vec<_> =
        path.split(['/', '\\']).filter(|name| !matches!(*name, "" | "." | "..")).map(safe_name).collect();
    // The folders of an absolute path describe the author's machine.
    if path.starts_with('/') || path.contains(':') {
        names.drain(..names.len().saturating_sub(1));
    }
    if names.first().is_none_or(|first| first.eq_ignore_ascii_case(MODULES_FOLDER)) {
        names.insert(0, "files".to_owned());
    }
    names.join("/")
}

/// Neither hidden, nor of any meaning to Terraform.
fn safe_name(name: &str) -> String {
    let keep =
        |character: char| if character.is_alphanumeric() || "._-+@".contains(character) { character } else { '_' };
    let name: String = name.nfc().map(keep).collect();
    let name: String = name.chars().skip(name.chars().count().saturating_sub(LONGEST_NAME)).collect();
    let lower = name.to_lowercase();
    let is_for_terraform = [".tfvars", ".tftest.", ".tofutest."].iter().any(|mark| lower.contains(mark));
    match name.strip_prefix('.') {
        _ if names::is_state(&name) => name.replace('.', "_"),
        Some(rest) => safe_name(&format!("_{rest}")),
        None if is_for_terraform || names::is_loaded(&name) => name + ".txt",
        None => name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_keeps_as_much_of_its_path_as_is_safe() {
        for (path, place) in [
            ("boot.sh", "boot.sh"),
            ("./scripts/boot.sh", "scripts/boot.sh"),
            ("../../common/boot.sh", "common/boot.sh"),
            ("/home/ann/boot.sh", "boot.sh"),
            ("file:///srv/boot.sh", "boot.sh"),
            ("modules/node/boot.sh", "files/modules/node/boot.sh"),
            (".terraform/.bashrc", "_terraform/_bashrc"),
            ("main.tf", "main.tf.txt"),
            ("extra.TF.json", "extra.TF.json.txt"),
            ("prod.tfvars", "prod.tfvars.txt"),
            ("a.tftest.hcl", "a.tftest.hcl.txt"),
            ("terraform.tfstate", "terraform_tfstate"),
            ("my ${file}\n.sh", "my___file__.sh"),
            ("cafe\u{301}.txt", "caf\u{e9}.txt"),
        ] {
            assert_eq!(Embedded::default().place(path, ""), place);
        }
    }

    #[test]
    fn different_files_never_share_a_place() {
        let mut embedded = Embedded::default();
        for (path, content, place) in [
            ("boot.sh", "one", "boot.sh"),
            ("./boot.sh", "one", "boot.sh"),
            ("../boot.sh", "two", "boot-2.sh"),
            ("BOOT.sh", "three", "BOOT-3.sh"),
            ("boot.sh/inner", "four", "inner-2"),
        ] {
            assert_eq!(embedded.place(path, content), place);
        }
        assert_eq!(embedded.into_files().count(), 4);
    }
}
