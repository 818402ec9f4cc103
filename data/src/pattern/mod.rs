//! A schema's regular expressions: what they match, and texts that they may match.

mod translate;

use fancy_regex::Regex;
use fastrand::Rng;
use regex_syntax::hir::{Class, Hir, HirKind};

/// How many times more than it must a repetition goes round, where no length is asked for.
const SPARE_ROUNDS: usize = 6;
/// In bytes. Nested counts multiply.
const MAX_SAMPLE: usize = 1 << 20;

pub struct Pattern {
    regex: Regex,
    shape: Piece,
}

enum Piece {
    Text(String),
    /// Its letters and digits, and all its printable characters.
    Class([Vec<char>; 2]),
    Repeat {
        piece: Box<Piece>,
        least: usize,
        most: usize,
    },
    Sequence(Vec<Piece>),
    Choice(Vec<Piece>),
}

impl Pattern {
    pub fn new(source: &str) -> Result<Self, String> {
        let translation = translate::translate(source);
        let regex = Regex::new(&translation.exact).map_err(|error| error.to_string())?;
        let hir = regex_syntax::parse(&translation.plain).unwrap_or_else(|_| Hir::empty());
        Ok(Self { regex, shape: Piece::of(&hir) })
    }

    pub fn matches(&self, text: &str) -> bool {
        self.regex.is_match(text).unwrap_or(false)
    }

    /// It aims at `length`, if given. Look-arounds are left to chance, so the caller must check the text.
    pub fn sample(&self, rng: &mut Rng, length: Option<usize>) -> String {
        let mut text = String::new();
        self.shape.write(rng, &mut length.map(|length| length.saturating_sub(self.shape.shortest())), &mut text);
        text
    }
}

impl Piece {
    fn of(hir: &Hir) -> Self {
        match hir.kind() {
            HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => Self::Text(String::new()),
            HirKind::Literal(literal) => Self::Text(String::from_utf8_lossy(&literal.0).into()),
            HirKind::Class(Class::Unicode(class)) => {
                let members = || class.iter().flat_map(|range| range.start()..=range.end());
                let mut printable: Vec<_> = members().take_while(char::is_ascii).filter(|c| !c.is_control()).collect();
                if printable.is_empty() {
                    printable = members().take(256).collect();
                }
                let plain: Vec<_> = printable.iter().copied().filter(|c| c.is_alphanumeric()).collect();
                Self::Class([if plain.is_empty() { printable.clone() } else { plain }, printable])
            }
            HirKind::Repetition(repetition) => Self::Repeat {
                piece: Box::new(Self::of(&repetition.sub)),
                least: (repetition.min as usize).min(MAX_SAMPLE),
                most: repetition.max.map_or(usize::MAX, |most| most as usize),
            },
            HirKind::Capture(capture) => Self::of(&capture.sub),
            HirKind::Concat(parts) => Self::Sequence(parts.iter().map(Self::of).collect()),
            HirKind::Alternation(options) => Self::Choice(options.iter().map(Self::of).collect()),
        }
    }

    fn shortest(&self) -> usize {
        match self {
            Self::Text(text) => text.chars().count(),
            Self::Class(_) => 1,
            Self::Repeat { piece, least, .. } => piece.shortest().saturating_mul(*least),
            Self::Sequence(parts) => parts.iter().map(Self::shortest).fold(0, usize::saturating_add),
            Self::Choice(options) => options.iter().map(Self::shortest).min().unwrap_or_default(),
        }
    }

    /// `spare` is how many characters are still wanted beyond the shortest text.
    fn write(&self, rng: &mut Rng, spare: &mut Option<usize>, text: &mut String) {
        match self {
            Self::Text(literal) => text.push_str(literal),
            Self::Class(groups) => {
                let group = &groups[usize::from(rng.u8(..4) == 0)];
                text.extend(rng.choice(group));
            }
            Self::Repeat { piece, least, most } => {
                let more = match spare {
                    Some(spare) => {
                        let each = piece.shortest().max(1);
                        let fitting = (*spare / each).min(most - least);
                        let more = if rng.bool() { fitting } else { rng.usize(..=fitting) };
                        *spare -= more * each;
                        more
                    }
                    None => rng.usize(..=SPARE_ROUNDS.min(most - least)),
                };
                for _ in 0..least + more {
                    if text.len() > MAX_SAMPLE {
                        break;
                    }
                    piece.write(rng, spare, text);
                }
            }
            Self::Sequence(parts) => parts.iter().for_each(|part| part.write(rng, spare, text)),
            Self::Choice(options) => options[rng.usize(..options.len())].write(rng, spare, text),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expressions_mean_what_they_do_in_ecmascript() {
        let rows = [
            (r"^\d+$", "42", "٤٢"),
            (r"^[\w-.]+$", "a-b.c", "é"),
            (r"^[[a&&b]+$", "[&a", "c"),
            (r"^a{x}\/\<$", "a{x}/<", "a"),
            (r"^.\cJ[^]$", "a\n\n", "\r\n\n"),
            (r"^(?!ab)(\p{Lu})\1$", "ÄÄ", "ÄB"),
        ];
        for (source, matching, other) in rows {
            let pattern = Pattern::new(source).unwrap();
            assert!(pattern.matches(matching) && !pattern.matches(other), "{source}");
        }
    }

    #[test]
    fn samples_match() {
        let mut rng = Rng::with_seed(1);
        for source in [r"^[A-Z]{2}-\d{3,}(\.[^\s,]+)?$", r"(a|bc)+\W", r"^[\u4e00-\u9fa5]{2}$"] {
            let pattern = Pattern::new(source).unwrap();
            assert!((0..200).all(|length| pattern.matches(&pattern.sample(&mut rng, (length < 30).then_some(length)))));
        }
    }
}
