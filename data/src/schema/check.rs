//! Checks a value against a schema.

use itertools::Itertools;

use super::{Id, Rule, Schema};
use crate::value::Value;

/// A rule that a value breaks.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Fault {
    pub node: Id,
    pub keyword: &'static str,
}

type Checked = Result<(), Fault>;

/// Which of a value's items or members some rule has evaluated. It is empty where no rule asks.
type Evaluated = [bool];

fn mark(evaluated: &mut Evaluated, position: usize) {
    if let Some(flag) = evaluated.get_mut(position) {
        *flag = true;
    }
}

fn merge(evaluated: &mut Evaluated, more: Vec<bool>) {
    evaluated.iter_mut().zip(more).for_each(|(flag, more)| *flag |= more);
}

impl Schema {
    pub fn check(&self, node: Id, value: &Value) -> Checked {
        self.check_node(node, value, &mut [])
    }

    pub fn check_all(&self, nodes: &[Id], value: &Value) -> Checked {
        nodes.iter().try_for_each(|&node| self.check(node, value))
    }

    fn check_node(&self, node: Id, value: &Value, evaluated: &mut Evaluated) -> Checked {
        let rules = &self.nodes[node].rules;
        let check_rules = |evaluated: &mut Evaluated| {
            rules.iter().try_for_each(|rule| match self.holds(rule, value, evaluated)? {
                true => Ok(()),
                false => Err(Fault { node, keyword: rule.keyword() }),
            })
        };
        if !matches!(rules.last(), Some(Rule::Unevaluated(..))) {
            return check_rules(evaluated);
        }
        // The node sees nothing of what its neighbours evaluated.
        let mut own = vec![false; value.size()];
        check_rules(&mut own)?;
        merge(evaluated, own);
        Ok(())
    }

    /// What a schema evaluated counts only if the value meets it.
    fn meets(&self, node: Id, value: &Value, evaluated: &mut Evaluated) -> bool {
        let mut own = vec![false; evaluated.len()];
        self.check_node(node, value, &mut own).map(|()| merge(evaluated, own)).is_ok()
    }

    /// `Err` where the fault lies in a schema below the rule.
    fn holds(&self, rule: &Rule, value: &Value, evaluated: &mut Evaluated) -> Result<bool, Fault> {
        Ok(match (rule, value) {
            (Rule::Never(_), _) => false,
            (Rule::Type(kinds), _) => kinds & value.kind() != 0,
            (Rule::Among(_, options), _) => options.contains(value),
            (Rule::Limit(limit), Value::Number(number)) => limit.admits(*number),
            (Rule::MultipleOf(step), Value::Number(number)) => number.is_multiple_of(*step),
            (Rule::Size(kind, side, size), _) if *kind == value.kind() => {
                value.size().cmp(size) != side.pick(std::cmp::Ordering::Less, std::cmp::Ordering::Greater)
            }
            (Rule::Pattern(pattern), Value::Text(text)) => pattern.matches(text),
            (Rule::Format(format), Value::Text(text)) => format.accepts(text),
            (Rule::UniqueItems, Value::List(items)) => items.iter().all_unique(),
            (Rule::Required(names), Value::Object(_)) => names.iter().all(|name| value.get(name).is_some()),
            (Rule::Contains { schema, least, most }, Value::List(items)) => {
                let found = items.iter().positions(|item| self.check(*schema, item).is_ok());
                (*least..=*most).contains(&found.inspect(|&position| mark(evaluated, position)).count())
            }
            (Rule::AnyOf(ids), _) if evaluated.is_empty() => ids.iter().any(|&id| self.check(id, value).is_ok()),
            (Rule::AnyOf(ids), _) => ids.iter().filter(|&&id| self.meets(id, value, evaluated)).count() > 0,
            (Rule::OneOf(ids), _) => ids.iter().filter(|&&id| self.meets(id, value, evaluated)).count() == 1,
            (Rule::Not(id) | Rule::Unlike(id), _) => self.check(*id, value).is_err(),
            _ => self.check_below(rule, value, evaluated).map(|()| true)?,
        })
    }

    fn check_below(&self, rule: &Rule, value: &Value, evaluated: &mut Evaluated) -> Checked {
        match (rule, value) {
            (Rule::Items { prefix, rest }, Value::List(items)) => {
                for (position, item) in items.iter().enumerate() {
                    let Some(&id) = prefix.get(position).or(rest.as_ref()) else { break };
                    self.check(id, item)?;
                    mark(evaluated, position);
                }
            }
            (Rule::Members(schemas), Value::Object(members)) => {
                for (position, (name, member)) in members.iter().enumerate() {
                    for id in schemas.schemas_of(name) {
                        self.check(id, member)?;
                        mark(evaluated, position);
                    }
                }
            }
            (Rule::Names(id), Value::Object(members)) => {
                members.iter().try_for_each(|(name, _)| self.check(*id, &Value::Text(name.to_string())))?;
            }
            (Rule::Dependent(_, name, id), _) if value.get(name).is_some() => self.check_node(*id, value, evaluated)?,
            (Rule::AllOf(ids), _) => ids.iter().try_for_each(|&id| self.check_node(id, value, evaluated))?,
            (Rule::If { condition, then, otherwise }, _) => {
                let branch = if self.meets(*condition, value, evaluated) { then } else { otherwise };
                self.check_node(*branch, value, evaluated)?;
            }
            (Rule::Unevaluated(kind, id), _) if *kind == value.kind() => {
                for position in evaluated.iter().positions(|flag| !flag) {
                    match value {
                        Value::List(items) => self.check(*id, &items[position])?,
                        Value::Object(members) => self.check(*id, &members[position].1)?,
                        _ => {}
                    }
                }
                evaluated.fill(true);
            }
            _ => {}
        }
        Ok(())
    }
}
