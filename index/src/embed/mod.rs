//! Gives each word a vector: the model's where it can be had, or else one hashed from its letters.

mod cache;
mod download;
mod hashed;
mod model;

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

pub use download::locate_model;
use model::ModelWords;
use ndarray::Array2;

use crate::http::Failure;
use crate::{Error, Monitor, Result};

pub const WORD_DIMENSIONS: usize = 96;

/// Quantised, so that a word is the same whether it was just embedded or read from the cache.
type WordVector = [i16; WORD_DIMENSIONS];

/// Threads share it.
pub struct Embedder {
    model: Option<Mutex<ModelWords>>,
}

impl Embedder {
    /// The model, downloaded first if need be. Where it can't be had, hashed words.
    pub fn choose(monitor: &dyn Monitor) -> Result<Self> {
        let Some(cache) = cache_dir() else {
            monitor.warn(
                "there is no cache folder for the embedding model, so hashed words serve; set PRECEDENT_CACHE_DIR",
            );
            return Ok(Self::hashed());
        };
        let files = download::ModelFiles::below(locate_model().unwrap_or(&cache));
        if !files.are_present() {
            if is_offline() {
                return Ok(Self::hashed());
            }
            match files.download(&download::endpoint(), monitor) {
                Ok(()) => {}
                Err(Failure::Interrupted) => return Err(Error::Interrupted),
                Err(Failure::Other(reason)) => {
                    monitor.warn(&format!(
                        "the embedding model could not be downloaded ({reason}), so hashed words serve; \
                         set HF_ENDPOINT to a mirror, or HF_HUB_OFFLINE=1 to stop trying"
                    ));
                    return Ok(Self::hashed());
                }
            }
        }
        Ok(Self { model: Some(Mutex::new(ModelWords::new(files, &cache))) })
    }

    pub fn hashed() -> Self {
        Self { model: None }
    }

    pub fn name(&self) -> &'static str {
        if self.model.is_some() { download::MODEL } else { "hashed-words" }
    }

    /// A row for each word.
    pub(crate) fn embed(&self, words: &[&str], monitor: &dyn Monitor) -> Result<Array2<f32>> {
        let vectors = match &self.model {
            Some(model) => model.lock().unwrap_or_else(PoisonError::into_inner).vectors(words, monitor)?,
            None => words.iter().map(|word| hashed::vector(word)).collect(),
        };
        Ok(Array2::from_shape_fn((words.len(), WORD_DIMENSIONS), |(row, column)| f32::from(vectors[row][column])))
    }
}

/// The folder that holds the model, if it has been downloaded.
pub fn cached_model() -> Option<PathBuf> {
    locate_model().filter(|folder| download::ModelFiles::below(folder).are_present()).map(PathBuf::from)
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// Where Precedent keeps what serves all of a user's workspaces.
pub fn cache_dir() -> Option<PathBuf> {
    let dir = variable("PRECEDENT_CACHE_DIR").map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("precedent")));
    std::path::absolute(dir?).ok()
}

fn is_offline() -> bool {
    variable("HF_HUB_OFFLINE").is_some_and(|value| ["1", "true", "yes", "on"].contains(&value.to_lowercase().as_str()))
}
