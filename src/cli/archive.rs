//! Unpacks a blueprint's archive in memory. No member is ever written to the disk.

use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use stackport::files::Document;

const LIMIT_BYTES: u64 = 32 << 20;
const LIMIT_MEMBERS: usize = 1000;
const ENTRY: &str = "blueprint.yaml";
const ZIP: &[u8] = b"PK\x03\x04";
const EMPTY_ZIP: &[u8] = b"PK\x05\x06";
const GZIP: &[u8] = b"\x1f\x8b";

/// The members, each with a path below the archive's own.
struct Unpacked<'a> {
    archive: &'a Path,
    members: Vec<Document>,
    bytes_left: u64,
    seen: usize,
}

pub fn is_archive(document: &Document) -> bool {
    [ZIP, EMPTY_ZIP, GZIP].iter().any(|mark| document.bytes.starts_with(mark))
}

/// The blueprint, and the other members.
pub fn unpack(archive: &Document) -> anyhow::Result<(Document, Vec<Document>)> {
    let mut unpacked = Unpacked { archive: &archive.path, members: Vec::new(), bytes_left: LIMIT_BYTES, seen: 0 };
    let read =
        if archive.bytes.starts_with(GZIP) { unpacked.tar(&archive.bytes) } else { unpacked.zip(&archive.bytes) };
    read.and_then(|()| unpacked.split()).with_context(|| format!("cannot read the archive {}", archive.path.display()))
}

fn too_large() -> anyhow::Error {
    anyhow!("it unpacks to more than {} MiB; leave out all but the templates", LIMIT_BYTES >> 20)
}

impl Unpacked<'_> {
    fn zip(&mut self, bytes: &[u8]) -> anyhow::Result<()> {
        let mut zip = zip::ZipArchive::new(Cursor::new(bytes))?;
        for index in 0..zip.len() {
            let member = zip.by_index(index)?;
            let (name, is_file) = (String::from_utf8_lossy(member.name_raw()).into_owned(), member.is_file());
            self.add(&name, is_file, member)?;
        }
        Ok(())
    }

    fn tar(&mut self, bytes: &[u8]) -> anyhow::Result<()> {
        // Headers count too, since one can announce a name of any length.
        let mut plain = Vec::new();
        if flate2::read::MultiGzDecoder::new(bytes).take(LIMIT_BYTES + 1).read_to_end(&mut plain)? as u64 > LIMIT_BYTES
        {
            return Err(too_large());
        }
        for member in tar::Archive::new(plain.as_slice()).entries()? {
            // The crate's message quotes the content, which may be a secret.
            let member = member.map_err(|_| anyhow!("it is compressed, and holds no whole tar archive"))?;
            let name = String::from_utf8_lossy(&member.path_bytes()).into_owned();
            self.add(&name, member.header().entry_type().is_file(), member)?;
        }
        Ok(())
    }

    /// Links and hidden files are passed over.
    fn add(&mut self, name: &str, is_file: bool, content: impl Read) -> anyhow::Result<()> {
        self.seen += 1;
        ensure!(
            self.seen <= LIMIT_MEMBERS,
            "it has more than {LIMIT_MEMBERS} members; leave out all but the templates"
        );
        let names: Vec<_> = name.split(['/', '\\']).filter(|name| !matches!(*name, "" | ".")).collect();
        let leaves =
            name.starts_with(['/', '\\']) || names.contains(&"..") || names.iter().any(|name| name.ends_with(':'));
        ensure!(!leaves, "its member {name:?} leads outside it; pack the files from within their folder");
        if !is_file || names.iter().any(|name| name.starts_with('.') || *name == "__MACOSX") {
            return Ok(());
        }
        let mut bytes = Vec::new();
        let length = content.take(self.bytes_left + 1).read_to_end(&mut bytes)?;
        self.bytes_left = self.bytes_left.checked_sub(length as u64).ok_or_else(too_large)?;
        let path = self.archive.join(names.iter().collect::<PathBuf>());
        ensure!(self.members.iter().all(|member| member.path != path), "it has {name:?} twice");
        self.members.push(Document { path, bytes });
        Ok(())
    }

    /// The entry is the outermost `blueprint.yaml`, or else the only blueprint.
    fn split(mut self) -> anyhow::Result<(Document, Vec<Document>)> {
        self.members.sort_by_key(|member| member.path.components().count());
        let places = |test: &dyn Fn(&Document) -> bool| -> Vec<(usize, usize)> {
            let found = self.members.iter().enumerate().filter(|(_, member)| test(member));
            found.map(|(place, member)| (place, member.path.components().count())).collect()
        };
        let named = places(&|member| member.path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(ENTRY)));
        let place = match named[..] {
            [(place, _)] => place,
            [(place, depth), (_, next), ..] if depth < next => place,
            _ => match places(&|member| stackport::tosca::read::recognise(&member.bytes))[..] {
                [(place, _)] => place,
                [] => bail!("it holds no AOS blueprint"),
                _ => bail!("it holds several blueprints; name the main one {ENTRY}, at the top"),
            },
        };
        Ok((self.members.remove(place), self.members))
    }
}
