//! The records of several entities, in an order in which their references resolve.

use std::io::Write;
use std::rc::Rc;

use fastrand::Rng;
use heck::ToSnakeCase;
use itertools::Itertools;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::draw::{Cause, Drawer, Keys, Miss, Sample};
use crate::output::{Heading, Writer};
use crate::plausible::{Locale, Pools};
use crate::schema::{Entity, Schema, Variant};
use crate::value::{Value, kind};
use crate::{Error, Result};

const DEFAULT_COUNT: u64 = 10;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Valid,
    /// Valid records, each with one value at a limit.
    Boundary,
    /// Records that each break one rule.
    Invalid,
}

#[derive(Debug, Clone, Default)]
pub struct Settings {
    /// Of each entity. By default 10, or one record for each limit or rule.
    pub count: Option<u64>,
    pub seed: u64,
    /// By default `en`.
    pub locale: Option<String>,
    pub mode: Mode,
    /// The names of further fields that must not repeat.
    pub unique: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct TableReport {
    pub name: String,
    pub records: u64,
    pub warnings: Vec<String>,
}

pub struct Dataset {
    settings: Settings,
    locale: Rc<Locale>,
    pools: Rc<Pools>,
    /// Those not yet written, the next one last.
    tables: Vec<Table>,
    samples: Vec<Sample>,
}

struct Table {
    /// Its position among the entities as they were given.
    id: usize,
    name: String,
    schema: Schema,
    keys: Keys,
}

impl Dataset {
    pub fn new(entities: &[Entity], settings: &Settings, pools: Pools) -> Result<Self> {
        let locale = Rc::new(Locale::named(settings.locale.as_deref().unwrap_or("en"))?);
        if let Some(name) = entities.iter().map(|entity| entity.name.to_snake_case()).duplicates().next() {
            return Err(Error::Input(format!("two entities are named {name}; give each its own `title`")));
        }
        let table = |(id, entity): (usize, &Entity)| {
            let mut keys = Keys::default();
            (keys.count, keys.named) = (settings.count.unwrap_or(DEFAULT_COUNT), settings.unique.clone());
            Ok::<_, Error>(Table { id, name: entity.name.clone(), schema: Schema::read(entity)?, keys })
        };
        let mut waiting: Vec<Table> = entities.iter().enumerate().map(table).try_collect()?;
        let is_field =
            |name: &&String| waiting.iter().any(|it| it.schema.all_fields().any(|(known, _)| **known == ***name));
        if let Some(name) = settings.unique.iter().find(|name| !is_field(name)) {
            return Err(Error::Input(format!("no field is named {name}; give `--unique` a name from the schema")));
        }
        let samples = link(&mut waiting)?;
        let mut tables = Vec::new();
        while !waiting.is_empty() {
            let is_ready = |table: &Table| {
                let mut targets = table.keys.links.values().map(|&link| samples[link].table);
                targets.all(|target| target == table.id || waiting.iter().all(|other| other.id != target))
            };
            tables.insert(0, waiting.remove(waiting.iter().position(is_ready).unwrap_or_default()));
        }
        Ok(Self { settings: settings.clone(), locale, pools: Rc::new(pools), tables, samples })
    }

    /// The entity that `write_next` would write.
    pub fn next_name(&self) -> Option<&str> {
        self.tables.last().map(|table| table.name.as_str())
    }

    /// Streams the records of one entity. `None` once all are written.
    pub fn write_next<W: Write>(&mut self, writer: &mut Writer<W>) -> Result<Option<TableReport>> {
        let Some(Table { id, name, schema, mut keys }) = self.tables.pop() else { return Ok(None) };
        let Settings { count, seed, mode, .. } = self.settings;
        let mut rng = Rng::with_seed(xxh3_64_with_seed(name.as_bytes(), seed));
        keys.samples = std::mem::take(&mut self.samples);
        let mut drawer = Drawer::new(&name, schema, keys, self.locale.clone(), self.pools.clone(), rng.fork());
        let mut warnings = std::mem::take(&mut drawer.schema.warnings);
        let root = drawer.schema.root;
        if drawer.schema.nodes[root].rules.is_empty() {
            warnings.push(format!("{} has no rule, so any value meets it", drawer.schema.nodes[root].place));
        }
        // This finds a schema that cannot be met before anything is written.
        let is_object = drawer.record(root).map_err(|miss| explain(&drawer, miss))?.kind() == kind::OBJECT;
        let variants = servable_variants(&mut drawer, mode, is_object && writer.is_tabular(), &mut warnings)?;
        let roots = std::iter::once(root).chain(variants.iter().map(|variant| variant.root)).collect_vec();
        let fields = if is_object { drawer.schema.field_names(&roots) } else { Vec::new() };
        writer.begin(Heading { name: name.clone(), fields, is_labelled: mode == Mode::Invalid })?;
        let records = count.unwrap_or(if variants.is_empty() { DEFAULT_COUNT } else { variants.len() as u64 });
        let mut turns = variants.iter().cycle();
        for _ in 0..records {
            let mut drawn =
                turns.by_ref().take(variants.len()).find_map(|it| Some((vary(&mut drawer, it, mode)?, Some(it))));
            if drawn.is_none() && mode != Mode::Invalid {
                drawn = Some((drawer.record(root).map_err(|miss| explain(&drawer, miss))?, None));
            }
            let (record, variant) =
                drawn.ok_or_else(|| Error::Input(format!("{name} has no more invalid records; lower `--count`")))?;
            drawer.keys.commit();
            let own = drawer.keys.samples.iter_mut().filter(|sample| sample.table == id);
            own.for_each(|sample| sample.note(&record, &mut rng));
            writer.record(&record, variant)?;
        }
        warnings.extend(writer.end()?);
        for fault in &drawer.left_out {
            warnings.push(format!("an optional field is left out, as {}", explain(&drawer, (*fault).into())));
        }
        warnings
            .extend(drawer.keys.repeating().map(|field| format!("{name}.{field} has too few values, so they repeat")));
        self.samples = std::mem::take(&mut drawer.keys.samples);
        Ok(Some(TableReport { name, records, warnings }))
    }
}

/// A record of the variant that the schema itself takes, or for `Mode::Invalid` refuses.
fn vary(drawer: &mut Drawer, variant: &Variant, mode: Mode) -> Option<Value> {
    let record = drawer.record(variant.root).ok()?;
    (drawer.schema.check(drawer.schema.root, &record).is_err() == (mode == Mode::Invalid)).then_some(record)
}

fn servable_variants(
    drawer: &mut Drawer,
    mode: Mode,
    needs_object: bool,
    warnings: &mut Vec<String>,
) -> Result<Vec<Variant>> {
    if mode == Mode::Valid {
        return Ok(Vec::new());
    }
    let (mut served, mut unserved) = (Vec::new(), Vec::new());
    for variant in drawer.schema.variants(mode) {
        match vary(drawer, &variant, mode) {
            Some(record) if needs_object && record.kind() != kind::OBJECT => {}
            Some(_) => served.push(variant),
            // Beside an `enum`, or on one branch of several, a type is often implied by the rest.
            None if variant.keyword == "type" => {}
            None => unserved.push(format!("`{}` at {}", variant.keyword, variant.place)),
        }
    }
    if !unserved.is_empty() {
        let goal = if mode == Mode::Invalid { "breaks only" } else { "lies at the limit of" };
        warnings.push(format!("no record was found that {goal} {}", unserved.iter().unique().join(", ")));
    }
    if served.is_empty() && mode == Mode::Invalid {
        let place = &drawer.schema.nodes[drawer.schema.root].place;
        return Err(Error::Input(format!("{place} has no rule that can be broken alone; leave out `--invalid`")));
    }
    Ok(served)
}

fn explain(drawer: &Drawer, Miss { fault, cause }: Miss) -> Error {
    let trouble = match cause {
        Cause::Rule | Cause::Fuel => "cannot be met by any value that was found; loosen it or the rules around it",
        Cause::Size => "asks for more than two million items in one record; lower it",
        Cause::Depth => "nests without end; make the way back optional",
        Cause::Unique => "has too few values for so many records; allow more, or lower `--count`",
        Cause::Reference => {
            "fits no key that the entity which it refers to has so far; give both the same type, or make it optional"
        }
    };
    Error::at(fault.keyword, &drawer.schema.nodes[fault.node].place, trouble)
}

/// Finds the fields that refer to an entity: by `x-references`, or by a name such as `userId`, `tag_ids` or `parentId`.
fn link(tables: &mut [Table]) -> Result<Vec<Sample>> {
    let entities =
        tables.iter().map(|it| (it.name.to_snake_case(), it.schema.field_names(&[it.schema.root]))).collect_vec();
    let find = |entity: &str, field: &str| {
        let is_named = |name: &str| name == entity || name.strip_suffix('s') == Some(entity);
        entities.iter().position(|(name, fields)| is_named(name) && fields.iter().any(|known| **known == *field))
    };
    let mut samples: Vec<Sample> = Vec::new();
    for Table { id, schema, keys, .. } in tables {
        for (name, node) in schema.all_fields() {
            let (table, field) = match &node.references {
                Some(target) => {
                    let (entity, field) = target.split_once('.').unwrap_or((target, "id"));
                    let trouble =
                        format!("needs the field {field} of {entity}; add that entity with another `--schema`");
                    let table = find(&entity.to_snake_case(), field);
                    (table.ok_or_else(|| Error::at("x-references", &node.place, trouble))?, field)
                }
                None => {
                    let words = name.to_snake_case();
                    let Some(entity) = words.strip_suffix("_id").or(words.strip_suffix("_ids")) else { continue };
                    let own = find(&entities[*id].0, "id").filter(|_| entity == "parent");
                    let other = find(entity, "id").or_else(|| find(entity.rsplit('_').next()?, "id"));
                    let Some(table) = own.or(other.filter(|other| other != id)) else { continue };
                    (table, "id")
                }
            };
            let known = samples.iter().position(|sample| sample.table == table && sample.field == field);
            keys.links.insert(name.clone(), known.unwrap_or(samples.len()));
            samples.extend(known.is_none().then(|| Sample::new(table, field)));
        }
    }
    Ok(samples)
}
