//! Which names a piece of syntax declares.

use tree_sitter::Node;

use super::{Lowering, field, is_function};
use crate::syntax::{children, walk};

impl<'s> Lowering<'s> {
    /// The names that are in scope inside `node`, and not outside it.
    pub(super) fn declared_in(&self, node: Node) -> Vec<&'s str> {
        let mut names = Vec::new();
        match node.kind() {
            _ if is_function(node) => {
                names
                    .extend(field(node, "name").filter(|name| name.kind() == "identifier").map(|name| self.text(name)));
                parameters(node).into_iter().for_each(|parameter| self.pattern_names(parameter, &mut names));
                if let Some(body) = field(node, "body") {
                    self.hoisted_names(body, &mut names);
                }
            }
            "class" | "class_declaration" | "abstract_class_declaration" => {
                names.extend(field(node, "name").map(|name| self.text(name)));
            }
            "statement_block" | "for_statement" | "switch_case" | "switch_default" => {
                for statement in children(node) {
                    match statement.kind() {
                        "lexical_declaration" => self.pattern_names(statement, &mut names),
                        kind if kind.ends_with("_declaration") => {
                            names.extend(field(statement, "name").map(|name| self.text(name)))
                        }
                        _ => {}
                    }
                }
            }
            "for_in_statement" if field(node, "kind").is_some() => {
                field(node, "left").into_iter().for_each(|left| self.pattern_names(left, &mut names));
            }
            "catch_clause" => {
                field(node, "parameter").into_iter().for_each(|error| self.pattern_names(error, &mut names))
            }
            _ => {}
        }
        names
    }

    /// The names that `var` declares below `node`, outside its functions.
    pub(super) fn hoisted_names(&self, node: Node, names: &mut Vec<&'s str>) {
        if self.text(node).contains("var ") {
            walk(node, |inner| {
                if inner.kind() == "variable_declaration" {
                    self.pattern_names(inner, names);
                }
                !is_function(inner) && !inner.kind().ends_with("expression")
            });
        }
    }

    pub(super) fn pattern_names(&self, pattern: Node, names: &mut Vec<&'s str>) {
        let inner = match pattern.kind() {
            "identifier" | "shorthand_property_identifier_pattern" => return names.push(self.text(pattern)),
            "variable_declarator" => field(pattern, "name"),
            "required_parameter" | "optional_parameter" => field(pattern, "pattern"),
            "assignment_pattern" | "object_assignment_pattern" => field(pattern, "left"),
            "pair_pattern" => field(pattern, "value"),
            "lexical_declaration" | "variable_declaration" | "object_pattern" | "array_pattern" | "rest_pattern" => {
                return children(pattern).into_iter().for_each(|part| self.pattern_names(part, names));
            }
            _ => None,
        };
        inner.into_iter().for_each(|inner| self.pattern_names(inner, names));
    }
}

/// A function's parameters, without TypeScript's `this`.
pub(super) fn parameters(function: Node<'_>) -> Vec<Node<'_>> {
    let mut all =
        field(function, "parameters").map_or_else(|| field(function, "parameter").into_iter().collect(), children);
    all.retain(|parameter| !is_this_parameter(*parameter));
    all
}

pub(super) fn is_this_parameter(node: Node) -> bool {
    field(node, "pattern").is_some_and(|pattern| pattern.kind() == "this")
}
