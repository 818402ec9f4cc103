//! Counters and mutants for Python's functions and statements.

use precedent_corpus::syntax::{children, field, token};
use tree_sitter::Node;

use super::counting::is_constant;
use super::{Python, claim, is_compound, is_docstring, is_text};
use crate::instrument::rewrite::{Rewrite, end_of};
use crate::instrument::{SiteId, SiteKind};

impl Python {
    pub(super) fn statement(&mut self, rewrite: &mut Rewrite, node: Node) {
        let lead = self.leads.remove(&node.id());
        let lead_or = lead.as_ref().map(|lead| format!("{lead} or ")).unwrap_or_default();
        match (removal(rewrite, node), lead, head(node)) {
            (Some(mutant), ..) => {
                rewrite.edits.open(node.start_byte(), format!("if not ({lead_or}{}): ", rewrite.at(mutant)));
            }
            (None, Some(_), Some(head)) => rewrite.edits.open(head.start_byte(), lead_or),
            (None, Some(lead), None) if !is_compound(node) => rewrite.edits.open(node.start_byte(), lead + "; "),
            _ => {}
        }
        match node.kind() {
            "function_definition" => self.function(rewrite, node),
            "if_statement" | "elif_clause" => self.decision(rewrite, node),
            "while_statement" => self.while_loop(rewrite, node),
            "for_statement" => self.for_loop(rewrite, node),
            "match_statement" => self.matching(rewrite, node),
            "except_clause" | "except_group_clause" => first_with_room(node).map(|first| {
                let site = rewrite.branch(node, false, None);
                self.leads.insert(first.id(), rewrite.at(site));
            }),
            "raise_statement" => {
                let site = rewrite.site(node, SiteKind::Raise);
                rewrite.edits.open(node.start_byte(), format!("{}; ", rewrite.at(site)));
                Some(())
            }
            "assert_statement" => assertion(rewrite, node),
            "return_statement" => children(node).first().map(|value| forget(rewrite, *value)),
            "expression_statement" => effect(rewrite, node),
            _ => None,
        };
    }

    fn function(&mut self, rewrite: &mut Rewrite, node: Node) -> Option<()> {
        let first = first_with_room(node)?;
        let site = rewrite.entry(node);
        let enter = rewrite.counter(&format!("enter({site})"));
        if is_docstring(first) {
            rewrite.edits.close(end_of(first), format!("; {enter}"));
        } else {
            self.leads.insert(first.id(), enter);
        }
        Some(())
    }

    fn decision(&self, rewrite: &mut Rewrite, node: Node) -> Option<()> {
        let condition = field(node, "condition").filter(|condition| !is_constant(rewrite.syntax, *condition))?;
        rewrite.test(node, condition, self.counting.counts(node), claim::of(rewrite.syntax, condition), &[true, false]);
        Some(())
    }

    fn while_loop(&self, rewrite: &mut Rewrite, node: Node) -> Option<()> {
        let condition = field(node, "condition")?;
        let site = rewrite.both_ways(node, false, Default::default());
        rewrite.pass(condition, "repeats", &site.to_string());
        if !is_constant(rewrite.syntax, condition) {
            let mut claim = claim::of(rewrite.syntax, condition);
            // Nearly every run ends the loop, so that says nothing of its input.
            claim.fails = None;
            rewrite.test(node, condition, self.counting.counts(node), claim, &[false]);
        }
        Some(())
    }

    fn for_loop(&self, rewrite: &mut Rewrite, node: Node) -> Option<()> {
        let items = field(node, "right")?;
        let (counted, empty) = (self.counting.counts(node), claim::empty(rewrite.syntax, items));
        let site = rewrite.branch(node, counted, empty.fails);
        rewrite.branch(node, counted, None);
        rewrite.branch(node, false, None);
        rewrite.branch(node, false, empty.holds);
        rewrite.pass(items, if token(node, "async").is_some() { "AsyncTurns" } else { "turns" }, &site.to_string());
        Some(())
    }

    fn matching(&mut self, rewrite: &mut Rewrite, node: Node) -> Option<()> {
        let cases = children(field(node, "body")?);
        let (first_subject, colon) = (field(node, "subject")?, token(node, ":")?);
        let subject = token(node, ",").is_none().then_some(first_subject);
        let site = rewrite.next_site();
        for (index, &case) in cases.iter().enumerate() {
            let claim = subject.and_then(|subject| claim::case(rewrite.syntax, subject, case)).unwrap_or_default();
            rewrite.both_ways(case, !always_matches(case) && self.counting.counts(case), claim);
            if let Some(first) = first_with_room(case) {
                self.leads.insert(first.id(), rewrite.counter(&format!("chose({site},{index})")));
            }
        }
        let literals = cases.iter().flat_map(|case| literal_patterns(*case)).map(|literal| rewrite.text(literal));
        let literals: String = literals.filter(|text| !text.contains('\n')).flat_map(|text| [",", text]).collect();
        rewrite.edits.open(first_subject.start_byte(), rewrite.counter("subject(("));
        rewrite.edits.close(colon.start_byte(), format!("),{site},{}{literals})", cases.len()));
        Some(())
    }
}

/// The first statement of a clause's block that can make a call of ours without a line being added.
fn first_with_room(clause: Node) -> Option<Node> {
    children(token(clause, "block")?).into_iter().find_map(|statement| match statement.kind() {
        "function_definition" | "class_definition" | "decorated_definition" => None,
        "try_statement" => first_with_room(statement),
        _ => Some(statement),
    })
}

/// What a compound statement evaluates first.
fn head(statement: Node) -> Option<Node> {
    match statement.kind() {
        "if_statement" | "while_statement" => field(statement, "condition"),
        "for_statement" => field(statement, "right"),
        "match_statement" => field(statement, "subject"),
        "with_statement" => std::iter::successors(token(statement, "with_clause"), |node| match node.kind() {
            "with_clause" | "with_item" | "tuple" | "as_pattern" => children(*node).first().copied(),
            "parenthesized_expression" => token(*node, "as_pattern"),
            "named_expression" => field(*node, "value"),
            _ => None,
        })
        .last(),
        _ => None,
    }
}

/// The mutant that needs an `if` around a statement, which must then have its line to itself.
fn removal(rewrite: &mut Rewrite, node: Node) -> Option<SiteId> {
    let is_removable = match node.kind() {
        "break_statement" | "continue_statement" | "raise_statement" | "delete_statement" => true,
        "expression_statement" => changes_state(node.named_child(0)?),
        _ => false,
    };
    let above = rewrite.syntax.text[..node.start_byte()].trim_end_matches([' ', '\t', '\x0c']);
    let begins_line = above.ends_with('\n') && !above.trim_end_matches(['\r', '\n']).ends_with('\\');
    if !is_removable || !begins_line || node.next_sibling().is_some_and(|next| next.kind() == ";") {
        return None;
    }
    rewrite.removal(node, "pass")
}

/// Adds the mutant that uses `None` instead of a value, unless that has a mutant of its own.
pub fn forget(rewrite: &mut Rewrite, value: Node) {
    if !is_text(value) && !matches!(value.kind(), "true" | "false" | "integer" | "float") {
        rewrite.substitute(value, "None");
    }
}

/// Removing the binding of a plain name would only raise `NameError`.
fn changes_state(expression: Node) -> bool {
    match expression.kind() {
        "assignment" => {
            field(expression, "right").is_some()
                && field(expression, "left").is_some_and(|left| matches!(left.kind(), "attribute" | "subscript"))
        }
        kind => kind == "augmented_assignment",
    }
}

fn effect(rewrite: &mut Rewrite, statement: Node) -> Option<()> {
    let [expression] = children(statement)[..] else { return None };
    match expression.kind() {
        "call" | "await" | "yield" => {
            // A function is a generator for as long as it holds a `yield`.
            let nothing = if expression.kind() == "yield" { "True or (yield)" } else { "None" };
            let mutant = rewrite.removal(expression, nothing)?;
            rewrite.wrap(expression, format!("{} or (", rewrite.at(mutant)), ")");
        }
        "assignment" if field(expression, "left")?.kind() == "identifier" => {
            let value = field(expression, "right").filter(|value| value.kind() != "assignment")?;
            forget(rewrite, value);
        }
        _ => {}
    }
    Some(())
}

fn assertion(rewrite: &mut Rewrite, node: Node) -> Option<()> {
    let condition = *children(node).first()?;
    let site = rewrite.site(node, SiteKind::Raise);
    rewrite.wrap(condition, "(", format!(" or {})", rewrite.at(site)));
    rewrite.test(node, condition, false, claim::of(rewrite.syntax, condition), &[true]);
    Some(())
}

/// The strings and numbers that a case names, alone or as alternatives.
fn literal_patterns(case: Node) -> Vec<Node> {
    let patterns = children(case).into_iter().filter(|node| node.kind() == "case_pattern").flat_map(children);
    patterns
        .flat_map(|pattern| if pattern.kind() == "union_pattern" { children(pattern) } else { vec![pattern] })
        .filter(|pattern| matches!(pattern.kind(), "string" | "integer" | "float"))
        .filter(|pattern| pattern.prev_sibling().is_none_or(|sign| sign.kind() != "-"))
        .collect()
}

/// Python allows no case after such a one.
fn always_matches(case: Node) -> bool {
    let mut pending = Vec::from_iter(token(case, "case_pattern"));
    if field(case, "guard").is_some() || token(case, ",").is_some() {
        return false;
    }
    while let Some(pattern) = pending.pop() {
        match pattern.kind() {
            "_" => return true,
            "dotted_name" if pattern.named_child_count() == 1 => return true,
            "as_pattern" => pending.extend(pattern.named_child(0)),
            "case_pattern" | "union_pattern" | "tuple_pattern" if token(pattern, ",").is_none() => {
                pending.extend(pattern.children(&mut pattern.walk()));
            }
            _ => {}
        }
    }
    false
}
