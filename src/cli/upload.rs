//! The zip that RFS takes.

use std::io::{Cursor, Write};

use stackport::terraform::{Configuration, rfs};
use zip::write::SimpleFileOptions;
use zip::{DateTime, ZipWriter};

pub const FILE_NAME: &str = "template.zip";

/// It holds no time and no owner, so the same files give the same bytes.
pub fn zip(configuration: &Configuration) -> anyhow::Result<Vec<u8>> {
    let options = SimpleFileOptions::default().last_modified_time(DateTime::DEFAULT).unix_permissions(0o644);
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for file in rfs::uploaded(configuration) {
        writer.start_file(&file.path, options)?;
        writer.write_all(file.content.as_bytes())?;
    }
    Ok(writer.finish()?.into_inner())
}
