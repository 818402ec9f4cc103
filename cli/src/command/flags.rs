//! The flags and parsers that several commands share.

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use precedent_engine::{Framework, Overrides};

/// How a job runs the project's code and tools.
#[derive(Args)]
pub struct RunFlags {
    /// The test framework [default: the one that the package uses]
    #[arg(long, value_parser = framework())]
    framework: Option<Framework>,
    /// The same seed gives the same generated inputs [default: 0]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<u64>,
    /// Do not run the project's formatter, linter and type checker
    #[arg(long)]
    no_tools: bool,
    /// Print what would be written, and change no file
    #[arg(long)]
    pub dry_run: bool,
    /// Run the code unconfined: only for code that can do no harm
    #[arg(long)]
    pub no_sandbox: bool,
}

impl RunFlags {
    pub fn overrides(&self) -> Overrides {
        let tools = self.no_tools.then_some(false);
        Overrides { framework: self.framework, seed: self.seed, tools, ..Overrides::default() }
    }
}

pub fn framework() -> impl TypedValueParser<Value = Framework> {
    one_of(Framework::ALL.map(|framework| (framework.name(), framework)))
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
