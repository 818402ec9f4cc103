//! `--lines`, `--coverage`, `--since` and `--pattern` narrow a run.

use precedent_tests::{Changes, Project};

use crate::generation::{generate, list, text};
use crate::stack::Stack;

const SOURCE: &str = "src/app/fees.py";
const FEES: &str = "def postage(cents: int) -> int:
    if cents >= 5000:
        return 0
    return 495


def tax(cents: int) -> int:
    # A fifth, rounded down.
    return cents // 5
";

fn project() -> Project {
    Stack::Pytest.project().with_files(&[(SOURCE, FEES)])
}

/// Which of the functions the run would write tests for.
#[track_caller]
fn tested(project: &Project, args: &[&str]) -> Vec<&'static str> {
    let generation = generate(project, &[args, &["--dry-run"]].concat(), 0);
    let code: String = list(&generation.report["tests"]).iter().map(|test| text(&test["testCode"])).collect();
    ["postage", "tax", "clamp"].into_iter().filter(|name| code.contains(&format!("{name}("))).collect()
}

#[test]
fn lines_are_all_that_the_tests_and_the_figures_answer_for() {
    let project = project();
    assert!(tested(&project, &[SOURCE, "--lines", "5-6,8"]).is_empty());
    let generation = generate(&project, &[SOURCE, "--lines", "3", "--coverage-target", "100"], 0);
    assert_eq!(list(&generation.test_for(SOURCE)["cases"]).len(), 1, "{}", generation.code_for(SOURCE));
    generation.assert_catches(&project, SOURCE, &[("return 0", "return 1")]);
}

#[test]
fn a_report_from_another_machine_shows_what_to_cover() {
    let report = "SF:C:\\ci\\shop\\src\\app\\fees.py\r\nDA:2,4\r\nDA:3,1\r\nDA:4,3\r\nDA:9,0\r\nend_of_record\r\n";
    let project = project().with_files(&[("out/lcov.info", report), ("src/app/limits.py", Stack::Pytest.clamp())]);
    assert_eq!(tested(&project, &["--coverage", "out/lcov.info"]), ["tax"]);
}

#[test]
fn changes_count_whether_committed_or_not_and_a_move_does_not() {
    let project = project();
    let commit = || {
        project.git(&["add", "--all"]);
        project.git(&["-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "--no-gpg-sign", "-m", "."]);
    };
    commit();
    project.git(&["mv", SOURCE, "src/app/charges.py"]);
    project.write("src/app/charges.py", FEES.replace("down", "to zero"));
    assert!(tested(&project, &["--since", "HEAD"]).is_empty());

    project.write("src/app/charges.py", FEES.replace("// 5", "// 4"));
    commit();
    project.write("src/app/limits.py", Stack::Pytest.clamp());
    assert_eq!(tested(&project, &["--since", "HEAD~1"]), ["tax", "clamp"]);
}

#[test]
fn every_test_follows_the_pattern_that_was_named() {
    let project = Project::example();
    let patterns = project.precedent(&["patterns", "list", "--json"]).json();
    let is_wanted = |it: &&serde_json::Value| it["structure"] == "assert $subject(<text>, <number>) == <observed>";
    let id = text(&list(&patterns["patterns"]).iter().find(is_wanted).unwrap()["id"]);
    let source = "packages/warehouse/src/warehouse/reorder.py";
    let generation = generate(&project, &[source, "--pattern", &id[..6], "--lines", "19-23"], 0);
    assert!(list(&generation.test_for(source)["cases"]).iter().all(|case| case["origin"] == id));
    project.precedent(&["generate-tests", "packages/storefront", "--pattern", id]).assert_code(2);
}

#[test]
fn a_bad_aim_is_refused_with_its_cause() {
    let project =
        project().with_files(&[("summary.json", r#"{"total": {}}"#), ("other.info", "SF:lib/x.py\nDA:1,0\n")]);
    let before = project.snapshot();
    for (args, cause) in [
        ([SOURCE, "--lines", "7-2"], "from 1 to 9"),
        ([SOURCE, "--lines", "40"], "from 1 to 9"),
        ([SOURCE, "--lines", "x"], "a range such as"),
        (["src", "--lines", "1"], "needs one source file"),
        (["src", "--coverage", "lcov.info"], "does not exist"),
        (["src", "--coverage", "summary.json"], "holds no coverage of single lines"),
        (["src", "--coverage", "other.info"], "names none of the source files"),
        (["src", "--since", "nowhere"], "git knows no commit"),
        (["src", "--pattern", "zz"], "no pattern's id"),
        (["src", "--update", "--append"], "cannot be used with"),
    ] {
        project.precedent(&[&["generate-tests"], &args[..]].concat()).assert_code(2).assert_stderr(cause);
    }
    assert_eq!(project.changes_since(&before), Changes::default());
}
