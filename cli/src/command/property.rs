//! The flags of `generate-property`.

use camino::Utf8PathBuf;
use clap::Args;
use precedent_engine::{PropertyOptions, Result, generate_properties};

use super::flags::RunFlags;
use crate::exit::Exit;
use crate::output::Output;
use crate::summary;

#[derive(Args)]
pub struct PropertyFlags {
    /// Source files or folders
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<Utf8PathBuf>,
    /// Try this property and no other, such as 'decode(encode(x)) == x'. It can be repeated
    #[arg(long = "property", value_name = "TEXT")]
    properties: Vec<String>,
    #[command(flatten)]
    run: RunFlags,
}

impl PropertyFlags {
    pub fn run(self, cwd: Utf8PathBuf, output: &Output) -> Result<Exit> {
        let Self { paths, properties, run } = self;
        let RunFlags { dry_run, no_sandbox, .. } = run;
        let options = PropertyOptions { cwd, paths, properties, dry_run, no_sandbox, overrides: run.overrides() };
        let report = generate_properties(&options, output.reporter)?;
        output.show(&report, summary::properties)?;
        Ok(if report.succeeded() { Exit::Done } else { Exit::Failed })
    }
}
