//! Carves drafts from recorded calls: what was pure is built for real, and the environment becomes stubs.

mod calls;
mod client;
mod compare;
mod deep;
mod doubles;
mod effects;
mod objects;
mod served;
mod surroundings;

use std::collections::{HashMap, HashSet};

pub use effects::{call_facts, effects, is_by_alias, status};
use itertools::Itertools;
use precedent_corpus::case::{Expr, Step};
pub use served::requests;

use super::draft::lab::Lab;
use super::draft::{Builder, Draft, Origin, Typing};
use super::observe::Writer;
use super::propose::{Subject, Types, is_spy, slots};
use super::scene::Scene;
use super::search::Entry;
use crate::record::{self, Event, Record};
use crate::runner::Value;
use crate::{Progress, Result};

const MAX_DRAFTS: usize = 900;
/// A longer text is tried a few lines at a time.
const MAX_TEXT: usize = 240;
const MAX_CANDIDATES: usize = 40;
const MAX_EXCERPTS: usize = 24;

/// Where the line of stubs is drawn among what the module imports. What it is handed is stubbed in any case.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Imports {
    Stubbed,
    Real,
}

/// Builds one draft from one record.
struct Carver<'a> {
    scene: &'a Scene<'a>,
    writer: &'a Writer<'a>,
    record: &'a Record,
    /// The module in which a recorded name stands.
    home: &'a camino::Utf8Path,
    builder: Builder,
    /// By number. `None` while one is being built, or if it cannot be.
    built: HashMap<usize, Option<Expr>>,
    /// The start of the call whose arguments are being built.
    moment: u64,
    /// Something was left out or made up, so the call may not do what it did.
    is_loose: bool,
}

struct Carving<'a> {
    record: &'a Record,
    draft: Draft,
    is_faithful: bool,
}

/// Fails if the module has changed, and a recorded call now does something else.
pub fn drafts(
    scene: &Scene,
    types: &Types,
    subjects: &[Subject],
    lab: &mut Lab,
    progress: &dyn Progress,
) -> Result<Vec<Draft>> {
    let root = &scene.sources.workspace.root;
    let Some(mut recording) = record::load(root, &scene.module.path, progress) else { return Ok(Vec::new()) };
    deep::choose(scene, &mut recording.records);
    let private = [root.to_string()];
    let writer = Writer { scene, types, private: &private };
    // Direct calls first, and of the others those that brought the most.
    let records = recording
        .records
        .iter()
        .sorted_by_key(|record| (record.call.file != scene.module.path, std::cmp::Reverse(record.sites.len())));
    let forms = records.cartesian_product([Imports::Stubbed, Imports::Real]);
    let carvings = forms.filter_map(|(record, imports)| Carver::new(&writer, record).carve(subjects, imports));
    let mut carvings = carvings.unique_by(|carving| carving.draft.steps.clone()).take(MAX_DRAFTS).collect_vec();
    compare::replay(&writer, lab, &mut carvings, recording.has_changed)?;
    let is_direct = |carving: &Carving| carving.draft.subject.is_some();
    let direct = carvings.iter().filter(|carving| is_direct(carving) && is_stubbed(&carving.draft));
    let known: HashSet<_> = direct.flat_map(|carving| &carving.record.sites).collect();
    let adds = |carving: &Carving| is_direct(carving) || !carving.record.sites.iter().all(|site| known.contains(site));
    let drafts = carvings.iter().filter(|carving| adds(carving)).map(|carving| carving.draft.clone()).collect_vec();
    let excerpts = drafts.iter().flat_map(excerpts).collect_vec();
    let is_short = |draft: &Draft| slots::find(&draft.steps, &|expr, _| is_long(expr)).is_empty();
    let (short, long): (Vec<_>, Vec<_>) = drafts.into_iter().partition(is_short);
    Ok(short.into_iter().chain(excerpts).chain(long).take(MAX_DRAFTS).collect())
}

/// Whether it is a recorded call with stubs, which make sense only with the answers that they were seen to give.
pub fn is_stubbed(draft: &Draft) -> bool {
    draft.origin == Origin::Recording && draft.steps.iter().flat_map(Step::exprs).any(|expr| expr.any(&is_spy))
}

/// What really happened is worth more than what was made up, above all where stubs would have to be.
pub fn discounted(draft: &Draft, cost: usize) -> usize {
    match draft.origin {
        Origin::Recording => cost / if is_stubbed(draft) { 8 } else { 2 },
        _ => cost,
    }
}

/// The recorded calls that selection should see, whatever else takes their branches.
pub fn candidates(entries: &[Entry]) -> impl Iterator<Item = usize> {
    let is_fit = |entry: &Entry| entry.draft.origin == Origin::Recording && entry.is_direct && !entry.crashed;
    let cheapest = entries.iter().positions(is_fit).sorted_by_key(|&at| entries[at].cost);
    cheapest.unique_by(|&at| (&entries[at].sites, entries[at].outcome)).take(MAX_CANDIDATES)
}

impl<'a> Carver<'a> {
    fn new(writer: &'a Writer<'a>, record: &'a Record) -> Self {
        let (builder, built) = (Builder::default(), HashMap::new());
        Self {
            scene: writer.scene,
            writer,
            record,
            home: &record.call.file,
            builder,
            built,
            moment: record.call.started,
            is_loose: false,
        }
    }

    fn carve(mut self, subjects: &[Subject], imports: Imports) -> Option<Carving<'a>> {
        let record = self.record;
        self.set_surroundings(imports)?;
        let (action, line) = self.action()?;
        self.builder.steps.push(action);
        let is_own = record.call.file == self.scene.module.path;
        // A closure belongs to its maker.
        let line = line.unwrap_or(record.call.line);
        let subject = subjects.iter().rposition(|subject| is_own && subject.function.lines.contains(&line));
        let steps = self.builder.steps;
        let mut draft =
            Draft { steps, subject, origin: Origin::Recording, typing: Typing::Guessed, ..Draft::default() };
        draft.prune();
        Some(Carving { record, draft, is_faithful: is_own && imports == Imports::Stubbed && !self.is_loose })
    }

    fn events_on(&self, object: usize) -> impl Iterator<Item = &'a Event> + use<'a> {
        self.record.events.iter().filter(move |event| event.on == Some(Value::Reference(object)))
    }

    /// Whether the event is an effect, or gave an object that had one.
    fn leads_outside(&self, event: &Event, depth: usize) -> bool {
        let goes_on = |object| depth < 4 && self.events_on(object).any(|event| self.leads_outside(event, depth + 1));
        event.is_effect || matches!(event.value, Some(Value::Reference(object)) if goes_on(object))
    }

    fn has_effects(&self, object: usize) -> bool {
        self.events_on(object).any(|event| self.leads_outside(event, 0))
    }
}

fn is_long(expr: &Expr) -> bool {
    expr.as_text().is_some_and(|text| text.len() > MAX_TEXT)
}

/// The draft with runs of lines in place of its long text.
fn excerpts(draft: &Draft) -> Vec<Draft> {
    let Some(slot) = slots::find(&draft.steps, &|expr, _| is_long(expr)).pop() else { return Vec::new() };
    let lines = slot.get(&draft.steps).as_text().unwrap_or_default().split_inclusive('\n').collect_vec();
    let run_from = |first: usize| {
        let mut length = 0;
        let fits = |line: &&&str| {
            length += line.len();
            length <= MAX_TEXT
        };
        lines[first..].iter().take_while(fits).join("")
    };
    let runs = (0..lines.len()).step_by(lines.len().div_ceil(MAX_EXCERPTS)).map(run_from);
    runs.filter(|run| !run.trim().is_empty()).map(|run| slot.with(draft, Expr::text(run.trim()))).collect()
}
