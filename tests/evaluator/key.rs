//! Cases for `rsadecrypt`. The key is made of two well-known primes, so that none need be stored.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use num_bigint::BigUint;
use pkcs1::der::Encode;
use pkcs1::der::asn1::AnyRef;
use pkcs1::{RsaPrivateKey, UintRef};
use pkcs8::{AlgorithmIdentifierRef, PrivateKeyInfo};

pub fn cases() -> Vec<String> {
    let [p, q] = [607_u32, 521].map(|bits| (BigUint::from(1_u8) << bits) - 1_u8);
    let (n, e) = (&p * &q, BigUint::from(65537_u32));
    let d = e.modinv(&((&p - 1_u8) * (&q - 1_u8))).unwrap();
    let inverse = q.modinv(&p).unwrap();
    let numbers = [&n, &e, &d, &inverse, &p, &q, &(&d % (&p - 1_u8)), &(&d % (&q - 1_u8))].map(BigUint::to_bytes_be);

    let [modulus, public_exponent, private_exponent, coefficient, prime1, prime2, exponent1, exponent2] =
        numbers.each_ref().map(|bytes| UintRef::new(bytes).unwrap());
    let other_prime_infos = None;
    #[rustfmt::skip]
    let key = RsaPrivateKey {
        modulus, public_exponent, private_exponent, prime1, prime2, exponent1, exponent2, coefficient, other_prime_infos,
    };
    let bare = der(&key);
    let rsa = AlgorithmIdentifierRef { oid: "1.2.840.113549.1.1.1".parse().unwrap(), parameters: Some(AnyRef::NULL) };
    let wrapped = der(&PrivateKeyInfo::new(rsa, &bare));

    let mut cases = Vec::new();
    for (label, key) in [("RSA ", bare.clone()), ("", wrapped), ("OPENSSH ", openssh(&numbers[..6]))] {
        let key =
            format!(r"-----BEGIN {label}PRIVATE KEY-----\n{}\n-----END {label}PRIVATE KEY-----\n", BASE64.encode(key));
        for kind in [2, 1] {
            let block = [&[kind], &vec![7; numbers[0].len() - 9][..], b"\0secret"].concat();
            let cipher = BigUint::from_bytes_be(&block).modpow(&e, &n).to_bytes_be();
            cases.push(format!(r#"rsadecrypt("{}", "{key}")"#, BASE64.encode(cipher)));
        }
    }
    cases
}

fn openssh(numbers: &[Vec<u8>]) -> Vec<u8> {
    let field = |bytes: &[u8]| [&u32::try_from(bytes.len()).unwrap().to_be_bytes(), bytes].concat();
    let numbers: Vec<_> = numbers.iter().map(|bytes| field(&[&[0], &bytes[..]].concat())).collect();
    let public = [field(b"ssh-rsa"), numbers[1].clone(), numbers[0].clone()].concat();
    let private = [vec![0; 8], field(b"ssh-rsa"), numbers.concat(), field(b"")].concat();
    let head = [b"openssh-key-v1\0".to_vec(), field(b"none"), field(b"none"), field(b""), vec![0, 0, 0, 1]];
    [head.concat(), field(&public), field(&private)].concat()
}

fn der(value: &impl Encode) -> Vec<u8> {
    value.encode_to_slice(&mut [0; 2048]).unwrap().to_vec()
}
