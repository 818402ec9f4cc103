//! The summary of `learn-patterns`.

use std::cmp::Reverse;

use console::style;
use itertools::Itertools;
use precedent_engine::{LearnReport, PatternSummary, Unmined};

use super::{Page, count};
use crate::terminal::line;

const SHOWN: usize = 5;

pub fn learned(report: &LearnReport) -> String {
    let mut page = Page::default();
    let (patterns, tests) = (count(report.patterns.len(), "pattern"), count(report.tests as usize, "test"));
    page.line(style(format!("Learned {patterns} from {tests} in {}", count(report.files, "file"))).bold());
    page.field("mined", format!("{}, new or changed", count(report.files_mined, "file")));
    if report.tests == 0 {
        page.field("note", "no tests were found, so the starter pack will serve");
    } else {
        let percent = 100.0 * report.confidence;
        page.field("confidence", format!("{percent:.1}% of the tests gave a pattern that can be fitted to other code"));
    }
    page.field("embedder", line(&report.embedder));
    page.items("commonest", report.patterns.iter().take(SHOWN).map(heading), SHOWN);

    let (tests, files): (Vec<&Unmined>, Vec<&Unmined>) = report.skipped.iter().partition(|it| it.line.is_some());
    page.items("not read", files.into_iter().map(unread_file), usize::MAX);
    let by_reason = tests.into_iter().into_group_map_by(|test| &test.reason);
    let commonest = by_reason.into_iter().sorted_by_key(|(reason, tests)| (Reverse(tests.len()), *reason));
    page.items("skipped", commonest.map(|(reason, tests)| skipped_tests(reason, &tests)), SHOWN);
    page.0
}

fn heading(pattern: &PatternSummary) -> String {
    format!("{}  {} ({})", style(&pattern.id).cyan(), line(&pattern.name), count(pattern.examples as usize, "example"))
}

fn unread_file(unmined: &Unmined) -> String {
    let Unmined { file, reason, .. } = unmined;
    line(if reason.contains(file.as_str()) { reason.clone() } else { format!("{file}: {reason}") })
}

fn skipped_tests(reason: &str, tests: &[&Unmined]) -> String {
    let first = format!("{}:{}", tests[0].file, tests[0].line.unwrap_or(1));
    line(format!("{}: {reason} (first at {first})", count(tests.len(), "test")))
}
