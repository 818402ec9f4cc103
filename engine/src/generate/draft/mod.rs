//! A draft: a case that has no expected values yet.

pub mod lab;
pub mod link;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use precedent_corpus::case::{Check, Expr, Piece, Recipe, Step, ValueKind};
use precedent_corpus::text::is_among;

use super::names::is_identifier;

#[derive(Debug, Clone, Default)]
pub struct Draft {
    /// No `Step::Expect`. The last is the action.
    pub steps: Vec<Step>,
    /// What the pattern or the example looked at.
    pub looks: Vec<Look>,
    pub origin: Origin,
    /// The subject that the action calls. `None` where it reaches the module through other code.
    pub subject: Option<usize>,
    /// How many of its values are guesses, which a reader may find odd.
    pub strain: u32,
    pub typing: Typing,
    /// The steps of the team's test that it was varied from.
    pub model: Option<Arc<[Step]>>,
}

#[derive(Debug, Clone)]
pub struct Look {
    pub actual: Expr,
    pub check: Check,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Origin {
    /// `rank` is its place among those retrieved for the subject.
    Pattern { id: Arc<str>, rank: usize, is_starter: bool },
    /// Calls that one of the team's tests makes. `verbatim` until anything in them changes.
    Harvest { verbatim: bool },
    /// A call that a recorded run made. Parts of it may have been cut.
    Recording,
    /// A language model's proposal, with its title until a value in it changes.
    Llm { title: Option<Arc<str>> },
    #[default]
    Search,
}

impl Origin {
    /// Its values mean something, so only steps may be cut from it.
    pub fn keeps_values(&self) -> bool {
        matches!(self, Self::Recording | Self::Llm { title: Some(_) })
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Typing {
    /// Every input follows a declared type, so a crash is a finding.
    #[default]
    Declared,
    Guessed,
    /// An input is of the wrong type on purpose, so only a deliberate error is worth keeping.
    Wrong,
}

/// Names that a variable must not take, in either language.
const RESERVED: &str = "and arguments as assert async await bool break bytes case catch class const continue def default \
    del delete describe dict do elif else enum eval except expect export extends false finally float for from function \
    global if implements import in instanceof int interface is isinstance it jest lambda len let list module new nonlocal \
    not null or package pass private protected public pytest raise repr require return reversed self set sorted static str \
    super switch test this throw true try tuple type typeof undefined var vi void while with yield";

impl Draft {
    /// The variable that holds what the action gave.
    pub fn result(&self) -> Option<&str> {
        self.steps.last()?.bound_name()
    }

    pub fn variables(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.steps.iter().filter_map(Step::bound_name)
    }

    pub fn value_of(&self, variable: &str) -> Option<&Expr> {
        value_of(&self.steps, variable)
    }

    /// The variables that hold objects in the chosen steps, and in all steps that share an object with these.
    pub fn objects_linked_to(&self, is_chosen: impl Fn(usize, &Step) -> bool) -> BTreeSet<&str> {
        let is_object = |name: &&str| self.value_of(name).is_some_and(|value| value.kind() > ValueKind::Text);
        let objects: Vec<BTreeSet<_>> = self
            .steps
            .iter()
            .map(|step| step.variables().into_iter().chain(step.bound_name()).filter(is_object).collect())
            .collect();
        let chosen = objects.iter().zip(&self.steps).enumerate().filter(|(at, (_, step))| is_chosen(*at, step));
        let mut linked: BTreeSet<_> = chosen.flat_map(|(_, (own, _))| own).copied().collect();
        while let Some(more) = objects.iter().find(|own| !own.is_disjoint(&linked) && !own.is_subset(&linked)) {
            linked.extend(more);
        }
        linked
    }

    /// A copy that is about to be changed.
    pub fn child(&self) -> Self {
        let mut child = self.clone();
        match &mut child.origin {
            Origin::Recording => child.origin = Origin::Search,
            Origin::Harvest { verbatim } => *verbatim = false,
            Origin::Llm { title } => *title = None,
            Origin::Pattern { .. } | Origin::Search => {}
        }
        child
    }

    /// Marks a change to its shape, after which it no longer follows a pattern.
    pub fn leave_pattern(&mut self) {
        if matches!(self.origin, Origin::Pattern { .. }) {
            self.origin = Origin::Search;
        }
    }

    /// Whether each variable is bound before its use, and there is something to run.
    pub fn is_well_formed(&self) -> bool {
        let mut bound = BTreeSet::new();
        let all_bound = self.steps.iter().all(|step| {
            bound.extend(step.bound_name());
            !step
                .exprs()
                .iter()
                .any(|expr| expr.any(&|expr| matches!(expr, Expr::Var(name) if !bound.contains(name.as_str()))))
        });
        all_bound && !self.steps.is_empty()
    }

    /// Drops the variables that nothing uses and that took no call to make, and the looks whose variables are gone.
    pub fn prune(&mut self) {
        for at in (0..self.steps.len().saturating_sub(1)).rev() {
            let Step::Bind { name, value, .. } = &self.steps[at] else { continue };
            let is_inert = value.is_function() || !may_call(value);
            if is_inert && !self.steps[at + 1..].iter().any(|step| step.uses(name)) {
                self.steps.remove(at);
            }
        }
        let steps = &self.steps;
        let is_unbound = |expr: &Expr| matches!(expr, Expr::Var(name) if value_of(steps, name).is_none());
        self.looks.retain(|look| {
            !look.actual.any(&is_unbound) && !look.check.exprs().iter().any(|expr| expr.any(&is_unbound))
        });
    }

    pub fn rename(&mut self, from: &str, to: &str) {
        rename(&mut self.steps, from, to);
        for look in &mut self.looks {
            let exprs = std::iter::once(&mut look.actual).chain(look.check.exprs_mut());
            exprs.for_each(|expr| substitute(expr, from, &Expr::var(to)));
        }
    }
}

/// Collects the steps that must run before a new expression, under names that are free in a draft.
#[derive(Clone, Default)]
pub struct Builder {
    pub steps: Vec<Step>,
    /// The draft's steps that run before ours, whose variables and values may be used again.
    pub earlier: Vec<Step>,
    taken: BTreeSet<String>,
    /// One of its values is one that the team's tests passed.
    pub is_harvested: bool,
    pub strain: u32,
    pub typing: Typing,
}

impl Builder {
    /// For steps that will go in front of `draft.steps[at]`.
    pub fn before(draft: &Draft, at: usize) -> Self {
        let mut builder = Self { earlier: draft.steps[..at].to_vec(), ..Self::default() };
        builder.taken.extend(draft.variables().map(String::from));
        builder
    }

    pub fn all_steps(&self) -> impl Iterator<Item = &Step> {
        self.earlier.iter().chain(&self.steps)
    }

    pub fn free_name(&mut self, wanted: &str) -> String {
        let stem = wanted.trim_end_matches(|c: char| c.is_ascii_digit());
        let stem = if is_identifier(stem) && !is_reserved(stem) { stem } else { "value" };
        let first = if stem != wanted && wanted.starts_with(stem) { wanted } else { stem };
        let mut names = std::iter::once(first.to_owned()).chain((2..).map(|n| format!("{stem}{n}")));
        let name = names.find(|name| !self.taken.contains(name)).expect("the names never run out");
        self.taken.insert(name.clone());
        name
    }

    pub fn bind(&mut self, name: &str, value: Expr) -> Expr {
        let name = self.free_name(name);
        self.steps.push(Step::bind(&name, value));
        Expr::Var(name)
    }

    /// Takes over a recipe's steps, and gives its value.
    pub fn adopt(&mut self, recipe: &Recipe) -> Expr {
        let mut steps = recipe.steps.clone();
        steps.push(Step::Do(recipe.value.clone()));
        let own: Vec<_> = recipe.steps.iter().filter_map(Step::bound_name).collect();
        let clashing: Vec<_> = own.iter().filter(|name| !self.taken.insert((**name).into())).collect();
        for name in clashing {
            rename(&mut steps, name, &self.free_name(name));
        }
        let Some(Step::Do(value)) = steps.pop() else { unreachable!("it was pushed above") };
        self.steps.extend(steps);
        value
    }

    pub fn guess(&mut self, strain: u32) {
        self.strain += strain;
        self.typing = self.typing.max(Typing::Guessed);
    }

    /// Puts the steps into `draft`, and tells how many there were.
    pub fn insert(self, draft: &mut Draft) -> usize {
        let (at, count) = (self.earlier.len(), self.steps.len());
        draft.steps.splice(at..at, self.steps);
        if self.is_harvested && draft.origin == Origin::Search {
            draft.origin = Origin::Harvest { verbatim: false };
        }
        draft.strain += self.strain;
        draft.typing = draft.typing.max(self.typing);
        count
    }
}

pub fn is_reserved(name: &str) -> bool {
    is_among(RESERVED, name)
}

pub fn value_of<'a>(steps: impl IntoIterator<Item = &'a Step>, variable: &str) -> Option<&'a Expr> {
    steps.into_iter().find_map(|step| match step {
        Step::Bind { name, value, .. } if name == variable => Some(value),
        _ => None,
    })
}

pub fn rename(steps: &mut [Step], from: &str, to: &str) {
    for step in steps {
        if let Step::Bind { name, .. } = step
            && name == from
        {
            to.clone_into(name);
        }
        step.exprs_mut().into_iter().for_each(|expr| substitute(expr, from, &Expr::var(to)));
    }
}

pub fn substitute(expr: &mut Expr, variable: &str, value: &Expr) {
    expr.rewrite(&mut |expr| {
        if matches!(expr, Expr::Var(name) if name == variable) {
            expr.clone_from(value);
        }
    });
}

pub fn may_call(expr: &Expr) -> bool {
    // Such as `{ ...other }`.
    let is_bare = |piece: &Piece| !matches!(piece, Piece::Text(text) if text.contains(|c| !"{}[],. \n".contains(c)));
    expr.any(&|expr| match expr {
        Expr::Code { pieces, .. } => !pieces.iter().all(is_bare),
        _ => matches!(expr, Expr::Call(..) | Expr::New(..) | Expr::Await(_)),
    })
}

/// Whether evaluating `expr` awaits, which a function inside it does not.
pub fn awaits(expr: &Expr) -> bool {
    let spells_await = |pieces: &[Piece]| {
        let texts = pieces.iter().filter_map(|piece| if let Piece::Text(text) = piece { Some(text) } else { None });
        texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric())).any(|word| word == "await" || word == "async")
    };
    match expr {
        Expr::Await(_) => true,
        _ if expr.is_function() => false,
        Expr::Code { pieces, .. } if spells_await(pieces) => true,
        _ => expr.children().into_iter().any(awaits),
    }
}

/// The steps that `variable` needs, and those that act on it, up to `end`.
pub fn slice(steps: &[Step], variable: &str, end: usize) -> Vec<Step> {
    let mut needed = vec![variable];
    let mut kept = Vec::new();
    for step in steps[..end].iter().rev() {
        if step.bound_name().is_some_and(|name| needed.contains(&name)) || step.uses(variable) {
            step.walk(&mut |expr| {
                if let Expr::Var(name) = expr {
                    needed.push(name);
                }
            });
            kept.push(step.clone());
        }
    }
    kept.reverse();
    kept
}

/// How often each variable is used.
pub fn use_counts(steps: &[Step]) -> HashMap<&str, usize> {
    let mut counts = HashMap::new();
    for step in steps {
        step.walk(&mut |expr| {
            if let Expr::Var(name) = expr {
                *counts.entry(name.as_str()).or_default() += 1;
            }
        });
    }
    counts
}

/// Code from a template in which each `§` stands for the next of `parts`.
pub fn code(template: &str, parts: impl IntoIterator<Item = Expr>) -> Expr {
    let texts = template.split('§').map(|text| Piece::Text(text.into()));
    let pieces = itertools::interleave(texts, parts.into_iter().map(Piece::Expr));
    let pieces = pieces.filter(|piece| !matches!(piece, Piece::Text(text) if text.is_empty())).collect();
    Expr::Code { pieces, atomic: template.trim_start_matches('§').starts_with('[') && template.ends_with(']') }
}

pub fn is_deletion(step: &Step) -> bool {
    matches!(step, Step::Statement(code) if code.opening_text().split(' ').next().is_some_and(|word| matches!(word, "del" | "delete")))
}
