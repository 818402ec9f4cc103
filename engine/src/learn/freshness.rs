//! Tells whether mining a file again would give what the store already holds.

use std::collections::HashMap;

use camino::{Utf8Path, Utf8PathBuf};
use itertools::{EitherOrBoth, Itertools};
use precedent_corpus::workspace::{Package, Role, Workspace};
use precedent_index::{Digest, Manifest, MinedFile, digest};
use rayon::prelude::*;

/// Files that say how imports resolve, by the start of their names. They count in a package's folder and above it.
const CONFIGS: [&str; 8] = [
    "package.json",
    "tsconfig",
    "jsconfig",
    "jest.config",
    "vitest.config",
    "vite.config",
    "pyproject.toml",
    "setup.cfg",
];

/// A test can depend on a file with one of these stems without spelling it.
const UNSPOKEN_STEMS: [&str; 3] = ["index", "__init__", "conftest"];

/// The workspace as it is now. Each file is hashed once.
pub struct Freshness<'w> {
    workspace: &'w Workspace,
    /// The files that a test could import, sorted.
    importable: Vec<Utf8PathBuf>,
    /// For each package, a digest of its configuration.
    contexts: Vec<Digest>,
    /// Those of the last learn keep their places, and others follow.
    inputs: Vec<(Utf8PathBuf, Digest)>,
    places: HashMap<String, u32>,
    /// For each input of the last learn, whether it still means what it did.
    is_unchanged: Vec<bool>,
}

impl<'w> Freshness<'w> {
    pub fn new(workspace: &'w Workspace, last: &Manifest) -> Self {
        let importable = workspace.files.iter().filter(|file| matches!(file.role, Role::Source | Role::Support));
        let importable = importable.map(|file| file.path.clone()).collect_vec();
        // An import may resolve otherwise once a file has come or gone.
        let paired =
            importable.iter().merge_join_by(&last.importable, |now, then| now.as_std_path().cmp(then.as_ref()));
        let moved = paired.filter(|pair| !pair.is_both()).map(EitherOrBoth::into_left).cloned().collect_vec();
        let all = workspace.packages.iter().map(|package| (&package.name, &package.import_roots)).collect_vec();
        let all = digest(format!("{all:?}").as_bytes());
        let contexts = workspace.packages.par_iter().map(|package| context(&workspace.root, package) ^ all).collect();
        let places = (0..).zip(&last.inputs).map(|(at, (path, _))| (path.to_string(), at)).collect();
        let mut now = Self { workspace, importable, contexts, inputs: Vec::new(), places, is_unchanged: Vec::new() };
        (now.inputs, now.is_unchanged) = (last.inputs.par_iter())
            .map(|(path, then)| {
                let (state, bytes) = now.read(path);
                ((path.clone(), state), state == *then && !may_name(path, &bytes, &moved))
            })
            .unzip();
        now
    }

    pub fn holds(&self, mined: &MinedFile) -> bool {
        let imports = mined.outcome.as_ref().map_or(&[][..], |summary| &summary.imports);
        let exists =
            |path: &Utf8PathBuf| self.workspace.file(path).is_some() || self.workspace.root.join(path).exists();
        mined.inputs.iter().all(|&at| self.is_unchanged[at as usize]) && imports.iter().all(exists)
    }

    /// The place of a file among the inputs. It is hashed now, if it has none yet.
    pub fn input(&mut self, path: &Utf8Path) -> u32 {
        if let Some(&known) = self.places.get(path.as_str()) {
            return known;
        }
        let place = self.inputs.len() as u32;
        self.inputs.push((path.into(), self.read(path).0));
        self.places.insert(path.to_string(), place);
        place
    }

    /// Gives `manifest` the inputs that its files use, in an order that does not depend on earlier learns.
    pub fn finish(self, manifest: &mut Manifest) {
        let mut places = vec![None; self.inputs.len()];
        manifest.inputs.clear();
        for at in manifest.files.values_mut().flat_map(|file| &mut file.inputs) {
            *at = *places[*at as usize].get_or_insert_with(|| {
                manifest.inputs.push(self.inputs[*at as usize].clone());
                manifest.inputs.len() as u32 - 1
            });
        }
        manifest.importable = self.importable;
    }

    /// A digest of a file's content, role and package, and that content.
    fn read(&self, path: &Utf8Path) -> (Digest, Vec<u8>) {
        let bytes = std::fs::read(self.workspace.root.join(path)).ok();
        let standing = self.workspace.file(path).map(|file| (file.role, self.contexts[file.package]));
        (digest(format!("{:?}{standing:?}", bytes.as_deref().map(digest)).as_bytes()), bytes.unwrap_or_default())
    }
}

fn context(root: &Utf8Path, package: &Package) -> Digest {
    let entries =
        package.dir.ancestors().flat_map(|dir| root.join(dir).read_dir_utf8().into_iter().flatten().flatten());
    let configs = entries.filter(|entry| CONFIGS.iter().any(|start| entry.file_name().starts_with(start)));
    let configs = configs.filter(|entry| entry.path().is_file() && !entry.file_name().ends_with(".tsbuildinfo"));
    let contents = configs.map(|entry| std::fs::read(entry.path()).ok().as_deref().map(digest)).sorted().collect_vec();
    digest(format!("{package:?} {contents:?}").as_bytes())
}

/// Whether the file at `path` may import one of `others`.
fn may_name(path: &Utf8Path, bytes: &[u8], others: &[Utf8PathBuf]) -> bool {
    if others.is_empty() {
        return false;
    }
    let text = String::from_utf8_lossy(bytes);
    others.iter().any(|other| match (other.file_stem(), other.parent()) {
        (Some(stem), Some(dir)) if UNSPOKEN_STEMS.contains(&stem) => {
            path.starts_with(dir) || dir.file_name().is_some_and(|name| text.contains(name))
        }
        (stem, _) => stem.is_some_and(|stem| text.contains(stem)),
    })
}
