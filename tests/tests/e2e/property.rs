//! `generate-property`, judged by the real libraries.

use precedent_tests::Project;
use serde_json::Value;

use crate::generation::{list, text};

const TYPESCRIPT: &str = "export function encode(text: string): string {
  return [...text].map((letter) => letter.charCodeAt(0)).join(',');
}

export function decode(codes: string): string {
  return codes ? String.fromCharCode(...codes.split(',').map(Number)) : '';
}

export class Pile {
  private items: number[] = [];
  push(item: number) { this.items.push(item); }
  pop() { return this.items.pop(); }
  get size() { return this.items.length; }
}
";

const PYTHON: &str = "def larger(a: int, b: int) -> int:
    return a if a > b else b


def escape(text: str) -> str:
    return text.replace('<', '~')[::-1]


def unescape(text: str) -> str:
    return text[::-1].replace('~', '<')
";

fn titles(report: &Value) -> Vec<String> {
    list(&report["tests"][0]["properties"])
        .iter()
        .map(|it| format!("{} {}", text(&it["subject"]), text(&it["title"])))
        .collect()
}

#[test]
fn a_round_trip_and_a_model_pass_and_catch_faults() {
    let project = Project::vitest(&[("src/codec.ts", TYPESCRIPT)]);
    let report = project.precedent(&["generate-property", "src/codec.ts", "--json"]).assert_code(0).json();
    let (titles, file) = (titles(&report), text(&report["tests"][0]["testFile"]));
    assert!(
        ["encode is undone by decode", "Pile behaves like a stack"].iter().all(|it| titles.contains(&(*it).into())),
        "{titles:?}"
    );
    assert!(!titles.iter().any(|title| title.contains("queue")), "{titles:?}");
    project.run_tests(&[file]).assert_code(0);
    let rerun = project.precedent(&["generate-property", "src/codec.ts", "--json"]).assert_code(0).json();
    assert!(list(&rerun["tests"]).is_empty() && rerun["unchanged"][0] == "src/codec.ts", "{rerun}");
    project.write(
        "src/codec.ts",
        TYPESCRIPT.replace("items.pop()", "items.shift()").replace("charCodeAt(0)", "charCodeAt(0) + 1"),
    );
    let stderr = &project.run_tests(&[file]).assert_code(1).stderr.clone();
    assert!(stderr.contains("like a stack") && stderr.contains("undone by decode"), "{stderr}");
}

#[test]
fn a_near_miss_is_a_finding_and_a_stated_property_is_tried() {
    let project = Project::pytest(&[("src/text.py", PYTHON)]);
    let run = |args: &[&str], code| {
        project.precedent(&[&["generate-property", "src/text.py", "--json"], args].concat()).assert_code(code).json()
    };
    let report = run(&["--property", "unescape(escape(x)) == x"], 1);
    assert!(report["findings"][0]["call"] == "x = \"~\"" && list(&report["tests"]).is_empty(), "{report}");

    let report = run(&["--property", "larger(x, y) >= x"], 0);
    assert!(
        titles(&report) == ["larger satisfies larger(x, y) >= x"]
            && report["tests"][0]["properties"][0]["inputs"] == 1000
    );
    let file = text(&report["tests"][0]["testFile"]);
    project.run_tests(&[file]).assert_code(0);
    project.write("src/text.py", PYTHON.replace("a > b", "a < b"));
    project.run_tests(&[file]).assert_code(1);

    project.remove(file);
    project.write("src/text.py", PYTHON.split_once("\n\n\n").unwrap().1);
    let report = project.precedent(&["generate-property", "src/text.py", "--json"]).json();
    assert!(
        list(&report["findings"]).iter().any(|it| it["subject"] == "escape" && it["call"] == "text = \"~\""),
        "{report}"
    );
}

#[test]
fn a_stated_property_compares_numbers_as_javascript_does_and_a_refusal_has_its_cause() {
    let source = "export const order = (a: number, b: number) => Math.sign((a % 3) - (b % 3));\n\
        export function parse(text: string): number {\n  throw new SyntaxError(text);\n}\n";
    let project = Project::vitest(&[("src/order.ts", source)]);
    let run = |property| project.precedent(&["generate-property", "src/order.ts", "--property", property]);
    run("parse(a) == 0").assert_code(2).assert_stderr("with parse: on generated input it throws SyntaxError");
    run("order(a, b) == -order(b, a)").assert_code(0);
}

#[test]
fn a_missing_library_is_named_with_its_command() {
    let project = Project::vitest(&[("src/codec.ts", TYPESCRIPT)]);
    project.remove("node_modules/fast-check");
    project.precedent(&["generate-property", "src"]).assert_code(3).assert_stderr("npm install --save-dev fast-check");
}

#[test]
fn jest_and_mocha_get_properties_over_the_teams_own_arbitrary() {
    let source = "exports.flip = (hex) => {\n  if (!/^#[0-9a-f]{6}$/.test(hex)) throw new Error('no colour');\n  \
        return '#' + [...hex.slice(1)].reverse().join('');\n};\n";
    let theirs = "const assert = require('node:assert');\nconst fc = require('fast-check');\n\
        const { flip } = require('../src/colour.js');\nconst colours = fc.stringMatching(/^#[0-9a-f]{6}$/);\n\
        it('gives text', () => {\n  return fc.assert(fc.property(colours, (it) => { assert.ok(flip(it)); }));\n});\n";
    for runner in ["jest", "mocha"] {
        // fast-check is an ES module, which jest loads only with this flag.
        let flag = "--experimental-vm-modules";
        let manifest = format!(
            r#"{{"scripts": {{"test": "NODE_OPTIONS={flag} {runner}"}}, "devDependencies": {{"{runner}": "*"}}}}"#
        );
        let files = [("package.json", &manifest[..]), ("src/colour.js", source), ("test/old.test.js", theirs)];
        let mut project = Project::new(&files).with_node_modules("");
        project.set_env("NODE_OPTIONS", flag);
        let report = project.precedent(&["generate-property", "src", "--json"]).assert_code(0).json();
        let file = text(&report["tests"][0]["testFile"]);
        assert!(titles(&report).contains(&"flip is its own inverse".into()), "{report}");
        assert!(project.read(file).contains("fc.stringMatching(/^#[0-9a-f]{6}$/)"), "{report}");
        project.run_tests(&[file]).assert_code(0);
        project.write("src/colour.js", source.replace(".reverse()", ".sort()"));
        project.run_tests(&[file]).assert_code(1);
    }
}

#[test]
fn the_teams_own_strategy_is_reused() {
    let source = "def turn(pair):\n    left, right = pair.split(':')\n    return f'{right}:{left}'\n";
    let theirs = "import hypothesis.strategies as st\nfrom hypothesis import given\n\nfrom pairs import turn\n\n\
        PAIRS = st.integers(0, 9999).map(lambda n: f'{n}:{n % 7}')\n\n\n@given(PAIRS)\ndef test_gives_text(it):\n    assert turn(it)\n";
    let project = Project::pytest(&[("src/pairs.py", source), ("tests/test_old.py", theirs)]);
    let report = project.precedent(&["generate-property", "src/pairs.py", "--json"]).assert_code(0).json();
    assert!(titles(&report).contains(&"turn returns a permutation of pair".into()), "{report}");
    assert!(text(&report["tests"][0]["testCode"]).contains("pair=st.integers(0, 9999).map("), "{report}");
}

#[test]
fn a_module_that_is_named_for_properties_gets_them_beside_its_unit_tests() {
    let source = "src/properties.py";
    let project = Project::pytest(&[(source, "def flip(text: str) -> str:\n    return text[::-1]\n")]);
    project.write("tests/test_properties.py", "# Generated by Precedent from what properties.py does today.\nfrom properties import flip\n\n\ndef test_flip():\n    assert flip('ab') == 'ba'\n");
    let run = || project.precedent(&["generate-property", source, "--json"]).assert_code(0).json();
    assert_eq!(list(&run()["tests"]).len(), 1);
    assert_eq!(run()["unchanged"][0], source);
}
