//! Describes code in the terms by which retrieval compares it.

use std::collections::BTreeMap;

use heck::ToSnakeCase;
use serde::{Deserialize, Serialize};

use crate::case::ValueKind;
use crate::source::{Class, Function, Param, Passing, Type};

/// A function's own name says more than any other of its words.
const NAME_WEIGHT: u32 = 3;
const MAX_COLLABORATORS: usize = 8;

/// Code as retrieval sees it, be it tested or not.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Description {
    /// Lower-case words of its name, parameters, types and collaborators, each with its count.
    pub words: Vec<(String, u32)>,
    /// For a pattern, the inputs of the call under test. `None` where a parameter's kind is unknown.
    pub inputs: Vec<Option<ValueKind>>,
    /// How many of `inputs` must be given.
    pub required: usize,
    pub is_class: bool,
    pub is_async: bool,
    pub throws: bool,
}

impl Description {
    /// Describes a function, or a method of `class`.
    pub fn of(function: &Function, class: Option<&Class>) -> Self {
        let mut description =
            Self { is_class: class.is_some(), is_async: function.is_async, throws: function.throws, ..Self::default() };
        description.is_async |= matches!(function.returns, Type::Promise(_));
        let mut names = vec![(function.name.clone(), NAME_WEIGHT)];
        names.extend(class.map(|class| (class.name.clone(), NAME_WEIGHT - 1)));
        names.extend(type_names(&function.returns).into_iter().map(|name| (name, 1)));
        for param in &function.params {
            names.extend(type_names(&param.declared).into_iter().chain([param.name.clone()]).map(|name| (name, 1)));
            if param.passing != Passing::KeywordRest {
                description.inputs.push(param_kind(param));
                description.required += usize::from(!param.optional && param.passing != Passing::Rest);
            }
        }
        let collaborators = function.calls.iter().take(MAX_COLLABORATORS).filter_map(|call| call.rsplit('.').next());
        description.add_words(names.into_iter().chain(collaborators.map(|name| (name.into(), 1))));
        description
    }

    /// Describes code of which only the names are known.
    pub(super) fn named<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut description = Self::default();
        description.add_words(names.into_iter().map(|name| (name.into(), NAME_WEIGHT)));
        description
    }

    fn add_words(&mut self, names: impl Iterator<Item = (String, u32)>) {
        let mut counts = BTreeMap::new();
        for (name, weight) in names {
            words(&name).into_iter().for_each(|word| *counts.entry(word).or_default() += weight);
        }
        self.words = counts.into_iter().collect();
    }
}

/// The lower-case words of a name or a sentence.
pub fn words(text: &str) -> Vec<String> {
    let is_word = |word: &&str| word.chars().nth(1).is_some();
    text.to_snake_case().split(|letter: char| !letter.is_alphabetic()).filter(is_word).map(String::from).collect()
}

/// The classes and named types that a value of this type may be.
pub(super) fn type_names(ty: &Type) -> Vec<String> {
    match ty {
        Type::Named { name, args, .. } if matches!(name.as_str(), "Readonly" | "Required") => {
            args.iter().flat_map(type_names).collect()
        }
        Type::Named { name, .. } => name.rsplit('.').next().map(String::from).into_iter().collect(),
        Type::External(name) => vec![name.clone()],
        Type::Instance(definition) | Type::Enum { definition, .. } => vec![definition.name.clone()],
        Type::Promise(inner) => type_names(inner),
        Type::Union(types) | Type::Intersection(types) => types.iter().flat_map(type_names).collect(),
        _ => Vec::new(),
    }
}

fn param_kind(param: &Param) -> Option<ValueKind> {
    kind_of(if param.declared == Type::Unknown { &param.used_as } else { &param.declared })
}

/// A bare name may stand for anything.
fn kind_of(ty: &Type) -> Option<ValueKind> {
    Some(match ty {
        Type::Unknown | Type::Named { .. } | Type::Intersection(_) | Type::Promise(_) => return None,
        Type::Null | Type::Undefined => ValueKind::Nothing,
        Type::Bool => ValueKind::Boolean,
        Type::Int | Type::Number | Type::BigInt => ValueKind::Number,
        Type::Text | Type::Bytes => ValueKind::Text,
        Type::Literal(value) => value.kind(),
        Type::List(_) | Type::Tuple(_) | Type::Set(_) => ValueKind::List,
        Type::Dict(..) | Type::Record(_) | Type::Shape(_) => ValueKind::Object,
        Type::Function { .. } => ValueKind::Function,
        Type::Map(..) | Type::Instance(_) | Type::Enum { .. } | Type::External(_) => ValueKind::Recipe,
        Type::Union(types) => {
            let mut kinds = types.iter().map(kind_of).filter(|kind| *kind != Some(ValueKind::Nothing));
            let first = kinds.next()?;
            return first.filter(|_| kinds.all(|kind| kind == first));
        }
    })
}
