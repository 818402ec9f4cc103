//! Fills a retrieved pattern's holes for one subject.

use std::collections::HashMap;

use itertools::Itertools;
use precedent_corpus::case::{Expr, Hole, Step, ValueKind};
use precedent_corpus::mine::{Pattern, starter};
use precedent_corpus::source::{Function, FunctionKind, Passing, Type};

use super::replay::split;
use super::{Access, Proposer, slots};
use crate::generate::draft::{Builder, Draft, Origin};

impl<'a> Proposer<'a> {
    /// `None` where the pattern's shape does not suit the subject.
    pub fn fill(&mut self, pattern: &Pattern, rank: usize, index: usize) -> Option<Draft> {
        let subject = &self.subjects[index];
        let mut draft = cut(&pattern.skeleton.steps)?;
        let last_method = methods(draft.steps.last()?).first().copied();
        let (callee, is_class) = match (&subject.access, last_method) {
            (Access::Call(_), _) if self.is_component(&subject.function) => return None,
            (Access::Call(callee), None) => (callee.clone(), false),
            (Access::Construct(class), None) => (class.clone(), true),
            (Access::Instance(class), Some(_)) if is_plain_method(&subject.function) => {
                (self.scene.symbol(class)?, true)
            }
            _ => return None,
        };
        if pattern.description.is_class != is_class
            || (draft.steps.iter().flat_map(Step::exprs).any(crate::generate::draft::awaits) && !self.scene.can_await())
        {
            return None;
        }
        let others = subject
            .class
            .iter()
            .flat_map(|class| &class.methods)
            .filter(|method| is_plain_method(method))
            .collect_vec();
        let mut chosen: HashMap<u8, &Function> =
            last_method.map(|last| (last, &subject.function)).into_iter().collect();
        for number in draft.steps.iter().flat_map(methods).unique().collect_vec() {
            if let std::collections::hash_map::Entry::Vacant(vacant) = chosen.entry(number) {
                vacant.insert(self.rng.choice(&others)?);
            }
        }
        let constructor = subject.class.as_ref().and_then(|class| class.constructor.as_ref());
        let of_subject = if is_class { constructor } else { Some(&subject.function) };
        let mut spare = 128..=u8::MAX;
        let mut name_callees = |expr: &mut Expr| {
            let (Expr::Call(called, args) | Expr::New(called, args)) = expr else { return };
            let (name, function) = match &**called {
                Expr::Hole(Hole::Subject) => (callee.clone(), of_subject),
                Expr::Hole(Hole::Method(object, number)) => match chosen.get(number) {
                    Some(method) => ((**object).clone().member(&method.name), Some(*method)),
                    None => return,
                },
                _ => return,
            };
            **called = name;
            fit_arity(args, function.map_or(&[], |function| &function.params), &mut spare);
        };
        draft.steps.iter_mut().for_each(|step| step.rewrite(&mut name_callees));
        draft.looks.iter_mut().for_each(|look| look.actual.rewrite(&mut name_callees));
        draft.prune();
        self.fill_inputs(&mut draft, pattern)?;
        self.name_variables(
            &mut draft,
            &subject.class.as_ref().map_or_else(String::new, |class| class.name.clone()),
            &callee,
        );
        let is_starter = pattern.places.iter().all(|place| starter().iter().any(|suite| suite.path == place.file));
        draft.origin = Origin::Pattern { id: pattern.id.as_str().into(), rank, is_starter };
        draft.subject = Some(index);
        let has_hole = |expr: &Expr| expr.any(&|expr| matches!(expr, Expr::Hole(_)));
        (draft.is_well_formed() && !draft.steps.iter().flat_map(Step::exprs).any(has_hole)).then_some(draft)
    }

    fn fill_inputs(&mut self, draft: &mut Draft, pattern: &Pattern) -> Option<()> {
        let open = |steps: &[Step]| {
            slots::find(steps, &|expr, _| matches!(expr, Expr::Hole(Hole::Input(..)))).into_iter().next()
        };
        while let Some(slot) = open(&draft.steps) {
            let hole = slot.get(&draft.steps).clone();
            let Expr::Hole(Hole::Input(number, kind)) = hole else { return None };
            let mut want = self.types.want(&draft.steps, &slot);
            let mut builder = Builder::before(draft, slot.step);
            let pool = pattern.pools.get(usize::from(number)).map_or(&[][..], Vec::as_slice);
            // A value of the pattern's own says little about a parameter whose type is unknown.
            let is_telling =
                want.name.is_empty() || (want.ty != Type::Unknown && (kind == ValueKind::Recipe || self.chance(30)));
            let own = self
                .rng
                .choice(pool)
                .filter(|recipe| is_telling && super::pools::is_brief(recipe) && self.recipe_fits(recipe, &want));
            let value = match own {
                Some(recipe) => {
                    builder.guess(0);
                    builder.adopt(recipe)
                }
                None if want.name.is_empty() && kind == ValueKind::Recipe && number < 128 => return None,
                None => {
                    want.usage = if want.ty == Type::Unknown && kind == ValueKind::Text && self.chance(50) {
                        Type::Text
                    } else {
                        want.usage
                    };
                    self.argument(&mut builder, &want, slot.depth())
                }
            };
            let mut put = |expr: &mut Expr| {
                if *expr == hole {
                    expr.clone_from(&value);
                }
            };
            draft.steps.iter_mut().for_each(|step| step.rewrite(&mut put));
            for look in &mut draft.looks {
                std::iter::once(&mut look.actual).chain(look.check.exprs_mut()).for_each(|expr| expr.rewrite(&mut put));
            }
            builder.insert(draft);
        }
        Some(())
    }

    /// The skeleton's variables are named for the code that its first example tested.
    fn name_variables(&self, draft: &mut Draft, class: &str, callee: &Expr) {
        for at in 0..draft.steps.len() {
            let Step::Bind { name, value, .. } = &draft.steps[at] else { continue };
            let wanted = match value {
                Expr::Call(called, _) | Expr::New(called, _) if **called == *callee && !class.is_empty() => {
                    class.into()
                }
                _ if at + 1 == draft.steps.len() => "result".into(),
                _ => slots::find(&draft.steps, &|expr, is_input| is_input && *expr == Expr::var(name))
                    .first()
                    .map(|slot| self.types.want(&draft.steps, slot).name)
                    .unwrap_or_default(),
            };
            let (name, wanted) = (name.clone(), self.scene.spell(&wanted));
            if !wanted.is_empty() && wanted != name {
                let free = Builder::before(draft, 0).free_name(&wanted);
                draft.rename(&name, &free);
            }
        }
    }
}

/// The skeleton up to its last use of the subject or a method, and what it then looks at.
fn cut(steps: &[Step]) -> Option<Draft> {
    let is_action = |expr: &Expr| matches!(expr, Expr::Call(callee, _) | Expr::New(callee, _) if matches!(**callee, Expr::Hole(Hole::Subject | Hole::Method(..))));
    let acts = |step: &Step| match step {
        Step::Expect { actual, .. } => actual.any(&is_action),
        step => step.exprs().iter().any(|expr| expr.any(&is_action)),
    };
    // Assertions in a row on calls of the subject are rows of one shape, so the first stands for all.
    let first_check = steps.iter().position(|step| matches!(step, Step::Expect { .. })).unwrap_or(steps.len() - 1);
    let at = steps[..=first_check].iter().rposition(acts)?;
    let mut draft = split(steps, at, &is_action)?;
    draft.looks.retain(|look| !look.actual.any(&is_action));
    Some(draft)
}

/// The numbers of the method holes in a step, outermost first.
fn methods(step: &Step) -> Vec<u8> {
    let mut found = Vec::new();
    step.walk(&mut |expr| {
        if let Expr::Hole(Hole::Method(_, number)) = expr {
            found.push(*number);
        }
    });
    found
}

fn is_plain_method(function: &Function) -> bool {
    function.is_public && function.kind == FunctionKind::Method && !function.name.starts_with(['_', '['])
}

/// Drops the arguments that the callee does not take, and adds holes for those that it needs.
fn fit_arity(
    args: &mut Vec<precedent_corpus::case::Arg>,
    params: &[precedent_corpus::source::Param],
    spare: &mut impl Iterator<Item = u8>,
) {
    args.iter_mut().for_each(|arg| arg.keyword = None);
    let positional = params
        .iter()
        .take_while(|param| matches!(param.passing, Passing::Position | Passing::PositionOrKeyword))
        .count();
    if params.iter().all(|param| param.passing != Passing::Rest) {
        args.truncate(positional);
    }
    for (at, param) in params.iter().enumerate().filter(|(_, param)| !param.optional) {
        let keyword = (param.passing == Passing::Keyword).then(|| param.name.clone());
        if keyword.is_some() || (at < positional && at >= args.len()) {
            let hole = spare.next().map_or(Expr::Null, |number| Expr::Hole(Hole::Input(number, ValueKind::Recipe)));
            args.push(precedent_corpus::case::Arg { keyword, value: hole });
        }
    }
}
