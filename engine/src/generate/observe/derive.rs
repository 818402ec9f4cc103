//! Derives facts from a value: the whole of it where that is short, or else its telling parts.

use std::collections::VecDeque;

use itertools::Itertools;
use precedent_corpus::case::{Check, Expr, Float, SeqKind};
use precedent_corpus::workspace::Framework;

use super::fact::{Expected, Fact, Role};
use super::literal::{Writer, in_local_time, is_built_in};
use crate::generate::draft::code;
use crate::generate::names::{is_identifier, whole};
use crate::generate::propose::spied_argument;
use crate::runner::{Instance, MapKind, Value};

/// A literal up to this long is asserted whole, and only whole.
const SHORT: usize = 140;
const LONG: usize = 420;
const MAX_PARTS: usize = 160;
const MAX_DEPTH: u32 = 5;
const ITEMS: usize = 3;
/// What a fact costs for each step into the value, and for saying little.
const STEP: u32 = 14;
const WEAK: u32 = 70;

/// A part of an observed value.
#[derive(Clone)]
pub struct Part<'v> {
    pub expr: Expr,
    pub value: &'v Value,
    /// What it was before the action, if it existed.
    pub before: Option<&'v Value>,
    pub role: Role,
    pub cost: u32,
    pub depth: u32,
}

impl<'v> Part<'v> {
    fn inner(&self, expr: Expr, value: &'v Value, before: Option<&'v Value>) -> Self {
        Self { expr, value, before, role: self.role, cost: self.cost + STEP, depth: self.depth + 1 }
    }
}

pub struct Deriver<'a, 'v> {
    writer: &'a Writer<'a>,
    pending: VecDeque<Part<'v>>,
    facts: Vec<Fact>,
}

pub fn derive<'v>(writer: &Writer, parts: impl IntoIterator<Item = Part<'v>>) -> Vec<Fact> {
    let mut deriver = Deriver { writer, pending: parts.into_iter().collect(), facts: Vec::new() };
    for _ in 0..MAX_PARTS {
        let Some(mut part) = deriver.pending.pop_front() else { break };
        if part.before == Some(part.value) && part.role == Role::Change {
            part = Part { role: Role::Aside, cost: part.cost + 2 * WEAK, depth: part.depth.max(MAX_DEPTH - 2), ..part };
        }
        if part.depth <= MAX_DEPTH {
            deriver.visit(&part);
        }
    }
    deriver.facts
}

impl<'v> Deriver<'_, 'v> {
    fn is_python(&self) -> bool {
        self.writer.scene.is_python()
    }

    fn add(&mut self, part: &Part, actual: Expr, check: Check, probe: Expr, expected: Expected, extra: u32) {
        let plain = &self.writer.scene.plain;
        let length: usize = check.exprs().into_iter().map(|expr| plain.expr(expr).len()).sum();
        self.facts.push(Fact {
            actual,
            check,
            probe,
            expected,
            role: part.role,
            cost: part.cost + extra + length as u32 / 6,
        });
    }

    /// Tells how long the literal is.
    fn equal(&mut self, part: &Part, actual: Expr, value: &Value, extra: u32) -> Option<usize> {
        let literal = self.writer.literal(value)?;
        let length = self.writer.scene.plain.expr(&literal).len();
        if length > LONG {
            return None;
        }
        if let Some(local) = in_local_time(&literal) {
            self.add(part, actual.clone(), Check::Equal(local.clone()), actual.clone(), Expected::Like(local), extra);
        }
        let is_same = match value {
            Value::Null | Value::Bool(_) | Value::EnumMember { .. } | Value::Class(_) => true,
            Value::Seq { .. } | Value::Map { .. } | Value::Date(_) | Value::Bytes(_) => false,
            _ => !self.is_python(),
        };
        let is_empty =
            matches!(value, Value::Null | Value::Undefined | Value::Seq { len: 0, .. } | Value::Map { len: 0, .. });
        let extra = extra + if is_empty && part.depth > 0 && part.before.is_none() { WEAK / 2 } else { 0 };
        let (check, expected) = match is_same {
            true => (Check::Same(literal), Expected::Identical(value.clone())),
            false => (Check::Equal(literal), Expected::Equal(value.clone())),
        };
        self.add(part, actual.clone(), check, actual, expected, extra + 2);
        Some(length)
    }

    fn length(&mut self, part: &Part, length: usize, has_size: bool) {
        let (expr, count) = (part.expr.clone(), Value::Int(length as i64));
        if has_size && !self.is_python() {
            self.equal(part, expr.member("size"), &count, WEAK);
            return;
        }
        let probe =
            if self.is_python() { Expr::global("len").call([expr.clone()]) } else { expr.clone().member("length") };
        self.add(part, expr, Check::Length(Expr::Int(length as i64)), probe, Expected::Equal(count), WEAK);
    }

    fn visit(&mut self, part: &Part<'v>) {
        let expr = &part.expr;
        match part.value {
            Value::Float(Float(number)) => return self.float(part, *number),
            Value::Instance(instance) => return self.instance(part, instance),
            Value::Spy { count, calls } => return self.spy(part, *count, calls),
            _ => {}
        }
        let has_dates = || self.writer.literal(part.value).and_then(|literal| in_local_time(&literal)).is_some();
        let may_be_unsteady =
            matches!(part.value, Value::Map { .. } | Value::Seq { .. }) && (part.depth == 0 || has_dates());
        if let Some(sorted) = self.in_hash_order(part.value).filter(|_| expr.root().last_name() != Some("sorted")) {
            let items = match expr {
                Expr::Call(callee, args) if **callee == Expr::global("list") && args.len() == 1 => &args[0].value,
                _ => expr,
            };
            self.equal(part, Expr::global("sorted").call([items.clone()]), &sorted, 0);
            return;
        }
        // The parts of a short value come second: they serve where one of them turns out unsteady.
        let whole = self.equal(part, expr.clone(), part.value, 0);
        let extra = match whole {
            Some(..=SHORT) if !may_be_unsteady => return,
            Some(..=SHORT) => WEAK,
            _ => 0,
        };
        let part = &Part { cost: part.cost + extra, ..part.clone() };
        match part.value {
            Value::Text(text) if self.writer.literal(part.value).is_some() => {
                let length = if self.is_python() { text.chars().count() } else { text.encode_utf16().count() };
                self.length(part, length, false);
            }
            Value::LongText { len } => self.length(part, *len, false),
            Value::Bytes(bytes) => self.length(part, bytes.len(), false),
            Value::Seq { kind, len, items } => self.sequence(part, *kind, *len, items),
            Value::Map { kind, len, entries } => {
                if whole.is_none() {
                    self.outline(part, *kind, *len, entries);
                }
                self.mapping(part, *kind, entries)
            }
            Value::Function { .. } if part.depth == 0 && part.role == Role::Result => {
                let (actual, value) = match self.is_python() {
                    true => (Expr::global("callable").call([expr.clone()]), Value::Bool(true)),
                    false => (code("typeof §", [expr.clone()]), Value::Text("function".into())),
                };
                self.equal(&Part { role: Role::Nothing, ..part.clone() }, actual, &value, WEAK);
            }
            _ => {}
        }
    }

    /// A list of strings, sorted, if it may have come out of a set.
    fn in_hash_order(&self, value: &Value) -> Option<Value> {
        let (Value::Seq { kind: SeqKind::List, len: len @ 2.., items }, true) =
            (value, self.writer.scene.has_hash_order)
        else {
            return None;
        };
        let texts: Vec<_> = items
            .iter()
            .map(|item| if let Value::Text(text) = item { Some(text) } else { None })
            .collect::<Option<_>>()?;
        Some(Value::Seq {
            kind: SeqKind::List,
            len: *len,
            items: texts.into_iter().sorted().cloned().map(Value::Text).collect(),
        })
    }

    fn float(&mut self, part: &Part, number: f64) {
        let expr = part.expr.clone();
        if number.is_nan() && self.is_python() {
            let is_nan = whole("math").member("isnan").call([expr]);
            return self.add(
                part,
                is_nan.clone(),
                Check::Truthy(true),
                is_nan,
                Expected::Identical(Value::Bool(true)),
                0,
            );
        }
        let is_tidy = !number.is_finite() || number.to_string().len() <= 9 || number.abs() > 1e9 || number.abs() < 0.1;
        if is_tidy {
            self.equal(part, expr, part.value, 0);
            return;
        }
        // These are the defaults of `pytest.approx` and `toBeCloseTo`.
        let (scale, within) = if self.is_python() { (1e8, number.abs() * 1e-6) } else { (1e4, 0.005) };
        let rounded = (number * scale).round() / scale;
        self.add(
            part,
            expr.clone(),
            Check::CloseTo(Expr::Float(Float(rounded))),
            expr,
            Expected::Near(rounded, within),
            0,
        );
    }

    fn sequence(&mut self, part: &Part<'v>, kind: SeqKind, len: usize, items: &'v [Value]) {
        if len > 0 {
            self.length(part, len, kind == SeqKind::Set);
        }
        if kind == SeqKind::Set {
            return;
        }
        if len == items.len() && len > 1 {
            self.columns(part, &part.expr, items);
        }
        let earlier = |at: usize| if let Some(Value::Seq { items, .. }) = part.before { items.get(at) } else { None };
        let is_telling = |at: usize| {
            at < ITEMS || at + 1 == len || !matches!(items[at], Value::Int(_) | Value::Text(_)) && at < 4 * ITEMS
        };
        for (at, item) in items.iter().enumerate().filter(|(at, _)| is_telling(*at)) {
            let inner = part.inner(part.expr.clone().index(Expr::Int(at as i64)), item, earlier(at));
            self.pending.push_back(Part { cost: inner.cost + if len > 1 { STEP } else { 0 }, ..inner });
        }
    }

    /// The same thing of each item: its text, its class, or one field.
    fn columns(&mut self, part: &Part, list: &Expr, items: &[Value]) {
        let is_python = self.is_python();
        let of_instance = |read: &dyn Fn(&Instance) -> Option<Value>| -> Option<Vec<Value>> {
            items.iter().map(|item| if let Value::Instance(instance) = item { read(instance) } else { None }).collect()
        };
        let (text, class) =
            if is_python { ("str(item)", "type(item).__name__") } else { ("String(item)", "item.constructor.name") };
        let classes = of_instance(&|instance| Some(Value::Text(instance.class.name.clone())));
        let mut columns = vec![
            (text.to_owned(), of_instance(&|instance| instance.text.clone().map(Value::Text))),
            (class.to_owned(), classes.filter(|classes| !classes.iter().all_equal())),
        ];
        for (name, _) in items.first().map(|first| self.members(first)).unwrap_or_default().into_iter().take(8) {
            let of_each = items.iter().map(|item| {
                self.members(item).into_iter().find(|(own, _)| *own == name).map(|(_, value)| value.clone())
            });
            let is_keyed = is_python && matches!(items[0], Value::Map { .. });
            let item = Expr::verbatim("item");
            let read = if is_keyed { item.index(Expr::text(name)) } else { item.member(name) };
            columns.push((self.writer.scene.plain.expr(&read), of_each.collect()));
        }
        for (at, (read, column)) in columns.into_iter().enumerate() {
            let Some(column) = column else { continue };
            let each = match is_python {
                true => code(&format!("[{read} for item in §]"), [list.clone()]),
                false => list.clone().member("map").call([Expr::Lambda {
                    params: vec!["item".into()],
                    body: Box::new(Expr::verbatim(read)),
                    is_async: false,
                }]),
            };
            let extra = STEP / 2 + if at > 1 { STEP } else { 0 } + if column.iter().all_equal() { WEAK } else { 0 };
            self.equal(part, each, &Value::Seq { kind: SeqKind::List, len: column.len(), items: column }, extra);
        }
    }

    /// The public members of an object or a record, by name.
    fn members<'m>(&self, value: &'m Value) -> Vec<(&'m str, &'m Value)> {
        let all = match value {
            Value::Instance(instance) => {
                let names = std::iter::once(&instance.class.name).chain(&instance.bases);
                let classes =
                    names.filter_map(|name| self.writer.types.classes.get(name)).map(|(_, class)| class).collect_vec();
                let is_private = |name: &str| {
                    classes.iter().any(|class| {
                        class.properties.iter().any(|property| property.name == name && !property.is_public)
                            || class.methods.iter().any(|method| method.name == name && !method.is_public)
                    })
                };
                instance
                    .fields
                    .iter()
                    .filter(|(name, _)| !is_private(name))
                    .map(|(name, value)| (name.as_str(), value))
                    .collect_vec()
            }
            Value::Map { kind: MapKind::Literal, entries, .. } => entries
                .iter()
                .filter_map(|(key, value)| if let Value::Text(key) = key { Some((key.as_str(), value)) } else { None })
                .collect(),
            _ => Vec::new(),
        };
        all.into_iter().filter(|(name, _)| is_identifier(name) && !name.starts_with('_')).collect()
    }

    /// Its size or its keys.
    fn outline(&mut self, part: &Part, kind: MapKind, len: usize, entries: &[(Value, Value)]) {
        let (expr, is_python) = (&part.expr, self.is_python());
        let keys = Value::Seq { kind: SeqKind::List, len, items: entries.iter().map(|(key, _)| key.clone()).collect() };
        let has_same_keys =
            |before: &[(Value, Value)]| before.iter().map(|it| &it.0).eq(entries.iter().map(|it| &it.0));
        if matches!(part.before, Some(Value::Map { entries, .. }) if has_same_keys(entries)) {
            return;
        }
        if kind == MapKind::Map || is_python {
            self.length(part, len, true);
        } else if !entries.iter().all(|(_, value)| matches!(value, Value::Function { .. })) {
            self.equal(part, Expr::global("Object").member("keys").call([expr.clone()]), &keys, WEAK);
        }
    }

    fn mapping(&mut self, part: &Part<'v>, kind: MapKind, entries: &'v [(Value, Value)]) {
        let (expr, is_python) = (&part.expr, self.is_python());
        for (key, value) in entries {
            let before = match part.before {
                Some(Value::Map { entries, .. }) => {
                    entries.iter().find(|(earlier, _)| earlier == key).map(|(_, value)| value)
                }
                _ => None,
            };
            let path = match (key, self.writer.literal(key)) {
                (Value::Text(name), _) if name.starts_with('_') && !is_python => continue,
                (_, None) => continue,
                (_, Some(key)) if kind == MapKind::Map => expr.clone().member("get").call([key]),
                (Value::Text(name), _) if !is_python => expr.clone().member(name),
                (_, Some(key)) => expr.clone().index(key),
            };
            self.pending.push_back(part.inner(path, value, before));
        }
    }

    fn instance(&mut self, part: &Part<'v>, instance: &'v Instance) {
        let (expr, is_python) = (&part.expr, self.is_python());
        let before = if let Some(Value::Instance(before)) = part.before { Some(&**before) } else { None };
        if let Some(class) =
            self.writer.class(&instance.class).filter(|_| before.is_none_or(|before| before.class != instance.class))
        {
            self.add(
                part,
                expr.clone(),
                Check::InstanceOf(class.clone()),
                code(if is_python { "isinstance(§, §)" } else { "§ instanceof §" }, [expr.clone(), class]),
                Expected::Identical(Value::Bool(true)),
                WEAK,
            );
        }
        let texts = [
            (if is_python { "str" } else { "String" }, &instance.text, before.map(|before| &before.text), 0),
            ("repr", &instance.repr, before.map(|before| &before.repr), WEAK),
        ];
        for (function, text, earlier, extra) in texts {
            let Some(own) = text else { continue };
            let (role, extra) =
                if earlier == Some(text) { (Role::Aside, extra + 2 * WEAK) } else { (part.role, extra) };
            self.equal(
                &Part { role, ..part.clone() },
                Expr::global(function).call([expr.clone()]),
                &Value::Text(own.clone()),
                STEP / 2 + extra,
            );
        }
        if let Some(contents) = &instance.contents {
            let read = match (contents, is_python) {
                (_, true)
                    if instance.bases.iter().any(|base| is_built_in(base))
                        && !matches!(contents, Value::Seq { .. }) =>
                {
                    expr.clone()
                }
                (Value::Map { .. }, true) => Expr::global("dict").call([expr.clone()]),
                (Value::Seq { kind: SeqKind::Set, .. }, true) => Expr::global("set").call([expr.clone()]),
                (Value::Seq { kind: SeqKind::Tuple, .. }, true) => Expr::global("tuple").call([expr.clone()]),
                (_, true) => Expr::global("list").call([expr.clone()]),
                (Value::Map { .. }, false) => Expr::global("Map").construct([expr.clone()]),
                (Value::Seq { kind: SeqKind::Set, .. }, false) => Expr::global("Set").construct([expr.clone()]),
                (Value::Seq { .. }, false) => Expr::global("Array").member("from").call([expr.clone()]),
                (_, false) => expr.clone().member("valueOf").call([]),
            };
            let inner = part.inner(read, contents, before.and_then(|before| before.contents.as_ref()));
            self.pending.push_back(Part { cost: part.cost + 2, ..inner });
        }
        for (name, value) in self.members(part.value) {
            // A field that mirrors the contents reads better than a conversion, so either may serve.
            let earlier =
                before.and_then(|before| before.fields.iter().find(|(own, _)| own == name)).map(|(_, value)| value);
            self.pending.push_back(part.inner(expr.clone().member(name), value, earlier));
        }
    }

    fn spy(&mut self, part: &Part<'v>, count: usize, calls: &'v [Vec<Value>]) {
        let (spy, scene) = (&part.expr, self.writer.scene);
        let probe = match scene.framework() {
            Framework::Vitest | Framework::Jest => spy.clone().member("mock").member("calls").member("length"),
            Framework::Mocha => spy.clone().member("callCount"),
            Framework::Pytest => spy.clone().member("call_count"),
        };
        let part = &Part { cost: if part.role == Role::Aside { WEAK } else { STEP }, depth: 1, ..part.clone() };
        self.add(
            part,
            spy.clone(),
            Check::CalledTimes(Expr::Int(count as i64)),
            probe,
            Expected::Equal(Value::Int(count as i64)),
            STEP,
        );
        let earlier = if let Some(Value::Spy { count, .. }) = part.before { *count } else { 0 };
        for (call, args) in calls.iter().enumerate().skip(earlier.min(count.saturating_sub(1))).take(2) {
            let literals: Option<Vec<_>> = args.iter().map(|arg| self.writer.literal(arg)).collect();
            let is_short = |literals: &Vec<Expr>| {
                // A date reads differently in each zone, and is compared in parts.
                !literals.is_empty()
                    && literals.iter().all(|arg| in_local_time(arg).is_none())
                    && literals.iter().map(|arg| scene.plain.expr(arg).len()).sum::<usize>() < SHORT
            };
            match literals.filter(is_short) {
                Some(literals) if matches!(scene.framework(), Framework::Vitest | Framework::Jest) => {
                    let check = Check::CalledWith(literals.into_iter().map(Into::into).collect());
                    self.add(part, spy.clone(), check, spy.clone(), Expected::CalledWith(args.clone()), 0);
                }
                _ => self.pending.extend(
                    args.iter()
                        .enumerate()
                        .map(|(at, arg)| part.inner(spied_argument(scene, spy, call, at), arg, None)),
                ),
            }
        }
    }
}
