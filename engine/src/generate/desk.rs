//! What a job on one source file needs: its package's settings, runner and tests, and a scene for any test file.

use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use precedent_corpus::case::{Arg, Expr, Item, Provider, Step};
use precedent_corpus::source::{Definition, Function, Module, Sources};
use precedent_corpus::syntax::{Syntax, children};
use tree_sitter::Node;

use super::draft::lab::Lab;
use super::draft::substitute;
use super::gate::TIMEOUT;
use super::living::{Existing, OwnFile, own_files};
use super::plan::{Kit, Placement, Target};
use super::scene::Scene;
use crate::runner::{FileRun, Shadow, Surroundings};
use crate::{Error, Result};

pub struct Desk<'w> {
    pub sources: &'w Sources<'w>,
    pub kit: &'w Kit<'w>,
    pub module: Arc<Module>,
    pub syntax: Syntax,
    pub own: Vec<OwnFile>,
}

impl<'w> Desk<'w> {
    pub fn new(sources: &'w Sources<'w>, kit: &'w Kit<'w>, module: Arc<Module>, syntax: Syntax) -> Self {
        Self { own: own_files(sources, &module.path, &kit.suites), sources, kit, module, syntax }
    }

    pub fn path(&self) -> &Utf8Path {
        &self.module.path
    }

    /// Where a new test file of the module would go.
    pub fn free_test_file(&self) -> Utf8PathBuf {
        let Kit { package, settings, suites, .. } = self.kit;
        Placement::new(self.sources.workspace).place(self.path(), package, settings.framework, suites)
    }

    /// It has no sites.
    pub fn scene(&self, test_file: &Utf8Path) -> Scene<'_> {
        let (kit, path, test_file) = (self.kit, self.path().into(), test_file.to_owned());
        let target = Target {
            path,
            test_file,
            lines: None,
            pattern: None,
            own: Vec::new(),
            existing: Existing::Keep,
            must_search: false,
            kit,
        };
        Scene::new(self.sources, &target, self.module.clone(), &self.syntax, Vec::new())
    }

    /// The name of the module's function that an expression of a test calls, and the arguments.
    pub fn called<'e>(&self, expr: &'e Expr) -> Option<(String, &'e [Arg])> {
        let Expr::Call(callee, args) = expr else { return None };
        let (holder, member) =
            if let Expr::Member(holder, name) = &**callee { (holder, Some(name)) } else { (callee, None) };
        let Expr::Symbol(symbol) = &**holder else { return None };
        let Provider::Import { module, item, .. } = &symbol.provider else { return None };
        let item = member.map_or_else(|| item.clone(), |name| Item::Named(name.clone()));
        let definition = self.sources.definition(module.file.as_ref()?, &item)?;
        (definition.file == self.path()).then_some((definition.name, args))
    }

    /// A copy of the package in which the module holds this text.
    pub fn shadow(&self, source: &str) -> Result<Shadow> {
        self.kit.runner.shadow(&[(self.path(), source)])
    }

    /// Fails if the file does not load, or tries what the sandbox forbids.
    pub fn run(&self, shadow: &Shadow, test_file: &Utf8Path, text: &str) -> Result<FileRun> {
        let run = self.kit.runner.run_file(shadow, test_file, text, &Surroundings::default(), TIMEOUT)?;
        match (run.effects.first(), &run.error) {
            (Some(effect), _) => {
                Err(Error::Module(format!("the tests in {test_file} {effect}, so nothing was written")))
            }
            (_, Some(error)) => {
                Err(Error::Module(format!("{test_file} does not run, so nothing was written: {error}")))
            }
            _ => Ok(run),
        }
    }
}

/// One probe that has loaded the scene's module.
pub fn lab(scene: &Scene, shadow: &Shadow) -> Result<Lab> {
    let deadline = std::time::Instant::now() + scene.settings.budget;
    let mut lab = Lab::start(scene, std::slice::from_ref(shadow), &Surroundings::default(), deadline)?;
    lab.imported().map(|_| lab)
}

/// How a test names one of the module's functions.
pub fn callee(scene: &Scene, function: &Function) -> Option<Expr> {
    let (file, name) = (scene.module.path.clone(), function.name.clone());
    scene.symbol(&Definition { file, name, export: function.export.clone() })
}

/// Reads one expression that the user typed, in the language of `file`.
pub fn with_expression<T>(file: &Utf8Path, text: &str, read: impl FnOnce(&Syntax, Node) -> Option<T>) -> Option<T> {
    let syntax = Syntax::parse_sound(file, format!("({text})")).ok()?;
    let [statement] = children(syntax.root())[..] else { return None };
    read(&syntax, statement.named_child(0).filter(|node| node.kind() == "parenthesized_expression")?.named_child(0)?)
}

/// The steps of a test, with each variable's value standing in its place.
pub fn inlined(steps: &[Step]) -> Vec<Step> {
    const MAX_SIZE: usize = 500;
    let mut steps = steps.to_vec();
    for at in 0..steps.len() {
        if let Step::Bind { name, value, reassigned: false } = steps[at].clone()
            && value.size() < MAX_SIZE
        {
            steps[at + 1..].iter_mut().flat_map(Step::exprs_mut).for_each(|expr| substitute(expr, &name, &value));
        }
    }
    steps
}
