//! Finds the Python environment that a package's tests run in.

use std::collections::BTreeSet;
use std::process::{Command, Stdio};

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use precedent_corpus::workspace::{Package, Workspace};
use serde::Deserialize;

use super::{Toolchain, below, distribution_key, on_path, parse_version, up_to};
use crate::{Error, Result};

const DESCRIBE: &str = include_str!("../../../runtime/python/describe_interpreter.py");
const OLDEST: (u32, u32) = (3, 9);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Description {
    executable: Utf8PathBuf,
    version: (u32, u32),
    prefixes: Vec<Utf8PathBuf>,
    path: Vec<Utf8PathBuf>,
    editable: Vec<Utf8PathBuf>,
    modules: BTreeSet<String>,
    pytest: Option<String>,
    has_bytecode: bool,
}

/// For a development dependency that the project has yet to add.
pub(in crate::runner) fn lacks_tool(root: &Utf8Path, folder: &Utf8Path, python: &Utf8Path, name: &str) -> Error {
    let command = match lock_file(root, folder) {
        Some("uv.lock") => format!("uv add --dev {name}"),
        Some(_) => format!("poetry install && poetry add --group dev {name}"),
        None => format!("{python} -m pip install {name}"),
    };
    Error::Environment(format!("{name} is not installed for {python}. Run `{command}` in {folder}"))
}

pub(in crate::runner) fn locate(workspace: &Workspace, package: &Package) -> Result<Toolchain> {
    let (root, folder) = (&workspace.root, below(&workspace.root, &package.dir));
    let found = choose(root, &folder)?;
    let python = &found.executable;
    if found.version < OLDEST {
        let (major, minor) = found.version;
        return Err(Error::Environment(format!(
            "{python} is Python {major}.{minor}. Make an environment with 3.9 or later: \
             `python3 -m venv .venv` in {folder}"
        )));
    }
    let lacks = |name: &str, arguments: &str| {
        let command = match lock_file(root, &folder) {
            Some("uv.lock") => "uv sync".into(),
            Some(_) => "poetry install".into(),
            None => format!("{python} -m pip install {arguments}"),
        };
        Error::Environment(format!("{name} is not installed for {python}. Run `{command}` in {folder}"))
    };
    let version =
        parse_version(found.pytest.as_deref().ok_or_else(|| lacks_tool(root, &folder, python.as_ref(), "pytest"))?);
    if version.0 < 7 {
        return Err(lacks("pytest 7 or later", "--upgrade pytest"));
    }
    let is_sibling = |key: &str| workspace.packages.iter().any(|package| distribution_key(&package.name) == key);
    let is_present = |key: String| found.modules.contains(&key) || is_sibling(&key);
    if let Some(missing) = requirements(&folder).iter().find(|name| !is_present(distribution_key(name))) {
        return Err(lacks(missing, "--editable ."));
    }
    // The workspace may itself lie below a prefix, as `/usr/src/app` does.
    let is_installed = |entry: &Utf8Path| {
        let holds =
            |prefix: &Utf8PathBuf| entry.starts_with(prefix) && !(entry.starts_with(root) && root.starts_with(prefix));
        found.prefixes.iter().any(holds)
    };
    let search_path = found.path.iter().filter(|entry| !is_installed(entry));
    let search_path = search_path.filter_map(|entry| entry.canonicalize_utf8().ok()).collect_vec();
    let outside = search_path.iter().chain(&found.editable).filter(|entry| !entry.starts_with(root));
    let installation = found
        .prefixes
        .iter()
        .flat_map(|prefix| ["bin", "lib", "lib64", "share", "ssl", "pyvenv.cfg"].map(|part| prefix.join(part)));
    Ok(Toolchain {
        readable: installation.chain(outside.cloned()).unique().collect(),
        interpreter: found.executable,
        entry: vec!["-m".into(), "pytest".into()],
        version,
        modules: found.modules,
        search_path,
        lacks_bytecode: !found.has_bytecode,
        module_folders: Vec::new(),
    })
}

/// Where a project may keep an environment for `folder`, nearest first.
pub(crate) fn environments_around(root: &Utf8Path, folder: &Utf8Path) -> Vec<Utf8PathBuf> {
    up_to(root, folder).flat_map(|above| [".venv", "venv", "env", ".env"].map(|name| above.join(name))).collect()
}

/// The project's own environment, if it has one. Otherwise the first that has pytest.
fn choose(root: &Utf8Path, folder: &Utf8Path) -> Result<Description> {
    let own = environments_around(root, folder).into_iter();
    let own =
        own.map(|environment| environment.join("bin/python")).filter(|python| python.is_symlink() || python.exists());
    let own = own.collect_vec();
    let active = |name: &str| Some(Utf8PathBuf::from(std::env::var(name).ok()?).join("bin/python"));
    let others: [&dyn Fn() -> Option<Utf8PathBuf>; 5] = [
        &|| active("VIRTUAL_ENV"),
        &|| poetry(root, folder),
        &|| active("CONDA_PREFIX"),
        &|| on_path("python3"),
        &|| on_path("python"),
    ];
    let others = others.iter().take(if own.is_empty() { others.len() } else { 0 }).filter_map(|find| find());
    let mut first = None;
    for python in own.iter().cloned().chain(others) {
        match describe(&python, folder) {
            Ok(description) if description.pytest.is_some() => return Ok(description),
            other => first = first.or(Some(other)),
        }
    }
    first.unwrap_or_else(|| {
        Err(Error::Environment("cannot find `python3`. Install Python 3.9 or later, and put it on PATH".into()))
    })
}

fn lock_file(root: &Utf8Path, folder: &Utf8Path) -> Option<&'static str> {
    up_to(root, folder).find_map(|above| ["uv.lock", "poetry.lock"].into_iter().find(|name| above.join(name).exists()))
}

/// Poetry keeps its environments outside the project.
fn poetry(root: &Utf8Path, folder: &Utf8Path) -> Option<Utf8PathBuf> {
    lock_file(root, folder).filter(|name| *name == "poetry.lock")?;
    let asked =
        Command::new("poetry").args(["env", "info", "--path"]).current_dir(folder).stdin(Stdio::null()).output();
    let environment = Utf8PathBuf::from(String::from_utf8(asked.ok()?.stdout).ok()?.trim());
    environment.is_dir().then(|| environment.join("bin/python"))
}

fn describe(python: &Utf8Path, folder: &Utf8Path) -> Result<Description> {
    let broken = |cause: &str| {
        Error::Environment(format!(
            "{python} does not run: {}. Make a new environment with `python3 -m venv --clear .venv` in {folder}, and \
             install the project and pytest there",
            cause.trim().lines().last().unwrap_or("it gave no answer")
        ))
    };
    let asked = Command::new(python).args(["-B", "-c", DESCRIBE]).current_dir(folder).stdin(Stdio::null()).output();
    let output = asked.map_err(|error| broken(&error.to_string()))?;
    // A `sitecustomize` may print before we do.
    let answer = String::from_utf8_lossy(&output.stdout);
    serde_json::from_str(answer.lines().last().unwrap_or_default())
        .map_err(|_| broken(&String::from_utf8_lossy(&output.stderr)))
}

/// The names in `project.dependencies` that no marker makes conditional.
fn requirements(folder: &Utf8Path) -> Vec<String> {
    let text = std::fs::read_to_string(folder.join("pyproject.toml")).unwrap_or_default();
    let manifest: toml::Table = text.parse().unwrap_or_default();
    let listed = manifest.get("project").and_then(|project| project.get("dependencies")?.as_array());
    let lines = listed.into_iter().flatten().filter_map(toml::Value::as_str).filter(|line| !line.contains(';'));
    lines.map(|line| line.trim().chars().take_while(|c| c.is_alphanumeric() || "-_.".contains(*c)).collect()).collect()
}
