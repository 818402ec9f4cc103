//! Mines the files that the store lacks, and forgets those that are stale or gone.

use itertools::Itertools;
use precedent_corpus::mine::{self, Depth};
use precedent_corpus::source::Sources;
use precedent_corpus::workspace::{File, Role};
use precedent_index::{EncodedSuite, MinedFile, Snapshot};
use rayon::prelude::*;

use super::Scope;
use super::freshness::Freshness;
use crate::sandbox::check_interrupt;
use crate::{Progress, Result};

/// An interrupt is noticed between rounds, and only one round's suites are in memory unencoded.
const FILES_A_THREAD_A_ROUND: usize = 16;

/// Returns how many files it mined. Outside `scope`, it keeps what is still fresh and mines nothing.
pub fn update(
    snapshot: &mut Snapshot,
    sources: &Sources,
    scope: &Scope,
    depth: Depth,
    progress: &dyn Progress,
) -> Result<usize> {
    let workspace = sources.workspace;
    let manifest = &mut snapshot.manifest;
    let mut freshness = Freshness::new(workspace, manifest);
    let mut known = std::mem::take(&mut manifest.files);
    let mut stale: Vec<&File> = Vec::new();
    for file in workspace.files.iter().filter(|file| matches!(file.role, Role::Test | Role::Support)) {
        check_interrupt()?;
        let is_wanted = scope.contains(&file.path);
        match known.remove(&file.path) {
            Some(mined) if (mined.depth == depth || !is_wanted) && freshness.holds(&mined) => {
                manifest.files.insert(file.path.clone(), mined);
            }
            _ if is_wanted => stale.push(file),
            _ => {}
        }
    }
    manifest.depth = depth;

    progress.stage("Mining tests", Some(stale.len() as u64));
    for round in stale.chunks(FILES_A_THREAD_A_ROUND * rayon::current_num_threads()) {
        check_interrupt()?;
        // Hashed before it is mined, a file that is saved meanwhile is stale at the next run, and not wrong for good.
        round.iter().for_each(|file| _ = freshness.input(&file.path));
        let paths = round.iter().map(|file| file.path.as_path()).collect_vec();
        let outcomes = mine::suites(sources, &paths, depth, &|| progress.advance(1));
        let encoded = round.par_iter().zip(outcomes).map(|(file, outcome)| {
            Ok(match workspace.packages[file.package].broken.clone().map_or(outcome, Err) {
                Ok(mut suite) => (std::mem::take(&mut suite.read), Ok(EncodedSuite::of(suite)?)),
                Err(error) => (Vec::new(), Err(error.to_string())),
            })
        });
        for (file, (read, outcome)) in round.iter().zip(encoded.collect::<Result<Vec<_>>>()?) {
            let mined = MinedFile {
                package: workspace.packages[file.package].dir.clone(),
                depth,
                inputs: std::iter::once(&file.path).chain(&read).map(|path| freshness.input(path)).collect(),
                outcome: outcome.map(|suite| snapshot.add_suite(suite)),
            };
            snapshot.manifest.files.insert(file.path.clone(), mined);
        }
    }
    freshness.finish(&mut snapshot.manifest);
    Ok(stale.len())
}
