//! Spells records as JSON, JSON Lines, CSV or SQL, one at a time.

use std::io::Write;

use heck::ToSnakeCase;
use itertools::Itertools;

use crate::schema::Variant;
use crate::value::{Name, Value};
use crate::{Error, Result};

/// The one column of records that have no named fields.
const WHOLE: &str = "value";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Json,
    Jsonl,
    /// A spreadsheet would run text such as `=1+1`. Unless `is_verbatim`, that gets an apostrophe before it.
    Csv {
        is_verbatim: bool,
    },
    Sql,
}

#[derive(Default)]
pub(crate) struct Heading {
    pub name: String,
    pub fields: Vec<Name>,
    /// Each record comes with the rule that it breaks.
    pub is_labelled: bool,
}

pub struct Writer<W> {
    out: W,
    format: Format,
    /// The stream holds several entities, and must say which is which.
    is_shared: bool,
    heading: Heading,
    tables: usize,
    records: u64,
    has_guarded: bool,
    /// One record is written whole or not at all.
    line: Vec<u8>,
}

fn json(line: &mut Vec<u8>, value: &(impl serde::Serialize + ?Sized)) {
    serde_json::to_writer(line, value).expect("a vector takes any value");
}

fn quote(line: &mut Vec<u8>, mark: u8, text: &[u8]) {
    line.push(mark);
    text.iter().for_each(|&byte| line.extend(std::iter::repeat_n(byte, 1 + usize::from(byte == mark))));
    line.push(mark);
}

/// A signed number, or a telephone number, can do no harm.
fn is_formula(text: &str) -> bool {
    let is_numeric = text.chars().all(|c| c.is_ascii_digit() || "+-(). ".contains(c));
    text.len() > 1 && text.starts_with(['=', '@', '+', '-', '\t', '\r']) && !is_numeric
}

impl<W: Write> Writer<W> {
    pub fn new(out: W, format: Format, is_shared: bool) -> Self {
        let (heading, line) = Default::default();
        Self { out, format, is_shared, heading, tables: 0, records: 0, has_guarded: false, line }
    }

    pub(crate) fn is_tabular(&self) -> bool {
        matches!(self.format, Format::Csv { .. } | Format::Sql)
    }

    fn put(&mut self, text: &str) {
        self.line.extend(text.as_bytes());
    }

    fn send(&mut self) -> Result<()> {
        self.out.write_all(&self.line)?;
        self.line.clear();
        Ok(())
    }

    pub(crate) fn begin(&mut self, heading: Heading) -> Result<()> {
        match self.format {
            Format::Json if self.is_shared => {
                self.put(if self.tables == 0 { "{\n" } else { ",\n" });
                json(&mut self.line, &heading.name);
                self.put(": [");
            }
            Format::Json => self.put("["),
            Format::Csv { .. } => {
                let labels = if heading.is_labelled { &["_rule", "_path"][..] } else { &[] };
                let fields =
                    heading.fields.iter().map(|name| &**name).chain(heading.fields.is_empty().then_some(WHOLE));
                let names = fields.chain(labels.iter().copied()).map(|name| Value::Text(name.into())).collect_vec();
                self.csv_row(names.iter().map(Some));
            }
            Format::Jsonl | Format::Sql => {}
        }
        (self.heading, self.tables, self.records) = (heading, self.tables + 1, 0);
        self.send()
    }

    pub(crate) fn record(&mut self, record: &Value, variant: Option<&Variant>) -> Result<()> {
        let label = variant.filter(|_| self.heading.is_labelled);
        match self.format {
            Format::Json => {
                self.put(if self.records == 0 { "\n  " } else { ",\n  " });
                self.json_record(record, None, label);
            }
            Format::Jsonl => {
                let entity = self.is_shared.then(|| self.heading.name.clone());
                self.json_record(record, entity.as_deref(), label);
                self.put("\n");
            }
            Format::Csv { .. } => {
                let labels = label.iter().flat_map(|it| [it.keyword, &it.path]).map(|text| Value::Text(text.into()));
                let labels = labels.collect_vec();
                let cells = self.cells(record)?;
                self.csv_row(cells.into_iter().chain(labels.iter().map(Some)));
            }
            Format::Sql => self.insert(record, label)?,
        }
        self.records += 1;
        self.send()
    }

    /// Gives a warning, if there is one.
    pub(crate) fn end(&mut self) -> Result<Option<String>> {
        if self.format == Format::Json {
            self.put(if self.records == 0 { "]" } else { "\n]" });
        }
        self.send()?;
        let warning = "text that a spreadsheet would run begins with an apostrophe; `--verbatim` leaves it as it is";
        Ok(std::mem::take(&mut self.has_guarded).then(|| warning.into()))
    }

    pub fn finish(mut self) -> Result<W> {
        if self.format == Format::Json {
            self.put(if self.is_shared { "\n}\n" } else { "\n" });
        }
        self.send()?;
        self.out.flush()?;
        Ok(self.out)
    }

    fn json_record(&mut self, record: &Value, entity: Option<&str>, label: Option<&Variant>) {
        if entity.is_none() && label.is_none() {
            return json(&mut self.line, record);
        }
        let labels = label.iter().flat_map(|it| [("rule", it.keyword), ("path", &it.path), ("place", &it.place)]);
        let notes = entity.map(|name| ("entity", name)).into_iter().chain(labels);
        let notes = notes.map(|(name, text)| (name.into(), Value::Text(text.into())));
        json(&mut self.line, &Value::Object(notes.chain([("record".into(), record.clone())]).collect()));
    }

    /// One for each column.
    fn cells<'r>(&self, record: &'r Value) -> Result<Vec<Option<&'r Value>>> {
        let Heading { name, fields, .. } = &self.heading;
        if fields.is_empty() {
            return Ok(vec![Some(record)]);
        }
        let cells = fields.iter().map(|field| record.get(field)).collect_vec();
        if !matches!(record, Value::Object(members) if members.len() == cells.iter().flatten().count()) {
            return Err(Error::Input(format!("the records of {name} have no fixed columns; use `--format jsonl`")));
        }
        Ok(cells)
    }

    /// Text is always in quotes, so an empty one differs from a missing value.
    fn csv_row<'r>(&mut self, cells: impl Iterator<Item = Option<&'r Value>>) {
        for (position, cell) in cells.enumerate() {
            self.put(if position == 0 { "" } else { "," });
            match cell {
                None | Some(Value::Null) => {}
                Some(Value::Text(text)) if self.format == (Format::Csv { is_verbatim: false }) && is_formula(text) => {
                    self.has_guarded = true;
                    quote(&mut self.line, b'"', format!("'{text}").as_bytes());
                }
                Some(value) => self.scalar(value, b'"'),
            }
        }
        self.put("\r\n");
    }

    /// A list or an object is JSON text.
    fn scalar(&mut self, value: &Value, mark: u8) {
        match value {
            Value::Text(text) => quote(&mut self.line, mark, text.as_bytes()),
            Value::List(_) | Value::Object(_) => {
                let mut text = Vec::new();
                json(&mut text, value);
                quote(&mut self.line, mark, &text);
            }
            _ => json(&mut self.line, value),
        }
    }

    fn insert(&mut self, record: &Value, label: Option<&Variant>) -> Result<()> {
        if let Some(label) = label {
            self.put(&format!("-- breaks {} at {:?}\n", label.keyword, label.path));
        }
        let cells = match record {
            Value::Object(members) if !self.heading.fields.is_empty() => {
                members.iter().map(|(name, value)| (&**name, value)).collect()
            }
            _ => vec![(WHOLE, record)],
        };
        self.put("INSERT INTO ");
        quote(&mut self.line, b'"', self.heading.name.to_snake_case().as_bytes());
        for (position, (name, _)) in cells.iter().enumerate() {
            self.put(if position == 0 { " (" } else { ", " });
            quote(&mut self.line, b'"', name.as_bytes());
        }
        for (position, (_, value)) in cells.iter().enumerate() {
            self.put(if position == 0 { ") VALUES (" } else { ", " });
            match value {
                Value::Null => self.put("NULL"),
                Value::Bool(value) => self.put(if *value { "TRUE" } else { "FALSE" }),
                _ => self.scalar(value, b'\''),
            }
        }
        self.put(if cells.is_empty() { " DEFAULT VALUES;\n" } else { ");\n" });
        if self.line.contains(&0) {
            return Err(Error::Input(format!(
                "{} holds U+0000, which SQL cannot; use another `--format`",
                self.heading.name
            )));
        }
        Ok(())
    }
}
