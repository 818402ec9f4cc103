//! Patterns, in a list and one at a time.

use console::style;
use itertools::Itertools;
use precedent_engine::{PatternDetails, PatternList};

use super::{Page, count};
use crate::terminal::{block, line};

const PLACES_IN_A_LIST: usize = 2;
const VALUES_SHOWN: usize = 5;

pub fn pattern_list(list: &PatternList) -> String {
    let mut page = Page::default();
    for pattern in &list.patterns {
        introduce(&mut page, pattern, PLACES_IN_A_LIST);
    }
    page.gap();
    let shown = match list.patterns.len() {
        0 => "No pattern matches".to_owned(),
        shown if shown < list.total => format!("{shown} of {} (--limit shows more)", count(list.total, "pattern")),
        _ => count(list.total, "pattern"),
    };
    page.line(format!("{shown}; embedder: {}", line(&list.embedder)));
    page.0
}

pub fn pattern(pattern: &PatternDetails) -> String {
    let mut page = Page::default();
    introduce(&mut page, pattern, usize::MAX);
    if !pattern.needs.is_empty() {
        page.field("needs", line(pattern.needs.join(", ")));
    }
    if !pattern.packages.is_empty() {
        let mut folders = pattern.packages.iter().map(|dir| if dir.as_str().is_empty() { "." } else { dir.as_str() });
        page.field("packages", line(folders.join(", ")));
    }
    for (at, values) in pattern.values.iter().enumerate() {
        page.items(&format!("input {}", at + 1), values.iter().map(|value| block(value)), VALUES_SHOWN);
    }
    page.0
}

fn introduce(page: &mut Page, pattern: &PatternDetails, places: usize) {
    let summary = &pattern.summary;
    let notes = [
        Some(count(summary.examples as usize, "example")),
        pattern.score.map(|score| format!("match {score:.2}")),
        pattern.starter.then(|| "starter pack".to_owned()),
        pattern.pack.as_ref().map(|pack| format!("pack {}", line(pack))),
        (!pattern.fillable).then(|| "has no subject or needs a base class, so it is never fitted".to_owned()),
    ];
    let notes = notes.into_iter().flatten().join(", ");
    page.gap();
    page.line(format!("{}  {} ({notes})", style(&summary.id).cyan(), style(line(&summary.name)).bold()));
    page.code(&summary.structure);
    if !pattern.starter {
        let shown = pattern.places.iter().take(places);
        page.items(
            "seen at",
            shown.map(|place| match place.line {
                0 => line(format!("{}  {}", place.file, place.title)),
                number => line(format!("{}:{number}  {}", place.file, place.title)),
            }),
            places,
        );
    }
}
