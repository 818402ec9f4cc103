//! The summary of `generate-tests`, a source file at a time.

use std::collections::BTreeSet;

use camino::Utf8PathBuf;
use console::style;
use precedent_engine::{Finding, GateResult, GenerateReport, GeneratedTest, Regression, Skipped, Survivor, Update};

use super::{Page, count};
use crate::terminal::{block, line};

pub(super) const SURVIVORS_SHOWN: usize = 3;
const RECORDED_SHOWN: usize = 5;
const CODE_WIDTH: usize = 48;

pub fn generated(report: &GenerateReport) -> String {
    let tested = report.tests.iter().map(|test| &test.source_file);
    let with_findings = report.findings.iter().map(|finding| &finding.source_file);
    let skipped = report.skipped.iter().map(|skipped| &skipped.source_file);
    let unchanged = report.unchanged.iter().map(|module| &module.source_file);
    let regressed = report.regressions.iter().map(|regression| &regression.source_file);
    let rerun = unchanged.chain(regressed).chain(report.updates.iter().map(|update| &update.source_file));
    let mut page = Page::default();
    for file in tested.chain(with_findings).chain(skipped).chain(rerun).collect::<BTreeSet<_>>() {
        let tests = || report.tests.iter().filter(|test| test.source_file == *file);
        page.gap();
        page.line(style(line(file)).bold());
        tests().for_each(|test| describe(&mut page, test));
        for module in report.unchanged.iter().filter(|module| module.source_file == *file) {
            page.field("unchanged", format!("nothing to add to {}", list(&module.own_tests)));
            figures(&mut page, &module.quality_gate_result);
        }
        for regression in report.regressions.iter().filter(|regression| regression.source_file == *file) {
            page.field("regression", failure(regression));
        }
        report
            .updates
            .iter()
            .filter(|update| update.source_file == *file)
            .for_each(|update| updated(&mut page, update));
        for finding in report.findings.iter().filter(|finding| finding.source_file == *file) {
            page.field("finding", crash(finding));
        }
        for skipped in report.skipped.iter().filter(|skipped| skipped.source_file == *file) {
            page.field(if skipped.is_failure { "not tested" } else { "skipped" }, reason(skipped));
        }
        for stubs in report.stubs.iter().filter(|stubs| stubs.source_file == *file) {
            let (contents, note) =
                (count(stubs.placeholders.len(), "placeholder"), if stubs.written { "" } else { ", not written" });
            page.field("stubs", format!("{} ({contents}{note})", line(&stubs.test_file)));
        }
        for test in tests().filter(|test| !test.written) {
            page.gap();
            page.line(code(test.diff.as_ref().unwrap_or(&test.test_code)));
        }
    }
    page.gap();
    page.line(total(report));
    page.0
}

fn describe(page: &mut Page, test: &GeneratedTest) {
    let contents = format!("{}, {}", count(test.cases.len(), "case"), count(test.assertions, "assertion"));
    let done = if test.diff.is_some() { "added to" } else { "wrote" };
    let (label, note) = if test.written { (done, "") } else { ("dry run", ", not written") };
    page.field(label, format!("{} ({contents}{note})", style(line(&test.test_file)).green()));
    if !test.own_tests.is_empty() {
        page.field("counting", list(&test.own_tests));
    }
    let recorded = test.cases.iter().filter(|case| case.origin == "recording").collect::<Vec<_>>();
    if !recorded.is_empty() {
        let explored = test.cases.len() - recorded.len();
        page.field("origins", format!("{} seen in a recorded run, {explored} explored", recorded.len()));
        page.items("recorded", recorded.iter().map(|case| line(&case.description)), RECORDED_SHOWN);
    }
    if test.llm_enhanced {
        let proposed = test.cases.iter().filter(|case| case.origin == "llm").count();
        page.field("llm", format!("{} began as its proposals", count(proposed, "case")));
    }
    figures(page, &test.quality_gate_result);
    page.field("patterns", if test.patterns_used.is_empty() { "none".into() } else { test.patterns_used.join(", ") });
}

fn figures(page: &mut Page, gate: &GateResult) {
    page.field("branches", branches(gate));
    if let Some(score) = gate.mutants.percent() {
        page.field("mutants", format!("{score}% caught ({} of {})", gate.mutants.hit, gate.mutants.total));
    }
    page.items("survived", gate.survivors.iter().map(survivor), SURVIVORS_SHOWN);
}

fn list(files: &[Utf8PathBuf]) -> String {
    files.iter().map(line).collect::<Vec<_>>().join(", ")
}

fn code(text: &str) -> String {
    block(text.replace("\r\n", "\n").trim_end())
}

fn failure(regression: &Regression) -> String {
    let Regression { test_file, test, old, new, message, .. } = regression;
    let place = regression.line.map(|number| format!(":{number}")).unwrap_or_default();
    let what = match (old, new) {
        (Some(old), Some(new)) => format!("was {}\nnow {}", style(line(old)).green(), style(line(new)).red()),
        _ => block(message.as_deref().unwrap_or_default()),
    };
    let note = if regression.updatable { "" } else { "\n`--update` cannot mend this: edit the test, or delete it" };
    format!("{}{place}  {}\n{what}{note}", line(test_file), line(test))
}

fn updated(page: &mut Page, update: &Update) {
    let (label, note) = if update.written { ("updated", "") } else { ("dry run", ", not written") };
    page.field(
        label,
        format!("{} ({}{note})", style(line(&update.test_file)).green(), count(update.changes.len(), "value")),
    );
    page.gap();
    page.line(code(&update.diff));
}

fn branches(gate: &GateResult) -> String {
    let measured = match gate.branches.total {
        0 => "none".to_owned(),
        total => format!("{}% ({} of {total})", gate.coverage, gate.branches.hit),
    };
    if gate.coverage >= gate.coverage_target {
        return measured;
    }
    let missed = style(format!("below the target of {}%", gate.coverage_target));
    format!("{measured}, {}", if gate.target_is_binding { missed.red() } else { missed.yellow() })
}

pub(super) fn survivor(survivor: &Survivor) -> String {
    let short = |code: &str| {
        let code = line(code.split_whitespace().collect::<Vec<_>>().join(" "));
        console::truncate_str(&code, CODE_WIDTH, "…").into_owned()
    };
    format!("line {}: `{}` → `{}`", survivor.line, short(&survivor.original), short(&survivor.replacement))
}

fn crash(finding: &Finding) -> String {
    format!("{} crashes with {}\n{}", line(&finding.subject), style(line(&finding.error)).red(), block(&finding.call))
}

pub(super) fn reason(skipped: &Skipped) -> String {
    let subject = skipped.subject.as_ref().map(|subject| format!("{}: ", line(subject)));
    subject.unwrap_or_default() + &block(&skipped.reason)
}

fn total(report: &GenerateReport) -> String {
    if report.regressions.is_empty() {
        return work(report);
    }
    let work = if report.tests.is_empty() && report.updates.is_empty() { String::new() } else { work(report) + "\n" };
    let hint = match report.regressions.iter().all(|regression| regression.updatable) {
        true => "run again with `--update`",
        false => "mend the tests that `--update` cannot, and run again with it",
    };
    format!(
        "{work}{}. If the new behaviour is right, {hint}.",
        style(count(report.regressions.len(), "regression")).red()
    )
}

fn work(report: &GenerateReport) -> String {
    if !report.updates.is_empty() {
        let verb = if report.updates.iter().any(|update| update.written) { "Updated" } else { "Would update" };
        return format!("{verb} {}.", count(report.updates.len(), "test file"));
    }
    if report.tests.is_empty() {
        return if report.succeeded() { "Nothing to add." } else { "No tests were written." }.to_owned();
    }
    let verb = if report.tests.iter().any(|test| test.written) { "Wrote" } else { "Would write" };
    let mutants = report.mutation_score.map(|score| format!(", {score}% of mutants caught")).unwrap_or_default();
    let files = count(report.tests.len(), "test file");
    let failures = report.skipped.iter().filter(|skipped| skipped.is_failure).count();
    let failed = if failures == 0 { String::new() } else { format!("; {} not tested", count(failures, "file")) };
    format!("{verb} {files}: {}% of branches{mutants}{failed}; embedder: {}", report.coverage, line(&report.embedder))
}

#[cfg(test)]
mod tests {
    use precedent_engine::Tally;

    use super::*;

    fn test_file(written: bool) -> GeneratedTest {
        GeneratedTest {
            id: "1".into(),
            name: "cart".into(),
            source_file: "src/cart.ts".into(),
            test_file: "src/cart.test.ts".into(),
            test_code: "it('adds', () => {})\n".into(),
            diff: None,
            own_tests: Vec::new(),
            kind: precedent_engine::TestType::Unit,
            assertions: 1,
            llm_enhanced: false,
            quality_gate_result: GateResult {
                passed: true,
                coverage: 75.0,
                branches: Tally { hit: 3, total: 4 },
                missed_lines: Vec::new(),
                coverage_target: 80.0,
                target_is_binding: false,
                mutants: Tally { hit: 1, total: 2 },
                survivors: vec![Survivor { line: 7, original: "a <\n  b".into(), replacement: "a <= b".into() }],
                sites: Vec::new(),
            },
            cases: Vec::new(),
            patterns_used: vec!["0123456789ab".into()],
            written,
        }
    }

    fn skipped(is_failure: bool) -> Skipped {
        Skipped { source_file: "src/types.ts".into(), subject: None, reason: "it holds only types".into(), is_failure }
    }

    fn plain(report: &GenerateReport) -> String {
        console::strip_ansi_codes(&generated(report)).into_owned()
    }

    #[test]
    fn each_file_has_its_figures_findings_and_reasons() {
        let finding = Finding {
            source_file: "src/cart.ts".into(),
            subject: "total".into(),
            call: "total([])".into(),
            error: "TypeError: no items".into(),
        };
        let report = GenerateReport {
            tests: vec![test_file(true)],
            coverage: 75.0,
            mutation_score: Some(50.0),
            findings: vec![finding],
            skipped: vec![skipped(false)],
            embedder: "hashed-words".into(),
            ..Default::default()
        };

        let expected = "\
src/cart.ts
  wrote      src/cart.test.ts (0 cases, 1 assertion)
  branches   75% (3 of 4), below the target of 80%
  mutants    50% caught (1 of 2)
  survived   line 7: `a < b` → `a <= b`
  patterns   0123456789ab
  finding    total crashes with TypeError: no items
             total([])

src/types.ts
  skipped    it holds only types

Wrote 1 test file: 75% of branches, 50% of mutants caught; embedder: hashed-words
";
        assert_eq!(plain(&report), expected);
    }

    #[test]
    fn a_dry_run_prints_the_code() {
        let page = plain(&GenerateReport { tests: vec![test_file(false)], ..Default::default() });

        assert!(page.contains("\nit('adds', () => {})\n\nWould write 1 test file"), "{page}");
    }

    #[test]
    fn needing_no_tests_is_told_from_getting_none() {
        let page = |is_failure| plain(&GenerateReport { skipped: vec![skipped(is_failure)], ..Default::default() });

        assert!(page(false).ends_with("Nothing to add.\n"));
        assert!(page(true).ends_with("No tests were written.\n"));
    }
}
