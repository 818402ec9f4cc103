//! Lays out a vitest, jest or mocha file.

use itertools::Itertools;
use precedent_corpus::case::print::Printer;
use precedent_corpus::case::{Expr, Item, Step};
use precedent_corpus::mine::Assertions;
use precedent_corpus::workspace::Framework;

use super::hooks::Hooks;
use super::{File, Test, assertion, imports, indented, jsx, printer};

use crate::generate::link::{Needs, requires};

use crate::generate::scene::{Scene, module_name, named};
use crate::generate::select::Group;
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
    let is_flat = style.group_word.as_deref() == Some("");
    let names =
        [(!is_flat).then_some(group_word), Some(test_word), steps.iter().any(Step::is_assertion).then_some("expect")];
    import_runner(scene, &mut needs, names.into_iter().flatten().chain(used.iter().map(|(word, _)| *word)));
    if assertion::library(scene) == Assertions::ChaiShould {
        let should = named("chai", "should");
        needs.add(scene, &should, false);
        needs.declarations.insert("should".into(), Expr::verbatim(layout.printer.step(&Step::Do(should.call([])))));
    }

    let mut parts = vec![format!("// {header}\n{}", imports::javascript(scene, &layout.printer, &needs))];
    parts.extend(needs.declarations.values().map(|text| layout.printer.step(&Step::Statement(text.clone()))));
    let print = |steps: &[Step]| steps.iter().map(|step| layout.printer.step(step)).join("\n");
    parts.extend((!hooks.shared.is_empty()).then(|| print(&hooks.shared)));
    parts.extend(used.into_iter().map(|(word, steps)| layout.block(word, None, false, &print(steps))));
    let is_wrapped = style.wraps_groups == Some(true) && !tests.iter().map(outer_name).all_equal();
    let file_group = is_wrapped.then(|| module_name(&scene.module.path));
    let groups = |test: &'_ Test| -> Vec<String> {
        let Group { class, name, .. } = &test.choice.group;
        let own = if class.as_ref() == Some(name) { "constructor" } else { name };
        file_group.into_iter().chain(class.as_deref()).chain([own]).filter(|_| !is_flat).map(String::from).collect()
    };
    parts.push(layout.nest(&tests.iter().map(|test| (groups(test), test)).collect_vec(), 0));
    let text = parts.join("\n\n") + "\n";
    let mut numbered = (1..).zip(text.lines());
    let first_line = |path: &Vec<String>| {
        let opening = format!("{test_word}({}", layout.printer.expr(&Expr::text(&path[path.len() - 1])));
        numbered.find(|(_, line)| line.trim_start().starts_with(&opening)).map_or(0, |(number, _)| number)
    };
    File { first_lines: layout.paths.iter().map(first_line).collect(), text, paths: layout.paths }
}

fn outer_name(test: &Test) -> &str {
    test.choice.group.class.as_ref().unwrap_or(&test.choice.group.name)
}

impl Layout<'_> {
    /// Each test comes with the titles of its groups, of which the first `depth` are already open.
    fn nest(&mut self, tests: &[(Vec<String>, &Test)], depth: usize) -> String {
        let mut parts = Vec::new();
        for run in tests.chunk_by(|left, right| left.0.get(depth).is_some() && left.0.get(depth) == right.0.get(depth))
        {
            let (groups, test) = &run[0];
            if let Some(title) = groups.get(depth) {
                let body = self.nest(run, depth + 1);
                parts.push(self.block(self.group_word, Some(title), false, &body));
                continue;
            }
            // With no group to name the subject, the title does.
            let Group { class, name, .. } = &test.choice.group;
            let subject = class.iter().chain([name]).dedup().join(".");
            let title = if depth == 0 { format!("{subject} {}", test.title) } else { test.title.clone() };
            parts.push(self.block(self.test_word, Some(&title), test.is_async(), &test.body(self.scene, depth + 1)));
            self.paths.push(groups.iter().cloned().chain([title]).collect());
        }
        parts.join("\n\n")
    }

    fn block(&self, word: &str, title: Option<&str>, is_async: bool, body: &str) -> String {
        let title = title.map(|title| format!("{}, ", self.printer.expr(&Expr::text(title)))).unwrap_or_default();
        let (prefix, end) = (if is_async { "async " } else { "" }, if self.printer.semicolons { ";" } else { "" });
        let head = match self.scene.style.spells_functions {
            Some(true) if self.printer.is_es5 => "function()",
            Some(true) => "function ()",
            _ => "() =>",
        };
        format!("{word}({title}{prefix}{head} {{\n{}\n}}){end}", indented(body, &self.printer.indent))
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
