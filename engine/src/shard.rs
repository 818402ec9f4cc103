//! Splits work between machines that do not talk to each other.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::str::FromStr;

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_64_with_seed;

const MAX_SHARDS: usize = 1024;
/// How far past an even share a part may grow, so that most files can have the part that their path picks.
const SLACK: f64 = 1.05;

/// One of several parts, written `2/4`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    /// From 0.
    index: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/').and_then(|(part, count)| part.parse().ok().zip(count.parse().ok()));
        match numbers {
            Some((part, count)) if (1..=count).contains(&part) && count <= MAX_SHARDS => {
                Ok(Self { index: part - 1, count })
            }
            _ => {
                Err(format!("give a part and the number of parts, such as 2/4; parts count from 1, up to {MAX_SHARDS}"))
            }
        }
    }
}

impl Shard {
    /// This part of the files below `root`, weighed by size.
    pub(crate) fn of_files<'p>(
        self,
        root: &Utf8Path,
        paths: impl Iterator<Item = &'p Utf8Path>,
    ) -> BTreeSet<Utf8PathBuf> {
        self.of_weights(paths.map(|path| (path, root.join(path).metadata().map_or(0, |file| file.len()))))
    }

    /// Each path ranks the parts by a hash, and goes to the first that has room. So a change moves few other paths.
    pub(crate) fn of_weights<'p>(self, paths: impl Iterator<Item = (&'p Utf8Path, u64)>) -> BTreeSet<Utf8PathBuf> {
        let paths = paths.map(|(path, weight)| (Reverse(weight.max(1)), path)).sorted().collect_vec();
        let room = SLACK * paths.iter().map(|(weight, _)| weight.0).sum::<u64>() as f64 / self.count as f64;
        let (mut loads, mut own) = (vec![0; self.count], BTreeSet::new());
        for (Reverse(weight), path) in paths {
            let rank = |part: usize| {
                let overflow = Some(loads[part] + weight).filter(|&load| load as f64 > room);
                (overflow, xxh3_64_with_seed(path.as_str().as_bytes(), part as u64))
            };
            let part = (0..self.count).min_by_key(|&part| rank(part)).unwrap_or_default();
            loads[part] += weight;
            own.extend((part == self.index).then(|| path.to_owned()));
        }
        own
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    type Files = Vec<(Utf8PathBuf, u64)>;

    fn parts(files: &Files) -> Vec<BTreeSet<Utf8PathBuf>> {
        let weighed = || files.iter().map(|(path, weight)| (path.as_path(), *weight));
        (0..4).map(|index| Shard { index, count: 4 }.of_weights(weighed())).collect()
    }

    #[test]
    fn parts_are_whole_balanced_and_stable() {
        for seed in 0..20 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let mut files: Files = (0..200).map(|n| (format!("{seed}/{n}.ts").into(), rng.u64(1..30).pow(2))).collect();
            let before = parts(&files);
            assert!(before.iter().flatten().sorted().eq(files.iter().map(|(path, _)| path).sorted()));
            let load = |part: &BTreeSet<_>| files.iter().filter(|it| part.contains(&it.0)).map(|it| it.1).sum::<u64>();
            let total: u64 = before.iter().map(load).sum();
            assert!(before.iter().all(|part| load(part) * 400 <= total * 106), "seed {seed}");

            files.push(("new.ts".into(), 400));
            files.reverse();
            let moved: usize = before.iter().zip(parts(&files)).map(|(old, new)| old.difference(&new).count()).sum();
            assert!(moved <= 30, "seed {seed}: {moved} moved");
        }
    }

    #[test]
    fn only_a_part_that_exists_parses() {
        assert_eq!("4/4".parse(), Ok(Shard { index: 3, count: 4 }));
        assert!(
            ["0/4", "5/4", "1/0", "2", "-1/2", "1/2/3", "1/9999"].iter().all(|text| text.parse::<Shard>().is_err())
        );
    }
}
