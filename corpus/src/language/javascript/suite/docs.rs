//! Writes the `@example` blocks of doc comments as tests.

use itertools::Itertools;

use crate::mine::DocTest;
use crate::syntax::{Syntax, line_of, walk};

pub(crate) fn doc_tests(syntax: &Syntax) -> Vec<DocTest> {
    let mut tests = Vec::new();
    if !syntax.text.contains("@example") {
        return tests;
    }
    walk(syntax.root(), |node| {
        let comment = syntax.text_of(node);
        if node.kind() == "comment" && comment.starts_with("/**") {
            let mut name = None;
            if let Some(documented) = node.next_named_sibling() {
                walk(documented, |inner| {
                    name = name.or(inner.child_by_field_name("name"));
                    name.is_none()
                });
            }
            for block in blocks(comment) {
                let text = format!("it('', async () => {{\n{}\n}});", block.into_iter().map(statement).join("\n"));
                tests.push(DocTest {
                    title: name.map_or("example", |name| syntax.text_of(name)).into(),
                    line: line_of(node),
                    text,
                });
            }
        }
        comment.contains("@example")
    });
    tests
}

/// The lines of code of each example: those between its fences, if it has any.
fn blocks(comment: &str) -> Vec<Vec<&str>> {
    let lines =
        comment.trim_end_matches("*/").lines().map(|line| line.trim_start().trim_start_matches(['/', '*']).trim_end());
    let (mut blocks, mut is_open) = (Vec::new(), false);
    for line in
        lines.zip(comment.lines()).map(|(bare, line)| if line.trim_start().starts_with("//") { line } else { bare })
    {
        if let Some(rest) = line.trim_start().strip_prefix("@example") {
            blocks.push(Vec::from_iter(Some(rest).filter(|rest| rest.contains('(') && !rest.contains("<caption>"))));
            is_open = true;
        } else if line.trim_start().starts_with('@') {
            is_open = false;
        } else if let (Some(block), true) = (blocks.last_mut(), is_open) {
            block.push(line);
        }
    }
    let is_fence = |line: &&str| line.trim_start().starts_with("```");
    blocks.iter().map(|block| block.split(is_fence).nth(1).unwrap_or(block).to_vec()).collect()
}

/// `f(1) // => 2` is an assertion.
fn statement(line: &str) -> String {
    let asserted = line.split_once("//").and_then(|(call, comment)| {
        let call = call.trim().trim_end_matches(';');
        let expected = comment.trim().trim_start_matches("=>").trim();
        let is_value = serde_json::from_str::<serde_json::Value>(&expected.replace('\'', "\"")).is_ok();
        let is_whole_call = call.ends_with(')') && call.matches('(').count() == call.matches(')').count();
        let is_bare =
            !call.split('(').next()?.trim_start_matches("await ").contains(' ') && !call.starts_with(['.', '}']);
        (is_value && is_whole_call && is_bare && !call.starts_with("console."))
            .then(|| format!("expect({call}).toEqual({expected});"))
    });
    asserted.unwrap_or_else(|| line.into())
}
