//! `precedent.toml`, and the flags that override it.

use crate::generation::{generate, list, number};
use crate::stack::Stack;

/// One test cannot take all these branches, and none can reach the last but one.
const GRADE: &str = "def grade(score: int) -> str:
    if score < 0:
        raise ValueError('negative')
    if score > 100:
        raise OverflowError('too high')
    if score >= 50:
        return 'pass'
    if score > 75:
        return 'merit'
    return 'fail'
";

/// A table of rows counts once.
fn count_tests(code: &str) -> usize {
    code.matches("def test").count()
}

#[test]
fn the_cap_is_hard_and_a_missed_target_fails() {
    let source = Stack::Pytest.source("grades");
    let project = Stack::Pytest.project().with_files(&[(&source, GRADE)]);

    let missed = generate(&project, &[&source, "--dry-run", "--coverage-target", "100"], 1);
    assert!((50.0..100.0).contains(&number(&missed.report["coverage"])), "{}", missed.output);
    assert!(count_tests(missed.code_for(&source)) > 2, "{}", missed.code_for(&source));

    project.write("precedent.toml", "max-tests-per-function = 1\ncoverage-target = 95\n");
    let configured = generate(&project, &[&source, "--dry-run"], 1);
    assert_eq!(count_tests(configured.code_for(&source)), 1, "{}", configured.code_for(&source));
    assert_eq!(configured.test_for(&source)["qualityGateResult"]["coverageTarget"], 95.0);

    let flags = "--max-tests-per-function 2 --coverage-target 10 --no-edge-cases --no-boundary-tests";
    let args: Vec<_> = flags.split(' ').chain([source.as_str()]).collect();
    let overridden = generate(&project, &args, 0);
    assert_eq!(count_tests(overridden.code_for(&source)), 2, "{}", overridden.code_for(&source));
    for case in list(&overridden.test_for(&source)["cases"]) {
        assert!(case["type"] != "edge-case" && case["type"] != "boundary", "{case}");
    }
    overridden.assert_catches(&project, &source, &[]);
}
