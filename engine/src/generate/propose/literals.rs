//! Small changes to one literal.

use itertools::Itertools;
use precedent_corpus::case::{Expr, Float, SeqKind, ValueKind};
use precedent_corpus::source::Type;

use super::Proposer;
use super::types::{Want, fields};
use crate::generate::draft::Builder;

const MAX_TEXT: usize = 300;
const MAX_ITEMS: usize = 12;

impl Proposer<'_> {
    /// `None` where `value` is no literal, or its type leaves no room for a change.
    pub(super) fn tweak(&mut self, builder: &mut Builder, value: &Expr, want: &Want, depth: usize) -> Option<Expr> {
        let changed = match value {
            Expr::Bool(value) => Expr::Bool(!value),
            Expr::Int(value) => match self.rng.u32(..8) {
                0..2 => Expr::Int(value.saturating_add(1)),
                2..4 => Expr::Int(value.saturating_sub(1)),
                4 => Expr::Int(value.saturating_neg()),
                _ => self.number(want.ty == Type::Number),
            },
            Expr::Float(value) if self.chance(40) => Expr::Float(Float(-value.0)),
            Expr::Float(_) => self.number(true),
            Expr::Text(text) => Expr::Text(Some(self.tweak_text(text, want)).filter(|text| text.len() <= MAX_TEXT)?),
            Expr::Seq(kind, items) => return self.tweak_items(builder, *kind, items.clone(), want, depth),
            Expr::Map(entries) => return self.tweak_entries(builder, entries.clone(), want, depth),
            _ => return None,
        };
        (!want.is_declared || self.types.fits(&changed, &want.ty)).then_some(changed)
    }

    fn tweak_text(&mut self, text: &str, want: &Want) -> String {
        let mut parts = tokens(text);
        let at = self.rng.usize(..=parts.len());
        let end = (at + self.rng.usize(1..=3)).min(parts.len());
        let word = match self.constant(ValueKind::Text) {
            Some(Expr::Text(word)) => word,
            _ => self.text(want),
        };
        let kin = self.rng.choice(self.pools.named(&want.name)).map(|recipe| recipe.value.clone());
        let other = match kin {
            Some(Expr::Text(other)) if self.chance(60) => other,
            _ => self.known_text().unwrap_or_default(),
        };
        let donor = tokens(&other);
        let from = self.rng.usize(..=donor.len());
        let spaced = format!(" {word} ");
        match self.rng.u32(..100) {
            0..5 if at < parts.len() => {
                parts[at] = self.rng.choice(["1", "a", "A", "_", "1.0", " ", "!"]).unwrap_or_default()
            }
            0..16 if at < parts.len() => parts[at] = &word,
            0..24 => parts.insert(at, &word),
            24..34 => parts.insert(at, &spaced),
            34..48 => drop(parts.drain(at..end)),
            48..60 => drop(parts.splice(at.., donor[from..].iter().copied())),
            60..72 => drop(parts.splice(at..at, donor[from..].iter().take(self.rng.usize(1..8)).copied())),
            72..74 => return format!("({text})"),
            74..77 => drop(parts.splice(at..at, parts[at..end].to_vec())),
            77..80 => return text.to_uppercase(),
            80..82 => return text.to_lowercase(),
            82..85 => return format!("{text}{word}"),
            85..88 => return format!("{word}{text}"),
            88..91 => return format!("{text}{spaced}{}", if self.chance(50) { text } else { &other }),
            91..93 => return other.rsplit([';', ':', '=']).next().unwrap_or_default().trim().into(),
            93..96 => {
                return format!("{text}{}{other}", self.rng.choice([" ", "\n", "; ", ",", ""]).unwrap_or_default());
            }
            _ => return self.text(want),
        }
        parts.concat()
    }

    fn tweak_items(
        &mut self,
        builder: &mut Builder,
        kind: SeqKind,
        mut items: Vec<Expr>,
        want: &Want,
        depth: usize,
    ) -> Option<Expr> {
        let options = self.types.options(&want.ty);
        let item =
            options.iter().find_map(|ty| if let Type::List(item) | Type::Set(item) = ty { Some(item) } else { None });
        if item.is_none() && options.iter().any(|ty| matches!(ty, Type::Tuple(_))) {
            return None;
        }
        let item = want.item(item.map_or(&Type::Unknown, |item| item));
        let at = self.rng.choice(0..items.len());
        match (self.rng.u32(..10), at) {
            (0..2, Some(at)) => drop(items.remove(at)),
            (2, Some(_)) => items.reverse(),
            (3, Some(at)) if kind != SeqKind::Set => items.push(items[at].clone()),
            (4..7, Some(at)) => items.push(self.tweak(builder, &items[at], &item, depth + 1)?),
            _ => items.insert(self.rng.usize(..=items.len()), self.value(builder, &item, depth + 1)),
        }
        (items.len() <= MAX_ITEMS).then_some(Expr::Seq(kind, items))
    }

    fn tweak_entries(
        &mut self,
        builder: &mut Builder,
        mut entries: Vec<(Expr, Expr)>,
        want: &Want,
        depth: usize,
    ) -> Option<Expr> {
        let options = self.types.options(&want.ty).into_iter().chain(self.types.options(&want.usage)).collect_vec();
        let known = options.iter().flat_map(fields).collect_vec();
        let optional = (0..entries.len()).filter(|&at| !self.types.requires(want, &entries[at].0)).collect_vec();
        if let Some(at) = self.rng.choice(optional).filter(|_| self.chance(25)) {
            entries.remove(at);
            return Some(Expr::Map(entries));
        }
        let absent =
            known.iter().filter(|field| entries.iter().all(|(key, _)| *key != Expr::text(&field.name))).collect_vec();
        // The code in focus is likelier to read the keys that it spells.
        let in_focus =
            absent.iter().filter(|field| self.focus.contains(&Expr::text(&field.name))).copied().collect_vec();
        let field =
            if !in_focus.is_empty() && self.rng.bool() { self.rng.choice(in_focus) } else { self.rng.choice(absent) };
        let is_closed =
            want.is_declared && options.iter().all(|ty| !matches!(ty, Type::Dict(..))) && want.ty != Type::Unknown;
        let entry = match field {
            Some(field) if is_closed || self.chance(85) => {
                (Expr::text(&field.name), self.value(builder, &want.part(&field.name, &field.ty), depth + 1))
            }
            _ if is_closed => return None,
            _ => {
                let dict = options
                    .iter()
                    .find_map(|ty| if let Type::Dict(key, value) = ty { Some((&**key, &**value)) } else { None });
                let (key, value) = dict.unwrap_or((&Type::Text, &Type::Unknown));
                self.entry(builder, want, key, value, depth)
            }
        };
        entries.retain(|(key, _)| *key != entry.0);
        entries.push(entry);
        Some(Expr::Map(entries))
    }
}

/// Words, runs of blanks, and single marks.
pub fn tokens(text: &str) -> Vec<&str> {
    let class = |c: char| if c.is_alphanumeric() || c == '_' { 1 } else { 2 * u8::from(c.is_whitespace()) };
    let cuts = text.char_indices().tuple_windows().filter(|((_, a), (_, b))| class(*a) == 0 || class(*a) != class(*b));
    let edges = std::iter::once(0).chain(cuts.map(|(_, (at, _))| at)).chain([text.len()]);
    edges.tuple_windows().map(|(from, to)| &text[from..to]).filter(|token| !token.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn tokens_are_words_blanks_and_marks() {
        assert_eq!(super::tokens("é_1  >=(b)"), ["é_1", "  ", ">", "=", "(", "b", ")"]);
        assert!(super::tokens("").is_empty());
    }
}
