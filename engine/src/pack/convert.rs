//! Turns a suite into a part of a pack, and back.

use std::collections::BTreeMap;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use precedent_corpus::case::{Case, Expr, Provider};
use precedent_corpus::mine::{Example, Suite};
use precedent_index::PACK_PREFIX;

use super::format::{ExampleRecord, FileRecord, Part};
use super::scrub::scrub;

/// A longer test is not replayed, so only its pattern is kept.
const MAX_STEPS: usize = 16;
/// In expressions. Each is up to four levels of JSON, of which readers take 128.
const MAX_DEPTH: usize = 28;

pub fn part_of(mut suite: Suite, package: &str, root: &Utf8Path) -> Part {
    scrub(&mut suite, root);
    suite.examples.retain(|example| example.skeleton.exprs().all(is_shallow));
    suite.samples.retain(|sample| sample.recipe.exprs().all(is_shallow));
    suite.drop_unused_declarations();
    suite.declarations.retain(|_, text| is_shallow(text));
    let mut skeletons = BTreeMap::new();
    for Example { case, inputs, pattern, skeleton, .. } in &mut suite.examples {
        if case.steps.len() > MAX_STEPS || case.exprs().any(|expr| expr.inherits() || !is_shallow(expr)) {
            case.steps.clear();
        }
        inputs.iter_mut().filter(|input| !input.exprs().all(is_shallow)).for_each(|input| *input = Expr::Null.into());
        let skeleton = std::mem::take(skeleton);
        skeletons.entry(pattern.clone()).or_insert(skeleton);
    }
    let symbols = suite.shorten_symbols();
    let record = |Example { title, pattern, subject, description, inputs, case, .. }| ExampleRecord {
        title,
        pattern,
        subject,
        description,
        inputs,
        steps: case.steps,
    };
    let file = FileRecord {
        path: suite.path,
        package: package.into(),
        language: suite.language,
        has_tests: suite.tests > 0,
        style: suite.style,
        imports: suite.imports,
        symbols,
        declarations: suite.declarations,
        recipes: suite.samples,
        examples: suite.examples.into_iter().map(record).collect(),
    };
    Part { file, skeletons }
}

/// Its path, and those of the files that its declarations are copied from, are moved below the pack's name.
pub fn suite_of(Part { file, skeletons }: Part, pack: &str) -> Suite {
    let home = Utf8PathBuf::from(format!("{PACK_PREFIX}{pack}/{}", file.package));
    let mut suite = Suite::empty(home.join(&file.path), home.clone(), file.language);
    for (line, (_, test)) in (1..).zip(&file.examples.into_iter().chunk_by(|example| example.title.clone())) {
        suite.examples.extend(test.map(|ExampleRecord { title, pattern, subject, description, inputs, steps }| {
            Example {
                title,
                line,
                case: Case { steps },
                subject,
                pattern,
                skeleton: Case::default(),
                inputs,
                description,
            }
        }));
    }
    (suite.tests, suite.style, suite.imports) = (file.has_tests.into(), file.style, file.imports);
    (suite.samples, suite.declarations) = (file.recipes, file.declarations);
    // Before the skeletons come in, as their variables may have the names of symbols.
    let mut suite = suite.with_symbols(&file.symbols);
    suite.examples.iter_mut().for_each(|example| example.skeleton = skeletons[&example.pattern].clone());
    suite.rewrite(|expr| {
        if let Expr::Symbol(symbol) = expr
            && matches!(symbol.provider, Provider::Declared { .. })
            && let Provider::Declared { file } = &mut Arc::make_mut(symbol).provider
        {
            *file = home.join(&*file);
        }
    });
    suite
}

fn is_shallow(expr: &Expr) -> bool {
    fn fits(expr: &Expr, levels: usize) -> bool {
        levels > 0 && expr.children().into_iter().all(|child| fits(child, levels - 1))
    }
    fits(expr, MAX_DEPTH)
}
