//! What has been learned of a workspace, as generation needs it.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use precedent_corpus::Language;
use precedent_corpus::case::Expr;
use precedent_corpus::mine::{Description, Pattern, PatternId, Suite};
use precedent_corpus::source::Sources;
use precedent_corpus::workspace::Package;
use precedent_index::{Digest, Match, Target};
use rayon::prelude::*;

use crate::learn::Learned;
use crate::progress::IndexMonitor;
use crate::{Error, Progress, Result, Silent};

/// Threads share it. It does not hold the store's lock between calls.
pub struct Knowledge {
    learned: Learned,
    /// Each file's package's folder.
    owners: BTreeMap<Utf8PathBuf, Utf8PathBuf>,
}

impl Knowledge {
    /// Opens the store, and learns first if it is stale.
    pub fn open(sources: &Sources, progress: &dyn Progress) -> Result<Self> {
        let workspace = sources.workspace;
        let owners =
            workspace.files.iter().map(|file| (file.path.clone(), workspace.packages[file.package].dir.clone()));
        Ok(Self { learned: Learned::if_stale(workspace, Some(sources), progress)?, owners: owners.collect() })
    }

    /// Which embedder made the vectors.
    pub fn embedder(&self) -> String {
        self.learned.catalog.embedder().to_owned()
    }

    /// A package's test and support files, sorted by path. Those that we generated are among them.
    pub fn suites(&self, package: &Package) -> Result<Vec<Suite>> {
        let snapshot = &self.learned.snapshot;
        let files = snapshot.manifest.files.iter();
        let own =
            files.filter(|(path, file)| file.package == package.dir && Language::of(path) == Some(package.language));
        let suite = |summary| {
            let mut suite = snapshot.suite(summary)?;
            suite.examples.retain(|example| !example.case.exprs().any(Expr::inherits));
            Ok(suite)
        };
        own.filter_map(|(_, file)| file.outcome.as_ref().ok()).collect::<Vec<_>>().into_par_iter().map(suite).collect()
    }

    pub fn packs(&self) -> Vec<Digest> {
        self.learned.snapshot.manifest.packs.values().map(|pack| pack.content).collect()
    }

    /// The suites of all packs, as they were in their own workspaces.
    pub fn suites_of_packs(&self, language: Language) -> Result<Vec<Suite>> {
        let snapshot = &self.learned.snapshot;
        let suites = snapshot.manifest.packs.values().flat_map(|pack| &pack.suites).filter(|it| it.0 == language);
        suites.map(|(_, summary)| Ok(snapshot.suite(summary)?)).collect()
    }

    /// For each piece of code in `file`, the `limit` patterns that suit it best, the starter pack's among them.
    pub fn retrieve(
        &self,
        package: &Package,
        file: &Utf8Path,
        code: &[Description],
        limit: usize,
    ) -> Result<Vec<Vec<Pattern>>> {
        let Learned { catalog, yields, .. } = &self.learned;
        let target = Target { package, file, owns: &|path| self.owners.get(path) == Some(&package.dir) };
        let ranked = |found: Match| Ok(catalog.pattern(found.entry)?.clone());
        let matches = catalog.retrieve(&target, code, limit, yields, &IndexMonitor(&Silent))?;
        matches.into_iter().map(|matches| matches.into_iter().map(ranked).collect()).collect()
    }

    /// The pattern whose id begins with `id`, if a test can follow it.
    pub fn pattern(&self, id: &str) -> Result<&Pattern> {
        let entry = crate::patterns::entry_of(&self.learned, id)?;
        if !entry.is_fillable {
            return Err(Error::Input(format!(
                "the pattern {} has no place for other code; `precedent patterns list` shows more",
                entry.id
            )));
        }
        Ok(self.learned.catalog.pattern(entry)?)
    }

    /// Notes which of the patterns that were tried yielded kept tests. It counts from the next `learn-patterns`.
    pub fn record_yield(&self, tried: &[PatternId], kept: &[PatternId]) -> Result<()> {
        Ok(self.learned.store.record_yield(tried, kept, &IndexMonitor(&Silent))?)
    }
}
