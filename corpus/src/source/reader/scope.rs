//! Which value each name stands for.

use tree_sitter::Node;

use super::Reader;
use crate::hashed::IndexMap;
use crate::source::Type;
use crate::source::outline::{Id, Note, Use, Value};

#[derive(Default)]
pub(super) struct Scope {
    parent: Option<usize>,
    closure: Option<usize>,
    /// The class and prototype of a Python class body, whose names its methods do not see.
    class: Option<(Id, Id)>,
    /// Each with its value, and the branch that declared it.
    names: IndexMap<String, (Id, usize)>,
    type_parameters: Vec<(String, Type)>,
}

impl Reader<'_> {
    pub fn in_scope<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(Scope { parent: Some(self.scope), closure: self.closure, ..Scope::default() });
        let outer = std::mem::replace(&mut self.scope, self.scopes.len() - 1);
        let result = read(self);
        self.scope = outer;
        result
    }

    /// Reads a Python class body.
    pub fn in_class_body(&mut self, class: (Id, Id), read: impl FnOnce(&mut Self)) {
        self.in_scope(|reader| {
            reader.scopes[reader.scope].class = Some(class);
            read(reader);
        });
    }

    pub fn class_being_read(&self) -> Option<(Id, Id)> {
        self.scopes[self.scope].class
    }

    /// What the current scope has declared.
    pub fn own_names(&self) -> Vec<(String, Id)> {
        self.scopes[self.scope].names.iter().map(|(name, (id, _))| (name.clone(), *id)).collect()
    }

    /// Reads code that may not run.
    pub fn in_branch<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.branches += 1;
        let outer = std::mem::replace(&mut self.branch, self.branches);
        let result = read(self);
        self.branch = outer;
        result
    }

    fn visible_scopes(&self) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(self.scope), |scope| self.scopes[*scope].parent)
    }

    fn scope_of(&self, name: &str) -> Option<usize> {
        let is_seen = |scope: usize| self.scopes[scope].class.is_none() || self.scopes[scope].closure == self.closure;
        self.visible_scopes().find(|scope| is_seen(*scope) && self.scopes[*scope].names.contains_key(name))
    }

    pub fn bound(&self, name: &str) -> Option<Id> {
        self.scope_of(name).map(|scope| self.scopes[scope].names[name].0)
    }

    /// The value of a name that the code reads.
    pub fn name(&mut self, node: Node) -> Id {
        let name = self.text(node);
        let scope = self.scope_of(name);
        if name == "this" || (scope == Some(0) && self.closure.is_some()) {
            self.note(node, Note::Read(name.into()));
        }
        match scope {
            Some(scope) => self.scopes[scope].names[name].0,
            None => self.global(name),
        }
    }

    pub fn global(&mut self, name: &str) -> Id {
        if let Some(&known) = self.globals.get(name) {
            return known;
        }
        let id = self.add(Value::Global(name.into()));
        self.globals.insert(name.into(), id);
        id
    }

    pub fn declare(&mut self, name: &str, value: Id) {
        self.scopes[self.scope].names.insert(name.into(), (value, self.branch));
    }

    /// Declares a name for the whole function, as `var` does.
    pub fn declare_hoisted(&mut self, name: &str, value: Id) {
        let own = self.visible_scopes().take_while(|scope| self.scopes[*scope].closure == self.closure).last();
        self.scopes[own.unwrap_or(self.scope)].names.insert(name.into(), (value, self.branch));
    }

    /// Where the assignment may not run, later uses of the name count for its earlier value too.
    pub fn assign(&mut self, name: &str, value: Id) {
        let scope = self.scope_of(name).filter(|scope| !self.is_python() || *scope == self.scope);
        let Some(scope) = scope else { return self.declare(name, value) };
        let (earlier, branch) = self.scopes[scope].names[name];
        if self.scopes[scope].closure != self.closure {
            return self.ask(value, Use::Flows(earlier));
        }
        let is_certain = branch == self.branch;
        if !is_certain && !matches!(self.outline[value].value, Value::Call { .. } | Value::Typed(_)) {
            self.ask(earlier, Use::DefaultsTo(value));
        }
        self.scopes[scope].names[name].0 = if is_certain { value } else { self.either(&[earlier, value]) };
    }

    pub fn bind_type_parameter(&mut self, name: &str, ty: Type) {
        self.scopes[self.scope].type_parameters.push((name.into(), ty));
    }

    pub fn type_parameter(&self, name: &str) -> Option<Type> {
        let mut all = self.visible_scopes().flat_map(|scope| self.scopes[scope].type_parameters.iter().rev());
        all.find(|(known, _)| known == name).map(|(_, ty)| ty.clone())
    }
}
