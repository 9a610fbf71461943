//! Checks a detached OpenPGP signature, as publishers make them for their checksums.
//!
//! The keys come from the registry, which vouches for them, so there is no web of trust to follow. As in OpenTofu, a
//! key that has expired since still counts.

use pgp::composed::{Deserializable, DetachedSignature, SignedPublicKey, SignedPublicSubKey};
use pgp::packet::SignatureType;
use pgp::types::KeyDetails;

/// The id of the key that signed the document, if one of these did. Each is ASCII armor.
pub fn signer<'a>(document: &[u8], detached: &[u8], armored_keys: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let signatures = DetachedSignature::from_bytes_many(detached).ok()?.map_while(Result::ok);
    let signatures: Vec<_> = signatures.filter(is_sound).collect();
    let rings = armored_keys.into_iter().filter_map(|text| SignedPublicKey::from_string_many(text.trim()).ok());
    let mut keys = rings.flat_map(|(keys, _)| keys.map_while(Result::ok));
    let key = keys.find(|key| signatures.iter().any(|signature| has_signed(key, signature, document)))?;
    Some(hex::encode_upper(key.legacy_key_id()))
}

/// Whether it signs the bytes as they are, with SHA-256 or stronger.
fn is_sound(DetachedSignature { signature }: &DetachedSignature) -> bool {
    let digest_bytes = signature.hash_alg().and_then(|hash| hash.digest_size());
    signature.typ() == Some(SignatureType::Binary) && digest_bytes >= Some(32)
}

fn has_signed(key: &SignedPublicKey, signature: &DetachedSignature, document: &[u8]) -> bool {
    let mut subkeys = key.public_subkeys.iter().filter(|subkey| !is_revoked(subkey));
    key.details.revocation_signatures.is_empty()
        && (signature.verify(key, document).is_ok() || subkeys.any(|subkey| signature.verify(subkey, document).is_ok()))
}

fn is_revoked(subkey: &SignedPublicSubKey) -> bool {
    subkey.signatures.iter().any(|signature| signature.typ() == Some(SignatureType::SubkeyRevocation))
}
