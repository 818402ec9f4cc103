//! Pytest and mocha run all files in one process, so a file that passes alone may still clash with its neighbours.

use camino::Utf8PathBuf;
use itertools::Itertools;
use precedent_corpus::workspace::{Framework, Role};

use super::is_at;
use crate::Result;
use crate::generate::propose::{Types, with_distances};
use crate::generate::render::{self, Test};
use crate::generate::scene::Scene;
use crate::runner::{JointRun, Status};

/// The nearest files are taken until they hold this many tests.
const MAX_TESTS: usize = 600;

/// The package's other test files that lead to the module.
pub struct Company<'a> {
    scene: &'a Scene<'a>,
    files: Vec<Utf8PathBuf>,
}

/// The new tests that must go, by their places, and why.
pub struct Clash {
    pub culprits: Vec<usize>,
    pub reason: String,
}

impl<'a> Company<'a> {
    pub fn of(scene: &'a Scene<'a>) -> Self {
        let shares_process = matches!(scene.framework(), Framework::Pytest | Framework::Mocha);
        let mut count = 0;
        let files = with_distances(scene)
            .filter(|(distance, suite)| shares_process && distance.is_some() && suite.path != scene.test_file)
            .filter(|(_, suite)| scene.sources.workspace.file(&suite.path).is_some_and(|it| it.role == Role::Test))
            .sorted_by_key(|(distance, _)| *distance)
            .take_while_inclusive(|(_, suite)| {
                count += suite.examples.len();
                count < MAX_TESTS
            });
        Self { scene, files: files.map(|(_, suite)| suite.path.clone()).collect() }
    }

    pub fn run(&self, text: &str) -> Result<JointRun> {
        self.run_among(&self.files, text)
    }

    fn run_among(&self, files: &[Utf8PathBuf], text: &str) -> Result<JointRun> {
        if files.is_empty() {
            return Ok(JointRun::default());
        }
        self.scene.runner.run_among(files, &self.scene.test_file, text)
    }

    /// `run` is of the file of these tests, which passes alone.
    pub fn clash(&self, run: &JointRun, types: &Types, tests: &[Test]) -> Result<Option<Clash>> {
        let test_file = &self.scene.test_file;
        let failed = run.failures().filter(|(file, _)| *file == test_file).map(|(_, test)| test).collect_vec();
        if let Some(first) = failed.first() {
            let paths = render::file(self.scene, types, tests).paths;
            return Ok(Some(Clash {
                culprits: paths.iter().positions(|path| failed.iter().any(|test| is_at(&test.path, path))).collect(),
                reason: format!("after the other test files: {}", first.failure.clone().unwrap_or_default()),
            }));
        }
        let mut victims = run.failures().filter(|(file, _)| *file > test_file).collect_vec();
        // Most of these fail in the sandbox whatever comes first, which their own files suffice to show.
        for files in [&victims.iter().map(|(file, _)| (*file).clone()).dedup().collect_vec(), &self.files] {
            if !victims.is_empty() {
                let without = self.run_among(files, "")?;
                victims.retain(|(file, test)| without.status(file, &test.path) == Some(Status::Passed));
            }
        }
        let Some((file, victim)) = victims.first() else { return Ok(None) };
        let (mut harmless, mut harmful) = (0, tests.len() + 1);
        while harmless + 1 < harmful {
            let count = harmless.midpoint(harmful);
            let run = self.run(&render::file(self.scene, types, &tests[..count]).text)?;
            *(if run.status(file, &victim.path) == Some(Status::Failed) { &mut harmful } else { &mut harmless }) =
                count;
        }
        // A test that does not fail again is flaky by itself.
        Ok((harmless < tests.len()).then(|| Clash {
            culprits: vec![harmless],
            reason: format!("they leave state behind that fails {:?} in {file}", victim.path.join(" ")),
        }))
    }
}
