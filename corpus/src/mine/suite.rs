//! What one test file teaches.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use super::{Description, PatternId, Style};
use crate::Language;
use crate::case::{Case, Expr, Provider, Recipe, Symbol};
use crate::hashed::HashMap;
use crate::source::Definition;

/// Where each name comes from.
pub type Symbols = BTreeMap<String, Provider>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Suite {
    pub path: Utf8PathBuf,
    /// Its package's folder.
    pub package: Utf8PathBuf,
    pub language: Language,
    /// We wrote it, so it teaches nothing: only `imports` and `tests_module` are filled.
    pub is_generated: bool,
    /// The workspace files that it imports.
    pub imports: Vec<Utf8PathBuf>,
    /// The other files that mining read. When one changes, the suite is stale.
    pub read: Vec<Utf8PathBuf>,
    /// The source file to which it is dedicated, if its name and imports show one.
    pub tests_module: Option<Utf8PathBuf>,
    /// Tests found, mined or not. A table is one test.
    pub tests: u32,
    pub skipped: Vec<SkippedTest>,
    pub examples: Vec<Example>,
    pub samples: Vec<Sample>,
    /// The whole text of each declaration that a `Provider::Declared` symbol names.
    pub declarations: BTreeMap<String, Expr>,
    /// The fixtures that a `conftest.py` defines.
    pub fixtures: Vec<String>,
    pub style: Style,
}

impl Suite {
    /// A suite that teaches nothing.
    pub fn empty(path: Utf8PathBuf, package: Utf8PathBuf, language: Language) -> Self {
        Self {
            path,
            package,
            language,
            is_generated: false,
            imports: Vec::new(),
            read: Vec::new(),
            tests_module: None,
            tests: 0,
            skipped: Vec::new(),
            examples: Vec::new(),
            samples: Vec::new(),
            declarations: BTreeMap::new(),
            fixtures: Vec::new(),
            style: Style::default(),
        }
    }

    /// Visits every expression of its examples, samples and declarations, children first.
    pub fn rewrite(&mut self, mut change: impl FnMut(&mut Expr)) {
        let in_examples = self.examples.iter_mut().flat_map(|Example { case, skeleton, inputs, .. }| {
            case.exprs_mut().chain(skeleton.exprs_mut()).chain(inputs.iter_mut().flat_map(Recipe::exprs_mut))
        });
        let in_samples = self.samples.iter_mut().flat_map(|sample| sample.recipe.exprs_mut());
        in_examples.chain(in_samples).chain(self.declarations.values_mut()).for_each(|expr| expr.rewrite(&mut change));
    }

    /// For storing: writes each symbol as a `Var`, if its name means nothing else in the suite.
    pub fn shorten_symbols(&mut self) -> Symbols {
        let mut meanings: HashMap<String, Option<Arc<Symbol>>> = HashMap::default();
        self.rewrite(|expr| {
            let (name, symbol) = match &*expr {
                Expr::Var(name) => (name, None),
                Expr::Symbol(symbol) => (&symbol.name, Some(symbol)),
                _ => return,
            };
            match meanings.get_mut(name) {
                Some(meaning) => _ = meaning.take_if(|meaning| Some(&*meaning) != symbol),
                None => _ = meanings.insert(name.clone(), symbol.cloned()),
            }
        });
        self.rewrite(|expr| match expr {
            Expr::Symbol(symbol) if meanings[&symbol.name].is_some() => *expr = Expr::var(&symbol.name),
            _ => {}
        });
        meanings.into_iter().filter_map(|(name, symbol)| Some((name, symbol?.provider.clone()))).collect()
    }

    /// Undoes [`Suite::shorten_symbols`].
    pub fn with_symbols(mut self, symbols: &Symbols) -> Self {
        let symbol = |(name, provider): (&String, &Provider)| Symbol { name: name.clone(), provider: provider.clone() };
        let symbols: HashMap<&str, Expr> =
            symbols.iter().map(|named| (named.0.as_str(), symbol(named).into())).collect();
        self.rewrite(|expr| {
            if let Some(symbol) = expr.as_var().and_then(|name| symbols.get(name)) {
                *expr = symbol.clone();
            }
        });
        self
    }

    pub fn drop_unused_declarations(&mut self) {
        if self.declarations.is_empty() {
            return;
        }
        let in_cases = self.examples.iter().flat_map(|example| example.case.exprs());
        let used = self.declarations_for(in_cases.chain(self.samples.iter().flat_map(|sample| sample.recipe.exprs())));
        let used: BTreeSet<String> = used.into_iter().map(|(name, _)| name.into()).collect();
        self.declarations.retain(|name, _| used.contains(name));
    }

    /// The declarations that `exprs` need, directly or not, each after those that it needs.
    pub fn declarations_for<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> Vec<(&str, &Expr)> {
        let (mut seen, mut found) = (Vec::new(), Vec::new());
        exprs.into_iter().for_each(|expr| self.collect_declarations(expr, &mut seen, &mut found));
        found
    }

    fn collect_declarations<'s>(&'s self, expr: &Expr, seen: &mut Vec<&'s str>, found: &mut Vec<(&'s str, &'s Expr)>) {
        expr.walk(&mut |part| {
            if let Expr::Symbol(symbol) = part
                && matches!(&symbol.provider, Provider::Declared { file } if *file == self.path)
                && let Some((name, declaration)) = self.declarations.get_key_value(&symbol.name)
                && !seen.contains(&name.as_str())
            {
                seen.push(name);
                self.collect_declarations(declaration, seen, found);
                found.push((name, declaration));
            }
        });
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SkippedTest {
    pub title: String,
    pub line: u32,
    pub reason: String,
}

/// A test, a row of its table, or a part of a long one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Example {
    pub title: String,
    pub line: u32,
    /// As the team wrote it, with the shared set-up that it needs put first. It stands alone.
    pub case: Case,
    pub subject: Option<Definition>,
    pub pattern: PatternId,
    /// `case` with holes for the subject, its inputs and the expected values; of a long case, its opening.
    pub skeleton: Case,
    /// What filled each `Hole::Input`.
    pub inputs: Vec<Recipe>,
    pub description: Description,
}

/// A value that the team uses, with what is known of where it fits.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sample {
    pub recipe: Recipe,
    /// In `snake_case`: the parameters, variables, keys and fixtures that held it.
    pub names: Vec<String>,
    /// Class and type names: what it constructs, what its factory returns, what its parameter declares.
    pub types: Vec<String>,
}
