//! The summaries of the `pack` commands.

use console::style;
use precedent_engine::{PackList, PackSummary};

use super::{Page, count};
use crate::terminal::line;

const PACKAGES_SHOWN: usize = 5;

pub fn written(pack: &PackSummary) -> String {
    described(format!("Wrote {}", pack.source.as_deref().unwrap_or_default()), pack)
}

pub fn added(pack: &PackSummary) -> String {
    described(format!("{} the pack {}", if pack.replaced { "Replaced" } else { "Added" }, pack.name), pack)
}

pub fn listed(list: &PackList) -> String {
    if list.packs.is_empty() {
        return "No pack is in use; `precedent pack add FILE` adds one\n".into();
    }
    let entry = |pack: &PackSummary| {
        let origin = pack.source.as_ref().map_or("added".into(), |source| format!("{source}, in precedent.toml"));
        described(format!("{} ({origin})", pack.name), pack)
    };
    list.packs.iter().map(entry).collect()
}

fn described(heading: String, pack: &PackSummary) -> String {
    let mut page = Page::default();
    page.line(style(line(heading)).bold());
    match &pack.error {
        Some(error) => page.field("unusable", line(error)),
        None => {
            page.field("holds", format!("{} and {}", count(pack.patterns, "pattern"), count(pack.recipes, "recipe")))
        }
    }
    page.items("from", pack.packages.iter().map(line), PACKAGES_SHOWN);
    page.0
}
