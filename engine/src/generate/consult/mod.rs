//! Asks a language model for cases that reach what the search missed. They then take the path of any other draft.

mod prompt;

use std::time::Instant;

use itertools::Itertools;
use precedent_corpus::case::Check;
use precedent_corpus::mine::{Example, Pattern, examples_in, words};
use precedent_corpus::syntax::Syntax;

use super::draft::{Draft, Look, Origin};
use super::observe::Trial;
use super::scene::Scene;
use super::search::Search;
use crate::llm::Client;
use crate::{Error, Progress, Result};

const MAX_CASES: usize = 40;

/// Trouble with the model is a warning, and leaves the search as it was.
pub fn consult(
    client: &Client,
    search: &mut Search,
    syntax: &Syntax,
    patterns: &[Vec<Pattern>],
    progress: &dyn Progress,
) -> Result<()> {
    let scene = search.scene;
    let missed = scene.site_ids(|site| site.is_counted() && !site.at_import);
    let missed =
        missed.into_iter().filter(|&site| scene.goals.is_open(site) && !search.archive.is_reached(site)).collect_vec();
    if missed.is_empty() {
        return Ok(());
    }
    let asked = Instant::now();
    let reply = client.ask(&prompt::about(scene, syntax, &missed, patterns));
    search.lab.postpone(asked.elapsed());
    match reply.and_then(|reply| drafts(search, &reply)) {
        Ok(drafts) => search.seed(drafts),
        Err(Error::Module(reason)) => {
            progress.warn(&format!("{}: the LLM added nothing, since {reason}", scene.module.path));
            Ok(())
        }
        Err(error) => Err(error),
    }
}

fn drafts(search: &Search, reply: &str) -> Result<Vec<Draft>> {
    let scene = search.scene;
    let suite = examples_in(scene.sources, &scene.module.path, code_of(reply));
    let of_example = |example: &Example| {
        let origin = Origin::Llm { title: Some(example.title.as_str().into()) };
        search.proposer.drafts_of(&example.case).into_iter().map(move |draft| Draft {
            origin: origin.clone(),
            model: None,
            ..draft
        })
    };
    let drafts = suite.iter().flat_map(|suite| &suite.examples).take(MAX_CASES).flat_map(of_example).collect_vec();
    if drafts.is_empty() {
        Err(Error::Module("its reply holds no test that calls the module".into()))
    } else {
        Ok(drafts)
    }
}

/// What stands in its fences, of which the last may be unclosed; or all of it, if it has none.
fn code_of(reply: &str) -> String {
    let lines = reply.lines().collect_vec();
    let parts = lines.split(|line| line.trim_start().starts_with("```")).collect_vec();
    let fenced = parts.iter().skip(usize::from(parts.len() > 1)).step_by(2);
    fenced.flat_map(|part| part.iter()).join("\n") + "\n"
}

/// The model's title for a test, if the code did all that the model expected of it.
pub fn title(scene: &Scene, trial: &Trial, function: &str) -> Option<String> {
    let Origin::Llm { title: Some(title) } = &trial.draft.origin else { return None };
    let came_true = |Look { actual, check }: &Look| {
        match check {
        Check::Throws { .. } => trial.error.is_some(),
        Check::Same(wanted) | Check::Equal(wanted) | Check::StrictEqual(wanted) => trial.facts.iter().any(|fact| {
            fact.actual == *actual
                && matches!(&fact.check, Check::Same(seen) | Check::Equal(seen) | Check::StrictEqual(seen) if seen == wanted)
        }),
        _ => false,
    }
    };
    if trial.draft.looks.is_empty() || !trial.draft.looks.iter().all(came_true) {
        return None;
    }
    if !scene.is_python() {
        return Some(title.split_whitespace().join(" "));
    }
    // A Python name gets "test" and the function's own from the renderer.
    let known = words(&format!("test {function}"));
    Some(title.split('_').skip_while(|word| known.iter().any(|it| it == word)).join(" "))
}
