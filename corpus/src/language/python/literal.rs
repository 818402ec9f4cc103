//! Reads the value of a scalar literal.

use std::iter::Peekable;
use std::str::Chars;

use tree_sitter::Node;

use crate::case::{Expr, Float};
use crate::language::digits::{decimal, take_digits};
use crate::syntax::{Syntax, children};

/// A number, a string or bytes, a boolean or `None`. Not an f-string with a field, nor a string with `\N{…}`.
pub(crate) fn literal(syntax: &Syntax, node: Node) -> Option<Expr> {
    match node.kind() {
        "true" => Some(Expr::Bool(true)),
        "false" => Some(Expr::Bool(false)),
        "none" => Some(Expr::Null),
        "integer" | "float" => number(syntax, node, ""),
        "unary_operator" => match node.child_by_field_name("operator")?.kind() {
            "-" => number(syntax, node.child_by_field_name("argument")?, "-"),
            "+" => number(syntax, node.child_by_field_name("argument")?, ""),
            _ => None,
        },
        "string" => strings(syntax, &[node]),
        "concatenated_string" => strings(syntax, &children(node)),
        _ => None,
    }
}

/// The value of a string literal.
pub(crate) fn text(syntax: &Syntax, node: Node) -> Option<String> {
    match literal(syntax, node)? {
        Expr::Text(text) => Some(text),
        _ => None,
    }
}

fn number(syntax: &Syntax, node: Node, sign: &str) -> Option<Expr> {
    let written = syntax.text_of(node).replace('_', "").to_ascii_lowercase();
    match node.kind() {
        "integer" => {
            let digits = format!("{sign}{}", decimal(&written)?);
            Some(digits.parse().map_or(Expr::BigInt(digits), Expr::Int))
        }
        "float" => format!("{sign}{written}").parse().ok().map(|value| Expr::Float(Float(value))),
        _ => None,
    }
}

fn strings(syntax: &Syntax, parts: &[Node]) -> Option<Expr> {
    let mut points = Vec::new();
    let mut is_bytes = false;
    for &part in parts {
        let pieces = children(part);
        let (start, end) = (pieces.first()?, pieces.last()?);
        let prefix = syntax.text_of(*start).to_ascii_lowercase();
        if prefix.contains('t') || pieces.iter().any(|piece| piece.kind() == "interpolation") {
            return None;
        }
        // The grammar counts the backslashes that end a raw string as part of its closing quote.
        let quotes = prefix.trim_start_matches(char::is_alphabetic).len();
        let written = syntax.text.get(start.end_byte()..end.end_byte().checked_sub(quotes)?)?;
        let mut written = written.replace("\r\n", "\n").replace('\r', "\n");
        if prefix.contains('f') {
            written = written.replace("{{", "{").replace("}}", "}");
        }
        is_bytes = prefix.contains('b');
        let mut chars = written.chars().peekable();
        while let Some(next) = chars.next() {
            if next != '\\' || prefix.contains('r') {
                points.push(next.into());
            } else if chars.next_if_eq(&'\n').is_none() {
                points.push(escape(&mut chars, is_bytes)?);
            }
        }
    }
    if is_bytes {
        return points.into_iter().map(|point| u8::try_from(point).ok()).collect::<Option<_>>().map(Expr::Bytes);
    }
    let text: Option<String> = points.iter().map(|point| char::from_u32(*point)).collect();
    Some(text.map_or(Expr::IllFormedText(points), Expr::Text))
}

/// An unknown escape keeps its backslash.
fn escape(chars: &mut Peekable<Chars>, is_bytes: bool) -> Option<u32> {
    let letter = *chars.peek()?;
    let digits = match letter {
        '0'..='7' => return take_digits(chars, 8, 1..=3),
        'N' if !is_bytes => return None,
        'x' => 2,
        'u' if !is_bytes => 4,
        'U' if !is_bytes => 8,
        _ => {
            let known = "\\'\"abfnrtv".chars().zip("\\'\"\x07\x08\x0c\n\r\t\x0b".chars());
            let value = known.into_iter().find(|(written, _)| chars.next_if_eq(written).is_some());
            return Some(value.map_or('\\', |(_, value)| value).into());
        }
    };
    chars.next();
    take_digits(chars, 16, digits..=digits).filter(|point| *point <= char::MAX.into())
}
