//! Writes once what most tests put in a large JavaScript object, so that each shows only where it differs.

use heck::ToLowerCamelCase;
use indexmap::IndexMap;
use itertools::Itertools;
use precedent_corpus::case::{Expr, Step, ValueKind};

use super::Test;
use super::body::keep_literal_type;
use super::names::is_spelled;
use crate::generate::names::is_identifier;
use crate::generate::propose::{Types, is_spy, slots};
use crate::generate::scene::Scene;

const MIN_OBJECTS: usize = 3;
const MIN_ENTRIES: usize = 3;

type Entry = (Expr, Expr);

/// Spreads a default object into those that are passed under one name, and gives the steps that declare the defaults.
pub fn lift_defaults(scene: &Scene, types: &Types, tests: &mut [&mut Test]) -> Vec<Step> {
    let bodies = tests.iter().map(|test| test.steps().cloned().collect_vec()).collect_vec();
    let mut objects: IndexMap<String, Vec<(usize, slots::Slot)>> = IndexMap::new();
    for (at, steps) in bodies.iter().enumerate() {
        let is_large = |expr: &Expr, is_input| is_input && matches!(expr, Expr::Map(own) if own.len() >= MIN_ENTRIES);
        for slot in slots::find(steps, &is_large) {
            objects.entry(types.want(steps, &slot).name).or_default().push((at, slot));
        }
    }
    let (mut declarations, mut changes) = (Vec::new(), Vec::new());
    for (name, places) in objects.iter().filter(|(name, places)| is_identifier(name) && places.len() >= MIN_OBJECTS) {
        let all = places.iter().map(|(at, slot)| entries(slot.get(&bodies[*at]))).collect_vec();
        let (common, variable) = (common_entries(&all), format!("default {name}").to_lower_camel_case());
        let fits = |own: &&[Entry]| common.iter().all(|(key, _)| own.iter().any(|(other, _)| other == key));
        let users = places.iter().zip(&all).filter(|(_, own)| fits(own)).map(|(place, _)| place).collect_vec();
        if common.len() < MIN_ENTRIES || users.len() < MIN_OBJECTS || bodies.iter().any(|it| is_spelled(it, &variable))
        {
            continue;
        }
        let (at, slot) = users[0];
        let want = types.want(&bodies[*at], slot);
        let typed = common.iter().map(|(key, value)| {
            let member = types.want_of_member(&want, key.as_text().unwrap_or_default());
            (key.clone(), keep_literal_type(scene, types, value, &member))
        });
        declarations.push(Step::bind(&variable, Expr::Map(typed.collect())));
        changes.extend(users.into_iter().map(|place| (place, variable.clone(), common.clone())));
    }
    // From the innermost object, so that no change moves another's place.
    let mut bodies = bodies.clone();
    for ((at, slot), variable, common) in changes.into_iter().sorted_by(|left, right| right.0.cmp(left.0)) {
        let Expr::Map(own) = slot.get_mut(&mut bodies[*at]) else { continue };
        own.retain(|(key, value)| !common.contains(&(key.clone(), value.untyped().clone())));
        own.insert(0, (Expr::Spread(Box::new(Expr::verbatim(variable))), Expr::Undefined));
    }
    for (test, steps) in tests.iter_mut().zip(bodies) {
        let own = test.arrange.iter_mut().chain(&mut test.act).chain(&mut test.assert);
        own.zip(steps).for_each(|(old, new)| *old = new);
    }
    declarations
}

fn entries(object: &Expr) -> &[Entry] {
    if let Expr::Map(entries) = object { entries } else { &[] }
}

/// The entries that most of the objects have alike, if tests can share them.
fn common_entries(objects: &[&[Entry]]) -> Vec<Entry> {
    let can_share = |value: &Expr| match value {
        Expr::Call(_, args) => args.is_empty() && is_spy(value) && value.size() <= 3,
        _ => value.kind() <= ValueKind::Text || slots::is_date(value),
    };
    let all = objects.iter().flat_map(|own| *own).map(|(key, value)| (key.clone(), value.untyped().clone()));
    let all = all.filter(|(key, value)| key.as_text().is_some() && can_share(value)).collect_vec();
    let counts = all.iter().counts();
    let has_key = |key: &Expr| objects.iter().filter(|own| own.iter().any(|(other, _)| other == key)).count();
    let is_common = |entry: &&Entry| 2 * counts[entry] > objects.len() && 4 * has_key(&entry.0) >= 3 * objects.len();
    all.iter().filter(is_common).unique().cloned().collect()
}
