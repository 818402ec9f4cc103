//! Runs drafts, and decides from each run whether the draft may become a test.

use std::mem::{Discriminant, discriminant};

use itertools::Itertools;
use precedent_corpus::case::{Expr, Step};
use precedent_corpus::text::is_among;

use super::archive::{Entry, Shown, fingerprint};
use super::{Follow, Search};
use crate::Result;
use crate::generate::carve;
use crate::generate::draft::lab::{program, steps_left, unshadow};
use crate::generate::draft::{Draft, Origin, Typing, is_deletion, may_call};
use crate::generate::level::entrance;
use crate::generate::propose::{Control, adapt, controlled, slots, spies_in};
use crate::generate::select::flaws::idle_calls;
use crate::instrument::SiteKind;
use crate::report::Finding;
use crate::runner::{Observation, Outcome, Program, Thrown, Touch, Value};

/// With any other error, such as `ValueError` or a parser's own, Python or a library refuses a value of the right type.
const PYTHON_CRASHES: &str = "AttributeError ImportError IndexError KeyError ModuleNotFoundError NameError OverflowError \
    RecursionError RuntimeError StopIteration TypeError UnboundLocalError ZeroDivisionError AssertionError";
/// How often a draft may be replaced by a better form of itself: awaited, cut short, or put under control.
const MAX_FORMS: usize = 4;
/// The longest case, with the helpers that it would copy, that anyone would merge.
const MAX_TEXT: usize = 1600;
/// A subject that stops the probe this often, and more often than it works, is given up.
const MAX_STOPS: usize = 20;
/// Drafts with an effect of which harmless forms are sought.
const MAX_CONTAINMENTS: usize = 80;

/// How a subject's drafts have fared.
#[derive(Debug, Clone, Default)]
pub struct Record {
    pub usable: usize,
    pub stops: usize,
    /// Why its last draft was of no use.
    pub trouble: Option<String>,
}

impl Record {
    pub fn is_given_up(&self) -> bool {
        self.stops >= MAX_STOPS + self.usable
    }
}

enum Verdict {
    Usable(Box<Entry>),
    Retry(Box<Draft>),
    Useless(String),
}

impl Search<'_> {
    /// Gives each draft's entry, unless the draft is of no use or has been run before.
    pub fn evaluate(&mut self, drafts: Vec<Draft>) -> Result<Vec<Option<Entry>>> {
        self.run_drafts(drafts, false)
    }

    /// As `evaluate`, whether they have been run before or not.
    pub(super) fn evaluate_again(&mut self, drafts: Vec<Draft>) -> Result<Vec<Option<Entry>>> {
        self.run_drafts(drafts, true)
    }

    fn run_drafts(&mut self, drafts: Vec<Draft>, repeats: bool) -> Result<Vec<Option<Entry>>> {
        let mut entries = vec![None; drafts.len()];
        let mut pending = drafts.into_iter().enumerate().collect_vec();
        for _ in 0..MAX_FORMS {
            let prepared = pending.into_iter().filter_map(|(at, draft)| Some((at, self.prepare(draft, repeats)?)));
            let (runs, programs): (Vec<_>, Vec<_>) =
                prepared.map(|(at, (draft, watched, program))| ((at, draft, watched), program)).unzip();
            let observations = self.lab.run(&programs)?;
            pending = Vec::new();
            for (((at, draft, watched), program), seen) in runs.into_iter().zip(&programs).zip(observations) {
                let record = draft.subject.unwrap_or(self.records.len() - 1);
                self.records[record].stops += usize::from(matches!(seen.outcome, Outcome::Stopped(_)));
                match self.judge(draft, watched, program, seen) {
                    Verdict::Usable(entry) => {
                        self.records[record].usable += usize::from(!entry.crashed);
                        entries[at] = Some(*entry);
                    }
                    Verdict::Retry(draft) => pending.push((at, *draft)),
                    Verdict::Useless(trouble) => self.records[record].trouble = Some(trouble),
                }
            }
        }
        Ok(entries)
    }

    fn prepare(&mut self, draft: Draft, repeats: bool) -> Option<(Draft, Vec<Expr>, Program)> {
        let mut draft = self.level.admit(draft)?;
        if draft.subject.is_some_and(|subject| self.records[subject].is_given_up()) {
            return None;
        }
        if !self.tried.insert(identity(&draft)) && !repeats {
            return None;
        }
        unshadow(self.scene, &mut draft)?;
        let mut watched = Vec::new();
        for step in &draft.steps {
            if let Step::Bind { name, value, .. } = step {
                watched.push(Expr::var(name));
                watched.extend(spies_in(&Expr::var(name), value, self.scene.is_python()));
            }
        }
        let program = program(self.scene, &draft.steps, &[], &watched)?;
        (program.steps.iter().map(String::len).sum::<usize>() <= MAX_TEXT).then_some((draft, watched, program))
    }

    fn judge(&mut self, mut draft: Draft, watched: Vec<Expr>, program: &Program, seen: Observation) -> Verdict {
        if let Some(effect) = seen.effects.first() {
            if self.containments < MAX_CONTAINMENTS && seen.sites.iter().any(|&site| !self.archive.is_reached(site)) {
                self.containments += 1;
                self.queue
                    .extend(self.proposer.contain(&draft, effect).into_iter().map(|draft| (draft, Follow::Members)));
            }
            return Verdict::Useless(format!("it {effect}"));
        }
        let error = match &seen.outcome {
            Outcome::Completed => None,
            Outcome::Threw { error, .. } => Some(error),
            Outcome::Invalid(reason) | Outcome::Stopped(reason) => return Verdict::Useless(reason.clone()),
            Outcome::OutOfFuel => return Verdict::Useless("it does not end".into()),
        };
        let is_direct = self.proposer.is_direct(&draft) && !self.proposer.strays(&draft, &seen);
        draft.subject = draft.subject.filter(|_| is_direct);
        let is_direct = is_direct || entrance(self.scene, &draft).is_some();
        let raises_itself = seen.sites.iter().any(|&site| self.scene.site(site).kind == SiteKind::Raise);
        // Another module's error is that module's business, and a helper's failed assertion nobody's.
        let is_foreign =
            |error: &Thrown| !raises_itself && (!is_direct || error.class.name.ends_with("AssertionError"));
        // Only an async function is sure to reject, where another may throw before it has a promise to give.
        let may_not_reject = !self.scene.is_python()
            && draft.steps.last().is_some_and(|action| matches!(action.exprs()[0], Expr::Await(_)))
            && !draft.subject.is_some_and(|subject| self.proposer.subjects[subject].function.is_async)
            && program.steps.iter().all(|step| !step.contains("reject("));
        // The team's loop has lost its assertions, and what it leaves behind is beside the point.
        let ends_in_loop = draft.steps.last().is_some_and(|action| opens_with(action, "for while"));
        let is_scaffold =
            ends_in_loop || draft.steps.iter().any(is_scaffolding) || !self.scene.goals.allows(&draft.origin);
        let crashed = is_scaffold
            || error.is_some_and(|error| !(error.deliberate || error.injected && !may_not_reject) || is_foreign(error));
        let left = steps_left(program, &seen).unwrap_or(0);
        if left >= draft.steps.len() || (error.is_none() && draft.typing == Typing::Wrong) {
            return Verdict::Useless("no input was found on which it works".into());
        }
        if left > 0 && !crashed {
            return Verdict::Retry(Box::new(self.proposer.opening(&draft, draft.steps.len() - left)));
        }
        let is_garbled = seen.is_garbled();
        let held = watched.into_iter().zip(seen.after).collect_vec();
        let result = held.iter().find(|(expr, _)| matches!(expr, Expr::Var(name) if draft.result() == Some(name)));
        let outcome = fingerprint(result.map(|(_, value)| gist(value)));
        let is_hollow = self.proposer.is_hollow(&draft);
        let shown = result.filter(|_| error.is_none() && !is_garbled).and_then(|(_, value)| Shown::by(value));
        let shown = shown.filter(|shown| !is_hollow || *shown != Shown::Substance);
        if let Some(adapted) = result.and_then(|(_, value)| adapt(self.scene, &draft, value)) {
            return Verdict::Retry(Box::new(adapted));
        }
        match controlled(self.scene, &draft, &seen.touched) {
            Control::Unneeded => {}
            Control::Needed(draft) => return Verdict::Retry(draft),
            Control::Impossible => {
                return Verdict::Useless("it depends on files or timers that a test cannot control".into());
            }
        }
        match error {
            Some(_) if is_scaffold => {}
            Some(error) if crashed => self.note_crash(&draft, error, left == 0 && !seen.action_sites.is_empty()),
            Some(_) => {}
            None => self.proposer.learn_objects(&draft, &held),
        }
        let is_loose = |(_, value): &&(Expr, Value)| matches!(value, Value::Awaitable);
        // A look-up that found nothing, whose result is passed on as if it had.
        let is_missing = |(expr, value): &&(Expr, Value)| {
            let is_passed = |name: &str| {
                draft.value_of(name).is_some_and(may_call) && draft.steps.iter().any(|step| step.uses(name))
            };
            matches!(value, Value::Undefined | Value::Null) && expr.as_var().is_some_and(is_passed)
        };
        let mut texts = Vec::new();
        draft.steps.iter().for_each(|step| step.walk(&mut |expr| texts.extend(expr.as_text())));
        // The team's own strings are read at a glance.
        let known: usize =
            texts.iter().filter(|text| self.proposer.is_familiar(text)).map(|text| text.len().min(80) / 2).sum();
        let burdens = [
            (15, draft.steps.len()),
            // These are the shortest values, but a reader takes them for the point of the test.
            (12, slots::find(&draft.steps, &|expr, is_input| is_input && is_blank(expr)).len()),
            (30, draft.strain as usize),
            (30, texts.iter().filter(|text| !self.proposer.is_familiar(text)).count()),
            (1, texts.iter().filter(|text| !self.proposer.is_familiar(text)).map(|text| text.len()).sum()),
            (40, usize::from(draft.subject.is_none())),
            (60, usize::from(draft.origin == Origin::Harvest { verbatim: true })),
            (15, usize::from(!matches!(draft.origin, Origin::Pattern { .. }))),
            (30, usize::from(seen.touched.contains(&Touch::Lingering))),
            (25, usize::from(is_hollow)),
            (80, slots::find(&draft.steps, &|expr, _| slots::is_backwards(expr)).len()),
            (120, usize::from(is_garbled) + idle_calls(&draft)),
            (40, held.iter().filter(is_loose).count()),
            (200, held.iter().filter(is_missing).count()),
        ];
        let cost = program
            .steps
            .iter()
            .map(String::len)
            .chain(burdens.map(|(weight, count)| weight * count))
            .sum::<usize>()
            .saturating_sub(known);
        // A test that comes in through other code breaks when that code changes, and is slow to run.
        let cost = if is_direct { cost } else { 2 * cost + 200 };
        let cost = if is_direct { carve::discounted(&draft, cost) } else { cost };
        let raises = error.is_some();
        let opening =
            |error: &Thrown| error.message.iter().flat_map(|message| message.chars()).take(60).collect::<String>();
        let error = fingerprint((error.map(opening), seen.sites.len()));
        let sites = if crashed { seen.sites.clone() } else { seen.action_sites };
        Verdict::Usable(Box::new(Entry {
            draft,
            sites,
            all_sites: seen.sites,
            held,
            touched: seen.touched,
            crashed,
            raises,
            outcome,
            shown,
            error,
            is_direct,
            is_plain: self.proposer.is_calm,
            cost: cost as u32,
        }))
    }

    /// A crash on well-typed input is a finding. The shortest call of each subject and class of error is kept.
    fn note_crash(&mut self, draft: &Draft, error: &Thrown, is_in_subject: bool) {
        let Some(subject) = draft.subject else { return };
        let error_text = format!(
            "{}: {}",
            error.class.name,
            error.message.as_deref().unwrap_or_default().lines().next().unwrap_or_default()
        );
        self.records[subject].trouble = Some(format!("every input that was tried made it fail ({error_text})"));
        let is_look_up = is_among("__getitem__ __delitem__", &self.proposer.subjects[subject].function.name);
        let is_refusal = match self.scene.is_python() {
            true => is_look_up || !is_among(PYTHON_CRASHES, &error.class.name),
            false => error.message.as_deref().is_some_and(|message| message.starts_with("ENOENT")),
        };
        // A statement such as `del args.name` may have left an input short of its type.
        let is_tampered = draft.steps.iter().any(is_deletion);
        if draft.typing != Typing::Declared || !is_in_subject || is_refusal || is_tampered {
            return;
        }
        // A recording shows that it needs an environment, which this draft lacks.
        if self.archive.entries.iter().any(|it| it.draft.subject == draft.subject && carve::is_stubbed(&it.draft)) {
            return;
        }
        let finding = Finding {
            source_file: self.scene.module.path.clone(),
            subject: self.proposer.subjects[subject].name(),
            call: draft.steps.iter().map(|step| self.scene.plain.step(step)).join("\n"),
            error: error_text,
        };
        let known = self.findings.entry((subject, error.class.name.clone())).or_insert_with(|| finding.clone());
        if finding.call.len() < known.call.len() {
            *known = finding;
        }
    }
}

fn is_blank(value: &Expr) -> bool {
    matches!(value, Expr::Null | Expr::Undefined | Expr::Int(..0))
        || matches!(value, Expr::Text(text) if !text.starts_with(char::is_alphanumeric))
}

/// What tells one result from another of the same path: code without branches has only that.
fn gist(value: &Value) -> (Discriminant<Value>, bool) {
    let is_nothing =
        matches!(value, Value::Bool(false) | Value::Int(0) | Value::Seq { len: 0, .. } | Value::Map { len: 0, .. });
    (discriminant(value), is_nothing)
}

/// A part of one of the team's tests that catches, branches, skips, asserts or pries into the interpreter. It may lead to new
/// code, but is no part of a new test.
fn is_scaffolding(step: &Step) -> bool {
    let judges = |expr: &Expr| match expr {
        Expr::Member(object, name) if object.last_name() == Some("pytest") => {
            is_among("skip xfail fail importorskip raises warns", name)
        }
        // `sys._current_frames()` tells of the process that happens to run the test.
        Expr::Member(object, name) if object.last_name() == Some("sys") => name.starts_with('_'),
        Expr::Symbol(symbol) => ["expect", "assert"].contains(&symbol.name.as_str()),
        _ => false,
    };
    opens_with(step, "try if") || step.exprs().iter().any(|expr| expr.any(&judges))
}

fn opens_with(step: &Step, keywords: &str) -> bool {
    let Step::Statement(code) = step else { return false };
    code.opening_text().split([' ', ':', '(']).next().is_some_and(|word| is_among(keywords, word))
}

/// Two patterns may give the same steps, and differ in what they look at.
fn identity(draft: &Draft) -> u64 {
    fingerprint((&draft.steps, if let Origin::Pattern { id, .. } = &draft.origin { Some(id) } else { None }))
}
