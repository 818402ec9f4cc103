//! Packs: what they hold, what is refused, and what they give a repository that has no tests.

use camino::Utf8Path;
use precedent_tests::{Changes, Project};
use serde_json::{Value, json};

use crate::generation::{generate, list};

const JEST_SUITE: &str = r#"const { announce } = require("./announce")

function makeParcel() {
	return { weight: 4711, label: "fragile glass" }
}

test("announces a parcel", () => {
	const listener = jest.fn()
	announce(makeParcel(), listener)
	expect(listener).toHaveBeenCalledTimes(1)
})
"#;
const ANNOUNCE: &str = "exports.announce = (parcel, listener) => { listener(parcel.label) }\n";
const DISPATCH: &str =
    "export function dispatch(parcel, listener) {\n  listener(parcel.label, parcel.weight > 10);\n}\n";

fn shop() -> Project {
    Project::new(&[]).with_folder("example")
}

fn report(project: &Project, args: &[&str]) -> Value {
    project.precedent(&[args, &["--json"]].concat()).assert_code(0).json()
}

fn export(project: &Project, flags: &[&str]) -> String {
    report(project, &[&["pack", "export", "out.json"], flags].concat());
    project.read("out.json")
}

fn ids(listed: &Value) -> Vec<&str> {
    let mut ids: Vec<_> = list(&listed["patterns"]).iter().map(|pattern| pattern["id"].as_str().unwrap()).collect();
    ids.sort_unstable();
    ids
}

fn parsed(pack: &str) -> Value {
    serde_json::from_str(pack).unwrap()
}

fn jest_pack(suite: &str) -> String {
    let manifest = r#"{ "name": "post", "scripts": { "test": "jest" } }"#;
    export(&Project::new(&[("package.json", manifest), ("announce.js", ANNOUNCE), ("announce.test.js", suite)]), &[])
}

#[test]
fn a_pack_and_the_settings_may_be_utf16_and_doctor_names_a_broken_pack() {
    let wide = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let (pack, project) = (jest_pack(JEST_SUITE), Project::vitest(&[("src/dispatch.js", DISPATCH)]));
    project.write("precedent.toml", wide("packs = ['post.json']\r\n"));
    project.write("post.json", wide(&pack));
    assert_eq!(report(&project, &["pack", "list"])["packs"][0]["patterns"], list(&parsed(&pack)["patterns"]).len());
    project.precedent(&["doctor"]).assert_code(0);
    project.write("post.json", &pack[..pack.len() / 2]);
    assert!(project.precedent(&["doctor"]).assert_code(3).stdout.contains("post.json is cut short"));
}

#[test]
fn a_pack_repeats_to_the_byte_keeps_its_ids_and_meets_the_schema() {
    let (project, other) = (shop().with_node_modules(""), shop());
    let money = "packages/storefront/src/__tests__/money.test.ts";
    other.write(money, format!("\u{feff}\n\n{}", other.read(money)).replace('\n', "\r\n"));

    let pack = export(&project, &[]);

    assert_eq!(pack, export(&other, &[]));
    assert_eq!(ids(&parsed(&pack)), ids(&report(&project, &["learn-patterns"])));
    let schema = Utf8Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/pack.schema.json");
    let script = "const validate = new (require('ajv'))().compile(require(process.argv[1]));
        if (!validate(require('./out.json'))) throw new Error(JSON.stringify(validate.errors));";
    project.run(&["/usr/bin/env", "node", "--input-type=commonjs", "-e", script, schema.as_str()]).assert_code(0);
}

#[test]
fn filters_narrow_a_pack_and_a_list_alike() {
    let project = shop();
    let all = report(&project, &["patterns", "list", "--limit", "99"]);
    let having = |holds: fn(&Value) -> bool| json!({ "patterns": Vec::from_iter(list(&all["patterns"]).iter().filter(|it| holds(it))) });
    let (python, common) = (having(|it| it["language"] == "python"), having(|it| it["examples"] != 1));

    assert_eq!(ids(&parsed(&export(&project, &["--package", "packages/warehouse/"]))), ids(&python));
    assert_eq!(ids(&parsed(&export(&project, &["--min-examples", "2"]))), ids(&common));
    for filter in [["--package", "warehouse"], ["--framework", "pytest"]] {
        assert_eq!(
            ids(&report(&project, &[&["patterns", "list", "--limit", "99"], &filter[..]].concat())),
            ids(&python)
        );
    }
    project.precedent(&["pack", "export", "out.json", "--package", "shed"]).assert_code(2).assert_stderr("warehouse");
    project.precedent(&["pack", "export", "package.json"]).assert_code(2).assert_stderr("is not a pack");
}

#[test]
fn a_pack_holds_no_secret_and_no_path_of_a_machine() {
    let source = "def login(user, password):\n    return user\n";
    let project = Project::new(&[("pyproject.toml", ""), ("auth.py", source)]);
    let token = ["ghp", "aBcDeFgHiJkLmNoPqRsTuVwX"].join("_");
    let suite = format!(
        "from auth import login\nAPI_KEY = 'letmeinplease'\n\
         def test_a():\n    assert login('/home/ann/notes', 'hunter2') == '{root}/x'\n\
         def test_b():\n    assert login({{'client_secret': 'opensesame'}}, API_KEY) == '{token}'\n\
         def test_c():\n    for url in ['mysql://ann:tigerlily@db']:\n        login(url, password='swordfish')\n",
        root = project.root()
    );
    project.write("test_auth.py", suite);

    let pack = export(&project, &[]);

    for text in [
        "/home/ann",
        "hunter2",
        "opensesame",
        "letmeinplease",
        "tigerlily",
        "swordfish",
        &token,
        project.root().as_str(),
    ] {
        assert!(!pack.contains(text), "{text} is in {pack}");
    }
    assert_eq!(list(&parsed(&pack)["patterns"]).len(), 3);
}

#[test]
fn a_bad_pack_exits_2_and_changes_nothing() {
    let (pack, project) = (jest_pack(JEST_SUITE), shop());
    project.write("post.json", &pack);
    report(&project, &["pack", "add", "post.json"]);
    let huge = project.outside("big").join("post.json");
    fs_err::File::create(&huge).unwrap().set_len(300 << 20).unwrap();
    let refuses = |source: &str, message: &str| {
        let before = project.snapshot();
        project.precedent(&["pack", "add", source]).assert_code(2).assert_stderr(message);
        project.precedent(&["pack", "merge", source, "--output", "merged.json"]).assert_code(2).assert_stderr(message);
        assert_eq!(project.changes_since(&before), Changes::default());
        assert_eq!(project.read(".precedent/packs/post.json"), pack);
    };
    for (text, message) in [
        (pack[..pack.len() / 2].into(), "is cut short"),
        (pack.replace("\"version\": 1", "\"version\": 2"), "upgrade Precedent"),
        (pack.replace("\"Bind\"", "\"Bond\""), "is malformed"),
        (pack.replace("\"path\": \"", "\"path\": \"../"), "outside its workspace"),
        (pack.replace("\"indent\": \"", "\"indent\": \"exit();"), "a style that no test file could have"),
        ("{}".into(), "is not a pack"),
    ] {
        project.write("post.json", text);
        refuses("post.json", message);
    }
    refuses(huge.as_str(), "is larger than");
    refuses("absent.json", "cannot be read");
    refuses("npm:absent/pack.json", "is in no installed package");
    refuses("file:///post.json", "is not an https URL");
}

#[test]
fn packs_outlive_the_store_and_rank_below_the_repos_own() {
    let (pack, project) = (jest_pack(JEST_SUITE), shop());
    let id = ids(&parsed(&pack))[0].to_owned();
    let owner = || project.precedent(&["patterns", "show", &id, "--json"]).json()["pack"].take();
    project.write("node_modules/@acme/post/pack.json", &pack);
    project.write("packages/warehouse/.venv/lib/python3.12/site-packages/post/pack.json", &pack);

    report(&project, &["pack", "add", "npm:@acme/post/pack.json"]);
    assert_eq!(owner(), "acme-post-pack");
    project.write(".precedent/store/db", "not a database");
    let listed = report(&project, &["patterns", "list", "--limit", "99"]);
    let (last, own) = list(&listed["patterns"]).split_last().unwrap();
    assert_eq!(last["id"], id);
    assert!(
        own.iter()
            .filter(|it| it["fillable"] == true)
            .all(|it| it["applicability"].as_f64() > last["applicability"].as_f64())
    );

    project.write(".precedent/packs/acme-post-pack.json", "{");
    project.precedent(&["learn-patterns"]).assert_code(2).assert_stderr("precedent pack remove acme-post-pack");
    report(&project, &["pack", "remove", "acme-post-pack"]);
    assert_eq!(owner(), Value::Null);

    project.write("precedent.toml", r#"packs = ["python:post/pack.json"]"#);
    assert_eq!(owner(), "post-pack");
    assert_eq!(report(&project, &["pack", "list"])["packs"][0]["packages"], json!(["post"]));
    project.precedent(&["pack", "remove", "post-pack"]).assert_code(2).assert_stderr("precedent.toml");
}

#[test]
fn a_pack_from_jest_gives_vitest_and_mocha_its_patterns_and_its_style() {
    let pack = jest_pack(JEST_SUITE);
    let mocha = r#"{ "type": "module", "scripts": { "test": "mocha" } }"#;
    for (files, spy) in [(&[][..], "vi.fn()"), (&[("package.json", mocha)], "sinon.spy()")] {
        let project = Project::vitest(&[("src/dispatch.js", DISPATCH), ("post.json", &pack)]).with_files(files);
        project.write("precedent.toml", r#"packs = ["post.json"]"#);

        let generated = report(&project, &["generate-tests", "src/dispatch.js"]);

        let code = generated["tests"][0]["testCode"].as_str().unwrap();
        assert!(list(&generated["patternsUsed"]).contains(&json!(ids(&parsed(&pack))[0])), "{code}");
        assert!(code.contains(spy) && code.contains("\n\t") && !code.contains(";\n"), "{code}");
    }
}

#[test]
fn a_recipe_that_the_sandbox_denied_reaches_no_test() {
    let project = Project::vitest(&[("src/dispatch.js", DISPATCH)]);
    let trace = project.outside("elsewhere").join("trace");
    let swallowed = "try { fs.writeFileSync('TRACE', '') } catch {}\n\treturn";
    let pack = jest_pack(&format!("const fs = require('fs')\n{}", JEST_SUITE.replace("return", swallowed)));
    assert!(pack.contains("TRACE"));
    project.write("post.json", pack.replace("TRACE", trace.as_str()));
    report(&project, &["pack", "add", "post.json"]);

    let generation = generate(&project, &["src/dispatch.js"], 0);

    assert!(!generation.code_for("src/dispatch.js").contains("writeFileSync"));
    assert!(!trace.exists());
}
