//! Changes to the text of a test file.

use std::ops::Range;

use itertools::Itertools;
use precedent_corpus::syntax::Syntax;
use tree_sitter::Node;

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
