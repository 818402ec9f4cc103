//! Turns linked steps into a case: writes rows in, drops the set-up that is not needed, and names the variables.

use super::file_scope::FileScope;
use crate::case::{Arg, Check, Expr, INHERITED, Piece, Provider, SeqKind, Step, Symbol, ValueKind};
use crate::hashed::{HashMap, HashSet};

/// The deepest expression in a case, so that any thread may walk or store one recursively.
const MAX_DEPTH: usize = 100;
/// How the names begin of calls that change the world, whose set-up stays even if nothing uses their result.
const PATCHERS: &[&str] = &["mock", "object", "patch", "spy", "start", "stub", "useFakeTimers"];
/// Words that a member may be called, but not a variable.
const RESERVED: &[&str] = &[
    "arguments",
    "case",
    "catch",
    "class",
    "const",
    "default",
    "delete",
    "enum",
    "export",
    "function",
    "import",
    "in",
    "interface",
    "new",
    "package",
    "private",
    "public",
    "static",
    "switch",
    "var",
];
/// Fixtures that do nothing unless they are used.
const PASSIVE_FIXTURES: &[&str] =
    &["request", "monkeypatch", "mocker", "tmp_path", "tmpdir", "capsys", "capfd", "caplog"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// The test itself. Every other step stays only if the test needs it.
    Body,
    SetUp,
    /// A cell of a table.
    Row,
    /// A helper's argument, or a value that is taken apart.
    Argument,
    /// A variable that a statement carried as text will bind.
    Placeholder,
}

#[derive(Default)]
pub(super) struct Draft {
    pub steps: Vec<(Step, Origin)>,
    /// The variables that can have no value, each with the reason.
    pub missing: HashMap<String, String>,
    /// The outside fixtures that were asked for, used or not.
    pub requested: Vec<Expr>,
}

/// Steps that stand alone.
pub(super) struct Tidied {
    pub steps: Vec<Step>,
    /// The names of the literals that were written in.
    pub named: Vec<(String, Expr)>,
}

impl Draft {
    pub fn push(&mut self, step: Step, origin: Origin) {
        self.steps.push((step, origin));
    }

    pub fn value_of(&self, variable: &str) -> Option<&Expr> {
        self.steps.iter().find(|(step, _)| step.bound_name() == Some(variable)).map(|(step, _)| step.exprs()[0])
    }

    /// Its value, if no step can have changed it.
    pub fn settled_value_of(&self, variable: &str) -> Option<&Expr> {
        let changes = |(step, _): &(Step, Origin)| !matches!(step, Step::Expect { .. }) && step.uses(variable);
        self.value_of(variable).filter(|_| !self.steps.iter().any(changes))
    }

    pub fn is_captured(&self, variable: &str) -> bool {
        let holds = |expr: &Expr| matches!(expr, Expr::Lambda { .. } | Expr::Code { .. }) && expr.uses(variable);
        self.steps.iter().any(|(step, _)| step.exprs().into_iter().any(|expr| expr.any(&holds)))
    }

    pub fn mark_reassigned(&mut self, variable: &str) {
        for (step, _) in &mut self.steps {
            if let Step::Bind { name, reassigned, .. } = step {
                *reassigned |= name == variable;
            }
        }
    }

    /// The error says why the test cannot stand alone.
    pub fn tidy(mut self, file: &FileScope) -> Result<Tidied, String> {
        let named = self.write_in();
        if self.drop_unreachable().is_err() {
            self.inherit();
            self.drop_unreachable()?;
        }
        self.drop_unneeded();
        self.drop_placeholders();
        let mut steps: Vec<_> = self.steps.into_iter().map(|(step, _)| step).collect();
        steps.iter_mut().for_each(put_actual_first);
        steps.iter_mut().for_each(|step| step.rewrite(&mut unpack_arguments));
        if !steps.iter().any(|step| step.exprs().into_iter().any(|expr| !expr.is_literal())) {
            return Err("it runs no code".into());
        }
        if steps.iter().flat_map(Step::exprs).any(|expr| is_deeper_than(expr, MAX_DEPTH)) {
            return Err(format!("it has an expression nested more than {MAX_DEPTH} levels deep"));
        }
        for fixture in self.requested {
            let is_used =
                steps.iter().any(|step| step.exprs().into_iter().any(|expr| expr.any(&|part| *part == fixture)));
            if !is_used && !fixture.last_name().is_some_and(|name| PASSIVE_FIXTURES.contains(&name)) {
                steps.insert(0, Step::Do(fixture));
            }
        }
        name_variables(&mut steps, file);
        Ok(Tidied { steps, named })
    }

    /// Replaces aliases, cells and plain arguments with their values.
    fn write_in(&mut self) -> Vec<(String, Expr)> {
        let mut named = Vec::new();
        let mut index = 0;
        while index < self.steps.len() {
            if !self.dissolves(index) {
                index += 1;
                continue;
            }
            let (Step::Bind { name, value, .. }, _) = self.steps.remove(index) else { continue };
            for (step, _) in &mut self.steps {
                step.exprs_mut().into_iter().for_each(|expr| substitute(expr, &name, &value));
            }
            if value.is_literal() && !name.contains('@') {
                named.push((plain_name(&name).into(), value));
            }
        }
        named
    }

    fn dissolves(&self, index: usize) -> bool {
        let (Step::Bind { name, value, reassigned: false }, origin) = &self.steps[index] else { return false };
        if let Expr::Var(other) = value {
            let is_fixed = |(step, _): &(Step, Origin)| matches!(step, Step::Bind { name, reassigned: false, .. } if name == other);
            return self.steps[..index].iter().any(is_fixed);
        }
        if !matches!(origin, Origin::Row | Origin::Argument) {
            return false;
        }
        let (mut uses, mut parts, mut is_identified) = (0, 0, false);
        for (step, _) in &self.steps[index + 1..] {
            step.walk(&mut |expr| {
                uses += usize::from(expr.as_var() == Some(name));
                is_identified |= tests_identity(expr, name);
                parts += usize::from(part_of(expr, name, value).is_some());
            });
        }
        // Python warns of `"a" is None`, and many suites make a warning an error.
        if is_identified && !matches!(value, Expr::Null | Expr::Bool(_)) {
            return false;
        }
        let is_plain = value.untyped().children().is_empty()
            && !matches!(value.untyped(), Expr::Seq(..) | Expr::Map(_) | Expr::Code { .. });
        let is_path = !value.any(&|expr| !matches!(expr, Expr::Member(..) | Expr::Symbol(_)));
        let may_move = *origin == Origin::Row || !value.has_call();
        is_plain || is_path || (may_move && (uses == 1 || uses == parts))
    }

    /// Takes the members of the test's class that this file does not set for needs: a base class or a mixin has them.
    fn inherit(&mut self) {
        let bound: HashSet<_> = self.steps.iter().filter_map(|(step, _)| step.bound_name()).map(String::from).collect();
        for (step, _) in &mut self.steps {
            step.rewrite(&mut |expr| {
                let is_unset = |name: &&str| name.starts_with(INHERITED) && !bound.contains(*name);
                if let Some(name) = expr.as_var().filter(is_unset).and_then(|name| name.split('#').next()) {
                    *expr = Symbol { name: name.into(), provider: Provider::Fixture }.into();
                }
            });
        }
    }

    /// Drops the steps that lean on something missing. That is an error unless the test has asserted by then.
    fn drop_unreachable(&mut self) -> Result<(), String> {
        let bound: HashSet<_> = self.steps.iter().filter_map(|(step, _)| step.bound_name()).collect();
        let mentions: Vec<_> = self.steps.iter().map(|(step, _)| step.variables()).collect();
        let mut lost: HashMap<&str, String> = HashMap::default();
        for variable in mentions.iter().flatten().filter(|variable| !bound.contains(*variable)) {
            let name = variable.split('#').next().unwrap_or(variable).trim_end_matches('.');
            let reason = self.missing.get(*variable).cloned();
            lost.insert(variable, reason.unwrap_or_else(|| format!("it uses `{name}`, which this file does not set")));
        }
        let mut reasons = vec![None; mentions.len()];
        while let Some((index, reason)) = (0..mentions.len())
            .filter(|index| !lost.is_empty() && reasons[*index].is_none())
            .find_map(|index| Some((index, mentions[index].iter().find_map(|variable| lost.get(variable))?.clone())))
        {
            lost.extend(self.steps[index].0.bound_name().map(|name| (name, reason.clone())));
            // It may be the step whose callback was to give these their values.
            let unset = mentions[index].iter().filter(|variable| self.value_of(variable) == Some(&Expr::Undefined));
            lost.extend(unset.map(|variable| (*variable, reason.clone())));
            reasons[index] = Some(reason);
        }
        let body = self.steps.iter().zip(&reasons).filter(|((_, origin), _)| *origin == Origin::Body);
        let mut before_asserting = body.take_while(|((step, _), reason)| reason.is_some() || !step.is_assertion());
        if let Some(reason) = before_asserting.find_map(|(_, reason)| reason.clone()) {
            return Err(reason);
        }
        let mut reasons = reasons.into_iter();
        self.steps.retain(|_| reasons.next().flatten().is_none());
        Ok(())
    }

    /// Keeps the set-up that binds what the test uses, acts on anything tied to that, or acts on the world.
    fn drop_unneeded(&mut self) {
        let mentions: Vec<_> = self.steps.iter().map(|(step, _)| step.variables()).collect();
        let is_effect = |step: &Step| match step {
            Step::Bind { value: Expr::Call(callee, _), .. } => {
                callee.last_name().is_some_and(|name| PATCHERS.iter().any(|start| name.starts_with(start)))
            }
            Step::Bind { .. } | Step::Expect { .. } => false,
            _ => true,
        };
        let mut kept: Vec<_> = self.steps.iter().map(|(_, origin)| *origin == Origin::Body).collect();
        let mut needed: HashSet<&str> = HashSet::default();
        let mut tied: HashSet<&str> = HashSet::default();
        loop {
            let before = (needed.len(), tied.len());
            for (index, (step, origin)) in self.steps.iter().enumerate() {
                let touches = mentions[index].iter().any(|name| needed.contains(name) || tied.contains(name));
                kept[index] |= step.bound_name().is_some_and(|name| needed.contains(name))
                    || (is_effect(step) && (touches || mentions[index].is_empty()))
                    || (*origin == Origin::Argument && step.exprs()[0].has_call() && touches);
                if kept[index] {
                    needed.extend(mentions[index].iter().copied().chain(step.bound_name()));
                } else if touches {
                    tied.extend(step.bound_name());
                }
            }
            if before == (needed.len(), tied.len()) {
                break;
            }
        }
        let mut kept = kept.into_iter();
        self.steps.retain(|_| kept.next() == Some(true));
    }

    /// A name that only one statement knows is that statement's own.
    fn drop_placeholders(&mut self) {
        let is_private = |(step, origin): &&(Step, Origin)| {
            let users = |name: &str| self.steps.iter().filter(|(step, _)| step.uses(name)).count();
            *origin == Origin::Placeholder && step.bound_name().is_some_and(|name| users(name) == 1)
        };
        let (private, shared): (Vec<_>, Vec<_>) = self.steps.iter().partition(is_private);
        let taken: HashSet<_> = shared.iter().filter_map(|(step, _)| step.bound_name()).map(plain_name).collect();
        let private = private.iter().filter_map(|(step, _)| step.bound_name());
        let private: Vec<_> = private.filter(|name| !taken.contains(plain_name(name))).map(String::from).collect();
        for name in private {
            let text = Expr::verbatim(plain_name(&name));
            self.steps.retain(|(step, _)| step.bound_name() != Some(&name));
            for (step, _) in &mut self.steps {
                step.exprs_mut().into_iter().for_each(|expr| substitute(expr, &name, &text));
            }
        }
    }
}

fn is_deeper_than(expr: &Expr, levels: usize) -> bool {
    levels == 0 || expr.children().into_iter().any(|child| is_deeper_than(child, levels - 1))
}

fn tests_identity(expr: &Expr, variable: &str) -> bool {
    let Expr::Code { pieces, .. } = expr else { return false };
    pieces.windows(2).any(|pair| {
        matches!(pair, [Piece::Expr(left), Piece::Text(text)] if left.as_var() == Some(variable) && text.starts_with(" is "))
    })
}

fn substitute(expr: &mut Expr, variable: &str, value: &Expr) {
    if let Some(part) = part_of(expr, variable, value) {
        *expr = part.clone();
    } else if expr.as_var() == Some(variable) {
        *expr = value.clone();
    } else {
        expr.children_mut().into_iter().for_each(|child| substitute(child, variable, value));
    }
}

/// Turns `f(*[1, 2])` into `f(1, 2)`, so that the rows of `f(*args)` share a skeleton.
fn unpack_arguments(expr: &mut Expr) {
    let (Expr::Call(_, args) | Expr::New(_, args)) = expr else { return };
    for at in (0..args.len()).rev() {
        if let Expr::Spread(inner) = &mut args[at].value
            && let Expr::Seq(SeqKind::List | SeqKind::Tuple, items) = &mut **inner
        {
            let items = std::mem::take(items);
            args.splice(at..=at, items.into_iter().map(Arg::from));
        }
    }
}

/// What `variable[0]` or `variable.key` is, given the variable's value.
fn part_of<'v>(access: &Expr, variable: &str, value: &'v Expr) -> Option<&'v Expr> {
    const ABSENT: &Expr = &Expr::Undefined;
    let entry = |entries: &'v [(Expr, Expr)], key: &str| {
        entries.iter().rfind(|(own, _)| matches!(own, Expr::Text(own) if own == key)).map(|(_, value)| value)
    };
    let (Expr::Index(object, _) | Expr::Member(object, _)) = access else { return None };
    if object.as_var() != Some(variable) {
        return None;
    }
    match (access, value.untyped()) {
        (Expr::Index(_, key), Expr::Map(entries)) => {
            if let Expr::Text(key) = &**key {
                entry(entries, key)
            } else {
                None
            }
        }
        (Expr::Index(_, key), list) => match (&**key, super::table::plain_items(list)?) {
            (Expr::Int(index), items) => Some(items.get(usize::try_from(*index).ok()?).unwrap_or(ABSENT)),
            _ => None,
        },
        (Expr::Member(_, key), Expr::Map(entries)) => entry(entries, key).or(variable.contains('@').then_some(ABSENT)),
        _ => None,
    }
}

/// Turns `3 == f(x)` around.
fn put_actual_first(step: &mut Step) {
    if let Step::Expect { actual, check: Check::Same(expected) | Check::Equal(expected) | Check::StrictEqual(expected) } =
        step
        && actual.is_literal()
        && expected.kind() == ValueKind::Recipe
    {
        std::mem::swap(actual, expected);
    }
}

/// `x` for `self.x#3` or `x@120#3`.
fn plain_name(variable: &str) -> &str {
    variable.split(['#', '@']).next().and_then(|name| name.rsplit('.').next()).unwrap_or(variable)
}

/// The test's own variables choose first, so they keep the names that the team gave them.
fn name_variables(steps: &mut [Step], file: &FileScope) {
    let mut taken: HashSet<String> = HashSet::default();
    for step in steps.iter() {
        step.walk(&mut |expr| {
            if let Expr::Symbol(symbol) = expr
                && !taken.contains(&symbol.name)
            {
                taken.insert(symbol.name.clone());
            }
        });
    }
    let is_written = |variable: &str| !variable.contains(['.', '@']);
    let mut variables: Vec<_> = steps.iter().filter_map(Step::bound_name).collect();
    variables.sort_by_key(|variable| !is_written(variable));
    let mut names = HashMap::default();
    for variable in variables {
        let plain = plain_name(variable);
        let is_free = |name: &String| {
            let could_be_hidden = file.outline.names.inner.contains(name) || RESERVED.contains(&name.as_str());
            let is_own = is_written(variable) && name == plain;
            !taken.contains(name) && !file.symbols.contains_key(name.as_str()) && (is_own || !could_be_hidden)
        };
        let name = numbered(plain).find(is_free).unwrap_or_default();
        taken.insert(name.clone());
        names.insert(variable.to_owned(), name);
    }
    rename(steps, &names);
}

/// `name`, `name2`, `name3`, …
pub(super) fn numbered(name: &str) -> impl Iterator<Item = String> {
    (1..).map(move |count| if count == 1 { name.into() } else { format!("{name}{count}") })
}

pub(super) fn rename(steps: &mut [Step], names: &HashMap<String, String>) {
    let change = |name: &mut String| {
        if let Some(new) = names.get(name) {
            name.clone_from(new);
        }
    };
    for step in steps {
        if let Step::Bind { name, .. } = step {
            change(name);
        }
        step.rewrite(&mut |expr| {
            if let Expr::Var(name) = expr {
                change(name);
            }
        });
    }
}
