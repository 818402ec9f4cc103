//! The types of a draft's expressions, as far as the sources show them.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexMap;
use precedent_corpus::case::{Expr, Item, Provider, Step, Symbol};
use precedent_corpus::source::{Class, Definition, Field, Function, FunctionKind, Param, Passing, Type};

use super::sentinels::sentinels;
use crate::generate::draft::value_of;
use crate::generate::scene::Scene;

/// Modules around the target whose classes are known by name.
const NEARBY_MODULES: usize = 40;
pub(super) const MAX_DEPTH: usize = 12;

/// What a place in a draft asks for.
#[derive(Debug, Clone, Default)]
pub struct Want {
    pub name: String,
    pub ty: Type,
    /// What the code does with the value, which says more than a wide declared type.
    pub usage: Type,
    pub is_declared: bool,
}

impl Want {
    pub fn of(param: &Param) -> Self {
        let is_declared = param.declared != Type::Unknown;
        let ty = if is_declared { &param.declared } else { &param.used_as };
        let usage = if is_declared { param.used_as.clone() } else { Type::Unknown };
        Self { name: param.name.clone(), ty: ty.clone(), usage, is_declared }
    }

    /// For a part of the value.
    pub fn part(&self, name: &str, ty: &Type) -> Self {
        Self { name: name.into(), ty: ty.clone(), usage: Type::Unknown, is_declared: self.is_declared }
    }

    pub fn item(&self, ty: &Type) -> Self {
        self.part(self.name.strip_suffix('s').unwrap_or(&self.name), ty)
    }
}

pub struct Signature {
    pub params: Vec<Param>,
}

impl Signature {
    /// The parameter that takes an argument. Past `**kwargs` it is made up from the key.
    pub fn want(&self, position: usize, keyword: Option<&str>) -> Option<Want> {
        let Some(keyword) = keyword else {
            let mut positional =
                self.params.iter().filter(|param| !matches!(param.passing, Passing::Keyword | Passing::KeywordRest));
            let rest = self.params.iter().find(|param| param.passing == Passing::Rest);
            return positional.nth(position).or(rest).map(Want::of);
        };
        self.params.iter().find(|param| param.name == keyword).map(Want::of).or_else(|| {
            let rest = self.params.iter().find(|param| param.passing == Passing::KeywordRest)?;
            let field = fields(&rest.used_as).iter().find(|field| field.name == keyword);
            Some(Want {
                name: keyword.into(),
                ty: field.map(|field| field.ty.clone()).unwrap_or_default(),
                ..Want::default()
            })
        })
    }
}

pub struct Types<'a> {
    pub(super) scene: &'a Scene<'a>,
    /// The module's own first.
    pub classes: IndexMap<String, (Definition, Arc<Class>)>,
    pub sentinels: Vec<Expr>,
    symbols: RefCell<HashMap<Arc<Symbol>, Rc<Type>>>,
}

impl<'a> Types<'a> {
    pub fn new(scene: &'a Scene<'a>) -> Self {
        let nearby = scene.sources.reachable_from(&scene.module.path).into_iter().take(NEARBY_MODULES);
        let modules = nearby.filter_map(|path| scene.sources.module(&path).ok());
        let mut classes = IndexMap::new();
        for module in std::iter::once(scene.module.clone()).chain(modules) {
            for own in &module.classes {
                let definition =
                    Definition { file: module.path.clone(), name: own.name.clone(), export: own.export.clone() };
                if let Some(class) = scene.sources.class(&definition) {
                    classes.entry(own.name.clone()).or_insert((definition, class));
                }
            }
        }
        Self { scene, classes, sentinels: sentinels(scene), symbols: RefCell::default() }
    }

    pub fn expand(&self, ty: &Type) -> Type {
        if matches!(ty, Type::Named { .. } | Type::Intersection(_)) {
            self.scene.sources.expand(ty)
        } else {
            ty.clone()
        }
    }

    /// The types that a union offers, expanded; any other type is its only option.
    pub fn options(&self, ty: &Type) -> Vec<Type> {
        let (mut pending, mut options) = (vec![ty.clone()], Vec::new());
        for _ in 0..200 {
            match pending.pop().map(|ty| self.expand(&ty)) {
                Some(Type::Union(more)) => pending.extend(more.into_iter().rev()),
                Some(option) => options.push(option),
                None => break,
            }
        }
        options
    }

    /// Whether an instance of the class `name` is one of `ancestor`.
    pub fn is_a(&self, name: &str, ancestor: &str) -> bool {
        let bases = self.classes.get(name).map(|(_, class)| class.bases.as_slice()).unwrap_or_default();
        name == ancestor || bases.iter().any(|base| type_name(base) == Some(ancestor))
    }

    pub fn signature(&self, callee: &Expr, steps: &[Step]) -> Option<Signature> {
        let known = self.options(&self.of(callee, steps, 0)).into_iter().find(|ty| matches!(ty, Type::Function { .. }));
        let by_name = || {
            let Expr::Member(object, name) = callee.untyped() else { return None };
            let mut methods = self.classes.values().flat_map(|(_, class)| &class.methods);
            let is_opaque = matches!(self.expand(&self.of(object, steps, 0)), Type::Unknown)
                && !matches!(**object, Expr::Symbol(ref symbol) if symbol.provider != Provider::Fixture);
            methods.find(|method| is_opaque && method.name == *name).map(function_type)
        };
        let by_custom = || {
            let takes = |params| Type::Function { params, returns: Box::default() };
            let listener = Param { used_as: takes(Vec::new()), ..Param::new("listener", Passing::Position) };
            matches!(callee.last_name()?, "subscribe" | "listen" | "addListener" | "watch")
                .then(|| takes(vec![listener]))
        };
        match known.or_else(by_name).or_else(by_custom)? {
            Type::Function { params, .. } => Some(Signature { params }),
            _ => None,
        }
    }

    pub fn of_expr(&self, expr: &Expr, steps: &[Step]) -> Type {
        self.expand(&self.of(expr, steps, 0))
    }

    fn of(&self, expr: &Expr, steps: &[Step], depth: usize) -> Type {
        if depth > MAX_DEPTH {
            return Type::Unknown;
        }
        let inner = |expr: &Expr| self.options(&self.of(expr, steps, depth + 1));
        let found = match expr.untyped() {
            Expr::Var(name) => value_of(steps, name).map(|value| self.of(value, steps, depth + 1)),
            Expr::Symbol(symbol) => Some((*self.of_symbol(symbol)).clone()),
            Expr::Await(promise) => inner(promise).into_iter().next().map(|ty| match ty {
                Type::Promise(value) => *value,
                other => other,
            }),
            Expr::Call(callee, _) | Expr::New(callee, _) => inner(callee).into_iter().find_map(|ty| match ty {
                Type::Function { returns, .. } => Some(*returns),
                _ => None,
            }),
            Expr::Member(object, name) => {
                self.of_static(object, name).or_else(|| inner(object).iter().find_map(|ty| self.member(ty, name)))
            }
            _ => None,
        };
        found.unwrap_or_default()
    }

    pub fn member(&self, ty: &Type, name: &str) -> Option<Type> {
        let Type::Instance(definition) = ty else {
            return fields(ty).iter().find(|field| field.name == name).map(|field| field.ty.clone());
        };
        let class = self.scene.sources.class(definition)?;
        let method = class.methods.iter().find(|method| method.name == name).map(function_type);
        method.or_else(|| Some(class.properties.iter().find(|property| property.name == name)?.ty.clone()))
    }

    /// A member of an imported module or class.
    fn of_static(&self, object: &Expr, name: &str) -> Option<Type> {
        let Expr::Symbol(symbol) = object else { return None };
        let Provider::Import { module, item, .. } = &symbol.provider else { return None };
        let (sources, file) = (self.scene.sources, module.file.as_ref()?);
        // `from package import module`.
        let inner = match item {
            Item::Named(inner) if self.scene.is_python() && file.ends_with("__init__.py") => {
                sources.resolve(file, &format!("{}.{inner}", module.specifier)).file
            }
            _ => None,
        };
        let file = inner.as_ref().unwrap_or(file);
        let on_class = sources.definition(file, item).and_then(|class| self.member(&Type::Instance(class), name));
        on_class.or_else(|| self.of_definition(&sources.definition(file, &Item::Named(name.into()))?))
    }

    fn of_symbol(&self, symbol: &Arc<Symbol>) -> Rc<Type> {
        let look_up = || {
            let Provider::Import { module, item, .. } = &symbol.provider else { return None };
            self.of_definition(&self.scene.sources.definition(module.file.as_ref()?, item)?)
        };
        self.symbols
            .borrow_mut()
            .entry(symbol.clone())
            .or_insert_with(|| Rc::new(look_up().unwrap_or_default()))
            .clone()
    }

    fn of_definition(&self, definition: &Definition) -> Option<Type> {
        if let Some(class) = self.scene.sources.class(definition) {
            let params = class.constructor.as_ref().map(|constructor| constructor.params.clone()).unwrap_or_default();
            return Some(Type::Function { params, returns: Box::new(Type::Instance(definition.clone())) });
        }
        let module = self.scene.sources.module(&definition.file).ok()?;
        let function = module.functions.iter().find(|function| function.name == definition.name).map(function_type);
        function.or_else(|| Some(module.variables.iter().find(|variable| variable.name == definition.name)?.ty.clone()))
    }
}

fn function_type(function: &Function) -> Type {
    match function.kind {
        FunctionKind::Getter => function.returns.clone(),
        _ => Type::Function { params: function.params.clone(), returns: Box::new(function.returns.clone()) },
    }
}

pub fn fields(ty: &Type) -> &[Field] {
    match ty {
        Type::Record(fields) | Type::Shape(fields) => fields,
        _ => &[],
    }
}

/// The name under which samples of a type are filed.
pub fn type_name(ty: &Type) -> Option<&str> {
    let name = match ty {
        Type::Named { name, .. } | Type::External(name) => name,
        Type::Instance(definition) | Type::Enum { definition, .. } => &definition.name,
        _ => return None,
    };
    name.rsplit('.').next()
}
