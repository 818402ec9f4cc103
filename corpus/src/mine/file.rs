//! Mines one file.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use heck::ToSnakeCase;
use itertools::Itertools;

use super::catalog::Catalog;
use super::file_scope::{FileScope, symbol_of};
use super::flow::{Flow, parts};
use super::link::Linker;
use super::outline::{Group, Outline, Statement, Test};
use super::sample::Samples;
use super::style::Tally;
use super::subject::Clues;
use super::tidy::{Origin, Tidied};
use super::{
    Depth, Description, Example, GENERATED_END_MARK, GENERATED_MARK, Route, SkippedTest, Suite, pattern, skeleton,
    table, without_generated,
};
use crate::case::{Case, Check, Expr, Item, Step};
use crate::language::{javascript, python};
use crate::source::{Import, Sources};
use crate::syntax::Syntax;
use crate::workspace::Role;
use crate::{Language, Result};

pub(super) fn mine(sources: &Sources, path: &Utf8Path, depth: Depth) -> Result<Suite> {
    let mut syntax = Syntax::read(&sources.workspace.root, path)?;
    if syntax.text.contains(GENERATED_END_MARK) {
        syntax = Syntax::parse(path, without_generated(&syntax.text))?;
    }
    let outline = outline(sources, &syntax);
    if outline.root.all_tests().is_empty() {
        syntax.check()?;
    }
    let catalog = Catalog::new(sources, path, syntax.language, depth);
    let mut suite = empty_suite(&catalog);
    let imports = imports(&outline.root);
    suite.imports = imported_files(&catalog, &imports);
    let is_support = sources.workspace.file(path).is_some_and(|file| file.role == Role::Support);
    if !is_support {
        suite.tests_module = tested_module(&catalog, &suite.imports, &imports);
    }
    suite.is_generated = syntax.text.lines().next().is_some_and(|line| line.contains(GENERATED_MARK));
    if !suite.is_generated {
        learn(&catalog, &outline, is_support, &mut suite);
        suite.style.route = route(&catalog, &imports, suite.tests_module.as_deref());
    }
    Ok(suite)
}

pub(super) fn outline(sources: &Sources, syntax: &Syntax) -> Outline {
    match syntax.language {
        Language::JavaScript => javascript::suite::outline(sources, syntax),
        Language::Python => python::suite::outline(sources, syntax),
    }
}

pub(super) fn empty_suite(catalog: &Catalog) -> Suite {
    let package = catalog.sources.workspace.package_of(catalog.path).map(|package| package.dir.clone());
    Suite::empty(catalog.path.into(), package.unwrap_or_default(), catalog.language)
}

/// Adds what an outline teaches to `suite`.
pub(super) fn learn(catalog: &Catalog, outline: &Outline, is_support: bool, suite: &mut Suite) {
    let scope = FileScope::new(catalog.path, outline);
    let declaration = |(name, statement): (&&str, &&Statement)| {
        ((*name).to_owned(), Linker::new(&scope, catalog.language, 0).declaration(name, statement))
    };
    let declarations: BTreeMap<_, _> = scope.declared.iter().map(declaration).collect();
    let mut samples = Samples::new(catalog);
    for (groups, test) in outline.root.all_tests() {
        suite.tests += 1;
        let titles = groups.iter().map(|group| &group.title).chain([&test.title]).join(" ").to_snake_case();
        let tests_module = suite.tests_module.as_deref();
        let clues = Clues { catalog, declarations: &declarations, tests_module, titles: format!("_{titles}_") };
        match cases(&scope, catalog.language, &groups, test) {
            Ok(cases) => suite.examples.extend(examples(&clues, test, cases, &mut samples)),
            Err(reason) => suite.skipped.push(SkippedTest { title: test.title.clone(), line: test.line, reason }),
        }
    }
    if catalog.path.file_name() == Some("conftest.py") {
        suite.fixtures = outline.root.fixtures.iter().map(|fixture| fixture.name.clone()).collect();
    }
    for fixture in &outline.root.fixtures {
        let mut linker = Linker::new(&scope, catalog.language, 0);
        let value = linker.lone_fixture(fixture);
        linker.draft.push(Step::Do(value), Origin::Body);
        let Ok(Tidied { mut steps, .. }) = linker.draft.tidy(&scope) else { continue };
        let Some(Step::Do(value)) = steps.pop() else { continue };
        let flow = Flow::new(&steps);
        if !suite.fixtures.is_empty() && flow.source_of(&value) != &Expr::Null {
            samples.add_fixture(&fixture.name, &flow, &value);
        }
        samples.add_case(&flow);
    }
    if is_support {
        samples.add_exports(&outline.root.fixtures.iter().map(|fixture| fixture.name.clone()).collect_vec());
    }
    suite.samples.extend(samples.finish());
    suite.declarations = declarations;
    suite.drop_unused_declarations();
    // A helper's look says little of how the team writes tests.
    if suite.tests > 0 {
        suite.style = outline.style.clone();
    }
}

/// A case for each row that stands alone. The error says why none does.
fn cases(scope: &FileScope, language: Language, groups: &[&Group], test: &Test) -> Result<Vec<Tidied>, String> {
    if let Some(reason) = groups.iter().map(|group| &group.skip).chain([&test.skip]).find_map(Option::as_ref) {
        return Err(reason.clone());
    }
    let link = |variant: usize| {
        let mut linker = Linker::new(scope, language, variant);
        linker.test(groups, test);
        (linker.rows.variants, linker.draft.tidy(scope))
    };
    let (variants, first) = link(0);
    let others = table::spread(variants).into_iter().skip(1).map(|variant| link(variant).1);
    let (cases, mut reasons): (Vec<_>, Vec<_>) = std::iter::once(first).chain(others).partition_result();
    if cases.is_empty() { Err(reasons.swap_remove(0)) } else { Ok(cases) }
}

fn examples(clues: &Clues, test: &Test, cases: Vec<Tidied>, samples: &mut Samples) -> Vec<Example> {
    let is_table = cases.len() > 1;
    let mut examples: Vec<Example> = Vec::new();
    for Tidied { steps, named } in cases {
        let parts = if is_table { vec![steps] } else { parts(steps, |step| clues.calls_own_code(step)) };
        for steps in parts {
            if examples.iter().all(|known| known.case.steps != steps) {
                samples.add_case(&Flow::new(&steps));
                examples.push(example(clues, test, steps));
            }
        }
        let inputs = named.into_iter().filter(|(name, _)| !name.starts_with("expected"));
        inputs.for_each(|(name, value)| samples.add(value.into(), [name.as_str()], Vec::new()));
    }
    examples
}

fn example(clues: &Clues, test: &Test, steps: Vec<Step>) -> Example {
    let flow = Flow::new(&steps);
    let subject = clues.subject(&flow);
    let skeleton = skeleton::abstracted(&flow, subject.as_ref());
    let code = match &subject {
        Some(subject) => clues.describe(&flow, subject, skeleton.method.as_ref()),
        None => Description::named([test.title.trim_start_matches("test")]),
    };
    let shape = &skeleton.case.steps;
    let description = Description {
        required: skeleton.arguments.len(),
        inputs: skeleton.arguments,
        is_async: shape.iter().flat_map(Step::exprs).any(|expr| expr.any(&|part| matches!(part, Expr::Await(_)))),
        throws: shape.iter().any(|step| matches!(step, Step::Expect { check: Check::Throws { .. }, .. })),
        ..code
    };
    Example {
        title: test.title.clone(),
        line: test.line,
        subject: subject.and_then(|subject| subject.definition),
        pattern: pattern::id_of(&skeleton.case, clues.catalog.language),
        skeleton: skeleton.case,
        inputs: skeleton.inputs,
        description,
        case: Case { steps },
    }
}

/// The imports of a group and of everything in it.
fn imports(group: &Group) -> Vec<&Import> {
    let bodies = group
        .tests
        .iter()
        .map(|test| &test.body)
        .chain(&group.hooks)
        .chain(group.fixtures.iter().map(|fixture| &fixture.body));
    let own = group.statements.iter().chain(bodies.flatten());
    let own = own.filter_map(|statement| if let Statement::Import(import) = statement { Some(import) } else { None });
    own.chain(group.groups.iter().flat_map(imports)).collect()
}

fn imported_files(catalog: &Catalog, imports: &[&Import]) -> Vec<Utf8PathBuf> {
    let mut files = BTreeSet::new();
    for import in imports {
        files.extend(import.module.file.clone());
        if let (Item::Named(name), Language::Python) = (&import.item, catalog.language) {
            files.extend(catalog.sources.resolve(catalog.path, &format!("{}.{name}", import.module.specifier)).file);
        }
    }
    files.into_iter().collect()
}

/// How a file imports the package's code; in Python, the module to which it is dedicated.
fn route(catalog: &Catalog, imports: &[&Import], tested: Option<&Utf8Path>) -> Option<Route> {
    let workspace = catalog.sources.workspace;
    let package = workspace.file(catalog.path)?.package;
    let mut tally = Tally::default();
    for import in imports {
        let is_own =
            |file: &&Utf8Path| workspace.file(file).is_some_and(|it| it.role == Role::Source && it.package == package);
        let Some(file) = import.module.file.as_deref().filter(is_own) else { continue };
        let defined = catalog.callable(&symbol_of(import)).map(|callable| callable.definition.file.clone());
        if catalog.language == Language::JavaScript {
            let is_reexported = matches!(import.item, Item::Named(_)) && defined.is_some_and(|own| own != file);
            tally.vote(Route::of(&import.module, file, is_reexported));
        } else if tested.is_some_and(|tested| file == tested && matches!(import.item, Item::Named(_))) {
            tally.vote(Route::Direct);
        } else if tested.and_then(Utf8Path::file_stem) == Some(&import.name) {
            tally.vote(Route::Module);
        }
    }
    tally.winner()
}

/// The source file that has the test file's name, among those that it imports or that its imports lead to.
fn tested_module(catalog: &Catalog, files: &[Utf8PathBuf], imports: &[&Import]) -> Option<Utf8PathBuf> {
    let workspace = catalog.sources.workspace;
    let name = module_name(catalog.path);
    let is_source = |file: &Utf8Path| workspace.file(file).is_some_and(|file| file.role == Role::Source);
    let fits = |file: &Utf8PathBuf| is_source(file) && module_name(file) == name;
    let direct = files.iter().find(|file| fits(file)).cloned();
    let defined = || {
        imports
            .iter()
            .filter_map(|import| Some(catalog.callable(&symbol_of(import))?.definition.file.clone()))
            .find(fits)
    };
    let reached = || {
        // `import pkg` or `require('..')`, with the module behind it.
        let entries = files.iter().filter(|file| catalog.depth == Depth::Deep && is_source(file));
        entries
            .flat_map(|file| catalog.sources.imports(file))
            .filter_map(|import| import.module.file.clone())
            .find(fits)
    };
    direct.or_else(defined).or_else(reached)
}

/// `cartline`, for `CartLine.spec.ts`, `test_cart_line.py` or `cart-line/index.js`.
fn module_name(path: &Utf8Path) -> String {
    let is_filler = |word: &str| matches!(word, "test" | "tests" | "spec" | "index" | "init" | "unit");
    let name = |part: &str| {
        part.split('.')
            .next()
            .unwrap_or(part)
            .to_snake_case()
            .split('_')
            .filter(|word| !is_filler(word))
            .collect::<String>()
    };
    path.iter().rev().map(name).find(|name| !name.is_empty()).unwrap_or_default()
}
