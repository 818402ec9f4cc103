//! Edits a file as its team would, to meet what a tool says of it.

use itertools::Itertools;
use precedent_corpus::Language;
use precedent_corpus::syntax::Syntax;
use tree_sitter::Node;

use super::{Polished, Standing, python, typescript};
use crate::generate::edit::{Edit, apply};
use crate::generate::scene::Scene;
use crate::runner::Problem;

/// What tsc and mypy say of a value that does not fit where it is passed.
const BAD_INPUT: &str = "TS2322 TS2345 TS2353 TS2554 TS2559 TS2561 TS2739 TS2740 TS2741 TS2769 \
    arg-type call-arg call-overload dict-item list-item typeddict-item";

fn is_bad_input(problem: &Problem) -> bool {
    BAD_INPUT.split_whitespace().contains(problem.rule.as_str())
}

/// With `is_unmended`, a problem counts as gone if there is a mend or an escape for it.
pub fn standing(scene: &Scene, file: &Polished, is_unmended: bool) -> Standing {
    let syntax = parse(scene, file).filter(|_| is_unmended);
    let own = |(_, problem): &(_, Problem)| match &syntax {
        Some(syntax) if plain(syntax, problem).is_some() => Standing::Clean,
        _ if !is_bad_input(problem) => Standing::Refused,
        Some(_) if scene.style.escape.is_some() => Standing::Escaped,
        _ => Standing::BadInput,
    };
    file.problems.iter().map(own).chain(file.has_escape.then_some(Standing::Escaped)).max().unwrap_or(Standing::Clean)
}

/// Tells whether it changed the text. An escape is the last resort, and only of the kind that the team uses.
pub fn mend(scene: &Scene, file: &mut Polished) -> bool {
    let Some(syntax) = parse(scene, file) else { return false };
    let problems = || file.problems.iter().map(|(_, problem)| problem);
    let mut edits = problems().filter_map(|problem| plain(&syntax, problem)).flatten().collect_vec();
    if let Some(escape) = scene.style.escape.filter(|_| edits.is_empty() && problems().all(is_bad_input)) {
        let found = problems().filter_map(|problem| Some((problem, node_of(&syntax, problem)?)));
        edits = match syntax.language {
            Language::Python => python::escapes(&syntax, found),
            Language::JavaScript => found.filter_map(|(_, node)| typescript::escape(&syntax, escape, node)).collect(),
        };
        file.has_escape |= !edits.is_empty();
    }
    let is_mended = !edits.is_empty();
    file.text = apply(&syntax.text, edits);
    is_mended
}

/// `None` where there is nothing to mend.
fn parse(scene: &Scene, file: &Polished) -> Option<Syntax> {
    file.problems.first()?;
    Syntax::parse(&scene.test_file, file.text.clone()).ok()
}

fn plain(syntax: &Syntax, problem: &Problem) -> Option<Vec<Edit>> {
    let mend = if syntax.language == Language::Python { python::mend } else { typescript::mend };
    mend(syntax, problem, node_of(syntax, problem)?)
}

/// The node itself, or the nearest one around it, of one of these kinds.
pub fn around<'t>(node: Node<'t>, kinds: &[&str]) -> Option<Node<'t>> {
    std::iter::successors(Some(node), Node::parent).find(|node| kinds.contains(&node.kind()))
}

fn node_of<'t>(syntax: &'t Syntax, problem: &Problem) -> Option<Node<'t>> {
    let offset = |(line, column): (usize, usize)| {
        let start: usize = syntax.text.split_inclusive('\n').take(line.checked_sub(1)?).map(str::len).sum();
        Some(start + syntax.text[start..].chars().take(column.checked_sub(1)?).map(char::len_utf8).sum::<usize>())
    };
    let start = offset(problem.start)?;
    syntax.root().named_descendant_for_byte_range(start, offset(problem.end)?.max(start + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `«…»` marks what the tool points at.
    fn mended(path: &str, rule: &str, message: &str, marked: &str) -> Option<String> {
        let text = marked.replace(['«', '»'], "");
        let place = |mark| {
            let before = marked[..marked.find(mark).unwrap()].replace('«', "");
            (1 + before.matches('\n').count(), 1 + before.rsplit('\n').next().unwrap().chars().count())
        };
        let problem = Problem { rule: rule.into(), message: message.into(), start: place('«'), end: place('»') };
        Some(apply(&text, plain(&Syntax::parse(path.into(), text.clone()).unwrap(), &problem)?))
    }

    #[test]
    fn typescript_is_mended() {
        for (rule, marked, wanted) in [
            ("TS2532", "expect('é', «find(1)».id);", Some("expect('é', find(1)!.id);")),
            ("@typescript-eslint/no-non-null-assertion", "expect(«a!».b).toBe(1);", Some("expect(a?.b).toBe(1);")),
            ("noNonNullAssertion", "expect(«a!».b).toBeUndefined();", None),
            ("TS2532", "expect(«»find(1).id);", Some("expect(find(1)!.id);")),
            ("TS7034", "const «seen» = [];", Some("const seen: unknown[] = [];")),
            ("TS7006", "const f = «x» => x;", Some("const f = (x: unknown) => x;")),
            ("TS6133", "const «x» = await f();", Some("await f();")),
            ("TS6133", "f((a, «b») => a);", Some("f((a) => a);")),
            ("TS6133", "f((«a», b) => b);", Some("f((_a, b) => b);")),
            ("no-explicit-any", "let x: «any»;", Some("let x;")),
            ("no-empty-function", "f(() => «{}»);", Some("f(() => undefined);")),
        ] {
            assert_eq!(mended("a.ts", rule, "", marked).as_deref(), wanted, "{rule}");
        }
    }

    #[test]
    fn python_is_mended() {
        let hint = r#"Need type annotation for "x" (hint: "x: Dict[<type>, <type>] = ...")"#;
        for (rule, message, marked, wanted) in [
            ("var-annotated", hint, "import a\n«x» = {}", "from typing import Any\nimport a\nx: dict[Any, Any] = {}"),
            ("union-attr", "Item \"None\"", "def f():\n  g(«x.y»)", "def f():\n  assert x is not None\n  g(x.y)"),
            (
                "arg-type",
                "",
                "import a\ndef f(x: str): g(«x»)",
                "from typing import Any\nimport a\ndef f(x: Any): g(x)",
            ),
            (
                "index",
                "\"A | None\" is not",
                "def f():\n  «g()[0]»",
                "def f():\n  result = g()\n  assert result is not None\n  result[0]",
            ),
            ("F841", "", "«x» = f()", "f()"),
            ("FA102", "", "import a\nx: «a | b»", "from __future__ import annotations\n\nimport a\nx: a | b"),
            ("PT006", "expected `tuple`", "f(«'a, b'»)", "f(('a', 'b'))"),
            ("D103", "", "def «test_a_b»():\n  g()", "def test_a_b():\n  \"\"\"Test a b.\"\"\"\n  g()"),
        ] {
            assert_eq!(mended("a.py", rule, message, marked).as_deref(), Some(wanted), "{rule}");
        }
    }

    #[test]
    fn edits_apply_alike_in_any_order_and_however_often_they_are_asked_for() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let places = (0..8).filter(|_| rng.bool()).collect_vec();
            let wanted: String =
                "abcdefgh".char_indices().map(|(at, c)| if places.contains(&at) { '_' } else { c }).collect();
            let mut edits = places.iter().chain(&places).map(|&at| Edit::replace(at..at + 1, "_")).collect_vec();
            rng.shuffle(&mut edits);
            assert_eq!(apply("abcdefgh", edits), wanted);
        }
    }
}
