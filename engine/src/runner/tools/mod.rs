//! Runs the project's own formatter, linter and type checker, confined, on a shadow of their own.

mod command;
mod find;
mod server;

use std::sync::Arc;
use std::time::Instant;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use self::command::Run;
use self::find::Setup;
use self::server::Server;
use super::Runner;
use super::launch::Launch;
use super::shadow::Replica;
use crate::sandbox::lock;
use crate::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ToolKind {
    Prettier,
    Black,
    RuffFormat,
    Eslint,
    /// It formats too.
    Biome,
    Ruff,
    Tsc,
    Mypy,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Duty {
    Format,
    Lint,
    Types,
}

impl ToolKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Prettier => "Prettier",
            Self::Black => "Black",
            Self::RuffFormat | Self::Ruff => "Ruff",
            Self::Eslint => "ESLint",
            Self::Biome => "Biome",
            Self::Tsc => "tsc",
            Self::Mypy => "mypy",
        }
    }

    pub fn duty(self) -> Duty {
        match self {
            Self::Prettier | Self::Black | Self::RuffFormat => Duty::Format,
            Self::Eslint | Self::Biome | Self::Ruff => Duty::Lint,
            Self::Tsc | Self::Mypy => Duty::Types,
        }
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct TextFile {
    pub path: Utf8PathBuf,
    pub text: String,
}

/// A text after a tool's safe fixes, with the errors that are left in it.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Verdict {
    pub text: String,
    pub problems: Vec<Problem>,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct Problem {
    pub rule: String,
    pub message: String,
    /// A line and a column, from 1.
    pub start: (usize, usize),
    /// Past its last character; `start`, where the tool does not say.
    pub end: (usize, usize),
}

/// `begin` and `finish` fail with `Error::Module`, saying why, if the tool is broken or too slow.
pub struct Tool {
    setup: Setup,
    replica: Arc<Replica>,
    test_file: Utf8PathBuf,
    work: Option<Work>,
}

enum Work {
    Server(Server),
    Run(Run),
}

impl Runner {
    /// The tools that would read a file at `test_file`, formatters first. Starts none. Beside them, those that are
    /// configured but not installed.
    pub fn tools(&self, test_file: &Utf8Path) -> Result<(Vec<Tool>, Vec<ToolKind>)> {
        let (setups, missing) = find::tools(&self.project, test_file);
        if setups.is_empty() {
            return Ok((Vec::new(), missing));
        }
        let replica = self.shadow(&[])?.0;
        // A tool takes its list of files from the disk.
        replica.write(test_file, "")?;
        let tool = |setup| Tool { setup, replica: Arc::clone(&replica), test_file: test_file.into(), work: None };
        Ok((setups.into_iter().map(tool).collect(), missing))
    }

    pub fn has_tool(&self, kind: ToolKind, test_file: &Utf8Path) -> bool {
        self.tool_kinds(test_file).0.contains(&kind)
    }

    /// The kinds of [`Self::tools`].
    pub fn tool_kinds(&self, test_file: &Utf8Path) -> (Vec<ToolKind>, Vec<ToolKind>) {
        let (setups, missing) = find::tools(&self.project, test_file);
        (setups.iter().map(|setup| setup.kind).collect(), missing)
    }

    /// False once the package's modules have had this warning.
    pub fn is_news(&self, warning: &str) -> bool {
        lock(&self.project.warnings).insert(warning.into())
    }
}

impl Tool {
    pub fn kind(&self) -> ToolKind {
        self.setup.kind
    }

    /// The project has it, but nothing says that it is used for this duty.
    pub fn is_implied(&self) -> bool {
        self.setup.is_implied
    }

    /// Its first run takes long and changes no file, so it is best begun early, beside other work.
    pub fn needs_warming(&self) -> bool {
        self.setup.is_served || self.kind().duty() == Duty::Types
    }

    /// Where each of several versions of the test file can stand during one run.
    pub fn place(&self, version: usize) -> Utf8PathBuf {
        let name = self.test_file.file_name().unwrap_or_default();
        if version == 0 || (self.setup.is_served && self.kind() != ToolKind::Tsc) {
            return self.test_file.clone();
        }
        // Configs pick tests by how their names begin and end.
        let prefix = ["test_", "test-"].into_iter().find(|prefix| name.starts_with(prefix)).unwrap_or_default();
        self.test_file.with_file_name(format!("{prefix}precedent{version}_{}", &name[prefix.len()..]))
    }

    /// Returns at once.
    pub fn begin(&mut self, files: Vec<TextFile>) -> Result<()> {
        let work = match self.work.take() {
            Some(Work::Server(server)) => Ok(Work::Server(server)),
            _ if self.setup.is_served => Server::start(&self.replica, &self.setup, &self.test_file).map(Work::Server),
            _ => Run::start(&self.replica, &self.setup, &files).map(Work::Run),
        };
        match self.work.insert(work?) {
            Work::Server(server) => server.send(files),
            Work::Run(_) => Ok(()),
        }
    }

    /// A verdict for each file that was begun.
    pub fn finish(&mut self, deadline: Instant) -> Result<Vec<Verdict>> {
        match &mut self.work {
            Some(Work::Server(server)) => server.receive(deadline),
            Some(Work::Run(run)) => run.finish(&self.setup, deadline),
            None => Ok(Vec::new()),
        }
    }
}

fn too_slow() -> Error {
    Error::Module("it took too long; raise `--budget`".into())
}

fn broken(launch: &Launch, output: &str) -> Error {
    let said = launch.tidy(output);
    let lines: Vec<_> = said.lines().map(str::trim).take(3).collect();
    Error::Module(format!("it failed: {}", if lines.is_empty() { "it gave no reason".into() } else { lines.join(" ") }))
}
