//! Draws lists.

use std::collections::HashSet;

use super::plan::{Plan, PlanId, Span};
use super::{ATTEMPTS, Cause, Drawer, Drawn, Miss, PLAUSIBLE_ATTEMPTS, Slot};
use crate::schema::{Id, Rule};
use crate::value::{Value, kind};

/// In one record, since the lengths of nested lists multiply.
const MAX_ITEMS: usize = 2_000_000;
const USUAL_LENGTH: usize = 3;
/// Deeper lists are as short as they may be.
const FULL_DEPTH: usize = 3;

pub struct ListPlan {
    /// For each of the first items, and last for all the rest.
    items: Vec<PlanId>,
    /// What some item must also meet, once for each such item.
    contained: Vec<Id>,
    is_tuple: bool,
    is_unique: bool,
}

impl Drawer {
    fn plan_list(&mut self, plan: &Plan) -> ListPlan {
        let (mut lists, mut contained, mut unevaluated, mut is_unique) = (Vec::new(), Vec::new(), Vec::new(), false);
        for rule in self.schema.rules(&plan.flat) {
            match rule {
                Rule::Items { prefix, rest } => lists.push((prefix.clone(), *rest)),
                Rule::Contains { schema, least, .. } => {
                    let count = plan.size(kind::LIST).nearest(*least).min(*least);
                    contained.extend(std::iter::repeat_n(*schema, if count > Span::GREATEST { 0 } else { count }));
                }
                Rule::Unevaluated(kind::LIST, id) => unevaluated.push(*id),
                Rule::UniqueItems => is_unique = true,
                _ => {}
            }
        }
        let fixed = lists.iter().map(|(prefix, _)| prefix.len()).max().unwrap_or_default();
        let item = |position: usize| {
            let nodes: Vec<_> =
                lists.iter().filter_map(|(prefix, rest)| prefix.get(position).copied().or(*rest)).collect();
            self.plan(if nodes.is_empty() && contained.is_empty() { unevaluated.clone() } else { nodes })
        };
        let items = (0..=fixed).map(item).collect();
        ListPlan { items, contained, is_tuple: fixed > 0 && lists.iter().all(|(_, rest)| rest.is_none()), is_unique }
    }

    pub(super) fn list(&mut self, plan: &Plan, slot: Slot) -> Drawn {
        let list = plan.list.get_or_init(|| self.plan_list(plan));
        let (span, fixed) = (plan.size(kind::LIST), list.items.len() - 1);
        let length = match () {
            () if slot.attempt >= PLAUSIBLE_ATTEMPTS => self.rng.usize(..=fixed + list.contained.len() + USUAL_LENGTH),
            () if list.is_tuple => fixed,
            () if slot.depth > FULL_DEPTH => 0,
            () => fixed + self.rng.usize(1..=USUAL_LENGTH),
        };
        let length = span.nearest(length.max(list.contained.len()));
        self.items += length;
        if self.items > MAX_ITEMS {
            return Err(Miss { fault: plan.fault("minItems"), cause: Cause::Size });
        }
        let mut also = Vec::new();
        if !list.contained.is_empty() {
            also = list.contained.iter().copied().map(Some).chain(std::iter::repeat(None)).take(length).collect();
            self.rng.shuffle(&mut also);
        }
        let (mut items, mut seen) = (Vec::with_capacity(length), HashSet::new());
        for position in 0..length {
            let mut item = list.items[position.min(fixed)];
            if let Some(&Some(extra)) = also.get(position) {
                item = self.plan([&self.plans[item].demand.nodes[..], &[extra]].concat());
            }
            let inner = Slot { depth: slot.depth + 1, serial: None, attempt: 0, traits: self.traits(), ..slot };
            // A list that must not be unique gets there by repeating an item.
            let drawn = match items.last().filter(|_| plan.needs_check && slot.attempt % 16 == 15 && !list.is_unique) {
                Some(last) if self.schema.check_all(&self.plans[item].demand.nodes, last).is_ok() => {
                    Ok(Value::clone(last))
                }
                _ if list.is_unique => self.distinct_item(plan, item, inner, &mut seen),
                _ => self.draw(item, inner),
            };
            match drawn {
                Ok(value) => items.push(value),
                Err(_) if position >= span.least => break,
                Err(miss) => return Err(miss),
            }
        }
        Ok(Value::List(items))
    }

    fn distinct_item(&mut self, list: &Plan, item: PlanId, slot: Slot, seen: &mut HashSet<u64>) -> Drawn {
        for attempt in 0..ATTEMPTS + seen.len() as u32 {
            let serial =
                (attempt >= PLAUSIBLE_ATTEMPTS).then(|| seen.len() as u64 + u64::from(attempt - PLAUSIBLE_ATTEMPTS));
            let value = self.draw(item, Slot { serial, attempt: attempt / 2, ..slot })?;
            if seen.insert(value.fingerprint()) {
                return Ok(value);
            }
        }
        Err(list.fault("uniqueItems").into())
    }
}
