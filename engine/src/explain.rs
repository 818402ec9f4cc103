//! Sets a run's results beside the sources and the team's tests, for reports.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use precedent_corpus::mine::Place;
use precedent_corpus::syntax::{Syntax, line_of, walk};

use crate::instrument::{Patch, SiteKind, instrument};
use crate::learn::{Learned, Scope};
use crate::patterns::{details, entry_of};
use crate::{GateResult, GenerateOptions, GenerateReport, PatternDetails, Progress, Reach, Result};

/// A report set beside the sources and the tests of the team.
#[derive(Debug, Clone, Default)]
pub struct Explanation {
    /// Each module that was measured.
    pub modules: Vec<ModuleMap>,
    /// Those behind the kept tests, by id.
    pub patterns: BTreeMap<String, Lesson>,
    /// How many patterns occur in each package, most first.
    pub packages: Vec<(String, usize)>,
}

/// A pattern, with the first of the team's tests that follows it.
#[derive(Debug, Clone)]
pub struct Lesson {
    pub pattern: PatternDetails,
    pub example: Option<(Place, String)>,
}

/// The source of a module, with what its tests reach.
#[derive(Debug, Clone)]
pub struct ModuleMap {
    pub source_file: Utf8PathBuf,
    pub text: String,
    /// By line.
    pub marks: Vec<Mark>,
}

/// A place that a test may reach.
#[derive(Debug, Clone)]
pub struct Mark {
    pub line: u32,
    pub kind: MarkKind,
    pub reach: Reach,
}

/// What a [`Mark`] stands for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum MarkKind {
    Function,
    Branch,
    Mutant { patch: Patch, is_caught: bool },
}

/// Explains a report that [`generate_tests`](crate::generate_tests) has just given for these options.
pub fn explain(options: &GenerateOptions, report: &GenerateReport, progress: &dyn Progress) -> Result<Explanation> {
    let (workspace, _) = Scope::discover(&options.cwd, &options.paths)?;
    let of_new = report.tests.iter().map(|test| (&test.source_file, &test.quality_gate_result));
    let measured =
        of_new.chain(report.unchanged.iter().map(|module| (&module.source_file, &module.quality_gate_result)));
    let modules = measured.sorted_by_key(|(file, _)| *file).map(|(file, gate)| map(&workspace.root, file, gate));
    let learned = Learned::if_stale(&workspace, None, progress)?;
    let lesson = |id: &String| {
        let pattern = details(&learned, entry_of(&learned, id)?, None)?;
        let place = pattern.places.first().filter(|_| !pattern.starter && pattern.pack.is_none());
        let example = place.and_then(|place| Some((place.clone(), test_at(&workspace.root, place)?)));
        Result::Ok((id.clone(), Lesson { pattern, example }))
    };
    let own = learned.catalog.entries().iter().filter(|entry| entry.is_own());
    let counts = own.flat_map(|entry| entry.packages.iter().map(|dir| (dir, entry.language))).counts();
    let count = |package: &precedent_corpus::workspace::Package| {
        Some((package.name.clone(), *counts.get(&(&package.dir, package.language))?))
    };
    Ok(Explanation {
        modules: modules.try_collect()?,
        patterns: report.patterns_used.iter().map(lesson).collect::<Result<_>>()?,
        packages: workspace.packages.iter().filter_map(count).sorted_by_key(|(_, count)| usize::MAX - count).collect(),
    })
}

fn map(root: &Utf8Path, file: &Utf8Path, gate: &GateResult) -> Result<ModuleMap> {
    let syntax = Syntax::read(root, file)?;
    let mut instrumented = instrument(&syntax);
    let marks = gate.sites.iter().filter_map(|&(id, reach, is_caught)| {
        let site = instrumented.sites.get(id as usize)?;
        let kind = match site.kind {
            SiteKind::Entry => MarkKind::Function,
            SiteKind::Branch { counted: true, .. } => MarkKind::Branch,
            SiteKind::Mutant { .. } => MarkKind::Mutant { patch: instrumented.patches.remove(&id)?, is_caught },
            _ => return None,
        };
        Some(Mark { line: site.line, kind, reach })
    });
    Ok(ModuleMap {
        source_file: file.into(),
        marks: marks.sorted_by_key(|mark| mark.line).collect(),
        text: syntax.text,
    })
}

/// The whole lines of the outermost statement that begins there.
fn test_at(root: &Utf8Path, place: &Place) -> Option<String> {
    let (syntax, mut found) = (Syntax::read(root, &place.file).ok()?, None);
    walk(syntax.root(), |node| {
        let is_statement = node.kind().ends_with("_statement") || node.kind().ends_with("_definition");
        found = found.or((is_statement && line_of(node) == place.line).then_some(node));
        found.is_none() && node.end_position().row as u32 + 1 >= place.line
    });
    let (node, margin) = found.map(|node| (node, " ".repeat(node.start_position().column)))?;
    Some(syntax.text_of(node).lines().map(|line| line.strip_prefix(&margin).unwrap_or(line)).join("\n"))
}

impl ModuleMap {
    /// For each line with a mark, the earliest tests that reach any part of it.
    pub fn lines(&self) -> BTreeMap<u32, Reach> {
        self.marks.iter().map(|mark| (mark.line, mark.reach)).into_grouping_map().max().into_iter().collect()
    }
}
