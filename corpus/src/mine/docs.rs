//! Mines the examples in documentation, which a language first writes as tests.

use camino::Utf8Path;

use super::catalog::Catalog;
use super::outline::{Group, Outline, Statement, Test};
use super::{Depth, Example, SkippedTest, Style, Suite, file};
use crate::case::{Item, ModuleRef};
use crate::language::{javascript, python};
use crate::source::{Import, Module, Sources};
use crate::syntax::Syntax;
use crate::{Language, Result};

const MAX_PAGE: u64 = 1 << 20;

/// The text of a file that holds one test.
pub(crate) struct DocTest {
    pub title: String,
    pub line: u32,
    pub text: String,
}

/// Mines the examples in a source file's docstrings and doc comments, and the doctests of its package's manual.
pub fn doc_examples(sources: &Sources, path: &Utf8Path) -> Result<Suite> {
    super::with_deep_stack(|| mine(sources, path))
}

/// Mines tests that are in no file, and that see what the source file at `path` imports and defines.
pub fn examples_in(sources: &Sources, path: &Utf8Path, tests: String) -> Result<Suite> {
    super::with_deep_stack(|| {
        let mut outline = file::outline(sources, &Syntax::parse(path, tests)?);
        let known = names_in_scope(sources, &*sources.module(path)?);
        // Their author could only guess where these come from.
        let is_guess =
            |it: &Statement| matches!(it, Statement::Import(own) if known.iter().any(|it| it.name == own.name));
        outline.root.statements.retain(|statement| !is_guess(statement));
        outline.root.statements.splice(0..0, known.into_iter().map(Statement::Import));
        let catalog = Catalog::new(sources, path, sources.module(path)?.language, Depth::Deep);
        Ok(lessons(&catalog, &outline))
    })
}

fn mine(sources: &Sources, path: &Utf8Path) -> Result<Suite> {
    let syntax = Syntax::read(&sources.workspace.root, path)?;
    let catalog = Catalog::new(sources, path, syntax.language, Depth::Deep);
    let doc_tests = match syntax.language {
        Language::JavaScript => javascript::suite::doc_tests(&syntax),
        Language::Python => {
            let of_manual = pages_about(sources, path).into_iter().flat_map(|page| python::suite::page_tests(&page));
            python::suite::doc_tests(&syntax).into_iter().chain(of_manual).collect()
        }
    };
    if doc_tests.is_empty() {
        return Ok(file::empty_suite(&catalog));
    }
    let statements = names_in_scope(sources, &*sources.module(path)?).into_iter().map(Statement::Import).collect();
    let mut outline = Outline { root: Group { statements, ..Group::default() }, ..Outline::default() };
    for DocTest { title, line, text } in doc_tests {
        let Outline { root, names, .. } = file::outline(sources, &Syntax::parse(path, text)?);
        outline.names.assigned.extend(names.assigned);
        outline.names.rewritten.extend(names.rewritten);
        outline.names.inner.extend(names.inner);
        let broken = Test { skip: Some("it does not parse".into()), ..Default::default() };
        let mut test = root.tests.into_iter().next().unwrap_or(broken);
        (test.title, test.line) = (title, line);
        outline.root.tests.push(test);
    }
    Ok(lessons(&catalog, &outline))
}

fn lessons(catalog: &Catalog, outline: &Outline) -> Suite {
    let mut suite = Suite { tests_module: Some(catalog.path.into()), ..file::empty_suite(catalog) };
    file::learn(catalog, outline, false, &mut suite);
    // Much of what documentation shows is a bare value, or the use of something else.
    let (examples, idle): (Vec<_>, Vec<_>) = suite.examples.into_iter().partition(|example| example.subject.is_some());
    let unmined = idle.into_iter().filter(|example| !examples.iter().any(|mined| mined.line == example.line));
    let reason = "it calls none of the workspace's code";
    suite.skipped.extend(unmined.map(|Example { title, line, .. }| SkippedTest { title, line, reason: reason.into() }));
    Suite { examples, style: Style::default(), ..suite }
}

/// The text of the package's README and of the pages in its `docs` folder, if they name the module.
fn pages_about(sources: &Sources, path: &Utf8Path) -> Vec<String> {
    let Some(package) = sources.workspace.package_of(path) else { return Vec::new() };
    let (dir, name) = (sources.workspace.root.join(&package.dir), sources.dotted_name(path));
    let mut walk = ignore::WalkBuilder::new(dir.join("docs"));
    walk.add(dir.join("doc")).add(dir.join("README.md")).add(dir.join("README.rst"));
    let files = walk.max_filesize(Some(MAX_PAGE)).sort_by_file_path(Ord::cmp).build().flatten();
    let pages = files.filter(|file| file.path().extension().is_some_and(|end| end == "md" || end == "rst"));
    let texts = pages.filter_map(|page| std::fs::read(page.path()).ok());
    texts.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).filter(|text| text.contains(&name)).collect()
}

/// An example sees what its module imports and defines.
fn names_in_scope(sources: &Sources, module: &Module) -> Vec<Import> {
    let specifier = match module.language {
        Language::JavaScript => format!("./{}", module.path.file_stem().unwrap_or_default()),
        Language::Python => sources.dotted_name(&module.path),
    };
    let own = ModuleRef { specifier, file: Some(module.path.clone()) };
    let import = |(name, export): (&str, Option<&Item>)| {
        let item = export.cloned().or((module.language == Language::Python).then(|| Item::Named(name.into())))?;
        Some(Import { name: name.into(), module: own.clone(), item, types_only: false })
    };
    module.imports.iter().cloned().chain(top_level(module).filter_map(import)).collect()
}

fn top_level(module: &Module) -> impl Iterator<Item = (&str, Option<&Item>)> {
    let functions = module.functions.iter().map(|function| (function.name.as_str(), function.export.as_ref()));
    let classes = module.classes.iter().map(|class| (class.name.as_str(), class.export.as_ref()));
    functions
        .chain(classes)
        .chain(module.variables.iter().map(|variable| (variable.name.as_str(), variable.export.as_ref())))
}

/// The names that a module defines or imports.
pub(crate) fn top_level_names(module: &Module) -> impl Iterator<Item = &str> {
    let imported = module.imports.iter().map(|import| import.name.as_str()).filter(|name| !name.is_empty());
    top_level(module).map(|(name, _)| name).chain(imported)
}
