//! Keeps fields unique and references resolved, in memory that does not grow with the count.

use std::collections::HashMap;

use fastrand::Rng;
use heck::ToSnakeCase;

use crate::value::{Name, Value};

/// A record's own fields of these names are unique without being marked.
const KEY_NAMES: [&str; 8] = ["id", "uuid", "guid", "email", "username", "user_name", "slug", "sku"];
/// The filter keeps its size up to this many records.
const FILTER_CAPACITY: u64 = 10_000_000;
/// Of 64 bits each: 16 MB.
const FILTER_WORDS: usize = 1 << 21;
const SAMPLE_SIZE: usize = 10_000;

#[derive(Default)]
pub struct Keys {
    pub count: u64,
    /// The fields that the user named as unique.
    pub named: Vec<String>,
    /// For the name of each referring field, a position in `samples`.
    pub links: HashMap<Name, usize>,
    pub samples: Vec<Sample>,
    fields: Vec<Unique>,
    /// What the record being drawn has claimed: a field and a fingerprint.
    pending: Vec<(usize, u64)>,
}

struct Unique {
    name: Name,
    is_demanded: bool,
    has_run_out: bool,
    used: u64,
    /// A Bloom filter. It may take a new value for a used one, which costs an attempt, but never the reverse.
    filter: Vec<u64>,
}

impl Unique {
    fn bits(&self, fingerprint: u64) -> (usize, u64) {
        let mask = (0..4).fold(0, |mask, part| mask | 1 << (fingerprint >> (40 + 6 * part) & 63));
        ((fingerprint & ((1 << 40) - 1)) as usize % self.filter.len(), mask)
    }
}

impl Keys {
    pub(super) fn unique_field(&mut self, name: &Name, is_marked: bool, is_outermost: bool) -> Option<usize> {
        let is_demanded = is_marked || self.named.iter().any(|named| **named == **name);
        if !(is_demanded || (is_outermost && KEY_NAMES.contains(&name.to_snake_case().as_str()))) {
            return None;
        }
        let known = self.fields.iter().position(|field| field.name == *name && field.is_demanded == is_demanded);
        Some(known.unwrap_or_else(|| {
            let filter = vec![0; FILTER_WORDS * self.count.div_ceil(FILTER_CAPACITY).clamp(1, 100) as usize];
            self.fields.push(Unique { name: name.clone(), is_demanded, has_run_out: false, used: 0, filter });
            self.fields.len() - 1
        }))
    }

    pub(super) fn is_kept(&self, field: usize) -> bool {
        !self.fields[field].has_run_out
    }

    /// Lets a field repeat from now on, unless it was demanded to be unique.
    pub(super) fn give_up(&mut self, field: usize) -> bool {
        let field = &mut self.fields[field];
        field.has_run_out = !field.is_demanded;
        field.has_run_out
    }

    pub fn repeating(&self) -> impl Iterator<Item = &Name> {
        self.fields.iter().filter(|field| field.has_run_out).map(|field| &field.name)
    }

    /// First the next in line, then any beyond those that later records will take.
    pub(super) fn serial(&self, field: usize, attempt: u32, rng: &mut Rng) -> u64 {
        let next = self.fields[field].used + self.pending.iter().filter(|(owner, _)| *owner == field).count() as u64;
        if attempt == 0 { next } else { self.count.max(next).saturating_add(rng.u64(..=(next + 1000) * 8)) }
    }

    /// Whether the value is new.
    pub(super) fn claim(&mut self, field: usize, value: &Value) -> bool {
        let claim = (field, value.fingerprint());
        let (word, mask) = self.fields[field].bits(claim.1);
        let is_new = self.fields[field].filter[word] & mask != mask && !self.pending.contains(&claim);
        self.pending.extend(is_new.then_some(claim));
        is_new
    }

    pub(super) fn mark(&self) -> usize {
        self.pending.len()
    }

    pub(super) fn undo(&mut self, mark: usize) {
        self.pending.truncate(mark);
    }

    pub fn commit(&mut self) {
        for (field, fingerprint) in self.pending.drain(..) {
            let field = &mut self.fields[field];
            let (word, mask) = field.bits(fingerprint);
            field.filter[word] |= mask;
            field.used += 1;
        }
    }
}

/// An even sample of the keys that one field of one entity has had.
pub struct Sample {
    pub table: usize,
    pub field: String,
    keys: Vec<Value>,
    seen: usize,
}

impl Sample {
    pub fn new(table: usize, field: &str) -> Self {
        Self { table, field: field.into(), keys: Vec::new(), seen: 0 }
    }

    pub fn note(&mut self, record: &Value, rng: &mut Rng) {
        let Some(key) = record.get(&self.field).filter(|key| **key != Value::Null) else { return };
        self.seen += 1;
        if self.keys.len() < SAMPLE_SIZE {
            self.keys.push(key.clone());
        } else if let Some(slot) = self.keys.get_mut(rng.usize(..self.seen)) {
            *slot = key.clone();
        }
    }

    pub(super) fn pick(&self, rng: &mut Rng, serial: Option<u64>) -> Option<Value> {
        let position = serial.unwrap_or_else(|| rng.u64(..)).checked_rem(self.keys.len() as u64)?;
        Some(self.keys[position as usize].clone())
    }
}
