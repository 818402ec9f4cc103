//! The word lists of `locales/`, and the templates in them. `common.txt` describes the notation.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::{Error, Result};

pub const LOCALES: [&str; 5] = ["en", "de", "es", "fr", "ja"];
const FILES: [&str; 5] = [
    include_str!("../../locales/en.txt"),
    include_str!("../../locales/de.txt"),
    include_str!("../../locales/es.txt"),
    include_str!("../../locales/fr.txt"),
    include_str!("../../locales/ja.txt"),
];
const COMMON: &str = include_str!("../../locales/common.txt");
const ALPHABETS: [(char, &str); 5] = [
    ('#', "0123456789"),
    ('%', "123456789"),
    ('?', "ABCDEFGHJKLMNPQRSTUVWXYZ"),
    ('*', "0123456789abcdef"),
    ('~', "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"),
];

pub type ListId = usize;

pub struct Locale {
    names: Vec<&'static str>,
    lists: Vec<List>,
}

struct List {
    templates: Vec<Vec<Part>>,
    /// Which of `Voice::traits` picks the template, if chance does not.
    fixed_by: Option<usize>,
}

enum Part {
    Text(&'static str),
    OneOf(&'static str),
    List(ListId),
    TwoDigits(u8, u8),
    Year,
    Serial,
}

/// What the texts of one field have in common with their neighbours.
#[derive(Clone, Copy)]
pub struct Voice {
    /// Pick the first name, the last name and the place, so that an object's fields agree.
    pub traits: [u16; 3],
    pub years: (u32, u32),
    /// Sets a value apart where it must be unique.
    pub serial: Option<u64>,
}

impl Locale {
    /// Takes `de`, `de-AT` or `de_DE.UTF-8`.
    pub fn named(name: &str) -> Result<Self> {
        let language = name.split(['-', '_']).next().unwrap_or_default().to_lowercase();
        let position = LOCALES.iter().position(|known| *known == language);
        let position = position.ok_or_else(|| {
            Error::Input(format!("there are no words for the locale {name:?}; use one of {}", LOCALES.join(", ")))
        })?;
        let lines = COMMON.lines().chain(FILES[position].lines()).filter(|line| !line.starts_with("//"));
        let lines: BTreeMap<_, _> = lines.filter_map(|line| line.split_once(": ")).collect();
        let mut locale = Self { names: lines.keys().copied().collect(), lists: Vec::new() };
        for (name, templates) in lines {
            let fixed_by = match name.trim_end_matches("_ascii") {
                "first" => Some(0),
                "last" => Some(1),
                "city" | "region" | "postcode" => Some(2),
                _ => None,
            };
            let templates = templates.split('|').map(|template| locale.parse(template)).collect();
            locale.lists.push(List { templates, fixed_by });
        }
        Ok(locale)
    }

    pub fn list(&self, name: &str) -> ListId {
        self.names.binary_search(&name).expect("every locale has every list")
    }

    fn parse(&self, mut rest: &'static str) -> Vec<Part> {
        let alphabet = |mark: char| ALPHABETS.iter().find(|(known, _)| *known == mark).map(|&(_, letters)| letters);
        let mut parts = Vec::new();
        while !rest.is_empty() {
            let part;
            (part, rest) = if let Some((name, after)) = rest.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
                let range = name.split_once('-').and_then(|(low, high)| low.parse().ok().zip(high.parse().ok()));
                match (name, range) {
                    (_, Some((low, high))) => (Part::TwoDigits(low, high), after),
                    ("year", _) => (Part::Year, after),
                    ("serial", _) => (Part::Serial, after),
                    _ => (Part::List(self.list(name)), after),
                }
            } else if let Some(letters) = rest.chars().next().and_then(alphabet) {
                (Part::OneOf(letters), &rest[1..])
            } else {
                let (text, after) =
                    rest.split_at(rest.find(|c| c == '{' || alphabet(c).is_some()).unwrap_or(rest.len()));
                (Part::Text(text), after)
            };
            parts.push(part);
        }
        parts
    }

    pub fn write(&self, list: ListId, voice: &Voice, rng: &mut Rng, text: &mut String) {
        let List { templates, fixed_by } = &self.lists[list];
        let position = match fixed_by {
            Some(which) => usize::from(voice.traits[*which]) % templates.len(),
            None => rng.usize(..templates.len()),
        };
        for part in &templates[position] {
            match part {
                Part::Text(literal) => text.push_str(literal),
                Part::OneOf(letters) => text.push(letters.as_bytes()[rng.usize(..letters.len())].into()),
                Part::List(list) => self.write(*list, voice, rng, text),
                Part::TwoDigits(low, high) => {
                    let number = rng.u8(low..=high);
                    text.extend([number / 10, number % 10].map(|digit| char::from(b'0' + digit)));
                }
                Part::Year => text.push_str(&rng.u32(voice.years.0..=voice.years.1).to_string()),
                Part::Serial => text.extend(voice.serial.map(|serial| (serial + 1).to_string())),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_locale_has_every_list_and_its_tied_lists_line_up() {
        let english = Locale::named("en").unwrap();
        for name in LOCALES {
            let locale = Locale::named(name).unwrap();
            assert_eq!(locale.names, english.names);
            let length = |list| locale.lists[locale.list(list)].templates.len();
            for (left, right) in
                [("first", "first_ascii"), ("last", "last_ascii"), ("city", "region"), ("city", "postcode")]
            {
                assert_eq!(length(left), length(right), "{name}: {right}");
            }
        }
    }
}
