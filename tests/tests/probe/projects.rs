//! The shapes of project in which a probe must work, or fail with a clear error.

use camino::Utf8Path;
use fs_err::os::unix::fs::symlink;
use precedent_corpus::case::Item;
use precedent_corpus::workspace::Framework;
use precedent_engine::Error;
use precedent_engine::runner::{Import, Outcome, Program, Value};
use precedent_tests::Project;

use crate::site::{Site, result, text, thrown};

const COUNTER: &str =
    "let count = 0; export const next = () => ++count; export const refuse = () => { throw Error('no'); };";

fn import(name: &str, specifier: &str) -> Import {
    Import { name: name.into(), specifier: specifier.into(), item: Item::Whole, required: false }
}

/// Imports the site's module as an ES module, and expects a fresh one in each batch.
fn counts_afresh(site: &Site) {
    let mut probe = site.probe_on(&[], 0);
    for _ in 0..2 {
        let [first, second, refused] = site.observe(&mut probe, ["m.next()", "m.next()", "m.refuse()"]);
        assert_eq!([result(&first), result(&second)], [1, 2].map(Value::Int));
        assert_eq!(thrown(&refused), ("no", true, false));
    }
}

#[test]
fn mocha_loads_es_modules() {
    let site = Site::new(Framework::Mocha).with(&[("src/m.mjs", COUNTER)]);
    counts_afresh(&Site { source: "src/m.mjs", test_file: "test/m.test.mjs", ..site });
}

#[test]
fn jest_loads_es_modules() {
    let manifest = r#"{ "scripts": { "test": "NODE_OPTIONS=--experimental-vm-modules jest" },
                        "jest": { "transform": {}, "testMatch": ["**/*.test.mjs"] } }"#;
    let site = Site::new(Framework::Jest).with(&[("package.json", manifest), ("src/m.mjs", COUNTER)]);
    counts_afresh(&Site { source: "src/m.mjs", test_file: "test/m.test.mjs", ..site });
}

#[test]
fn ts_jest_takes_the_harness() {
    let site = Site::new(Framework::Jest).with(&[
        ("jest.config.js", "module.exports = { preset: 'ts-jest' };"),
        (
            "tsconfig.json",
            r#"{ "compilerOptions": { "strict": true, "lib": ["es2020"], "types": [], "skipLibCheck": true } }"#,
        ),
        ("src/n.ts", COUNTER),
    ]);
    counts_afresh(&Site { source: "src/n.ts", test_file: "test/n.test.ts", ..site });
}

#[test]
fn vitest_runs_in_threads() {
    let site = Site::new(Framework::Vitest)
        .with(&[("vitest.config.js", "export default { test: { pool: 'threads' } };"), ("src/n.ts", COUNTER)]);
    assert_eq!(site.run_file(&site.test_text(&[("saves", "m.save()")])).effects.len(), 1);
    counts_afresh(&Site { source: "src/n.ts", ..site });
}

#[test]
fn workspace_links_lead_to_the_copy() {
    let manifest = |name: &str, needs: &str| {
        format!(
            r#"{{ "name": "@shop/{name}", "type": "module", "main": "src/m.ts", "devDependencies": {{ {needs} }} }}"#
        )
    };
    let project = Project::new(&[
        ("package.json", r#"{ "workspaces": ["my [libs]/*"], "devDependencies": { "vitest": "*" } }"#),
        ("my [libs]/core/package.json", &manifest("core", r#""@shop/base": "*", "@shop/kit": "*""#)),
        ("my [libs]/core/vitest.config.js", "export default { test: { testTransformMode: { web: ['**'] } } };"),
        ("my [libs]/core/src/m.ts", "export const which = 'original';"),
        ("my [libs]/kit/package.json", &manifest("kit", r#""@shop/core": "*""#)),
        ("my [libs]/kit/src/m.ts", "export { which } from '@shop/core';"),
        ("my [libs]/base/package.json", &manifest("base", "")),
        ("my [libs]/base/src/m.ts", "export { base } from '../../deep/src/m';"),
        ("my [libs]/deep/package.json", &manifest("deep", "")),
        ("my [libs]/deep/src/m.ts", "export const base: string = 'base';"),
        (".env", "TOKEN=hunter2"),
    ])
    .with_node_modules("");
    fs_err::create_dir(project.path("node_modules/@shop")).unwrap();
    for name in ["core", "kit", "base"] {
        symlink(format!("../../my [libs]/{name}"), project.path(&format!("node_modules/@shop/{name}"))).unwrap();
    }
    let (source, test_file) = ("my [libs]/core/src/m.ts", "my [libs]/core/test/m.test.ts");
    let site = Site { project, framework: Framework::Vitest, source, test_file };
    let mut probe = site.probe_on(&[(Utf8Path::new(source), "export const which = 'copy';")], 0);
    let imports = vec![import("kit", "@shop/kit"), import("base", "@shop/base")];
    let seen = probe.run(&[&[Program { imports, ..site.program("kit.which + ' ' + base.base") }]]).unwrap();
    assert_eq!(result(&seen[0]), text("copy base"));
}

#[test]
fn the_copy_wins_over_an_editable_install() {
    let (source, test_file) = ("my [lib]/src/m.py", "my [lib]/tests/test_m.py");
    let project = Project::new(&[("my [lib]/pyproject.toml", "[project]\nname = 'm'"), (source, "which = 'original'")]);
    let site = Site { project: project.with_empty_venv(), framework: Framework::Pytest, source, test_file };
    let Err(Error::Environment(message)) = site.runner() else { panic!("pytest was found") };
    assert!(message.contains(".venv/bin/python -m pip install pytest"), "{message}");

    let installed = Project::pytest(&[]);
    let packages = |project: &Project| {
        let version = project.path(".venv/lib").read_dir_utf8().unwrap().next().unwrap().unwrap();
        version.path().join("site-packages").canonicalize_utf8().unwrap()
    };
    let entries = format!("{}\n{}\n", site.project.path("my [lib]/src"), packages(&installed));
    fs_err::write(packages(&site.project).join("m.pth"), entries).unwrap();
    let mut probe = site.probe_on(&[(Utf8Path::new(source), "which = 'the copy'")], 0);
    assert_eq!(site.values(&mut probe, ["m.which"]), [text("the copy")]);
}

#[test]
fn fixtures_are_fresh_for_each_program() {
    let conftest = "import pytest\n@pytest.fixture\ndef basket(): return []\n";
    let site = Site::new(Framework::Pytest).with(&[("tests/conftest.py", conftest)]);
    let using = |fixture: &str, expression| Program { fixtures: vec![fixture.into()], ..site.program(expression) };
    let basket = using("basket", "basket.append(1) or len(basket)");
    let folder = using("tmp_path", "(tmp_path / 'a').mkdir() or 1");
    let patch = using("monkeypatch", "monkeypatch.setattr(m, 'count', m.count + 1) or m.count");
    let printed = using("capsys", "print(end='x') or len(capsys.readouterr().out)");
    let programs = [&basket, &basket, &folder, &folder, &patch, &patch, &printed, &printed, &using("absent", "1")];
    let seen = site.probe_on(&[], 0).run(&[&programs.map(Program::clone)]).unwrap();
    assert!(seen[..8].iter().all(|seen| result(seen) == Value::Int(1)));
    assert!(matches!(&seen[8].outcome, Outcome::Invalid(reason) if reason.contains("absent")));
}

#[test]
fn a_program_may_remove_its_working_folder_or_import_what_exits() {
    let site = Site::new(Framework::Pytest).with(&[("src/fatal.py", "import os\nos._exit(1)")]);
    let fatal = Program { imports: vec![import("fatal", "fatal")], ..site.program("1") };
    let programs = [site.program("m.shutil.rmtree(m.os.getcwd())"), fatal, site.program("m.read('data/a.txt')")];
    let seen = site.probe_on(&[], 0).run(&[&programs]).unwrap();
    assert!(!seen[0].effects.is_empty() && matches!(seen[1].outcome, Outcome::Invalid(_)), "{seen:?}");
    assert_eq!(result(&seen[2]), text("a"));
}

#[test]
fn what_is_not_installed_is_named_with_its_fix() {
    let check = |site: Site, wanted: &str| match site.runner().err() {
        Some(Error::Environment(message)) => assert!(message.contains(wanted), "{message}"),
        other => panic!("{other:?}"),
    };
    let bare = Site::new(Framework::Jest).with(&[("pnpm-lock.yaml", "")]);
    bare.project.remove("node_modules");
    check(bare, "jest is not installed. Run `pnpm install`");
    let needy = [("package.json", r#"{ "dependencies": { "absent": "1" } }"#)];
    check(Site::new(Framework::Vitest).with(&needy), "absent is not installed. Run `npm install`");
    let needy = [("pyproject.toml", "[project]\nname = 'm'\ndependencies = ['Absent.lib>=1']"), ("uv.lock", "")];
    check(Site::new(Framework::Pytest).with(&needy), "Run `uv sync`");
}

#[test]
fn a_start_that_fails_says_why() {
    let check = |framework, file: (&str, &str), kind: fn(String) -> Error, wanted: &str| {
        let error = Site::new(framework).with(&[file]).probe_on(&[], 0).ready().unwrap_err();
        let message = error.to_string();
        assert_eq!(format!("{error:?}"), format!("{:?}", kind(message.clone())));
        assert!(message.contains(wanted) && !message.contains("/copy/"), "{message}");
    };
    let failing =
        "import pytest\n@pytest.fixture(autouse=True)\ndef database(): __import__('os').environ['DATABASE_URL']";
    check(Framework::Pytest, ("src/m.py", "import absent"), Error::Module, "No module named 'absent'");
    check(Framework::Pytest, ("src/m.py", "import os\nos._exit(0)"), Error::Module, "ended the process");
    check(Framework::Pytest, ("conftest.py", "import absent"), Error::Environment, "absent");
    check(Framework::Pytest, ("conftest.py", failing), Error::Input, "DATABASE_URL");
    check(Framework::Pytest, ("conftest.py", failing), Error::Input, "sandbox.env");
    check(Framework::Mocha, ("src/m.js", "process.exit(0)"), Error::Module, "tried to exit");
    check(Framework::Mocha, (".mocharc.json", r#"{ "spec": "src/*.js" }"#), Error::Input, "for a test file");
    check(Framework::Jest, ("jest.config.js", "throw Error('bad config')"), Error::Input, "bad config");
    check(Framework::Vitest, ("src/m.ts", "throw Error('at import')"), Error::Module, "at import");
    let elsewhere = "export default { test: { include: ['spec/*'] } };";
    check(Framework::Vitest, ("vitest.config.js", elsewhere), Error::Input, "for a test file");
}
