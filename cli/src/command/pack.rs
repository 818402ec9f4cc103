//! The `pack` commands.

use std::num::NonZeroUsize;

use camino::Utf8PathBuf;
use clap::Subcommand;
use precedent_engine::{self as engine, ExportOptions, Result, Shard};

use crate::exit::Exit;
use crate::output::Output;
use crate::summary;

#[derive(Subcommand)]
pub enum PackCommand {
    /// Write the patterns, recipes and house style of this workspace's tests to FILE
    Export {
        file: Utf8PathBuf,
        /// Only this package, given by its name or its folder [default: all]
        #[arg(long = "package", value_name = "NAME")]
        packages: Vec<String>,
        /// Leave out patterns with fewer examples
        #[arg(long, value_name = "N", default_value = "1")]
        min_examples: NonZeroUsize,
        /// Learn and write only part I of N of the test files, for `pack merge`
        #[arg(long, value_name = "I/N", conflicts_with = "min_examples")]
        shard: Option<Shard>,
    },
    /// Use a pack in this clone; `packs` in precedent.toml does so for everyone
    Add {
        /// A file, an https URL, npm:PACKAGE/FILE or python:PACKAGE/FILE
        source: String,
        /// Its name here, under which it replaces an earlier one [default: from the file's name]
        #[arg(long)]
        name: Option<String>,
    },
    /// List the packs in use
    List,
    /// Stop using a pack that was added
    Remove { name: String },
    /// Join packs, such as those of shards, into one
    Merge {
        #[arg(value_name = "PACK", required = true)]
        sources: Vec<String>,
        /// The file to write
        #[arg(short, long, value_name = "FILE")]
        output: Utf8PathBuf,
        /// Leave out patterns with fewer examples in all
        #[arg(long, value_name = "N", default_value = "1")]
        min_examples: NonZeroUsize,
    },
}

impl PackCommand {
    pub(crate) fn run(self, cwd: Utf8PathBuf, out: &Output) -> Result<Exit> {
        let progress = out.reporter;
        match self {
            Self::Export { file, packages, min_examples, shard } => {
                let options = ExportOptions { cwd, file, packages, min_examples: min_examples.get(), shard };
                out.show(&engine::export_pack(&options, progress)?, summary::pack::written)
            }
            Self::Add { source, name } => {
                out.show(&engine::add_pack(&cwd, &source, name.as_deref(), progress)?, summary::pack::added)
            }
            Self::List => out.show(&engine::list_packs(&cwd, progress)?, summary::pack::listed),
            Self::Remove { name } => {
                engine::remove_pack(&cwd, &name)?;
                out.show(&serde_json::json!({ "removed": name }), |it| format!("Removed the pack {}\n", it["removed"]))
            }
            Self::Merge { sources, output, min_examples } => {
                let merged = engine::merge_packs(&cwd, &sources, &output, min_examples.get(), progress)?;
                out.show(&merged, summary::pack::written)
            }
        }
    }
}
