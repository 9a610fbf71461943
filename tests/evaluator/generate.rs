//! Seeded cases: each row of `grammar.txt` is a rule, and `<name>` in it stands for one of that rule's choices.

use std::collections::{BTreeSet, HashMap};

const DEEPEST: usize = 4;

struct Generator {
    rules: HashMap<&'static str, Vec<&'static str>>,
    random: fastrand::Rng,
}

impl Generator {
    fn expand(&mut self, pattern: &str, depth: usize) -> String {
        let mut pieces = pattern.split('<');
        let mut out = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let Some((name, after)) = piece.split_once('>').filter(|(name, _)| self.rules.contains_key(name)) else {
                out += &format!("<{piece}");
                continue;
            };
            // The first choice of a rule leads to an end.
            let choice = if depth < DEEPEST { self.random.usize(..self.rules[name].len()) } else { 0 };
            out += &(self.expand(self.rules[name][choice], depth + 1) + after);
        }
        out
    }
}

/// `$SEED` gives other cases than the usual ones.
pub fn cases() -> BTreeSet<String> {
    let seed = std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut generator = Generator { rules: HashMap::new(), random: fastrand::Rng::with_seed(seed) };
    let rows = include_str!("grammar.txt").lines().filter_map(|line| line.split_once(" ::= "));
    for (name, choices) in rows.clone() {
        generator.rules.entry(name).or_default().extend(choices.split(" ¦ "));
    }
    let mut cases = BTreeSet::new();
    for (name, choices) in rows {
        let Ok(times) = name.parse() else { continue };
        for choice in choices.split(" ¦ ") {
            cases.extend((0..times).map(|_| generator.expand(choice, 0)));
        }
    }
    cases
}
