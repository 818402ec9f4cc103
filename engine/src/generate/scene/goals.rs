//! Which of a module's sites a run answers for: those that it aims at, less those that the module's own tests have.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use precedent_corpus::syntax::{Syntax, children, is_docstring, line_of, walk};
use tree_sitter::Node;

use crate::generate::draft::Origin;
use crate::generate::plan::aim::Lines;
use crate::instrument::{Site, SiteId, SiteKind};
use crate::measure::Measurement;

/// A site is met when a test reaches it, and a mutant when a test catches it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Open,
    /// The search still looks for it, so that it repeats the run that wrote those tests, and finds nothing new.
    MetByOurs,
    MetByTheirs,
    NotAimedAt,
}

pub struct Goals {
    standings: Vec<Standing>,
    /// Those on given lines. To reach one that no test runs is a goal, even if none is caught.
    aimed_mutants: BTreeSet<SiteId>,
    /// What the module's own tests reach.
    run: BTreeSet<SiteId>,
    /// The one pattern that every test must follow.
    pattern: Option<String>,
}

impl Goals {
    pub fn new(syntax: &Syntax, sites: &[Site], lines: Option<&Lines>, pattern: Option<String>) -> Self {
        let Some(lines) = lines else {
            return Self {
                standings: vec![Standing::Open; sites.len()],
                aimed_mutants: BTreeSet::new(),
                run: BTreeSet::new(),
                pattern,
            };
        };
        let aimed = sites_for(syntax, sites, lines);
        let standing = |site| if aimed.contains(&site) { Standing::Open } else { Standing::NotAimedAt };
        let aimed_mutants = aimed.iter().copied().filter(|&site| sites[site as usize].is_mutant()).collect();
        Self {
            standings: (0..sites.len() as SiteId).map(standing).collect(),
            aimed_mutants,
            run: BTreeSet::new(),
            pattern,
        }
    }

    /// Takes off what existing tests reach and catch.
    pub fn count(&mut self, sites: &[Site], measured: &Measurement, standing: Standing) {
        let reached =
            measured.reached.iter().filter(|&&site| sites.get(site as usize).is_some_and(|site| !site.is_mutant()));
        for &site in reached.chain(&measured.killed) {
            self.standings[site as usize] = standing.max(self.standings[site as usize]);
        }
        self.run.extend(&measured.reached);
    }

    /// Whether a new test could add anything.
    pub fn has_open(&self, sites: &[Site]) -> bool {
        let counts =
            |site: &Site| !matches!(site.kind, SiteKind::Branch { counted: false, .. } | SiteKind::Boundary { .. });
        (0..).zip(sites).any(|(id, site)| !site.at_import && counts(site) && self.is_open(id))
    }

    pub fn is_met(&self, site: SiteId) -> bool {
        matches!(self.standings[site as usize], Standing::MetByOurs | Standing::MetByTheirs)
    }

    pub fn is_aimed_at(&self, site: SiteId) -> bool {
        self.standings[site as usize] != Standing::NotAimedAt
    }

    /// Whether the search looks for it.
    pub fn is_sought(&self, site: SiteId) -> bool {
        self.standings[site as usize] <= Standing::MetByOurs
    }

    /// Whether it is worth a new test.
    pub fn is_open(&self, site: SiteId) -> bool {
        self.standings[site as usize] == Standing::Open
    }

    pub fn is_unrun(&self, site: SiteId) -> bool {
        self.aimed_mutants.contains(&site) && !self.was_run(site)
    }

    pub fn was_run(&self, site: SiteId) -> bool {
        self.run.contains(&site)
    }

    /// Whether a draft of this origin may become a test.
    pub fn allows(&self, origin: &Origin) -> bool {
        self.pattern.as_ref().is_none_or(|wanted| matches!(origin, Origin::Pattern { id, .. } if **id == **wanted))
    }

    /// The sites that the search tries to reach. In a part of the module, a line with only mutants has one of them.
    pub fn destinations(&self, sites: &[Site]) -> Vec<SiteId> {
        let is_whole = self.standings.iter().all(|standing| *standing <= Standing::MetByOurs);
        let mut destinations = Vec::new();
        for on_line in by_line(sites).into_values().filter(|on_line| on_line.iter().any(|&site| self.is_sought(site))) {
            let (mutants, others): (Vec<_>, Vec<_>) =
                on_line.iter().partition(|&&site| sites[site as usize].is_mutant());
            destinations.extend(mutants.first().filter(|_| others.is_empty() && !is_whole));
            destinations.extend(others);
        }
        destinations
    }
}

/// Without those that run at import.
fn by_line(sites: &[Site]) -> BTreeMap<u32, Vec<SiteId>> {
    let mut lines = BTreeMap::<_, Vec<_>>::new();
    (0..)
        .zip(sites)
        .filter(|(_, site)| !site.at_import)
        .for_each(|(id, site)| lines.entry(site.line).or_default().push(id));
    lines
}

/// The sites on the lines. Code on a line without any, such as `continue`, has those of what stands around it.
fn sites_for(syntax: &Syntax, sites: &[Site], lines: &Lines) -> BTreeSet<SiteId> {
    let by_line = by_line(sites);
    let mut aimed: BTreeSet<_> = lines.iter().filter_map(|line| by_line.get(line)).flatten().copied().collect();
    let rows = |node: Node| -> RangeInclusive<u32> { line_of(node)..=node.end_position().row as u32 + 1 };
    walk(syntax.root(), |node| {
        if node.is_extra() || is_docstring(node) || lines.range(rows(node)).next().is_none() {
            return false;
        }
        if node.is_named() && children(node).is_empty() && !by_line.contains_key(&line_of(node)) {
            let around = std::iter::successors(node.parent(), Node::parent).filter(|outer| outer.parent().is_some());
            // A Python block begins with its first statement, which is only a neighbour.
            let mut around = around.filter(|outer| outer.kind() != "block");
            let outer = around.find_map(|outer| by_line.get(&line_of(outer))).map_or(&[][..], Vec::as_slice);
            let has_ways = outer.iter().any(|&site| !sites[site as usize].is_mutant());
            aimed.extend(outer.iter().filter(|&&site| !has_ways || !sites[site as usize].is_mutant()));
        }
        true
    });
    aimed
}
