//! Writes calls: their arguments, and the syntax by which each kind of subject is used.

use precedent_corpus::case::{Arg, Expr, Piece, Step};
use precedent_corpus::source::{Function, FunctionKind, Param, Passing, Type};
use precedent_corpus::text::is_among;

use super::doubles::is_spy;
use super::subjects::Access;
use super::types::{Want, fields};
use super::{Proposer, plausible};
use crate::generate::draft::{Builder, Draft, code};
use crate::generate::names::whole;
use crate::generate::scene::Scene;
use crate::runner::Value;

/// Python's special methods that a built-in function calls.
const BUILT_INS: [&str; 11] = ["len", "str", "repr", "bool", "int", "float", "abs", "next", "round", "format", "bytes"];
const OPERATORS: [(&str, &str); 16] = [
    ("eq", "=="),
    ("ne", "!="),
    ("lt", "<"),
    ("le", "<="),
    ("gt", ">"),
    ("ge", ">="),
    ("add", "+"),
    ("sub", "-"),
    ("mul", "*"),
    ("truediv", "/"),
    ("mod", "%"),
    ("and", "&"),
    ("or", "|"),
    ("xor", "^"),
    ("lshift", "<<"),
    ("rshift", ">>"),
];

impl Proposer<'_> {
    /// A new draft that calls a subject.
    pub fn call(&mut self, subject: usize) -> Option<Draft> {
        let mut draft = Draft::default();
        self.add_call(&mut draft, subject, 0)?;
        Some(draft)
    }

    /// Puts a call of a subject in front of `draft.steps[at]`, or at the end.
    pub(super) fn add_call(&mut self, draft: &mut Draft, index: usize, at: usize) -> Option<()> {
        let subject = &self.subjects[index];
        let mut builder = Builder::before(draft, at);
        match &subject.access {
            Access::Call(callee) if self.is_component(&subject.function) => {
                self.render(&mut builder, callee, &subject.function)?
            }
            Access::Call(callee) => self.invoke(&mut builder, callee.clone(), &subject.function),
            Access::Construct(class) => {
                let args = self.arguments(&mut builder, &subject.function.params, 0);
                builder.bind(&self.scene.spell(&subject.name()), Expr::New(Box::new(class.clone()), args));
            }
            Access::Instance(class) => {
                let receiver = match self.instance(&mut builder, class, 0)? {
                    receiver @ (Expr::Var(_) | Expr::Symbol(_)) => receiver,
                    built => builder.bind(&self.scene.spell(&class.name), built),
                };
                self.use_member(&mut builder, &receiver, &subject.function)?;
            }
        }
        if at == draft.steps.len() {
            draft.subject = Some(index);
        }
        builder.insert(draft);
        Some(())
    }

    pub(super) fn arguments(&mut self, builder: &mut Builder, params: &[Param], depth: usize) -> Vec<Arg> {
        if let Some(given) = self.given_arguments(builder, params) {
            return given;
        }
        let optional = params.iter().filter(|param| param.optional).count().max(1) as u32;
        let odds = if depth > 1 || self.is_calm { 15 / optional } else { (120 / optional).min(50) };
        let (mut args, mut has_skipped) = (Vec::new(), false);
        for param in params {
            let want = Want::of(param);
            match param.passing {
                Passing::Rest if !has_skipped => {
                    (0..self.count(depth)).for_each(|_| args.push(self.argument(builder, &want, depth).into()));
                }
                Passing::Rest => {}
                Passing::KeywordRest => {
                    for field in fields(&param.used_as)
                        .iter()
                        .filter(|field| params.iter().all(|param| param.name != field.name))
                    {
                        if self.chance(odds.max(15)) {
                            let value = self.argument(builder, &want.part(&field.name, &field.ty), depth);
                            args.push(Arg { keyword: Some(field.name.clone()), value });
                        }
                    }
                }
                Passing::Position if has_skipped => {}
                Passing::Position if param.optional && !self.chance(odds.max(if self.is_calm { 15 } else { 55 })) => {
                    has_skipped = true
                }
                Passing::PositionOrKeyword | Passing::Keyword if param.optional && !self.chance(odds) => {
                    has_skipped = true
                }
                passing => {
                    let is_named = passing == Passing::Keyword
                        || (passing != Passing::Position
                            && (has_skipped
                                || param.optional && !(args.is_empty() && plausible::is_content(&param.name))));
                    has_skipped |= is_named;
                    args.push(Arg {
                        keyword: is_named.then(|| param.name.clone()),
                        value: self.argument(builder, &want, depth),
                    });
                }
            }
        }
        args
    }

    /// A spy needs a name, by which its calls can be asserted.
    pub(super) fn argument(&mut self, builder: &mut Builder, want: &Want, depth: usize) -> Expr {
        let value = self.value(builder, want, depth);
        if depth <= 1 && value.any(&is_spy) { builder.bind(&self.scene.spell(&want.name), value) } else { value }
    }

    pub(super) fn invoke(&mut self, builder: &mut Builder, callee: Expr, function: &Function) {
        let is_async = function.is_async || matches!(self.types.expand(&function.returns), Type::Promise(_));
        let action = match function.params.split_last() {
            Some((last, others))
                if !self.scene.is_python() && is_among("callback cb done", &last.name) && self.chance(60) =>
            {
                let required =
                    others.iter().map(|param| Param { optional: false, ..param.clone() }).collect::<Vec<_>>();
                let mut args = self.arguments(builder, &required, 0);
                args.push(code("(error, value) => resolve({ error, value })", []).into());
                let executor = Expr::Lambda {
                    params: vec!["resolve".into()],
                    body: Box::new(Expr::Call(Box::new(callee), args)),
                    is_async: false,
                };
                Expr::global("Promise").construct([executor]).awaited()
            }
            _ => {
                let call = Expr::Call(Box::new(callee), self.arguments(builder, &function.params, 0));
                match (function.is_generator, is_async) {
                    (false, true) => self.scene.awaited(call),
                    (true, false) => collected(self.scene, call),
                    _ => call,
                }
            }
        };
        builder.bind("result", action);
    }

    pub(super) fn use_member(&mut self, builder: &mut Builder, receiver: &Expr, member: &Function) -> Option<()> {
        let path = receiver.clone().member(&member.name);
        let special = member.name.strip_prefix("__").and_then(|name| name.strip_suffix("__"));
        match (member.kind, special) {
            (FunctionKind::Getter, _) => drop(builder.bind("result", path)),
            (FunctionKind::Setter, _) => {
                let value = self.argument(builder, &Want::of(member.params.first()?), 0);
                builder.steps.push(Step::Assign { target: path, value });
            }
            (_, Some(name)) if self.scene.is_python() => self.use_special(builder, receiver.clone(), name, member)?,
            _ if member.name.contains("Symbol.iterator") => {
                drop(builder.bind("result", collected(self.scene, receiver.clone())))
            }
            _ if member.name.starts_with('[') => return None,
            _ => self.invoke(builder, path, member),
        }
        Some(())
    }

    fn use_special(&mut self, builder: &mut Builder, receiver: Expr, name: &str, method: &Function) -> Option<()> {
        if name == "call" {
            self.invoke(builder, receiver, method);
            return Some(());
        }
        let mut args = self.arguments(builder, &method.params, 0).into_iter().map(|arg| arg.value);
        let operator = OPERATORS.iter().find(|(special, _)| *special == name).map(|(_, operator)| operator);
        let value = match name {
            _ if BUILT_INS.contains(&name) => Expr::global(name).call(std::iter::once(receiver).chain(args)),
            "iter" => collected(self.scene, receiver),
            "reversed" => collected(self.scene, Expr::global(name).call([receiver])),
            "neg" => code("-§", [receiver]),
            "invert" => code("~§", [receiver]),
            "contains" => code("§ in §", [args.next()?, receiver]),
            "copy" | "deepcopy" => whole("copy").member(name).call([receiver]),
            "getstate" | "setstate" | "reduce" => receiver.member(&method.name).call(args),
            "getitem" | "setitem" | "delitem" => {
                let key =
                    if self.dares(25) { code("§:§", [self.number(false), self.number(false)]) } else { args.next()? };
                let item = match key {
                    Expr::Code { ref pieces, .. } if pieces.len() == 3 => {
                        code("§[§:§]", std::iter::once(receiver).chain(key.children().into_iter().cloned()))
                    }
                    key => receiver.index(key),
                };
                match name {
                    "getitem" => item,
                    "setitem" => {
                        return args.next_back().map(|value| builder.steps.push(Step::Assign { target: item, value }));
                    }
                    _ => {
                        builder.steps.push(Step::Statement(code("del §", [item])));
                        return Some(());
                    }
                }
            }
            _ => {
                let twin = if let Expr::Var(name) = &receiver {
                    crate::generate::draft::value_of(builder.all_steps(), name).cloned()
                } else {
                    None
                };
                let other = twin.filter(|_| self.chance(65)).or_else(|| args.next())?;
                match (name, operator) {
                    ("hash", _) => code("§ == §", [receiver, other].map(|it| Expr::global("hash").call([it]))),
                    (_, operator) => code(&format!("§ {} §", operator?), [receiver, other]),
                }
            }
        };
        builder.bind("result", value);
        Some(())
    }
}

/// The special method that a Python operator calls.
pub(super) fn special_method(action: &Expr) -> Option<String> {
    let Expr::Code { pieces, .. } = action else { return None };
    let [Piece::Expr(left), Piece::Text(operator), Piece::Expr(_)] = &pieces[..] else { return None };
    let name = match operator.trim() {
        "==" | "!=" if left.root().last_name() == Some("hash") => "hash",
        "!=" => "eq",
        "in" | "not in" => "contains",
        operator => OPERATORS.iter().find(|(_, own)| *own == operator)?.0,
    };
    Some(format!("__{name}__"))
}

fn collected(scene: &Scene, iterator: Expr) -> Expr {
    if scene.is_python() {
        Expr::global("list").call([iterator])
    } else {
        Expr::global("Array").member("from").call([iterator])
    }
}

/// The draft with its result awaited or read out, if that is what the result needs.
pub fn adapt(scene: &Scene, draft: &Draft, result: &Value) -> Option<Draft> {
    if !matches!(result, Value::Awaitable | Value::Iterator { .. }) {
        return None;
    }
    let mut draft = draft.clone();
    let at = draft.steps.len() - 1;
    let mut builder = Builder::before(&draft, at);
    let Step::Bind { value, .. } = &mut draft.steps[at] else { return None };
    let inner = std::mem::replace(value, Expr::Null);
    *value = match result {
        Value::Iterator { is_async: false } => collected(scene, inner),
        Value::Iterator { is_async: true } => {
            let name = builder.free_name("collect");
            let end = if scene.style.semicolons == Some(false) { "" } else { ";" };
            let helper = if scene.is_python() {
                code("async def §(items):\n    return [item async for item in items]", [Expr::var(&name)])
            } else {
                let body = ["const all = []", "for await (const item of §) all.push(item)", "return all"];
                code(&format!("async () => {{\n  {}{end}\n}}", body.join(&format!("{end}\n  "))), [inner.clone()])
            };
            builder.steps.push(Step::bind(&name, helper));
            scene.awaited(Expr::var(name).call(scene.is_python().then_some(inner)))
        }
        _ => scene.awaited(inner),
    };
    builder.insert(&mut draft);
    Some(draft)
}
