//! Abstracts a case: holes take the place of what belongs to its subject, and the shape stays.

use super::flow::Flow;
use super::subject::{Subject, is_element_factory};
use super::tidy::{numbered, rename};
use crate::case::{Arg, Case, Check, Expr, Hole, Piece, Provider, Recipe, Step, ValueKind};
use crate::hashed::{HashMap, HashSet};

/// A skeleton ends at the first assertion past this many steps.
const MAX_STEPS: usize = 6;
const MAX_ASSERTIONS: usize = 3;
const MAX_SET_UP: usize = 6;
/// Members of the languages' own values. On a result, they are a way to look at it.
const BUILT_IN_MEMBERS: &[&str] = &[
    "__class__",
    "__name__",
    "calls",
    "catch",
    "constructor",
    "decode",
    "endsWith",
    "endswith",
    "entries",
    "every",
    "filter",
    "getTime",
    "includes",
    "isoformat",
    "items",
    "join",
    "keys",
    "length",
    "lower",
    "map",
    "mock",
    "replace",
    "slice",
    "some",
    "sort",
    "split",
    "splitlines",
    "startsWith",
    "startswith",
    "strip",
    "then",
    "toISOString",
    "toJSON",
    "toLowerCase",
    "toString",
    "trim",
    "values",
];
const SPY_MAKERS: &[&str] = &["fn", "spy", "spyOn", "stub", "Mock", "MagicMock", "AsyncMock"];

pub(super) struct Skeleton {
    pub case: Case,
    pub inputs: Vec<Recipe>,
    /// The call under test: its method, unless it is the subject itself, and the kinds of its arguments.
    pub method: Option<Expr>,
    pub arguments: Vec<Option<ValueKind>>,
}

/// A call of the subject or of one of its methods.
struct OwnCall<'c> {
    step: usize,
    method: Option<&'c Expr>,
    args: &'c [Arg],
}

struct Abstraction<'c> {
    flow: &'c Flow<'c>,
    subject: Option<&'c Subject>,
    /// The step being abstracted.
    at: usize,
    /// Variables that hold an instance or a result of the subject, as it gave them.
    own: HashSet<&'c str>,
    /// Variables whose value passed through the subject.
    derived: HashSet<&'c str>,
    /// Variables that tie an input to an assertion.
    related: HashSet<&'c str>,
    inputs: Vec<(&'c Expr, usize)>,
    members: Vec<&'c str>,
    calls: Vec<OwnCall<'c>>,
}

pub(super) fn abstracted<'c>(flow: &'c Flow<'c>, subject: Option<&'c Subject>) -> Skeleton {
    let mut abstraction = Abstraction {
        flow,
        subject,
        at: 0,
        own: HashSet::default(),
        derived: HashSet::default(),
        related: HashSet::default(),
        inputs: Vec::new(),
        members: Vec::new(),
        calls: Vec::new(),
    };
    abstraction.trace();
    let kept = abstraction.opening();
    let acts = |call: &&OwnCall| kept.iter().any(|(index, _)| *index == call.step);
    let first_assertion = kept.iter().find(|(_, step)| step.is_assertion()).map_or(usize::MAX, |(index, _)| *index);
    // A call with arguments is more likely the action than one that only reads the state.
    let calls = abstraction.calls.iter().filter(acts).filter(|call| call.step <= first_assertion);
    let action = calls.max_by_key(|call| (call.method.is_some(), !call.args.is_empty()));
    let kind = |arg: &Arg| Some(flow.source_of(&arg.value).kind());
    let (method, arguments) =
        action.map_or((None, Vec::new()), |call| (call.method.cloned(), call.args.iter().map(kind).collect()));
    let mut steps: Vec<_> = kept.into_iter().map(|(_, step)| step).collect();
    let inputs = abstraction.number_holes(&mut steps);
    name_by_role(&mut steps, subject.is_some_and(|subject| subject.is_class));
    Skeleton { case: Case { steps }, inputs, method, arguments }
}

impl<'c> Abstraction<'c> {
    fn is_subject(&self, expr: &Expr) -> bool {
        self.subject.is_some_and(|subject| subject.path == *expr.untyped())
    }

    /// Whether the subject is a fixture that is used as an instance, and not called.
    fn is_given_instance(&self, expr: &Expr) -> bool {
        self.is_subject(expr) && matches!(expr.untyped(), Expr::Symbol(symbol) if symbol.provider == Provider::Fixture)
    }

    fn is_own(&self, expr: &Expr) -> bool {
        match expr.unawaited() {
            Expr::Var(name) => self.own.contains(name.as_str()),
            Expr::Call(inner, _) | Expr::New(inner, _) => self.is_subject(inner) || self.is_own(inner),
            Expr::Member(inner, _) | Expr::Index(inner, _) => self.is_own(inner),
            other => self.is_given_instance(other),
        }
    }

    fn is_derived(&self, expr: &Expr) -> bool {
        expr.any(&|part| self.is_subject(part) || part.as_var().is_some_and(|name| self.derived.contains(name)))
    }

    fn is_related(&self, expr: &Expr) -> bool {
        expr.any(&|part| part.as_var().is_some_and(|name| self.related.contains(name)))
    }

    /// Follows the subject's values through the variables, and finds the inputs that the assertions come back to.
    fn trace(&mut self) {
        let mut passed: HashSet<&str> = HashSet::default();
        for step in self.flow.steps {
            if let Step::Bind { name, value, .. } = step {
                if self.is_own(value) {
                    self.own.insert(name);
                }
                if self.is_derived(value) {
                    self.derived.insert(name);
                }
            }
            step.walk(&mut |expr| {
                if matches!(expr, Expr::Call(..) | Expr::New(..)) && self.is_derived(expr) {
                    passed.extend(expr.variables());
                }
            });
        }
        for step in self.flow.steps {
            let Step::Expect { actual, check } = step else { continue };
            let looked_at = if self.is_derived(actual) { Vec::new() } else { actual.variables() };
            let expected = check
                .exprs()
                .into_iter()
                .filter_map(|value| value.untyped().as_var())
                .filter(|name| passed.contains(name));
            let related: Vec<_> =
                looked_at.into_iter().chain(expected).filter(|name| !self.derived.contains(name)).collect();
            self.related.extend(related);
        }
    }

    /// The abstracted steps that make the shape, up to a length that can transfer, each with its place in the case.
    fn opening(&mut self) -> Vec<(usize, Step)> {
        let mut kept: Vec<(usize, Step)> = Vec::new();
        let mut shapes: Vec<Step> = Vec::new();
        let mut assertions = 0;
        for (index, step) in self.flow.steps.iter().enumerate() {
            let is_full = assertions == MAX_ASSERTIONS || (assertions > 0 && kept.len() >= MAX_STEPS);
            if is_full || self.inputs.len().max(self.members.len()) > usize::from(u8::MAX / 2) {
                break;
            }
            let is_timing =
                matches!(step, Step::Do(call) if self.flow.mentions[index].is_empty() && is_about_time(call));
            let is_involved = || step.exprs().into_iter().any(|expr| self.is_derived(expr) || self.is_related(expr));
            let is_wanted = step.is_assertion() || (step.bound_name().is_none() && (is_timing || is_involved()));
            if !is_wanted || (!step.is_assertion() && kept.len() >= MAX_SET_UP) {
                continue;
            }
            let abstracted = self.step(index);
            let shape = shape_of(&abstracted);
            // A run of like steps teaches no more than its first.
            if shapes.last() != Some(&shape) {
                assertions += usize::from(step.is_assertion());
                shapes.push(shape);
                kept.push((index, abstracted));
            }
        }
        if let Some(last) = kept.iter().rposition(|(_, step)| step.is_assertion()) {
            kept.truncate(last + 1);
        }
        self.add_bindings(&mut kept);
        kept
    }

    /// Adds the steps that bind what the kept ones use. With no other step, the last that involves the subject serves.
    fn add_bindings(&mut self, kept: &mut Vec<(usize, Step)>) {
        let binds_derived = |step: &Step| step.bound_name().is_some_and(|name| self.derived.contains(name));
        let has_subject =
            kept.iter().any(|(index, _)| self.flow.steps[*index].exprs().into_iter().any(|expr| self.is_derived(expr)));
        if let Some(index) = self.flow.steps.iter().rposition(binds_derived).filter(|_| !has_subject) {
            kept.push((index, self.step(index)));
        }
        let mut next = 0;
        while next < kept.len() {
            let binder = |name: &str| self.flow.steps.iter().position(|step| step.bound_name() == Some(name));
            let binders: Vec<_> = kept[next].1.variables().into_iter().filter_map(binder).collect();
            for index in binders {
                if !kept.iter().any(|(other, _)| *other == index) {
                    kept.push((index, self.step(index)));
                }
            }
            next += 1;
        }
        kept.sort_by_key(|(index, _)| *index);
    }

    fn step(&mut self, index: usize) -> Step {
        self.at = index;
        match &self.flow.steps[index] {
            Step::Bind { name, value, reassigned } => {
                let is_empty = matches!(value.untyped(), Expr::Seq(_, items) if items.is_empty());
                let is_recorder = *reassigned || (is_empty && self.related.contains(name.as_str()));
                let value = if is_recorder || self.is_derived(value) || value.inherits() {
                    self.shaped(value, false)
                } else {
                    self.argument(value, false)
                };
                Step::Bind { name: name.clone(), value, reassigned: *reassigned }
            }
            Step::Assign { target, value } => {
                Step::Assign { target: self.shaped(target, false), value: self.argument(value, false) }
            }
            Step::Do(value) => Step::Do(self.shaped(value, false)),
            Step::Statement(code) => Step::Statement(self.shaped(code, false)),
            Step::Expect { actual, check } => {
                let actual = self.shaped(actual, false);
                let mut shaped = check.clone();
                for (hole, expected) in shaped.exprs_mut().into_iter().zip(check.exprs()) {
                    let is_tied = self.is_derived(expected) || self.is_related(expected);
                    let is_relation = is_tied
                        && expected.untyped().kind() == ValueKind::Recipe
                        && !matches!(check, Check::Throws { .. });
                    *hole = if is_relation { self.shaped(expected, false) } else { Expr::Hole(Hole::Observed) };
                }
                if let Check::CalledWith(args) = &mut shaped {
                    args.iter_mut().for_each(|arg| arg.keyword = None);
                    args.dedup();
                }
                Step::Expect { actual, check: shaped }
            }
        }
    }

    /// `is_nested` inside a function or other code, whose own names no recipe can use.
    fn shaped(&mut self, expr: &'c Expr, is_nested: bool) -> Expr {
        let expr = expr.untyped();
        match expr {
            _ if self.is_given_instance(expr) => Expr::Hole(Hole::Subject).construct([]),
            _ if self.is_subject(expr) => Expr::Hole(Hole::Subject),
            Expr::Call(callee, args) | Expr::New(callee, args) => {
                let mut inputs = args.as_slice();
                let (shaped, method) = match callee.untyped() {
                    _ if self.is_subject(callee) => (Expr::Hole(Hole::Subject), None),
                    _ if is_element_factory(callee)
                        && args.first().is_some_and(|component| self.is_subject(&component.value)) =>
                    {
                        inputs = &args[1..];
                        ((**callee).clone(), None)
                    }
                    Expr::Member(object, name) if self.is_own(object) && !self.is_built_in_call(object, name, args) => {
                        (
                            Expr::Hole(Hole::Method(Box::new(self.shaped(object, is_nested)), self.member(name))),
                            Some(&**callee),
                        )
                    }
                    Expr::Var(_) | Expr::Call(..) if self.is_own(callee) => (self.shaped(callee, is_nested), None),
                    _ => return self.around(expr, is_nested),
                };
                let component = (inputs.len() < args.len()).then_some(Expr::Hole(Hole::Subject));
                let values: Vec<_> = component
                    .into_iter()
                    .chain(inputs.iter().map(|arg| self.argument(&arg.value, is_nested)))
                    .collect();
                self.calls.push(OwnCall { step: self.at, method, args: inputs });
                let constructs =
                    shaped == Expr::Hole(Hole::Subject) && self.subject.is_some_and(|subject| subject.is_class);
                if constructs || matches!(expr, Expr::New(..)) { shaped.construct(values) } else { shaped.call(values) }
            }
            Expr::Member(object, name) if self.is_own(object) && !self.is_built_in(object, name) => {
                self.field(object, name, is_nested)
            }
            Expr::Index(object, key) if self.is_own(object) => match &**key {
                Expr::Text(name) => self.field(object, name, is_nested),
                _ => self.around(expr, is_nested),
            },
            _ => self.around(expr, is_nested),
        }
    }

    /// A list's `filter` takes a function, and that of the subject's own object need not.
    fn is_built_in_call(&self, object: &Expr, name: &str, args: &[Arg]) -> bool {
        let is_data = |arg: &Arg| self.flow.source_of(&arg.value).is_literal();
        let wants_function = matches!(name, "every" | "filter" | "map" | "some" | "sort");
        self.is_built_in(object, name) && !(wants_function && args.first().is_some_and(is_data))
    }

    fn is_built_in(&self, object: &Expr, name: &str) -> bool {
        let is_instance = match self.flow.source_of(object) {
            Expr::Call(callee, _) | Expr::New(callee, _) => self.is_subject(callee),
            other => self.is_subject(other),
        };
        BUILT_IN_MEMBERS.contains(&name) && !(is_instance && self.subject.is_some_and(|subject| subject.is_class))
    }

    fn field(&mut self, object: &'c Expr, name: &'c str, is_nested: bool) -> Expr {
        Expr::Hole(Hole::Field(Box::new(self.shaped(object, is_nested)), self.member(name)))
    }

    fn member(&mut self, name: &'c str) -> u8 {
        let index = self.members.iter().position(|known| *known == name).unwrap_or(self.members.len());
        if index == self.members.len() {
            self.members.push(name);
        }
        u8::try_from(index).unwrap_or(u8::MAX)
    }

    /// Keeps `expr` itself, and abstracts what is inside it.
    fn around(&mut self, expr: &'c Expr, is_nested: bool) -> Expr {
        let is_nested = is_nested || matches!(expr, Expr::Lambda { .. } | Expr::Code { .. });
        let mut kept = expr.clone();
        for (child, original) in kept.children_mut().into_iter().zip(expr.children()) {
            *child = self.shaped(original, is_nested);
        }
        if let Expr::Code { pieces, .. } = &mut kept {
            pieces.retain(|piece| !matches!(piece, Piece::Types(_)));
        }
        kept
    }

    fn argument(&mut self, value: &'c Expr, is_nested: bool) -> Expr {
        let is_spy = matches!(value.untyped(), Expr::Call(callee, _) if callee.last_name().is_some_and(|name| SPY_MAKERS.contains(&name)));
        let is_unpacked = matches!(value, Expr::Spread(_)) || value.opening_text().starts_with("**");
        let is_open = is_nested && value.any(&|part| matches!(part, Expr::Code { .. }));
        let is_kept = is_unpacked
            || is_open
            || self.is_derived(value)
            || self.is_related(value)
            || (is_spy && self.is_bound_here(value));
        let index = u8::try_from(self.inputs.len()).ok().filter(|_| !is_kept);
        let Some(index) = index.filter(|_| self.flow.recipe(value, self.at).is_some()) else {
            return self.shaped(value, is_nested);
        };
        self.inputs.push((value, self.at));
        Expr::Hole(Hole::Input(index, self.flow.source_of(value).kind()))
    }

    fn is_bound_here(&self, value: &Expr) -> bool {
        matches!(&self.flow.steps[self.at], Step::Bind { value: bound, .. } if std::ptr::eq(bound, value))
    }

    /// Numbers the holes in the order of the steps, and gives what filled the inputs.
    fn number_holes(&self, steps: &mut [Step]) -> Vec<Recipe> {
        let (mut inputs, mut methods, mut fields) = (Vec::new(), Vec::new(), Vec::new());
        let renumber = |seen: &mut Vec<u8>, number: &mut u8| {
            let index = seen.iter().position(|known| known == number).unwrap_or(seen.len());
            if index == seen.len() {
                seen.push(*number);
            }
            *number = index as u8;
        };
        for step in steps {
            step.rewrite(&mut |expr| match expr {
                Expr::Hole(Hole::Input(number, _)) => renumber(&mut inputs, number),
                Expr::Hole(Hole::Method(_, number)) => renumber(&mut methods, number),
                Expr::Hole(Hole::Field(_, number)) => renumber(&mut fields, number),
                _ => {}
            });
        }
        let filled = inputs.into_iter().map(|number| self.inputs[usize::from(number)]);
        filled.filter_map(|(value, at)| self.flow.recipe(value, at)).collect()
    }
}

/// Whether a call waits, or works the runner's clock.
fn is_about_time(call: &Expr) -> bool {
    let is_timer = |name: &str| ["Timer", "SystemTime"].iter().any(|word| name.contains(word));
    matches!(call, Expr::Await(_)) || matches!(call, Expr::Call(callee, _) if callee.last_name().is_some_and(is_timer))
}

/// The step, whichever inputs it has.
fn shape_of(step: &Step) -> Step {
    let mut shape = step.clone();
    shape.rewrite(&mut |expr| {
        if let Expr::Hole(Hole::Input(..)) = expr {
            *expr = Expr::Null;
        }
    });
    shape
}

fn name_by_role(steps: &mut [Step], is_class: bool) {
    let mut taken: HashSet<String> = HashSet::default();
    for step in steps.iter() {
        step.walk(&mut |expr| match expr {
            Expr::Symbol(symbol) => _ = taken.insert(symbol.name.clone()),
            Expr::Lambda { params, .. } => taken.extend(params.iter().cloned()),
            Expr::Code { pieces, .. } => {
                let texts =
                    pieces.iter().filter_map(|piece| if let Piece::Text(text) = piece { Some(text) } else { None });
                taken.extend(
                    texts.flat_map(|text| text.split(|letter: char| !letter.is_alphanumeric())).map(String::from),
                );
            }
            _ => {}
        });
    }
    let mut names = HashMap::default();
    for step in steps.iter() {
        let Step::Bind { name, value, .. } = step else { continue };
        let role = match value.unawaited() {
            Expr::New(class, _) if is_class && **class == Expr::Hole(Hole::Subject) => "instance",
            Expr::Hole(Hole::Input(..)) => "value",
            Expr::Call(callee, _) if callee.last_name().is_some_and(|name| SPY_MAKERS.contains(&name)) => "spy",
            _ if value.is_literal() => "seen",
            _ if value.is_function() => "callback",
            _ => "result",
        };
        let new = numbered(role).find(|name| !taken.contains(name)).unwrap_or_default();
        taken.insert(new.clone());
        names.insert(name.clone(), new);
    }
    rename(steps, &names);
}
