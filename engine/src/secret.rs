//! Tells secrets by their names and shapes, for packs and for recordings.

use std::ops::Range;
use std::sync::LazyLock;

use heck::ToSnakeCase;
use regex::Regex;

/// A shorter secret is replaced only where it is a whole string, as it may be a part of any word.
pub const MIN_EMBEDDED: usize = 6;

pub fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("it is valid")
}

/// In `snake_case`. The second group holds names that a parser or a map uses too.
static SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| {
    compiled(concat!(
        "(?:^|_)(?:(pass|passw(?:or)?ds?|passphrase|pwd|secrets?|credentials?|authorization|cvv|card_number|",
        "(?:api|access|auth|private|signing|refresh|bearer|session)_?(?:key|token)s?)|(token|key|auth|cookie|dsn|jwt|signature|session_id))",
        r"\d*(?:_|$)"
    ))
});
/// A name and its value inside a text, such as `password=hunter2`, `"token": "…"` or `Bearer …`.
static LABELLED: LazyLock<Regex> =
    LazyLock::new(|| compiled(r#"\w+://[^\s/:@]*:|\b(?:Bearer|Basic) |([A-Za-z][\w-]*)["']?\s*[=:]\s*["'`]?"#));
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    compiled(concat!(
        r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY.*|\b(?:(?:AKIA|ASIA)[A-Z0-9]{12,}|eyJ[\w.-]{16,}|",
        r"(?:gh[pousr]_|github_pat_|glpat-|npm_|pypi-|hf_|xox[a-z]-|[sr]k_(?:live|test)_|sk-|whsec_|AIza)[\w-]{12,})|",
        r"([A-Za-z0-9+/_-]{24,})"
    ))
});

/// What a name says of the values that go by it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Suspicion {
    None,
    /// They are secrets if they look the part.
    Some,
    Sure,
}

impl Suspicion {
    pub fn of(name: &str) -> Self {
        match SECRET_NAME.captures(&name.to_snake_case()) {
            Some(found) if found.get(1).is_some() => Self::Sure,
            Some(_) => Self::Some,
            None => Self::None,
        }
    }

    pub fn holds_of(self, value: &str) -> bool {
        let is_opaque = || value.len() >= 10 && !value.contains(' ') && value.contains(|c: char| c.is_ascii_digit());
        value.len() > 2 && (self == Self::Sure || (self == Self::Some && is_opaque()))
    }
}

pub fn is_secret(name: &str, value: &str) -> bool {
    Suspicion::of(name).holds_of(value)
}

/// Where `text` holds a key of a known shape, or a run of random characters.
pub fn tokens(text: &str) -> Vec<Range<usize>> {
    let secret = TOKEN.captures_iter(text).filter(|found| found.get(1).is_none_or(|run| is_random(run.as_str())));
    secret.map(|found| found.get_match().range()).collect()
}

/// Letters and digits take turns in it, as they do in no name or path that a person wrote.
fn is_random(text: &str) -> bool {
    let turns = text.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() && pair[1].is_ascii_alphabetic());
    let is_uuid = text.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    turns.count() >= 3 && !is_uuid
}

/// Where `text` holds a value that a label before it shows to be secret.
pub fn labelled(text: &str, is_code: bool) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for label in LABELLED.captures_iter(text) {
        let (start, rest) = (label.get_match().end(), &text[label.get_match().end()..]);
        let value = rest.split(|c: char| c.is_whitespace() || "\"'`&;,@".contains(c)).next().unwrap_or_default();
        let is_hidden = match label.get(1) {
            Some(_) if ["Bearer", "Basic"].contains(&value) => false,
            Some(name) => is_secret(name.as_str(), value) && (!is_code || label[0].ends_with(['"', '\'', '`'])),
            None if label[0].ends_with(':') => rest[value.len()..].starts_with('@'),
            None => value.len() >= 8 && value.contains(|c: char| !c.is_lowercase()),
        };
        if is_hidden && found.last().is_none_or(|last| start >= last.end) {
            found.push(start..start + value.len());
        }
    }
    found
}

/// `text` without what is a secret by its shape, by its label, by being a secret variable's value, or by being `known`.
pub fn stripped(text: &str, known: Option<&str>) -> String {
    const STAND_IN: &str = "REDACTED";
    let variables = std::env::vars_os().filter_map(|(name, value)| {
        value
            .into_string()
            .ok()
            .filter(|value| value.len() >= MIN_EMBEDDED && is_secret(&name.to_string_lossy(), value))
    });
    let mut places = [tokens(text), labelled(text, true)].concat();
    for secret in variables.chain(known.map(String::from)) {
        places.extend(text.match_indices(&secret).map(|(start, _)| start..start + secret.len()));
    }
    places.sort_by_key(|place| place.start);
    let (mut stripped, mut done) = (String::new(), 0);
    for place in places {
        if place.start >= done {
            stripped.extend([&text[done..place.start], STAND_IN]);
        }
        done = done.max(place.end);
    }
    stripped + &text[done..]
}
