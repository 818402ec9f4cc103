//! Changes which calls a draft makes, and in what order.

use itertools::Itertools;
use precedent_corpus::case::{Expr, Step, ValueKind};
use precedent_corpus::source::{Class, FunctionKind, Param, Passing, Type};

use super::doubles::{block_function, spied_argument};
use super::types::Want;
use super::{Held, Proposer, slots};
use crate::generate::draft::{Builder, Draft, awaits, code, has_call};
use crate::runner::Value;

const MAX_REPEATS: i64 = 300;

impl Proposer<'_> {
    pub(super) fn change_sequence(&mut self, draft: &mut Draft, held: &Held) -> Option<()> {
        let (end, subject) = (draft.steps.len(), self.rng.choice(0..self.subjects.len()));
        let earlier = self.rng.usize(..end).max(self.rng.usize(..end));
        match self.rng.u32(..100) {
            0..30 => self.use_held(draft, held, end),
            30..48 => self.use_held(draft, held, earlier),
            48..60 => self.add_call(draft, subject?, end),
            60..66 => self.add_call(draft, subject?, earlier),
            66..74 => (earlier + 1 < end).then(|| drop(draft.steps.remove(earlier))),
            74..81 => self.repeat(draft, earlier),
            81..85 => self.repeat_in_loop(draft, earlier),
            85..93 => self.fire_event(draft).or_else(|| self.nest(draft)),
            _ => self.fire_event(draft).or_else(|| self.assign_field(draft, held, earlier)),
        }
    }

    /// Calls a method of an object that the draft holds, or a function that it was handed.
    fn use_held(&mut self, draft: &mut Draft, held: &Held, at: usize) -> Option<()> {
        let is_bound = |expr: &Expr| {
            !expr.any(&|expr| matches!(expr, Expr::Var(name) if draft.steps[..at].iter().all(|step| step.bound_name() != Some(name))))
        };
        let is_ours = |expr: &Expr| matches!(expr, Expr::Var(name) if draft.value_of(name).is_some_and(|value| value.kind() != ValueKind::Recipe));
        let mut callees = Vec::new();
        for (expr, value) in held.iter().filter(|(expr, _)| is_bound(expr) && !is_ours(expr)) {
            match value {
                Value::Instance(_) | Value::Function { .. } => callees.push((expr.clone(), value)),
                Value::Map { entries, .. } => {
                    callees.extend(entries.iter().filter_map(|(key, member)| match (key, member) {
                        (Value::Text(name), Value::Function { .. })
                            if !self.scene.is_python() && !name.starts_with('_') =>
                        {
                            Some((expr.clone().member(name), member))
                        }
                        _ => None,
                    }))
                }
                Value::Spy { calls, .. } => {
                    let args = calls
                        .iter()
                        .enumerate()
                        .flat_map(|(call, args)| args.iter().enumerate().map(move |arg| (call, arg)));
                    let functions = args.filter(|(_, (_, arg))| matches!(arg, Value::Function { .. }));
                    callees
                        .extend(functions.map(|(call, (at, arg))| (spied_argument(self.scene, expr, call, at), arg)));
                }
                _ => {}
            }
        }
        let (expr, value) = self.rng.choice(callees)?;
        let mut builder = Builder::before(draft, at);
        let mut subject = draft.subject;
        match value {
            Value::Instance(instance) => {
                let names = std::iter::once(&instance.class.name).chain(&instance.bases);
                let class = self.class_of(&expr, draft, names)?;
                let methods =
                    class.methods.iter().filter(|method| method.is_public && method.kind != FunctionKind::Static);
                let method = self.rng.choice(methods.collect_vec())?;
                subject = self
                    .subjects
                    .iter()
                    .position(|subject| subject.function.name == method.name && subject.function.lines == method.lines);
                self.use_member(&mut builder, &expr, method)?;
            }
            Value::Function { arity } => {
                let unnamed = Param {
                    name: String::new(),
                    declared: Type::Unknown,
                    used_as: Type::Unknown,
                    default: None,
                    optional: false,
                    passing: Passing::Position,
                };
                let params = self.types.signature(&expr, &draft.steps).map(|signature| signature.params);
                let args = self.arguments(
                    &mut builder,
                    &params.unwrap_or_else(|| vec![Param { name: "value".into(), ..unnamed }; *arity]),
                    0,
                );
                builder.bind("result", Expr::Call(Box::new(expr), args));
            }
            _ => return None,
        }
        if at == draft.steps.len() {
            draft.subject = subject;
        }
        builder.insert(draft);
        Some(())
    }

    /// The class of a held object, by its name at run time or else by the draft's types.
    fn class_of<'n>(
        &self,
        object: &Expr,
        draft: &Draft,
        mut names: impl Iterator<Item = &'n String>,
    ) -> Option<std::sync::Arc<Class>> {
        names.find_map(|name| self.types.classes.get(name)).map(|(_, class)| class.clone()).or_else(|| {
            let Type::Instance(definition) = self.types.of_expr(object, &draft.steps) else { return None };
            self.scene.sources.class(&definition)
        })
    }

    fn assign_field(&mut self, draft: &mut Draft, held: &Held, at: usize) -> Option<()> {
        let (object, Value::Instance(instance)) = self.rng.choice(held)? else { return None };
        let class = self.class_of(object, draft, std::iter::once(&instance.class.name))?;
        let is_open = |property: &&precedent_corpus::source::Property| {
            property.is_public
                && !property.is_readonly
                && matches!(property.ty, Type::Bool | Type::Int | Type::Number | Type::Text)
        };
        let property = self.rng.choice(class.properties.iter().filter(is_open).collect_vec())?;
        let mut builder = Builder::before(draft, at);
        builder.guess(2);
        let value = self.value(
            &mut builder,
            &Want { name: property.name.clone(), ty: property.ty.clone(), ..Want::default() },
            1,
        );
        builder.steps.push(Step::Assign { target: object.clone().member(&property.name), value });
        builder.insert(draft);
        Some(())
    }

    /// Makes one of the calls again, at the end or right after it.
    fn repeat(&mut self, draft: &mut Draft, at: usize) -> Option<()> {
        let call = call_of(&draft.steps[at])?.clone();
        let is_last = at + 1 == draft.steps.len();
        let mut builder = Builder::before(draft, if is_last { at } else { self.rng.usize(at + 1..draft.steps.len()) });
        builder.bind("result", call);
        builder.insert(draft);
        Some(())
    }

    /// Repeats a call often enough to pass one of the code's thresholds.
    fn repeat_in_loop(&mut self, draft: &mut Draft, at: usize) -> Option<()> {
        let Expr::Int(threshold @ 3..MAX_REPEATS) = self.constant(ValueKind::Number)? else { return None };
        let mut call = call_of(&draft.steps[at]).filter(|call| !awaits(call))?.clone();
        let Expr::Call(_, args) = &mut call else { return None };
        let counter = Expr::verbatim("i");
        let first = args.iter_mut().find(|arg| matches!(arg.value, Expr::Int(_) | Expr::Text(_)))?;
        first.value = match (&first.value, self.scene.is_python()) {
            (Expr::Int(_), _) => counter,
            (_, true) => Expr::global("str").call([counter]),
            (_, false) => Expr::global("String").call([counter]),
        };
        let indent = self.scene.style.indent.as_deref().unwrap_or(&self.scene.plain.indent);
        let end = if self.scene.style.semicolons == Some(false) { "" } else { ";" };
        let template = if self.scene.is_python() {
            format!("for i in range(§):\n{indent}§")
        } else {
            format!("for (let i = 0; i < §; i++) {{\n{indent}§{end}\n}}")
        };
        let count = Expr::Int(threshold + self.rng.i64(-1..=1));
        draft.steps.insert(at, Step::Statement(code(&template, [count, call])));
        Some(())
    }

    /// Moves calls into a callback, so that they happen while the subject runs.
    fn nest(&mut self, draft: &mut Draft) -> Option<()> {
        let is_callback = |expr: &Expr, is_input| is_input && (expr.is_function() || super::is_spy(expr));
        let slot = self.rng.choice(slots::find(&draft.steps, &is_callback))?;
        let is_movable = |at: &usize| {
            let is_unused =
                draft.steps[*at].bound_name().is_none_or(|name| !draft.steps.iter().any(|step| step.uses(name)));
            *at != slot.step && is_unused && call_of(&draft.steps[*at]).is_some_and(|call| !awaits(call))
        };
        let from = self.rng.choice((0..draft.steps.len()).filter(is_movable).collect_vec())?;
        let call = call_of(&draft.steps[from])?.clone();
        let old = slot.get(&draft.steps);
        let callback = match old {
            _ if self.scene.is_python() => {
                Expr::Lambda { params: vec!["*args".into()], body: Box::new(call), is_async: false }
            }
            // It keeps what it did, such as throwing or calling its parameter.
            Expr::Lambda { params, body, is_async } if has_call(body) => {
                let mut block = block_function(self.scene, *is_async, [call, (**body).clone()]);
                if let Expr::Code { pieces, .. } = &mut block
                    && let precedent_corpus::case::Piece::Text(head) = &mut pieces[0]
                {
                    *head = head.replace("()", &format!("({})", params.join(", ")));
                }
                block
            }
            Expr::Code { .. } if old.children().iter().any(|part| matches!(part, Expr::New(..))) => {
                let error = Expr::global("Error").construct([Expr::text("boom")]);
                block_function(self.scene, false, [call, code("throw §", [error])])
            }
            _ => Expr::Lambda { params: Vec::new(), body: Box::new(call), is_async: false },
        };
        *slot.get_mut(&mut draft.steps) = callback;
        if from + 1 == draft.steps.len() || self.chance(70) {
            draft.steps.remove(from);
        }
        Some(())
    }
}

fn call_of(step: &Step) -> Option<&Expr> {
    match step {
        Step::Bind { value, .. } | Step::Do(value)
            if matches!(value, Expr::Call(..) | Expr::Await(_)) && !super::is_spy(value) =>
        {
            Some(value)
        }
        _ => None,
    }
}
