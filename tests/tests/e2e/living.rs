//! Reruns: on a module that has tests, and on one that has changed since it got ours.

use precedent_tests::{Changes, Project};
use serde_json::Value;

use crate::generation::{assert_green, generate, list, text};
use crate::stack::{CLAMP_FAULT, Stack};

on_each_stack!(
    a_rerun_adds_only_what_the_modules_own_tests_miss,
    appended_tests_keep_the_teams_bytes_and_only_they_are_updated
);

const TEAMS_VITEST: &str = "import { expect, it } from 'vitest';
import { clamp } from './limits';

it('clamps', () => {
  expect([clamp(3), clamp(10), clamp(11)]).toEqual([3, 10, 10]);
});
";
const TEAMS_PYTEST: &str = "from app.limits import clamp


def test_clamps():
    assert [clamp(3), clamp(10), clamp(11)] == [3, 10, 10]
";

/// `clamp` has the team's tests, and `fee` has none.
fn half_tested(stack: Stack) -> (Project, String, &'static str) {
    let (project, source) = stack.project_with_clamp();
    let fee = stack.pick(
        "\nexport function fee(cents: number): number {\n  return cents >= 5000 ? 0 : 495;\n}\n",
        "\n\ndef fee(cents: int) -> int:\n    return 0 if cents >= 5000 else 495\n",
    );
    project.write(&source, format!("{}{fee}", stack.clamp()));
    let teams = stack.pick("src/limits.test.ts", "tests/test_limits.py");
    project.write(teams, stack.pick(TEAMS_VITEST, TEAMS_PYTEST));
    (project, source, teams)
}

fn a_rerun_adds_only_what_the_modules_own_tests_miss(stack: Stack) {
    let (project, source, teams) = half_tested(stack);
    let first = generate(&project, &[&source], 0);
    assert_eq!(first.file_for(&source), stack.pick("src/limits-more.test.ts", "tests/test_limits_more.py"));
    assert!(!first.code_for(&source).contains("clamp"), "{}", first.code_for(&source));
    assert_eq!(first.test_for(&source)["ownTests"][0], teams);
    first.assert_catches(&project, &source, &[(">= 5000", "> 5000")]);

    // As in a fresh clone.
    project.remove(".precedent");
    let second = generate(&project, &[&source], 0);
    assert!(list(&second.report["tests"]).is_empty(), "{}", second.output);
    assert_eq!(second.report["unchanged"][0]["qualityGateResult"], first.test_for(&source)["qualityGateResult"]);
}

#[test]
fn a_second_run_writes_nothing_even_under_a_cap_and_a_deleted_test_comes_back() {
    let (project, source) = Stack::Pytest.project_with_clamp();
    let capped = ["generate-tests", &source, "--max-tests-per-function", "1"];
    project.precedent(&capped).assert_code(0);
    let before = project.snapshot();
    let second = project.precedent(&capped);
    assert!(second.assert_code(0).stdout.ends_with("Nothing to add.\n"), "{second}");
    assert_eq!(project.changes_since(&before), Changes::default());

    let ours = project.read("tests/test_limits.py");
    project.write(
        "tests/test_limits.py",
        format!("{}def test_nothing():\n    pass\n", &ours[..ours.find("def test").unwrap()]),
    );
    assert_eq!(generate(&project, &capped[1..], 0).file_for(&source), "tests/test_limits_more.py");
}

#[test]
fn another_modules_tests_do_not_count() {
    let (project, source) = Stack::Pytest.project_with_clamp();
    project.write("src/app/stock.py", "from app.limits import clamp\n");
    project.write("tests/test_stock.py", TEAMS_PYTEST.replace("app.limits", "app.stock"));
    generate(&project, &[&source], 0).assert_catches(&project, &source, &[CLAMP_FAULT]);
}

#[test]
fn a_file_that_tests_only_the_module_counts_whatever_its_name() {
    let (project, source, teams) = half_tested(Stack::Pytest);
    project.remove(teams);
    project.write(
        "tests/test_rules.py",
        "from app.limits import clamp\n\n\ndef test_caps():\n    assert clamp(11) == 10\n",
    );
    assert_eq!(generate(&project, &[&source, "--dry-run"], 0).test_for(&source)["ownTests"][0], "tests/test_rules.py");
}

/// Runs `generate-tests --json`, and checks its exit code and that it changed only these files.
#[track_caller]
fn rerun(project: &Project, args: &[&str], code: i32, modified: &[&str]) -> Value {
    let before = project.snapshot();
    let output = project.precedent(&[&["generate-tests", "--json"], args].concat());
    let report = output.assert_code(code).json();
    let modified = modified.iter().map(|path| path.to_string()).collect();
    assert_eq!(project.changes_since(&before), Changes { modified, ..Changes::default() }, "{output}");
    report
}

fn moves(regressions: &Value) -> Vec<String> {
    list(regressions).iter().map(|it| format!("{} → {}", text(&it["old"]), text(&it["new"]))).collect()
}

fn appended_tests_keep_the_teams_bytes_and_only_they_are_updated(stack: Stack) {
    let (project, source, teams) = half_tested(stack);
    let saved = format!("\u{feff}{}", project.read(teams).trim_end().replace('\n', "\r\n"));
    project.write(teams, &saved);
    rerun(&project, &[&source, "--append"], 0, &[teams]);
    let appended = project.read(teams);
    assert!(
        appended.replacen("clamp, fee", "clamp", 1).replacen("describe, ", "", 1).starts_with(&saved),
        "{appended}"
    );
    assert!(!appended.replace("\r\n", "").contains('\n'), "{appended}");
    assert_green(&project, &[teams]);

    // The team's test now fails too, which is its own business.
    project.write(&source, project.read(&source).replace("495", "595").replace(CLAMP_FAULT.0, CLAMP_FAULT.1));
    let report = rerun(&project, &[&source, "--update"], 0, &[teams]);
    assert!(moves(&report["updates"][0]["changes"]).iter().all(|change| change == "495 → 595"), "{report:#}");
    assert!(project.read(teams).contains("595") && project.read(teams).replace("595", "495") == appended);
}

const QUOTE_JS: &str = "function quote(cents) {
  if (cents < 0) throw new RangeError('no refunds');
  return { fee: cents >= 5000 ? 0 : 495, tags: ['post'] };
}
const coupon = (code) => null;
const later = async (cents) => quote(cents).fee;
module.exports = { coupon, later, quote };
";
const QUOTE_PY: &str = "def quote(cents):
    if cents < 0:
        raise ValueError('no refunds')
    return {'fee': 0 if cents >= 5000 else 495, 'tags': ['post']}


def coupon(code):
    return None
";
/// What changes in the source.
const NEWS: [(&str, &str); 4] =
    [("495", "595"), ("no refunds", "below zero"), ("=> null", "=> [7]"), ("return None", "return [7]")];

// A person has been at work on each. `«old|new»` is what an update must change, and nothing else.

const JEST: &str = r#"// Generated by Precedent from what quote.js does today.
const { coupon, later, quote } = require('./quote');
const TAGS = ['post'];

test("quotes", async () => {
    expect(quote(1)).toEqual({
        tags: TAGS, // 495 was agreed with sales
        fee: «495|595»,
    })
    await expect(later(1)).resolves.toBe(«495|595»)
    expect(() => quote(-1)).toThrow("«no refunds|below zero»")
    expect(coupon('a')).«toBeNull()|toEqual([7])»
})
test.skip('waits', () => { expect(quote(1).fee).toBe(495) })
test.each([[5000, 0], [495, «495|595»]])('charges for %i', (cents, expected) => {
    expect(quote(cents).fee).toBe(expected)
})
"#;
const MOCHA: &str = "// Generated by Precedent from what quote.js does today.
const assert = require('node:assert');
const { expect } = require('chai');
const { coupon, later, quote } = require('./quote');

it('quotes', async () => {
  const expected = { fee: «495|595», tags: ['post'] };
  expect(quote(1)).to.deep.equal(expected);
  expect(() => quote(-1)).to.throw(RangeError, '«no refunds|below zero»');
  assert.«strictEqual|deepStrictEqual»(coupon('a'), «null|[7]»);
  assert.ok(Math.abs(quote(1).fee - «495|595») < 0.005);
  await assert.rejects(later(-1), (error) => error.message.includes('«no refunds|below zero»'));
});
for (const { cents, fee } of [{ cents: 495, fee: «495|595» }, { cents: 5000, fee: 0 }]) {
  it(`charges for ${cents}`, () => {
    assert.strictEqual(quote(cents).fee, fee);
  });
}
";
const PYTEST: &str = r#"# Generated by Precedent from what quote.py does today.
import pytest

from app.quote import coupon, quote


def test_quotes():
    assert quote(1) == {
        "fee": «495|595»,  # 495 was agreed with sales
        "tags": ["post"],
    }
    with pytest.raises(ValueError, match='«no refunds|below zero»'):
        quote(-1)
    assert coupon("a") «is None|== [7]»


@pytest.mark.parametrize("cents, expected", [(5000, 0), pytest.param(495, «495|595», id="small")])
def test_charges(cents, expected):
    assert quote(cents)["fee"] == pytest.approx(expected)
"#;

fn side(text: &str, index: usize) -> String {
    let pick =
        |(at, piece): (usize, &str)| if at % 2 == 0 { piece } else { piece.split('|').nth(index).unwrap() }.to_owned();
    text.split(['«', '»']).enumerate().map(pick).collect()
}

fn check_update(project: &Project, (source, code): (&str, &str), (file, tests): (&str, &str)) {
    project.write(source, NEWS.iter().fold(code.to_owned(), |code, (old, new)| code.replace(old, new)));
    project.write(file, side(tests, 0));
    let moves = moves(&rerun(project, &[source], 1, &[])["regressions"]);
    assert!(moves.contains(&"495 → 595".into()) && moves.iter().any(|it| it.ends_with("→ [7]")), "{moves:?}");

    let report = rerun(project, &[source, "--update"], 0, &[file]);
    assert_eq!(project.read(file), side(tests, 1));
    assert!(text(&report["updates"][0]["diff"]).lines().any(|line| line.starts_with('+') && line.contains("595")));
}

#[test]
fn jest_values_that_moved_are_reported_and_updated() {
    check_update(&Project::commonjs("jest"), ("src/quote.js", QUOTE_JS), ("src/quote.test.js", JEST));
}

#[test]
fn mocha_values_that_moved_are_reported_and_updated() {
    let tests = MOCHA.replace("./quote", "../src/quote");
    check_update(&Project::commonjs("mocha"), ("src/quote.js", QUOTE_JS), ("test/quote.test.js", &tests));
}

#[test]
fn pytest_values_that_moved_are_reported_and_updated() {
    check_update(&Stack::Pytest.project(), ("src/app/quote.py", QUOTE_PY), ("tests/test_quote.py", PYTEST));
}

#[test]
fn what_no_value_mends_is_left_to_a_person() {
    let (project, source) = (Stack::Pytest.project(), "src/app/quote.py");
    project.write("tests/test_quote.py", side(PYTEST, 0));
    project.write(source, QUOTE_PY.replace("495", "595").replace("return None", "raise KeyError(code)"));
    let report = rerun(&project, &[source, "--update"], 1, &[]);
    let stuck: Vec<_> = list(&report["regressions"]).iter().filter(|it| it["updatable"] == false).collect();
    assert!(matches!(stuck[..], [only] if only["message"] == "KeyError: 'a'" && only["line"] == 14), "{report:#}");

    project.write(source, QUOTE_PY.replace("coupon", "voucher"));
    assert!(text(&rerun(&project, &[source], 1, &[])["regressions"][0]["message"]).contains("ImportError"));

    // A value that differs between machines does not pass the gate.
    project.write(source, format!("import os\n{}", QUOTE_PY.replace("None", "os.environ['TZ']")));
    assert_eq!(rerun(&project, &[source, "--update"], 1, &[])["gateFailed"], true);
}
