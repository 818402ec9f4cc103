//! Code that reads the clock, random numbers or its own state gets tests that do not flake.

use crate::generation::{assert_green, generate};
use crate::stack::Stack;

on_each_stack!(tests_pass_in_any_zone_order_and_hash_seed);

const SHUFFLE_TS: &str = "export default { test: { sequence: { shuffle: true, seed: SEED } } };\n";

const SHUFFLE_PY: &str = "import random


def pytest_collection_modifyitems(items):
    random.Random(SEED).shuffle(items)
";

fn tests_pass_in_any_zone_order_and_hash_seed(stack: Stack) {
    let (mut project, source) = (stack.fixture(&["unsteady"]), stack.source("tickets"));
    project.set_env("TZ", "UTC");
    let generation = generate(&project, &[&source], 0);
    // The steady field beside a UUID and a timestamp is still asserted.
    let fault = stack.pick(("'open'", "'closed'"), ("\"open\"", "\"closed\""));
    generation.assert_catches(&project, &source, &[fault, ("shop", "mall")]);
    let kernel = fs_err::read_to_string("/proc/sys/kernel/osrelease").unwrap();
    assert!(!generation.code_for(&source).contains(kernel.trim()), "{}", generation.output);

    // What holds in eleven months is asserted only at a fixed date.
    let code = generation.code_for(&source);
    let mut tests = code.split(stack.pick("it(", "def "));
    let reads_date =
        |test: &str| ["isHighSummer()", "is_high_summer()", "thisYear()"].iter().any(|call| test.contains(call));
    assert!(tests.all(|test| !reads_date(test) || test.contains("useFakeTimers")), "{code}");

    // The first two zones are never on the same date.
    let zones = ["Pacific/Kiritimati", "Pacific/Pago_Pago", "Pacific/Chatham"];
    let (config, shuffle) = stack.pick(("vitest.config.ts", SHUFFLE_TS), ("conftest.py", SHUFFLE_PY));
    for (seed, zone) in (1..).zip(zones) {
        project.set_env("TZ", zone);
        project.set_env("PYTHONHASHSEED", seed.to_string());
        project.write(config, shuffle.replace("SEED", &seed.to_string()));
        assert_green(&project, &[generation.file_for(&source)]);
    }
}

const GREETING: &str = "_language = 'en'


def activate(language: str) -> bool:
    global _language
    _language = language
    return language == 'de'


def greet(name: str) -> str:
    return ('Hallo ' if _language == 'de' else 'Hello ') + name
";

const WATCH: &str = "import pytest

from app.greeting import greet


@pytest.fixture(autouse=True)
def leaves_the_language_alone():
    yield
    assert greet('Ada') == 'Hello Ada'
";

#[test]
fn no_test_leaves_state_behind() {
    let source = "src/app/greeting.py";
    let project = Stack::Pytest.project().with_files(&[(source, GREETING)]);
    let generation = generate(&project, &[source], 0);
    generation.assert_catches(&project, source, &[("'Hello '", "'Hi '")]);
    project.write("conftest.py", WATCH);
    assert_green(&project, &[generation.file_for(source)]);
}

/// The warning comes when the collector runs, which the project's own hook makes it do after each test.
#[test]
fn a_warning_from_one_programs_garbage_does_not_stop_the_next() {
    let conftest = "import gc\n\n\ndef pytest_runtest_logfinish():\n    gc.collect()\n";
    let module = "async def _idle():\n    pass\n\n\ndef start(count: int) -> int:\n    if count < 0:\n        \
                  cycle = [_idle()]\n        cycle.append(cycle)\n        return cycle + 1\n    \
                  return min(count, 10)\n";
    let files = [
        (
            "pytest.ini",
            "[pytest]\npythonpath = src\nfilterwarnings = error\nasyncio_default_fixture_loop_scope = function\n",
        ),
        ("conftest.py", conftest),
        ("src/app/jobs.py", module),
    ];
    let project = Stack::Pytest.project().with_files(&files);
    generate(&project, &["src/app/jobs.py"], 0).assert_catches(&project, "src/app/jobs.py", &[("min(", "max(")]);
}

#[test]
fn nothing_rests_on_the_order_of_a_folder_or_on_a_loop_that_lost_its_assertions() {
    let team = "from pathlib import Path\n\nfrom app.pages import title\n\n\ndef pages():\n    return Path(__file__).parent.glob('*.txt')\n\n\n\
        def test_first():\n    assert title(list(pages())[0])\n\n\ndef test_all():\n    for page in pages():\n        assert title(page)\n";
    let source = "import os\n\n\ndef title(page):\n    return page.read_text().upper()\n\n\n\
        def first():\n    return {'kind': 'page', 'name': os.listdir('tests/pages')[1]}\n";
    let project =
        Stack::Pytest.project().with_files(&[("src/app/pages.py", source), ("tests/pages/test_site.py", team)]);
    ["ash", "birch", "cedar", "date"].iter().for_each(|name| project.write(&format!("tests/pages/{name}.txt"), name));
    let generation = generate(&project, &["src/app/pages.py"], 0);
    let code = generation.code_for("src/app/pages.py");
    assert!(["pages())[", "in pages()", "[\"name\"]", "['name']"].iter().all(|part| !code.contains(part)), "{code}");
    generation.assert_catches(&project, "src/app/pages.py", &[("'page'", "'leaf'")]);
}
