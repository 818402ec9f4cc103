//! Says in a few words what a skeleton does.

use itertools::Itertools;

use super::subject::is_element_factory;
use crate::Language;
use crate::case::print::Printer;
use crate::case::{Case, Check, Expr, Hole, Step, ValueKind};

const MAX_PHRASES: usize = 4;

/// As in `construct, call a method, expect a field to equal a value`.
pub fn name(skeleton: &Case, language: Language) -> String {
    let namer = Namer { skeleton, printer: Printer::plain(language) };
    let first_assertion = skeleton.steps.iter().position(Step::is_assertion).unwrap_or(skeleton.steps.len());
    let (set_up, rest) = skeleton.steps.split_at(first_assertion);
    let mut phrases: Vec<_> = set_up.iter().filter_map(|step| namer.phrase(step)).dedup().collect();
    if phrases.len() >= MAX_PHRASES {
        phrases.drain(1..=phrases.len() - (MAX_PHRASES - 1));
    }
    let later = rest.iter().filter_map(|step| namer.phrase(step)).dedup();
    phrases.extend(later.take(2));
    if phrases.is_empty() { "run some code".into() } else { phrases.join(", ") }
}

struct Namer<'a> {
    skeleton: &'a Case,
    printer: Printer,
}

impl Namer<'_> {
    fn phrase(&self, step: &Step) -> Option<String> {
        match step {
            Step::Bind { value, .. } | Step::Do(value) => self.action(value),
            Step::Assign { target: Expr::Hole(Hole::Field(..)), .. } => Some("set a field".into()),
            Step::Assign { .. } => None,
            Step::Statement(code) => code
                .opening_text()
                .split([' ', '(', ':'])
                .next()
                .filter(|word| !word.is_empty())
                .map(|word| format!("run a `{word}` block")),
            Step::Expect { actual, check } => {
                Some(format!("expect {} to {}", self.noun(actual), self.claim(actual, check)))
            }
        }
    }

    fn action(&self, expr: &Expr) -> Option<String> {
        if expr.any(&is_element_factory) && !expr.is_function() {
            return Some("render".into());
        }
        let verb = if matches!(expr, Expr::Await(_)) { "await" } else { "call" };
        let (Expr::Call(callee, args) | Expr::New(callee, args)) = expr.unawaited() else { return None };
        Some(match (&**callee, expr) {
            (Expr::Hole(Hole::Subject), Expr::New(..)) => "construct".into(),
            (Expr::Hole(Hole::Subject), _) => format!("{verb} {}", self.call(args.iter().map(|arg| &arg.value))),
            (Expr::Hole(Hole::Method(..)), _) => format!("{verb} a method"),
            _ => format!("{verb} {}", self.callee(callee)),
        })
    }

    /// As in `it with text and number`.
    fn call<'e>(&self, args: impl Iterator<Item = &'e Expr>) -> String {
        let word = |arg: &Expr| match arg.unawaited() {
            Expr::Call(callee, _) if **callee == Expr::Hole(Hole::Subject) => "its own result".into(),
            Expr::Var(_) => self.noun(arg),
            _ => match arg.kind() {
                ValueKind::Nothing => "nothing",
                ValueKind::Boolean => "a flag",
                ValueKind::Number => "a number",
                ValueKind::Text => "text",
                ValueKind::List => "a list",
                ValueKind::Object => "an object",
                ValueKind::Function => "a function",
                ValueKind::Recipe => "a built value",
            }
            .into(),
        };
        let counted = |(count, word): (usize, String)| match word.as_str() {
            "text" | "a flag" | "a number" | "a list" | "an object" | "a function" | "a built value" if count > 1 => {
                format!("{count} {}s", word.trim_start_matches("an ").trim_start_matches("a "))
            }
            _ => word,
        };
        let words: Vec<_> = args.map(word).dedup_with_count().take(3).map(counted).collect();
        if words.is_empty() { "it".into() } else { format!("it with {}", words.join(" and ")) }
    }

    fn callee(&self, callee: &Expr) -> String {
        match callee {
            Expr::Member(object, name) if !matches!(**object, Expr::Symbol(_)) => format!("{name}()"),
            Expr::Member(..) | Expr::Symbol(_) => format!("{}()", self.printer.expr(callee)),
            _ => self.noun(callee),
        }
    }

    fn noun(&self, expr: &Expr) -> String {
        match expr.unawaited() {
            Expr::Var(name) => {
                let role = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
                let is_input = |step: &Step| {
                    step.bound_name() == Some(name) && matches!(step.exprs()[0], Expr::Hole(Hole::Input(..)))
                };
                match role {
                    _ if self.skeleton.steps.iter().any(is_input) => "the input".into(),
                    "seen" => "what was seen".into(),
                    _ => format!("the {role}"),
                }
            }
            Expr::New(class, _) if **class == Expr::Hole(Hole::Subject) => "a new instance".into(),
            Expr::Call(callee, args) | Expr::New(callee, args) => {
                let awaiting = if matches!(expr, Expr::Await(_)) { "awaiting" } else { "calling" };
                let inner = match &**callee {
                    Expr::Hole(Hole::Subject) => {
                        return format!("{awaiting} {}", self.call(args.iter().map(|arg| &arg.value)));
                    }
                    Expr::Hole(Hole::Method(..)) => return format!("{awaiting} a method"),
                    Expr::Member(object, _) if !matches!(**object, Expr::Symbol(_)) => Some(&**object),
                    _ => args.iter().map(|arg| &arg.value).find(|arg| !arg.is_literal()),
                };
                self.callee(callee) + &inner.map(|inner| format!(" of {}", self.noun(inner))).unwrap_or_default()
            }
            Expr::Hole(Hole::Field(object, _)) => match &**object {
                Expr::Hole(Hole::Field(..)) => "a nested field".into(),
                Expr::Var(_) => "a field".into(),
                _ => format!("a field of {}", self.noun(object)),
            },
            Expr::Member(object, name) => format!("the {name} of {}", self.noun(object)),
            Expr::Index(object, _) => format!("an item of {}", self.noun(object)),
            Expr::Hole(Hole::Subject) => "it".into(),
            Expr::Symbol(symbol) => symbol.name.clone(),
            Expr::Code { .. } => "an expression".into(),
            _ => "a value".into(),
        }
    }

    fn claim(&self, actual: &Expr, check: &Check) -> String {
        let expected = check.exprs().first().map(|expected| self.noun(expected)).unwrap_or_default();
        match check {
            Check::Same(_) => format!("be {expected}"),
            Check::Equal(_) => format!("equal {expected}"),
            Check::StrictEqual(_) => format!("strictly equal {expected}"),
            Check::Matches(_) => "match an object".into(),
            Check::CloseTo(_) => format!("be close to {expected}"),
            Check::Length(_) => "have a length".into(),
            Check::Contains(_) => format!("contain {expected}"),
            Check::InstanceOf(_) => "be of a class".into(),
            Check::Truthy(holds) => if *holds { "be truthy" } else { "be falsy" }.into(),
            Check::Throws { class, message } => {
                let verb = if matches!(actual, Expr::Await(_)) { "reject" } else { "throw" };
                let details = [class.as_ref().map(|_| "a class"), message.as_ref().map(|_| "a message")]
                    .into_iter()
                    .flatten()
                    .join(" and ");
                if details.is_empty() { verb.into() } else { format!("{verb} with {details}") }
            }
            Check::CalledTimes(_) => "be called so many times".into(),
            Check::CalledWith(_) => "be called with arguments".into(),
            Check::Other { matcher, .. } => format!("pass `{matcher}`"),
        }
    }
}
