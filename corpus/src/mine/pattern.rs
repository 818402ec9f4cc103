//! A pattern: the skeleton that several tests share.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8PathBuf;
use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Description, Example, Suite, naming};
use crate::Language;
use crate::case::print::Printer;
use crate::case::{Case, Expr, Provider, Recipe, Symbol};

const MAX_PLACES: usize = 8;
const MAX_POOL: usize = 24;
const MAX_WORDS: usize = 48;

/// Twelve hex digits of a hash of the language and the skeleton, whatever its variables are called.
pub type PatternId = String;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Pattern {
    pub id: PatternId,
    /// What its tests do, in a few words.
    pub name: String,
    /// The skeleton, printed.
    pub structure: String,
    pub language: Language,
    pub skeleton: Case,
    /// How many tests have this skeleton.
    pub examples: u32,
    /// The first of them, by path and line.
    pub places: Vec<Place>,
    /// The folders of the packages in which it occurs.
    pub packages: Vec<Utf8PathBuf>,
    /// For each `Hole::Input`, distinct values that filled it.
    pub pools: Vec<Vec<Recipe>>,
    /// What the skeleton imports, copies or asks of pytest.
    pub needs: Vec<Symbol>,
    /// The code that its examples test.
    pub description: Description,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub file: Utf8PathBuf,
    pub line: u32,
    pub title: String,
}

/// Joins the examples that share a skeleton. The result is sorted by id, and does not depend on the order of `suites`.
pub fn patterns<'a>(suites: impl IntoIterator<Item = &'a Suite>) -> Vec<Pattern> {
    patterns_where(suites, |_| true)
}

/// Those of [`patterns`] whose ids are wanted.
pub fn patterns_where<'a>(suites: impl IntoIterator<Item = &'a Suite>, wanted: impl Fn(&str) -> bool) -> Vec<Pattern> {
    let mut by_id: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for suite in suites.into_iter().sorted_by_key(|suite| &suite.path) {
        for example in suite.examples.iter().filter(|example| wanted(&example.pattern)) {
            by_id.entry(&example.pattern).or_default().push((suite, example));
        }
    }
    by_id.par_iter().map(|(_, examples)| join(examples)).collect()
}

fn join(examples: &[(&Suite, &Example)]) -> Pattern {
    let (suite, first) = examples[0];
    let tests: Vec<_> = examples.iter().dedup_by(|a, b| (&a.0.path, a.1.line) == (&b.0.path, b.1.line)).collect();
    let place = |(suite, example): &&(&Suite, &Example)| Place {
        file: suite.path.clone(),
        line: example.line,
        title: example.title.clone(),
    };
    let pool = |hole: usize| {
        // One value from each test comes before a second row of any table.
        let values = tests.iter().copied().chain(examples).filter_map(|(_, example)| example.inputs.get(hole));
        values.filter(|value| !value.exprs().any(Expr::inherits)).unique().take(MAX_POOL).cloned().collect()
    };
    let mut counts: BTreeMap<&str, u32> = BTreeMap::new();
    for (word, count) in tests.iter().flat_map(|(_, example)| &example.description.words) {
        *counts.entry(word).or_default() += count;
    }
    let most_used = counts.into_iter().sorted_by_key(|(_, count)| std::cmp::Reverse(*count)).take(MAX_WORDS);
    let mostly = |holds: fn(&Description) -> bool| {
        2 * tests.iter().filter(|(_, example)| holds(&example.description)).count() > tests.len()
    };
    Pattern {
        id: first.pattern.clone(),
        name: naming::name(&first.skeleton, suite.language),
        structure: structure(&first.skeleton, suite.language),
        language: suite.language,
        skeleton: first.skeleton.clone(),
        examples: tests.len() as u32,
        places: tests.iter().take(MAX_PLACES).map(place).collect(),
        packages: tests.iter().map(|(suite, _)| &suite.package).sorted().dedup().cloned().collect(),
        pools: (0..first.inputs.len()).map(pool).collect(),
        needs: needs(&first.skeleton).into_iter().cloned().collect(),
        description: Description {
            words: most_used.map(|(word, count)| (word.into(), count)).sorted().collect(),
            is_class: mostly(|description| description.is_class),
            is_async: mostly(|description| description.is_async),
            ..first.description.clone()
        },
    }
}

/// A skeleton, printed.
pub fn structure(skeleton: &Case, language: Language) -> String {
    let printer = Printer::plain(language);
    skeleton.steps.iter().map(|step| printer.step(step)).join("\n")
}

fn needs(skeleton: &Case) -> BTreeSet<&Symbol> {
    let mut needs = BTreeSet::new();
    for step in &skeleton.steps {
        step.walk(&mut |expr| match expr {
            Expr::Symbol(symbol) if symbol.provider != Provider::Global => _ = needs.insert(&**symbol),
            _ => {}
        });
    }
    needs
}

/// A skeleton's variables are named for their roles, so its text does not depend on the test's names. Helpers that
/// share a name are told apart by their files.
pub(super) fn id_of(skeleton: &Case, language: Language) -> PatternId {
    let files = needs(skeleton).into_iter().filter_map(|symbol| match &symbol.provider {
        Provider::Import { module, .. } => module.file.as_ref(),
        Provider::Declared { file } => Some(file),
        _ => None,
    });
    let key = format!("{language:?}\n{}\n{}", structure(skeleton, language), files.format("\n"));
    format!("{:012x}", xxhash_rust::xxh3::xxh3_64(key.as_bytes()) >> 16)
}
