//! Results, signatures and files of the shapes that trip up generators.

use crate::generation::{assert_green, generate, list, text};
use crate::stack::Stack;

on_each_stack!(
    odd_results_get_right_and_short_assertions,
    every_kind_of_signature_is_called,
    files_with_nothing_to_test_are_skipped,
    encoding_and_path_do_not_change_the_tests,
);

fn odd_results_get_right_and_short_assertions(stack: Stack) {
    let (project, source) = (stack.fixture(&["sources"]), stack.source("results"));
    let generation = generate(&project, &[&source], 0);
    let code = generation.code_for(&source);
    assert!(code.len() < 6_000, "a huge result is spelled out:\n{code}");

    let faults: &[_] = stack.pick(
        &[
            ("Number.NaN", "0"),
            ("return -0", "return 0"),
            ("2n ** 64n", "2n ** 64n + 1n"),
            ("0.1 + 0.2", "0.1 + 0.3"),
            ("['a', 'e']", "['a', 'i']"),
            ("137, 80", "137, 81"),
            ("'head'", "'tail'"),
            ("20_000", "19_999"),
            ("\\ud800", "\\ufffd"),
            ("throw new RangeError(", "return String("),
        ],
        &[
            ("float(\"nan\")", "0.0"),
            ("2**64", "2**64 + 1"),
            ("0.1 + 0.2", "0.1 + 0.3"),
            ("{\"a\", \"e\"}", "{\"a\", \"i\"}"),
            ("\\x89P", "\\x89Q"),
            ("\"new\"", "\"old\""),
            ("\"head\"", "\"tail\""),
            ("20_000", "19_999"),
            ("\\ud800", "\\ufffd"),
            ("raise ValueError(", "return str("),
        ],
    );
    generation.assert_catches(&project, &source, faults);
}

fn every_kind_of_signature_is_called(stack: Stack) {
    let (project, source) = (stack.fixture(&["sources"]), stack.source("signatures"));
    let generation = generate(&project, &[&source], 0);
    assert!(!generation.code_for(&source).contains("bracket("), "the private helper is called directly");

    let shared =
        [("text}]", "text})"), (" by ", " x "), ("12", "13"), ("start + 10", "start + 11"), ("the end", "fin")];
    let own: &[_] = stack.pick(
        &[("${first}/", "${first}:")],
        &[("first + \"/\"", "first + \":\""), ("d} in ", "d} of "), ("/ len(numbers)", "/ len(numbers) + 1")],
    );
    generation.assert_catches(&project, &source, &[&shared, own].concat());
}

fn files_with_nothing_to_test_are_skipped(stack: Stack) {
    let project = stack.fixture(&["sources"]);
    let (only_types, only_exports) = (stack.source("shapes"), stack.source("everything"));
    let generation = generate(&project, &[&only_types, &only_exports], 0);

    assert!(list(&generation.report["tests"]).is_empty(), "{}", generation.output);
    for (source, reason) in [(&only_types, "type"), (&only_exports, "export")] {
        let skip = generation.skip_of(source);
        assert!(skip["isFailure"] == false && text(&skip["reason"]).contains(reason), "{skip}");
    }
}

fn encoding_and_path_do_not_change_the_tests(stack: Stack) {
    let tests_in = |package: &str, code: &str| {
        let project = stack.project();
        for moved in stack.pick(["package.json", "node_modules"].as_slice(), &["pyproject.toml", ".venv", "src"]) {
            fs_err::create_dir_all(project.path(package)).unwrap();
            fs_err::rename(project.path(moved), project.path(package).join(moved)).unwrap();
        }
        let source = format!("{package}/{}", stack.source("limits"));
        project.write(&source, code);
        let generation = generate(&project, &[&source], 0);
        assert_green(&project, &[generation.file_for(&source)]);
        generation.code_for(&source).replace(package, "PACKAGE").replace("\r\n", "\n")
    };
    let windows_text = format!("\u{feff}{}", stack.clamp().replace('\n', "\r\n"));
    assert_eq!(tests_in("my café [v2] (old)", &windows_text), tests_in("plain-folder", stack.clamp()));
}
