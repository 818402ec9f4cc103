//! Makes drafts of recorded requests. The application is as real as the sandbox allows, and each request comes after
//! the fewest earlier ones that it needs.

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use precedent_corpus::case::{Expr, Step};
use precedent_corpus::source::Definition;
use precedent_corpus::text::is_among;
use precedent_corpus::workspace::Role;

use super::{Carver, Imports, client};
use crate::generate::draft::lab::{Lab, program};
use crate::generate::draft::{Draft, Origin, Typing};
use crate::generate::level::looks;
use crate::generate::names::{fixture, module_name};
use crate::generate::observe::Writer;
use crate::generate::propose::{Types, inside, slots, temporary_folder};
use crate::generate::scene::Scene;
use crate::record::{self, Argument, REQUESTS, Record, Served, WebFramework};
use crate::runner::{Detail, Observation, Program, Value};
use crate::{Progress, Result, TestType};

/// These are part of the application, and never stubbed.
const INSIDE: &str = "flask werkzeug starlette fastapi django sqlite3";
const APP_NAMES: &str = "app application api server";

/// One way to replay a record.
#[derive(Clone)]
struct Replay<'a> {
    record: &'a Record,
    /// An exported application, where the record has no call that makes it.
    app: Option<&'a Expr>,
    imports: Imports,
    /// The requests that are sent.
    turns: Vec<usize>,
}

/// None but for end-to-end tests. A request that no longer gets its recorded status is left out, with a warning.
pub fn requests(scene: &Scene, types: &Types, lab: &mut Lab, progress: &dyn Progress) -> Result<Vec<Draft>> {
    let root = &scene.sources.workspace.root;
    let recording = (scene.settings.test_type == TestType::E2e).then(|| record::load(root, REQUESTS.into(), progress));
    let Some(recording) = recording.flatten() else { return Ok(Vec::new()) };
    let (private, exported) = ([root.to_string()], exported_apps(scene));
    let writer = Writer { scene, types, private: &private };
    let (mut drafts, mut changed) = (Vec::new(), Vec::new());
    for (record, served) in recording.records.iter().filter_map(|it| Some((it, it.served.as_ref()?))) {
        let Some(request) = served.requests.last() else { continue };
        if scene.is_python() == (served.framework == WebFramework::Express) || lab.is_late() {
            continue;
        }
        if !scene.is_python() {
            scene.runner.require("supertest")?;
        }
        let (last, mut other_status) = (served.requests.len() - 1, None);
        let ways = [(Imports::Real, 0), (Imports::Stubbed, 0), (Imports::Stubbed, last)];
        for (app, (imports, first)) in [None].into_iter().chain(exported.iter().map(Some)).cartesian_product(ways) {
            let replay = Replay { record, app, imports, turns: (first..=last).collect() };
            let Some((draft, seen)) = replay.run(&writer, lab)? else { continue };
            match seen.after.first() {
                Some(&Value::Int(status)) if status == request.status => {
                    if !seen.action_sites.is_empty() {
                        drafts.push(replay.shortest(&writer, lab, &seen)?.unwrap_or(draft));
                    }
                    other_status = None;
                    break;
                }
                Some(&Value::Int(status)) if !seen.action_sites.is_empty() => {
                    other_status = other_status.or(Some(status))
                }
                _ => {}
            }
        }
        let change = |now| format!("{} {} ({}, now {now})", request.method, request.path, request.status);
        changed.extend(other_status.map(change));
    }
    if !changed.is_empty() {
        let changed = changed.iter().unique().take(5).join(", ");
        progress
            .warn(&format!("{}: not replayed, since the status is not the recorded one: {changed}", scene.module.path));
    }
    Ok(drafts)
}

/// The variables that may hold an application, in the package's files with a usual name.
fn exported_apps(scene: &Scene) -> Vec<Expr> {
    let workspace = scene.sources.workspace;
    let package = workspace.file(&scene.module.path).map(|file| file.package);
    let is_usual = |path: &Utf8Path| {
        is_among(APP_NAMES, module_name(path))
            || is_among("main index __init__ wsgi asgi", path.file_stem().unwrap_or_default())
    };
    let files = workspace.files.iter().filter(|file| file.role == Role::Source && Some(file.package) == package);
    let files = files.map(|file| &file.path).filter(|path| **path == scene.module.path || is_usual(path));
    let of_module = |file: &Utf8PathBuf| {
        let module = scene.sources.module(file).ok()?;
        let variable = module.variables.iter().find(|variable| is_among(APP_NAMES, &variable.name))?;
        scene.symbol(&Definition { file: file.clone(), name: variable.name.clone(), export: variable.export.clone() })
    };
    files.filter_map(of_module).collect()
}

impl Replay<'_> {
    /// `None` where it cannot be built, or tries what the sandbox forbids.
    fn run(&self, writer: &Writer, lab: &mut Lab) -> Result<Option<(Draft, Observation)>> {
        let prepared = self.draft(writer).and_then(|draft| {
            let program = program(writer.scene, &draft.steps, &[], &looks(writer.scene, &draft)?)?;
            Some((draft, Program { detail: Detail::Full, ..program }))
        });
        let Some((draft, program)) = prepared else { return Ok(None) };
        Ok(lab.run_alone(&[program])?.pop().filter(|seen| seen.effects.is_empty()).map(|seen| (draft, seen)))
    }

    /// Without the earlier requests that change neither the response nor the way to it.
    fn shortest(mut self, writer: &Writer, lab: &mut Lab, whole: &Observation) -> Result<Option<Draft>> {
        let mut shortest = None;
        for at in (0..self.turns.len() - 1).rev() {
            let mut shorter = self.clone();
            shorter.turns.remove(at);
            let is_same =
                |(_, seen): &(Draft, Observation)| seen.after == whole.after && seen.action_sites == whole.action_sites;
            if let Some((draft, _)) = shorter.run(writer, lab)?.filter(is_same) {
                (self, shortest) = (shorter, Some(draft));
            }
        }
        Ok(shortest)
    }

    fn draft(&self, writer: &Writer) -> Option<Draft> {
        let (scene, mut record) = (writer.scene, self.record.clone());
        record.events.retain(|event| self.turns.contains(&event.turn));
        record.events.sort_by_key(|event| event.turn);
        record.names.retain(|name| !is_inside(scene, name));
        let (served, mut carver) = (record.served.as_ref()?, Carver::new(writer, &record));
        if scene.is_python() {
            carver.builder.steps.push(Step::Do(fixture("monkeypatch").member("chdir").call([temporary_folder(scene)])));
        }
        carver.set_surroundings(self.imports)?;
        let client = carver.client(served, self.app)?;
        let (last, earlier) = self.turns.split_last()?;
        for &turn in earlier {
            carver.builder.steps.push(Step::Do(client::send(writer, served, &client, &served.requests[turn])?));
        }
        carver.builder.bind("response", client::send(writer, served, &client, &served.requests[*last])?);
        let steps = carver.builder.steps;
        Some(Draft { steps, origin: Origin::Recording, typing: Typing::Guessed, ..Draft::default() })
    }
}

impl<'a> Carver<'a> {
    /// What the requests are sent through.
    fn client(&mut self, served: &Served, exported: Option<&Expr>) -> Option<Expr> {
        let Value::Reference(number) = served.app else { return None };
        let app = match exported {
            _ if served.framework == WebFramework::Django => Expr::Null,
            Some(app) => app.clone(),
            None => {
                let Step::Do(made) = self.call(self.record.objects.get(number)?.makers.first()?)? else { return None };
                self.builder.bind("app", made)
            }
        };
        // The recorded run's database is not the test's.
        let is_database = |expr: &Expr, _| {
            expr.as_text()
                .and_then(|text| text.rsplit_once('.'))
                .is_some_and(|(_, end)| is_among("db sqlite sqlite3", end))
        };
        for slot in slots::find(&self.builder.steps, &is_database) {
            *slot.get_mut(&mut self.builder.steps) = match self.scene.is_python() {
                true => Expr::global("str").call([inside(self.scene, temporary_folder(self.scene), "test.db".into())]),
                false => Expr::text(":memory:"),
            };
        }
        Some(client::open(served, app, &mut self.builder))
    }
}

fn is_inside(scene: &Scene, named: &Argument) -> bool {
    let Some((file, name)) = named.name.as_deref().and_then(|name| name.rsplit_once(':')) else { return false };
    let Ok(module) = scene.sources.module(file.into()) else { return true };
    let mut imports = module.imports.iter().filter(|import| import.name == name);
    imports.any(|import| is_among(INSIDE, import.module.specifier.split('.').next().unwrap_or_default()))
}
