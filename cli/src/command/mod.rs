//! The commands and their flags.

mod data;
mod flags;
mod generate;
mod llm;
mod pack;
mod patterns;
mod property;
pub mod record;
mod tdd;

use camino::Utf8PathBuf;
use clap::{Parser, Subcommand};
use flags::one_of;
use precedent_engine::{Depth, Shard};

/// Writes the unit tests a codebase is missing, the way its team would have.
#[derive(Parser)]
#[command(name = "precedent", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Print the result as one JSON document
    #[arg(long, global = true, help_heading = "Output")]
    pub json: bool,
    /// Write events to FILE as they happen, as JSON Lines
    #[arg(long, global = true, value_name = "FILE", help_heading = "Output")]
    pub events: Option<Utf8PathBuf>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Mine the test suites below each PATH into patterns
    LearnPatterns {
        /// Test files or folders [default: the current folder]
        #[arg(value_name = "PATH")]
        paths: Vec<Utf8PathBuf>,
        /// `shallow` reads the tests only; `deep` also what each tests, and the helpers that it needs
        #[arg(long, default_value = "deep", value_parser = one_of([("shallow", Depth::Shallow), ("deep", Depth::Deep)]))]
        depth: Depth,
        /// Mine only part I of N of the test files
        #[arg(long, value_name = "I/N")]
        shard: Option<Shard>,
    },
    /// Write tests for source files, learning first if need be
    GenerateTests(Box<generate::GenerateFlags>),
    /// Write property tests for source files, with fast-check or Hypothesis
    GenerateProperty(property::PropertyFlags),
    /// Work test-first: write a failing test, make it pass, and check a refactoring
    #[command(subcommand)]
    GenerateTdd(tdd::TddCommand),
    /// Draw test data from a schema or a type
    GenerateData(data::DataFlags),
    /// Run a system test or the application, and record its components' calls for generate-tests
    Record(record::RecordFlags),
    /// Put test files through the gate, whoever wrote them, and measure what they catch
    Check {
        /// Test files or folders
        #[arg(value_name = "TEST", required = true)]
        paths: Vec<Utf8PathBuf>,
        /// Measure no mutation score, which takes most of the time
        #[arg(long)]
        no_mutants: bool,
        /// Run the tests unconfined, also on faulty copies of the code: only where that can do no harm
        #[arg(long)]
        no_sandbox: bool,
    },
    /// Look at what was learned
    #[command(subcommand)]
    Patterns(patterns::PatternsCommand),
    /// Share patterns between repositories
    #[command(subcommand)]
    Pack(pack::PackCommand),
    /// Serve these jobs to a coding agent or an editor, over stdio
    Mcp {
        /// The workspace, which no call may leave
        #[arg(default_value = ".")]
        folder: Utf8PathBuf,
    },
    /// Show the sandbox, the model, and each package's runner, config and interpreter
    Doctor,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}
