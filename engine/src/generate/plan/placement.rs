//! Decides where a module's tests go: where the team puts its own, under a name that is free.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use precedent_corpus::Language;
use precedent_corpus::language::is_typescript;
use precedent_corpus::mine::Suite;
use precedent_corpus::workspace::{Framework, Package, Role, TestPaths, Workspace};

use crate::generate::names::module_name;

/// What stands around a module's name in the name of its test file.
const AFFIXES: [(&str, &str); 9] = [
    ("", ".test"),
    ("", ".spec"),
    ("", "-test"),
    ("", "-spec"),
    ("", "_test"),
    ("", "_spec"),
    ("", "Spec"),
    ("test_", ""),
    ("test-", ""),
];

/// Hands out test paths, each once.
pub struct Placement<'a> {
    workspace: &'a Workspace,
    taken: BTreeSet<Utf8PathBuf>,
}

impl<'a> Placement<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        Self { workspace, taken: BTreeSet::new() }
    }

    pub fn place(
        &mut self,
        source: &Utf8Path,
        package: &Package,
        framework: Framework,
        suites: &[Suite],
    ) -> Utf8PathBuf {
        let is_test = |suite: &&Suite| self.workspace.file(&suite.path).is_some_and(|file| file.role == Role::Test);
        // A `tests.py` lies among the sources, and shows no name that pytest would find.
        let is_model = |suite: &&Suite| suite.tests > 0 && suite.path.file_name() != Some("tests.py");
        let tests = suites.iter().filter(is_test).filter(is_model).collect_vec();
        let folder = folder(source, package, framework, &tests);
        let usual = if package.language == Language::Python { ("test_", "") } else { ("", ".test") };
        let affix = commonest(tests.iter().map(|suite| affixes(&suite.path))).unwrap_or(usual);
        let extension = extension(source, &tests);
        let (name, joint) = match package.language {
            Language::Python => (module_name(source).trim_matches('_'), "_"),
            Language::JavaScript => (module_name(source), "-"),
        };
        // A team that mirrors its index files names their tests so too.
        let is_index = |path: &Utf8Path| path.file_name().is_some_and(|name| name.starts_with("index."));
        let name = if is_index(source) && tests.iter().any(|suite| is_index(&suite.path)) { "index" } else { name };
        let parent = source.parent().and_then(Utf8Path::file_name).filter(|parent| *parent != name);
        let mut spot = Spot { folder, affix, extension };
        if tests.is_empty() {
            let configured = TestPaths::of(&self.workspace.root, package, framework);
            spot = spot.moved_to(&configured, package, name);
        }
        let path_of = |name: &str| spot.path(name);
        // Where the file is the module's own, the folder's name would tell a reader nothing.
        let is_own =
            suites.iter().any(|suite| suite.path == path_of(name) && suite.tests_module.as_deref() == Some(source));
        let names = [Some(name.to_owned()), parent.filter(|_| !is_own).map(|parent| format!("{parent}{joint}{name}"))];
        let more = (1..).map(|n| if n == 1 { format!("{name}{joint}more") } else { format!("{name}{joint}more{n}") });
        let mut paths = names.into_iter().flatten().chain(more).map(|name| path_of(&name));
        let path = paths.find(|path| self.is_free(path, package)).expect("the names never run out");
        self.taken.insert(path.clone());
        path
    }

    /// pytest refuses two test modules of one name, unless their folders are packages. On macOS and Windows, two names
    /// that differ only in case are one file.
    fn is_free(&self, path: &Utf8Path, package: &Package) -> bool {
        let root = &self.workspace.root;
        let needs_own_name =
            package.language == Language::Python && !root.join(path).with_file_name("__init__.py").exists();
        let mut others = self.workspace.files.iter().map(|file| &file.path).chain(&self.taken);
        let clashes = |other: &Utf8PathBuf| {
            other.as_str().eq_ignore_ascii_case(path.as_str())
                || (needs_own_name && other.starts_with(&package.dir) && other.file_name() == path.file_name())
        };
        root.join(path).symlink_metadata().is_err() && !others.any(clashes)
    }
}

/// All of a test file's path but the module's name.
#[derive(Clone)]
struct Spot<'a> {
    folder: Utf8PathBuf,
    affix: (&'a str, &'a str),
    extension: &'a str,
}

impl Spot<'_> {
    fn path(&self, name: &str) -> Utf8PathBuf {
        self.folder.join(format!("{}{name}{}.{}", self.affix.0, self.affix.1, self.extension))
    }

    /// The likest spot at which the runner finds a file. With none, this one.
    fn moved_to(self, configured: &TestPaths, package: &Package, name: &str) -> Self {
        if configured.allows(&self.path(name)) {
            return self;
        }
        let near = [self.folder.clone(), self.folder.join("__tests__")];
        let named = configured.folders().filter(|folder| folder.starts_with(&package.dir));
        let usual = ["test", "tests", "__tests__", "spec"].map(|folder| package.dir.join(folder));
        let affixes = AFFIXES.into_iter().chain([("", "")]);
        let spots = itertools::iproduct!(
            [self.extension, "ts", "js"],
            near.into_iter().chain(named).chain(usual).collect_vec(),
            affixes
        );
        let mut spots = spots.map(|(extension, folder, affix)| Spot { folder, affix, extension });
        spots.find(|spot| configured.allows(&spot.path(name))).unwrap_or(self)
    }
}

/// Each test that is dedicated to a module votes for the folder that its own layout would give `source`.
fn folder(source: &Utf8Path, package: &Package, framework: Framework, tests: &[&Suite]) -> Utf8PathBuf {
    let here = folder_of(source);
    let pairs =
        tests.iter().filter_map(|suite| Some((folder_of(suite.tests_module.as_ref()?), folder_of(&suite.path))));
    let pairs = pairs.collect_vec();
    let neighbours = pairs.iter().filter(|(module, _)| *module == here).map(|(_, test)| test.to_path_buf());
    // The tests of the modules above this one show no more than that their own folder is there.
    let (above, aside): (Vec<_>, Vec<_>) = pairs.iter().unique().partition(|(module, _)| here.starts_with(module));
    let by_analogy = aside.iter().filter_map(|(module, test)| analogous(here, module, test, tests));
    let nearest = above.iter().map(|(module, _)| module.iter().count()).max();
    let from_above =
        pairs.iter().filter(|(module, _)| here.starts_with(module) && Some(module.iter().count()) == nearest);
    commonest(neighbours)
        .or_else(|| commonest(by_analogy))
        .or_else(|| commonest(from_above.map(|(module, test)| if module == test { here } else { test }.to_path_buf())))
        .or_else(|| commonest(tests.iter().map(|suite| folder_of(&suite.path).to_path_buf())))
        .unwrap_or_else(|| match framework {
            Framework::Pytest => package.dir.join("tests"),
            Framework::Mocha => package.dir.join("test"),
            Framework::Vitest | Framework::Jest => here.into(),
        })
}

/// The folder that is to `here` as `test` is to `module`.
fn analogous(here: &Utf8Path, module: &Utf8Path, test: &Utf8Path, tests: &[&Suite]) -> Option<Utf8PathBuf> {
    if let Ok(below) = test.strip_prefix(module) {
        let shares_folder = |suite: &&Suite| {
            folder_of(&suite.path) == test
                && suite.tests_module.as_ref().is_some_and(|other| folder_of(other) != module)
        };
        if !tests.iter().any(shares_folder) && !module.as_str().is_empty() {
            return Some(here.join(below).components().collect());
        }
    }
    let shared = module.iter().rev().zip(test.iter().rev()).take_while(|(left, right)| left == right).count();
    if shared == 0 {
        return Some(test.into());
    }
    let below = here.strip_prefix(module.ancestors().nth(shared)?).ok()?;
    Some(test.ancestors().nth(shared)?.join(below).components().collect())
}

fn folder_of(path: &Utf8Path) -> &Utf8Path {
    path.parent().unwrap_or(path)
}

fn affixes(test: &Utf8Path) -> (&'static str, &'static str) {
    let stem = test.file_stem().unwrap_or_default();
    AFFIXES.into_iter().find(|(prefix, suffix)| stem.starts_with(prefix) && stem.ends_with(suffix)).unwrap_or(("", ""))
}

/// The module's own, unless the runner's patterns seem to know only another.
fn extension<'a>(source: &'a Utf8Path, tests: &[&'a Suite]) -> &'a str {
    let own = source.extension().unwrap_or_default();
    let used = tests.iter().filter_map(|suite| suite.path.extension()).collect_vec();
    let alike = tests.iter().filter(|suite| is_typescript(&suite.path) == is_typescript(source));
    if used.contains(&own) || own.ends_with('x') {
        return own;
    }
    commonest(alike.filter_map(|suite| suite.path.extension())).or_else(|| commonest(used)).unwrap_or(own)
}

fn commonest<T: Ord>(items: impl IntoIterator<Item = T>) -> Option<T> {
    items.into_iter().sorted().dedup_with_count().min_by_key(|(count, _)| Reverse(*count)).map(|(_, item)| item)
}
