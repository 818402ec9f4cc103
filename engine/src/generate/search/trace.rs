//! Runs promising drafts again under the tracer, and queues what their comparisons, calls and missing members suggest.

use itertools::Itertools;

use super::{Entry, Search};
use crate::Result;
use crate::generate::draft::lab::program;
use crate::generate::propose::{TIMESTAMP, with_asking};
use crate::runner::{Outcome, Program, Thrown, Touch, Value};

/// How much of a draft's trace to use. Each level includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Follow {
    No,
    Comparisons,
    Members,
    /// It reached new code.
    All,
}

impl Search<'_> {
    pub(super) fn trace(&mut self, entries: &[(Entry, Follow)]) -> Result<()> {
        let traced = |(entry, _): &(Entry, Follow)| {
            let steps = with_asking(self.scene, &entry.draft.steps);
            Program { is_traced: true, ..program(self.scene, &steps, &[], &[]).unwrap_or_default() }
        };
        let observations = self.lab.run(&entries.iter().map(traced).collect_vec())?;
        for ((entry, follow), mut seen) in entries.iter().zip(observations) {
            // What came from the clock would make two runs differ.
            let reads_clock = seen.touched.contains(&Touch::Clock);
            let is_moment = |value: &Value| matches!(value, Value::Date(_) | Value::Int(TIMESTAMP..));
            seen.compared.retain(|pair| !(reads_clock && (is_moment(&pair.left) || is_moment(&pair.right))));
            let (draft, is_news) = (&entry.draft, *follow == Follow::All);
            if let Some(&site) = entry.sites.last() {
                self.proposer.aim_at(self.scene.site(site).line);
            }
            self.proposer.learn_texts(draft);
            if is_news && !entry.crashed && !entry.raises {
                self.proposer.learn_call(draft);
            }
            self.queue.extend(
                self.proposer.meet_comparisons(draft, &seen.compared).into_iter().map(|draft| (draft, Follow::No)),
            );
            if *follow >= Follow::Members || entry.crashed {
                // A new member seldom opens a branch at once, but what it is then compared with does.
                let completed = self.proposer.meet_asks(draft, &seen.asked, entry.crashed);
                completed.into_iter().for_each(|draft| self.queue.push_front((draft, Follow::Comparisons)));
            }
            if let Some(lean) = self.proposer.without_unasked(draft, &seen.asked).filter(|_| is_news) {
                self.queue.push_front((lean, Follow::No));
            }
            if entry.is_direct
                && (is_news || entry.crashed)
                && let Some(completed) = self.proposer.completed(draft, &seen.asked)
            {
                self.queue.push_front((completed, if is_news { Follow::Members } else { Follow::Comparisons }));
            }
            if let Outcome::Threw { error: Thrown { message: Some(message), .. }, .. } = &seen.outcome
                && let Some(mended) =
                    self.proposer.with_named_member(draft, &seen.asked, message).filter(|_| !entry.crashed)
            {
                self.queue.push_front((mended, Follow::Members));
            }
            if is_news && entry.is_direct {
                let others = self.proposer.with_objects(draft).into_iter().chain(self.proposer.with_other_data(draft));
                self.queue.extend(others.map(|draft| (draft, Follow::Members)));
            }
            if is_news && !entry.is_direct {
                let is_unsteady = seen.touched.iter().any(|touch| matches!(touch, Touch::Clock | Touch::Random));
                let direct = self.proposer.harvest(&seen.calls, is_unsteady);
                direct.into_iter().for_each(|draft| self.queue.push_front((draft, Follow::No)));
            }
        }
        Ok(())
    }
}
