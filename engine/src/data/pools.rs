//! The values that the tests near a schema use. It mines them afresh, so that drawing data leaves no store behind.

use std::cmp::Reverse;

use camino::Utf8Path;
use itertools::Itertools;
use precedent_corpus::mine::{Depth, suites};
use precedent_corpus::source::Sources;
use precedent_corpus::workspace::{Role, Workspace};
use precedent_data::Pools;

use super::declared::json;

const MAX_FILES: usize = 100;
const PROJECT_MARKS: [&str; 4] = [".git", "package.json", "pyproject.toml", "precedent.toml"];

/// Empty outside a project.
pub fn near(file: &Utf8Path) -> Pools {
    let is_project = |folder: &Utf8Path| PROJECT_MARKS.iter().any(|mark| folder.join(mark).exists());
    let file = file.canonicalize_utf8().ok().filter(|file| file.ancestors().any(is_project));
    let found = file.as_deref().and_then(|file| Some((file, Workspace::discover(file.parent()?).ok()?)));
    let Some((file, workspace)) = found else { return Pools::new() };
    let file = file.strip_prefix(&workspace.root).unwrap_or(file);
    let shared = |path: &Utf8Path| path.iter().zip(file).take_while(|(left, right)| left == right).count();
    let tests = workspace.files.iter().filter(|file| matches!(file.role, Role::Test | Role::Support));
    let nearest = tests.map(|file| file.path.as_path()).sorted_by_key(|path| Reverse(shared(path))).take(MAX_FILES);
    let mut pools = Pools::new();
    for suite in suites(&Sources::new(&workspace), &nearest.collect_vec(), Depth::Deep, &|| {}).into_iter().flatten() {
        for (value, names) in suite.samples.iter().filter_map(|it| Some((json(&it.recipe.value)?, &it.names))) {
            names.iter().for_each(|name| pools.entry(name.clone()).or_default().push(value.clone()));
        }
    }
    pools
}
