//! The report of one phase of test-driven work.

use console::style;
use itertools::Itertools;
use precedent_engine::TddReport;

use super::{Page, count};
use crate::terminal::line;

const SHOWN: usize = 20;

pub fn phase(report: &TddReport) -> String {
    let (mut page, tests) = (Page::default(), count(report.tests, "test"));
    let verdict = match report.phase {
        "red" => style("Red: the test fails on its assertion".into()).red(),
        "green" => style(format!("Green: {tests} passed")).green(),
        _ if !report.passed => style("The behaviour has changed since the last green".into()).red(),
        _ if report.diff.is_none() => style(format!("Unchanged since the last green: {tests} passed")).green(),
        _ => style(format!("As the last green, on {tests} and {}", count(report.compared, "generated call"))).green(),
    };
    page.line(verdict.bold());
    let gist = |message: &str| {
        line(message.lines().find_map(|it| it.strip_prefix("E ")).or(message.lines().next()).unwrap_or_default().trim())
    };
    page.items("fails", report.failures.iter().map(|it| format!("{}\n{}", line(&it.test), gist(&it.message))), SHOWN);
    let differences = report
        .differences
        .iter()
        .map(|it| format!("{}\nbefore: {}\nnow:    {}", line(&it.call), line(&it.before), line(&it.after)));
    page.items("differs", differences, SHOWN);
    page.items("tests only", report.not_compared.iter().map(line), SHOWN);
    page.items("faked", report.faked.iter().map(line), SHOWN);
    let suggestions =
        report.suggestions.iter().map(|it| format!("line {}: {}", it.lines.iter().join(", "), line(&it.message)));
    page.items("consider", suggestions, SHOWN);
    let verb = if report.written { "wrote" } else { "would write" };
    report.test_file.iter().for_each(|file| page.field(verb, line(file)));
    report.test_code.iter().filter(|_| !report.written).for_each(|code| page.code(code));
    if let Some(diff) = report.diff.as_ref().filter(|_| report.implementation_code.is_some()) {
        page.field(verb, line(&report.source_file));
        page.code(diff);
    }
    page.0
}
