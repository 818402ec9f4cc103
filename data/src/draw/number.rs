//! Draws numbers, as points of a decimal grid, so that they print as a person would write them.

use super::plan::Plan;
use super::{Drawer, PLAUSIBLE_ATTEMPTS, Slot};
use crate::schema::{Limit, Side};
use crate::value::Number;

const USUAL_RANGE: (f64, f64) = (1.0, 1000.0);
const MAX_DECIMALS: i32 = 15;
/// Leaves room to add and to subtract points.
const FARTHEST: i128 = 1 << 100;

#[derive(Default)]
pub struct Numbers {
    pub limits: Vec<Limit>,
    pub steps: Vec<Number>,
}

/// The multiples of `units / scale`.
#[derive(Clone, Copy)]
struct Grid {
    units: i128,
    scale: f64,
}

impl Grid {
    /// The coarsest grid whose points are multiples of all the steps.
    fn of(steps: impl Iterator<Item = f64> + Clone) -> Self {
        let is_whole = |value: f64| (value - value.round()).abs() <= value * 4.0 * f64::EPSILON;
        let mut scales = (0..=2 * MAX_DECIMALS).map(|decimals| 10_f64.powi(decimals));
        let scale = scales.find(|scale| steps.clone().all(|step| is_whole(step * scale))).unwrap_or(1.0);
        let units = steps.map(|step| ((step * scale).round() as i128).max(1));
        Self { units: units.fold(1, |all, units| (all / gcd(all, units)).saturating_mul(units)), scale }
    }

    fn at(self, point: i128) -> Number {
        let units = point.saturating_mul(self.units);
        if self.scale == 1.0 { Number::Int(units) } else { Number::new(units as f64 / self.scale) }
    }

    fn near(self, number: Number) -> i128 {
        let point = match number {
            Number::Int(whole) if self.scale == 1.0 => whole / self.units,
            _ => (number.as_f64() * self.scale / self.units as f64).round() as i128,
        };
        point.clamp(-FARTHEST, FARTHEST)
    }

    /// The first and the last point within the limits.
    fn span(self, limits: &[Limit]) -> (i128, i128) {
        limits.iter().fold((-FARTHEST, FARTHEST), |(first, last), limit| {
            let near = self.near(limit.value);
            let inside = near + if limit.admits(self.at(near)) { 0 } else { limit.side.pick(1, -1) };
            limit.side.pick((first.max(inside), last), (first, last.min(inside)))
        })
    }
}

fn gcd(left: i128, right: i128) -> i128 {
    if right == 0 { left } else { gcd(right, left % right) }
}

impl Drawer {
    pub(super) fn number(&mut self, plan: &Plan, is_whole: bool, slot: Slot) -> Number {
        let Numbers { limits, steps } = &plan.numbers;
        let is_plausible = slot.attempt < PLAUSIBLE_ATTEMPTS;
        let grid = match (is_whole, steps.is_empty()) {
            (true, true) => Grid { units: 1, scale: 1.0 },
            (false, true) => {
                let least = if is_plausible { 2 } else { self.rng.i32(1..=4) };
                let mut grids = (least..=MAX_DECIMALS).map(|decimals| Grid { units: 1, scale: 10_f64.powi(decimals) });
                let is_fine = |grid: &Grid| matches!(grid.span(limits), (first, last) if last - first > 8);
                grids.find(is_fine).unwrap_or(Grid { units: 1, scale: 100.0 })
            }
            _ => Grid::of(steps.iter().map(|step| step.as_f64()).chain(is_whole.then_some(1.0))),
        };
        let (first, last) = grid.span(limits);
        let exact = |side: Option<Side>| {
            let mut closed =
                limits.iter().filter(|limit| !limit.is_exclusive && side.is_none_or(|side| side == limit.side));
            closed.find(|own| limits.iter().all(|limit| limit.admits(own.value))).map(|limit| limit.value)
        };
        if first > last {
            return exact(None).unwrap_or(grid.at(first));
        }
        if let Some(side) = plan.edge {
            let inward = i128::from(slot.attempt / 2) * side.pick(1, -1);
            return exact(Some(side)).filter(|_| slot.attempt == 0).unwrap_or(grid.at(side.pick(first, last) + inward));
        }
        let (low, high) = slot.hint.meaning.range.unwrap_or(USUAL_RANGE);
        let (low, high) = (grid.near(Number::new(low)), grid.near(Number::new(high)));
        let width = (high - low).max(20);
        let is_narrow = last - first <= 2 * width;
        let (low, high) = match () {
            () if is_narrow && (slot.hint.meaning.range.is_none() || !is_plausible) => (first, last),
            () if !is_plausible && self.rng.bool() => {
                let reach = 1 << self.rng.u32(2..24);
                let centre = 0.clamp(first, last);
                (first.max(centre - reach), last.min(centre + reach))
            }
            () if first > high => (first, last.min(first + width)),
            () if last < low => (first.max(last - width), last),
            () => (first.max(low), last.min(high)),
        };
        if let Some(serial) = slot.serial {
            return grid.at(first + (low - first + i128::from(serial)) % (last - first + 1));
        }
        // Many validators divide in binary, and so hold that 19.99 is no multiple of 0.01.
        let divides = |number: &Number| steps.iter().all(|step| (number.as_f64() / step.as_f64()).fract() == 0.0);
        let drawn = (0..32).map(|_| grid.at(self.rng.i128(low..=high))).find(divides);
        drawn.unwrap_or(grid.at(low))
    }
}
