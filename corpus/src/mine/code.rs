//! Builds an `Expr::Code` by copying a node's text around the parts that a language lifts out of it.

use tree_sitter::Node;

use crate::case::{Expr, Piece};
use crate::syntax::Syntax;

pub(crate) struct CodeWriter<'s> {
    source: &'s str,
    /// How far the source has been copied.
    at: usize,
    end: usize,
    /// The indentation of the first line, which the later ones lose. `None` joins the lines.
    margin: Option<usize>,
    pieces: Vec<Piece>,
}

impl<'s> CodeWriter<'s> {
    pub fn new(syntax: &'s Syntax, node: Node) -> Self {
        let line = syntax.text.get(node.start_byte().saturating_sub(node.start_position().column)..).unwrap_or("");
        let margin = line.len() - line.trim_start_matches([' ', '\t']).len();
        Self { margin: Some(margin), ..Self::one_line(syntax, node) }
    }

    pub fn one_line(syntax: &'s Syntax, node: Node) -> Self {
        Self { source: &syntax.text, at: node.start_byte(), end: node.end_byte(), margin: None, pieces: Vec::new() }
    }

    pub fn copy_to(&mut self, byte: usize) {
        let Some(text) = self.source.get(self.at..byte) else { return };
        self.at = byte;
        for (index, line) in text.split('\n').enumerate() {
            let line = line.trim_end_matches('\r');
            let indent = line.len() - line.trim_start_matches([' ', '\t']).len();
            let (joint, cut) = match self.margin {
                _ if index == 0 => ("", 0),
                Some(margin) => ("\n", indent.min(margin)),
                None => (" ", indent),
            };
            self.text(joint);
            self.text(&line[cut..]);
        }
    }

    /// Copies up to `node` and passes over it. What is added next takes its place.
    pub fn cut(&mut self, node: Node) -> &mut Self {
        self.copy_to(node.start_byte());
        self.at = self.at.max(node.end_byte());
        self
    }

    /// Passes over everything before `node`.
    pub fn jump_to(&mut self, node: Node) {
        self.at = node.start_byte();
    }

    /// Cuts `node`, and its line if nothing else is on it.
    pub fn remove(&mut self, node: Node) {
        self.cut(node);
        let ends_line = self.source[self.at..].starts_with(['\n', '\r']);
        if let (Some(Piece::Text(text)), true) = (self.pieces.last_mut(), ends_line) {
            text.truncate(text.trim_end().len());
        }
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        match self.pieces.last_mut() {
            _ if text.is_empty() => {}
            Some(Piece::Text(last)) => last.push_str(text),
            _ => self.pieces.push(Piece::Text(text.into())),
        }
        self
    }

    pub fn expr(&mut self, expr: Expr) -> &mut Self {
        match expr.as_verbatim() {
            Some(text) => return self.text(text),
            None => self.pieces.push(Piece::Expr(expr)),
        }
        self
    }

    pub fn types(&mut self, types: Expr) -> &mut Self {
        self.pieces.push(Piece::Types(types));
        self
    }

    pub fn finish(mut self, atomic: bool) -> Expr {
        self.copy_to(self.end);
        Expr::Code { pieces: self.pieces, atomic }
    }
}

impl From<&str> for Piece {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<Expr> for Piece {
    fn from(expr: Expr) -> Self {
        Self::Expr(expr)
    }
}

/// Joins texts, expressions and pieces into code that is not atomic.
macro_rules! code {
    ($($part:expr),+ $(,)?) => {
        $crate::case::Expr::Code { pieces: vec![$($crate::case::Piece::from($part)),+], atomic: false }
    };
}
pub(crate) use code;
