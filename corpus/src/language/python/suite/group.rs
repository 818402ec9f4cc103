//! Finds a file's classes, fixtures, set-up and tests.

use tree_sitter::Node;

use super::text::parameter_name;
use super::{Lowering, field, holds, undecorated};
use crate::case::{Arg, Expr, Provider, Step, Symbol};
use crate::mine::outline::{Fixture, Group, ROW, Statement, Table, Test};
use crate::syntax::{children, has_token, line_of, walk};

const SET_UP: &[&str] = &[
    "asyncSetUp",
    "setUp",
    "setUpClass",
    "setUpModule",
    "setUpTestData",
    "setup",
    "setup_class",
    "setup_function",
    "setup_method",
    "setup_module",
];

/// What a test's or a group's decorators say.
#[derive(Default)]
struct Marks {
    skip: Option<String>,
    tables: Vec<Table>,
    requests: Vec<String>,
    /// Each `patch`, innermost first, and whether it passes its mock.
    patches: Vec<(Expr, bool)>,
    async_mark: Option<String>,
}

impl<'s> Lowering<'s> {
    pub(super) fn fill_group(&mut self, block: Node, group: &mut Group) {
        for statement in children(block) {
            let definition = undecorated(statement);
            let name = field(definition, "name").map_or("", |name| self.text(name));
            match definition.kind() {
                "function_definition" => self.function(statement, name, group),
                "class_definition" if self.is_test_class(definition) => self.class(statement, name, group),
                "ERROR" => self.fill_group(statement, group),
                "if_statement" | "try_statement" if !self.in_test_class => {
                    let is_main = field(statement, "condition")
                        .is_some_and(|condition| self.text(condition).contains("__name__"));
                    // The first branch is the one for a recent Python, as a rule.
                    let branch = field(statement, "consequence").or(field(statement, "body")).filter(|_| !is_main);
                    branch.into_iter().for_each(|branch| self.fill_group(branch, group));
                }
                _ => self.group_statement(statement, group),
            }
        }
    }

    fn group_statement(&mut self, statement: Node, group: &mut Group) {
        let mut lowered = Vec::new();
        self.statement(statement, &mut lowered);
        for statement in lowered {
            if let Statement::Step(Step::Bind { name, value, .. }) = &statement
                && name == "pytestmark"
            {
                let marks = if let Expr::Seq(_, marks) = value { marks.clone() } else { vec![value.clone()] };
                self.mark_group(Marks::of(marks), group);
                continue;
            }
            let attribute = statement.declared_name().filter(|_| self.in_test_class).map(String::from);
            group.statements.push(statement);
            group.statements.extend(attribute.map(|name| Step::bind(format!("self.{name}"), Expr::Var(name)).into()));
        }
    }

    fn mark_group(&mut self, marks: Marks, group: &mut Group) {
        group.skip = group.skip.take().or(marks.skip);
        group.tables.extend(marks.tables);
        group.requests.extend(marks.requests);
        self.habits.group_async_mark = marks.async_mark.or(self.habits.group_async_mark.take());
    }

    /// It has tests, or is what a class of tests inherits from.
    fn is_test_class(&self, class: Node) -> bool {
        let name = field(class, "name").map_or("", |name| self.text(name));
        let bases = field(class, "superclasses").map_or("", |bases| self.text(bases));
        let is_test =
            |member: Node| field(undecorated(member), "name").is_some_and(|name| self.text(name).starts_with("test"));
        let has_tests = field(class, "body").is_some_and(|body| children(body).into_iter().any(is_test));
        bases.contains("Test") || (has_tests && (name.contains("Test") || name.ends_with("Mixin")))
    }

    fn class(&mut self, statement: Node, name: &str, outer: &mut Group) {
        let class = undecorated(statement);
        let mut group = Group { title: name.into(), ..Group::default() };
        let bases = field(class, "superclasses").map(children).unwrap_or_default();
        let test_case = bases.iter().map(|base| self.text(*base)).find(|base| base.ends_with("TestCase"));
        let spelled = test_case.map(|base| if base.contains('.') { "unittest.TestCase" } else { "TestCase" });
        self.habits.test_case.vote(spelled.unwrap_or_default().into());

        for base in bases {
            if let Some(base) = outer.groups.iter().find(|group| group.title == self.text(base)) {
                group.statements.extend(base.statements.iter().cloned());
                group.fixtures.extend(base.fixtures.iter().cloned());
                group.requests.extend(base.requests.iter().cloned());
                group.hooks.extend(base.hooks.iter().cloned());
                if !base.title.starts_with("Test") {
                    group.tests.extend(base.tests.iter().cloned());
                    self.mixins.push(base.title.clone());
                }
            }
        }

        group.statements.push(Statement::Unavailable { name: "self".into(), reason: "the test's own object" });
        let marks = Marks::of(self.decorators(statement));
        self.mark_group(marks, &mut group);
        let was_in_class = std::mem::replace(&mut self.in_test_class, true);
        field(class, "body").into_iter().for_each(|body| self.fill_group(body, &mut group));
        self.in_test_class = was_in_class;
        outer.groups.push(group);
    }

    fn decorators(&mut self, statement: Node) -> Vec<Expr> {
        let decorators = children(statement).into_iter().filter(|part| part.kind() == "decorator");
        decorators.filter_map(|decorator| Some(self.expr(decorator.named_child(0)?))).collect()
    }

    fn function(&mut self, statement: Node, name: &str, group: &mut Group) {
        let function = undecorated(statement);
        let Some(body) = field(function, "body") else { return };
        let decorators = self.decorators(statement);
        let decorated = |word: &str| decorators.iter().map(split).find(|(name, _)| *name == word).map(|(_, args)| args);
        let has_self = self.in_test_class && decorated("staticmethod").is_none();
        let params =
            field(function, "parameters").map(children).unwrap_or_default().into_iter().skip(usize::from(has_self));
        let required = params.filter(|param| field(*param, "value").is_none()).map(parameter_name);
        let params: Vec<String> =
            required.filter(|name| name.kind() == "identifier").map(|name| self.text(name).into()).collect();
        if let Some(args) = decorated("fixture").or(decorated("yield_fixture")) {
            let name = if let Some(Expr::Text(name)) = keyword(args, "name") { name } else { name };
            if keyword(args, "autouse") == Some(&Expr::Bool(true)) {
                group.requests.push(name.into());
            }
            let mut statements = Vec::new();
            let value = self.fixture_value(body, &mut statements).unwrap_or(Ok(Expr::Null));
            let parameters = keyword(args, "params").cloned();
            group.fixtures.push(Fixture { name: name.into(), requests: params, parameters, body: statements, value });
        } else if name.starts_with("test") {
            group.tests.push(self.test(statement, name, params, Marks::of(decorators)));
        } else if SET_UP.contains(&name) {
            let mut hook = self.body(body);
            hook.retain(
                |statement| !matches!(statement, Statement::Step(Step::Do(call)) if is_inherited_or_cleanup(call)),
            );
            group.hooks.push(hook);
        } else if self.in_test_class {
            let name = format!("self.{name}");
            group.statements.push(if decorated("property").is_some() {
                Statement::Unavailable { name, reason: "a property of the test's class" }
            } else {
                let (code, inline) =
                    (self.method_code(function, &name, has_self), self.procedure(function, usize::from(has_self)));
                Statement::Define { name, code, is_hoisted: false, inline }
            });
        } else {
            self.statement(statement, &mut group.statements);
        }
    }

    /// Lowers the statements up to the fixture's `return` or `yield`, and gives its value.
    fn fixture_value(&mut self, block: Node, out: &mut Vec<Statement>) -> Option<Result<Expr, String>> {
        for statement in children(block) {
            let exit = statement.named_child(0).filter(|inner| inner.kind() == "yield").unwrap_or(statement);
            if matches!(exit.kind(), "yield" | "return_statement") {
                return Some(Ok(children(exit).first().map_or(Expr::Null, |value| self.expr(*value))));
            }
            if holds(statement, &["yield", "return_statement"]) {
                let attempt = field(statement, "body").filter(|_| statement.kind() == "try_statement");
                let value = attempt.and_then(|attempt| self.fixture_value(attempt, out));
                return value.or(Some(Err("a fixture that gives its value from inside a block".into())));
            }
            let start = out.len();
            self.statement(statement, out);
            if matches!(&out[start..], [Statement::Step(Step::Do(call))] if is_inherited_or_cleanup(call)) {
                out.pop();
            }
        }
        None
    }

    fn test(&mut self, statement: Node, name: &str, mut params: Vec<String>, marks: Marks) -> Test {
        let function = undecorated(statement);
        self.habits.group_word.vote(if self.in_test_class { "class" } else { "" }.into());
        self.habits.annotates.vote(field(function, "return_type").is_some());
        if has_token(function, "async") {
            let mark = marks.async_mark.or(self.habits.group_async_mark.clone());
            self.habits.async_mark.vote(mark.unwrap_or_default());
        }
        let mut body = Vec::new();
        for (index, (patch, passes_mock)) in marks.patches.into_iter().enumerate() {
            let patcher = format!("patcher@{index}");
            let start = Expr::var(&patcher).member("start").call([]);
            let request: Expr = Symbol { name: "request".into(), provider: Provider::Fixture }.into();
            body.push(Step::bind(&patcher, patch).into());
            body.push(
                if passes_mock && !params.is_empty() { Step::bind(params.remove(0), start) } else { Step::Do(start) }
                    .into(),
            );
            body.push(Step::Do(request.member("addfinalizer").call([Expr::var(patcher).member("stop")])).into());
        }
        if let Some(block) = field(function, "body") {
            self.habits.indent_of(self.syntax, function);
            body.extend(self.body(block));
        }
        let mut is_generator = false;
        if self.text(function).contains("yield") {
            walk(function, |node| {
                is_generator |= node.kind() == "yield";
                node == function || !super::is_scope(node)
            });
        }
        let skip = match marks.skip {
            _ if statement.has_error() => Some("it does not parse".into()),
            _ if is_generator => Some("it is a generator".into()),
            skip => skip,
        };
        let requests = marks.requests.into_iter().chain(params).collect();
        Test { title: name.into(), line: line_of(function), skip, tables: marks.tables, requests, body }
    }
}

impl Marks {
    fn of(decorators: Vec<Expr>) -> Self {
        let mut marks = Self::default();
        for decorator in decorators.iter().rev() {
            let (name, args) = split(decorator);
            let positional = args.iter().filter(|arg| arg.keyword.is_none()).count();
            let is_patch =
                matches!(decorator, Expr::Call(callee, _) if callee.any(&|part| part.last_name() == Some("patch")));
            match name {
                "parametrize" => marks.tables.extend(table(args)),
                "usefixtures" => marks.requests.extend(args.iter().flat_map(|arg| names_in(&arg.value))),
                "skip" => marks.skip = Some("the suite skips it".into()),
                "xfail" | "expectedFailure" if positional == 0 => marks.skip = Some("it is expected to fail".into()),
                "given" => marks.skip = Some("Hypothesis makes its input".into()),
                "asyncio" | "anyio" | "trio" => marks.async_mark = Some(name.into()),
                _ if is_patch => {
                    let makes_mock =
                        matches!((name, positional), ("patch", 1) | ("object", 2)) && keyword(args, "new").is_none();
                    marks.patches.push((decorator.clone(), makes_mock));
                }
                _ => {}
            }
        }
        marks
    }
}

/// A decorator's last name and its arguments.
fn split(decorator: &Expr) -> (&str, &[Arg]) {
    match decorator {
        Expr::Call(callee, args) => (callee.last_name().unwrap_or_default(), args),
        _ => (decorator.last_name().unwrap_or_default(), &[]),
    }
}

fn keyword<'e>(args: &'e [Arg], name: &str) -> Option<&'e Expr> {
    args.iter().find(|arg| arg.keyword.as_deref() == Some(name)).map(|arg| &arg.value)
}

/// The names in `"a, b"` or `("a", "b")`.
fn names_in(written: &Expr) -> Vec<String> {
    match written {
        Expr::Text(text) => text.split(',').map(str::trim).filter(|name| !name.is_empty()).map(String::from).collect(),
        _ => written.children().into_iter().flat_map(names_in).collect(),
    }
}

fn table(args: &[Arg]) -> Option<Table> {
    let argument = |index: usize, name: &str| keyword(args, name).or(args.get(index).map(|arg| &arg.value));
    let (written, rows) = (argument(0, "argnames")?, argument(1, "argvalues")?.clone());
    let names = names_in(written);
    let indirect = match keyword(args, "indirect") {
        Some(Expr::Bool(true)) => names.clone(),
        other => other.map(names_in).unwrap_or_default(),
    };
    let is_bare = names.len() == 1 && matches!(written, Expr::Text(_));
    let bind = |(index, name): (i64, String)| {
        let value = if is_bare { Expr::var(ROW) } else { Expr::var(ROW).index(Expr::Int(index)) };
        (if indirect.contains(&name) { format!("{name}.param") } else { name }, value)
    };
    Some(Table { rows, wraps_scalars: names.len() == 1 && !is_bare, binds: (0..).zip(names).map(bind).collect() })
}

/// A case has no parent class to call, and leaves its tidying up to the runner.
fn is_inherited_or_cleanup(call: &Expr) -> bool {
    let name = split(call.unawaited()).0;
    SET_UP.contains(&name) || name == "self.addCleanup"
}
