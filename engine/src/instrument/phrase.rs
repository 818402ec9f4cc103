//! Puts simple conditions into the plain words of a test's title.

use heck::ToSnakeCase;

const MAX_PHRASE: usize = 50;
const MAX_LITERAL: usize = 24;
/// Longer code than this never makes a short phrase, so reading it would be wasted.
pub const MAX_CONDITION: usize = 160;

/// Objects that only carry their members: "strict", not "options strict".
const CARRIERS: &[&str] = &["this", "self", "cls", "options", "opts", "props", "args", "kwargs", "params"];

/// One side of a condition.
pub enum Term {
    /// A variable or a member of one, part by part.
    Name(Vec<String>),
    /// The length of a name.
    Size(String),
    Literal(String),
}

impl Term {
    /// From the parts of `a.b.c`. `None` if that is deep or cryptic.
    pub fn name(mut parts: &[&str]) -> Option<Self> {
        // A capital marks a class or an enum, whose member says enough.
        while let [owner, _, ..] = parts
            && (CARRIERS.contains(owner) || owner.starts_with(char::is_uppercase))
        {
            parts = &parts[1..];
        }
        let parts: Vec<String> = parts
            .iter()
            .map(|part| {
                if matches!(*part, "this" | "self") { "it" } else { part.trim_start_matches(['_', '#']) }.into()
            })
            .collect();
        let is_clear = |part: &String| part.chars().count() > 1 || matches!(part.as_str(), "n" | "x" | "y");
        (parts.len() <= 2 && parts.iter().all(is_clear)).then_some(Self::Name(parts))
    }

    /// From the text between a string's quotes.
    pub fn string(content: &str) -> Option<Self> {
        let is_plain = content.len() <= MAX_LITERAL && !content.contains(|c: char| c == '"' || c.is_control());
        is_plain.then(|| Self::Literal(format!("\"{content}\"")))
    }

    pub fn size(self) -> Option<Self> {
        matches!(self, Self::Name(_)).then(|| Self::Size(self.text()))
    }

    pub fn text(&self) -> String {
        match self {
            Self::Name(parts) => parts.join("."),
            Self::Size(name) => format!("the length of {name}"),
            Self::Literal(text) => text.clone(),
        }
    }
}

pub fn words(name: &str) -> String {
    name.to_snake_case().replace('_', " ")
}

/// "a list", "an array".
pub fn with_article(noun: &str) -> String {
    let lower = noun.to_lowercase();
    let has_vowel_sound =
        lower.starts_with(['a', 'e', 'i', 'o']) || lower.starts_with("un") && !lower.starts_with("uni");
    format!("{} {noun}", if has_vowel_sound { "an" } else { "a" })
}

/// What is true when a condition holds, and when it fails.
#[derive(Default, Clone)]
pub struct Claim {
    pub holds: Option<String>,
    pub fails: Option<String>,
    is_compound: bool,
}

impl Claim {
    fn new(holds: String, fails: String) -> Self {
        let short = |phrase: String| Some(phrase).filter(|phrase| phrase.chars().count() <= MAX_PHRASE);
        Self { holds: short(holds), fails: short(fails), is_compound: false }
    }

    fn verb(subject: &str, holds: &str, fails: &str, object: &str) -> Self {
        Self::new(format!("{subject} {holds} {object}"), format!("{subject} {fails} {object}"))
    }

    pub fn is(subject: &Term, quality: &str) -> Self {
        Self::verb(&subject.text(), "is", "is not", quality)
    }

    pub fn negated(self) -> Self {
        Self { holds: self.fails, fails: self.holds, ..self }
    }

    pub fn and(self, other: Self) -> Self {
        if self.is_compound || other.is_compound {
            return Self::default();
        }
        let join = |first: Option<String>, word: &str, second: Option<String>| {
            Some(format!("{} {word} {}", first?, second?)).filter(|phrase| phrase.chars().count() <= MAX_PHRASE)
        };
        let (holds, fails) = (join(self.holds, "and", other.holds), join(self.fails, "or", other.fails));
        Self { holds, fails, is_compound: true }
    }

    pub fn or(self, other: Self) -> Self {
        self.negated().and(other.negated()).negated()
    }

    /// A term that is a condition by itself.
    pub fn truthy(term: &Term) -> Option<Self> {
        let parts = match term {
            Term::Name(parts) => parts,
            Term::Size(name) => return Some(Self::verb(name, "is not", "is", "empty")),
            Term::Literal(_) => return None,
        };
        let (last, owner) = parts.split_last()?;
        let subject = owner.first().map_or("it", String::as_str);
        let name = term.text();
        Self::flag(subject, &words(last))
            .or_else(|| Some(Self::new(format!("{name} is truthy"), format!("{name} is falsy"))))
    }

    /// What a name such as `isEmpty` or `has_items` says of a subject.
    pub fn flag(subject: &str, name: &str) -> Option<Self> {
        match name.split_once(' ')? {
            ("is", quality) => Some(Self::verb(subject, "is", "is not", quality)),
            ("has", thing) => Some(Self::verb(subject, "has", "has no", thing)),
            ("can", deed) => Some(Self::verb(subject, "can", "cannot", deed)),
            _ => None,
        }
    }

    pub fn comparison(left: &Term, operator: &str, right: &Term) -> Option<Self> {
        match (left, operator, right) {
            // `self.size` and `size` have the same words.
            _ if left.text() == right.text() => None,
            (_, "in", _) => Some(Self::verb(&left.text(), "is in", "is not in", &right.text())),
            (_, "not in", _) => Self::comparison(left, "in", right).map(Self::negated),
            (Term::Literal(_), _, Term::Literal(_)) => None,
            (Term::Literal(_), ..) => Self::comparison(right, mirrored(operator), left),
            (_, "!=" | "!==" | "is not", _) => Self::comparison(left, "==", right).map(Self::negated),
            (_, ">=", _) => Self::comparison(left, "<", right).map(Self::negated),
            (_, ">", _) => Self::comparison(left, "<=", right).map(Self::negated),
            (Term::Size(name), _, Term::Literal(limit))
                if matches!((operator, limit.as_str()), ("==" | "===" | "<=", "0") | ("<", "1")) =>
            {
                Some(Self::verb(name, "is", "is not", "empty"))
            }
            (_, "==" | "===", Term::Name(_) | Term::Size(_)) if !right.text().starts_with(char::is_uppercase) => {
                Some(Self::verb(&left.text(), "equals", "does not equal", &right.text()))
            }
            (_, "==" | "===" | "is", _) => Some(Self::is(left, &right.text())),
            (_, "<", _) => Some(Self::verb(&left.text(), "is below", "is at least", &right.text())),
            (_, "<=", _) => Some(Self::verb(&left.text(), "is at most", "is above", &right.text())),
            _ => None,
        }
    }

    /// A method that looks for its argument in its receiver.
    pub fn search(receiver: &Term, method: &str, argument: &Term) -> Option<Self> {
        let (holds, fails) = match method.to_lowercase().as_str() {
            "startswith" => ("starts with", "does not start with"),
            "endswith" => ("ends with", "does not end with"),
            "includes" => ("includes", "does not include"),
            "has" => ("has", "does not have"),
            _ => return None,
        };
        Some(Self::verb(&receiver.text(), holds, fails, &argument.text()))
    }
}

fn mirrored(operator: &str) -> &str {
    match operator {
        "<" => ">",
        "<=" => ">=",
        ">" => "<",
        ">=" => "<=",
        symmetric => symmetric,
    }
}
