//! Tests that are stated whole, and were not chosen from trials.

use itertools::Itertools;
use precedent_corpus::case::Step;
use precedent_corpus::case::print::Printer;

use super::{Test, file, indented};
use crate::generate::propose::Types;
use crate::generate::scene::Scene;
use crate::generate::select::Choice;
use crate::generate::select::group::Group;
use crate::report::CaseKind;

/// The inputs that a property's library draws for it. It is empty for any other test.
#[derive(Debug, Clone, Default)]
pub struct Given {
    pub names: Vec<String>,
    /// Each a `Step::Do`. In Python, the decorators; in JavaScript, the library, the arbitraries and last the options.
    pub steps: Vec<Step>,
}

impl Given {
    fn parts(&self, printer: &Printer) -> Vec<String> {
        self.steps.iter().flat_map(Step::exprs).map(|part| printer.expr(part)).collect()
    }

    pub(super) fn decorators(&self, printer: &Printer) -> String {
        self.parts(printer).iter().map(|part| format!("@{part}\n")).join("")
    }

    /// A JavaScript test's body, inside the calls of fast-check.
    pub(super) fn around(&self, printer: &Printer, body: String) -> String {
        let mut parts = self.parts(printer).into_iter().skip(1).collect_vec();
        let Some(options) = parts.pop() else { return body };
        let (indent, end) = (&printer.indent, if printer.semicolons { ";" } else { "" });
        parts.push(format!("({}) => {{\n{}\n}}", self.names.join(", "), indented(&body, indent)));
        let property = match parts.join(", ") {
            flat if flat.find(" => {\n").is_some_and(|head| head + 30 < printer.width) => {
                format!("fc.property({flat})")
            }
            _ => format!("fc.property(\n{},\n)", indented(&parts.join(",\n"), indent)),
        };
        // From fast-check 5 on, a failure comes only through the promise.
        format!("return fc.assert(\n{}\n){end}", indented(&format!("{property},\n{options},"), indent))
    }
}

impl Test {
    /// It stands under the function or the class named `subject`.
    pub fn stated(subject: &str, title: &str, steps: Vec<Step>) -> Self {
        let group = Group { line: 0, class: None, name: subject.into() };
        let choice = Choice { trial: 0, facts: 0, kind: CaseKind::HappyPath, opens: false, duty: Vec::new(), group };
        Self {
            choice,
            title: title.into(),
            topic: title.into(),
            is_vague: false,
            arrange: Vec::new(),
            act: None,
            assert: steps,
            given: Given::default(),
        }
    }
}

/// A file without the first line, which would mark it as ours to update.
pub fn unmarked(scene: &Scene, types: &Types, tests: &[Test]) -> String {
    file(scene, types, tests).text.split_once('\n').map(|(_, rest)| rest.trim_start().into()).unwrap_or_default()
}
