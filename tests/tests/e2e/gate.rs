//! A file that fails the gate is never written.

use precedent_tests::Changes;

use crate::generation::{generate, list, text};
use crate::stack::Stack;

on_each_stack!(a_file_that_fails_in_the_runner_is_not_written);

// Each set-up fails the tests that are named for `clamp`. The probe's test is not, so only the gate can see it.

const VITEST_SETUP: &[(&str, &str)] = &[
    ("vitest.config.ts", "export default { test: { setupFiles: ['./vitest.setup.ts'] } };\n"),
    (
        "vitest.setup.ts",
        "import { beforeEach, expect } from 'vitest';

beforeEach(() => {
  if (/clamp/i.test(expect.getState().currentTestName ?? '')) throw new Error('quarantined');
});
",
    ),
];

const PYTEST_SETUP: &[(&str, &str)] = &[(
    "conftest.py",
    "import pytest


@pytest.fixture(autouse=True)
def quarantine(request):
    if 'clamp' in request.node.nodeid.partition('::')[2].lower():
        raise RuntimeError('quarantined')
",
)];

fn a_file_that_fails_in_the_runner_is_not_written(stack: Stack) {
    let (project, source) = stack.project_with_clamp();
    let project = project.with_files(stack.pick(VITEST_SETUP, PYTEST_SETUP));
    let before = project.snapshot();
    let generation = generate(&project, &[&source], 1);

    assert_eq!(project.changes_since(&before), Changes::default());
    assert!(list(&generation.report["tests"]).is_empty(), "{}", generation.output);
    let skip = generation.skip_of(&source);
    assert!(skip["isFailure"] == true && text(&skip["reason"]).contains("quarantined"), "{skip}");
}

#[test]
fn one_failed_gate_fails_the_run_and_the_other_files_are_written() {
    let (project, source) = Stack::Pytest.project_with_clamp();
    let project =
        project.with_files(PYTEST_SETUP).with_files(&[("src/app/twice.py", "def twice(n: int):\n    return n * 2\n")]);
    let generation = generate(&project, &["src"], 1);
    assert!(generation.report["gateFailed"] == true && generation.skip_of(&source)["isFailure"] == true);
    generation.assert_catches(&project, "src/app/twice.py", &[("* 2", "* 3")]);
}
