//! What a JavaScript file does around each test: it makes a temporary folder, and undoes the tests' fakes.

use itertools::Itertools;
use precedent_corpus::case::{Expr, Item, Step};

use super::Test;
use crate::generate::draft::code;
use crate::generate::draft::link::requires;
use crate::generate::names::{external, named};
use crate::generate::propose::{process_variable, temporary_folder};
use crate::generate::scene::Scene;

/// A method that changes the world, and the one that puts it back.
const UNDOING: [(&str, &str); 4] = [
    ("useFakeTimers", "useRealTimers"),
    ("stubEnv", "unstubAllEnvs"),
    ("stubGlobal", "unstubAllGlobals"),
    ("spyOn", "restoreAllMocks"),
];
const SAVED_VARIABLES: &str = "originalEnv";

#[derive(Default)]
pub struct Hooks {
    /// At the top of the file.
    pub shared: Vec<Step>,
    pub before: Vec<Step>,
    pub after: Vec<Step>,
}

impl Hooks {
    pub fn of(scene: &Scene, tests: &[Test]) -> Self {
        let has = |holds: &dyn Fn(&Expr) -> bool| tests.iter().flat_map(Test::exprs).any(|expr| expr.any(&holds));
        let calls = |library: &str, method: &str| {
            has(
                &|expr| matches!(expr, Expr::Member(object, own) if own == method && matches!(&**object, Expr::Symbol(symbol) if symbol.name == library)),
            )
        };
        let mut hooks = Self::default();
        let own = ["vi", "jest"]
            .into_iter()
            .cartesian_product(UNDOING)
            .filter(|(library, (method, _))| calls(library, method));
        hooks.after.extend(own.map(|(library, (_, undo))| Step::Do(Expr::global(library).member(undo).call([]))));
        if ["useFakeTimers", "stub", "replace"].iter().any(|method| calls("sinon", method)) {
            let sinon = external("sinon", "sinon", if requires(scene) { Item::Whole } else { Item::Default });
            hooks.after.push(Step::Do(sinon.member("restore").call([])));
        }
        let sets_variable = |step: &Step| matches!(step, Step::Assign { target: target @ Expr::Member(_, name), .. } if *target == process_variable(name));
        if tests.iter().flat_map(Test::steps).any(sets_variable) {
            hooks.shared.push(Step::bind(SAVED_VARIABLES, code("{ ...process.env }", [])));
            let (target, value) =
                (Expr::global("process").member("env"), code("{ ...§ }", [Expr::var(SAVED_VARIABLES)]));
            hooks.after.push(Step::Assign { target, value });
        }
        let folder = temporary_folder(scene);
        if has(&|expr| *expr == folder) {
            hooks
                .shared
                .push(Step::Do(code(if scene.is_typescript() { "let §: string" } else { "let §" }, [folder.clone()])));
            let prefix = named("node:path", "join").call([named("node:os", "tmpdir").call([]), Expr::text("test-")]);
            hooks
                .before
                .push(Step::Assign { target: folder.clone(), value: named("node:fs", "mkdtempSync").call([prefix]) });
            let recursively =
                Expr::Map(vec![(Expr::text("recursive"), Expr::Bool(true)), (Expr::text("force"), Expr::Bool(true))]);
            hooks.after.push(Step::Do(named("node:fs", "rmSync").call([folder, recursively])));
        }
        hooks
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.shared.iter().chain(&self.before).chain(&self.after)
    }
}
