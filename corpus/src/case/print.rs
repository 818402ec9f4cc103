//! Prints expressions and steps as source text.

use std::fmt::Write;

use super::layout::{Doc, docs, lay_out};
use super::{Expr, Hole, Piece, Step};
use crate::Language;
use crate::language::{javascript, python};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Printer {
    pub language: Language,
    /// Keep TypeScript's type-only syntax.
    pub types: bool,
    pub quote: char,
    pub semicolons: bool,
    /// JavaScript with `var` and `function`, and no shorthand.
    pub is_es5: bool,
    pub indent: String,
    /// Lists, objects and arguments that would pass this column take a line an item.
    pub width: usize,
}

impl Printer {
    /// The language's most common look, with no types and no line breaks.
    pub fn plain(language: Language) -> Self {
        let (quote, indent) = if language == Language::Python { ('"', "    ") } else { ('\'', "  ") };
        Self {
            language,
            types: false,
            quote,
            semicolons: true,
            is_es5: false,
            indent: indent.into(),
            width: usize::MAX,
        }
    }

    /// The text starts at the margin; so do the lines after the first. No line break falls inside a string, so the
    /// result may be indented line by line.
    pub fn expr(&self, expr: &Expr) -> String {
        lay_out(self, &self.doc(expr))
    }

    /// A `Step::Expect` prints in the language's most common phrasing.
    pub fn step(&self, step: &Step) -> String {
        let doc = match self.language {
            Language::JavaScript => javascript::print::step(self, step),
            Language::Python => python::print::step(self, step),
        };
        lay_out(self, &doc)
    }

    pub(crate) fn doc(&self, expr: &Expr) -> Doc {
        match self.language {
            Language::JavaScript => javascript::print::expr(self, self.visible(expr)),
            Language::Python => python::print::expr(self, expr),
        }
    }

    /// `expr` without the type-only syntax around it, if that is not printed.
    pub(crate) fn visible<'e>(&self, expr: &'e Expr) -> &'e Expr {
        if self.types { expr } else { expr.untyped() }
    }

    /// `expr`, fit to stand before `.x`, `[…]` or `(…)`.
    pub(crate) fn receiver(&self, expr: &Expr) -> Doc {
        let expr = self.visible(expr);
        if is_loose(expr) || matches!(expr, Expr::Int(_) | Expr::Float(_) | Expr::BigInt(_)) {
            self.doc(expr).bracketed()
        } else {
            self.doc(expr)
        }
    }

    /// `expr`, fit to stand beside an operator.
    pub(crate) fn operand(&self, expr: &Expr) -> Doc {
        match self.visible(expr) {
            Expr::Await(_) => self.doc(expr),
            visible if is_loose(visible) => self.doc(expr).bracketed(),
            _ => self.doc(expr),
        }
    }

    pub(crate) fn hole(&self, hole: &Hole) -> Doc {
        let numbered =
            |word: &str, n: u8| if n == 0 { format!(".${word}") } else { format!(".${word}{}", n as u32 + 1) };
        match hole {
            Hole::Subject => "$subject".into(),
            Hole::Method(object, n) => docs![self.receiver(object), numbered("method", *n)],
            Hole::Field(object, n) => docs![self.receiver(object), numbered("field", *n)],
            Hole::Input(_, kind) => format!("<{kind:?}>").to_lowercase().into(),
            Hole::Observed => "<observed>".into(),
        }
    }

    pub(crate) fn code(&self, pieces: &[Piece]) -> Doc {
        let shown: Vec<_> = pieces.iter().filter(|piece| self.types || !matches!(piece, Piece::Types(_))).collect();
        let text_at = |index: Option<usize>| match index.and_then(|index| shown.get(index)) {
            Some(Piece::Text(text)) => text.as_str(),
            _ => "",
        };
        let mut margin = "";
        let mut parts = Vec::with_capacity(shown.len());
        for (index, piece) in shown.iter().enumerate() {
            let doc = match piece {
                Piece::Text(text) => {
                    if let Some((_, line)) = text.rsplit_once('\n') {
                        margin = &line[..line.len() - line.trim_start().len()];
                    }
                    parts.push(text.as_str().into());
                    continue;
                }
                Piece::Types(types) => self.doc(types),
                Piece::Expr(expr) if matches!(shown.get(index + 1), Some(Piece::Types(_))) => self.operand(expr),
                Piece::Expr(expr) => self.between(text_at(index.checked_sub(1)), expr, text_at(Some(index + 1))),
            };
            parts.push(if margin.is_empty() { doc } else { Doc::Indented(margin.into(), Box::new(doc)) });
        }
        Doc::Concat(parts)
    }

    /// Whatever the engine put in place of a lifted expression must still parse between the texts around it.
    fn between(&self, before: &str, expr: &Expr, after: &str) -> Doc {
        let is_line_end = after.trim_start_matches(' ').starts_with(['\n', '\r']);
        let (left, right) = (before.trim_end(), after.trim_start());
        let is_spread = right.starts_with("...");
        if (after.starts_with(['.', '[', '(']) && !is_spread) || after.starts_with("?.") || right.starts_with("**") {
            return self.receiver(expr);
        }
        let is_comparison = ["==", "!=", "<=", ">="].iter().any(|operator| left.ends_with(operator));
        let opens = left.is_empty()
            || (left.ends_with(['(', '[', '{', '}', ',', ';', ':', '=']) && !is_comparison)
            || ["=>", "return"].iter().any(|word| left.ends_with(word))
            || before.trim_end_matches([' ', '\t']).ends_with('\n');
        let closes = right.is_empty() || is_line_end || right.starts_with([')', ']', '}', ',', ';']);
        let doc = if opens && closes { self.doc(expr) } else { self.operand(expr) };
        let reads_as_block =
            self.language == Language::JavaScript && left.ends_with("=>") && doc.opening().starts_with('{');
        let doubles_sign = before.ends_with('-') && doc.opening().starts_with('-');
        if reads_as_block || doubles_sign { doc.bracketed() } else { doc }
    }

    /// A string literal. `escape` writes a code point that cannot be shown as it is.
    pub(crate) fn quoted(&self, points: impl Iterator<Item = u32> + Clone, escape: fn(u32) -> String) -> String {
        let other = if self.quote == '"' { '\'' } else { '"' };
        let count = |quote: char| points.clone().filter(|&point| point == quote as u32).count();
        let quote = if count(self.quote) > count(other) { other } else { self.quote };
        let mut text = String::from(quote);
        for point in points {
            match char::from_u32(point) {
                Some('\n') => text.push_str("\\n"),
                Some('\r') => text.push_str("\\r"),
                Some('\t') => text.push_str("\\t"),
                Some(c) if c == quote || c == '\\' => text.extend(['\\', c]),
                Some(c) if is_visible(c) => text.push(c),
                _ if point <= 0xff => write!(text, "\\x{point:02x}").expect("a string takes any text"),
                _ => text.push_str(&escape(point)),
            }
        }
        text.push(quote);
        text
    }
}

/// Whether an operator beside `expr` could bind to a part of it.
fn is_loose(expr: &Expr) -> bool {
    matches!(expr, Expr::Await(_) | Expr::Lambda { .. } | Expr::Code { atomic: false, .. })
}

/// Whether a reader sees the character for what it is: no control, odd space, combining mark or direction override.
fn is_visible(c: char) -> bool {
    matches!(c, ' '..='~') || (!c.is_ascii() && !c.is_whitespace() && c.escape_debug().len() == 1)
}

/// Whether `name` is spelled like an identifier in both languages.
pub(crate) fn is_word(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c == '_' || c.is_ascii_alphanumeric())
}
