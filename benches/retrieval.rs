//! How often a hidden test's own pattern is among those retrieved for its subject, beside popularity alone.
//!
//! Usage: `cargo bench --workspace --bench retrieval -- FOLDER…`. It only reads the folders.

use std::cmp::Reverse;

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use precedent_corpus::mine::{self, Depth, Description, Example, Suite};
use precedent_corpus::source::Sources;
use precedent_corpus::workspace::{Role, Workspace};
use precedent_index::{Catalog, Embedder, EncodedSuite, MinedFile, Snapshot, Target, Yields, is_fillable};

const RETRIEVED: usize = 5;

/// Counts of hidden tests.
#[derive(Default)]
struct Score {
    tests: u32,
    /// Their pattern also occurs in another file. No ranking can find the rest.
    findable: u32,
    retrieved: u32,
    popular: u32,
}

fn main() -> Result<()> {
    precedent_index::locate_model();
    let folders =
        std::env::args().skip(1).filter(|argument| argument != "--bench").map(Utf8PathBuf::from).collect_vec();
    ensure!(!folders.is_empty(), "name the folders of the packages to measure, as absolute paths");
    println!("Embedder: {}\n", Embedder::choose(&())?.name());
    println!("| Package | Hidden tests | Findable | Retrieval | Popularity |\n|---|--:|--:|--:|--:|");
    let mut total = Score::default();
    for folder in folders {
        let score = measure(&folder).with_context(|| format!("cannot measure {folder}"))?;
        score.print(folder.file_name().unwrap_or("/"));
        total.tests += score.tests;
        total.findable += score.findable;
        total.retrieved += score.retrieved;
        total.popular += score.popular;
    }
    total.print("All");
    Ok(())
}

impl Score {
    fn print(&self, name: &str) {
        let share = |hits| format!("{:.1}%", 100.0 * f64::from(hits) / f64::from(self.findable.max(1)));
        println!(
            "| {name} | {} | {} | {} | {} |",
            self.tests,
            self.findable,
            share(self.retrieved),
            share(self.popular)
        );
    }
}

fn measure(folder: &Utf8Path) -> Result<Score> {
    let workspace = Workspace::discover(&folder.canonicalize_utf8()?)?;
    let sources = Sources::new(&workspace);
    let tests = workspace.files.iter().filter(|file| file.role == Role::Test).map(|file| file.path.as_path());
    let suites = mine::suites(&sources, &tests.collect_vec(), Depth::Deep, &|| {}).into_iter().flatten().collect_vec();
    let mut score = Score::default();
    for hidden in &suites {
        let catalog = catalog_of(suites.iter().filter(|suite| suite.path != hidden.path))?;
        score_file(&mut score, hidden, &catalog, &sources)?;
    }
    Ok(score)
}

fn catalog_of<'a>(suites: impl Iterator<Item = &'a Suite>) -> Result<Catalog> {
    let mut snapshot = Snapshot::default();
    for suite in suites {
        let outcome = Ok(snapshot.add_suite(EncodedSuite::of(suite.clone())?));
        let mined = MinedFile { package: suite.package.clone(), depth: Depth::Deep, inputs: vec![], outcome };
        snapshot.manifest.files.insert(suite.path.clone(), mined);
    }
    Ok(Catalog::of(&mut snapshot, Embedder::choose(&())?, true, &())?)
}

fn score_file(score: &mut Score, hidden: &Suite, catalog: &Catalog, sources: &Sources) -> Result<()> {
    let workspace = sources.workspace;
    let known =
        catalog.entries().iter().filter(|it| it.language == hidden.language && it.is_fillable && !it.is_starter);
    let by_popularity = known.sorted_by_key(|entry| Reverse(entry.examples)).map(|entry| &entry.id).collect_vec();
    // The rows of a table are one test.
    let examples = hidden.examples.iter().unique_by(|example| (example.line, &example.pattern));
    for example in examples.filter(|example| is_fillable(&example.skeleton)) {
        let Some((subject, code)) = example.subject.as_ref().zip(describe_subject(example, sources)) else { continue };
        let Some(package) = workspace.package_of(&subject.file) else { continue };
        score.tests += 1;
        let Some(popularity) = by_popularity.iter().position(|&id| *id == example.pattern) else { continue };
        let owns = |path: &Utf8Path| workspace.package_of(path).is_some_and(|owner| owner.dir == package.dir);
        let target = Target { package, file: &subject.file, owns: &owns };
        let found = catalog.retrieve(&target, &[code], RETRIEVED, &Yields::default(), &())?;
        score.findable += 1;
        score.retrieved += u32::from(found[0].iter().any(|found| found.entry.id == example.pattern));
        score.popular += u32::from(popularity < RETRIEVED);
    }
    Ok(())
}

/// From the source alone, as for untested code. The test tells only which method of a class it is about.
fn describe_subject(example: &Example, sources: &Sources) -> Option<Description> {
    let subject = example.subject.as_ref()?;
    let Some(class) = sources.class(subject) else {
        let module = sources.module(&subject.file).ok()?;
        return module.functions.iter().find(|it| it.name == subject.name).map(|it| Description::of(it, None));
    };
    let members = class.methods.iter().chain(&class.constructor);
    members.map(|member| Description::of(member, Some(&class))).find(|code| code.words == example.description.words)
}
