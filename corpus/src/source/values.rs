//! The type that is plain from a value.

use super::link::Place;
use super::model::Detail;
use super::outline::{Closure, Id, Part, Value, is_capitalized};
use super::{Definition, Field, FunctionKind, Param, Sources, Type, usage};
use crate::case::{Expr, SeqKind};
use crate::hashed::{HashSet, IndexMap};

const MAX_DEPTH: usize = 6;
/// How many slots one query looks at.
const MAX_STEPS: usize = 2_000;
/// How many items of a list tell its type.
const SAMPLE: usize = 16;

pub(super) struct Values<'s> {
    sources: &'s Sources<'s>,
    /// Whether closures get their parameters' `used_as`. Off while that is being worked out.
    with_usage: bool,
    is_exact: bool,
    /// The slots whose types are being worked out.
    open: Vec<Place<'s>>,
    steps: usize,
}

impl<'s> Values<'s> {
    pub fn new(sources: &'s Sources<'s>) -> Self {
        Self { sources, with_usage: true, is_exact: false, open: Vec::new(), steps: 0 }
    }

    pub fn in_detail(sources: &'s Sources<'s>, detail: Detail) -> Self {
        Self { with_usage: detail == Detail::Whole, ..Self::new(sources) }
    }

    /// For a quick look.
    pub fn shallow(sources: &'s Sources<'s>) -> Self {
        Self { with_usage: false, steps: MAX_STEPS - 40, ..Self::new(sources) }
    }

    pub fn type_of(&mut self, place: Place<'s>) -> Type {
        match &place.slot().declared {
            Type::Unknown => self.undeclared(place),
            declared => declared.clone(),
        }
    }

    /// Leaves the slot's own declaration aside.
    pub fn undeclared(&mut self, place: Place<'s>) -> Type {
        if self.open.len() == MAX_DEPTH * 2 || self.open.contains(&place) {
            return Type::Unknown;
        }
        self.open.push(place);
        let was_exact = self.is_exact;
        let mut types = Vec::new();
        for leaf in self.leaves(place) {
            self.is_exact = was_exact || leaf.slot().is_exact;
            let is_declared = leaf != place && leaf.slot().declared != Type::Unknown;
            types.push(if is_declared { leaf.slot().declared.clone() } else { self.of_leaf(leaf) });
        }
        self.is_exact = was_exact;
        self.open.pop();
        // Beside something unknown, `null` is only the placeholder.
        if types.contains(&Type::Unknown) && types.iter().all(|ty| *ty == Type::Unknown || ty.is_nothing()) {
            return Type::Unknown;
        }
        Type::union(types)
    }

    /// The values that a slot may hold.
    fn leaves(&mut self, start: Place<'s>) -> Vec<Place<'s>> {
        let (mut leaves, mut seen, mut pending) = (Vec::new(), HashSet::default(), vec![start]);
        while let Some(place) = pending.pop() {
            self.steps += 1;
            if self.steps > MAX_STEPS || !seen.insert(place) {
                continue;
            }
            let slot = place.slot();
            if place != start && slot.declared != Type::Unknown {
                leaves.push(place);
            } else if !slot.sources.is_empty() {
                pending.extend(slot.sources.iter().rev().map(|source| place.at(*source)));
            } else {
                match self.sources.follow(place) {
                    found if found == place => leaves.push(place),
                    found => pending.push(found),
                }
            }
        }
        leaves
    }

    fn of_leaf(&mut self, place: Place<'s>) -> Type {
        match &place.slot().value {
            Value::Literal(literal) if self.is_exact => Type::of_literal(literal),
            Value::Literal(Expr::Int(_)) if !place.is_python() => Type::Number,
            Value::Literal(literal) => Type::base_of(literal),
            Value::Typed(ty) => ty.clone(),
            Value::TypeName(_) => Type::Text,
            Value::Part(list, Part::Item | Part::Position(_) | Part::Unpacked(_) | Part::AnyValue) => {
                match self.type_of(place.at(*list)) {
                    Type::List(item) | Type::Set(item) => *item,
                    _ => Type::Unknown,
                }
            }
            Value::Seq(kind, items) => self.of_sequence(place, *kind, items),
            Value::Object => self.of_object(place),
            Value::Sum(left, right) => match (self.type_of(place.at(*left)), self.type_of(place.at(*right))) {
                (Type::Unknown, ty) | (_, ty @ (Type::Text | Type::Number)) | (ty, _) => ty,
            },
            Value::Closure(index) => self.of_closure(place, &place.outline.closures[*index]),
            Value::Class(_) => match self.sources.enum_members(place) {
                Some(_) => Type::Shape(self.fields(place.prototype().unwrap_or(place))),
                None => Type::Function { params: Vec::new(), returns: Box::new(self.instance(place)) },
            },
            Value::Call { callee, is_new } => self.of_call(self.sources.follow(place.at(*callee)), *is_new),
            _ => place.owner().filter(|class| class.is_class()).map_or(Type::Unknown, |class| self.instance(class)),
        }
    }

    fn of_sequence(&mut self, place: Place<'s>, kind: SeqKind, items: &[Id]) -> Type {
        let count = if self.is_exact { items.len() } else { SAMPLE };
        let types: Vec<Type> = items.iter().take(count).map(|item| self.type_of(place.at(*item))).collect();
        match kind {
            SeqKind::Set => Type::Set(Box::new(Type::union(types))),
            _ if (self.is_exact || kind == SeqKind::Tuple) && types.len() == items.len() => Type::Tuple(types),
            _ => Type::list(Type::union(types)),
        }
    }

    fn of_object(&mut self, place: Place<'s>) -> Type {
        match self.fields(place) {
            fields if fields.is_empty() => Type::Dict(Box::new(Type::Text), Box::default()),
            fields if place.is_python() => Type::Record(fields),
            fields => Type::Shape(fields),
        }
    }

    fn fields(&mut self, object: Place<'s>) -> Vec<Field> {
        let mut fields = IndexMap::default();
        for parent in &object.slot().parents {
            if let Type::Shape(spread) | Type::Record(spread) = self.type_of(object.at(*parent)) {
                fields.extend(spread.into_iter().map(|field| (field.name.clone(), field)));
            }
        }
        for (name, member) in object.outline.members(object.id) {
            fields.insert(name.into(), Field::new(name, self.type_of(object.at(member))));
        }
        fields.into_values().collect()
    }

    fn of_closure(&mut self, place: Place<'s>, closure: &Closure) -> Type {
        match closure.kind {
            FunctionKind::Getter => return self.returned(place, closure),
            FunctionKind::Setter => return Type::Unknown,
            _ => {}
        }
        let is_near = self.with_usage && self.open.len() <= MAX_DEPTH;
        let params = if is_near {
            params(self.sources, place, &closure.params, Detail::Whole)
        } else {
            closure.params.iter().map(|(param, _)| param.clone()).collect()
        };
        Type::Function { params, returns: Box::new(self.result_of(place, closure)) }
    }

    /// What the body returns, or is declared to.
    pub fn returned(&mut self, place: Place<'s>, closure: &Closure) -> Type {
        let result = place.at(closure.result);
        let was_exact = std::mem::take(&mut self.is_exact);
        let ty = match result.slot() {
            slot if slot.declared != Type::Unknown => slot.declared.clone(),
            _ if closure.is_generator || closure.is_abstract => Type::Unknown,
            slot if slot.sources.is_empty() && place.is_python() => Type::Null,
            slot if slot.sources.is_empty() => Type::Undefined,
            _ => self.type_of(result),
        };
        self.is_exact = was_exact;
        ty
    }

    fn result_of(&mut self, place: Place<'s>, closure: &Closure) -> Type {
        match self.returned(place, closure) {
            ty if closure.is_async && !closure.is_generator && !matches!(ty, Type::Promise(_)) => {
                Type::Promise(Box::new(ty))
            }
            ty => ty,
        }
    }

    fn of_call(&mut self, callee: Place<'s>, is_new: bool) -> Type {
        if callee.is_class() {
            return self.instance(callee);
        }
        if let Some(closure) = callee.closure() {
            return self.result_of(callee, closure);
        }
        let is_class =
            |name: &String| is_new || (callee.is_python() && name.rsplit('.').next().is_some_and(is_capitalized));
        callee.outside_name().filter(is_class).map_or(Type::Unknown, Type::External)
    }

    fn instance(&mut self, class: Place<'s>) -> Type {
        match (class.definition(), class.prototype()) {
            (Some(Definition { file, name, .. }), _) => Type::Named { name, args: Vec::new(), file },
            (None, Some(prototype)) if !self.open.contains(&class) => {
                self.open.push(class);
                let fields = self.fields(prototype);
                self.open.pop();
                Type::Shape(fields.into_iter().filter(|field| field.name != "constructor").collect())
            }
            _ => Type::Unknown,
        }
    }
}

/// Parameters with their `used_as`. `place` is any slot of their file.
pub(super) fn params<'s>(
    sources: &'s Sources<'s>,
    place: Place<'s>,
    params: &[(Param, Id)],
    detail: Detail,
) -> Vec<Param> {
    let complete = |(param, slot): &(Param, Id)| Param {
        used_as: if detail == Detail::Whole { usage::of_param(sources, place.at(*slot), param) } else { Type::Unknown },
        ..param.clone()
    };
    params.iter().map(complete).collect()
}
