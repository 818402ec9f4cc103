//! Insertions and replacements on a text. They copy no part of it, so the result grows in step with the original.

use std::ops::Range;

/// Where edits meet at one offset, what ends there comes before what begins there.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Close(std::cmp::Reverse<usize>),
    Open(usize),
    Replace,
}

/// Of two wrappings that share an end, the earlier is the outer: make them from the root down.
#[derive(Default)]
pub struct Edits(Vec<(Range<usize>, Turn, String)>);

impl Edits {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Adds text in front of what begins at `offset`.
    pub fn open(&mut self, offset: usize, text: impl Into<String>) {
        self.0.push((offset..offset, Turn::Open(self.0.len()), text.into()));
    }

    /// Adds text behind what ends at `offset`.
    pub fn close(&mut self, offset: usize, text: impl Into<String>) {
        self.0.push((offset..offset, Turn::Close(std::cmp::Reverse(self.0.len())), text.into()));
    }

    /// The line breaks in the range stay.
    pub fn replace(&mut self, source: &str, range: Range<usize>, text: &str) {
        let breaks = "\n".repeat(source[range.clone()].matches('\n').count());
        self.0.push((range, Turn::Replace, format!("{text}{breaks}")));
    }

    /// Every offset stays.
    pub fn blank(&mut self, source: &str, range: Range<usize>) {
        let blanks = source[range.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
        self.0.push((range, Turn::Replace, blanks));
    }

    pub fn join_lines(&mut self, line_break: Range<usize>, separator: &str) {
        self.0.push((line_break, Turn::Replace, separator.into()));
    }

    pub fn apply(mut self, source: &str) -> String {
        self.0.sort_by(|a, b| (a.0.start, &a.1).cmp(&(b.0.start, &b.1)));
        let mut result = String::with_capacity(source.len() * 2);
        let mut copied = 0;
        for (range, _, text) in &self.0 {
            append(&mut result, &source[copied..range.start.max(copied)]);
            append(&mut result, text);
            copied = range.end.max(copied);
        }
        append(&mut result, &source[copied..]);
        result
    }
}

/// Keeps two words apart, as when the operand of `return"a"` is wrapped.
fn append(result: &mut String, text: &str) {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_' || letter == '$';
    if result.ends_with(is_word) && text.starts_with(is_word) {
        result.push(' ');
    }
    result.push_str(text);
}
