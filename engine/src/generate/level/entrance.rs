//! Recognises the drafts that come in as a user does: by a request, or by a command line.

use itertools::Itertools;
use precedent_corpus::case::{Expr, SeqKind, Step};
use precedent_corpus::text::is_among;

use crate::TestType;
use crate::generate::draft::{Builder, Draft};
use crate::generate::propose::silence;
use crate::generate::scene::Scene;

pub const VERBS: &str = "get post put patch delete";

pub enum Entrance {
    /// `POST /orders/:id`
    Request(String),
    /// Through the runner of Click or Typer.
    Invocation,
    /// A call of `main` with a list of arguments.
    Main,
}

/// `None` in a run of another type.
pub fn entrance(scene: &Scene, draft: &Draft) -> Option<Entrance> {
    let action = draft.steps.last().filter(|_| scene.settings.test_type == TestType::E2e)?.exprs()[0];
    let is_words = |expr: &Expr| {
        let list = expr.as_var().and_then(|name| draft.value_of(name)).unwrap_or(expr);
        matches!(list, Expr::Seq(SeqKind::List, items) if items.iter().all(|it| it.as_text().is_some() || !it.is_literal()))
    };
    // supertest's requests go on in a chain of calls.
    let mut chain = std::iter::successors(Some(action.unawaited()), |expr| expr.children().first().copied());
    let request = chain.find_map(|expr| {
        let Expr::Call(callee, args) = expr else { return None };
        let verb = callee.last_name().filter(|name| is_among(VERBS, name) && matches!(**callee, Expr::Member(..)))?;
        Some(Entrance::Request(format!("{} {}", verb.to_uppercase(), route(scene, &args.first()?.value)?)))
    });
    request.or_else(|| {
        let Expr::Call(callee, args) = action.unawaited() else { return None };
        match callee.last_name()? {
            "invoke" if scene.is_python() && args.get(1).is_some_and(|it| is_words(&it.value)) => {
                Some(Entrance::Invocation)
            }
            "main" | "cli" if args.first().is_some_and(|it| is_words(&it.value)) => Some(Entrance::Main),
            _ => None,
        }
    })
}

/// A path without its query, and with `:id` for each part that is a number or is worked out.
fn route(scene: &Scene, path: &Expr) -> Option<String> {
    let text = path.as_text().map_or_else(|| scene.plain.expr(path), String::from);
    let text = text.trim_start_matches('f').trim_matches(['`', '"', '\'']).split('?').next()?;
    let is_id = |part: &str| part.contains('{') || part.starts_with(|first: char| first.is_ascii_digit());
    text.starts_with('/').then(|| text.split('/').map(|part| if is_id(part) { ":id" } else { part }).join("/"))
}

/// The draft as an end-to-end test needs it, if it can be one.
pub fn prepared(scene: &Scene, mut draft: Draft) -> Option<Draft> {
    let entrance = entrance(scene, &draft)?;
    // What the team expected of its own request is no part of ours.
    let mut unexpecting = |expr: &mut Expr| {
        if let Expr::Call(callee, _) = expr
            && let Expr::Member(request, name) = &**callee
            && name == "expect"
        {
            *expr = (**request).clone();
        }
    };
    draft.steps.iter_mut().for_each(|step| step.rewrite(&mut unexpecting));
    draft.looks.clear();
    match entrance {
        Entrance::Main if !scene.is_python() => drop(draft.steps.splice(0..0, silence(scene, &draft, "log"))),
        Entrance::Request(_) if draft.result().is_none_or(|name| name.starts_with("result")) => {
            let name = Builder::before(&draft, 0).free_name("response");
            let action = draft.steps.last_mut()?;
            let request = action.exprs()[0].clone();
            *action = Step::bind(name, request);
        }
        _ => {}
    }
    Some(draft)
}
