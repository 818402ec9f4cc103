//! Small values that suit a name, for when the team has shown none.

use precedent_corpus::mine::words;
use precedent_corpus::source::Type;
use precedent_corpus::text::is_among;

/// The words of a name, and the strings that they suggest.
const TEXTS: [(&str, &[&str]); 13] = [
    ("email mail", &["ada@example.com", "bob@example.org"]),
    ("url uri href endpoint link", &["https://example.com/docs", "https://example.com/a?b=1"]),
    ("host hostname domain", &["example.com", "docs.example.org"]),
    ("file filename path filepath", &["notes.txt", "docs/guide.md"]),
    ("dir directory folder root", &["docs", "docs/api"]),
    ("date day", &["2024-03-15", "2023-12-31"]),
    ("version", &["1.2.3", "2.0"]),
    ("locale lang language", &["en-US", "de"]),
    ("encoding charset", &["utf-8", "ascii"]),
    ("sep separator delimiter", &[",", "-"]),
    ("json body payload", &["{\"a\": 1}", "[1, 2]"]),
    ("text message msg title description content line string sentence", &["hello world", "Good morning", "a, b"]),
    ("id key", &["a", "b", "key1"]),
];
const ANY_TEXT: &[&str] = &["alpha", "beta", "Hello World", "a"];

pub const STATUSES: [i64; 5] = [200, 400, 401, 404, 500];
pub const NUMBERS: [i64; 10] = [2, 3, 5, 1, 10, 4, 7, 12, 100, 42];

/// The strings that suit this name in particular.
pub fn suggested(name: &str) -> Option<&'static [&'static str]> {
    let found = words(name).into_iter().rev().find_map(|word| TEXTS.iter().find(|(names, _)| is_among(names, &word)));
    found.map(|(_, texts)| *texts)
}

pub fn texts(name: &str) -> &'static [&'static str] {
    suggested(name).unwrap_or(ANY_TEXT)
}

pub fn is_offered(text: &str) -> bool {
    TEXTS.iter().flat_map(|(_, texts)| *texts).chain(ANY_TEXT).chain(&["boom"]).any(|own| *own == text)
}

/// The type that a name suggests, where the code shows none.
pub fn type_of(name: &str) -> Option<Type> {
    let words = words(name);
    let (first, last) = (words.first()?, words.last()?);
    let function = Type::Function { params: Vec::new(), returns: Box::default() };
    Some(match () {
        () if is_among("callback cb fn func function handler listener done next predicate", last)
            || (first == "on" && words.len() > 1) =>
        {
            function
        }
        () if is_among("is has should allow enable enabled use force strict verbose skip show hide include", first) => {
            Type::Bool
        }
        () if is_among(
            "count size length index idx n i num number limit offset width height depth level version timeout status delay jitter seconds interval",
            last,
        ) =>
        {
            Type::Int
        }
        () if is_among("options opts config settings context kwargs params event", last) => {
            Type::Dict(Box::new(Type::Text), Box::default())
        }
        () if last == "name" || TEXTS.iter().any(|(names, _)| is_among(names, last)) => Type::Text,
        () if is_among("list iterable seq sequence array", last)
            || (last.ends_with('s') && !last.ends_with("ss") && last.len() > 3) =>
        {
            Type::List(Box::default())
        }
        () => return None,
    })
}

/// Whether a constructor's parameter of this name is what its object holds.
pub fn is_content(name: &str) -> bool {
    is_among("val value values data iterable items elements initial text source", name)
}

/// Whether the name is that of a point in time.
pub fn is_moment(name: &str) -> bool {
    words(name).last().is_some_and(|last| is_among("now time datetime dt at", last))
}

/// Whether the name is a folder's (`true`) or a file's.
pub fn path_kind(name: &str) -> Option<bool> {
    let last = words(name).pop()?;
    let is_folder = is_among("dir directory folder root cwd", &last);
    (is_folder || is_among("file filename path filepath infile outfile fname", &last)).then_some(is_folder)
}
