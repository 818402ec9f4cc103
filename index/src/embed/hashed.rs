//! Word vectors with no model: words are near when they share their spelling.

use xxhash_rust::xxh3::xxh3_128;

use super::{WORD_DIMENSIONS, WordVector};

const WHOLE_WORD_WEIGHT: i16 = 2;
const MAX_LETTERS: usize = 32;

/// The sum of a random direction for the word and one for each of its trigrams, so that `parse` is near `parser`.
pub fn vector(word: &str) -> WordVector {
    let mut sum = [0; WORD_DIMENSIONS];
    let mut add = |text: &str, weight: i16| {
        let signs = xxh3_128(text.as_bytes());
        for (bit, total) in sum.iter_mut().enumerate() {
            *total += if signs >> bit & 1 == 1 { weight } else { -weight };
        }
    };
    add(word, WHOLE_WORD_WEIGHT);
    let letters: Vec<char> = std::iter::once('^').chain(word.chars().take(MAX_LETTERS)).collect();
    letters.windows(3).for_each(|trigram| add(&String::from_iter(trigram), 1));
    sum
}
