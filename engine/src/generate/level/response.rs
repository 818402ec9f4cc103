//! What an end-to-end test looks at: what its user would see.

use precedent_corpus::case::{Check, Expr};

use super::{Entrance, entrance};
use crate::generate::draft::Draft;
use crate::generate::names::fixture;
use crate::generate::observe::{Fact, Facts, Role, Trial, members};
use crate::generate::scene::Scene;

/// Of a body that cannot be asserted whole, with the status.
const MAX_FACTS: usize = 7;

/// The status first, and last the output as text. Clients differ, so some of these may give nothing.
pub fn looks(scene: &Scene, draft: &Draft) -> Option<Vec<Expr>> {
    let result = Expr::var(draft.result()?);
    let of = |name: &str| result.clone().member(name);
    Some(match (entrance(scene, draft)?, scene.is_python()) {
        (Entrance::Request(_), true) => {
            let location = of("headers").index(Expr::text("location"));
            vec![of("status_code"), of("json"), of("json").call([]), location, of("text")]
        }
        (Entrance::Request(_), false) => vec![of("status"), of("body"), of("headers").member("location"), of("text")],
        (Entrance::Invocation, _) => vec![of("exit_code"), of("output")],
        (Entrance::Main, true) => vec![result, fixture("capsys").member("readouterr").call([]).member("out")],
        (Entrance::Main, false) => vec![result],
    })
}

/// Takes out what says nothing, or says it twice. `None` for a request that made the server fail.
pub fn narrow(scene: &Scene, draft: &Draft, facts: &mut Vec<Fact>) -> Option<()> {
    let Some(looks) = looks(scene, draft) else { return Some(()) };
    let is_request = matches!(entrance(scene, draft), Some(Entrance::Request(_)));
    let is_blank = |value: &Expr| match value {
        Expr::Map(entries) => entries.is_empty(),
        // A page breaks with each change to its looks.
        Expr::Text(text) => text.is_empty() || text.trim_start().starts_with('<'),
        value => matches!(value, Expr::Null | Expr::Undefined),
    };
    facts.retain(|fact| match (&fact.check, looks.contains(&fact.actual)) {
        _ if fact.role != Role::Result => true,
        (Check::Equal(value) | Check::Same(value), true) => !is_blank(value),
        (_, true) => matches!(fact.check, Check::Length(_)) && Some(&fact.actual) != looks.last(),
        (_, false) => looks.iter().any(|look| look.root() == fact.actual.root()),
    });
    if is_request && facts.iter().any(|fact| fact.actual.any(&|part| looks[1..looks.len() - 1].contains(part))) {
        facts.retain(|fact| Some(&fact.actual) != looks.last());
    }
    (!is_request || status(&looks, facts)? < 500).then_some(())
}

fn status(looks: &[Expr], facts: &[Fact]) -> Option<i64> {
    match facts.iter().find(|fact| fact.actual == looks[0])?.check.exprs()[..] {
        [Expr::Int(status)] => Some(*status),
        _ => None,
    }
}

/// These are asserted whether or not a mutant asks for them.
pub fn asserted(scene: &Scene, trial: &Trial) -> Facts {
    let is_seen = |fact: &Fact| fact.role == Role::Result && !matches!(fact.check, Check::Length(_));
    let seen = entrance(scene, &trial.draft).map_or(0, |_| trial.facts_where(is_seen));
    members(seen).take(MAX_FACTS).map(|at| 1 << at).sum()
}

/// The status of a request's response, and the reason that it gives for a refusal.
pub fn answer<'t>(scene: &Scene, trial: &'t Trial) -> Option<(i64, Option<&'t str>)> {
    let Entrance::Request(_) = entrance(scene, &trial.draft)? else { return None };
    let status = status(&looks(scene, &trial.draft)?, &trial.facts)?;
    let reason = |fact: &'t Fact| match fact.check.exprs()[..] {
        [Expr::Map(entries)] if fact.role == Role::Result => entries.iter().find_map(|(_, value)| value.as_text()),
        _ => None,
    };
    Some((status, trial.facts.iter().find_map(reason).filter(|_| status >= 400)))
}
