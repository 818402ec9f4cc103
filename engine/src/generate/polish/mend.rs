//! Edits a file as its team would, to meet what a tool says of it.

use std::ops::Range;

use itertools::Itertools;
use precedent_corpus::syntax::Syntax;
use tree_sitter::Node;

use super::{Polished, python, typescript};
use crate::generate::scene::Scene;
use crate::runner::Problem;

/// What tsc and mypy say of a value that does not fit where it is passed.
const BAD_INPUT: &str = "TS2322 TS2345 TS2353 TS2554 TS2559 TS2561 TS2739 TS2740 TS2741 TS2769 \
    arg-type call-arg call-overload dict-item list-item typeddict-item";

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

impl Edit {
    pub fn insert(at: usize, text: impl Into<String>) -> Self {
        Self { range: at..at, text: text.into() }
    }

    pub fn replace(range: Range<usize>, text: impl Into<String>) -> Self {
        Self { range, text: text.into() }
    }

    /// A line of its own, above the one on which `node` begins.
    pub fn above(syntax: &Syntax, node: Node, line: &str) -> Self {
        let start = node.start_byte() - node.start_position().column;
        let rest = &syntax.text[start..];
        Self::insert(start, format!("{}{line}\n", &rest[..rest.len() - rest.trim_start().len()]))
    }
}

pub fn is_bad_input(problem: &Problem) -> bool {
    BAD_INPUT.split_whitespace().contains(problem.rule.as_str())
}

/// Tells whether it changed the text. An escape is the last resort, and only of the kind that the team uses.
pub fn mend(scene: &Scene, file: &mut Polished) -> bool {
    let parsed = (!file.problems.is_empty()).then(|| Syntax::parse(&scene.test_file, file.text.clone()));
    let Some(Ok(syntax)) = parsed else { return false };
    let found =
        file.problems.iter().filter_map(|(_, problem)| Some((problem, node_of(&syntax, problem)?))).collect_vec();
    let plain = if scene.is_python() { python::mend } else { typescript::mend };
    let mut edits = found.iter().filter_map(|(problem, node)| plain(&syntax, problem, *node)).flatten().collect_vec();
    if let Some(escape) = scene.style.escape.filter(|_| edits.is_empty()) {
        let bad = found.iter().filter(|(problem, _)| is_bad_input(problem));
        edits = match scene.is_python() {
            true => python::escapes(&syntax, bad),
            false => bad.filter_map(|(_, node)| typescript::escape(&syntax, escape, *node)).collect(),
        };
        file.has_escape |= !edits.is_empty();
    }
    let is_mended = !edits.is_empty();
    file.text = apply(&syntax.text, edits);
    is_mended
}

/// Of edits that overlap, the first holds.
pub fn apply(text: &str, edits: Vec<Edit>) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for edit in edits.into_iter().unique().sorted_by_key(|edit| (edit.range.start, edit.range.end)) {
        if edit.range.start >= copied {
            result.extend([&text[copied..edit.range.start], &edit.text]);
            copied = edit.range.end;
        }
    }
    result + &text[copied..]
}

/// The node itself, or the nearest one around it, of one of these kinds.
pub fn around<'t>(node: Node<'t>, kinds: &[&str]) -> Option<Node<'t>> {
    std::iter::successors(Some(node), Node::parent).find(|node| kinds.contains(&node.kind()))
}

fn node_of<'t>(syntax: &'t Syntax, problem: &Problem) -> Option<Node<'t>> {
    let offset = |(line, column): (usize, usize)| {
        let start: usize = syntax.text.split_inclusive('\n').take(line.checked_sub(1)?).map(str::len).sum();
        Some(start + syntax.text[start..].chars().take(column.checked_sub(1)?).map(char::len_utf8).sum::<usize>())
    };
    let start = offset(problem.start)?;
    syntax.root().named_descendant_for_byte_range(start, offset(problem.end)?.max(start + 1))
}
