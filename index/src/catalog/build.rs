//! Makes a catalog from suites. A pattern is joined again only if a suite that holds it has changed.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use itertools::Itertools;
use precedent_corpus::mine::{self, Pattern, Suite};
use rayon::prelude::*;

use super::rank::Need;
use super::space::{Space, Terms};
use super::{Entry, Head, is_fillable};
use crate::store::Blobs;
use crate::{Digest, Embedder, Monitor, Result, Snapshot};

const MAX_SUBJECT_FILES: usize = 16;
/// So many patterns are in memory unencoded.
const JOINED_A_ROUND: usize = 4096;

/// Whose a pattern is: the workspace's, if it has it, or else the first pack's.
struct Origin<'a> {
    pack: Option<&'a str>,
    /// Of the owner's suites that hold it.
    digest: Digest,
}

/// The files in which a pattern occurs, and those that it tests.
#[derive(Default)]
struct Reach<'a> {
    tests: BTreeSet<&'a str>,
    subjects: BTreeSet<&'a str>,
}

/// Every pattern's entry, sorted by id and without its terms, and how many of them were not among `known`.
pub fn entries(snapshot: &mut Snapshot, known: Vec<Entry>, monitor: &dyn Monitor) -> Result<(Vec<Entry>, usize)> {
    let Snapshot { manifest, blobs } = snapshot;
    let mut origins: HashMap<&str, Origin> = HashMap::new();
    for (pack, summary) in manifest.summaries() {
        for id in &summary.patterns {
            let origin = origins.entry(id).or_insert(Origin { pack, digest: 0 });
            if origin.pack == pack {
                origin.digest = origin.digest.wrapping_add(summary.suite);
            }
        }
    }
    let starter = mine::patterns_where(mine::starter(), |id| !origins.contains_key(id));
    let mut entries = known;
    entries.retain(|entry| origins.get(entry.id.as_str()).is_some_and(|origin| origin.digest == entry.origin));
    entries.iter().for_each(|entry| _ = origins.remove(entry.id.as_str()));

    for (pack, summaries) in &manifest.summaries().chunk_by(|(pack, _)| *pack) {
        let is_wanted = |id: &str| origins.get(id).is_some_and(|origin| origin.pack == pack);
        let needed = summaries.filter(|(_, summary)| summary.patterns.iter().any(|id| is_wanted(id))).collect_vec();
        let decoded =
            needed.par_iter().map(|(_, summary)| monitor.check_interrupt().and_then(|()| blobs.examples(summary)));
        let suites: Vec<Suite> = decoded.collect::<Result<_>>()?;
        let reaches = reaches(&suites, is_wanted);
        for ids in reaches.keys().copied().collect_vec().chunks(JOINED_A_ROUND) {
            let patterns = mine::patterns_where(&suites, |id| ids.binary_search(&id).is_ok());
            let stored = blobs.put_all(&patterns)?;
            entries.par_extend(patterns.into_par_iter().zip(stored).map(|(pattern, stored)| {
                let (reach, origin) = (&reaches[pattern.id.as_str()], &origins[pattern.id.as_str()]);
                entry(pattern, stored, Some((reach, origin)))
            }));
        }
        drop(reaches);
        suites.into_par_iter().for_each(drop);
    }
    let stored = blobs.put_all(&starter)?;
    entries.extend(starter.into_iter().zip(stored).map(|(pattern, stored)| entry(pattern, stored, None)));
    entries.sort_by(|left, right| left.id.cmp(&right.id));

    let is_own = |entry: &&Entry| entry.is_own() && entry.is_fillable;
    let taught: BTreeSet<_> = entries.iter().filter(is_own).map(|entry| entry.language).collect();
    entries.iter_mut().for_each(|entry| entry.is_outranked = entry.pack.is_some() && taught.contains(&entry.language));
    Ok((entries, origins.len()))
}

fn reaches(suites: &[Suite], is_wanted: impl Fn(&str) -> bool) -> BTreeMap<&str, Reach<'_>> {
    let mut reaches: BTreeMap<&str, Reach> = BTreeMap::new();
    for suite in suites {
        for example in suite.examples.iter().filter(|example| is_wanted(&example.pattern)) {
            let reach = reaches.entry(&example.pattern).or_default();
            reach.tests.insert(suite.path.as_str());
            reach.subjects.extend(example.subject.iter().map(|subject| subject.file.as_str()));
        }
    }
    reaches
}

/// Gives the entries their terms, and puts their vectors in `blobs`. It has no graphs yet.
pub fn head(mut entries: Vec<Entry>, embedder: &Embedder, blobs: &mut Blobs, monitor: &dyn Monitor) -> Result<Head> {
    monitor.check_interrupt()?;
    let (space, points) = Space::fit(&entries.iter().map(|entry| &entry.shape).collect_vec(), embedder, monitor)?;
    let mut values = Vec::new();
    for (entry, point) in entries.iter_mut().zip(points) {
        point.vector.iter().for_each(|value| values.extend(value.to_le_bytes()));
        entry.terms = point.terms;
    }
    Ok(Head { entries, space, vectors: blobs.put_bytes(values), graphs: None })
}

/// With nothing `found`, it is the starter pack's.
fn entry(pattern: Pattern, stored: Digest, found: Option<(&Reach, &Origin)>) -> Entry {
    let (reach, origin) = found.unzip();
    let subjects = reach.iter().flat_map(|reach| &reach.subjects);
    Entry {
        id: pattern.id,
        name: pattern.name,
        structure: pattern.structure,
        language: pattern.language,
        examples: pattern.examples,
        is_starter: found.is_none(),
        pack: origin.and_then(|origin| origin.pack).map(String::from),
        is_outranked: false,
        is_fillable: is_fillable(&pattern.skeleton),
        steps: pattern.skeleton.steps.len() as u32,
        test_files: reach.map_or(0, |reach| reach.tests.len() as u32),
        packages: if origin.is_some_and(|origin| origin.pack.is_none()) { pattern.packages } else { Vec::new() },
        subject_files: subjects.take(MAX_SUBJECT_FILES).map(|&file| file.into()).collect(),
        titles: pattern.places.iter().map(|place| &place.title).join("\n"),
        needs: pattern.needs.iter().filter_map(Need::of).sorted().dedup().collect(),
        shape: pattern.description,
        terms: Terms::default(),
        origin: origin.map_or(0, |origin| origin.digest),
        pattern: stored,
    }
}
