//! The files of `--report`: a page, lcov, and the JSON that Stryker's viewer reads.

mod html;
mod lcov;
mod mutation;

use std::io::Read;

use camino::{Utf8Path, Utf8PathBuf};
use precedent_engine::{Error, Explanation, GenerateReport, Result, temporary_beside, write_whole};

/// Each format names us this early.
const HEAD_BYTES: u64 = 512;
const MAKER: &str = "Precedent";

pub struct ReportFile {
    path: Utf8PathBuf,
    render: fn(&GenerateReport, &Explanation) -> String,
}

impl ReportFile {
    /// Refuses before the run what would fail, or lose a file, after it.
    pub fn at(cwd: &Utf8Path, given: &Utf8Path) -> Result<Self> {
        let refused = |flaw: &str| Error::Input(format!("--report {given} {flaw}"));
        let (render, mark): (fn(&GenerateReport, &Explanation) -> String, _) = match given.extension() {
            Some("html" | "htm") => (html::page, format!(r#"name="generator" content="{MAKER}""#)),
            Some("info" | "lcov") => (|_, explanation| lcov::records(explanation), format!("TN:{MAKER}")),
            Some("json") => {
                (|_, explanation| mutation::document(explanation), format!(r#"{{"framework":{{"name":"{MAKER}""#))
            }
            _ => {
                return Err(refused(
                    "has no known extension; use .html for a page, .info for lcov, or .json for mutants",
                ));
            }
        };
        let (path, mut head) = (cwd.join(given), Vec::new());
        if path.exists() {
            let read = path.is_file()
                && std::fs::File::open(&path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head)).is_ok();
            if !read || !(head.is_empty() || String::from_utf8_lossy(&head).contains(&mark)) {
                return Err(refused("exists, and is no report of Precedent's; name another file, or remove it"));
            }
        }
        temporary_beside(&path).map_err(|error| refused(&format!("cannot be written ({error}); name another file")))?;
        Ok(Self { path, render })
    }

    pub fn write(&self, report: &GenerateReport, explanation: &Explanation) -> Result<()> {
        Ok(write_whole(&self.path, (self.render)(report, explanation).as_bytes())?)
    }
}
