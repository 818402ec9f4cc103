//! Packs: what a workspace has learned, as one text file that others can use.

mod active;
mod convert;
mod format;
mod layout;
mod scrub;
mod source;

use active::Active;
pub(crate) use active::{problems, update};
use camino::{Utf8Path, Utf8PathBuf};
use format::Pack;
use itertools::Itertools;
use precedent_corpus::mine::Depth;
use precedent_index::Store;
use rayon::prelude::*;
use serde::Serialize;
use source::Source;

use crate::learn::{Learned, Scope, named_packages};
use crate::progress::IndexMonitor;
use crate::{Error, Progress, Result, Shard};

/// What [`export_pack`] puts in a pack.
#[derive(Debug, Clone, Default)]
pub struct ExportOptions {
    /// The folder that the user stands in, absolute.
    pub cwd: Utf8PathBuf,
    /// Absolute, or relative to `cwd`.
    pub file: Utf8PathBuf,
    /// Names or folders. None means all.
    pub packages: Vec<String>,
    pub min_examples: usize,
    pub shard: Option<Shard>,
}

/// What a pack holds.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PackSummary {
    pub name: String,
    /// The file that was written, or where the pack is from. `None` in a list, for one that was added.
    pub source: Option<String>,
    pub patterns: usize,
    pub recipes: usize,
    pub packages: Vec<String>,
    /// It took the place of an added pack of its name.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub replaced: bool,
    /// In a list, why it cannot be used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// The packs in use.
#[derive(Debug, Clone, Serialize)]
pub struct PackList {
    pub packs: Vec<PackSummary>,
}

impl PackSummary {
    fn of(pack: &Pack, name: String, source: Option<String>) -> Self {
        Self {
            name,
            source,
            patterns: pack.patterns.len(),
            recipes: pack.files.iter().map(|file| file.recipes.len()).sum(),
            packages: pack.files.iter().map(|file| &file.package).sorted().dedup().cloned().collect(),
            ..Self::default()
        }
    }
}

/// Writes what the workspace's own tests teach to a file. It learns first if the store is stale.
///
/// ```
/// # let project = precedent_tests::Project::for_rustdoc();
/// # let cwd = project.root().to_owned();
/// use precedent_engine::{ExportOptions, Silent, export_pack};
///
/// let options = ExportOptions { cwd, file: "team.json".into(), ..Default::default() };
/// assert_eq!(export_pack(&options, &Silent)?.patterns, 1);
/// # Ok::<(), precedent_engine::Error>(())
/// ```
pub fn export_pack(options: &ExportOptions, progress: &dyn Progress) -> Result<PackSummary> {
    let (workspace, _) = Scope::discover(&options.cwd, &[])?;
    let packages = named_packages(&workspace, &options.packages)?;
    check_destination(&options.cwd, &options.file)?;
    let scope = Scope::everything().with_shard(&workspace, options.shard);
    let Learned { snapshot, .. } = Learned::update(&workspace, None, &scope, Some(Depth::Deep), progress)?;
    progress.stage("Writing the pack", None);
    let files = snapshot.manifest.files.iter().filter(|(path, _)| scope.contains(path)).filter_map(|(path, mined)| {
        let package = workspace.package_of(path).filter(|own| packages.iter().any(|it| std::ptr::eq(*it, *own)))?;
        Some((package, mined.outcome.as_ref().ok().filter(|summary| !summary.is_generated)?))
    });
    let parts = files.collect_vec().into_par_iter().map(|(package, summary)| {
        crate::sandbox::check_interrupt()?;
        // With no name of its own, a root package has that of the folder into which it was cloned.
        let is_unnamed = package.dir == "" && workspace.root.file_name() == Some(&package.name);
        let name = if is_unnamed { "." } else { &package.name };
        Ok(convert::part_of(snapshot.suite(summary)?, name, &workspace.root))
    });
    let pack = Pack::of(parts.collect::<Result<Vec<_>>>()?, options.min_examples);
    if pack.patterns.is_empty() && options.shard.is_none() {
        progress.warn("no pattern was found, so the pack holds none");
    }
    write(&pack, &options.cwd, &options.file)
}

/// Joins packs into `file`. Where two hold the same test file of the same package, the later one's stays.
pub fn merge_packs(
    cwd: &Utf8Path,
    sources: &[String],
    file: &Utf8Path,
    min_examples: usize,
    progress: &dyn Progress,
) -> Result<PackSummary> {
    check_destination(cwd, file)?;
    let mut parts = Vec::new();
    for source in sources.iter().map(|source| Source(source)) {
        crate::sandbox::check_interrupt()?;
        parts.extend(source.parse(&source.read(None, cwd, progress)?)?.parts());
    }
    write(&Pack::of(parts, min_examples), cwd, file)
}

/// Copies a pack into the store of the workspace around `cwd`. One that is not sound changes nothing.
pub fn add_pack(cwd: &Utf8Path, source: &str, name: Option<&str>, progress: &dyn Progress) -> Result<PackSummary> {
    let (workspace, _) = Scope::discover(cwd, &[])?;
    let source = Source(source);
    let name = name.map_or_else(|| source.name(), String::from);
    if !source::is_name(&name) {
        return Err(Error::Input(format!("{name:?} cannot name a pack; use letters, digits, `-`, `_` and `.`")));
    }
    let bytes = source.read(Some(&workspace), cwd, progress)?;
    let summary = PackSummary::of(&source.parse(&bytes)?, name, Some(source.shown()));
    let monitor = IndexMonitor(progress);
    let store = Store::open(&workspace.root, &monitor)?;
    let replaced = store.added_packs().contains(&summary.name);
    store.keep_pack(&store.added_pack(&summary.name), &bytes, &monitor)?;
    Ok(PackSummary { replaced, ..summary })
}

/// The added packs, then those of `precedent.toml`. One that cannot be read is listed with its error.
pub fn list_packs(cwd: &Utf8Path, progress: &dyn Progress) -> Result<PackList> {
    let (workspace, _) = Scope::discover(cwd, &[])?;
    let summary = |active: Active| {
        let source = active.configured.as_deref().map(|source| Source(source).shown());
        match active.load(&workspace, progress) {
            Ok(pack) => Ok(PackSummary::of(&pack, active.name, source)),
            Err(Error::Input(error)) => {
                Ok(PackSummary { name: active.name, source, error: Some(error), ..PackSummary::default() })
            }
            Err(error) => Err(error),
        }
    };
    Ok(PackList { packs: Active::all(&workspace)?.into_iter().map(summary).try_collect()? })
}

/// Removes a pack that was added.
pub fn remove_pack(cwd: &Utf8Path, name: &str) -> Result<()> {
    let (workspace, _) = Scope::discover(cwd, &[])?;
    match Active::all(&workspace)?.iter().find(|pack| pack.name == name).map(|pack| &pack.configured) {
        Some(None) => Ok(fs_err::remove_file(Store::at(&workspace.root).added_pack(name))?),
        Some(Some(_)) => {
            Err(Error::Input(format!("the pack {name} was not added; take it out of `packs` in precedent.toml")))
        }
        None => Err(Error::Input(format!("no pack is named {name:?}; `precedent pack list` shows the names"))),
    }
}

/// A slip of the hand must not cost the user another kind of file.
fn check_destination(cwd: &Utf8Path, file: &Utf8Path) -> Result<()> {
    let path = cwd.join(file);
    let fits = |file: std::fs::Metadata| file.is_file() && Source(path.as_str()).check_size(file.len()).is_ok();
    let is_replaceable =
        || path.metadata().is_ok_and(fits) && std::fs::read(&path).is_ok_and(|it| Pack::may_be_one(&it));
    if path.exists() && !is_replaceable() {
        return Err(Error::Input(format!("{file} exists and is not a pack; name another file")));
    }
    Ok(())
}

fn write(pack: &Pack, cwd: &Utf8Path, file: &Utf8Path) -> Result<PackSummary> {
    let (bytes, path, source) = (layout::print(pack)?, cwd.join(file), Source(file.as_str()));
    source.check_size(bytes.len() as u64)?;
    crate::files::write_whole(&path, &bytes).map_err(|error| {
        Error::Environment(format!("cannot write {file}: {error}; check that its folder can be written and has room"))
    })?;
    Ok(PackSummary::of(pack, source.name(), Some(file.as_str().into())))
}
