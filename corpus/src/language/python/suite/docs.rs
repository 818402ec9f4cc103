//! Writes the doctests in docstrings and in the manual as tests.

use camino::Utf8Path;

use crate::language::python::literal::text;
use crate::mine::DocTest;
use crate::syntax::{Syntax, children, line_of, walk};

pub(crate) fn doc_tests(syntax: &Syntax) -> Vec<DocTest> {
    let mut tests = Vec::new();
    walk(syntax.root(), |node| {
        if matches!(node.kind(), "module" | "function_definition" | "class_definition") {
            let first = children(node.child_by_field_name("body").unwrap_or(node))
                .first()
                .and_then(|first| first.named_child(0));
            if let Some(docstring) =
                first.and_then(|first| text(syntax, first)).filter(|docstring| docstring.contains(">>>"))
            {
                let title = node.child_by_field_name("name").map_or("example", |name| syntax.text_of(name));
                tests.push(doc_test(title, line_of(node), &docstring));
            }
        }
        syntax.text_of(node).contains(">>>")
    });
    tests
}

/// The examples of a page of the manual. Text at the margin ends one.
pub(crate) fn page_tests(page: &str) -> Vec<DocTest> {
    let lines: Vec<_> = (1..).zip(page.lines()).collect();
    let is_prose = |line: &str| line.starts_with(|first: char| !first.is_whitespace()) && !line.starts_with(">>>");
    let is_indented = page.contains(" >>> ");
    let blocks = lines.split(|(_, line)| if is_indented { is_prose(line) } else { line.starts_with("```") });
    let example = |block: &[(u32, &str)]| {
        let text: String = block.iter().flat_map(|(_, line)| [*line, "\n"]).collect();
        text.contains(">>> ").then(|| doc_test("example", block[0].0, &text))
    };
    blocks.filter_map(example).collect()
}

fn doc_test(title: &str, line: u32, text: &str) -> DocTest {
    let body: String = prompts(text).iter().flat_map(|(code, output)| statement(code, output)).collect();
    DocTest { title: title.into(), line, text: format!("def test():\n{body}") }
}

/// Each example's lines of code, and the lines that it prints.
fn prompts(docstring: &str) -> Vec<(Vec<&str>, Vec<&str>)> {
    let mut prompts: Vec<(Vec<_>, Vec<_>)> = Vec::new();
    let mut is_open = false;
    for line in docstring.lines().map(str::trim) {
        match (line.strip_prefix(">>> "), line.strip_prefix("... "), prompts.last_mut()) {
            (Some(code), ..) => {
                prompts.push((vec![code], Vec::new()));
                is_open = true;
            }
            (_, Some(more), Some((code, output))) if is_open && output.is_empty() => code.push(more),
            (.., Some((_, output))) if is_open && !line.is_empty() => {
                output.extend(Some(line).filter(|line| *line != "..."))
            }
            _ => is_open = false,
        }
    }
    prompts
}

/// The lines of one example, with what it prints as an assertion where that is a value or an error.
fn statement(code: &[&str], output: &[&str]) -> Vec<String> {
    let indented = |margin: &'static str| code.iter().map(move |line| format!("{margin}{line}\n"));
    if output.first().is_some_and(|first| first.starts_with("Traceback")) {
        return std::iter::once("    with pytest.raises(Exception):\n".into()).chain(indented("        ")).collect();
    }
    let (actual, expected) = (code.join("\n"), output.join(" "));
    let is_data = expected.starts_with(|first: char| "'\"[({-".contains(first) || first.is_ascii_digit())
        || matches!(expected.as_str(), "True" | "False");
    let assertion = format!("assert ({actual}\n) == {expected}\n");
    let parses =
        || Syntax::parse(Utf8Path::new("example.py"), assertion.clone()).is_ok_and(|syntax| syntax.check().is_ok());
    if is_data && !actual.contains("print(") && parses() {
        vec![format!("    {assertion}")]
    } else {
        indented("    ").collect()
    }
}
