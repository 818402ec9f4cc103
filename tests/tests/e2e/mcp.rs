//! `precedent mcp`, driven by the official TypeScript and Python clients.

use precedent_tests::{Changes, Project, toolchain};
use serde_json::{Value, json};

use crate::generation::{assert_green, list, text};
use crate::stack::Stack;

const TEAMS: &str = "from app.limits import clamp\n\n\ndef test_keeps_a_small_count():\n    assert clamp(3) == 3\n";

/// The client's report: `tools`, and `results` with the `progress` of each.
fn session(project: &Project, client: Stack, calls: Value) -> Value {
    let folder = toolchain::tests_folder().join("toolchain/clients");
    let python = toolchain::installed("clients/.venv").join("bin/python");
    let script = folder.join(client.pick("mcp-client.mjs", "mcp_client.py"));
    let (program, calls) = (client.pick("node", python.as_str()), calls.to_string());
    project
        .run(&["/usr/bin/env", program, script.as_str(), toolchain::precedent().as_str(), &calls])
        .assert_code(0)
        .json()
}

#[track_caller]
fn content(result: &Value) -> &Value {
    assert!(result["isError"] != true && result["structuredContent"].is_object(), "{result:#}");
    &result["structuredContent"]
}

#[test]
fn an_agent_asks_for_the_teams_way_has_tests_written_and_its_own_judged() {
    let (project, source) = Stack::Pytest.project_with_clamp();
    project.write("tests/test_limits.py", TEAMS);
    project.write("tests/test_idle.py", "def test_nothing():\n    assert 1 == 1\n");
    let calls = json!([
        { "name": "search-patterns", "arguments": { "query": "clamp a count", "limit": 1 } },
        { "name": "generate-tests", "arguments": { "sourceFiles": [source] } },
        { "name": "check", "arguments": { "testFiles": ["tests/test_idle.py"], "noMutants": true } },
        { "name": "learn-patterns", "arguments": {} },
    ]);
    let report = session(&project, Stack::Pytest, calls);
    let [found, generated, checked, learned] = list(&report["results"]) else { panic!("{report:#}") };
    assert_eq!(content(found)["patterns"][0]["places"][0]["file"], "tests/test_limits.py");
    assert_green(&project, &[text(&content(generated)["tests"][0]["testFile"])]);
    assert!(list(&generated["progress"]).contains(&json!(format!("{source}: search done"))), "{generated:#}");
    assert_eq!(content(checked)["files"][0]["problems"][0]["kind"], "tautology");
    assert_eq!(content(learned)["patternsCount"], list(&content(learned)["patterns"]).len());
}

#[test]
fn every_tool_has_a_schema_and_a_cancelled_call_writes_nothing() {
    let (project, source) = Stack::Pytest.project_with_clamp();
    project.write("user.json", r#"{ "type": "object", "required": ["age"], "properties": { "age": { "const": 7 } } }"#);
    let red = json!({ "phase": "red", "sourceFile": "src/app/area.py", "behavior": "--multiplies", "examples": ["area(2, 3) == 6"], "dryRun": true });
    let calls = json!([
        { "name": "generate-tests", "arguments": { "sourceFiles": [source] }, "cancel": true },
        { "name": "generate-data", "arguments": { "schemas": ["user.json"], "count": 2 } },
        { "name": "generate-tdd", "arguments": red },
        { "name": "generate-property", "arguments": { "sourceFiles": [source], "properties": ["clamp(count) <= 10"], "dryRun": true } },
    ]);
    let before = project.snapshot();
    let report = session(&project, Stack::Vitest, calls);
    assert_eq!((project.changes_since(&before), &report["faults"]), (Changes::default(), &json!([])));
    let [cancelled, data, red, property] = list(&report["results"]) else { panic!("{report:#}") };
    assert!(cancelled["failure"].is_string(), "{cancelled:#}");
    assert_eq!(content(data)["data"], json!([{ "age": 7 }, { "age": 7 }]));
    assert!(
        content(red)["passed"] == true && content(property).to_string().contains("@given"),
        "{red:#}\n{property:#}"
    );

    let names: Vec<_> = list(&report["tools"]).iter().map(|tool| text(&tool["name"])).collect();
    assert_eq!(
        names.join(" "),
        "generate-tests generate-tdd generate-property generate-data learn-patterns search-patterns check"
    );
    let schema = &report["tools"][0]["inputSchema"];
    assert_eq!(
        (&schema["required"], &schema["properties"]["seed"]["type"]),
        (&json!(["sourceFiles"]), &json!("integer"))
    );
}

#[test]
fn no_call_leaves_the_workspace_or_the_sandbox() {
    let (project, source) = Stack::Pytest.project_with_clamp();
    fs_err::write(project.outside("other").join("hidden.json"), r#"{ "const": "hidden value" }"#).unwrap();
    fs_err::os::unix::fs::symlink(project.outside("other"), project.path("link")).unwrap();
    project.write("refers.json", r#"{ "$ref": "link/hidden.json" }"#);
    let outside = "is outside the workspace";
    let refused = [
        ("generate-tests", json!({ "sourceFiles": ["../other.py"] }), outside),
        ("generate-tests", json!({ "sourceFiles": [source], "coverage": "link/hidden.json" }), outside),
        ("generate-tdd", json!({ "phase": "green", "sourceFile": "new/../../area.py" }), outside),
        ("generate-data", json!({ "schemas": ["../other/hidden.json"] }), outside),
        ("generate-data", json!({ "schemas": ["refers.json"] }), outside),
        ("generate-data", json!({ "schemas": ["refers.json"], "count": 1001 }), "at most 1000"),
        ("generate-tests", json!({ "sourceFiles": [source], "noSandbox": true }), "there is no argument"),
        ("generate-tests", json!({ "sourceFiles": ["--no-sandbox"] }), "does not exist"),
        ("generate-tests", json!({}), "is needed"),
        ("check", json!({ "testFiles": ["tests"], "noMutants": "yes" }), "must fit"),
    ];
    let calls = refused.iter().map(|(name, arguments, _)| json!({ "name": name, "arguments": arguments }));
    let report = session(&project, Stack::Vitest, calls.collect());
    assert_eq!(list(&report["results"]).len(), refused.len());
    for (result, (.., reason)) in list(&report["results"]).iter().zip(&refused) {
        assert!(result["isError"] == true && text(&result["content"][0]["text"]).contains(reason), "{result:#}");
    }
}
