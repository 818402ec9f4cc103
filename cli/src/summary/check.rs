//! The summary of `check`, a test file at a time.

use console::style;
use precedent_engine::{CheckReport, CheckedFile, ModuleScore, Problem};

use super::generate::{SURVIVORS_SHOWN, survivor};
use super::{Page, count};
use crate::terminal::{block, line};

const WARNINGS_SHOWN: usize = 5;
/// Of a runner's message.
const LINES_SHOWN: usize = 8;

pub fn checked(report: &CheckReport) -> String {
    let mut page = Page::default();
    for file in &report.files {
        page.gap();
        let verdict = if file.passed { style("passed").green() } else { style("refused").red() };
        page.line(format!("{} {verdict} ({})", style(line(&file.test_file)).bold(), count(file.tests, "test")));
        file.problems.iter().for_each(|it| page.field("problem", problem(file, it)));
        page.items("warning", file.warnings.iter().map(|it| problem(file, it)), WARNINGS_SHOWN);
        file.modules.iter().for_each(|module| describe(&mut page, module));
    }
    page.gap();
    let files = count(report.files.len(), "test file");
    match report.files.iter().filter(|file| !file.passed).count() {
        0 => page.line(format!("{files} passed.")),
        refused => page.line(format!("Refused {refused} of {files}.")),
    }
    page.0
}

fn problem(file: &CheckedFile, problem: &Problem) -> String {
    let place = problem.line.map(|number| format!("{}:{number}", line(&file.test_file)));
    let heading: Vec<_> = place.into_iter().chain(problem.test.iter().map(line)).collect();
    let reason = block(&problem.reason);
    let heading = (!heading.is_empty()).then(|| heading.join("  "));
    heading.as_deref().into_iter().chain(reason.lines().take(LINES_SHOWN)).collect::<Vec<_>>().join("\n")
}

fn describe(page: &mut Page, module: &ModuleScore) {
    page.field("tests", line(&module.source_file));
    let ModuleScore { branches, coverage, .. } = module;
    let taken = coverage.map(|share| format!("{share}% ({} of {})", branches.hit, branches.total));
    page.field("branches", taken.as_deref().unwrap_or("none in this file"));
    if let (Some(score), Some(mutants)) = (module.mutation_score, module.mutants) {
        let untried =
            if module.untried == 0 { String::new() } else { format!("; {} could not be tried", module.untried) };
        page.field("mutants", format!("{score}% caught ({} of {}{untried})", mutants.hit, mutants.total));
    }
    page.items("survived", module.survivors.iter().map(survivor), SURVIVORS_SHOWN);
}
