//! Finds the secrets in records, and puts the same stand-in wherever each occurs.

use std::collections::HashMap;

use indexmap::IndexMap;
use itertools::Itertools;
use precedent_corpus::mine::words;
use precedent_corpus::text::is_among;
use regex::Regex;
use serde_json::{Value as Json, json};

use crate::secret::{MIN_EMBEDDED, Suspicion, compiled, labelled, tokens};

/// A name that ends so tells about a secret, and holds none.
const ABOUT: &str = "type name field label length path file dir url error message header prefix";
/// In letters and digits.
const TELLING: std::ops::Range<usize> = 10..200;
const MAX_NAME: usize = 64;
const MAX_NAMES: usize = 10_000;
/// The members of a record that hold names from the source.
const STRUCTURE: [&str; 6] = ["file", "class", "name", "key", "kind", "variable"];

#[derive(Default)]
pub struct Secrets {
    /// In the order in which they were found, which is all that a stand-in tells beside its length.
    /// Each with an expression for its other spellings.
    found: IndexMap<String, Option<Regex>>,
    /// The same few names come in every record.
    names: HashMap<String, Suspicion>,
}

fn suspicion(name: &str) -> Suspicion {
    let is_about = words(name).last().is_some_and(|last| is_among(ABOUT, last));
    if is_about || name == "PWD" { Suspicion::None } else { Suspicion::of(name) }
}

impl Secrets {
    pub fn count(&self) -> usize {
        self.found.len()
    }

    pub fn learn_variable(&mut self, name: &str, value: &str) {
        let is_secret = suspicion(name) > Suspicion::None;
        // A switch or a limit, such as `AUTH=true`, would take every `true` with it.
        self.learn_text(
            value,
            if is_secret && value.len() >= MIN_EMBEDDED { Suspicion::Sure } else { Suspicion::None },
        );
    }

    pub fn learn(&mut self, record: &Json) {
        self.search(record, Suspicion::None);
    }

    fn search_under(&mut self, json: &Json, names: &[&Json], inherited: Suspicion) {
        let mut most = inherited;
        for name in names.iter().filter_map(|name| name.as_str()).filter(|name| name.len() <= MAX_NAME) {
            if self.names.len() > MAX_NAMES {
                self.names.clear();
            }
            let known = self.names.get(name).copied();
            most = most.max(known.unwrap_or_else(|| *self.names.entry(name.into()).or_insert(suspicion(name))));
        }
        self.search(json, most);
    }

    fn search(&mut self, json: &Json, inherited: Suspicion) {
        match json {
            Json::String(text) => self.learn_text(text, inherited),
            Json::Array(parts) => match (parts.first().and_then(Json::as_str), &parts[..]) {
                (Some("literal" | "map"), [_, _, Json::Array(keys), Json::Array(values)]) => {
                    keys.iter().for_each(|key| self.search(key, Suspicion::None));
                    keys.iter().zip(values).for_each(|(key, value)| self.search_under(value, &[key], inherited));
                }
                (Some("list" | "tuple" | "set"), [_, _, Json::Array(items)]) => {
                    items.iter().for_each(|item| self.search(item, inherited));
                    if let [name @ Json::String(_), value @ Json::String(_)] = &items[..] {
                        self.search_under(value, &[name], inherited);
                    }
                }
                (Some("bytes"), [_, bytes]) => self.learn_text(&text_of(bytes), inherited),
                (Some(_), _) => {}
                (None, _) => parts.iter().for_each(|part| self.search(part, inherited)),
            },
            Json::Object(members) => {
                // As in `headers.get("authorization")` and `setHeader("cookie", …)`.
                let first = &json["args"][0]["value"];
                let subject = if first.as_str().is_some_and(|text| !text.contains(' ')) { first } else { &Json::Null };
                let names = [&json["name"], &json["key"], &json["variable"], subject, &json["call"]["name"]];
                for (key, member) in members.iter().filter(|(key, _)| !STRUCTURE.contains(&key.as_str())) {
                    self.search_under(
                        member,
                        if key == "value" || key == "returned" { &names } else { &[] },
                        inherited,
                    );
                }
                self.search_under(&json["args"][1]["value"], &[subject], inherited);
            }
            _ => {}
        }
    }

    fn learn_text(&mut self, text: &str, suspicion: Suspicion) {
        let places = labelled(text, false).into_iter().chain(tokens(text));
        let whole = ["Bearer ", "Basic ", "Token "].iter().find_map(|scheme| text.strip_prefix(scheme)).unwrap_or(text);
        let secrets = places.map(|place| &text[place]).chain(suspicion.holds_of(whole).then_some(whole));
        // The word itself is no secret, and is the name of many a field.
        for secret in secrets.filter(|it| !["", "password", "secret"].contains(it)) {
            self.found.entry(secret.into()).or_insert_with(|| spellings(secret));
        }
    }

    pub fn replace(&self, json: &mut Json) {
        match json {
            Json::String(text) => *text = self.cleaned(text),
            Json::Array(parts) => match parts.first().and_then(Json::as_str) {
                Some("bytes") => {
                    let text = text_of(&parts[parts.len() - 1]);
                    if self.cleaned(&text) != text {
                        *json = json!(["bytes", self.cleaned(&text).as_bytes()]);
                    }
                }
                Some("ill") => *json = json!(["unavailable"]),
                _ => parts.iter_mut().for_each(|part| self.replace(part)),
            },
            Json::Object(members) => {
                let values = members.iter_mut().filter(|(key, _)| !STRUCTURE.contains(&key.as_str()));
                values.for_each(|(_, member)| self.replace(member));
            }
            _ => {}
        }
    }

    /// A record's line without the secrets that were found after the first `known`, if it holds any.
    pub fn mended(&self, line: &str, known: usize) -> Option<String> {
        let is_held = |(secret, spellings): (&String, &Option<Regex>)| {
            line.contains(json!(secret).to_string().trim_matches('"'))
                || spellings.as_ref().is_some_and(|it| it.is_match(line))
        };
        let may_hold = line.contains("[\"bytes\"") || self.found.iter().skip(known).any(is_held);
        let mut record = may_hold.then(|| serde_json::from_str(line).ok())??;
        self.replace(&mut record);
        Some(record.to_string())
    }

    fn cleaned(&self, text: &str) -> String {
        let mut held: Vec<_> = self.found.keys().enumerate().filter(|(_, secret)| is_held(secret, text)).collect();
        // One secret may hold another.
        held.sort_by_key(|(_, secret)| std::cmp::Reverse(secret.len()));
        let mut text = held
            .into_iter()
            .fold(text.into(), |text: String, (at, secret)| text.replace(secret, &stand_in(at + 1, secret)));
        for (at, (secret, spellings)) in self.found.iter().enumerate() {
            let in_its_case = |found: &regex::Captures| match stand_in(at + 1, secret) {
                lower if found[0].contains(char::is_lowercase) => lower,
                lower => lower.to_uppercase(),
            };
            if let Some(spellings) = spellings.as_ref().filter(|it| it.is_match(&text)) {
                text = spellings.replace_all(&text, in_its_case).into();
            }
        }
        text
    }
}

/// Matches a secret in another case or with other signs between its parts, as in a slug or a URL. A secret that may be
/// ordinary words has no other spellings.
fn spellings(secret: &str) -> Option<Regex> {
    let parts =
        secret.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|part| !part.is_empty()).collect_vec();
    let is_telling = TELLING.contains(&parts.concat().len()) && secret.contains(|letter: char| letter.is_ascii_digit());
    is_telling.then(|| compiled(&format!("(?i-u){}", parts.join("(?:[[:punct:] ]|%[[:xdigit:]]{2}){0,3}"))))
}

fn is_held(secret: &str, text: &str) -> bool {
    if secret.len() < MIN_EMBEDDED { secret == text } else { text.len() >= secret.len() && text.contains(secret) }
}

/// As long as the secret, and all digits if that is, so that the code's checks come out the same.
fn stand_in(number: usize, secret: &str) -> String {
    let length = secret.chars().count().min(64);
    match () {
        () if secret.chars().all(|letter| letter.is_ascii_digit()) => format!("{number:0>length$}"),
        () if length < 10 => format!("{number:x>length$}"),
        () => format!("{:x<length$}", format!("stand-in-{number}")),
    }
}

fn text_of(bytes: &Json) -> String {
    String::from_utf8_lossy(&serde_json::from_value::<Vec<u8>>(bytes.clone()).unwrap_or_default()).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stripped(mut record: Json) -> String {
        let mut secrets = Secrets::default();
        secrets.learn(&record);
        secrets.replace(&mut record);
        record.to_string()
    }

    #[test]
    fn a_secret_goes_from_every_place_once_one_place_gives_it_away() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..200 {
            let secret: String = (0..random.usize(12..40)).map(|_| random.alphanumeric()).chain(['7']).collect();
            let places = [
                json!({ "name": "newPassword", "value": secret }),
                json!({ "value": ["literal", 1, ["X-Api-Key"], [secret]] }),
                json!({ "key": "get", "args": [{ "value": "authorization" }], "value": format!("Bearer {secret}") }),
                json!({ "key": "setHeader", "args": [{ "value": "Set-Cookie" }, { "value": secret }] }),
                json!({ "value": format!("postgres://app:{secret}@db/shop") }),
                json!({ "value": format!("/reset?user=1&token={secret}") }),
                json!({ "value": format!("{{\"password\": \"{secret}\"}}") }),
                json!({ "value": ["bytes", format!("token={secret}").as_bytes()] }),
            ];
            for place in places {
                let text = stripped(json!({ "events": [{ "value": format!("saw {secret}.") }, place] }));
                assert!(!text.contains(&secret) && text.contains("saw stand-in-1"), "{text}");
            }
        }
    }

    #[test]
    fn a_secret_goes_in_its_other_spellings_too() {
        let spelled = ["login-sk-zebra7-quartz91", "SK_ZEBRA7_QUARTZ91", "?k=sk_Zebra7%2FQuartz91", "skZebra7Quartz91"];
        let events = spelled.map(|value| json!({ "value": value }));
        let text = stripped(json!({ "events": events, "name": "apiKey", "value": "sk_Zebra7/Quartz91" }));
        assert!(!text.to_lowercase().contains("zebra"), "{text}");
        assert!(text.contains("login-stand-in-1x") && text.contains("STAND-IN-1X"), "{text}");
    }

    #[test]
    fn what_only_sounds_like_a_secret_stays() {
        for (name, value) in
            [("token", "select"), ("token_type", "Keyword.DML"), ("key", "user-17"), ("passwordFile", "/a/b")]
        {
            let record = json!({ "name": name, "value": value });
            assert_eq!(stripped(record.clone()), record.to_string());
        }
    }
}
