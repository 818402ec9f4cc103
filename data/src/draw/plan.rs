//! What several schemas ask of one value, merged so that drawing need not read them again.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use itertools::Itertools;

use super::list::ListPlan;
use super::number::Numbers;
use super::object::ObjectPlan;
use crate::format::TextFormat;
use crate::pattern::Pattern;
use crate::schema::{Aim, Branches, Fault, Id, Rule, Schema, Side};
use crate::value::{Kinds, Value, kind};

pub type PlanId = usize;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Demand {
    /// The value must meet them all.
    pub nodes: Vec<Id>,
    /// How many of their choices have been made, each by adding a branch to `nodes`.
    pub decided: usize,
}

#[derive(Default)]
pub struct Plan {
    pub demand: Demand,
    /// Its nodes, and all that these include.
    pub flat: Vec<Id>,
    pub kinds: Kinds,
    /// The kinds that its rules speak of.
    pub described: Kinds,
    /// The members of an `enum` that meet every other rule.
    pub options: Option<Vec<Value>>,
    pub choice: Option<Choice>,
    pub examples: Vec<Value>,
    pub numbers: Numbers,
    pub patterns: Vec<Rc<Pattern>>,
    pub format: Option<&'static TextFormat>,
    /// Of a text, a list and an object.
    sizes: [Span; 3],
    pub edge: Option<Side>,
    pub is_breach: bool,
    pub is_unique: bool,
    /// A list or an object may break its rules although all its parts are right.
    pub needs_check: bool,
    pub list: OnceCell<ListPlan>,
    pub object: OnceCell<ObjectPlan>,
    pub has_served: Cell<bool>,
    /// Why no value was ever found. It is not tried again.
    pub hopeless: Cell<Option<Fault>>,
}

/// The next combinator that is not decided.
pub struct Choice {
    pub fault: Fault,
    pub branches: Rc<Branches>,
    pub plans: Vec<OnceCell<PlanId>>,
}

#[derive(Clone, Copy)]
pub struct Span {
    pub least: usize,
    pub most: usize,
}

impl Default for Span {
    fn default() -> Self {
        Self { least: 0, most: usize::MAX }
    }
}

impl Span {
    pub fn holds(self, size: usize) -> bool {
        (self.least..=self.most).contains(&size)
    }

    /// A greater size is not drawn, whatever the schema asks.
    pub const GREATEST: usize = 100_000;

    pub fn nearest(self, size: usize) -> usize {
        if self.least > Self::GREATEST { 0 } else { size.max(self.least).min(self.most) }
    }
}

fn size_slot(kind: Kinds) -> usize {
    usize::from(kind == kind::LIST) + 2 * usize::from(kind == kind::OBJECT)
}

impl Plan {
    pub fn new(schema: &mut Schema, demand: Demand) -> Self {
        let included = |rule: &Rule| if let Rule::AllOf(ids) = rule { ids.clone() } else { Vec::new() };
        let flat = schema.reach(&demand.nodes, included);
        let mut plan = Self { kinds: kind::ANY, ..Self::default() };
        let (mut choices, mut hopeless) = (Vec::new(), None);
        for &node in &flat {
            plan.examples.extend(schema.nodes[node].examples.iter().cloned());
            plan.is_unique |= schema.nodes[node].is_unique;
            for position in 0..schema.nodes[node].rules.len() {
                let branches = schema.branches(node, position);
                let rule = &schema.nodes[node].rules[position];
                let fault = Fault { node, keyword: rule.keyword() };
                choices.extend(branches.map(|branches| (fault, branches)));
                plan.add(rule);
                if let (Rule::Among(_, options), None) = (rule, &plan.options) {
                    let check = |option: &&Value| schema.check_all(&demand.nodes, option);
                    let valid = options.iter().filter(|option| check(option).is_ok()).unique().cloned().collect_vec();
                    if valid.is_empty() {
                        hopeless = hopeless.or(options.iter().find_map(|option| check(&option).err())).or(Some(fault));
                    }
                    plan.options = Some(valid);
                }
                hopeless = hopeless.or((plan.kinds == 0).then_some(fault));
            }
        }
        plan.choice = choices.into_iter().nth(demand.decided).map(|(fault, branches)| Choice {
            fault,
            plans: vec![OnceCell::new(); branches.nodes.len()],
            branches,
        });
        Self { demand, flat, hopeless: Cell::new(hopeless), ..plan }
    }

    fn add(&mut self, rule: &Rule) {
        self.described |= rule.subject();
        match rule {
            Rule::Never(_) => self.kinds = 0,
            Rule::Type(kinds) => self.kinds &= kinds,
            Rule::Limit(limit) => self.numbers.limits.push(*limit),
            Rule::MultipleOf(step) => self.numbers.steps.push(*step),
            Rule::Size(kind, side, size) => {
                let Span { least, most } = &mut self.sizes[size_slot(*kind)];
                (*least, *most) = side.pick((*size.max(least), *most), (*least, *size.min(most)));
            }
            Rule::Pattern(pattern) => self.patterns.push(pattern.clone()),
            Rule::Format(format) => self.format = Some(format),
            Rule::Aim(Aim::Edge(side)) => self.edge = Some(*side),
            Rule::Aim(Aim::Breach) => self.is_breach = true,
            Rule::Items { .. } | Rule::Members(_) | Rule::Required(_) | Rule::UniqueItems => {}
            Rule::Among(..) | Rule::AllOf(_) | Rule::AnyOf(_) => {}
            _ => self.needs_check = true,
        }
    }

    pub fn fault(&self, keyword: &'static str) -> Fault {
        Fault { node: self.flat.first().copied().unwrap_or_default(), keyword }
    }

    pub fn size(&self, kind: Kinds) -> Span {
        self.sizes[size_slot(kind)]
    }
}
