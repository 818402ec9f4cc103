//! Runs promising drafts again under the tracer, and queues what their comparisons, calls and missing members suggest.

use itertools::Itertools;

use super::{Entry, Search};
use crate::Result;
use crate::generate::lab::program;
use crate::generate::propose::with_asking;
use crate::runner::{Program, Touch};

impl Search<'_> {
    /// Each entry comes with whether it reached new code.
    pub(super) fn trace(&mut self, entries: &[(Entry, bool)]) -> Result<()> {
        let traced = |(entry, _): &(Entry, bool)| {
            let steps = with_asking(self.scene, &entry.draft.steps);
            Program { is_traced: true, ..program(self.scene, &steps, &[], &[]).unwrap_or_default() }
        };
        let observations = self.lab.run(&entries.iter().map(traced).collect_vec())?;
        for ((entry, is_news), seen) in entries.iter().zip(observations) {
            let draft = &entry.draft;
            if let Some(&site) = entry.sites.last() {
                self.proposer.aim_at(self.scene.site(site).line);
            }
            self.proposer.learn_texts(draft);
            self.queue
                .extend(self.proposer.meet_comparisons(draft, &seen.compared).into_iter().map(|draft| (draft, false)));
            if *is_news || entry.crashed {
                // A new member seldom opens a branch at once, but what it is then compared with does.
                let completed = self.proposer.meet_asks(draft, &seen.asked, entry.crashed);
                completed.into_iter().for_each(|draft| self.queue.push_front((draft, true)));
            }
            if let Some(lean) = self.proposer.without_unasked(draft, &seen.asked).filter(|_| *is_news) {
                self.queue.push_front((lean, false));
            }
            if *is_news && !entry.is_direct {
                let is_unsteady = seen.touched.iter().any(|touch| matches!(touch, Touch::Clock | Touch::Random));
                let direct = self.proposer.harvest(&seen.calls, is_unsteady);
                direct.into_iter().for_each(|draft| self.queue.push_front((draft, false)));
            }
        }
        Ok(())
    }
}
