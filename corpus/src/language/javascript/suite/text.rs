//! Carries syntax as text, with its expressions, free names and types lifted out and its assertions removed.

use tree_sitter::Node;

use super::scope::{is_this_parameter, parameters};
use super::{Lowering, field, is_function};
use crate::case::Expr;
use crate::mine::code::CodeWriter;
use crate::mine::outline::effects_of;
use crate::syntax::{children, has_token};

const TYPE_SYNTAX: &[&str] = &[
    "abstract_method_signature",
    "accessibility_modifier",
    "ambient_declaration",
    "asserts_annotation",
    "function_signature",
    "implements_clause",
    "index_signature",
    "interface_declaration",
    "method_signature",
    "override_modifier",
    "type_alias_declaration",
    "type_annotation",
    "type_arguments",
    "type_parameters",
    "type_predicate_annotation",
];
/// The nodes in which `?` and `!` are marks for the type checker.
const MARKED: &[&str] = &["optional_parameter", "public_field_definition", "method_definition", "variable_declarator"];
const ATOMIC: &[&str] = &[
    "call_expression",
    "import",
    "member_expression",
    "meta_property",
    "object",
    "parenthesized_expression",
    "regex",
    "subscript_expression",
    "super",
];

impl Lowering<'_> {
    pub(super) fn code(&mut self, node: Node) -> Expr {
        let mut out = CodeWriter::new(self.syntax, node);
        self.write_inside(&mut out, node);
        out.finish(ATOMIC.contains(&node.kind()))
    }

    /// An expression whose value is not needed. For an assertion, what it runs, if anything.
    pub(super) fn without_assertion(&mut self, node: Node) -> Option<Expr> {
        let expr = self.expr(node);
        let Some(assertions) = self.assertion(&expr) else { return Some(expr) };
        match effects_of(assertions)? {
            // The function around `return expect(promise).resolves…` need not be async.
            Expr::Await(promise) if !self.text(node).contains("await") => Some(*promise),
            effects => Some(effects),
        }
    }

    fn write_inside(&mut self, out: &mut CodeWriter, node: Node) {
        let kind = node.kind();
        let (outer, had_own_this) = (self.scopes.open.len(), self.has_own_this);
        let declared = self.declared_in(node);
        self.scopes.declare(declared);
        self.has_own_this |= kind == "class_body" || (is_function(node) && kind != "arrow_function");
        self.note_writes(node);
        let properties = if kind == "method_definition" { self.parameter_properties(node) } else { String::new() };
        for child in node.children(&mut node.walk()) {
            if child.kind() == "statement_block" && !properties.is_empty() {
                self.write_constructor_body(out, child, &properties);
            } else {
                self.write(out, child, kind);
            }
        }
        self.scopes.open.truncate(outer);
        self.has_own_this = had_own_this;
    }

    fn write(&mut self, out: &mut CodeWriter, node: Node, parent: &str) {
        let kind = node.kind();
        if !node.is_named() {
            if matches!(kind, "readonly" | "abstract" | "declare")
                || (matches!(kind, "?" | "!") && MARKED.contains(&parent))
            {
                out.cut(node).types(Expr::verbatim(kind));
            }
            return;
        }
        match kind {
            "comment" => out.remove(node),
            "property_identifier" | "regex" | "type_identifier" => {}
            _ if TYPE_SYNTAX.contains(&kind) => _ = out.cut(node).types(self.types(node)),
            "required_parameter" if is_this_parameter(node) => {
                out.cut(node);
                node.next_named_sibling().into_iter().for_each(|next| out.jump_to(next));
            }
            "shorthand_property_identifier" | "shorthand_property_identifier_pattern" => {
                let name = self.text(node);
                if !self.scopes.has(name) {
                    out.cut(node).text(name).text(": ").expr(Expr::var(name));
                }
            }
            "enum_declaration" => {
                let name = field(node, "name").map_or("_", |name| self.text(name));
                out.cut(node).text(&format!("const {name} = ")).expr(self.enum_value(node)).text(";");
            }
            "expression_statement" | "return_statement" => self.write_statement(out, node, parent),
            "string" | "number" if parent == "method_definition" => {}
            "parenthesized_expression" | "spread_element" => self.write_inside(out, node),
            _ => match self.structured(node) {
                Some(expr) => _ = out.cut(node).expr(expr),
                None => self.write_inside(out, node),
            },
        }
    }

    fn write_statement(&mut self, out: &mut CodeWriter, node: Node, parent: &str) {
        let is_chain =
            |value: &Node| matches!(value.kind(), "call_expression" | "member_expression" | "await_expression");
        let Some(value) = node.named_child(0).filter(is_chain) else { return self.write_inside(out, node) };
        match self.without_assertion(value) {
            Some(expr) => _ = out.cut(value).expr(expr),
            None if node.kind() == "return_statement" => _ = out.cut(node).text("return;"),
            None if parent == "statement_block" => out.remove(node),
            None => _ = out.cut(node).text("{}"),
        }
    }

    fn note_writes(&mut self, node: Node) {
        let target = match node.kind() {
            "assignment_expression" | "augmented_assignment_expression" | "for_in_statement" => field(node, "left"),
            "update_expression" => field(node, "argument"),
            _ => None,
        };
        let Some(target) = target else { return };
        let mut names = Vec::new();
        self.pattern_names(target, &mut names);
        let mut names: Vec<_> = names.into_iter().filter(|name| !self.scopes.has(name)).map(String::from).collect();
        if field(target, "object").is_some_and(|object| self.is_context(object)) {
            names.extend(field(target, "property").map(|property| format!("this.{}", self.text(property))));
        }
        self.scopes.names.rewritten.extend(names);
    }

    /// The assignments that `constructor(private x)` implies.
    fn parameter_properties(&self, method: Node) -> String {
        let is_property = |parameter: &Node| {
            has_token(*parameter, "readonly")
                || children(*parameter).iter().any(|part| part.kind() == "accessibility_modifier")
        };
        let mut names = Vec::new();
        parameters(method)
            .into_iter()
            .filter(is_property)
            .for_each(|parameter| self.pattern_names(parameter, &mut names));
        names.into_iter().flat_map(|name| [" this.", name, " = ", name, ";"]).collect()
    }

    fn write_constructor_body(&mut self, out: &mut CodeWriter, body: Node, properties: &str) {
        let declared = self.declared_in(body);
        self.scopes.declare(declared);
        let parts: Vec<_> = body.children(&mut body.walk()).collect();
        let after = parts.iter().position(|part| self.text(*part).starts_with("super(")).unwrap_or(0);
        for (index, part) in parts.into_iter().enumerate() {
            self.write(out, part, "statement_block");
            if index == after {
                out.copy_to(part.end_byte());
                out.text(if self.text(part).ends_with([';', '{']) { "" } else { ";" }).text(properties);
            }
        }
    }
}
