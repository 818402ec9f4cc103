//! The `precedent` command: reads the arguments, calls the engine, and prints what it reports.

mod command;
mod exit;
mod mcp;
mod output;
mod process;
mod report;
mod reporter;
mod summary;
mod terminal;

use std::process::ExitCode;

use camino::Utf8PathBuf;
use clap::{CommandFactory, Parser};
use command::{Arguments, Command, record};
use exit::Exit;
use output::Output;
use precedent_engine::{self as engine, CheckOptions, Error, LearnOptions, Result};
use reporter::Reporter;

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let as_json = arguments.json;
    // The server does no job itself, and a signal ends it at once.
    let is_server = matches!(arguments.command, Command::Mcp { .. });
    let exit = if is_server { run(arguments) } else { process::run(move || run(arguments)) }.unwrap_or_else(|error| {
        let exit = Exit::of(&error);
        terminal::eprint(&terminal::error(&error.to_string()));
        if as_json {
            let document = serde_json::json!({ "error": { "message": error.to_string(), "exitCode": exit as u8 } });
            let _ = terminal::print(&terminal::json(&document));
        }
        exit
    });
    ExitCode::from(exit as u8)
}

fn run(arguments: Arguments) -> Result<Exit> {
    let cwd = current_dir()?;
    let reporter = Reporter::new(arguments.events.as_deref())?;
    let output = Output { reporter: &reporter, as_json: arguments.json };
    match arguments.command {
        Command::LearnPatterns { paths, depth, shard } => output
            .show(&engine::learn_patterns(&LearnOptions { cwd, paths, depth, shard }, &reporter)?, summary::learned),
        Command::GenerateTests(flags) => flags.run(cwd, &output),
        Command::GenerateProperty(flags) => flags.run(cwd, &output),
        Command::GenerateTdd(command) => command.run(cwd, &output),
        Command::GenerateData(flags) => flags.run(cwd, &output),
        Command::Record(flags) => record::run(flags, cwd, &output),
        Command::Check { paths, no_mutants, no_sandbox } => {
            let report = engine::check_tests(&CheckOptions { cwd, paths, no_mutants, no_sandbox }, &reporter)?;
            output.show(&report, summary::checked)?;
            Ok(if report.passed { Exit::Done } else { Exit::Failed })
        }
        Command::Mcp { folder } => mcp::serve(cwd.join(folder)),
        Command::Doctor => {
            let diagnosis = engine::diagnose(&cwd)?;
            output.show(&diagnosis, summary::diagnosis)?;
            Ok(if diagnosis.is_healthy() { Exit::Done } else { Exit::Environment })
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "precedent", &mut script);
            terminal::print(&String::from_utf8_lossy(&script)).map(|()| Exit::Done)
        }
        Command::Patterns(command) => command.run(&cwd, &output),
        Command::Pack(command) => command.run(cwd, &output),
    }
}

fn current_dir() -> Result<Utf8PathBuf> {
    let unusable =
        |reason: String| Error::Input(format!("the current folder cannot be used ({reason}); change to another"));
    let dir = std::env::current_dir().map_err(|error| unusable(error.to_string()))?;
    Utf8PathBuf::try_from(dir).map_err(|error| unusable(error.to_string()))
}
