//! Narrows a run to some lines: those that the user names, that a report shows uncovered, or that have changed.

mod changes;
mod coverage;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use camino::{Utf8Path, Utf8PathBuf};
use precedent_corpus::syntax::Syntax;
use precedent_corpus::workspace::{File, Workspace};

use crate::{Error, Result};

/// What a run aims at. Where several fields name lines, it aims at those that all of them name.
#[derive(Debug, Clone, Default)]
pub struct Aim {
    /// Counted from 1. The run must be on one source file.
    pub lines: Vec<RangeInclusive<u32>>,
    /// An lcov, Istanbul or coverage.py report, absolute or relative to `cwd`.
    pub coverage: Option<Utf8PathBuf>,
    /// A git revision. Changes count from where it and `HEAD` part, up to the files as they are now.
    pub since: Option<String>,
    /// The id of the one pattern that every test must follow, or the start of it.
    pub pattern: Option<String>,
}

pub type Lines = BTreeSet<u32>;
/// A file with no entry has no line that is aimed at.
pub type LinesByFile = BTreeMap<Utf8PathBuf, Lines>;

impl Aim {
    /// `None` where every line is aimed at.
    pub(super) fn lines_in(
        &self,
        workspace: &Workspace,
        cwd: &Utf8Path,
        files: &[&File],
    ) -> Result<Option<LinesByFile>> {
        let named = (!self.lines.is_empty()).then(|| self.named(workspace, files));
        let uncovered = self.coverage.as_ref().map(|report| coverage::uncovered(workspace, cwd, report, files));
        let changed = self.since.as_ref().map(|revision| changes::since(&workspace.root, revision, files));
        let each: Vec<_> = [named, uncovered, changed].into_iter().flatten().collect::<Result<_>>()?;
        let mut shared = each.into_iter().reduce(|left, right| {
            left.into_iter().filter_map(|(path, lines)| right.get(&path).map(|other| (path, &lines & other))).collect()
        });
        shared.iter_mut().for_each(|files| files.retain(|_, lines| !lines.is_empty()));
        Ok(shared)
    }

    /// Why a file has no line that is aimed at.
    pub(super) fn why_not(&self) -> String {
        let conditions = [
            (!self.lines.is_empty()).then(|| "is among `--lines`".to_owned()),
            self.coverage.as_ref().map(|report| format!("is shown as uncovered in {report}")),
            self.since.as_ref().map(|revision| format!("has changed since {revision}")),
        ];
        format!("none of its lines {}", conditions.into_iter().flatten().collect::<Vec<_>>().join(" and "))
    }

    fn named(&self, workspace: &Workspace, files: &[&File]) -> Result<LinesByFile> {
        let [file] = files else {
            return Err(Error::Input(format!("--lines needs one source file, not {}; name that file", files.len())));
        };
        let last = Syntax::read(&workspace.root, &file.path)?.text.lines().count() as u32;
        if let Some(range) = self.lines.iter().find(|range| range.is_empty() || !(1..=last).contains(range.start())) {
            return Err(Error::Input(format!(
                "--lines {}-{} names no line of {}; give the first and then the last, from 1 to {last}",
                range.start(),
                range.end(),
                file.path,
            )));
        }
        let lines = self.lines.iter().flat_map(|range| *range.start()..=last.min(*range.end()));
        Ok([(file.path.clone(), lines.collect())].into())
    }
}
