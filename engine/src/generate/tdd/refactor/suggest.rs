//! Suggestions, each with the measurement that it rests on.

use std::ops::Range;

use indexmap::IndexMap;
use itertools::Itertools;
use precedent_corpus::syntax::{Syntax, line_of, walk};
use serde::Serialize;
use tree_sitter::Node;

use crate::Result;
use crate::generate::desk::Desk;
use crate::generate::tdd::body::FAKE_MARK;
use crate::instrument::instrument;
use crate::measure::{self, Measure, measure};
use crate::runner::Surroundings;

const MAX_COMPLEXITY: u32 = 8;
/// Shorter code is no clearer for having a name.
const MIN_REPEATED_TOKENS: usize = 9;

/// An improvement that a person could make.
#[derive(Debug, Clone, Serialize)]
pub struct Suggestion {
    /// `complexity`, `duplication`, `fake` or `survivor`.
    pub kind: &'static str,
    pub lines: Vec<u32>,
    pub message: String,
}

/// Mutants say something only of tests that pass.
pub fn suggestions(desk: &Desk, with_mutants: bool) -> Result<Vec<Suggestion>> {
    let mut found = duplicates(&desk.syntax);
    let methods = desk.module.classes.iter().flat_map(|class| class.constructor.iter().chain(&class.methods));
    for function in desk.module.functions.iter().chain(methods).filter(|it| it.complexity > MAX_COMPLEXITY) {
        let message = format!("{} has a cyclomatic complexity of {}; split it", function.name, function.complexity);
        found.push(Suggestion { kind: "complexity", lines: vec![*function.lines.start()], message });
    }
    for (line, _) in (1..).zip(desk.syntax.text.lines()).filter(|(_, text)| text.contains(FAKE_MARK)) {
        found.push(Suggestion {
            kind: "fake",
            lines: vec![line],
            message: "replace this table with the real logic".into(),
        });
    }
    if with_mutants {
        let (runner, module, instrumented) = (&desk.kit.runner, desk.path(), &instrument(&desk.syntax));
        let test_files = &desk.own.iter().map(|own| (own.path.as_path(), own.text.as_str())).collect_vec();
        let surroundings = &Surroundings::default();
        let measured = measure(&Measure { runner, module, instrumented, test_files, surroundings, with_mutants })?;
        let tried =
            (0..).zip(&instrumented.sites).filter(|(id, site)| !site.at_import && !measured.untried.contains(id));
        for survivor in measure::mutants(&tried.collect_vec(), |id| measured.killed.contains(&id)).1 {
            let message =
                format!("no test fails if `{}` becomes `{}`; add an example", survivor.original, survivor.replacement);
            found.push(Suggestion { kind: "survivor", lines: vec![survivor.line], message });
        }
    }
    found.sort_by_key(|suggestion| suggestion.lines[0]);
    Ok(found)
}

/// The largest statements and expressions that occur more than once, token for token.
fn duplicates(syntax: &Syntax) -> Vec<Suggestion> {
    let (mut tokens, mut nodes) = (Vec::new(), Vec::new());
    walk(syntax.root(), |node| {
        let is_token = node.child_count() == 0 || node.kind() == "string";
        tokens.extend((is_token && !node.is_extra()).then_some(node));
        nodes.extend(
            ["statement", "expression", "operator", "call", "block"]
                .iter()
                .any(|kind| node.kind().ends_with(kind))
                .then_some(node),
        );
        !is_token
    });
    let mut alike: IndexMap<Vec<&str>, Vec<Node>> = IndexMap::new();
    for node in nodes {
        let position = |byte: usize| tokens.partition_point(|token| token.start_byte() < byte);
        let own = &tokens[position(node.start_byte())..position(node.end_byte())];
        if own.len() >= MIN_REPEATED_TOKENS {
            alike.entry(own.iter().map(|token| syntax.text_of(*token)).collect()).or_default().push(node);
        }
    }
    let (mut found, mut covered) = (Vec::new(), Vec::<Range<usize>>::new());
    for (tokens, mut places) in alike.into_iter().sorted_by_key(|(tokens, _)| std::cmp::Reverse(tokens.len())) {
        places.dedup_by_key(|node| node.start_byte());
        if places.len() > 1 && !places.iter().all(|node| covered.iter().any(|range| range.contains(&node.start_byte())))
        {
            covered.extend(places.iter().map(Node::byte_range));
            let opening: String = syntax.text_of(places[0]).lines().take(1).flat_map(str::chars).take(60).collect();
            let message =
                format!("`{opening}` ({} tokens) is written {} times; give it a name", tokens.len(), places.len());
            found.push(Suggestion {
                kind: "duplication",
                lines: places.into_iter().map(line_of).dedup().collect(),
                message,
            });
        }
    }
    found
}
