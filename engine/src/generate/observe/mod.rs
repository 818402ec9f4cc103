//! Observes what drafts really do, and which of those facts are steady and catch faults.

mod arena;
mod attack;
mod derive;
mod examine;
mod fact;
mod leaks;
mod literal;
mod refine;
mod sights;
mod simplify;
mod steady;
mod trial;
mod vet;

use std::collections::HashSet;

pub use arena::Arena;
pub use fact::{CALLS, Expected, Fact, Role};
pub use literal::{Writer, are_equal, in_local_time};
pub use sights::{compares_itself, only_reads};
pub use trial::{Facts, Failure, Trial, is_regex_syntax, members};

use super::draft::lab::Lab;

pub struct Observer<'a> {
    writer: Writer<'a>,
    /// Probes on the untouched module, each in other surroundings. There is at least one.
    pub elsewhere: Vec<Lab>,
    second_chances: usize,
    /// The tests that have been run alone: each trial, with how many facts it had, and which were chosen.
    rehearsed: HashSet<(usize, usize, Facts)>,
}

impl<'a> Observer<'a> {
    pub fn new(writer: Writer<'a>, elsewhere: Vec<Lab>) -> Self {
        Self { writer, elsewhere, second_chances: steady::SECOND_CHANCES, rehearsed: HashSet::new() }
    }
}
