//! Shows what was learned. Each call learns first if the store is stale.

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use precedent_corpus::Language;
use precedent_corpus::case::Recipe;
use precedent_corpus::case::print::Printer;
use precedent_corpus::mine::{self, Place};
use precedent_corpus::workspace::Framework;
use precedent_index::Entry;
use serde::Serialize;

use crate::learn::{Learned, Scope, named_packages, prominence, rounded};
use crate::progress::IndexMonitor;
use crate::{Error, PatternSummary, Progress, Result};

/// How many ids an error about an ambiguous prefix names.
const IDS_SHOWN: usize = 5;

/// Keeps the patterns that occur in a package which meets both.
#[derive(Debug, Clone, Default)]
pub struct PatternFilter {
    /// Names or folders. None means all.
    pub packages: Vec<String>,
    pub framework: Option<Framework>,
}

/// Patterns, the best first.
#[derive(Debug, Clone, Serialize)]
pub struct PatternList {
    pub patterns: Vec<PatternDetails>,
    /// How many there were before the limit.
    pub total: usize,
    pub embedder: String,
}

/// A pattern with its values and the places of its examples.
#[derive(Debug, Clone, Serialize)]
pub struct PatternDetails {
    #[serde(flatten)]
    pub summary: PatternSummary,
    pub language: Language,
    /// From the starter pack, so its places are not in the workspace.
    pub starter: bool,
    /// The pack that it is from. Its places then have the line 0.
    pub pack: Option<String>,
    /// It has a hole for the code under test, and so can be retrieved.
    pub fillable: bool,
    /// Its first examples.
    pub places: Vec<Place>,
    /// The folders of the packages in which it occurs.
    pub packages: Vec<Utf8PathBuf>,
    /// The names that its skeleton takes from outside.
    pub needs: Vec<String>,
    /// For each input, the values that filled it, as source text.
    pub values: Vec<Vec<String>>,
    /// In a search, how well it matches, from 0 to 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
}

/// The patterns of the workspace around `cwd`, most examples first, and then its packs'. With none, the starter pack's.
pub fn list_patterns(
    cwd: &Utf8Path,
    filter: &PatternFilter,
    limit: usize,
    progress: &dyn Progress,
) -> Result<PatternList> {
    let (workspace, _) = Scope::discover(cwd, &[])?;
    let mut packages = named_packages(&workspace, &filter.packages)?;
    packages.retain(|package| filter.framework.is_none_or(|framework| package.framework == framework));
    let passes = |entry: &&Entry| match entry.is_own() {
        true => packages.iter().any(|it| it.language == entry.language && entry.packages.contains(&it.dir)),
        false => filter.packages.is_empty() && filter.framework.is_none_or(|it| it.language() == entry.language),
    };
    let learned = Learned::if_stale(&workspace, None, progress)?;
    let entries = learned.catalog.entries().iter().filter(listed(&learned)).filter(passes);
    let entries = entries.sorted_by_key(|entry| (!entry.is_own(), prominence(entry)));
    list(&learned, entries.map(|entry| (entry, None)).collect(), limit)
}

/// Those of [`list_patterns`] that match `text`, by meaning or by their words; best first.
pub fn search_patterns(cwd: &Utf8Path, text: &str, limit: usize, progress: &dyn Progress) -> Result<PatternList> {
    if mine::words(text).is_empty() {
        return Err(Error::Input(format!("{text:?} holds no word to search for; try one such as \"parse\"")));
    }
    let learned = learn(cwd, progress)?;
    let is_listed = listed(&learned);
    let matches = learned.catalog.search(text, &IndexMonitor(progress))?.into_iter();
    let found = matches.filter(|found| is_listed(&found.entry)).map(|found| (found.entry, Some(found.score)));
    list(&learned, found.collect(), limit)
}

/// The one pattern, of the workspace or of any pack, whose id begins with `id`.
pub fn show_pattern(cwd: &Utf8Path, id: &str, progress: &dyn Progress) -> Result<PatternDetails> {
    let learned = learn(cwd, progress)?;
    details(&learned, entry_of(&learned, id)?, None)
}

pub(crate) fn entry_of<'l>(learned: &'l Learned, id: &str) -> Result<&'l Entry> {
    let prefix = id.to_lowercase();
    let found = learned.catalog.entries().iter().filter(|entry| entry.id.starts_with(&prefix)).collect_vec();
    match found[..] {
        [entry] => Ok(entry),
        [] => Err(Error::Input(format!("no pattern's id begins with {id:?}; `precedent patterns list` shows the ids"))),
        _ => Err(Error::Input(format!(
            "{} ids begin with {id:?}, such as {}; give more of the id",
            found.len(),
            found.iter().take(IDS_SHOWN).map(|entry| &entry.id).join(", ")
        ))),
    }
}

fn learn(cwd: &Utf8Path, progress: &dyn Progress) -> Result<Learned> {
    Learned::if_stale(&Scope::discover(cwd, &[])?.0, None, progress)
}

fn listed(learned: &Learned) -> impl Fn(&&Entry) -> bool {
    let has_none = learned.catalog.entries().iter().all(|entry| entry.is_starter);
    move |entry| has_none || !entry.is_starter
}

fn list(learned: &Learned, found: Vec<(&Entry, Option<f32>)>, limit: usize) -> Result<PatternList> {
    Ok(PatternList {
        patterns: found.iter().take(limit).map(|&(entry, score)| details(learned, entry, score)).try_collect()?,
        total: found.len(),
        embedder: learned.catalog.embedder().to_owned(),
    })
}

pub(crate) fn details(learned: &Learned, entry: &Entry, score: Option<f32>) -> Result<PatternDetails> {
    let pattern = learned.catalog.pattern(entry)?;
    let printer = Printer::plain(pattern.language);
    let print = |recipe: &Recipe| {
        recipe.steps.iter().map(|step| printer.step(step)).chain([printer.expr(&recipe.value)]).join("\n")
    };
    let place = |place: &Place| Place { line: if entry.pack.is_some() { 0 } else { place.line }, ..place.clone() };
    Ok(PatternDetails {
        summary: PatternSummary::of(entry, &learned.yields),
        language: entry.language,
        starter: entry.is_starter,
        pack: entry.pack.clone(),
        fillable: entry.is_fillable,
        places: pattern.places.iter().map(place).collect(),
        packages: entry.packages.clone(),
        needs: pattern.needs.iter().map(|symbol| symbol.name.clone()).collect(),
        values: pattern.pools.iter().map(|pool| pool.iter().map(print).collect()).collect(),
        score: score.map(|score| rounded(score.into())),
    })
}
