//! Copies of a schema with one thing changed: a limit pinned, or a rule turned round.
//!
//! Only the nodes on the way to the change are copied. So what meets such a copy still meets every other rule.

use std::rc::Rc;

use super::documents::escaped;
use super::negate::UNEXPECTED;
use super::{Aim, Id, Node, Rule, Schema, Side};
use crate::Mode;
use crate::value::{Name, kind};

/// Bounds the work where definitions are shared many times over.
const MAX_NODES: usize = 200_000;
const MAX_DEPTH: usize = 12;

pub struct Variant {
    pub root: Id,
    pub keyword: &'static str,
    /// Of the rule, in the schema.
    pub place: Rc<str>,
    /// Of the value, in the record.
    pub path: String,
}

impl Schema {
    pub fn variants(&mut self, mode: Mode) -> Vec<Variant> {
        self.variants_of(self.root, mode, &mut Vec::new())
    }

    fn variants_of(&mut self, node: Id, mode: Mode, above: &mut Vec<Id>) -> Vec<Variant> {
        if above.contains(&node) || above.len() == MAX_DEPTH || self.nodes.len() > MAX_NODES {
            return Vec::new();
        }
        above.push(node);
        let mut found = Vec::new();
        for (position, rule) in self.nodes[node].rules.clone().iter().enumerate() {
            let changes = if mode == Mode::Invalid { self.turned(node, rule) } else { pinned(rule) };
            for (path, rules) in changes {
                let (root, place) = (self.replace(node, position, rules), self.nodes[node].place.clone());
                found.push(Variant { root, keyword: rule.keyword(), place, path });
            }
            for (step, inner, wrap) in parts(rule, mode) {
                for variant in self.variants_of(inner, mode, above) {
                    let root = self.replace(node, position, wrap(variant.root));
                    found.push(Variant { root, path: format!("{step}{}", variant.path), ..variant });
                }
            }
        }
        above.pop();
        found
    }

    fn replace(&mut self, node: Id, position: usize, rules: Vec<Rule>) -> Id {
        let mut copy: Node = self.nodes[node].clone();
        copy.rules.splice(position..=position, rules);
        self.nodes.push(copy);
        self.nodes.len() - 1
    }

    /// The rules that take this one's place to break it, with the path of what is then wrong.
    fn turned(&mut self, node: Id, rule: &Rule) -> Vec<(String, Vec<Rule>)> {
        match rule {
            Rule::AllOf(_) | Rule::Members(_) | Rule::Items { .. } => Vec::new(),
            Rule::Required(names) => {
                let without = |name: &Name| {
                    let rest = Rule::Required(names.iter().filter(|other| *other != name).cloned().collect());
                    (format!("/{}", escaped(name)), vec![rest, self.absent(node, name), Rule::Type(kind::OBJECT)])
                };
                names.iter().map(without).collect()
            }
            _ => {
                // A value that is nearly right is the one that finds a wrong comparison.
                let near = match rule {
                    Rule::Limit(limit) => Some(Rule::Aim(Aim::Edge(limit.side.opposite()))),
                    Rule::Among(_, options) if options.iter().any(|it| it.kind() == kind::TEXT) => {
                        Some(Rule::Type(kind::TEXT))
                    }
                    _ => None,
                };
                let aims: Vec<_> = near.into_iter().chain([Rule::Aim(Aim::Breach)]).collect();
                self.breaches(node, rule).into_iter().map(|way| (String::new(), [way, aims.clone()].concat())).collect()
            }
        }
    }
}

/// The rules that take this one's place to hold a value at its limits.
fn pinned(rule: &Rule) -> Vec<(String, Vec<Rule>)> {
    let pins = match rule {
        Rule::Limit(limit) => vec![Rule::Aim(Aim::Edge(limit.side))],
        Rule::Size(kind, side, size) => vec![Rule::Size(*kind, side.opposite(), *size)],
        Rule::Members(_) => vec![Rule::Aim(Aim::Edge(Side::Low)), Rule::Aim(Aim::Edge(Side::High))],
        Rule::Type(kinds) if kinds & kind::NULL != 0 => vec![Rule::Type(kind::NULL)],
        Rule::Among(keyword, options) if options.len() > 1 => {
            [0, options.len() - 1].map(|end| Rule::Among(keyword, options[end..=end].into())).into()
        }
        _ => Vec::new(),
    };
    let kinds = if rule.subject() == 0 { kind::ANY } else { rule.subject() };
    pins.into_iter().map(|pin| (String::new(), vec![rule.clone(), pin, Rule::Type(kinds)])).collect()
}

/// Gives the rules that put a changed schema in the place of the one that it came from, and make it apply.
type Wrap<'r> = Box<dyn Fn(Id) -> Vec<Rule> + 'r>;

/// The schemas below a rule, each with its step in the record's path.
fn parts(rule: &Rule, mode: Mode) -> Vec<(String, Id, Wrap<'_>)> {
    let mut parts: Vec<(String, Id, Wrap)> = Vec::new();
    match rule {
        Rule::AllOf(ids) => {
            for (position, &id) in ids.iter().enumerate() {
                let wrap = move |new| vec![Rule::AllOf([&ids[..position], &[new], &ids[position + 1..]].concat())];
                parts.push((String::new(), id, Box::new(wrap)));
            }
        }
        Rule::AnyOf(ids) | Rule::OneOf(ids) => {
            for &id in ids {
                // One branch can be wrong only if the others fail too.
                let rest = move || match mode {
                    Mode::Invalid => ids.iter().filter(|other| **other != id).copied().map(Rule::Unlike).collect(),
                    _ => vec![rule.clone()],
                };
                parts.push((String::new(), id, Box::new(move |new| [vec![Rule::AllOf(vec![new])], rest()].concat())));
            }
        }
        Rule::Members(members) => {
            for (name, id) in members.named.iter().cloned().chain(members.others.map(|id| (UNEXPECTED.into(), id))) {
                let step = format!("/{}", escaped(&name));
                let wrap = move |new| {
                    let mut members = members.clone();
                    match members.named.iter_mut().find(|(known, _)| *known == name) {
                        Some((_, id)) => *id = new,
                        None => members.named.push((name.clone(), new)),
                    }
                    vec![Rule::Members(members), Rule::Required(vec![name.clone()]), Rule::Type(kind::OBJECT)]
                };
                parts.push((step, id, Box::new(wrap)));
            }
        }
        Rule::Items { prefix, rest } => {
            for (position, &id) in prefix.iter().chain(rest).enumerate() {
                let wrap = move |new| {
                    let prefix = [&prefix[..position], &[new], prefix.get(position + 1..).unwrap_or_default()].concat();
                    let long_enough = Rule::Size(kind::LIST, Side::Low, position + 1);
                    vec![Rule::Items { prefix, rest: *rest }, long_enough, Rule::Type(kind::LIST)]
                };
                parts.push((format!("/{position}"), id, Box::new(wrap)));
            }
        }
        _ => {}
    }
    parts
}
