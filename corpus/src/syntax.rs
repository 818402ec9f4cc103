//! A file's text with its syntax tree.

mod repair;

use std::cell::RefCell;

use camino::{Utf8Path, Utf8PathBuf};
use tree_sitter::{Node, Parser, Tree};

use crate::hashed::HashMap;
use crate::language::is_typescript;
use crate::{Error, Language, Result};

/// The largest file that is read, in bytes.
pub const MAX_BYTES: usize = 2 * 1024 * 1024;
/// The deepest syntax tree that is accepted, so that code may walk one recursively. Each link of `a + b + …` is a
/// level, and each `else if` two.
pub const MAX_DEPTH: usize = 400;

pub struct Syntax {
    pub path: Utf8PathBuf,
    pub language: Language,
    /// Decoded, with no byte order mark. The tree's offsets index into it.
    pub text: String,
    pub tree: Tree,
}

impl Syntax {
    pub fn read(root: &Utf8Path, path: &Utf8Path) -> Result<Self> {
        Self::parse(path, read_text(root, path)?)
    }

    /// The tree may hold errors: see [`Syntax::check`].
    pub fn parse(path: &Utf8Path, text: String) -> Result<Self> {
        let language = Language::of(path).ok_or_else(|| Error::UnsupportedLanguage { path: path.into() })?;
        if text.len() > MAX_BYTES {
            return Err(too_large(path));
        }
        let grammar = match path.extension() {
            Some("py") => tree_sitter_python::LANGUAGE,
            Some("tsx") => tree_sitter_typescript::LANGUAGE_TSX,
            Some("ts" | "mts" | "cts") => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            _ => tree_sitter_javascript::LANGUAGE,
        };
        let mut parser = Parser::new();
        parser.set_language(&grammar.into()).expect("the grammars are built for this tree-sitter");
        let mut tree = parser.parse(&text, None).ok_or_else(|| Error::Syntax { path: path.into(), line: 1 })?;
        if is_typescript(path) {
            tree = repair::type_syntax(&mut parser, &text, tree);
        }
        if let Some(line) = too_deep(tree.root_node()) {
            let what = format!("nested more than {MAX_DEPTH} levels deep at line {line}");
            return Err(Error::PastLimit { path: path.into(), what });
        }
        Ok(Self { path: path.into(), language, text, tree })
    }

    /// As `parse`, but fails if the tree holds an error.
    pub fn parse_sound(path: &Utf8Path, text: String) -> Result<Self> {
        Self::parse(path, text).and_then(|syntax| syntax.check().map(|()| syntax))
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

/// A file's text: UTF-8, or what its byte order mark says.
pub(crate) fn read_text(root: &Utf8Path, path: &Utf8Path) -> Result<String> {
    let unreadable = |reason: String| Error::Unreadable { path: path.into(), reason };
    let file = root.join(path);
    let metadata = file.metadata().map_err(|error| unreadable(error.to_string()))?;
    if !metadata.is_file() {
        return Err(unreadable("it is not a regular file".into()));
    }
    if metadata.len() > MAX_BYTES as u64 {
        return Err(too_large(path));
    }
    let bytes = std::fs::read(file).map_err(|error| unreadable(error.to_string()))?;
    let text = crate::text::decode(&bytes);
    // The grammars would take the whole file for one line.
    if text.contains('\r') && !text.contains('\n') {
        return Err(unreadable("its lines end in a bare CR; save it with LF or CRLF".into()));
    }
    Ok(text.into_owned())
}

fn too_large(path: &Utf8Path) -> Error {
    Error::PastLimit { path: path.into(), what: format!("larger than {} MiB", MAX_BYTES >> 20) }
}

/// The line of a node that lies deeper than [`MAX_DEPTH`].
fn too_deep(root: Node) -> Option<u32> {
    let mut pending = vec![(root, 1)];
    while let Some((node, depth)) = pending.pop() {
        if depth > MAX_DEPTH {
            return Some(line_of(node));
        }
        let could_pass = |child: &Node| depth + child.descendant_count() > MAX_DEPTH;
        pending.extend(node.children(&mut node.walk()).filter(could_pass).map(|child| (child, depth + 1)));
    }
    None
}

/// Visits `node` and all below it in the order of the text. Where `visit` says false, a node's children are skipped.
pub fn walk<'t>(node: Node<'t>, mut visit: impl FnMut(Node<'t>) -> bool) {
    let mut cursor = node.walk();
    loop {
        if visit(cursor.node()) && cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
        }
    }
}

/// Whether a node has this keyword or sign as a direct child.
pub fn has_token(node: Node, token: &str) -> bool {
    node.children(&mut node.walk()).any(|child| !child.is_named() && child.kind() == token)
}

/// The line on which a node starts, from 1.
pub fn line_of(node: Node) -> u32 {
    node.start_position().row as u32 + 1
}

/// A node's named children, without comments.
pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

/// The child in a named field.
pub fn field<'t>(node: Node<'t>, name: &str) -> Option<Node<'t>> {
    // tree-sitter compares the name with each of the grammar's on every call.
    thread_local! {
        static IDS: RefCell<Vec<(tree_sitter::Language, HashMap<String, u16>)>> = const { RefCell::new(Vec::new()) };
    }
    let grammar = node.language();
    let id = IDS.with_borrow_mut(|known| {
        let at = known.iter().position(|(other, _)| *other == *grammar).unwrap_or_else(|| {
            let named = |id| Some((grammar.field_name_for_id(id)?.to_owned(), id));
            known.push((grammar.clone(), (1..=grammar.field_count() as u16).filter_map(named).collect()));
            known.len() - 1
        });
        known[at].1.get(name).copied()
    });
    node.child_by_field_id(id?)
}

/// A node without the parentheses around it.
pub fn unwrapped(mut node: Node) -> Node {
    while node.kind() == "parenthesized_expression"
        && let [inner] = children(node)[..]
    {
        node = inner;
    }
    node
}

/// A node's first child of a kind, named or not.
pub fn token<'a>(node: Node<'a>, kind: &str) -> Option<Node<'a>> {
    node.children(&mut node.walk()).find(|child| child.kind() == kind)
}

/// The left operand, the operator and the right operand.
pub fn sides(node: Node) -> Option<(Node, Node, Node)> {
    Some((field(node, "left")?, field(node, "operator")?, field(node, "right")?))
}

/// Whether a Python statement is a string alone.
pub fn is_docstring(statement: Node) -> bool {
    let is_text = |node| matches!(unwrapped(node).kind(), "string" | "concatenated_string");
    statement.kind() == "expression_statement" && matches!(children(statement)[..], [only] if is_text(only))
}
