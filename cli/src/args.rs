//! The commands and their flags.

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;

use camino::Utf8PathBuf;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use precedent_engine::{Aim, Depth, Existing, Framework, GenerateOptions, Overrides, Shard, TestType};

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
    GenerateTests(Box<GenerateFlags>),
    /// Write property tests for source files, with fast-check or Hypothesis
    GenerateProperty(crate::property::PropertyFlags),
    /// Work test-first: write a failing test, make it pass, and check a refactoring
    #[command(subcommand)]
    GenerateTdd(crate::tdd::TddCommand),
    /// Draw test data from a schema or a type
    GenerateData(crate::data::DataFlags),
    /// Run a system test or the application, and record its components' calls for generate-tests
    Record(RecordFlags),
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
    Patterns(PatternsCommand),
    /// Share patterns between repositories
    #[command(subcommand)]
    Pack(crate::pack::PackCommand),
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

#[derive(Args)]
pub struct GenerateFlags {
    /// Source files or folders [default: the current folder]
    #[arg(value_name = "PATH")]
    paths: Vec<Utf8PathBuf>,
    /// The test framework [default: the one that the package uses]
    #[arg(long, value_parser = one_of(Framework::ALL.map(|framework| (framework.name(), framework))))]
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
    pub reports: Vec<Utf8PathBuf>,
    #[command(flatten)]
    llm: crate::llm::LlmFlags,
}

#[derive(Args)]
pub struct RecordFlags {
    /// The command and its arguments, after `--`
    #[arg(last = true, value_name = "COMMAND", required_unless_present_any = ["list", "clear"])]
    pub command: Vec<std::ffi::OsString>,
    /// Watch only these files, folders or globs
    #[arg(long, value_name = "PATH")]
    pub include: Vec<String>,
    /// Do not watch these files, folders or globs
    #[arg(long, value_name = "PATH")]
    pub exclude: Vec<String>,
    /// Show what is held for each module
    #[arg(long, conflicts_with_all = ["command", "clear"])]
    pub list: bool,
    /// Drop what is held
    #[arg(long, conflicts_with = "command")]
    pub clear: bool,
}

#[derive(Subcommand)]
pub enum PatternsCommand {
    /// List the patterns, most examples first
    List {
        /// Only those that occur in this package, given by its name or its folder
        #[arg(long = "package", value_name = "NAME")]
        packages: Vec<String>,
        /// Only those that occur in a package which uses this framework
        #[arg(long, value_parser = one_of(Framework::ALL.map(|framework| (framework.name(), framework))))]
        framework: Option<Framework>,
        /// Show at most N
        #[arg(long, value_name = "N", default_value = "20")]
        limit: NonZeroUsize,
    },
    /// Show one pattern, with its values and example places
    Show {
        /// A pattern's id, or the start of it
        id: String,
    },
    /// Find patterns by meaning or by their words
    Search {
        /// What the code or its tests do, such as "parse a date"
        #[arg(required = true)]
        text: Vec<String>,
        /// Show at most N
        #[arg(long, value_name = "N", default_value = "10")]
        limit: NonZeroUsize,
    },
}

impl GenerateFlags {
    pub fn options(self, cwd: Utf8PathBuf) -> precedent_engine::Result<GenerateOptions> {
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

/// Parses one of these names into its value, and lists them in the help.
pub fn one_of<T, const N: usize>(choices: [(&'static str, T); N]) -> impl TypedValueParser<Value = T>
where
    T: Copy + Send + Sync + 'static,
{
    PossibleValuesParser::new(choices.map(|(name, _)| name)).try_map(move |given| {
        choices.iter().find(|(name, _)| *name == given).map(|&(_, value)| value).ok_or("not one of the choices")
    })
}
