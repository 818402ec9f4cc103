//! A small installed package for each runner, and shorthands for probing it.

use std::sync::Once;
use std::time::Duration;

use camino::Utf8Path;
use precedent_corpus::case::Item;
use precedent_corpus::workspace::{Framework, Workspace};
use precedent_engine::Result;
use precedent_engine::runner::{
    Detail, FileRun, Import, Observation, Outcome, Probe, Program, Runner, Surroundings, Value,
};
use precedent_engine::sandbox::SandboxSettings;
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
pub struct Site {
    pub project: Project,
    pub framework: Framework,
    pub source: &'static str,
    pub test_file: &'static str,
}

impl Site {
    pub fn new(framework: Framework) -> Self {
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

    pub fn with(mut self, files: &[(&str, &str)]) -> Self {
        self.project = self.project.with_files(files);
        self
    }

    pub fn pick<T>(&self, javascript: T, python: T) -> T {
        if self.framework == Framework::Pytest { python } else { javascript }
    }

    pub fn runner(&self) -> Result<Runner> {
        static CACHE: Once = Once::new();
        // SAFETY: only Rust's standard library reads the environment here, and it takes a lock.
        CACHE.call_once(|| unsafe { std::env::set_var("PRECEDENT_CACHE_DIR", env!("CARGO_TARGET_TMPDIR")) });
        let workspace = Workspace::discover(self.project.root())?;
        let package = workspace.package_of(Utf8Path::new(self.source)).unwrap();
        Runner::locate(&workspace, package, self.framework, &SandboxSettings::default())
    }

    pub fn subject(&self) -> Import {
        let (_, relative) = self.source.rsplit_once("src/").unwrap();
        let specifier = self.pick(format!("../src/{relative}"), "m".into());
        Import { name: "m".into(), specifier, item: Item::Whole, required: self.source.ends_with(".js") }
    }

    pub fn probe_on(&self, replaced: &[(&Utf8Path, &str)], variant: u32) -> Probe {
        let runner = self.runner().unwrap();
        let shadow = runner.shadow(replaced).unwrap();
        let surroundings = Surroundings { variant, decoys: vec!["DECOY".into()] };
        runner.probe(&shadow, Utf8Path::new(self.test_file), &self.subject(), &surroundings).unwrap()
    }

    /// Binds `result` to an expression, and reports it.
    pub fn program(&self, expression: &str) -> Program {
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
    pub fn observe<const N: usize>(&self, probe: &mut Probe, expressions: [&str; N]) -> [Observation; N] {
        probe.run(&[&expressions.map(|expression| self.program(expression))]).unwrap().try_into().unwrap()
    }

    pub fn values<const N: usize>(&self, probe: &mut Probe, expressions: [&str; N]) -> [Value; N] {
        self.observe(probe, expressions).map(|seen| result(&seen))
    }

    pub fn run_file(&self, text: &str) -> FileRun {
        let runner = self.runner().unwrap();
        let (shadow, test_file) = (runner.shadow(&[]).unwrap(), Utf8Path::new(self.test_file));
        runner.run_file(&shadow, test_file, text, &Surroundings::default(), Duration::from_secs(120)).unwrap()
    }

    /// A test file with a test for each title and body, in a group named `TestM`.
    pub fn test_text(&self, tests: &[(&str, &str)]) -> String {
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
pub fn result(seen: &Observation) -> Value {
    assert_eq!((&seen.outcome, &seen.effects[..]), (&Outcome::Completed, &[][..]));
    seen.after[0].clone()
}

pub fn text(text: &str) -> Value {
    Value::Text(text.into())
}

/// The message, and whether it is deliberate and injected.
#[track_caller]
pub fn thrown(seen: &Observation) -> (&str, bool, bool) {
    let Outcome::Threw { error, .. } = &seen.outcome else { panic!("{seen:?}") };
    (error.message.as_deref().unwrap(), error.deliberate, error.injected)
}
