//! Lowers the statements of a test, a fixture or a module.

use tree_sitter::Node;

use super::assertion::{managers, throws};
use super::text::parameter_name;
use super::{Lowering, field, holds, undecorated};
use crate::case::{Expr, Item, Step};
use crate::language::python::imports::imports_of;
use crate::mine::outline::{Procedure, ROW, Statement, Table};
use crate::source::Import;
use crate::syntax::{children, has_token};

const LEAVING: &[&str] = &["return_statement", "break_statement", "continue_statement", "yield"];

impl Lowering<'_> {
    pub(super) fn body(&mut self, block: Node) -> Vec<Statement> {
        let mut out = Vec::new();
        // Outside its function, a statement that holds a `return` does not compile.
        for statement in children(block) {
            if statement.kind() == "return_statement" {
                out.extend(statement.named_child(0).map(|value| Statement::from(Step::Do(self.expr(value)))));
                break;
            }
            if !(self.text(statement).contains("return") && holds(statement, &["return_statement"])) {
                self.statement(statement, &mut out);
            }
        }
        out
    }

    pub(super) fn statement(&mut self, node: Node, out: &mut Vec<Statement>) {
        match node.kind() {
            "import_statement" | "import_from_statement" => self.imports(node, out),
            "expression_statement" => {
                children(node).into_iter().for_each(|value| self.expression_statement(value, out))
            }
            "assert_statement" => out.extend(self.asserted(node).into_iter().map(Statement::Step)),
            "function_definition" | "class_definition" | "decorated_definition" => {
                let Some(name) = field(undecorated(node), "name").map(|name| self.text(name).into()) else { return };
                let inline = self.procedure(node, 0);
                out.push(Statement::Define { name, code: self.statement_code(node), is_hoisted: false, inline });
            }
            "with_statement" if self.asserting_with(node, out).is_some() => {}
            "for_statement" => {
                let otherwise = self.compound(node);
                out.push(match self.looped(node) {
                    Some((table, body)) => Statement::Loop { table, body, otherwise: Box::new(otherwise) },
                    None => otherwise,
                });
            }
            "pass_statement" | "future_import_statement" | "global_statement" | "nonlocal_statement" | "ERROR" => {}
            _ => out.push(self.compound(node)),
        }
    }

    fn compound(&mut self, node: Node) -> Statement {
        let binds = self.bound_in(node).into_iter().map(String::from).collect();
        Statement::Compound { code: self.statement_code(node), binds }
    }

    fn imports(&mut self, node: Node, out: &mut Vec<Statement>) {
        for import in imports_of(self.sources, self.syntax, node) {
            let starred = import.module.file.as_ref().filter(|_| import.name.is_empty());
            if let Some(module) = starred.and_then(|file| self.sources.module(file).ok()) {
                let named = |name: &str| Import { name: name.into(), item: Item::Named(name.into()), ..import.clone() };
                let names = crate::mine::top_level_names(&module).filter(|name| !name.starts_with('_'));
                out.extend(names.map(|name| Statement::Import(named(name))));
            }
            out.push(Statement::Import(import));
        }
    }

    fn looped(&mut self, node: Node) -> Option<(Table, Vec<Statement>)> {
        let body = field(node, "body").filter(|body| self.may_assert(*body) && !holds(*body, LEAVING))?;
        let body =
            Some(self.body(body)).filter(|body| body.iter().any(Statement::asserts) && !has_token(node, "async"))?;
        let mut steps = Vec::new();
        self.assign(field(node, "left")?, Expr::var(ROW), &mut steps);
        let bind = |statement| match statement {
            Statement::Step(Step::Bind { name, value, .. }) => Some((name, value)),
            _ => None,
        };
        let binds = steps.into_iter().map(bind).collect::<Option<_>>()?;
        Some((Table { rows: self.field_expr(node, "right")?, binds, wraps_scalars: false }, body))
    }

    fn may_assert(&self, node: Node) -> bool {
        ["assert", "raises"].iter().any(|word| self.text(node).contains(word))
    }

    /// The first `skipped` parameters are not the caller's to pass.
    pub(super) fn procedure(&mut self, function: Node, skipped: usize) -> Option<Procedure> {
        let body = field(function, "body").filter(|_| function.kind() == "function_definition")?;
        // It is only written out where its value is not used, so a last `return` does no harm.
        let statements = children(body);
        let leading = statements.iter().take_while(|statement| statement.kind() != "return_statement");
        let leaves_early = || leading.clone().any(|statement| holds(*statement, &["return_statement", "yield"]));
        if !(self.may_assert(body) || skipped > 0) || leaves_early() {
            return None;
        }
        let mut params = Vec::new();
        let written = children(field(function, "parameters")?).into_iter().skip(skipped);
        for param in written.filter(|param| !param.kind().ends_with("_separator")) {
            let name = Some(parameter_name(param)).filter(|name| name.kind() == "identifier")?;
            params.push((self.text(name).into(), self.field_expr(param, "value")));
        }
        let body = self.body(body);
        (skipped > 0 || body.iter().any(Statement::asserts)).then_some(Procedure { params, body })
    }

    fn expression_statement(&mut self, node: Node, out: &mut Vec<Statement>) {
        match node.kind() {
            "string" | "concatenated_string" | "ellipsis" => {}
            "assignment" => _ = self.assignment(node, out),
            "augmented_assignment" => out.push(self.compound(node)),
            _ => {
                let expr = self.expr(node);
                let steps = self.assertion_call(&expr).unwrap_or_else(|| vec![Step::Do(expr)]);
                out.extend(steps.into_iter().map(Statement::Step));
            }
        }
    }

    /// Gives what was assigned, for a chain of assignments.
    fn assignment(&mut self, node: Node, out: &mut Vec<Statement>) -> Option<Expr> {
        let (left, right) = (field(node, "left")?, field(node, "right")?);
        let value = if right.kind() == "assignment" { self.assignment(right, out)? } else { self.expr(right) };
        if let Some(steps) = self.assertion_call(&value) {
            out.extend(steps.into_iter().map(Statement::Step));
            self.withhold(left, out);
            return None;
        }
        self.assign(left, value, out);
        matches!(left.kind(), "identifier" | "attribute" | "subscript").then(|| self.expr(left))
    }

    fn assign(&mut self, target: Node, value: Expr, out: &mut Vec<Statement>) {
        match target.kind() {
            "identifier" => out.push(Step::bind(self.text(target), value).into()),
            "attribute" | "subscript" => out.push(Step::Assign { target: self.expr(target), value }.into()),
            _ => {
                // Only a sequence can be indexed, and a call may give any iterable.
                let is_sequence = !matches!(value, Expr::Call(..) | Expr::Code { .. });
                let whole = format!("values@{}", target.start_byte());
                out.push(
                    Step::bind(&whole, if is_sequence { value } else { Expr::global("tuple").call([value]) }).into(),
                );
                let parts = children(target);
                let rest = parts.iter().position(|part| part.kind() == "list_splat_pattern").unwrap_or(parts.len());
                for (index, part) in parts.iter().enumerate() {
                    let after = parts.len() - index - 1;
                    if index == rest {
                        let end = if after == 0 { String::new() } else { format!("-{after}") };
                        let slice = crate::mine::code::code![Expr::var(&whole), format!("[{index}:{end}]").as_str()];
                        part.named_child(0)
                            .into_iter()
                            .for_each(|name| self.assign(name, Expr::global("list").call([slice.clone()]), out));
                    } else {
                        let position = if index < rest { index as i64 } else { -1 - after as i64 };
                        self.assign(*part, Expr::var(&whole).index(Expr::Int(position)), out);
                    }
                }
            }
        }
    }

    /// Lowers a `with` that only expects an error or a warning.
    fn asserting_with(&mut self, node: Node, out: &mut Vec<Statement>) -> Option<()> {
        let expected = self.expected_error(node);
        if expected.is_none() && !self.is_transparent(node) {
            return None;
        }
        let mut body = self.body(field(node, "body")?);
        if let Some(args) = expected {
            // What follows the failing call is there to fail the test if it is reached.
            let last = body.iter().rposition(|statement| !statement.asserts()).unwrap_or(body.len().checked_sub(1)?);
            body.truncate(last + 1);
            let actual = match body.pop()? {
                Statement::Step(Step::Assign { target: Expr::Member(object, name), value }) => {
                    Expr::global("setattr").call([*object, Expr::Text(name), value])
                }
                Statement::Step(Step::Assign { target: Expr::Index(object, key), value }) => {
                    object.member("__setitem__").call([*key, value])
                }
                Statement::Step(Step::Bind { value, .. } | Step::Assign { value, .. } | Step::Do(value)) => value,
                Statement::Step(Step::Expect { actual, .. }) => actual,
                Statement::Compound { mut code, binds } => {
                    code.rewrite(&mut |expr| {
                        if let Some(name) = expr.as_var().filter(|name| binds.iter().any(|bound| bound == name)) {
                            *expr = Expr::verbatim(name);
                        }
                    });
                    code
                }
                _ => return Some(()),
            };
            body.push(Step::Expect { actual, check: throws(&self.arguments(args)) }.into());
        }
        out.extend(body);
        managers(node).into_iter().filter_map(|(_, alias)| alias).for_each(|alias| self.withhold(alias, out));
        Some(())
    }

    fn withhold(&self, target: Node, out: &mut Vec<Statement>) {
        let mut names = Vec::new();
        self.target_names(target, &mut names);
        let reason = "which holds what was raised or warned of";
        out.extend(names.into_iter().map(|name| Statement::Unavailable { name: name.into(), reason }));
    }
}
