//! `learn-patterns` and `patterns` in the real binary: what is mined again, and what survives.

use precedent_tests::Project;
use serde_json::{Value, json};

const MONEY_TEST: &str = "packages/storefront/src/__tests__/money.test.ts";

/// The example monorepo. Learning needs nothing installed.
fn shop() -> Project {
    Project::new(&[]).with_folder("example")
}

fn report(project: &Project, args: &[&str]) -> Value {
    project.precedent(&[args, &["--json"]].concat()).assert_code(0).json()
}

fn learn(project: &Project) -> Value {
    report(project, &["learn-patterns"])
}

#[test]
fn only_what_a_change_touches_is_mined_again() {
    let project = shop();
    let first = learn(&project);
    assert_eq!((&first["embedder"], &first["filesMined"]), (&json!("hashed-words"), &first["files"]));

    project.write(MONEY_TEST, project.read(MONEY_TEST));
    let second = learn(&project);
    assert_eq!((&second["filesMined"], &second["patterns"]), (&json!(0), &first["patterns"]));

    project.write(MONEY_TEST, project.read(MONEY_TEST) + "it('is free', () => expect(applyDiscount(0, 0)).toBe(0));");
    let third = learn(&project);
    assert_eq!(third["filesMined"], 1);
    assert_eq!(third["tests"], first["tests"].as_u64().unwrap() + 1);
}

#[test]
fn a_store_that_was_kept_up_to_date_equals_a_new_one() {
    let project = shop();
    let source = "packages/warehouse/src/warehouse/locations.py";
    let text = project.read(source);
    let changes: [&dyn Fn(); 4] = [
        &|| project.write(source, text.replace("def format_location", "async def format_location")),
        &|| project.remove(source),
        &|| project.write(source, &text),
        &|| project.remove(MONEY_TEST),
    ];
    let patterns = || report(&project, &["patterns", "search", "format a location", "--limit", "99"]);
    learn(&project);
    for change in changes {
        change();
        let updated = patterns();
        project.remove(".precedent");
        assert_eq!(updated, patterns());
    }
}

#[test]
fn a_path_narrows_the_report_and_forgets_nothing() {
    let project = shop();
    learn(&project);

    assert_eq!(report(&project, &["learn-patterns", MONEY_TEST])["tests"], 4);
    assert_eq!(learn(&project)["filesMined"], 0);
}

#[test]
fn a_damaged_store_is_learned_again() {
    let project = shop();
    let first = learn(&project);
    project.write(".precedent/store/db", "not a database");
    project.write(".precedent/yields.json", "{");

    assert_eq!(learn(&project), first);
}

#[test]
fn commands_that_run_at_once_agree() {
    let project = shop();

    let running = [(); 3].map(|()| project.start_precedent("", &["learn-patterns", "--json"]));

    for output in running.map(|running| running.finish()) {
        assert_eq!(output.assert_code(0).json()["patterns"], learn(&project)["patterns"]);
    }
}

#[test]
fn a_file_that_cannot_be_mined_is_named_and_the_others_go_on() {
    let project = shop();
    let before = learn(&project);
    project.write("packages/warehouse/tests/test_torn.py", "def test_torn(:\n");

    let after = learn(&project);

    assert_eq!(after["patterns"], before["patterns"]);
    assert!(
        after["skipped"].as_array().unwrap().iter().any(|it| it["file"] == "packages/warehouse/tests/test_torn.py")
    );
}

#[test]
fn bad_input_exits_2_and_creates_no_store() {
    let project = shop();
    for (args, message) in [
        (["learn-patterns", "absent"].as_slice(), "absent does not exist"),
        (&["learn-patterns", "README.md"], "README.md is not TypeScript, JavaScript or Python"),
        (&["learn-patterns", "--events", "absent/events"], "give --events a file that can be written"),
        (&["patterns", "search", "?!"], "holds no word to search for"),
    ] {
        project.precedent(args).assert_code(2).assert_stderr(message);
    }
    project.write("packages/warehouse/precedent.toml", "sead = 1");

    let output = project.precedent(&["learn-patterns", "--json"]);

    output.assert_code(2).assert_stderr("packages/warehouse/precedent.toml: unknown key `sead`");
    assert_eq!(output.json()["error"]["exitCode"], 2);
    assert!(!project.path(".precedent").exists());
}

#[test]
fn the_event_names_the_reported_patterns() {
    let project = shop();
    let events = project.outside("logs").join("events.jsonl");

    let learned = report(&project, &["learn-patterns", "--events", events.as_str()]);

    let ids: Vec<&Value> = learned["patterns"].as_array().unwrap().iter().map(|pattern| &pattern["id"]).collect();
    let event: Value = serde_json::from_str(&fs_err::read_to_string(events).unwrap()).unwrap();
    assert_eq!(event, json!({ "event": "PatternsLearned", "patternIds": ids, "confidence": learned["confidence"] }));
}

#[test]
fn a_search_finds_the_tests_of_similar_code_and_show_takes_a_prefix() {
    let project = shop();

    let mut best = report(&project, &["patterns", "search", "parse", "location"])["patterns"][0].take();

    assert!(best["places"].to_string().contains("test_parse_location"), "{best}");
    best.as_object_mut().unwrap().shift_remove("score");
    assert_eq!(report(&project, &["patterns", "show", &best["id"].as_str().unwrap()[..8]]), best);
    project.precedent(&["patterns", "show", "xyz"]).assert_code(2).assert_stderr("no pattern's id begins with");
}

#[test]
fn a_repo_with_no_tests_lists_the_starter_pack() {
    let project = Project::new(&[("package.json", "{}"), ("sum.js", "export const sum = (a, b) => a + b")]);

    assert_eq!(learn(&project)["patterns"], json!([]));
    assert_eq!(report(&project, &["patterns", "list"])["patterns"][0]["starter"], true);
}
