//! Code with collaborators, callbacks, timers, files and a DOM, under each runner.

use precedent_tests::Project;

use crate::generation::{generate, list};
use crate::stack::Stack;

fn handlers_timers_files_and_variables(runner: &str) {
    let project = Project::commonjs(runner).with_folder("fixtures/commonjs");
    let generation = generate(&project, &["src"], 0);
    let feed = [
        ("'/topics/'", "'/'"),
        ("+= 1", "+= 2"),
        ("=== 'ping'", "=== 'pong'"),
        ("'lost '", "''"),
        ("'/retry/'", "'/'"),
    ];
    generation.assert_catches(&project, "src/feed.js", &feed);
    let notes = [
        (".length)", ".length + 1)"),
        ("no such note", "oops"),
        ("'-- '", "''"),
        ("Dear reader", ""),
        ("no tone", ""),
        ("- used", "+ used"),
    ];
    let before = project.snapshot();
    generation.assert_catches(&project, "src/notes.js", &notes);
    assert_eq!(project.changes_since(&before), Default::default());
}

#[test]
fn jest_tests_handlers_timers_files_and_variables() {
    handlers_timers_files_and_variables("jest");
}

#[test]
fn mocha_tests_handlers_timers_files_and_variables() {
    handlers_timers_files_and_variables("mocha");
}

/// The parts of `describeSeats`'s result cannot be read without a cast, so its tests do not compile. The package
/// has aliases from an outer tsconfig, a `rootDir`, and an environment of its own.
#[test]
fn ts_jest_follows_its_config_and_keeps_the_tests_that_compile() {
    let project = Project::new(&[]).with_folder("fixtures/ts-jest").with_node_modules("");
    let source = "packages/billing/src/plans.ts";
    let generation = generate(&project, &[source], 0);
    assert!(generation.code_for(source).contains("'@app/plans'"), "{}", generation.output);
    let faults = [("900", "901"), ("onCharge?.(cents)", "onCharge?.(1)"), ("* 7", "* 8")];
    generation.assert_catches(&project, source, &faults);
}

#[test]
fn a_component_is_rendered_and_clicked() {
    let project = Stack::Vitest.fixture(&["components"]);
    let generation = generate(&project, &["src/Stepper.tsx"], 0);
    generation.assert_catches(
        &project,
        "src/Stepper.tsx",
        &[("Quantity", "Count"), (">= max", "> max"), ("+ 1", "- 1")],
    );
}

#[test]
fn python_calls_are_patched_and_made_to_fail() {
    let (project, source) = (Stack::Pytest.fixture(&["collaborators"]), "src/app/backup.py");
    let faults = [("\".gz\"", "\".zip\""), ("!= 0", "== 0"), ("cannot look", "no"), ("saved by", "by")];
    generate(&project, &[source], 0).assert_catches(&project, source, &faults);
}

const COMMAND: &str = r#"import argparse
import json


def greet(args: argparse.Namespace) -> str:
    if args.count > 2:
        return f"Hello, all {args.count}"
    return "Hello, " + args.name


def parse(argv: list[str]) -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("--count", type=int, default=1)
    return parser.parse_args(argv).count


def load(text: str) -> object:
    return json.loads(text)
"#;

#[test]
fn parsed_arguments_are_real_and_refusing_them_is_no_finding() {
    let (project, source) = (Stack::Pytest.project(), "src/app/command.py");
    project.write(source, COMMAND);
    let generation = generate(&project, &[source, "--dry-run"], 0);
    let code = generation.code_for(source);
    assert!(code.contains("argparse.Namespace(") && !code.contains("Mock"), "{code}");
    assert!(list(&generation.report["findings"]).is_empty(), "{}", generation.output);
}

const GUARDS: &str = r#"import ctypes.util
import functools

from app.visits import Visit


def has_libc() -> str:
    return "found" if ctypes.util.find_library("c") else "missing"


def members_only(handler):
    @functools.wraps(handler)
    def guarded(*args):
        assert isinstance(args[0], Visit)
        return handler(*args) if "member" in args[0].roles else "keep out"

    return guarded


def stamp(visit: Visit) -> None:
    visit._log.append("stamped")


def history(visit: Visit) -> str:
    return ", ".join(visit._log)
"#;

#[test]
fn a_wrapper_is_called_a_change_is_read_back_and_a_library_is_looked_up() {
    let visits = "class Visit:\n    roles = ()\n\n    def __init__(self):\n        self._log = []\n";
    let source = "src/app/guards.py";
    let project = Stack::Pytest.project().with_files(&[(source, GUARDS), ("src/app/visits.py", visits)]);
    let faults = [("\"found\"", "\"lost\""), ("keep out", "come in"), ("\"stamped\"", "\"torn\"")];
    generate(&project, &[source], 0).assert_catches(&project, source, &faults);
}

/// No search finds the one code with the right digest, and the team's test spells it in another form.
#[test]
fn a_call_through_another_module_becomes_a_direct_one() {
    let (project, source) = (Stack::Pytest.fixture(&["collaborators"]), "src/app/codes.py");
    let without = generate(&project, &[source, "--dry-run", "--no-harvest", "--no-patterns"], 0);
    assert!(!without.code_for(source).contains("gold"), "{}", without.output);

    let generation = generate(&project, &[source, "--no-patterns"], 0);
    let code = generation.code_for(source);
    assert!(code.contains(r#"grade("KQ-7731-ZX") == "gold""#) && !code.contains("welcome"), "{code}");
    assert!(list(&generation.test_for(source)["cases"]).iter().any(|case| case["origin"] == "harvest"));
}

#[test]
fn a_django_model_is_tested_on_sqlite() {
    let settings = "INSTALLED_APPS = ['app']\nDATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': 'shop.db'}}\n";
    let models = "from django.db import models\n\n\nclass Tag(models.Model):\n    name = models.TextField()\n";
    let tags = "from app.models import Tag\n\n\ndef shout(name: str) -> str:\n    return Tag(name=name).name.upper()\n";
    let project = Stack::Pytest.project().with_files(&[
        ("pytest.ini", "[pytest]\npythonpath = src\nDJANGO_SETTINGS_MODULE = settings\n"),
        ("src/settings.py", settings),
        ("src/app/models.py", models),
        ("src/app/tags.py", tags),
    ]);
    generate(&project, &["src/app/tags.py"], 0).assert_catches(&project, "src/app/tags.py", &[("upper", "lower")]);
}
