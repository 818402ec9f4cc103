//! The mends for what mypy and Ruff say.

use itertools::Itertools;
use precedent_corpus::syntax::{Syntax, children, field};
use tree_sitter::Node;

use super::mend::around;
use crate::generate::edit::Edit;
use crate::runner::Problem;

const FUTURE: &str = "from __future__ import annotations";

pub fn mend(syntax: &Syntax, problem: &Problem, node: Node) -> Option<Vec<Edit>> {
    let may_be_none = problem.message.starts_with("Item \"None\"") || problem.message.contains("| None\" is not");
    let with_any = |edit: Edit| std::iter::once(edit).chain(import(syntax, "from typing import Any")).collect();
    Some(match problem.rule.as_str() {
        "var-annotated" => {
            let target = field(around(node, &["assignment"])?, "left")?;
            let (_, hint) = problem.message.split_once("(hint: \"")?;
            let annotation = hint.split_once(": ")?.1.split_once(" = ")?.0.replace("<type>", "Any");
            let (name, parts) = annotation.split_once('[')?;
            with_any(Edit::insert(target.end_byte(), format!(": {}[{parts}", name.to_lowercase())))
        }
        "union-attr" | "index" if may_be_none => not_none(syntax, field(node, "object").or(field(node, "value"))?)?,
        // A table's column is typed by its rows, which may be wider than the literal that each row was.
        "arg-type" => {
            let params = children(field(around(node, &["function_definition"])?, "parameters")?);
            let is_named =
                |param: &Node| param.named_child(0).is_some_and(|it| syntax.text_of(it) == syntax.text_of(node));
            let annotation = field(params.into_iter().find(is_named)?, "type")?;
            with_any(Edit::replace(annotation.byte_range(), "Any"))
        }
        "F841" => {
            let assignment = node.parent().filter(|parent| parent.kind() == "assignment")?;
            let call = field(assignment, "right").filter(|value| matches!(value.kind(), "call" | "await"))?;
            vec![Edit::replace(assignment.start_byte()..call.start_byte(), "")]
        }
        "ARG005" | "B007" => vec![Edit::insert(node.start_byte(), "_")],
        "FA100" | "FA102" | "I002" => vec![import(syntax, FUTURE)?],
        "PT006" if node.kind() == "string" => {
            let text = syntax.text_of(node);
            let (quote, names) = (&text[..1], text.trim_matches(['"', '\'']).split(", "));
            let names = names.map(|name| format!("{quote}{name}{quote}")).join(", ");
            let is_list = problem.message.ends_with("`list`");
            vec![Edit::replace(node.byte_range(), if is_list { format!("[{names}]") } else { format!("({names})") })]
        }
        "D100" => {
            vec![Edit::insert(syntax.text.find('\n')? + 1, "\"\"\"Tests of what the module does today.\"\"\"\n\n")]
        }
        "D101" | "D102" | "D103" => {
            let body = field(around(node, &["function_definition", "class_definition"])?, "body")?;
            let name = syntax.text_of(node).trim_start_matches("test_").trim_start_matches("Test").replace('_', " ");
            vec![Edit::above(syntax, body, &format!("\"\"\"Test {name}.\"\"\""))]
        }
        _ => return None,
    })
}

/// The run has shown that it is not `None`. The result of a call needs a name first.
fn not_none(syntax: &Syntax, value: Node) -> Option<Vec<Edit>> {
    let is_statement = |node: &Node| node.parent().is_some_and(|parent| parent.kind() == "block");
    let statement = std::iter::successors(Some(value), Node::parent).find(is_statement)?;
    let (text, above) = (syntax.text_of(value), |line: String| Edit::above(syntax, statement, &line));
    if around(value, &["lambda", "with_statement", "list_comprehension", "generator_expression"]).is_some() {
        return None;
    }
    if !text.contains('(') {
        return Some(vec![above(format!("assert {text} is not None"))]);
    }
    let function = syntax.text_of(field(around(value, &["function_definition"])?, "body")?);
    let name = ["result", "found"].into_iter().find(|name| !function.contains(name))?;
    let check = [format!("{name} = {text}"), format!("assert {name} is not None")].map(above);
    Some(check.into_iter().chain([Edit::replace(value.byte_range(), name)]).collect())
}

/// Where the standard library's imports go, unless the file has it. A linter that minds the order sorts it in.
fn import(syntax: &Syntax, line: &str) -> Option<Edit> {
    let (module, name) = line.rsplit_once(" import ")?;
    let statements = children(syntax.root());
    let has = |statement: &Node| {
        syntax.text_of(*statement).starts_with(module)
            && children(*statement).iter().any(|it| syntax.text_of(*it) == name)
    };
    let first = statements.iter().find(|it| matches!(it.kind(), "import_statement" | "import_from_statement"))?;
    let gap = if line == FUTURE { "\n\n" } else { "\n" };
    (!statements.iter().any(has)).then(|| Edit::insert(first.start_byte(), format!("{line}{gap}")))
}

/// One comment a line, with the codes of all its problems.
pub fn escapes<'p>(syntax: &Syntax, problems: impl Iterator<Item = (&'p Problem, Node<'p>)>) -> Vec<Edit> {
    let line_end = |node: &Node| Some(node.start_byte() + syntax.text[node.start_byte()..].find('\n')?);
    let lines = problems.filter_map(|(problem, node)| Some((line_end(&node)?, &problem.rule))).into_group_map();
    let comment = |(end, rules): (usize, Vec<&String>)| {
        Edit::insert(end, format!("  # type: ignore[{}]", rules.into_iter().sorted().dedup().join(", ")))
    };
    lines.into_iter().map(comment).collect()
}
