//! `learn-patterns` and `patterns` in the real binary: what is mined again, and what survives.

use std::time::Instant;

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
fn a_change_behind_a_reexport_or_in_a_base_class_and_a_change_of_branch_are_noticed() {
    let test = "from shop import Cart, total\n\ndef test_a():\n    assert total(1) == 1\n\ndef test_b():\n    assert Cart().add(2)\n";
    let base = "class Base:\n    def add(self, item): return item\n";
    let project = Project::new(&[
        ("pyproject.toml", ""),
        ("shop/__init__.py", "from .api import total\nfrom .cart import Cart\n"),
        ("shop/api.py", "from .old import total\n"),
        ("shop/old.py", "def total(cents): return cents\n"),
        ("shop/new.py", "def total(euros): return euros\n"),
        ("shop/base.py", base),
        ("shop/cart.py", "from .base import Base\nclass Cart(Base): pass\n"),
        ("tests/test_shop.py", test),
    ]);
    project.git(&["add", "."]);
    project.git(&["-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "--message", "Begin"]);
    let changes: [&dyn Fn(); 4] = [
        &|| project.write("shop/api.py", "from .new import total\n"),
        &|| project.write("shop/base.py", base.replace("item", "product")),
        &|| project.git(&["mv", "tests/test_shop.py", "tests/test_store.py"]),
        &|| project.git(&["checkout", "--force", "-b", "other", "HEAD"]),
    ];
    let learned = || {
        report(&project, &["pack", "export", "out.json"]);
        (project.read("out.json"), report(&project, &["patterns", "search", "total of a cart"]))
    };
    let mut before = learned();
    for change in changes {
        change();
        let updated = learned();
        project.remove(".precedent");
        assert_eq!(updated, learned());
        assert_ne!(updated, std::mem::replace(&mut before, updated.clone()));
    }
}

#[test]
fn a_learn_that_is_killed_or_runs_out_of_room_leaves_a_usable_store() {
    let (project, start) = (shop(), Instant::now());
    let expected = learn(&project)["patterns"].take();
    let (duration, text) = (start.elapsed(), project.read(MONEY_TEST));
    for round in 0..12 {
        project.write(MONEY_TEST, format!("{text}it('is new', () => expect([{round}]).toHaveLength(1));"));
        if round % 2 == 0 {
            project.remove(".precedent");
        }
        if round < 8 {
            let mut running = project.start_precedent("", &["learn-patterns"]);
            std::thread::sleep(duration * round / 8);
            running.kill();
            running.finish();
        } else {
            project
                .precedent_with_room(round * 2, &["learn-patterns"])
                .assert_code(3)
                .assert_stderr("the disk has room");
        }
        project.write(MONEY_TEST, &text);
        assert_eq!(learn(&project)["patterns"], expected);
    }
}

#[test]
fn a_tests_py_is_a_test_only_if_it_holds_tests() {
    let project = Project::new(&[
        ("pyproject.toml", ""),
        ("rules/tests.py", "def test_odd(value):\n    return value % 2 == 1\n"),
        ("blog/tests.py", "from rules.tests import test_odd as odd\n\ndef test_one():\n    assert odd(1)\n"),
    ]);

    let learned = learn(&project);

    assert_eq!((&learned["files"], &learned["tests"]), (&json!(1), &json!(1)));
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

    let reports = running.map(|running| running.finish().assert_code(0).json());
    reports.iter().for_each(|report| assert_eq!(report["patterns"], learn(&project)["patterns"]));
    assert_eq!(reports.iter().filter(|report| report["filesMined"] != 0).count(), 1);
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
