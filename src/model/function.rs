//! The functions of the model, which are those of OpenTofu 1.11 and Terraform, with their signatures.

use super::signature::{Signature, Slot};

/// A row has the required parameters in `()`, the optional ones in `[]`, and after `..` one that may be repeated.
macro_rules! functions {
    ($($variant:ident $name:literal ($($required:ident),*) $([$($optional:ident),*])? $(..$rest:ident)?
        -> $result:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Function {
            $($variant,)*
        }

        impl Function {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// Finds `upper` and `core::upper` alike.
            pub fn from_name(name: &str) -> Option<Self> {
                match name.strip_prefix("core::").unwrap_or(name) {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub fn signature(self) -> Signature {
                match self {
                    $(Self::$variant => Signature {
                        required: &[$(Slot::$required),*],
                        optional: &[$($(Slot::$optional),*)?],
                        rest: None$(.or(Some(Slot::$rest)))?,
                        result: Slot::$result,
                    },)*
                }
            }
        }
    };
}

functions! {
    Abs "abs" (Number) -> Number,
    AbsPath "abspath" (Text) -> Text,
    AllTrue "alltrue" (Bools) -> Bool,
    AnyTrue "anytrue" (Bools) -> Bool,
    Base64Decode "base64decode" (Text) -> Text,
    Base64Encode "base64encode" (Text) -> Text,
    Base64Gunzip "base64gunzip" (Text) -> Text,
    Base64Gzip "base64gzip" (Text) -> Text,
    Base64Sha256 "base64sha256" (Text) -> Text,
    Base64Sha512 "base64sha512" (Text) -> Text,
    BaseName "basename" (Text) -> Text,
    Bcrypt "bcrypt" (Text) [Number] -> Text,
    Can "can" (Any) -> Bool,
    Ceil "ceil" (Number) -> Number,
    Chomp "chomp" (Text) -> Text,
    ChunkList "chunklist" (List, Number) -> Any,
    CidrContains "cidrcontains" (Text, Text) -> Bool,
    CidrHost "cidrhost" (Text, Number) -> Text,
    CidrNetmask "cidrnetmask" (Text) -> Text,
    CidrSubnet "cidrsubnet" (Text, Number, Number) -> Text,
    CidrSubnets "cidrsubnets" (Text) ..Number -> Texts,
    Coalesce "coalesce" (Any) ..Any -> Any,
    CoalesceList "coalescelist" (Any) ..Any -> Any,
    Compact "compact" (Texts) -> Texts,
    Concat "concat" (Any) ..Any -> Any,
    Contains "contains" (Any, Any) -> Bool,
    CsvDecode "csvdecode" (Text) -> Any,
    DirName "dirname" (Text) -> Text,
    Distinct "distinct" (List) -> Any,
    Element "element" (Any, Number) -> Any,
    EndsWith "endswith" (Text, Text) -> Bool,
    EphemeralAsNull "ephemeralasnull" (Any) -> Any,
    File "file" (Text) -> Text,
    FileBase64 "filebase64" (Text) -> Text,
    FileBase64Sha256 "filebase64sha256" (Text) -> Text,
    FileBase64Sha512 "filebase64sha512" (Text) -> Text,
    FileExists "fileexists" (Text) -> Bool,
    FileMd5 "filemd5" (Text) -> Text,
    FileSet "fileset" (Text, Text) -> TextSet,
    FileSha1 "filesha1" (Text) -> Text,
    FileSha256 "filesha256" (Text) -> Text,
    FileSha512 "filesha512" (Text) -> Text,
    Flatten "flatten" (Any) -> Any,
    Floor "floor" (Number) -> Number,
    Format "format" (Text) ..Any -> Text,
    FormatDate "formatdate" (Text, Text) -> Text,
    FormatList "formatlist" (Text) ..Any -> Texts,
    Indent "indent" (Number, Text) -> Text,
    Index "index" (Any, Any) -> Number,
    IsSensitive "issensitive" (Any) -> Bool,
    Join "join" (Text, Texts) ..Texts -> Text,
    JsonDecode "jsondecode" (Text) -> Any,
    JsonEncode "jsonencode" (Any) -> Text,
    Keys "keys" (Any) -> Any,
    Length "length" (Any) -> Number,
    Log "log" (Number, Number) -> Number,
    Lookup "lookup" (Any, Text) [Any] -> Any,
    Lower "lower" (Text) -> Text,
    MatchKeys "matchkeys" (List, List, List) -> Any,
    Max "max" (Number) ..Number -> Number,
    Md5 "md5" (Text) -> Text,
    Merge "merge" () ..Any -> Any,
    Min "min" (Number) ..Number -> Number,
    NonSensitive "nonsensitive" (Any) -> Any,
    One "one" (Any) -> Any,
    ParseInt "parseint" (Any, Number) -> Number,
    PathExpand "pathexpand" (Text) -> Text,
    PlanTimestamp "plantimestamp" () -> Text,
    Pow "pow" (Number, Number) -> Number,
    Range "range" (Number) [Number, Number] -> Numbers,
    Regex "regex" (Text, Text) -> Any,
    RegexAll "regexall" (Text, Text) -> Any,
    Replace "replace" (Text, Text, Text) -> Text,
    Reverse "reverse" (Any) -> Any,
    RsaDecrypt "rsadecrypt" (Text, Text) -> Text,
    Sensitive "sensitive" (Any) -> Any,
    SetIntersection "setintersection" (Set) ..Set -> Any,
    SetProduct "setproduct" (Any, Any) ..Any -> Any,
    SetSubtract "setsubtract" (Set, Set) -> Any,
    SetUnion "setunion" (Set) ..Set -> Any,
    Sha1 "sha1" (Text) -> Text,
    Sha256 "sha256" (Text) -> Text,
    Sha512 "sha512" (Text) -> Text,
    Signum "signum" (Number) -> Number,
    Slice "slice" (Any, Number, Number) -> Any,
    Sort "sort" (Texts) -> Texts,
    Split "split" (Text, Text) -> Texts,
    StartsWith "startswith" (Text, Text) -> Bool,
    StrContains "strcontains" (Text, Text) -> Bool,
    StrRev "strrev" (Text) -> Text,
    Substr "substr" (Text, Number, Number) -> Text,
    Sum "sum" (Any) -> Number,
    TemplateFile "templatefile" (Text, Any) -> Any,
    TemplateString "templatestring" (Any, Any) -> Any,
    TextDecodeBase64 "textdecodebase64" (Text, Text) -> Text,
    TextEncodeBase64 "textencodebase64" (Text, Text) -> Text,
    TimeAdd "timeadd" (Text, Text) -> Text,
    TimeCmp "timecmp" (Text, Text) -> Number,
    Timestamp "timestamp" () -> Text,
    Title "title" (Text) -> Text,
    ToBool "tobool" (Any) -> Bool,
    ToList "tolist" (Any) -> Any,
    ToMap "tomap" (Any) -> Any,
    ToNumber "tonumber" (Any) -> Number,
    ToSet "toset" (Any) -> Any,
    ToString "tostring" (Any) -> Text,
    Transpose "transpose" (TextsByKey) -> TextsByKey,
    Trim "trim" (Text, Text) -> Text,
    TrimPrefix "trimprefix" (Text, Text) -> Text,
    TrimSpace "trimspace" (Text) -> Text,
    TrimSuffix "trimsuffix" (Text, Text) -> Text,
    Try "try" (Any) ..Any -> Any,
    Upper "upper" (Text) -> Text,
    UrlDecode "urldecode" (Text) -> Text,
    UrlEncode "urlencode" (Text) -> Text,
    Uuid "uuid" () -> Text,
    UuidV5 "uuidv5" (Text, Text) -> Text,
    Values "values" (Any) -> Any,
    YamlDecode "yamldecode" (Text) -> Any,
    YamlEncode "yamlencode" (Any) -> Text,
    ZipMap "zipmap" (Texts, Any) -> Any,
}

impl Function {
    pub fn reads_files(self) -> bool {
        self.name().starts_with("file") || self == Self::TemplateFile
    }
}
