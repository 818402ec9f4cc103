//! Takes secrets and the paths of someone's machine out of a suite.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use camino::Utf8Path;
use precedent_corpus::case::{Expr, Piece, Provider, Step};
use precedent_corpus::mine::Suite;
use regex::Regex;

use crate::secret::{MIN_EMBEDDED, compiled, is_secret, labelled, tokens};

const REDACTED: &str = "redacted";
/// The part that says whose machine it is.
static MACHINE_PATH: LazyLock<Regex> = LazyLock::new(|| {
    compiled(
        r#"(^|[\s"'`=(:]|//)(?:/(?:home|Users)/[^/\s"'`]+|/(?:root|tmp|var|opt|mnt|srv|usr|etc)\b|\b[A-Z]:\\+(?:Users\\+[^\\\s"'`]+)?)"#,
    )
});

pub fn scrub(suite: &mut Suite, root: &Utf8Path) {
    let scrubber = Scrubber { secrets: named_secrets(suite), root };
    suite.rewrite(|expr| match expr {
        Expr::Text(text) => _ = scrubber.clean(text),
        Expr::Bytes(bytes) if scrubber.clean(&mut String::from_utf8_lossy(bytes).into()) => *bytes = REDACTED.into(),
        Expr::Code { pieces, .. } => {
            for piece in pieces {
                if let Piece::Text(code) = piece {
                    scrubber.clean_code(code);
                }
            }
        }
        Expr::Symbol(symbol) if matches!(&symbol.provider, Provider::Import { module, .. } if module.specifier.starts_with('/')) => {
            if let Provider::Import { module, .. } = &mut Arc::make_mut(symbol).provider            {
                scrubber.clean(&mut module.specifier);
            }
        }
        _ => {}
    });
    for example in &mut suite.examples {
        // With no subject, these are the words of its title.
        if scrubber.clean(&mut example.title) && example.subject.is_none() {
            example.description.words.clear();
        }
    }
    // A key names the value beside it.
    suite.samples.iter_mut().for_each(|sample| sample.names.retain(|name| !scrubber.clean(&mut name.clone())));
}

/// The strings that a variable, a key or a parameter with a secret's name holds anywhere in the suite.
fn named_secrets(suite: &mut Suite) -> BTreeSet<String> {
    let mut secrets = BTreeSet::new();
    let mut note = |name: &str, value: &Expr| {
        let text = match value.untyped() {
            Expr::Text(text) => Cow::from(text),
            Expr::Bytes(bytes) => String::from_utf8_lossy(bytes),
            _ => return,
        };
        secrets.extend(is_secret(name, &text).then(|| text.into_owned()));
    };
    for sample in &suite.samples {
        sample.names.iter().for_each(|name| note(name, &sample.recipe.value));
    }
    for step in suite.examples.iter().flat_map(|example| &example.case.steps) {
        match step {
            Step::Bind { name, value, .. } => note(name, value),
            Step::Assign { target, value } => note(name_of(target), value),
            Step::Expect { actual, check } => check.exprs().into_iter().for_each(|value| note(name_of(actual), value)),
            _ => {}
        }
    }
    suite.rewrite(|expr| match &*expr {
        Expr::Map(entries) => entries.iter().for_each(|(key, value)| note(name_of(key), value)),
        Expr::Call(_, args) | Expr::New(_, args) => {
            args.iter().for_each(|arg| note(arg.keyword.as_deref().unwrap_or_default(), &arg.value));
            // `setenv("API_KEY", "…")`
            args.windows(2).for_each(|pair| note(pair[0].value.as_text().unwrap_or_default(), &pair[1].value));
        }
        Expr::Code { pieces, .. } => {
            let mut name = "";
            for piece in pieces {
                match piece {
                    Piece::Text(code) => {
                        name = code
                            .rsplit(|c: char| !c.is_alphanumeric() && c != '_')
                            .find(|it| !it.is_empty())
                            .unwrap_or(name)
                    }
                    Piece::Expr(value) => {
                        note(name, value);
                        name = name_of(value);
                    }
                    Piece::Types(_) => {}
                }
            }
        }
        _ => {}
    });
    secrets
}

fn name_of(expr: &Expr) -> &str {
    match expr {
        Expr::Index(_, key) => name_of(key),
        _ => expr.as_text().or(expr.last_name()).unwrap_or_default(),
    }
}

struct Scrubber<'a> {
    secrets: BTreeSet<String>,
    root: &'a Utf8Path,
}

impl Scrubber<'_> {
    /// Tells whether it changed the text.
    fn clean(&self, text: &mut String) -> bool {
        let mut cleaned = if self.secrets.contains(text) { REDACTED.into() } else { unlabelled(text, false) };
        self.clean_within(&mut cleaned, "");
        std::mem::replace(text, cleaned) != *text
    }

    /// In code, only what stands in quotes can be a secret.
    fn clean_code(&self, code: &mut String) {
        if code.contains(['"', '\'', '`', '/', '#']) {
            *code = unlabelled(code, true);
            ["\"", "'", "`"].iter().for_each(|quote| self.clean_within(code, quote));
        }
    }

    fn clean_within(&self, text: &mut String, quote: &str) {
        for secret in self.secrets.iter().filter(|secret| !quote.is_empty() || secret.len() >= MIN_EMBEDDED) {
            if text.contains(secret) {
                *text = text.replace(&format!("{quote}{secret}{quote}"), &format!("{quote}{REDACTED}{quote}"));
            }
        }
        if self.root.parent().is_some() && text.contains(self.root.as_str()) {
            *text = text.replace(self.root.as_str(), ".");
        }
        *text = MACHINE_PATH.replace_all(&redacted(text, tokens(text)), "${1}.").into_owned();
    }
}

/// `text` without the values that a label before them shows to be secret.
fn unlabelled(text: &str, is_code: bool) -> String {
    redacted(text, labelled(text, is_code))
}

fn redacted(text: &str, secrets: Vec<Range<usize>>) -> String {
    let mut text = text.to_owned();
    secrets.into_iter().rev().for_each(|secret| text.replace_range(secret, REDACTED));
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cleaned(text: &str) -> String {
        let mut text = text.into();
        Scrubber { secrets: BTreeSet::new(), root: "/builds/shop".into() }.clean(&mut text);
        text
    }

    #[test]
    fn secrets_and_machine_paths_go() {
        for (text, expected) in [
            ("postgres://ann:hunter2@db/shop", "postgres://ann:redacted@db/shop"),
            ("/login?user=ann&password=hunter2&next=1", "/login?user=ann&password=redacted&next=1"),
            (r#"{"apiKey": "hunter2"}"#, r#"{"apiKey": "redacted"}"#),
            ("Bearer abcDEF123456", "Bearer redacted"),
            ("id 9f86d081884c7d659a2feaa0c55ad015", "id redacted"),
            ("/home/ann/data.csv", "./data.csv"),
            ("open(/builds/shop/a.txt)", "open(./a.txt)"),
        ] {
            assert_eq!(cleaned(text), expected);
        }
    }

    #[test]
    fn ordinary_text_stays() {
        let texts =
            ["/api/users/12", "token: select", "http://localhost:8080/home/x", "a_rather_long_name_of_a_test_2"];
        texts.iter().for_each(|text| assert_eq!(cleaned(text), *text));
    }
}
