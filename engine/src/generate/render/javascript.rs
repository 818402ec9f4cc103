//! Lays out a vitest, jest or mocha file.

use itertools::Itertools;
use precedent_corpus::case::print::Printer;
use precedent_corpus::case::{Expr, Item, Step};
use precedent_corpus::workspace::Framework;

use super::{File, Test, assertion, imports, indented, jsx, printer};
use crate::generate::draft::code;
use crate::generate::link::{Needs, requires};
use crate::generate::propose::process_variable;
use crate::generate::scene::{Scene, external};
use crate::runner::Import;

/// A method that changes the world, and the one that puts it back after each test.
const UNDOING: [(&str, &str); 4] = [
    ("useFakeTimers", "useRealTimers"),
    ("stubEnv", "unstubAllEnvs"),
    ("stubGlobal", "unstubAllGlobals"),
    ("spyOn", "restoreAllMocks"),
];

const SAVED_VARIABLES: &str = "originalEnv";

struct Layout<'a> {
    scene: &'a Scene<'a>,
    printer: Printer,
    group_word: &'a str,
    test_word: &'a str,
    paths: Vec<Vec<String>>,
}

pub fn file(scene: &Scene, header: &str, tests: &[Test]) -> File {
    let style = &scene.style;
    let group_word = style.group_word.as_deref().filter(|word| *word == "suite").unwrap_or("describe");
    let test_word = style.test_word.as_deref().unwrap_or("it");
    let mut layout = Layout { scene, printer: printer(scene, 0), group_word, test_word, paths: Vec::new() };
    let undoing = undoing(scene, tests);
    let mut steps = tests
        .iter()
        .flat_map(Test::steps)
        .map(|step| assertion::phrased(scene, step))
        .chain(undoing.clone())
        .collect_vec();
    let mut needs = Needs::of_steps(scene, &steps, layout.printer.types).unwrap_or_default();
    if !jsx::needs_react(scene) {
        steps.iter_mut().for_each(|step| jsx::restore(scene, &layout.printer, step));
        needs = Needs::of_steps(scene, &steps, layout.printer.types).unwrap_or_default();
    }
    let hook = if group_word == "suite" && scene.framework() == Framework::Mocha { "teardown" } else { "afterEach" };
    import_runner(
        scene,
        &mut needs,
        [group_word, test_word, "expect"].into_iter().chain((!undoing.is_empty()).then_some(hook)),
    );

    let mut parts = vec![format!("// {header}\n{}", imports::javascript(&layout.printer, &needs))];
    parts.extend(needs.declarations.values().map(|text| layout.printer.step(&Step::Statement(text.clone()))));
    if sets_variables(tests) {
        let saved = Step::bind(SAVED_VARIABLES, code("{ ...process.env }", []));
        parts.push(layout.printer.step(&saved));
    }
    if !undoing.is_empty() {
        parts.push(layout.block(hook, None, false, &undoing.iter().map(|step| layout.printer.step(step)).join("\n")));
    }
    for tests in tests.chunk_by(|left, right| outer_name(left) == outer_name(right)) {
        let name = outer_name(&tests[0]);
        let body = match tests[0].choice.group.class {
            None => layout.tests(&[name], tests),
            Some(_) => tests
                .chunk_by(|left, right| left.choice.group == right.choice.group)
                .map(|tests| layout.method(name, tests))
                .join("\n\n"),
        };
        parts.push(layout.block(group_word, Some(name), false, &body));
    }
    File { text: parts.join("\n\n") + "\n", paths: layout.paths }
}

fn outer_name(test: &Test) -> &str {
    test.choice.group.class.as_ref().unwrap_or(&test.choice.group.name)
}

impl Layout<'_> {
    fn method(&mut self, class: &str, tests: &[Test]) -> String {
        let name = &tests[0].choice.group.name;
        let name = if name == class { "constructor" } else { name };
        let body = self.tests(&[class, name], tests);
        self.block(self.group_word, Some(name), false, &body)
    }

    fn tests(&mut self, groups: &[&str], tests: &[Test]) -> String {
        self.paths.extend(
            tests.iter().map(|test| groups.iter().copied().chain([test.title.as_str()]).map(String::from).collect()),
        );
        let print = |test: &Test| {
            self.block(self.test_word, Some(&test.title), test.is_async(), &test.body(self.scene, groups.len() + 1))
        };
        tests.iter().map(print).join("\n\n")
    }

    fn block(&self, word: &str, title: Option<&str>, is_async: bool, body: &str) -> String {
        let title = title.map(|title| format!("{}, ", self.printer.expr(&Expr::text(title)))).unwrap_or_default();
        let (prefix, end) = (if is_async { "async " } else { "" }, if self.printer.semicolons { ";" } else { "" });
        format!("{word}({title}{prefix}() => {{\n{}\n}}){end}", indented(body, &self.printer.indent))
    }
}

/// The steps that undo the tests' fakes.
fn undoing(scene: &Scene, tests: &[Test]) -> Vec<Step> {
    let calls = |library: &str, method: &str| {
        let is_call = |expr: &Expr| matches!(expr, Expr::Member(object, own) if own == method && matches!(&**object, Expr::Symbol(symbol) if symbol.name == library));
        tests.iter().flat_map(Test::exprs).any(|expr| expr.any(&is_call))
    };
    let undo = |library: Expr, method: &str| Step::Do(library.member(method).call([]));
    let own =
        ["vi", "jest"].into_iter().cartesian_product(UNDOING).filter(|(library, (method, _))| calls(library, method));
    let variables = sets_variables(tests).then(|| Step::Assign {
        target: Expr::global("process").member("env"),
        value: code("{ ...§ }", [Expr::var(SAVED_VARIABLES)]),
    });
    let has_sinon = ["useFakeTimers", "stub", "replace"].iter().any(|method| calls("sinon", method));
    let sinon = has_sinon.then(|| {
        undo(external("sinon", "sinon", if requires(scene) { Item::Whole } else { Item::Default }), "restore")
    });
    own.map(|(library, (_, method))| undo(Expr::global(library), method)).chain(sinon).chain(variables).collect()
}

fn sets_variables(tests: &[Test]) -> bool {
    let is_variable = |step: &Step| matches!(step, Step::Assign { target: target @ Expr::Member(_, name), .. } if *target == process_variable(name));
    tests.iter().flat_map(Test::steps).any(is_variable)
}

fn import_runner<'a>(scene: &Scene, needs: &mut Needs, names: impl Iterator<Item = &'a str>) {
    let specifier = match (scene.framework(), scene.style.imports_runner) {
        (Framework::Vitest, None | Some(true)) => "vitest",
        (Framework::Jest, Some(true)) => "@jest/globals",
        // Teams that take `describe` as a global may still have to import `vi`.
        (Framework::Vitest, Some(false)) if needs.runner_names.contains("vi") => {
            return drop(needs.imports.insert("vi".into(), runner_import("vi", "vitest", false)));
        }
        _ => return,
    };
    let is_required = specifier != "vitest" && requires(scene);
    for name in names.map(String::from).chain(needs.runner_names.clone()) {
        needs.imports.insert(name.clone(), runner_import(&name, specifier, is_required));
    }
}

fn runner_import(name: &str, specifier: &str, required: bool) -> Import {
    Import { name: name.into(), specifier: specifier.into(), item: Item::Named(name.into()), required }
}
