//! The flags of `generate-tdd`.

use camino::Utf8PathBuf;
use clap::{Args, Subcommand};
use precedent_engine::{Red, Result, TddOptions, TddPhase, generate_tdd};

use super::flags::RunFlags;
use crate::exit::Exit;
use crate::output::Output;
use crate::summary;

#[derive(Subcommand)]
pub enum TddCommand {
    /// Write a test from examples, and an empty signature if need be, and prove that the test fails
    Red {
        #[command(flatten)]
        flags: ModuleFlags,
        /// What the function should do: the test's title
        #[arg(long, value_name = "TEXT")]
        behavior: String,
        /// Such as 'area(2, 3) == 6' or 'area(-1, 3) throws RangeError'. Repeat it
        #[arg(long = "example", value_name = "CALL", required = true)]
        examples: Vec<String>,
        /// The names of a new function's parameters [default: from the behaviour, or by type]
        #[arg(long, value_name = "NAMES", value_delimiter = ',')]
        params: Vec<String>,
    },
    /// Fill empty functions with the simplest code that passes their tests
    Green {
        #[command(flatten)]
        flags: ModuleFlags,
        /// Where none is found, write a labelled look-up table of the examples
        #[arg(long)]
        fake_it: bool,
    },
    /// Suggest improvements, and check that the file still behaves as the last green did
    Refactor(ModuleFlags),
}

#[derive(Args)]
pub struct ModuleFlags {
    /// The source file
    #[arg(value_name = "FILE")]
    path: Utf8PathBuf,
    #[command(flatten)]
    run: RunFlags,
}

impl TddCommand {
    pub fn run(self, cwd: Utf8PathBuf, output: &Output) -> Result<Exit> {
        let (ModuleFlags { path, run }, phase) = match self {
            Self::Red { flags, behavior, examples, params } => {
                (flags, TddPhase::Red(Red { behavior, examples, params }))
            }
            Self::Green { flags, fake_it } => (flags, TddPhase::Green { fake_it }),
            Self::Refactor(flags) => (flags, TddPhase::Refactor),
        };
        let RunFlags { dry_run, no_sandbox, .. } = run;
        let options = TddOptions { cwd, path, phase, dry_run, no_sandbox, overrides: run.overrides() };
        let report = generate_tdd(&options, output.reporter)?;
        output.show(&report, summary::phase)?;
        Ok(if report.passed { Exit::Done } else { Exit::Failed })
    }
}
