//! A schema as a graph of rules, with every reference resolved.

mod check;
mod documents;
mod entity;
mod negate;
mod read;
mod variants;

use std::collections::HashMap;
use std::rc::Rc;

pub use check::Fault;
pub use documents::check_within;
pub use entity::Entity;
use itertools::Itertools;
pub use negate::Branches;
pub use variants::Variant;

use crate::format::TextFormat;
use crate::pattern::Pattern;
use crate::value::{Kinds, Name, Number, Value, kind};

/// A position in `Schema::nodes`.
pub type Id = usize;

#[derive(Default)]
pub struct Schema {
    pub nodes: Vec<Node>,
    pub root: Id,
    /// How many of the nodes were read. The rest were derived from those.
    pub written: usize,
    pub warnings: Vec<String>,
    /// By node and rule.
    branches: HashMap<(Id, usize), Option<Rc<Branches>>>,
}

#[derive(Clone, Default)]
pub struct Node {
    /// Such as `user.json#/properties/age`.
    pub place: Rc<str>,
    pub rules: Vec<Rule>,
    pub examples: Vec<Value>,
    pub is_unique: bool,
    /// `x-references`: `User`, or `User.email`.
    pub references: Option<String>,
}

#[derive(Clone)]
pub enum Rule {
    /// The schema `false`, under this keyword.
    Never(&'static str),
    Type(Kinds),
    Among(&'static str, Rc<[Value]>),
    Limit(Limit),
    MultipleOf(Number),
    /// The least or greatest size of a text, a list or an object.
    Size(Kinds, Side, usize),
    Pattern(Rc<Pattern>),
    Format(&'static TextFormat),
    Items {
        prefix: Vec<Id>,
        rest: Option<Id>,
    },
    Contains {
        schema: Id,
        least: usize,
        most: usize,
    },
    UniqueItems,
    Members(Members),
    Required(Vec<Name>),
    Names(Id),
    /// Holds of an object that has this member.
    Dependent(&'static str, Name, Id),
    /// `$ref` too.
    AllOf(Vec<Id>),
    AnyOf(Vec<Id>),
    OneOf(Vec<Id>),
    Not(Id),
    /// A `Not` that drawing leaves to chance.
    Unlike(Id),
    If {
        condition: Id,
        then: Id,
        otherwise: Id,
    },
    /// Of a list or an object. It comes after the node's other rules.
    Unevaluated(Kinds, Id),
    /// Holds of everything, and steers drawing.
    Aim(Aim),
}

#[derive(Clone, Default)]
pub struct Members {
    pub named: Vec<(Name, Id)>,
    pub patterns: Vec<(Rc<Pattern>, Id)>,
    pub others: Option<Id>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Low,
    High,
}

#[derive(Clone, Copy)]
pub struct Limit {
    pub side: Side,
    pub value: Number,
    pub is_exclusive: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    /// The least or greatest number; an object with no optional member, or with all.
    Edge(Side),
    /// This value is the one that breaks a rule.
    Breach,
}

impl Side {
    pub fn pick<T>(self, low: T, high: T) -> T {
        if self == Self::Low { low } else { high }
    }

    pub fn opposite(self) -> Self {
        self.pick(Self::High, Self::Low)
    }
}

impl Limit {
    pub fn admits(self, number: Number) -> bool {
        self.side.pick(number > self.value, number < self.value) || (!self.is_exclusive && number == self.value)
    }
}

impl Members {
    /// The schemas that a member of this name must meet.
    pub fn schemas_of(&self, name: &str) -> impl Iterator<Item = Id> {
        let named = self.named.iter().find(|(known, _)| **known == *name).map(|&(_, id)| id);
        let matching = self.patterns.iter().filter(|(pattern, _)| pattern.matches(name)).map(|&(_, id)| id);
        let mut listed = named.into_iter().chain(matching).peekable();
        self.others.filter(|_| listed.peek().is_none()).into_iter().chain(listed)
    }
}

impl Rule {
    pub fn member(name: &Name, schema: Id) -> Self {
        Self::Members(Members { named: vec![(name.clone(), schema)], ..Members::default() })
    }

    pub fn keyword(&self) -> &'static str {
        match self {
            Self::Never(keyword) | Self::Among(keyword, _) | Self::Dependent(keyword, ..) => keyword,
            Self::Type(_) | Self::Aim(_) => "type",
            Self::Limit(Limit { side, is_exclusive: false, .. }) => side.pick("minimum", "maximum"),
            Self::Limit(Limit { side, .. }) => side.pick("exclusiveMinimum", "exclusiveMaximum"),
            Self::MultipleOf(_) => "multipleOf",
            Self::Size(kind::TEXT, side, _) => side.pick("minLength", "maxLength"),
            Self::Size(kind::LIST, side, _) => side.pick("minItems", "maxItems"),
            Self::Size(_, side, _) => side.pick("minProperties", "maxProperties"),
            Self::Pattern(_) => "pattern",
            Self::Format(_) => "format",
            Self::Items { .. } => "items",
            Self::Contains { .. } => "contains",
            Self::UniqueItems => "uniqueItems",
            Self::Members(_) => "properties",
            Self::Required(_) => "required",
            Self::Names(_) => "propertyNames",
            Self::AllOf(_) => "allOf",
            Self::AnyOf(_) => "anyOf",
            Self::OneOf(_) => "oneOf",
            Self::Not(_) | Self::Unlike(_) => "not",
            Self::If { .. } => "if",
            Self::Unevaluated(kind::LIST, _) => "unevaluatedItems",
            Self::Unevaluated(..) => "unevaluatedProperties",
        }
    }

    /// The kinds of values that it speaks of. None, for a rule about all.
    pub fn subject(&self) -> Kinds {
        match self {
            Self::Limit(_) | Self::MultipleOf(_) => kind::NUMBER,
            Self::Pattern(_) | Self::Format(_) => kind::TEXT,
            Self::Items { .. } | Self::Contains { .. } | Self::UniqueItems => kind::LIST,
            Self::Members(_) | Self::Required(_) | Self::Names(_) | Self::Dependent(..) => kind::OBJECT,
            Self::Size(kinds, ..) | Self::Unevaluated(kinds, _) => *kinds,
            _ => 0,
        }
    }

    /// The schemas that it applies to the value itself, not to a part of it.
    fn in_place(&self) -> Vec<Id> {
        match self {
            Self::AllOf(ids) | Self::AnyOf(ids) | Self::OneOf(ids) => ids.clone(),
            Self::Not(id) | Self::Unlike(id) | Self::Dependent(_, _, id) => vec![*id],
            Self::If { condition, then, otherwise } => vec![*condition, *then, *otherwise],
            _ => Vec::new(),
        }
    }
}

impl Schema {
    /// A node with these rules, which stands for the place of `origin`.
    pub fn derive(&mut self, origin: Id, rules: Vec<Rule>) -> Id {
        self.nodes.push(Node { place: self.nodes[origin].place.clone(), rules, ..Node::default() });
        self.nodes.len() - 1
    }

    /// These nodes and all that `follow` leads to from their rules, each once, parents first.
    pub fn reach(&self, ids: &[Id], follow: impl Fn(&Rule) -> Vec<Id>) -> Vec<Id> {
        let (mut found, mut pending) = (Vec::new(), ids.iter().rev().copied().collect_vec());
        while let Some(id) = pending.pop() {
            if !found.contains(&id) {
                found.push(id);
                pending.extend(self.nodes[id].rules.iter().flat_map(&follow).rev());
            }
        }
        found
    }

    pub fn rules<'s>(&'s self, ids: &'s [Id]) -> impl Iterator<Item = &'s Rule> {
        ids.iter().flat_map(|&id| &self.nodes[id].rules)
    }

    /// The members that these nodes name, on any branch.
    pub fn field_names(&self, ids: &[Id]) -> Vec<Name> {
        self.names(&self.reach(ids, Rule::in_place))
    }

    /// The members that these very nodes name, the described ones first.
    pub fn names(&self, ids: &[Id]) -> Vec<Name> {
        let (mut described, mut required) = (Vec::new(), Vec::new());
        for rule in self.rules(ids) {
            match rule {
                Rule::Members(members) => described.extend(members.named.iter().map(|(name, _)| name)),
                Rule::Required(names) => required.extend(names),
                _ => {}
            }
        }
        described.into_iter().chain(required).unique().cloned().collect()
    }

    /// Every member that was described, at any depth.
    pub fn all_fields(&self) -> impl Iterator<Item = (&Name, &Node)> {
        let rules = self.nodes[..self.written].iter().flat_map(|node| &node.rules);
        let named = rules.flat_map(|rule| if let Rule::Members(members) = rule { &members.named[..] } else { &[] });
        named.map(|(name, id)| (name, &self.nodes[*id]))
    }
}
