//! How many of a pattern's 10 nearest neighbours the HNSW graph finds, beside an exact scan.
//!
//! Usage: `cargo bench --workspace --bench recall -- FOLDER`. It learns the workspace there.

use anyhow::{Context, Result};
use camino::Utf8PathBuf;
use precedent_engine::{LearnOptions, Silent, learn_patterns};
use precedent_index::{Catalog, Embedder, Store};

const NEIGHBOURS: usize = 10;
const QUERIES: usize = 1000;

fn main() -> Result<()> {
    precedent_index::locate_model();
    let root = std::env::args().skip(1).find(|argument| argument != "--bench").map(Utf8PathBuf::from);
    let root = root.context("name the root of a workspace, as an absolute path")?;
    learn_patterns(&LearnOptions { cwd: root.clone(), ..LearnOptions::default() }, &Silent)?;
    let catalog = Catalog::of(&mut Store::at(&root).load(&())?, Embedder::choose(&())?, true, &())?;
    let patterns = catalog.entries().len();
    let recall = catalog.recall(NEIGHBOURS, patterns.div_ceil(QUERIES))?;
    println!("recall@{NEIGHBOURS} {recall:.3} among {patterns} patterns, embedded by {}", catalog.embedder());
    Ok(())
}
