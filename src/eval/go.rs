//! Habits of Go's library that show in Terraform's results.

use std::sync::LazyLock;

use regex::Regex;

/// Text in quotes, as `%q` writes it.
pub fn quote(text: &str) -> String {
    let escape = |character: char| match (character, u32::from(character)) {
        ('"' | '\\' | '\n' | '\r' | '\t', _) => character.escape_default().to_string(),
        (_, 0x07) => "\\a".to_owned(),
        (_, 0x08) => "\\b".to_owned(),
        (_, 0x0b) => "\\v".to_owned(),
        (_, 0x0c) => "\\f".to_owned(),
        (_, code @ (..0x20 | 0x7f)) => format!("\\x{code:02x}"),
        _ if character.is_ascii() || is_printable(character) => character.to_string(),
        (_, code @ ..0x10000) => format!("\\u{code:04x}"),
        (_, code) => format!("\\U{code:08x}"),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

fn is_printable(character: char) -> bool {
    static PRINTABLE: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"[\pL\pM\pN\pP\pS]").ok());
    PRINTABLE.as_ref().is_some_and(|class| class.is_match(character.encode_utf8(&mut [0; 4])))
}

/// A positive finite number as a fraction from a half up to one, and a power of two.
fn split(number: f64) -> (f64, i32) {
    let (mantissa, exponent, _) = num_traits::Float::integer_decode(number);
    let bits = (u64::BITS - mantissa.leading_zeros()).cast_signed();
    (mantissa as f64 / 2_f64.powi(bits), i32::from(exponent) + bits)
}

/// The natural logarithm by the series that Go uses. The system's differs in the last bit, which `ceil` would show.
pub fn logarithm(number: f64) -> f64 {
    const LN_2: [f64; 2] = [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10];
    const ODD: [f64; 4] =
        [0.666_666_666_666_673_5, 0.285_714_287_436_623_9, 0.181_835_721_616_180_5, 0.147_981_986_051_165_86];
    const EVEN: [f64; 3] = [0.399_999_999_994_094_2, 0.222_221_984_321_497_84, 0.153_138_376_992_093_73];
    if !number.is_finite() || number <= 0.0 {
        return number.ln();
    }
    let (fraction, twos) = split(number);
    let is_low = fraction < std::f64::consts::FRAC_1_SQRT_2;
    let (rest, twos) = if is_low { (fraction * 2.0 - 1.0, f64::from(twos - 1)) } else { (fraction - 1.0, twos.into()) };
    let ratio = rest / (2.0 + rest);
    let (square, half) = (ratio * ratio, 0.5 * rest * rest);
    let fourth = square * square;
    let series = |factors: &[f64]| factors.iter().rfold(0.0, |sum, factor| factor + fourth * sum);
    let tail = square * series(&ODD) + fourth * series(&EVEN);
    let [high, low] = LN_2;
    twos * high - ((half - (ratio * (half + tail) + twos * low)) - rest)
}

/// A power by repeated squaring, which rounds as Go does.
pub fn power(base: f64, exponent: f64) -> f64 {
    let is_special = !base.is_normal() || !exponent.is_finite() || exponent.abs() > 1e9;
    if is_special || (base < 0.0 && exponent.fract() != 0.0) {
        return base.powf(exponent);
    }
    if exponent.abs() == 0.5 {
        return if exponent < 0.0 { base.sqrt().recip() } else { base.sqrt() };
    }
    let whole = exponent.abs().trunc() + f64::from(exponent.abs().fract() > 0.5);
    let mut product = ((exponent.abs() - whole) * logarithm(base.abs())).exp();
    let ((mut square, scale), mut twos, mut rest) = (split(base.abs()), 0_i64, whole as u64);
    let mut scale = i64::from(scale);
    while rest > 0 {
        if rest % 2 == 1 {
            (product, twos) = (product * square, twos + scale);
        }
        (square, scale, rest) = (square * square, scale * 2, rest / 2);
        if square < 0.5 {
            (square, scale) = (square * 2.0, scale - 1);
        }
    }
    let (product, twos) = if exponent < 0.0 { (product.recip(), -twos) } else { (product, twos) };
    let twos = twos.clamp(-2000, 2000) as i32;
    let magnitude = product * 2_f64.powi(twos / 2) * 2_f64.powi(twos - twos / 2);
    if base < 0.0 && whole % 2.0 == 1.0 { -magnitude } else { magnitude }
}
