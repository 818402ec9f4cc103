//! Replaces, with pytest's `monkeypatch`, what a module calls: to keep it from doing harm, or to make it fail.

use itertools::Itertools;
use precedent_corpus::Language;
use precedent_corpus::case::{Arg, Expr, Item, Provider, Step, Symbol};
use precedent_corpus::source::{Definition, Type};
use precedent_corpus::syntax::{Syntax, children, field, line_of, walk};
use precedent_corpus::text::is_among;

use super::asked::namespace;
use super::types::Want;
use super::vary::open_parameters;
use super::{Proposer, plausible, slots};
use crate::generate::draft::{Builder, Draft, is_reserved};
use crate::generate::names::{fixture, named};
use crate::instrument::SiteId;
use crate::sandbox::Effect;

/// The modules that start programs or reach other machines.
const OUTWARD: &str = "subprocess socket urllib requests httpx http smtplib ftplib webbrowser";
/// The modules and calls that tell which machine this is.
const OF_THE_MACHINE: &str = "platform sysconfig getpass os.confstr os.uname os.cpu_count os.getlogin shutil.which";
/// Patching these would upset pytest itself.
const VITAL: &str = "sys re builtins logging typing";

/// A `try` with a handler.
pub struct Catch {
    pub line: u32,
    /// The dotted names of what its body calls, and of the errors that it catches.
    calls: Vec<String>,
    errors: Vec<String>,
}

pub fn catches(syntax: &Syntax) -> Vec<Catch> {
    let mut found = Vec::new();
    walk(syntax.root(), |node| {
        let handlers = children(node).into_iter().filter(|child| child.kind() == "except_clause");
        let mut errors = Vec::new();
        for caught in handlers.filter_map(|handler| handler.named_child(0)).filter(|caught| caught.kind() != "block") {
            let caught = if caught.kind() == "as_pattern" { caught.named_child(0).unwrap_or(caught) } else { caught };
            let classes = if caught.kind() == "tuple" { children(caught) } else { vec![caught] };
            errors.extend(classes.into_iter().map(|class| syntax.text_of(class).to_owned()));
        }
        if let Some(body) = field(node, "body").filter(|_| !errors.is_empty()) {
            let mut calls = Vec::new();
            walk(body, |inner| {
                calls.extend(field(inner, "function").map(|callee| syntax.text_of(callee).to_owned()));
                true
            });
            found.push(Catch { line: line_of(node), calls, errors });
        }
        syntax.language == Language::Python
    });
    found
}

impl Proposer<'_> {
    /// Forms of a draft that may do without an effect.
    pub fn contain(&mut self, draft: &Draft, effect: &Effect) -> Vec<Draft> {
        match effect {
            _ if !self.scene.is_python() => Vec::new(),
            Effect::Change(_) => self.redirected(draft),
            Effect::Spawn(_) | Effect::Network(_) => {
                let mut child = draft.child();
                for target in self.targets(OUTWARD) {
                    patch(&mut child, &target, "return_value", namespace(Vec::new()));
                }
                vec![child]
            }
            Effect::Signal => Vec::new(),
        }
    }

    /// With the temporary folder for each folder that the action takes, in turn.
    fn redirected(&mut self, draft: &Draft) -> Vec<Draft> {
        let is_folder = |want: &Want| plausible::path_kind(&want.name) == Some(true);
        let is_in_action = |slot: &slots::Slot| slot.step + 1 == draft.steps.len();
        let given = slots::inputs(&draft.steps)
            .into_iter()
            .filter(|slot| is_in_action(slot) && is_folder(&self.types.want(&draft.steps, slot)));
        let mut found = given.map(|slot| slot.with(draft, fixture("tmp_path"))).collect_vec();
        for slot in
            slots::find(&draft.steps, &|expr, _| matches!(expr, Expr::Call(..))).into_iter().filter(is_in_action)
        {
            let Expr::Call(callee, args) = slot.get(&draft.steps) else { continue };
            let params =
                self.types.signature(callee, &draft.steps).map(|signature| signature.params).unwrap_or_default();
            for (keyword, _) in open_parameters(&params, args).into_iter().filter(|(_, want)| is_folder(want)) {
                let args = args.iter().cloned().chain([Arg { keyword, value: fixture("tmp_path") }]).collect();
                found.push(slot.with(draft, Expr::Call(callee.clone(), args)));
            }
        }
        found
    }

    /// For each handler in the functions that hold `sites`, drafts in which a call in its `try` raises what it catches.
    pub(super) fn with_errors(&mut self, parent: &Draft, sites: &[SiteId]) -> Vec<Draft> {
        let (scene, mut found) = (self.scene, Vec::new());
        let is_entered = |catch: &&Catch| {
            scene.function_at(catch.line).is_some_and(|(_, function)| scene.any_within(sites, &function.lines))
        };
        for catch in scene.catches.iter().filter(is_entered) {
            let targets = catch.calls.iter().filter_map(|call| self.target(call)).collect_vec();
            for class in catch.errors.iter().filter_map(|error| self.error_class(error)).collect_vec() {
                let Some(target) = self.rng.choice(&targets) else { continue };
                let mut child = parent.child();
                patch(&mut child, target, "side_effect", class.call([Expr::text("boom")]));
                found.push(child);
            }
        }
        found
    }

    /// Makes the machine answer otherwise.
    pub(super) fn vary_machine(&mut self, draft: &mut Draft) -> Option<()> {
        let target = self.rng.choice(self.targets(OF_THE_MACHINE))?;
        let want = Want { name: target.rsplit('.').next()?.into(), ty: Type::Text, ..Want::default() };
        let answer = if self.chance(15) { Expr::Null } else { Expr::Text(self.text(&want)) };
        patch(draft, &target, "return_value", answer);
        Some(())
    }

    /// The module's calls into these modules, or of these functions.
    fn targets(&self, origins: &str) -> Vec<String> {
        let is_wanted = |call: &&String| {
            let root = call.split('.').next().unwrap_or_default();
            let import = self.scene.module.imports.iter().find(|import| import.name == root);
            let origin = import.and_then(|import| import.module.specifier.split('.').next());
            origin.is_some_and(|origin| is_among(origins, origin) || is_among(origins, call))
        };
        let calls = self.scene.module.callables().flat_map(|(_, function)| &function.calls).filter(is_wanted);
        calls.filter(|call| !call.ends_with("Error")).filter_map(|call| self.target(call)).unique().collect()
    }

    /// The dotted name under which a call is looked up, unless it is a method or the module's private business.
    fn target(&self, call: &str) -> Option<String> {
        let module = &self.scene.module;
        let root = call.split('.').next()?;
        let is_name = call.split('.').all(crate::generate::names::is_identifier) && !call.starts_with("os.path.");
        let own = || format!("{}.{call}", self.scene.sources.dotted_name(&module.path));
        match module.imports.iter().find(|import| import.name == root) {
            _ if !is_name || root.starts_with('_') || is_among(VITAL, root) => None,
            Some(import) if import.item == Item::Whole && import.module.specifier.starts_with(root) => {
                Some(call.into())
            }
            Some(_) => Some(own()),
            None => module.functions.iter().any(|function| function.name == call).then(own),
        }
    }

    fn error_class(&self, dotted: &str) -> Option<Expr> {
        let (module, mut names) = (&self.scene.module, dotted.split('.'));
        let name = names.next().filter(|name| crate::generate::names::is_identifier(name))?;
        let root = match (
            module.imports.iter().find(|import| import.name == name),
            module.classes.iter().find(|class| class.name == name),
        ) {
            (Some(import), _) => {
                let from =
                    import.module.file.as_ref().map_or(import.module.clone(), |file| self.scene.module_ref(file));
                Symbol {
                    name: name.into(),
                    provider: Provider::Import { module: from, item: import.item.clone(), types_only: false },
                }
                .into()
            }
            (_, Some(class)) => self.scene.symbol(&Definition {
                file: module.path.clone(),
                name: name.into(),
                export: class.export.clone(),
            })?,
            _ => Expr::global(name),
        };
        Some(names.fold(root, Expr::member))
    }
}

/// Opens the draft with a mock in place of `target`, and in place of any earlier one.
fn patch(draft: &mut Draft, target: &str, keyword: &str, value: Expr) {
    let is_earlier = |step: &Step| matches!(step, Step::Do(Expr::Call(_, args)) if args.first().is_some_and(|arg| arg.value == Expr::text(target)));
    if let Some(at) = draft.steps.iter().position(is_earlier) {
        let double = draft.steps.remove(at).variables().first().map(|name| name.to_string());
        draft.steps.retain(|step| double.is_none() || step.bound_name() != double.as_deref());
    }
    let mut builder = Builder::before(draft, 0);
    let name = heck::ToSnakeCase::to_snake_case(target.rsplit('.').next().unwrap_or(target));
    let name = if is_reserved(&name) { format!("fake_{name}") } else { name };
    let mock = Expr::Call(Box::new(named("unittest.mock", "Mock")), vec![Arg { keyword: Some(keyword.into()), value }]);
    let double = builder.bind(&name, mock);
    builder.steps.push(Step::Do(fixture("monkeypatch").member("setattr").call([Expr::text(target), double])));
    builder.guess(if keyword == "side_effect" { 6 } else { 1 });
    builder.insert(draft);
    draft.leave_pattern();
}
