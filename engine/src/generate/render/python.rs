//! Lays out a pytest file.

use std::collections::HashSet;

use heck::{ToSnakeCase, ToUpperCamelCase};
use itertools::Itertools;
use precedent_corpus::case::{Check, Expr, SeqKind, Step};
use precedent_corpus::text::is_among;

use super::annotate::annotated;
use super::shared::{lift_helpers, lift_set_up};
use super::table::{Table, tables};
use super::title::slug;
use super::unittest::{as_test_cases, writes_test_cases};
use super::{File, Test, imports, indented, printer};
use crate::generate::draft::link::Needs;
use crate::generate::names::whole;
use crate::generate::propose::Types;
use crate::generate::scene::Scene;

pub fn file(scene: &Scene, types: &Types, header: &str, tests: &[Test]) -> File {
    let mut tables = tables(scene, types, tests);
    let mut joined = tables.iter_mut().map(|table| &mut table.test).collect_vec();
    let helpers = lift_helpers(scene, &mut joined);
    let has_fixtures = !writes_test_cases(scene) && scene.suites.iter().any(|suite| !suite.fixtures.is_empty());
    let is_free = |name: &str, value: &Expr| {
        has_fixtures
            && name != "request"
            && value.variables().is_empty()
            && !scene.suites.iter().any(|suite| suite.fixtures.iter().any(|own| own == name))
    };
    let fixtures = lift_set_up(scene, &mut joined, is_free);
    let printer = printer(scene, 0);
    let mut needs = Needs::of(scene, tests.iter().flat_map(Test::exprs), printer.types).unwrap_or_default();
    let is_pytests = |step: &Step| matches!(step, Step::Expect { check: Check::Throws { .. } | Check::CloseTo(_), .. });
    if !fixtures.is_empty()
        || tables.iter().any(|table| !table.rows.is_empty())
        || tests.iter().any(|test| test.steps().any(is_pytests) || mark(scene, test).is_some())
    {
        needs.add(scene, &whole("pytest"), false);
    }
    let mut parts = needs.declarations.values().map(|text| printer.expr(text)).collect_vec();
    parts.extend(helpers.iter().map(|step| printer.step(step)));
    parts.extend(fixtures.iter().map(|step| fixture(scene, step)));

    let in_classes = scene.style.group_word.as_deref() == Some("class");
    let (mut paths, mut taken) = (vec![Vec::new(); tests.len()], HashSet::new());
    let mut free = |scope: &str, name: String| {
        let names = std::iter::once(name.clone()).chain((2..).map(|n| format!("{name}_{n}")));
        names.into_iter().find(|name| taken.insert(format!("{scope}.{name}"))).unwrap_or(name)
    };
    let owner =
        |Table { test, .. }: &Table| test.choice.group.class.clone().unwrap_or_else(|| test.choice.group.name.clone());
    for tables in tables.chunk_by(|left, right| owner(left) == owner(right)) {
        let class = in_classes.then(|| free("", format!("Test{}", owner(&tables[0]).to_upper_camel_case())));
        let mut functions = Vec::new();
        for table @ Table { test, .. } in tables {
            let group = &test.choice.group;
            let about = [
                group.class.as_ref().filter(|_| !in_classes),
                (!in_classes || group.class.is_some()).then_some(&group.name),
            ];
            let words = about.into_iter().flatten().map(|name| name.to_snake_case()).chain([slug(&test.title)]);
            let mut words = words.collect_vec();
            // `test_parse_name`, not `test_parse_name_parses_name`.
            if let [.., function, title] = &mut words[..]
                && let Some(rest) = without_echo(function, title)
            {
                *title = rest;
            }
            words.retain(|word| !word.is_empty());
            words.extend(words.is_empty().then(|| "basic".into()));
            let name = free(class.as_deref().unwrap_or_default(), format!("test_{}", words.join("_")));
            functions.push(function(scene, table, &name, in_classes));
            table.members.iter().for_each(|&at| paths[at] = class.iter().chain([&name]).cloned().collect());
        }
        match class {
            Some(class) => {
                parts.push(format!("class {class}:\n{}", indented(&functions.join("\n\n"), &printer.indent)))
            }
            None => parts.extend(functions),
        }
    }
    let code = annotated(scene, parts.join("\n\n\n"), &mut needs);
    let code = as_test_cases(scene, code, &mut needs);
    let code = imports::qualified(scene, code, &mut needs);
    let text = format!("# {header}\n{}\n\n\n{code}\n", imports::python(scene, &printer, needs));
    File { text, paths, first_lines: Vec::new() }
}

/// What a title says past the function's own words.
fn without_echo(function: &str, title: &str) -> Option<String> {
    let (own, said) = (function.split('_').collect_vec(), title.split('_').collect_vec());
    let is_verb = said[0].starts_with(own[0].trim_end_matches(['y', 'e']))
        || (said[0] == "returns" && is_among("get find create make build", own[0]));
    let skipped = if is_verb && said[1..].starts_with(&own[1..]) { own.len() } else { 1 + own.len() };
    let is_echo = (is_verb && skipped == own.len() && (own.len() > 1 || said.len() == 1))
        || (said[0] == "returns" && said[1..].starts_with(&own));
    // `test_repr`, not `test_repr_returns_its_repr`.
    let is_special = said.starts_with(&["returns", "its"]) || said.starts_with(&["initializes", "its"]);
    is_echo.then_some(skipped).or(is_special.then_some(3)).map(|skipped| said[skipped..].join("_"))
}

fn fixture(scene: &Scene, step: &Step) -> String {
    let (name, value) = (step.bound_name().unwrap_or_default(), step.exprs()[0]);
    let params = Needs::of(scene, [value], false).unwrap_or_default().fixtures.join(", ");
    let body = indented(&format!("return {}", printer(scene, 1).expr(value)), &printer(scene, 0).indent);
    format!("@pytest.fixture\ndef {name}({params}):\n{body}")
}

fn mark<'a>(scene: &'a Scene, test: &Test) -> Option<&'a str> {
    scene.style.async_mark.as_deref().filter(|mark| !mark.is_empty() && test.is_async())
}

fn parametrize(scene: &Scene, table: &Table, depth: usize) -> String {
    let (printer, names) = (printer(scene, depth + 2), Expr::Text(table.columns.join(", ")));
    let row = |cells: &Vec<Expr>| {
        if let [cell] = &cells[..] {
            printer.expr(cell)
        } else {
            printer.expr(&Expr::Seq(SeqKind::Tuple, cells.clone()))
        }
    };
    let (names, flat) = (printer.expr(&names), table.rows.iter().map(row).join(", "));
    let arguments = format!("{names}, [{flat}]");
    let room = self::printer(scene, depth).width;
    if !flat.contains('\n') && arguments.len() + printer.indent.len() <= room {
        let line = format!("@pytest.mark.parametrize({arguments})\n");
        return if line.len() <= room {
            line
        } else {
            format!("@pytest.mark.parametrize(\n{}{arguments}\n)\n", printer.indent)
        };
    }
    let rows = indented(&table.rows.iter().map(|cells| row(cells) + ",").join("\n"), &printer.indent);
    format!("@pytest.mark.parametrize(\n{}\n)\n", indented(&format!("{names},\n[\n{rows}\n],"), &printer.indent))
}

fn function(scene: &Scene, table: &Table, name: &str, is_method: bool) -> String {
    let test = &table.test;
    let rows = if table.rows.is_empty() { String::new() } else { parametrize(scene, table, usize::from(is_method)) };
    let fixtures = Needs::of(scene, test.exprs(), false).unwrap_or_default().fixtures;
    let params = is_method
        .then(|| "self".to_owned())
        .into_iter()
        .chain(fixtures)
        .chain(table.columns.clone())
        .chain(test.given.names.clone())
        .join(", ");
    let mark = mark(scene, test).map(|mark| format!("@pytest.mark.{mark}\n")).unwrap_or_default();
    let body = indented(&test.body(scene, 1 + usize::from(is_method)), &printer(scene, 0).indent);
    let given = test.given.decorators(&printer(scene, usize::from(is_method)));
    format!("{mark}{rows}{given}{}def {name}({params}):\n{body}", if test.is_async() { "async " } else { "" })
}
