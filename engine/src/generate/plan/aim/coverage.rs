//! Reads which lines a coverage report shows unrun, or with a branch that was never taken.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use precedent_corpus::syntax::MAX_BYTES;
use precedent_corpus::workspace::{File, Workspace};
use serde_json::Value;

use super::{Lines, LinesByFile};
use crate::{Error, Result};

const FORMATS: &str = "give lcov.info, Istanbul's coverage-final.json, or what `coverage json`, `xml` or `lcov` writes";

const MAX_MIB: u64 = 1024;

/// What a report says of one file.
#[derive(Debug, PartialEq)]
struct Record {
    /// The ways in which it names the file, the most exact first.
    names: Vec<String>,
    uncovered: Lines,
}

pub fn uncovered(workspace: &Workspace, cwd: &Utf8Path, report: &Utf8Path, files: &[&File]) -> Result<LinesByFile> {
    let path = cwd.join(report);
    let unusable = |cause: String| Error::Input(format!("{report} {cause}; {FORMATS}"));
    if !path.is_file() {
        return Err(unusable(if path.exists() { "is not a file" } else { "does not exist" }.into()));
    }
    let text =
        precedent_corpus::text::read(&path, MAX_MIB).map_err(|error| unusable(format!("cannot be read ({error})")))?;
    let records = parse(&text).map_err(unusable)?;
    let path = path.canonicalize_utf8()?;
    let mut found = LinesByFile::new();
    for Record { names, uncovered } in records {
        let Some(file) = names.iter().find_map(|name| locate(workspace, &path, name)) else { continue };
        // Reports that were joined name a file more than once.
        found.entry(file).and_modify(|lines| *lines = &*lines & &uncovered).or_insert(uncovered);
    }
    if !files.iter().any(|file| found.contains_key(&file.path)) {
        return Err(Error::Input(format!(
            "{report} names none of the source files of this run; make the report with them included, or name others"
        )));
    }
    Ok(found)
}

/// A report may name a file from any folder above itself, from a package, or as it lay on another machine.
fn locate(workspace: &Workspace, report: &Utf8Path, name: &str) -> Option<Utf8PathBuf> {
    let name = Utf8PathBuf::from(name.replace('\\', "/"));
    let parts = name.iter().filter(|part| !matches!(*part, "/" | "." | "..")).collect_vec();
    let folders = report.strip_prefix(&workspace.root).map_or(vec!["".into()], |it| it.ancestors().skip(1).collect());
    let is_foreign = name.is_absolute() || name.as_str().contains(":/") || name.starts_with("..");
    let tails = (0..if is_foreign { parts.len() } else { 1 }).map(|at| parts[at..].iter().collect::<Utf8PathBuf>());
    let own = name.strip_prefix(&workspace.root).ok().filter(|own| workspace.file(own).is_some());
    let by_tail = |tail: Utf8PathBuf| {
        let near = folders.iter().map(|folder| folder.join(&tail)).find(|path| workspace.file(path).is_some());
        let ending = || workspace.files.iter().map(|file| &file.path).filter(|path| path.ends_with(&tail));
        // A bare file name is too little to go by, once its folders have been cut off.
        let is_telling = !is_foreign || tail.iter().count() > 1;
        near.or_else(|| ending().filter(|_| is_telling).exactly_one().ok().cloned())
    };
    own.map(Into::into).or_else(|| tails.into_iter().find_map(by_tail))
}

fn parse(text: &str) -> Result<Vec<Record>, String> {
    let records = match text.trim_start().chars().next() {
        Some('{') => json(&serde_json::from_str(text).map_err(|error| format!("is not valid JSON ({error})"))?),
        Some('<') => cobertura(text).map_err(|error| format!("is not valid XML ({error})"))?,
        _ => lcov(text),
    };
    if records.is_empty() { Err("holds no coverage of single lines".into()) } else { Ok(records) }
}

fn lcov(text: &str) -> Vec<Record> {
    let mut records: Vec<Record> = Vec::new();
    for (tag, value) in text.lines().filter_map(|line| line.trim().split_once(':')) {
        let mut fields = value.split(',');
        let line = fields.next().and_then(|line| line.parse::<u32>().ok());
        match (tag, records.last_mut()) {
            ("SF", _) => records.push(Record { names: vec![value.into()], uncovered: Lines::new() }),
            ("DA", Some(record)) if fields.next() == Some("0") => record.uncovered.extend(line),
            ("BRDA", Some(record)) if matches!(fields.clone().skip(2).last(), Some("0" | "-")) => {
                record.uncovered.extend(line)
            }
            _ => {}
        }
    }
    records
}

fn json(report: &Value) -> Vec<Record> {
    // jest's `--json` holds Istanbul's map under a key of its own.
    let files = report["files"].as_object().or(report["coverageMap"].as_object()).or(report.as_object());
    let record = |(name, file): (&String, &Value)| {
        let uncovered = coverage_py(file).or_else(|| istanbul(file.get("data").unwrap_or(file)))?;
        Some(Record { names: vec![name.clone()], uncovered })
    };
    files.into_iter().flatten().filter_map(record).collect()
}

fn coverage_py(file: &Value) -> Option<Lines> {
    let branches = file["missing_branches"].as_array().into_iter().flatten().map(|branch| &branch[0]);
    Some(file["missing_lines"].as_array()?.iter().chain(branches).filter_map(line).collect())
}

fn istanbul(file: &Value) -> Option<Lines> {
    file["statementMap"].as_object()?;
    let unrun = |counts: &str| {
        let is_unrun = |count: &Value| *count == 0 || count.as_array().is_some_and(|ways| ways.contains(&0.into()));
        file[counts].as_object().into_iter().flatten().filter(move |(_, count)| is_unrun(count)).map(|(key, _)| key)
    };
    let span = |place: &Value| Some(line(&place["start"]["line"])?..=line(&place["end"]["line"])?);
    let statements = unrun("s").map(|key| &file["statementMap"][key]);
    let whole = statements.chain(unrun("f").map(|key| &file["fnMap"][key]["loc"])).filter_map(span).flatten();
    let decisions = unrun("b").flat_map(|key| {
        let (branch, counts) = (&file["branchMap"][key], file["b"][key].as_array().into_iter().flatten());
        let ways = counts.enumerate().filter(|(_, count)| **count == 0).map(|(way, _)| &branch["locations"][way]);
        ways.chain([&branch["loc"]]).filter_map(|place| line(&place["start"]["line"]))
    });
    Some(whole.chain(decisions).collect())
}

/// No file that is read has more lines than it may have bytes.
fn line(number: &Value) -> Option<u32> {
    number.as_u64().filter(|line| *line <= MAX_BYTES as u64).map(|line| line as u32)
}

fn cobertura(text: &str) -> Result<Vec<Record>, roxmltree::Error> {
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let document = roxmltree::Document::parse_with_options(text, options)?;
    let named = |name| document.descendants().filter(move |node| node.has_tag_name(name));
    let folders = named("source").filter_map(|source| source.text()).collect_vec();
    let mut files = BTreeMap::<_, Lines>::new();
    for (name, class) in named("class").filter_map(|class| Some((class.attribute("filename")?, class))) {
        let is_uncovered = |line: &roxmltree::Node| {
            let is_partial = line.attribute("condition-coverage").is_some_and(|share| !share.starts_with("100"));
            line.has_tag_name("line") && (line.attribute("hits") == Some("0") || is_partial)
        };
        let lines = class.descendants().filter(is_uncovered);
        files.entry(name).or_default().extend(lines.filter_map(|line| line.attribute("number")?.parse::<u32>().ok()));
    }
    let names =
        |name: &str| folders.iter().map(|folder| format!("{}/{name}", folder.trim())).chain([name.into()]).collect();
    Ok(files.into_iter().map(|(name, uncovered)| Record { names: names(name), uncovered }).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each says that line 2 has an untaken branch, and that lines 3 and 4 never ran.
    const REPORTS: [&str; 4] = [
        "TN:\r\nSF:src/a.x\r\nDA:1,1\r\nDA:2,10\r\nDA:3,0\r\nDA:4,0,c2hh\r\nBRDA:2,0,0,-\r\nBRDA:5,0,jump to line 6,1\r\nend_of_record\r\n",
        r#"{"meta": {}, "files": {"src/a.x": {"missing_lines": [3, 4], "missing_branches": [[2, -1]]}}}"#,
        r#"{"src/a.x": {"s": {"0": 1, "1": 0}, "f": {}, "b": {"0": [0, 1]},
            "statementMap": {"0": {"start": {"line": 2}, "end": {"line": 6}}, "1": {"start": {"line": 3}, "end": {"line": 4}}},
            "branchMap": {"0": {"loc": {"start": {"line": 2}}, "locations": [{"start": {"line": 2}}, {"start": {"line": 5}}]}}}}"#,
        r#"<?xml version="1.0" ?><coverage><class filename="src/a.x"><lines><line number="1" hits="1"/>
            <line number="2" hits="1" condition-coverage="50% (1/2)"/><line number="3" hits="0"/><line number="4" hits="0"/>
            <line number="5" hits="1" condition-coverage="100% (2/2)"/></lines></class></coverage>"#,
    ];

    #[test]
    fn every_format_gives_the_same_lines() {
        for report in REPORTS {
            assert_eq!(parse(report).unwrap(), [Record { names: vec!["src/a.x".into()], uncovered: [2, 3, 4].into() }]);
        }
    }

    #[test]
    fn a_damaged_report_is_refused_or_shows_no_more_lines() {
        let mut rng = fastrand::Rng::with_seed(4);
        for report in REPORTS.into_iter().cycle().take(400) {
            let lines = parse(&report[..rng.usize(..report.len())]).into_iter().flatten().flat_map(|it| it.uncovered);
            assert!(lines.into_iter().all(|line| (2..=4).contains(&line)));
        }
        assert!(parse(r#"{"total": {"lines": {"pct": 80}}}"#).is_err() && parse("SQLite format 3\0").is_err());
    }
}
