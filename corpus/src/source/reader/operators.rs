//! What operators ask of their operands.

use super::Reader;
use crate::case::{Expr, SeqKind};
use crate::source::Type;
use crate::source::outline::{Id, Part, Use, Value};

/// Larger constant indexes say no more than that it is a list.
const MAX_POSITION: i64 = 8;

impl Reader<'_> {
    /// The value is a condition.
    pub fn test(&mut self, value: Id) {
        self.ask(value, Use::Optional);
    }

    pub fn print(&mut self, value: Id) {
        self.ask(value, Use::Suggests(Type::Text));
    }

    /// `operator` is spelled as in either language.
    pub fn binary(&mut self, operator: &str, left: Id, right: Id) -> Id {
        match operator {
            "||" | "or" | "??" => {
                self.test(left);
                self.ask(left, Use::DefaultsTo(right));
                self.either(&[left, right])
            }
            "&&" | "and" => {
                self.test(left);
                self.either(&[right])
            }
            "==" | "===" | "!=" | "!==" | "is" | "is not" | "<" | "<=" | ">" | ">=" => {
                for (one, other) in [(left, right), (right, left)] {
                    self.ask(one, Use::ComparedWith(other));
                    if operator.starts_with(['<', '>']) {
                        self.ask(one, Use::Suggests(Type::Number));
                    }
                }
                self.typed(Type::Bool)
            }
            "in" | "not in" => {
                self.contains(right, left);
                self.typed(Type::Bool)
            }
            "instanceof" => {
                self.ask(left, Use::InstanceOf(right));
                self.typed(Type::Bool)
            }
            "+" => self.sum(left, right),
            "%" if self.is_python() && self.is_text(left) => self.format(left, right),
            "*" if self.is_python() && (self.is_sequence(left) || self.is_sequence(right)) => {
                let (sequence, count) = if self.is_sequence(left) { (left, right) } else { (right, left) };
                self.ask(count, Use::Needs(Type::Int));
                self.add(Value::Sum(sequence, sequence))
            }
            "/" if self.is_python() && self.is_text(right) => {
                let path = Type::External("pathlib.Path".into());
                self.ask(left, Use::Needs(path.clone()));
                self.typed(path)
            }
            // Python's sets and flags have these too.
            "&" | "|" | "^" if self.is_python() => {
                self.ask(left, Use::Suggests(Type::Int));
                self.ask(right, Use::Suggests(Type::Int));
                self.add(Value::Sum(left, right))
            }
            "&" | "|" | "^" | "<<" | ">>" | ">>>" => self.arithmetic(&[left, right], Type::Int),
            _ => self.arithmetic(&[left, right], Type::Number),
        }
    }

    pub fn arithmetic(&mut self, operands: &[Id], ty: Type) -> Id {
        operands.iter().for_each(|operand| self.ask(*operand, Use::Needs(ty.clone())));
        self.typed(ty)
    }

    fn is_text(&self, id: Id) -> bool {
        matches!(self.outline[self.outline.origin(id)].value, Value::Literal(Expr::Text(_)) | Value::Typed(Type::Text))
    }

    fn is_sequence(&self, id: Id) -> bool {
        self.is_text(id) || matches!(self.outline[id].value, Value::Seq(..) | Value::Literal(Expr::Bytes(_)))
    }

    fn sum(&mut self, left: Id, right: Id) -> Id {
        if self.is_text(left) || self.is_text(right) {
            // JavaScript turns anything into text.
            let usage = if self.is_python() { Use::Needs } else { Use::Suggests };
            self.ask(left, usage(Type::Text));
            self.ask(right, usage(Type::Text));
            return self.typed(Type::Text);
        }
        let result = self.add(Value::Sum(left, right));
        for (one, other) in [(left, right), (right, left)] {
            self.ask(one, Use::AddedTo(other));
            self.ask(one, Use::Flows(result));
        }
        result
    }

    fn format(&mut self, template: Id, values: Id) -> Id {
        let fields = self.outline.text(template).unwrap_or_default().replace("%%", "");
        let letters: Vec<_> =
            fields.split('%').skip(1).map(|field| field.chars().find(char::is_ascii_alphabetic)).collect();
        let values = match &self.outline[values].value {
            Value::Seq(SeqKind::Tuple, items) => items.clone(),
            _ => vec![values],
        };
        for (position, value) in values.into_iter().enumerate() {
            match letters.get(position).copied().flatten() {
                Some('d' | 'i' | 'x' | 'o') => self.ask(value, Use::Needs(Type::Int)),
                Some('f' | 'e' | 'g') => self.ask(value, Use::Needs(Type::Number)),
                _ => self.print(value),
            }
        }
        self.typed(Type::Text)
    }

    /// `item in collection`.
    fn contains(&mut self, collection: Id, item: Id) {
        self.ask(item, Use::Among(collection));
        let is_word = |text: &str| !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
        match self.outline.text(item) {
            Some(key) if !self.is_python() || (is_word(key) && key.contains(char::is_alphabetic)) => {
                self.optional_entry(collection, item);
            }
            Some(_) => self.ask(collection, Use::Needs(Type::Text)),
            None if self.is_python() => self.ask(collection, Use::Holds(item)),
            None => self.ask(collection, Use::IndexedBy(item)),
        }
    }

    /// `object[key]`.
    pub fn index(&mut self, object: Id, key: Id) -> Id {
        let part = match self.outline.literal(key) {
            Some(Expr::Text(name)) if self.is_python() => Part::Key(name.clone()),
            Some(Expr::Text(name)) => Part::member(name),
            Some(Expr::Int(position @ 0..MAX_POSITION)) => Part::Position(*position as usize),
            _ => {
                self.ask(object, Use::IndexedBy(key));
                self.ask(key, Use::KeyOf(object));
                Part::AnyValue
            }
        };
        self.part(object, part)
    }

    /// `object[key]`, where the key may be missing.
    pub fn optional_entry(&mut self, object: Id, key: Id) -> Id {
        let value = self.index(object, key);
        self.ask(value, Use::Optional);
        value
    }

    pub fn slice(&mut self, sequence: Id, bounds: &[Id]) -> Id {
        self.ask(sequence, Use::Sized);
        bounds.iter().for_each(|bound| self.ask(*bound, Use::Needs(Type::Int)));
        self.either(&[sequence])
    }

    /// A list whose items stand for these values, so that what is asked of its items is asked of them.
    pub fn sequence(&mut self, kind: SeqKind, items: Vec<Id>) -> Id {
        let sequence = self.add(Value::Seq(kind, items.clone()));
        for (position, item) in items.into_iter().enumerate().take(MAX_POSITION as usize) {
            for part in [Part::Item, Part::Unpacked(position)] {
                let place = self.part(sequence, part);
                self.store(place, item);
            }
        }
        sequence
    }

    /// A list of tuples, as `zip` makes.
    pub fn rows(&mut self, columns: Vec<Id>) -> Id {
        let row = self.sequence(SeqKind::Tuple, columns);
        let rows = self.add(Value::Seq(SeqKind::List, vec![row]));
        self.outline[rows].parts.insert(Part::Item, row);
        rows
    }
}
