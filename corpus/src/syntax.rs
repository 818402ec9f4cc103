//! A file's text with its syntax tree.

use camino::{Utf8Path, Utf8PathBuf};
use tree_sitter::{Node, Parser, Tree};

use crate::{Error, Language, Result};

pub struct Syntax {
    pub path: Utf8PathBuf,
    pub language: Language,
    /// Decoded, with no byte order mark. The tree's offsets index into it.
    pub text: String,
    pub tree: Tree,
}

impl Syntax {
    pub fn read(root: &Utf8Path, path: &Utf8Path) -> Result<Self> {
        let bytes = std::fs::read(root.join(path))
            .map_err(|error| Error::Unreadable { path: path.into(), reason: error.to_string() })?;
        Self::parse(path, encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }

    /// The tree may hold errors: see [`Syntax::check`].
    pub fn parse(path: &Utf8Path, text: String) -> Result<Self> {
        let language = Language::of(path).ok_or_else(|| Error::UnsupportedLanguage { path: path.into() })?;
        let grammar = match path.extension() {
            Some("py") => tree_sitter_python::LANGUAGE,
            Some("tsx") => tree_sitter_typescript::LANGUAGE_TSX,
            Some("ts" | "mts" | "cts") => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            _ => tree_sitter_javascript::LANGUAGE,
        };
        let mut parser = Parser::new();
        parser.set_language(&grammar.into()).expect("the grammars are built for this tree-sitter");
        let tree = parser.parse(&text, None).ok_or_else(|| Error::Syntax { path: path.into(), line: 1 })?;
        Ok(Self { path: path.into(), language, text, tree })
    }

    /// Fails with the first line that does not parse.
    pub fn check(&self) -> Result<()> {
        let mut node = self.root();
        if !node.has_error() {
            return Ok(());
        }
        while let Some(child) = node.children(&mut node.walk()).find(Node::has_error) {
            node = child;
        }
        Err(Error::Syntax { path: self.path.clone(), line: line_of(node) })
    }

    pub fn root(&self) -> Node<'_> {
        self.tree.root_node()
    }

    pub fn text_of(&self, node: Node) -> &str {
        &self.text[node.byte_range()]
    }
}

/// The line on which a node starts, from 1.
pub fn line_of(node: Node) -> u32 {
    node.start_position().row as u32 + 1
}

/// A node's named children, without comments.
pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}
