//! Gathers everything that is asked of a value, wherever it is stored or passed.

use std::collections::VecDeque;

use crate::case::Expr;
use crate::hashed::{HashSet, IndexMap};
use crate::source::link::Place;
use crate::source::outline::{Argument, Id, Part, Use, Value};
use crate::source::values::Values;
use crate::source::{Passing, Sources, Type};

/// Through how many calls a value is followed.
const MAX_HOPS: u8 = 3;
/// How many slots are read for one value.
const MAX_SLOTS: usize = 200;
const MAX_LITERALS: usize = 32;

/// A slot that the value reaches.
#[derive(Clone, Copy)]
pub(super) struct Lead<'s> {
    pub place: Place<'s>,
    /// The calls on the way there.
    pub hops: u8,
}

impl Lead<'_> {
    pub fn at(self, id: Id) -> Self {
        Self { place: self.place.at(id), ..self }
    }
}

#[derive(Default)]
pub(super) struct Evidence<'s> {
    /// The stated types of the places that it goes to.
    pub declared: Vec<Type>,
    pub needed: Vec<Type>,
    /// The types of its defaults, and of what it is compared with.
    pub alike: Vec<Type>,
    pub suggested: Vec<Type>,
    pub tested: Vec<Type>,
    /// Tests in other functions, which may serve values of any kind.
    pub tested_afar: Vec<Type>,
    pub literals: Vec<Type>,
    pub nothing: Vec<Type>,
    pub parts: IndexMap<&'s Part, Vec<Lead<'s>>>,
    pub calls: Vec<(&'s [Argument], Lead<'s>)>,
    /// The types of what is looked for in it.
    pub held: Vec<Type>,
    pub index_types: Vec<Type>,
    pub is_sized: bool,
    pub is_optional: bool,
    pub slots: usize,
}

impl<'s> Evidence<'s> {
    pub fn gather(sources: &'s Sources<'s>, starts: &[Lead<'s>]) -> Self {
        let mut evidence = Self::default();
        let mut seen = HashSet::default();
        let mut pending: VecDeque<Lead> = starts.iter().copied().collect();
        while let Some(lead) = pending.pop_front().filter(|_| seen.len() < MAX_SLOTS) {
            if !seen.insert(lead.place) {
                continue;
            }
            let slot = lead.place.slot();
            if slot.declared != Type::Unknown && starts.iter().all(|start| start.place != lead.place) {
                evidence.declared.push(slot.declared.clone());
                continue;
            }
            for (part, id) in &slot.parts {
                evidence.parts.entry(part).or_default().push(lead.at(*id));
            }
            for usage in &slot.uses {
                match usage {
                    Use::Flows(id) => pending.push_front(lead.at(*id)),
                    Use::Passed { callee, position, keyword } if lead.hops < MAX_HOPS => {
                        let param = receiving(sources, lead.place.at(*callee), *position, keyword.as_deref());
                        pending.extend(param.map(|place| Lead { place, hops: lead.hops + 1 }));
                    }
                    _ => evidence.add(sources, lead, usage),
                }
            }
        }
        evidence.slots = seen.len();
        evidence.literals.truncate(MAX_LITERALS);
        evidence
    }

    fn add(&mut self, sources: &'s Sources<'s>, lead: Lead<'s>, usage: &'s Use) {
        let other = |id: &Id| sources.follow(lead.place.at(*id));
        let type_of = |id: &Id| Values::shallow(sources).type_of(lead.place.at(*id));
        let tested = if lead.hops == 0 { &mut self.tested } else { &mut self.tested_afar };
        match usage {
            Use::Needs(ty) => self.needed.push(ty.clone()),
            Use::Suggests(ty) => self.suggested.push(ty.clone()),
            Use::Tested(ty) => tested.push(ty.clone()),
            Use::InstanceOf(class) => tested.extend(instances(sources, other(class))),
            Use::DefaultsTo(id) => self.resembles(type_of(id), lead),
            Use::ComparedWith(id) => self.equals(sources, other(id), lead),
            Use::AddedTo(id) => match type_of(id) {
                Type::Unknown => self.suggested.push(Type::Number),
                ty => self.alike.push(ty),
            },
            Use::Among(id) => self.among(sources, other(id), lead),
            Use::KeyOf(id) => match type_of(id) {
                Type::List(_) | Type::Tuple(_) | Type::Text => self.needed.push(Type::Int),
                _ if is_sized(lead.place.at(*id)) => self.suggested.push(Type::Int),
                _ => {
                    self.among(sources, other(id), lead);
                    self.suggested.push(Type::Text);
                }
            },
            Use::IndexedBy(id) => {
                self.index_types.push(if is_counted(lead.place.at(*id)) { Type::Int } else { type_of(id) })
            }
            Use::Holds(id) => self.held.push(match &other(id).slot().value {
                Value::Literal(literal) => Type::union([Type::of_literal(literal), Type::base_of(literal)]),
                _ => type_of(id),
            }),
            Use::Sized => self.is_sized = true,
            Use::Optional => self.is_optional = true,
            Use::Called { args, result } => self.calls.push((args, lead.at(*result))),
            Use::Flows(_) | Use::Passed { .. } => {}
        }
    }

    fn resembles(&mut self, ty: Type, lead: Lead) {
        for ty in ty.alternatives() {
            match ty {
                Type::Unknown => {}
                _ if ty.is_nothing() && lead.hops > 0 => {}
                _ if ty.is_nothing() => self.nothing.push(ty.clone()),
                _ => self.alike.push(ty.clone()),
            }
        }
    }

    fn equals(&mut self, sources: &'s Sources<'s>, other: Place<'s>, lead: Lead) {
        if let Value::Literal(literal) = &other.slot().value
            && !matches!(literal, Expr::Null | Expr::Undefined | Expr::Bool(_))
        {
            self.literals.push(Type::Literal(literal.clone()));
        }
        // A sentinel, as in `default is _MISSING`, says nothing about the other values.
        let ty = Values::shallow(sources).type_of(other);
        if !matches!(ty, Type::External(_) | Type::Dict(..) | Type::Function { .. }) {
            self.resembles(ty, lead);
        }
    }

    fn among(&mut self, sources: &'s Sources<'s>, collection: Place<'s>, lead: Lead) {
        match &collection.slot().value {
            Value::Seq(_, items) => {
                for item in items.iter().take(MAX_LITERALS) {
                    self.equals(sources, sources.follow(collection.at(*item)), lead);
                }
            }
            Value::Object => {
                for (key, _) in collection.outline.members(collection.id).take(MAX_LITERALS) {
                    self.literals.push(Type::Literal(Expr::text(key)));
                    self.alike.push(Type::Text);
                }
            }
            Value::Literal(Expr::Text(text)) => {
                self.literals.extend(text.chars().take(4).map(|letter| Type::Literal(Expr::text(letter))));
                self.alike.push(Type::Text);
            }
            _ => self.suggested.push(Type::Text),
        }
    }
}

/// The parameter that an argument lands in.
fn receiving<'s>(
    sources: &'s Sources<'s>,
    callee: Place<'s>,
    position: usize,
    keyword: Option<&str>,
) -> Option<Place<'s>> {
    let (owner, params) = match sources.called(callee) {
        Some(function) => (function, &function.closure()?.params),
        None => {
            let class = sources.follow(callee);
            let Value::Class(index) = class.slot().value else { return None };
            (class, &class.outline.classes[index].fields)
        }
    };
    let (param, slot) = match keyword {
        Some(keyword) => params.iter().find(|(param, _)| param.name == keyword)?,
        None => params.iter().take_while(|(param, _)| param.passing != Passing::Rest).nth(position)?,
    };
    let is_fitting = param.passing != Passing::KeywordRest && (keyword.is_some() || param.passing != Passing::Keyword);
    is_fitting.then(|| owner.at(*slot))
}

/// What passes `isinstance(x, class)`, where `class` may be a tuple.
fn instances<'s>(sources: &'s Sources<'s>, class: Place<'s>) -> Vec<Type> {
    let classes = match &class.slot().value {
        Value::Seq(_, items) => items.iter().map(|item| sources.follow(class.at(*item))).collect(),
        Value::Sum(left, right) => vec![sources.follow(class.at(*left)), sources.follow(class.at(*right))],
        _ => vec![class],
    };
    let instance = |class: Place<'s>| match class.outside_name() {
        Some(name) => Some(sources.outside_type(class.outline.language, &name, &[])),
        None => sources.class_type(class),
    };
    classes.into_iter().filter_map(instance).collect()
}

fn is_sized(place: Place) -> bool {
    place.slot().parts.contains_key(&Part::member("length"))
        || place.slot().uses.iter().any(|usage| matches!(usage, Use::Sized))
}

/// Whether an index of no known type is used in arithmetic.
fn is_counted(place: Place) -> bool {
    let is_number = |id: &Id| matches!(place.outline.literal(*id), Some(Expr::Int(_)));
    place.slot().uses.iter().any(|usage| match usage {
        Use::Needs(ty) | Use::Suggests(ty) => matches!(ty, Type::Int | Type::Number),
        Use::AddedTo(other) => is_number(other),
        _ => false,
    })
}
