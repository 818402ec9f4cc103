//! Varies a draft that reached interesting code.

use precedent_corpus::case::{Arg, Expr, ValueKind};
use precedent_corpus::source::{Param, Passing, Type};

use super::slots::{self, Slot};
use super::types::{Want, fields};
use super::{Held, Proposer};
use crate::generate::draft::{Builder, Draft, Typing};

const MAX_STEPS: usize = 14;
const ATTEMPTS: usize = 12;

impl Proposer<'_> {
    /// `waits` says that the draft read the clock or left a timer running.
    pub fn vary(&mut self, parent: &Draft, held: &Held, waits: bool) -> Option<Draft> {
        let mut draft = parent.child();
        let mut changes = 1 + usize::from(self.chance(35)) + usize::from(self.chance(10));
        for _ in 0..ATTEMPTS {
            let mut changed = draft.clone();
            if self.change(&mut changed, held, waits).is_none() {
                continue;
            }
            changed.prune();
            if changed.is_well_formed() && changed.steps.len() <= MAX_STEPS.max(parent.steps.len()) {
                draft = changed;
                changes -= 1;
            }
            if changes == 0 {
                break;
            }
        }
        self.settle_subject(&mut draft);
        (draft.steps != parent.steps).then_some(draft)
    }

    fn change(&mut self, draft: &mut Draft, held: &Held, waits: bool) -> Option<()> {
        match self.rng.u32(..100) {
            0..24 => return self.replace_input(draft),
            24..52 => return self.tweak_input(draft),
            52..60 => return self.change_arguments(draft),
            60..63 => return self.copy_input(draft),
            63..65 => return self.misuse(draft),
            65..67 if self.chance(50) && self.vary_machine(draft).is_some() => Some(()),
            65..67 => return self.vary_variable(draft),
            67..70 if waits => self.drive_timers(draft),
            67..70 => self.add_file(draft),
            _ => self.change_sequence(draft, held),
        }?;
        draft.leave_pattern();
        Some(())
    }

    fn pick(&mut self, draft: &Draft, wanted: impl Fn(&Expr) -> bool) -> Option<(Slot, Want)> {
        let mut found = slots::find(&draft.steps, &|expr, is_input| is_input && wanted(expr));
        if self.chance(30) && found.iter().any(|slot| slot.step + 1 == draft.steps.len()) {
            found.retain(|slot| slot.step + 1 == draft.steps.len());
        }
        let slot = self.rng.choice(found)?;
        let want = self.types.want(&draft.steps, &slot);
        Some((slot, want))
    }

    fn replace_input(&mut self, draft: &mut Draft) -> Option<()> {
        let (slot, mut want) = self.pick(draft, |_| true)?;
        let old = slot.get(&draft.steps);
        // With no type to go by, what stands there now is the best guide. TypeScript may have inferred a type from it.
        let may_be_inferred = self.scene.is_typescript() && draft.steps.len() > 1 && old.is_literal();
        let may_change_kind = !want.name.is_empty() && !may_be_inferred;
        if want.ty == Type::Unknown && !(may_change_kind && self.chance(35)) {
            want.ty = match old.kind() {
                ValueKind::Text => Type::Text,
                ValueKind::Number => Type::Int,
                ValueKind::Boolean => Type::Bool,
                ValueKind::Function => Type::Function { params: Vec::new(), returns: Box::default() },
                _ if slots::is_date(old) => Type::External("Date".into()),
                _ if want.name.is_empty() => return None,
                _ => Type::Unknown,
            };
        }
        let mut builder = Builder::before(draft, slot.step);
        let is_argument =
            slot.depth() == 0 && !matches!(&draft.steps[slot.step].exprs()[..], [value] if std::ptr::eq(*value, old));
        let value = if is_argument {
            self.argument(&mut builder, &want, 0)
        } else {
            self.value(&mut builder, &want, slot.depth())
        };
        builder.strain += u32::from(!want.is_declared && value.kind() != old.kind());
        *slot.get_mut(&mut draft.steps) = value;
        builder.insert(draft);
        Some(())
    }

    fn tweak_input(&mut self, draft: &mut Draft) -> Option<()> {
        let is_data =
            |expr: &Expr| !matches!(expr.kind(), ValueKind::Recipe | ValueKind::Function | ValueKind::Nothing);
        let (slot, _) = self.pick(draft, is_data)?;
        self.tweak_at(draft, &slot)
    }

    pub(super) fn tweak_at(&mut self, draft: &mut Draft, slot: &Slot) -> Option<()> {
        let want = self.types.want(&draft.steps, slot);
        let mut builder = Builder::before(draft, slot.step);
        *slot.get_mut(&mut draft.steps) = self.tweak(&mut builder, slot.get(&draft.steps), &want, slot.depth())?;
        builder.insert(draft);
        Some(())
    }

    /// Makes two inputs equal, or nearly so.
    fn copy_input(&mut self, draft: &mut Draft) -> Option<()> {
        let (to, want) = self.pick(draft, |_| true)?;
        let (from, _) = self.pick(draft, |expr| !matches!(expr, Expr::Null | Expr::Undefined))?;
        let mut value = from.get(&draft.steps).clone();
        let is_alike =
            value.kind() == to.get(&draft.steps).kind() || (want.ty == Type::Unknown && !want.name.is_empty());
        if !is_alike || !self.types.fits(&value, &want.ty) {
            return None;
        }
        let mut builder = Builder::before(draft, to.step);
        if self.chance(35) {
            value = self.tweak(&mut builder, &value, &want, to.depth())?;
        }
        *to.get_mut(&mut draft.steps) = value;
        builder.insert(draft);
        Some(())
    }

    /// Passes a value of the wrong kind, which checks on the input may refuse.
    fn misuse(&mut self, draft: &mut Draft) -> Option<()> {
        let (slot, want) = self.pick(draft, |_| true).filter(|(_, want)| !want.name.is_empty())?;
        if want.is_declared && self.scene.is_typescript() {
            return None;
        }
        *slot.get_mut(&mut draft.steps) = self.misfit();
        draft.typing = draft.typing.max(if want.is_declared { Typing::Wrong } else { Typing::Guessed });
        draft.strain += 1;
        Some(())
    }

    /// Adds an optional argument to one of the calls, or leaves one out.
    fn change_arguments(&mut self, draft: &mut Draft) -> Option<()> {
        let calls = slots::find(&draft.steps, &|expr, _| matches!(expr, Expr::Call(..) | Expr::New(..)));
        let slot = self.rng.choice(calls)?;
        let (Expr::Call(callee, args) | Expr::New(callee, args)) = slot.get(&draft.steps) else { return None };
        let (params, mut changed) = (self.types.signature(callee, &draft.steps)?.params, args.clone());
        if self.chance(75) {
            let (keyword, want) = self.rng.choice(open_parameters(&params, args))?;
            self.add_argument(draft, &slot, keyword, &want);
            return Some(());
        }
        let last = changed.pop()?;
        let param =
            last.keyword.map_or(params.get(changed.len()), |name| params.iter().find(|param| param.name == name));
        let is_required = param.is_some_and(|param| !param.optional && param.passing != Passing::Rest);
        if is_required && (self.scene.is_python() || self.scene.is_typescript()) {
            return None;
        }
        if let Expr::Call(_, args) | Expr::New(_, args) = slot.get_mut(&mut draft.steps) {
            *args = changed;
        }
        Some(())
    }

    pub(super) fn add_argument(&mut self, draft: &mut Draft, call: &Slot, keyword: Option<String>, want: &Want) {
        let mut builder = Builder::before(draft, call.step);
        let value = self.argument(&mut builder, want, 0);
        if let Expr::Call(_, args) | Expr::New(_, args) = call.get_mut(&mut draft.steps) {
            let at =
                if keyword.is_some() { args.len() } else { args.iter().filter(|arg| arg.keyword.is_none()).count() };
            args.insert(at, Arg { keyword, value });
        }
        builder.insert(draft);
    }
}

/// The parameters that could take one more argument, with the keyword that it needs.
pub fn open_parameters(params: &[Param], args: &[Arg]) -> Vec<(Option<String>, Want)> {
    let positional = args.iter().filter(|arg| arg.keyword.is_none()).count();
    let mut open = Vec::new();
    for (at, param) in params.iter().enumerate() {
        let want = Want::of(param);
        match param.passing {
            Passing::Position if at == positional => open.push((None, want)),
            Passing::Rest if at <= positional => open.push((None, want)),
            Passing::PositionOrKeyword if at >= positional => open.push((Some(param.name.clone()), want)),
            Passing::Keyword => open.push((Some(param.name.clone()), want)),
            Passing::KeywordRest => {
                open.extend(
                    fields(&param.used_as)
                        .iter()
                        .map(|field| (Some(field.name.clone()), want.part(&field.name, &field.ty))),
                );
            }
            _ => {}
        }
    }
    open.retain(|(keyword, _)| keyword.is_none() || args.iter().all(|arg| arg.keyword != *keyword));
    open
}
