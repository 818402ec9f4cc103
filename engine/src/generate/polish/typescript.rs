//! The mends for what tsc, ESLint and Biome say.

use precedent_corpus::mine::Escape;
use precedent_corpus::syntax::{Syntax, field};
use tree_sitter::Node;

use super::mend::around;
use crate::generate::edit::Edit;
use crate::runner::Problem;

pub fn mend(syntax: &Syntax, problem: &Problem, node: Node) -> Option<Vec<Edit>> {
    let (text, parent) = (syntax.text_of(node), node.parent()?);
    let after = |text: &str| Edit::insert(node.end_byte(), text);
    let is_empty_list = field(parent, "value").is_some_and(|value| syntax.text_of(value) == "[]");
    let edit = match problem.rule.rsplit('/').next()? {
        // The run has shown that it is neither null nor undefined.
        "TS2531" | "TS2532" | "TS2533" | "TS2721" | "TS2722" | "TS2723" | "TS18047" | "TS18048" | "TS18049" => {
            Edit::insert(absent(syntax, problem, node)?.end_byte(), "!")
        }
        "no-non-null-assertion" | "noNonNullAssertion" => {
            optional_chain(syntax, around(node, &["non_null_expression"])?)?
        }
        "TS7034" if is_empty_list => after(": unknown[]"),
        "TS7006" if parent.kind() == "arrow_function" => Edit::replace(node.byte_range(), format!("({text}: unknown)")),
        "TS7006" => after(": unknown"),
        "TS7019" => after(": unknown[]"),
        "TS6133" | "no-unused-vars" | "noUnusedVariables" | "noUnusedFunctionParameters" => unused(syntax, node)?,
        "no-explicit-any" | "noExplicitAny" if parent.kind() == "type_annotation" => {
            let is_variable = parent.parent()?.kind() == "variable_declarator";
            Edit::replace(parent.byte_range(), if is_variable { "" } else { ": unknown" })
        }
        "no-empty-function" | "noEmptyBlockStatements" => {
            let block = around(node, &["statement_block"]).filter(|block| block.named_child_count() == 0)?;
            (block.parent()?.kind() == "arrow_function").then(|| Edit::replace(block.byte_range(), "undefined"))?
        }
        _ => return None,
    };
    Some(vec![edit])
}

/// The value that may be absent. tsc's command line says only where it begins, and quotes it unless it holds a call.
fn absent<'t>(syntax: &Syntax, problem: &Problem, node: Node<'t>) -> Option<Node<'t>> {
    let is_it = |value: &Node| match problem.message.split('\'').nth(1).filter(|_| problem.message.starts_with('\'')) {
        _ if problem.start != problem.end => true,
        Some(quoted) => syntax.text_of(*value) == quoted,
        None => matches!(value.kind(), "call_expression" | "subscript_expression"),
    };
    std::iter::successors(Some(node), Node::parent).take_while(|it| it.start_byte() == node.start_byte()).find(is_it)
}

/// `a?.b` for `a!.b`, unless a missing `a` would then let the assertion pass.
fn optional_chain(syntax: &Syntax, node: Node) -> Option<Edit> {
    let statement = syntax.text_of(around(node, &["expression_statement", "lexical_declaration"])?);
    let sign = match syntax.text[node.end_byte()..].trim_start().chars().next()? {
        _ if statement.to_lowercase().contains("undefined") => return None,
        '.' => "?",
        '[' | '(' => "?.",
        _ => return None,
    };
    Some(Edit::replace(node.end_byte() - 1..node.end_byte(), sign))
}

/// A call stays without its variable, and a last parameter goes.
fn unused(syntax: &Syntax, name: Node) -> Option<Edit> {
    let holder = name.parent().filter(|_| name.kind() == "identifier")?;
    let parameter = if holder.kind().ends_with("_parameter") { holder } else { name };
    match holder.kind() {
        "variable_declarator" => {
            let statement = holder.parent().filter(|statement| statement.named_child_count() == 1)?;
            let call =
                field(holder, "value").filter(|it| matches!(it.kind(), "call_expression" | "await_expression"))?;
            Some(Edit::replace(statement.start_byte()..call.start_byte(), ""))
        }
        "arrow_function" => Some(Edit::replace(name.byte_range(), "()")),
        _ if parameter.parent()?.kind() != "formal_parameters" => None,
        _ if parameter.next_named_sibling().is_none() => {
            let start = parameter.prev_named_sibling().map_or(parameter.start_byte(), |other| other.end_byte());
            Some(Edit::replace(start..parameter.parent()?.end_byte() - 1, ""))
        }
        _ => (!syntax.text_of(name).starts_with('_')).then(|| Edit::insert(name.start_byte(), "_")),
    }
}

pub fn escape(syntax: &Syntax, escape: Escape, node: Node) -> Option<Edit> {
    match escape {
        Escape::ExpectError => Some(Edit::above(syntax, node, "// @ts-expect-error: the wrong type is on purpose")),
        Escape::Ignore => Some(Edit::above(syntax, node, "// @ts-ignore: the wrong type is on purpose")),
        Escape::Cast => {
            let is_argument = |node: &Node| node.parent().is_some_and(|parent| parent.kind() == "arguments");
            let mut within =
                std::iter::successors(Some(node), Node::parent).take_while(|it| it.kind() != "statement_block");
            let argument = within.find(is_argument).filter(|argument| argument.kind() != "as_expression")?;
            let is_loose = ["arrow_function", "binary_expression", "ternary_expression"].contains(&argument.kind());
            let text = syntax.text_of(argument);
            Some(Edit::replace(
                argument.byte_range(),
                if is_loose { format!("({text}) as any") } else { format!("{text} as any") },
            ))
        }
    }
}
