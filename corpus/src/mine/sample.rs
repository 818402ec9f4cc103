//! Collects the values that a file uses, with the names and types that say where they fit.

use heck::ToSnakeCase;

use super::catalog::Catalog;
use super::description::type_names;
use super::flow::Flow;
use super::subject::invocation;
use super::{Depth, Sample};
use crate::Language;
use crate::case::print::is_word;
use crate::case::{Arg, Check, Expr, Item, ModuleRef, Piece, Provider, Recipe, Step, Symbol, ValueKind};
use crate::hashed::IndexMap;
use crate::source::{Function, Param, Passing, Type};

const MAX_SAMPLES: usize = 1000;
const MAX_STEPS: usize = 12;
/// In expressions.
const MAX_SIZE: usize = 300;
/// How the names of functions that make test data begin.
const FACTORY_VERBS: &[&str] = &["make", "create", "build", "fake", "new", "sample", "mock", "stub"];

pub(super) struct Samples<'a> {
    catalog: &'a Catalog<'a>,
    /// Each recipe's names and types.
    found: IndexMap<Recipe, (Vec<String>, Vec<String>)>,
}

impl<'a> Samples<'a> {
    pub fn new(catalog: &'a Catalog<'a>) -> Self {
        Self { catalog, found: IndexMap::default() }
    }

    pub fn finish(self) -> Vec<Sample> {
        self.found.into_iter().map(|(recipe, (names, types))| Sample { recipe, names, types }).collect()
    }

    pub fn add<'n>(&mut self, recipe: Recipe, names: impl IntoIterator<Item = &'n str>, types: Vec<String>) {
        let size = recipe.exprs().map(Expr::size).sum::<usize>();
        if recipe.steps.len() > MAX_STEPS
            || size > MAX_SIZE
            || recipe.exprs().any(Expr::inherits)
            || (self.found.len() >= MAX_SAMPLES && !self.found.contains_key(&recipe))
        {
            return;
        }
        fn merge(known: &mut Vec<String>, new: impl Iterator<Item = String>) {
            for name in new {
                if !name.is_empty() && !known.contains(&name) {
                    known.push(name);
                }
            }
        }
        let (known_names, known_types) = self.found.entry(recipe).or_default();
        merge(known_names, names.into_iter().map(|name| name.to_snake_case()));
        merge(known_types, types.into_iter());
    }

    /// What a case passes to the workspace's code, what it binds, and the states that it builds.
    pub fn add_case(&mut self, flow: &Flow) {
        let first_assertion = flow.steps.iter().position(Step::is_assertion).unwrap_or(flow.steps.len());
        for (at, step) in flow.steps.iter().enumerate() {
            let acting = if step.is_assertion() { 1 } else { usize::MAX };
            step.exprs().into_iter().take(acting).for_each(|expr| self.add_calls(flow, at, expr, false));
            if let Step::Bind { name, value, reassigned: false } = step {
                let variable = Expr::var(name);
                let types = self.types_of(flow, value);
                let is_built = !types.is_empty() || matches!(value.untyped(), Expr::New(..) | Expr::Call(..));
                let moments = [at + 1, first_assertion.max(at + 1), flow.steps.len()];
                for moment in moments.into_iter().take(if is_built { moments.len() } else { 1 }) {
                    flow.recipe(&variable, moment)
                        .into_iter()
                        .for_each(|recipe| self.add(recipe, [name.as_str()], types.clone()));
                }
            }
        }
    }

    /// `is_nested` inside a function or other code, whose own names no recipe can use.
    fn add_calls(&mut self, flow: &Flow, at: usize, expr: &Expr, is_nested: bool) {
        let is_closed = |value: &Expr| !is_nested || !value.any(&|part| matches!(part, Expr::Code { .. }));
        if let Some((callee, args)) = invocation(expr) {
            let callable = self.catalog.callable(callee);
            let declared = |function: &Function| {
                (0..args.len()).map(|index| Some(parameter(function, args, index)?.clone())).collect()
            };
            let params: Option<Vec<Option<Param>>> = match &callable {
                Some(callable) => callable.function.as_ref().map(declared),
                None => self.catalog.method(flow, callee, |method, _| declared(method)),
            };
            let is_library = matches!(callee.root(), Expr::Symbol(symbol) if matches!(symbol.provider, Provider::Global | Provider::Import { .. }));
            for (index, arg) in args.iter().enumerate().filter(|_| callable.is_some() || !is_library) {
                let is_unpacked = matches!(arg.value, Expr::Spread(_)) || arg.value.opening_text().starts_with("**");
                let Some(recipe) = Some(&arg.value)
                    .filter(|value| !is_unpacked && is_closed(value))
                    .and_then(|value| flow.recipe(value, at))
                else {
                    continue;
                };
                let param = params.as_ref().and_then(|params| params[index].as_ref());
                let mut types = self.types_of(flow, &arg.value);
                // A test of an error passes what the type does not allow.
                let is_refused = matches!(&flow.steps[at], Step::Expect { check: Check::Throws { .. }, .. });
                let is_typed = !is_refused && arg.value.kind() != ValueKind::Nothing;
                types.extend(param.filter(|_| is_typed).into_iter().flat_map(|param| type_names(&param.declared)));
                let names = [param.map(|param| param.name.as_str()), arg.keyword.as_deref(), arg.value.last_name()];
                self.add(recipe, names.into_iter().flatten(), types);
            }
            if callable.is_some() && is_closed(expr) {
                let types = self.types_of(flow, expr);
                flow.recipe(expr, at)
                    .filter(|_| !types.is_empty())
                    .into_iter()
                    .for_each(|recipe| self.add(recipe, [], types.clone()));
            }
        }
        if let Expr::Map(entries) = expr {
            for (key, value) in entries.iter().filter(|(_, value)| is_closed(value)) {
                if let (Expr::Text(key), Some(recipe)) = (key, flow.recipe(value, at)) {
                    self.add(recipe, Some(key.as_str()).filter(|key| is_word(key)), self.types_of(flow, value));
                }
            }
        }
        let is_nested =
            is_nested || (matches!(expr, Expr::Lambda { .. } | Expr::Code { .. }) && expr.untyped() == expr);
        expr.children().into_iter().for_each(|child| self.add_calls(flow, at, child, is_nested));
    }

    pub fn types_of(&self, flow: &Flow, value: &Expr) -> Vec<String> {
        let mut types = type_names(&self.catalog.type_of(flow, value));
        let written = value.as_var().and_then(|name| flow.value_of(name)).unwrap_or(value);
        types.extend(cast_type(written).map(String::from));
        if let Expr::New(class, _) | Expr::Call(class, _) = flow.source_of(value)
            && let Some(name) = class.last_name().filter(|name| name.starts_with(char::is_uppercase))
        {
            types.push(name.into());
        }
        types
    }

    /// A fixture of a `conftest.py`, as a test beside it would ask for it.
    pub fn add_fixture(&mut self, name: &str, flow: &Flow, value: &Expr) {
        let fixture: Expr = Symbol { name: name.into(), provider: Provider::Fixture }.into();
        let made = flow.source_of(value);
        if !made.is_function() {
            let mut types = self.types_of(flow, value);
            types.extend(type_names(&self.catalog.type_of(flow, &fixture)));
            return self.add(fixture.into(), [name], types);
        }
        let mut types = type_names(&self.catalog.type_of(flow, &fixture.clone().call([])));
        made.walk(&mut |expr| {
            if let Some(callable) = invocation(expr)
                .and_then(|(callee, _)| self.catalog.callable(callee))
                .filter(|callable| callable.is_class && types.is_empty())
            {
                types.push(callable.definition.name.clone());
            }
        });
        self.add(fixture.call([]).into(), [product_name(name).as_str()], types);
    }

    /// What a support file offers to the tests: its variables, and its functions that make something from nothing.
    pub fn add_exports(&mut self, fixtures: &[String]) {
        let Catalog { sources, path, language, depth, .. } = *self.catalog;
        let Some(module) = (depth == Depth::Deep && path.file_name() != Some("conftest.py"))
            .then(|| sources.module(path).ok())
            .flatten()
        else {
            return;
        };
        let stem = path.file_stem().unwrap_or_default();
        let specifier = match language {
            Language::JavaScript => format!("./{stem}"),
            // pytest puts a folder that is no package on `sys.path`.
            Language::Python if sources.workspace.file(&path.with_file_name("__init__.py")).is_none() => stem.into(),
            Language::Python => sources.dotted_name(path),
        };
        let imported = |name: &str, item: &Item| -> Expr {
            let module = ModuleRef { specifier: specifier.clone(), file: Some(path.into()) };
            Symbol { name: name.into(), provider: Provider::Import { module, item: item.clone(), types_only: false } }
                .into()
        };
        for function in module.functions.iter().filter(|function| !fixtures.contains(&function.name)) {
            let (name, types) = (product_name(&function.name), type_names(&function.returns));
            let is_factory = name != function.name.to_snake_case() || !types.is_empty();
            let needs_nothing = function
                .params
                .iter()
                .all(|param| param.optional || matches!(param.passing, Passing::Rest | Passing::KeywordRest));
            if let Some(item) =
                function.export.as_ref().filter(|_| is_factory && needs_nothing && function.returns != Type::Undefined)
            {
                let call = imported(&function.name, item).call([]);
                self.add(if function.is_async { call.awaited() } else { call }.into(), [name.as_str()], types);
            }
        }
        for variable in &module.variables {
            if let Some(item) = &variable.export {
                self.add(imported(&variable.name, item).into(), [variable.name.as_str()], type_names(&variable.ty));
            }
        }
    }
}

/// The parameter that takes the argument at `index`.
fn parameter<'f>(function: &'f Function, args: &[Arg], index: usize) -> Option<&'f Param> {
    let params = &function.params;
    match &args[index].keyword {
        Some(keyword) => params.iter().find(|param| param.name == *keyword),
        None => params.iter().take(index + 1).find(|param| param.passing == Passing::Rest).or(params.get(index)),
    }
}

/// `Order`, in `value as Order`.
fn cast_type(value: &Expr) -> Option<&str> {
    let Expr::Code { pieces, .. } = value else { return None };
    let [Piece::Expr(_), Piece::Types(types)] = pieces.as_slice() else { return None };
    let mut names = Vec::new();
    types.walk(&mut |part| names.extend(part.last_name()));
    let is_word = |piece: &Piece| !matches!(piece, Piece::Text(text) if text.contains(['[', '<', '{', '(', '|']));
    let is_plain = !types.any(&|part| matches!(part, Expr::Code { pieces, .. } if !pieces.iter().all(is_word)));
    names.pop().filter(|_| is_plain)
}

/// `order`, for `makeOrder`.
fn product_name(factory: &str) -> String {
    let name = factory.to_snake_case();
    let product = name.split_once('_').filter(|(verb, _)| FACTORY_VERBS.contains(verb)).map(|(_, product)| product);
    product.or(name.strip_suffix("_factory")).unwrap_or(&name).into()
}
