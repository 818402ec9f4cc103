//! Finds the patterns that suit a piece of code, or that match a text.

use std::collections::BTreeSet;

use camino::Utf8Path;
use itertools::Itertools;
use ndarray::s;
use precedent_corpus::mine::{self, Description};
use precedent_corpus::workspace::Package;

use super::rank::Merits;
use super::space::{Point, WORD_SHARE};
use super::{Catalog, Entry};
use crate::embed::WORD_DIMENSIONS;
use crate::{Monitor, Result, Yields};

/// How many candidates each source gives for a pattern asked for, and at least.
const CANDIDATES_PER_RESULT: usize = 4;
pub(super) const MIN_CANDIDATES: usize = 48;

/// Below this, a text and a pattern are alike only by chance.
const MIN_SEARCH_SCORE: f32 = 0.12;

/// Where the code to be tested is.
pub struct Target<'a> {
    pub package: &'a Package,
    pub file: &'a Utf8Path,
    /// Whether a file is the package's.
    pub owns: &'a dyn Fn(&Utf8Path) -> bool,
}

pub struct Match<'c> {
    pub entry: &'c Entry,
    /// From 0 to 1.
    pub score: f32,
}

impl Catalog {
    /// For each piece of code, the `limit` patterns of highest applicability, best first.
    pub fn retrieve(
        &self,
        target: &Target,
        code: &[Description],
        limit: usize,
        yields: &Yields,
        monitor: &dyn Monitor,
    ) -> Result<Vec<Vec<Match<'_>>>> {
        let (entries, language) = (self.entries(), target.package.language);
        let breadth = limit.saturating_mul(CANDIDATES_PER_RESULT).max(MIN_CANDIDATES);
        let of_language = || (0..entries.len()).filter(|&at| entries[at].language == language);
        let in_package = of_language().filter(|&at| entries[at].occurs_in(target)).collect_vec();
        let proven: BTreeSet<_> = in_package.iter().flat_map(|&at| &entries[at].needs).collect();

        // The habits of the package and of the packs, and the starter pack, are candidates for any code, however unlike their subjects.
        let in_packs = of_language().filter(|&at| entries[at].pack.is_some()).collect_vec();
        let popular = [&in_package, &in_packs].into_iter().flat_map(|among| {
            let fillable =
                among.iter().filter(|&&at| entries[at].is_fillable).map(|&at| (entries[at].generality(), at));
            fillable.sorted_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, at)| at).take(breadth)
        });
        let standing = popular.chain(of_language().filter(|&at| entries[at].is_starter)).collect_vec();

        let graph = self.graph(language)?;
        let mut placed: Vec<Option<(f32, f32)>> = vec![None; entries.len()];
        let points = self.head.space.locate(code, &self.embedder, monitor)?;
        let ranked = code.iter().zip(&points).map(|(code, point)| {
            let nearest = graph.into_iter().flat_map(|graph| graph.nearest(point.vector.view(), breadth));
            let candidates = nearest.chain(self.sharing_rare_words(point, breadth)).chain(standing.iter().copied());
            let usable = candidates.filter(|&at| entries[at].language == language && entries[at].is_fillable);
            let matches = usable.sorted_unstable().dedup().map(|at| {
                let entry = &entries[at];
                let (nearness, needs_fit) =
                    *placed[at].get_or_insert_with(|| (entry.nearness(target), entry.needs_fit(target, &proven)));
                let similarity = blend(self.vectors.row(at).dot(&point.vector), entry.terms.cosine(&point.terms));
                let merits = Merits { similarity, nearness, fit: needs_fit * entry.holes_fit(code) };
                Match { entry, score: entry.applicability(&merits, yields) }
            });
            best(matches.filter(|found| found.score > 0.0), limit)
        });
        Ok(ranked.collect())
    }

    /// The patterns whose subjects are like `text`, or whose names, titles and structures hold its words; best first.
    pub fn search(&self, text: &str, monitor: &dyn Monitor) -> Result<Vec<Match<'_>>> {
        let words = mine::words(text).into_iter().unique().collect_vec();
        let query = Description { words: words.iter().map(|word| (word.clone(), 1)).collect(), ..Default::default() };
        let point = self.head.space.locate(&[query], &self.embedder, monitor)?.remove(0);
        // A text has no structure to compare.
        let cosines = self.vectors.slice(s![.., ..WORD_DIMENSIONS]).dot(&point.vector.slice(s![..WORD_DIMENSIONS]));
        let matches = self.entries().iter().zip(cosines).map(|(entry, cosine)| {
            let shown = format!("{}\n{}\n{}", entry.name, entry.titles, entry.structure).to_lowercase();
            let quoted = words.iter().filter(|word| shown.contains(word.as_str())).count() as f32;
            let similarity = blend(cosine / WORD_SHARE, entry.terms.cosine(&point.terms));
            Match { entry, score: 0.7 * similarity + 0.3 * quoted / words.len().max(1) as f32 }
        });
        Ok(best(matches.filter(|found| found.score >= MIN_SEARCH_SCORE), usize::MAX))
    }

    /// The graph is approximate, and may miss a lone pattern that shares the code's most telling words.
    fn sharing_rare_words(&self, point: &Point, count: usize) -> impl Iterator<Item = usize> {
        let entries_by_term = self.entries_by_term.get_or_init(|| {
            let mut holders = vec![Vec::new(); self.head.space.vocabulary_size()];
            for (at, entry) in self.entries().iter().enumerate() {
                entry.terms.0.iter().for_each(|&(term, _)| holders[term as usize].push(at));
            }
            holders
        });
        let holders = point.terms.0.iter().map(|&(term, _)| &entries_by_term[term as usize]);
        holders.sorted_by_key(|holders| holders.len()).flatten().copied().take(count)
    }
}

/// Similarity is half meaning and half exact words.
fn blend(vectors: f32, terms: f32) -> f32 {
    (0.5 * vectors.max(0.0) + 0.5 * terms).min(1.0)
}

fn best<'c>(matches: impl Iterator<Item = Match<'c>>, limit: usize) -> Vec<Match<'c>> {
    let order = |a: &Match, b: &Match| {
        b.score.total_cmp(&a.score).then(b.entry.examples.cmp(&a.entry.examples)).then(a.entry.id.cmp(&b.entry.id))
    };
    matches.sorted_unstable_by(order).take(limit).collect()
}
