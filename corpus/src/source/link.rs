//! Follows a value to where it is defined, across files.

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};

use super::outline::{Closure, Id, Outline, Part, Slot, Value};
use super::{Definition, Sources};
use crate::Language;
use crate::case::ModuleRef;
use crate::hashed::HashSet;

/// How many imports and members in a row are followed.
const MAX_DEPTH: usize = 24;
/// How many objects are searched in one query. Each `export *` is one.
const MAX_STEPS: usize = 4_000;

/// A slot of any file.
#[derive(Clone, Copy)]
pub(super) struct Place<'s> {
    pub outline: &'s Outline,
    pub id: Id,
}

impl PartialEq for Place<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.outline, other.outline) && self.id == other.id
    }
}

impl Eq for Place<'_> {}

impl Hash for Place<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (std::ptr::from_ref(self.outline), self.id).hash(state);
    }
}

impl<'s> Place<'s> {
    pub fn slot(self) -> &'s Slot {
        &self.outline[self.id]
    }

    /// Another slot of the same file.
    pub fn at(self, id: Id) -> Self {
        Self { id, ..self }
    }

    pub fn origin(self) -> Self {
        self.at(self.outline.origin(self.id))
    }

    pub fn closure(self) -> Option<&'s Closure> {
        self.outline.closure(self.id)
    }

    pub fn is_class(self) -> bool {
        self.outline.is_class(self.id)
    }

    pub fn is_python(self) -> bool {
        self.outline.language == Language::Python
    }

    pub fn prototype(self) -> Option<Self> {
        self.slot().parts.get(&Part::prototype()).map(|id| self.at(*id))
    }

    /// The class whose prototype this is.
    pub fn owner(self) -> Option<Self> {
        match &self.slot().value {
            Value::Part(class, part) if *part == Part::prototype() => Some(self.at(*class)),
            _ => None,
        }
    }

    pub fn outside_name(self) -> Option<String> {
        self.outline.outside_name(self.id)
    }

    pub fn definition(self) -> Option<Definition> {
        let entry = self.outline.entries.get(&self.id)?;
        Some(Definition { file: self.outline.path.clone(), name: entry.name.clone(), export: entry.export.clone() })
    }
}

/// One query, with its bounds.
struct Linker<'s> {
    sources: &'s Sources<'s>,
    depth: usize,
    steps: usize,
}

impl<'s> Linker<'s> {
    fn follow(&mut self, place: Place<'s>) -> Place<'s> {
        let place = place.origin();
        if self.depth == MAX_DEPTH || self.steps >= MAX_STEPS {
            return place;
        }
        self.depth += 1;
        let next = match &place.slot().value {
            Value::Module(module) => self.sources.exports_of(module),
            Value::Either if !place.outline.entries.contains_key(&place.id) => {
                place.outline.main_source(place.id).map(|source| place.at(source))
            }
            Value::Part(class, part) if *part == Part::prototype() => self.follow(place.at(*class)).prototype(),
            Value::Part(object, Part::Member(name)) => self.member(place.at(*object), name),
            _ => None,
        };
        let found = next.filter(|next| *next != place).map_or(place, |next| self.follow(next));
        self.depth -= 1;
        found
    }

    fn member(&mut self, object: Place<'s>, name: &str) -> Option<Place<'s>> {
        let Value::Module(module) = &object.origin().slot().value else { return self.search(object, name) };
        if !object.is_python() {
            // The default of a CommonJS module is the whole of it.
            let whole = || (name == "default" && module.file.is_some()).then_some(object);
            return self.search(object, name).or_else(whole);
        }
        let is_own = module.file.as_ref() == Some(&object.outline.path);
        let found = if is_own { None } else { self.search(object, name) };
        let is_circular = |found: &Place| found.outline.is_imported(found.origin().id) && self.depth > MAX_DEPTH / 2;
        found.filter(|found| !is_circular(found)).or_else(|| self.sources.submodule(object.outline, module, name))
    }

    fn search(&mut self, object: Place<'s>, name: &str) -> Option<Place<'s>> {
        let part = Part::member(name);
        let mut seen = HashSet::default();
        let mut pending = VecDeque::from([object]);
        while let Some(place) = pending.pop_front() {
            self.steps += 1;
            if self.steps >= MAX_STEPS || !seen.insert(place) {
                continue;
            }
            let slot = place.slot();
            if let Some(&member) = slot.parts.get(&part).filter(|member| place.outline[**member].is_defined()) {
                return Some(place.at(member));
            }
            pending.extend(slot.parents.iter().map(|parent| place.at(*parent)));
            pending.push_back(self.follow(place));
            if let Value::Call { callee, .. } = slot.value
                && self.depth < MAX_DEPTH
            {
                self.depth += 1;
                let callee = self.follow(place.at(callee));
                self.depth -= 1;
                let result = callee.closure().map(|closure| callee.at(closure.result));
                pending.extend(if callee.is_class() { callee.prototype() } else { result });
            }
        }
        None
    }
}

impl<'s> Sources<'s> {
    fn linker(&'s self) -> Linker<'s> {
        Linker { sources: self, depth: 0, steps: 0 }
    }

    /// The definition of a value, or the nearest to it that can be reached.
    pub(super) fn follow(&'s self, place: Place<'s>) -> Place<'s> {
        self.linker().follow(place)
    }

    /// The slot of an own, inherited or re-exported member.
    pub(super) fn member(&'s self, object: Place<'s>, name: &str) -> Option<Place<'s>> {
        self.linker().member(object, name)
    }

    pub(super) fn exports_of(&'s self, module: &ModuleRef) -> Option<Place<'s>> {
        let outline = self.outline(module.file.as_ref()?).ok()?;
        Some(Place { outline, id: outline.exports })
    }

    /// What `from package import name` gives when `name` is a module.
    pub(super) fn submodule(&'s self, from: &Outline, package: &ModuleRef, name: &str) -> Option<Place<'s>> {
        let dot = if package.specifier.ends_with('.') { "" } else { "." };
        self.exports_of(&self.resolve(&from.path, &format!("{}{dot}{name}", package.specifier)))
    }

    /// A class's bases and theirs, each before its own bases. One from outside the workspace ends its line.
    pub(super) fn ancestors(&'s self, class: Place<'s>) -> Vec<Place<'s>> {
        const MAX_VISITS: usize = 64;
        let mut line = Vec::new();
        let mut pending = vec![class];
        for _ in 0..MAX_VISITS {
            let Some(next) = pending.pop() else { break };
            line.retain(|known| *known != next);
            line.push(next);
            pending.extend(self.bases(next).into_iter().rev());
        }
        line.retain(|known| *known != class);
        line
    }

    pub(super) fn bases(&'s self, class: Place<'s>) -> Vec<Place<'s>> {
        let parents = class.prototype().into_iter().flat_map(|prototype| &prototype.slot().parents);
        parents.filter_map(|parent| class.at(*parent).owner()).map(|base| self.follow(base)).collect()
    }

    /// The function that runs when `callee` is called or constructed.
    pub(super) fn called(&'s self, callee: Place<'s>) -> Option<Place<'s>> {
        let callee = self.follow(callee);
        if !matches!(callee.slot().value, Value::Class(_)) {
            return callee.closure().map(|_| callee);
        }
        let constructor = self.member(callee.prototype()?, if callee.is_python() { "__init__" } else { "constructor" });
        constructor.map(Place::origin).filter(|found| found.closure().is_some())
    }
}
