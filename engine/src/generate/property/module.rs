//! Takes one module through the stages: signatures, candidates, refutation, mutants and the gate.

use std::collections::BTreeSet;

use camino::Utf8Path;
use itertools::Itertools;

use super::claim::Property;
use super::judge::{INPUTS, Judge, Mark, Verdict};
use super::signature::Signature;
use super::team::Generators;
use super::{PropertyFile, PropertyReport, PropertySummary, invariants, laws, library, models, stated};
use crate::generate::desk::{Desk, lab};
use crate::generate::gate::gate;
use crate::generate::polish::Polisher;
use crate::generate::propose::Types;
use crate::generate::scene::Scene;
use crate::instrument::{Instrumented, SiteId, SiteKind, instrument};
use crate::report::{Finding, Skipped};
use crate::runner::Surroundings;
use crate::{Progress, Result};

/// A property that held, with how many inputs it met and the mutants that it caught.
struct Kept {
    property: Property,
    inputs: usize,
    caught: Vec<SiteId>,
}

/// With `statements`, those alone are tried. The report has at most one file, which is not yet written.
pub fn properties_of(
    desk: &Desk,
    test_file: &Utf8Path,
    statements: &[String],
    progress: &dyn Progress,
) -> Result<PropertyReport> {
    let (scene, instrumented) = (&desk.scene(test_file), instrument(&desk.syntax));
    let shadow = desk.shadow(&instrumented.text)?;
    let (mut judge, mut report) = (Judge { scene, lab: lab(scene, &shadow)? }, PropertyReport::default());
    let skip = |subject: &str, reason: &str| Skipped {
        source_file: desk.path().into(),
        subject: Some(subject.into()),
        reason: reason.into(),
        is_failure: false,
    };
    let (docs, mut signatures) = (precedent_corpus::mine::doc_examples(desk.sources, desk.path()).ok(), Vec::new());
    let mut generators = Generators::of(scene);
    let is_named = |name: &str| statements.is_empty() || statements.iter().any(|text| text.contains(name));
    for function in desk.module.functions.iter().filter(|it| it.export.is_some() && is_named(&it.name)) {
        match Signature::find(desk, &mut judge, &mut generators, function, docs.as_ref())? {
            Ok(signature) => signatures.push(signature),
            Err(reason) => report.skipped.push(skip(&function.name, &reason)),
        }
    }
    let mut candidates: Vec<_> =
        statements.iter().map(|text| stated::read(scene, &signatures, &report.skipped, text)).try_collect()?;
    if statements.is_empty() {
        candidates.extend(
            signatures.iter().flat_map(|it| [laws::laws(scene, it), invariants::invariants(scene, it)].concat()),
        );
        candidates.extend(desk.module.classes.iter().flat_map(|class| models::models(scene, class)));
    }
    let classes = desk.module.classes.iter().filter(|class| class.export.is_some()).map(|class| &class.name);
    let subjects = signatures.iter().map(|it| &it.function.name).chain(classes).collect_vec();

    let mut kept: Vec<Kept> = Vec::new();
    for property in candidates {
        if judge.lab.is_late() {
            progress.warn(&format!("{}: the time budget cut the search short, so another run may differ", desk.path()));
            break;
        }
        let verdict = judge.verdict(&property)?;
        if verdict.holds() {
            kept.extend(worth(&mut judge, &instrumented, &kept, property, &verdict, !statements.is_empty())?);
        } else if !statements.is_empty() || (property.is_law && verdict.is_near_miss()) {
            report.has_failed |= !statements.is_empty();
            report.findings.push(finding(&mut judge, &property, &verdict)?);
        }
    }
    drop(judge);
    let test_code = gated(scene, &mut kept, progress)?;
    let bare = subjects
        .iter()
        .filter(|subject| statements.is_empty() && kept.iter().all(|it| it.property.subject != ***subject));
    report.skipped.extend(bare.map(|subject| skip(subject, "no property of it both holds and catches a fault")));
    let caught: BTreeSet<_> = kept.iter().flat_map(|it| &it.caught).collect();
    let (mutants, _) =
        crate::measure::mutants(&(0..).zip(&instrumented.sites).collect_vec(), |id| caught.contains(&id));
    let summary = |Kept { property, inputs, .. }: &Kept| PropertySummary {
        subject: property.subject.clone(),
        title: property.title.clone(),
        inputs: *inputs,
    };
    report.tests.extend(test_code.map(|test_code| PropertyFile {
        source_file: desk.path().into(),
        test_file: test_file.into(),
        test_code,
        properties: kept.iter().map(summary).collect(),
        mutants,
        written: false,
    }));
    Ok(report)
}

/// A property must catch a fault by its own assertion. Unless it is a law, that must be one which no earlier one did.
fn worth(
    judge: &mut Judge,
    module: &Instrumented,
    kept: &[Kept],
    property: Property,
    verdict: &Verdict,
    is_stated: bool,
) -> Result<Option<Kept>> {
    let is_open = |id: &SiteId| {
        matches!(module.sites[*id as usize].kind, SiteKind::Mutant { .. })
            && (property.is_law || kept.iter().all(|it| !it.caught.contains(id)))
    };
    let caught =
        judge.catches(&property, &verdict.inputs, &verdict.sites.iter().copied().filter(is_open).collect_vec())?;
    let is_worth = is_stated || caught.iter().any(|(_, by_assertion)| *by_assertion);
    Ok(is_worth.then(|| Kept {
        property,
        inputs: verdict.inputs.len(),
        caught: caught.into_iter().map(|(id, _)| id).collect(),
    }))
}

fn finding(judge: &mut Judge, property: &Property, verdict: &Verdict) -> Result<Finding> {
    let (mark, verb) =
        if verdict.count(Mark::Refuted) > 0 { (Mark::Refuted, "is false") } else { (Mark::Failed, "throws") };
    Ok(Finding {
        source_file: judge.scene.module.path.clone(),
        subject: property.subject.clone(),
        call: judge.counterexample(property, verdict, mark)?,
        error: format!("\"{}\" {verb} for {} of {} inputs", property.title, verdict.count(mark), verdict.marks.len()),
    })
}

/// Two rounds of the gate: on many inputs from the library itself with another seed, and then as it will be written.
fn gated(scene: &Scene, kept: &mut Vec<Kept>, progress: &dyn Progress) -> Result<Option<String>> {
    let (types, shadow, seed) = (&Types::new(scene), scene.runner.shadow(&[])?, scene.settings.seed);
    let (mut polisher, mut text) = (Polisher::start(scene, types, progress)?, None);
    for (seed, runs) in [(seed.wrapping_add(1), Some(INPUTS)), (seed, None)] {
        let mut tests = kept.iter().map(|it| library::test(scene, &it.property, seed, runs)).collect_vec();
        text = gate(scene, types, &shadow, &Surroundings::default(), &mut polisher, &mut tests)?;
        kept.retain(|Kept { property, .. }| {
            tests.iter().any(|test| test.title == property.title && test.choice.group.name == property.subject)
        });
    }
    Ok(text)
}
