//! Adds finished tests to a file that exists. It only inserts, so every byte of that file stays.

mod imports;
mod merge;
mod names;
#[cfg(test)]
mod tests;

use precedent_corpus::case::Expr;
use precedent_corpus::mine::generated_parts;
use precedent_corpus::syntax::Syntax;

use self::merge::{Manner, merge};
use super::OwnFile;
use super::amend::{Ground, describe};
use crate::generate::gate::{gate, is_at};
use crate::generate::names::module_name;
use crate::generate::polish::Polisher;
use crate::generate::propose::Types;
use crate::generate::render::{self, Test};
use crate::generate::scene::Scene;
use crate::runner::{Shadow, Surroundings};
use crate::{Error, Result};

const RUNS: usize = 3;

/// Gates the tests alone and then in `host`, and takes out those that fail. Gives the whole text.
pub fn append(
    scene: &Scene,
    types: &Types,
    shadow: &Shadow,
    surroundings: &Surroundings,
    polisher: &mut Polisher,
    tests: &mut Vec<Test>,
    host: &OwnFile,
) -> Result<Option<String>> {
    let refusal = |reason: String| {
        Error::Gate(format!("in {}, {reason}; without `--append` they go in a file of their own", host.path))
    };
    let mut reason = String::new();
    for _ in 0..RUNS {
        let Some(alone) = gate(scene, types, shadow, surroundings, polisher, tests)? else { return Ok(None) };
        let merged = joined(scene, host, &alone).map_err(refusal)?;
        let text = polisher.revise(&host.text, merged, &|text| only_inserts(&host.text, text))?;
        let failed = Ground { scene, shadow, surroundings }.new_failures(&text, Some(&host.text))?;
        let Some(first) = failed.first() else { return Ok(Some(text)) };
        reason = describe(first);
        // The file's own mocks and hooks apply to the new tests too.
        let has_failed = |path: &[String]| {
            failed.iter().any(|test| is_at(&test.path[test.path.len().saturating_sub(1)..], &path[path.len() - 1..]))
        };
        let (count, mut paths) = (tests.len(), render::file(scene, types, tests).paths.into_iter());
        tests.retain(|_| paths.next().is_some_and(|path| !has_failed(&path)));
        if tests.is_empty() || tests.len() == count {
            break;
        }
    }
    Err(refusal(reason))
}

/// The host's text with the tests of another file, or the reason why they cannot join.
pub fn joined(scene: &Scene, host: &OwnFile, new: &str) -> Result<String, String> {
    let printer = render::printer(scene, 0);
    let manner = Manner {
        group_word: render::group_word(scene),
        title: &printer.expr(&Expr::text(module_name(&scene.module.path))),
        indent: &printer.indent,
        end: if printer.semicolons { ";" } else { "" },
        is_marked: host.theirs().is_some() && !generated_parts(new).is_empty(),
    };
    merge(scene.sources, &host.path, &host.text, new, &manner)
}

/// The new part of a team's file does not count, since any text is scattered through a long enough one.
fn only_inserts(before: &str, after: &str) -> bool {
    let new = generated_parts(after).pop().filter(|part| part.start > 0).unwrap_or_default();
    let mut rest = after[..new.start].bytes().chain(after[new.end..].bytes());
    before.bytes().all(|byte| rest.any(|other| other == byte))
}

fn parse(path: &camino::Utf8Path, text: String) -> Result<Syntax, String> {
    Syntax::parse_sound(path, text).map_err(|error| error.to_string())
}
