//! One page that needs no other file and runs no script. `maud` escapes all that it is given.

use itertools::Itertools;
use maud::{DOCTYPE, Html, html};
use precedent_engine::{
    CaseReport, Explanation, GateResult, GenerateReport, Lesson, MarkKind, ModuleMap, Reach, Tally,
};

const STYLE: Html = Html::from_already_escaped_const(include_str!("page.css"));
const MAX_BARS: usize = 30;

pub fn page(report: &GenerateReport, explanation: &Explanation) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="generator" content=(super::MAKER);
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { "Precedent report" }
                style { (STYLE) }
            }
            body {
                h1 { "Precedent report" }
                (overview(report, explanation))
                (troubles(report))
                @for (at, map) in explanation.modules.iter().enumerate() { (module(report, explanation, at, map)) }
                (chart(&explanation.packages))
            }
        }
    };
    page.into_string()
}

fn overview(report: &GenerateReport, explanation: &Explanation) -> Html {
    let share = |tally: Tally| tally.percent().map_or("–".into(), |percent| format!("{percent}%"));
    html! {
        table #overview {
            tr { th { "Module" } th { "New tests" } th { "Branches before" } th { "Branches after" } th { "Faults caught" } }
            @for (at, map) in explanation.modules.iter().enumerate() {
                @if let Some((gate, cases)) = results(report, map) {
                    @let before = map.marks.iter().filter(|it| it.kind == MarkKind::Branch && it.reach == Reach::Before);
                    tr {
                        td { a href={ "#module-" (at) } { (map.source_file) } }
                        td { (cases.len()) }
                        td { (share(Tally { hit: before.count(), ..gate.branches })) }
                        td { (share(gate.branches)) }
                        td { (share(gate.mutants)) " of " (gate.mutants.total) }
                    }
                }
            }
        }
    }
}

fn results<'r>(report: &'r GenerateReport, map: &ModuleMap) -> Option<(&'r GateResult, &'r [CaseReport])> {
    let test = report.tests.iter().find(|test| test.source_file == map.source_file);
    let unchanged = || report.unchanged.iter().find(|module| module.source_file == map.source_file);
    test.map(|test| (&test.quality_gate_result, &test.cases[..]))
        .or_else(|| Some((&unchanged()?.quality_gate_result, &[])))
}

fn troubles(report: &GenerateReport) -> Html {
    html! {
        @if !report.regressions.is_empty() {
            h2 { "Regressions" }
            @for it in &report.regressions {
                p { code { (it.test_file) } " " (it.test) }
                @match (&it.old, &it.new) {
                    (Some(old), Some(new)) => pre { "was " (old) "\nnow " (new) },
                    _ => pre { (it.message.as_deref().unwrap_or_default()) },
                }
            }
        }
        @if !report.findings.is_empty() {
            h2 #findings { "Findings" }
            p.note { "These calls crash on well-typed input. No test pins them." }
            @for it in &report.findings {
                p { code { (it.source_file) } " " strong { (it.subject) } ": " (it.error) }
                pre { (it.call) }
            }
        }
        @if !report.skipped.is_empty() {
            h2 { "Skipped" }
            ul { @for it in &report.skipped {
                li { code { (it.source_file) } " " strong { (it.subject.as_deref().unwrap_or_default()) } " " (it.reason) }
            } }
        }
    }
}

fn module(report: &GenerateReport, explanation: &Explanation, at: usize, map: &ModuleMap) -> Html {
    let Some((gate, cases)) = results(report, map) else { return html! {} };
    let is_open = explanation.modules.len() == 1;
    html! {
        h2 id={ "module-" (at) } { (map.source_file) }
        details.source open[is_open] {
            summary { "Source, with " (gate.survivors.len()) " surviving mutants" }
            p.legend {
                span.before { "run before" } span.new { "run by the new tests" }
                span.partial { "a branch is missed" } span.missed { "never run" }
            }
            (source(map, gate))
        }
        @if !cases.is_empty() {
            details.tests open[is_open] {
                summary { "New tests, beside what each came from" }
                @for it in cases { (case(it, explanation.patterns.get(&it.origin))) }
            }
        }
    }
}

fn source(map: &ModuleMap, gate: &GateResult) -> Html {
    let (lines, survivors) = (map.lines(), gate.survivors.iter().into_group_map_by(|it| it.line));
    let class = |line: u32| match lines.get(&line) {
        None => None,
        Some(Reach::None) => Some("missed"),
        Some(_) if gate.missed_lines.contains(&line) => Some("partial"),
        Some(Reach::New) => Some("new"),
        Some(Reach::Before) => Some("before"),
    };
    html! {
        table.code { @for (line, text) in (1..).zip(map.text.lines()) {
            tr class=[class(line)] {
                th { (line) }
                td {
                    (text)
                    @for it in survivors.get(&line).into_iter().flatten() {
                        div.survivor { "survives: " del { (it.original.split_whitespace().join(" ")) } " → " ins { (it.replacement.split_whitespace().join(" ")) } }
                    }
                }
            }
        } }
    }
}

fn case(case: &CaseReport, lesson: Option<&Lesson>) -> Html {
    html! {
        article.case {
            div { h3 { (case.description) } pre { (case.code) } }
            @if let Some(Lesson { pattern, example }) = lesson {
                div { h4 { "Pattern " (pattern.summary.id) ": " (pattern.summary.name) } pre { (pattern.summary.structure) } }
                div { @match (example, &pattern.pack) {
                    (Some((place, text)), _) => { h4 { (place.file) ":" (place.line) } pre { (text) } },
                    (None, Some(pack)) => h4 { "From the pack " (pack) },
                    (None, None) => h4 { "From the starter pack" },
                } }
            } @else {
                div {
                    h4 { (match case.origin.as_str() {
                        "harvest" => "Harvested from the team's tests",
                        "recording" => "Seen in a recorded run",
                        "llm" => "Proposed by the LLM",
                        _ => "Found by the search",
                    }) }
                    @if let Some(model) = &case.model { pre { (model) } }
                }
            }
        }
    }
}

fn chart(packages: &[(String, usize)]) -> Html {
    let most = packages.first().map_or(1, |(_, count)| *count);
    html! {
        h2 { "Patterns by package" }
        @if packages.is_empty() { p.note { "The workspace has no tests to learn from yet." } }
        table #chart { @for (name, count) in packages.iter().take(MAX_BARS) {
            tr { th { (name) } td { span.bar style={ "width:" (90 * count / most) "%" } {} " " (count) } }
        } }
        @if packages.len() > MAX_BARS { p.note { (packages.len() - MAX_BARS) " more packages have fewer." } }
    }
}
