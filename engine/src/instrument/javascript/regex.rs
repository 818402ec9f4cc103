//! The mutants of a regular expression: an anchor or a quantifier is dropped, or a class is negated.

use precedent_corpus::syntax::field;
use tree_sitter::Node;

use crate::instrument::rewrite::Rewrite;

const MAX_MUTANTS: usize = 8;

pub fn mutate(rewrite: &mut Rewrite, literal: Node) -> Option<()> {
    let flags = field(literal, "flags").map_or("", |flags| rewrite.text(flags));
    // Under `v`, classes nest, and not all may be negated.
    if flags.contains('v') {
        return None;
    }
    for pattern in slips(rewrite.text(field(literal, "pattern")?)).iter().take(MAX_MUTANTS) {
        rewrite.substitute(literal, &format!("/{pattern}/{flags}"));
    }
    Some(())
}

/// Each must be valid, since one that is not would keep the whole module from loading.
fn slips(pattern: &str) -> Vec<String> {
    let bytes = pattern.as_bytes();
    let (mut found, mut is_in_class, mut at) = (Vec::new(), false, 0);
    while let Some(&letter) = bytes.get(at) {
        let next = bytes.get(at + 1).copied().unwrap_or_default();
        let mut change = |length: usize, text: &str| {
            found.push(format!("{}{text}{}", &pattern[..at], &pattern[at + length..]));
        };
        match (letter, next) {
            (b'\\', b'd' | b's' | b'w' | b'D' | b'S' | b'W') if !is_in_class => {
                change(2, &format!("\\{}", char::from(next ^ b' ')));
            }
            (b']', _) => is_in_class = false,
            _ if is_in_class => {}
            (b'[', b'^') if bytes.get(at + 2) != Some(&b'^') => change(2, "["),
            (b'[', _) if next != b'^' => change(1, "[^"),
            (b'^', _) if at == 0 && next != 0 => change(1, ""),
            (b'$', 0) if at > 0 => change(1, ""),
            (b'?', _) if at > 0 && b"(*+?}".contains(&bytes[at - 1]) => {}
            (b'*' | b'+' | b'?', _) if next != b'?' && !next.is_ascii_digit() => change(1, ""),
            _ => {}
        }
        is_in_class |= letter == b'[';
        at += if letter == b'\\' { 2 } else { 1 };
    }
    found
}

#[cfg(test)]
mod tests {
    use super::slips;

    #[test]
    fn changes_one_part_at_a_time() {
        assert_eq!(slips(r"^\d+$"), [r"\d+$", r"^\D+$", r"^\d$", r"^\d+"]);
        assert_eq!(slips(r"[^\w+]é?[*]"), [r"[\w+]é?[*]", r"[^\w+]é[*]", r"[^\w+]é?[^*]"]);
        for pattern in ["^", "$", r"(?:a)\+b*?", r"\é\$", r"(a)\1+2"] {
            assert_eq!(slips(pattern), [""; 0], "{pattern}");
        }
    }
}
