//! Lays out files for the code under test, in a temporary folder of the test's own.

use camino::Utf8Path;
use precedent_corpus::case::{Expr, Step};

use super::control::{calls_any, is_test_data};
use super::types::Want;
use super::{Proposer, plausible, slots};
use crate::generate::draft::{Builder, Draft, code};
use crate::generate::names::{fixture, named};
use crate::generate::scene::Scene;

const MAX_DATA_PATHS: usize = 60;
const FILE_CALLS: &str = "open exists isdir isfile is_dir is_file listdir scandir walk glob iterdir read_text write_text \
    makedirs mkdir read_bytes write_bytes copyfile copytree copymode rmtree stat readFile readFileSync writeFile \
    writeFileSync appendFile appendFileSync existsSync readdir readdirSync statSync mkdirSync access createReadStream";

/// pytest's own fixture. A JavaScript file makes its like in a hook.
pub fn temporary_folder(scene: &Scene) -> Expr {
    fixture(if scene.is_python() { "tmp_path" } else { "tmpDir" })
}

pub fn inside(scene: &Scene, folder: Expr, name: String) -> Expr {
    let parts = [folder, Expr::Text(name)];
    if scene.is_python() { code("§ / §", parts) } else { named("node:path", "join").call(parts) }
}

/// The folder that a step makes.
fn made_folder(step: &Step) -> Option<&Expr> {
    let Step::Do(Expr::Call(callee, args)) = step else { return None };
    match &**callee {
        Expr::Member(folder, method) if method == "mkdir" => Some(folder),
        callee if *callee == named("node:fs", "mkdirSync") => Some(&args.first()?.value),
        _ => None,
    }
}

fn uses_folder(scene: &Scene, expr: &Expr) -> bool {
    let folder = temporary_folder(scene);
    expr.any(&|expr| *expr == folder)
}

/// The names of the files in the temporary folder, and the text of each file that the draft names.
pub fn file_looks(scene: &Scene, draft: &Draft) -> Vec<Expr> {
    if !draft.steps.iter().flat_map(Step::exprs).any(|expr| uses_folder(scene, expr)) {
        return Vec::new();
    }
    let folder = temporary_folder(scene);
    let is_path = |name: &&str| {
        draft.result() != Some(name) && draft.value_of(name).is_some_and(|value| uses_folder(scene, value))
    };
    let paths = draft.variables().filter(is_path).map(Expr::var);
    if scene.is_python() {
        let names = Expr::global("sorted").call([code("path.name for path in §.rglob(\"*\")", [folder.clone()])]);
        let all = code("[path.read_text() for path in sorted(§.rglob(\"*\")) if path.is_file()]", [folder]);
        return paths.map(|path| path.member("read_text").call([])).chain([names, all]).collect();
    }
    let read = |path| named("node:fs", "readFileSync").call([path, Expr::text("utf8")]);
    paths.map(read).chain([named("node:fs", "readdirSync").call([folder]).member("sort").call([])]).collect()
}

impl Proposer<'_> {
    /// A file or a folder in the temporary folder, for a parameter that is named like a path.
    pub(super) fn scratch_path(&mut self, builder: &mut Builder, want: &Want, as_text: bool) -> Option<Expr> {
        let is_folder = plausible::path_kind(&want.name).or((!as_text).then_some(false))?;
        if !calls_any(self.scene, FILE_CALLS) || !self.chance(60) {
            return None;
        }
        let mut path = temporary_folder(self.scene);
        if !is_folder || self.chance(60) {
            let name = self.file_name(is_folder);
            path = builder.bind(&self.scene.spell(&want.name), inside(self.scene, path, name));
            if !self.dares(15) {
                self.lay_out(builder, path.clone(), is_folder);
            }
        }
        Some(if as_text && self.scene.is_python() { Expr::global("str").call([path]) } else { path })
    }

    /// Adds a file or a folder to a folder that the draft made.
    pub(super) fn add_file(&mut self, draft: &mut Draft) -> Option<()> {
        let made = draft.steps.iter().enumerate().filter_map(|(at, step)| Some((at + 1, made_folder(step)?.clone())));
        let has_root = draft.steps.iter().flat_map(Step::exprs).any(|expr| uses_folder(self.scene, expr));
        let (at, folder) =
            self.rng.choice(made.chain(has_root.then(|| (0, temporary_folder(self.scene)))).collect::<Vec<_>>())?;
        let mut builder = Builder::before(draft, at);
        let is_folder = self.chance(40);
        let path = inside(self.scene, folder, self.file_name(is_folder));
        self.lay_out(&mut builder, path, is_folder);
        builder.insert(draft);
        Some(())
    }

    /// Where the draft names one of the tests' data files or folders, the draft with each that lies like it beside it.
    pub fn with_other_data(&mut self, draft: &Draft) -> Vec<Draft> {
        let workspace = self.scene.sources.workspace;
        let package = workspace.package_of(&self.scene.module.path).map_or(Utf8Path::new(""), |package| &package.dir);
        let root = workspace.root.join(package);
        let is_path = |expr: &Expr, is_input| {
            is_input
                && expr.as_text().is_some_and(|text| {
                    text.contains('/') && is_test_data(self.scene, &package.join(text)) && root.join(text).exists()
                })
        };
        let mut found = Vec::new();
        for slot in slots::find(&draft.steps, &is_path) {
            let path = Utf8Path::new(slot.get(&draft.steps).as_text().unwrap_or_default());
            let Some(top) = path.ancestors().take_while(|above| is_test_data(self.scene, &package.join(above))).last()
            else {
                continue;
            };
            let (is_folder, depth) = (root.join(path).is_dir(), path.components().count() - top.components().count());
            if !self.is_novel(draft, (top, is_folder, path.extension()), 1) {
                continue;
            }
            let walk =
                ignore::WalkBuilder::new(root.join(top)).max_depth(Some(depth)).sort_by_file_name(Ord::cmp).build();
            let is_alike = |other: &&std::path::Path| {
                other.is_dir() == is_folder && (is_folder || other.extension() == path.as_std_path().extension())
            };
            let others = walk.flatten().filter_map(|entry| {
                Some(Some(entry.path()).filter(is_alike)?.strip_prefix(&root).ok()?.to_str()?.to_owned())
            });
            let others = self.rng.choose_multiple(
                others.filter(|other| !other.contains("__pycache__")).collect::<Vec<_>>(),
                MAX_DATA_PATHS,
            );
            found.extend(others.into_iter().map(|other| slot.with(draft, Expr::Text(other))));
        }
        found
    }

    fn file_name(&mut self, is_folder: bool) -> String {
        let text = self.text(&Want { name: if is_folder { "folder" } else { "file" }.into(), ..Want::default() });
        let name = text.rsplit('/').next().unwrap_or_default();
        match name.strip_prefix('.') {
            Some(extension) if !extension.is_empty() && extension.chars().all(char::is_alphanumeric) => {
                format!("data{name}")
            }
            _ if name.trim_matches('.').is_empty() || name.len() > 40 => "data".into(),
            _ => name.into(),
        }
    }

    fn lay_out(&mut self, builder: &mut Builder, path: Expr, is_folder: bool) {
        let content = Expr::Text(match self.rng.u32(..6) {
            0 => "{\"name\": \"demo\"}".into(),
            1 => "name: demo\n".into(),
            2 => "first\n\nsecond\n".into(),
            _ => self.text(&Want { name: "content".into(), ..Want::default() }),
        });
        builder.steps.push(Step::Do(match (self.scene.is_python(), is_folder) {
            (true, true) => path.member("mkdir").call([]),
            (true, false) => path.member("write_text").call([content]),
            (false, true) => named("node:fs", "mkdirSync").call([path]),
            (false, false) => named("node:fs", "writeFileSync").call([path, content]),
        }));
    }
}
