//! Turns a description of code into a vector: its words, centred and pooled by rarity, joined with its structure.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeSet;

use itertools::Itertools;
use ndarray::{Array1, Array2, Axis};
use precedent_corpus::mine::Description;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::embed::WORD_DIMENSIONS;
use crate::{Embedder, Monitor, Result};

const FEATURES: usize = 16;
pub const DIMENSIONS: usize = WORD_DIMENSIONS + FEATURES;

/// The words' part of a vector's squared length. The rest is its structure's.
pub const WORD_SHARE: f32 = 0.8;

/// Only a description's most frequent words count.
const MAX_WORDS: usize = 48;

/// What a workspace's patterns say of words: how rare each is, and where their middle lies.
#[derive(Serialize, Deserialize)]
pub struct Space {
    /// Sorted, each with the number of descriptions that hold it.
    vocabulary: Vec<(String, u32)>,
    descriptions: u32,
    /// The model puts all words close together; what tells them apart is how they differ from this.
    mean: Vec<f32>,
}

pub struct Point {
    pub vector: Array1<f32>,
    pub terms: Terms,
}

/// Positions in the vocabulary, ascending, with their weights. The exact words, which a pooled vector blurs.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Terms(pub Vec<(u32, f32)>);

impl Terms {
    pub fn cosine(&self, other: &Self) -> f32 {
        let (mut ours, mut theirs, mut sum) = (0, 0, 0.0);
        while let (Some(a), Some(b)) = (self.0.get(ours), other.0.get(theirs)) {
            let order = a.0.cmp(&b.0);
            sum += if order == Ordering::Equal { a.1 * b.1 } else { 0.0 };
            ours += usize::from(order.is_le());
            theirs += usize::from(order.is_ge());
        }
        sum
    }
}

impl Space {
    /// The space of these descriptions, and their points in it.
    pub fn fit(code: &[&Description], embedder: &Embedder, monitor: &dyn Monitor) -> Result<(Self, Vec<Point>)> {
        let mut counts: FxHashMap<&str, u32> = FxHashMap::default();
        for (word, _) in code.iter().flat_map(|description| main_words(description)) {
            *counts.entry(word).or_default() += 1;
        }
        let words = counts.keys().copied().sorted_unstable().collect_vec();
        let vectors = embedder.embed(&words, monitor)?;
        let space = Self {
            vocabulary: words.iter().map(|&word| (word.to_owned(), counts[word])).collect(),
            descriptions: code.len() as u32,
            mean: vectors.mean_axis(Axis(0)).map_or_else(|| vec![0.0; WORD_DIMENSIONS], |mean| mean.to_vec()),
        };
        let vectors = space.centre(vectors);
        let rows: FxHashMap<&str, usize> = words.iter().copied().zip(0..).collect();
        let place = |word: &str| (rows[word], Some(rows[word]));
        let points = code.par_iter().map(|description| space.point(description, place, &vectors)).collect();
        Ok((space, points))
    }

    pub fn locate(&self, code: &[Description], embedder: &Embedder, monitor: &dyn Monitor) -> Result<Vec<Point>> {
        let words: BTreeSet<&str> = code.iter().flat_map(main_words).map(|(word, _)| word).collect();
        let words = Vec::from_iter(words);
        let vectors = self.centre(embedder.embed(&words, monitor)?);
        let known = |word: &str| self.vocabulary.binary_search_by(|(known, _)| known.as_str().cmp(word)).ok();
        let place = |word: &str| (words.partition_point(|&other| other < word), known(word));
        Ok(code.iter().map(|description| self.point(description, place, &vectors)).collect())
    }

    pub fn vocabulary_size(&self) -> usize {
        self.vocabulary.len()
    }

    fn centre(&self, mut vectors: Array2<f32>) -> Array2<f32> {
        vectors -= &ndarray::aview1(&self.mean);
        for mut row in vectors.rows_mut() {
            row *= scale_to(1.0, row.dot(&row));
        }
        vectors
    }

    /// `place` gives a word's row in `vectors`, and its position in the vocabulary.
    fn point(
        &self,
        description: &Description,
        place: impl Fn(&str) -> (usize, Option<usize>),
        vectors: &Array2<f32>,
    ) -> Point {
        let mut pooled = Array1::zeros(WORD_DIMENSIONS);
        let (mut terms, mut squared_weights) = (Vec::new(), 0.0);
        for (word, count) in main_words(description) {
            let (row, known) = place(word);
            let holders = known.map_or(0, |at| self.vocabulary[at].1);
            let rarity = (1.0 + self.descriptions as f32 / (holders as f32 + 1.0)).ln();
            let weight = (1.0 + (count.max(1) as f32).ln()) * rarity;
            pooled.scaled_add(weight, &vectors.row(row));
            terms.extend(known.map(|at| (at as u32, weight)));
            squared_weights += weight * weight;
        }
        terms.sort_by_key(|&(at, _)| at);
        terms.iter_mut().for_each(|(_, weight)| *weight *= scale_to(1.0, squared_weights));
        pooled *= scale_to(WORD_SHARE, pooled.dot(&pooled));
        let mut features = structure(description);
        features *= scale_to(1.0 - WORD_SHARE, features.dot(&features));
        Point { vector: pooled.into_iter().chain(features).collect(), terms: Terms(terms) }
    }
}

fn main_words(description: &Description) -> impl Iterator<Item = (&str, u32)> {
    let words = description.words.iter().map(|(word, count)| (word.as_str(), *count));
    words.sorted_by_key(|&(word, count)| (Reverse(count), word)).take(MAX_WORDS)
}

/// The factor that takes a vector from one squared length to another. A vector of zeros stays so.
fn scale_to(wanted: f32, actual: f32) -> f32 {
    if actual > 0.0 { (wanted / actual).sqrt() } else { 0.0 }
}

fn structure(description: &Description) -> Array1<f32> {
    // Where the features of each sort begin.
    const ARITIES: usize = 3;
    const KINDS: usize = 8;
    let sign = |is_so| if is_so { 1.0 } else { -1.0 };
    let mut features = Array1::zeros(FEATURES);
    features[0] = sign(description.is_class);
    features[1] = sign(description.is_async);
    features[2] = 0.5 * sign(description.throws);
    features[ARITIES + description.inputs.len().min(KINDS - ARITIES - 1)] = 1.0;
    for &kind in description.inputs.iter().flatten() {
        features[KINDS + kind as usize] = 1.0;
    }
    features
}
