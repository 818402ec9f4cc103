//! Finds the root of the workspace around a folder.

use camino::{Utf8Path, Utf8PathBuf};
use ignore::gitignore::Gitignore;

use super::walk::is_skipped_name;
use crate::language::{javascript, python};

/// The nearest root of a repository or a workspace; else the outermost `precedent.toml`; else the nearest manifest.
///
/// A `precedent.toml` beside a manifest may be one package's overrides, so it gives way to a root above it.
pub(super) fn around(start: &Utf8Path) -> Utf8PathBuf {
    let mut project: Option<&Utf8Path> = None;
    for dir in start.ancestors() {
        if is_shared(dir) || project.is_some_and(|project| ignores(dir, project)) {
            break;
        }
        let has_settings = dir.join("precedent.toml").is_file();
        if is_root(dir) || (has_settings && !has_manifest(dir)) {
            return dir.into();
        }
        if has_settings || (project.is_none() && has_manifest(dir)) {
            project = Some(dir);
        }
        // A walk from further up would never come back in here.
        if dir.file_name().is_some_and(is_skipped_name) {
            break;
        }
    }
    project.unwrap_or_else(|| outside_python_package(start)).into()
}

/// Folders that hold unrelated projects, whatever markers lie in them.
fn is_shared(dir: &Utf8Path) -> bool {
    let shared = [std::env::home_dir(), Some(std::env::temp_dir())];
    dir.parent().is_none() || shared.iter().flatten().any(|shared| shared.canonicalize().is_ok_and(|real| real == dir))
}

fn is_root(dir: &Utf8Path) -> bool {
    [".git", ".precedent", "pnpm-workspace.yaml", "lerna.json"].iter().any(|marker| dir.join(marker).exists())
        || javascript::manifest::declares_workspaces(dir)
        || python::manifest::declares_workspace(dir)
}

fn has_manifest(dir: &Utf8Path) -> bool {
    let has = |name: &str| dir.join(name).is_file();
    has("package.json")
        || (python::manifest::MANIFESTS.into_iter().any(has) && python::manifest::declares_package(dir, has, false))
}

fn ignores(dir: &Utf8Path, project: &Utf8Path) -> bool {
    Gitignore::new(dir.join(".gitignore")).0.matched_path_or_any_parents(project, true).is_ignore()
}

/// A folder with an `__init__.py` is imported from the one above it.
fn outside_python_package(start: &Utf8Path) -> &Utf8Path {
    start.ancestors().find(|dir| !dir.join("__init__.py").is_file()).filter(|dir| !is_shared(dir)).unwrap_or(start)
}
