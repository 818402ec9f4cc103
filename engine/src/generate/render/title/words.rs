//! The English of titles. A phrase is made with its verb in the base form, and then put in the team's voice.

use heck::ToSnakeCase;
use itertools::Itertools;
use precedent_corpus::case::Expr;
use precedent_corpus::mine::words;
use precedent_corpus::text::is_among;

use crate::generate::scene::Scene;
use crate::instrument::with_article;

const MAX_VALUE: usize = 28;
const MAX_CODE: usize = 44;
/// First words of a function's name that can be the verb of a title.
const VERBS: &str = "add align append apply assign attach cancel canonicalize capitalize clamp clean clear close combine \
    compare compile compress construct convert copy count decode dehydrate delete describe deserialize detect dispatch emit \
    encode escape evaluate execute expand extend extract fetch fill filter flatten flush format generate group handle hash \
    hydrate increment infer insert join load map mask merge move normalize open pad parse pick pluralize pop process push \
    quote read record reduce register release remove render repeat replace reset resolve restore reverse round run \
    sanitize save send serialize set shift sort split start stop store strip subscribe sum summarize toggle tokenize track \
    transform translate trim truncate unquote unsubscribe update visit wrap write";
/// First words that only say that the function gives something.
const GIVING: &str = "get find compute calculate create make build ensure keep to as";
/// Further verbs with which a function's documentation may begin.
const DESCRIBING: &str = "return limit check test determine apply call collect combine convert clone iterate produce yield \
    validate";
/// Verbs whose object, if none is given, is the object on which they are called.
const REFLEXIVE: &str = "clear close copy flush reset reverse sort start stop";
const ADJECTIVES: &str =
    "empty valid open full ready active safe equal stale visible internal immutable paid sent done due";
const PARTICLES: &str = "and or to from in on by with within as if up out all since for of at";
/// Last words of a name that are no noun.
const QUALITIES: &str = "deep shallow equal sync async safe safely once";
/// Words on which a message that was cut short must not end.
const DANGLING: &str = "a an the in of for to but got that you while with and or is be not at on from must than as";

/// Turns "return true" into "returns true", or into "should return true" where most of the team's titles do so.
pub fn voiced(scene: &Scene) -> impl Fn(&str) -> String {
    let titles =
        scene.suites.iter().flat_map(|suite| suite.examples.iter().dedup_by(|left, right| left.line == right.line));
    let votes =
        titles.map(|example| example.title.to_lowercase().trim_start_matches("test_").starts_with("should")).counts();
    let says_should = votes.get(&true) > votes.get(&false);
    move |phrase| {
        let (verb, rest) = phrase.split_at(phrase.find(' ').unwrap_or(phrase.len()));
        match verb {
            _ if says_should => format!("should {phrase}"),
            "not" => format!("does {phrase}"),
            _ if ["s", "sh", "ch", "x", "o"].iter().any(|end| verb.ends_with(end)) => format!("{verb}es{rest}"),
            _ if verb.ends_with('y') && !verb.ends_with("ay") => format!("{}ies{rest}", &verb[..verb.len() - 1]),
            _ => format!("{verb}s{rest}"),
        }
    }
}

/// "copy" for "copies", if that is a verb that we know.
pub fn base_form(verb: &str) -> Option<String> {
    let forms = [("", ""), ("s", ""), ("es", ""), ("ies", "y")];
    let mut bases = forms.iter().filter_map(|(end, base)| Some(format!("{}{base}", verb.strip_suffix(end)?)));
    bases.find(|base| {
        !is_among(PARTICLES, base) && [VERBS, GIVING, DESCRIBING].iter().any(|verbs| is_among(verbs, base))
    })
}

/// What a predicate of this name finds, where it gives `verdict`: "for a plain array", "when the order is not paid".
pub fn finding(function: &str, verdict: bool) -> Option<String> {
    let (words, not) = (words(function), if verdict { "" } else { "not " });
    let is_quality = |word: &str| {
        word.ends_with("ed") || word.ends_with("able") || is_among(ADJECTIVES, word) || is_among(PARTICLES, word)
    };
    match &words.iter().map(String::as_str).collect_vec()[..] {
        ["is", quality] if is_quality(quality) => Some(format!("when it is {not}{quality}")),
        ["is", thing, rest @ ..] if !is_quality(thing) && rest.first().is_some_and(|next| is_quality(next)) => {
            Some(format!("when the {thing} is {not}{}", rest.join(" ")))
        }
        ["is", kind @ ..]
            if kind.last().is_some_and(|last| !is_quality(last))
                && !kind.iter().any(|word| is_among(PARTICLES, word)) =>
        {
            verdict.then(|| format!("for {}", with_article(&kind.join(" "))))
        }
        ["has", things @ ..] if !things.is_empty() => {
            Some(format!("when it has {}{}", if verdict { "" } else { "no " }, things.join(" ")))
        }
        ["do" | "does", things, verb] => {
            Some(format!("when the {things} {}{verb}", if verdict { "" } else { "do not " }))
        }
        _ => None,
    }
}

/// A title as the end of a Python name.
pub fn slug(title: &str) -> String {
    let spoken = title.replace(" -", " minus ").replace("'s ", " ");
    let parts = spoken.split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty());
    parts.map(ToSnakeCase::to_snake_case).filter(|part| !is_among("a an the", part)).join("_")
}

/// What a function of this name does: "parse the wheel filename". `object` serves where the name is only a verb.
pub fn deed(function: &str, object: Option<&str>, class: Option<&str>) -> Option<String> {
    let words = words(function);
    let (verb, rest) = words.split_first().filter(|(verb, _)| is_among(VERBS, verb))?;
    Some(match (rest, object.or(class.filter(|_| is_among(REFLEXIVE, verb)))) {
        ([], None) => return None,
        ([], Some(object)) => format!("{verb} the {}", object_noun(object)),
        ([next, ..], _) if is_among(PARTICLES, next) || next.ends_with("ly") => words.join(" "),
        ([.., last], _) if is_among(QUALITIES, last) || is_among(PARTICLES, last) => return None,
        _ => format!("{verb} the {}", rest.join(" ")),
    })
}

/// What a function of this name gives, if the name says so: "the format args".
pub fn produce(function: &str) -> Option<String> {
    let words = words(function);
    let own = words.iter().skip_while(|word| is_among(GIVING, word));
    let own = own.take_while(|word| !is_among(PARTICLES, word) && !is_among(QUALITIES, word)).join(" ");
    Some(match own.as_str() {
        "str" | "string" => "its text".into(),
        "repr" => "its repr".into(),
        "len" | "length" | "size" => "its length".into(),
        "iter" | "symbol iterator" => "its items".into(),
        "int" | "float" | "bool" => format!("its {own}"),
        _ if !own.is_empty() && is_among(GIVING, &words[0]) => format!("the {own}"),
        _ => return None,
    })
}

/// A parameter in words, or "value" where its name says nothing.
pub fn object_noun(name: &str) -> String {
    if name.len() < 3 || is_among("obj val elem", name) { "value".into() } else { noun(name) }
}

pub fn noun(name: &str) -> String {
    words(name).join(" ")
}

/// The opening of an error's message, if that makes a phrase.
pub fn gist(message: &str) -> Option<String> {
    let sentence = message.split(". ").next()?;
    let opening = sentence.split([':', '(', '"', '\'', ';', '[', '{', '<']).next()?.split_whitespace();
    let mut opening = opening.take_while(|word| is_speakable(word)).take(9).collect_vec();
    while opening.last().is_some_and(|last| is_among(DANGLING, last)) {
        opening.pop();
    }
    (opening.len() > 1).then(|| format!("\"{}\"", opening.join(" ").trim_end_matches(['.', ','])))
}

/// A value in a few words, if it is small enough for that. A Python name can hold only whole words and numbers.
pub fn spoken(scene: &Scene, value: &Expr) -> Option<String> {
    let is_word = |text: &str| {
        text.starts_with(char::is_alphabetic) && text.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
    };
    let text = match value {
        Expr::Text(text) if text.is_empty() => "an empty string".into(),
        Expr::Seq(_, items) if items.is_empty() => "an empty list".into(),
        Expr::Map(entries) if entries.is_empty() => {
            if scene.is_python() { "an empty dict" } else { "an empty object" }.into()
        }
        Expr::Text(text) if is_speakable(text) && (is_word(text) || !scene.is_python()) => format!("\"{text}\""),
        Expr::Null | Expr::Undefined | Expr::Bool(_) | Expr::Int(_) | Expr::BigInt(_) => scene.plain.expr(value),
        Expr::Float(_) if !scene.is_python() => scene.plain.expr(value),
        Expr::Seq(_, items) if !scene.is_python() && items.iter().all(|item| matches!(item, Expr::Int(_))) => {
            scene.plain.expr(value)
        }
        Expr::Symbol(symbol) => symbol.name.clone(),
        Expr::Member(class, name) if matches!(**class, Expr::Symbol(_)) => name.clone(),
        _ => return None,
    };
    (text.len() <= MAX_VALUE).then_some(text)
}

pub fn is_speakable(text: &str) -> bool {
    text.len() <= MAX_VALUE
        && text.contains(char::is_alphanumeric)
        && text.chars().all(|c| c.is_ascii_alphanumeric() || " _-.,:/".contains(c))
}

/// "the total and the tax", for a small object.
pub fn keys(value: &Expr) -> Option<String> {
    let Expr::Map(entries) = value else { return None };
    let names: Vec<_> =
        entries.iter().map(|(key, _)| key.as_text().filter(|key| is_speakable(key))).collect::<Option<_>>()?;
    (1..=2).contains(&names.len()).then(|| names.iter().map(|name| format!("the {}", noun(name))).join(" and "))
}

/// As `spoken`, or else as short code, which only a JavaScript title can hold.
pub fn printed(scene: &Scene, value: &Expr) -> Option<String> {
    let code = || (!scene.is_python() && value.is_literal()).then(|| scene.plain.expr(value));
    // `%` and `$` begin a placeholder in the title of a table.
    spoken(scene, value)
        .or_else(|| code().filter(|code| code.len() <= MAX_CODE && !code.contains(['\\', '\n', '%', '$'])))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_cut_where_it_still_makes_sense() {
        let gist = |message| gist(message).unwrap_or_default();
        assert_eq!(gist("Expected a content type but got \"a\""), "\"Expected a content type\"");
        assert_eq!(gist("Not found. Double check that you named it"), "\"Not found\"");
        assert_eq!(gist("[2] is wrong"), "");
    }

    #[test]
    fn a_name_that_opens_with_a_verb_says_what_is_done() {
        assert_eq!(deed("parseWheelName", Some("text"), None).as_deref(), Some("parse the wheel name"));
        assert_eq!(deed("add", Some("lineItem"), None).as_deref(), Some("add the line item"));
        assert_eq!((deed("size", None, None), produce("get_total")), (None, Some("the total".into())));
        assert_eq!(finding("isOrderPaid", false).as_deref(), Some("when the order is not paid"));
        assert_eq!(finding("is_open_invoice", true).as_deref(), Some("for an open invoice"));
    }
}
