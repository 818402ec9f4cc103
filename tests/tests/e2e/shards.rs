//! Many modules: their order, going on after an interruption, and `--shard`.

use precedent_tests::Project;
use serde_json::Value;

use crate::generation::list;
use crate::stack::Stack;

const PARTS: [&str; 4] = ["1/4", "2/4", "3/4", "4/4"];

#[test]
fn four_shards_merged_give_the_pack_of_one_run() {
    let whole = Project::new(&[]).with_folder("example");
    let files = whole.precedent(&["learn-patterns", "--json"]).json()["files"].as_u64().unwrap();
    let mut mined = 0;
    for (at, part) in PARTS.into_iter().enumerate() {
        let machine = Project::new(&[]).with_folder("example");
        let learned = machine.precedent(&["learn-patterns", "--shard", part, "--json"]).assert_code(0).json();
        mined += learned["filesMined"].as_u64().unwrap();
        machine.precedent(&["pack", "export", "part.json", "--shard", part]).assert_code(0);
        whole.write(&format!("{at}.json"), machine.read("part.json"));
    }

    assert_eq!(mined, files);
    for least in ["1", "2"] {
        let merge = ["pack", "merge", "3.json", "1.json", "0.json", "2.json", "1.json", "-o", "merged.json"];
        whole.precedent(&[&merge[..], &["--min-examples", least]].concat()).assert_code(0);
        whole.precedent(&["pack", "export", "whole.json", "--min-examples", least]).assert_code(0);
        assert_eq!(whole.read("merged.json"), whole.read("whole.json"));
    }
}

/// Two modules of one name, of which the second is the more complex.
fn two_modules() -> Project {
    let files = [
        ("src/app/a/rules.py", "def double(n: int) -> int:\n    return n * 2\n"),
        ("src/app/b/rules.py", Stack::Pytest.clamp()),
    ];
    Stack::Pytest
        .project()
        .with_files(&files)
        .with_files(&[("src/app/a/__init__.py", ""), ("src/app/b/__init__.py", "")])
}

fn written(report: &Value) -> Vec<(String, String)> {
    list(&report["tests"]).iter().map(|test| (test["testFile"].to_string(), test["testCode"].to_string())).collect()
}

#[test]
fn shards_write_the_files_of_one_run_and_a_rerun_begins_with_what_is_left() {
    let mut project = two_modules();
    project.set_env("RAYON_NUM_THREADS", "1");
    let whole = project.precedent(&["generate-tests", "--json", "--dry-run"]);
    whole.assert_code(0).assert_stderr("[1/2] src/app/b/rules.py: tests/");

    let mut parts = Vec::new();
    for part in ["1/2", "2/2"] {
        parts.extend(written(&project.precedent(&["generate-tests", "--json", "--shard", part]).assert_code(0).json()));
    }

    let mut expected = written(&whole.json());
    parts.sort();
    expected.sort();
    assert_eq!(parts, expected);
    project.remove(whole.json()["tests"][0]["testFile"].as_str().unwrap());
    let rerun = project.precedent(&["generate-tests"]);
    rerun.assert_stderr("[1/2] src/app/a/rules.py: tests/").assert_stderr("[2/2] src/app/b/rules.py: no new tests");
}
