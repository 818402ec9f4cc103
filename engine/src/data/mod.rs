//! Test data. `precedent-data` draws it; this adds what only a workspace knows: its types and its tests' values.

mod declared;
mod pools;
mod types;

use std::io::{BufWriter, ErrorKind, Write};

use camino::{Utf8Path, Utf8PathBuf};
use heck::ToSnakeCase;
use itertools::Itertools;
use precedent_data::{Dataset, Entity, Pools, Writer};
pub use precedent_data::{
    Format as DataFormat, Mode as DataMode, Settings as DataSettings, TableReport as EntityReport,
};
use serde::Serialize;
use tempfile::NamedTempFile;

use crate::sandbox::check_interrupt;
use crate::{Error, Progress, Result};

const BUFFER_BYTES: usize = 64 << 10;

/// What [`generate_data`] is asked to draw.
#[derive(Debug, Clone, Default)]
pub struct DataOptions {
    /// The folder that the user stands in, absolute. Paths may be relative to it.
    pub cwd: Utf8PathBuf,
    /// Each `FILE`, `FILE#Name` or `FILE#/pointer`.
    pub schemas: Vec<String>,
    /// Each `FILE#Name`.
    pub types: Vec<String>,
    pub settings: DataSettings,
    pub format: DataFormat,
    /// A file to write instead of the stream. For CSV of several entities, a folder.
    pub output: Option<Utf8PathBuf>,
    /// Take no values from the tests near the schema.
    pub no_pools: bool,
    /// Read no schema or type outside this folder, which is absolute and has its links resolved.
    pub within: Option<Utf8PathBuf>,
}

/// What [`generate_data`] drew, and the files that it wrote.
#[derive(Debug, Clone, Default, Serialize)]
pub struct DataReport {
    /// In the order in which they were written.
    pub entities: Vec<EntityReport>,
    pub files: Vec<Utf8PathBuf>,
}

/// Streams records to `out`, or to `options.output`. None of the project's code runs.
///
/// # Errors
///
/// `Error::Input` names the keyword and the place of a rule that is malformed, unsupported or cannot be met. A file
/// then stays as it was; a stream keeps the records that it has had.
///
/// # Examples
///
/// ```
/// # let project = precedent_tests::Project::for_rustdoc();
/// # let cwd = project.root().to_owned();
/// use precedent_engine::{DataOptions, Silent, generate_data};
///
/// std::fs::write(cwd.join("die.json"), r#"{ "type": "integer", "minimum": 1, "maximum": 6 }"#)?;
/// let mut json = Vec::new();
/// generate_data(&DataOptions { cwd, schemas: vec!["die.json".into()], ..Default::default() }, &mut json, &Silent)?;
///
/// let throws: Vec<u8> = serde_json::from_slice(&json).unwrap();
/// assert!(throws.len() == 10 && throws.iter().all(|pips| (1..=6).contains(pips)));
/// # Ok::<(), precedent_engine::Error>(())
/// ```
pub fn generate_data(options: &DataOptions, out: &mut dyn Write, progress: &dyn Progress) -> Result<DataReport> {
    let (mut entities, mut sources) = (Vec::new(), Vec::new());
    for given in options.schemas.iter().chain(&options.types) {
        precedent_data::check_within(options.within.as_deref(), &split(&options.cwd, given).0)?;
    }
    for given in &options.schemas {
        let (path, part) = split(&options.cwd, given);
        entities.extend(Entity::read(&path, part)?);
        sources.push(path);
    }
    for given in &options.types {
        let (path, name) = split(&options.cwd, given);
        let name = name.ok_or_else(|| Error::Input(format!("{given} names no type; write it as {given}#Name")))?;
        entities.push(types::entity(&path, name, progress)?);
        sources.push(path);
    }
    entities.iter_mut().for_each(|entity| entity.within.clone_from(&options.within));
    let first =
        sources.first().ok_or_else(|| Error::Input("there is nothing to draw from; give a schema or a type".into()))?;
    let pools = if options.no_pools { Pools::new() } else { pools::near(first) };
    let mut dataset = Dataset::new(&entities, &options.settings, pools)?;

    let is_split = entities.len() > 1 && matches!(options.format, DataFormat::Csv { .. });
    let is_shared = entities.len() > 1 && !is_split;
    let mut report = DataReport::default();
    let mut write = |dataset: &mut Dataset, out: &mut dyn Write| -> precedent_data::Result<()> {
        let mut writer =
            Writer::new(BufWriter::with_capacity(BUFFER_BYTES, Interruptible(out)), options.format, is_shared);
        while let Some(entity) = dataset.write_next(&mut writer)? {
            entity.warnings.iter().for_each(|warning| progress.warn(warning));
            report.entities.push(entity);
            if is_split {
                break;
            }
        }
        writer.finish().map(drop)
    };
    let Some(output) = options.output.as_ref().map(|output| options.cwd.join(output)) else {
        if is_split {
            return Err(Error::Input(
                "CSV holds one entity; give `--output` a folder, or name one as FILE#Name".into(),
            ));
        }
        return match write(&mut dataset, out) {
            // A reader such as `head` has had enough.
            Err(precedent_data::Error::Output(error)) if error.kind() == ErrorKind::BrokenPipe => Ok(report),
            written => Ok(written.map(|()| report)?),
        };
    };
    let mut files = Vec::new();
    while let Some(name) = dataset.next_name() {
        let path = if is_split { output.join(name.to_snake_case() + ".csv") } else { output.clone() };
        let mut file = beside(&path, &sources)?;
        write(&mut dataset, &mut file)?;
        files.push((path, file));
    }
    let keep = |(path, file): (Utf8PathBuf, NamedTempFile)| match file.persist(&path) {
        Ok(_) => Ok(path),
        Err(error) => Err(unwritable(&path, error.error)),
    };
    report.files = files.into_iter().map(keep).try_collect()?;
    Ok(report)
}

/// A file's own name may hold a `#`.
fn split<'a>(cwd: &Utf8Path, given: &'a str) -> (Utf8PathBuf, Option<&'a str>) {
    match given.rsplit_once('#').filter(|_| !cwd.join(given).exists()) {
        Some((path, part)) => (cwd.join(path), Some(part)),
        None => (cwd.join(given), None),
    }
}

/// A temporary file that can take the place of `path`.
fn beside(path: &Utf8Path, sources: &[Utf8PathBuf]) -> Result<NamedTempFile> {
    if let Ok(real) = path.canonicalize_utf8()
        && (!real.is_file() || sources.iter().any(|source| source.canonicalize_utf8().is_ok_and(|it| it == real)))
    {
        return Err(unwritable(path, "it is the input, or no plain file"));
    }
    crate::files::temporary_beside(path).map_err(|error| unwritable(path, error))
}

fn unwritable(path: &Utf8Path, reason: impl std::fmt::Display) -> Error {
    Error::Input(format!("cannot write {path}: {reason}; give `--output` another place"))
}

/// Ends the stream at an interrupt.
struct Interruptible<'a>(&'a mut dyn Write);

impl Write for Interruptible<'_> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        check_interrupt().map_err(std::io::Error::other)?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.0.flush()
    }
}

impl From<precedent_data::Error> for Error {
    fn from(error: precedent_data::Error) -> Self {
        match error {
            precedent_data::Error::Input(message) => Self::Input(message),
            _ if check_interrupt().is_err() => Self::Interrupted,
            error => Self::Environment(format!("cannot write the records ({error}); send them somewhere else")),
        }
    }
}
