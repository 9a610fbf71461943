//! Places for the files that a module reads, inside its own folder.

use unicode_normalization::UnicodeNormalization;

use super::{MODULES_FOLDER, names};
use crate::output::{Places, path_names};

/// At four bytes each, this many characters and a number still fit the usual limit of 255 bytes.
const LONGEST_NAME: usize = 60;

#[derive(Debug, Default)]
pub struct Embedded(Places);

impl Embedded {
    /// As near to `path` as is safe. The same file always gets the same place.
    pub fn place(&mut self, path: &str, content: &str) -> &str {
        self.0.place(safe_path(path), content)
    }

    /// Places and contents.
    pub fn into_files(self) -> impl Iterator<Item = (String, String)> {
        self.0.into_files()
    }
}

fn safe_path(path: &str) -> String {
    let mut names: Vec<_> = path_names(path).into_iter().map(safe_name).collect();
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
