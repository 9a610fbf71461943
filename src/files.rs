//! The one way in which the core reaches files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::diagnostics::{Code, Diagnostic, FileId, Sources, Span};

/// The files that a template may name. An implementation decides what lies inside the root.
pub trait Files {
    /// Reads `path`, which is relative to the working directory unless it is absolute.
    fn read(&self, path: &Path) -> Result<File, FileError>;

    /// What a folder holds directly, sorted by name. A source of single files has no folders.
    fn list(&self, _folder: &Path) -> Result<Vec<Listed>, FileError> {
        Err(FileError::NotFound)
    }

    /// A file's Unix permissions.
    fn mode(&self, _path: &Path) -> u32 {
        USUAL_MODE
    }
}

pub const USUAL_MODE: u32 = 0o644;

/// What a stack may read when it runs, by clean paths from its root module's folder.
#[derive(Debug, Default)]
pub struct Belongings {
    pub files: BTreeSet<String>,
    /// Those in which a computed path or a pattern may look.
    pub folders: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Listed {
    pub name: String,
    /// With links resolved.
    pub is_folder: bool,
}

#[derive(Clone, Debug)]
pub struct File {
    /// The same for every spelling of the path, with links resolved.
    pub identity: PathBuf,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileError {
    NotFound,
    /// The file lies outside this root, or in a hidden folder below it.
    OutsideRoot {
        root: PathBuf,
    },
    TooLarge {
        limit_bytes: u64,
    },
    /// The operating system's reason.
    Unreadable(String),
}

/// A file that the user named, which need not lie under the root.
#[derive(Clone, Debug)]
pub struct Document {
    /// Names the file in messages. The paths inside it are relative to this one's folder.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

impl Document {
    /// Adds the document to the sources, and gives its text, without a byte-order mark.
    pub fn decode(&self, sources: &mut Sources) -> (FileId, Result<String, Box<Diagnostic>>) {
        let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(&self.bytes);
        let file = sources.add(self.path.display().to_string(), text.to_string());
        let (place, cause) = match text.find(char::REPLACEMENT_CHARACTER).filter(|_| is_malformed) {
            _ if text.chars().take(2).any(|first| first == '\0') => {
                (0..0, "this file is UTF-32, or UTF-16 without a byte-order mark".to_owned())
            }
            Some(start) => (
                start..start + char::REPLACEMENT_CHARACTER.len_utf8(),
                format!("this file is not valid {}", encoding.name()),
            ),
            None => return (file, Ok(text.into_owned())),
        };
        let span = Span::new(file, place);
        (file, Err(Box::new(Diagnostic::error(Code::Syntax, span, cause).cure("save it as UTF-8"))))
    }
}

pub fn unreadable(path: &Path, error: &FileError, span: Span) -> Diagnostic {
    let path = path.display();
    let failed = |cause| Diagnostic::error(Code::UnreadableFile, span, cause);
    match error {
        FileError::NotFound => failed(format!("there is no file `{path}`"))
            .cure("correct the path, which is relative to the file that names it; letter case counts"),
        FileError::OutsideRoot { root } => {
            let cause = format!("`{path}` is outside the root `{}`, or in a hidden folder", root.display());
            Diagnostic::error(Code::OutsideRoot, span, cause)
                .cure("if the template may read this file, pass `--root DIR` with a folder that holds it")
        }
        FileError::TooLarge { limit_bytes } => {
            Diagnostic::error(Code::Limit, span, format!("`{path}` is larger than {limit_bytes} bytes"))
                .cure("keep large data out of the template, and have the server download it")
        }
        FileError::Unreadable(reason) => {
            failed(format!("`{path}` cannot be read: {reason}")).cure("name a plain file that you may read")
        }
    }
}
