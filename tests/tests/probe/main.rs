//! Drives the four real runners through the engine's runner API.

mod measuring;
mod projects;
mod site;

use std::time::{Duration, Instant};

use camino::Utf8Path;
use precedent_corpus::case::SeqKind;
use precedent_corpus::syntax::Syntax;
use precedent_corpus::workspace::Framework;
use precedent_engine::instrument::{SiteKind, instrument};
use precedent_engine::runner::{Outcome, Probe, Program, Runner, Shadow, Touch, Value};
use precedent_engine::sandbox::Effect;
use site::{Site, result, text, thrown};

const fn is_sent<T: Send>() {}
const fn is_shared<T: Send + Sync>() {}
const _: ((), (), ()) = (is_sent::<Probe>(), is_shared::<Shadow>(), is_shared::<Runner>());

fn observes_values_and_errors(site: &Site, probe: &mut Probe) {
    let boxed = site.pick("new m.Box(2)", "m.Box(2)");
    let [sum, list, awaited, boxed] = site.values(probe, ["m.add('é', '\\n')", "[1]", "await m.later(4)", boxed]);
    assert_eq!([sum, awaited], [text("é\n"), Value::Int(4)]);
    assert_eq!(list, Value::Seq { kind: SeqKind::List, len: 1, items: vec![Value::Int(1)] });
    let Value::Instance(boxed) = boxed else { panic!("{boxed:?}") };
    assert_eq!(boxed.fields, [("size".into(), Value::Int(2)), ("double".into(), Value::Int(4))]);

    let [refused, crashed, invalid, pending] = site.observe(probe, ["m.refuse()", "m.crash(1)", "1 +", "m.later(1)"]);
    assert_eq!(thrown(&refused), ("no", true, false));
    assert!(matches!(thrown(&crashed), (_, false, false)));
    assert!(matches!(invalid.outcome, Outcome::Invalid(_)));
    assert_eq!(result(&pending), Value::Awaitable);

    let mut injecting = site.program("m.call(fail)");
    let fail = site.pick("const fail = () => { throw new Error('mine'); };", "def fail():\n    raise OSError('mine')");
    injecting.steps.insert(0, fail.into());
    assert_eq!(thrown(&probe.run(&[&[injecting]]).unwrap()[0]), ("mine", false, true));
}

fn resets_between_batches(site: &Site, probe: &mut Probe) {
    let twice = [site.program("m.next()"), site.program("m.next()")];
    let seen = probe.run(&[&twice, &[], &twice[..1]]).unwrap();
    assert_eq!(seen.iter().map(result).collect::<Vec<_>>(), [1, 2, 1].map(Value::Int));
    let set = site.pick("process.env.LEFT = 'on'", "m.os.environ.setdefault('LEFT', 'on')");
    assert_eq!(site.values(probe, [set, "m.setting('LEFT')"]), [text("on"), Value::Null]);
}

fn blames_and_undoes_effects(site: &Site, probe: &mut Probe) {
    let calls = ["m.add(1, 2)", "m.save()", "m.read('left.txt')", "m.wipe()", "m.read('data/a.txt')"];
    let [before, saved, left, wiped, data] = site.observe(probe, calls);
    assert!(matches!(&saved.effects[..], [Effect::Change(path)] if path.ends_with("left.txt")), "{saved:?}");
    assert!(!wiped.effects.is_empty());
    assert_eq!([&before, &left, &data].map(result), [Value::Int(3), Value::Null, text("a")]);
    assert_eq!(left.touched, [Touch::ForeignPath("left.txt".into())]);
    assert_eq!(site.project.read("data/a.txt"), "a");
}

fn restores_stubs(site: &Site, probe: &mut Probe) {
    let stubs = match site.framework {
        Framework::Vitest => "(vi.useFakeTimers({ now: 0 }), vi.spyOn(Math, 'random').mockReturnValue(7), m.dice())",
        Framework::Jest => "(jest.useFakeTimers({ now: 0 }), jest.spyOn(Math, 'random').mockReturnValue(7), m.dice())",
        Framework::Mocha => "((Math.random = () => 7), m.dice())",
        Framework::Pytest => "__import__('unittest.mock').mock.patch('random.random', lambda: 7).start() and m.dice()",
    };
    let calls = ["m.dice()", "m.year()", stubs, "m.dice()", "m.year()", "await m.later(1)"];
    let [dice, year, rest @ ..] = site.values(probe, calls);
    assert_eq!(rest, [Value::Int(7), dice, year, Value::Int(1)]);
}

/// In earnest, these would sleep for 20 seconds.
fn skips_waits(site: &Site, probe: &mut Probe) {
    let nap = site.pick(
        "await new Promise((resolve) => { const start = Date.now();
            setTimeout(() => resolve(Date.now() - start >= 199), 200); })",
        "-m.time.time() + (m.time.sleep(0.1) or await m.asyncio.sleep(0.1) or m.time.time()) >= 0.199",
    );
    let never = site.pick("await new Promise(() => {})", "await m.asyncio.Event().wait()");
    let started = Instant::now();
    let seen = probe.run(&[&vec![site.program(nap); 100], &vec![site.program(never); 100]]).unwrap();
    assert!(started.elapsed() < Duration::from_secs(10));
    assert!(seen[..100].iter().all(|seen| result(seen) == Value::Bool(true)));
    assert!(seen[100..].iter().all(|seen| matches!(seen.outcome, Outcome::Stopped(_))));
}

fn survives_bad_programs(site: &Site, probe: &mut Probe) {
    let [spun, left, dozed, sum] = site.observe(probe, ["m.spin(1)", "m.leave()", "await m.doze()", "m.add(1, 2)"]);
    assert_eq!(spun.outcome, Outcome::OutOfFuel);
    assert_eq!(left.outcome, Outcome::Stopped("it tried to exit".into()));
    assert_eq!(dozed.outcome, Outcome::Stopped("it waited for too long".into()));
    assert_eq!(result(&sum), Value::Int(3));
    if site.framework != Framework::Pytest {
        let [polled] = site.observe(probe, ["(() => { for (const end = Date.now() + 900; Date.now() < end;); })()"]);
        assert_eq!(polled.outcome, Outcome::Stopped("it waited for too long".into()));
    }
    // No fuel is spent in the program's own text.
    let endless = site.pick("(() => { for (;;); })()", "sum(iter(int, 1))");
    let [stopped, sum] = site.observe(probe, [endless, "m.add(1, 2)"]);
    assert_eq!(stopped.outcome, Outcome::Stopped("it ran for too long".into()));
    assert_eq!(result(&sum), Value::Int(3));
}

fn varies_the_surroundings(site: &Site, first: &mut Probe, second: &mut Probe) {
    let calls = ["m.year()", "m.dice()", "m.setting('DECOY')", "m.read('.env')", "m.offset()"];
    let (here, there) = (site.observe(first, calls), site.observe(second, calls));
    for (here, there) in here.iter().zip(&there) {
        assert_ne!(result(here), result(there));
        assert!(!format!("{here:?}{there:?}").contains("hunter2"));
    }
    assert_eq!(site.values(first, ["m.dice()"]), [result(&here[1])]);
    let touched: Vec<_> = here[..3].iter().map(|seen| seen.touched.clone()).collect();
    assert_eq!(touched, [vec![Touch::Clock, Touch::Date], vec![Touch::Random], vec![Touch::Env("DECOY".into())]]);
    let [original] = site.observe(first, [&format!("m.read('{}')", site.project.path(".env"))]);
    assert!(matches!(original.outcome, Outcome::Threw { .. }), "{original:?}");
}

fn probes(framework: Framework) {
    let site = Site::new(framework);
    let before = site.project.snapshot();
    let source = Utf8Path::new(site.source);
    let copy = instrument(&Syntax::read(site.project.root(), source).unwrap());
    let (mut probe, mut elsewhere) = (site.probe_on(&[(source, &copy.text)], 0), site.probe_on(&[], 1));
    let import = probe.ready().unwrap();
    assert!(import.sites.iter().any(|&id| copy.sites[id as usize].kind == SiteKind::Loaded));
    assert_eq!((import.effects, import.touched), (vec![], vec![]));

    let [added] = site.observe(&mut probe, ["m.add(5, 3)"]);
    let is_mutant = |id: &u32| matches!(copy.sites[*id as usize].kind, SiteKind::Mutant { .. });
    let mutated = |id| Program { mutant: Some(id), ..site.program("m.add(5, 3)") };
    let mutants: Vec<_> = added.action_sites.into_iter().filter(is_mutant).map(mutated).collect();
    assert!(probe.run(&[&mutants]).unwrap().iter().any(|seen| result(seen) == Value::Int(2)));

    observes_values_and_errors(&site, &mut probe);
    resets_between_batches(&site, &mut probe);
    blames_and_undoes_effects(&site, &mut probe);
    varies_the_surroundings(&site, &mut probe, &mut elsewhere);
    restores_stubs(&site, &mut probe);
    skips_waits(&site, &mut probe);
    survives_bad_programs(&site, &mut probe);
    assert_eq!(site.project.changes_since(&before), Default::default());
}

const GLOBAL_SERVER: &str = "import { createServer } from 'node:http';
export default async () => {
  const server = createServer((request, response) => response.end());
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  await fetch(`http://127.0.0.1:${server.address().port}`);
  return () => void server.close();
};";

/// The project measures coverage, stops at the first failure and has a failing test of its own.
fn runs_a_file(framework: Framework) {
    let site = Site::new(framework).with(match framework {
        Framework::Vitest => &[
            (
                "vitest.config.js",
                "export default { test: { bail: 1, coverage: { enabled: true }, globalSetup: 'serve.js' } };",
            ),
            ("serve.js", GLOBAL_SERVER),
            ("test/other.test.ts", "throw new Error('other');"),
        ],
        Framework::Jest => &[
            (
                "jest.config.js",
                "module.exports = { collectCoverage: true, coverageThreshold: { global: { lines: 100 } } };",
            ),
            ("test/other.test.js", "throw new Error('other');"),
        ],
        Framework::Mocha => &[
            (".mocharc.json", r#"{ "spec": "test/*.js", "bail": true, "parallel": true, "watch": true }"#),
            ("test/other.js", "throw new Error('other');"),
            ("package.json", r#"{ "scripts": { "test": "mocha --require ./first.js --file ./second.js" } }"#),
            ("first.js", "globalThis.one = 1;"),
            ("second.js", "before(() => { globalThis.two = one + 1; });"),
        ],
        Framework::Pytest => &[
            ("pytest.ini", "[pytest]\naddopts = -x --doctest-modules --junitxml=out.xml tests\npythonpath = src\n"),
            ("tests/test_other.py", "raise OSError('other')"),
        ],
    });
    let run = site.run_file(
        &site.test_text(&[("test_adds", if framework == Framework::Mocha { "m.add(1, two)" } else { "m.add(1, 2)" })]),
    );
    assert!(run.green && run.error.is_none() && run.effects.is_empty(), "{run:?}");
    assert_eq!(run.tests[0].path, ["TestM", "test_adds"]);

    let run = site.run_file(&site.test_text(&[("test_fails", "m.refuse()"), ("test_saves", "m.save()")]));
    assert!(!run.green && run.tests[0].failure.as_ref().unwrap().contains("no") && run.tests[1].failure.is_none());
    assert!(matches!(&run.effects[..], [Effect::Change(path)] if path.ends_with("left.txt")), "{run:?}");

    let run = site.run_file(site.pick("throw new Error('at the top');", "raise OSError('at the top')"));
    assert!(!run.green && run.error.as_ref().unwrap().contains("at the top"), "{run:?}");
}

macro_rules! for_each_runner {
    ($($name:ident: $framework:ident),*) => {$(
        mod $name {
            #[test]
            fn probes() {
                super::probes(super::Framework::$framework);
            }

            #[test]
            fn runs_a_file() {
                super::runs_a_file(super::Framework::$framework);
            }

            #[test]
            fn measures() {
                super::measuring::tells_what_tests_reach_and_kill(super::Framework::$framework);
            }
        }
    )*};
}

for_each_runner!(vitest: Vitest, jest: Jest, mocha: Mocha, pytest: Pytest);
