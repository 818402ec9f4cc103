//! Renders the chosen trials as a test file in the house style.

mod annotate;
mod assertion;
mod body;
mod defaults;
mod hooks;
mod imports;
mod javascript;
mod jsx;
mod names;
mod python;
mod shared;
mod stated;
mod table;
mod title;
mod unittest;

use itertools::Itertools;
use precedent_corpus::case::print::Printer;
use precedent_corpus::case::{Expr, Provider, Step};
use precedent_corpus::mine::GENERATED_MARK;

pub use self::imports::{is_standard, javascript as javascript_imports};
pub use self::javascript::{group, group_word, import_runner};
pub use self::stated::{Given, unmarked};
pub use self::title::{Summary, summaries};
use super::draft::awaits;
use super::draft::link::Needs;
use super::observe::Trial;
use super::propose::Types;
use super::scene::Scene;
use super::select::Choice;

/// One test, ready to print.
#[derive(Debug, Clone)]
pub struct Test {
    pub choice: Choice,
    pub title: String,
    /// A title that also fits tests which differ from it only in their values.
    pub topic: String,
    /// Its title says little more than its topic.
    pub is_vague: bool,
    pub arrange: Vec<Step>,
    pub act: Option<Step>,
    pub assert: Vec<Step>,
    pub given: Given,
}

pub struct File {
    pub text: String,
    /// For each test, the names of its groups and its own, as the runner reports them.
    pub paths: Vec<Vec<String>>,
    /// The line on which each test begins, where a compiler may refuse the file for one of them.
    pub first_lines: Vec<usize>,
}

impl Test {
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.arrange.iter().chain(&self.act).chain(&self.assert)
    }

    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        self.given.steps.iter().chain(self.steps()).flat_map(Step::exprs)
    }

    pub fn is_async(&self) -> bool {
        self.exprs().any(awaits)
    }

    /// Its steps, with blank lines between arrange, act and assert where there is enough to set apart.
    fn body(&self, scene: &Scene, depth: usize) -> String {
        let printer = printer(scene, depth);
        // A fixture that is wanted only for its effects is named among the parameters.
        let is_said =
            |step: &&Step| !matches!(step, Step::Do(Expr::Symbol(symbol)) if symbol.provider == Provider::Fixture);
        let print =
            |steps: &[Step]| steps.iter().filter(is_said).map(|step| print_step(scene, &printer, step)).join("\n");
        let opening = match self.arrange.len() {
            0 | 1 => vec![print(&self.arrange.iter().chain(&self.act).cloned().collect_vec())],
            _ => vec![print(&self.arrange), print(self.act.as_slice())],
        };
        let checks = self.assert.chunk_by(|before, step| step.is_assertion() || !before.is_assertion()).map(print);
        opening.into_iter().chain(checks).filter(|section| !section.is_empty()).join("\n\n")
    }
}

/// Leaves out a test that needs a name which an earlier one takes for something else.
pub fn tests(scene: &Scene, types: &Types, trials: &[Trial], chosen: &[Choice]) -> Vec<Test> {
    let mut needs = Needs::default();
    let mut tests = chosen.iter().map(|choice| body::test(scene, types, &trials[choice.trial], choice)).collect_vec();
    // A reader may be the action of one test and the assertion of another, which then read the same.
    let reach = |test: &Test| trials[test.choice.trial].sites.len();
    let bodies = tests.iter().map(|test| (test.steps().cloned().collect_vec(), reach(test))).collect_vec();
    let mut places = 0..;
    tests.retain(|_| {
        places.next().is_some_and(|at| {
            bodies
                .iter()
                .enumerate()
                .all(|(other, (steps, reach))| *steps != bodies[at].0 || (*reach, at) <= (bodies[at].1, other))
        })
    });
    tests.retain(|test| {
        let mut more = needs.clone();
        let fits = test.exprs().all(|expr| more.add(scene, expr, true).is_some());
        if fits {
            needs = more;
        }
        fits
    });
    title::entitle(scene, types, trials, &mut tests);
    tests
}

pub fn file(scene: &Scene, types: &Types, tests: &[Test]) -> File {
    let name = scene
        .module
        .path
        .file_name()
        .unwrap_or_default()
        .replace(|c: char| c.is_control() || c == '\u{2028}' || c == '\u{2029}', " ");
    let header = format!("{GENERATED_MARK} from what {name} does today.");
    let lay_out = if scene.is_python() { python::file } else { javascript::file };
    lay_out(scene, types, &header, tests)
}

pub fn print_step(scene: &Scene, printer: &Printer, step: &Step) -> String {
    let mut step = assertion::phrased(scene, step);
    jsx::restore(scene, printer, &mut step);
    printer.step(&step)
}

/// For code that stands `depth` levels in.
pub fn printer(scene: &Scene, depth: usize) -> Printer {
    let (style, plain) = (&scene.style, &scene.plain);
    let indent = style.indent.clone().unwrap_or_else(|| plain.indent.clone());
    let width = if scene.is_python() { 88 } else { 100 } - depth * indent.len().clamp(2, 8);
    let (quote, semicolons) = (style.quote.unwrap_or(plain.quote), style.semicolons.unwrap_or(true));
    let is_es5 = style.uses_var == Some(true) && !scene.is_typescript();
    Printer {
        types: scene.is_typescript() || scene.is_annotated(),
        quote,
        semicolons,
        is_es5,
        indent,
        width,
        ..plain.clone()
    }
}

pub fn indented(text: &str, indent: &str) -> String {
    text.split('\n').map(|line| if line.is_empty() { String::new() } else { format!("{indent}{line}") }).join("\n")
}
