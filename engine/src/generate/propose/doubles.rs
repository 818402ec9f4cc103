//! Makes callbacks, as plain functions or as the framework's own spies.

use itertools::Itertools;
use precedent_corpus::case::{Arg, Expr, Item, Piece, Provider, Step, ValueKind};
use precedent_corpus::mine::words;
use precedent_corpus::source::{Param, Type};
use precedent_corpus::text::is_among;
use precedent_corpus::workspace::Framework;

use super::types::Want;
use super::{Access, Proposer, slots};
use crate::generate::draft::{Builder, Draft, code, is_reserved};
use crate::generate::names::{external, is_identifier, named};
use crate::generate::scene::Scene;

impl Proposer<'_> {
    pub(super) fn callback(
        &mut self,
        builder: &mut Builder,
        want: &Want,
        params: &[Param],
        returns: &Type,
        depth: usize,
    ) -> Expr {
        let is_python = self.scene.is_python();
        let (is_async, returns) = match self.types.expand(returns) {
            Type::Promise(value) => (true, *value),
            returns => (false, returns),
        };
        if self.dares(8) {
            return failing(self.scene, is_async);
        }
        if let Some(own) = self.namesake_function(&want.name).filter(|_| self.chance(60)) {
            return own;
        }
        let has_result =
            returns != Type::Undefined && (returns != Type::Unknown || self.chance(if self.is_calm { 10 } else { 30 }));
        let names = (0..params.len().min(3)).map(|at| parameter_name(params, at)).collect_vec();
        let lambda = |params: &[String], body| Expr::Lambda { params: params.to_vec(), body: Box::new(body), is_async };
        let is_function = |param: &Param| matches!(self.types.expand(&param.declared), Type::Function { .. });
        if let Some(at) = params.iter().take(3).position(is_function).filter(|_| self.chance(35)) {
            let Type::Function { params: own, .. } = self.types.expand(&params[at].declared) else {
                unreachable!("it was checked")
            };
            let args = self.arguments(builder, &own, depth + 1);
            return lambda(&names[..=at], Expr::Call(Box::new(Expr::verbatim(&names[at])), args));
        }
        let may_echo = params.first().is_some_and(|first| returns == Type::Unknown || first.declared == returns);
        if has_result && may_echo && !(is_python && is_async) && self.chance(25) {
            return lambda(&names[..if is_python { names.len() } else { 1 }], Expr::verbatim(&names[0]));
        }
        let result = has_result.then(|| self.value(builder, &want.part("value", &returns), depth + 1));
        // A decorator may look at the names of a function's parameters, which a mock has none of.
        if is_python && params.is_empty() && self.dares(30) {
            let is_name = |name: &String| is_identifier(name) && !is_reserved(name);
            let name = self
                .constant(ValueKind::Text)
                .and_then(|name| if let Expr::Text(name) = name { Some(name) } else { None });
            let (name, body) =
                (name.filter(is_name).unwrap_or_else(|| "value".into()), result.unwrap_or(Expr::text("done")));
            if !is_async && self.chance(65) {
                return lambda(&[name], body);
            }
            let function = builder.free_name("handler");
            let text = code(&format!("async def §({name}):\n    return §"), [Expr::var(&function), body]);
            builder.steps.push(Step::bind(&function, text));
            return Expr::Var(function);
        }
        if is_python {
            let args = result.map(|value| Arg { keyword: Some("return_value".into()), value });
            return Expr::Call(
                Box::new(named("unittest.mock", if is_async { "AsyncMock" } else { "Mock" })),
                args.into_iter().collect(),
            );
        }
        // The code may hang handlers on it, or call its spies.
        let result = result.map(|value| match value {
            Expr::Map(_)
                if !(want.is_declared && self.scene.is_typescript())
                    && (returns != Type::Unknown || !value.is_literal()) =>
            {
                builder.bind(&self.scene.spell(&product(&want.name)), value)
            }
            value => value,
        });
        let body = if is_async { Some(result.unwrap_or(Expr::Undefined)) } else { result };
        match (body.map(|body| lambda(&[], body)), spy_maker(self.scene)) {
            (Some(function), _) if depth > 2 || self.chance(15) => function,
            (function, Some(spy)) => spy.call(function),
            (function, None) => function.unwrap_or_else(|| code("() => {}", [])),
        }
    }
}

/// The double with `result` as what it returns, if it returns nothing or only a scalar now.
pub fn give_result(scene: &Scene, double: &Expr, result: Expr) -> Option<Expr> {
    if double.any(&|expr| matches!(expr, Expr::Map(_) | Expr::New(..) | Expr::Var(_))) || double.children().len() > 2 {
        return None;
    }
    let function = || Expr::Lambda { params: Vec::new(), body: Box::new(result.clone()), is_async: false };
    Some(match double {
        Expr::Call(maker, _) if scene.is_python() => {
            Expr::Call(maker.clone(), vec![Arg { keyword: Some("return_value".into()), value: result }])
        }
        Expr::Call(..) => spy_maker(scene)?.call([function()]),
        _ => function(),
    })
}

impl Proposer<'_> {
    /// The module's own function for a parameter: `isFrozenDefault` for `isFrozen`.
    fn namesake_function(&self, name: &str) -> Option<Expr> {
        let wanted = words(name);
        self.subjects.iter().find_map(|subject| {
            let mut own = words(&subject.function.name);
            own.retain(|word| word != "default");
            let Access::Call(callee) = &subject.access else { return None };
            (own == wanted).then(|| callee.clone())
        })
    }

    /// The draft with a named spy around each plain function that it passes, and on the console, so that the calls can be
    /// asserted, and with chance fixed.
    pub fn with_spies(&self, draft: &Draft) -> Option<Draft> {
        if self.scene.is_python() {
            return self.with_named_mocks(draft);
        }
        let (maker, mut child) = (spy_maker(self.scene)?, draft.child());
        let is_double = |expr: &Expr, is_input| {
            is_input && (is_spy(expr) || expr.is_function() && !expr.opening_text().starts_with("(error, value)"))
        };
        let is_open = |slot: &slots::Slot, steps: &[Step]| {
            let is_watched = matches!(&steps[slot.step], Step::Bind { value, .. } if is_spy(slot.get(steps)) && value.kind() != ValueKind::Recipe || is_spy(value));
            !is_watched && !slot.is_deferred(steps) && !slot.is_within(steps, &is_spy)
        };
        while let Some(slot) =
            slots::find(&child.steps, &is_double).into_iter().find(|slot| is_open(slot, &child.steps))
        {
            let double = slot.get(&child.steps).clone();
            let mut spy = if is_spy(&double) { double } else { maker.clone().call([double]) };
            let mut builder = Builder::before(&child, slot.step);
            if !matches!(&child.steps[slot.step], Step::Bind { value, .. } if value.kind() != ValueKind::Recipe) {
                spy = builder.bind(&self.scene.spell(&self.types.want(&child.steps, &slot).name), spy);
            }
            *slot.get_mut(&mut child.steps) = spy;
            builder.insert(&mut child);
        }
        for method in ["error", "warn"] {
            let prints = self
                .scene
                .module
                .callables()
                .any(|(_, function)| function.calls.contains(&format!("console.{method}")));
            child.steps.splice(0..0, super::control::silence(self.scene, &child, method).filter(|_| prints));
        }
        child.steps.splice(0..0, super::control::fixed_chance(self.scene, draft));
        (child.steps != draft.steps && child.is_well_formed()).then_some(child)
    }
}

/// Whether it calls the mocking library, to make a double or to drive the clock.
pub fn is_mocking(expr: &Expr) -> bool {
    is_spy(expr)
        || expr.root().last_name().is_some_and(|root| ["vi", "jest", "sinon", "clock", "monkeypatch"].contains(&root))
}

/// What a function of this name gives: `store` for `createStore` or `storeFactory`.
pub fn product(name: &str) -> String {
    let mut parts = words(name);
    parts.retain(|word| !is_among("create make get build new factory open load fetch parse to", word));
    match parts.as_slice() {
        [] => "value".into(),
        [verb] if verb.ends_with("ect") => format!("{verb}ion"),
        _ => parts.join(" "),
    }
}

fn parameter_name(params: &[Param], at: usize) -> String {
    let name = &params[at].name;
    let is_usable = is_identifier(name) && !params[..at].iter().any(|other| other.name == *name);
    if is_usable { name.clone() } else { ["item", "second", "third"][at].into() }
}

/// A callback that throws.
fn failing(scene: &Scene, is_async: bool) -> Expr {
    if scene.is_python() {
        let error =
            Arg { keyword: Some("side_effect".into()), value: Expr::global("RuntimeError").call([Expr::text("boom")]) };
        return Expr::Call(Box::new(named("unittest.mock", if is_async { "AsyncMock" } else { "Mock" })), vec![error]);
    }
    let error = Expr::global("Error").construct([Expr::text("boom")]);
    if is_async {
        let body = Box::new(Expr::global("Promise").member("reject").call([error]));
        return Expr::Lambda { params: Vec::new(), body, is_async: false };
    }
    throwing(scene, error)
}

pub fn throwing(scene: &Scene, error: Expr) -> Expr {
    block_function(scene, false, [code("throw §", [error])])
}

/// `() => { … }` around statements.
pub fn block_function(scene: &Scene, is_async: bool, statements: impl IntoIterator<Item = Expr>) -> Expr {
    let indent = scene.style.indent.as_deref().unwrap_or("  ");
    let end = if scene.style.semicolons == Some(false) { "" } else { ";" };
    let mut pieces = vec![Piece::Text(if is_async { "async () => {" } else { "() => {" }.into())];
    for statement in statements {
        pieces.push(Piece::Text(format!("\n{indent}")));
        match statement {
            Expr::Code { pieces: own, .. } => pieces.extend(own),
            other => pieces.push(Piece::Expr(other)),
        }
        pieces.push(Piece::Text(end.into()));
    }
    pieces.push(Piece::Text("\n}".into()));
    Expr::Code { pieces, atomic: false }
}

/// `vi`, `jest` or `sinon`.
pub fn mocking_library(scene: &Scene) -> Option<Expr> {
    match scene.framework() {
        Framework::Vitest => Some(Expr::global("vi")),
        Framework::Jest => Some(Expr::global("jest")),
        Framework::Mocha if scene.runner.has("sinon") => {
            let is_required = crate::generate::draft::link::requires(scene);
            Some(external("sinon", "sinon", if is_required { Item::Whole } else { Item::Default }))
        }
        Framework::Mocha | Framework::Pytest => None,
    }
}

/// A spy that does nothing.
pub fn plain_spy(scene: &Scene) -> Option<Expr> {
    Some(spy_maker(scene)?.call([]))
}

fn spy_maker(scene: &Scene) -> Option<Expr> {
    Some(mocking_library(scene)?.member(if scene.framework() == Framework::Mocha { "spy" } else { "fn" }))
}

pub fn is_spy(expr: &Expr) -> bool {
    let Expr::Call(callee, _) = expr.untyped() else { return false };
    match callee.untyped() {
        Expr::Symbol(symbol) => symbol.name.ends_with("Mock") && symbol.provider != Provider::Global,
        Expr::Member(object, method) => match &**object {
            Expr::Symbol(symbol) => {
                ["vi", "jest", "sinon", "mock", "mocker"].contains(&symbol.name.as_str())
                    && ["fn", "spy", "stub", "fake", "spyOn", "Mock", "MagicMock", "patch"].contains(&method.as_str())
            }
            configured => is_spy(configured),
        },
        _ => false,
    }
}

/// The paths from `holder` to the spies among the members of its value.
pub fn spies_in(holder: &Expr, value: &Expr, is_python: bool) -> Vec<Expr> {
    let members = match value.untyped() {
        Expr::Map(entries) => {
            let path = |key: &Expr| match key {
                Expr::Text(name) if !is_python => holder.clone().member(name),
                key => holder.clone().index(key.clone()),
            };
            entries.iter().map(|(key, value)| (path(key), value)).collect_vec()
        }
        Expr::Call(callee, args) if **callee == named("types", "SimpleNamespace") => {
            args.iter().filter_map(|arg| Some((holder.clone().member(arg.keyword.as_ref()?), &arg.value))).collect()
        }
        _ => Vec::new(),
    };
    members
        .into_iter()
        .flat_map(|(path, value)| if is_spy(value) { vec![path] } else { spies_in(&path, value, is_python) })
        .collect()
}

/// An argument of one of a spy's calls.
pub fn spied_argument(scene: &Scene, spy: &Expr, call: usize, position: usize) -> Expr {
    let (spy, call) = (spy.clone(), Expr::Int(call as i64));
    let args = match scene.framework() {
        Framework::Vitest | Framework::Jest => spy.member("mock").member("calls").index(call),
        Framework::Mocha => spy.member("args").index(call),
        Framework::Pytest => spy.member("call_args_list").index(call).member("args"),
    };
    args.index(Expr::Int(position as i64))
}
