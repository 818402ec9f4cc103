//! Measures hand-written tests with each runner.

use camino::Utf8Path;
use precedent_corpus::syntax::Syntax;
use precedent_corpus::workspace::Framework;
use precedent_engine::instrument::{SiteId, SiteKind, instrument};
use precedent_engine::measure::{Measure, measure};
use precedent_engine::runner::{Status, Surroundings};

use crate::site::Site;

const JAVASCRIPT: &str = "let uses = 0;
function add(a, b) { return a + b; }
function scale(a) { return a * 3; }
function unused(a) { return a - 1; }
function count(n) { let i = 0; while (i < n) i += 1; return i; }
function wrong(a) { return a / 2; }
function once(a) { uses++; return a - uses; }
";
const PYTHON: &str = "uses = 0
def add(a, b): return a + b
def scale(a): return a * 3
def unused(a): return a - 1
def count(n):
    i = 0
    while i < n: i += 1
    return i
def wrong(a): return a / 2
def once(a):
    global uses; uses += 1; return a - uses
";

pub fn tells_what_tests_reach_and_kill(framework: Framework) {
    let site = Site::new(framework);
    let export = if framework == Framework::Vitest { "export" } else { "module.exports =" };
    let source =
        site.pick(format!("{JAVASCRIPT}{export} {{ add, scale, unused, count, wrong, once }};"), PYTHON.into());
    site.project.write(site.source, &source);
    let asserts = |condition: &str| {
        site.pick(format!("if (!({condition})) throw new Error('no')"), format!("assert {condition}"))
    };
    let text = site.test_text(&[
        ("test_add", &asserts("m.add(2, 3) == 5")),
        ("test_scale", "m.scale(2)"),
        ("test_count", &asserts("m.count(3) == 3")),
        ("test_wrong", &asserts("m.wrong(4) == 7")),
        ("test_once", &asserts("m.once(5) == 4")),
    ]);
    let module = Utf8Path::new(site.source);
    let instrumented = &instrument(&Syntax::read(site.project.root(), module).unwrap());
    let broken = site.test_file.replace("m.", "broken.");
    let test_files = &[(Utf8Path::new(&broken), "("), (Utf8Path::new(site.test_file), text.as_str())];
    let (runner, surroundings) = (&site.runner().unwrap(), &Surroundings::default());
    let found =
        measure(&Measure { runner, module, instrumented, test_files, surroundings, with_mutants: true }).unwrap();

    let mutant = |text: &str| {
        let is_it = |(_, site): &(usize, &precedent_engine::instrument::Site)| matches!(&site.kind, SiteKind::Mutant { original, .. } if original == text);
        instrumented.sites.iter().enumerate().find(is_it).unwrap().0 as SiteId
    };
    let fate = |text| (found.reached.contains(&mutant(text)), found.killed.contains(&mutant(text)));
    assert!(found.reached.contains(&0), "{found:?}");
    assert_eq!(["a + b", "i < n", "i += 1"].map(fate), [(true, true); 3]);
    assert_eq!(fate("a * 3"), (true, false));
    assert_eq!(["a - 1", "a / 2"].map(fate), [(false, false); 2], "a red test counts for nothing");
    // Only a fork gives the module's state back.
    assert_eq!(fate("a - uses"), (true, framework == Framework::Pytest));
    assert_eq!(found.untried.contains(&mutant("a - uses")), framework != Framework::Pytest);
    let red: Vec<_> = found.tests.iter().filter(|test| test.played.status != Status::Passed).collect();
    assert_eq!((found.tests.len(), red.len(), red[0].path.join(" ").as_str()), (5, 1, "TestM test_wrong"));
    assert_eq!(found.unloaded.iter().map(|(file, _)| file.as_str()).collect::<Vec<_>>(), [broken]);
}
