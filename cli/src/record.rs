//! `precedent record`, whose output and exit code are those of the command that it runs.

use camino::Utf8PathBuf;
use precedent_engine::{self as engine, RecordOptions, Result};

use crate::args::RecordFlags;
use crate::exit::Exit;
use crate::{Output, summary, terminal};

pub fn run(flags: RecordFlags, cwd: Utf8PathBuf, output: &Output) -> Result<Exit> {
    let options = RecordOptions { cwd, include: flags.include, exclude: flags.exclude };
    if flags.list {
        return output.show(&engine::list_recordings(&options, output.reporter)?, summary::recordings);
    }
    if flags.clear {
        return output.show(&engine::clear_recordings(&options)?, summary::cleared);
    }
    let report = engine::record(&options, &flags.command, output.reporter)?;
    output.reporter.finish();
    terminal::eprint(&summary::recorded(&report));
    std::process::exit(report.exit_code)
}
