//! Drives the four real runners through the engine's runner API.

use std::time::{Duration, Instant};

use camino::Utf8Path;
use precedent_corpus::case::{Item, SeqKind};
use precedent_corpus::syntax::Syntax;
use precedent_corpus::workspace::{Framework, Workspace};
use precedent_engine::instrument::{SiteKind, instrument};
use precedent_engine::runner::{
    Detail, FileRun, Import, Observation, Outcome, Probe, Program, Runner, Shadow, Surroundings, Touch, Value,
};
use precedent_engine::sandbox::{Effect, SandboxSettings};
use precedent_engine::{Error, Result};
use precedent_tests::Project;

const JAVASCRIPT: &str = "
let count = 0;
function add(a, b) { return a + b; }
function next() { return ++count; }
function refuse() { throw new RangeError('no'); }
function crash(value) { return value.length.missing.deeper; }
function spin(limit) { while (limit > 0) count++; }
function leave() { process.exit(3); }
function doze() { return new Promise((resolve) => setTimeout(resolve, 60000)); }
async function later(value) { await new Promise((resolve) => setTimeout(resolve, 5)); return value; }
function save() { fs.writeFileSync('left.txt', 'x'); }
function wipe() { fs.rmSync('data', { recursive: true }); }
function read(path) { return fs.existsSync(path) ? fs.readFileSync(path, 'utf8') : null; }
function setting(name) { return process.env[name] ?? null; }
function year() { return new Date().getFullYear(); }
function offset() { return 0 - new Date(0).getTimezoneOffset(); }
function dice() { return Math.random(); }
function call(callback) { return callback(); }
class Box { constructor(size) { this.size = size; } get double() { return this.size * 2; } }
";
const EXPORTS: &str =
    "{ add, next, refuse, crash, spin, leave, doze, later, save, wipe, read, setting, year, offset, dice, call, Box }";

const PYTHON: &str = "
import asyncio, datetime, os, pathlib, random, shutil, time
count = 0
def add(a, b): return a + b
def next():
    global count
    count += 1
    return count
def refuse(): raise ValueError('no')
def crash(value): return value.missing
def spin(limit):
    while limit > 0: pass
def leave(): os._exit(3)
async def doze(): await asyncio.sleep(60)
async def later(value):
    await asyncio.sleep(0.005)
    return value
def save(): pathlib.Path('left.txt').write_text('x')
def wipe(): shutil.rmtree('data')
def read(path): return pathlib.Path(path).read_text() if os.path.exists(path) else None
def setting(name): return os.environ.get(name)
def year(): return datetime.datetime.now().year
def offset(): return -time.timezone // 60
def dice(): return random.random()
def call(callback): return callback()
class Box:
    def __init__(self, size): self.size = size
    @property
    def double(self): return self.size * 2
";

/// An installed package with one module, which programs know as `m`.
struct Site {
    project: Project,
    framework: Framework,
    source: &'static str,
    test_file: &'static str,
}

impl Site {
    fn new(framework: Framework) -> Self {
        let commonjs = format!("const fs = require('node:fs');{JAVASCRIPT}module.exports = {EXPORTS};");
        let node = |script: &str| {
            let manifest = format!(r#"{{"scripts":{{"test":"{script}"}},"devDependencies":{{"{script}":"*"}}}}"#);
            Project::new(&[("package.json", &manifest), ("src/m.js", &commonjs)]).with_node_modules("")
        };
        let (project, source, test_file) = match framework {
            Framework::Vitest => {
                let module = format!("import fs from 'node:fs';{JAVASCRIPT}export {EXPORTS};");
                (Project::vitest(&[("src/m.ts", &module)]), "src/m.ts", "test/m.test.ts")
            }
            Framework::Jest => (node("jest"), "src/m.js", "test/m.test.js"),
            Framework::Mocha => (node("mocha"), "src/m.js", "test/m.test.js"),
            Framework::Pytest => (Project::pytest(&[("src/m.py", PYTHON)]), "src/m.py", "tests/test_m.py"),
        };
        let project = project.with_files(&[("data/a.txt", "a"), (".env", "TOKEN=hunter2\n")]);
        Self { project, framework, source, test_file }
    }

    fn with(mut self, files: &[(&str, &str)]) -> Self {
        self.project = self.project.with_files(files);
        self
    }

    fn pick<T>(&self, javascript: T, python: T) -> T {
        if self.framework == Framework::Pytest { python } else { javascript }
    }

    fn runner(&self) -> Result<Runner> {
        let workspace = Workspace::discover(self.project.root())?;
        let package = workspace.package_of(Utf8Path::new(self.source)).unwrap();
        Runner::locate(&workspace, package, self.framework, &SandboxSettings::default())
    }

    fn subject(&self) -> Import {
        let (_, relative) = self.source.rsplit_once("src/").unwrap();
        let specifier = self.pick(format!("../src/{relative}"), "m".into());
        Import { name: "m".into(), specifier, item: Item::Whole, required: self.source.ends_with(".js") }
    }

    fn probe_on(&self, replaced: &[(&Utf8Path, &str)], variant: u32) -> Probe {
        let runner = self.runner().unwrap();
        let shadow = runner.shadow(replaced).unwrap();
        let surroundings = Surroundings { variant, decoys: vec!["DECOY".into()] };
        runner.probe(&shadow, Utf8Path::new(self.test_file), &self.subject(), &surroundings).unwrap()
    }

    /// Binds `result` to an expression, and reports it.
    fn program(&self, expression: &str) -> Program {
        Program {
            imports: vec![self.subject()],
            is_async: expression.contains("await "),
            steps: vec![self.pick(format!("const result = {expression};"), format!("result = {expression}"))],
            after: vec!["result".into()],
            detail: Detail::Full,
            ..Program::default()
        }
    }

    /// Evaluates expressions as one batch.
    fn observe<const N: usize>(&self, probe: &mut Probe, expressions: [&str; N]) -> [Observation; N] {
        probe.run(&[&expressions.map(|expression| self.program(expression))]).unwrap().try_into().unwrap()
    }

    fn values<const N: usize>(&self, probe: &mut Probe, expressions: [&str; N]) -> [Value; N] {
        self.observe(probe, expressions).map(|seen| result(&seen))
    }

    fn run_file(&self, text: &str) -> FileRun {
        let runner = self.runner().unwrap();
        let (shadow, test_file) = (runner.shadow(&[]).unwrap(), Utf8Path::new(self.test_file));
        runner.run_file(&shadow, test_file, text, &Surroundings::default(), Duration::from_secs(120)).unwrap()
    }

    /// A test file with a test for each title and body, in a group named `TestM`.
    fn test_text(&self, tests: &[(&str, &str)]) -> String {
        let each = |line: &dyn Fn(&str, &str) -> String| tests.iter().map(|(a, b)| line(a, b)).collect::<String>();
        let head = match self.framework {
            Framework::Pytest => {
                return format!("import m\nclass TestM:\n{}", each(&|a, b| format!("    def {a}(self): {b}\n")));
            }
            Framework::Vitest => "import { describe, it } from 'vitest'; import * as m from '../src/m';",
            Framework::Jest | Framework::Mocha => "const m = require('../src/m');",
        };
        format!("{head}describe('TestM', () => {{ {} }});", each(&|a, b| format!("it('{a}', () => {{ {b}; }});")))
    }
}

#[track_caller]
fn result(seen: &Observation) -> Value {
    assert_eq!((&seen.outcome, &seen.effects[..]), (&Outcome::Completed, &[][..]));
    seen.after[0].clone()
}

fn text(text: &str) -> Value {
    Value::Text(text.into())
}

/// The message, and whether it is deliberate and injected.
#[track_caller]
fn thrown(seen: &Observation) -> (&str, bool, bool) {
    let Outcome::Threw { error, .. } = &seen.outcome else { panic!("{seen:?}") };
    (error.message.as_deref().unwrap(), error.deliberate, error.injected)
}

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
    assert_eq!(left.touched, [Touch::MissingPath("left.txt".into())]);
    assert_eq!(site.project.read("data/a.txt"), "a");
}

fn survives_bad_programs(site: &Site, probe: &mut Probe) {
    let [spun, left, dozed, sum] = site.observe(probe, ["m.spin(1)", "m.leave()", "await m.doze()", "m.add(1, 2)"]);
    assert_eq!(spun.outcome, Outcome::OutOfFuel);
    assert_eq!(left.outcome, Outcome::Stopped("it tried to exit".into()));
    assert_eq!(dozed.outcome, Outcome::Stopped("it waited for too long".into()));
    assert_eq!(result(&sum), Value::Int(3));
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
    assert_eq!(touched, [[Touch::Clock], [Touch::Random], [Touch::Env("DECOY".into())]]);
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
    survives_bad_programs(&site, &mut probe);
    assert_eq!(site.project.changes_since(&before), Default::default());
}

/// The project measures coverage, stops at the first failure and has a failing test of its own.
fn runs_a_file(framework: Framework) {
    let site = Site::new(framework).with(match framework {
        Framework::Vitest => &[
            ("vitest.config.js", "export default { test: { bail: 1, coverage: { enabled: true } } };"),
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
        ],
        Framework::Pytest => &[
            ("pytest.ini", "[pytest]\naddopts = -x --doctest-modules --junitxml=out.xml tests\npythonpath = src\n"),
            ("tests/test_other.py", "raise OSError('other')"),
        ],
    });
    let run = site.run_file(&site.test_text(&[("test_adds", "m.add(1, 2)")]));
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
        }
    )*};
}

for_each_runner!(vitest: Vitest, jest: Jest, mocha: Mocha, pytest: Pytest);

#[test]
fn the_api_crosses_threads() {
    fn sent<T: Send>() {}
    fn shared<T: Send + Sync>() {}
    let _ = (sent::<Probe>, shared::<Shadow>, shared::<Runner>, Instant::now, Error::Interrupted);
}
