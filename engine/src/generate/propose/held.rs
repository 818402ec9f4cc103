//! Calls what a draft holds: methods of its objects, closures that it got back, and handlers that the code registered.

use std::sync::Arc;

use precedent_corpus::case::{Expr, ValueKind};
use precedent_corpus::source::{Class, Definition, Function, FunctionKind, Param, Passing, Type};

use super::doubles::spied_argument;
use super::types::Want;
use super::{Held, Proposer};
use crate::generate::draft::{Builder, Draft};
use crate::generate::names::is_identifier;
use crate::runner::Value;

const MAX_IMPOSTORS: usize = 8;

pub enum Callable {
    Method(Expr, Box<Function>),
    /// With the number of arguments that it takes.
    Function(Expr, usize),
}

impl Callable {
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Method(_, method) => Some(&method.name),
            Self::Function(callee, _) => callee.last_name(),
        }
    }
}

impl Proposer<'_> {
    /// What a step in front of `draft.steps[at]` could call.
    pub(super) fn callables(&self, draft: &Draft, held: &Held, at: usize) -> Vec<Callable> {
        let is_bound = |name: &&str| draft.steps[..at].iter().any(|step| step.bound_name() == Some(name));
        let mut found = Vec::new();
        for (expr, value) in held.iter().filter(|(expr, _)| expr.variables().iter().all(is_bound)) {
            let spelled =
                expr.as_var().and_then(|name| draft.value_of(name)).filter(|value| value.kind() != ValueKind::Recipe);
            match value {
                Value::Function { arity } if spelled.is_none() => found.push(Callable::Function(expr.clone(), *arity)),
                Value::Instance(instance) => {
                    let names = std::iter::once(&instance.class.name).chain(&instance.bases);
                    let Some(class) = self.class_of(expr, draft, names) else { continue };
                    let methods = class
                        .methods
                        .iter()
                        .filter(|method| super::subjects::is_offered(method) && method.kind != FunctionKind::Static);
                    found.extend(methods.map(|method| Callable::Method(expr.clone(), Box::new(method.clone()))));
                }
                Value::Map { entries, .. } if !self.scene.is_python() => {
                    // In an object of the draft's own, only what the code put there.
                    let is_ours = |name: &str| matches!(spelled, Some(Expr::Map(own)) if own.iter().any(|(key, value)| *key == Expr::text(name) && value.is_function()));
                    found.extend(entries.iter().filter_map(|entry| match entry {
                        (Value::Text(name), Value::Function { arity })
                            if is_identifier(name) && !name.starts_with('_') && !is_ours(name) =>
                        {
                            Some(Callable::Function(expr.clone().member(name), *arity))
                        }
                        _ => None,
                    }));
                }
                Value::Spy { calls, .. } => {
                    for (call, args) in calls.iter().enumerate() {
                        found.extend(args.iter().enumerate().filter_map(|(at, arg)| match arg {
                            Value::Function { arity } => {
                                Some(Callable::Function(spied_argument(self.scene, expr, call, at), *arity))
                            }
                            _ => None,
                        }));
                    }
                }
                _ => {}
            }
        }
        found
    }

    pub(super) fn use_callable(&mut self, draft: &mut Draft, callable: &Callable, at: usize) -> Option<()> {
        let mut builder = Builder::before(draft, at);
        match callable {
            Callable::Method(object, method) => {
                self.use_member(&mut builder, object, method)?;
                let is_it = |subject: &super::Subject| {
                    subject.function.name == method.name && subject.function.lines == method.lines
                };
                if let Some(subject) = self.subjects.iter().position(is_it).filter(|_| at == draft.steps.len()) {
                    draft.subject = Some(subject);
                }
            }
            Callable::Function(callee, _)
                if let Some(args) = self.known_arguments(callee).filter(|_| self.chance(50)) =>
            {
                builder.guess(0);
                builder.bind("result", Expr::Call(Box::new(callee.clone()), args));
            }
            Callable::Function(callee, arity) => {
                let known = self.types.signature(callee, &draft.steps).map(|signature| signature.params);
                let name = match callee.last_name().unwrap_or_default() {
                    own if own.to_lowercase().contains("error") => "error",
                    "dispatch" => "action",
                    _ => "value",
                };
                let params = known
                    .filter(|params| params.len() >= *arity)
                    .unwrap_or_else(|| vec![Param::new(name, Passing::Position); *arity]);
                let mut args = self.arguments(&mut builder, &params, 0);
                // A handler mostly takes an object, whose members the tracer then finds.
                if params.first().is_some_and(|first| Want::of(first).ty == Type::Unknown)
                    && !args.is_empty()
                    && self.chance(50)
                {
                    args[0].value = Expr::Map(Vec::new());
                }
                builder.bind("result", Expr::Call(Box::new(callee.clone()), args));
            }
        }
        builder.insert(draft);
        Some(())
    }

    /// A Python wrapper takes `*args` or what it wraps does, which says nothing of what it wants. It may well check for an imported class.
    pub(super) fn with_impostors(&mut self, parent: &Draft, callable: &Callable) -> Vec<Draft> {
        let Callable::Function(callee @ Expr::Var(_), 0 | 1) = callable else { return Vec::new() };
        let types = self.types;
        let imported = self.scene.module.imports.iter().filter_map(|import| types.classes.get(&import.name));
        let call = |(class, _): &(Definition, _)| {
            let (mut child, mut builder) = (parent.child(), Builder::before(parent, parent.steps.len()));
            let impostor = self.impostor(&mut builder, &Want::default(), class)?;
            let argument = builder.bind(&self.scene.spell(&class.name), impostor);
            builder.bind("result", callee.clone().call([argument]));
            builder.insert(&mut child);
            child.leave_pattern();
            Some(child)
        };
        imported.take(MAX_IMPOSTORS).filter_map(call).collect()
    }

    /// The class of a held object, by its name at run time or else by the draft's types.
    pub(super) fn class_of<'n>(
        &self,
        object: &Expr,
        draft: &Draft,
        mut names: impl Iterator<Item = &'n String>,
    ) -> Option<Arc<Class>> {
        names.find_map(|name| self.types.classes.get(name)).map(|(_, class)| class.clone()).or_else(|| {
            let Type::Instance(definition) = self.types.of_expr(object, &draft.steps) else { return None };
            self.scene.sources.class(&definition)
        })
    }
}
