//! Divides the listed files into packages.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use super::{File, Listing, Package, Workspace, path_order, role, root};
use crate::language::{javascript, python};
use crate::{Error, Language, Result};

pub(super) fn workspace(start: &Utf8Path) -> Result<Workspace> {
    let real = start
        .canonicalize_utf8()
        .map_err(|error| Error::Unreadable { path: start.into(), reason: error.to_string() })?;
    let folder = real.parent().filter(|_| real.is_file()).unwrap_or(&real);
    let listing = Listing::of(root::around(folder));

    let groups: Vec<_> = group_by_package(&listing).into_iter().collect();
    let read: Vec<(Package, Vec<File>)> = groups
        .par_iter()
        .enumerate()
        .map(|(index, ((dir, language), paths))| {
            let (package, layout) = match language {
                Language::JavaScript => javascript::manifest::package(&listing, dir),
                Language::Python => python::manifest::package(&listing, dir, paths),
            };
            let roles = role::Roles::new(&listing, &package, &layout, paths);
            let files = paths.iter().map(|&path| File { path: path.into(), package: index, role: roles.of(path) });
            let files = files.collect();
            (package, files)
        })
        .collect();

    let (packages, files): (Vec<_>, Vec<_>) = read.into_iter().unzip();
    let mut files: Vec<File> = files.into_iter().flatten().collect();
    files.sort_by(|a, b| path_order(&a.path, &b.path));
    Ok(Workspace { root: listing.root, packages, files })
}

/// Code with no manifest of its language above it forms a package at the root.
fn group_by_package(listing: &Listing) -> BTreeMap<(Utf8PathBuf, Language), Vec<&Utf8Path>> {
    let mut groups = BTreeMap::new();
    for language in [Language::JavaScript, Language::Python] {
        let dirs = package_dirs(listing, language);
        groups.extend(dirs.iter().map(|&dir| ((dir.to_owned(), language), Vec::new())));
        for path in listing.paths.iter().filter(|path| Language::of(path) == Some(language)) {
            let dir = path.ancestors().find(|dir| dirs.contains(dir)).unwrap_or("".into());
            groups.entry((dir.to_owned(), language)).or_default().push(path.as_path());
        }
    }
    groups
}

fn package_dirs(listing: &Listing, language: Language) -> BTreeSet<&Utf8Path> {
    let names: &[&str] = if language == Language::Python { &python::manifest::MANIFESTS } else { &["package.json"] };
    let manifests = listing.paths.iter().filter(|path| path.file_name().is_some_and(|name| names.contains(&name)));
    let candidates: BTreeSet<&Utf8Path> = manifests.filter_map(|path| path.parent()).collect();
    let mut dirs = BTreeSet::new();
    for dir in candidates {
        let inside = dir.ancestors().find(|outer| dirs.contains(outer)).and_then(|outer| dir.strip_prefix(outer).ok());
        let stands_alone = match language {
            Language::JavaScript => inside.is_none() || javascript::manifest::is_package(listing, dir),
            Language::Python => python::manifest::is_package(listing, dir, inside.is_some()),
        };
        if stands_alone && !inside.is_some_and(role::is_output_or_fixture) {
            dirs.insert(dir);
        }
    }
    dirs
}
