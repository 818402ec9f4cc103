//! Maps dotted module names to workspace files, and back.

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;

use crate::Language;
use crate::case::{Item, ModuleRef};
use crate::source::Import;
use crate::workspace::{Package, Role, Workspace};

pub(crate) fn resolve(workspace: &Workspace, from: &Utf8Path, specifier: &str) -> ModuleRef {
    let name = specifier.trim_start_matches('.');
    let levels = specifier.len() - name.len();
    if levels == 0 {
        return ModuleRef { specifier: name.into(), file: absolute(workspace, from, name) };
    }
    let Some(base) = from.ancestors().nth(levels) else { return ModuleRef { specifier: specifier.into(), file: None } };
    let file = module_in(workspace, base, name);
    let package = dotted_name(workspace, &base.join("__init__.py"));
    let absolute = [package.as_str(), name].into_iter().filter(|part| !part.is_empty()).join(".");
    ModuleRef { specifier: if absolute.is_empty() { specifier.into() } else { absolute }, file }
}

/// What an import runs beside the module that it names: a submodule, and the packages around them.
pub(crate) fn also_loaded(workspace: &Workspace, from: &Utf8Path, import: &Import) -> Vec<Utf8PathBuf> {
    let package = &import.module.specifier;
    let submodule = match &import.item {
        Item::Named(name) if package.ends_with('.') => resolve(workspace, from, &format!("{package}{name}")).file,
        Item::Named(name) => resolve(workspace, from, &format!("{package}.{name}")).file,
        _ => None,
    };
    let folders = submodule.iter().chain(&import.module.file).take(1).flat_map(|file| file.ancestors().skip(1));
    let packages = folders.map(|dir| dir.join("__init__.py")).take_while(|file| workspace.file(file).is_some());
    submodule.clone().into_iter().chain(packages).collect()
}

/// From the deepest import root that holds the file.
pub(crate) fn dotted_name(workspace: &Workspace, path: &Utf8Path) -> String {
    let roots = enclosing_package(workspace, path).into_iter().flat_map(|package| &package.import_roots);
    let inner = roots.filter_map(|root| path.strip_prefix(root).ok()).min_by_key(|inner| inner.as_str().len());
    inner.unwrap_or(path).with_extension("").iter().filter(|part| *part != "__init__").join(".")
}

fn absolute(workspace: &Workspace, from: &Utf8Path, name: &str) -> Option<Utf8PathBuf> {
    let has = |dir: &Utf8Path, name: &str| workspace.file(&dir.join(name)).is_some();
    // pytest puts on `sys.path` the first folder above a test or a conftest.py that is no package; Python, a script's.
    let beside = from.ancestors().skip(1).filter(|dir| !has(dir, "__init__.py")).enumerate();
    let beside = beside.filter(|(index, dir)| *index == 0 || has(dir, "conftest.py")).map(|(_, dir)| dir);
    let own = enclosing_package(workspace, from).into_iter().flat_map(|package| &package.import_roots);
    let is_source = |path: &Utf8Path| workspace.file(path).is_some_and(|file| file.role == Role::Source);
    // A namespace package's `types.py` does not hide the standard one from the modules beside it.
    let beside = beside.filter(|_| !is_source(from));
    let found = own.map(Utf8PathBuf::as_path).chain(beside).find_map(|root| module_in(workspace, root, name));
    found.or_else(|| {
        let roots = workspace.packages.iter().flat_map(|package| &package.import_roots);
        let is_installed = |root: &Utf8Path, path: &Utf8Path| path.parent() != Some(root) || root.ends_with("src");
        roots.into_iter().find_map(|root| {
            module_in(workspace, root, name).filter(|path| is_source(path) && is_installed(root, path))
        })
    })
}

fn module_in(workspace: &Workspace, root: &Utf8Path, name: &str) -> Option<Utf8PathBuf> {
    let path = name.split('.').filter(|part| !part.is_empty()).fold(root.to_owned(), |path, part| path.join(part));
    let file = (!name.is_empty()).then(|| Utf8PathBuf::from(format!("{path}.py")));
    std::iter::once(path.join("__init__.py")).chain(file).find(|path| workspace.file(path).is_some())
}

/// By folder, since `path` may be a test that is not written yet.
fn enclosing_package<'w>(workspace: &'w Workspace, path: &Utf8Path) -> Option<&'w Package> {
    workspace.packages.iter().rfind(|package| package.language == Language::Python && path.starts_with(&package.dir))
}
