//! Finds Node, and the JavaScript runner that a package would load.

use std::io::Read;
use std::process::{Command, Stdio};

use camino::{Utf8Path, Utf8PathBuf};
use precedent_corpus::workspace::{Framework, Package, Workspace};
use serde_json::Value as Json;

use super::{Toolchain, below, on_path, parse_version, up_to};
use crate::{Error, Result};

/// Each lock file, with the commands that install everything and that add a development dependency.
const MANAGERS: [(&str, &str, &str); 5] = [
    ("pnpm-lock.yaml", "pnpm install", "pnpm add --save-dev"),
    ("yarn.lock", "yarn install", "yarn add --dev"),
    ("bun.lock", "bun install", "bun add --dev"),
    ("bun.lockb", "bun install", "bun add --dev"),
    ("package-lock.json", "npm install", "npm install --save-dev"),
];

pub(in crate::runner) fn locate(workspace: &Workspace, package: &Package, framework: Framework) -> Result<Toolchain> {
    let folder = below(&workspace.root, &package.dir);
    let module_folders = folder.ancestors().map(|above| above.join("node_modules")).filter(|it| it.is_dir()).collect();
    let mut toolchain = Toolchain { module_folders, ..Toolchain::default() };
    let name = framework.name();
    let installer = Installer::of(&workspace.root, &folder);
    let runner = toolchain.package_folder(name).ok_or_else(|| installer.lacks_tool(name))?;
    let own = manifest(&folder);
    let is_sibling = |name: &str| workspace.packages.iter().any(|package| package.name == name);
    let is_missing =
        |name: &&str| !toolchain.has(name) && !is_sibling(name) && own["optionalDependencies"][name].is_null();
    if let Some(missing) = names(&own["dependencies"]).find(is_missing) {
        return Err(installer.lacks(missing));
    }
    let about = manifest(&runner);
    let script = about["bin"].as_str().or(about["bin"][name].as_str());
    let script = script.and_then(|script| runner.join(script).canonicalize_utf8().ok());
    toolchain.entry = vec![script.ok_or_else(|| installer.lacks(name))?.into_string()];
    toolchain.version = parse_version(about["version"].as_str().unwrap_or_default());
    let oldest = match framework {
        Framework::Jest => 27,
        Framework::Mocha => 9,
        _ => 1,
    };
    if toolchain.version.0 < oldest {
        let (version, Installer { add, package, .. }) = (about["version"].as_str().unwrap_or_default(), installer);
        return Err(Error::Environment(format!(
            "{name} {version} is too old, as Precedent needs {oldest} or later. Run `{add} {name}@latest` in {package}"
        )));
    }
    toolchain.interpreter = interpreter(&folder)?;
    let libraries = toolchain.interpreter.ancestors().nth(2).map(|prefix| prefix.join("lib"));
    toolchain.readable = libraries.into_iter().chain(toolchain.module_folders.iter().cloned()).collect();
    Ok(toolchain)
}

/// The `package.json` in a folder, or null.
pub(in crate::runner) fn manifest(folder: &Utf8Path) -> Json {
    let text = std::fs::read_to_string(folder.join("package.json")).unwrap_or_default();
    serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default()
}

/// Its dependencies of every kind.
pub(in crate::runner) fn declared(manifest: &Json) -> impl Iterator<Item = &str> {
    let kinds = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
    kinds.into_iter().flat_map(|kind| names(&manifest[kind]))
}

fn names(table: &Json) -> impl Iterator<Item = &str> {
    table.as_object().into_iter().flat_map(|table| table.keys().map(String::as_str))
}

fn interpreter(folder: &Utf8Path) -> Result<Utf8PathBuf> {
    let missing = || Error::Environment("cannot run `node`. Install Node 26, and put it on PATH".into());
    let found = on_path("node").ok_or_else(missing)?;
    let real = found.canonicalize_utf8()?;
    let mut start = [0; 2];
    let is_script =
        fs_err::File::open(&real).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"#!";
    if real.file_name() == Some("node") && !is_script {
        return Ok(real);
    }
    // A version manager's shim needs the home folder, which confined code does not get.
    let asked =
        Command::new(found).args(["-p", "process.execPath"]).current_dir(folder).stdin(Stdio::null()).output()?;
    let path = Utf8PathBuf::from(String::from_utf8_lossy(&asked.stdout).trim());
    if path.is_file() { Ok(path) } else { Err(missing()) }
}

/// Words the command that installs what is missing.
pub(in crate::runner) struct Installer<'p> {
    root: &'p Utf8Path,
    package: &'p Utf8Path,
    /// The folder of the lock file.
    top: &'p Utf8Path,
    install: &'static str,
    add: &'static str,
}

impl<'p> Installer<'p> {
    pub fn of(root: &'p Utf8Path, package: &'p Utf8Path) -> Self {
        let locked = |top: &'p Utf8Path| Some((top, MANAGERS.into_iter().find(|(lock, ..)| top.join(lock).exists())?));
        let (top, (_, install, add)) = up_to(root, package).find_map(locked).unwrap_or((package, MANAGERS[4]));
        Self { root, package, top, install, add }
    }

    fn lacks(&self, name: &str) -> Error {
        let Self { top, install, .. } = self;
        Error::Environment(if top.join(".pnp.cjs").exists() {
            format!(
                "{name} is not in node_modules, and Plug'n'Play is not supported. Run `yarn config set nodeLinker \
                 node-modules && yarn install` in {top}"
            )
        } else {
            format!("{name} is not installed. Run `{install}` in {top}")
        })
    }

    pub fn lacks_tool(&self, name: &str) -> Error {
        let Self { root, package, add, .. } = self;
        if up_to(root, package).any(|folder| declared(&manifest(folder)).any(|declared| declared == name)) {
            return self.lacks(name);
        }
        Error::Environment(format!("{name} is not installed. Run `{add} {name}` in {package}"))
    }
}
