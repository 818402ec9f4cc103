//! Works around valid TypeScript that the grammar rejects.
//!
//! Each such construct is type-only. It is blanked in a copy of the text, which keeps every offset, and the copy's
//! tree then serves for the original.

use tree_sitter::{Node, Parser, Tree};

use super::walk;

/// An error can hide later ones, by changing how the rest is read.
const MAX_ROUNDS: usize = 3;
/// The longest list of type arguments that is looked for, in tokens.
const MAX_TYPE_TOKENS: usize = 200;

/// A tree with no error if blanking gives one, else `tree`.
pub(super) fn type_syntax(parser: &mut Parser, text: &str, tree: Tree) -> Tree {
    if !tree.root_node().has_error() {
        return tree;
    }
    let mut copy = text.as_bytes().to_vec();
    let mut latest = tree.clone();
    for _ in 0..MAX_ROUNDS {
        let before = copy.clone();
        blank_unsupported(&tokens(&latest, &before), &mut copy);
        match (copy != before).then(|| parser.parse(&copy, None)).flatten() {
            Some(next) if next.root_node().has_error() => latest = next,
            Some(next) => return next,
            None => break,
        }
    }
    tree
}

struct Token<'a> {
    node: Node<'a>,
    text: &'a [u8],
}

impl Token<'_> {
    fn is_word(&self) -> bool {
        self.text.first().is_some_and(|first| first.is_ascii_alphabetic() || b"_$".contains(first))
    }
}

fn tokens<'a>(tree: &'a Tree, text: &'a [u8]) -> Vec<Token<'a>> {
    let mut tokens = Vec::new();
    walk(tree.root_node(), |node| {
        let is_leaf = node.child_count() == 0 || node.kind() == "string";
        if is_leaf && node.kind() != "comment" && !node.byte_range().is_empty() {
            tokens.push(Token { node, text: &text[node.byte_range()] });
        }
        !is_leaf
    });
    tokens
}

fn blank_unsupported(tokens: &[Token], copy: &mut [u8]) {
    let text = |index: usize| tokens.get(index).map_or(&b""[..], |token| token.text);
    for (index, token) in tokens.iter().enumerate().skip(1) {
        let previous = &tokens[index - 1];
        let before_word = tokens.get(index + 1).is_some_and(|next| next.is_word() && next.text != b"extends");
        match (previous.text, token.text) {
            (b"export", b"type") if text(index + 1) == b"*" => blank(copy, token, token),
            (b"<" | b"," | b"in", b"in" | b"out") if before_word => blank(copy, token, token),
            (_, b"<") => {
                let Some(close) = closing_angle(tokens, index) else { continue };
                let holds_import = tokens[index..close].iter().any(|inner| inner.text == b"import");
                let is_call = text(close + 1) == b"(";
                if text(close + 1) == b"`" || (holds_import && is_call) || follows_import(&tokens[..index]) {
                    blank(copy, token, &tokens[close]);
                } else if is_call && starts_signature(previous, token) {
                    let gap = &mut copy[token.node.start_byte() - 1];
                    if matches!(*gap, b' ' | b'\t') {
                        *gap = b';';
                    }
                }
            }
            _ => {}
        }
    }
}

/// `<T>(…)` on a new line, after a member that no `;` ends.
fn starts_signature(previous: &Token, open: &Token) -> bool {
    let ends_type = matches!(previous.text, b">" | b"]" | b")" | b"}") || previous.is_word();
    ends_type && previous.node.end_position().row < open.node.start_position().row
}

/// Whether the tokens end in `import("…").A.B`.
fn follows_import(mut tokens: &[Token]) -> bool {
    while let [rest @ .., dot, _] = tokens
        && dot.text == b"."
    {
        tokens = rest;
    }
    matches!(tokens, [.., import, _, _, close] if import.text == b"import" && close.text == b")")
}

fn closing_angle(tokens: &[Token], open: usize) -> Option<usize> {
    let (mut angles, mut brackets) = (0, 0);
    for (index, token) in tokens.iter().enumerate().skip(open).take(MAX_TYPE_TOKENS) {
        match token.text {
            b"<" => angles += 1,
            b">" | b">>" | b">>>" => angles -= token.text.len() as i32,
            b"(" | b"[" | b"{" | b"${" => brackets += 1,
            b")" | b"]" | b"}" => brackets -= 1,
            b";" if brackets == 0 => return None,
            b"&&" | b"||" | b"</" | b"/>" => return None,
            _ => {}
        }
        if brackets < 0 || angles <= 0 {
            return (brackets == 0 && angles == 0).then_some(index);
        }
    }
    None
}

fn blank(copy: &mut [u8], first: &Token, last: &Token) {
    copy[first.node.start_byte()..last.node.end_byte()].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| {
        *byte = b' ';
    });
}
