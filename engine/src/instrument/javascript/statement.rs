//! Counters and mutants for JavaScript's functions and statements.

use precedent_corpus::syntax::{children, field, token, unwrapped};
use tree_sitter::Node;

use super::{FIELDS, FUNCTIONS, claim, is_directive, is_super_call};
use crate::instrument::rewrite::{REMOVED, Rewrite, end_of, last_token};
use crate::instrument::{SiteId, SiteKind};

const LOOPS: &[&str] = &["for_statement", "for_in_statement", "while_statement", "do_statement"];
const JUMPS: &[&str] = &["break_statement", "continue_statement", "return_statement", "throw_statement"];

pub fn visit(rewrite: &mut Rewrite, node: Node) {
    match node.kind() {
        kind if FUNCTIONS.contains(&kind) => function(rewrite, node),
        kind if LOOPS.contains(&kind) => looping(rewrite, node),
        "if_statement" => decision(rewrite, node),
        "switch_statement" => switch(rewrite, node),
        "catch_clause" => catch(rewrite, node),
        "statement_block" => empty_block(rewrite, node),
        "throw_statement" => remove_throw(rewrite, node),
        "break_statement" | "continue_statement" => swap_jump(rewrite, node),
        _ => None,
    };
    // The `;` goes inside what wraps the statement, and outside what wraps its expression.
    terminate(rewrite, node);
    match (node.kind(), children(node).first()) {
        ("expression_statement", Some(&expression)) => remove_effect(rewrite, expression),
        ("throw_statement", Some(&error)) => raise(rewrite, node, error),
        ("return_statement", Some(&value)) => forget_result(rewrite, value),
        _ => {}
    }
}

/// A rewritten expression may begin or end with a parenthesis, so no statement can rely on a line break to end it.
fn terminate(rewrite: &mut Rewrite, node: Node) {
    let ends_in_expression = match node.kind() {
        "expression_statement" | "lexical_declaration" | "variable_declaration" => true,
        "export_statement" => field(node, "value").is_some() || token(node, "=").is_some(),
        kind if FIELDS.contains(&kind) => node.next_sibling().is_none_or(|next| next.kind() != ";"),
        kind => JUMPS.contains(&kind),
    };
    if ends_in_expression && !node.has_error() && last_token(node).kind() != ";" {
        rewrite.edits.close(end_of(node), ";");
    }
}

fn function(rewrite: &mut Rewrite, node: Node) -> Option<()> {
    let body = field(node, "body")?;
    let site = rewrite.entry(node);
    let names = field(node, "parameters").or(field(node, "parameter")).map(bound_names).unwrap_or_default();
    let names = names.into_iter().map(|name| rewrite.text(name)).collect::<Vec<_>>().join(",");
    let params = if names.is_empty() { String::new() } else { format!(",{{{names}}}") };
    let enter = rewrite.counter(&format!("enter({site}{params})"));
    if body.kind() != "statement_block" {
        rewrite.wrap(body, format!("({enter},"), ")");
        forget_result(rewrite, body);
        return Some(());
    }
    // TypeScript puts a class's initialisers after a `super()` that comes first.
    let statements = children(body);
    let is_prologue = |node: &&Node| is_directive(**node) || node.named_child(0).is_some_and(is_super_call);
    let prologue = statements.iter().take_while(|node| node.kind() == "expression_statement" && is_prologue(node));
    let start = prologue.last().map_or(body.start_byte() + 1, |last| end_of(*last));
    rewrite.edits.open(start, format!("{enter};"));
    let is_constructor = field(node, "name").is_some_and(|name| rewrite.text(name) == "constructor");
    if statements.len() > 1 && !is_constructor {
        let mutant = emptied(rewrite, body)?;
        rewrite.edits.open(start, format!("if({})return;", rewrite.at(mutant)));
    }
    Some(())
}

/// The names that parameters bind, without those in their types and defaults.
fn bound_names(pattern: Node) -> Vec<Node> {
    let inner = |name: &str| field(pattern, name).map(bound_names).unwrap_or_default();
    match pattern.kind() {
        "identifier" | "shorthand_property_identifier_pattern" => vec![pattern],
        "formal_parameters" | "object_pattern" | "rest_pattern" => {
            children(pattern).into_iter().flat_map(bound_names).collect()
        }
        "required_parameter" | "optional_parameter" => inner("pattern"),
        "assignment_pattern" | "object_assignment_pattern" => inner("left"),
        _ => Vec::new(),
    }
}

fn emptied(rewrite: &mut Rewrite, block: Node) -> Option<SiteId> {
    rewrite.mutant_shown(block, "{}".into(), [rewrite.excerpt(block), "{}".into()])
}

fn forget_result(rewrite: &mut Rewrite, value: Node) {
    let has_own_mutant = matches!(value.kind(), "true" | "false" | "number" | "string" | "template_string");
    let is_nothing = matches!(value.kind(), "undefined" | "null") || rewrite.text(value).starts_with("void ");
    if !has_own_mutant
        && !is_nothing
        && let Some(mutant) = rewrite.mutant(value, "undefined")
    {
        rewrite.switch_to(value, mutant, "void 0");
    }
}

fn decision(rewrite: &mut Rewrite, node: Node) -> Option<()> {
    let condition = *children(field(node, "condition")?).first()?;
    rewrite.test(node, condition, true, claim::of(rewrite.syntax, condition), &[true, false]);
    Some(())
}

fn looping(rewrite: &mut Rewrite, node: Node) -> Option<()> {
    let body = field(node, "body")?;
    let is_over_items = field(node, "operator").is_some_and(|operator| operator.kind() == "of");
    let items = field(node, "right").filter(|_| is_over_items);
    let empty = items.map(|items| claim::empty(rewrite.syntax, items)).unwrap_or_default();
    let site = rewrite.branch(node, false, empty.fails);
    rewrite.branch(node, false, None);
    rewrite.branch(node, false, empty.holds);

    // `continue label` needs the label to stay on the loop itself.
    let mut labelled = node;
    while let Some(parent) = labelled.parent().filter(|parent| parent.kind() == "labeled_statement") {
        labelled = parent;
    }
    let [before, turn, after] =
        ["beforeLoop", "turn", "afterLoop"].map(|name| rewrite.counter(&format!("{name}({site});")));
    rewrite.wrap(labelled, format!("{{{before}"), format!(";{after}}}"));
    rewrite.wrap(body, format!("{{{turn}"), "}");

    let condition = field(node, "condition").filter(|condition| condition.kind() != "empty_statement")?;
    let is_enclosed = node.kind() != "for_statement";
    let condition = if is_enclosed { *children(condition).first()? } else { condition };
    if condition.kind() != "true" {
        rewrite.test(node, condition, false, Default::default(), &[false]);
    }
    Some(())
}

fn switch(rewrite: &mut Rewrite, node: Node) -> Option<()> {
    let subject = *children(field(node, "value")?).first()?;
    rewrite.pass(subject, "within", "");
    let mut falls_through = false;
    for case in children(field(node, "body")?) {
        let value = field(case, "value");
        let when = value.filter(|_| !falls_through).and_then(|value| claim::equal(rewrite.syntax, subject, value));
        let site = rewrite.branch(case, true, when);
        rewrite.edits.open(token(case, ":")?.end_byte(), format!("{};", rewrite.at(site)));
        if let Some(value) = value {
            rewrite.pass(value, "sought", "");
        }
        empty_case(rewrite, case);
        falls_through = !ends_in_jump(case);
    }
    Some(())
}

/// A block around a declaration would hide it from the later cases.
fn empty_case(rewrite: &mut Rewrite, case: Node) -> Option<()> {
    let colon = token(case, ":")?;
    let statements: Vec<Node> = case.children_by_field_name("body", &mut case.walk()).collect();
    if statements.is_empty() || statements.iter().any(|statement| statement.kind().ends_with("_declaration")) {
        return None;
    }
    let label = &rewrite.syntax.text[case.start_byte()..colon.end_byte()];
    let mutant = rewrite.mutant_shown(case, label.into(), [rewrite.excerpt(case), REMOVED.into()])?;
    rewrite.edits.open(colon.end_byte(), format!("if(!{}){{", rewrite.at(mutant)));
    rewrite.edits.close(end_of(case), "}");
    Some(())
}

fn ends_in_jump(mut node: Node) -> bool {
    while let Some(&last) = children(node).last() {
        if last.kind() != "statement_block" {
            return JUMPS.contains(&last.kind());
        }
        node = last;
    }
    false
}

fn catch(rewrite: &mut Rewrite, node: Node) -> Option<()> {
    let start = field(node, "body")?.start_byte() + 1;
    let site = rewrite.branch(node, false, None);
    rewrite.edits.open(start, format!("{};", rewrite.at(site)));
    Some(())
}

/// Left out where another mutant does the same: that of a lone statement, or that of an `if` with no `else`.
fn empty_block(rewrite: &mut Rewrite, block: Node) -> Option<()> {
    let (statements, parent) = (children(block), block.parent()?);
    let is_lone = matches!(statements[..], [only] if matches!(only.kind(), "expression_statement" | "throw_statement"));
    let is_only_way = parent.kind() == "if_statement" && field(parent, "alternative").is_none();
    if statements.is_empty() || is_lone || is_only_way || block.has_error() || FUNCTIONS.contains(&parent.kind()) {
        return None;
    }
    let mutant = emptied(rewrite, block)?;
    rewrite.edits.open(block.start_byte() + 1, format!("if(!{}){{", rewrite.at(mutant)));
    rewrite.edits.close(end_of(block) - 1, "}");
    Some(())
}

fn remove_throw(rewrite: &mut Rewrite, node: Node) -> Option<()> {
    let mutant = rewrite.removal(node, ";")?;
    rewrite.wrap(node, format!("{{if(!{})", rewrite.at(mutant)), "}");
    Some(())
}

fn raise(rewrite: &mut Rewrite, node: Node, error: Node) {
    let site = rewrite.site(node, SiteKind::Raise);
    if is_caught_error(rewrite, error) {
        // Passing an accident on does not make it deliberate.
        rewrite.wrap(error, format!("({},", rewrite.at(site)), ")");
    } else {
        rewrite.pass(error, "raised", &site.to_string());
    }
}

fn is_caught_error(rewrite: &Rewrite, error: Node) -> bool {
    error.kind() == "identifier"
        && std::iter::successors(error.parent(), Node::parent)
            .filter(|ancestor| ancestor.kind() == "catch_clause")
            .filter_map(|clause| field(clause, "parameter"))
            .any(|parameter| rewrite.text(parameter) == rewrite.text(error))
}

fn swap_jump(rewrite: &mut Rewrite, node: Node) -> Option<()> {
    let target = std::iter::successors(node.parent(), Node::parent)
        .find(|ancestor| ancestor.kind() == "switch_statement" || LOOPS.contains(&ancestor.kind()))?;
    if field(node, "label").is_some() || target.kind() == "switch_statement" {
        return None;
    }
    let (original, other) =
        if node.kind() == "break_statement" { ("break", "continue") } else { ("continue", "break") };
    let mutant = rewrite.mutant_shown(node, format!("{other};"), [original.into(), other.into()])?;
    rewrite.wrap(node, format!("{{if({}){other};", rewrite.at(mutant)), "}");
    Some(())
}

fn remove_effect(rewrite: &mut Rewrite, expression: Node) {
    let has_effect = match unwrapped(expression).kind() {
        "call_expression" => !is_super_call(expression),
        "unary_expression" => token(expression, "delete").is_some(),
        "assignment_expression" | "augmented_assignment_expression" | "update_expression" => true,
        "await_expression" | "yield_expression" => true,
        _ => false,
    };
    if has_effect && let Some(mutant) = rewrite.removal(expression, "void 0") {
        rewrite.wrap(expression, format!("{}||(", rewrite.at(mutant)), ")");
    }
}
