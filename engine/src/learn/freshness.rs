//! Tells whether mining a file again would give what the store already holds.

use std::collections::HashMap;

use camino::{Utf8Path, Utf8PathBuf};
use itertools::{EitherOrBoth, Itertools};
use precedent_corpus::mine::Depth;
use precedent_corpus::workspace::{File, Role, Workspace};
use precedent_index::{Digest, Manifest, MinedFile, Summary, digest};

/// Files that say how imports resolve. They count in a package's folder and in those above it.
const CONFIGS: [&str; 6] =
    ["package.json", "tsconfig.json", "tsconfig.base.json", "jsconfig.json", "pyproject.toml", "setup.cfg"];

/// A test can depend on a file with one of these stems without spelling it.
const UNSPOKEN_STEMS: [&str; 3] = ["index", "__init__", "conftest"];

/// The workspace as it is now. Each file is hashed once.
pub struct Freshness<'w> {
    workspace: &'w Workspace,
    /// The files that a test could import, sorted.
    pub importable: Vec<Utf8PathBuf>,
    /// Those that came or went since the last learn. An import may now resolve otherwise.
    moved: Vec<Utf8PathBuf>,
    contents: HashMap<Utf8PathBuf, Option<Digest>>,
    contexts: HashMap<usize, Digest>,
}

impl<'w> Freshness<'w> {
    pub fn new(workspace: &'w Workspace, last: &Manifest) -> Self {
        let importable = workspace.files.iter().filter(|file| matches!(file.role, Role::Source | Role::Support));
        let importable = importable.map(|file| file.path.clone()).collect_vec();
        let paired = importable.iter().merge_join_by(&last.importable, Ord::cmp);
        let moved = paired.filter(|pair| !pair.is_both()).map(EitherOrBoth::into_left).cloned().collect();
        Self { workspace, importable, moved, contents: HashMap::new(), contexts: HashMap::new() }
    }

    pub fn holds(&mut self, file: &File, mined: &MinedFile) -> bool {
        let imports = mined.outcome.as_ref().map_or(&[][..], |summary| &summary.imports);
        mined.context == self.context(file)
            && mined.inputs.iter().all(|(path, content)| self.content(path) == *content)
            && imports.iter().all(|path| self.workspace.root.join(path).exists())
            && !mined.inputs.iter().any(|(path, _)| self.may_name_a_moved_file(path))
    }

    /// What to keep of `file`, for whose mining the files in `read` were read too.
    pub fn record(
        &mut self,
        file: &File,
        depth: Depth,
        read: &[Utf8PathBuf],
        outcome: Result<Summary, String>,
    ) -> MinedFile {
        MinedFile {
            package: self.workspace.packages[file.package].dir.clone(),
            depth,
            context: self.context(file),
            inputs: std::iter::once(&file.path).chain(read).map(|path| (path.clone(), self.content(path))).collect(),
            outcome,
        }
    }

    pub fn content(&mut self, path: &Utf8Path) -> Option<Digest> {
        let hash = || std::fs::read(self.workspace.root.join(path)).ok().map(|bytes| digest(&bytes));
        *self.contents.entry(path.to_owned()).or_insert_with(hash)
    }

    fn context(&mut self, file: &File) -> Digest {
        if let Some(&known) = self.contexts.get(&file.package) {
            return known;
        }
        let package = &self.workspace.packages[file.package];
        let configs =
            package.dir.ancestors().cartesian_product(CONFIGS).map(|(dir, name)| self.content(&dir.join(name)));
        let context = digest(format!("{package:?} {:?}", configs.collect_vec()).as_bytes());
        self.contexts.insert(file.package, context);
        context
    }

    fn may_name_a_moved_file(&self, path: &Utf8Path) -> bool {
        if self.moved.is_empty() {
            return false;
        }
        let bytes = std::fs::read(self.workspace.root.join(path)).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        self.moved.iter().any(|moved| match (moved.file_stem(), moved.parent()) {
            (Some(stem), Some(dir)) if UNSPOKEN_STEMS.contains(&stem) => {
                path.starts_with(dir) || dir.file_name().is_some_and(|name| text.contains(name))
            }
            (stem, _) => stem.is_some_and(|stem| text.contains(stem)),
        })
    }
}
