//! Writes a test out as one run of steps: gives each name its meaning, and puts set-up, fixtures and a row first.

use super::code::code;
use super::file_scope::FileScope;
use super::outline::{FIXTURE_PARAMETER, Fixture, Group, Procedure, ROW, Statement, Table, Test};
use super::table::{self, RowPicker};
use super::tidy::{Draft, Origin};
use crate::Language;
use crate::case::{Arg, Expr, Piece, Provider, Step, Symbol};
use crate::hashed::HashMap;

/// How deep declarations, fixtures and helpers may lean on each other.
const MAX_NESTING: usize = 24;
/// A case ends after this many steps.
const MAX_STEPS: usize = 300;

/// Variables get names of the form `name#n`, each of which is bound at most once.
pub(super) struct Linker<'o> {
    file: &'o FileScope<'o>,
    language: Language,
    frames: Vec<Frame<'o>>,
    /// The groups around the test, each with its frame.
    groups: Vec<(&'o Group, usize)>,
    fixtures: HashMap<&'o str, Expr>,
    /// What `indirect` tables hand to fixtures.
    fixture_parameters: HashMap<&'o str, Expr>,
    origin: Origin,
    nesting: usize,
    count: usize,
    pub rows: RowPicker,
    pub draft: Draft,
}

struct Frame<'o> {
    parent: Option<usize>,
    /// Their declarations become steps when a name is first used.
    lazy: &'o [Statement],
    names: HashMap<String, Expr>,
}

impl<'o> Linker<'o> {
    pub fn new(file: &'o FileScope<'o>, language: Language, variant: usize) -> Self {
        Self {
            file,
            language,
            frames: vec![Frame { parent: None, lazy: &file.outline.root.statements, names: HashMap::default() }],
            groups: Vec::new(),
            fixtures: HashMap::default(),
            fixture_parameters: HashMap::default(),
            origin: Origin::SetUp,
            nesting: 0,
            count: 0,
            rows: RowPicker::new(variant),
            draft: Draft::default(),
        }
    }

    pub fn test(&mut self, groups: &[&'o Group], test: &'o Test) {
        let outer = self.enter(groups);
        let frame = self.frame(outer, &[]);
        test.tables.iter().for_each(|table| self.table(frame, table));
        let asked = groups.iter().flat_map(|group| &group.requests);
        asked.for_each(|name| self.request(frame, name, true));
        for (group, outer) in self.groups.clone() {
            for hook in &group.hooks {
                let frame = self.frame(outer, &[]);
                self.body(frame, hook);
            }
        }
        test.requests.iter().for_each(|name| self.request(frame, name, true));
        self.origin = Origin::Body;
        self.body(frame, &test.body);
    }

    /// The value of one of the file's top-level fixtures.
    pub fn lone_fixture(&mut self, fixture: &'o Fixture) -> Expr {
        self.enter(&[&self.file.outline.root]);
        self.fixture(&fixture.name)
    }

    /// The whole text of a declared symbol.
    pub fn declaration(&mut self, name: &str, statement: &Statement) -> Expr {
        let frame = self.frame(0, &[]);
        self.frames[frame].names.insert(name.into(), Expr::verbatim(name));
        match statement {
            Statement::Define { code, .. } => self.linked(frame, code),
            Statement::Type { code, .. } => self.linked(frame, &code![Piece::Types(code.clone())]),
            Statement::Step(Step::Bind { value, .. }) => match self.language {
                Language::JavaScript => code![format!("const {name} = ").as_str(), self.linked(frame, value), ";"],
                Language::Python => code![format!("{name} = ").as_str(), self.linked(frame, value)],
            },
            _ => Expr::verbatim(""),
        }
    }

    /// Runs what the groups do outside their tests and hooks, and gives the innermost one's frame.
    fn enter(&mut self, groups: &[&'o Group]) -> usize {
        let mut frame = 0;
        for (index, group) in groups.iter().enumerate() {
            if index > 0 {
                frame = self.frame(frame, &[]);
            }
            group.tables.iter().for_each(|table| self.table(frame, table));
            self.frames[frame].lazy = &group.statements;
            self.groups.push((group, frame));
            for statement in group.statements.iter().filter(|statement| statement.declared_name().is_none()) {
                if !statement.asserts() {
                    self.statement(frame, statement);
                }
            }
        }
        frame
    }

    fn frame(&mut self, parent: usize, lazy: &'o [Statement]) -> usize {
        self.frames.push(Frame { parent: Some(parent), lazy, names: HashMap::default() });
        self.frames.len() - 1
    }

    fn body(&mut self, frame: usize, statements: &'o [Statement]) {
        self.frames[frame].lazy = statements;
        for statement in statements {
            // A callback may use a name that a later statement binds.
            if let Statement::Step(Step::Bind { name, .. }) | Statement::Define { name, is_hoisted: false, .. } =
                statement
                && !self.frames[frame].names.contains_key(name)
            {
                self.reserve(frame, name);
            }
        }
        for (index, statement) in statements.iter().enumerate() {
            match statement {
                _ if self.draft.steps.len() >= MAX_STEPS => return,
                Statement::Loop { table, body, .. }
                    if statements[index..].iter().all(|later| matches!(later, Statement::Loop { .. }))
                        && self.known_row(frame, table) =>
                {
                    self.body(frame, body);
                    self.frames[frame].lazy = statements;
                }
                _ => self.statement(frame, statement),
            }
        }
    }

    fn statement(&mut self, frame: usize, statement: &'o Statement) {
        match statement {
            Statement::Step(Step::Bind { name, value, reassigned }) => {
                let value = self.linked(frame, value);
                let reassigned = self.is_rewritten(name) && (*reassigned || self.language == Language::Python);
                self.set(frame, name, value, reassigned);
            }
            Statement::Step(Step::Assign { target: Expr::Var(name), value }) => {
                let value = self.linked(frame, value);
                let home = self.find(frame, name).map_or(0, |(home, _)| home);
                self.set(home, name, value, self.is_rewritten(name));
            }
            Statement::Step(Step::Do(call)) if self.inline(frame, call) => {}
            Statement::Step(step) => {
                let mut step = step.clone();
                step.exprs_mut().into_iter().for_each(|expr| self.link(frame, expr));
                self.draft.push(step, self.origin);
            }
            Statement::Define { name, code, is_hoisted: false, .. } => {
                let variable = match self.frames[frame].names.get(name) {
                    Some(Expr::Var(variable)) if self.draft.value_of(variable).is_none() => variable.clone(),
                    _ => self.reserve(frame, name),
                };
                let value = self.linked(frame, code);
                self.draft.push(Step::bind(variable, value), Origin::SetUp);
            }
            Statement::Compound { code, binds } => {
                for name in binds {
                    match self.frames[frame].names.get(name) {
                        Some(Expr::Var(variable)) if self.draft.value_of(variable).is_some() => {
                            self.draft.mark_reassigned(variable);
                        }
                        _ => {
                            let lazy = self.frames[frame].lazy;
                            let is_unused = !self.frames[frame].names.contains_key(name);
                            if is_unused && lazy.iter().any(|other| other.declared_name() == Some(name)) {
                                self.lookup(frame, name);
                                continue;
                            }
                            let name = self.reserve(frame, name);
                            self.draft
                                .push(Step::Bind { name, value: Expr::Null, reassigned: true }, Origin::Placeholder);
                        }
                    }
                }
                let code = self.linked(frame, code);
                self.draft.push(Step::Statement(code), self.origin);
            }
            Statement::Loop { otherwise, .. } => self.statement(frame, otherwise),
            Statement::Unavailable { name, reason } => {
                let missing = self.missing(name, reason);
                self.frames[frame].names.insert(name.clone(), missing);
            }
            Statement::Define { .. } | Statement::Import(_) | Statement::Type { .. } => {}
        }
    }

    fn is_rewritten(&self, name: &str) -> bool {
        self.file.outline.names.rewritten.contains(name)
    }

    /// Gives `name` a variable that no step has bound yet.
    fn reserve(&mut self, frame: usize, name: &str) -> String {
        self.count += 1;
        let variable = format!("{name}#{}", self.count);
        self.frames[frame].names.insert(name.into(), Expr::var(&variable));
        variable
    }

    fn missing(&mut self, name: &str, reason: &str) -> Expr {
        self.count += 1;
        let variable = format!("{name}#{}", self.count);
        self.draft.missing.insert(variable.clone(), format!("it uses `{name}`, {reason}"));
        Expr::Var(variable)
    }

    /// A second value gets a second variable, unless some code holds on to the first.
    fn set(&mut self, frame: usize, name: &str, value: Expr, reassigned: bool) {
        let variable = match self.frames[frame].names.get(name).and_then(Expr::as_var).map(String::from) {
            Some(variable) if self.draft.value_of(&variable).is_none() => {
                if self.draft.missing.contains_key(&variable) { self.reserve(frame, name) } else { variable }
            }
            Some(variable) if self.draft.is_captured(&variable) => {
                self.draft.mark_reassigned(&variable);
                return self.draft.push(Step::Assign { target: Expr::Var(variable), value }, self.origin);
            }
            _ => self.reserve(frame, name),
        };
        let origin = if name.contains('@') && self.origin != Origin::Row { Origin::Argument } else { self.origin };
        self.draft.push(Step::Bind { name: variable, value, reassigned }, origin);
    }

    /// The frame that has `name`, and its declaration there if it has one.
    fn find(&self, frame: usize, name: &str) -> Option<(usize, Option<&'o Statement>)> {
        std::iter::successors(Some(frame), |frame| self.frames[*frame].parent).find_map(|home| {
            let Frame { lazy, names, .. } = &self.frames[home];
            let named = lazy.iter().filter(|statement| statement.declared_name() == Some(name));
            let declaration = named.max_by_key(|statement| !matches!(statement, Statement::Type { .. }));
            (declaration.is_some() || names.contains_key(name)).then_some((home, declaration))
        })
    }

    fn lookup(&mut self, frame: usize, name: &str) -> Expr {
        let Some((home, declaration)) = self.find(frame, name) else {
            if !name.contains('.') {
                return Expr::global(name);
            }
            let variable = self.reserve(0, name);
            if self.is_rewritten(name) {
                let unset = Step::Bind { name: variable.clone(), value: Expr::Undefined, reassigned: true };
                self.draft.push(unset, Origin::SetUp);
            }
            return Expr::Var(variable);
        };
        if let Some(known) = self.frames[home].names.get(name).or(self.file.symbols.get(name).filter(|_| home == 0)) {
            return known.clone();
        }
        match declaration {
            _ if self.nesting >= MAX_NESTING => self.missing(name, "which leans on too long a chain of declarations"),
            Some(Statement::Import(_)) if home == 0 && self.file.mocked.contains(name) => {
                self.missing(name, "from a module that the file mocks")
            }
            Some(Statement::Import(import)) => self.file.local_import(import),
            Some(Statement::Type { .. }) => self.missing(name, "a type, where the parser took it for a value"),
            Some(Statement::Unavailable { reason, .. }) => self.missing(name, reason),
            Some(statement @ (Statement::Step(Step::Bind { value, .. }) | Statement::Define { code: value, .. })) => {
                let variable = self.reserve(home, name);
                self.nesting += 1;
                let value = self.linked(home, value);
                self.nesting -= 1;
                let is_constant = matches!(statement, Statement::Step(Step::Bind { reassigned: false, .. }));
                let reassigned = self.is_rewritten(name) && !(is_constant && self.language == Language::JavaScript);
                let origin = if name.contains('@') { Origin::Argument } else { Origin::SetUp };
                self.draft.push(Step::Bind { name: variable.clone(), value, reassigned }, origin);
                Expr::Var(variable)
            }
            _ => Expr::global(name),
        }
    }

    fn linked(&mut self, frame: usize, expr: &Expr) -> Expr {
        let mut expr = expr.clone();
        self.link(frame, &mut expr);
        expr
    }

    fn link(&mut self, frame: usize, expr: &mut Expr) {
        match expr {
            Expr::Var(name) => *expr = self.lookup(frame, name),
            Expr::Member(object, member) => {
                self.link(frame, object);
                if let Expr::Symbol(package) = &**object
                    && let Some(symbol) = self.file.submodule(&package.name, member)
                {
                    **object = symbol;
                }
            }
            Expr::Code { pieces, .. } => {
                let count = pieces.len();
                pieces.retain_mut(|piece| match piece {
                    Piece::Text(_) => true,
                    Piece::Expr(inner) => {
                        self.link(frame, inner);
                        true
                    }
                    Piece::Types(types) => self.link_types(frame, types),
                });
                if let ([Piece::Expr(inner)], 2) = (pieces.as_mut_slice(), count) {
                    *expr = std::mem::replace(inner, Expr::Null);
                }
            }
            _ => expr.children_mut().into_iter().for_each(|child| self.link(frame, child)),
        }
    }

    /// False if the types name something local, which a case does not carry.
    fn link_types(&self, frame: usize, types: &mut Expr) -> bool {
        let mut stands_alone = true;
        types.rewrite(&mut |expr| {
            let Expr::Var(name) = expr else { return };
            *expr = match (self.find(frame, name), self.file.symbols.get(name.as_str())) {
                (Some((0, _)), Some(symbol)) => symbol.clone(),
                (found, _) => {
                    let known = found.and_then(|(home, _)| self.frames[home].names.get(name));
                    stands_alone &= found.is_none() || known.is_some_and(|known| known.as_verbatim().is_some());
                    Expr::verbatim(name.as_str())
                }
            };
        });
        stands_alone
    }

    /// Puts a procedure's body in place of a call of it.
    fn inline(&mut self, frame: usize, call: &Expr) -> bool {
        let Expr::Call(callee, args) = call.unawaited() else { return false };
        let found = callee.as_var().and_then(|name| self.find(frame, name));
        let Some((home, Some(Statement::Define { inline: Some(Procedure { params, body }), .. }))) = found else {
            return false;
        };
        let fits = |arg: &Arg| match &arg.keyword {
            Some(keyword) => params.iter().any(|(name, _)| name == keyword),
            None => !matches!(arg.value, Expr::Spread(_)) && !arg.value.opening_text().starts_with("**"),
        };
        if self.nesting >= MAX_NESTING || args.len() > params.len() || !args.iter().all(fits) {
            return false;
        }
        let inner = self.frame(home, &[]);
        for (index, (name, default)) in params.iter().enumerate() {
            let by_name = args.iter().find(|arg| arg.keyword.as_ref() == Some(name));
            let value = match by_name.or(args.get(index).filter(|arg| arg.keyword.is_none())) {
                Some(arg) => self.linked(frame, &arg.value),
                None => default.as_ref().map_or(Expr::Undefined, |default| self.linked(inner, default)),
            };
            let step = Step::Bind { name: self.reserve(inner, name), value, reassigned: self.is_rewritten(name) };
            self.draft.push(step, Origin::Argument);
        }
        // A helper that calls itself is written out only a few times.
        self.nesting += MAX_NESTING / 4;
        self.body(inner, body);
        self.nesting -= MAX_NESTING / 4;
        true
    }

    fn table(&mut self, frame: usize, table: &'o Table) {
        let row = self.row(frame, &table.rows).unwrap_or_else(|rows| table::first_at_run_time(self.language, rows));
        self.bind_row(frame, table, row);
    }

    fn known_row(&mut self, frame: usize, table: &'o Table) -> bool {
        self.row(frame, &table.rows).map(|row| self.bind_row(frame, table, row)).is_ok()
    }

    /// This variant's row, or else all the rows, if only running them would tell what they are.
    fn row(&mut self, frame: usize, rows: &Expr) -> Result<Expr, Expr> {
        let declared = |name: &str| match self.file.declared.get(name) {
            Some(Statement::Step(Step::Bind { value, .. })) => Some(value),
            _ => None,
        };
        // Only the chosen row of a long table is worth linking.
        let (home, written) = match rows.untyped().as_var().map(|name| (self.find(frame, name), declared(name))) {
            Some((Some((0, _)), Some(value))) => (0, value),
            _ => (frame, rows),
        };
        if let Some(items) = table::plain_items(written) {
            let row = &items[self.rows.pick(items.len())];
            return Ok(self.linked(home, row));
        }
        let rows = self.linked(frame, rows);
        let value_of = |name: &Expr| match name {
            Expr::Var(variable) => self.draft.settled_value_of(variable).cloned(),
            Expr::Symbol(symbol) => Some(Self::new(self.file, self.language, 0).linked(0, declared(&symbol.name)?)),
            _ => None,
        };
        match table::items(&rows, &value_of).filter(|items| !items.is_empty()) {
            Some(mut items) => Ok(items.swap_remove(self.rows.pick(items.len()))),
            None => Err(rows),
        }
    }

    fn bind_row(&mut self, frame: usize, table: &'o Table, row: Expr) {
        let is_scalar = table.wraps_scalars && !matches!(row.untyped(), Expr::Seq(..) | Expr::Index(..));
        let row = if is_scalar { Expr::list(vec![row]) } else { row };
        let variable = self.reserve(frame, ROW);
        self.draft.push(Step::bind(variable, row), Origin::Row);
        for (name, value) in &table.binds {
            let value = self.linked(frame, value);
            let variable = self.reserve(frame, name);
            if let Some(fixture) = name.strip_suffix(".param") {
                self.fixture_parameters.insert(fixture, Expr::var(&variable));
            }
            self.draft.push(Step::Bind { name: variable, value, reassigned: self.is_rewritten(name) }, Origin::Row);
        }
    }

    /// Makes `name` mean a fixture in `frame`, unless a table gives it a value.
    fn request(&mut self, frame: usize, name: &'o str, is_by_test: bool) {
        let in_group = |(group, _): &(&Group, usize)| {
            group.tables.iter().flat_map(|table| &table.binds).any(|bind| bind.0 == name)
        };
        if self.frames[frame].names.contains_key(name) || (is_by_test && self.groups.iter().any(in_group)) {
            return;
        }
        let value = self.fixture(name);
        if matches!(value, Expr::Symbol(_)) {
            self.draft.requested.push(value.clone());
        }
        self.frames[frame].names.insert(name.into(), value);
    }

    fn fixture(&mut self, name: &'o str) -> Expr {
        if let Some(known) = self.fixtures.get(name) {
            return known.clone();
        }
        let outside: Expr = Symbol { name: name.into(), provider: Provider::Fixture }.into();
        let own = self.groups.iter().rev().find_map(|(group, frame)| {
            group.fixtures.iter().rfind(|fixture| fixture.name == name).map(|fixture| (fixture, *frame))
        });
        let Some((fixture, outer)) = own.filter(|_| self.nesting < MAX_NESTING) else { return outside };
        // A fixture that asks for its own name gets the one that it overrides.
        self.fixtures.insert(name, outside);
        self.nesting += 1;
        let frame = self.frame(outer, &[]);
        fixture.requests.iter().for_each(|name| self.request(frame, name, false));
        let parameter = self.fixture_parameters.get(name).cloned().or_else(|| {
            let row = self.row(frame, fixture.parameters.as_ref()?);
            Some(row.unwrap_or_else(|rows| table::first_at_run_time(self.language, rows)))
        });
        if let Some(parameter) = parameter {
            let variable = self.reserve(frame, FIXTURE_PARAMETER);
            self.draft.push(Step::bind(variable, parameter), Origin::Row);
        }
        let value = match &fixture.value {
            Ok(value) => {
                self.body(frame, &fixture.body);
                let value = self.linked(frame, value);
                let variable = self.reserve(frame, name);
                self.draft.push(Step::bind(&variable, value), Origin::SetUp);
                Expr::Var(variable)
            }
            Err(reason) => self.missing(name, reason),
        };
        self.nesting -= 1;
        self.fixtures.insert(name, value.clone());
        value
    }
}
