//! The part of a workspace that the user named.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use precedent_corpus::Language;
use precedent_corpus::workspace::{Package, Role, Workspace};

use crate::settings::Settings;
use crate::{Error, Result, Shard};

const NAMES_SHOWN: usize = 12;

/// Files and folders, relative to the workspace root.
pub struct Scope {
    named: Vec<Utf8PathBuf>,
    /// Under `--shard`, the test and support files of that part.
    part: Option<BTreeSet<Utf8PathBuf>>,
}

impl Scope {
    pub fn everything() -> Self {
        Self { named: vec![Utf8PathBuf::new()], part: None }
    }

    pub fn with_shard(self, workspace: &Workspace, shard: Option<Shard>) -> Self {
        let mined = workspace.files.iter().filter(|file| matches!(file.role, Role::Test | Role::Support));
        let paths = mined.map(|file| file.path.as_path()).filter(|path| self.contains(path));
        Self { part: shard.map(|shard| shard.of_files(&workspace.root, paths)), ..self }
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
        let scope = Self { named: paths.iter().zip(&resolved).map(inside).try_collect()?, part: None };
        scope.check_configs(&workspace)?;
        Ok((workspace, scope))
    }

    pub fn contains(&self, path: &Utf8Path) -> bool {
        self.named.iter().any(|named| path.starts_with(named))
            && self.part.as_ref().is_none_or(|part| part.contains(path))
    }

    /// The files that were named one by one.
    pub fn files(&self, workspace: &Workspace) -> impl Iterator<Item = &Utf8Path> {
        self.named.iter().filter(|named| !workspace.root.join(named).is_dir()).map(Utf8PathBuf::as_path)
    }

    /// Whether a file was named itself, and not only by its folder.
    pub fn names(&self, file: &Utf8Path) -> bool {
        self.named.iter().any(|named| named == file)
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

/// The packages with one of these names or folders; with none, all.
pub fn named_packages<'w>(workspace: &'w Workspace, names: &[String]) -> Result<Vec<&'w Package>> {
    let is_named = |package: &Package, name: &String| {
        package.name == *name || package.dir == Utf8Path::new(name).strip_prefix(".").unwrap_or(name.as_ref())
    };
    if let Some(name) = names.iter().find(|name| !workspace.packages.iter().any(|package| is_named(package, name))) {
        let known = workspace.packages.iter().map(|package| &package.name).unique().take(NAMES_SHOWN).join(", ");
        return Err(Error::Input(format!("no package has the name or the folder {name:?}; name one such as: {known}")));
    }
    let is_wanted = |package: &&Package| names.is_empty() || names.iter().any(|name| is_named(package, name));
    Ok(workspace.packages.iter().filter(is_wanted).collect())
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
