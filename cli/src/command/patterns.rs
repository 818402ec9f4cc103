//! The `patterns` commands.

use std::num::NonZeroUsize;

use camino::Utf8Path;
use clap::Subcommand;
use precedent_engine::{Framework, PatternFilter, Result, list_patterns, search_patterns, show_pattern};

use super::flags::framework;
use crate::exit::Exit;
use crate::output::Output;
use crate::summary;

#[derive(Subcommand)]
pub enum PatternsCommand {
    /// List the patterns, most examples first
    List {
        /// Only those that occur in this package, given by its name or its folder
        #[arg(long = "package", value_name = "NAME")]
        packages: Vec<String>,
        /// Only those that occur in a package which uses this framework
        #[arg(long, value_parser = framework())]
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

impl PatternsCommand {
    pub fn run(self, cwd: &Utf8Path, output: &Output) -> Result<Exit> {
        let progress = output.reporter;
        match self {
            Self::List { packages, framework, limit } => {
                let filter = PatternFilter { packages, framework };
                output.show(&list_patterns(cwd, &filter, limit.get(), progress)?, summary::pattern_list)
            }
            Self::Show { id } => output.show(&show_pattern(cwd, &id, progress)?, summary::pattern),
            Self::Search { text, limit } => {
                output.show(&search_patterns(cwd, &text.join(" "), limit.get(), progress)?, summary::pattern_list)
            }
        }
    }
}
