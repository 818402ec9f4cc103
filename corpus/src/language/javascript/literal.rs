//! Reads the value of a scalar literal.

use std::iter::Peekable;
use std::str::Chars;

use tree_sitter::Node;

use crate::case::{Expr, Float};
use crate::language::digits::{decimal, take_digits};
use crate::syntax::{Syntax, children};

const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

/// A number, a string, a template with no substitution, a boolean, `null` or `undefined`.
pub(crate) fn literal(syntax: &Syntax, node: Node) -> Option<Expr> {
    match node.kind() {
        "true" => Some(Expr::Bool(true)),
        "false" => Some(Expr::Bool(false)),
        "null" => Some(Expr::Null),
        "undefined" => Some(Expr::Undefined),
        "number" => number(syntax.text_of(node), false),
        "unary_expression" => {
            let digits = node.child_by_field_name("argument").filter(|argument| argument.kind() == "number")?;
            match node.child_by_field_name("operator")?.kind() {
                sign @ ("-" | "+") => number(syntax.text_of(digits), sign == "-"),
                _ => None,
            }
        }
        "string" | "template_string" if node.is_named() => {
            if children(node).iter().any(|part| part.kind() == "template_substitution") {
                return None;
            }
            let quoted = syntax.text_of(node);
            let inner = quoted.get(1..quoted.len().checked_sub(1)?)?;
            let is_attribute = || node.parent().is_some_and(|parent| parent.kind() == "jsx_attribute");
            if inner.contains('\\') && is_attribute() { Some(Expr::text(inner)) } else { string(inner) }
        }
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

/// The name of a member or an import, written bare or in quotes. `None` if it is computed.
pub(crate) fn key_name(syntax: &Syntax, node: Node) -> Option<String> {
    match node.kind() {
        "string" => text(syntax, node),
        "computed_property_name" => None,
        _ => Some(syntax.text_of(node).into()),
    }
}

fn number(written: &str, is_negative: bool) -> Option<Expr> {
    let written = written.replace('_', "").to_ascii_lowercase();
    if let Some(digits) = written.strip_suffix('n') {
        let digits = decimal(digits)?;
        return Some(Expr::BigInt(if is_negative && digits != "0" { format!("-{digits}") } else { digits }));
    }
    let is_legacy_octal =
        written.len() > 1 && written.starts_with('0') && written.chars().all(|digit| digit.is_digit(8));
    let written = if is_legacy_octal { format!("0o{written}") } else { written };
    let size: f64 = written.parse().ok().or_else(|| decimal(&written)?.parse().ok())?;
    let value = if is_negative { -size } else { size };
    let is_integer = size.fract() == 0.0 && size <= MAX_SAFE_INTEGER && !(is_negative && size == 0.0);
    Some(if is_integer { Expr::Int(value as i64) } else { Expr::Float(Float(value)) })
}

fn string(written: &str) -> Option<Expr> {
    if !written.contains(['\\', '\r']) {
        return Some(Expr::text(written));
    }
    let written = written.replace("\r\n", "\n").replace('\r', "\n");
    let mut units: Vec<u16> = Vec::new();
    let mut chars = written.chars().peekable();
    while let Some(next) = chars.next() {
        let point = match next {
            '\\' if chars.next_if(|next| matches!(next, '\n' | '\u{2028}' | '\u{2029}')).is_some() => continue,
            '\\' => escape(&mut chars)?,
            _ => next.into(),
        };
        match u16::try_from(point) {
            Ok(unit) => units.push(unit),
            Err(_) => units.extend(char::from_u32(point)?.encode_utf16(&mut [0; 2]).iter()),
        }
    }
    Some(String::from_utf16(&units).map(Expr::Text).unwrap_or_else(|_| {
        let points =
            char::decode_utf16(units).map(|unit| unit.map_or_else(|lone| lone.unpaired_surrogate().into(), u32::from));
        Expr::IllFormedText(points.collect())
    }))
}

fn escape(chars: &mut Peekable<Chars>) -> Option<u32> {
    if let Some(first @ '0'..='7') = chars.peek().copied() {
        return take_digits(chars, 8, 1..=if first < '4' { 3 } else { 2 });
    }
    Some(match chars.next()? {
        'n' => 0x0a,
        't' => 0x09,
        'r' => 0x0d,
        'b' => 0x08,
        'f' => 0x0c,
        'v' => 0x0b,
        'x' => take_digits(chars, 16, 2..=2)?,
        'u' if chars.next_if_eq(&'{').is_some() => {
            let point = take_digits(chars, 16, 1..=8)?;
            chars.next_if_eq(&'}').and(Some(point))?
        }
        'u' => take_digits(chars, 16, 4..=4)?,
        other => other.into(),
    })
}
