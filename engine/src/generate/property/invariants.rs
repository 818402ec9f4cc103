//! Proposes what may always hold between a result and an argument: length, order, range and membership.

use itertools::Itertools;
use precedent_corpus::case::{Expr, Step};

use super::claim::{Claim, Property};
use super::signature::{Signature, kind_of};
use crate::generate::draft::code;
use crate::generate::names::whole;
use crate::generate::scene::Scene;

const SIZED: &str = "tyNTLl";
const LISTS: &str = "NTLl";

/// The kinds of the result and of the argument `$x`, a title, and the claim in JavaScript and in Python. `≡` parts the
/// sides of an equality. A row with no kinds for an argument is about the result alone. Stronger rows come first.
#[rustfmt::skip]
const ROWS: &[(&str, &str, &str, &str, &str)] = &[
    ("N", "N", "returns a permutation of $x", "[...result].sort() ≡ [...$x].sort()", "sorted(result) ≡ sorted($x)"),
    ("T", "T", "returns a permutation of $x", "[...result].sort() ≡ [...$x].sort()", "sorted(result) ≡ sorted($x)"),
    ("t", "t", "returns a permutation of $x", "[...result].sort() ≡ [...$x].sort()", "sorted(result) ≡ sorted($x)"),
    ("L", LISTS, "splits $x without loss", "result.flat() ≡ $x", "[item for part in result for item in part] ≡ $x"),
    ("T", "t", "splits $x without loss", "result.join('') ≡ $x", "''.join(result) ≡ $x"),
    ("t", "t", "changes only the case of $x", "result.toLowerCase() ≡ $x.toLowerCase()", "result.lower() ≡ $x.lower()"),
    ("t", "t", "changes only the spaces of $x", "result.split(' ').join('') ≡ $x.split(' ').join('')", "''.join(result.split()) ≡ ''.join($x.split())"),
    ("t", "t", "keeps the letters of $x", "result.toLowerCase().replace(/[^a-z]/g, '') ≡ $x.toLowerCase().replace(/[^a-z]/g, '')",
        "[c for c in result.lower() if c.isalpha()] ≡ [c for c in $x.lower() if c.isalpha()]"),
    ("NT", "NT", "keeps the members of $x", "new Set(result) ≡ new Set($x)", "set(result) ≡ set($x)"),
    (SIZED, SIZED, "keeps the length of $x", "result.length ≡ $x.length", "len(result) ≡ len($x)"),
    (SIZED, "n", "has $x as its length", "result.length ≡ $x", "len(result) ≡ $x"),
    ("d", "d", "keeps the keys of $x", "Object.keys(result).sort() ≡ Object.keys($x).sort()", "set(result) ≡ set($x)"),
    ("N", "n", "returns parts that add up to $x", "result.reduce((sum, part) => sum + part, 0) ≡ $x", "sum(result) ≡ $x"),
    ("N", "", "returns a sorted list", "result ≡ [...result].sort((left, right) => left - right)", "list(result) ≡ sorted(result)"),
    ("T", "", "returns a sorted list", "result ≡ [...result].sort()", "list(result) ≡ sorted(result)"),
    ("NT", "", "returns no duplicates", "new Set(result).size ≡ result.length", "len(set(result)) ≡ len(result)"),
    ("t", "t", "starts with $x", "result.startsWith($x)", "result.startswith($x)"),
    ("t", "t", "ends with $x", "result.endsWith($x)", "result.endswith($x)"),
    ("t", "t", "contains $x", "result.includes($x)", "$x in result"),
    ("t", "t", "returns a part of $x", "$x.includes(result)", "result in $x"),
    ("t", "T", "contains each of $x", "$x.every((item) => result.includes(item))", "all(item in result for item in $x)"),
    ("T", "t", "returns parts of $x", "result.every((item) => $x.includes(item))", "all(item in $x for item in result)"),
    ("t", "n", "shows $x", "result.includes(String($x))", "str($x) in result"),
    ("n", "N", "returns a member of $x", "$x.includes(result)", "result in $x"),
    ("t", "T", "returns a member of $x", "$x.includes(result)", "result in $x"),
    ("NT", "NT", "returns only members of $x", "result.every((item) => $x.includes(item))", "set(result) <= set($x)"),
    ("NT", "NT", "returns all members of $x", "$x.every((item) => result.includes(item))", "set($x) <= set(result)"),
    ("L", "n", "returns no part longer than $x", "result.every((part) => part.length <= $x)", "all(len(part) <= $x for part in result)"),
    ("n", "N", "is no less than any of $x", "$x.every((item) => item <= result)", "all(item <= result for item in $x)"),
    ("n", "N", "is no greater than any of $x", "$x.every((item) => item >= result)", "all(item >= result for item in $x)"),
    ("n", "N", "lies within the range of $x", "Math.min(...$x) <= result && result <= Math.max(...$x)", "min($x) <= result <= max($x)"),
    ("n", "n", "keeps the sign of $x", "Math.sign(result) ≡ Math.sign($x)", "(result > 0, result < 0) ≡ ($x > 0, $x < 0)"),
    ("n", "n", "is at most $x", "result <= $x", "result <= $x"),
    ("n", "n", "is at least $x", "result >= $x", "result >= $x"),
    ("n", SIZED, "is at most the length of $x", "result <= $x.length", "result <= len($x)"),
    (SIZED, SIZED, "is never longer than $x", "result.length <= $x.length", "len(result) <= len($x)"),
    (SIZED, SIZED, "is never shorter than $x", "result.length >= $x.length", "len(result) >= len($x)"),
    (SIZED, "n", "has a length of at most $x", "result.length <= $x", "len(result) <= $x"),
    (SIZED, "n", "has a length of at least $x", "result.length >= $x", "len(result) >= $x"),
    ("t", "", "returns lower case", "result ≡ result.toLowerCase()", "result ≡ result.lower()"),
    ("t", "", "returns upper case", "result ≡ result.toUpperCase()", "result ≡ result.upper()"),
    ("t", "", "returns no space at either end", "result ≡ result.trim()", "result ≡ result.strip()"),
    ("n", "", "lies between 0 and 1", "result >= 0 && result <= 1", "0 <= result <= 1"),
    ("n", "", "is positive", "result > 0", "result > 0"),
    ("n", "", "is never negative", "result >= 0", "result >= 0"),
    (SIZED, "", "is never empty", "result.length > 0", "len(result) > 0"),
];

pub fn invariants(scene: &Scene, signature: &Signature) -> Vec<Property> {
    let kinds = signature.params.iter().map(|(_, domain)| kind_of(domain)).collect_vec();
    let quote = crate::generate::render::printer(scene, 0).quote.to_string();
    let (mut found, args) = (Vec::new(), signature.variables());
    for (_, taken, title, javascript, python) in ROWS.iter().filter(|(given, ..)| given.contains(signature.result)) {
        let names = kinds.iter().positions(|kind| taken.contains(*kind)).map(|at| signature.name(at));
        for name in names.chain(taken.is_empty().then(String::new)) {
            let text = if scene.is_python() { python } else { javascript }.replace("$x", &name).replace('\'', &quote);
            let claim = match text.split_once(" ≡ ") {
                Some((actual, expected)) => Claim::Equal(Expr::verbatim(actual), Expr::verbatim(expected)),
                None => Claim::Holds(code(&text, [])),
            };
            found.push(signature.property(&title.replace("$x", &name), vec![signature.bound()], claim));
        }
    }
    for (at, kind) in kinds.iter().enumerate() {
        let (name, arg) = (signature.name(at), &args[at]);
        if (signature.result, *kind) == ('n', 'n') {
            let next = signature.call([&args[..at], &[code("§ + 1", [arg.clone()])], &args[at + 1..]].concat());
            for (verb, order) in [("falls", "§ >= result"), ("rises", "§ <= result")] {
                let claim = Claim::Holds(code(order, [next.clone()]));
                found.push(signature.property(
                    &format!("never {verb} as {name} grows"),
                    vec![signature.bound()],
                    claim,
                ));
            }
        }
        if LISTS.contains(*kind) || *kind == 'd' {
            let copy = if scene.is_python() {
                whole("copy").member("deepcopy").call([arg.clone()])
            } else {
                code("JSON.stringify(§)", [arg.clone()])
            };
            let now = if scene.is_python() { arg.clone() } else { copy.clone() };
            let steps = vec![Step::bind("before", copy), Step::Do(signature.call(args.clone()))];
            found.push(signature.property(
                &format!("leaves {name} unchanged"),
                steps,
                Claim::Equal(now, Expr::var("before")),
            ));
        }
    }
    found
}
