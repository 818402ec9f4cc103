//! Looks up the workspace code that one file's cases call.

use std::cell::RefCell;
use std::rc::Rc;

use camino::Utf8Path;

use super::Depth;
use super::flow::Flow;
use crate::Language;
use crate::case::{Expr, Item, ModuleRef, Provider, Symbol};
use crate::hashed::HashMap;
use crate::source::{CONSTRUCTOR, Class, Definition, Function, Lineage, Sources, Type};
use crate::workspace::Role;

/// How many calls and variables are followed to find a value's class.
const MAX_LINKS: usize = 8;

pub(super) struct Catalog<'a> {
    pub sources: &'a Sources<'a>,
    pub path: &'a Utf8Path,
    pub language: Language,
    pub depth: Depth,
    known: RefCell<HashMap<Expr, Option<Rc<Callable>>>>,
}

/// A function, a class, or a member of a class or an object.
pub(super) struct Callable {
    pub definition: Definition,
    /// It is not a helper of the tests.
    pub is_source: bool,
    pub is_class: bool,
    /// What calling it runs: for a class, the constructor.
    pub function: Option<Function>,
    pub class: Option<Lineage>,
}

impl<'a> Catalog<'a> {
    pub fn new(sources: &'a Sources, path: &'a Utf8Path, language: Language, depth: Depth) -> Self {
        Self { sources, path, language, depth, known: RefCell::default() }
    }

    pub fn callable(&self, callee: &Expr) -> Option<Rc<Callable>> {
        let (mut head, mut members) = (callee.untyped(), Vec::new());
        while let Expr::Member(object, name) = head {
            members.insert(0, name.as_str());
            head = object.untyped();
        }
        let Expr::Symbol(symbol) = head else { return None };
        if !matches!(
            symbol.provider,
            Provider::Fixture | Provider::Import { module: ModuleRef { file: Some(_), .. }, .. }
        ) {
            return None;
        }
        if let Some(known) = self.known.borrow().get(callee) {
            return known.clone();
        }
        let found = self.find(symbol, &members).map(Rc::new);
        self.known.borrow_mut().insert(callee.clone(), found.clone());
        found
    }

    fn find(&self, symbol: &Symbol, members: &[&str]) -> Option<Callable> {
        let (definition, members) = match &symbol.provider {
            Provider::Import { module, item, .. } => self.imported(symbol, module, item, members)?,
            _ if members.is_empty() => (self.fixture(&symbol.name)?, members),
            _ => return None,
        };
        let is_source = self
            .sources
            .workspace
            .file(&definition.file)
            .is_none_or(|file| file.role != Role::Support && file.role != Role::Test);
        if self.depth == Depth::Shallow {
            let is_class = members.is_empty() && definition.name.starts_with(char::is_uppercase);
            return Some(Callable { definition, is_source, is_class, function: None, class: None });
        }
        let class = self.sources.lineage(&definition, members.first().unwrap_or(&CONSTRUCTOR));
        let function = match (&class, members) {
            (Some(class), []) => class.constructor().cloned(),
            (Some(class), [name]) => class.method(name).cloned(),
            (None, []) => self.sources.function_at(&definition),
            _ => None,
        };
        Some(Callable { definition, is_source, is_class: class.is_some() && members.is_empty(), function, class })
    }

    /// The definition at the start of a path, and the members that follow it.
    fn imported<'m>(
        &self,
        symbol: &Symbol,
        module: &ModuleRef,
        item: &Item,
        members: &'m [&'m str],
    ) -> Option<(Definition, &'m [&'m str])> {
        let (mut module, mut item, mut members) = (module.clone(), item.clone(), members);
        if self.language == Language::Python {
            // `import a.b` binds `a`, and `from a import b` may name a module.
            let mut dotted = match &item {
                Item::Named(name) => format!("{}.{name}", module.specifier),
                _ if module.specifier.split('.').next() == Some(&symbol.name) => symbol.name.clone(),
                _ => module.specifier.clone(),
            };
            let mut rest = members;
            while let Some((next, after)) = rest.split_first() {
                let submodule = self.sources.resolve(self.path, &dotted);
                if submodule.file.is_some() {
                    (module, item, members) = (submodule, Item::Whole, rest);
                }
                (dotted, rest) = (format!("{dotted}.{next}"), after);
            }
        }
        let file = module.file?;
        let look_up = |item: &Item| match self.depth {
            Depth::Deep => self.sources.definition(&file, item),
            Depth::Shallow => None,
        };
        let assumed = |name: &str, item: Item| Definition { file: file.clone(), name: name.into(), export: Some(item) };
        Some(match (&item, members) {
            (Item::Whole | Item::Default, [name, rest @ ..]) => {
                let named = Item::Named((*name).into());
                match (look_up(&named), look_up(&item)) {
                    (Some(definition), _) => (definition, rest),
                    (None, Some(definition)) => (definition, members),
                    (None, None) if item == Item::Whole => (assumed(name, named), rest),
                    (None, None) => (assumed(&symbol.name, item), members),
                }
            }
            (Item::Named(name), _) => (look_up(&item).unwrap_or_else(|| assumed(name, item.clone())), members),
            _ => (look_up(&item).unwrap_or_else(|| assumed(&symbol.name, item.clone())), members),
        })
    }

    fn fixture(&self, name: &str) -> Option<Definition> {
        let conftests = self.path.ancestors().skip(1).map(|dir| dir.join("conftest.py"));
        let mut conftests =
            conftests.filter(|file| self.depth == Depth::Deep && self.sources.workspace.file(file).is_some());
        let file = conftests.find(|file| {
            self.sources.module(file).is_ok_and(|module| module.functions.iter().any(|function| function.name == name))
        })?;
        Some(Definition { file, name: name.into(), export: None })
    }

    /// The workspace class of a value of this type.
    pub fn instance(&self, ty: &Type) -> Option<Definition> {
        match ty {
            Type::Instance(definition) => self.sources.lineage(definition, CONSTRUCTOR).map(|_| definition.clone()),
            Type::Promise(inner) => self.instance(inner),
            Type::Named { .. } => Some(self.sources.expand(ty))
                .filter(|ty| matches!(ty, Type::Instance(_)))
                .and_then(|ty| self.instance(&ty)),
            _ => None,
        }
    }

    /// What a value is, as far as the code that makes it says.
    pub fn type_of(&self, flow: &Flow, value: &Expr) -> Type {
        self.type_within(flow, value, MAX_LINKS).unwrap_or_default()
    }

    fn type_within(&self, flow: &Flow, value: &Expr, links: usize) -> Option<Type> {
        let links = links.checked_sub(1)?;
        match value.unawaited() {
            Expr::Var(name) => self.type_within(flow, flow.value_of(name)?, links),
            fixture @ Expr::Symbol(symbol) if symbol.provider == Provider::Fixture => {
                Some(self.callable(fixture)?.function.as_ref()?.returns.clone())
            }
            Expr::Call(callee, _) | Expr::New(callee, _) => {
                if let Some(Type::Function { returns, .. }) = self.type_within(flow, callee, links) {
                    return Some(*returns);
                }
                match self.callable(callee) {
                    Some(callable) if callable.is_class => Some(Type::Instance(callable.definition.clone())),
                    Some(callable) => Some(callable.function.as_ref()?.returns.clone()),
                    None => self.method_within(flow, callee, links, |method, _| method.returns.clone()),
                }
            }
            _ => None,
        }
    }

    /// Reads the method that `callee` names, if its receiver's class is known.
    pub fn method<T>(&self, flow: &Flow, callee: &Expr, read: impl FnOnce(&Function, &Class) -> T) -> Option<T> {
        self.method_within(flow, callee, MAX_LINKS, read)
    }

    fn method_within<T>(
        &self,
        flow: &Flow,
        callee: &Expr,
        links: usize,
        read: impl FnOnce(&Function, &Class) -> T,
    ) -> Option<T> {
        let Expr::Member(receiver, name) = callee.untyped() else { return None };
        let receiver = (self.depth == Depth::Deep).then_some(receiver)?;
        let class = self.sources.lineage(&self.instance(&self.type_within(flow, receiver, links)?)?, name)?;
        class.method(name).map(|method| read(method, class.own()))
    }
}
