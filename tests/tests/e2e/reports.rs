//! The files of `--report`, `doctor`, and the shell completions.

use precedent_tests::{Changes, Project, toolchain};
use serde_json::Value;

use crate::generation::{list, text};
use crate::stack::Stack;

/// The team tests the first branch, and no test can take the last.
const SOURCE: &str = r#"def tag(count: int) -> str:
    if count > 10:
        return "é</td><script>alert(1)</script>"
    if count != count:
        return "never"
    return "few"
"#;
const TEAMS: &str = "from app.tags import tag\n\n\ndef test_many():\n    assert tag(11).startswith('é')\n";
const VALIDATE: &str =
    "import json, sys, jsonschema; jsonschema.validate(*(json.load(open(path)) for path in sys.argv[1:]))";

#[test]
fn the_page_lcov_and_the_mutants_agree_with_the_run() {
    let project = Stack::Pytest.project().with_files(&[("src/app/tags.py", SOURCE), ("tests/test_tags.py", TEAMS)]);
    let args =
        "generate-tests src/app/tags.py --dry-run --json --report out/a.html --report out/a.info --report out/a.json";
    let args: Vec<_> = args.split(' ').collect();
    let gate = project.precedent(&args).assert_code(0).json()["tests"][0]["qualityGateResult"].take();

    let page = project.read("out/a.html");
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script"), "{page}");
    let rows = [(3, "before"), (4, "partial"), (5, "missed"), (6, "new")];
    assert!(
        rows.iter().all(|(line, class)| page.contains(&format!(r#"<tr class="{class}"><th>{line}</th>"#))),
        "{page}"
    );
    assert!(page.contains("<td>25%</td><td>75%</td>"), "{page}");
    assert_eq!(page.matches(r#"class="survivor""#).count(), list(&gate["survivors"]).len());

    let lcov = project.read("out/a.info");
    assert!(
        ["SF:src/app/tags.py\n", "BRF:4\nBRH:3\n", "DA:5,0\nDA:6,1\n"].iter().all(|it| lcov.contains(it)),
        "{lcov}"
    );

    let schema = toolchain::installed("node_modules")
        .join("mutation-testing-report-schema/dist/src/mutation-testing-report-schema.json");
    let python = toolchain::installed("clients/.venv").join("bin/python");
    project.run(&[python.as_str(), "-c", VALIDATE, "out/a.json", schema.as_str()]).assert_code(0);
    let document: Value = serde_json::from_str(&project.read("out/a.json")).unwrap();
    let mutants = list(&document["files"]["src/app/tags.py"]["mutants"]);
    assert_eq!(gate["mutants"]["hit"], mutants.iter().filter(|it| it["status"] == "Killed").count());
    let ends_line = |it: &Value| it["location"]["end"] == serde_json::json!({ "line": 3, "column": 49 });
    assert!(gate["mutants"]["total"] == mutants.len() && mutants.iter().any(ends_line), "{document:#}");

    // Its own reports may be replaced.
    project.precedent(&args).assert_code(0);
}

#[test]
#[ignore = "needs Chromium: `make test-browser`"]
fn a_browser_shows_the_page_alone_and_at_any_width() {
    let project = Stack::Pytest.project().with_files(&[("src/app/tags.py", SOURCE), ("tests/test_tags.py", TEAMS)]);
    project.precedent(&["generate-tests", "src/app/tags.py", "--report", "a.html"]).assert_code(0);
    let browser = toolchain::tests_folder().join("toolchain/clients/browser.mjs");
    let views = project.run(&["/usr/bin/env", "node", browser.as_str(), "a.html", env!("CARGO_TARGET_TMPDIR")]);
    let views = views.assert_code(0).json();
    assert_eq!(list(&views).len(), 2);
    for view in list(&views) {
        assert!(view["events"] == serde_json::json!(["document"]) && view["overflow"] == 0, "{view:#}");
        let shown = ["é</td><script>alert(1)</script>", "assert tag(10)", "Patterns by package"];
        assert!(shown.iter().all(|part| text(&view["text"]).contains(part)), "{view:#}");
    }
}

#[test]
fn a_report_replaces_no_other_file() {
    let (project, source) = Stack::Vitest.project_with_clamp();
    let before = project.snapshot();
    for (file, reason) in [("package.json", "is no report"), ("report.pdf", "no known extension")] {
        project.precedent(&["generate-tests", &source, "--report", file]).assert_code(2).assert_stderr(reason);
    }
    assert_eq!(project.changes_since(&before), Changes::default());
}

#[test]
fn doctor_shows_each_packages_runner_or_what_it_lacks() {
    let project = Project::example();
    let report = project.precedent(&["doctor", "--json"]).assert_code(0).json();
    let runners: Vec<_> = list(&report["packages"]).iter().map(|it| text(&it["setup"]["ready"]["runner"])).collect();
    assert_eq!(runners, ["vitest", "pytest"]);
    assert!(report["sandbox"]["ready"].is_string() && !project.path(".precedent").exists(), "{report:#}");

    project.remove("node_modules");
    let summary = project.precedent(&["doctor"]);
    let lines = ["npm ", "pytest 9.", "packages/warehouse/pyproject.toml"];
    assert!(lines.iter().all(|line| summary.assert_code(3).stdout.contains(line)), "{summary}");
}

#[test]
fn bash_completes_a_command() {
    let script = r#"source <("$0" completions bash); COMP_WORDS=(precedent generate-t); COMP_CWORD=1
        _precedent precedent generate-t precedent; echo "${COMPREPLY[@]}""#;
    let run = Project::new(&[]).run(&["/bin/bash", "-c", script, toolchain::precedent().as_str()]);
    assert_eq!(run.stdout, "generate-tests generate-tdd\n", "{run}");
}
