//! Prints expressions and steps as source text.

use super::{Expr, Step};
use crate::Language;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Printer {
    pub language: Language,
    /// Keep TypeScript's type-only syntax.
    pub types: bool,
    pub quote: char,
    pub semicolons: bool,
    pub indent: String,
    /// Lists, objects and arguments that would pass this column take a line an item.
    pub width: usize,
}

impl Printer {
    /// The language's most common look, with no types and no line breaks.
    pub fn plain(language: Language) -> Self {
        let (quote, indent) = if language == Language::Python { ('"', "    ") } else { ('\'', "  ") };
        Self { language, types: false, quote, semicolons: true, indent: indent.into(), width: usize::MAX }
    }

    /// The text starts at the margin; so do the lines after the first. No line break falls inside a string, so the
    /// result may be indented line by line.
    pub fn expr(&self, _expr: &Expr) -> String {
        todo!()
    }

    /// A `Step::Expect` prints in the language's most common phrasing.
    pub fn step(&self, _step: &Step) -> String {
        todo!()
    }
}
