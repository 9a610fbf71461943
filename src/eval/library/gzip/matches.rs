//! Finds the repeats in data, with lazy matching over chains of places that hash alike.

const WINDOW: usize = 1 << 15;
const SHORTEST: usize = 4;
const LONGEST: usize = 258;
/// A shortest match is not worth a longer distance.
const NEAR: usize = 4096;
/// After a match this long, none is sought one byte later.
const GOOD: usize = 16;
/// A match this long ends the search, as do this many tries.
const ENOUGH: usize = 128;
const HASH_BITS: u32 = 17;
const TOKENS_IN_BLOCK: usize = 1 << 14;

#[derive(Clone, Copy)]
pub enum Token {
    Byte(u8),
    Repeat { length: usize, distance: usize },
}

struct Chains<'a> {
    data: &'a [u8],
    latest: Vec<Option<usize>>,
    /// By place within the window.
    earlier: Vec<Option<usize>>,
}

impl Chains<'_> {
    /// Gives the last place before this one with the same hash.
    fn insert(&mut self, place: usize) -> Option<usize> {
        let word = u32::from_be_bytes(*self.data.get(place..)?.first_chunk()?);
        let before = self.latest.get_mut((word.wrapping_mul(0x1e35_a7bd) >> (32 - HASH_BITS)) as usize)?.replace(place);
        *self.earlier.get_mut(place % WINDOW)? = before;
        before
    }

    /// The length and the distance of the best match that starts no earlier than `floor`.
    fn best(&self, place: usize, first: Option<usize>, floor: usize) -> Option<(usize, usize)> {
        let ahead = self.data.get(place..self.data.len().min(place + LONGEST))?;
        let next = |&start: &usize| self.earlier.get(start % WINDOW).copied().flatten().filter(|_| start > floor);
        let mut best = None;
        for start in std::iter::successors(first, next).take_while(|start| *start >= floor).take(ENOUGH) {
            let length = self.data.get(start..)?.iter().zip(ahead).take_while(|(left, right)| left == right).count();
            let to_beat = best.map_or(SHORTEST - 1, |(length, _)| length);
            if length > to_beat && (length > SHORTEST || place - start <= NEAR) {
                best = Some((length, place - start));
                if length >= ENOUGH.min(ahead.len()) {
                    break;
                }
            }
        }
        best
    }
}

/// Hands over each block's tokens, with the bytes that they stand for if Go would still hold those.
pub fn find(data: &[u8], mut block: impl FnMut(&[Token], Option<&[u8]>)) {
    let mut chains = Chains { data, latest: vec![None; 1 << HASH_BITS], earlier: vec![None; WINDOW] };
    // Go holds two windows of data from `held` on, and drops the first when it nears the end of the second.
    let (mut place, mut held, mut block_start) = (0, 0, 0);
    let (mut tokens, mut waiting_byte, mut waiting_match) = (Vec::new(), None, None::<(usize, usize)>);
    while let Some(&byte) = data.get(place) {
        if data.len() > held + 2 * WINDOW && place + SHORTEST + LONGEST > held + 2 * WINDOW {
            held += WINDOW;
        }
        let first = chains.insert(place);
        let before = waiting_match.map_or(SHORTEST - 1, |(length, _)| length);
        let is_sought = data.len() - place > before && before < GOOD;
        let found = is_sought.then(|| chains.best(place, first, held.max(place.saturating_sub(WINDOW)))).flatten();
        let covered = match waiting_match.filter(|_| found.is_none_or(|(length, _)| length <= before)) {
            Some((length, distance)) => {
                tokens.push(Token::Repeat { length, distance });
                for inside in place + 1..place + length - 1 {
                    chains.insert(inside);
                }
                (place, waiting_byte, waiting_match) = (place + length - 1, None, None);
                place
            }
            None => {
                tokens.extend(waiting_byte.replace(Token::Byte(byte)));
                (place, waiting_match) = (place + 1, found);
                place - 1
            }
        };
        if tokens.len() == TOKENS_IN_BLOCK {
            block(&std::mem::take(&mut tokens), data.get(block_start..covered).filter(|_| block_start >= held));
            block_start = covered;
        }
    }
    tokens.extend(waiting_byte);
    if !tokens.is_empty() {
        block(&tokens, data.get(block_start..).filter(|_| block_start >= held));
    }
}
