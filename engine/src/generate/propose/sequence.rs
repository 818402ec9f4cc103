//! Changes which calls a draft makes, and in what order.

use itertools::Itertools;
use precedent_corpus::case::{Expr, Step, ValueKind};
use precedent_corpus::source::Type;

use super::doubles::block_function;
use super::types::Want;
use super::{Access, Held, Proposer, slots};
use crate::generate::draft::{Builder, Draft, awaits, code, may_call};
use crate::runner::Value;

const MAX_REPEATS: i64 = 300;

impl Proposer<'_> {
    pub(super) fn change_sequence(&mut self, draft: &mut Draft, held: &Held) -> Option<()> {
        let (end, subject) = (draft.steps.len(), self.rng.choice(0..self.subjects.len()));
        let earlier = self.rng.usize(..end).max(self.rng.usize(..end));
        match self.rng.u32(..100) {
            0..26 => self.use_held(draft, held, end),
            26..42 => self.use_held(draft, held, earlier),
            42..52 => self.add_call(draft, subject?, end),
            52..57 => self.add_call(draft, subject?, earlier),
            57..59 => self.change_input_later(draft),
            59..62 => (earlier + 1 < end).then(|| drop(draft.steps.remove(earlier))),
            62..78 => self.repeat(draft, earlier),
            78..81 => self.repeat_in_loop(draft, earlier),
            81..87 => self.fire_event(draft).or_else(|| self.enclose(draft, earlier)),
            87..94 => self.fire_event(draft).or_else(|| self.nest(draft)),
            _ => self
                .fire_event(draft)
                .or_else(|| self.dispatch_event(draft))
                .or_else(|| self.assign_field(draft, held, earlier)),
        }
    }

    fn use_held(&mut self, draft: &mut Draft, held: &Held, at: usize) -> Option<()> {
        let callable = self.rng.choice(self.callables(draft, held, at))?;
        self.use_callable(draft, &callable, at)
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

    /// Changes an object after a call took it, which shows whether the code copied it or watches it.
    pub(super) fn change_input_later(&mut self, draft: &mut Draft) -> Option<()> {
        let mut objects = slots::find(&draft.steps, &|expr, is_input| {
            is_input && matches!(expr, Expr::Map(entries) if !entries.is_empty())
        });
        objects.retain(|slot| {
            slot.is_argument(&draft.steps) && !slot.is_deferred(&draft.steps) && slot.step + 1 < draft.steps.len()
        });
        let slot = self.rng.choice(objects)?;
        let (object, want) = (slot.get(&draft.steps).clone(), self.types.want(&draft.steps, &slot));
        let Expr::Map(entries) = &object else { return None };
        let (Expr::Text(key), old) = self.rng.choice(entries)? else { return None };
        let mut builder = Builder::before(draft, slot.step);
        let value = self.tweak(&mut builder, old, &self.types.want_of_member(&want, key), 1)?;
        let variable = match &draft.steps[slot.step] {
            Step::Bind { name, value: Expr::Map(_), .. } => Expr::var(name),
            _ => {
                let variable = builder.bind(&self.scene.spell(&want.name), object.clone());
                slot.get_mut(&mut draft.steps).clone_from(&variable);
                variable
            }
        };
        let target =
            if self.scene.is_python() { variable.clone().index(Expr::text(key)) } else { variable.clone().member(key) };
        draft.steps.insert(draft.steps.len() - 1, Step::Assign { target, value });
        builder.insert(draft);
        Some(())
    }

    /// Makes one of the calls again, often with one input changed.
    pub(super) fn repeat(&mut self, draft: &mut Draft, at: usize) -> Option<()> {
        let call = call_of(&draft.steps[at])?.clone();
        let is_last = at + 1 == draft.steps.len();
        let copy = if is_last { at } else { self.rng.usize(at + 1..draft.steps.len()) };
        let mut builder = Builder::before(draft, copy);
        builder.bind("result", call);
        builder.insert(draft);
        let mut inputs = slots::inputs(&draft.steps);
        inputs.retain(|slot| slot.step == copy);
        if let Some(slot) = self.rng.choice(inputs).filter(|_| self.chance(70)) {
            self.tweak_at(draft, &slot);
        }
        Some(())
    }

    /// Puts the calls from `at` on into the callback of a subject that takes one.
    fn enclose(&mut self, draft: &mut Draft, at: usize) -> Option<()> {
        let takes_callback = |subject: &&super::Subject| match (&subject.access, &subject.function.params[..]) {
            (Access::Call(_), [only]) => matches!(self.types.expand(&Want::of(only).ty), Type::Function { .. }),
            _ => false,
        };
        let subject = self.rng.choice(self.subjects.iter().filter(takes_callback).collect_vec())?;
        let (Access::Call(callee), false) = (&subject.access, self.scene.is_python()) else { return None };
        let end = if self.chance(50) { draft.steps.len() } else { at + 1 };
        let mut calls: Vec<_> =
            draft.steps.drain(at..end).map(|step| call_of(&step).cloned()).collect::<Option<_>>()?;
        let is_async = subject.function.is_async;
        if !is_async && calls.iter().any(awaits) {
            return None;
        }
        if self.chance(25) {
            calls.push(code("throw §", [Expr::global("Error").construct([Expr::text("boom")])]));
        }
        let call = callee.clone().call([block_function(self.scene, is_async, calls)]);
        let mut builder = Builder::before(draft, at);
        builder.bind("result", if is_async { call.awaited() } else { call });
        builder.insert(draft);
        Some(())
    }

    /// Fires an event that the module may listen for on the window or the document.
    pub(super) fn dispatch_event(&mut self, draft: &mut Draft) -> Option<()> {
        let calls = self.scene.module.callables().flat_map(|(_, function)| &function.calls);
        let targets = calls.filter_map(|call| call.strip_suffix(".addEventListener"));
        let target = self.rng.choice(targets.filter(|target| ["window", "document"].contains(target)).collect_vec())?;
        let is_name = |name: &Expr| matches!(name, Expr::Text(name) if name.len() > 2 && name.chars().all(|c| c.is_ascii_lowercase()));
        let event = Expr::global("Event").construct([self.constant(ValueKind::Text).filter(is_name)?]);
        draft.steps.push(Step::Do(Expr::global(target).member("dispatchEvent").call([event])));
        Some(())
    }

    /// Repeats a call often enough to pass one of the code's thresholds.
    pub(super) fn repeat_in_loop(&mut self, draft: &mut Draft, at: usize) -> Option<()> {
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
        let count = Expr::Int(threshold + self.rng.i64(-1..=2).min(1));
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
            Expr::Lambda { params, body, is_async } if may_call(body) => {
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
            if matches!(value, Expr::Call(..) | Expr::Await(_)) && !super::is_mocking(value) =>
        {
            Some(value)
        }
        _ => None,
    }
}
