//! The report of `generate-property`.

use std::collections::BTreeSet;

use console::style;
use precedent_engine::PropertyReport;

use super::Page;
use super::generate::reason;
use crate::terminal::line;

const SHOWN: usize = 30;

pub fn properties(report: &PropertyReport) -> String {
    let PropertyReport { tests, findings, skipped, unchanged, .. } = report;
    let files = tests.iter().map(|it| &it.source_file).chain(findings.iter().map(|it| &it.source_file));
    let mut page = Page::default();
    for file in files.chain(skipped.iter().map(|it| &it.source_file)).chain(unchanged).collect::<BTreeSet<_>>() {
        page.gap();
        page.line(style(line(file)).bold());
        let test = tests.iter().find(|it| it.source_file == *file);
        if let Some(test) = test {
            page.field(
                if test.written { "wrote" } else { "dry run" },
                style(line(&test.test_file)).green().to_string(),
            );
            page.items("holds", test.properties.iter().map(|it| line(format!("{} {}", it.subject, it.title))), SHOWN);
            page.field("mutants", format!("{} of {} caught", test.mutants.hit, test.mutants.total));
        }
        if unchanged.contains(file) {
            page.field("unchanged", "it has its properties; delete their file to have them found again");
        }
        for finding in findings.iter().filter(|it| it.source_file == *file) {
            page.field("finding", line(format!("{}: {}, such as {}", finding.subject, finding.error, finding.call)));
        }
        for skip in skipped.iter().filter(|it| it.source_file == *file) {
            page.field(if skip.is_failure { "not tested" } else { "skipped" }, reason(skip));
        }
        test.iter().filter(|test| !test.written).for_each(|test| page.code(&test.test_code));
    }
    page.0
}
