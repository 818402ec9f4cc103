//! Makes the model of a module from its outline.

use std::ops::Range;

use itertools::Itertools;

use super::link::Place;
use super::model::Detail;
use super::outline::{Closure, Entry, Note, Outline, Value};
use super::values::{self, Values};
use super::{Function, FunctionKind, Module, Sources, Type, Variable};
use crate::Language;
use crate::case::{Expr, Item};

impl<'s> Sources<'s> {
    pub(super) fn list(&'s self, outline: &'s Outline) -> Module {
        let names = outline.notes.iter().filter_map(|(_, note)| match note {
            Note::Environment(name) => Some(name.clone()),
            _ => None,
        });
        let mut module = Module {
            path: outline.path.clone(),
            language: outline.language,
            is_commonjs: outline.is_commonjs,
            imports: outline.imports.clone(),
            functions: Vec::new(),
            classes: Vec::new(),
            variables: Vec::new(),
            env_names: names.sorted().dedup().collect(),
        };
        for (&id, entry) in &outline.entries {
            self.add_entry(&mut module, Place { outline, id }, entry);
        }
        module.functions.sort_by_key(|function| *function.lines.start());
        module
    }

    fn add_entry(&'s self, module: &mut Module, place: Place<'s>, entry: &Entry) {
        let name = entry.name.clone();
        let export = public_export(place, entry);
        if let Some(ty @ Type::Enum { .. }) = self.class_type(place) {
            module.classes.extend(Some(self.own_class(place, None)).filter(|class| !class.methods.is_empty()));
            module.variables.push(Variable { name, export, ty, constants: Vec::new(), regexes: Vec::new() });
        } else if place.is_class() {
            module.classes.push(self.own_class(place, None));
        } else if let Some(function) = self.listed_function(place, entry, Detail::Whole) {
            module.functions.push(function);
        } else if !(place.is_python() && name.starts_with("__")) {
            module.functions.extend(self.methods_of_object(place, &name));
            let (constants, regexes) = literals(place.outline, &place.slot().span);
            module.variables.push(Variable { name, export, ty: Values::new(self).type_of(place), constants, regexes });
        }
    }

    pub(super) fn listed_function(&'s self, place: Place<'s>, entry: &Entry, detail: Detail) -> Option<Function> {
        let (closure, export) = (place.closure()?, public_export(place, entry));
        let is_public = !entry.name.starts_with('_') || (place.is_python() && export.is_some());
        Some(Function { export, is_public, ..self.function(place, closure, &entry.name, detail) })
    }

    /// The functions of an object, named `object.method`. They are called through its variable.
    fn methods_of_object(&'s self, object: Place<'s>, owner: &str) -> Vec<Function> {
        let method = |(name, member)| {
            let place = object.at(member).origin();
            let closure = place.closure().filter(|_| !object.outline.entries.contains_key(&place.id))?;
            let function = self.function(place, closure, name, Detail::Whole);
            Some(Function { name: format!("{owner}.{name}"), kind: FunctionKind::Method, ..function })
        };
        object.outline.members(object.id).filter_map(method).collect()
    }

    pub(super) fn function(&'s self, place: Place<'s>, closure: &Closure, name: &str, detail: Detail) -> Function {
        let outline = place.outline;
        let notes = outline.notes_in(&closure.span);
        let is_variable = |name: &String| {
            let id =
                outline.names.get(name).map(|id| outline.origin(*id)).filter(|id| outline.entries.contains_key(id));
            id.is_some_and(|id| !matches!(outline[id].value, Value::Closure(_) | Value::Class(_)))
        };
        let calls = notes.clone().filter_map(|note| if let Note::Call(name) = note { Some(name) } else { None });
        let reads = notes.clone().filter_map(|note| if let Note::Read(name) = note { Some(name) } else { None });
        let (constants, regexes) =
            if detail == Detail::Whole { literals(outline, &closure.span) } else { Default::default() };
        let mut function = Function {
            name: name.into(),
            kind: closure.kind,
            export: None,
            is_public: is_public_name(outline.language, name),
            params: values::params(self, place, &closure.params, detail),
            returns: self.returns(place, closure, detail),
            is_async: closure.is_async,
            is_generator: closure.is_generator,
            is_abstract: closure.is_abstract,
            throws: notes.clone().any(|note| *note == Note::Throw),
            complexity: 1 + notes.clone().filter(|note| **note == Note::Branch).count() as u32,
            lines: closure.lines.clone(),
            constants,
            regexes,
            calls: calls.unique().cloned().collect(),
            reads: reads.unique().filter(|name| is_variable(name)).cloned().collect(),
        };
        // `const handle: Handler = (event) => …`
        if let Type::Function { params, .. } = self.expand(&place.slot().declared) {
            for (param, stated) in function.params.iter_mut().zip(params) {
                param.declared = std::mem::take(&mut param.declared).or_else(|| stated.declared);
            }
        }
        function
    }

    /// A dependency's type says less than the closure that the body returns.
    fn returns(&'s self, place: Place<'s>, closure: &Closure, detail: Detail) -> Type {
        let stated = Values::in_detail(self, detail).returned(place, closure);
        if matches!(stated, Type::Named { .. }) && matches!(self.expand(&stated), Type::External(_) | Type::Unknown) {
            let plain = Values::in_detail(self, detail).undeclared(place.at(closure.result));
            // An early return is mostly a stand-in, so the last counts.
            if let Some(closure) =
                plain.alternatives().iter().rfind(|ty| matches!(ty, Type::Function { .. } | Type::Shape(_)))
            {
                return closure.clone();
            }
        }
        stated
    }
}

/// Python keeps a `_name` to itself, unless `__all__` lists it.
pub(super) fn public_export(place: Place, entry: &Entry) -> Option<Item> {
    let outline = place.outline;
    let is_listed = || match outline.names.get("__all__").map(|all| &outline[*all].value) {
        Some(Value::Seq(_, names)) => names.iter().any(|name| outline.text(*name) == Some(&entry.name)),
        _ => false,
    };
    entry.export.clone().filter(|_| !place.is_python() || !entry.name.starts_with('_') || is_listed())
}

pub(super) fn is_public_name(language: Language, name: &str) -> bool {
    !name.starts_with(['_', '#']) || (language == Language::Python && name.starts_with("__") && name.ends_with("__"))
}

/// The constants and the regular expressions in a stretch of code.
fn literals(outline: &Outline, span: &Range<usize>) -> (Vec<Expr>, Vec<String>) {
    let notes = outline.notes_in(span);
    let regexes = notes.clone().filter_map(|note| if let Note::Regex(source) = note { Some(source) } else { None });
    let regexes: Vec<String> = regexes.unique().cloned().collect();
    let constants = notes.filter_map(|note| match note {
        Note::Constant(Expr::Text(text)) if regexes.contains(text) => None,
        Note::Constant(constant) => Some(constant),
        _ => None,
    });
    (constants.unique().cloned().collect(), regexes)
}
