//! The HNSW graph of one language's patterns.

use std::collections::HashMap;

use hnsw_rs::prelude::{AnnT, Distance, Hnsw, HnswIo};
use itertools::Itertools;
use ndarray::{Array2, ArrayView1};
use precedent_corpus::Language;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Entry;
use super::space::DIMENSIONS;
use crate::store::Blobs;
use crate::{Digest, Error, Monitor, Result, digest};

const CONNECTIONS: usize = 16;
const BUILD_BREADTH: usize = 64;
const SEARCH_BREADTH: usize = 192;
/// hnsw_rs dumps no other number of layers.
const LAYERS: usize = 16;

/// hnsw_rs dumps only to files, and these are their names.
const BASE_NAME: &str = "patterns";
const FILE_NAMES: [&str; 2] = ["patterns.hnsw.graph", "patterns.hnsw.data"];

#[derive(Serialize, Deserialize)]
pub struct StoredGraph {
    pub language: Language,
    /// A damaged dump would end the process. These are checksums too, and the store has checked them.
    pub files: [Digest; 2],
    /// The entries at each node. Patterns of one subject share a vector, and equal nodes would crowd out all links.
    nodes: Vec<Vec<usize>>,
}

pub struct Graph {
    hnsw: Hnsw<'static, f32, SquaredDistance>,
    nodes: Vec<Vec<usize>>,
}

/// It orders points as hnsw_rs's own `DistL2` does, but sums in lanes, which the compiler can vectorise.
#[derive(Default)]
struct SquaredDistance;

impl Distance<f32> for SquaredDistance {
    fn eval(&self, left: &[f32], right: &[f32]) -> f32 {
        const LANES: usize = 16;
        const { assert!(DIMENSIONS.is_multiple_of(LANES)) };
        let mut sums = [0.0; LANES];
        for (left, right) in left.as_chunks::<LANES>().0.iter().zip(right.as_chunks::<LANES>().0) {
            sums = std::array::from_fn(|lane| sums[lane] + (left[lane] - right[lane]).powi(2));
        }
        sums.iter().sum()
    }
}

/// A graph for each language, of the patterns that are retrieved by likeness.
pub fn build_all(
    entries: &[Entry],
    vectors: &Array2<f32>,
    blobs: &mut Blobs,
    monitor: &dyn Monitor,
) -> Result<Vec<StoredGraph>> {
    let searched = (0..entries.len()).filter(|&at| entries[at].is_fillable && !entries[at].is_starter).collect_vec();
    monitor.stage("Indexing patterns", Some(searched.len() as u64));
    let languages = searched.iter().map(|&at| entries[at].language).sorted().dedup().collect_vec();
    let built = languages.into_par_iter().map(|language| {
        let members = searched.iter().filter(|&&at| entries[at].language == language).map(|&at| (at, vectors.row(at)));
        StoredGraph::build(language, members, monitor)
    });
    let keep = |(graph, files): (StoredGraph, [Vec<u8>; 2])| {
        files.into_iter().for_each(|file| _ = blobs.put_bytes(file));
        graph
    };
    Ok(built.collect::<Result<Vec<_>>>()?.into_iter().map(keep).collect())
}

impl StoredGraph {
    /// Takes at least one entry, each with its vector. Gives the contents of `files` too.
    fn build<'a>(
        language: Language,
        entries: impl Iterator<Item = (usize, ArrayView1<'a, f32>)>,
        monitor: &dyn Monitor,
    ) -> Result<(Self, [Vec<u8>; 2])> {
        let hnsw = Hnsw::new(CONNECTIONS, 0, LAYERS, BUILD_BREADTH, SquaredDistance);
        let mut nodes: Vec<Vec<usize>> = Vec::new();
        let mut node_of: HashMap<Vec<u32>, usize> = HashMap::new();
        // One at a time: a parallel build differs from run to run.
        for (entry, vector) in entries {
            monitor.check_interrupt()?;
            let node = *node_of.entry(vector.iter().map(|value| value.to_bits()).collect()).or_insert(nodes.len());
            if node == nodes.len() {
                hnsw.insert((&vector.to_vec(), node));
                nodes.push(Vec::new());
            }
            nodes[node].push(entry);
            monitor.advance(1);
        }
        let dir = tempfile::tempdir()?;
        hnsw.file_dump(dir.path(), BASE_NAME)
            .map_err(|error| std::io::Error::other(format!("cannot write in {}: {error}", dir.path().display())))?;
        let [links, vectors] = FILE_NAMES.map(|name| fs_err::read(dir.path().join(name)));
        let files = [links?, vectors?];
        Ok((Self { language, files: files.each_ref().map(|file| digest(file)), nodes }, files))
    }

    pub fn load(&self, blobs: &Blobs) -> Result<Graph> {
        let dir = tempfile::tempdir()?;
        for (name, key) in FILE_NAMES.into_iter().zip(self.files) {
            fs_err::write(dir.path().join(name), blobs.bytes(key)?)?;
        }
        // The graph borrows its loader for a memory map that we don't use. The loader is only two names.
        let loader = Box::leak(Box::new(HnswIo::new(dir.path(), BASE_NAME)));
        Ok(Graph { hnsw: loader.load_hnsw().map_err(Error::store)?, nodes: self.nodes.clone() })
    }
}

impl Graph {
    /// The entries at the `count` nodes nearest to `vector`.
    pub fn nearest(&self, vector: ArrayView1<f32>, count: usize) -> impl Iterator<Item = usize> + use<'_> {
        let count = count.min(self.nodes.len());
        let neighbours = self.hnsw.search(&vector.to_vec(), count, count.max(SEARCH_BREADTH));
        neighbours.into_iter().flat_map(|neighbour| self.nodes[neighbour.d_id].iter().copied())
    }

    /// One entry of each of the `count` nearest nodes, by a scan of them all.
    pub fn exactly_nearest(&self, vectors: &Array2<f32>, vector: ArrayView1<f32>, count: usize) -> Vec<usize> {
        let distance = |at: usize| vectors.row(at).dot(&vectors.row(at)) - 2.0 * vectors.row(at).dot(&vector);
        let scanned = self.nodes.iter().map(|node| (distance(node[0]), node[0]));
        scanned.k_smallest_by(count, |left, right| left.0.total_cmp(&right.0)).map(|(_, at)| at).collect()
    }
}
