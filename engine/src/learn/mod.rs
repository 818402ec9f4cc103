//! Learning: brings the store up to date with the workspace's tests.

mod freshness;
mod mining;
mod report;
mod scope;

use camino::Utf8PathBuf;
use precedent_corpus::mine::Depth;
use precedent_corpus::source::Sources;
use precedent_corpus::workspace::Workspace;
use precedent_index::{Catalog, Embedder, Snapshot, Store, Yields};
pub use report::{LearnReport, PatternSummary, Unmined};
pub(crate) use report::{prominence, rounded};
pub(crate) use scope::{Scope, named_packages};

use crate::progress::IndexMonitor;
use crate::{Progress, Result, Shard};

/// What [`learn_patterns`] is asked to mine.
#[derive(Debug, Clone, Default)]
pub struct LearnOptions {
    /// The folder that the user stands in, absolute.
    pub cwd: Utf8PathBuf,
    /// Test files or folders of one workspace, absolute or relative to `cwd`. None means `cwd`.
    pub paths: Vec<Utf8PathBuf>,
    pub depth: Depth,
    /// Mine only this part of the test files.
    pub shard: Option<Shard>,
}

/// Mines the test suites below `options.paths` into the workspace's store, and reports on them.
///
/// Only files that changed since the last call are mined. One that does not parse is named in the report, and the
/// others go on. What earlier runs of [`generate_tests`](crate::generate_tests) found of each pattern's yield starts to
/// count in the ranking. Emits [`Event::PatternsLearned`](crate::Event::PatternsLearned).
///
/// # Errors
///
/// `Error::Input`, before anything is written, for a missing path or a broken config. `Error::Environment` if the store
/// can't be written.
///
/// # Examples
///
/// ```
/// # let project = precedent_tests::Project::for_rustdoc();
/// # let cwd = project.root().to_owned();
/// use precedent_engine::{LearnOptions, Silent, learn_patterns, search_patterns};
///
/// let report = learn_patterns(&LearnOptions { cwd: cwd.clone(), ..Default::default() }, &Silent)?;
/// assert_eq!(report.tests, 1);
///
/// let found = search_patterns(&cwd, "tax", 5, &Silent)?;
/// assert!(!found.patterns.is_empty());
/// # Ok::<(), precedent_engine::Error>(())
/// ```
pub fn learn_patterns(options: &LearnOptions, progress: &dyn Progress) -> Result<LearnReport> {
    let (workspace, scope) = Scope::discover(&options.cwd, &options.paths)?;
    let scope = scope.with_shard(&workspace, options.shard);
    let mut learned = Learned::update(&workspace, None, &scope, Some(options.depth), progress)?;
    // A pattern outside the scope may be missing only because it has not been mined yet.
    let exists = |id: &str| !scope.is_everything() || learned.catalog.entry(id).is_some();
    learned.store.count_yields(exists, &IndexMonitor(progress))?;
    learned.yields = learned.store.yields();
    let report = LearnReport::of(&learned, &scope);
    progress.event(&report.event());
    Ok(report)
}

/// A store, and what it held when it was last brought up to date.
pub(crate) struct Learned {
    pub store: Store,
    pub snapshot: Snapshot,
    pub catalog: Catalog,
    pub yields: Yields,
    /// How many files had to be mined.
    files_mined: usize,
}

impl Learned {
    /// The whole workspace, for a job that did not ask to learn. One that will retrieve patterns lends its `sources`.
    pub fn if_stale(workspace: &Workspace, sources: Option<&Sources>, progress: &dyn Progress) -> Result<Self> {
        let scope = Scope::everything();
        let learned = Self::update(workspace, sources, &scope, sources.map(|_| Depth::Deep), progress)?;
        if learned.files_mined > 0 {
            let report = LearnReport::of(&learned, &scope);
            let unreadable = report.skipped.iter().filter(|unmined| unmined.line.is_none()).count();
            if unreadable > 0 {
                progress.warn(&format!(
                    "{unreadable} of the test files taught nothing; `precedent learn-patterns` says why"
                ));
            }
            progress.event(&report.event());
        }
        Ok(learned)
    }

    /// With no `depth`, that of the last learn. With no `sources`, their analysis is freed as soon as mining ends.
    pub fn update(
        workspace: &Workspace,
        sources: Option<&Sources>,
        scope: &Scope,
        depth: Option<Depth>,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let monitor = IndexMonitor(progress);
        let store = Store::open(&workspace.root, &monitor)?;
        let _turn = store.take_turn(&monitor)?;
        let mut snapshot = store.load(&monitor)?;
        let before = snapshot.manifest.clone();
        crate::pack::update(&mut snapshot, workspace, progress)?;
        let mut mine =
            |sources: &Sources| mining::update(&mut snapshot, sources, scope, depth.unwrap_or(before.depth), progress);
        let files_mined = match sources {
            Some(sources) => mine(sources),
            None => mine(&Sources::new(workspace)),
        }?;
        let catalog = Catalog::of(&mut snapshot, Embedder::choose(&monitor)?, sources.is_some(), &monitor)?;
        crate::sandbox::check_interrupt()?;
        if snapshot.manifest != before {
            progress.stage("Saving patterns", None);
            store.save(&snapshot, &monitor)?;
        }
        Ok(Self { yields: store.yields(), store, snapshot, catalog, files_mined })
    }
}
