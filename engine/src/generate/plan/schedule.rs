//! Decides which modules a run takes, and in which order.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use precedent_corpus::source::Sources;
use rayon::prelude::*;

use super::Target;
use crate::generate::summary::Outcome;
use crate::report::Skipped;
use crate::{Error, Event, Progress, Result, Shard};

/// Weighs the sources alone, so that the parts stay the same while shards write their tests.
pub fn keep_part(sources: &Sources, shard: Shard, targets: &mut Vec<Target>, skipped: &mut Vec<Skipped>) {
    let weights = targets.iter().map(|target| (target.path.as_path(), complexity(sources, target)));
    let part = shard.of_weights(weights.chain(skipped.iter().map(|it| (it.source_file.as_path(), 0))));
    targets.retain(|target| part.contains(&target.path));
    skipped.retain(|skipped| part.contains(&skipped.source_file));
}

/// Modules without tests come first, the most complex ahead, and those that have tests of ours come last. So a run that
/// is cut short has done the most good, and the next goes on from there. The outcomes are in the order of `targets`.
pub fn run(
    sources: &Sources,
    targets: &[Target],
    finish: impl Fn(&Target) -> Result<Outcome> + Sync,
    progress: &dyn Progress,
) -> Vec<Result<Outcome>> {
    let urgency = |(_, target): &(usize, &Target)| {
        (target.own.iter().any(|own| own.has_ours()), !target.own.is_empty(), Reverse(complexity(sources, target)))
    };
    let (done, total) = (AtomicUsize::new(0), targets.len());
    progress.stage("Writing tests", Some(total as u64));
    let outcomes = targets.iter().enumerate().sorted_by_cached_key(urgency).par_bridge().map(|(at, target)| {
        let outcome = finish(target);
        progress.advance(1);
        if !matches!(outcome, Err(Error::Interrupted)) {
            progress.event(&Event::ModuleCompleted {
                source_file: target.path.clone(),
                test_file: outcome.as_ref().ok().and_then(|outcome| Some(outcome.test.as_ref()?.test_file.clone())),
                done: done.fetch_add(1, Ordering::Relaxed) + 1,
                total,
            });
        }
        (at, outcome)
    });
    outcomes.collect::<Vec<_>>().into_iter().sorted_by_key(|(at, _)| *at).map(|(_, outcome)| outcome).collect()
}

/// Cyclomatic, summed over its functions and methods.
fn complexity(sources: &Sources, target: &Target) -> u64 {
    let Ok(module) = sources.module(&target.path) else { return 0 };
    module.callables().map(|(_, function)| u64::from(function.complexity)).sum()
}
