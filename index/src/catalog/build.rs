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
    pub pattern: Pattern,
    pub is_starter: bool,
    pub subject_files: Vec<Utf8PathBuf>,
}

/// The suites' patterns, and those of the starter pack that they lack, sorted by id.
pub fn patterns(suites: &[Suite]) -> Vec<Found> {
    let mut subjects: BTreeMap<&str, BTreeSet<&Utf8PathBuf>> = BTreeMap::new();
    for example in suites.iter().flat_map(|suite| &suite.examples) {
        subjects.entry(&example.pattern).or_default().extend(example.subject.iter().map(|subject| &subject.file));
    }
    let own = mine::patterns(suites).into_iter().map(|pattern| {
        let files = subjects.get(pattern.id.as_str()).into_iter().flatten().take(MAX_SUBJECT_FILES);
        Found { subject_files: files.map(|&file| file.clone()).collect(), pattern, is_starter: false }
    });
    let starter = mine::patterns(mine::starter()).into_iter().filter(|it| !subjects.contains_key(it.id.as_str()));
    let starter = starter.map(|pattern| Found { pattern, is_starter: true, subject_files: Vec::new() });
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
    let Found { pattern, is_starter, subject_files } = found;
    Entry {
        id: pattern.id.clone(),
        name: pattern.name.clone(),
        structure: pattern.structure.clone(),
        language: pattern.language,
        examples: pattern.examples,
        is_starter: *is_starter,
        is_fillable: is_fillable(&pattern.skeleton),
        packages: if *is_starter { Vec::new() } else { pattern.packages.clone() },
        subject_files: subject_files.clone(),
        titles: pattern.places.iter().map(|place| &place.title).join("\n"),
        needs: pattern.needs.iter().filter_map(Need::of).sorted().dedup().collect(),
        shape: Description { words: Vec::new(), ..pattern.description.clone() },
        terms,
        pattern: digest,
    }
}
