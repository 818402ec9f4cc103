//! The main job: writes the tests that modules are missing. `module.rs` takes one through the stages.

mod carve;
mod consult;
mod desk;
mod domain;
mod draft;
mod edit;
mod gate;
mod level;
mod living;
mod module;
mod names;
mod observe;
mod placeholders;
mod plan;
mod polish;
pub mod property;
mod propose;
mod render;
mod scene;
mod search;
mod select;
mod summary;
pub mod tdd;

use std::panic::{AssertUnwindSafe, catch_unwind};

use camino::Utf8Path;
use itertools::Itertools;
pub use living::Existing;
use living::OwnFile;
use module::test_module;
pub use plan::aim::Aim;
use plan::{Placement, Plan, Target, borrow, schedule, skip};
use precedent_corpus::source::Sources;
use rayon::prelude::*;
use summary::Outcome;

use crate::knowledge::Knowledge;
use crate::learn::Scope;
use crate::llm::Client;
use crate::report::{GateResult, Tally};
use crate::{Error, Event, GenerateOptions, GenerateReport, Progress, Result, files};

/// Writes the tests that the modules below `options.paths` are missing. The [crate's documentation](crate) has an example.
///
/// It learns first if the store is stale. A module that cannot be tested is reported as skipped, and the others go on.
///
/// # Errors
///
/// `Error::Input` for a bad path or setting, and `Error::Environment` where a runner or the sandbox is missing.
pub fn generate_tests(options: &GenerateOptions, progress: &dyn Progress) -> Result<GenerateReport> {
    let (workspace, scope) = Scope::discover(&options.cwd, &options.paths)?;
    let llm = options.llm.as_ref().map(Client::new).transpose()?;
    let sources = Sources::new(&workspace);
    let Plan { files, lines, mut kits, skipped } = plan::plan(&sources, &scope, options)?;
    let knowledge = Knowledge::open(&sources, progress)?;
    for kit in kits.values_mut() {
        kit.suites = knowledge.suites(kit.package)?;
        let borrowed = borrow::suites(&sources, kit, knowledge.suites_of_packs(kit.package.language)?);
        kit.suites.extend(borrowed);
        kit.packs = knowledge.packs();
        // Each module asks which tests lead to it, and would read all this on one core.
        let imported = kit.suites.iter().flat_map(|suite| &suite.imports).unique().collect_vec();
        imported.into_par_iter().for_each(|file| drop(sources.reachable_from(file)));
    }
    let pattern = options.aim.pattern.as_ref().map(|id| knowledge.pattern(id)).transpose()?;
    if let Some(pattern) = pattern.filter(|it| kits.values().any(|kit| kit.package.language != it.language)) {
        return Err(Error::Input(format!(
            "the pattern {} is of another language than some of these files; name only files of its own",
            pattern.id
        )));
    }
    let mut report = GenerateReport { skipped, embedder: knowledge.embedder(), ..GenerateReport::default() };
    let mut placement = Placement::new(&workspace);
    let mut targets = Vec::new();
    for file in files {
        let kit = &kits[&file.package];
        let (mut own, existing) = (living::own_files(&sources, &file.path, &kit.suites), options.existing);
        own.retain(|own| level::counts(kit.settings.test_type, &file.path, own));
        if existing == Existing::Update && !own.iter().any(OwnFile::has_ours) {
            let reason = "it has no generated tests to update; without `--update` it gets some";
            report.skipped.extend(scope.names(&file.path).then(|| skip(&file.path, reason.into(), false)));
            continue;
        }
        let test_file = match own.first().filter(|_| existing != Existing::Keep) {
            Some(own) => own.path.clone(),
            None => level::place(&mut placement, &file.path, kit),
        };
        let lines = lines.as_ref().map(|lines| &lines[&file.path]);
        targets.push(Target {
            path: file.path.clone(),
            test_file,
            lines,
            pattern,
            own,
            existing,
            must_search: false,
            kit,
        });
    }

    // Only now, so that no two shards choose one name for their files.
    if let Some(shard) = options.shard {
        schedule::keep_part(&sources, shard, &mut targets, &mut report.skipped);
    }

    // Only a search tells what cannot be tested, and why; and a model may answer otherwise each time.
    let is_due = |target: &Target| options.stubs && placeholders::is_due(&sources, target);
    targets.iter_mut().for_each(|target| target.must_search = llm.is_some() || is_due(target));
    let due = targets.iter().filter(|target| is_due(target)).collect_vec();
    let finish = |target: &Target| {
        crate::sandbox::check_interrupt()?;
        let run = catch_unwind(AssertUnwindSafe(|| test_module(&sources, &knowledge, llm.as_ref(), target, progress)));
        let mut outcome = run.unwrap_or_else(|_| {
            Err(Error::Module("Precedent met a fault of its own; please report it with this file".into()))
        })?;
        if !options.dry_run {
            write(&sources, target, &mut outcome)?;
        }
        Ok(outcome)
    };
    let outcomes = schedule::run(&sources, &targets, finish, progress);
    let tried = gather(&mut report, &targets, outcomes)?;
    for target in due {
        match placeholders::make(&sources, target, &mut placement, &report.skipped, options.dry_run, progress) {
            Ok(file) => report.stubs.extend(file),
            Err(Error::Module(reason)) => progress.warn(&format!("{}: {reason}", target.path)),
            Err(error) => return Err(error),
        }
    }
    if !options.dry_run {
        knowledge.record_yield(&tried, &report.patterns_used)?;
    }
    progress.event(&Event::TestsGenerated {
        test_ids: report.tests.iter().map(|test| test.id.clone()).collect(),
        source_files: report.tests.iter().map(|test| test.source_file.clone()).collect(),
        coverage: report.coverage,
    });
    Ok(report)
}

fn write(sources: &Sources, target: &Target, outcome: &mut Outcome) -> Result<()> {
    let put = |path: &Utf8Path, text: &str| {
        let file = sources.workspace.root.join(path);
        match target.own.iter().find(|own| own.path == path) {
            Some(own) => files::replace(&file, &own.text, text),
            None => files::write_new(&file, text),
        }
    };
    for update in &mut outcome.updates {
        put(&update.test_file, &update.test_code)?;
        update.written = true;
    }
    if let Some(test) = &mut outcome.test {
        put(&test.test_file, &test.test_code)?;
        test.written = true;
    }
    if outcome.test.is_some() || outcome.unchanged.is_some() {
        living::settle(sources, target, outcome.test.as_ref().map(|test| &test.test_file));
    }
    Ok(())
}

/// Adds the modules' outcomes up, and gives the patterns that were tried. Trouble with the machine or the input is the
/// run's own error only where no module got tests.
fn gather(report: &mut GenerateReport, targets: &[Target], outcomes: Vec<Result<Outcome>>) -> Result<Vec<String>> {
    crate::sandbox::check_interrupt()?;
    let (mut tried, mut fatal) = (Vec::new(), None);
    for (target, outcome) in targets.iter().zip(outcomes) {
        match outcome {
            Ok(outcome) => {
                report.tests.extend(outcome.test);
                report.unchanged.extend(outcome.unchanged);
                report.regressions.extend(outcome.regressions);
                report.updates.extend(outcome.updates);
                report.findings.extend(outcome.findings);
                report.skipped.extend(outcome.skipped);
                tried.extend(outcome.patterns_tried);
            }
            // In a fresh clone, these may be the very tests that the gate took out of the file that it has.
            Err(error @ Error::Gate(_))
                if target.existing == Existing::Keep && target.own.iter().any(OwnFile::has_ours) =>
            {
                report.skipped.push(skip(&target.path, error.to_string(), false));
            }
            Err(error) => {
                report.skipped.push(skip(&target.path, error.to_string(), true));
                report.gate_failed |= matches!(error, Error::Gate(_));
                fatal = fatal.or((!matches!(error, Error::Module(_) | Error::Gate(_))).then_some(error));
            }
        }
    }
    if let Some(error) = fatal.filter(|_| !report.has_results()) {
        return Err(error);
    }
    let total = |part: fn(&GateResult) -> Tally| {
        let parts = report.gate_results().map(part);
        parts
            .fold(Tally::default(), |sum, part| Tally { hit: sum.hit + part.hit, total: sum.total + part.total })
            .percent()
    };
    let with_no_branches = if report.gate_results().next().is_none() { 0.0 } else { 100.0 };
    (report.coverage, report.mutation_score) =
        (total(|gate| gate.branches).unwrap_or(with_no_branches), total(|gate| gate.mutants));
    report.patterns_used = report.tests.iter().flat_map(|test| test.patterns_used.clone()).sorted().dedup().collect();
    report.skipped.sort_by(|left, right| left.source_file.cmp(&right.source_file));
    Ok(tried.into_iter().sorted().dedup().collect())
}
