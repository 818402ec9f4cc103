//! Says in positive terms how a rule can be broken, and which ways a combinator leaves open.

use std::rc::Rc;

use itertools::Itertools;

use super::{Id, Limit, Rule, Schema, Side};
use crate::value::{Name, kind};

/// The member that is added where none further is allowed.
pub const UNEXPECTED: &str = "unexpected";

/// The ways to meet one rule.
pub struct Branches {
    pub nodes: Vec<Id>,
    /// The nodes after this many spell out what the first leave to chance, and serve only if those all fail.
    pub preferred: usize,
}

impl Schema {
    /// `None` for a rule that leaves no choice.
    pub fn branches(&mut self, node: Id, position: usize) -> Option<Rc<Branches>> {
        if let Some(known) = self.branches.get(&(node, position)) {
            return known.clone();
        }
        let branches = self.ways(node, position).map(|(preferred, fallbacks)| {
            let count = preferred.len();
            let nodes = preferred.into_iter().chain(fallbacks).map(|rules| self.derive(node, rules)).collect();
            Rc::new(Branches { nodes, preferred: count })
        });
        self.branches.entry((node, position)).or_insert(branches).clone()
    }

    fn ways(&mut self, node: Id, position: usize) -> Option<(Ways, Ways)> {
        let only = |id: &Id| vec![Rule::AllOf(vec![*id])];
        Some(match self.nodes[node].rules[position].clone() {
            Rule::AnyOf(ids) => (ids.iter().map(only).collect(), Vec::new()),
            Rule::OneOf(ids) => {
                let others = |own: usize| ids.iter().enumerate().filter(move |(at, _)| *at != own);
                let alone = |own: usize| others(own).map(|(_, id)| Rule::Not(*id)).chain(only(&ids[own])).collect();
                (ids.iter().map(only).collect(), (0..ids.len()).map(alone).collect())
            }
            Rule::Not(id) => (vec![Vec::new()], self.negations(id)),
            Rule::If { condition, then, otherwise } => {
                let negations = self.negations(condition).into_iter();
                let failing = negations.map(|rules| [rules, only(&otherwise)].concat());
                (std::iter::once(vec![Rule::AllOf(vec![condition, then])]).chain(failing).collect(), Vec::new())
            }
            Rule::Dependent(_, name, id) => {
                let present = vec![Rule::Required(vec![name.clone()]), Rule::AllOf(vec![id])];
                (vec![present, vec![self.absent(node, &name)]], Vec::new())
            }
            _ => return None,
        })
    }

    fn negations(&mut self, node: Id) -> Ways {
        self.nodes[node].rules.clone().iter().flat_map(|rule| self.breaches(node, rule)).collect()
    }

    pub(super) fn absent(&mut self, node: Id, name: &Name) -> Rule {
        Rule::member(name, self.derive(node, vec![Rule::Never("required")]))
    }

    /// Each way breaks this rule of the node.
    pub(super) fn breaches(&mut self, node: Id, rule: &Rule) -> Ways {
        let mut ways = match rule {
            Rule::Aim(_) | Rule::Size(_, Side::Low, 0) => Vec::new(),
            Rule::Never(_) => vec![Vec::new()],
            Rule::Type(kinds) => vec![vec![Rule::Type(kind::ANY & !kinds)]],
            Rule::Limit(limit) => {
                let beyond = Limit { side: limit.side.opposite(), is_exclusive: !limit.is_exclusive, ..*limit };
                vec![vec![Rule::Limit(beyond)]]
            }
            Rule::Size(kind, side, size) => {
                let size = side.pick(size.saturating_sub(1), size.saturating_add(1));
                vec![vec![Rule::Size(*kind, side.opposite(), size)]]
            }
            Rule::Required(names) => names.iter().map(|name| vec![self.absent(node, name)]).collect(),
            Rule::Members(members) => {
                let others = members.others.map(|id| (UNEXPECTED.into(), id));
                let mut rng = fastrand::Rng::with_seed(0);
                let matching =
                    members.patterns.iter().map(|(pattern, id)| (pattern.sample(&mut rng, None).into(), *id));
                let broken = |(name, id): (Name, Id)| {
                    vec![Rule::member(&name, self.derive(id, vec![Rule::Not(id)])), Rule::Required(vec![name])]
                };
                members.named.iter().cloned().chain(others).chain(matching).map(broken).collect()
            }
            Rule::Items { prefix, rest } => {
                let broken = |(position, &id): (usize, &Id)| {
                    let prefix = [&prefix[..position], &[self.derive(id, vec![Rule::Not(id)])]].concat();
                    vec![Rule::Items { prefix, rest: None }, Rule::Size(kind::LIST, Side::Low, position + 1)]
                };
                prefix.iter().chain(rest).enumerate().map(broken).collect()
            }
            Rule::Dependent(_, name, id) => vec![vec![Rule::Required(vec![name.clone()]), Rule::Not(*id)]],
            Rule::AllOf(ids) => ids.iter().map(|id| vec![Rule::Not(*id)]).collect(),
            Rule::AnyOf(ids) => vec![ids.iter().copied().map(Rule::Not).collect_vec()],
            Rule::Not(id) | Rule::Unlike(id) => vec![vec![Rule::AllOf(vec![*id])]],
            Rule::If { condition, then, otherwise } => {
                let held = vec![Rule::AllOf(vec![*condition]), Rule::Not(*then)];
                let failed = vec![Rule::Not(*condition), Rule::Not(*otherwise)];
                let ways = [(then, held), (otherwise, failed)].into_iter();
                ways.filter(|(id, _)| !self.nodes[**id].rules.is_empty()).map(|(_, way)| way).collect()
            }
            Rule::Unevaluated(kind::OBJECT, id) => {
                let name = UNEXPECTED.into();
                vec![vec![Rule::member(&name, self.derive(*id, vec![Rule::Not(*id)])), Rule::Required(vec![name])]]
            }
            _ => vec![vec![Rule::Unlike(self.derive(node, vec![rule.clone()]))]],
        };
        if rule.subject() != 0 {
            ways.iter_mut().for_each(|way| way.push(Rule::Type(rule.subject())));
        }
        ways
    }
}

/// Alternatives, each a list of rules that must all hold.
pub(super) type Ways = Vec<Vec<Rule>>;
