//! `--stubs` names what could not be tested, and is no test.

use precedent_tests::Changes;

use crate::generation::{generate, list, text};
use crate::stack::Stack;

on_each_stack!(placeholders_come_on_request_and_only_once);

fn placeholders_come_on_request_and_only_once(stack: Stack) {
    let (project, source) = stack.project_with_clamp();
    let untestable = stack.pick(
        "\nexport function leave(): void {\n  process.exit(3);\n}\n",
        "\n\ndef leave() -> None:\n    __import__('os')._exit(3)\n",
    );
    project.write(&source, project.read(&source) + untestable);
    let plain = generate(&project, &[&source], 0);
    assert!(list(&plain.report["stubs"]).is_empty());

    let before = project.snapshot();
    let report = project.precedent(&["generate-tests", "--json", "--stubs", &source]).assert_code(0).json();
    let (stubs, file) = (&report["stubs"][0], text(&report["stubs"][0]["testFile"]));
    assert_eq!(project.changes_since(&before), Changes::adding([file]));
    let [placeholder] = list(&stubs["placeholders"]) else { panic!("{report:#}") };
    assert!(
        placeholder["subject"] == "leave" && project.read(file).contains(text(&placeholder["reason"])),
        "{stubs:#}"
    );
    assert!(list(&report["tests"]).is_empty() && report["coverage"] == plain.report["coverage"], "{report:#}");
    assert!(project.run_tests(&[file]).assert_code(0).stdout.contains(stack.pick("1 todo", "1 skipped")));

    assert!(list(&generate(&project, &[&source, "--stubs"], 0).report["stubs"]).is_empty());
}

#[test]
fn placeholders_alone_do_not_pass_for_tests() {
    let source = "require('no-such-\"package\"');\nexports.double = (part) => part * 2;\n";
    for runner in ["jest", "mocha"] {
        let project = precedent_tests::Project::commonjs(runner).with_files(&[("src/a.js", source)]);
        let report = project.precedent(&["generate-tests", "--json", "--stubs"]).assert_code(1).json();
        assert_eq!(report["stubs"][0]["placeholders"][0]["subject"], "double", "{report:#}");
        project.run_tests(&[text(&report["stubs"][0]["testFile"])]).assert_code(0);
    }
}
