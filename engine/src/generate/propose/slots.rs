//! The places in a draft where another value could stand, and what each asks for.

use std::mem::discriminant;

use precedent_corpus::case::{Expr, Piece, Step};
use precedent_corpus::source::Type;

use super::doubles::is_spy;
use super::types::{Types, Want, fields};
use crate::generate::draft::Draft;

/// Methods whose arguments set the test up, and are no inputs.
const SETTING_UP: [&str; 10] = [
    "delenv",
    "useFakeTimers",
    "querySelectorAll",
    "spyOn",
    "stub",
    "mockImplementation",
    "patch",
    "setattr",
    "mkdir",
    "chdir",
];

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot {
    pub step: usize,
    /// Which of the step's expressions, then which child at each level.
    path: Vec<usize>,
}

impl Slot {
    pub fn get<'d>(&self, steps: &'d [Step]) -> &'d Expr {
        self.path[1..].iter().fold(steps[self.step].exprs()[self.path[0]], |expr, &at| expr.children()[at])
    }

    pub fn get_mut<'d>(&self, steps: &'d mut [Step]) -> &'d mut Expr {
        let root = steps[self.step].exprs_mut().swap_remove(self.path[0]);
        self.path[1..].iter().fold(root, |expr, &at| expr.children_mut().swap_remove(at))
    }

    pub fn child(&self, at: usize) -> Self {
        Self { step: self.step, path: [&self.path[..], &[at]].concat() }
    }

    /// What stands at this place in another step, if all around it has the same form.
    pub fn counterpart<'o>(&self, steps: &[Step], other: &'o Step) -> Option<&'o Expr> {
        let mut pair = (steps[self.step].exprs()[self.path[0]], *other.exprs().get(self.path[0])?);
        for &at in &self.path[1..] {
            let (own, others) = (pair.0.children(), pair.1.children());
            let is_alike = match pair {
                (Expr::Map(_), Expr::Map(_)) => others.get(at - at % 2) == Some(&own[at - at % 2]),
                (Expr::Call(callee, args), Expr::Call(other, others))
                | (Expr::New(callee, args), Expr::New(other, others)) => {
                    at == 0
                        || (callee.last_name() == other.last_name()
                            && others.get(at - 1).is_some_and(|other| other.keyword == args[at - 1].keyword))
                }
                (left, right) => discriminant(left) == discriminant(right) && own.len() == others.len(),
            };
            pair = (own[at], others.get(at).filter(|_| is_alike)?);
        }
        Some(pair.1)
    }

    fn parent<'d>(&self, steps: &'d [Step]) -> Option<(&'d Expr, usize)> {
        let (at, path) = self.path.split_last().filter(|(_, path)| !path.is_empty())?;
        Some((Self { step: self.step, path: path.into() }.get(steps), *at))
    }

    /// Whether it is the value of a key or of a keyword argument.
    pub fn is_named(&self, steps: &[Step]) -> bool {
        match self.parent(steps) {
            Some((Expr::Call(_, args) | Expr::New(_, args), at @ 1..)) => args[at - 1].keyword.is_some(),
            parent => matches!(parent, Some((Expr::Map(_), _))),
        }
    }

    /// Whether it is a whole argument, or the whole value of a variable.
    pub fn is_argument(&self, steps: &[Step]) -> bool {
        matches!(self.parent(steps), None | Some((Expr::Call(..) | Expr::New(..), _)))
    }

    pub fn depth(&self) -> usize {
        self.path.len().saturating_sub(2)
    }

    pub fn holds(&self, inner: &Self) -> bool {
        self.step == inner.step && inner.path.starts_with(&self.path)
    }

    /// Whether it lies in a function or in carried text, and so may not be evaluated just once with its step.
    pub fn is_deferred(&self, steps: &[Step]) -> bool {
        // A promise runs its executor at once.
        self.is_within(steps, &|expr| {
            matches!(expr, Expr::Code { .. }) || matches!(expr, Expr::Lambda { params, .. } if *params != ["resolve"])
        })
    }

    pub fn is_within(&self, steps: &[Step], holds: &impl Fn(&Expr) -> bool) -> bool {
        (1..self.path.len()).any(|length| holds(Self { step: self.step, path: self.path[..length].into() }.get(steps)))
    }

    /// A copy of `draft` with `value` here.
    pub fn with(&self, draft: &Draft, value: Expr) -> Draft {
        let mut child = draft.child();
        *self.get_mut(&mut child.steps) = value;
        child
    }
}

/// The places of the inputs.
pub fn inputs(steps: &[Step]) -> Vec<Slot> {
    find(steps, &|_, is_input| is_input)
}

pub fn find(steps: &[Step], wanted: &impl Fn(&Expr, bool) -> bool) -> Vec<Slot> {
    let mut found = Vec::new();
    for (at, step) in steps.iter().enumerate() {
        for (which, expr) in step.exprs().into_iter().enumerate() {
            let is_input = match step {
                Step::Bind { value, .. } => {
                    at + 1 < steps.len()
                        && (is_spy(value)
                            || !matches!(
                                value,
                                Expr::Call(..)
                                    | Expr::New(..)
                                    | Expr::Await(_)
                                    | Expr::Code { .. }
                                    | Expr::Member(..)
                                    | Expr::Index(..)
                            ))
                }
                Step::Assign { target, .. } => which == 1 && target.last_name() != Some("NODE_ENV"),
                _ => false,
            };
            visit(expr, is_input, &mut Slot { step: at, path: vec![which] }, wanted, &mut found);
        }
    }
    found
}

fn visit(expr: &Expr, is_input: bool, slot: &mut Slot, wanted: &impl Fn(&Expr, bool) -> bool, found: &mut Vec<Slot>) {
    if wanted(expr, is_input) {
        found.push(slot.clone());
    }
    let method = match expr {
        Expr::Call(callee, _) => {
            if let Expr::Member(_, method) = &**callee {
                method.as_str()
            } else {
                ""
            }
        }
        _ => "",
    };
    let stubs_chance =
        ["mockReturnValue", "returns"].contains(&method) && expr.any(&|inner| inner.last_name() == Some("Math"));
    if SETTING_UP.contains(&method) || stubs_chance || is_date(expr) || is_made_up_error(expr) {
        return;
    }
    let is_plain = |child: &Expr| child.is_literal() || matches!(child, Expr::Hole(_));
    let in_types = |at: usize| {
        let Expr::Code { pieces, .. } = expr else { return false };
        matches!(pieces.iter().filter(|piece| !matches!(piece, Piece::Text(_))).nth(at), Some(Piece::Types(_)))
    };
    for (at, child) in expr.children().into_iter().enumerate().filter(|(at, _)| !in_types(*at)) {
        let is_input = match expr {
            // These wrap the call that matters, or name what they set.
            Expr::Call(callee, _) | Expr::New(callee, _) if at == 1 && is_wrapper(callee) => {
                is_plain(child) && !method.to_lowercase().ends_with("env")
            }
            Expr::Call(..) | Expr::New(..) => at > 0 && !child.opening_text().starts_with("(error, value)"),
            Expr::Seq(..) => true,
            Expr::Map(_) => at % 2 == 1,
            _ => is_plain(child),
        };
        slot.path.push(at);
        visit(child, is_input, slot, wanted, found);
        slot.path.pop();
    }
}

/// A date is one value: its numbers make no sense alone.
pub fn is_date(expr: &Expr) -> bool {
    matches!(expr, Expr::New(class, args) if class.last_name() == Some("Date") && args.iter().all(|arg| arg.value.is_literal()))
}

/// Whether it is a pair of dates of which the later comes first.
pub fn is_backwards(expr: &Expr) -> bool {
    let Expr::Seq(_, items) = expr else { return false };
    let parts = |date: &Expr| {
        let numbers =
            date.children().into_iter().filter_map(|part| if let Expr::Int(n) = part { Some(*n) } else { None });
        numbers.collect::<Vec<_>>()
    };
    matches!(&items[..], [from, to] if is_date(from) && is_date(to) && parts(from) > parts(to))
}

fn is_made_up_error(expr: &Expr) -> bool {
    matches!(expr, Expr::New(_, args) | Expr::Call(_, args) if matches!(&args[..], [only] if only.value.as_text() == Some("boom")))
}

fn is_wrapper(callee: &Expr) -> bool {
    match callee {
        Expr::Symbol(symbol) => [
            "list",
            "str",
            "len",
            "repr",
            "bool",
            "reversed",
            "sorted",
            "Promise",
            "render",
            "join",
            "mkdirSync",
            "writeFileSync",
        ]
        .contains(&symbol.name.as_str()),
        Expr::Member(_, method) => ["run", "from", "createElement", "setenv", "stubEnv"].contains(&method.as_str()),
        _ => false,
    }
}

impl Types<'_> {
    pub fn want(&self, steps: &[Step], slot: &Slot) -> Want {
        let mut want = match &steps[slot.step] {
            Step::Bind { name, .. } => self.want_of_variable(steps, name, slot.step),
            Step::Assign { target: target @ Expr::Member(_, name), .. } => {
                let ty = self.of_expr(target, steps);
                Want { name: name.clone(), is_declared: ty != Type::Unknown, ty, ..Want::default() }
            }
            _ => Want::default(),
        };
        let mut expr = steps[slot.step].exprs()[slot.path[0]];
        for &at in &slot.path[1..] {
            want = self.want_of_child(steps, expr, at, want);
            expr = expr.children()[at];
        }
        want
    }

    /// What its first use as an input asks for.
    fn want_of_variable(&self, steps: &[Step], name: &str, bound_at: usize) -> Want {
        let uses = find(steps, &|expr, is_input| is_input && matches!(expr, Expr::Var(used) if used == name));
        let want = uses.iter().find(|slot| slot.step > bound_at).map(|slot| self.want(steps, slot)).unwrap_or_default();
        if want.name.is_empty() { Want { name: name.into(), ..want } } else { want }
    }

    pub fn want_of_member(&self, outer: &Want, name: &str) -> Want {
        let own = self.part_of(outer, |ty| Some(fields(&ty).iter().find(|field| field.name == name)?.ty.clone()));
        let any = || self.part_of(outer, |ty| if let Type::Dict(_, value) = ty { Some(*value) } else { None });
        part(outer, own.or_else(any), name)
    }

    pub fn want_of_item(&self, outer: &Want, at: usize) -> Want {
        let item = self.part_of(outer, |ty| match ty {
            Type::List(item) | Type::Set(item) => Some(*item),
            Type::Tuple(types) => types.get(at).cloned(),
            _ => None,
        });
        part(outer, item, &outer.item(&Type::Unknown).name)
    }

    fn part_of(&self, outer: &Want, pick: impl Fn(Type) -> Option<Type>) -> Option<Type> {
        self.options(&outer.ty).into_iter().chain(self.options(&outer.usage)).find_map(pick)
    }

    fn want_of_child(&self, steps: &[Step], parent: &Expr, at: usize, outer: Want) -> Want {
        let member = |name: &str| self.want_of_member(&outer, name);
        let returned = || {
            let result =
                self.part_of(&outer, |ty| if let Type::Function { returns, .. } = ty { Some(*returns) } else { None });
            part(&outer, result, "value")
        };
        match parent {
            Expr::Call(_, args) if at > 0 && is_spy(parent) => {
                if args[at - 1].keyword.as_deref() == Some("return_value") { returned() } else { outer }
            }
            Expr::Call(callee, args)
                if at == 2 && matches!(&**callee, Expr::Member(_, method) if method == "createElement") =>
            {
                let props = self.signature(&args[0].value, steps).and_then(|component| component.want(0, None));
                Want { name: "props".into(), ..props.unwrap_or_default() }
            }
            Expr::Call(callee, args) | Expr::New(callee, args) if at > 0 => {
                let keyword = args[at - 1].keyword.as_deref();
                let known = self.signature(callee, steps).and_then(|signature| signature.want(at - 1, keyword));
                known.unwrap_or_else(|| keyword.map(member).unwrap_or_default())
            }
            Expr::Map(entries) => match &entries[at / 2].0 {
                Expr::Text(key) => member(key),
                _ => member("value"),
            },
            Expr::Seq(..) => self.want_of_item(&outer, at),
            Expr::Lambda { is_async: true, .. } => part(&outer, None, "value"),
            Expr::Lambda { .. } => returned(),
            _ if !std::ptr::eq(parent.untyped(), parent) => outer,
            _ => Want::default(),
        }
    }
}

fn part(outer: &Want, ty: Option<Type>, name: &str) -> Want {
    Want { is_declared: outer.is_declared && ty.is_some(), ..outer.part(name, &ty.unwrap_or_default()) }
}
