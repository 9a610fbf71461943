//! The functions of the model, which are Terraform's.

macro_rules! functions {
    ($($variant:ident $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Function {
            $($variant,)*
        }

        impl Function {
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

functions! {
    Abs "abs",
    AllTrue "alltrue",
    AnyTrue "anytrue",
    Base64Decode "base64decode",
    Base64Encode "base64encode",
    Can "can",
    Ceil "ceil",
    Chomp "chomp",
    CidrHost "cidrhost",
    CidrSubnet "cidrsubnet",
    Coalesce "coalesce",
    Compact "compact",
    Concat "concat",
    Contains "contains",
    Distinct "distinct",
    Element "element",
    EndsWith "endswith",
    Flatten "flatten",
    Floor "floor",
    Format "format",
    Index "index",
    Join "join",
    JsonDecode "jsondecode",
    JsonEncode "jsonencode",
    Keys "keys",
    Length "length",
    Lookup "lookup",
    Lower "lower",
    Max "max",
    Md5 "md5",
    Merge "merge",
    Min "min",
    NonSensitive "nonsensitive",
    One "one",
    ParseInt "parseint",
    Range "range",
    Regex "regex",
    RegexAll "regexall",
    Replace "replace",
    Reverse "reverse",
    SetProduct "setproduct",
    Sha1 "sha1",
    Sha256 "sha256",
    Sha512 "sha512",
    Slice "slice",
    Sort "sort",
    Split "split",
    StartsWith "startswith",
    StrContains "strcontains",
    Substr "substr",
    Sum "sum",
    TextEncodeBase64 "textencodebase64",
    Title "title",
    ToBool "tobool",
    ToList "tolist",
    ToNumber "tonumber",
    ToSet "toset",
    ToString "tostring",
    Trim "trim",
    TrimPrefix "trimprefix",
    TrimSpace "trimspace",
    TrimSuffix "trimsuffix",
    Try "try",
    Upper "upper",
    UrlEncode "urlencode",
    Values "values",
    YamlEncode "yamlencode",
    ZipMap "zipmap",
}
