//! A file that fails the gate is never written.

use precedent_tests::{Changes, Project};

use crate::generation::{assert_green, generate, list, text};
use crate::stack::Stack;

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

#[test]
fn a_file_that_fails_in_the_runner_is_not_written() {
    let (project, source) = Stack::Vitest.project_with_clamp();
    let project = project.with_files(VITEST_SETUP);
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
    assert!(text(&generation.skip_of(&source)["reason"]).contains("quarantined"));
    generation.assert_catches(&project, "src/app/twice.py", &[("* 2", "* 3")]);
}

// The first neighbour changes the currency for good, and the last expects that nothing was ever noted.

const PYTEST_NEIGHBOURS: &[(&str, &str)] = &[
    ("src/app/state.py", "CURRENCY = 'USD'\nNOTES = []\n"),
    (
        "src/app/price.py",
        "from app import state

def label(cents: int) -> str:
    return f'{cents} {state.CURRENCY}'

def note(cents: int) -> int:
    state.NOTES.append(cents)
    return cents + 1

def twice(cents: int) -> int:
    return cents * 2
",
    ),
    (
        "tests/test_a.py",
        "from app import price, state\n\ndef test_euro():\n    state.CURRENCY = 'EUR'\n    assert price\n",
    ),
    ("tests/test_z.py", "from app import price, state\n\ndef test_quiet():\n    assert price and state.NOTES == []\n"),
];

const MOCHA_NEIGHBOURS: &[(&str, &str)] = &[
    ("src/state.js", "module.exports = { currency: 'USD', notes: [] };\n"),
    (
        "src/price.js",
        "const state = require('./state');
exports.label = (cents) => `${cents} ${state.currency}`;
exports.note = (cents) => {
  state.notes.push(cents);
  return cents + 1;
};
exports.twice = (cents) => cents * 2;
",
    ),
    ("test/a.js", "require('../src/price');\nit('euro', () => {\n  require('../src/state').currency = 'EUR';\n});\n"),
    (
        "test/z.js",
        "require('../src/price');\nit('quiet', () => {\n  require('assert').deepEqual(require('../src/state').notes, []);\n});\n",
    ),
];

#[test]
fn a_test_that_clashes_with_another_file_in_the_same_process_is_left_out() {
    let pytest = (Stack::Pytest.project(), PYTEST_NEIGHBOURS);
    for (project, files) in [pytest, (Project::commonjs("mocha"), MOCHA_NEIGHBOURS)] {
        let project = project.with_files(files);
        let [_, (source, _), (first, _), (last, _)] = files else { unreachable!() };
        let generation = generate(&project, &[source], 0);
        generation.assert_catches(&project, source, &[("* 2", "* 3")]);
        assert_green(&project, &[first, generation.file_for(source), last]);
    }
}
