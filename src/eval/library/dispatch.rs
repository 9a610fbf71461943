//! Which code computes each function.

use std::cmp::Ordering;

use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

use super::encoding::{self, base64};
use super::{Call, csv, files, gzip, json, rsa, text, time, yaml};
use crate::eval::convert::convert;
use crate::eval::stop::{Outcome, Stop};
use crate::eval::value::{Num, Val};
use crate::model::{Function, Type};

impl Call<'_> {
    pub(super) fn dispatch(&self) -> Outcome<Val> {
        use Function as F;
        let (first, second) = (|| self.text(0), || self.text(1));
        Ok(match self.function {
            F::Abs => self.absolute()?,
            F::Ceil => self.number(0)?.whole(Ordering::Greater).into(),
            F::Floor => self.number(0)?.whole(Ordering::Less).into(),
            F::Log => self.logarithm()?,
            F::Max => self.extreme(Ordering::Greater)?,
            F::Min => self.extreme(Ordering::Less)?,
            F::ParseInt => self.parse_integer()?,
            F::Pow => self.power()?,
            F::Range => self.range()?,
            F::Signum => Num::count(self.integer(0)?.signum()).into(),
            F::Sum => self.sum()?,

            F::Chomp => Val::text(first()?.trim_end_matches(['\r', '\n'])),
            F::EndsWith => first()?.ends_with(second()?).into(),
            F::Format => self.format()?,
            F::FormatList => self.format_list()?,
            F::Indent => self.indent()?,
            F::Join => self.join()?,
            F::Lower => Val::text(first()?.chars().map(text::lower).collect::<String>()),
            F::Regex => self.first_match()?,
            F::RegexAll => self.all_matches()?,
            F::Replace => self.replace()?,
            F::Split => self.split()?,
            F::StartsWith => self.starts_with()?,
            F::StrContains => first()?.contains(second()?).into(),
            F::StrRev => Val::text(text::reversed(first()?)),
            F::Substr => self.substring()?,
            F::Title => Val::text(text::title(first()?)),
            F::Trim => Val::text(text::trim(first()?, second()?)),
            F::TrimPrefix => Val::text(first()?.strip_prefix(second()?).unwrap_or(first()?)),
            F::TrimSpace => Val::text(first()?.trim()),
            F::TrimSuffix => Val::text(first()?.strip_suffix(second()?).unwrap_or(first()?)),
            F::Upper => Val::text(first()?.chars().map(text::upper).collect::<String>()),

            F::AllTrue => self.all_true()?,
            F::AnyTrue => self.any_true()?,
            F::ChunkList => self.chunks()?,
            F::Coalesce => self.coalesce()?,
            F::CoalesceList => self.coalesce_list()?,
            F::Compact => self.compact()?,
            F::Concat => self.concat()?,
            F::Contains => self.contains()?,
            F::Distinct => self.distinct()?,
            F::Element => self.element()?,
            F::Flatten => self.flatten()?,
            F::Index => self.position()?,
            F::Length => self.length()?,
            F::One => self.one()?,
            F::Reverse => self.reverse()?,
            F::Slice => self.slice()?,
            F::Sort => self.sort()?,

            F::Keys => self.keys()?,
            F::Lookup => self.lookup()?,
            F::MatchKeys => self.match_keys()?,
            F::Merge => self.merge()?,
            F::Transpose => self.transpose()?,
            F::Values => self.values()?,
            F::ZipMap => self.zip_map()?,

            F::SetIntersection => self.filter_set(true)?,
            F::SetProduct => self.product()?,
            F::SetSubtract => self.filter_set(false)?,
            F::SetUnion => self.union()?,

            F::Base64Decode => encoding::utf8(encoding::from_base64(first()?)?)?,
            F::Base64Encode => base64(first()?),
            F::Base64Gunzip => encoding::utf8(gzip::unpack(&encoding::from_base64(first()?)?)?)?,
            F::Base64Gzip => base64(gzip::pack(first()?.as_bytes())),
            F::CsvDecode => csv::decode(first()?)?,
            F::JsonDecode => json::decode(first()?)?,
            F::JsonEncode => Val::text(json::encode(self.known(0)?)?),
            F::TextDecodeBase64 => encoding::decode_text(first()?, second()?)?,
            F::TextEncodeBase64 => encoding::encode_text(first()?, second()?)?,
            F::UrlDecode => encoding::from_query(first()?)?,
            F::UrlEncode => encoding::for_query(first()?),
            F::YamlDecode => yaml::decode(first()?)?,
            F::YamlEncode => Val::text(yaml::encode(self.known(0)?)?),

            F::Base64Sha256 => base64(Sha256::digest(first()?)),
            F::Base64Sha512 => base64(Sha512::digest(first()?)),
            F::Md5 => hex_digest::<Md5>(first()?),
            F::Sha1 => hex_digest::<Sha1>(first()?),
            F::Sha256 => hex_digest::<Sha256>(first()?),
            F::Sha512 => hex_digest::<Sha512>(first()?),
            F::RsaDecrypt => rsa::decrypt(first()?, second()?)?,
            F::UuidV5 => encoding::named_uuid(first()?, second()?)?,

            F::AbsPath => self.absolute_path()?,
            F::BaseName => Val::text(files::base_name(first()?)),
            F::DirName => Val::text(files::folder_name(first()?)),
            F::PathExpand => self.expand_home()?,
            F::File => self.file()?,
            F::FileBase64 => base64(self.bytes()?),
            F::FileBase64Sha256 => base64(Sha256::digest(self.bytes()?)),
            F::FileBase64Sha512 => base64(Sha512::digest(self.bytes()?)),
            F::FileExists => self.answer(self.scope.file_exists(first()?, self.span))?.into(),
            F::FileMd5 => hex_digest::<Md5>(self.bytes()?),
            F::FileSet => self.file_set()?,
            F::FileSha1 => hex_digest::<Sha1>(self.bytes()?),
            F::FileSha256 => hex_digest::<Sha256>(self.bytes()?),
            F::FileSha512 => hex_digest::<Sha512>(self.bytes()?),

            F::FormatDate => Val::text(time::format(first()?, &self.moment(1)?)?),
            F::TimeAdd => self.add_time()?,
            F::TimeCmp => Num::count(self.moment(0)?.cmp(&self.moment(1)?) as i64).into(),
            F::Bcrypt | F::PlanTimestamp | F::Timestamp | F::Uuid => self.impure()?,

            F::CidrContains => self.network_contains()?,
            F::CidrHost => self.host()?,
            F::CidrNetmask => self.netmask()?,
            F::CidrSubnet => self.subnet()?,
            F::CidrSubnets => self.subnets()?,

            // No value is marked as ephemeral.
            F::EphemeralAsNull => self.get(0)?.clone(),
            F::IsSensitive => match self.get(0)? {
                value if value.is_unknown() && !value.is_sensitive() => return Err(Stop::Unknown),
                value => value.is_sensitive().into(),
            },
            F::NonSensitive => self.get(0)?.unmarked(),
            F::Sensitive => self.get(0)?.clone().sensitive_if(true),
            F::ToBool => self.cast(&Type::Bool)?,
            F::ToNumber => self.cast(&Type::Number)?,
            F::ToString => self.cast(&Type::Text)?,
            F::ToList => self.cast(&Type::list(Type::Any))?,
            F::ToMap => self.cast(&Type::map(Type::Any))?,
            F::ToSet => self.cast(&Type::set(Type::Any))?,

            // The evaluator has these, and leaves them here only with `...`, where no argument can fail any more.
            F::Can => self.known(0).map(|_| true.into())?,
            F::Try => self.known(0)?.clone(),
            F::TemplateFile | F::TemplateString => return Err(Stop::Unknown),
        })
    }

    fn cast(&self, ty: &Type) -> Outcome<Val> {
        let value = self.get(0)?;
        let result = convert(value, ty).map_err(|why| Stop::from(why).at(0))?;
        // An unknown number and its text are different unknowns.
        let is_changed =
            value.is_unknown() && matches!(ty, Type::Bool | Type::Number | Type::Text) && value.ty() != *ty;
        if is_changed { Err(Stop::Unknown) } else { Ok(result) }
    }

    fn impure(&self) -> Outcome<Val> {
        if self.function == Function::Bcrypt {
            if self.text(0)?.len() > 72 {
                return Err(Stop::fault("gets more than 72 bytes", "shorten the text, or hash it first").at(0));
            }
            if self.arguments.len() > 1 && self.integer(1)? > 31 {
                return Err(Stop::fault("gets a cost above 31", "give a cost from 4 to 31").at(1));
            }
        }
        self.scope.impure(self.function, &self.arguments, self.span).map_err(Stop::Failed)?.ok_or(Stop::Unknown)
    }
}

fn hex_digest<D: Digest>(bytes: impl AsRef<[u8]>) -> Val {
    Val::text(hex::encode(D::digest(bytes)))
}
