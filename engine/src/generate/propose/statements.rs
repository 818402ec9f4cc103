//! Cuts statements from a JavaScript function that a draft carries as text.

use itertools::Itertools;
use precedent_corpus::Language;
use precedent_corpus::case::print::Printer;
use precedent_corpus::case::{Expr, Piece};

/// `at` is one of `needless_statements`. The last statement stays.
pub fn drop_statement(pieces: &mut Vec<Piece>, at: usize) {
    let mut parts = statements(pieces);
    if parts.len() > 3 {
        parts.remove(at);
        *pieces = joined(parts.concat());
    }
}

/// A JavaScript function's head, each statement of its block with the line break before it, and its last line.
fn statements(pieces: &[Piece]) -> Vec<Vec<Piece>> {
    let (mut parts, mut depth) = (vec![Vec::new()], 0);
    for piece in pieces {
        let Piece::Text(text) = piece else {
            parts.last_mut().into_iter().for_each(|part| part.push(piece.clone()));
            continue;
        };
        for (at, line) in text.split('\n').enumerate() {
            if at > 0 && depth == 1 && !line.trim_start().starts_with(['.', '?', ':', '&', '|', '+']) {
                parts.push(Vec::new());
            }
            let text = Piece::Text(if at > 0 { format!("\n{line}") } else { line.into() });
            parts.last_mut().into_iter().for_each(|part| part.push(text.clone()));
            depth += line.matches(['(', '[', '{']).count() as i32 - line.matches([')', ']', '}']).count() as i32;
        }
    }
    parts
}

fn joined(pieces: Vec<Piece>) -> Vec<Piece> {
    let join = |left, right| match (left, right) {
        (Piece::Text(left), Piece::Text(right)) => Ok(Piece::Text(left + &right)),
        pair => Err(pair),
    };
    pieces.into_iter().filter(|piece| *piece != Piece::Text(String::new())).coalesce(join).collect()
}

/// The statements that declare nothing which the others use.
pub fn needless_statements(pieces: &[Piece]) -> Vec<usize> {
    let texts = statements(pieces).into_iter().map(|pieces| Expr::Code { pieces, atomic: false });
    let printer = Printer::plain(Language::JavaScript);
    let texts = texts.map(|code| printer.expr(&code)).collect_vec();
    let words = |text: &'_ str| {
        text.split(|c: char| !c.is_alphanumeric() && c != '_')
            .filter(|word| !word.is_empty())
            .map(String::from)
            .collect_vec()
    };
    let is_needless = |&at: &usize| match words(texts[at].split('=').next().unwrap_or_default()).as_slice() {
        [first, ..] if first == "return" => false,
        [first, names @ ..] if ["const", "let", "var", "function", "class"].contains(&first.as_str()) => {
            texts[at + 1..].iter().flat_map(|text| words(text)).all(|word| !names.contains(&word))
        }
        _ => true,
    };
    (1..texts.len().saturating_sub(1)).filter(is_needless).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drops_whole_statements_but_none_that_is_needed() {
        let text = "() => {\n  const a = 1\n  const b = [\n    a,\n  ]\n  run()\n    .then(go)\n  return a\n}";
        let mut pieces = vec![Piece::Text(text.into())];
        assert_eq!(needless_statements(&pieces), [2, 3]);
        [3, 2].into_iter().for_each(|at| drop_statement(&mut pieces, at));
        assert_eq!(pieces, [Piece::Text("() => {\n  const a = 1\n  return a\n}".into())]);
    }
}
