//! Lays out a vitest, jest or mocha file.

use itertools::Itertools;
use precedent_corpus::case::print::Printer;
use precedent_corpus::case::{Expr, Item, Step};
use precedent_corpus::mine::Assertions;
use precedent_corpus::workspace::Framework;

use super::defaults::lift_defaults;
use super::hooks::Hooks;
use super::shared::{lift_helpers, lift_set_up};
use super::table::{Table, tables};
use super::{File, Test, assertion, imports, indented, jsx, print_step, printer};
use crate::generate::draft::link::{Needs, requires};
use crate::generate::names::{module_name, named};
use crate::generate::propose::Types;
use crate::generate::scene::Scene;
use crate::generate::select::group::Group;
use crate::runner::Import;

struct Layout<'a> {
    scene: &'a Scene<'a>,
    printer: Printer,
    group_word: &'a str,
    test_word: &'a str,
    paths: Vec<Vec<String>>,
}

enum Entry<'t> {
    SetUp(String),
    Test(&'t Table),
}

pub fn group_word<'a>(scene: &'a Scene) -> &'a str {
    scene.style.group_word.as_deref().filter(|word| *word == "suite").unwrap_or("describe")
}

/// A group around this text.
pub fn group(scene: &Scene, title: &str, body: &str) -> String {
    let layout = Layout { scene, printer: printer(scene, 0), group_word: "", test_word: "", paths: Vec::new() };
    layout.block(group_word(scene), Some(title), false, body)
}

pub fn file(scene: &Scene, types: &Types, header: &str, tests: &[Test]) -> File {
    let style = &scene.style;
    let group_word = group_word(scene);
    let test_word = style.test_word.as_deref().unwrap_or("it");
    let mut layout =
        Layout { scene, printer: printer(scene, 0), group_word, test_word, paths: vec![Vec::new(); tests.len()] };
    let mut tables = tables(scene, types, tests);
    let mut joined = tables.iter_mut().map(|table| &mut table.test).collect_vec();
    let mut helpers = lift_helpers(scene, &mut joined);
    if !layout.printer.is_es5 {
        helpers.extend(lift_defaults(scene, types, &mut joined));
    }
    let mut groups = tables.chunk_by_mut(|left, right| outer_name(left) == outer_name(right)).collect_vec();
    let is_flat = style.group_word.as_deref() == Some("");
    let is_typed = |_: &str, value: &Expr| !is_flat && (!scene.is_typescript() || type_of(types, value).is_some());
    let set_ups = groups
        .iter_mut()
        .map(|tables| lift_set_up(scene, &mut tables.iter_mut().map(|table| &mut table.test).collect_vec(), is_typed))
        .collect_vec();
    let hooks = Hooks::of(scene, tests);
    let mut steps = tests
        .iter()
        .flat_map(|test| test.given.steps.iter().chain(test.steps()))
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
    let names =
        [(!is_flat).then_some(group_word), Some(test_word), steps.iter().any(Step::is_assertion).then_some("expect")];
    import_runner(
        scene,
        &mut needs,
        names
            .into_iter()
            .flatten()
            .chain(used.iter().map(|(word, _)| *word))
            .chain(set_ups.iter().flatten().map(|_| words[0])),
    );
    if assertion::library(scene) == Assertions::ChaiShould {
        let should = named("chai", "should");
        needs.add(scene, &should, false);
        needs.declarations.insert("should".into(), Expr::verbatim(layout.printer.step(&Step::Do(should.call([])))));
    }

    let directive = (style.is_strict == Some(true)).then(|| layout.printer.step(&Step::Do(Expr::text("use strict"))));
    let directive = directive.map(|line| line + "\n\n").unwrap_or_default();
    let mut parts = vec![format!("// {header}\n{directive}{}", imports::javascript(scene, &layout.printer, &needs))];
    parts.extend(needs.declarations.values().map(|text| layout.printer.step(&Step::Statement(text.clone()))));
    parts.extend(helpers.iter().map(|step| layout.printer.step(step)));
    let print = |steps: &[Step]| steps.iter().map(|step| layout.printer.step(step)).join("\n");
    parts.extend((!hooks.shared.is_empty()).then(|| print(&hooks.shared)));
    parts.extend(used.into_iter().map(|(word, steps)| layout.block(word, None, false, &print(steps))));
    let is_wrapped = style.wraps_groups == Some(true) && groups.len() > 1;
    let file_group = is_wrapped.then(|| module_name(&scene.module.path)).filter(|_| !is_flat);
    let mut items = Vec::new();
    for (tables, set_up) in groups.iter().zip(&set_ups) {
        let outer =
            file_group.into_iter().chain([outer_name(&tables[0])]).filter(|_| !is_flat).map(String::from).collect_vec();
        items.extend(layout.set_up(types, words[0], set_up).map(|text| (outer.clone(), Entry::SetUp(text))));
        for table in &**tables {
            let Group { class, name, .. } = &table.test.choice.group;
            let inner =
                class.as_ref().filter(|_| !is_flat).map(|class| if class == name { "constructor" } else { name });
            items.push((outer.iter().cloned().chain(inner.map(String::from)).collect(), Entry::Test(table)));
        }
    }
    parts.push(layout.nest(&items, 0));
    let text = parts.join("\n\n") + "\n";
    let (mut numbered, mut first_lines) = ((1..).zip(text.lines()), vec![0; tests.len()]);
    for table in &tables {
        let title = layout.paths[table.members[0]]
            .last()
            .map(|title| layout.printer.expr(&Expr::text(title)))
            .unwrap_or_default();
        let opening = if table.rows.is_empty() { format!("{test_word}({title}") } else { format!("{test_word}.each(") };
        let line = numbered.find(|(_, line)| line.trim_start().starts_with(&opening)).map_or(0, |(number, _)| number);
        table.members.iter().for_each(|&at| first_lines[at] = line);
    }
    File { first_lines, text, paths: layout.paths }
}

/// The TypeScript type of a new object, or of what an imported function gives.
fn type_of(types: &Types, value: &Expr) -> Option<String> {
    let (Expr::New(callee, args) | Expr::Call(callee, args)) = value else { return None };
    let Expr::Symbol(symbol) = &**callee else { return None };
    let is_plain_class = types.classes.get(&symbol.name).is_some_and(|(_, class)| !class.is_generic);
    match value {
        Expr::New(..) => is_plain_class.then(|| symbol.name.clone()),
        // Arguments may have decided its type parameters.
        _ => args.is_empty().then(|| format!("ReturnType<typeof {}>", symbol.name)),
    }
}

fn outer_name(Table { test, .. }: &Table) -> &str {
    test.choice.group.class.as_ref().unwrap_or(&test.choice.group.name)
}

impl Layout<'_> {
    /// The variables that a group's tests share, and the hook that fills them.
    fn set_up(&self, types: &Types, hook: &str, steps: &[Step]) -> Option<String> {
        let (printer, mut lets, mut assignments) = (printer(self.scene, 2), Vec::new(), Vec::new());
        for (name, value) in steps.iter().filter_map(|step| Some((step.bound_name()?, step.exprs()[0]))) {
            let ty = type_of(types, value).filter(|_| printer.types).map(|ty| format!(": {ty}")).unwrap_or_default();
            lets.push(
                printer.step(&Step::Do(Expr::verbatim(format!(
                    "{} {name}{ty}",
                    if printer.is_es5 { "var" } else { "let" }
                )))),
            );
            assignments.push(print_step(
                self.scene,
                &printer,
                &Step::Assign { target: Expr::var(name), value: value.clone() },
            ));
        }
        (!steps.is_empty())
            .then(|| format!("{}\n\n{}", lets.join("\n"), self.block(hook, None, false, &assignments.join("\n"))))
    }

    /// Each entry comes with the titles of its groups, of which the first `depth` are already open.
    fn nest(&mut self, entries: &[(Vec<String>, Entry)], depth: usize) -> String {
        let mut parts = Vec::new();
        for run in
            entries.chunk_by(|left, right| left.0.get(depth).is_some() && left.0.get(depth) == right.0.get(depth))
        {
            let (groups, entry) = &run[0];
            parts.push(match (groups.get(depth), entry) {
                (Some(title), _) => {
                    let body = self.nest(run, depth + 1);
                    self.block(self.group_word, Some(title), false, &body)
                }
                (None, Entry::SetUp(text)) => text.clone(),
                (None, Entry::Test(table)) => self.test(groups, table),
            });
        }
        parts.join("\n\n")
    }

    fn test(&mut self, groups: &[String], Table { test, members, columns, rows }: &Table) -> String {
        // With no group to name the subject, the title does.
        let Group { class, name, .. } = &test.choice.group;
        let subject = class.iter().chain([name]).dedup().join(".");
        let title = if groups.is_empty() { format!("{subject} {}", test.title) } else { test.title.clone() };
        members.iter().for_each(|&at| self.paths[at] = groups.iter().chain([&title]).cloned().collect());
        let body = test.given.around(&self.printer, test.body(self.scene, groups.len() + 1));
        if rows.is_empty() {
            return self.block(self.test_word, Some(&title), test.is_async(), &body);
        }
        let rows = rows
            .iter()
            .map(|cells| printer(self.scene, groups.len() + 1).expr(&Expr::list(cells.clone())) + ",")
            .join("\n");
        let word = format!("{}.each([\n{}\n])", self.test_word, indented(&rows, &self.printer.indent));
        self.block_with(&word, Some(&format!("{title}: %j")), test.is_async(), columns, &body)
    }

    fn block(&self, word: &str, title: Option<&str>, is_async: bool, body: &str) -> String {
        self.block_with(word, title, is_async, &[], body)
    }

    fn block_with(&self, word: &str, title: Option<&str>, is_async: bool, params: &[String], body: &str) -> String {
        let title = title.map(|title| format!("{}, ", self.printer.expr(&Expr::text(title)))).unwrap_or_default();
        let (prefix, end) = (if is_async { "async " } else { "" }, if self.printer.semicolons { ";" } else { "" });
        let params = params.join(", ");
        let head = match self.scene.style.spells_functions {
            Some(true) if self.printer.is_es5 => format!("function({params})"),
            Some(true) => format!("function ({params})"),
            _ => format!("({params}) =>"),
        };
        format!("{word}({title}{prefix}{head} {{\n{}\n}}){end}", indented(body, &self.printer.indent))
    }
}

pub fn import_runner<'a>(scene: &Scene, needs: &mut Needs, names: impl Iterator<Item = &'a str>) {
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
