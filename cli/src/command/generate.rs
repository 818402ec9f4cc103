//! `generate-tests`.

use std::ops::RangeInclusive;

use camino::Utf8PathBuf;
use clap::Args;
use itertools::Itertools;
use precedent_engine::{self as engine, Aim, Existing, Framework, GenerateOptions, Overrides, Result, Shard, TestType};

use super::flags::{framework, one_of};
use super::llm::LlmFlags;
use crate::exit::Exit;
use crate::output::Output;
use crate::report::ReportFile;
use crate::summary;

#[derive(Args)]
pub struct GenerateFlags {
    /// Source files or folders [default: the current folder]
    #[arg(value_name = "PATH")]
    paths: Vec<Utf8PathBuf>,
    /// The test framework [default: the one that the package uses]
    #[arg(long, value_parser = framework())]
    framework: Option<Framework>,
    /// What is stubbed: collaborators with effects, only the outside world, or as little as can be [default: unit]
    #[arg(long = "type", value_name = "TYPE", value_parser = one_of(TestType::ALL.map(|kind| (kind.name(), kind))))]
    test_type: Option<TestType>,
    /// Fail if a file's tests take fewer of its branches [default: 80, reported but not enforced]
    #[arg(long, value_name = "PERCENT", allow_negative_numbers = true)]
    coverage_target: Option<f64>,
    /// A hard cap [default: 5, and more where a test takes a new branch or catches a new fault]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    max_tests_per_function: Option<usize>,
    /// Leave out edge cases, such as empty and missing values
    #[arg(long)]
    no_edge_cases: bool,
    /// Leave out values at and beside the limits that the code compares with
    #[arg(long)]
    no_boundary_tests: bool,
    /// Do not replay the existing tests for the calls that they make
    #[arg(long)]
    no_harvest: bool,
    /// Do not fit the learned patterns
    #[arg(long)]
    no_patterns: bool,
    /// Aim at these lines of one file, such as 10-24 or 7,30-35
    #[arg(long, value_name = "A-B", value_delimiter = ',', value_parser = line_range, help_heading = "Aim")]
    lines: Vec<RangeInclusive<u32>>,
    /// Aim at what an lcov, Istanbul or coverage.py report shows uncovered
    #[arg(long, value_name = "FILE", help_heading = "Aim")]
    coverage: Option<Utf8PathBuf>,
    /// Aim at the code that has changed since a git revision, committed or not
    #[arg(long, value_name = "REV", help_heading = "Aim")]
    since: Option<String>,
    /// Write only tests that follow this pattern
    #[arg(long, value_name = "ID", conflicts_with = "no_patterns", help_heading = "Aim")]
    pattern: Option<String>,
    /// Test only part I of N of the modules
    #[arg(long, value_name = "I/N", help_heading = "Aim")]
    shard: Option<Shard>,
    /// Do not run the project's formatter, linter and type checker
    #[arg(long)]
    no_tools: bool,
    /// Stop searching a module after this long [default: 120]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    budget: Option<u64>,
    /// The same seed gives the same tests [default: 0]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<u64>,
    /// Add the new tests to the module's own test file, and keep every byte of it
    #[arg(long)]
    append: bool,
    /// Observe again the expected values of generated tests that fail, and add no tests
    #[arg(long, conflicts_with_all = ["append", "pattern"])]
    update: bool,
    /// Also write placeholders, with the reasons, for what could not be tested
    #[arg(long, conflicts_with = "update")]
    stubs: bool,
    /// Print the tests that pass the gate, and write no test file
    #[arg(long)]
    dry_run: bool,
    /// Run the code under test unconfined, with made-up input: only for code that can do no harm
    #[arg(long)]
    no_sandbox: bool,
    /// Also write a page (.html), lcov (.info), or the mutants for Stryker's viewer (.json). It can be repeated
    #[arg(long = "report", value_name = "FILE", help_heading = "Output")]
    reports: Vec<Utf8PathBuf>,
    #[command(flatten)]
    llm: LlmFlags,
}

impl GenerateFlags {
    pub fn run(self, cwd: Utf8PathBuf, output: &Output) -> Result<Exit> {
        let files: Vec<_> = self.reports.iter().map(|path| ReportFile::at(&cwd, path)).try_collect()?;
        let options = self.options(cwd)?;
        let report = engine::generate_tests(&options, output.reporter)?;
        output.show(&report, summary::generated)?;
        if !files.is_empty() {
            let explanation = engine::explain(&options, &report, output.reporter)?;
            files.iter().try_for_each(|file| file.write(&report, &explanation))?;
        }
        Ok(if report.succeeded() { Exit::Done } else { Exit::Failed })
    }

    fn options(self, cwd: Utf8PathBuf) -> Result<GenerateOptions> {
        let overrides = Overrides {
            framework: self.framework,
            test_type: self.test_type,
            coverage_target: self.coverage_target,
            max_tests_per_function: self.max_tests_per_function,
            edge_cases: self.no_edge_cases.then_some(false),
            boundary_tests: self.no_boundary_tests.then_some(false),
            harvest: self.no_harvest.then_some(false),
            patterns: self.no_patterns.then_some(false),
            tools: self.no_tools.then_some(false),
            seed: self.seed,
            budget: self.budget,
        };
        let existing = match (self.append, self.update) {
            (true, _) => Existing::Append,
            (_, true) => Existing::Update,
            _ => Existing::Keep,
        };
        let aim = Aim { lines: self.lines, coverage: self.coverage, since: self.since, pattern: self.pattern };
        overrides.check()?;
        Ok(GenerateOptions {
            cwd,
            llm: self.llm.options()?,
            aim,
            existing,
            shard: self.shard,
            paths: self.paths,
            dry_run: self.dry_run,
            stubs: self.stubs,
            no_sandbox: self.no_sandbox,
            overrides,
        })
    }
}

fn line_range(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let number = |part: &str| part.trim().parse().map_err(|_| "give a line such as 7, or a range such as 10-24");
    Ok(number(first)?..=number(last)?)
}
