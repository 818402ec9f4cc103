//! Carries syntax as text, with its expressions and free names lifted out and its assertions removed.

use tree_sitter::Node;

use super::assertion::managers;
use super::{Lowering, field, is_scope, undecorated};
use crate::case::Expr;
use crate::language::python::imports::imports_of;
use crate::mine::code::{CodeWriter, code};
use crate::mine::outline::effects_of;
use crate::syntax::{children, walk};

const COMPREHENSIONS: &[&str] =
    &["list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression"];
const ATOMIC: &[&str] = &["dictionary", "ellipsis", "parenthesized_expression", "string", "subscript", "type"];

impl<'s> Lowering<'s> {
    /// On one line, since the brackets that let it span several may be gone.
    pub(super) fn expression_code(&mut self, node: Node) -> Expr {
        let mut out = CodeWriter::one_line(self.syntax, node);
        self.write_inside(&mut out, node);
        out.finish(ATOMIC.contains(&node.kind()) || COMPREHENSIONS.contains(&node.kind()))
    }

    pub(super) fn statement_code(&mut self, node: Node) -> Expr {
        let mut out = CodeWriter::new(self.syntax, node);
        self.write_inside(&mut out, node);
        out.finish(false)
    }

    /// A method of a class of tests, as a function called `name` that takes no `self`.
    pub(super) fn method_code(&mut self, function: Node, name: &str, has_self: bool) -> Expr {
        let mut out = CodeWriter::new(self.syntax, function);
        if let Some(own) = field(function, "name") {
            out.cut(own).expr(Expr::var(name));
        }
        let params = field(function, "parameters").map(children).unwrap_or_default();
        if let Some(receiver) = params.first().filter(|_| has_self) {
            out.cut(*receiver);
            if let Some(next) = params.get(1) {
                out.jump_to(*next);
            }
        }
        self.write_function(&mut out, function, usize::from(has_self));
        out.finish(false)
    }

    fn write_inside(&mut self, out: &mut CodeWriter, node: Node) {
        let kind = node.kind();
        let outer = self.scopes.open.len();
        match kind {
            "function_definition" | "lambda" => {
                field(node, "name").into_iter().for_each(|name| self.write(out, name));
                return self.write_function(out, node, 0);
            }
            "assignment" | "augmented_assignment" => {
                let target = field(node, "left").filter(|left| matches!(left.kind(), "attribute" | "identifier"));
                if let Some(Expr::Var(name)) = target.map(|target| self.expr(target))
                    && (name.contains('.') || outer > 0)
                {
                    self.scopes.names.rewritten.insert(name);
                }
            }
            _ if COMPREHENSIONS.contains(&kind) => {
                let mut names = Vec::new();
                children(node)
                    .into_iter()
                    .filter_map(|clause| field(clause, "left").filter(|_| clause.kind() == "for_in_clause"))
                    .for_each(|left| self.target_names(left, &mut names));
                self.scopes.declare(names);
            }
            _ => {}
        }
        let keyword = if kind == "keyword_argument" { field(node, "name") } else { None };
        for child in node.named_children(&mut node.walk()).filter(|child| Some(*child) != keyword) {
            if kind == "class_definition" && child.kind() == "block" {
                let names = self.bound_in(child);
                let outer = std::mem::replace(&mut self.class_names, names);
                self.write_inside(out, child);
                self.class_names = outer;
            } else {
                self.write(out, child);
            }
        }
        self.scopes.open.truncate(outer);
    }

    /// Writes what follows the name, without the first `skipped` parameters.
    fn write_function(&mut self, out: &mut CodeWriter, function: Node, skipped: usize) {
        let mut names = Vec::new();
        let list = field(function, "parameters");
        let params = list.map(|list| list.named_children(&mut list.walk()).collect::<Vec<_>>()).unwrap_or_default();
        for param in params.into_iter().skip(skipped) {
            if param.is_extra() {
                self.write(out, param);
                continue;
            }
            let name = parameter_name(param);
            self.target_names(name, &mut names);
            self.write_annotation(out, name, ": ", field(param, "type"));
            field(param, "value").into_iter().for_each(|default| self.write(out, default));
        }
        if let Some(list) = list {
            self.write_annotation(out, list, " -> ", field(function, "return_type"));
        }
        let Some(body) = field(function, "body") else { return };
        let (outer, class_names) = (self.scopes.open.len(), std::mem::take(&mut self.class_names));
        names.extend(self.bound_in(body));
        names.extend(self.imported_in(body));
        // The empty name marks the function even if it binds nothing.
        self.scopes.declare(names.into_iter().chain([""]));
        function
            .named_children(&mut function.walk())
            .filter(|part| part.is_extra() || *part == body)
            .for_each(|part| self.write(out, part));
        self.scopes.open.truncate(outer);
        self.class_names = class_names;
    }

    /// An annotation may name what only the type checker imports.
    fn write_annotation(&mut self, out: &mut CodeWriter, after: Node, joint: &str, annotation: Option<Node>) {
        if let Some(annotation) = annotation {
            out.copy_to(after.end_byte());
            out.jump_to(annotation);
            out.cut(annotation).types(code![joint, self.expr(annotation)]);
        }
    }

    fn write(&mut self, out: &mut CodeWriter, node: Node) {
        match node.kind() {
            "comment" => out.remove(node),
            "line_continuation" => _ = out.cut(node).text(" "),
            "import_statement" | "import_from_statement" | "future_import_statement" => {}
            "case_pattern" => {
                let mut captured = Vec::new();
                self.capture_names(node, &mut captured);
                self.scopes.declare(captured);
            }
            "global_statement" => {
                // The names that a case assigns to are variables of its test.
                node.child(0).into_iter().for_each(|keyword| _ = out.cut(keyword).text("nonlocal"));
                self.write_inside(out, node);
            }
            "assert_statement" => {
                let effects = effects_of(self.asserted(node));
                out.cut(node).expr(effects.unwrap_or_else(|| Expr::verbatim("pass")));
            }
            "expression_statement"
                if node.named_child_count() == 1 && node.named_child(0).is_some_and(|call| call.kind() == "call") =>
            {
                let call = node.named_child(0).map_or(Expr::Null, |call| self.expr(call));
                let effects = self.assertion_call(&call).map_or(Some(call), effects_of);
                out.cut(node).expr(effects.unwrap_or_else(|| Expr::verbatim("pass")));
            }
            // One that names the error stays, since later code reads that name.
            "with_statement" if managers(node).iter().any(|(_, alias)| alias.is_some()) => self.write_inside(out, node),
            "with_statement" if self.expected_error(node).is_some() => _ = out.cut(node).text("pass"),
            "with_statement" if self.is_transparent(node) => {
                if let Some(body) = field(node, "body") {
                    out.copy_to(node.start_byte());
                    out.text("if True");
                    node.children(&mut node.walk())
                        .filter(|part| part.kind() == ":")
                        .for_each(|colon| out.jump_to(colon));
                    self.write_inside(out, body);
                }
            }
            "parenthesized_expression" | "list_splat" | "expression_list" => self.write_inside(out, node),
            _ => match self.structured(node) {
                Some(expr) => _ = out.cut(node).expr(expr),
                None => self.write_inside(out, node),
            },
        }
    }

    /// The names that a block or a statement binds in the function around it.
    pub(super) fn bound_in(&self, block: Node) -> Vec<&'s str> {
        let (mut names, mut outside) = (Vec::new(), Vec::new());
        walk(block, |node| {
            let target = match node.kind() {
                "assignment" | "augmented_assignment" | "for_statement" => field(node, "left"),
                "named_expression" | "function_definition" | "class_definition" => field(node, "name"),
                "as_pattern" | "except_clause" => field(node, "alias"),
                "global_statement" | "nonlocal_statement" => {
                    outside.extend(children(node).into_iter().map(|name| self.text(name)));
                    None
                }
                _ => None,
            };
            target.into_iter().for_each(|target| self.target_names(target, &mut names));
            !is_scope(undecorated(node)) || node.kind() == "decorated_definition"
        });
        names.retain(|name| !outside.contains(name));
        names.dedup();
        names
    }

    fn imported_in(&self, block: Node) -> Vec<&'s str> {
        let mut names = Vec::new();
        walk(block, |node| {
            let imports = imports_of(self.sources, self.syntax, node);
            if !imports.is_empty() {
                let words = self.text(node).split(|letter: char| !letter.is_alphanumeric() && letter != '_');
                names.extend(words.filter(|word| imports.iter().any(|import| import.name == *word)));
            }
            !is_scope(node) && self.text(node).contains("import")
        });
        names
    }

    pub(super) fn target_names(&self, target: Node, names: &mut Vec<&'s str>) {
        match target.kind() {
            "identifier" => names.push(self.text(target)),
            "attribute" | "subscript" => {}
            _ => children(target).into_iter().for_each(|part| self.target_names(part, names)),
        }
    }

    fn capture_names(&self, pattern: Node, names: &mut Vec<&'s str>) {
        walk(pattern, |node| {
            if node.kind() == "identifier" && self.text(node).starts_with(char::is_lowercase) {
                names.push(self.text(node));
            }
            true
        });
    }
}

/// The name of a parameter, with its stars.
pub(super) fn parameter_name(param: Node<'_>) -> Node<'_> {
    match param.kind() {
        "typed_parameter" => param.named_child(0).unwrap_or(param),
        _ => field(param, "name").unwrap_or(param),
    }
}
