//! Reads what a function's documentation says that it does.

use std::collections::BTreeMap;

use itertools::Itertools;
use precedent_corpus::syntax::{Syntax, children, field, line_of, walk};

use super::words::base_form;

const MAX_WORDS: usize = 9;
/// A sentence with one of these is true of some calls only.
const HEDGES: [&str; 7] = ["if", "when", "unless", "or", "whether", "otherwise", "only"];
const ASKING: [&str; 6] =
    ["return true if ", "return whether ", "check if ", "check whether ", "test if ", "determine whether "];

pub enum Summary {
    /// "limit a value to a given range"
    Deed(String),
    /// What holds where it gives true: "the attribute is internal".
    Verdict(String),
}

/// By the line on which a function begins.
pub fn summaries(syntax: &Syntax) -> BTreeMap<u32, Summary> {
    let mut found = BTreeMap::new();
    walk(syntax.root(), |node| {
        let documented = match node.kind() {
            "comment" if syntax.text_of(node).starts_with("/**") => node.next_named_sibling().zip(Some(node)),
            "function_definition" => {
                let first = field(node, "body").and_then(|body| children(body).first()?.named_child(0));
                let whole = node.parent().filter(|outer| outer.kind() == "decorated_definition");
                first
                    .filter(|first| first.kind() == "string")
                    .and_then(|text| text.named_child(1))
                    .map(|text| (whole.unwrap_or(node), text))
            }
            _ => None,
        };
        if let Some((start, text)) = documented {
            let lines = [line_of(start), line_of(node)].into_iter().dedup();
            found.extend(lines.filter_map(|line| Some((line, read(syntax.text_of(text))?))));
        }
        true
    });
    found
}

fn read(text: &str) -> Option<Summary> {
    let lines = text.lines().map(|line| line.trim_matches([' ', '\t', '*', '/']));
    let mut lines =
        lines.skip_while(|line| line.is_empty()).take_while(|line| !line.is_empty() && !line.starts_with('@'));
    let paragraph = lines.join(" ").replace(['`', '*'], "");
    let sentence = paragraph.split(". ").next()?.trim_end_matches('.');
    let (verb, rest) = sentence.split_once(' ')?;
    let sentence = format!("{} {rest}", base_form(&verb.to_lowercase())?);
    let asked = ASKING
        .iter()
        .find(|opening| sentence.get(..opening.len()).is_some_and(|own| own.eq_ignore_ascii_case(opening)));
    let said = &sentence[asked.map_or(0, |opening| opening.len())..];
    let is_hedged = said.split(' ').any(|word| HEDGES.contains(&word));
    let words = said.split([',', '(', ';']).next()?.split_whitespace().collect_vec();
    let is_plain = words.iter().all(|word| word.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)));
    let said = (is_plain && !is_hedged && (2..=MAX_WORDS).contains(&words.len())).then(|| words.join(" "))?;
    Some(if asked.is_some() { Summary::Verdict(said) } else { Summary::Deed(said) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_first_sentence_serves_if_it_is_short_and_true_of_every_call() {
        let said = |text| match read(text) {
            Some(Summary::Deed(deed)) => deed,
            Some(Summary::Verdict(verdict)) => format!("? {verdict}"),
            None => String::new(),
        };
        assert_eq!(said("/**\n * Copies a `cart`, with its items.\n * @param cart\n */"), "copy a cart");
        assert_eq!(said("Return True if the cart is\n    empty. Slow."), "? the cart is empty");
        assert_eq!(said("Returns the total, or zero if there is none."), "");
        assert_eq!(said("A helper for carts."), "");
    }
}
