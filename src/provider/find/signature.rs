//! Checks a detached OpenPGP signature of version 4 (RFC 4880), as publishers make them for their checksums.
//!
//! The keys come from the registry, which vouches for them, so there is no web of trust to follow. As in OpenTofu, a
//! key that has expired since still counts.

use base64::prelude::{BASE64_STANDARD, Engine};
use num_bigint::BigUint;
use ring::{digest, signature};

const VERSION: u8 = 4;

const SIGNATURE_PACKET: u8 = 2;
const KEY_PACKET: u8 = 6;
const SUBKEY_PACKET: u8 = 14;

const SIGNS_BYTES: u8 = 0x00;
const REVOKES_KEY: u8 = 0x20;
const REVOKES_SUBKEY: u8 = 0x28;

const RSA: u8 = 1;
const DSA: u8 = 17;
const EDDSA: u8 = 22;

/// The id of the key that signed the document, if one of these did. Each is ASCII armor.
pub fn signer<'a>(document: &[u8], detached: &[u8], armored_keys: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let signatures = packets(detached).filter(|(tag, _)| *tag == SIGNATURE_PACKET);
    let signatures: Vec<_> = signatures.filter_map(|(_, packet)| Signature::parse(packet, document)).collect();
    armored_keys.into_iter().filter_map(without_armor).find_map(|bytes| {
        let keys = unrevoked(&bytes);
        let has_signed = keys.iter().any(|key| signatures.iter().any(|signature| signature.is_by(key) == Some(true)));
        key_id(keys.first().filter(|_| has_signed)?)
    })
}

fn without_armor(text: &str) -> Option<Vec<u8>> {
    let lines = text.lines().map(str::trim).skip_while(|line| !line.starts_with("-----BEGIN")).skip(1);
    let content = lines.filter(|line| !line.contains(':')).take_while(|line| !line.starts_with("-----"));
    // A line of five that starts with `=` is the armor's own checksum.
    BASE64_STANDARD.decode(content.filter(|line| line.len() != 5 || !line.starts_with('=')).collect::<String>()).ok()
}

/// The primary key, and then its subkeys.
fn unrevoked(bytes: &[u8]) -> Vec<&[u8]> {
    let (mut keys, mut latest) = (Vec::new(), None);
    for (tag, packet) in packets(bytes) {
        match (tag, packet) {
            (KEY_PACKET | SUBKEY_PACKET, _) => keys.extend(latest.replace(packet)),
            (SIGNATURE_PACKET, [VERSION, REVOKES_KEY, ..]) => return Vec::new(),
            (SIGNATURE_PACKET, [VERSION, REVOKES_SUBKEY, ..]) => latest = None,
            _ => {}
        }
    }
    keys.extend(latest);
    keys
}

fn key_id(key: &[u8]) -> Option<String> {
    let framed = [&[0x99], &u16::try_from(key.len()).ok()?.to_be_bytes()[..], key].concat();
    digest::digest(&digest::SHA1_FOR_LEGACY_USE_ONLY, &framed).as_ref().last_chunk::<8>().map(hex::encode_upper)
}

/// Each with its tag, up to the first that is malformed.
fn packets(bytes: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    let mut rest = Reader(bytes);
    std::iter::from_fn(move || {
        let (tag, length) = match rest.byte()? {
            ..0x80 => return None,
            old @ ..0xC0 => ((old >> 2) & 0x0F, rest.count(1 << (old & 3)).filter(|_| old & 3 != 3)?),
            new => match rest.count(1)? {
                short @ ..192 => (new & 0x3F, short),
                first @ ..224 => (new & 0x3F, ((first - 192) << 8) + rest.count(1)? + 192),
                first => (new & 0x3F, rest.count(4).filter(|_| first == 255)?),
            },
        };
        Some((tag, rest.bytes(length)?))
    })
}

#[derive(Clone, Copy)]
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn bytes(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    fn count(&mut self, width: usize) -> Option<usize> {
        Some(self.bytes(width)?.iter().fold(0, |count, byte| count << 8 | usize::from(*byte)))
    }

    /// What follows its own length, which has this many bytes.
    fn counted(&mut self, width: usize) -> Option<&'a [u8]> {
        self.count(width).and_then(|length| self.bytes(length))
    }

    /// An integer without leading zeros, which follows the number of its bits.
    fn integer(&mut self) -> Option<&'a [u8]> {
        self.count(2).and_then(|bits| self.bytes(bits.div_ceil(8)))
    }

    fn padded(&mut self, length: usize) -> Option<Vec<u8>> {
        let integer = self.integer()?;
        Some([&vec![0; length.checked_sub(integer.len())?], integer].concat())
    }
}

struct Signature<'a> {
    algorithm: u8,
    hash: &'static digest::Algorithm,
    rsa: &'static signature::RsaParameters,
    /// The document, and what the signature says of itself.
    signed: Vec<u8>,
    integers: Reader<'a>,
}

impl<'a> Signature<'a> {
    fn parse(packet: &'a [u8], document: &[u8]) -> Option<Self> {
        let mut rest = Reader(packet);
        let [VERSION, SIGNS_BYTES, algorithm, hash] = *rest.bytes(4)? else { return None };
        let (hash, rsa) = match hash {
            8 => (&digest::SHA256, &signature::RSA_PKCS1_2048_8192_SHA256),
            9 => (&digest::SHA384, &signature::RSA_PKCS1_2048_8192_SHA384),
            10 => (&digest::SHA512, &signature::RSA_PKCS1_2048_8192_SHA512),
            _ => return None,
        };
        rest.counted(2)?;
        let own = packet.get(..packet.len() - rest.0.len())?;
        let signed = [document, own, &[VERSION, 0xFF], &u32::try_from(own.len()).ok()?.to_be_bytes()].concat();
        // What is not signed, and the first two bytes of the digest.
        rest.counted(2).and(rest.bytes(2))?;
        Some(Self { algorithm, hash, rsa, signed, integers: rest })
    }

    /// `None` if the key or the signature is of another kind.
    fn is_by(&self, key: &[u8]) -> Option<bool> {
        let (mut key, mut own) = (Reader(key), self.integers);
        let [VERSION, .., algorithm] = *key.bytes(6)? else { return None };
        let digest = digest::digest(self.hash, &self.signed);
        match (algorithm, self.algorithm) {
            (RSA, RSA) => {
                let key = signature::RsaPublicKeyComponents { n: key.integer()?, e: key.integer()? };
                Some(key.verify(self.rsa, &self.signed, &own.padded(key.n.len())?).is_ok())
            }
            (EDDSA, EDDSA) => {
                let (_curve, point) = (key.counted(1)?, key.integer()?.strip_prefix(&[0x40])?);
                let key = signature::UnparsedPublicKey::new(&signature::ED25519, point);
                Some(key.verify(digest.as_ref(), &[own.padded(32)?, own.padded(32)?].concat()).is_ok())
            }
            (DSA, DSA) => dsa(key, own, digest.as_ref()),
            _ => None,
        }
    }
}

/// FIPS 186-4, section 4.7, with its names.
fn dsa(mut key: Reader, mut own: Reader, digest: &[u8]) -> Option<bool> {
    let next = |reader: &mut Reader| reader.integer().map(BigUint::from_bytes_be);
    let [p, q, g, y] = [next(&mut key)?, next(&mut key)?, next(&mut key)?, next(&mut key)?];
    let [r, s] = [next(&mut own)?, next(&mut own)?];
    if !(2048..=4096).contains(&p.bits()) || [&r, &s].into_iter().any(|part| *part == BigUint::ZERO || *part >= q) {
        return None;
    }
    let (z, w) = (BigUint::from_bytes_be(digest.get(..usize::try_from(q.bits() / 8).ok()?)?), s.modinv(&q)?);
    Some(g.modpow(&(z * &w % &q), &p) * y.modpow(&(&r * w % &q), &p) % &p % &q == r)
}
