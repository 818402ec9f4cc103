//! Finds a file's groups, hooks and tests.

use tree_sitter::Node;

use super::scope::parameters;
use super::{Lowering, field, is_function};
use crate::case::{Expr, ModuleRef, Provider, Step};
use crate::language::javascript::literal::text;
use crate::mine::outline::{Group, ROW, Statement, Table, Test};
use crate::syntax::{children, has_token, line_of, walk};
use crate::workspace;

const MODIFIERS: &[&str] = &[
    "concurrent",
    "each",
    "failing",
    "fails",
    "for",
    "only",
    "runIf",
    "sequential",
    "shuffle",
    "skip",
    "skipIf",
    "todo",
];
const FROM_OUTSIDE: &str = "which the code around the tests passes in";

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Group,
    Test,
    BeforeAll,
    BeforeEach,
    After,
}

/// A call of one of the runner's functions.
struct RunnerCall<'s, 't> {
    role: Role,
    word: &'s str,
    modifiers: Vec<&'s str>,
    /// The arguments of `each` or `for`.
    table: Option<Node<'t>>,
    args: Vec<Node<'t>>,
}

impl<'s> Lowering<'s> {
    pub(super) fn fill_group(&mut self, block: Node, group: &mut Group) {
        let is_block = matches!(block.kind(), "program" | "statement_block" | "ERROR");
        let statements = if is_block { children(block) } else { vec![block] };
        let mut before_all = 0;
        for &statement in &statements {
            let call =
                if statement.kind() == "expression_statement" { statement.named_child(0) } else { Some(statement) };
            match call.and_then(|call| self.runner_call(call)) {
                Some(call) => match call.role {
                    Role::Group => self.group(&call, block, group),
                    Role::Test => {
                        self.habits.test_word.vote(if call.word.ends_with("test") { "test" } else { "it" }.into());
                        if block.kind() == "program" {
                            self.habits.group_word.vote(String::new());
                        }
                        if let Some(function) = callback(&call) {
                            self.habits.spells_functions.vote(function.kind() != "arrow_function");
                        }
                        group.tests.push(self.test(&call, statement));
                    }
                    Role::BeforeAll => {
                        group.hooks.insert(before_all, self.callback_body(&call, 0));
                        before_all += 1;
                    }
                    Role::BeforeEach => group.hooks.push(self.callback_body(&call, 0)),
                    Role::After => {}
                },
                None if self.holds_tests(statement) => self.nested_groups(statement, &statements, group),

                None if is_block => {
                    if ["beforeEach(", "afterEach("].iter().any(|hook| self.text(statement).contains(hook)) {
                        self.test_makers.extend(self.function_name(statement));
                    }
                    self.statement(statement, &mut group.statements);
                }
                None => {}
            }
        }
    }

    fn runner_call<'t>(&self, call: Node<'t>) -> Option<RunnerCall<'s, 't>> {
        if call.kind() != "call_expression" {
            return None;
        }
        let (mut head, mut modifiers, mut table) = (field(call, "function")?, Vec::new(), None);
        while head.kind() != "identifier" {
            if head.kind() == "call_expression" {
                let callee = field(head, "function")?;
                if [".each", ".for"].iter().any(|word| self.text(callee).ends_with(word)) {
                    table = field(head, "arguments");
                }
                head = callee;
            } else {
                modifiers.push(Some(self.text(field(head, "property")?)).filter(|word| MODIFIERS.contains(word))?);
                head = field(head, "object")?;
            }
        }
        let word = self.text(head);
        let role = match word {
            "describe" | "context" | "suite" | "fdescribe" | "xdescribe" => Role::Group,
            "it" | "test" | "specify" | "fit" | "xit" | "xtest" => Role::Test,
            "before" | "beforeAll" | "suiteSetup" => Role::BeforeAll,
            "beforeEach" | "setup" => Role::BeforeEach,
            "after" | "afterAll" | "afterEach" | "teardown" | "suiteTeardown" => Role::After,
            _ => return None,
        };
        let args = children(field(call, "arguments")?);
        let is_titled = args.first().is_some_and(|title| matches!(title.kind(), "string" | "template_string"));
        let is_hook = matches!(role, Role::BeforeAll | Role::BeforeEach | Role::After) && word != "setup";
        (args.iter().any(|arg| is_function(*arg)) || is_hook || (role == Role::Test && is_titled))
            .then_some(RunnerCall { role, word, modifiers, table, args })
    }

    fn holds_tests(&self, node: Node) -> bool {
        let mut found = false;
        if ["it(", "it.", "test(", "test.", "specify("].iter().any(|word| self.text(node).contains(word)) {
            walk(node, |inner| {
                found =
                    found || self.runner_call(inner).is_some_and(|call| call.role == Role::Test && call.args.len() > 1);
                !found
            });
        }
        found
    }

    fn called_name(&self, statement: Node) -> Option<&'s str> {
        let call = statement.named_child(0).filter(|_| statement.kind() == "expression_statement")?;
        field(call, "function").filter(|callee| callee.kind() == "identifier").map(|callee| self.text(callee))
    }

    /// Drops a group's calls of the functions that make tests, be they in this file or in another test file.
    pub(super) fn drop_test_makers(&self, group: &mut Group, outer: &[String]) {
        let is_test_file = |module: &ModuleRef| {
            let file = module.file.as_ref().and_then(|file| self.sources.workspace.file(file));
            file.is_some_and(|file| file.role == workspace::Role::Test)
        };
        let mut makers = outer.to_vec();
        makers.extend(group.statements.iter().filter_map(|statement| match statement {
            Statement::Import(import) if is_test_file(&import.module) => Some(import.name.clone()),
            _ => None,
        }));
        group.statements.retain(|statement| {
            let Statement::Step(Step::Do(call)) = statement else { return true };
            match call.root() {
                Expr::Var(name) => !makers.contains(name) && !self.test_makers.contains(&name.as_str()),
                Expr::Symbol(symbol) => {
                    !matches!(&symbol.provider, Provider::Import { module, .. } if is_test_file(module))
                }
                _ => true,
            }
        });
        group.groups.iter_mut().for_each(|inner| self.drop_test_makers(inner, &makers));
    }

    fn function_name(&self, statement: Node) -> Option<&'s str> {
        let holder = if statement.kind() == "function_declaration" { statement } else { statement.named_child(0)? };
        field(holder, "name").map(|name| self.text(name))
    }

    /// Tests inside a loop, a condition or a function that makes them.
    fn nested_groups(&mut self, statement: Node, siblings: &[Node], outer: &mut Group) {
        self.test_makers.extend(self.function_name(statement));
        let mut pending = vec![statement];
        while let Some(node) = pending.pop() {
            let mut group = Group::default();
            let for_of = || Some((field(node, "right")?, field(node, "left")?, field(node, "body")?));
            let for_of = || for_of().filter(|_| has_token(node, "of"));
            let body = if let Some((rows, item, body)) = self.for_each(node).or_else(for_of) {
                group.tables.push(self.table_of_items(rows, item));
                body
            } else if self.runner_call(node).is_some() || matches!(node.kind(), "statement_block" | "ERROR") {
                node
            } else if let Some(body) = field(node, "body").filter(|body| self.holds_tests(*body)) {
                let name = self.function_name(statement);
                let calls = siblings.iter().filter(|call| name.is_some() && self.called_name(**call) == name);
                let lists: Vec<_> = calls.filter_map(|call| field(call.named_child(0)?, "arguments")).collect();
                if lists.is_empty() {
                    let mut names = Vec::new();
                    let declarations =
                        parameters(node).into_iter().chain(field(node, "initializer")).chain(field(node, "left"));
                    declarations.for_each(|declaration| self.pattern_names(declaration, &mut names));
                    group.statements.extend(unavailable(names, FROM_OUTSIDE));
                } else {
                    let mut row =
                        |list: Node| Expr::list(self.arguments(list).into_iter().map(|arg| arg.value).collect());
                    let rows = Expr::list(lists.into_iter().map(&mut row).collect());
                    group.tables.push(self.table_of_arguments(rows, node));
                }
                body
            } else {
                pending.extend(children(node).into_iter().rev().filter(|child| self.holds_tests(*child)));
                continue;
            };
            self.fill_group(body, &mut group);
            outer.groups.push(group);
        }
    }

    fn group(&mut self, call: &RunnerCall, block: Node, outer: &mut Group) {
        let Some(body) = callback(call).and_then(|function| field(function, "body")) else { return };
        if block.kind() == "program" {
            self.habits.group_word.vote(if call.word == "suite" { "suite" } else { "describe" }.into());
            self.habits.indent_of(self.syntax, body);
        }
        let tables = self.table(call).into_iter().collect();
        let mut group = Group { title: self.title(call), skip: skip_reason(call), tables, ..Group::default() };
        self.fill_group(body, &mut group);
        outer.groups.push(group);
    }

    fn test(&mut self, call: &RunnerCall, statement: Node) -> Test {
        let mut test =
            Test { title: self.title(call), line: line_of(statement), skip: skip_reason(call), ..Test::default() };
        call.args.first().into_iter().for_each(|title| self.habits.quote(self.syntax.text_of(*title)));
        if statement.has_error() {
            test.skip = Some("it does not parse".into());
        } else if call.args.len() < 2 {
            test.skip = Some("it has no body".into());
        } else if test.skip.is_none() {
            if let Some(body) = callback(call).and_then(|function| field(function, "body")) {
                self.habits.indent_of(self.syntax, body);
            }
            test.tables.extend(self.table(call));
            test.body = self.callback_body(call, if call.table.is_some() { usize::MAX } else { 0 });
        }
        test
    }

    /// The first `cells` parameters are a table's.
    fn callback_body(&mut self, call: &RunnerCall, cells: usize) -> Vec<Statement> {
        let Some((function, body)) = callback(call).and_then(|function| Some((function, field(function, "body")?)))
        else {
            let named = call.args.iter().skip(usize::from(call.role == Role::Test)).find(|arg| arg.kind() != "string");
            return named
                .map(|function| Step::Do(self.expr(*function).call([]).awaited()).into())
                .into_iter()
                .collect();
        };
        let contexts = self.contexts.clone();
        let mut names = Vec::new();
        let first = parameters(function).into_iter().nth(cells);
        first.into_iter().for_each(|parameter| self.pattern_names(parameter, &mut names));
        let is_destructured = first.is_some_and(|parameter| self.text(parameter).starts_with('{'));
        let statements = match names[..] {
            [done] if !is_destructured && !matches!(done, "ctx" | "context" | "t") => {
                self.body_with_callback(body, done)
            }
            _ => unavailable(names, "which is the runner's context").chain(self.body(body)).collect(),
        };
        self.contexts = contexts;
        statements
    }

    fn table(&mut self, call: &RunnerCall) -> Option<Table> {
        let (written, function) = (call.table?, callback(call)?);
        let rows = match written.kind() {
            "template_string" => self.template_rows(written),
            _ => self.expr(*children(written).first()?),
        };
        if call.modifiers.contains(&"for") {
            let mut binds = Vec::new();
            self.destructure(*parameters(function).first()?, Expr::var(ROW), &mut binds);
            return Some(Table { rows, binds, wraps_scalars: false });
        }
        Some(self.table_of_arguments(rows, function))
    }

    fn table_of_arguments(&mut self, rows: Expr, function: Node) -> Table {
        let mut binds = Vec::new();
        let patterns: Vec<_> = parameters(function).into_iter().map(Some).collect();
        self.destructure_items(&patterns, &Expr::var(ROW), &mut binds);
        Table { rows, binds, wraps_scalars: true }
    }

    /// The objects that `` each`a | b \n ${1} | ${2}` `` stands for.
    fn template_rows(&mut self, template: Node) -> Expr {
        let heading = self.text(template).trim_start_matches('`').split("${").next().unwrap_or_default();
        let columns: Vec<_> = heading.split('|').map(|column| Expr::text(column.trim())).collect();
        let cells = children(template).into_iter().filter(|part| part.kind() == "template_substitution");
        let cells: Vec<_> = cells.filter_map(|cell| Some(self.expr(cell.named_child(0)?))).collect();
        Expr::list(
            cells
                .chunks(columns.len())
                .map(|row| Expr::Map(columns.iter().cloned().zip(row.to_vec()).collect()))
                .collect(),
        )
    }

    fn title(&self, call: &RunnerCall) -> String {
        let written = |title: &Node| self.text(*title).trim_matches('`').lines().next().unwrap_or_default().to_owned();
        call.args.first().map(|title| text(self.syntax, *title).unwrap_or_else(|| written(title))).unwrap_or_default()
    }
}

fn callback<'t>(call: &RunnerCall<'_, 't>) -> Option<Node<'t>> {
    call.args.iter().copied().rfind(|arg| is_function(*arg))
}

fn skip_reason(call: &RunnerCall) -> Option<String> {
    let has = |words: &[&str]| call.modifiers.iter().any(|modifier| words.contains(modifier));
    if has(&["skip", "todo"]) || call.word.starts_with('x') {
        Some("the suite skips it".into())
    } else {
        has(&["fails", "failing"]).then(|| "it is expected to fail".into())
    }
}

fn unavailable(names: Vec<&str>, reason: &'static str) -> impl Iterator<Item = Statement> {
    names.into_iter().map(move |name| Statement::Unavailable { name: name.into(), reason })
}
