//! The main job, on the example monorepo.

use precedent_tests::{Changes, Project};
use serde_json::{Value, json};

use crate::generation::{generate, list, number, text};
use crate::stack::Stack;

on_each_stack!(writes_tests_that_catch_faults_and_a_dry_run_shows_the_same_bytes);

/// The package, and within it the untested module.
fn untested(stack: Stack) -> (&'static str, &'static str) {
    stack.pick(("packages/storefront", "src/shipping.ts"), ("packages/warehouse", "src/warehouse/reorder.py"))
}

#[track_caller]
fn assert_keys(object: &Value, keys: &str) {
    for key in keys.split(' ') {
        assert!(object.get(key).is_some(), "no `{key}` in {object:#}");
    }
}

/// The one event of this name in a JSON Lines file.
#[track_caller]
fn event(file: &str, name: &str) -> Value {
    let stream = fs_err::read_to_string(file).unwrap();
    let events = stream.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let mut named: Vec<_> = events.filter(|event| event["event"] == name).collect();
    assert_eq!(named.len(), 1, "{name} in {stream}");
    named.remove(0)
}

#[test]
fn learns_patterns_and_shows_them() {
    let project = Project::example();
    let before = project.snapshot();
    let events = project.outside("log").join("events.jsonl").into_string();
    let learned = project.precedent(&["learn-patterns", "--json", "--events", &events]).assert_code(0).json();

    assert_eq!(project.changes_since(&before), Changes::default());
    assert_eq!(project.read(".precedent/.gitignore").trim(), "*");
    assert_keys(&learned, "patterns confidence embedder files tests skipped");
    assert!(text(&learned["embedder"]).contains("hash"), "offline and with no model: {learned:#}");
    assert_eq!(learned["skipped"], json!([]));
    let patterns = list(&learned["patterns"]);
    for pattern in patterns {
        assert_keys(pattern, "id name structure examples applicability");
    }
    let announced = event(&events, "PatternsLearned");
    assert!(patterns.iter().all(|pattern| list(&announced["patternIds"]).contains(&pattern["id"])), "{announced}");
    assert_eq!(announced["confidence"], learned["confidence"]);

    let commonest = patterns.iter().max_by_key(|pattern| pattern["examples"].as_u64()).unwrap();
    assert!(number(&commonest["examples"]) > 1.0, "tests of one shape should share a pattern: {learned:#}");
    let id = text(&commonest["id"]);
    let stdout = |args: &[&str]| project.precedent(args).assert_code(0).stdout.clone();
    assert!(stdout(&["patterns", "list"]).contains(id));
    let shown = stdout(&["patterns", "show", id]);
    assert!(text(&commonest["structure"]).lines().all(|line| shown.contains(line.trim())), "{shown}");
    assert!(shown.contains(".test.ts:") || shown.contains(".py:"), "no example's place in {shown}");
    let found = stdout(&["patterns", "search", "place order"]);
    assert!(patterns.iter().any(|pattern| found.contains(text(&pattern["id"]))), "{found}");
    project.precedent(&["patterns", "show", "no-such-id"]).assert_code(2).assert_stderr("no-such-id");
}

fn writes_tests_that_catch_faults_and_a_dry_run_shows_the_same_bytes(stack: Stack) {
    let project = Project::example();
    let (package, module) = untested(stack);
    let source = format!("{package}/{module}");
    let events = project.outside("log").join("events.jsonl").into_string();
    let generation = generate(&project, &[&source, "--events", &events], 0);

    let (report, test) = (&generation.report, generation.test_for(&source));
    let file = format!("{package}/{}", stack.pick("src/__tests__/shipping.test.ts", "tests/test_reorder.py"));
    assert_eq!(test["testFile"], file);
    assert_report(report, test);
    let announced = event(&events, "TestsGenerated");
    assert_eq!(announced["testIds"], json!([test["id"]]));
    assert_eq!(announced["sourceFiles"], json!([source]));
    assert_eq!(announced["coverage"], report["coverage"]);

    let code = generation.code_for(&source);
    assert!(code.contains(stack.pick("makeProduct(", "make_item(")), "the team's factory is not used:\n{code}");
    assert!(!code.contains("from src."), "{code}");
    // One each in a function, a deliberate error, a class and an async function.
    let faults = stack.pick(
        [
            ("BASE_COST[zone] + surcharge", "BASE_COST[zone] + surcharge + 1"),
            ("grams <= 0", "false"),
            ("'STANDARD'", "'PLAIN'"),
            ("? 2 : 7", "? 3 : 8"),
        ],
        [
            ("\"never\"", "\"later\""),
            ("raise ValueError(\"pack size must be at least 1\")", "return 0"),
            ("\"empty\"", "\"ready\""),
            ("return await", "return 1 + await"),
        ],
    );
    generation.assert_catches(&project, &source, &faults);

    // In another copy, and from inside the package.
    let other = Project::example();
    let before = other.snapshot();
    let dry_run = other.start_precedent(package, &["generate-tests", module, "--dry-run"]).finish();
    let shown = &dry_run.assert_code(0).stdout;
    assert!(shown.contains(code) && shown.contains(&file) && shown.contains('%'), "{dry_run}\n{code}");
    assert_eq!(other.changes_since(&before), Changes::default());
}

fn assert_report(report: &Value, test: &Value) {
    assert_keys(report, "tests coverage mutationScore patternsUsed findings skipped");
    assert_keys(test, "id name sourceFile testFile testCode type assertions llmEnhanced qualityGateResult cases");
    assert_eq!(list(&report["tests"]).len(), 1);
    assert_eq!((&test["type"], &test["llmEnhanced"]), (&json!("unit"), &json!(false)));
    assert_eq!(report["findings"], json!([]), "the module has no crash to find");

    let gate = &test["qualityGateResult"];
    assert_eq!(gate["passed"], true);
    let share = 100.0 * number(&gate["branches"]["hit"]) / number(&gate["branches"]["total"]);
    assert!((number(&report["coverage"]) - share).abs() < 0.1 && share >= 80.0, "{report:#}");

    let (cases, used) = (list(&test["cases"]), list(&report["patternsUsed"]));
    assert!(number(&test["assertions"]) >= 4.0 && !used.is_empty(), "{report:#}");
    for case in cases {
        assert_keys(case, "description type setup action assertion origin");
        assert!(["happy-path", "edge-case", "error-handling", "boundary"].contains(&text(&case["type"])), "{case}");
        assert!(!text(&case["assertion"]).is_empty(), "{case}");
        let is_pattern = !["harvest", "recording", "search", "llm"].contains(&text(&case["origin"]));
        assert!(!is_pattern || used.contains(&case["origin"]), "{case} is not behind {used:?}");
    }
    for kind in ["happy-path", "error-handling"] {
        assert!(cases.iter().any(|case| case["type"] == kind), "no {kind} case in {test:#}");
    }
}
