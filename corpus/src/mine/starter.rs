//! The starter pack: the tests in `starter/`, mined like any others.

use std::sync::LazyLock;

use camino::Utf8Path;

use super::catalog::Catalog;
use super::outline::Statement;
use super::{Depth, Style, Suite, file};
use crate::source::Sources;
use crate::syntax::Syntax;
use crate::workspace::Workspace;

const FILES: [(&str, &str); 2] = [
    ("starter/shapes.js", include_str!("../../starter/shapes.js")),
    ("starter/shapes.py", include_str!("../../starter/shapes.py")),
];
/// The module that the starter's tests pretend to test.
const SUBJECT: &str = "subject";

/// The suites that serve a repo with no tests, mined from tests that are part of this crate.
pub fn starter() -> &'static [Suite] {
    static SUITES: LazyLock<Vec<Suite>> = LazyLock::new(|| {
        let workspace = Workspace { root: "/".into(), packages: Vec::new(), files: Vec::new() };
        let sources = Sources::new(&workspace);
        FILES.iter().map(|(path, text)| mine(&sources, Utf8Path::new(path), text)).collect()
    });
    &SUITES
}

fn mine(sources: &Sources, path: &Utf8Path, text: &str) -> Suite {
    let syntax = Syntax::parse(path, text.into()).expect("the starter pack parses");
    let mut outline = file::outline(sources, &syntax);
    for statement in &mut outline.root.statements {
        if let Statement::Import(import) = statement {
            import.module.file = import.module.specifier.ends_with(SUBJECT).then(|| SUBJECT.into());
        }
    }
    let catalog = Catalog::new(sources, path, syntax.language, Depth::Shallow);
    let mut suite = file::empty_suite(&catalog);
    file::learn(&catalog, &outline, false, &mut suite);
    // Only its shapes and its plain values mean anything in another repo.
    suite.samples.retain(|sample| sample.recipe.value.is_literal());
    Suite { style: Style::default(), ..suite }
}
