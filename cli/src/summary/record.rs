//! The summaries of `record`.

use console::style;
use precedent_engine::{RecordReport, Recordings};

use super::{Page, count};
use crate::terminal::line;

pub fn recorded(report: &RecordReport) -> String {
    let what = match report.modules {
        0 => "recorded nothing: the command called no function in the project's sources. It must load them, not a \
              build or an installed copy, and keep NODE_OPTIONS and PYTHONPATH"
            .into(),
        modules => format!("recorded {} in {}", count(report.calls, "new call"), count(modules, "module")),
    };
    format!("precedent: {what}\n")
}

pub fn recordings(held: &Recordings) -> String {
    let mut page = Page::default();
    for module in &held.modules {
        page.line(style(line(&module.source_file)).bold());
        let note = if module.has_changed { "; the module has changed since" } else { "" };
        page.field("holds", format!("{} ({} KiB){note}", count(module.calls, "call"), module.bytes.div_ceil(1024)));
        if !module.functions.is_empty() {
            page.field("of", line(module.functions.join(", ")));
        }
    }
    if held.modules.is_empty() {
        page.line("Nothing is recorded. Run `precedent record -- COMMAND`.");
    }
    page.0
}

pub fn cleared(held: &Recordings) -> String {
    format!("Dropped the recordings of {}.\n", count(held.modules.len(), "module"))
}
