//! What `doctor` found.

use console::style;
use itertools::Itertools;
use precedent_engine::{Diagnosis, Found, Setup};

use super::{Page, count};
use crate::terminal::{block, line};

pub fn diagnosis(diagnosis: &Diagnosis) -> String {
    let mut page = Page::default();
    page.line(style(line(&diagnosis.root)).bold());
    match &diagnosis.sandbox {
        Found::Ready(kind) => page.field("sandbox", kind),
        Found::Problem(problem) => page.field("problem", block(problem)),
    }
    let absent = || "not downloaded yet; the first learn fetches it, and offline, hashed words serve".into();
    page.field("model", diagnosis.model.as_ref().map_or_else(absent, line));
    diagnosis.pack_problems.iter().for_each(|problem| page.field("problem", block(problem)));
    if diagnosis.packages.is_empty() {
        page.field("packages", "none holds TypeScript, JavaScript or Python sources");
    }
    for package in &diagnosis.packages {
        page.gap();
        page.line(format!("{}  {}", style(line(&package.name)).bold(), line(&package.dir)).trim_end());
        page.field(
            "files",
            format!("{}, {}", count(package.sources, "source"), count(package.test_files, "test file")),
        );
        match &package.setup {
            Found::Ready(setup) => show(&mut page, setup),
            Found::Problem(problem) => page.field("problem", block(problem)),
        }
    }
    page.0
}

fn show(page: &mut Page, setup: &Setup) {
    let or_none = |text: String| if text.is_empty() { "none".into() } else { line(text) };
    page.field("runner", line(format!("{} {} {}", setup.runner, setup.version, setup.arguments.join(" "))));
    page.field("config", or_none(setup.configs.iter().join(", ")));
    page.field("runs on", line(&setup.interpreter));
    let missing = setup.missing_tools.iter().map(|name| format!("{name} (not installed)"));
    page.field("tools", or_none(setup.tools.iter().map(ToString::to_string).chain(missing).join(", ")));
}
