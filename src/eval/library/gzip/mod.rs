//! `base64gzip` and `base64gunzip`.
//!
//! Compressors are free in their choices, and no crate makes those of Go's. Other bytes in `user_data` would replace a
//! server that Terraform has built, so `matches` and `blocks` choose as Go does at its default level.

mod blocks;
mod matches;

use flate2::{Crc, Decompress, FlushDecompress, Status};

use crate::eval::limits;
use crate::eval::stop::{Outcome, Stop};

const MAGIC: [u8; 3] = [0x1f, 0x8b, 8];

pub fn pack(data: &[u8]) -> Vec<u8> {
    let mut writer = blocks::Writer::default();
    matches::find(data, |tokens, plain| writer.block(tokens, plain));
    // Terraform flushes the stream and then closes it.
    writer.stored(&[], false);
    writer.stored(&[], true);
    [MAGIC.as_slice(), &[0, 0, 0, 0, 0, 0, 0xff], &writer.bytes, &trailer(data)].concat()
}

fn trailer(data: &[u8]) -> Vec<u8> {
    let mut crc = Crc::new();
    crc.update(data);
    [crc.sum(), crc.amount()].map(u32::to_le_bytes).concat()
}

pub fn unpack(mut packed: &[u8]) -> Outcome<Vec<u8>> {
    let broken = || Stop::fault("gets data that is not in gzip's format", "give what `base64gzip` makes").at(0);
    let mut data = Vec::new();
    loop {
        let (stream, start) = (after_header(packed).ok_or_else(broken)?, data.len());
        let mut inflater = Decompress::new(false);
        let rest = |inflater: &Decompress| stream.get(usize::try_from(inflater.total_in()).ok()?..);
        loop {
            let (length, input) = (limits::allow(data.len())?, rest(&inflater).ok_or_else(broken)?);
            data.reserve(1 << 16);
            match inflater.decompress_vec(input, &mut data, FlushDecompress::None) {
                Ok(Status::StreamEnd) => break,
                Ok(_) if data.len() > length => {}
                _ => return Err(broken()),
            }
        }
        let sum = trailer(data.get(start..).unwrap_or_default());
        packed = rest(&inflater).and_then(|rest| rest.strip_prefix(sum.as_slice())).ok_or_else(broken)?;
        if packed.is_empty() {
            return Ok(data);
        }
    }
}

/// Passes over the header of RFC 1952, whose flags announce extra data, a name, a comment and a checksum.
fn after_header(packed: &[u8]) -> Option<&[u8]> {
    let ([flags, ..], mut rest) = packed.strip_prefix(&MAGIC)?.split_first_chunk::<7>()?;
    if flags & 4 != 0 {
        let (length, extra) = rest.split_first_chunk()?;
        rest = extra.get(u16::from_le_bytes(*length).into()..)?;
    }
    for _ in 0..(flags & 24).count_ones() {
        rest = rest.splitn(2, |byte| *byte == 0).nth(1)?;
    }
    rest.get(usize::from(flags & 2)..)
}
