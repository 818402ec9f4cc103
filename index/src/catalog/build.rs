//! Makes a catalog from suites.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8PathBuf;
use itertools::Itertools;
use precedent_corpus::mine::{self, Description, Pattern, Suite};

use super::graph::StoredGraph;
use super::rank::Need;
use super::space::{Space, Terms};
use super::{Entry, Head, is_fillable};
use crate::store::Blobs;
use crate::{Digest, Embedder, Monitor, Result};

const MAX_SUBJECT_FILES: usize = 16;

pub struct Found {
    pattern: Pattern,
    is_starter: bool,
    test_files: u32,
    subject_files: Vec<Utf8PathBuf>,
}

/// The files in which a pattern occurs, and those that it tests.
#[derive(Default)]
struct Reach<'a> {
    tests: BTreeSet<&'a str>,
    subjects: BTreeSet<&'a str>,
}

/// The suites' patterns, and those of the starter pack that they lack, sorted by id.
pub fn patterns(suites: &[Suite]) -> Vec<Found> {
    let mut reaches: BTreeMap<&str, Reach> = BTreeMap::new();
    for suite in suites {
        for example in &suite.examples {
            let reach = reaches.entry(&example.pattern).or_default();
            reach.tests.insert(suite.path.as_str());
            reach.subjects.extend(example.subject.iter().map(|subject| subject.file.as_str()));
        }
    }
    let own = mine::patterns(suites).into_iter().map(|pattern| {
        let Reach { tests, subjects } = &reaches[pattern.id.as_str()];
        let subject_files = subjects.iter().take(MAX_SUBJECT_FILES).map(|&file| file.into()).collect();
        Found { pattern, is_starter: false, test_files: tests.len() as u32, subject_files }
    });
    let starter = mine::patterns(mine::starter()).into_iter().filter(|it| !reaches.contains_key(it.id.as_str()));
    let starter = starter.map(|pattern| Found { pattern, is_starter: true, test_files: 0, subject_files: Vec::new() });
    own.merge_by(starter, |a, b| a.pattern.id <= b.pattern.id).collect()
}

/// Puts all that the head names in `blobs`.
pub fn head(found: &[Found], embedder: &Embedder, blobs: &mut Blobs, monitor: &dyn Monitor) -> Result<Head> {
    monitor.check_interrupt()?;
    let descriptions = found.iter().map(|found| &found.pattern.description).collect_vec();
    let (space, points) = Space::fit(&descriptions, embedder, monitor)?;
    let digests = blobs.put_all(&found.iter().map(|found| &found.pattern).collect_vec())?;
    let entries = itertools::izip!(found, &points, digests)
        .map(|(found, point, digest)| entry(found, point.terms.clone(), digest))
        .collect_vec();

    let is_searched = |entry: &Entry| entry.is_fillable && !entry.is_starter;
    let searched = (0..entries.len()).filter(|&at| is_searched(&entries[at])).collect_vec();
    monitor.stage("Indexing patterns", Some(searched.len() as u64));
    let mut graphs = Vec::new();
    for language in searched.iter().map(|&at| entries[at].language).sorted().dedup() {
        let members = searched.iter().filter(|&&at| entries[at].language == language).map(|&at| (at, &points[at]));
        graphs.push(StoredGraph::build(language, members, blobs, monitor)?);
    }
    let values = points.iter().flat_map(|point| &point.vector).flat_map(|value| value.to_le_bytes());
    Ok(Head { entries, space, vectors: blobs.put_bytes(values.collect()), graphs })
}

fn entry(found: &Found, terms: Terms, digest: Digest) -> Entry {
    let Found { pattern, is_starter, test_files, subject_files } = found;
    Entry {
        id: pattern.id.clone(),
        name: pattern.name.clone(),
        structure: pattern.structure.clone(),
        language: pattern.language,
        examples: pattern.examples,
        is_starter: *is_starter,
        is_fillable: is_fillable(&pattern.skeleton),
        steps: pattern.skeleton.steps.len() as u32,
        test_files: *test_files,
        packages: if *is_starter { Vec::new() } else { pattern.packages.clone() },
        subject_files: subject_files.clone(),
        titles: pattern.places.iter().map(|place| &place.title).join("\n"),
        needs: pattern.needs.iter().filter_map(Need::of).sorted().dedup().collect(),
        shape: Description { words: Vec::new(), ..pattern.description.clone() },
        terms,
        pattern: digest,
    }
}
