//! Joins tests that differ only in their literals into one test with a table of rows.

use indexmap::IndexMap;
use itertools::Itertools;
use precedent_corpus::case::{Check, Expr, Hole, Step};

use super::Test;
use crate::generate::draft::{Builder, Draft};
use crate::generate::propose::{Types, slots};
use crate::generate::scene::Scene;

const MIN_ROWS: usize = 3;
const MAX_COLUMNS: usize = 4;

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
    let mut alike: IndexMap<_, Vec<usize>> = IndexMap::new();
    for (at, test) in tests.iter().enumerate() {
        let mut shape = test.steps().cloned().collect_vec();
        cells(&shape).iter().for_each(|cell| *cell.get_mut(&mut shape) = Expr::Hole(Hole::Observed));
        alike.entry((&test.choice.group, shape)).or_default().push(at);
    }
    let plain = |at: usize| Table { test: tests[at].clone(), members: vec![at], columns: Vec::new(), rows: Vec::new() };
    let joined = |members: Vec<usize>| match join(scene, types, tests, &members) {
        Some(table) => vec![table],
        None => members.into_iter().map(plain).collect(),
    };
    alike.into_values().flat_map(joined).sorted_by_key(|table| table.members[0]).collect()
}

/// The outermost literals among the inputs and the expected values.
fn cells(steps: &[Step]) -> Vec<slots::Slot> {
    let mut cells: Vec<slots::Slot> = Vec::new();
    let is_expected = |slot: &slots::Slot| {
        let Step::Expect { check, .. } = &steps[slot.step] else { return false };
        check.exprs().into_iter().any(|expected| std::ptr::eq(expected, slot.get(steps)))
    };
    let inputs = slots::inputs(steps);
    for slot in slots::find(steps, &|expr, _| expr.is_literal()) {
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
    // pytest gives no rows to a `TestCase`.
    let is_test_case = scene.style.test_case.as_ref().is_some_and(|base| !base.is_empty());
    if is_test_case || members.len() < MIN_ROWS || !(1..=MAX_COLUMNS).contains(&cells.len()) {
        return None;
    }
    let mut draft = Draft { steps: bodies[0].clone(), ..Draft::default() };
    let mut builder = Builder::before(&draft, 0);
    let needs = crate::generate::link::Needs::of_steps(scene, &draft.steps, false)?;
    let mut columns = Vec::new();
    for cell in &cells {
        // A variable whose whole value varies is itself the column.
        if let Some(name) = bodies[0][cell.step]
            .bound_name()
            .filter(|_| std::ptr::eq(bodies[0][cell.step].exprs()[0], cell.get(&bodies[0])))
        {
            columns.push(name.to_owned());
            continue;
        }
        let is_input = slots::inputs(&bodies[0]).iter().any(|input| input.holds(cell));
        let name = match (&bodies[0][cell.step], types.want(&bodies[0], cell).name) {
            (Step::Expect { check: Check::Throws { .. }, .. }, _) if !is_input => "message".into(),
            (Step::Expect { .. }, _) if !is_input => "expected".into(),
            // `request` is pytest's own.
            (_, name) if needs.has(&name) || name == "request" => "value".into(),
            (_, name) => scene.spell(&name),
        };
        columns.push(builder.free_name(&name));
        *cell.get_mut(&mut draft.steps) = Expr::var(&columns[columns.len() - 1]);
    }
    let first = &tests[members[0]];
    let assert = draft.steps.split_off(draft.steps.len() - first.assert.len());
    let act = first.act.as_ref().and_then(|_| draft.steps.pop());
    draft.steps.retain(|step| !columns.iter().any(|column| step.bound_name() == Some(column)));
    // What all the rows' titles say is true of the table, up to where their conditions begin.
    let words =
        |at: &usize| tests[*at].title.split(' ').take_while(|word| !["when", "for"].contains(word)).collect_vec();
    let shared = members.iter().map(words).reduce(|left, right| {
        left.into_iter().zip(right).take_while(|(a, b)| a == b).map(|(word, _)| word).collect()
    })?;
    let title = if shared.len() > 1 { shared.join(" ").trim_end_matches(" to").into() } else { String::new() };
    let rows = bodies.iter().map(|body| cells.iter().map(|cell| cell.get(body).clone()).collect()).collect();
    Some(Table {
        test: Test { choice: first.choice.clone(), title, arrange: draft.steps, act, assert },
        members: members.into(),
        columns,
        rows,
    })
}
