//! Spells recorded values: data as it was, and objects by the calls that made and changed them.

use itertools::Itertools;
use precedent_corpus::case::{Expr, Step};

use super::Carver;
use crate::generate::names::named;
use crate::generate::propose::is_spy;
use crate::record::{Call, Kind, Object};
use crate::runner::{ClassName, MapKind, Value};

/// More of a list than this says nothing new to a reader.
const MAX_ITEMS: usize = 12;

impl<'a> Carver<'a> {
    /// `name` is for the variable that it may need.
    pub(super) fn value(&mut self, value: &'a Value, name: &str) -> Option<Expr> {
        match value {
            Value::Reference(object) => self.object(*object, name, false),
            Value::Seq { kind, len, items } => {
                let name = name.strip_suffix('s').unwrap_or(name);
                let items: Vec<_> =
                    items.iter().take(MAX_ITEMS).map(|item| self.value(item, name)).collect::<Option<_>>()?;
                self.is_loose |= items.len() < *len;
                Some(Expr::Seq(*kind, items))
            }
            Value::Map { kind: MapKind::Literal, len, entries } => {
                // One field that cannot be had does not cost the call.
                let entry = |(key, value): &'a (Value, Value)| {
                    let key = self.value(key, name)?;
                    Some((key.clone(), self.value(value, key.as_text().unwrap_or(name))?))
                };
                let entries = entries.iter().filter_map(entry).collect_vec();
                self.is_loose |= entries.len() < *len;
                Some(Expr::Map(entries.into_iter().filter(|(_, value)| *value != Expr::Undefined).collect()))
            }
            Value::Class(class) => self.class(class),
            _ => self.writer.literal(value),
        }
    }

    /// The object that is under test, which no stub can stand in for.
    pub(super) fn receiver(&mut self, object: usize) -> Option<Expr> {
        let described = self.record.objects.get(object)?;
        let maker = described.makers.last().and_then(|maker| maker.name.as_deref());
        let name = match maker.filter(|_| described.kind != Kind::Own) {
            Some(maker) => crate::generate::propose::product(maker),
            None => described.class.name.clone(),
        };
        self.object(object, &name, true)
    }

    fn object(&mut self, number: usize, name: &str, is_receiver: bool) -> Option<Expr> {
        if let Some(known) = self.built.get(&number) {
            return known.clone();
        }
        let object = self.record.objects.get(number)?;
        self.built.insert(number, None);
        let has_events = self.events_on(number).next().is_some();
        let real =
            if is_receiver || !self.has_effects(number) { self.real(number, object, name, is_receiver) } else { None };
        let made = real.or_else(|| match object.kind {
            Kind::Path => self.lay_out(object, name),
            _ if is_receiver => None,
            Kind::Foreign | Kind::Plain | Kind::Function => self.double(number, name),
            _ => self.double(number, name).filter(|_| has_events),
        });
        self.built.insert(number, made.clone());
        made
    }

    fn real(&mut self, number: usize, object: &'a Object, name: &str, is_receiver: bool) -> Option<Expr> {
        if object.kind == Kind::Class {
            return self.class(&object.class);
        }
        // The outermost call is the likeliest to be one that people make.
        let made = object.makers.iter().rev().find_map(|maker| self.attempt(|this| this.made_by(maker, object)));
        let made = made.or_else(|| self.without_arguments(object))?;
        let uses = object.uses.iter().filter(|call| call.ended < self.moment).collect_vec();
        let is_shared = self.record.events.iter().any(|event| event.on == Some(Value::Reference(number)));
        if object.kind != Kind::Own && !is_receiver && !is_shared {
            return Some(made);
        }
        let name = if name == "value" { &object.class.name } else { name };
        let variable = self.builder.bind(&self.scene.spell(name), made);
        self.built.insert(number, Some(variable.clone()));
        // Any other call may have changed it too.
        self.is_loose |= object.kind == Kind::Own && !uses.is_empty();
        for call in uses {
            let step = self.attempt(|this| this.call(call));
            self.builder.steps.extend(step);
        }
        Some(variable)
    }

    /// Leaves no step behind if it fails.
    fn attempt<T>(&mut self, build: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let before = (self.builder.clone(), self.built.clone());
        let built = build(self);
        if built.is_none() {
            (self.builder, self.built) = before;
        }
        built
    }

    fn made_by(&mut self, maker: &'a Call, object: &Object) -> Option<Expr> {
        if maker.name.is_some() {
            let Step::Do(made) = self.call(maker)? else { return None };
            return Some(maker.item.into_iter().fold(made, |made, at| made.index(Expr::Int(at))));
        }
        let (class, args) = (self.class(&object.class)?, self.arguments(&maker.args)?);
        Some(match class.last_name() {
            Some("Buffer") => Expr::Call(Box::new(class.member("from")), args),
            _ => Expr::New(Box::new(class), args),
        })
    }

    /// An object of a class that has no constructor to be recorded.
    fn without_arguments(&self, object: &Object) -> Option<Expr> {
        let (_, class) = self.writer.types.classes.get(&object.class.name).filter(|_| object.kind == Kind::Own)?;
        class.constructor.is_none().then(|| Some(self.class(&object.class)?.construct([])))?
    }

    pub(super) fn class(&self, class: &ClassName) -> Option<Expr> {
        match (class.module.as_deref(), class.name.as_str(), &class.file) {
            (Some("pathlib"), "PosixPath", _) => Some(named("pathlib", "Path")),
            (Some("re"), "Pattern", _) => Some(crate::generate::names::whole("re").member("compile")),
            // It may have been recorded in `__main__`.
            (Some(_), _, Some(file)) => {
                self.writer.class(&ClassName { module: Some(self.scene.sources.dotted_name(file)), ..class.clone() })
            }
            _ => self.writer.class(class).or_else(|| self.exported(&class.name)),
        }
    }

    /// A JavaScript class from further away than the modules around the one under test.
    fn exported(&self, name: &str) -> Option<Expr> {
        let calls = self.record.objects.iter().flat_map(|object| object.uses.iter().chain(&object.makers));
        let call = calls.chain([&self.record.call]).find(|call| call.class.as_deref() == Some(name))?;
        let module = self.scene.sources.module(&call.file).ok()?;
        let export = module.classes.iter().find(|class| class.name == name)?.export.clone();
        self.scene.symbol(&precedent_corpus::source::Definition { file: call.file.clone(), name: name.into(), export })
    }

    /// A double needs a name if a test is to say how it was called.
    pub(super) fn name_double(&mut self, double: Expr, name: &str) -> Expr {
        let name = self.scene.spell(name);
        if double.any(&is_spy) { self.builder.bind(&name, double) } else { double }
    }
}
