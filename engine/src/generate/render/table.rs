//! Joins tests: as a table where they differ only in their values, and in sequence where they have the same title.

use std::collections::HashSet;

use indexmap::IndexMap;
use itertools::Itertools;
use precedent_corpus::case::{Check, Expr, Hole, Provider, Step, ValueKind};
use precedent_corpus::mine::Example;
use precedent_corpus::source::Type;
use precedent_corpus::workspace::Framework;

use super::Test;
use super::body::compact;
use super::title::key;
use super::unittest::writes_test_cases;
use crate::generate::draft::link::Needs;
use crate::generate::draft::{Builder, Draft, rename};
use crate::generate::propose::{Types, is_mocking, is_spy, slots};
use crate::generate::scene::Scene;

const MIN_ROWS: usize = 3;
const MAX_COLUMNS: usize = 4;
const MAX_ROW: usize = 160;
/// Of tests that are joined into one.
const MAX_STEPS: usize = 9;
/// A team with fewer tables than one in this many tests does not write them.
const TESTS_PER_TABLE: usize = 50;

/// One test function: a test as it is, or the shared body of several.
pub struct Table {
    pub test: Test,
    /// The places in the list of tests of those that it stands for.
    pub members: Vec<usize>,
    /// Empty for a plain test.
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Expr>>,
}

pub fn tables(scene: &Scene, types: &Types, tests: &[Test]) -> Vec<Table> {
    let has_tables = team_writes_tables(scene);
    let mut alike: IndexMap<_, Vec<usize>> = IndexMap::new();
    let compact = &tests.iter().map(|test| compact(scene, test)).collect_vec();
    for (at, test) in compact.iter().enumerate() {
        let mut shape = test.steps().cloned().collect_vec();
        cells(&shape).iter().for_each(|cell| *cell.get_mut(&mut shape) = Expr::Hole(Hole::Observed));
        // A title that says something is worth more than the lines that a JavaScript table saves.
        let is_apart = !(test.is_vague || has_tables && scene.is_python());
        alike.entry((&test.choice.group, &test.topic, shape, is_apart.then_some(at))).or_default().push(at);
    }
    let plain = |at: usize| Table { test: tests[at].clone(), members: vec![at], columns: Vec::new(), rows: Vec::new() };
    let joined = |members: Vec<usize>| {
        let is_enough = members.len() >= if members.iter().any(|&at| tests[at].is_vague) { 2 } else { MIN_ROWS };
        match (is_enough && has_tables).then(|| join(scene, types, compact, &members)).flatten() {
            Some(table) => vec![table],
            None => members.into_iter().map(plain).collect(),
        }
    };
    let mut tables: Vec<Table> = Vec::new();
    for table in alike.into_values().flat_map(joined).sorted_by_key(|table| table.members[0]) {
        let is_twin = |other: &&mut Table| {
            other.test.choice.group == table.test.choice.group
                && key(scene, &other.test.title) == key(scene, &table.test.title)
        };
        match tables.iter_mut().filter(is_twin).find_map(|twin| Some((in_sequence(scene, twin, &table)?, twin))) {
            Some((both, twin)) => *twin = both,
            None => tables.push(table),
        }
    }
    let mut taken = HashSet::new();
    for Table { test, columns, .. } in tables.iter_mut().sorted_by_key(|table| !table.rows.is_empty()) {
        let own = &test.title;
        let by_column = columns.iter().map(|column| format!("{own} for each {}", column.trim_end_matches('s')));
        let mut titles =
            [own.clone()].into_iter().chain(by_column.take(1)).chain((2..).map(|n| format!("{own} ({n})")));
        test.title =
            titles.find(|title| taken.insert((test.choice.group.clone(), key(scene, title)))).unwrap_or_default();
    }
    tables
}

/// pytest's are taken for granted where there is no test to follow. mocha has none, and nor has a `TestCase`.
fn team_writes_tables(scene: &Scene) -> bool {
    let rows = scene.suites.iter().flat_map(|suite| suite.examples.chunk_by(|left, right| left.line == right.line));
    let is_table = |rows: &[Example]| matches!(rows, [first, second, ..] if first.skeleton == second.skeleton);
    let (tables, others): (Vec<_>, Vec<_>) = rows.partition(|rows| is_table(rows));
    scene.framework() != Framework::Mocha
        && !writes_test_cases(scene)
        && (tables.len() * TESTS_PER_TABLE > others.len() || (scene.is_python() && others.is_empty()))
}

/// One test that does what several with the same title do, one after the other. Not where one changes its surroundings.
fn in_sequence(scene: &Scene, first: &Table, second: &Table) -> Option<Table> {
    let is_contained = |table: &Table| {
        let changes = |expr: &Expr| is_mocking(expr) && !is_spy(expr) || expr.last_name() == Some("spyOn");
        table.rows.is_empty()
            && Needs::of(scene, table.test.exprs(), false).is_some_and(|needs| needs.fixtures.is_empty())
            && table.test.given.steps.is_empty()
            && table.test.steps().all(|step| matches!(step, Step::Bind { .. } | Step::Do(_) | Step::Expect { .. }))
            && !table.test.exprs().any(|expr| expr.any(&changes) || expr.any(&|it| it.last_name() == Some("render")))
    };
    if !is_contained(first)
        || !is_contained(second)
        || first.test.steps().chain(second.test.steps()).count() > MAX_STEPS
    {
        return None;
    }
    let mut steps = compact(scene, &second.test).steps().cloned().collect_vec();
    let mut test = compact(scene, &first.test);
    if !scene.is_python() {
        let earlier = Draft { steps: test.steps().chain(&steps).cloned().collect(), ..Draft::default() };
        let mut builder = Builder::before(&earlier, 0);
        for name in test.steps().filter_map(Step::bound_name) {
            if steps.iter().any(|step| step.bound_name() == Some(name)) {
                rename(&mut steps, name, &builder.free_name(name));
            }
        }
    }
    test.assert.extend(steps);
    Some(Table { test, members: [&first.members[..], &second.members].concat(), columns: Vec::new(), rows: Vec::new() })
}

/// It can be evaluated when the file is loaded, as a table is.
fn is_constant(expr: &Expr) -> bool {
    match expr {
        Expr::Symbol(symbol) => symbol.provider != Provider::Fixture,
        Expr::Member(owner, _) => is_constant(owner),
        _ => slots::is_date(expr),
    }
}

/// The outermost constants among the inputs and the expected values.
fn cells(steps: &[Step]) -> Vec<slots::Slot> {
    let mut cells: Vec<slots::Slot> = Vec::new();
    let is_expected = |slot: &slots::Slot| {
        let Step::Expect { check, .. } = &steps[slot.step] else { return false };
        check.exprs().into_iter().any(|expected| std::ptr::eq(expected, slot.get(steps)))
    };
    let inputs = slots::inputs(steps);
    for slot in slots::find(steps, &|expr, is_input| expr.is_literal() || (is_input && is_constant(expr))) {
        let is_cell = is_expected(&slot) || inputs.iter().any(|input| input.holds(&slot) && slot.holds(input));
        if is_cell && !cells.iter().any(|outer| outer.holds(&slot)) {
            cells.push(slot);
        }
    }
    cells
}

fn join(scene: &Scene, types: &Types, tests: &[Test], members: &[usize]) -> Option<Table> {
    let bodies = members.iter().map(|&at| tests[at].steps().cloned().collect_vec()).collect_vec();
    let mut cells = cells(&bodies[0]);
    cells.retain(|cell| !bodies.iter().map(|body| cell.get(body)).all_equal());
    // TypeScript gives a column one type, and widens a literal in it.
    let is_typed_alike = |cell: &slots::Slot| {
        let wanted = types.options(&types.want(&bodies[0], cell).ty);
        bodies.iter().map(|body| cell.get(body)).all(|value| {
            value.size() == 1 && value.kind() == cell.get(&bodies[0]).kind() && value.kind() <= ValueKind::Text
        }) && !wanted.iter().any(|ty| matches!(ty, Type::Literal(_)))
    };
    // A row is read at a glance.
    let is_long =
        |body: &Vec<Step>| cells.iter().map(|cell| scene.plain.expr(cell.get(body)).len()).sum::<usize>() > MAX_ROW;
    if bodies.iter().filter(|body| is_long(body)).count() * 2 > bodies.len()
        || !(1..=MAX_COLUMNS).contains(&cells.len())
        || (scene.is_typescript() && !cells.iter().all(is_typed_alike))
    {
        return None;
    }
    let mut draft = Draft { steps: bodies[0].clone(), ..Draft::default() };
    let mut builder = Builder::before(&draft, 0);
    let needs = Needs::of_steps(scene, &draft.steps, false)?;
    let column = |cell: &slots::Slot| bodies.iter().map(|body| cell.get(body)).collect_vec();
    let is_input = |cell: &slots::Slot| slots::inputs(&bodies[0]).iter().any(|input| input.holds(cell));
    let (mut columns, mut own): (Vec<String>, Vec<&slots::Slot>) = (Vec::new(), Vec::new());
    for cell in &cells {
        // An input that is given twice needs one column.
        if let Some(twin) = own.iter().position(|other| is_input(cell) && column(other) == column(cell)) {
            *cell.get_mut(&mut draft.steps) = Expr::var(&columns[twin]);
            continue;
        }
        own.push(cell);
        // A variable whose whole value varies is itself the column.
        if let Some(name) = bodies[0][cell.step]
            .bound_name()
            .filter(|_| std::ptr::eq(bodies[0][cell.step].exprs()[0], cell.get(&bodies[0])))
        {
            columns.push(name.to_owned());
            continue;
        }
        let is_in_action = bodies[0][cell.step].exprs()[0].any(&|expr| std::ptr::eq(expr, cell.get(&bodies[0])));
        let is_input = is_in_action && is_input(cell);
        let name = match (&bodies[0][cell.step], types.want(&bodies[0], cell).name) {
            (Step::Expect { check: Check::Throws { .. }, .. }, _) if !is_input => "message".into(),
            (Step::Expect { .. }, _) if !is_input => "expected".into(),
            // `request` is pytest's own.
            (_, name) if needs.has(&name) || name == "request" || draft.value_of(&scene.spell(&name)).is_some() => {
                if cell.get(&bodies[0]).kind() == ValueKind::Text { "text" } else { "value" }.into()
            }
            (_, name) => scene.spell(&name),
        };
        columns.push(builder.free_name(&name));
        *cell.get_mut(&mut draft.steps) = Expr::var(&columns[columns.len() - 1]);
    }
    let first = &tests[members[0]];
    let assert = draft.steps.split_off(draft.steps.len() - first.assert.len());
    let act = first.act.as_ref().and_then(|_| draft.steps.pop());
    draft.steps.retain(|step| !columns.iter().any(|column| step.bound_name() == Some(column)));
    let title = members.iter().map(|&at| &tests[at].title).all_equal_value().unwrap_or(&first.topic);
    let rows = bodies.iter().map(|body| own.iter().map(|cell| cell.get(body).clone()).collect()).collect();
    Some(Table {
        test: Test { title: title.clone(), arrange: draft.steps, act, assert, ..first.clone() },
        members: members.into(),
        columns,
        rows,
    })
}
