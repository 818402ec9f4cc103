//! Looks up the types that names stand for.

mod operators;

use camino::Utf8Path;

use super::link::Place;
use super::outline::{Alias, Outline, Part, Value};
use super::values::Values;
use super::{Sources, Type};
use crate::hashed::HashSet;

/// How many names in a row are looked up.
const MAX_DEPTH: usize = 32;
/// How many names one query looks up in all.
const MAX_STEPS: usize = 1_000;
/// Larger type arguments count as unknown, since each level of an alias can double them.
const MAX_ARGUMENT_SIZE: usize = 1_000;

pub(super) fn expand<'s>(sources: &'s Sources<'s>, ty: &Type) -> Type {
    Expander { sources, depth: 0, steps: 0 }.expand(ty)
}

/// One query, with its bounds.
struct Expander<'s> {
    sources: &'s Sources<'s>,
    depth: usize,
    steps: usize,
}

enum Meaning<'s> {
    Alias(&'s Alias),
    Value(Place<'s>),
}

impl<'s> Expander<'s> {
    fn expand(&mut self, ty: &Type) -> Type {
        if !ty.is_deferred() {
            return ty.clone();
        }
        self.bounded(|expander| {
            let next = match ty {
                Type::Intersection(parts) => return expander.merge(parts),
                Type::Named { name, args, file } => expander.look_up(name, args, file),
                _ => Type::Unknown,
            };
            expander.expand(&next)
        })
    }

    fn bounded<T: Default>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        self.steps += 1;
        if self.depth == MAX_DEPTH || self.steps > MAX_STEPS {
            return T::default();
        }
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }

    /// The members of a union, through any names; any other type alone.
    fn alternatives(&mut self, ty: &Type) -> Vec<Type> {
        match self.expand(ty) {
            Type::Union(members) => {
                self.bounded(|this| members.iter().flat_map(|member| this.alternatives(member)).collect())
            }
            ty => vec![ty],
        }
    }

    fn look_up(&mut self, name: &str, args: &[Type], file: &Utf8Path) -> Type {
        let Ok(outline) = self.sources.outline(file) else { return self.operator(name, args).unwrap_or_default() };
        if let Some(value) = name.strip_prefix("typeof ") {
            return match self.meaning(outline, value, false) {
                Some(Meaning::Value(place)) => Values::new(self.sources).type_of(place),
                _ => Type::Unknown,
            };
        }
        match self.meaning(outline, name, true) {
            Some(Meaning::Alias(alias)) => instantiate(alias, args),
            Some(Meaning::Value(place)) => match place.outside_name() {
                Some(outside) => self.sources.outside_type(place.outline.language, &outside, args),
                // Anything else is the member of an enum.
                None => self.sources.class_type(place).unwrap_or_else(|| match place.outline.literal(place.id) {
                    Some(literal) if name.contains('.') => Type::of_literal(literal),
                    _ => Type::Unknown,
                }),
            },
            None => match outside_name(outline, name) {
                Some(name) => self
                    .operator(&name, args)
                    .unwrap_or_else(|| self.sources.outside_type(outline.language, &name, args)),
                None => Type::Unknown,
            },
        }
    }

    fn meaning(&mut self, outline: &'s Outline, dotted: &str, as_type: bool) -> Option<Meaning<'s>> {
        let alias = |name: &str| outline.aliases.get(name).filter(|_| as_type).map(Meaning::Alias);
        let (first, rest) = dotted.split_once('.').map_or((dotted, None), |(first, rest)| (first, Some(rest)));
        let by_entry = || outline.entries.iter().find(|(_, entry)| entry.name == first).map(|(id, _)| id);
        let Some(&id) = outline.names.get(first).or_else(by_entry) else {
            // The types of a namespace are listed with the file's own.
            let exports = Place { outline, id: outline.exports };
            return alias(dotted.rsplit('.').next()?)
                .or_else(|| self.in_module(exports, first, as_type).filter(|_| rest.is_none()));
        };
        let mut place = Place { outline, id };
        let Some(rest) = rest else { return alias(first).or_else(|| self.behind(place, as_type)) };
        let (path, last) = rest.rsplit_once('.').unwrap_or(("", rest));
        for name in path.split('.').filter(|name| !name.is_empty()) {
            place = self.sources.member(place, name)?;
        }
        self.in_module(place, last, as_type)
            .or_else(|| self.sources.follow(place).outline.aliases.get(last).map(Meaning::Alias))
    }

    /// Follows an imported name one module at a time, since any of them may declare it as a type.
    fn behind(&mut self, place: Place<'s>, as_type: bool) -> Option<Meaning<'s>> {
        let origin = place.origin();
        if let Value::Part(module, Part::Member(name)) = &origin.slot().value
            && as_type
            && origin.outside_name().is_none()
            && let Some(found) = self.bounded(|this| this.in_module(origin.at(*module), name, as_type))
        {
            return Some(found);
        }
        let is_declared = !as_type && place.slot().declared != Type::Unknown;
        Some(Meaning::Value(if is_declared { place } else { self.sources.follow(place) }))
    }

    fn in_module(&mut self, module: Place<'s>, name: &str, as_type: bool) -> Option<Meaning<'s>> {
        let (mut seen, mut pending) = (HashSet::default(), vec![module]);
        while let Some(next) = pending.pop() {
            let next = self.sources.follow(next);
            if !seen.insert(next) {
                continue;
            }
            let outline = next.outline;
            let local =
                outline.exported_names.get(name).filter(|_| as_type && next.id == outline.origin(outline.exports));
            if let Some(alias) = local.and_then(|local| outline.aliases.get(local)) {
                return Some(Meaning::Alias(alias));
            }
            if let Some(&member) = next.slot().parts.get(&Part::member(name)).filter(|id| outline[**id].is_defined()) {
                return self.behind(next.at(member), as_type);
            }
            pending.extend(next.slot().parents.iter().rev().map(|parent| next.at(*parent)));
        }
        None
    }
}

/// The full name of `React.FC` or `Date`, unless it starts with something of the workspace.
fn outside_name(outline: &Outline, dotted: &str) -> Option<String> {
    let first = dotted.split('.').next()?;
    match outline.names.get(first) {
        Some(&id) => Some(outline.outside_name(id)? + &dotted[first.len()..]),
        None => Some(dotted.into()),
    }
}

fn instantiate(alias: &Alias, args: &[Type]) -> Type {
    let mut bound: Vec<(&str, Type)> = Vec::new();
    for (position, (name, fallback)) in alias.parameters.iter().enumerate() {
        let ty = args.get(position).cloned().unwrap_or_else(|| fallback.substituted(&bound));
        bound.push((name, if ty.size() > MAX_ARGUMENT_SIZE { Type::Unknown } else { ty }));
    }
    alias.body.substituted(&bound)
}
