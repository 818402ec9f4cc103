//! `precedent record`, whose output and exit code are those of the command that it runs.

use camino::Utf8PathBuf;
use clap::Args;
use precedent_engine::{self as engine, RecordOptions, Result};

use crate::exit::Exit;
use crate::output::Output;
use crate::{summary, terminal};

#[derive(Args)]
pub struct RecordFlags {
    /// The command and its arguments, after `--`
    #[arg(last = true, value_name = "COMMAND", required_unless_present_any = ["list", "clear"])]
    command: Vec<std::ffi::OsString>,
    /// Watch only these files, folders or globs
    #[arg(long, value_name = "PATH")]
    include: Vec<String>,
    /// Do not watch these files, folders or globs
    #[arg(long, value_name = "PATH")]
    exclude: Vec<String>,
    /// Show what is held for each module
    #[arg(long, conflicts_with_all = ["command", "clear"])]
    list: bool,
    /// Drop what is held
    #[arg(long, conflicts_with = "command")]
    clear: bool,
}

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
