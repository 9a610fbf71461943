//! Arithmetic. Terraform has one kind of number, where Python has integers and floats.

use ipnet::Ipv4Net;

use super::Translator;
use super::code::Code;
use crate::diagnostics;
use crate::hot::raise::functions::facts::{self, Kind, kind};
use crate::model::{BinaryOp as Op, Expr, ExprKind, Function as F, Number, Reference, UnaryOp};

/// `$p` is the network as its address and its prefix's length, `$q` its size and `$r` its first address.
const NETWORK: &str = "let(p => @a.split('/')) -> let(q => pow(2, 32 - int($p[1])), \
                       r => $p[0].split('.').select(int($)).aggregate($1 * 256 + $2)) -> let(r => $r - $r mod $q)";
const DOTTED: &str = "[16777216, 65536, 256, 1].select($d / $ mod 256).join('.')";

pub fn whole_if_possible(number: Code) -> Code {
    Code::fill("switch(@a = int(@a) => int(@a), true => @a)", &[number])
}

pub fn divides(number: &Expr) -> bool {
    number.descendants().any(|part| matches!(part.kind, ExprKind::Binary(Op::Divide, ..)))
}

impl Translator<'_, '_> {
    /// The value as Terraform makes a number of it.
    pub fn number(&mut self, value: &Expr) -> Option<Code> {
        if let Some(constant) = self.raiser.constant(&value.clone().through(F::ToNumber)) {
            return self.datum(constant);
        }
        let code = self.term(value)?;
        Some(if kind(value) == Kind::Number { code } else { whole_if_possible(Code::fill("float(@a)", &[code])) })
    }

    /// A number of which it does not matter whether it is `2` or `2.0`.
    pub fn operand(&mut self, value: &Expr) -> Option<Code> {
        let is_computed = matches!(value.kind, ExprKind::Binary(..) | ExprKind::Unary(..)) && !facts::keeps_form(value);
        if is_computed && self.raiser.supplied(value).is_none() { self.arithmetic(value) } else { self.number(value) }
    }

    /// An operator on numbers.
    pub fn arithmetic(&mut self, model: &Expr) -> Option<Code> {
        let (op, left, right) = match &model.kind {
            ExprKind::Unary(UnaryOp::Negate, inner) => return Some(Code::fill("-@a", &[self.operand(inner)?])),
            ExprKind::Binary(op, left, right) => (*op, left, right),
            _ => return None,
        };
        let form = match op {
            Op::Less => "@a < @b",
            Op::LessOrEqual => "@a <= @b",
            Op::Greater => "@a > @b",
            Op::GreaterOrEqual => "@a >= @b",
            Op::Add => "@a + @b",
            Op::Subtract => "@a - @b",
            Op::Multiply => "@a * @b",
            Op::Divide => "float(@a) / @b",
            Op::Remainder if facts::is_natural(left) && facts::is_natural(right) => "@a mod @b",
            // Python's remainder has the sign of the divisor, and Terraform's that of the dividend.
            Op::Remainder => "switch(@a < 0 => -(-@a mod abs(@b)), true => @a mod abs(@b))",
            Op::And | Op::Or | Op::Equal | Op::NotEqual => return None,
        };
        let has_fraction = |side: &Expr| matches!(side.kind, ExprKind::Number(Number::Float(_)));
        if kind(model) == Kind::Number && (op == Op::Divide || has_fraction(left) || has_fraction(right)) {
            self.raiser.note(
                diagnostics::Code::Handling,
                "Heat rounds a fraction to about 16 digits, and Terraform keeps 150",
            );
        }
        Some(Code::fill(form, &[self.operand(left)?, self.operand(right)?]))
    }

    /// The form of `cidrhost`, `cidrsubnet` or `cidrnetmask`.
    pub fn network(&mut self, function: F, given: &[Expr]) -> Option<String> {
        let prefix = given.first()?;
        let known = self.raiser.constant(prefix);
        let added_bits = given.get(1).and_then(|bits| self.raiser.constant(bits)?.as_integer());
        let network = known.as_ref().and_then(|known| known.as_text()?.parse().ok());
        if let Some(form) = network.and_then(|network| within_octet(function, network, added_bits)) {
            return Some(form);
        }
        let default = |reference: &Reference| match reference {
            Reference::Input(name) => self.raiser.context.input(name)?.default.clone().map(Expr::from),
            _ => None,
        };
        let samples: Vec<_> =
            prefix.references().filter_map(default).chain([known.clone().unwrap_or_else(|| prefix.clone())]).collect();
        if samples.iter().flat_map(Expr::descendants).filter_map(Expr::as_text).any(|text| text.contains("::")) {
            return None;
        }
        if known.is_none() {
            let cause = format!("`{}` becomes yaql for IPv4, in which Heat fails on an IPv6 prefix", function.name());
            self.raiser.note(diagnostics::Code::RestrictedValue, &cause);
        }
        Some(match function {
            F::CidrHost => format!("{NETWORK} -> let(d => $r + @b.assert($ >= -$q and $ < $q) mod $q) -> {DOTTED}"),
            F::CidrSubnet => format!(
                "{NETWORK} -> let(d => $r + @c.assert($ >= 0 and $ < pow(2, @b)) * ($q / pow(2, @b)).assert($ > 0)) -> \
                 concat({DOTTED}, '/', str(int($p[1]) + @b))"
            ),
            _ => format!("let(d => 4294967296 - pow(2, 32 - int(@a.split('/')[1]))) -> {DOTTED}"),
        })
    }
}

/// The short form, for a known network of which a single octet is counted up.
fn within_octet(function: F, network: Ipv4Net, added_bits: Option<i128>) -> Option<String> {
    let start = network.prefix_len();
    let end = if function == F::CidrHost { 32 } else { start.checked_add(added_bits?.try_into().ok()?)? };
    let octet = Some(start / 8).filter(|octet| *octet < 4 && end <= 8 * (octet + 1))?;
    let (count, step) = (1_u16 << (end - start), 1_u16 << (8 * (octet + 1) - end));
    let (mut number, length) = match function {
        F::CidrHost => (format!("@b.assert($ >= -{count} and $ < {count}) mod {count}"), String::new()),
        _ => (format!("@c.assert($ >= 0 and $ < {count})"), format!("/{end}")),
    };
    let octets = network.network().octets();
    let (before, [first, after @ ..]) = octets.split_at_checked(octet.into())? else { return None };
    if step > 1 {
        number += &format!(" * {step}");
    }
    if *first > 0 {
        number += &format!(" + {first}");
    }
    let before: String = before.iter().map(|octet| format!("{octet}.")).collect();
    let after = ".0".repeat(after.len()) + &length;
    Some(format!("concat('{before}', str({number}){})", if after.is_empty() { after } else { format!(", '{after}'") }))
}
