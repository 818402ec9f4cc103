//! Builds a file's outline. Each language walks its own syntax, and says here what it finds.

mod calls;
mod entries;
mod operators;
mod scope;

use std::collections::VecDeque;
use std::ops::RangeInclusive;

pub(crate) use calls::{Hint, Library};
use scope::Scope;
use tree_sitter::Node;

use super::outline::{ClassOutline, Closure, Id, Note, Outline, Part, Slot, Use, Value, is_capitalized};
use super::{FunctionKind, Param, Sources, Type};
use crate::Language;
use crate::case::{Expr, Item, ModuleRef};
use crate::hashed::{HashMap, IndexMap};
use crate::syntax::{Syntax, line_of, walk};

pub(crate) struct Reader<'a> {
    pub sources: &'a Sources<'a>,
    pub syntax: &'a Syntax,
    pub outline: Outline,
    /// The closure whose body is being read.
    pub closure: Option<usize>,
    /// The signatures seen so far of functions that are yet to be defined.
    pub overloads: HashMap<String, Vec<Node<'a>>>,
    library: &'static Library,
    scopes: Vec<Scope>,
    scope: usize,
    /// Numbers the stretches of code that may not run.
    branch: usize,
    branches: usize,
    /// Inside a message, whose literals are no constants.
    is_quiet: bool,
    globals: HashMap<String, Id>,
    bodies: VecDeque<Body<'a>>,
}

/// A function, which is read after the code around it so that it sees every name there.
pub(crate) struct Body<'a> {
    pub slot: Id,
    pub closure: usize,
    pub node: Node<'a>,
    pub overloads: Vec<Node<'a>>,
    scope: usize,
}

impl<'a> Reader<'a> {
    pub fn new(sources: &'a Sources<'a>, syntax: &'a Syntax, library: &'static Library) -> Self {
        let outline = Outline {
            path: syntax.path.clone(),
            language: syntax.language,
            is_commonjs: false,
            imports: Vec::new(),
            slots: vec![Slot { value: Value::Object, ..Slot::default() }],
            closures: Vec::new(),
            classes: Vec::new(),
            names: IndexMap::default(),
            exports: 0,
            entries: IndexMap::default(),
            aliases: HashMap::default(),
            exported_names: HashMap::default(),
            notes: Vec::new(),
        };
        Self {
            sources,
            syntax,
            outline,
            closure: None,
            overloads: HashMap::default(),
            library,
            scopes: vec![Scope::default()],
            scope: 0,
            branch: 0,
            branches: 0,
            is_quiet: false,
            globals: HashMap::default(),
            bodies: VecDeque::new(),
        }
    }

    /// Reads the functions' bodies, once the top level has been read.
    pub fn finish(mut self, read_body: fn(&mut Self, &Body<'a>), is_branch: fn(Node) -> bool) -> Outline {
        self.outline.names = self.own_names().into_iter().collect();
        while let Some(body) = self.bodies.pop_front() {
            (self.scope, self.closure) = (body.scope, Some(body.closure));
            self.in_scope(|reader| read_body(reader, &body));
        }
        walk(self.syntax.root(), |node| {
            if is_branch(node) {
                self.note(node, Note::Branch);
            }
            true
        });
        self.note_environment();
        self.outline.notes.sort_by_key(|(offset, _)| *offset);
        entries::list(&mut self.outline);
        // A copy has no spare room, which shrinking in place may keep.
        self.outline.slots = self.outline.slots.split_off(0);
        self.outline
    }

    pub fn text(&self, node: Node) -> &'a str {
        self.syntax.text_of(node)
    }

    pub fn is_python(&self) -> bool {
        self.syntax.language == Language::Python
    }

    pub fn is_top_level(&self) -> bool {
        self.scope == 0
    }

    pub fn note(&mut self, node: Node, note: Note) {
        self.outline.notes.push((node.start_byte(), note));
    }

    pub fn add(&mut self, value: Value) -> Id {
        self.outline.slots.push(Slot { value, ..Slot::default() });
        self.outline.slots.len() - 1
    }

    pub fn unknown(&mut self) -> Id {
        self.add(Value::Open)
    }

    pub fn typed(&mut self, ty: Type) -> Id {
        self.add(Value::Typed(ty))
    }

    pub fn constant(&mut self, node: Node, literal: Expr) -> Id {
        if !self.is_quiet && !matches!(literal, Expr::Null | Expr::Undefined | Expr::Bool(_)) {
            self.note(node, Note::Constant(literal.clone()));
        }
        self.add(Value::Literal(literal))
    }

    pub fn ask(&mut self, id: Id, usage: Use) {
        // Most slots have one use, and a monorepo has millions of slots.
        let uses = &mut self.outline[id].uses;
        uses.reserve_exact(usize::from(uses.is_empty()));
        uses.push(usage);
    }

    pub fn part(&mut self, object: Id, part: Part) -> Id {
        if let Some(&known) = self.outline[object].parts.get(&part) {
            return known;
        }
        let id = self.add(Value::Part(object, part.clone()));
        self.outline[object].parts.insert(part, id);
        id
    }

    pub fn member(&mut self, object: Id, name: &str) -> Id {
        self.part(object, Part::member(name))
    }

    /// Makes `value` one of the things that `target` holds.
    pub fn store(&mut self, target: Id, value: Id) {
        if self.outline[target].sources.is_empty() {
            self.outline[target].assigned_in = self.closure;
        }
        if target != value {
            self.outline[target].sources.push(value);
            self.ask(value, Use::Flows(target));
        }
    }

    /// `object.name = value`, which makes a function a method of the object.
    pub fn store_member(&mut self, object: Id, name: &str, value: Id) -> Id {
        if let Value::Closure(index) = self.outline[value].value {
            let closure = &mut self.outline.closures[index];
            if self.syntax.language == Language::JavaScript && !is_capitalized(name) && !is_capitalized(&closure.name) {
                closure.receiver = Some(object);
            }
        }
        let member = self.member(object, name);
        self.store(member, value);
        member
    }

    /// Copies an object's own members.
    pub fn adopt(&mut self, target: Id, object: Id) {
        let members =
            self.outline.members(object).map(|(name, id)| (name.to_owned(), self.outline[id].sources.clone()));
        for (name, sources) in members.collect::<Vec<_>>() {
            for source in sources {
                self.store_member(target, &name, source);
            }
        }
    }

    pub fn either(&mut self, options: &[Id]) -> Id {
        let result = self.add(Value::Either);
        options.iter().for_each(|option| self.store(result, *option));
        result
    }

    /// `value`, with a type stated for it.
    pub fn annotated(&mut self, value: Id, ty: Type) -> Id {
        if ty == Type::Unknown {
            return value;
        }
        let is_shared = matches!(self.outline[value].value, Value::Open | Value::Part(..) | Value::Global(_))
            || !self.outline[value].span.is_empty();
        let id = if is_shared { self.either(&[value]) } else { value };
        self.outline[id].declared = ty;
        id
    }

    pub fn quietly<T>(&mut self, is_quiet: bool, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.is_quiet;
        self.is_quiet |= is_quiet;
        let result = read(self);
        self.is_quiet = outer;
        result
    }

    /// Records the expression that gives a value its name, where its constants are found.
    pub fn locate(&mut self, value: Id, node: Node) {
        if self.outline[value].span.is_empty() {
            self.outline[value].span = node.byte_range();
        }
    }

    pub fn named_type(&self, name: &str, args: Vec<Type>) -> Type {
        Type::Named { name: name.into(), args, file: self.syntax.path.clone() }
    }

    /// The value that an import binds.
    pub fn imported(&mut self, module: &ModuleRef, item: &Item) -> Id {
        let whole = self.add(Value::Module(module.clone()));
        match item {
            Item::Named(name) => self.member(whole, name),
            Item::Default => self.member(whole, "default"),
            Item::Whole => whole,
        }
    }

    /// A function, whose signature and body are read later.
    pub fn function(&mut self, name: &str, node: Node<'a>) -> (Id, &mut Closure) {
        let index = self.outline.closures.len();
        let (slot, result) = (self.add(Value::Closure(index)), self.add(Value::Either));
        let overloads = self.overloads.remove(name).unwrap_or_default();
        self.bodies.push_back(Body { slot, closure: index, node, overloads, scope: self.scope });
        self.outline.closures.push(Closure {
            name: name.into(),
            kind: FunctionKind::Function,
            params: Vec::new(),
            result,
            receiver: None,
            enclosing: self.closure,
            is_async: false,
            is_generator: false,
            is_abstract: false,
            span: node.byte_range(),
            lines: lines_of(node),
        });
        (slot, &mut self.outline.closures[index])
    }

    /// Gives the parameters that state no type the types of their overloads.
    pub fn set_params(&mut self, body: &Body, mut params: Vec<(Param, Id)>, overloads: &[Vec<Param>]) {
        for (position, (param, slot)) in params.iter_mut().enumerate() {
            if param.declared == Type::Unknown {
                let stated = overloads.iter().filter_map(|params| params.get(position));
                param.declared = Type::union(stated.map(|param| param.declared.clone()));
            }
            self.outline[*slot].declared = param.declared.clone();
        }
        self.outline.closures[body.closure].params = params;
    }

    pub fn returns(&mut self, value: Id) {
        if let Some(closure) = self.closure {
            let result = self.outline.closures[closure].result;
            self.outline[result].sources.push(value);
            if self.outline[result].declared == Type::Unknown {
                self.ask(value, Use::Flows(result));
            }
        }
    }

    pub fn yields(&mut self) {
        if let Some(closure) = self.closure {
            self.outline.closures[closure].is_generator = true;
        }
    }

    /// A class and its prototype.
    pub fn class(&mut self, name: &str, node: Node) -> (Id, Id, &mut ClassOutline) {
        let index = self.outline.classes.len();
        let class = self.add(Value::Class(index));
        let prototype = self.part(class, Part::prototype());
        self.outline.classes.push(ClassOutline {
            name: name.into(),
            fields: Vec::new(),
            is_dataclass: false,
            is_abstract: false,
            is_generic: false,
            is_enum: false,
            enclosing: self.closure,
            lines: lines_of(node),
        });
        (class, prototype, &mut self.outline.classes[index])
    }

    pub fn add_field(&mut self, class: Id, param: Param, member: Id) {
        if let Value::Class(index) = self.outline[class].value {
            self.outline.classes[index].fields.push((param, member));
        }
    }

    pub fn inherit(&mut self, class: Id, base: Id) {
        let (own, inherited) = (self.part(class, Part::prototype()), self.part(base, Part::prototype()));
        self.outline[own].parents.push(inherited);
    }

    fn note_environment(&mut self) {
        let outline = &self.outline;
        let is_environment = |id: &Id| {
            matches!(&outline[*id].value, Value::Part(_, Part::Member(name)) if name.starts_with("env"))
                && outline.outside_name(*id).is_some_and(|name| self.library.environments.contains(&name.as_str()))
        };
        let parts = (0..outline.slots.len()).filter(is_environment).flat_map(|id| &outline[id].parts);
        let is_called = |id: Id| outline[id].uses.iter().any(|usage| matches!(usage, Use::Called { .. }));
        let names = parts.filter_map(|(part, id)| match part {
            Part::Member(name) | Part::Key(name) if !is_called(*id) => Some((0, Note::Environment(name.clone()))),
            _ => None,
        });
        let notes: Vec<_> = names.collect();
        self.outline.notes.extend(notes);
    }
}

fn lines_of(node: Node) -> RangeInclusive<u32> {
    line_of(node)..=node.end_position().row as u32 + 1
}
