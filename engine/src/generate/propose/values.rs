//! Makes a value for a place: one already in the draft, one of the team's, or one built from the type.

use itertools::Itertools;
use precedent_corpus::case::{Expr, Float, Recipe, SeqKind, Step, ValueKind};
use precedent_corpus::source::Type;

use super::pools::pick_early;
use super::types::{Want, type_name};
use super::{Proposer, RESULTS, plausible, slots};
use crate::generate::draft::{Builder, code, value_of};

/// Below this, objects have only what they must and collections are empty.
pub const SHALLOW: usize = 3;
/// Below this, a recursive type gives up.
const BOTTOM: usize = 7;

impl Proposer<'_> {
    pub(super) fn value(&mut self, builder: &mut Builder, want: &Want, depth: usize) -> Expr {
        if !want.is_declared {
            builder.guess(0);
        }
        if depth > BOTTOM {
            builder.guess(2);
            return self.nothing();
        }
        let found = self
            .used_before(builder, want, depth)
            .or_else(|| if depth == 0 && self.chance(35) { self.traced(builder, want, depth) } else { None })
            .or_else(|| self.of_the_team(builder, want, depth));
        found.unwrap_or_else(|| self.built(builder, want, depth))
    }

    pub(super) fn nothing(&self) -> Expr {
        if self.scene.is_python() { Expr::Null } else { Expr::Undefined }
    }

    /// An argument of an earlier step: to remove what was added, one must name it again.
    fn used_before(&mut self, builder: &Builder, want: &Want, depth: usize) -> Option<Expr> {
        if depth > 1 || builder.all_steps().next().is_none() {
            return None;
        }
        if let Some(namesake) = (self.is_aligned || self.chance(60)).then(|| self.namesake(builder, want)).flatten() {
            return Some(namesake);
        }
        if !self.chance(30) {
            return None;
        }
        let mut used = Vec::new();
        for step in builder.all_steps() {
            match step {
                Step::Bind { value: Expr::Call(_, args), .. } => used.extend(args.iter().map(|arg| arg.value.clone())),
                Step::Bind { name, value, .. } if value.kind() != ValueKind::Recipe => used.push(Expr::var(name)),
                _ => {}
            }
        }
        used.retain(|expr| {
            let value = if let Expr::Var(name) = expr { value_of(builder.all_steps(), name) } else { Some(expr) };
            value.is_some_and(|value| value.kind() != ValueKind::Recipe && self.types.fits(value, &want.ty))
        });
        self.rng.choice(used)
    }

    /// The text or the number that an earlier parameter or field of the same name was given.
    fn namesake(&mut self, builder: &Builder, want: &Want) -> Option<Expr> {
        let steps = builder.all_steps().cloned().collect_vec();
        let scalars = slots::find(&steps, &|expr, is_input| is_input && matches!(expr, Expr::Text(_) | Expr::Int(_)));
        let named = scalars.iter().filter(|slot| self.types.want(&steps, slot).name == want.name);
        let fitting =
            named.map(|slot| slot.get(&steps)).filter(|value| !want.is_declared || self.types.fits(value, &want.ty));
        self.rng.choice(fitting.collect_vec()).cloned()
    }

    fn of_the_team(&mut self, builder: &mut Builder, want: &Want, depth: usize) -> Option<Expr> {
        if !self.chance(if self.is_calm {
            85
        } else if depth == 0 {
            50
        } else {
            30
        }) {
            return None;
        }
        let names = match &want.ty {
            Type::Union(options) => options.iter().filter_map(type_name).collect_vec(),
            ty => type_name(ty).into_iter().collect(),
        };
        for _ in 0..6 {
            let typed = self.rng.choice(&names).map_or(&[][..], |name| self.pools.typed(name));
            let by_type = !typed.is_empty() && self.rng.u32(..5) > 0;
            let recipe = *pick_early(if by_type { typed } else { self.pools.named(&want.name) }, &mut self.rng)?;
            let is_known = by_type && !recipe.value.is_literal();
            if is_known || self.recipe_fits(recipe, want) {
                // The team may have passed it to see it refused.
                builder.guess(0);
                return Some(builder.adopt(recipe));
            }
        }
        None
    }

    pub(super) fn recipe_fits(&self, recipe: &Recipe, want: &Want) -> bool {
        let value = match &recipe.value {
            Expr::Var(name) => value_of(&recipe.steps, name).unwrap_or(&recipe.value),
            value => value,
        };
        let is_odd =
            matches!(value, Expr::Null | Expr::Undefined) || matches!(value, Expr::Text(text) if text.is_empty());
        !(self.is_calm && is_odd) && self.types.fits(value, &want.ty)
    }

    pub(super) fn built(&mut self, builder: &mut Builder, want: &Want, depth: usize) -> Expr {
        let (absent, present): (Vec<_>, Vec<_>) =
            self.types.options(&want.ty).into_iter().partition(|ty| matches!(ty, Type::Null | Type::Undefined));
        let is_absent = present.is_empty() || (!absent.is_empty() && (depth > SHALLOW || self.dares(15)));
        let ty = self.rng.choice(if is_absent { absent } else { present }).unwrap_or_default();
        self.of_type(builder, want, &ty, depth)
    }

    fn of_type(&mut self, builder: &mut Builder, want: &Want, ty: &Type, depth: usize) -> Expr {
        match ty {
            Type::Null => Expr::Null,
            Type::Undefined => self.nothing(),
            Type::Bool => Expr::Bool(self.rng.bool()),
            Type::Int | Type::Number if want.name.to_lowercase().contains("status") && self.chance(70) => {
                Expr::Int(self.rng.choice(plausible::STATUSES).unwrap_or_default())
            }
            Type::Int => self.number(false),
            Type::Number => self.number(true),
            Type::BigInt => Expr::BigInt(self.rng.u32(..20).to_string()),
            Type::Text => self.scratch_path(builder, want, true).unwrap_or_else(|| Expr::Text(self.text(want))),
            Type::Bytes => Expr::Bytes(self.text(want).into_bytes()),
            Type::Literal(literal) => literal.clone(),
            Type::List(item) => Expr::list(self.items(builder, &want.item(item), depth)),
            Type::Set(item) => {
                Expr::Seq(SeqKind::Set, self.items(builder, &want.item(item), depth).into_iter().unique().collect())
            }
            Type::Tuple(types) => Expr::Seq(
                SeqKind::Tuple,
                types.iter().map(|ty| self.value(builder, &want.item(ty), depth + 1)).collect(),
            ),
            Type::Dict(..) if matches!(want.usage, Type::Record(_)) && self.chance(85) => {
                builder.guess(0);
                self.of_type(builder, &want.part(&want.name, &want.usage), &want.usage, depth)
            }
            Type::Dict(key, value) => Expr::Map(self.entries(builder, want, key, value, depth)),
            Type::Map(key, value) => {
                let entries = self.entries(builder, want, key, value, depth);
                let pairs = entries.into_iter().map(|(key, value)| Expr::list(vec![key, value])).collect_vec();
                Expr::global("Map").construct((!pairs.is_empty()).then(|| Expr::list(pairs)))
            }
            Type::Record(fields) => self.record(builder, want, fields, depth),
            Type::Shape(fields) => self.shape(builder, want, fields, depth),
            Type::Function { params, returns } => self.callback(builder, want, params, returns, depth),
            Type::Promise(_) if self.scene.is_python() => self.unknown(builder, want, depth),
            Type::Promise(value) => Expr::global("Promise").member("resolve").call([self.value(
                builder,
                &want.part("value", value),
                depth + 1,
            )]),
            Type::Instance(class) => {
                let real =
                    if self.scene.is_python() && self.dares(12) { None } else { self.instance(builder, class, depth) };
                real.or_else(|| self.impostor(builder, want, class)).unwrap_or_else(|| self.stand_in(builder))
            }
            Type::Enum { definition, members } => match (self.scene.symbol(definition), self.rng.choice(members)) {
                (Some(symbol), Some(member)) => symbol.member(member),
                _ => self.unknown(builder, want, depth),
            },
            Type::External(name) => self.external(builder, want, name, depth),
            Type::Unknown | Type::Named { .. } | Type::Union(_) | Type::Intersection(_) => {
                self.unknown(builder, want, depth)
            }
        }
    }

    fn unknown(&mut self, builder: &mut Builder, want: &Want, depth: usize) -> Expr {
        builder.guess(0);
        let guess = |ty: Type| Want { name: want.name.clone(), ty, ..Want::default() };
        if want.usage != Type::Unknown && self.chance(75) {
            return self.built(builder, &guess(want.usage.clone()), depth);
        }
        if depth < SHALLOW {
            if let Some(made) = self.chance(70).then(|| self.produced(builder, &want.name)).flatten() {
                return made;
            }
            if let Some(class) = self.class_called(&want.name).filter(|_| self.chance(75))
                && let Some(instance) = self.instance(builder, &class, depth)
            {
                return instance;
            }
            if plausible::is_moment(&want.name) && !self.dares(25) {
                return self.external(builder, want, if self.scene.is_python() { "datetime" } else { "Date" }, depth);
            }
            if let Some(ty) = plausible::type_of(&want.name).filter(|_| !self.dares(25)) {
                return self.built(builder, &guess(ty), depth);
            }
        }
        let roll = self.rng.u32(..if self.is_calm || depth > SHALLOW { 50 } else { 100 });
        builder.guess(u32::from(roll >= 50 && !self.scene.is_typescript()));
        let ty = match roll {
            0..25 => Type::Int,
            25..50 => Type::Text,
            50..62 => Type::List(Box::default()),
            62..78 => Type::Dict(Box::new(Type::Text), Box::default()),
            78..83 => Type::Bool,
            83..87 => Type::Null,
            87..89 => Type::Undefined,
            89..92 => Type::Function { params: Vec::new(), returns: Box::default() },
            92..94 if !self.scene.is_python() => {
                Type::External(self.rng.choice(["Date", "Map", "Error"]).unwrap_or_default().into())
            }
            94..97 => return self.rng.choice(self.oddities()).unwrap_or(Expr::Null),
            _ => return self.anything_made(builder).unwrap_or_else(|| self.number(false)),
        };
        self.of_type(builder, &guess(ty.clone()), &ty, depth)
    }

    /// The result of the subject that returns the type after which a parameter is named.
    fn produced(&mut self, builder: &mut Builder, name: &str) -> Option<Expr> {
        let wanted = heck::ToUpperCamelCase::to_upper_camel_case(name);
        let subject = self.subjects.iter().find(|subject| type_name(&subject.function.returns) == Some(&wanted))?;
        let is_its = |recipe: &&Recipe| {
            recipe.steps.iter().any(|step| step.exprs()[0].root().last_name() == Some(&subject.function.name))
        };
        Some(builder.adopt(self.rng.choice(self.pools.made(RESULTS).iter().filter(is_its).collect_vec())?))
    }

    /// The things that code which inspects its argument tells apart.
    pub(super) fn oddities(&self) -> Vec<Expr> {
        let oddities: &[&str] = if self.scene.is_python() {
            &[
                "str",
                "len",
                "(1, 2)",
                "{1, 2}",
                "1.5",
                "b\"a\"",
                "\"{}\".format",
                "lambda: None",
                "(n for n in [1])",
                "object()",
            ]
        } else {
            &[
                "NaN",
                "Object.freeze({ a: 1 })",
                "Object.freeze({ a: {} })",
                "Object.create(null)",
                "Object.create({})",
                "new Set([1])",
                "Symbol('a')",
            ]
        };
        oddities.iter().map(|text| code(text, [])).chain(self.types.sentinels.iter().cloned()).collect()
    }

    fn anything_made(&mut self, builder: &mut Builder) -> Option<Expr> {
        let classes = self.pools.made_classes().collect_vec();
        let class = if self.rng.bool() { RESULTS } else { self.rng.choice(classes)? };
        Some(builder.adopt(self.rng.choice(self.pools.made(class))?))
    }

    pub(super) fn count(&mut self, depth: usize) -> usize {
        if depth > SHALLOW || self.dares(12) { 0 } else { self.rng.usize(1..=3 - depth.min(2)) }
    }

    fn items(&mut self, builder: &mut Builder, item: &Want, depth: usize) -> Vec<Expr> {
        let is_guess = item.ty == Type::Unknown
            || (depth > 0 && !item.is_declared && matches!(item.ty, Type::List(_) | Type::Union(_)));
        if is_guess && !self.dares(40) {
            builder.guess(0);
            let start = self.rng.i64(1..4);
            let (count, as_text) = (self.rng.usize(2..=4), self.rng.u32(..3) == 0);
            let nth = |n: i64| if as_text { Expr::Text(char::from(b'a' + n as u8 - 1).into()) } else { Expr::Int(n) };
            return (start..).take(count).map(nth).collect();
        }
        (0..self.count(depth)).map(|_| self.value(builder, item, depth + 1)).collect()
    }

    fn entries(
        &mut self,
        builder: &mut Builder,
        want: &Want,
        key: &Type,
        value: &Type,
        depth: usize,
    ) -> Vec<(Expr, Expr)> {
        let entries = (0..self.count(depth)).map(|_| self.entry(builder, want, key, value, depth)).collect_vec();
        entries.into_iter().unique_by(|(key, _)| key.clone()).collect()
    }

    pub(super) fn entry(
        &mut self,
        builder: &mut Builder,
        want: &Want,
        key: &Type,
        value: &Type,
        depth: usize,
    ) -> (Expr, Expr) {
        let key = match key {
            Type::Unknown | Type::Text => Expr::Text(self.text(&want.part("key", &Type::Text))),
            key => self.value(builder, &want.part("key", key), depth + 1),
        };
        let name = if let Expr::Text(name) = &key { name } else { "value" };
        let value = self.value(builder, &want.part(name, value), depth + 1);
        (key, value)
    }

    /// A constant of the code in focus or, less often, of the whole module.
    pub(super) fn constant(&mut self, kind: ValueKind) -> Option<Expr> {
        let near = self.focus.iter().filter(|constant| constant.kind() == kind).collect_vec();
        if !near.is_empty() && self.rng.u32(..5) > 0 {
            return self.rng.choice(near).cloned();
        }
        self.rng.choice(self.pools.constants.iter().filter(|constant| constant.kind() == kind).collect_vec()).cloned()
    }

    pub(super) fn number(&mut self, allows_fraction: bool) -> Expr {
        match self.rng.u32(if self.is_calm { 55..100 } else { 0..100 }) {
            0..30 => match self.constant(ValueKind::Number) {
                Some(Expr::Int(constant)) => Expr::Int(constant.saturating_add(self.rng.i64(-1..=1))),
                Some(constant @ Expr::Float(_)) if allows_fraction => constant,
                _ => Expr::Int(1),
            },
            30..40 => Expr::Int(0),
            40..48 => Expr::Int(-self.rng.i64(1..4)),
            48..55 if allows_fraction => Expr::Float(Float(f64::from(self.rng.u8(..4)) + 0.5)),
            _ => Expr::Int(self.rng.choice(plausible::NUMBERS).unwrap_or_default()),
        }
    }

    pub(super) fn text(&mut self, want: &Want) -> String {
        let found = match self.rng.u32(if self.is_calm { 60..100 } else { 0..100 }) {
            0..40 => self
                .constant(ValueKind::Text)
                .and_then(|text| if let Expr::Text(text) = text { Some(text) } else { None }),
            40..54 => self.known_text(),
            54..60 => Some(String::new()),
            _ => None,
        };
        found.unwrap_or_else(|| {
            self.rng.choice(plausible::texts(&want.name)).map(|text| text.to_string()).unwrap_or_default()
        })
    }

    pub(super) fn known_text(&mut self) -> Option<String> {
        let at = self.rng.choice(0..self.pools.texts.len())?;
        Some(self.pools.texts[at].clone())
    }

    /// A value that a type check should refuse.
    pub(super) fn misfit(&mut self) -> Expr {
        let own = if self.scene.is_python() { code("object()", []) } else { Expr::Undefined };
        let misfits =
            [Expr::Null, Expr::Int(42), Expr::text("invalid"), Expr::list(Vec::new()), Expr::Map(Vec::new()), own];
        self.rng.choice(misfits).unwrap_or(Expr::Null)
    }
}
