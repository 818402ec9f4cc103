//! Makes objects: records, instances of the workspace's classes, and those of the standard library.

use heck::ToUpperCamelCase;
use itertools::Itertools;
use precedent_corpus::case::{Arg, Expr, Step};
use precedent_corpus::source::{Class, Definition, Field, Type};

use super::Proposer;
use super::pools::pick_early;
use super::types::Want;
use super::values::SHALLOW;
use crate::generate::draft::{Builder, code};
use crate::generate::names::{named, whole};

impl Proposer<'_> {
    pub(super) fn record(&mut self, builder: &mut Builder, want: &Want, fields: &[Field], depth: usize) -> Expr {
        let optional = fields.iter().filter(|field| field.optional).count().max(1) as u32;
        let odds = if depth >= SHALLOW { 0 } else { (200 / optional).min(50) };
        let mut entries = Vec::new();
        for field in fields {
            // What an untyped body reads, it may read in one branch only.
            let is_given = if field.optional { self.chance(odds) } else { want.is_declared || !self.dares(15) };
            if is_given {
                entries.push((
                    Expr::text(&field.name),
                    self.value(builder, &want.part(&field.name, &field.ty), depth + 1),
                ));
            }
        }
        Expr::Map(entries)
    }

    /// A real object with these members where one is known, or else one made up of them.
    pub(super) fn shape(&mut self, builder: &mut Builder, want: &Want, fields: &[Field], depth: usize) -> Expr {
        if !self.scene.is_python() && !want.is_declared && fields.iter().any(|field| field.name == "then") {
            return self.promise(builder, Expr::Map(Vec::new()));
        }
        let has_methods = fields.iter().any(|field| matches!(field.ty, Type::Function { .. }));
        if (has_methods || self.scene.is_python())
            && self.chance(85)
            && let Some(real) = self.having(builder, fields, depth)
        {
            return real;
        }
        match self.record(builder, want, fields, depth) {
            Expr::Map(entries) if self.scene.is_python() => {
                builder.guess(1);
                let keyword =
                    |(key, value)| Arg { keyword: if let Expr::Text(key) = key { Some(key) } else { None }, value };
                super::asked::namespace(entries.into_iter().map(keyword).collect())
            }
            record => record,
        }
    }

    pub(super) fn promise(&mut self, builder: &mut Builder, value: Expr) -> Expr {
        builder.guess(0);
        let (method, value) = match self.dares(12) {
            true => ("reject", Expr::global("Error").construct([Expr::text("boom")])),
            false => ("resolve", value),
        };
        Expr::global("Promise").member(method).call([value])
    }

    fn having(&mut self, builder: &mut Builder, fields: &[Field], depth: usize) -> Option<Expr> {
        let required = fields.iter().filter(|field| !field.optional).map(|field| field.name.as_str()).collect_vec();
        let declares = |class: &Class, name: &str| {
            class.methods.iter().any(|method| method.name == name)
                || class.properties.iter().any(|property| property.name == name)
        };
        let has_all = |name: &&str| {
            let class = self.types.classes.get(*name).map(|(_, class)| class);
            let has = |member: &&str| {
                class.is_some_and(|class| declares(class, member)) || self.pools.was_seen_with(name, member)
            };
            !required.is_empty() && required.iter().all(has)
        };
        let made = self.pools.made_classes().filter(has_all).collect_vec();
        if !made.is_empty() && self.rng.u32(..5) > 0 {
            let class = self.rng.choice(made)?;
            return Some(builder.adopt(self.rng.choice(self.pools.made(class))?));
        }
        let known = self.types.classes.keys().map(String::as_str).filter(has_all).collect_vec();
        let (definition, _) = &self.types.classes[self.rng.choice(known)?];
        self.instance(builder, definition, depth)
    }

    /// The class that a parameter seems to be named after.
    pub(super) fn class_called(&self, name: &str) -> Option<Definition> {
        Some(self.types.classes.get(&name.to_upper_camel_case())?.0.clone())
    }

    pub(super) fn instance(&mut self, builder: &mut Builder, class: &Definition, depth: usize) -> Option<Expr> {
        let steps = builder.all_steps().cloned().collect_vec();
        let is_one = |variable: &Expr| matches!(self.types.of_expr(variable, &steps), Type::Instance(own) if self.types.is_a(&own.name, &class.name));
        let at_hand = steps.iter().filter_map(Step::bound_name).map(Expr::var).filter(is_one).collect_vec();
        if !at_hand.is_empty() && self.chance(60) {
            return self.rng.choice(at_hand);
        }
        let seen = |this: &mut Self, builder: &mut Builder| {
            let (made, typed) = (this.pools.made(&class.name), this.pools.typed(&class.name));
            let is_made = typed.is_empty() || (!made.is_empty() && this.rng.bool());
            let recipe = if is_made { pick_early(made, &mut this.rng)? } else { pick_early(typed, &mut this.rng)? };
            (!recipe.value.is_literal()).then(|| builder.adopt(recipe))
        };
        let early = if self.chance(55) { seen(self, builder) } else { None };
        early.or_else(|| self.constructed(builder, class, depth)).or_else(|| seen(self, builder))
    }

    /// By its constructor or a subclass's, or as the module's own exported instance.
    fn constructed(&mut self, builder: &mut Builder, wanted: &Definition, depth: usize) -> Option<Expr> {
        let types = self.types;
        let can_build = |definition: &Definition, class: &Class| {
            !class.is_abstract
                && definition.export.is_some()
                && class.constructor.as_ref().is_none_or(|made| made.is_public)
        };
        let own = self
            .scene
            .sources
            .class(wanted)
            .filter(|class| can_build(wanted, class))
            .map(|class| (wanted.clone(), class));
        let heirs = types
            .classes
            .values()
            .filter(|(heir, class)| types.is_a(&heir.name, &wanted.name) && can_build(heir, class));
        let own = own.filter(|_| !self.dares(15));
        let Some((definition, class)) = own.or_else(|| self.rng.choice(heirs.collect_vec()).cloned()) else {
            return self.exported_instance(wanted);
        };
        let params = class.constructor.as_ref().map_or(&[][..], |constructor| &constructor.params);
        Some(Expr::New(Box::new(self.scene.symbol(&definition)?), self.arguments(builder, params, depth + 1)))
    }

    fn exported_instance(&self, class: &Definition) -> Option<Expr> {
        let module = &self.scene.module;
        let is_one = |ty: &Type| matches!(self.types.expand(ty), Type::Instance(own) if own.name == class.name);
        let variable = module.variables.iter().find(|variable| variable.export.is_some() && is_one(&variable.ty))?;
        self.scene.symbol(&Definition {
            file: module.path.clone(),
            name: variable.name.clone(),
            export: variable.export.clone(),
        })
    }

    /// A mock that passes for an instance, with the members that the code is seen to use. For a place of which
    /// nothing is known, its members bear any operator.
    pub(super) fn impostor(&mut self, builder: &mut Builder, want: &Want, class: &Definition) -> Option<Expr> {
        let spec =
            Arg { keyword: Some("spec".into()), value: self.scene.symbol(class).filter(|_| self.scene.is_python())? };
        builder.guess(2);
        let members = self.used_members(builder, want).into_iter().filter(|member| member.keyword != spec.keyword);
        let args = std::iter::once(spec.clone()).chain(members).collect();
        let maker = if want.name.is_empty() { "MagicMock" } else { "Mock" };
        Some(Expr::Call(Box::new(named("unittest.mock", maker)), args))
    }

    /// A keyword argument for each member that the code is seen to use.
    fn used_members(&mut self, builder: &mut Builder, want: &Want) -> Vec<Arg> {
        let guess = Want { is_declared: false, ..want.clone() };
        let member = |field: &Field| Arg {
            keyword: Some(field.name.clone()),
            value: self.value(builder, &guess.part(&field.name, &field.ty), 1),
        };
        super::types::fields(&want.usage).iter().map(member).collect()
    }

    /// For a type that nothing at hand can make.
    pub(super) fn stand_in(&mut self, builder: &mut Builder) -> Expr {
        builder.guess(3);
        if self.scene.is_python() { named("unittest.mock", "Mock").call([]) } else { Expr::Map(Vec::new()) }
    }

    pub(super) fn external(&mut self, builder: &mut Builder, want: &Want, full_name: &str, depth: usize) -> Expr {
        let name = full_name.rsplit('.').next().unwrap_or(full_name);
        let text = Expr::Text(self.text(want));
        let (month, day) = (self.rng.i64(1..12), self.rng.choice([1, 15, 28]).unwrap_or(1));
        let date = [self.rng.i64(2023..2026), month, day].map(Expr::Int);
        let built = match (self.scene.is_python(), name) {
            (false, "Date") => Expr::global(name).construct(date),
            (false, "RegExp") => Expr::verbatim("/a+/"),
            (false, "Error" | "TypeError" | "RangeError") => Expr::global(name).construct([Expr::text("boom")]),
            (false, "Map" | "Set" | "WeakMap" | "WeakSet" | "AbortController" | "Headers") => {
                Expr::global(name).construct([])
            }
            (false, "AbortSignal") => Expr::global("AbortController").construct([]).member("signal"),
            (false, "URL") => Expr::global(name).construct([Expr::text("https://example.com/docs?page=2")]),
            (false, "URLSearchParams") => Expr::global(name).construct([Expr::text("page=2")]),
            (false, "Buffer") => Expr::global(name).member("from").call([text]),
            (false, "Uint8Array") => Expr::Bytes((0..self.rng.u8(1..4)).map(|at| day as u8 + at).collect()),
            (false, "ReactNode" | "ReactChild" | "PropertyKey") => text,
            (false, "Function") | (true, "Callable") => self.callback(builder, want, &[], &Type::Unknown, depth),
            (true, "Path" | "PathLike" | "PurePath") => {
                self.scratch_path(builder, want, false).unwrap_or_else(|| named("pathlib", "Path").call([text]))
            }
            (true, "datetime" | "date") => whole("datetime").member(name).call(date),
            (true, "timedelta") => whole("datetime").member(name).call([Expr::Int(day)]),
            (true, "Decimal") => named("decimal", name).call([Expr::Text(format!("{day}.50"))]),
            (true, "Fraction") => named("fractions", name).call([Expr::Int(day), Expr::Int(4)]),
            (true, "UUID") => named("uuid", name).call([Expr::text("12345678-1234-5678-1234-567812345678")]),
            (true, "Namespace") if full_name == "argparse.Namespace" => {
                Expr::Call(Box::new(whole("argparse").member(name)), self.used_members(builder, want))
            }
            (true, "SimpleNamespace") => super::asked::namespace(self.used_members(builder, want)),
            (true, "Pattern") => whole("re").member("compile").call([Expr::text("a+")]),
            (true, "IO" | "TextIO" | "StringIO") => whole("io").member("StringIO").call([text]),
            (true, "BinaryIO" | "BytesIO") => whole("io").member("BytesIO").call([Expr::Bytes(b"hello".into())]),
            (true, "Exception" | "BaseException") => Expr::global("ValueError").call([Expr::text("boom")]),
            (true, "type" | "Type") => {
                Expr::global(self.rng.choice(["int", "str", "list", "dict"]).unwrap_or_default())
            }
            (true, "FunctionType" | "LambdaType") => code("lambda: None", []),
            (true, "BuiltinMethodType" | "BuiltinFunctionType") => Expr::text("{}").member("format"),
            (true, "GeneratorType") => Expr::verbatim("(n for n in [1])"),
            (true, "slice") => code("slice(§, §)", [self.number(false), self.number(false)]),
            _ => Expr::Undefined,
        };
        if built != Expr::Undefined {
            return built;
        }
        let seen = self.rng.choice(self.pools.made(name)).or_else(|| self.rng.choice(self.pools.typed(name)).copied());
        let seen = seen.map(|recipe| builder.adopt(recipe));
        seen.unwrap_or_else(|| match (self.stand_in(builder), full_name.rsplit_once('.')) {
            // It then passes for an instance.
            (Expr::Call(mock, _), Some((module, _))) if !["typing", "collections.abc"].contains(&module) => {
                Expr::Call(mock, vec![Arg { keyword: Some("spec".into()), value: named(module, name) }])
            }
            (stand_in, _) => stand_in,
        })
    }
}
