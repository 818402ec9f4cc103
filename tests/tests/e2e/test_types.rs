//! `--type`: where each type draws the line of stubs, and what it then catches.

use precedent_tests::Project;

use crate::generation::{generate, list, text};
use crate::recording::{SECRET, recorded_shop};
use crate::stack::Stack;

on_each_stack!(the_three_types_differ_and_catch_a_status_and_a_body, the_teams_client_is_sent_to_other_routes);

fn the_three_types_differ_and_catch_a_status_and_a_body(stack: Stack) {
    let (project, [(source, status), (service, _), _]) = recorded_shop(stack);
    let faults = [status[0], ("sign in first", "who is there")];
    let [unit, integration, e2e] = ["unit", "integration", "e2e"].map(|kind| {
        let generation = generate(&project, &[source, "--type", kind], 0);
        assert_eq!(generation.test_for(source)["type"], kind);
        assert!(!generation.code_for(source).contains(SECRET));
        if kind != "unit" {
            generation.assert_catches(&project, source, &faults);
        }
        generation.file_for(source).to_owned()
    });
    let sends_requests = |file: &str| project.read(file).contains(stack.pick("supertest", "test_client()"));
    assert_eq!([&unit, &integration, &e2e].map(|file| sends_requests(file)), [false, false, true]);
    assert!(project.read(&integration).contains("SELECT") && !project.read(&e2e).contains("SELECT"));

    // Only a real service can be wrong, and only a real database can refuse a query.
    let passes = |path: &str, right: &str, wrong: &str| {
        let original = project.read(path);
        project.write(path, original.replace(right, wrong));
        let verdicts = [&unit, &integration, &e2e].map(|file| project.run_tests(&[file]).code == Some(0));
        project.write(path, original);
        verdicts
    };
    assert_eq!(passes(service, "payment declined", "no money"), [true, false, false]);
    assert_eq!(
        passes(stack.pick("src/app.js", "src/shop/app.py"), "stock INTEGER", "left INTEGER"),
        [true, true, false]
    );
    assert!(!project.path("shop.db").exists());
}

fn the_teams_client_is_sent_to_other_routes(stack: Stack) {
    let project = stack.fixture(&["notes"]);
    let source = stack.pick("src/app.js", "src/app/web.py");
    project.write("precedent.toml", "type = \"e2e\"\n");
    let generation = generate(&project, &[source], 0);
    let cases = list(&generation.test_for(source)["cases"]);
    assert!(cases.iter().any(|case| text(&case["description"]).starts_with("DELETE /notes/:id")), "{cases:#?}");
    generation.assert_catches(&project, source, &[("404", "410"), ("no such note", "gone")]);
    assert!(list(&generate(&project, &[source], 0).report["tests"]).is_empty());
}

#[test]
fn an_inline_handler_keeps_its_variable_and_faults_in_the_set_up_are_counted() {
    let source = "import express from 'express';\n\nexport function createApp() {\n  const app = express();\n  \
        app.get('/admin', (req, res) => res.sendStatus(req.get('x-api-key') === process.env.ADMIN_API_KEY ? 200 : 401));\n  \
        return app;\n}\n";
    let run = "import request from 'supertest';\nimport { createApp } from './src/app.js';\n\
        await request(createApp()).get('/admin').set('x-api-key', process.env.ADMIN_API_KEY).expect(200);\n";
    let mut project = Project::vitest(&[("src/app.js", source)]);
    project.set_env("ADMIN_API_KEY", SECRET);
    project.precedent(&["record", "--", "node", "--input-type=module", "-e", run]).assert_code(0);
    let generation = generate(&project, &["src/app.js", "--type", "e2e"], 0);
    let (test, code) = (generation.test_for("src/app.js"), generation.code_for("src/app.js"));
    assert!(list(&test["cases"]).iter().any(|case| case["origin"] == "recording") && !code.contains(SECRET), "{code}");
    assert!(generation.report["mutationScore"].as_f64() >= Some(90.0), "{:#}", generation.report);
}

#[test]
fn a_command_line_is_judged_by_its_output_and_exit_code() {
    let source = "def main(argv: list[str]) -> int:\n    if not argv:\n        print('usage: greet NAME')\n        return 2\n    \
        print(f'Hello, {argv[0]}!')\n    return 0\n";
    let project = Project::pytest(&[("src/greet.py", source)]);
    let generation = generate(&project, &["src/greet.py", "--type", "e2e"], 0);
    generation.assert_catches(&project, "src/greet.py", &[("return 2", "return 1"), ("Hello", "Bye")]);
}

#[test]
fn with_no_way_in_the_reason_names_the_next_step() {
    let (project, source) = Stack::Pytest.project_with_clamp();
    let generation = generate(&project, &[&source, "--type", "e2e"], 1);
    assert!(text(&generation.skip_of(&source)["reason"]).contains("precedent record"));
    project.write("precedent.toml", "type = \"system\"\n");
    project.precedent(&["generate-tests"]).assert_code(2).assert_stderr("\"integration\"");
}
