//! The tests and assertions of vitest, jest, mocha, chai, sinon, Testing Library and Node's `assert`.

use precedent_corpus::syntax::{Syntax, children, field};
use tree_sitter::Node;

use super::flaw::{Claim, Flaw, Relation};
use super::{Assertion, Grammar, Test, ancestors, begins_with, is_conditional, is_function, names};
use crate::instrument::{Edits, SiteId};
use crate::runner::TestResult;

const TESTS: [&str; 6] = ["it", "test", "specify", "fit", "xit", "xtest"];
const GROUPS: [&str; 5] = ["describe", "suite", "context", "fdescribe", "xdescribe"];
/// Members of `it` that declare no test.
const NO_TESTS: [&str; 7] = ["extend", "describe", "beforeEach", "afterEach", "beforeAll", "afterAll", "scoped"];
/// They throw where they find nothing.
const QUERIES: [&str; 5] = ["getBy", "getAllBy", "findBy", "findAllBy", "waitFor"];
const IDENTICAL: [&str; 5] = ["toBe", "equal", "equals", "eq", "strictEqual"];
const EQUAL: [&str; 7] =
    ["toEqual", "toStrictEqual", "toMatchObject", "toBeCloseTo", "eql", "deepEqual", "deepStrictEqual"];
/// Matchers that are known to run none of the project's code.
const PLAIN: [&str; 30] = [
    "toBeTruthy",
    "toBeFalsy",
    "toBeDefined",
    "toBeUndefined",
    "toBeNull",
    "toBeGreaterThan",
    "toBeGreaterThanOrEqual",
    "toBeLessThan",
    "toBeLessThanOrEqual",
    "toContain",
    "toHaveLength",
    "toMatch",
    "assert",
    "ok",
    "true",
    "false",
    "null",
    "undefined",
    "exist",
    "above",
    "below",
    "include",
    "contain",
    "length",
    "lengthOf",
    "isTrue",
    "isFalse",
    "isOk",
    "notEqual",
    "notStrictEqual",
];
/// What Node's `assert` exports, for a file that imports them by name.
const BARE: [&str; 14] = [
    "ok",
    "equal",
    "notEqual",
    "strictEqual",
    "notStrictEqual",
    "deepEqual",
    "notDeepEqual",
    "deepStrictEqual",
    "notDeepStrictEqual",
    "throws",
    "rejects",
    "doesNotThrow",
    "doesNotReject",
    "ifError",
];
const TYPE_WORDS: [&str; 6] = ["Type", "TypeOf", "Unknown", "Any", "Never", "Assignable"];
const MARK: &str = "globalThis.__precedent?.at";

pub struct JavaScript;

/// A name in a chain such as `expect(a).not.toBe(b)`, with the arguments of its last call.
struct Link<'s, 't> {
    name: &'s str,
    arguments: Option<Vec<Node<'t>>>,
}

/// What a call or a member is of.
fn inner(node: Node<'_>) -> Option<Node<'_>> {
    match node.kind() {
        "call_expression" => field(node, "function"),
        "member_expression" => field(node, "object"),
        _ => None,
    }
}

/// The links of the chain that `node` is the whole of.
fn chain<'s, 't>(syntax: &'s Syntax, node: Node<'t>) -> Vec<Link<'s, 't>> {
    if inner(node).is_none() || node.parent().and_then(inner) == Some(node) {
        return Vec::new();
    }
    let (mut links, mut arguments) = (Vec::new(), None);
    for part in std::iter::successors(Some(node), |part| inner(*part)) {
        if part.kind() == "call_expression" {
            arguments = arguments.or(field(part, "arguments").map(children));
        } else {
            let name = field(part, "property").or(Some(part).filter(|part| part.kind() == "identifier"));
            links.push(Link { name: name.map_or("", |name| syntax.text_of(name)), arguments: arguments.take() });
        }
    }
    links.reverse();
    links
}

/// The title and the function of `it(…)` or `describe(…)`, with any modifiers.
fn declared<'t>(syntax: &Syntax, node: Node<'t>, roots: &[&str]) -> Option<(String, Node<'t>)> {
    let links = chain(syntax, node);
    let is_one = roots.contains(&links.first()?.name) && links.iter().all(|link| !NO_TESTS.contains(&link.name));
    let (title, rest) = links.last().filter(|_| is_one)?.arguments.as_ref()?.split_first()?;
    let text = syntax.text_of(*title);
    let title = if title.kind().ends_with("string") { text.get(1..text.len() - 1)? } else { text };
    Some((title.into(), rest.iter().copied().find(|argument| is_function(*argument))?))
}

/// A use of a test's `done` that can fail it or keep it waiting: any but a plain call among its own statements.
fn is_done(syntax: &Syntax, name: Node) -> bool {
    let takes_it = |function: &Node| {
        let first =
            field(*function, "parameter").or_else(|| children(field(*function, "parameters")?).first().copied());
        let first = first.map(|first| field(first, "pattern").unwrap_or(first));
        first.is_some_and(|first| first != name && syntax.text_of(first) == syntax.text_of(name))
    };
    let Some(function) = ancestors(name).filter(|outer| is_function(*outer)).find(takes_it) else { return false };
    let call = function.parent().and_then(|arguments| arguments.parent());
    let is_plain = |call: Node| {
        field(call, "function") == Some(name)
            && ancestors(call).take(2).any(|outer| outer.parent() == Some(function) || outer == function)
    };
    call.is_some_and(|call| declared(syntax, call, &TESTS).is_some()) && !name.parent().is_some_and(is_plain)
}

impl Grammar for JavaScript {
    fn test<'t>(&self, syntax: &Syntax, node: Node<'t>, _: &[TestResult]) -> Option<Test<'t>> {
        let (title, function) = declared(syntax, node, &TESTS)?;
        let groups = ancestors(node).filter_map(|outer| Some(declared(syntax, outer, &GROUPS)?.0));
        let mut path: Vec<_> = std::iter::once(title).chain(groups).collect();
        path.reverse();
        Some(Test::new(path, node, node, field(function, "body")?))
    }

    fn claim<'t>(&self, syntax: &Syntax, node: Node<'t>) -> Option<Claim<'t>> {
        let links = chain(syntax, node);
        let (first, last) = (links.first()?, links.last()?);
        let is_statement = node.parent().is_some_and(|parent| parent.kind() == "expression_statement");
        let subject = match (first.name, links.get(1).map(|second| second.name)) {
            ("expect", _) if first.arguments.is_some() => first,
            ("expect", Some("soft" | "poll" | "element")) => &links[1],
            ("expect", _) => return None,
            _ => {
                let asserts = |link: &Link| {
                    let is_called = link.arguments.is_some();
                    let is_query = QUERIES.iter().any(|query| begins_with(link.name, query));
                    (is_called && (is_query || begins_with(link.name, "expect") || begins_with(link.name, "assert")))
                        || (link.name == "assert" && last.arguments.is_some())
                        || (link.name == "should" && (is_statement || last.arguments.is_some()))
                };
                let is_bare = links.len() == 1 && BARE.contains(&first.name);
                let operands = last.arguments.clone().filter(|_| first.name == "assert" || is_bare);
                return (is_bare || links.iter().any(asserts)).then(|| compared(&links, operands.unwrap_or_default()));
            }
        };
        let is_uncalled = last.arguments.is_none() && begins_with(last.name, "to");
        if is_statement && (links.len() == 1 || is_uncalled) {
            return Some(Claim { flaw: Some(Flaw::Unfinished), ..Claim::default() });
        }
        let actual = subject.arguments.iter().flatten().take(1);
        Some(compared(&links, actual.chain(last.arguments.iter().flatten().take(1)).copied().collect()))
    }

    fn is_guard(&self, syntax: &Syntax, node: Node) -> bool {
        match node.kind() {
            "throw_statement" => is_conditional(node) || ancestors(node).any(|outer| is_handler(syntax, outer)),
            "comment" => syntax.text_of(node).contains("@ts-expect-error"),
            "identifier" => {
                matches!(syntax.text_of(node), "done" | "cb" | "callback" | "next") && is_done(syntax, node)
            }
            _ => {
                let links = chain(syntax, node);
                let fails = |last: &Link| last.arguments.is_some() && matches!(last.name, "fail" | "unreachable");
                links.last().is_some_and(fails) || links.first().is_some_and(is_about_types)
            }
        }
    }

    fn is_import(&self, syntax: &Syntax, node: Node) -> bool {
        let value = field(node, "value").filter(|_| node.kind() == "variable_declarator");
        node.kind() == "import_statement"
            || value.is_some_and(|value| chain(syntax, value).first().is_some_and(|first| first.name == "require"))
    }

    fn binding<'t>(&self, statement: Node<'t>) -> Option<(Node<'t>, Node<'t>)> {
        let [declarator] = children(statement)[..] else { return None };
        Some((field(declarator, "name")?, field(declarator, "value")?))
    }

    fn swallows(&self, syntax: &Syntax, statement: Node) -> bool {
        let only_logs =
            |statement: Node| names(statement).first().is_some_and(|name| syntax.text_of(*name) == "console");
        let handler = field(statement, "handler").and_then(|handler| field(handler, "body"));
        handler.is_some_and(|body| children(body).into_iter().all(only_logs))
    }

    fn mark_assertion(&self, edits: &mut Edits, Assertion { node, mark, flaw, .. }: &Assertion) {
        if let Some(Flaw::SameUnlessObject(operand)) = flaw {
            edits.open(
                operand.start_byte(),
                format!("((value) => (Object(value) === value && {MARK}({mark}), value))("),
            );
            edits.close(operand.end_byte(), ")");
        } else {
            mark_expression(edits, *node, *mark);
        }
    }

    fn mark_test(&self, edits: &mut Edits, body: Node, mark: SiteId) {
        if body.kind() == "statement_block" {
            edits.close(body.start_byte() + 1, format!("{MARK}({mark});"));
        } else {
            mark_expression(edits, body, mark);
        }
    }
}

/// `expectTypeOf` or `assertNever`, which the compiler checks whether it runs or not.
fn is_about_types(link: &Link) -> bool {
    let rest = link.name.strip_prefix("expect").or(link.name.strip_prefix("assert"));
    rest.is_some_and(|rest| TYPE_WORDS.iter().any(|word| rest.ends_with(word)))
}

/// The function that a promise calls where it should not have: `.then(() => { throw … })`.
fn is_handler(syntax: &Syntax, function: Node) -> bool {
    let call = function.parent().and_then(|arguments| arguments.parent()).filter(|_| is_function(function));
    let method = call.and_then(inner).and_then(|callee| field(callee, "property"));
    method.is_some_and(|method| matches!(syntax.text_of(method), "then" | "catch"))
}

fn compared<'t>(links: &[Link], mut operands: Vec<Node<'t>>) -> Claim<'t> {
    let matcher = links.last().map_or("", |last| last.name);
    let has = |name: &str| links.iter().any(|link| link.name == name);
    let relation = match (IDENTICAL.contains(&matcher), EQUAL.contains(&matcher)) {
        (false, false) if !PLAIN.contains(&matcher) => return Claim::default(),
        (true, _) if !has("not") && !has("deep") => Relation::Identical,
        (true, _) | (_, true) if !has("not") => Relation::Equal,
        _ => Relation::Other,
    };
    operands.truncate(2);
    Claim { operands, relation, flaw: None }
}

fn mark_expression(edits: &mut Edits, node: Node, mark: SiteId) {
    // A bracket that opens a statement would continue the line above, where that has no semicolon.
    let opens_statement = ancestors(node)
        .take_while(|outer| outer.start_byte() == node.start_byte())
        .any(|outer| outer.kind() == "expression_statement");
    if opens_statement {
        edits.open(node.start_byte(), format!("{MARK}({mark}), "));
    } else {
        edits.open(node.start_byte(), format!("({MARK}({mark}), "));
        edits.close(node.end_byte(), ")");
    }
}
