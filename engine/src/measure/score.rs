//! The figures that reports give of a module's sites.

use itertools::Itertools;

use crate::instrument::{Site, SiteId, SiteKind};
use crate::report::{Survivor, Tally};

/// The branches that were taken, and the lines with a branch or a function that was not entered.
pub fn branches(sites: &[(SiteId, &Site)], is_reached: impl Fn(SiteId) -> bool) -> (Tally, Vec<u32>) {
    let is_counted = |site: &Site| matches!(site.kind, SiteKind::Branch { counted: true, .. });
    let counted = sites.iter().filter(|(_, site)| is_counted(site)).collect_vec();
    let hit = counted.iter().filter(|(id, _)| is_reached(*id)).count();
    let missed =
        sites.iter().filter(|(id, site)| (is_counted(site) || site.kind == SiteKind::Entry) && !is_reached(*id));
    (Tally { hit, total: counted.len() }, missed.map(|(_, site)| site.line).sorted().dedup().collect())
}

/// The mutants that were killed, and the others by line.
pub fn mutants(sites: &[(SiteId, &Site)], is_killed: impl Fn(SiteId) -> bool) -> (Tally, Vec<Survivor>) {
    let (mut total, mut survivors) = (0, Vec::new());
    for &(id, site) in sites {
        let SiteKind::Mutant { original, replacement } = &site.kind else { continue };
        total += 1;
        if !is_killed(id) {
            survivors.push(Survivor { line: site.line, original: original.clone(), replacement: replacement.clone() });
        }
    }
    survivors.sort_by_key(|survivor| survivor.line);
    (Tally { hit: total - survivors.len(), total }, survivors)
}
