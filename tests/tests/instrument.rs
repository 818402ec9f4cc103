//! Instrumented code behaves as its original, and each mutant as the original with that one change.

#[path = "instrument/grammar.rs"]
mod grammar;

use std::process::Command;

use precedent_corpus::syntax::Syntax;
use precedent_engine::instrument::{Instrumented, PYTHON_COUNTERS, SiteKind, instrument};
use precedent_tests::{Output, Project, Running};
use serde_json::{Value, json};

const RANDOM_MODULES: u64 = 24;

fn instrumented(name: &str, source: &str) -> Instrumented {
    let syntax = Syntax::parse(name.into(), source.into()).unwrap();
    assert!(syntax.check().is_ok(), "{source}");
    instrument(&syntax)
}

fn run(project: &Project, program: &str, args: &[&str]) -> Output {
    let mut command = Command::new(if program.contains('/') { project.path(program) } else { program.into() });
    command.args(args).current_dir(project.root());
    let output = Running::start(command).finish();
    output.assert_code(0);
    output
}

/// Runs each module's `main` as written, instrumented, and under each mutant, and fails on any difference. Returns,
/// for each module: how many mutants changed the outcome, the sites that were hit, and the values that were compared.
fn compare(name: &str, sources: &[String]) -> Vec<Value> {
    let modules = sources.iter().map(|source| {
        let Instrumented { text, patches, .. } = instrumented(name, source);
        let line_of_main = |text: &str| text.lines().position(|line| line.contains(" main(a, b, log)"));
        assert_eq!(line_of_main(&text), line_of_main(source));
        let mutants = patches.iter().map(|(site, patch)| {
            json!([site, format!("{}{}{}", &source[..patch.range.start], patch.text, &source[patch.range.end..])])
        });
        json!({ "source": source, "instrumented": text, "mutants": mutants.collect::<Vec<_>>() })
    });
    let project = Project::pytest(&[
        ("modules.json", &Value::from_iter(modules).to_string()),
        ("precedent_counters.py", PYTHON_COUNTERS),
        ("compare.py", include_str!("instrument/compare.py")),
        ("compare.cjs", include_str!("instrument/compare.cjs")),
    ]);
    let output = if name.ends_with(".py") {
        run(&project, ".venv/bin/python", &["compare.py"])
    } else {
        run(&project, "node", &["compare.cjs"])
    };
    output.json().as_array().unwrap().clone()
}

fn killed(reports: &[Value]) -> u64 {
    reports.iter().map(|report| report["killed"].as_u64().unwrap()).sum()
}

fn with_line_endings(source: &str) -> [String; 2] {
    [source.into(), source.replace('\n', "\r\n")]
}

#[test]
fn random_javascript_and_its_mutants_behave_as_written() {
    let sources: Vec<String> = (0..RANDOM_MODULES).map(grammar::javascript).collect();
    assert!(killed(&compare("module.js", &sources)) > 300);
}

#[test]
fn random_python_and_its_mutants_behave_as_written() {
    let sources: Vec<String> = (0..RANDOM_MODULES).map(grammar::python).collect();
    assert!(killed(&compare("module.py", &sources)) > 300);
}

#[test]
fn awkward_javascript_behaves_as_written() {
    let source = include_str!("instrument/awkward.js.txt");
    assert!(killed(&compare("module.js", &with_line_endings(source))) > 200);
    assert!(killed(&compare("module.ts", &[source.into()])) > 100);
}

#[test]
fn awkward_python_behaves_as_written() {
    assert!(killed(&compare("module.py", &with_line_endings(include_str!("instrument/awkward.py.txt")))) > 100);
}

#[test]
fn python_with_no_simple_statement_loads_the_counters_itself() {
    let source = "def f(a=1 if True else 2):\n    return a + 1\nclass A:\n    b = f() or 0\nif A.b:\n    print(A.b)";
    let text = instrumented("module.py", source).text;
    let project = Project::pytest(&[("module.py", &text), ("precedent_counters.py", PYTHON_COUNTERS)]);
    assert_eq!(run(&project, ".venv/bin/python", &["module.py"]).stdout, "2\n");
}

#[test]
fn deep_expressions_still_compile() {
    let nested = (0..60).fold("a".to_owned(), |inner, _| format!("(1 if a and {inner} else 0)"));
    let text = instrumented("module.py", &format!("def f(a):\n    return {nested}\nprint(f(1))\n")).text;
    let project = Project::pytest(&[("module.py", &text), ("precedent_counters.py", PYTHON_COUNTERS)]);
    assert_eq!(run(&project, ".venv/bin/python", &["module.py"]).stdout, "1\n");
}

#[test]
fn endless_loops_run_out_of_fuel() {
    let python = ["while True: pass", "for _ in iter(int, 1): pass", "[0 for _ in iter(int, 1) if False]"];
    let python = python.map(|body| format!("def main(a, b, log):\n    {body}\n"));
    let javascript = ["for (;;);", "do { try { log.pop() } catch {} } while (true)"];
    let javascript = javascript.map(|body| format!("function main(a, b, log) {{ {body} }}"));
    for report in [compare("module.py", &python), compare("module.js", &javascript)].concat() {
        assert_eq!(report["exhausted"], true);
    }
}

#[test]
fn compared_values_are_logged() {
    let javascript = r#"function main(a, b, log) {
        const key = "k";
        switch (key) { case "case": }
        return [key === "equal", 7 < 42, key.startsWith("prefix"), ["member"].includes(key), key in { within: 1 },
            ({ table: 1 })[key], new Map([["map", 1]]).get(key)];
    }"#;
    let python = r#"def main(a, b, log):
    key = "k"
    match key:
        case "case": pass
    log += [key == "equal", 7 < 42, key.startswith(("prefix",)), key in ["member"], key not in {"within": 1}]
    return {"map": 1}.get(key), {"table": 1}[key]
"#;
    for (name, source) in [("module.js", javascript), ("module.py", python)] {
        let compared = compare(name, &[source.into()])[0]["compared"].as_array().unwrap().clone();
        for wanted in ["case", "equal", "prefix", "member", "within", "table", "map"] {
            assert!(compared.contains(&json!(["k", wanted])), "{name} lacks {wanted}: {compared:?}");
        }
        assert!(compared.contains(&json!([7, 42])));
    }
}

/// How many counted branches were taken, and how many there are.
fn coverage(name: &str, source: &str) -> Value {
    let hit = compare(name, &[source.into()])[0]["hit"].as_array().unwrap().clone();
    let sites = instrumented(name, source).sites.into_iter().enumerate();
    let counted: Vec<_> =
        sites.filter(|(_, site)| matches!(site.kind, SiteKind::Branch { counted: true, .. })).collect();
    json!([counted.iter().filter(|(id, _)| hit.contains(&json!(id))).count(), counted.len()])
}

#[test]
fn counted_branches_are_those_of_coverage_py() {
    let source = include_str!("instrument/awkward.py.txt");
    let driver = "import module\nfor a, b in __import__('compare').INPUTS:\n    try: module.main(a, b, [])\n    except Exception: pass";
    let project = Project::pytest(&[
        ("module.py", source),
        ("driver.py", driver),
        ("compare.py", include_str!("instrument/compare.py")),
        ("precedent_counters.py", PYTHON_COUNTERS),
    ]);
    run(&project, ".venv/bin/python", &["-m", "coverage", "run", "--branch", "--include=module.py", "driver.py"]);
    let totals = &run(&project, ".venv/bin/python", &["-m", "coverage", "json", "-q", "-o", "-"]).json()["totals"];
    assert_eq!(coverage("module.py", source), json!([totals["covered_branches"], totals["num_branches"]]));
}

#[test]
fn counted_branches_are_those_of_istanbul() {
    let source = include_str!("instrument/awkward.js.txt");
    let driver = r#"const { createInstrumenter } = require("istanbul-lib-instrument");
        const source = require("fs").readFileSync("module.js", "utf8");
        const main = new Function(createInstrumenter().instrumentSync(source, "module.js") + "\nreturn main")();
        (async () => {
            for (const [a, b] of require("./compare.cjs").INPUTS) await main(a, b, []).catch(() => {});
            const counts = Object.values(Object.values(__coverage__)[0].b).flat();
            console.log(JSON.stringify([counts.filter(Boolean).length, counts.length]));
        })();"#;
    let files =
        [("module.js", source), ("driver.cjs", driver), ("compare.cjs", include_str!("instrument/compare.cjs"))];
    assert_eq!(coverage("module.js", source), run(&Project::vitest(&files), "node", &["driver.cjs"]).json());
}

#[test]
fn typescript_passes_type_checks_and_babel_and_keeps_its_lines() {
    let source = include_str!("instrument/typed.tsx.txt");
    let text = instrumented("typed.tsx", source).text;
    let test = r#"import { Account, Level, badge, pair, total } from "./typed";
        test("behaves", () => {
            const [count, label]: readonly [number, string] = pair();
            const sum: number = total([{ price: 2 }, {}], Level.High);
            expect([count, label, sum, new Account(3).owns(3), badge(2)]).toEqual([1, "a", 4, true, ["b", 2]]);
        });"#;
    let config = r#"module.exports = { transform: { "tsx?$": ["ts-jest", { tsconfig: {
        strict: true, noUnusedLocals: true, noImplicitReturns: true, target: "es2020", lib: ["es2020"],
        module: "commonjs", jsx: "react", jsxFactory: "h", types: ["jest"], skipLibCheck: true } }] } };"#;
    let files = [("package.json", "{}"), ("jest.config.js", config), ("typed.tsx", &text), ("typed.test.ts", test)];
    let project = Project::vitest(&files);
    run(&project, "node_modules/.bin/jest", &["--cacheDirectory=cache"]);
    let babel =
        r#"require("@babel/core").transformFileSync("typed.tsx", { parserOpts: { plugins: ["typescript", "jsx"] } })"#;
    run(&project, "node", &["-e", babel]);

    for start in
        ["", "#!/usr/bin/env node\n", "// a\n// b\n", "/**\n * a\n */\n", "import a from 'a'\n", "'use strict'\r\n"]
    {
        let source = format!("{start}export function f() {{\n  marker\n}}\n");
        let line = |text: &str| text.lines().position(|line| line.contains("marker"));
        assert_eq!(line(&instrumented("a.ts", &source).text), line(&source), "{source}");
    }
}

#[test]
fn branches_say_what_held() {
    let check = |name: &str, source: String, holds: &str, fails: &str| {
        let phrases = instrumented(name, &source).sites.into_iter().filter_map(|site| match site.kind {
            SiteKind::Branch { when, .. } => Some(when.unwrap_or_default()),
            _ => None,
        });
        assert_eq!(phrases.take(2).collect::<Vec<_>>(), [holds, fails], "{source}");
    };
    for (javascript, python, holds, fails) in [
        ("amount < 0", "amount < 0", "amount is below 0", "amount is at least 0"),
        ("10 < this.limit", "10 < self._limit", "limit is above 10", "limit is at most 10"),
        ("start === end", "start == end", "start equals end", "start does not equal end"),
        ("!items.length", "len(items) == 0", "items is empty", "items is not empty"),
        ("user.isAdmin", "user.is_admin()", "user is admin", "user is not admin"),
        ("result.ok", "result.ok", "result.ok is truthy", "result.ok is falsy"),
        ("url.startsWith('/')", "url.startswith('/')", "url starts with \"/\"", "url does not start with \"/\""),
        ("x > 0 && y > 0", "x > 0 and y > 0", "x is above 0 and y is above 0", "x is at most 0 or y is at most 0"),
        ("user?.age < 5", "age(user) < 5", "", ""),
        ("this.size === size", "self.size == size", "", ""),
    ] {
        check("a.js", format!("if ({javascript}) f()"), holds, fails);
        check("a.py", format!("if {python}:\n    f()"), holds, fails);
    }
    // What holds of a parameter after an assignment need not hold of the argument.
    check("a.js", "function f(end) { end += 1; if (end < 0) g() }".into(), "", "");
    check("a.py", "def f(end):\n    end += 1\n    if end < 0:\n        g()".into(), "", "");
}

#[test]
fn mutants_cover_the_usual_slips_but_not_what_runs_at_import() {
    let check = |name: &str, source: &str, expected: &[&str]| {
        let mutants = instrumented(name, source).sites.into_iter().filter_map(|site| match site.kind {
            SiteKind::Mutant { original, replacement } => Some(format!("{original} → {replacement}")),
            _ => None,
        });
        assert_eq!(mutants.collect::<Vec<_>>(), expected);
    };
    check(
        "a.js",
        "const top = 1 + 2; function f(a) { a.done?.(); throw new Error('no') }",
        &[
            "{ a.done?.(); throw new Error('no') } → {}",
            "a.done?.() → (removed)",
            "a.done?.… → a.done…",
            "throw new Error('no') → (removed)",
            "'no' → \"\"",
        ],
    );
    check(
        "a.py",
        "top = 1 + 2\ndef f(a: 'int' = 3):\n    'Doc.'\n    g(a in top)\n    raise E(f'bad {a}!')\n",
        &[
            "g(a in top) → (removed)",
            "a in top → a not in top",
            "raise E(f'bad {a}!') → (removed)",
            "bad → (removed)",
            "! → (removed)",
        ],
    );
}
