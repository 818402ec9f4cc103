//! Lowers the statements of a test, a hook or a group.

use camino::Utf8Path;
use tree_sitter::Node;

use super::expr::slots;
use super::scope::parameters;
use super::{Lowering, field, is_function};
use crate::case::{Expr, Piece, Step};
use crate::language::javascript::imports::imports_of;
use crate::language::javascript::literal::key_name;
use crate::mine::code::code;
use crate::mine::outline::{Procedure, ROW, Statement, Table};
use crate::syntax::{children, has_token, walk};

/// Calls that speak to the runner about the test or the file, and mean nothing in a case.
const RUNNER_CALLS: &[&str] = &["this.timeout", "this.slow", "this.retries", "jest.setTimeout", "vi.setConfig"];
const MODULE_MOCKS: &[&str] = &["vi.mock", "jest.mock", "jest.unstable_mockModule"];

impl Lowering<'_> {
    /// The body of a function or a loop. Its value is awaited, as the runner would.
    pub(super) fn body(&mut self, body: Node) -> Vec<Statement> {
        let mut out = Vec::new();
        match body.kind() {
            "statement_block" => {
                for statement in children(body) {
                    self.statement(statement, &mut out);
                    if statement.kind() == "return_statement" {
                        break;
                    }
                }
            }
            kind if kind.ends_with("_statement") => self.statement(body, &mut out),
            _ => self.expression_statement(body, true, &mut out),
        }
        out
    }

    /// The body of a test or a hook, which ends when it calls `done`.
    pub(super) fn body_with_callback(&mut self, body: Node, done: &str) -> Vec<Statement> {
        let types = |text: &str| Piece::Types(Expr::verbatim(text));
        let settle = code![
            "(resolve, reject) => {\n  ",
            Expr::var(done),
            " = (error",
            types("?: unknown"),
            ") => (error ? reject(error) : resolve());\n}"
        ];
        let promise = Expr::Code { pieces: vec![Expr::global("Promise").into(), types("<void>")], atomic: true };
        self.scopes.names.rewritten.insert(done.into());
        let mut out = vec![
            Step::Bind { name: done.into(), value: Expr::Undefined, reassigned: true }.into(),
            Step::bind(".finished", promise.construct([settle])).into(),
        ];
        out.extend(self.body(body));
        out.push(Step::Do(Expr::var(".finished").awaited()).into());
        out
    }

    pub(super) fn statement(&mut self, node: Node, out: &mut Vec<Statement>) {
        let name = || field(node, "name").map_or_else(String::new, |name| self.syntax.text_of(name).into());
        let kind = node.kind();
        if matches!(kind, "expression_statement" | "lexical_declaration" | "variable_declaration" | "import_statement")
        {
            self.habits.semicolons.vote(self.text(node).ends_with(';'));
        }
        match kind {
            "import_statement" => self.imports(node, out),
            "export_statement" => field(node, "declaration").into_iter().for_each(|inner| self.statement(inner, out)),
            "lexical_declaration" | "variable_declaration" => self.declaration(node, out),
            "expression_statement" | "return_statement" => {
                if let Some(value) = children(node).first() {
                    self.expression_statement(*value, kind == "return_statement", out);
                }
            }
            "class_declaration" if self.text(node).contains('@') && is_decorated(node) => {
                out.push(Statement::Unavailable { name: name(), reason: "a class whose decorators need a compiler" });
            }
            "function_declaration"
            | "generator_function_declaration"
            | "class_declaration"
            | "abstract_class_declaration" => {
                let (name, is_hoisted) = (name(), is_function(node));
                let mut code = self.code(node);
                if let Expr::Code { pieces, .. } = &mut code {
                    // `abstract class` is no expression.
                    pieces.drain(..usize::from(kind == "abstract_class_declaration"));
                }
                out.push(Statement::Define { name, code, is_hoisted, inline: self.procedure(node) });
            }
            "enum_declaration" => out.push(Step::bind(name(), self.enum_value(node)).into()),
            "interface_declaration" | "type_alias_declaration" => {
                out.push(Statement::Type { name: name(), code: self.types(node) })
            }
            "empty_statement" | "ambient_declaration" | "function_signature" | "hash_bang_line" | "ERROR" => {}
            "for_in_statement" if has_token(node, "of") && !has_token(node, "await") => {
                let parts = field(node, "left").zip(field(node, "right")).zip(field(node, "body"));
                let otherwise = self.compound(node);
                out.push(match parts {
                    Some(((item, rows), body)) => self.looped(item, rows, body, otherwise),
                    None => otherwise,
                });
            }
            _ => out.push(self.compound(node)),
        }
    }

    fn compound(&mut self, node: Node) -> Statement {
        let (outer, mut hoisted) = (self.scopes.open.len(), Vec::new());
        self.hoisted_names(node, &mut hoisted);
        self.scopes.declare(hoisted);
        let code = self.code(node);
        self.scopes.open.truncate(outer);
        Statement::Compound { code, binds: Vec::new() }
    }

    fn looped(&mut self, item: Node, rows: Node, body: Node, otherwise: Statement) -> Statement {
        if !self.may_assert(body) || leaves_early(body) {
            return otherwise;
        }
        let body = self.body(body);
        if !body.iter().any(Statement::asserts) {
            return otherwise;
        }
        Statement::Loop { table: self.table_of_items(rows, item), body, otherwise: Box::new(otherwise) }
    }

    pub(super) fn table_of_items(&mut self, rows: Node, item: Node) -> Table {
        let mut binds = Vec::new();
        self.destructure(item, Expr::var(ROW), &mut binds);
        Table { rows: self.expr(rows), binds, wraps_scalars: false }
    }

    fn may_assert(&self, node: Node) -> bool {
        ["expect", "assert", "should"].iter().any(|word| self.text(node).contains(word))
    }

    fn procedure(&mut self, function: Node) -> Option<Procedure> {
        let body = field(function, "body")
            .filter(|body| is_function(function) && self.may_assert(*body) && !leaves_early(*body))?;
        let mut params = Vec::new();
        for parameter in parameters(function) {
            let name = field(parameter, "pattern").or(field(parameter, "left")).unwrap_or(parameter);
            let default = field(parameter, "value").or(field(parameter, "right")).map(|default| self.expr(default));
            params.push((self.text(Some(name).filter(|name| name.kind() == "identifier")?).into(), default));
        }
        let body = self.body(body);
        body.iter().any(Statement::asserts).then_some(Procedure { params, body })
    }

    fn imports(&mut self, node: Node, out: &mut Vec<Statement>) {
        let imports = imports_of(self.sources, self.syntax, node);
        if let Some(import) = imports.first() {
            self.habits.requires.vote(node.kind() != "import_statement" && self.text(node).contains("require"));
            field(node, "source").into_iter().for_each(|source| self.habits.quote(self.syntax.text_of(source)));
            let names_file = |file: &Utf8Path| file.file_stem() == Utf8Path::new(&import.module.specifier).file_stem();
            if import.module.file.as_deref().is_some_and(names_file) {
                let extension = import.module.specifier.rsplit('.').next().unwrap_or_default();
                let is_code = matches!(extension, "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts");
                let extension = if !is_code {
                    ""
                } else if extension.contains('j') {
                    "js"
                } else {
                    "ts"
                };
                self.habits.import_extension.vote(extension.into());
            }
        }
        out.extend(imports.into_iter().map(Statement::Import));
    }

    fn declaration(&mut self, node: Node, out: &mut Vec<Statement>) {
        let start = out.len();
        self.habits.uses_var.vote(node.kind() == "variable_declaration");
        self.imports(node, out);
        let imported: Vec<_> = out[start..].iter().filter_map(Statement::declared_name).map(String::from).collect();
        let reassigned = !self.text(node).starts_with("const");
        for declarator in children(node) {
            let (Some(pattern), value) = (field(declarator, "name"), field(declarator, "value")) else { continue };
            let mut names = Vec::new();
            self.pattern_names(pattern, &mut names);
            match value {
                _ if names.iter().any(|name| imported.iter().any(|other| other == name)) => continue,
                Some(value) if self.is_context(value) && pattern.kind() == "identifier" => {
                    self.contexts.push(self.text(pattern));
                    continue;
                }
                _ => self.contexts.retain(|context| !names.contains(context)),
            }
            let mut lowered = value.map_or(Expr::Undefined, |value| self.expr(value));
            if let (Some(annotation), Some(_)) = (field(declarator, "type"), value) {
                lowered = self.annotated(lowered, annotation);
            }
            if let ([name], Some(procedure)) = (names.as_slice(), value.and_then(|value| self.procedure(value))) {
                let name = (*name).to_owned();
                out.push(Statement::Define { name, code: lowered, is_hoisted: false, inline: Some(procedure) });
                continue;
            }
            let mut binds = Vec::new();
            self.destructure(pattern, lowered, &mut binds);
            out.extend(binds.into_iter().map(|(name, value)| Statement::from(Step::Bind { name, value, reassigned })));
        }
    }

    /// Gives each name in `pattern` its part of `value`.
    pub(super) fn destructure(&mut self, pattern: Node, value: Expr, binds: &mut Vec<(String, Expr)>) {
        match pattern.kind() {
            "identifier" | "shorthand_property_identifier_pattern" => binds.push((self.text(pattern).into(), value)),
            "required_parameter" | "optional_parameter" | "assignment_pattern" | "object_assignment_pattern" => {
                let value = match field(pattern, "right").or(field(pattern, "value")) {
                    Some(default) => code![value, " ?? ", self.expr(default)],
                    None => value,
                };
                if let Some(inner) = field(pattern, "pattern").or(field(pattern, "left")) {
                    self.destructure(inner, value, binds);
                }
            }
            "rest_pattern" => {
                children(pattern).into_iter().for_each(|inner| self.destructure(inner, value.clone(), binds))
            }
            "object_pattern" | "array_pattern" => {
                let parts = slots(pattern);
                let whole = if parts.len() == 1 {
                    value
                } else {
                    let name = format!("result@{}", pattern.start_byte());
                    binds.push((name.clone(), value));
                    Expr::Var(name)
                };
                if pattern.kind() == "array_pattern" {
                    return self.destructure_items(&parts, &whole, binds);
                }
                for part in parts.into_iter().flatten() {
                    let key = field(part, "key").or(field(part, "left")).unwrap_or(part);
                    let value = match (part.kind(), key_name(self.syntax, key), key.named_child(0)) {
                        ("rest_pattern", ..) => whole.clone(),
                        (_, Some(key), _) => whole.clone().member(key),
                        (_, None, Some(computed)) => whole.clone().index(self.expr(computed)),
                        _ => continue,
                    };
                    self.destructure(field(part, "value").unwrap_or(part), value, binds);
                }
            }
            _ => {}
        }
    }

    pub(super) fn destructure_items(
        &mut self,
        patterns: &[Option<Node>],
        list: &Expr,
        binds: &mut Vec<(String, Expr)>,
    ) {
        for (index, pattern) in (0..).zip(patterns).filter_map(|(index, pattern)| Some((Expr::Int(index), (*pattern)?)))
        {
            let is_rest = self.text(pattern).starts_with("...");
            let value = if is_rest { list.clone().member("slice").call([index]) } else { list.clone().index(index) };
            self.destructure(pattern, value, binds);
        }
    }

    fn expression_statement(&mut self, node: Node, is_returned: bool, out: &mut Vec<Statement>) {
        match node.kind() {
            "string" => return,
            "assignment_expression" if self.assignment(node, out).is_some() => return,
            "call_expression" if self.special_call(node, out).is_some() => return,
            _ => {}
        }
        let expr = self.expr(node);
        match self.assertion(&expr) {
            Some(steps) => out.extend(steps.into_iter().map(Statement::Step)),
            None if is_returned && matches!(expr, Expr::Call(..) | Expr::New(..) | Expr::Var(_)) => {
                out.push(Step::Do(expr.awaited()).into());
            }
            None => out.push(Step::Do(expr).into()),
        }
    }

    fn assignment(&mut self, node: Node, out: &mut Vec<Statement>) -> Option<()> {
        let (left, right) = (field(node, "left")?, field(node, "right")?);
        if left.kind().ends_with("_pattern") {
            return None;
        }
        if ["module.exports", "exports."].iter().any(|export| self.text(left).starts_with(export)) {
            return Some(());
        }
        let (target, value) = (self.expr(left), self.expr(right));
        self.scopes.names.assigned.extend(target.as_var().map(String::from));
        out.push(Step::Assign { target, value }.into());
        Some(())
    }

    /// Lowers a call that is more than a call, or less.
    fn special_call(&mut self, node: Node, out: &mut Vec<Statement>) -> Option<()> {
        let callee = self.text(field(node, "function")?);
        if MODULE_MOCKS.contains(&callee) {
            let module = *children(field(node, "arguments")?).first()?;
            let module = field(module, "arguments").and_then(|args| args.named_child(0)).unwrap_or(module);
            let specifier = crate::language::javascript::literal::text(self.syntax, module);
            self.mocked.extend(specifier.map(|specifier| self.sources.resolve(&self.syntax.path, &specifier)));
        } else if let Some((rows, item, body)) = self.for_each(node) {
            let otherwise = Step::Do(self.expr(node)).into();
            out.push(self.looped(item, rows, body, otherwise));
        } else if callee == "require" {
            out.extend(imports_of(self.sources, self.syntax, node.parent()?).into_iter().map(Statement::Import));
        } else if !RUNNER_CALLS.contains(&callee) {
            return None;
        }
        Some(())
    }

    /// The rows, the item and the body of `rows.forEach((item) => body)`.
    pub(super) fn for_each<'t>(&self, call: Node<'t>) -> Option<(Node<'t>, Node<'t>, Node<'t>)> {
        let callee = field(call, "function").filter(|callee| self.text(*callee).ends_with(".forEach"))?;
        let callback = *children(field(call, "arguments")?).first().filter(|callback| is_function(**callback))?;
        let [item] = parameters(callback)[..] else { return None };
        Some((field(callee, "object")?, item, field(callback, "body")?))
    }
}

fn is_decorated(class: Node) -> bool {
    let mut found = false;
    walk(class, |node| {
        found |= node.kind() == "decorator";
        !found
    });
    found
}

fn leaves_early(body: Node) -> bool {
    let mut leaves = false;
    walk(body, |node| {
        leaves |= matches!(node.kind(), "return_statement" | "break_statement" | "continue_statement");
        !is_function(node) && node.kind() != "expression_statement"
    });
    leaves
}
