//! How a test names modules, fixtures and what it takes from dependencies.

use camino::Utf8Path;
use precedent_corpus::case::{Expr, Item, ModuleRef, Provider, Symbol};

/// `from specifier import name`, of a dependency or the standard library.
pub fn named(specifier: &str, name: &str) -> Expr {
    external(specifier, name, Item::Named(name.into()))
}

/// Python's `import specifier`.
pub fn whole(specifier: &str) -> Expr {
    external(specifier, specifier, Item::Whole)
}

pub fn external(specifier: &str, name: &str, item: Item) -> Expr {
    let module = ModuleRef { specifier: specifier.into(), file: None };
    Symbol { name: name.into(), provider: Provider::Import { module, item, types_only: false } }.into()
}

pub fn fixture(name: &str) -> Expr {
    Symbol { name: name.into(), provider: Provider::Fixture }.into()
}

/// The name by which people know a module: its folder's, for an index file.
pub fn module_name(file: &Utf8Path) -> &str {
    match file.file_stem().unwrap_or_default() {
        stem @ ("index" | "__init__") => file.parent().and_then(Utf8Path::file_name).unwrap_or(stem),
        stem => stem,
    }
}

pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_numeric()) && name.chars().all(|c| c == '_' || c == '$' || c.is_alphanumeric())
}
