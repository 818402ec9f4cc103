//! Works out what steps need from outside: imports, fixtures, and declarations copied from the team's tests.

use std::collections::BTreeSet;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use indexmap::IndexMap;
use precedent_corpus::case::{Expr, Item, ModuleRef, Piece, Provider, Step, Symbol};
use precedent_corpus::workspace::Framework;

use crate::generate::scene::Scene;
use crate::runner::Import;

/// The names that a runner gives its tests, which are the same however a test file came by them.
const RUNNER_NAMES: [&str; 3] = ["vi", "jest", "expect"];

#[derive(Debug, Clone, Default)]
pub struct Needs {
    pub imports: IndexMap<String, Import>,
    /// The imports that only types use.
    pub type_names: BTreeSet<String>,
    pub fixtures: Vec<String>,
    /// Each after those that it uses.
    pub declarations: IndexMap<String, Expr>,
    pub runner_names: BTreeSet<String>,
    seen: Vec<Arc<Symbol>>,
}

impl Needs {
    /// `None` where one name would stand for two things, or a declaration is lost.
    pub fn of<'a>(scene: &Scene, exprs: impl IntoIterator<Item = &'a Expr>, with_types: bool) -> Option<Self> {
        let mut needs = Self::default();
        exprs.into_iter().try_for_each(|expr| needs.add(scene, expr, with_types))?;
        Some(needs)
    }

    pub fn of_steps(scene: &Scene, steps: &[Step], with_types: bool) -> Option<Self> {
        Self::of(scene, steps.iter().flat_map(Step::exprs), with_types)
    }

    pub fn has(&self, name: &str) -> bool {
        self.seen.iter().any(|symbol| symbol.name == name)
    }

    /// Whether a Python package of this name is one of the workspace's.
    pub fn is_own(&self, root: &str) -> bool {
        self.seen.iter().any(|symbol| match &symbol.provider {
            Provider::Import { module, .. } => {
                module.file.is_some() && module.specifier.split('.').next() == Some(root)
            }
            _ => false,
        })
    }

    /// The workspace's file from which a name is imported.
    pub fn file_of(&self, name: &str) -> Option<&Utf8Path> {
        match &self.seen.iter().find(|symbol| symbol.name == name)?.provider {
            Provider::Import { module, .. } => module.file.as_deref(),
            _ => None,
        }
    }

    pub fn add(&mut self, scene: &Scene, expr: &Expr, with_types: bool) -> Option<()> {
        match expr {
            Expr::Symbol(symbol) => self.add_symbol(scene, symbol, with_types),
            Expr::Code { pieces, .. } => pieces.iter().try_for_each(|piece| match piece {
                Piece::Expr(inner) => self.add(scene, inner, with_types),
                Piece::Types(inner) if with_types => self.add(scene, inner, with_types),
                _ => Some(()),
            }),
            _ => expr.children().into_iter().try_for_each(|child| self.add(scene, child, with_types)),
        }
    }

    fn add_symbol(&mut self, scene: &Scene, symbol: &Arc<Symbol>, with_types: bool) -> Option<()> {
        if self.seen.contains(symbol) {
            return Some(());
        }
        let name = &symbol.name;
        let is_runners = match &symbol.provider {
            Provider::Import { module, .. } => ["vitest", "@jest/globals"].contains(&module.specifier.as_str()),
            provider => *provider == Provider::Global,
        };
        let has_own_names = matches!(scene.framework(), Framework::Vitest | Framework::Jest);
        let is_runners = is_runners && has_own_names && RUNNER_NAMES.contains(&name.as_str());
        if let Some(other) = self.seen.iter().find(|other| other.name == *name) {
            let is_same = if is_runners { self.runner_names.contains(name) } else { are_alike(scene, symbol, other) };
            // `import os.path` and `import os` both bind `os`, and each must run.
            if let (true, Provider::Import { module, item: Item::Whole, .. }) =
                (is_same && scene.is_python(), &symbol.provider)
            {
                self.imports.insert(module.specifier.clone(), import(scene, name, module, &Item::Whole));
            }
            if !matches!(symbol.provider, Provider::Import { types_only: true, .. }) {
                self.type_names.remove(name);
            }
            return is_same.then_some(());
        }
        self.seen.push(symbol.clone());
        match &symbol.provider {
            _ if is_runners => drop(self.runner_names.insert(name.clone())),
            Provider::Global => {}
            Provider::Fixture => self.fixtures.push(name.clone()),
            Provider::Import { types_only: true, .. } if !with_types => {}
            Provider::Import { module, item, types_only } => {
                self.imports.insert(name.clone(), import(scene, name, module, item));
                self.type_names.extend(types_only.then(|| name.clone()));
            }
            Provider::Declared { file } => {
                let text = declaration(scene, file, name)?;
                self.add(scene, text, with_types)?;
                // One statement may declare several names.
                if !self.declarations.values().any(|other| other == text) {
                    self.declarations.insert(name.clone(), text.clone());
                }
            }
        }
        Some(())
    }
}

fn declaration<'a>(scene: &Scene<'a>, file: &Utf8Path, name: &str) -> Option<&'a Expr> {
    scene.suites.iter().find(|suite| suite.path == file)?.declarations.get(name)
}

fn are_alike(scene: &Scene, left: &Symbol, right: &Symbol) -> bool {
    match (&left.provider, &right.provider) {
        (Provider::Declared { file }, Provider::Declared { file: other }) => {
            declaration(scene, file, &left.name) == declaration(scene, other, &right.name)
        }
        (Provider::Import { module, item, .. }, Provider::Import { module: other, item: other_item, .. }) => {
            let binds_root = |module: &ModuleRef| module.specifier.split('.').next() == Some(&left.name);
            let defined = |module: &ModuleRef, item| scene.sources.definition(module.file.as_ref()?, item);
            let is_same_module = if module.file.is_some() { module.file == other.file } else { module == other };
            (is_same_module && item == other_item)
                || (scene.is_python()
                    && (item, other_item) == (&Item::Whole, &Item::Whole)
                    && binds_root(module)
                    && binds_root(other))
                || defined(module, item).is_some_and(|definition| Some(definition) == defined(other, other_item))
        }
        (left, right) => left == right,
    }
}

pub fn import(scene: &Scene, name: &str, module: &ModuleRef, item: &Item) -> Import {
    let specifier = match &module.file {
        Some(file) if !scene.is_python() && module.specifier.starts_with('.') => {
            by_package_name(scene, file, item).unwrap_or_else(|| relative(scene, file))
        }
        _ => module.specifier.clone(),
    };
    let required = requires(scene);
    let is_commonjs = |file: &Utf8PathBuf| scene.sources.module(file).is_ok_and(|module| module.is_commonjs);
    // `module.exports` is the whole of what `require` gives, and the default of what `import` gives.
    let item = match item {
        Item::Default if required && module.file.as_ref().is_none_or(is_commonjs) => Item::Whole,
        Item::Whole if !required && module.file.as_ref().is_some_and(is_commonjs) => Item::Default,
        item => item.clone(),
    };
    Import { name: name.into(), specifier, item, required }
}

/// Whether the test file loads modules with `require`.
pub fn requires(scene: &Scene) -> bool {
    let is_esm = scene.sources.workspace.package_of(&scene.module.path).is_some_and(|package| package.is_esm);
    let by_default = scene.module.is_commonjs && !is_esm && scene.framework() != Framework::Vitest;
    !scene.is_python() && scene.style.requires.unwrap_or(by_default)
}

/// For a file of another package: a specifier of the module's own, or that package's name, which gives the same thing.
fn by_package_name(scene: &Scene, file: &Utf8Path, item: &Item) -> Option<String> {
    let (sources, workspace) = (scene.sources, scene.sources.workspace);
    let home = workspace.package_of(file).filter(|home| !scene.module.path.starts_with(&home.dir))?;
    let wanted = sources.definition(file, item);
    let gives_it = |entry: &Utf8Path| entry == file || (wanted.is_some() && sources.definition(entry, item) == wanted);
    let used =
        scene.module.imports.iter().map(|import| import.module.clone()).filter(|it| !it.specifier.starts_with('.'));
    let mut ways = used.chain(std::iter::once_with(|| sources.resolve(&scene.module.path, &home.name)));
    ways.find(|way| way.file.as_deref().is_some_and(gives_it)).map(|way| way.specifier)
}

fn relative(scene: &Scene, file: &Utf8Path) -> String {
    let folder = scene.test_file.parent().unwrap_or(&scene.test_file);
    let path = specifier_of(scene, &pathdiff::diff_utf8_paths(file, folder).unwrap_or_else(|| file.into()));
    if path.starts_with("../") { path } else { format!("./{path}") }
}

/// A path with the extension that the team's imports have.
pub fn specifier_of(scene: &Scene, path: &Utf8Path) -> String {
    let own = path.extension().unwrap_or_default();
    let compiled = match own {
        "ts" | "tsx" => "js",
        "mts" => "mjs",
        "cts" => "cjs",
        other => other,
    };
    let extension = match scene.style.import_extension.as_deref().unwrap_or_else(|| default_extension(scene)) {
        "ts" => own,
        "" if ["js", "jsx"].contains(&compiled) => "",
        _ => compiled,
    };
    path.with_extension(extension).into_string()
}

/// With no test to follow, the module's own imports show whether an extension is needed.
fn default_extension(scene: &Scene) -> &'static str {
    let mut relative =
        scene.module.imports.iter().map(|import| &import.module.specifier).filter(|path| path.starts_with('.'));
    match relative.next() {
        Some(path) if path.ends_with(".ts") => "ts",
        Some(path) if path.ends_with("js") => "js",
        None if scene.framework() != Framework::Vitest && !scene.is_typescript() && !requires(scene) => "js",
        _ => "",
    }
}
