//! Draws objects.

use itertools::Itertools;

use super::plan::{Plan, PlanId};
use super::{ATTEMPTS, Cause, Drawer, Drawn, Hint, Miss, PLAUSIBLE_ATTEMPTS, Slot};
use crate::plausible::Meaning;
use crate::schema::{Id, Rule, Side};
use crate::value::{Name, Value, kind};

/// Of a hundred, how many optional members are drawn at each depth.
const PRESENCE: [u8; 4] = [75, 65, 40, 15];
const UNIQUE_ATTEMPTS: u32 = 5_000;

pub struct ObjectPlan {
    members: Vec<Member>,
    /// What the names of further members may be drawn from.
    names: Vec<PlanId>,
    /// It describes its members by pattern or all alike, and names none.
    is_map: bool,
}

struct Member {
    name: Name,
    plan: PlanId,
    hint: Hint,
    is_required: bool,
    /// Its position among the fields that `Keys` keeps unique.
    unique: Option<usize>,
}

impl Drawer {
    fn member_plan(&mut self, plan: &Plan, name: &str) -> PlanId {
        let (mut nodes, mut unevaluated): (Vec<Id>, Vec<Id>) = Default::default();
        for rule in self.schema.rules(&plan.flat) {
            match rule {
                Rule::Members(members) => nodes.extend(members.schemas_of(name)),
                Rule::Unevaluated(kind::OBJECT, id) => unevaluated.push(*id),
                _ => {}
            }
        }
        self.plan(if nodes.is_empty() { unevaluated } else { nodes })
    }

    fn plan_object(&mut self, plan: &Plan, slot: Slot) -> ObjectPlan {
        let (mut required, mut patterns, mut names, mut has_others) = (Vec::new(), Vec::new(), Vec::new(), false);
        for rule in self.schema.rules(&plan.flat) {
            match rule {
                Rule::Required(more) => required.extend(more.iter().cloned()),
                Rule::Names(id) => names.push(*id),
                Rule::Members(members) => {
                    patterns.extend(members.patterns.iter().map(|(pattern, _)| pattern.clone()));
                    has_others |= members.others.is_some();
                }
                _ => {}
            }
        }
        let named = self.schema.names(&plan.flat);
        let member = |name: Name| {
            let own = self.member_plan(plan, &name);
            let meaning = Meaning::of(&slot.hint.meaning.name, &name, &self.locale, &self.pools);
            let unique = self.keys.unique_field(&name, self.plans[own].is_unique, slot.depth == 0);
            let hint = Hint { meaning, link: self.keys.links.get(&name).copied() };
            Member { is_required: required.contains(&name), name, plan: own, hint, unique }
        };
        let members = named.into_iter().map(member).collect_vec();
        let is_map = members.is_empty() && (has_others || !patterns.is_empty() || !names.is_empty());
        let name_plan = |pattern: Option<Rule>| {
            let text =
                self.schema.derive(plan.fault("").node, pattern.into_iter().chain([Rule::Type(kind::TEXT)]).collect());
            self.plan([&names[..], &[text]].concat())
        };
        let names = patterns.into_iter().map(Rule::Pattern).map(Some).chain([None]).map(name_plan).collect();
        ObjectPlan { members, names, is_map }
    }

    /// Gives a branch up early, if it needs a member that cannot be.
    pub(super) fn look_ahead(&mut self, plan: &Plan, slot: Slot) -> Drawn<()> {
        if plan.kinds != kind::OBJECT || plan.has_served.get() {
            return Ok(());
        }
        let members = &plan.object.get_or_init(|| self.plan_object(plan, slot)).members;
        let mut required = members.iter().filter(|member| member.is_required);
        required.find_map(|member| self.plans[member.plan].hopeless.get()).map_or(Ok(()), |fault| Err(fault.into()))
    }

    pub(super) fn object(&mut self, plan: &Plan, slot: Slot) -> Drawn {
        let object = plan.object.get_or_init(|| self.plan_object(plan, slot));
        let span = plan.size(kind::OBJECT);
        let presence = match plan.edge {
            Some(side) if slot.attempt == 0 => side.pick(0, 100),
            _ if slot.attempt >= PLAUSIBLE_ATTEMPTS => self.rng.u8(..=100),
            _ => PRESENCE.get(slot.depth).copied().unwrap_or_default(),
        };
        let inner = Slot { depth: slot.depth + 1, serial: None, attempt: 0, traits: self.traits(), ..slot };
        let mut members = Vec::with_capacity(object.members.len());
        let mut owed = object.members.iter().filter(|member| member.is_required).count();
        for (position, member) in object.members.iter().enumerate() {
            owed -= usize::from(member.is_required);
            // Other records refer to this one by its `id`.
            let is_key = slot.depth == 0 && slot.attempt == 0 && plan.edge != Some(Side::Low) && &*member.name == "id";
            let is_needed = members.len() + object.members.len() - position <= span.least;
            let is_wanted = is_key || is_needed || self.rng.u8(..100) < presence;
            if !(member.is_required || (is_wanted && members.len() + owed < span.most)) {
                continue;
            }
            match self.member(member, Slot { hint: &member.hint, ..inner }) {
                Ok(value) => members.push((member.name.clone(), value)),
                Err(miss) if member.is_required => return Err(miss),
                Err(miss) => self.leave_out(plan, miss),
            }
        }
        let is_open = (object.is_map && presence > 0) || (slot.attempt >= PLAUSIBLE_ATTEMPTS && self.rng.u8(..4) == 0);
        let further = if is_open { self.rng.usize(1..=3) } else { 0 };
        self.add_further(plan, object, inner, span.nearest(members.len() + further), &mut members);
        Ok(Value::Object(members))
    }

    fn add_further(
        &mut self,
        plan: &Plan,
        object: &ObjectPlan,
        slot: Slot,
        size: usize,
        members: &mut Vec<(Name, Value)>,
    ) {
        if members.len() >= size {
            return;
        }
        let nameless = Hint { meaning: Meaning::of("", "", &self.locale, &self.pools), link: None };
        let mut failures = 0;
        while members.len() < size && failures < ATTEMPTS / 4 {
            let names = object.names[self.rng.usize(..object.names.len())];
            let serial = (failures >= PLAUSIBLE_ATTEMPTS).then(|| members.len() as u64 + u64::from(failures));
            let name = self.draw(names, Slot { hint: &nameless, serial, attempt: failures, ..slot });
            let is_new = |name: &str| {
                members
                    .iter()
                    .map(|(known, _)| known)
                    .chain(object.members.iter().map(|it| &it.name))
                    .all(|it| **it != *name)
            };
            let member = match name {
                Ok(Value::Text(name)) if is_new(&name) => {
                    let own = self.member_plan(plan, &name);
                    self.draw(own, slot).ok().map(|value| (name.into(), value))
                }
                _ => None,
            };
            failures = if member.is_some() { 0 } else { failures + 1 };
            members.extend(member);
        }
    }

    /// Notes an optional member that can never be drawn, unless the schema plainly forbids it or only a branch does.
    fn leave_out(&mut self, plan: &Plan, Miss { fault, cause }: Miss) {
        let is_written = plan.demand.decided == 0 && plan.flat.iter().all(|node| *node < self.schema.written);
        let is_forbidden = matches!(self.schema.nodes[fault.node].rules[..], [Rule::Never(_)]);
        if cause == Cause::Rule && is_written && !is_forbidden && !self.left_out.contains(&fault) {
            self.left_out.push(fault);
        }
    }

    fn member(&mut self, member: &Member, slot: Slot) -> Drawn {
        let plan = &self.plans[member.plan];
        let Some(field) = member.unique.filter(|&field| self.keys.is_kept(field) && !plan.is_breach) else {
            return self.draw(member.plan, slot);
        };
        let fault = plan.fault("x-unique");
        for attempt in 0..UNIQUE_ATTEMPTS {
            let serial = Some(self.keys.serial(field, attempt, &mut self.rng));
            let value =
                self.draw(member.plan, Slot { serial, attempt: attempt % ATTEMPTS / 2 + attempt % 2, ..slot })?;
            if value == Value::Null || self.keys.claim(field, &value) {
                return Ok(value);
            }
        }
        // A boundary's value is the same each time, and that is no sign that the field has run out.
        match fault.node < self.schema.written && self.keys.give_up(field) {
            true => self.draw(member.plan, slot),
            false => Err(Miss { fault, cause: Cause::Unique }),
        }
    }
}
