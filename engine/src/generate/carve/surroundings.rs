//! Sets up what a recorded call took from around it: variables, the clock, files, and the effects of its module's imports.

use itertools::Itertools;
use precedent_corpus::case::{Expr, Item, Provider, Step, Symbol};
use precedent_corpus::source::Definition;
use precedent_corpus::workspace::Framework;

use super::doubles::Answer;
use super::{Carver, Imports};
use crate::generate::names::{fixture, module_name};
use crate::generate::propose::{fake_timers_at, inside, is_ambient, mocking_library, set_variable, temporary_folder};
use crate::record::{Event, Kind, Object};
use crate::runner::Value;

impl<'a> Carver<'a> {
    pub(super) fn set_surroundings(&mut self, imports: Imports) -> Option<()> {
        let (scene, record) = (self.scene, self.record);
        let variables =
            record.events.iter().filter_map(|event| Some((event.variable.as_ref()?, event.value.as_ref()?)));
        for (name, value) in variables.unique_by(|(name, _)| *name).filter(|(name, _)| !is_ambient(name)) {
            if let Some(text @ Expr::Text(_)) = self.writer.literal(value) {
                self.builder.steps.push(set_variable(scene, name, Some(text)));
            }
        }
        let time = record.events.iter().find_map(|event| event.clock.as_ref());
        self.builder.steps.extend(time.and_then(|time| fake_timers_at(scene, time)));
        for named in record.names.iter().filter(|_| imports == Imports::Stubbed) {
            let (Some(name), Value::Reference(object)) = (&named.name, &named.value) else { continue };
            if self.has_effects(*object)
                && let Some(name) = self.visit(name)
            {
                if scene.is_python() { self.patch(name, *object)? } else { self.spy_on(name, *object)? }
            }
        }
        Some(())
    }

    /// The object's members that lead outside, each with all that was done with it.
    fn ways_out(&self, object: usize) -> Vec<(Option<&'a str>, Vec<&'a Event>)> {
        let keys = self.events_on(object).filter(|event| self.leads_outside(event, 0)).map(|event| &event.key).unique();
        keys.map(|key| (key.as_deref(), self.events_on(object).filter(|event| event.key == *key).collect())).collect()
    }

    /// Replaces a name where the module looks it up; of a module, only the members that lead outside.
    fn patch(&mut self, name: &str, object: usize) -> Option<()> {
        let target = format!("{}.{name}", self.scene.sources.dotted_name(self.home));
        let mut patches = Vec::new();
        if self.record.objects.get(object)?.kind == Kind::Module {
            for (key, events) in self.ways_out(object) {
                let double = self.member(&events, key?)?;
                let double = self.name_double(double, &format!("{name} {}", key?));
                patches.push((format!("{target}.{}", key?), double));
            }
        } else {
            self.built.insert(object, None);
            let double = self.double(object, name)?;
            self.built.insert(object, Some(double.clone()));
            patches.push((target, double));
        }
        let set =
            |(target, double)| Step::Do(fixture("monkeypatch").member("setattr").call([Expr::Text(target), double]));
        self.builder.steps.extend(patches.into_iter().map(set));
        Some(())
    }

    fn spy_on(&mut self, name: &str, object: usize) -> Option<()> {
        let (library, is_sinon) = (mocking_library(self.scene)?, self.scene.framework() == Framework::Mocha);
        for (key, events) in self.ways_out(object) {
            let (holder, method) = match key {
                Some(key) => (self.holder(name)?, key.into()),
                None => self.exporter(name)?,
            };
            events.iter().all(|event| event.args.is_some()).then_some(())?;
            let (mut answers, is_async) = self.answers(&events, &method);
            // A spy that is given no answer calls the real thing.
            if answers == [Answer::Nothing] && !is_async && !is_sinon {
                answers = vec![Answer::Value(Expr::Undefined)];
            }
            let spy =
                library.clone().member(if is_sinon { "stub" } else { "spyOn" }).call([holder, Expr::text(&method)]);
            let spy = self.answering(spy, answers, is_async);
            self.builder.bind(&self.scene.spell(&format!("{method} spy")), spy);
        }
        Some(())
    }

    /// How a test names an object that the module imports or exports.
    fn holder(&self, name: &str) -> Option<Expr> {
        let module = self.scene.sources.module(self.home).ok()?;
        if let Some(import) = module.imports.iter().find(|import| import.name == name) {
            return Some(self.imported(name, &import.module, import.item.clone()));
        }
        let Some(variable) = module.variables.iter().find(|variable| variable.name == name) else {
            return Some(Expr::global(name));
        };
        self.scene.symbol(&Definition { file: module.path.clone(), name: name.into(), export: variable.export.clone() })
    }

    /// The object on which a function that the module calls by its name can be replaced, and its key there.
    fn exporter(&self, name: &str) -> Option<(Expr, String)> {
        let module = self.scene.sources.module(self.home).ok()?;
        let Some(import) = module.imports.iter().find(|import| import.name == name) else {
            return Some((Expr::global("globalThis"), name.into()));
        };
        // `require` has copied the function before any test can replace it.
        let (Item::Named(key), Some(file), false) = (&import.item, &import.module.file, module.is_commonjs) else {
            return None;
        };
        Some((self.imported(&self.scene.spell(module_name(file)), &import.module, Item::Whole), key.clone()))
    }

    fn imported(&self, name: &str, from: &precedent_corpus::case::ModuleRef, item: Item) -> Expr {
        let module = from.file.as_ref().map_or(from.clone(), |file| self.scene.module_ref(file));
        Symbol { name: name.into(), provider: Provider::Import { module, item, types_only: false } }.into()
    }

    /// A temporary path of the recorded run becomes one of the test's own, with the files that lay there.
    pub(super) fn lay_out(&mut self, object: &Object, name: &str) -> Option<Expr> {
        let (scene, files) = (self.scene, object.files.as_ref()?);
        let own = &files.first()?.path;
        let path = self.builder.bind(&scene.spell(name), inside(scene, temporary_folder(scene), own.clone()));
        for file in files {
            let below = file.path.strip_prefix(own).and_then(|below| below.strip_prefix('/'));
            let place = below.map_or(path.clone(), |below| inside(scene, path.clone(), below.into()));
            match &file.text {
                _ if file.is_folder => self.builder.steps.push(Step::Do(place.member("mkdir").call([]))),
                Some(text) => self.builder.steps.push(Step::Do(place.member("write_text").call([Expr::text(text)]))),
                None => {}
            }
        }
        self.is_loose = true;
        Some(if object.class.name == "str" { Expr::global("str").call([path]) } else { path })
    }
}
