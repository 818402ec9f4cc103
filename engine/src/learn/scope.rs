//! The part of a workspace that the user named.

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use precedent_corpus::Language;
use precedent_corpus::workspace::Workspace;

use crate::settings::Settings;
use crate::{Error, Result};

/// Files and folders, relative to the workspace root.
pub struct Scope(Vec<Utf8PathBuf>);

impl Scope {
    pub fn everything() -> Self {
        Self(vec![Utf8PathBuf::new()])
    }

    /// Finds the workspace that holds `paths`, and checks them and their configs. It writes nothing.
    pub fn discover(cwd: &Utf8Path, paths: &[Utf8PathBuf]) -> Result<(Workspace, Self)> {
        let here = [Utf8PathBuf::from(".")];
        let paths = if paths.is_empty() { &here } else { paths };
        let resolved: Vec<Utf8PathBuf> = paths.iter().map(|path| resolve(cwd, path)).try_collect()?;
        let workspace = Workspace::discover(&resolved[0])?;
        let inside = |(path, resolved): (&Utf8PathBuf, &Utf8PathBuf)| {
            resolved.strip_prefix(&workspace.root).map(Utf8PathBuf::from).map_err(|_| {
                Error::Input(format!("{path} is outside the workspace {}; give it a run of its own", workspace.root))
            })
        };
        let scope = Self(paths.iter().zip(&resolved).map(inside).try_collect()?);
        scope.check_configs(&workspace)?;
        Ok((workspace, scope))
    }

    pub fn contains(&self, path: &Utf8Path) -> bool {
        self.0.iter().any(|named| path.starts_with(named))
    }

    /// The files that were named one by one.
    pub fn files(&self, workspace: &Workspace) -> impl Iterator<Item = &Utf8Path> {
        self.0.iter().filter(|named| !workspace.root.join(named).is_dir()).map(Utf8PathBuf::as_path)
    }

    /// Whether a file was named itself, and not only by its folder.
    pub fn names(&self, file: &Utf8Path) -> bool {
        self.0.iter().any(|named| named == file)
    }

    pub fn is_everything(&self) -> bool {
        self.contains("".into())
    }

    /// A broken manifest stops only its own package, so it is an error only where no other is left.
    fn check_configs(&self, workspace: &Workspace) -> Result<()> {
        let files = workspace.files.iter().filter(|file| self.contains(&file.path));
        let packages = files.map(|file| file.package).unique().map(|at| &workspace.packages[at]).collect_vec();
        Settings::check_files(workspace, packages.iter().copied())?;
        let errors: Option<Vec<_>> = packages.iter().map(|package| package.broken.clone()).collect();
        errors.into_iter().flatten().next().map_or(Ok(()), |error| Err(error.into()))
    }
}

fn resolve(cwd: &Utf8Path, path: &Utf8Path) -> Result<Utf8PathBuf> {
    let resolved = cwd.join(path).canonicalize_utf8().map_err(|error| {
        let cause = match error.kind() {
            std::io::ErrorKind::NotFound => "does not exist".to_owned(),
            _ => format!("cannot be read ({error})"),
        };
        Error::Input(format!("{path} {cause}; name a file or a folder that exists"))
    })?;
    if !resolved.is_dir() && Language::of(&resolved).is_none() {
        return Err(precedent_corpus::Error::UnsupportedLanguage { path: path.into() }.into());
    }
    Ok(resolved)
}
