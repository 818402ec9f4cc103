//! Spells a recorded call as a test would make it.

use precedent_corpus::case::{Arg, Expr, Step};
use precedent_corpus::source::{Definition, Function, FunctionKind, Module};

use super::Carver;
use crate::generate::names::is_identifier;
use crate::record::{Argument, Call, Kind};
use crate::runner::Value;

const CONSTRUCTORS: [&str; 2] = ["constructor", "__init__"];

impl<'a> Carver<'a> {
    /// The step that makes the record's call, and the line at which its function now begins.
    pub(super) fn action(&mut self) -> Option<(Step, Option<u32>)> {
        let call = &self.record.call;
        let module = self.scene.sources.module(&call.file).ok()?;
        let step = match self.call(call)? {
            Step::Do(value) => {
                let name = call.class.as_ref().filter(|_| matches!(value, Expr::New(..)));
                Step::bind(self.builder.free_name(&name.map_or("result".into(), |name| self.scene.spell(name))), value)
            }
            step => step,
        };
        Some((step, declaration(&module, call).map(|function| *function.lines.start())))
    }

    /// A `Step::Do`, or an assignment for a setter. `None` for what a test cannot reach.
    pub(super) fn call(&mut self, call: &'a Call) -> Option<Step> {
        let later = std::mem::replace(&mut self.moment, call.started);
        let step = self.spell_call(call);
        self.moment = later;
        step
    }

    fn spell_call(&mut self, call: &'a Call) -> Option<Step> {
        let (scene, name) = (self.scene, call.name.as_deref()?);
        let module = scene.sources.module(&call.file).ok()?;
        let function = declaration(&module, call);
        let symbol = |name: &str, export: &Option<_>| {
            scene.symbol(&Definition { file: module.path.clone(), name: name.into(), export: export.clone() })
        };
        let class = || module.classes.iter().find(|class| Some(&class.name) == call.class.as_ref());
        let callee = match (&call.on, function) {
            (_, Some(function)) if call.class.is_some() && !function.is_public && !CONSTRUCTORS.contains(&name) => {
                return None;
            }
            (Some(Value::Reference(object)), _) => {
                let is_function = self.record.objects.get(*object)?.kind == Kind::Function;
                let receiver = self.receiver(*object)?;
                match name {
                    _ if is_function || name == "__call__" => receiver,
                    _ if name.starts_with('_') || !is_identifier(name) => return None,
                    _ => receiver.member(name),
                }
            }
            (Some(_), _) | (None, None) => return None,
            (None, Some(_)) if CONSTRUCTORS.contains(&name) => {
                let class = class().and_then(|class| symbol(&class.name, &class.export))?;
                return Some(Step::Do(Expr::New(Box::new(class), self.arguments(&call.args)?)));
            }
            (None, Some(_)) if call.class.is_some() => {
                class().and_then(|it| symbol(&it.name, &it.export))?.member(name)
            }
            (None, Some(function)) => match function.name.split_once('.') {
                Some((object, method)) => {
                    let object = module.variables.iter().find(|variable| variable.name == object)?;
                    symbol(&object.name, &object.export)?.member(method)
                }
                None => symbol(&function.name, &function.export)?,
            },
        };
        let mut args = self.arguments(&call.args)?;
        Some(match function.map(|function| (function.kind, function.is_async && !function.is_generator)) {
            Some((FunctionKind::Getter | FunctionKind::Setter, _)) => match args.pop() {
                Some(arg) => Step::Assign { target: callee, value: arg.value },
                None => Step::Do(callee),
            },
            Some((_, true)) => Step::Do(scene.awaited(Expr::Call(Box::new(callee), args))),
            // The sources do not list closures.
            None if std::ptr::eq(call, &self.record.call) && self.record.events.iter().any(|event| event.is_async) => {
                Step::Do(scene.awaited(Expr::Call(Box::new(callee), args)))
            }
            _ => Step::Do(Expr::Call(Box::new(callee), args)),
        })
    }

    pub(super) fn arguments(&mut self, given: &'a [Argument]) -> Option<Vec<Arg>> {
        let count = given.iter().rposition(|arg| arg.value != Value::Undefined).map_or(0, |last| last + 1);
        let spell = |arg: &'a Argument| {
            let name = arg.name.as_deref().filter(|name| !name.is_empty());
            let keyword = name.filter(|_| arg.is_keyword).map(String::from);
            keyword.iter().all(|keyword| is_identifier(keyword)).then_some(())?;
            Some(Arg { keyword, value: self.value(&arg.value, name.unwrap_or("value"))? })
        };
        given[..count].iter().map(spell).collect()
    }
}

/// By its name, since lines move. An export may go by another name than its function.
fn declaration<'m>(module: &'m Module, call: &Call) -> Option<&'m Function> {
    let name = call.name.as_deref()?;
    let is_named = |function: &&Function| function.name.rsplit('.').next() == Some(name);
    match &call.class {
        Some(class) => {
            let class = module.classes.iter().find(|own| own.name == *class)?;
            if CONSTRUCTORS.contains(&name) { class.constructor.as_ref() } else { class.methods.iter().find(is_named) }
        }
        None if call.on.is_some() => None,
        None => {
            let begins =
                |function: &&Function| ["default", "exports"].contains(&name) && *function.lines.start() == call.line;
            module.functions.iter().find(is_named).or_else(|| module.functions.iter().find(begins))
        }
    }
}
