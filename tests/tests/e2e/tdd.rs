//! Red, green and refactor, judged by the real runners.

use precedent_tests::{Changes, Output, Project};

use crate::generation::{list, text};

fn red(project: &Project, file: &str, behavior: &str, examples: &[&str]) -> Output {
    let examples = examples.iter().flat_map(|example| ["--example", example]);
    project.precedent(
        &["generate-tdd", "red", file, "--json", "--behavior", behavior]
            .into_iter()
            .chain(examples)
            .collect::<Vec<_>>(),
    )
}

fn phase(project: &Project, args: &[&str]) -> Output {
    project.precedent(&[&["generate-tdd", "--json"], args].concat())
}

const AREA: [&str; 3] = ["area(2, 3) == 6", "area(4, 5) == 20", "area(1, 7) == 7"];

#[test]
fn a_new_typescript_function_goes_red_then_green_and_grows_a_guard() {
    let project = Project::vitest(&[("src/other.ts", "export const other = 1;\n")]);
    let report = red(&project, "src/area.ts", "multiplies width by height", &AREA).assert_code(0).json();
    let test_file = text(&report["testFile"]);
    assert!(project.run_tests(&[test_file]).assert_code(1).stderr.contains("AssertionError"));
    phase(&project, &["green", "src/area.ts", "--events", "events.jsonl"]).assert_code(0);
    let code = "export function area(width: number, height: number): number {\n  return width * height;\n}\n";
    assert_eq!(project.read("src/area.ts"), code);
    assert!(
        project.read("events.jsonl").contains(r#"{"event":"TddPhaseCompleted","phase":"green","implementationCode""#)
    );

    let refusals =
        ["area(-1, 3) throws RangeError('no (such) width')", "area(-4, 9) throws RangeError('no (such) width')"];
    red(&project, "src/area.ts", "refuses a negative width", &refusals).assert_code(0);
    phase(&project, &["green", "src/area.ts"]).assert_code(0);
    assert!(
        project.read("src/area.ts").contains("if (width < 0) {\n    throw new RangeError("),
        "{}",
        project.read("src/area.ts")
    );
    assert_eq!(project.read(test_file).matches("describe(").count(), 1, "{}", project.read(test_file));
    project.run_tests(&[test_file]).assert_code(0);
}

#[test]
fn jest_and_mocha_prove_red_and_pass_green() {
    for runner in ["jest", "mocha"] {
        let project = Project::commonjs(runner).with_files(&[("src/a.js", "exports.a = () => 1;\n")]);
        let examples = ["evens([1, 2, 4]) == [2, 4]", "evens([7, 10]) == [10]"];
        let report = red(&project, "src/a.js", "keeps the even numbers", &examples).assert_code(0).json();
        phase(&project, &["green", "src/a.js"]).assert_code(0);
        project.run_tests(&[text(&report["testFile"])]).assert_code(0);
    }
}

#[test]
fn green_writes_no_table_unless_asked_and_never_over_a_persons_body() {
    let project = Project::pytest(&[("src/codes.py", "\u{feff}\"\"\"Codes.\"\"\"\r\n")]);
    let examples = ["code(1) == 'xq'", "code(2) == 'mm'", "code(3) == 'a$b'"];
    let test_file =
        red(&project, "src/codes.py", "looks a code up", &examples).assert_code(0).json()["testFile"].clone();
    let before = project.snapshot();
    phase(&project, &["green", "src/codes.py"]).assert_code(1).assert_stderr("--fake-it");
    assert_eq!(project.changes_since(&before), Changes::default());

    phase(&project, &["green", "src/codes.py", "--fake-it"]).assert_code(0);
    let code = project.read("src/codes.py");
    assert!(
        code.starts_with('\u{feff}') && code.contains("# Fake it") && !code.replace("\r\n", "").contains('\n'),
        "{code}"
    );
    project.run_tests(&[text(&test_file)]).assert_code(0);
    red(&project, "src/codes.py", "knows one", &examples[..1]).assert_code(1).assert_stderr("already does this");
    red(&project, "src/codes.py", "knows four", &["code(4) == 'd'"])
        .assert_code(1)
        .assert_stderr("not on an assertion");
    red(&project, "src/codes.py", "is odd", &["code(x) == 1"]).assert_code(2).assert_stderr("literal values");

    project.write("src/codes.py", "def code(n):\n    return 'mine'\n");
    let before = project.snapshot();
    phase(&project, &["green", "src/codes.py", "--fake-it"]).assert_code(1).assert_stderr("a person wrote");
    assert_eq!(project.changes_since(&before), Changes::default());
}

#[test]
fn refactor_finds_a_change_that_the_tests_miss() {
    let source =
        "def fee(n: int) -> int:\n    if n > 50:\n        return abs((n * 3) - 7) + 1\n    return abs((n * 3) - 7)\n";
    let test = "from fee import fee\n\n\ndef test_fee():\n    assert fee(1) == 4\n    assert fee(100) == 294\n";
    let project = Project::pytest(&[("src/fee.py", source), ("tests/test_fee.py", test)]);
    phase(&project, &["refactor", "src/fee.py"]).assert_code(2).assert_stderr("no last green");
    phase(&project, &["green", "src/fee.py"]).assert_code(0);

    project.write("src/fee.py", source.replace("n > 50", "n >= 50"));
    let report = phase(&project, &["refactor", "src/fee.py"]).assert_code(1).json();
    assert!(
        report["differences"][0]["call"] == "fee(50)" && report["differences"][0]["after"] == "returns 144",
        "{report}"
    );
    let lines_of = |kind: &str| {
        list(&report["suggestions"]).iter().find(|it| it["kind"] == kind).map(|it| it["lines"].to_string())
    };
    assert_eq!((lines_of("duplication"), lines_of("survivor")), (Some("[3,4]".into()), Some("[2]".into())));

    project.write("src/fee.py", "def fee(n: int) -> int:\n    return abs((n * 3) - 7) + (1 if n > 50 else 0)\n");
    assert!(phase(&project, &["refactor", "src/fee.py"]).assert_code(0).json()["compared"].as_u64() > Some(100));
}
