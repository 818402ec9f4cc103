//! Reads a package's `pyproject.toml` and pytest settings, and finds its import roots.

use camino::{Utf8Path, Utf8PathBuf};
use configparser::ini::Ini;
use itertools::Itertools;
use toml::Value;

use crate::syntax::read_text;
use crate::workspace::{Layout, Listing, Package, normalize};
use crate::{Error, Language, Result};

/// The first two declare a package; the others only suggest one.
pub(crate) const MANIFESTS: [&str; 5] = ["pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "requirements.txt"];

pub(crate) fn declares_workspace(dir: &Utf8Path) -> bool {
    let project = read_text(dir, "pyproject.toml".into()).ok().and_then(|text| toml::from_str::<Value>(&text).ok());
    project.is_some_and(|project| at(&project, "tool.uv.workspace").is_some())
}

/// Whether a folder with one of the [`MANIFESTS`] is a package of its own.
pub(crate) fn is_package(listing: &Listing, dir: &Utf8Path, is_inside_another: bool) -> bool {
    declares_package(dir, |name| listing.has(&dir.join(name)), is_inside_another)
}

/// The same, where `has` tells which files the folder holds.
pub(crate) fn declares_package(dir: &Utf8Path, has: impl Fn(&str) -> bool, is_inside_another: bool) -> bool {
    let serves_another = matches!(dir.file_name(), Some("test" | "tests" | "doc" | "docs"));
    // Beside an `__init__.py`, `setup.py` is a module like any other.
    has("pyproject.toml") || (!has("__init__.py") && (has("setup.py") || !(is_inside_another || serves_another)))
}

/// `files` are the package's Python files.
pub(crate) fn package(listing: &Listing, dir: &Utf8Path, files: &[&Utf8Path]) -> (Package, Layout) {
    let mut package = Package::new(&listing.root, dir, Language::Python);
    let mut broken = None;
    let project = pyproject(listing, dir).unwrap_or_else(|error| {
        broken = Some(error);
        None
    });
    let pytest = dir.ancestors().find_map(|dir| pytest_settings(listing, dir).transpose()).transpose();
    let pytest = pytest.unwrap_or_else(|error| {
        broken.get_or_insert(error);
        None
    });
    package.broken = broken;
    let name = ["project.name", "tool.poetry.name"].iter().find_map(|key| at(project.as_ref()?, key)?.as_str());
    if let Some(name) = name {
        package.name = name.into();
    }
    let mut roots: Vec<Utf8PathBuf> = project.iter().flat_map(declared_roots).map(|root| dir.join(root)).collect();
    let mut layout = Layout::default();
    if let Some(pytest) = pytest {
        roots.extend(pytest.python_path.iter().map(|root| pytest.dir.join(root)));
        layout.test_names = pytest.python_files;
        package.runner_dir = pytest.dir;
    }
    roots.extend(evident_roots(listing, dir, files));
    roots.push(dir.into());
    package.import_roots = roots.iter().filter_map(|root| normalize(root)).unique().collect();
    (package, layout)
}

fn pyproject(listing: &Listing, dir: &Utf8Path) -> Result<Option<Value>> {
    let path = dir.join("pyproject.toml");
    let Some(text) = listing.read(&path).transpose()? else { return Ok(None) };
    toml::from_str(&text).map(Some).map_err(|error| {
        let line = error.span().and_then(|span| text.get(..span.start)).map_or(1, |before| before.split('\n').count());
        Error::Config { path, reason: format!("{} at line {line}", error.message().trim()) }
    })
}

fn at<'v>(value: &'v Value, keys: &str) -> Option<&'v Value> {
    keys.split('.').try_fold(value, |value, key| value.get(key))
}

/// A list of strings, or one string of words.
fn words(value: Option<&Value>) -> Vec<String> {
    match value {
        Some(Value::String(text)) => shell_words::split(text).unwrap_or_default(),
        Some(Value::Array(items)) => items.iter().filter_map(Value::as_str).map(String::from).collect(),
        _ => Vec::new(),
    }
}

struct Pytest {
    dir: Utf8PathBuf,
    python_path: Vec<String>,
    python_files: Vec<String>,
}

/// The settings in the file that pytest would choose in `dir`.
fn pytest_settings(listing: &Listing, dir: &Utf8Path) -> Result<Option<Pytest>> {
    for (name, section) in
        [("pytest.ini", "pytest"), ("pyproject.toml", ""), ("tox.ini", "pytest"), ("setup.cfg", "tool:pytest")]
    {
        let table = if name == "pyproject.toml" {
            let table =
                |project: Value| at(&project, "tool.pytest.ini_options").or(at(&project, "tool.pytest")).cloned();
            pyproject(listing, dir)?.and_then(table)
        } else {
            ini_section(listing, &dir.join(name), section)?
        };
        if let Some(table) = table {
            let (python_path, python_files) = (words(table.get("pythonpath")), words(table.get("python_files")));
            return Ok(Some(Pytest { dir: dir.into(), python_path, python_files }));
        }
    }
    Ok(None)
}

/// A `pytest.ini` counts even when it is empty.
fn ini_section(listing: &Listing, path: &Utf8Path, section: &str) -> Result<Option<Value>> {
    let Some(text) = listing.read(path).transpose()? else { return Ok(None) };
    let invalid = |reason: String| Error::Config { path: path.into(), reason };
    let mut ini = Ini::new_cs();
    ini.set_multiline(true);
    let mut sections = ini.read(text).map_err(invalid)?;
    if let Some(key) = sections.get("default").and_then(|keys| keys.keys().min()) {
        return Err(invalid(format!("`{key}` comes before any [section]")));
    }
    let keys = sections.remove(section).or_else(|| path.ends_with("pytest.ini").then(Default::default));
    if let Some(key) = keys.iter().flatten().filter(|(_, value)| value.is_none()).map(|(key, _)| key).min() {
        return Err(invalid(format!("`{key}` has no `=`")));
    }
    Ok(keys.map(|keys| {
        Value::Table(keys.into_iter().map(|(key, value)| (key, value.unwrap_or_default().into())).collect())
    }))
}

/// Where the build backend is told to look for packages.
fn declared_roots(project: &Value) -> Vec<Utf8PathBuf> {
    let list = |keys: &str| at(project, keys).and_then(Value::as_array).into_iter().flatten();
    let single = [
        "tool.setuptools.package-dir.",
        "tool.pdm.build.package-dir",
        "tool.maturin.python-source",
        "tool.uv.build-backend.module-root",
    ];
    let named = single.iter().filter_map(|keys| at(project, keys));
    let named = named.chain(list("tool.setuptools.packages.find.where"));
    let named = named.chain(list("tool.poetry.packages").filter_map(|package| package.get("from")));
    let packages = list("tool.hatch.build.targets.wheel.packages").filter_map(Value::as_str);
    let parents = packages.filter_map(|package| Utf8Path::new(package).parent());
    named.filter_map(Value::as_str).map(Utf8Path::new).chain(parents).map(Into::into).collect()
}

/// The folders that hold modules, but can be no part of their names.
fn evident_roots(listing: &Listing, package: &Utf8Path, files: &[&Utf8Path]) -> Vec<Utf8PathBuf> {
    let is_python_package = |dir: &Utf8Path| listing.has(&dir.join("__init__.py"));
    let holds_modules =
        |dir: &Utf8Path| files.iter().any(|file| file.parent() == Some(dir) && !file.ends_with("__init__.py"));
    let is_root = |dir: &&Utf8Path| {
        let name = dir.file_name().unwrap_or_default();
        let is_identifier = name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
        let has_own_tests = || !listing.below(&dir.join("tests")).is_empty();
        let is_container = matches!(name, "lib" | "python" | "source") && !holds_modules(dir);
        match name {
            // With an `__init__.py` and modules beside it, `src` is what the code really calls its package.
            "src" if is_python_package(dir) => !holds_modules(dir) && dir.parent() == Some(package),
            _ if dir.ancestors().take_while(|dir| *dir != package).any(is_python_package) => false,
            _ => name == "src" || !is_identifier || is_container || has_own_tests(),
        }
    };
    let is_for_tests = |dir: &&Utf8Path| {
        dir.strip_prefix(package).is_ok_and(|inner| inner.iter().any(|part| matches!(part, "test" | "tests" | "build")))
    };
    let folders = files.iter().flat_map(|file| file.ancestors().skip(1).take_while(|dir| *dir != package)).unique();
    folders.filter(|dir| !is_for_tests(dir)).filter(is_root).map(Into::into).collect()
}
