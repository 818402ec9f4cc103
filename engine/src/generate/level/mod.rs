//! The types of test. They share one pipeline, and differ in the drafts that they admit and the patterns that rank first.

mod entrance;
mod own;
mod response;

use camino::{Utf8Path, Utf8PathBuf};
pub use entrance::{Entrance, VERBS, entrance};
use itertools::Itertools;
use own::OwnCode;
use precedent_corpus::Language;
use precedent_corpus::case::{Expr, Step};
use precedent_corpus::mine::{Pattern, Suite};
pub use response::{answer, asserted, looks, narrow};

use super::draft::{Draft, Origin};
use super::living::OwnFile;
use super::names::module_name;
use super::plan::{Kit, Placement};
use super::propose::{Types, is_spy};
use super::scene::Scene;
use crate::TestType;

/// Why a module has no end-to-end test.
pub const NO_WAY_IN: &str = "no request or command line was found that reaches it and can be replayed; write one test \
    that drives the application, or run it under `precedent record`";

/// Decides which drafts may become tests of the run's type.
pub struct Level<'a> {
    scene: &'a Scene<'a>,
    own: Option<OwnCode<'a>>,
}

impl<'a> Level<'a> {
    pub fn new(scene: &'a Scene<'a>, types: &Types) -> Self {
        Self { scene, own: (scene.settings.test_type == TestType::Integration).then(|| OwnCode::new(scene, types)) }
    }

    pub fn admit(&self, draft: Draft) -> Option<Draft> {
        match &self.own {
            _ if self.scene.settings.test_type == TestType::E2e => entrance::prepared(self.scene, draft),
            // A recording knows whose each object was.
            Some(own) if draft.origin != Origin::Recording && own.is_replaced_in(&draft) => None,
            _ => Some(draft),
        }
    }
}

/// The type of the tests in a file, by the words of its path.
fn type_of(path: &Utf8Path) -> TestType {
    let words = path.as_str().split(|letter: char| !letter.is_alphanumeric()).collect_vec();
    match words.iter().rev().find(|word| ["integration", "e2e"].contains(word)) {
        Some(&"e2e") => TestType::E2e,
        Some(_) => TestType::Integration,
        None => TestType::Unit,
    }
}

/// Whether one of a module's own files answers for this type. Whatever the team wrote counts for a unit test.
pub fn counts(wanted: TestType, module: &Utf8Path, file: &OwnFile) -> bool {
    let own = type_of(&file.path);
    // The module's path may hold one of the words itself.
    own == wanted || (wanted == TestType::Unit && (file.theirs().is_some() || own == type_of(module)))
}

/// Beside the team's tests of this type if it has any, and under a name that tells the type.
pub fn place(placement: &mut Placement, source: &Utf8Path, kit: &Kit) -> Utf8PathBuf {
    let Kit { package, settings, suites, .. } = kit;
    if settings.test_type == TestType::Unit {
        return placement.place(source, package, settings.framework, suites);
    }
    let is_alike = |suite: &&Suite| suite.tests > 0 && type_of(&suite.path) == settings.test_type;
    let alike = suites.iter().filter(is_alike).cloned().collect_vec();
    let joint = if package.language == Language::Python { '_' } else { '.' };
    let (name, extension) = (module_name(source), source.extension().unwrap_or_default());
    let named = source.with_file_name(format!("{name}{joint}{}.{extension}", settings.test_type.name()));
    placement.place(&named, package, settings.framework, if alike.is_empty() { suites } else { &alike })
}

/// Puts first the patterns from the team's tests of this type, and then those without stubs.
pub fn rank(scene: &Scene, patterns: &mut [Pattern]) {
    let wanted = scene.settings.test_type;
    if wanted != TestType::Unit {
        patterns.sort_by_cached_key(|pattern| {
            let has_stubs = pattern.skeleton.exprs().any(|expr| expr.any(&is_spy));
            (pattern.places.iter().all(|place| type_of(&place.file) != wanted), has_stubs)
        });
    }
}

fn exprs(draft: &Draft) -> impl Iterator<Item = &Expr> {
    draft.steps.iter().flat_map(Step::exprs)
}
