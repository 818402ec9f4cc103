//! Names a test's variables for what they hold.

use precedent_corpus::case::{Expr, Piece, Step};
use precedent_corpus::source::Type;

use crate::generate::draft::{is_reserved, rename};
use crate::generate::names::is_identifier;
use crate::generate::propose::{Types, is_spy, product, slots};
use crate::generate::scene::Scene;

/// Where an object has a name only so that its spies can be asserted, gives these the names.
pub fn name_spies(steps: &mut Vec<Step>) {
    for at in (0..steps.len()).rev() {
        let Step::Bind { name, value: Expr::Map(entries), reassigned: false } = steps[at].clone() else { continue };
        let mut unpacked = steps.clone();
        let mut spies = Vec::new();
        for (index, (key, spy)) in entries.iter().enumerate().filter(|(_, (_, value))| is_spy(value)) {
            let Some(key) =
                key.as_text().filter(|key| is_identifier(key) && !is_reserved(key) && !is_spelled(steps, key))
            else {
                continue;
            };
            let (path, before) = (Expr::var(&name).member(key), unpacked.clone());
            unpacked.iter_mut().for_each(|step| {
                step.rewrite(&mut |expr| {
                    if *expr == path {
                        *expr = Expr::var(key)
                    }
                })
            });
            if unpacked != before
                && let Step::Bind { value: Expr::Map(own), .. } = &mut unpacked[at]
            {
                own[index].1 = Expr::var(key);
                spies.push(Step::bind(key, spy.clone()));
            }
        }
        let uses = slots::find(&unpacked, &|expr, _| expr.as_var() == Some(&name));
        let is_passed = |slot: &slots::Slot| !slot.is_deferred(&unpacked) && slot.is_argument(&unpacked);
        if let [only] = &uses[..]
            && is_passed(only)
            && !spies.is_empty()
        {
            let value = unpacked[at].exprs()[0].clone();
            *only.get_mut(&mut unpacked) = value;
            unpacked.splice(at..=at, spies);
            *steps = unpacked;
        }
    }
}

/// Names the results of the set-up for what they hold.
pub fn name_results(scene: &Scene, types: &Types, steps: &mut [Step], action: Option<&str>) {
    for at in 0..steps.len() {
        let Step::Bind { name, value, .. } = &steps[at] else { continue };
        let callee = if let Expr::Call(callee, _) = value.unawaited() { &**callee } else { value };
        let has_calls =
            |step: &Step| step.exprs()[0].any(&|expr| matches!(expr, Expr::Call(callee, _) if callee.uses(name)));
        if !name.starts_with("result") || (action == Some(name) && !steps[at + 1..].iter().any(has_calls)) {
            continue;
        }
        let is_called = steps
            .iter()
            .flat_map(Step::exprs)
            .any(|expr| expr.any(&|expr| matches!(expr, Expr::Call(callee, _) if callee.as_var() == Some(name))));
        let uses = slots::find(steps, &|expr, is_input| is_input && expr.as_var() == Some(name));
        let by_function = match callee.last_name() {
            Some("subscribe") => Some("unsubscribe".into()),
            Some(factory) if factory.starts_with("from") => callee.root().last_name().map(String::from),
            function => function.filter(|_| callee.as_var().is_none()).map(product),
        };
        let by_type = if let Type::Instance(class) = types.of_expr(value, steps) { Some(class.name) } else { None };
        let by_use = uses.first().map(|slot| types.want(steps, slot).name);
        let generic: &[&str] = match (is_called, action == Some(name)) {
            (true, _) => &["wrap", "wrapped", "inner"],
            (false, true) => &[],
            (false, false) => &["instance", "other"],
        };
        let wanted =
            [by_type, by_use, by_function].into_iter().flatten().chain(generic.iter().copied().map(String::from));
        let is_free = |wanted: &String| {
            !is_spelled(steps, wanted) && !wanted.starts_with("result") && is_identifier(wanted) && !is_reserved(wanted)
        };
        if let Some(wanted) = wanted.map(|wanted| scene.spell(&wanted)).find(is_free) {
            rename(steps, &name.clone(), &wanted);
        }
    }
}

/// Whether the name stands anywhere in the steps, be it in the text of a function.
pub fn is_spelled(steps: &[Step], name: &str) -> bool {
    let spells = |expr: &Expr| match expr {
        Expr::Symbol(symbol) => symbol.name == name,
        Expr::Lambda { params, .. } => params.iter().any(|param| param == name),
        Expr::Code { pieces, .. } => {
            pieces.iter().any(|piece| matches!(piece, Piece::Text(text) if text.contains(name)))
        }
        _ => false,
    };
    steps.iter().any(|step| step.bound_name() == Some(name) || step.exprs().iter().any(|expr| expr.any(&spells)))
}

/// Closes the gaps that dropped variables left in `result`, `result2` and so on.
pub fn renumber(steps: &mut [Step]) {
    for at in 0..steps.len() {
        let Some(name) = steps[at].bound_name().map(String::from) else { continue };
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let number: usize = name[stem.len()..].parse().unwrap_or(0);
        let mut earlier = (1..number.min(20)).map(|n| if n == 1 { stem.to_owned() } else { format!("{stem}{n}") });
        if let Some(free) = earlier.find(|wanted| !is_spelled(steps, wanted) && !is_reserved(wanted)) {
            rename(steps, &name, &free);
        }
    }
}
