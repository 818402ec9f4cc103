//! Fits what was learned elsewhere, in a pack or in another package, to the package under test.

use std::collections::BTreeSet;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use precedent_corpus::Language;
use precedent_corpus::case::{Expr, Item, ModuleRef, Provider, Recipe, Symbol};
use precedent_corpus::mine::{Assertions, Description, Pattern, Style, Suite};
use precedent_corpus::source::Sources;
use precedent_corpus::workspace::Framework;
use precedent_index::{PACK_PREFIX, is_always_at_hand};

use super::Kit;
use crate::Result;
use crate::generate::propose::mocking_library;
use crate::generate::scene::Scene;
use crate::knowledge::Knowledge;

/// For each pattern that is wanted, since some will turn out to need what the package lacks.
const CANDIDATES: usize = 2;

pub fn is_borrowed(suite: &Suite) -> bool {
    suite.path.as_str().starts_with(PACK_PREFIX)
}

/// For each piece of code, the best patterns whose needs the package can meet.
pub fn patterns(
    scene: &Scene,
    kit: &Kit,
    knowledge: &Knowledge,
    code: &[Description],
    limit: usize,
) -> Result<Vec<Vec<Pattern>>> {
    let borrower = Borrower::new(scene.sources, kit, &kit.suites, mocking_library(scene));
    let found = knowledge.retrieve(kit.package, &scene.module.path, code, limit * CANDIDATES)?;
    let best = |mut found: Vec<Pattern>| {
        crate::generate::level::rank(scene, &mut found);
        found.into_iter().filter_map(|it| borrower.pattern(it)).take(limit).collect()
    };
    Ok(found.into_iter().map(best).collect())
}

/// What the package can use of the packs' suites. Beside tests of its own, that is only their values.
pub fn suites(sources: &Sources, kit: &Kit, mut suites: Vec<Suite>) -> Vec<Suite> {
    let framework = kit.settings.framework;
    let has_own = kit.suites.iter().any(|suite| suite.tests > 0);
    let library = [(Framework::Vitest, "vi"), (Framework::Jest, "jest")].into_iter().find(|it| it.0 == framework);
    let mut borrower = Borrower::new(sources, kit, &suites, library.map(|(_, name)| Expr::global(name)));
    for suite in &mut suites {
        // One that is lost takes those with it that use it.
        loop {
            let lost = suite.declarations.extract_if(.., |_, text| !borrower.fits([text]));
            let lost: Vec<_> = lost.map(|(name, _)| (suite.path.clone(), name)).collect();
            if lost.is_empty() {
                break;
            }
            lost.iter().for_each(|declared| _ = borrower.declared.remove(declared));
        }
        suite.samples.retain_mut(|sample| borrower.fits(sample.recipe.exprs_mut()));
        suite.examples.retain_mut(|it| !has_own && !it.case.steps.is_empty() && borrower.fits(it.case.exprs_mut()));
        let is_at_home = !suite.imports.is_empty() && suite.imports.iter().all(|file| borrower.owns(file));
        suite.imports.retain(|file| !has_own && borrower.owns(file));
        suite.tests *= u32::from(!has_own);
        suite.style = style(std::mem::take(&mut suite.style), kit, is_at_home);
    }
    suites
}

/// Away from home only the looks hold: how modules are loaded and which names are globals is each project's own.
fn style(mut style: Style, kit: &Kit, is_at_home: bool) -> Style {
    if kit.settings.framework == Framework::Mocha || style.group_word.as_deref() == Some("suite") {
        (style.test_word, style.group_word) = (None, style.group_word.filter(|word| word != "suite"));
    }
    if is_at_home {
        return style;
    }
    let Style { quote, semicolons, indent, test_word, group_word, wraps_groups, spells_functions, matchers, .. } =
        style;
    Style {
        quote,
        semicolons,
        indent,
        test_word: test_word.filter(|word| ["it", "test"].contains(&word.as_str())),
        group_word,
        wraps_groups,
        spells_functions,
        matchers,
        assertions: style.assertions.filter(|it| *it != Assertions::ChaiShould),
        assert_module: style.assert_module,
        test_case: style.test_case,
        annotates: style.annotates.filter(|annotates| *annotates),
        ..Style::default()
    }
}

struct Borrower<'a> {
    sources: &'a Sources<'a>,
    kit: &'a Kit<'a>,
    /// The declarations that can be copied, by file and name.
    declared: BTreeSet<(Utf8PathBuf, String)>,
    /// `vi`, `jest` or `sinon`.
    library: Option<Expr>,
}

impl<'a> Borrower<'a> {
    fn new(sources: &'a Sources, kit: &'a Kit, suites: &[Suite], library: Option<Expr>) -> Self {
        let declared = suites.iter().flat_map(|it| it.declarations.keys().map(|name| (it.path.clone(), name.clone())));
        Self { sources, kit, declared: declared.collect(), library }
    }

    fn pattern(&self, mut pattern: Pattern) -> Option<Pattern> {
        if pattern.places.iter().all(|place| self.owns(&place.file)) && pattern.packages.len() == 1 {
            return Some(pattern);
        }
        let fits = |recipe: &mut Recipe| self.fits(recipe.exprs_mut());
        pattern.pools.iter_mut().for_each(|pool| pool.retain_mut(fits));
        self.fits(pattern.skeleton.exprs_mut()).then_some(pattern)
    }

    /// Puts `exprs` in the package's terms, and tells whether it has all that they name.
    fn fits<'e>(&self, exprs: impl IntoIterator<Item = &'e mut Expr>) -> bool {
        exprs.into_iter().all(|expr| match expr {
            Expr::Member(object, member) if is_mocking_library(object) => {
                // Of their functions, sinon has only the plain spy.
                let is_sinon = self.kit.settings.framework == Framework::Mocha;
                let Some(library) = self.library.as_ref().filter(|_| !is_sinon || member == "fn") else { return false };
                *expr = library.clone().member(if is_sinon { "spy" } else { member });
                true
            }
            Expr::Symbol(symbol) => self.has(Arc::make_mut(symbol)),
            _ => self.fits(expr.children_mut()),
        })
    }

    fn has(&self, symbol: &mut Symbol) -> bool {
        let (name, kit) = (symbol.name.as_str(), self.kit);
        if is_runners(symbol, &["expect", "vi", "jest"]) {
            symbol.provider = Provider::Global;
            return name == "expect" && kit.settings.framework != Framework::Mocha;
        }
        match &mut symbol.provider {
            Provider::Global => true,
            Provider::Declared { file } => self.declared.contains(&(file.clone(), name.into())),
            Provider::Fixture => {
                is_always_at_hand(name)
                    || (name == "mocker" && kit.runner.has("pytest_mock"))
                    || kit.suites.iter().any(|suite| suite.fixtures.iter().any(|own| own == name))
            }
            Provider::Import { module: ModuleRef { file: Some(file), .. }, item, .. } if self.owns(file) => {
                !matches!(item, Item::Named(_))
                    || file.ends_with("__init__.py")
                    || self.sources.definition(file, item).is_some()
            }
            // What was a file of the pack's workspace may be a dependency here.
            Provider::Import { module, .. } => {
                module.file.take_if(|file| self.sources.workspace.file(file).is_none());
                self.is_installed(&module.specifier)
            }
        }
    }

    fn owns(&self, file: &Utf8Path) -> bool {
        self.sources.workspace.package_of(file).is_some_and(|package| std::ptr::eq(package, self.kit.package))
    }

    fn is_installed(&self, specifier: &str) -> bool {
        let parts = if specifier.starts_with('@') { 2 } else { 1 };
        let separator = if self.kit.package.language == Language::Python { '.' } else { '/' };
        let name = specifier.match_indices(separator).nth(parts - 1).map_or(specifier, |(at, _)| &specifier[..at]);
        let is_bare = !name.is_empty() && !name.starts_with('.');
        is_bare && (name.starts_with("node:") || is_always_at_hand(name) || self.kit.runner.has(name))
    }
}

fn is_mocking_library(expr: &Expr) -> bool {
    matches!(expr, Expr::Symbol(symbol) if is_runners(symbol, &["vi", "jest"]))
}

/// Whether it is one of these names of vitest or jest, as a global or imported.
fn is_runners(symbol: &Symbol, names: &[&str]) -> bool {
    names.contains(&symbol.name.as_str())
        && match &symbol.provider {
            Provider::Import { module, .. } => ["vitest", "@jest/globals"].contains(&module.specifier.as_str()),
            provider => *provider == Provider::Global,
        }
}
