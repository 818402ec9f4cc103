//! Finds the workspace file that an import specifier means.

use std::sync::OnceLock;

use camino::{Utf8Path, Utf8PathBuf};
use oxc_resolver::{ResolveOptions, TsconfigDiscovery};
use serde_json::Value;

use super::aliases::{self, Alias};
use super::manifest;
use crate::Language;
use crate::workspace::{Package, Role, Workspace, normalize};

const EXTENSIONS: [&str; 9] = [".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts"];

pub(crate) struct Resolver {
    with_tsconfig: oxc_resolver::Resolver,
    /// For when a tsconfig is broken, or extends one that is not installed.
    plain: oxc_resolver::Resolver,
    /// By package.
    aliases: Vec<OnceLock<Vec<Alias>>>,
    manifests: Vec<OnceLock<Value>>,
}

impl Resolver {
    pub fn new(workspace: &Workspace) -> Self {
        let owned = |words: &[&str]| words.iter().map(ToString::to_string).collect::<Vec<_>>();
        let options = ResolveOptions {
            extensions: owned(&EXTENSIONS),
            extension_alias: vec![
                (".js".into(), owned(&[".ts", ".tsx", ".js", ".jsx", ".d.ts"])),
                (".jsx".into(), owned(&[".tsx", ".jsx"])),
                (".mjs".into(), owned(&[".mts", ".mjs"])),
                (".cjs".into(), owned(&[".cts", ".cjs"])),
            ],
            condition_names: owned(&["source", "development", "node", "import", "require"]),
            builtin_modules: true,
            node_path: false,
            ..ResolveOptions::default()
        };
        let with_tsconfig = ResolveOptions { tsconfig: Some(TsconfigDiscovery::Auto), ..options.clone() };
        Self {
            with_tsconfig: oxc_resolver::Resolver::new(with_tsconfig),
            plain: oxc_resolver::Resolver::new(options),
            aliases: workspace.packages.iter().map(|_| OnceLock::new()).collect(),
            manifests: workspace.packages.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    pub fn resolve(&self, workspace: &Workspace, from: &Utf8Path, specifier: &str) -> Option<Utf8PathBuf> {
        let is_relative = specifier.starts_with('.');
        if let Some(file) = is_relative.then(|| file_at(workspace, &from.parent()?.join(specifier))).flatten() {
            return Some(file);
        }
        if let Some(file) = (!is_relative).then(|| self.by_alias(workspace, from, specifier)).flatten() {
            return Some(file);
        }
        let found = self.as_node_does(workspace, from, specifier);
        if found.as_ref().is_some_and(|path| !is_excluded(workspace, path)) {
            return found;
        }
        let source = if is_relative {
            self.behind_output(workspace, from, specifier)
        } else {
            self.by_package_name(workspace, specifier)
        };
        source.or(found)
    }

    fn as_node_does(&self, workspace: &Workspace, from: &Utf8Path, specifier: &str) -> Option<Utf8PathBuf> {
        let file = workspace.root.join(from);
        let resolution = self.with_tsconfig.resolve_file(&file, specifier).ok();
        let resolution = resolution.or_else(|| self.plain.resolve(file.parent()?, specifier).ok())?;
        let path = Utf8Path::from_path(resolution.path())?.strip_prefix(&workspace.root).ok()?;
        workspace.file(path).map(|file| file.path.clone())
    }

    fn by_alias(&self, workspace: &Workspace, from: &Utf8Path, specifier: &str) -> Option<Utf8PathBuf> {
        let (index, package) = enclosing_package(workspace, from)?;
        let aliases = self.aliases[index].get_or_init(|| aliases::read(&workspace.root, &package.runner_dir));
        aliases.iter().find_map(|alias| file_at(workspace, &alias.apply(specifier)?))
    }

    /// A relative import of a package's folder or of its build output: `require("..")`, `"../dist/parse"`.
    fn behind_output(&self, workspace: &Workspace, from: &Utf8Path, specifier: &str) -> Option<Utf8PathBuf> {
        let path = normalize(&from.parent()?.join(specifier))?;
        let (index, package) = enclosing_package(workspace, &path)?;
        let inner = path.strip_prefix(&package.dir).ok()?;
        match inner.iter().next() {
            None => self.entry(workspace, index, ""),
            Some("dist" | "build" | "lib" | "out") => source_of(workspace, &package.dir, inner.as_str()),
            Some(_) => None,
        }
    }

    fn by_package_name(&self, workspace: &Workspace, specifier: &str) -> Option<Utf8PathBuf> {
        workspace.packages.iter().enumerate().find_map(|(index, package)| {
            let rest = specifier.strip_prefix(&package.name).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
            // A package with no manifest is named after its folder, and nothing can import it by that name.
            let is_named = self.manifest(workspace, index)["name"] == package.name.as_str();
            is_named.then(|| self.entry(workspace, index, rest.trim_start_matches('/')))?
        })
    }

    fn manifest(&self, workspace: &Workspace, index: usize) -> &Value {
        self.manifests[index]
            .get_or_init(|| manifest::read(&workspace.root, &workspace.packages[index].dir).unwrap_or_default())
    }

    /// The source behind a package's entry point, or behind one of its subpaths.
    fn entry(&self, workspace: &Workspace, index: usize, subpath: &str) -> Option<Utf8PathBuf> {
        let manifest = self.manifest(workspace, index);
        let mut targets = exported(&manifest["exports"], subpath);
        if subpath.is_empty() {
            targets
                .extend(["source", "main", "module"].iter().filter_map(|key| manifest[key].as_str()).map(String::from));
        }
        targets.push(if subpath.is_empty() { "index" } else { subpath }.into());
        targets.iter().find_map(|target| source_of(workspace, &workspace.packages[index].dir, target))
    }
}

/// The targets that `exports` gives for a subpath, under any condition.
fn exported(exports: &Value, subpath: &str) -> Vec<String> {
    let key = if subpath.is_empty() { ".".into() } else { format!("./{subpath}") };
    let Some(paths) = exports.as_object().filter(|paths| paths.keys().any(|key| key.starts_with('.'))) else {
        return manifest::strings(exports).into_iter().filter(|_| subpath.is_empty()).map(String::from).collect();
    };
    let by_pattern = paths.iter().filter_map(|(pattern, targets)| {
        let (before, after) = pattern.split_once('*')?;
        Some((key.strip_prefix(before)?.strip_suffix(after)?, targets))
    });
    let matches = paths.get(&key).map(|targets| ("", targets)).into_iter().chain(by_pattern);
    matches
        .flat_map(|(star, targets)| manifest::strings(targets).into_iter().map(move |target| target.replace('*', star)))
        .collect()
}

/// `dist/esm/a/b.js` is itself if that is source; else the first of `src/dist/esm/a/b`, `src/esm/a/b`, `src/a/b`.
fn source_of(workspace: &Workspace, package: &Utf8Path, target: &str) -> Option<Utf8PathBuf> {
    const MAX_OUTPUT_DEPTH: usize = 2;
    let target = normalize(target.into())?;
    let name = target.file_name()?;
    let bare = target.with_file_name(name.split('.').next()?);
    let parts: Vec<&str> = bare.iter().collect();
    let tails = (0..parts.len().min(MAX_OUTPUT_DEPTH + 1)).map(|skipped| parts[skipped..].join("/"));
    let in_source = tails.flat_map(|tail| ["src", "source"].map(|folder| package.join(folder).join(&tail)));
    let mut files =
        std::iter::once(package.join(&target)).chain(in_source).filter_map(|path| file_at(workspace, &path));
    files.find(|path| !is_excluded(workspace, path))
}

/// The file that a path means, from the workspace's list alone. It leaves folders with a manifest to Node's rules.
fn file_at(workspace: &Workspace, path: &Utf8Path) -> Option<Utf8PathBuf> {
    let is_folder = path.as_str().ends_with(['/', '.']);
    let path = normalize(path)?;
    let typed: &[&str] = match path.extension() {
        Some("js" | "jsx") => &["ts", "tsx"],
        Some("mjs") => &["mts"],
        Some("cjs") => &["cts"],
        _ => &[],
    };
    let exact = typed.iter().map(|extension| path.with_extension(extension)).chain([path.clone()]);
    let completed = EXTENSIONS.iter().map(|extension| Utf8PathBuf::from(format!("{path}{extension}")));
    let is_package = workspace.packages.iter().any(|package| package.dir == path);
    let index = EXTENSIONS.iter().filter(|_| !is_package).map(|extension| path.join(format!("index{extension}")));
    let mut candidates = exact.chain(completed).filter(|_| !is_folder).chain(index);
    candidates.find(|path| workspace.file(path).is_some_and(|file| file.role != Role::Excluded("build output")))
}

fn is_excluded(workspace: &Workspace, path: &Utf8Path) -> bool {
    workspace.file(path).is_some_and(|file| matches!(file.role, Role::Excluded(_)))
}

/// By folder, since `path` may be a test that is not written yet.
fn enclosing_package<'w>(workspace: &'w Workspace, path: &Utf8Path) -> Option<(usize, &'w Package)> {
    let holds = |package: &Package| package.language == Language::JavaScript && path.starts_with(&package.dir);
    workspace.packages.iter().enumerate().rfind(|(_, package)| holds(package))
}
