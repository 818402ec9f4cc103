//! The language seam: a folder for each language, which knows its syntax.

mod digits;
pub(crate) mod javascript;
pub(crate) mod python;

use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use crate::case::Expr;
use crate::syntax::Syntax;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    /// TypeScript too: the two share their tests, runners and patterns.
    JavaScript,
    Python,
}

impl Language {
    pub fn of(path: &Utf8Path) -> Option<Self> {
        match path.extension()? {
            "ts" | "tsx" | "mts" | "cts" | "js" | "jsx" | "mjs" | "cjs" => Some(Self::JavaScript),
            "py" => Some(Self::Python),
            _ => None,
        }
    }
}

/// The value of a node that is a plain number, string, boolean or nothing.
pub fn literal(syntax: &Syntax, node: tree_sitter::Node) -> Option<Expr> {
    match syntax.language {
        Language::JavaScript => javascript::literal::literal(syntax, node),
        Language::Python => python::literal::literal(syntax, node),
    }
}

pub fn is_typescript(path: &Utf8Path) -> bool {
    matches!(path.extension(), Some("ts" | "tsx" | "mts" | "cts"))
}
