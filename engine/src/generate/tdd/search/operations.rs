//! The operators and library calls that the search combines, each with its spellings and its meaning.

use itertools::Itertools;

use super::value::Value;

pub struct Operation {
    /// The arguments, and last the result: `b`oolean, `n`umber, `t`ext or any one `e`lement type. A capital is a list.
    pub types: &'static str,
    pub cost: u32,
    /// It costs the least when one of these opens a word of the behaviour or of the function's name.
    pub cues: &'static str,
    /// In JavaScript and in Python. `$0` is the first argument. Binary operators stand between spaces.
    pub spellings: [&'static str; 2],
    pub apply: Apply,
}

type Apply = fn(&[&Value]) -> Option<Value>;

const fn op(
    types: &'static str,
    cost: u32,
    cues: &'static str,
    spellings: [&'static str; 2],
    apply: Apply,
) -> Operation {
    Operation { types, cost, cues, spellings, apply }
}

/// Past 2^53 the languages differ.
fn number(value: f64) -> Option<Value> {
    (value.abs() < 9e15).then_some(Value::Number(value))
}

fn truth(value: bool) -> Option<Value> {
    Some(Value::Bool(value))
}

fn text(text: impl AsRef<str>) -> Option<Value> {
    (text.as_ref().len() < 400).then(|| Value::Text(text.as_ref().into()))
}

fn list(items: impl IntoIterator<Item = Value>) -> Option<Value> {
    Some(Value::List(items.into_iter().collect()))
}

fn texts<'t>(parts: impl Iterator<Item = &'t str>) -> Option<Value> {
    list(parts.filter_map(text))
}

fn pair(args: &[&Value]) -> Option<(f64, f64)> {
    args[0].number().zip(args[1].number())
}

/// The sign of a remainder differs by language.
fn remainder(args: &[&Value]) -> Option<f64> {
    pair(args).filter(|&(left, right)| left >= 0.0 && right > 0.0).map(|(left, right)| left % right)
}

fn sum(numbers: &Value) -> Option<f64> {
    Some(numbers.numbers()?.iter().fold(0.0, |sum, item| sum + item))
}

fn sorted(value: &Value) -> Option<impl DoubleEndedIterator<Item = Value>> {
    Some(value.numbers()?.into_iter().sorted_by(f64::total_cmp).map(Value::Number))
}

fn capitalized(word: &str) -> String {
    word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
}

fn filled(value: &Value) -> Option<&str> {
    value.text().filter(|text| !text.is_empty())
}

const LARGER: &str = "max larg great bigg high most least clamp limit";
const SMALLER: &str = "min small low least less most clamp cap limit";
const COUNT: &str = "length count many long short size";

/// Of two that give the same on every example at the same cost, the earlier is taken.
#[rustfmt::skip]
pub static OPERATIONS: &[Operation] = &[
    op("nnn", 2, "add sum plus total increment next", ["$0 + $1"; 2], |a| pair(a).and_then(|(x, y)| number(x + y))),
    op("nnn", 2, "multipl times product doubl twice tripl area squar scale", ["$0 * $1"; 2], |a| pair(a).and_then(|(x, y)| number(x * y))),
    op("nnn", 2, "subtract minus differen decrement distance remain", ["$0 - $1"; 2], |a| pair(a).and_then(|(x, y)| number(x - y))),
    op("nnn", 2, "divide half halv average mean ratio percent", ["$0 / $1"; 2], |a| pair(a).and_then(|(x, y)| number(x / y))),
    op("nnn", 3, "remainder modul wrap", ["$0 % $1"; 2], |a| number(remainder(a)?)),
    op("nnn", 3, LARGER, ["Math.max($0, $1)", "max($0, $1)"], |a| pair(a).and_then(|(x, y)| number(x.max(y)))),
    op("nnn", 3, SMALLER, ["Math.min($0, $1)", "min($0, $1)"], |a| pair(a).and_then(|(x, y)| number(x.min(y)))),
    op("nnn", 4, "power exponent cube", ["$0 ** $1"; 2], |a| number(a[0].number()?.powi(a[1].count()? as i32))),
    op("nnn", 4, "whole floor down full quotient", ["Math.floor($0 / $1)", "$0 // $1"], |a| pair(a).and_then(|(x, y)| number((x / y).floor()))),
    op("nn", 3, "abs distance magnitude", ["Math.abs($0)", "abs($0)"], |a| number(a[0].number()?.abs())),
    op("nn", 3, "negate opposite", ["-$0"; 2], |a| number(-a[0].number()?)),
    op("nn", 4, "root sqrt hypot", ["Math.sqrt($0)", "math.sqrt($0)"], |a| number(a[0].number()?.sqrt())),
    op("nn", 4, "floor down", ["Math.floor($0)", "math.floor($0)"], |a| number(a[0].number()?.floor())),
    op("nn", 4, "ceil up need", ["Math.ceil($0)", "math.ceil($0)"], |a| number(a[0].number()?.ceil())),
    op("nn", 4, "round nearest", ["Math.round($0)", "round($0)"], |a| number(a[0].number().filter(|x| x.fract().abs() != 0.5)?.round())),

    op("eeb", 2, "equal same palindrom anagram", ["$0 === $1", "$0 == $1"], |a| truth(!matches!(a[0], Value::Other(_)) && a[0] == a[1])),
    op("nnb", 2, "less below under negative short", ["$0 < $1"; 2], |a| pair(a).and_then(|(x, y)| truth(x < y))),
    op("nnb", 2, "more above over greater positive longer exceed", ["$0 > $1"; 2], |a| pair(a).and_then(|(x, y)| truth(x > y))),
    op("nnb", 2, "least between within from", ["$0 >= $1"; 2], |a| pair(a).and_then(|(x, y)| truth(x >= y))),
    op("nnb", 2, "most between within", ["$0 <= $1"; 2], |a| pair(a).and_then(|(x, y)| truth(x <= y))),
    op("eeb", 3, "differ remove without drop", ["$0 !== $1", "$0 != $1"], |a| truth(!matches!(a[0], Value::Other(_)) && a[0] != a[1])),
    op("nb", 4, "even", ["$0 % 2 === 0", "$0 % 2 == 0"], |a| truth(a[0].number()? % 2.0 == 0.0)),
    op("nb", 4, "odd", ["$0 % 2 !== 0", "$0 % 2 != 0"], |a| truth(a[0].number()? % 2.0 != 0.0)),
    op("nnb", 4, "divisib multiple factors divisors", ["$0 % $1 === 0", "$0 % $1 == 0"], |a| truth(remainder(a)? == 0.0)),
    op("bbb", 2, "both between within", ["$0 && $1", "$0 and $1"], |a| truth(a[0].bool()? && a[1].bool()?)),
    op("bbb", 2, "either", ["$0 || $1", "$0 or $1"], |a| truth(a[0].bool()? || a[1].bool()?)),
    op("bb", 2, "not without remove drop", ["!$0", "not $0"], |a| truth(!a[0].bool()?)),

    op("ttt", 2, "join concat append prefix greet full wrap", ["$0 + $1"; 2], |a| text([a[0].text()?, a[1].text()?].concat())),
    op("tn", 2, COUNT, ["$0.length", "len($0)"], |a| number(a[0].text()?.chars().count() as f64)),
    op("tt", 3, "upper shout capitals initial acronym", ["$0.toUpperCase()", "$0.upper()"], |a| text(a[0].text()?.to_uppercase())),
    op("tt", 3, "lower slug ignor normal", ["$0.toLowerCase()", "$0.lower()"], |a| text(a[0].text()?.to_lowercase())),
    op("tt", 3, "trim strip blank whitespace normal", ["$0.trim()", "$0.strip()"], |a| text(a[0].text()?.trim())),
    op("tt", 4, "capitaliz capitalis title", ["$0.charAt(0).toUpperCase() + $0.slice(1)", "$0[:1].upper() + $0[1:]"], |a| text(capitalized(a[0].text()?))),
    op("tt", 4, "revers backward palindrom", ["Array.from($0).reverse().join('')", "$0[::-1]"], |a| text(a[0].text()?.chars().rev().join(""))),
    op("tt", 5, "sort anagram alphabet", ["Array.from($0).sort().join('')", "''.join(sorted($0))"], |a| text(a[0].text()?.chars().sorted().join(""))),
    op("tt", 3, "first initial acronym", ["$0.charAt(0)", "$0[:1]"], |a| text(a[0].text()?.chars().take(1).join(""))),
    op("tt", 4, "last", ["$0.slice(-1)", "$0[-1:]"], |a| text(a[0].text()?.chars().rev().take(1).join(""))),
    op("tnt", 3, "truncat first cut shorten", ["$0.slice(0, $1)", "$0[:$1]"], |a| text(a[0].text()?.chars().take(a[1].count()?).join(""))),
    op("tnt", 4, "drop skip rest", ["$0.slice($1)", "$0[$1:]"], |a| text(a[0].text()?.chars().skip(a[1].count()?).join(""))),
    op("tnt", 4, "repeat", ["$0.repeat($1)", "$0 * $1"], |a| text(a[0].text()?.repeat(a[1].count()?))),
    op("tttt", 3, "replac remov slug", ["$0.split($1).join($2)", "$0.replace($1, $2)"], |a| text(a[0].text()?.replace(filled(a[1])?, a[2].text()?))),
    op("tntt", 5, "pad", ["$0.padStart($1, $2)", "$0.rjust($1, $2)"], |a| {
        let (fill, missing) = (a[2].text().filter(|fill| fill.len() == 1)?, a[1].count()?.saturating_sub(a[0].text()?.chars().count()));
        text(fill.repeat(missing) + a[0].text()?)
    }),
    op("ttb", 3, "contain includ has vowel", ["$0.includes($1)", "$1 in $0"], |a| truth(a[0].text()?.contains(a[1].text()?))),
    op("ttb", 4, "start begin prefix", ["$0.startsWith($1)", "$0.startswith($1)"], |a| truth(a[0].text()?.starts_with(a[1].text()?))),
    op("ttb", 4, "end suffix", ["$0.endsWith($1)", "$0.endswith($1)"], |a| truth(a[0].text()?.ends_with(a[1].text()?))),
    op("ttT", 3, "split part domain extension", ["$0.split($1)"; 2], |a| texts(a[0].text()?.split(filled(a[1])?))),
    op("tT", 3, "word initial acronym", ["$0.split(/\\s+/).filter(Boolean)", "$0.split()"], |a| texts(a[0].text()?.split_whitespace())),
    op("tT", 3, "letter char vowel", ["Array.from($0)", "list($0)"], |a| texts(a[0].text()?.split_inclusive(|_| true))),
    op("Ttt", 3, "join initial acronym", ["$0.join($1)", "$1.join($0)"], |a| {
        text(a[0].list()?.iter().map(Value::text).collect::<Option<Vec<_>>>()?.join(a[1].text()?))
    }),
    op("nt", 3, "string text format pad", ["String($0)", "str($0)"], |a| text((a[0].number().filter(|x| x.fract() == 0.0)? as i64).to_string())),
    op("tn", 4, "parse", ["Number($0)", "int($0)"], |a| number(a[0].text()?.parse::<i32>().ok()?.into())),

    op("En", 2, COUNT, ["$0.length", "len($0)"], |a| number(a[0].list()?.len() as f64)),
    op("Nn", 3, "sum total add", ["$0.reduce((sum, term) => sum + term, 0)", "sum($0)"], |a| number(sum(a[0])?)),
    op("Nn", 5, "average mean", ["$0.reduce((sum, term) => sum + term, 0) / $0.length", "sum($0) / len($0)"], |a| number(sum(a[0])? / a[0].list()?.len() as f64)),
    op("Nn", 4, "product multipl factorial", ["$0.reduce((product, factor) => product * factor, 1)", "math.prod($0)"], |a| number(a[0].numbers()?.iter().product())),
    op("Nn", 3, LARGER, ["Math.max(...$0)", "max($0)"], |a| sorted(a[0])?.next_back()),
    op("Nn", 3, SMALLER, ["Math.min(...$0)", "min($0)"], |a| sorted(a[0])?.next()),
    op("Tt", 5, "longest", ["$0.reduce((best, next) => (next.length > best.length ? next : best))", "max($0, key=len)"], |a| {
        a[0].list()?.iter().rev().max_by_key(|item| item.text().map(|text| text.chars().count())).cloned()
    }),
    op("Ee", 3, "first head", ["$0[0]"; 2], |a| a[0].list()?.first().cloned()),
    op("Ee", 3, "last", ["$0[$0.length - 1]", "$0[-1]"], |a| a[0].list()?.last().cloned()),
    op("Ene", 4, "index position nth second", ["$0[$1]"; 2], |a| a[0].list()?.get(a[1].count()?).cloned()),
    op("Eeb", 3, "contain includ has member", ["$0.includes($1)", "$1 in $0"], |a| truth(a[0].list()?.contains(a[1]))),
    op("EE", 3, "revers backward descend", ["$0.slice().reverse()", "$0[::-1]"], |a| list(a[0].list()?.iter().rev().cloned())),
    op("NN", 3, "sort order ascend", ["$0.slice().sort((left, right) => left - right)", "sorted($0)"], |a| list(sorted(a[0])?)),
    op("TT", 3, "sort order alphabet", ["$0.slice().sort()", "sorted($0)"], |a| texts(a[0].list()?.iter().filter_map(Value::text).sorted())),
    op("EE", 4, "uniq distinct duplicat dedup", ["Array.from(new Set($0))", "list(dict.fromkeys($0))"], |a| list(a[0].list()?.iter().unique().cloned())),
    op("EnE", 4, "first take", ["$0.slice(0, $1)", "$0[:$1]"], |a| list(a[0].list()?.iter().take(a[1].count()?).cloned())),
    op("EnE", 4, "drop skip rest tail", ["$0.slice($1)", "$0[$1:]"], |a| list(a[0].list()?.iter().skip(a[1].count()?).cloned())),
    op("EEE", 3, "concat merge append", ["$0.concat($1)", "$0 + $1"], |a| list([a[0].list()?, a[1].list()?].concat())),
    op("nN", 4, "range factorial from divisors", ["Array.from({ length: $0 }, (_, index) => index + 1)", "list(range(1, $0 + 1))"], |a| {
        list((1..=a[0].count()?).map(|n| Value::Number(n as f64)))
    }),
    op("nN", 5, "digit", ["Array.from(String($0), Number)", "[int(digit) for digit in str($0)]"], |a| {
        a[0].number()?.to_string().chars().map(|digit| number(digit.to_digit(10)?.into())).collect::<Option<Vec<_>>>().and_then(list)
    }),
];

/// The operations that take a function: their types say what it gives and what comes of it. In their spellings, `$0`
/// is the list, `$1` the name of an item and `$2` the function's body. They apply to a list and the body's values.
#[rustfmt::skip]
pub static LOOPS: &[Operation] = &[
    op("bE", 2, "keep only filter remov count drop without", ["$0.filter(($1) => $2)", "[$1 for $1 in $0 if $2]"], |a| {
        list(a[0].list()?.iter().zip(a[1].list()?).filter(|(_, holds)| holds.bool() == Some(true)).map(|(item, _)| item.clone()))
    }),
    op("bb", 3, "all every", ["$0.every(($1) => $2)", "all($2 for $1 in $0)"], |a| truth(!a[1].list()?.contains(&Value::Bool(false)))),
    op("bb", 3, "any some has contain", ["$0.some(($1) => $2)", "any($2 for $1 in $0)"], |a| truth(a[1].list()?.contains(&Value::Bool(true)))),
    op("nN", 2, "each every all", ["$0.map(($1) => $2)", "[$2 for $1 in $0]"], |a| Some(a[1].clone())),
    op("tT", 2, "each every all", ["$0.map(($1) => $2)", "[$2 for $1 in $0]"], |a| Some(a[1].clone())),
];
