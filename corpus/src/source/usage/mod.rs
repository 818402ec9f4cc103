//! Works out what an untyped value must be from what the code does with it.

mod evidence;

use std::mem::discriminant;

use evidence::{Evidence, Lead};
use itertools::Itertools;

use super::link::Place;
use super::outline::{Part, Use};
use super::reader::{Hint, Library};
use super::values::Values;
use super::{Field, Param, Passing, Sources, Type};
use crate::text::is_among;

/// How deep members and items are described.
const MAX_DEPTH: usize = 5;
/// How many slots are read for one parameter.
const MAX_SLOTS: usize = 1_500;
/// Names that mean a function, where it is only handed on.
const CALLBACKS: &[&str] = &["callback", "cb", "fn", "func", "handler", "listener", "predicate"];
/// Every object has these.
const UNIVERSAL: &[&str] = &[
    "hasOwnProperty",
    "toString",
    "valueOf",
    "constructor",
    "prototype",
    "__proto__",
    "__class__",
    "__dict__",
    "__doc__",
];

pub(super) fn of_param<'s>(sources: &'s Sources<'s>, place: Place<'s>, param: &Param) -> Type {
    let ty = of(sources, place);
    let mut alternatives = ty.alternatives().iter();
    match param.passing {
        Passing::Rest => Type::union(alternatives.flat_map(|ty| match ty {
            Type::List(item) => vec![(**item).clone()],
            Type::Tuple(items) => items.clone(),
            _ => Vec::new(),
        })),
        Passing::KeywordRest => {
            alternatives.find(|ty| matches!(ty, Type::Record(_))).cloned().unwrap_or(Type::Record(Vec::new()))
        }
        _ if matches!(ty, Type::Unknown | Type::Bool) && CALLBACKS.contains(&param.name.as_str()) => {
            Type::any_function()
        }
        _ => ty,
    }
}

pub(super) fn of<'s>(sources: &'s Sources<'s>, place: Place<'s>) -> Type {
    let library = super::library(place.outline.language);
    Usage { sources, library, is_python: place.is_python(), depth: 0, slots: 0 }.type_of(&[Lead { place, hops: 0 }])
}

struct Usage<'s> {
    sources: &'s Sources<'s>,
    library: &'static Library,
    is_python: bool,
    depth: usize,
    slots: usize,
}

impl<'s> Usage<'s> {
    fn type_of(&mut self, leads: &[Lead<'s>]) -> Type {
        self.field("", leads).ty
    }

    fn field(&mut self, name: &str, leads: &[Lead<'s>]) -> Field {
        // The first level is always described, however much its earlier members cost.
        if leads.is_empty() || self.depth == MAX_DEPTH || (self.slots > MAX_SLOTS && self.depth > 1) {
            return Field::new(name, Type::Unknown);
        }
        let evidence = Evidence::gather(self.sources, leads);
        self.slots += evidence.slots;
        self.depth += 1;
        let ty = self.conclude(&evidence);
        self.depth -= 1;
        Field {
            name: name.into(),
            ty,
            optional: evidence.is_optional || (!self.is_python && !evidence.nothing.is_empty()),
        }
    }

    fn conclude(&mut self, evidence: &Evidence<'s>) -> Type {
        let mut kinds = match evidence.declared.first() {
            Some(declared) => declared.alternatives().to_vec(),
            None => self.structures(evidence),
        };
        if evidence.declared.is_empty() {
            add_new_kinds(&mut kinds, evidence.needed.iter().chain(&evidence.alike));
        }
        add_new_kinds(&mut kinds, &evidence.tested);
        if kinds.is_empty() {
            add_new_kinds(&mut kinds, &evidence.tested_afar);
            // Printing takes anything, so it says the least.
            let suggested = &evidence.suggested;
            add_new_kinds(&mut kinds, suggested.iter().find(|ty| **ty != Type::Text).or(suggested.first()));
        }
        if kinds.is_empty() && evidence.is_optional && evidence.nothing.is_empty() && evidence.literals.is_empty() {
            kinds.push(Type::Bool);
        }
        if evidence.needed.contains(&Type::Int) {
            kinds.retain(|ty| *ty != Type::Number);
        }
        // A test of its type means that other types arrive too.
        if !evidence.tested.is_empty()
            && kinds.iter().all(|kind| evidence.tested.iter().any(|ty| is_same_kind(ty, kind)))
        {
            add_new_kinds(&mut kinds, [Type::Text, Type::Number].iter().find(|other| !evidence.tested.contains(other)));
        }
        // `null` alone would read as "nothing else will do".
        let nothing = evidence.nothing.iter().filter(|_| !kinds.is_empty()).cloned().collect_vec();
        Type::union(evidence.literals.iter().cloned().chain(kinds).chain(nothing))
    }

    /// The types that its members, keys, items and calls imply.
    fn structures(&mut self, evidence: &Evidence<'s>) -> Vec<Type> {
        if !evidence.calls.is_empty() {
            return vec![self.function(evidence)];
        }
        let members = evidence.parts.iter().filter_map(|(part, leads)| match part {
            Part::Member(name) if !UNIVERSAL.contains(&name.as_str()) => Some((name.as_str(), leads.as_slice())),
            _ => None,
        });
        let members = members.collect_vec();
        let known = evidence.tested.iter().chain(&evidence.needed).chain(&evidence.alike).collect_vec();
        let is_known = |hint: Hint| known.iter().any(|ty| is_same_kind(ty, &hint.ty()));
        let receivers = self.library.receivers.iter();
        let offers = |names: &str, (name, leads): &(&str, &[Lead])| {
            is_among(names, name) && (matches!(*name, "length" | "size") || leads.iter().any(is_called))
        };
        let mut hints = Vec::new();
        let mut rest = members.clone();
        for (hint, names) in receivers.clone().filter(|(hint, _)| is_known(*hint)) {
            // `{}` as a default is any object.
            if *hint != Hint::Dict || self.is_python {
                hints.push(*hint);
                rest.retain(|member| !offers(names, member));
            }
        }
        if !rest.is_empty() {
            let fitting = receivers.clone().filter(|(_, names)| rest.iter().all(|member| offers(names, member)));
            let mut fitting = self.likeliest(fitting.map(|(hint, _)| *hint).collect(), evidence);
            if fitting.is_empty() {
                // One branch may treat it as a list, and another as a `dict`.
                let containers = receivers.filter(|(hint, _)| matches!(hint, Hint::Text | Hint::List | Hint::Dict));
                let each = rest.iter().map(|member| containers.clone().find(|(_, names)| offers(names, member)));
                fitting = each
                    .map(|found| Some(found?.0))
                    .collect::<Option<Vec<_>>>()
                    .unwrap_or_default()
                    .into_iter()
                    .unique()
                    .collect();
            }
            match fitting.as_slice() {
                [] => {
                    let shape = Type::Shape(rest.iter().map(|(name, leads)| self.field(name, leads)).collect());
                    return [shape]
                        .into_iter()
                        .chain(hints.into_iter().map(|hint| self.built_in(hint, evidence)))
                        .collect();
                }
                fitting => hints.extend(fitting),
            }
        }
        if !hints
            .iter()
            .any(|hint| matches!(hint, Hint::Text | Hint::Bytes | Hint::List | Hint::Set | Hint::Dict | Hint::Map))
        {
            let implied = self.implied(evidence);
            hints.extend(implied.into_iter().filter(|hint| !hints.contains(hint)).collect_vec());
        }
        let mut types = hints.into_iter().map(|hint| self.built_in(hint, evidence)).collect_vec();
        // Text has a length, slices and items too, but its items have no members.
        if !is_known(Hint::Text) && types.iter().any(has_structured_items) {
            types.retain(|ty| *ty != Type::Text);
        }
        types
    }

    /// Chooses among the built-in types that have all the methods called.
    fn likeliest(&self, fitting: Vec<Hint>, evidence: &Evidence) -> Vec<Hint> {
        let has_keys = evidence.parts.keys().any(|part| matches!(part, Part::Key(_) | Part::AnyKey));
        match fitting.as_slice() {
            _ if has_keys && fitting.contains(&Hint::Dict) => vec![Hint::Dict],
            [Hint::Text, Hint::List, ..] if evidence.held.iter().any(|ty| ty.alternatives().contains(&Type::Text)) => {
                vec![Hint::Text, Hint::List]
            }
            [Hint::Text, Hint::List, ..] => vec![Hint::List, Hint::Text],
            _ => fitting.into_iter().take(1).collect(),
        }
    }

    /// The kinds of container that indexing and iterating imply.
    fn implied(&self, evidence: &Evidence) -> Vec<Hint> {
        let has = |is_wanted: fn(&Part) -> bool| evidence.parts.keys().any(|part| is_wanted(part));
        let is_counted = evidence.index_types.iter().any(|ty| matches!(ty, Type::Int | Type::Number));
        if has(|part| matches!(part, Part::Key(_) | Part::AnyKey)) || (!evidence.index_types.is_empty() && !is_counted)
        {
            vec![Hint::Dict]
        } else if has(|part| matches!(part, Part::Item | Part::Unpacked(_) | Part::AnyValue))
            || !evidence.held.is_empty()
        {
            vec![Hint::List]
        } else if evidence.is_sized || has(|part| matches!(part, Part::Position(_))) {
            vec![Hint::List, Hint::Text]
        } else if has(|part| *part == Part::Awaited) {
            vec![Hint::Promise]
        } else {
            Vec::new()
        }
    }

    fn of_parts(&mut self, evidence: &Evidence<'s>, is_wanted: fn(&Part) -> bool) -> Type {
        let parts = evidence.parts.iter().filter(|(part, _)| is_wanted(part));
        self.type_of(&parts.flat_map(|(_, leads)| leads).copied().collect_vec())
    }

    fn built_in(&mut self, hint: Hint, evidence: &Evidence<'s>) -> Type {
        match hint {
            Hint::List => self.tuple(evidence).unwrap_or_else(|| Type::list(self.item(evidence))),
            Hint::Set => Type::Set(Box::new(self.item(evidence))),
            Hint::Promise => Type::Promise(Box::new(self.of_parts(evidence, |part| *part == Part::Awaited))),
            Hint::Dict | Hint::Map => self.mapping(hint, evidence),
            _ => hint.ty(),
        }
    }

    fn tuple(&mut self, evidence: &Evidence<'s>) -> Option<Type> {
        let mut last = None;
        for part in evidence.parts.keys() {
            match part {
                Part::Unpacked(position) => last = last.max(Some(*position)),
                Part::Position(position) if *position > 0 && !evidence.is_sized => last = last.max(Some(*position)),
                Part::Position(_) => {}
                _ => return None,
            }
        }
        let column = |position: usize| {
            let parts = [Part::Unpacked(position), Part::Position(position)];
            self.type_of(&parts.iter().filter_map(|part| evidence.parts.get(part)).flatten().copied().collect_vec())
        };
        Some(Type::Tuple((0..=last?).map(column).collect()))
    }

    fn item(&mut self, evidence: &Evidence<'s>) -> Type {
        let is_item = |part: &Part| matches!(part, Part::Item | Part::Position(_) | Part::Unpacked(_) | Part::AnyValue);
        let of_defaults = evidence.needed.iter().chain(&evidence.alike).filter_map(|ty| match ty {
            Type::List(item) | Type::Set(item) => Some((**item).clone()),
            _ => None,
        });
        self.of_parts(evidence, is_item).or_else(|| Type::union(evidence.held.iter().cloned().chain(of_defaults)))
    }

    fn mapping(&mut self, hint: Hint, evidence: &Evidence<'s>) -> Type {
        let keys = evidence.parts.iter().filter_map(|(part, leads)| match part {
            Part::Key(name) if leads.iter().any(is_read) => Some((name, leads)),
            _ => None,
        });
        let fields = keys.map(|(name, leads)| self.field(name, leads)).collect_vec();
        if hint == Hint::Dict && !fields.is_empty() {
            return Type::Record(fields);
        }
        let key = self.of_parts(evidence, |part| matches!(part, Part::AnyKey | Part::Item));
        let key = if hint == Hint::Dict && !self.is_python { Type::Text } else { key };
        let literals = fields.iter().map(|field| Type::Literal(crate::case::Expr::text(&field.name)));
        let key =
            key.or_else(|| Type::union(literals.chain(evidence.index_types.iter().cloned()))).or_else(|| Type::Text);
        let value = self.of_parts(evidence, |part| matches!(part, Part::AnyValue | Part::Key(_)));
        (if hint == Hint::Map { Type::Map } else { Type::Dict })(Box::new(key), Box::new(value))
    }

    fn function(&mut self, evidence: &Evidence<'s>) -> Type {
        let mut params = Vec::new();
        if let Some((args, lead)) = evidence.calls.iter().min_by_key(|(args, _)| std::cmp::Reverse(args.len())) {
            let fewest = evidence.calls.iter().map(|(args, _)| args.len()).min().unwrap_or_default();
            for (position, arg) in args.iter().enumerate() {
                let passing = match (&arg.keyword, arg.is_spread) {
                    (Some(_), _) => Passing::Keyword,
                    (None, true) => Passing::Rest,
                    (None, false) => Passing::Position,
                };
                let name = arg.keyword.clone().unwrap_or_else(|| format!("arg{}", position + 1));
                let used_as = Values::shallow(self.sources).type_of(lead.place.at(arg.slot));
                params.push(Param { used_as, optional: position >= fewest, ..Param::new(name, passing) });
            }
        }
        let results = evidence.calls.iter().map(|(_, result)| *result).collect_vec();
        Type::Function { params, returns: Box::new(self.type_of(&results)) }
    }
}

fn is_called(lead: &Lead) -> bool {
    lead.place.slot().uses.iter().any(|usage| matches!(usage, Use::Called { .. }))
}

/// False for a key that is only written.
fn is_read(lead: &Lead) -> bool {
    let slot = lead.place.slot();
    slot.sources.is_empty() || !slot.uses.is_empty() || !slot.parts.is_empty()
}

fn has_structured_items(ty: &Type) -> bool {
    let is_structured = |ty: &Type| !matches!(ty, Type::Unknown | Type::Text | Type::Literal(_)) && !ty.is_nothing();
    match ty {
        Type::List(item) => item.alternatives().iter().any(is_structured),
        Type::Tuple(items) => items.iter().flat_map(Type::alternatives).any(is_structured),
        _ => false,
    }
}

fn is_same_kind(one: &Type, other: &Type) -> bool {
    let is_object = |ty: &Type| matches!(ty, Type::Dict(..) | Type::Record(_) | Type::Shape(_));
    let is_sequence = |ty: &Type| matches!(ty, Type::List(_) | Type::Tuple(_));
    match one {
        Type::Named { .. } | Type::Instance(_) | Type::Enum { .. } | Type::External(_) | Type::Literal(_) => {
            one == other
        }
        _ if is_object(one) => is_object(other),
        _ if is_sequence(one) => is_sequence(other),
        _ => discriminant(one) == discriminant(other),
    }
}

/// Of two types of one kind, the earlier says more.
fn add_new_kinds<'t>(kinds: &mut Vec<Type>, more: impl IntoIterator<Item = &'t Type>) {
    for ty in more.into_iter().flat_map(Type::alternatives) {
        if *ty != Type::Unknown && !kinds.iter().any(|known| is_same_kind(known, ty)) {
            kinds.push(ty.clone());
        }
    }
}
