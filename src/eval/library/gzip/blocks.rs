//! Writes the blocks of RFC 1951, each in the shortest of its three forms.

use std::collections::BTreeMap;

use super::matches::Token;

const END_OF_BLOCK: usize = 256;
const LENGTH_ORDER: [usize; 19] = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];

/// A number, and how many bits it takes.
type Bits = (usize, u32);

/// A symbol of an alphabet, and the extra bits after it.
type Symbol = (usize, Bits);

/// The length of each symbol's code. One that is not used has none.
type Lengths = BTreeMap<usize, u32>;

#[derive(Default)]
pub struct Writer {
    pub bytes: Vec<u8>,
    /// How many bits of the last byte are unused.
    free: u32,
}

impl Writer {
    fn write(&mut self, (number, count): Bits) {
        for place in 0..count {
            if self.free == 0 {
                self.bytes.push(0);
                self.free = 8;
            }
            if let Some(last) = self.bytes.last_mut() {
                *last |= u8::from(number >> place & 1 == 1) << (8 - self.free);
            }
            self.free -= 1;
        }
    }

    pub fn stored(&mut self, plain: &[u8], is_last: bool) {
        self.write((is_last.into(), 3));
        self.free = 0;
        self.write((plain.len(), 16));
        self.write((!plain.len(), 16));
        self.bytes.extend(plain);
    }

    pub fn block(&mut self, tokens: &[Token], plain: Option<&[u8]>) {
        let mut symbols: Vec<_> = tokens.iter().map(symbols).collect();
        symbols.push(((END_OF_BLOCK, (0, 0)), None));
        let mut distances: Vec<_> = symbols.iter().filter_map(|(_, distance)| Some(distance.as_ref()?.0)).collect();
        // Go describes, and counts, one distance even if there is none.
        let has_none = distances.is_empty();
        distances.extend(has_none.then_some(0));
        let own = [lengths(symbols.iter().map(|(first, _)| first.0), 15), lengths(distances.into_iter(), 15)];
        let fixed =
            [(0..288).map(|symbol| (symbol, fixed_length(symbol))).collect(), (0..30).map(|code| (code, 5)).collect()];

        let dynamic = [header(&own), body(&symbols, &own)].concat();
        let fixed = [vec![(2, 3)], body(&symbols, &fixed)].concat();
        let size = |bits: &[Bits], spare| {
            bits.iter().map(|(_, count)| *count as usize).sum::<usize>() + usize::from(has_none) * spare
        };
        let (dynamic_size, fixed_size) = (size(&dynamic, 1), size(&fixed, 5));
        match plain.filter(|plain| plain.len() <= 0xffff && (plain.len() + 5) * 8 < dynamic_size.min(fixed_size)) {
            Some(plain) => self.stored(plain, false),
            None => {
                if dynamic_size < fixed_size { dynamic } else { fixed }.into_iter().for_each(|bits| self.write(bits))
            }
        }
    }
}

fn fixed_length(symbol: usize) -> u32 {
    match symbol {
        144..256 => 9,
        256..280 => 7,
        _ => 8,
    }
}

/// The symbol of a byte or a length, and that of a distance.
fn symbols(token: &Token) -> (Symbol, Option<Symbol>) {
    // Each doubling of the number has two to the power of `precision` symbols.
    let scaled = |first: usize, number: usize, precision: u32| {
        let extra = number.max(1).ilog2().saturating_sub(precision);
        (first + ((extra as usize) << precision) + (number >> extra), (number, extra))
    };
    match *token {
        Token::Byte(byte) => ((byte.into(), (0, 0)), None),
        Token::Repeat { length, distance } => {
            (if length == 258 { (285, (0, 0)) } else { scaled(257, length - 3, 2) }, Some(scaled(0, distance - 1, 1)))
        }
    }
}

/// The best lengths within a limit, by package-merge. Where weights tie, a package goes first.
fn lengths(uses: impl Iterator<Item = usize>, limit: usize) -> Lengths {
    let mut counts = BTreeMap::new();
    uses.for_each(|symbol| *counts.entry(symbol).or_insert(0_usize) += 1);
    if counts.len() <= 2 {
        return counts.into_keys().map(|symbol| (symbol, 1)).collect();
    }
    let mut leaves: Vec<_> = counts.into_iter().map(|(symbol, count)| (count, vec![symbol])).collect();
    leaves.sort();
    let mut row = leaves.clone();
    for _ in 1..limit.min(leaves.len() - 1) {
        let package =
            |[left, right]: &[(usize, Vec<usize>); 2]| (left.0 + right.0, [left.1.as_slice(), &right.1].concat());
        row = row.as_chunks().0.iter().map(package).chain(leaves.iter().cloned()).collect();
        row.sort_by_key(|(weight, _)| *weight);
    }
    let mut lengths = Lengths::new();
    for symbol in row.into_iter().take(2 * leaves.len() - 2).flat_map(|(_, symbols)| symbols) {
        *lengths.entry(symbol).or_default() += 1;
    }
    lengths
}

/// Gives the bits of a symbol in the canonical code of these lengths.
fn encoder(lengths: &Lengths) -> impl Fn(&Symbol) -> [Bits; 2] + use<> {
    let mut order: Vec<_> = lengths.iter().map(|(symbol, length)| (*length, *symbol)).collect();
    order.sort_unstable();
    let (mut codes, mut next, mut last) = (BTreeMap::new(), 0_usize, 0);
    for (length, symbol) in order {
        next <<= length - last;
        codes.insert(symbol, (next.reverse_bits() >> (usize::BITS - length), length));
        (next, last) = (next + 1, length);
    }
    move |(symbol, extra)| [codes.get(symbol).copied().unwrap_or_default(), *extra]
}

fn body(symbols: &[(Symbol, Option<Symbol>)], alphabets: &[Lengths; 2]) -> Vec<Bits> {
    let [first, second] = alphabets.each_ref().map(encoder);
    symbols
        .iter()
        .flat_map(|(symbol, distance)| [first(symbol)].into_iter().chain(distance.as_ref().map(&second)))
        .flatten()
        .collect()
}

/// The start of a block with codes of its own.
fn header(alphabets: &[Lengths; 2]) -> Vec<Bits> {
    let length_of = |lengths: &Lengths, symbol| lengths.get(&symbol).map_or(0, |length| *length as usize);
    let [first, second] = alphabets.each_ref().map(|lengths| {
        (0..=lengths.keys().last().copied().unwrap_or(0)).map(|symbol| length_of(lengths, symbol)).collect::<Vec<_>>()
    });
    let runs: Vec<_> = [first.as_slice(), &second].concat().chunk_by(usize::eq).flat_map(run).collect();
    let own = lengths(runs.iter().map(|(symbol, _)| *symbol), 7);
    let count = LENGTH_ORDER.iter().rposition(|symbol| own.contains_key(symbol)).map_or(4, |last| last.max(3) + 1);
    let mut bits = vec![(4, 3), (first.len() - END_OF_BLOCK - 1, 5), (second.len() - 1, 5), (count - 4, 4)];
    bits.extend(LENGTH_ORDER.iter().take(count).map(|symbol| (length_of(&own, *symbol), 3)));
    bits.extend(runs.iter().flat_map(encoder(&own)));
    bits
}

/// The symbols for a run of equal lengths.
fn run(lengths: &[usize]) -> Vec<Symbol> {
    let length = lengths.first().copied().unwrap_or(0);
    let (mut symbols, mut left) = (Vec::new(), lengths.len());
    while left > 0 {
        let (count, symbol) = match (length, left) {
            (0, 11..) => (left.min(138), (18, (left.min(138) - 11, 7))),
            (0, 3..) => (left, (17, (left - 3, 3))),
            (_, 3..) if !symbols.is_empty() => (left.min(6), (16, (left.min(6) - 3, 2))),
            _ => (1, (length, (0, 0))),
        };
        symbols.push(symbol);
        left -= count;
    }
    symbols
}
