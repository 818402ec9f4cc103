//! Makes drafts smaller and plainer while they still reach the code that they are kept for.

use itertools::Itertools;

use super::{Entry, Search, Shown};
use crate::Result;
use crate::generate::draft::Draft;
use crate::generate::propose::{Edit, edited};
use crate::instrument::SiteId;

const MAX_EDITS: usize = 40;
/// Times that an edit may be left out because it fails together with others.
const MAX_CLASHES: usize = 3;

/// A draft, what it must go on doing, and the edits that it might take.
pub struct Revision {
    pub draft: Draft,
    pub in_action: Vec<SiteId>,
    pub in_any_step: Vec<SiteId>,
    pub raises: bool,
    pub shown: Option<Shown>,
    pub edits: Vec<Edit>,
    /// The draft with all of `edits`, once they have been combined.
    pub revised: Option<Entry>,
}

impl Revision {
    fn is_met_by(&self, entry: &Entry) -> bool {
        !entry.crashed
            && entry.raises == self.raises
            && self.shown.is_none_or(|shown| entry.shown == Some(shown))
            && entry.draft.subject == self.draft.subject
            && self.in_action.iter().all(|&site| entry.reaches(site))
            && self.in_any_step.iter().all(|&site| entry.passes(site))
    }
}

impl Search<'_> {
    pub(super) fn shrink(&mut self) -> Result<()> {
        let revision = |(index, duty): (usize, Vec<SiteId>)| {
            let Entry { draft, raises, shown, .. } = &self.archive.entries[index];
            let edits = [self.proposer.step_cuts(draft), self.proposer.part_cuts(draft)].concat();
            Revision {
                draft: draft.clone(),
                in_action: duty,
                in_any_step: Vec::new(),
                raises: *raises,
                shown: *shown,
                edits,
                revised: None,
            }
        };
        let mut revisions = self
            .archive
            .cover(&self.scene.goals)
            .into_iter()
            .filter(|_| !self.lab.is_late())
            .map(revision)
            .collect_vec();
        self.sift(&mut revisions)?;
        self.combine(&mut revisions)?;
        for entry in revisions.into_iter().filter_map(|revision| revision.revised) {
            self.archive.admit(entry, true);
        }
        Ok(())
    }

    /// Keeps the edits that each draft can take alone.
    pub fn sift(&mut self, revisions: &mut [Revision]) -> Result<()> {
        revisions.iter_mut().for_each(|revision| revision.edits.truncate(MAX_EDITS));
        let singles = revisions.iter().flat_map(|revision| revision.edits.chunks(1).map(move |edit| (revision, edit)));
        let mut entries = self.attempt(singles.collect())?.into_iter();
        for revision in revisions {
            for (edit, entry) in std::mem::take(&mut revision.edits).into_iter().zip(&mut entries) {
                if entry.is_some() && !revision.edits.iter().any(|kept| kept.rivals(&edit)) {
                    revision.edits.push(edit);
                }
            }
        }
        Ok(())
    }

    /// Applies each draft's edits together, and leaves out those that then fail.
    pub fn combine(&mut self, revisions: &mut [Revision]) -> Result<()> {
        for clashes in 0..=MAX_CLASHES {
            let mut open = revisions.iter_mut().filter(|it| it.revised.is_none() && !it.edits.is_empty()).collect_vec();
            let whole = self.attempt(open.iter().map(|revision| (&**revision, &revision.edits[..])).collect())?;
            open.iter_mut().zip(whole).for_each(|(revision, entry)| revision.revised = entry);
            open.retain(|revision| revision.revised.is_none() && clashes < MAX_CLASHES);
            let openings =
                open.iter().flat_map(|it| (2..it.edits.len()).map(move |length| (&**it, &it.edits[..length])));
            let mut entries = self.attempt(openings.collect())?.into_iter();
            for Revision { edits, .. } in open {
                let own = entries.by_ref().take(edits.len().saturating_sub(2)).collect_vec();
                let clash = (1 + own.iter().take_while(|entry| entry.is_some()).count()).min(edits.len() - 1);
                if clashes + 1 < MAX_CLASHES { drop(edits.remove(clash)) } else { edits.truncate(clash) }
            }
        }
        Ok(())
    }

    /// Gives the entry of each edited draft that still does what it must.
    fn attempt(&mut self, tries: Vec<(&Revision, &[Edit])>) -> Result<Vec<Option<Entry>>> {
        let drafts = tries.iter().map(|(revision, edits)| edited(&revision.draft, edits)).collect_vec();
        let mut entries = self.evaluate_again(drafts.iter().flatten().cloned().collect())?.into_iter();
        let judge = |((revision, _), draft): (&(&Revision, _), Option<Draft>)| {
            let (draft, entry) = (draft?, entries.next()??);
            // A step that controls the clock or the console is put back when it is cut.
            (entry.draft.steps.len() == draft.steps.len() && revision.is_met_by(&entry)).then_some(entry)
        };
        Ok(tries.iter().zip(drafts).map(judge).collect())
    }
}
