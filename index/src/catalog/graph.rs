//! The HNSW graph of one language's patterns.

use std::collections::HashMap;

use hnsw_rs::prelude::{AnnT, DistL2, Hnsw, HnswIo};
use precedent_corpus::Language;
use serde::{Deserialize, Serialize};

use super::space::Point;
use crate::store::Blobs;
use crate::{Digest, Error, Monitor, Result};

const CONNECTIONS: usize = 16;
const BUILD_BREADTH: usize = 64;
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
    hnsw: Hnsw<'static, f32, DistL2>,
    nodes: Vec<Vec<usize>>,
}

impl StoredGraph {
    /// Takes at least one entry, each with its point.
    pub fn build<'a>(
        language: Language,
        entries: impl Iterator<Item = (usize, &'a Point)>,
        blobs: &mut Blobs,
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        let hnsw = Hnsw::new(CONNECTIONS, 0, LAYERS, BUILD_BREADTH, DistL2);
        let mut nodes: Vec<Vec<usize>> = Vec::new();
        let mut node_of: HashMap<Vec<u32>, usize> = HashMap::new();
        // One at a time: a parallel build differs from run to run.
        for (entry, point) in entries {
            monitor.check_interrupt()?;
            let node =
                *node_of.entry(point.vector.iter().map(|value| value.to_bits()).collect()).or_insert(nodes.len());
            if node == nodes.len() {
                hnsw.insert((&point.vector.to_vec(), node));
                nodes.push(Vec::new());
            }
            nodes[node].push(entry);
            monitor.advance(1);
        }
        let dir = tempfile::tempdir()?;
        hnsw.file_dump(dir.path(), BASE_NAME)
            .map_err(|error| std::io::Error::other(format!("cannot write in {}: {error}", dir.path().display())))?;
        let [links, vectors] = FILE_NAMES.map(|name| fs_err::read(dir.path().join(name)));
        Ok(Self { language, files: [blobs.put_bytes(links?), blobs.put_bytes(vectors?)], nodes })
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
    /// The entries at the `count` nodes nearest to `point`.
    pub fn nearest(&self, point: &Point, count: usize) -> impl Iterator<Item = usize> {
        let count = count.min(self.nodes.len());
        let neighbours = self.hnsw.search(&point.vector.to_vec(), count, count);
        neighbours.into_iter().flat_map(|neighbour| self.nodes[neighbour.d_id].iter().copied())
    }
}
