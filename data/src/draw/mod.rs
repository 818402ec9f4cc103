//! Draws values for a schema: builds what its rules describe, checks it, and tries again where that fails.

mod keys;
mod list;
mod number;
mod object;
mod plan;
mod text;

use std::collections::HashMap;
use std::rc::Rc;

use fastrand::Rng;
pub use keys::{Keys, Sample};
use plan::{Choice, Demand, Plan, PlanId};

use crate::plausible::{Locale, Meaning, Pools};
use crate::schema::{Fault, Id, Schema};
use crate::value::{Kinds, Value, kind};

const ATTEMPTS: u32 = 120;
/// After this many attempts, a value need no longer be plausible.
const PLAUSIBLE_ATTEMPTS: u32 = 8;
/// After this many, it may be of a kind that no rule speaks of.
const DESCRIBED_ATTEMPTS: u32 = 80;
const RECORD_ATTEMPTS: u32 = 40;
/// How many failed attempts one try at a record may take in all, since they multiply with depth.
const FUEL: u32 = 50_000;
/// Combinators multiply plans. Past this many they are forgotten, so that memory stays flat.
const MAX_PLANS: usize = 20_000;
const FIRST_DEPTH_LIMIT: usize = 6;

/// Why no value was found.
#[derive(Clone, Copy)]
pub struct Miss {
    pub fault: Fault,
    pub cause: Cause,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    Rule,
    Depth,
    Fuel,
    Size,
    Unique,
    Reference,
}

impl From<Fault> for Miss {
    fn from(fault: Fault) -> Self {
        Self { fault, cause: Cause::Rule }
    }
}

type Drawn<T = Value> = Result<T, Miss>;

/// A field, as its name shows it.
struct Hint {
    meaning: Meaning,
    /// The position in `Keys::samples` of the keys that it refers to.
    link: Option<usize>,
}

/// Where a value goes.
#[derive(Clone, Copy)]
struct Slot<'h> {
    hint: &'h Hint,
    depth: usize,
    /// Asks for the n-th of many distinct values.
    serial: Option<u64>,
    attempt: u32,
    /// See `Voice::traits`.
    traits: [u16; 3],
}

pub struct Drawer {
    pub schema: Schema,
    pub keys: Keys,
    /// The optional fields for which no value exists.
    pub left_out: Vec<Fault>,
    locale: Rc<Locale>,
    pools: Rc<Pools>,
    rng: Rng,
    root: Rc<Hint>,
    plans: Vec<Rc<Plan>>,
    known: HashMap<Demand, PlanId>,
    depth_limit: usize,
    fuel: u32,
    /// How many items the lists of this record have had.
    items: usize,
}

impl Drawer {
    pub fn new(name: &str, schema: Schema, keys: Keys, locale: Rc<Locale>, pools: Rc<Pools>, rng: Rng) -> Self {
        let root = Rc::new(Hint { meaning: Meaning::of("", name, &locale, &pools), link: None });
        let (plans, known, left_out) = Default::default();
        Self {
            schema,
            keys,
            left_out,
            locale,
            pools,
            rng,
            root,
            plans,
            known,
            depth_limit: FIRST_DEPTH_LIMIT,
            fuel: 0,
            items: 0,
        }
    }

    /// A value that was checked against all of `root`. Its unique fields count once `Keys::commit` is called.
    pub fn record(&mut self, root: Id) -> Drawn {
        if self.plans.len() > MAX_PLANS {
            (self.plans, self.known) = Default::default();
        }
        let (plan, hint) = (self.plan(vec![root]), self.root.clone());
        let mut attempt = 0;
        loop {
            (self.fuel, self.items) = (FUEL, 0);
            self.keys.undo(0);
            let drawn = self.draw(plan, Slot { hint: &hint, depth: 0, serial: None, attempt: 0, traits: [0; 3] });
            attempt += 1;
            match drawn.and_then(|value| Ok(self.schema.check(root, &value).map(|()| value)?)) {
                Ok(value) => return Ok(value),
                Err(miss) if attempt == RECORD_ATTEMPTS || miss.cause == Cause::Size => return Err(miss),
                Err(miss) => self.depth_limit += usize::from(miss.cause == Cause::Depth),
            }
        }
    }

    fn plan(&mut self, nodes: Vec<Id>) -> PlanId {
        self.plan_for(Demand { nodes, decided: 0 })
    }

    fn plan_for(&mut self, demand: Demand) -> PlanId {
        *self.known.entry(demand).or_insert_with_key(|demand| {
            self.plans.push(Rc::new(Plan::new(&mut self.schema, demand.clone())));
            self.plans.len() - 1
        })
    }

    fn draw(&mut self, plan: PlanId, slot: Slot) -> Drawn {
        let plan = self.plans[plan].clone();
        if let Some(fault) = plan.hopeless.get() {
            return Err(fault.into());
        }
        let drawn = match (&plan.options, &plan.choice) {
            (Some(options), _) => {
                let position = slot.serial.unwrap_or_else(|| self.rng.u64(..)) % options.len() as u64;
                Ok(options[position as usize].clone())
            }
            (None, Some(choice)) => self.choose(&plan, choice, slot),
            (None, None) => self.attempt(&plan, slot),
        };
        match &drawn {
            Ok(_) => plan.has_served.set(true),
            Err(Miss { fault, cause: Cause::Rule }) if !plan.has_served.get() => plan.hopeless.set(Some(*fault)),
            Err(_) => {}
        }
        drawn
    }

    /// Tries the branches in a random order.
    fn choose(&mut self, plan: &Plan, choice: &Choice, slot: Slot) -> Drawn {
        self.look_ahead(plan, slot)?;
        let (mut order, mark) = ((0..choice.plans.len()).collect::<Vec<_>>(), self.keys.mark());
        self.rng.shuffle(&mut order[..choice.branches.preferred]);
        let mut worst = Miss::from(choice.fault);
        for position in order {
            let branch = *choice.plans[position].get_or_init(|| {
                let nodes = [&plan.demand.nodes[..], &[choice.branches.nodes[position]]].concat();
                self.plan_for(Demand { nodes, decided: plan.demand.decided + 1 })
            });
            self.keys.undo(mark);
            match self.draw(branch, slot) {
                Ok(value) => return Ok(value),
                Err(miss) if miss.cause != Cause::Rule => worst = miss,
                // A rule that was derived would mean nothing to the reader.
                Err(miss) if worst.fault == choice.fault && miss.fault.node < self.schema.written => worst = miss,
                Err(_) => {}
            }
            self.burn(worst.fault)?;
        }
        Err(worst)
    }

    fn burn(&mut self, fault: Fault) -> Drawn<()> {
        self.fuel = self.fuel.checked_sub(1).ok_or(Miss { fault, cause: Cause::Fuel })?;
        Ok(())
    }

    fn attempt(&mut self, plan: &Plan, slot: Slot) -> Drawn {
        if let Some(value) = self.familiar(plan, slot) {
            return Ok(value);
        }
        let (mut kinds, mark, mut first) = (plan.kinds, self.keys.mark(), None);
        let mut attempt = 0;
        loop {
            let slot = Slot { attempt: slot.attempt + attempt, ..slot };
            let kind = self.pick_kind(plan, kinds, slot);
            let miss = match self.build(plan, kind, slot) {
                Ok(value) => match self.check(plan, &value, slot) {
                    Ok(()) => return Ok(value),
                    Err(miss) => miss,
                },
                // One of its parts has had its attempts.
                Err(miss) => {
                    kinds &= !kind;
                    miss
                }
            };
            self.keys.undo(mark);
            self.burn(miss.fault)?;
            let first = *first.get_or_insert(miss);
            attempt += 1;
            if kinds == 0 || attempt == ATTEMPTS {
                return Err(first);
            }
        }
    }

    /// Half of the time, one of the team's values or of the schema's examples.
    fn familiar(&mut self, plan: &Plan, slot: Slot) -> Option<Value> {
        let is_free = slot.serial.is_none() && slot.hint.link.is_none() && plan.edge.is_none() && slot.attempt == 0;
        let pool = if plan.examples.is_empty() { &slot.hint.meaning.pool } else { &plan.examples };
        if !is_free || pool.is_empty() || self.rng.bool() {
            return None;
        }
        // The fields of a whole object would not be unique, nor its references resolve.
        let value = self.rng.choice(pool).filter(|value| value.kind() & (kind::OBJECT | kind::LIST) == 0)?;
        self.schema.check_all(&plan.demand.nodes, value).is_ok().then(|| value.clone())
    }

    fn pick_kind(&mut self, plan: &Plan, kinds: Kinds, slot: Slot) -> Kinds {
        let within = |kinds: Kinds, liked: Kinds| if kinds & liked == 0 { kinds } else { kinds & liked };
        let is_open = plan.kinds.count_ones() > 4;
        let mut kinds = kinds;
        if is_open && slot.attempt < DESCRIBED_ATTEMPTS {
            kinds = within(kinds, plan.described);
            if slot.attempt < PLAUSIBLE_ATTEMPTS && !plan.is_breach {
                kinds = within(kinds, slot.hint.meaning.kinds);
            }
        }
        if kinds & kind::NUMBER == kind::NUMBER && slot.attempt < PLAUSIBLE_ATTEMPTS {
            kinds &= if slot.serial.is_some() || slot.hint.meaning.is_whole { !kind::FRACTION } else { !kind::INTEGER };
        }
        if kinds & kind::NULL != 0 && (slot.serial.is_some() || self.rng.u8(..4) != 0) {
            kinds = within(kinds, !kind::NULL);
        }
        // Clears a random number of the lowest bits.
        (0..self.rng.u32(..kinds.count_ones())).for_each(|_| kinds &= kinds - 1);
        1 << kinds.trailing_zeros()
    }

    fn build(&mut self, plan: &Plan, kind: Kinds, slot: Slot) -> Drawn {
        let miss = |keyword, cause| Miss { fault: plan.fault(keyword), cause };
        let link = slot.hint.link.filter(|_| !plan.is_breach);
        Ok(match (kind, link) {
            (kind::NULL, _) => Value::Null,
            (kind::LIST | kind::OBJECT, _) if slot.depth > self.depth_limit => return Err(miss("$ref", Cause::Depth)),
            (kind::LIST, _) => self.list(plan, slot)?,
            (kind::OBJECT, _) => self.object(plan, slot)?,
            (_, Some(link)) => {
                let key = self.keys.samples[link].pick(&mut self.rng, slot.serial);
                key.ok_or(miss("x-references", Cause::Reference))?
            }
            (kind::BOOL, _) => Value::Bool(self.rng.bool()),
            (kind::TEXT, _) => Value::Text(self.text(plan, slot)),
            _ => Value::Number(self.number(plan, kind == kind::INTEGER, slot)),
        })
    }

    fn check(&self, plan: &Plan, value: &Value, slot: Slot) -> Drawn<()> {
        let is_container = value.kind() & (kind::LIST | kind::OBJECT) != 0;
        if is_container && !plan.needs_check && plan.size(value.kind()).holds(value.size()) {
            return Ok(());
        }
        let cause = if slot.hint.link.is_some() { Cause::Reference } else { Cause::Rule };
        self.schema.check_all(&plan.demand.nodes, value).map_err(|fault| Miss { fault, cause })
    }
}
