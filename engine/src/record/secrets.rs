//! Finds secrets by their names and shapes, and puts the same stand-in wherever each occurs.

use std::collections::HashMap;
use std::sync::LazyLock;

use indexmap::IndexSet;
use precedent_corpus::mine::words;
use regex::bytes::{Regex, RegexBuilder};
use serde_json::{Value as Json, json};

/// Whatever goes by one of these words is a secret.
const PASSWORDS: &str = "password passwd pass pwd passphrase secret cvv cvc";
/// These also name a lexer's tokens and a table's keys, so the value must look the part.
const KEYS: &str =
    "token apikey authorization auth cookie cookies credential credentials signature jwt bearer dsn salt sid";
const PAIRS: [(&str, &str); 3] =
    [("api private access signing encryption license session master", "key"), ("session", "id"), ("card", "number")];
/// A name that ends so tells about a secret, and holds none.
const ABOUT: &str = "type name field label length path file dir url error message header prefix";
/// The first group of each is the secret. What stands before it stays, since code may test for that.
const SHAPES: [&str; 7] = [
    r"\b(?:[sr]k_(?:live|test)_|sk-|whsec_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|npm_|AKIA|ASIA|AIza)([\w-]{12,})",
    r"\b(eyJ[\w-]{6,}\.[\w-]{6,}\.[\w-]*)",
    r"PRIVATE KEY-----\s*([\w+/=\s]{16,})",
    r"://[^\s/:@]*:([^\s/@]+)@",
    r"\b(?:Bearer|Basic) ([\w.~+/=-]*[\d=_-][\w.~+/=-]*)",
    r"(?i)(?:password|passwd|secret|token|api_?key|signature|[?&]key)=([^\s&;'\x22{$%?][^\s&;'\x22]{5,})",
    r"(?i)(?:password|secret|token|api_?key)\x22\s*:\s*\x22([^\x22]{6,})\x22",
];
/// A shorter secret is replaced only where it is a whole text.
const SHORT: usize = 6;
const MAX_NAME: usize = 64;
const MAX_NAMES: usize = 10_000;
/// The members of a record that hold names from the source.
const STRUCTURE: [&str; 6] = ["file", "class", "name", "key", "kind", "variable"];

static SHAPE: LazyLock<Regex> = LazyLock::new(|| {
    let any = SHAPES.map(|shape| format!("(?:{shape})")).join("|");
    RegexBuilder::new(&any).unicode(false).build().expect("the shapes are valid")
});

#[derive(Default)]
pub struct Secrets {
    /// In the order in which they were found, which is all that a stand-in tells beside its length.
    found: IndexSet<String>,
    /// The same few names come in every record.
    names: HashMap<String, Suspicion>,
}

fn has(list: &str, word: &str) -> bool {
    list.split(' ').any(|own| own == word)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Suspicion {
    None,
    Key,
    Password,
}

fn suspicion(name: &str) -> Suspicion {
    let words = words(name);
    let is_pair = |pair: &[String]| PAIRS.iter().any(|(firsts, second)| has(firsts, &pair[0]) && pair[1] == *second);
    match words.last() {
        Some(last) if has(ABOUT, last) || name == "PWD" => Suspicion::None,
        _ if words.iter().any(|word| has(PASSWORDS, word) || word.ends_with("password")) => Suspicion::Password,
        _ if words.iter().any(|word| has(KEYS, word)) || words.windows(2).any(is_pair) => Suspicion::Key,
        _ => Suspicion::None,
    }
}

impl Secrets {
    pub fn count(&self) -> usize {
        self.found.len()
    }

    pub fn learn_variable(&mut self, name: &str, value: &str) {
        let is_secret = suspicion(name) > Suspicion::None || name.ends_with("_KEY");
        // A switch or a limit, such as `AUTH=true`, would take every `true` with it.
        self.learn_text(value, if is_secret && value.len() >= SHORT { Suspicion::Password } else { Suspicion::None });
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
        let mut has_shape = false;
        for found in SHAPE.captures_iter(text.as_bytes()) {
            let secret = found.iter().skip(1).flatten().next().and_then(|secret| text.get(secret.range()));
            self.found.extend(secret.map(|secret| secret.trim_end().into()));
            has_shape |= found.get(0).is_some_and(|whole| whole.len() == text.len());
        }
        let secret =
            ["Bearer ", "Basic ", "Token "].iter().find_map(|scheme| text.strip_prefix(scheme)).unwrap_or(text);
        let is_secret = match suspicion {
            Suspicion::None => false,
            Suspicion::Key => secret.len() >= 16 || (secret.len() >= 8 && !secret.chars().all(char::is_alphabetic)),
            Suspicion::Password => !secret.is_empty(),
        };
        // The word itself is no secret, and is the name of many a field.
        if is_secret && !has_shape && !has(PASSWORDS, secret) {
            self.found.insert(secret.into());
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
        let is_held = |secret: &String| line.contains(json!(secret).to_string().trim_matches('"'));
        let may_hold = line.contains("[\"bytes\"") || self.found.iter().skip(known).any(is_held);
        let mut record = may_hold.then(|| serde_json::from_str(line).ok())??;
        self.replace(&mut record);
        Some(record.to_string())
    }

    fn cleaned(&self, text: &str) -> String {
        let is_held = |secret: &str| if secret.len() < SHORT { secret == text } else { text.contains(secret) };
        let mut held: Vec<_> = self.found.iter().enumerate().filter(|(_, secret)| is_held(secret)).collect();
        // One secret may hold another.
        held.sort_by_key(|(_, secret)| std::cmp::Reverse(secret.len()));
        held.into_iter().fold(text.into(), |text: String, (at, secret)| text.replace(secret, &stand_in(at + 1, secret)))
    }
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
                json!({ "value": ["bytes", format!("sk_live_{secret}").as_bytes()] }),
            ];
            for place in places {
                let text = stripped(json!({ "events": [{ "value": format!("saw {secret}.") }, place] }));
                assert!(!text.contains(&secret) && text.contains("saw stand-in-1"), "{text}");
            }
        }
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
