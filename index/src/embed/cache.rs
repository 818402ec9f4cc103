//! The word vectors in the user's cache: a file of checksummed records that only grows.

use std::collections::HashMap;
use std::io::Write;
use std::path::PathBuf;

use xxhash_rust::xxh3::xxh3_64;

use super::{WORD_DIMENSIONS, WordVector};
use crate::files::Lock;
use crate::{Monitor, Result};

/// A record is the word's hash, its vector, and the checksum of both.
const BODY: usize = 8 + 2 * WORD_DIMENSIONS;
const RECORD: usize = BODY + 8;

pub struct WordCache {
    path: PathBuf,
    vectors: HashMap<[u8; 8], WordVector>,
}

impl WordCache {
    /// Needs no lock: a record that is damaged or half written fails its checksum, and counts as missing.
    pub fn read(path: PathBuf) -> Self {
        let bytes = std::fs::read(&path).unwrap_or_default();
        let vectors = bytes.as_chunks::<RECORD>().0.iter().filter_map(|record| decode(record)).collect();
        Self { path, vectors }
    }

    pub fn get(&self, word: &str) -> Option<&WordVector> {
        self.vectors.get(&key(word))
    }

    /// The vectors serve this process even when the file can't be written.
    pub fn add(&mut self, words: &[&str], vectors: &[WordVector], monitor: &dyn Monitor) -> Result<()> {
        let mut records = Vec::with_capacity(words.len() * RECORD);
        for (word, vector) in words.iter().zip(vectors) {
            self.vectors.insert(key(word), *vector);
            let start = records.len();
            records.extend(key(word));
            records.extend(vector.iter().flat_map(|value| value.to_le_bytes()));
            records.extend(xxh3_64(&records[start..]).to_le_bytes());
        }
        self.path.parent().map(fs_err::create_dir_all).transpose()?;
        let _lock = Lock::take(&self.path.with_extension("lock"), monitor)?;
        let mut file = fs_err::OpenOptions::new().create(true).append(true).open(&self.path)?;
        let length = file.metadata()?.len();
        // A writer that was killed may have left part of a record.
        file.set_len(length - length % RECORD as u64)?;
        Ok(file.write_all(&records)?)
    }
}

fn key(word: &str) -> [u8; 8] {
    xxh3_64(word.as_bytes()).to_le_bytes()
}

fn decode(record: &[u8]) -> Option<([u8; 8], WordVector)> {
    let (body, checksum) = record.split_at(BODY);
    let (key, values) = body.split_first_chunk()?;
    (xxh3_64(body).to_le_bytes() == checksum)
        .then(|| (*key, std::array::from_fn(|at| i16::from_le_bytes([values[2 * at], values[2 * at + 1]]))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn damage_and_a_torn_write_lose_only_their_own_words() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("words");
        let vector = |value| [value; WORD_DIMENSIONS];
        WordCache::read(path.clone()).add(&["a", "b", "c"], &[vector(1), vector(-2), vector(3)], &()).unwrap();
        let mut bytes = std::fs::read(&path).unwrap();
        bytes[20] ^= 1;
        bytes.pop();
        std::fs::write(&path, bytes).unwrap();

        WordCache::read(path.clone()).add(&["d"], &[vector(4)], &()).unwrap();

        let cache = WordCache::read(path);
        let firsts = ["a", "b", "c", "d"].map(|word| cache.get(word).map(|vector| vector[0]));
        assert_eq!(firsts, [None, Some(-2), None, Some(4)]);
    }
}
