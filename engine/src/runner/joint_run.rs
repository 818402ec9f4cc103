//! Runs a test file in one process with others, in the order of their paths, as a run of the whole suite would.

use std::sync::Arc;
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use serde_json::json;

use super::adapter::Purpose;
use super::file_run::{reports, result_of};
use super::launch::Launch;
use super::shadow::Replica;
use super::{Project, Status, Surroundings, TestResult};
use crate::Result;

/// After this, the tests of the other files are skipped.
const ALLOWANCE_SECONDS: u64 = 15;
const TIMEOUT: Duration = Duration::from_secs(45);

/// Each test with its file. A run that did not end has none.
#[derive(Default)]
pub struct JointRun(Vec<(Utf8PathBuf, TestResult)>);

impl JointRun {
    pub fn failures(&self) -> impl Iterator<Item = (&Utf8PathBuf, &TestResult)> {
        self.0.iter().filter(|(_, test)| test.status == Status::Failed).map(|(file, test)| (file, test))
    }

    pub fn status(&self, file: &Utf8Path, path: &[String]) -> Option<Status> {
        self.0.iter().find(|(own, test)| own == file && test.path == path).map(|(_, test)| test.status)
    }
}

pub(super) fn run(
    project: &Arc<Project>,
    others: &[Utf8PathBuf],
    test_file: &Utf8Path,
    text: &str,
) -> Result<JointRun> {
    // A copy of its own, since the other tests may write to it.
    let replica = Arc::new(Replica::new(project, &[])?);
    replica.write(test_file, text)?;
    let launch = Launch::new(&replica)?;
    let files = others.iter().map(Utf8PathBuf::as_path).chain([test_file]).sorted().map(|it| replica.root.join(it));
    let request = json!({ "files": files.collect_vec(), "seconds": ALLOWANCE_SECONDS });
    fs_err::write(launch.channel.join("joint.json"), request.to_string())?;
    launch.spawn(Purpose::Joint, test_file, &Surroundings::default())?.wait(TIMEOUT)?;
    let mut run = JointRun::default();
    for report in reports(&launch).unwrap_or_default() {
        let Some(file) = replica.own_path(&report.name) else { continue };
        run.0.extend(report.assertion_results.into_iter().map(|test| (file.to_owned(), result_of(&launch, test))));
    }
    Ok(run)
}
