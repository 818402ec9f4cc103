//! Runs a command with the project's functions watched, and keeps the calls that took a new branch.

mod child;
mod collect;
mod copies;
mod format;
mod secrets;
mod session;
mod store;

use std::ffi::OsString;

use camino::{Utf8Path, Utf8PathBuf};
pub(crate) use format::{
    Argument, Call, Event, Kind, Object, REQUESTS, Record, Recording, Request, Served, WebFramework,
};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use itertools::Itertools;
use precedent_corpus::workspace::{Role, Workspace};
use serde::Serialize;
pub(crate) use store::{load, modules, shelf_path};

use self::collect::Collector;
use self::session::Session;
use self::store::Shelf;
use crate::progress::IndexMonitor;
use crate::{Error, Progress, Result};

/// Which files [`record`] watches.
#[derive(Debug, Clone, Default)]
pub struct RecordOptions {
    pub cwd: Utf8PathBuf,
    /// Files, folders or globs, from `cwd`. None means all.
    pub include: Vec<String>,
    pub exclude: Vec<String>,
}

/// How a recorded command ended.
#[derive(Debug, Clone)]
pub struct RecordReport {
    /// The command's own; 128 and its number, if a signal ended it.
    pub exit_code: i32,
    /// The calls that were added.
    pub calls: usize,
    /// The modules that ran.
    pub modules: usize,
}

/// What is held of recorded runs.
#[derive(Debug, Clone, Serialize)]
pub struct Recordings {
    pub modules: Vec<RecordedModule>,
}

/// What is held of one module.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RecordedModule {
    pub source_file: Utf8PathBuf,
    pub calls: usize,
    /// Those that were called directly.
    pub functions: Vec<String>,
    pub bytes: u64,
    /// The module has been edited since.
    pub has_changed: bool,
}

/// The command runs unconfined, since it is the user's own, and has this process's input and output.
pub fn record(options: &RecordOptions, command: &[OsString], progress: &dyn Progress) -> Result<RecordReport> {
    let (workspace, choice) = Choice::of(options)?;
    let sources = workspace.files.iter().filter(|file| file.role == Role::Source);
    let files = sources.map(|file| file.path.as_path()).filter(|path| choice.has(path)).collect_vec();
    if files.is_empty() {
        return Err(Error::Input(format!(
            "{} has no source file to watch; run this in the project, and check `--include` and `--exclude`",
            workspace.root
        )));
    }
    store::check_versions(&workspace.root)?;
    precedent_index::Store::open(&workspace.root, &IndexMonitor(progress))?;
    let mut collector = Collector::new(&workspace, &files);
    let session = Session::prepare(&workspace.root, &files)?;
    let exit_code = child::run(command, &options.cwd, &session, &mut collector)?;
    Ok(collector.finish(exit_code, progress))
}

/// Tells what is held for each module.
pub fn list_recordings(options: &RecordOptions, progress: &dyn Progress) -> Result<Recordings> {
    let (workspace, choice) = Choice::of(options)?;
    let describe = |file: Utf8PathBuf| {
        let recording = load(&workspace.root, &file, progress)?;
        let own = recording.records.iter().map(|record| &record.call).filter(|call| call.file == file);
        Some(RecordedModule {
            calls: recording.records.iter().filter(|record| !record.is_deep).count(),
            functions: own.map(Call::title).filter(|title| !title.is_empty()).sorted().dedup().collect(),
            bytes: Shelf::new(&workspace.root, &file).bytes(),
            has_changed: recording.has_changed,
            source_file: file,
        })
    };
    let files = store::modules(&workspace.root).into_iter().filter(|file| choice.has(file));
    Ok(Recordings { modules: files.filter_map(describe).collect() })
}

/// Tells what was dropped.
pub fn clear_recordings(options: &RecordOptions) -> Result<Recordings> {
    let held = list_recordings(options, &crate::Silent)?;
    let (workspace, choice) = Choice::of(options)?;
    for file in store::modules(&workspace.root).iter().filter(|file| choice.has(file)) {
        Shelf::new(&workspace.root, file).clear()?;
    }
    Ok(held)
}

/// The components that `--include` and `--exclude` leave.
struct Choice {
    include: GlobSet,
    exclude: GlobSet,
}

impl Choice {
    fn of(options: &RecordOptions) -> Result<(Workspace, Self)> {
        let cwd = options.cwd.canonicalize_utf8()?;
        let workspace = Workspace::discover(&cwd)?;
        let here = cwd.strip_prefix(&workspace.root).unwrap_or("".into());
        let globs = |patterns: &[String]| {
            let mut set = GlobSetBuilder::new();
            for pattern in patterns {
                let real = cwd.join(pattern).canonicalize_utf8().ok();
                let glob = match real.as_ref().and_then(|real| real.strip_prefix(&workspace.root).ok()) {
                    Some(path) => globset::escape(path.as_str()),
                    None => {
                        Utf8Path::new(&globset::escape(here.as_str())).join(pattern.trim_start_matches("./")).into()
                    }
                };
                for glob in [Utf8Path::new(&glob).join("**").into(), glob] {
                    set.add(GlobBuilder::new(&glob).literal_separator(true).build()?);
                }
            }
            set.build()
        };
        let refuse = |error| Error::Input(format!("{error}; give a file, a folder or a glob such as 'src/**/*.js'"));
        let choice = Self {
            include: globs(&options.include).map_err(refuse)?,
            exclude: globs(&options.exclude).map_err(refuse)?,
        };
        Ok((workspace, choice))
    }

    fn has(&self, file: &Utf8Path) -> bool {
        (self.include.is_empty() || self.include.is_match(file)) && !self.exclude.is_match(file)
    }
}
