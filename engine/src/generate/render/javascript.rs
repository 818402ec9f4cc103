//! Lays out a vitest, jest or mocha file.

use itertools::Itertools;
use precedent_corpus::case::print::Printer;
use precedent_corpus::case::{Expr, Item, Step};
use precedent_corpus::workspace::Framework;

use super::hooks::Hooks;
use super::{File, Test, assertion, imports, indented, jsx, printer};

use crate::generate::link::{Needs, requires};

use crate::generate::scene::Scene;
use crate::runner::Import;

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
    let hooks = Hooks::of(scene, tests);
    let mut steps = tests
        .iter()
        .flat_map(Test::steps)
        .map(|step| assertion::phrased(scene, step))
        .chain(hooks.steps().cloned())
        .collect_vec();
    let mut needs = Needs::of_steps(scene, &steps, layout.printer.types).unwrap_or_default();
    if !jsx::needs_react(scene) {
        steps.iter_mut().for_each(|step| jsx::restore(scene, &layout.printer, step));
        needs = Needs::of_steps(scene, &steps, layout.printer.types).unwrap_or_default();
    }
    let is_tdd = group_word == "suite" && scene.framework() == Framework::Mocha;
    let words = if is_tdd { ["setup", "teardown"] } else { ["beforeEach", "afterEach"] };
    let used =
        words.into_iter().zip([&hooks.before, &hooks.after]).filter(|(_, steps)| !steps.is_empty()).collect_vec();
    import_runner(
        scene,
        &mut needs,
        [group_word, test_word, "expect"].into_iter().chain(used.iter().map(|(word, _)| *word)),
    );

    let mut parts = vec![format!("// {header}\n{}", imports::javascript(&layout.printer, &needs))];
    parts.extend(needs.declarations.values().map(|text| layout.printer.step(&Step::Statement(text.clone()))));
    let print = |steps: &[Step]| steps.iter().map(|step| layout.printer.step(step)).join("\n");
    parts.extend((!hooks.shared.is_empty()).then(|| print(&hooks.shared)));
    parts.extend(used.into_iter().map(|(word, steps)| layout.block(word, None, false, &print(steps))));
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
    let text = parts.join("\n\n") + "\n";
    let mut numbered = (1..).zip(text.lines());
    let first_line = |test: &Test| {
        let opening = format!("{test_word}({}", layout.printer.expr(&Expr::text(&test.title)));
        numbered.find(|(_, line)| line.trim_start().starts_with(&opening)).map_or(0, |(number, _)| number)
    };
    File { first_lines: tests.iter().map(first_line).collect(), text, paths: layout.paths }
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
