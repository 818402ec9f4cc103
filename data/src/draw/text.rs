//! Draws strings.

use super::plan::{Plan, Span};
use super::{Drawer, PLAUSIBLE_ATTEMPTS, Slot};
use crate::plausible::Voice;
use crate::value::kind;

impl Drawer {
    pub(super) fn text(&mut self, plan: &Plan, slot: Slot) -> String {
        let (span, meaning) = (plan.size(kind::TEXT), &slot.hint.meaning);
        let is_plausible = slot.attempt < PLAUSIBLE_ATTEMPTS;
        let list = plan.format.map(|format| self.locale.list(format.list)).or(meaning.list);
        let is_code = span.holds(2) && !span.holds(4) && list == Some(self.locale.list("country"));
        let list = if is_code { Some(self.locale.list("country_code")) } else { list };
        let takes_turn = if plan.format.is_some() { slot.attempt.is_multiple_of(2) } else { slot.attempt == 0 };
        if !(plan.patterns.is_empty() || (list.is_some() && takes_turn)) {
            return self.matching(plan, span, is_plausible);
        }
        if !is_plausible && plan.format.is_none() {
            let length = span.nearest(self.rng.usize(span.nearest(0)..=span.nearest(0) + 12));
            return (0..length).map(|_| self.rng.alphanumeric()).collect();
        }
        let traits = if slot.attempt == 0 { slot.traits } else { self.traits() };
        let voice = Voice { traits, years: meaning.years, serial: slot.serial };
        let mut text = String::with_capacity(40);
        self.locale.write(list.unwrap_or_else(|| self.locale.list("word")), &voice, &mut self.rng, &mut text);
        if let Some(serial) = slot.serial.filter(|_| slot.attempt > 0 && plan.format.is_none()) {
            text += &format!(" {serial}");
        }
        let length = text.chars().count();
        match plan.format {
            _ if span.holds(length) => text,
            Some(_) => self.resized_address(text, span.nearest(length)),
            None => self.resized_words(text, span.nearest(length), &voice),
        }
    }

    fn matching(&mut self, plan: &Plan, span: Span, is_plausible: bool) -> String {
        let pattern = &plan.patterns[self.rng.usize(..plan.patterns.len())];
        let mut text = pattern.sample(&mut self.rng, None);
        if !span.holds(text.chars().count()) {
            let length = span.nearest(self.rng.usize(span.nearest(0)..=span.nearest(0) + 8));
            text = pattern.sample(&mut self.rng, Some(length));
        }
        if is_plausible {
            return text;
        }
        // An expression with no anchor also matches with more around it.
        if plan.patterns.len() > 1 && self.rng.bool() {
            text = plan.patterns.iter().map(|pattern| pattern.sample(&mut self.rng, None)).collect();
        }
        let length = text.chars().count();
        let wanted = span.nearest(length + if self.rng.u8(..4) == 0 { 4 } else { 0 });
        let padding: String = (length..wanted).map(|_| self.rng.lowercase()).collect();
        if self.rng.bool() { text + &padding } else { padding + &text }
    }

    fn resized_words(&mut self, mut text: String, length: usize, voice: &Voice) -> String {
        // No character takes more than four bytes.
        while text.len() < 4 * length {
            text.push(' ');
            self.locale.write(self.locale.list("word"), voice, &mut self.rng, &mut text);
        }
        let mut text: String = text.chars().take(length).collect();
        if text.ends_with(' ') {
            text.pop();
            text.push(self.rng.lowercase());
        }
        text
    }

    /// Changes the free part of a URL, an email address or a host name. Other formats will fail their check.
    fn resized_address(&mut self, text: String, length: usize) -> String {
        let (start, end) = match text.split_once('@') {
            Some((_, domain)) if length > domain.len() + 1 => ("", &text[text.len() - domain.len() - 1..]),
            Some(_) => ("", "@a.test"),
            None if !text.starts_with("https:") => ("", ".test"),
            None if length > 20 => ("https://example.com/", ""),
            None => ("http://", ".test"),
        };
        let free = length.saturating_sub(start.len() + end.len());
        let is_break = |position: usize| position % 40 == 39 && position + 1 < free;
        let middle: String = (0..free).map(|at| if is_break(at) { '.' } else { self.rng.lowercase() }).collect();
        format!("{start}{middle}{end}")
    }

    pub(super) fn traits(&mut self) -> [u16; 3] {
        let bits = self.rng.u64(..);
        [bits as u16, (bits >> 16) as u16, (bits >> 32) as u16]
    }
}
