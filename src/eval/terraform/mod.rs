//! Terraform's operators and functions on values. A set is a sorted list.

mod collections;
pub mod convert;
mod encoding;
mod network;
mod numbers;
pub mod operators;
mod patterns;
mod text;

use super::stop::{Outcome, Stop};
use crate::model::{Function, Value};

/// Applies a function that needs all its arguments, as `try` and `can` do not.
pub fn call(function: Function, arguments: &[Value]) -> Outcome {
    use Function as F;
    // Terraform normalises all text, and the model does not.
    if !arguments.iter().filter_map(Value::as_text).all(unicode_normalization::is_nfc) {
        return Err(Stop::Unknown);
    }
    let family = match function {
        F::Abs | F::Ceil | F::Floor | F::Max | F::Min | F::ParseInt | F::Range | F::Sum => numbers::call,
        F::AllTrue
        | F::AnyTrue
        | F::Coalesce
        | F::Compact
        | F::Concat
        | F::Contains
        | F::Distinct
        | F::Element
        | F::Flatten
        | F::Index
        | F::Keys
        | F::Length
        | F::Lookup
        | F::Merge
        | F::One
        | F::Reverse
        | F::SetProduct
        | F::Slice
        | F::Sort
        | F::Values
        | F::ZipMap => collections::call,
        F::Base64Decode
        | F::Base64Encode
        | F::JsonDecode
        | F::JsonEncode
        | F::Md5
        | F::Sha1
        | F::Sha256
        | F::Sha512
        | F::TextEncodeBase64
        | F::UrlEncode => encoding::call,
        F::Chomp
        | F::EndsWith
        | F::Format
        | F::Join
        | F::Lower
        | F::Split
        | F::StartsWith
        | F::StrContains
        | F::Substr
        | F::Title
        | F::Trim
        | F::TrimPrefix
        | F::TrimSpace
        | F::TrimSuffix
        | F::Upper => text::call,
        F::Regex | F::RegexAll | F::Replace => patterns::call,
        F::CidrHost | F::CidrSubnet => network::call,
        F::NonSensitive | F::ToBool | F::ToList | F::ToNumber | F::ToSet | F::ToString => convert::call,
        _ => return Err(Stop::Unknown),
    };
    family(function, arguments)
}
