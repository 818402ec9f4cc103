//! Serves the tests that keep the project's other modules real, from records that hold those modules' effects too.

use std::collections::HashSet;

use precedent_corpus::case::{Expr, Step};

use super::Carver;
use crate::TestType;
use crate::generate::names::{fixture, named};
use crate::generate::scene::Scene;
use crate::record::Record;

/// Leaves one record of each call: the one that suits the type of test.
pub(super) fn choose(scene: &Scene, records: &mut Vec<Record>) {
    let call = |record: &Record| (record.call.file.clone(), record.call.line, record.call.started);
    let wants_deep = scene.settings.test_type != TestType::Unit;
    let deep: HashSet<_> = records.iter().filter(|record| record.is_deep).map(call).collect();
    records.retain(|record| record.is_deep == (wants_deep && deep.contains(&call(record))));
}

impl<'a> Carver<'a> {
    /// Goes to the module in which a recorded name stands, and gives the name unless it needs no recorded answers.
    pub(super) fn visit(&mut self, name: &'a str) -> Option<&'a str> {
        let Some((file, name)) = name.rsplit_once(':') else { return Some(name) };
        self.home = file.into();
        if !self.scene.is_python() || name != "g" {
            return Some(name);
        }
        // Flask's `g` only gives back what the project's code has put there.
        let target = Expr::Text(format!("{}.g", self.scene.sources.dotted_name(self.home)));
        let blank = named("unittest.mock", "MagicMock").call([]);
        self.builder.steps.push(Step::Do(fixture("monkeypatch").member("setattr").call([target, blank])));
        None
    }
}
