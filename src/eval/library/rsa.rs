//! `rsadecrypt`: PKCS #1 v1.5, with a key in PKCS #1, PKCS #8 or OpenSSH's format.

use num_bigint::BigUint;
use pkcs1::RsaPrivateKey;
use pkcs8::PrivateKeyInfo;

use super::encoding::{from_base64, utf8};
use crate::eval::stop::{Outcome, Stop};
use crate::eval::value::Val;

/// In bytes.
const LONGEST_KEY: usize = 2048;
const SHORTEST_PADDING: usize = 8;

pub fn decrypt(encoded: &str, key: &str) -> Outcome<Val> {
    let cipher = BigUint::from_bytes_be(&from_base64(encoded)?);
    let unreadable = || Stop::fault("cannot read the key", "give a private RSA key without a passphrase").at(1);
    let [modulus, exponent] = read_key(key).ok_or_else(unreadable)?;
    let length = modulus.to_bytes_be().len();
    if length.max(exponent.to_bytes_be().len()) > LONGEST_KEY {
        return Err(Stop::Limit(format!("this key has more than {} bits", 8 * LONGEST_KEY)));
    }
    // The block starts with a zero, which a number does not keep.
    let block = (cipher < modulus).then(|| cipher.modpow(&exponent, &modulus).to_bytes_be());
    let message = block.filter(|block| block.len() + 1 == length).and_then(|block| {
        let mut parts = block.strip_prefix(&[2])?.splitn(2, |byte| *byte == 0);
        parts.next().filter(|padding| padding.len() >= SHORTEST_PADDING).and(parts.next()).map(<[u8]>::to_vec)
    });
    utf8(message.ok_or_else(|| Stop::fault("cannot decrypt the text", "give the key that it was encrypted for"))?)
}

/// The modulus and the private exponent.
fn read_key(text: &str) -> Option<[BigUint; 2]> {
    let (label, rest) = text.split_once("-----BEGIN ")?.1.split_once("-----")?;
    let bytes = from_base64(&rest.split_once("-----END ")?.0.replace([' ', '\t'], "")).ok()?;
    let key = match label {
        "RSA PRIVATE KEY" => RsaPrivateKey::try_from(bytes.as_slice()),
        "PRIVATE KEY" => RsaPrivateKey::try_from(PrivateKeyInfo::try_from(bytes.as_slice()).ok()?.private_key),
        "OPENSSH PRIVATE KEY" => return read_openssh(&bytes),
        _ => return None,
    };
    key.ok().map(|key| [key.modulus, key.private_exponent].map(|part| BigUint::from_bytes_be(part.as_bytes())))
}

fn read_openssh(bytes: &[u8]) -> Option<[BigUint; 2]> {
    /// Passes over some bytes, and reads fields that each start with their length.
    fn fields<const N: usize>(bytes: &[u8], skipped: usize) -> Option<([&[u8]; N], &[u8])> {
        let (mut found, mut rest) = ([&[] as &[u8]; N], bytes.get(skipped..)?);
        for field in &mut found {
            let (length, after) = rest.split_first_chunk()?;
            (*field, rest) = after.split_at_checked(u32::from_be_bytes(*length).try_into().ok()?)?;
        }
        Some((found, rest))
    }
    let ([cipher, _derivation, _options], rest) = fields(bytes.strip_prefix(b"openssh-key-v1\0")?, 0)?;
    let ([_public, private], _) = fields(rest, 4)?;
    let ([kind, modulus, _public_exponent, exponent], _) = fields(private, 8)?;
    (cipher == b"none" && kind == b"ssh-rsa").then(|| [modulus, exponent].map(BigUint::from_bytes_be))
}
