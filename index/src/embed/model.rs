//! Word vectors from the model, which is loaded only when the cache lacks a word.

use std::path::Path;

use candle_core::{DType, Device};
use fastembed::BertTextEmbedding;
use itertools::Itertools;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::cache::WordCache;
use super::download::{MODEL, ModelFiles};
use super::{WORD_DIMENSIONS, WordVector};
use crate::{Error, Monitor, Result};

/// Change its number with anything that changes a word's vector.
const CACHE_FILE: &str = "all-MiniLM-L6-v2.1.words";

/// Rounding depends on a batch's shape, so every batch is filled up to the same rows and tokens.
const BATCH: usize = 32;
const TOKENS: usize = 6;
const FILLER: &str = "a a a a a a";

/// Words reach the cache in rounds, so that an interrupted run keeps most of its work.
const ROUND: usize = 16 * (BATCH - 1);

pub struct ModelWords {
    files: ModelFiles,
    cache_dir: Box<Path>,
    cache: Option<WordCache>,
    model: Option<BertTextEmbedding>,
}

impl ModelWords {
    pub fn new(files: ModelFiles, cache_dir: &Path) -> Self {
        Self { files, cache_dir: cache_dir.into(), cache: None, model: None }
    }

    pub fn vectors(&mut self, words: &[&str], monitor: &dyn Monitor) -> Result<Vec<WordVector>> {
        let cache = self.cache.get_or_insert_with(|| WordCache::read(self.cache_dir.join(CACHE_FILE)));
        let missing = words.iter().copied().filter(|word| cache.get(word).is_none()).unique().collect_vec();
        if !missing.is_empty() {
            monitor.stage("Embedding words", Some(missing.len() as u64));
            let (files, model) = (&self.files, &mut self.model);
            on_own_threads(|| {
                let model = match model {
                    Some(model) => model,
                    None => model.insert(load(files)?),
                };
                embed_into(cache, model, &missing, monitor)
            })?;
        }
        Ok(words.iter().filter_map(|word| cache.get(word).copied()).collect())
    }
}

/// The caller holds a mutex. On the shared pool, the model would wait for workers that wait for that mutex.
fn on_own_threads(work: impl FnOnce() -> Result<()> + Send) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().build().map_err(failure)?;
    std::thread::scope(|scope| scope.spawn(|| pool.install(work)).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn load(files: &ModelFiles) -> Result<BertTextEmbedding> {
    files.verify()?;
    let model = BertTextEmbedding::from_hf(MODEL, &Device::Cpu, DType::F32, TOKENS).map_err(failure)?;
    Ok(model.with_batch_size(BATCH))
}

fn embed_into(cache: &mut WordCache, model: &BertTextEmbedding, words: &[&str], monitor: &dyn Monitor) -> Result<()> {
    let mut unsaved = None;
    for round in words.chunks(ROUND) {
        let batches = round.par_chunks(BATCH - 1).map(|batch| {
            monitor.check_interrupt()?;
            let texts = batch.iter().copied().pad_using(BATCH, |_| FILLER).collect_vec();
            let embedded = model.embed(&texts).map_err(failure)?;
            monitor.advance(batch.len() as u64);
            Ok(embedded[..batch.len()].iter().map(|full| reduce(full)).collect_vec())
        });
        unsaved = cache.add(round, &batches.collect::<Result<Vec<_>>>()?.concat(), monitor).err().or(unsaved);
    }
    monitor.check_interrupt()?;
    if let Some(error) = unsaved {
        monitor.warn(&format!("word vectors will not be kept for the next run: {error}"));
    }
    Ok(())
}

/// A fixed random projection: each of the model's dimensions is added to one of ours, with a sign of its own.
fn reduce(full: &[f32]) -> WordVector {
    let mut sums = [0.0; WORD_DIMENSIONS];
    for (at, value) in full.iter().enumerate() {
        let is_flipped = xxh3_64(&(at as u64).to_le_bytes()) & 1 == 1;
        sums[at % WORD_DIMENSIONS] += if is_flipped { -value } else { *value };
    }
    sums.map(|sum: f32| (sum * 8192.0).round() as i16)
}

fn failure(error: impl std::fmt::Display) -> Error {
    Error::Model(error.to_string())
}
