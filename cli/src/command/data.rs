//! `generate-data`: its flags, and where its records and its report go.

use camino::Utf8PathBuf;
use clap::{ArgGroup, Args};
use precedent_engine::{DataFormat, DataMode, DataOptions, DataReport, DataSettings, Result, generate_data};
use serde::Serialize;
use serde_json::Value;

use super::flags::one_of;
use crate::exit::Exit;
use crate::output::Output;
use crate::terminal::line;

const FORMATS: [(&str, DataFormat); 4] = [
    ("json", DataFormat::Json),
    ("jsonl", DataFormat::Jsonl),
    ("csv", DataFormat::Csv { is_verbatim: false }),
    ("sql", DataFormat::Sql),
];

#[derive(Args)]
#[command(group = ArgGroup::new("source").required(true).multiple(true))]
pub struct DataFlags {
    /// A JSON Schema or an OpenAPI document, in JSON or YAML. Repeat it for entities that refer to each other
    #[arg(long = "schema", value_name = "FILE[#NAME]", group = "source")]
    schemas: Vec<String>,
    /// A TypeScript type, or a dataclass, TypedDict or Pydantic model
    #[arg(long = "type", value_name = "FILE#NAME", group = "source")]
    types: Vec<String>,
    /// Records of each entity [default: 10, or one for each limit or rule]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    count: Option<u64>,
    /// The same seed gives the same records
    #[arg(long, value_name = "N", default_value = "0", allow_negative_numbers = true)]
    seed: u64,
    /// [default: by the extension of --output, or json]
    #[arg(long, value_parser = one_of(FORMATS))]
    format: Option<DataFormat>,
    /// The language of names, places and words: en, de, es, fr or ja [default: en]
    #[arg(long)]
    locale: Option<String>,
    /// Valid records, each with one value at a limit
    #[arg(long)]
    boundary: bool,
    /// Records that each break one rule, and name it
    #[arg(long, conflicts_with = "boundary")]
    invalid: bool,
    /// Further fields whose values must not repeat
    #[arg(long, value_name = "FIELD", value_delimiter = ',')]
    unique: Vec<String>,
    /// Take no values from the project's tests
    #[arg(long)]
    no_pools: bool,
    /// In CSV, put no apostrophe before text that a spreadsheet would run
    #[arg(long)]
    verbatim: bool,
    /// Write to this file; for CSV of several entities, into this folder
    #[arg(long, short, value_name = "PATH")]
    output: Option<Utf8PathBuf>,
    /// How `mcp` keeps a schema's references inside its workspace
    #[arg(long, hide = true)]
    within: Option<Utf8PathBuf>,
}

#[derive(Serialize)]
struct Document {
    #[serde(flatten)]
    report: DataReport,
    /// What would have gone to stdout.
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<Value>,
}

impl DataFlags {
    pub fn run(self, cwd: Utf8PathBuf, output: &Output) -> Result<Exit> {
        let options = self.options(cwd);
        let is_streamed = options.output.is_none();
        if is_streamed && !output.as_json {
            return generate_data(&options, &mut std::io::stdout().lock(), output.reporter).map(|_| Exit::Done);
        }
        let mut bytes = Vec::new();
        let report = generate_data(&options, &mut bytes, output.reporter)?;
        let parsed = (options.format == DataFormat::Json).then(|| serde_json::from_slice(&bytes).ok()).flatten();
        let data = is_streamed.then(|| parsed.unwrap_or_else(|| String::from_utf8_lossy(&bytes).into()));
        output.show(&Document { report, data }, |Document { report, .. }| {
            let entities = report.entities.iter().map(|it| format!("{}: {} records\n", line(&it.name), it.records));
            entities.chain(report.files.iter().map(|file| format!("Wrote {}\n", line(file)))).collect()
        })
    }

    fn options(self, cwd: Utf8PathBuf) -> DataOptions {
        let Self { schemas, types, count, seed, locale, unique, no_pools, output, within, .. } = self;
        let extension = output.as_ref().and_then(|path| path.extension());
        let implied = FORMATS.iter().find(|(name, _)| Some(*name) == extension).map(|&(_, format)| format);
        let format = match self.format.or(implied).unwrap_or_default() {
            DataFormat::Csv { .. } => DataFormat::Csv { is_verbatim: self.verbatim },
            format => format,
        };
        let mode = match (self.boundary, self.invalid) {
            (true, _) => DataMode::Boundary,
            (_, true) => DataMode::Invalid,
            _ => DataMode::Valid,
        };
        let settings = DataSettings { count, seed, locale, mode, unique };
        DataOptions { cwd, schemas, types, settings, format, output, no_pools, within }
    }
}
