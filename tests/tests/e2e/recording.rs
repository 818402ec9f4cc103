//! `record` leaves its command alone, and the tests that are carved from it need none of the system.

use precedent_tests::{Output, Project, Snapshot};
use serde_json::Value;

use crate::generation::{generate, list, text};
use crate::stack::Stack;

on_each_stack!(an_application_gets_tests_that_need_no_server_and_a_change_is_not_adopted);

/// Each made-up secret starts with this.
pub const SECRET: &str = "made-up-4f9c1d7e";

/// A source file, and changes to it that a test must notice.
type Faults = (&'static str, &'static [(&'static str, &'static str)]);

const EXPRESS: [Faults; 3] = [
    ("src/handlers.js", &[("? 402", "? 403")]),
    ("src/service.js", &[("= 495", "= 496"), ("total, status: 'paid'", "total, status: 'open'")]),
    ("src/store.js", &[("SET status = ?", "SET total = ?")]),
];
const FLASK: [Faults; 3] = [
    ("src/shop/views.py", &[("402 if", "403 if")]),
    ("src/shop/service.py", &[("= 495", "= 496"), ("total, \"paid\"", "total, \"open\"")]),
    ("src/shop/store.py", &[("SET status = ?", "SET total = ?")]),
];

fn record(project: &Project, command: &[&str]) -> Output {
    project.precedent(&[&["record", "--"], command].concat())
}

fn held(project: &Project) -> Vec<Value> {
    list(&project.precedent(&["record", "--list", "--json"]).assert_code(0).json()["modules"]).to_vec()
}

/// The shop after its acceptance run, with the server stopped and the database deleted.
pub fn recorded_shop(stack: Stack) -> (Project, [Faults; 3]) {
    let shop = Project::new(&[]);
    let (mut project, server, faults) = match stack {
        Stack::Pytest => {
            (shop.with_folder("fixtures/recording/flask").with_venv(""), [".venv/bin/python", "server.py"], FLASK)
        }
        _ => (shop.with_folder("fixtures/recording/express").with_node_modules(""), ["node", "server.js"], EXPRESS),
    };
    project.write("../acceptance.mjs", include_str!("../../fixtures/recording/acceptance.mjs"));
    project.set_env("BANK_API_KEY", format!("{SECRET}-bank"));
    assert_eq!(
        record(&project, &["node", "../acceptance.mjs", server[0], server[1]]).assert_code(0).stdout,
        "accepted\n"
    );
    project.remove("shop.db");
    (project, faults)
}

fn assert_no_secret(project: &Project) {
    for (path, bytes) in Snapshot::of(&project.path(".precedent/recordings")).files() {
        assert!(!String::from_utf8_lossy(bytes).contains(SECRET), "{path} holds a secret");
    }
}

fn an_application_gets_tests_that_need_no_server_and_a_change_is_not_adopted(stack: Stack) {
    let (project, faults) = recorded_shop(stack);
    assert_no_secret(&project);
    let service = faults[1].0;
    a_change_is_reported_and_not_adopted(&project, service);
    let generation = generate(&project, &faults.map(|(source, _)| source), 0);
    // These two requests overlapped.
    let cases = list(&generation.test_for(service)["cases"]).iter().filter(|case| case["origin"] == "recording");
    let cases: Vec<_> = cases.map(Value::to_string).collect();
    for (sku, outcome) in [("desk", "payment declined"), ("lamp", "5295")] {
        assert!(cases.iter().any(|case| case.contains(sku) && case.contains(outcome)), "{cases:#?}");
    }
    for (source, changes) in faults {
        let (test, code) = (generation.test_for(source), generation.code_for(source));
        assert!(!code.contains(SECRET), "{code}");
        assert!(test["qualityGateResult"]["coverage"].as_f64() >= Some(90.0), "{test:#}");
        assert!(list(&test["cases"]).iter().any(|case| case["origin"] == "recording"), "{test:#}");
        generation.assert_catches(&project, source, changes);
    }
    assert!(!project.path("shop.db").exists());
}

fn a_change_is_reported_and_not_adopted(project: &Project, source: &str) {
    let original = project.read(source);
    project.write(source, original.replace("= 495", "= 595").replace("basic", "new"));
    let generation = generate(project, &[source], 1);
    project.write(source, original);
    let reason = text(&generation.skip_of(source)["reason"]);
    assert!(reason.contains("5295") && reason.contains("5395") && reason.contains("basic"), "{reason}");
    assert!(!reason.contains("cancel"), "{reason}");
}

/// The module had all the tests that a search finds before it was recorded.
#[test]
fn a_stub_answers_each_call_as_it_was_answered_and_a_live_field_costs_no_call() {
    let source = "exports.lap = (watch, runner) => {\n  if (Buffer.from(runner.name).toString('hex') !== '416461') return 'who?';\n  \
        const start = watch.read();\n  return `${watch.read() - start} s`;\n};\n";
    let watch = "const fs = require('fs');\nexports.Watch = class {\n  read() {\n    \
        fs.appendFileSync('tick', 'x'.repeat(fs.existsSync('tick') ? 34 : 17));\n    return fs.statSync('tick').size;\n  }\n};\n";
    let main = "const watch = new (require('./src/watch.js').Watch)();\n\
        require('./src/lap.js').lap(watch, { name: 'Ada', link: new (require('net').Socket)() });\n";
    let project = Project::commonjs("mocha").with_files(&[("src/lap.js", source), ("src/watch.js", watch)]);
    assert!(!generate(&project, &["src/lap.js"], 0).code_for("src/lap.js").contains("Ada"));
    record(&project, &["node", "-e", main]).assert_code(0);
    let generation = generate(&project, &["src/lap.js"], 0);
    assert!(generation.code_for("src/lap.js").contains("34 s"), "{}", generation.output);
    generation.assert_catches(&project, "src/lap.js", &[("- start", "+ start")]);
}

const AWKWARD_JS: &str = include_str!("../../fixtures/recording/awkward.cjs.txt");
const AWKWARD_PY: &str = include_str!("../../fixtures/recording/awkward.py.txt");

#[test]
fn the_command_behaves_as_it_does_alone() {
    let crlf = format!("\u{feff}{}", AWKWARD_JS.replace('\n', "\r\n"));
    let project = Project::pytest(&[("package.json", "{}"), ("a [b]/main.cjs", &crlf), ("a [b]/main.py", AWKWARD_PY)]);
    project.write("../run.sh", "#!/bin/sh\nexec \"$@\"\n");
    for command in [["node", "a [b]/main.cjs"], [".venv/bin/python", "a [b]/main.py"]] {
        let alone = project.run(&[&["/bin/sh", "../run.sh"], &command[..]].concat());
        let recorded = record(&project, &command);
        assert_eq!((recorded.code, &recorded.stdout), (alone.assert_code(7).code, &alone.stdout), "{recorded}");
        assert!(recorded.stderr.starts_with(&alone.stderr), "{recorded}");
    }
    for module in held(&project) {
        let functions = list(&module["functions"]);
        assert!(functions.contains(&"forked".into()) || text(&module["sourceFile"]).ends_with("cjs"), "{module:#}");
        assert!(["threaded", "spawned"].iter().all(|name| functions.contains(&Value::from(*name))), "{module:#}");
    }
    assert_eq!(held(&project).len(), 2);
}

#[test]
fn each_runner_is_recorded_and_a_compiler_gets_the_real_source() {
    let test = "const { double } = require('../src/b.cjs');\nit('doubles', () => { double(2); });\n";
    let project = Project::vitest(&[
        ("src/a.ts", "export const half = (whole: number): number => whole / 2;\n"),
        ("src/b.cjs", "exports.double = (part) => part * 2;\n"),
        (
            "test/a.test.ts",
            "import { it } from 'vitest';\nimport { half } from '../src/a';\nit('halves', () => { half(2); });\n",
        ),
        ("test/b.spec.cjs", test),
        ("test/main.ts", "import { half } from '../src/a.ts';\nhalf(2);\n"),
    ]);
    let runs = [
        ("vitest run a.test", "src/a.ts"),
        ("tsx test/main.ts", "src/a.ts"),
        ("mocha test/b.spec.cjs", "src/b.cjs"),
        ("jest --cacheDirectory ../jest --testMatch **/*.spec.cjs", "src/b.cjs"),
    ];
    for (command, source) in runs {
        record(&project, &format!("node_modules/.bin/{command}").split(' ').collect::<Vec<_>>()).assert_code(0);
        assert_eq!(held(&project).iter().map(|module| text(&module["sourceFile"])).collect::<Vec<_>>(), [source]);
        project.precedent(&["record", "--clear"]).assert_code(0);
    }
    record(&project, &["node", "test/main.ts"]).assert_code(0);
    assert_eq!(held(&project)[0]["sourceFile"], "src/a.ts");
    let copied = record(&project, &["node", "-e", "process.stdout.write(require('fs').readFileSync('src/a.ts'))"]);
    assert_eq!(copied.assert_stderr("recorded nothing").stdout, project.read("src/a.ts"));
}

#[test]
fn a_class_with_no_constructor_is_recorded_and_an_edit_is_seen() {
    let source = "class Base { constructor(step) { this.step = step; } }\n\
        class Counter extends Base { total = 0; add(times) { return (this.total += times * this.step); } }\n\
        class Plain { twice(it) { return it * 2; } }\nmodule.exports = { Counter, Plain };\n";
    let main = "const { Counter, Plain } = require('./src/a.js');\nconsole.log(new Counter(3).add(2), new Plain().twice(4));\n";
    let project = Project::new(&[("package.json", "{}"), ("src/a.js", source)]);
    assert_eq!(record(&project, &["node", "-e", main]).assert_code(0).stdout, "6 8\n");
    let functions = list(&held(&project)[0]["functions"]).to_vec();
    assert!(["Counter.add", "Plain.twice"].iter().all(|name| functions.contains(&Value::from(*name))), "{functions:?}");
    project.write("src/a.js", source.replace("* 2", "* 5"));
    assert_eq!(record(&project, &["node", "-e", main]).assert_code(0).stdout, "6 20\n");
    assert_eq!(held(&project)[0]["hasChanged"], false);
}

fn counter(ending: &str) -> Project {
    let main = format!(
        "const {{ sign }} = require('./src/sign.js'), {{ next }} = require('./src/next.js');\n\
         for (let turn = 0; turn < Number(process.argv[2]); turn++) next(sign(turn - 2), 'password=' + '{SECRET}');\n{ending}"
    );
    Project::new(&[
        ("package.json", "{}"),
        ("main.js", &main),
        ("src/sign.js", "exports.sign = (number) => (number < 0 ? -1 : 1);\n"),
        ("src/next.js", "exports.next = (number, query) => number + query.length;\n"),
    ])
}

#[test]
fn a_long_run_that_is_killed_leaves_a_small_recording() {
    let project = counter("process.kill(process.pid, 'SIGKILL');");
    record(&project, &["node", "main.js", "200000"]).assert_code(137);
    assert_no_secret(&project);
    let calls = |project| held(project).iter().map(|module| module["calls"].as_u64().unwrap()).collect::<Vec<_>>();
    assert_eq!(calls(&project), [2, 4]);
    record(&project, &["node", "main.js", "10"]).assert_stderr("0 new calls");
    // A crash may cut the last line short.
    for (path, bytes) in Snapshot::of(&project.path(".precedent/recordings")).files() {
        project.write(&format!(".precedent/recordings/{path}"), &bytes[..bytes.len() - 9]);
    }
    assert_eq!(calls(&project), [1, 3]);
}

#[test]
fn a_server_hears_the_signal_and_only_chosen_files_are_watched() {
    let project = counter(
        "process.on('SIGINT', () => process.exit(5)); require('fs').writeFileSync('up', ''); setInterval(() => {}, 99);",
    );
    let args = ["record", "--include", "src", "--exclude", "**/next.*", "--", "node", "main.js", "5"];
    let mut running = project.start_precedent("", &args);
    while !project.path(".precedent/recordings").exists() || !project.path("up").exists() {
        assert!(!running.has_exited());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    running.interrupt();
    running.finish().assert_code(5);
    assert_eq!(held(&project).iter().map(|module| text(&module["sourceFile"])).collect::<Vec<_>>(), ["src/sign.js"]);
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let project = counter("");
    record(&project, &["no-such-program"]).assert_code(2).assert_stderr("cannot run no-such-program");
    project.precedent(&["record", "--include", "src/[", "--", "true"]).assert_code(2).assert_stderr("a glob such as");
    project.precedent(&["record", "--include", "lib", "--", "true"]).assert_code(2).assert_stderr("no source file");
    project.precedent(&["record"]).assert_code(2);

    let later = r#"{"version":2,"file":"src/sign.js","source":""}"#;
    project.write(".precedent/recordings/later.jsonl", later);
    record(&project, &["node", "main.js", "1"]).assert_code(2).assert_stderr("a later version");
    assert_eq!(project.read(".precedent/recordings/later.jsonl"), later);
}
