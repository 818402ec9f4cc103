//! Precedent's engine: learns from a workspace's tests, and writes the ones that are missing.
//!
//! Each job is one function, such as [`generate_tests`], [`learn_patterns`] or [`check_tests`]. It takes options with an
//! absolute `cwd` and a [`Progress`], and gives a report whose JSON is that of the command line. No job prints.
//!
//! ```
//! # let project = precedent_tests::Project::for_rustdoc();
//! # let cwd = project.root().to_owned();
//! use precedent_engine::{GenerateOptions, Silent, generate_tests};
//!
//! let options = GenerateOptions { cwd, paths: vec!["src/shipping.py".into()], ..Default::default() };
//! let report = generate_tests(&options, &Silent)?;
//!
//! assert_eq!(report.tests[0].test_file, "tests/test_shipping.py");
//! assert_eq!(report.coverage, 100.0);
//! # Ok::<(), precedent_engine::Error>(())
//! ```

mod check;
mod data;
mod doctor;
mod error;
mod explain;
mod files;
mod generate;
#[doc(hidden)]
pub mod instrument;
mod knowledge;
mod learn;
mod llm;
#[doc(hidden)]
pub mod measure;
mod pack;
mod patterns;
mod progress;
mod record;
mod report;
#[doc(hidden)]
pub mod runner;
#[doc(hidden)]
pub mod sandbox;
mod secret;
mod settings;
mod shard;

pub use check::{CheckOptions, CheckReport, CheckedFile, ModuleScore, Problem, ProblemKind, check_tests};
pub use data::{DataFormat, DataMode, DataOptions, DataReport, DataSettings, EntityReport, generate_data};
pub use doctor::{Diagnosis, Found, PackageDiagnosis, Setup, diagnose};
pub use error::{Error, Result};
pub use explain::{Explanation, Lesson, Mark, MarkKind, ModuleMap, explain};
#[doc(hidden)]
pub use files::{temporary_beside, write_whole};
pub use generate::property::{PropertyFile, PropertyOptions, PropertyReport, PropertySummary, generate_properties};
pub use generate::tdd::{Difference, Failure, Red, Suggestion, TddOptions, TddPhase, TddReport, generate_tdd};
pub use generate::{Aim, Existing, generate_tests};
pub use learn::{LearnOptions, LearnReport, PatternSummary, Unmined, learn_patterns};
pub use llm::{LlmApi, LlmOptions};
pub use pack::{ExportOptions, PackList, PackSummary, add_pack, export_pack, list_packs, merge_packs, remove_pack};
pub use patterns::{PatternDetails, PatternFilter, PatternList, list_patterns, search_patterns, show_pattern};
pub use precedent_corpus::mine::Depth;
pub use precedent_corpus::workspace::Framework;
pub use precedent_index::locate_model;
pub use progress::{Event, Progress, Silent};
pub use record::{RecordOptions, RecordReport, RecordedModule, Recordings, clear_recordings, list_recordings, record};
pub use report::{
    CaseKind, CaseReport, Finding, GateResult, GenerateReport, GeneratedTest, Placeholder, Placeholders, Reach,
    Regression, Skipped, Survivor, Tally, Unchanged, Update,
};
pub use sandbox::interrupt;
pub use settings::{GenerateOptions, Overrides, TestType};
pub use shard::Shard;
