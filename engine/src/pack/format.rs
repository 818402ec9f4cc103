//! What a pack holds. `docs/pack.schema.json` describes the same.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use precedent_corpus::Language;
use precedent_corpus::case::{Case, Expr, Recipe, Step};
use precedent_corpus::mine::{self, Description, PatternId, Sample, Style, Symbols};
use precedent_corpus::source::Definition;
use precedent_corpus::text;
use serde::{Deserialize, Serialize};

const FORMAT: &str = "precedent-pack";
/// Raise it when an older Precedent would misread a pack.
const VERSION: u64 = 1;
const ID_DIGITS: usize = 12;

#[derive(Serialize, Deserialize)]
pub struct Pack {
    format: String,
    version: u64,
    /// Sorted by id.
    pub patterns: Vec<PatternRecord>,
    /// Sorted by path and package.
    pub files: Vec<FileRecord>,
}

/// All but the id and the skeleton is for people who read the pack.
#[derive(Serialize, Deserialize)]
pub struct PatternRecord {
    id: PatternId,
    name: String,
    language: Language,
    examples: usize,
    structure: Vec<String>,
    skeleton: Vec<Step>,
}

/// What one test file taught.
#[derive(Serialize, Deserialize)]
pub struct FileRecord {
    pub path: Utf8PathBuf,
    /// Its name.
    pub package: String,
    pub language: Language,
    pub has_tests: bool,
    pub style: Style,
    pub imports: Vec<Utf8PathBuf>,
    /// Below, a `Var` with one of these names stands for that symbol.
    pub symbols: Symbols,
    pub declarations: BTreeMap<String, Expr>,
    pub recipes: Vec<Sample>,
    pub examples: Vec<ExampleRecord>,
}

/// It has no line, which would change with every edit above it. Neighbours with one title are of one test.
#[derive(Serialize, Deserialize)]
pub struct ExampleRecord {
    pub title: String,
    pub pattern: PatternId,
    pub subject: Option<Definition>,
    pub description: Description,
    pub inputs: Vec<Recipe>,
    /// Empty where the test is too long to be replayed.
    pub steps: Vec<Step>,
}

/// A file with the skeletons of its examples: the unit in which packs are taken apart and joined.
pub struct Part {
    pub file: FileRecord,
    pub skeletons: BTreeMap<PatternId, Case>,
}

/// Enough to tell what a file is, whatever its version.
#[derive(Deserialize)]
struct Header {
    format: Option<String>,
    version: Option<u64>,
}

impl Pack {
    /// Of two parts for one file, the later stays. Leaves out the patterns that have fewer than `min_examples` tests.
    pub fn of(parts: impl IntoIterator<Item = Part>, min_examples: usize) -> Self {
        let keyed = parts.into_iter().map(|part| ((part.file.path.clone(), part.file.package.clone()), part));
        let parts = keyed.collect::<BTreeMap<_, _>>().into_values().collect_vec();
        let tests = parts.iter().flat_map(|part| part.file.examples.chunk_by(|left, right| left.title == right.title));
        let counts = tests.flat_map(|test| test.iter().map(|example| example.pattern.clone()).unique()).counts();
        let (mut patterns, mut files) = (BTreeMap::new(), Vec::new());
        for Part { mut file, skeletons } in parts {
            file.examples.retain(|example| counts[&example.pattern] >= min_examples);
            for (id, skeleton) in skeletons.into_iter().filter(|(id, _)| counts[id] >= min_examples) {
                patterns.entry(id).or_insert_with_key(|id| PatternRecord {
                    id: id.clone(),
                    name: mine::name(&skeleton, file.language),
                    language: file.language,
                    examples: counts[id],
                    structure: mine::structure(&skeleton, file.language).lines().map(String::from).collect(),
                    skeleton: skeleton.steps,
                });
            }
            files.push(file);
        }
        Self { format: FORMAT.into(), version: VERSION, patterns: patterns.into_values().collect(), files }
    }

    pub fn parts(self) -> Vec<Part> {
        let skeletons: BTreeMap<_, _> =
            self.patterns.into_iter().map(|it| (it.id, Case { steps: it.skeleton })).collect();
        let part = |file: FileRecord| {
            let ids = file.examples.iter().map(|example| &example.pattern).unique();
            Part { skeletons: ids.map(|id| (id.clone(), skeletons[id].clone())).collect(), file }
        };
        self.files.into_iter().map(part).collect()
    }

    /// The error says what is wrong with the file, and what to do.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let text = text::decode(bytes);
        let bytes = text.as_bytes();
        let malformed = |cause: String| format!("is malformed ({cause}); export it again with `precedent pack export`");
        let not_a_pack = || "is not a pack; `precedent pack export FILE` makes one".to_owned();
        let header: Header = serde_json::from_slice(bytes).map_err(|error| match error.classify() {
            serde_json::error::Category::Eof => "is cut short; copy or export it again".into(),
            _ if bytes.trim_ascii_start().starts_with(b"{") => malformed(error.to_string()),
            _ => not_a_pack(),
        })?;
        match header.version {
            _ if header.format.as_deref() != Some(FORMAT) => return Err(not_a_pack()),
            Some(VERSION) => {}
            Some(newer @ VERSION..) => {
                return Err(format!(
                    "has version {newer}, newer than the {VERSION} that is known here; upgrade Precedent"
                ));
            }
            _ => return Err(malformed("it has no valid version".into())),
        }
        let pack: Self = serde_json::from_slice(bytes).map_err(|error| malformed(error.to_string()))?;
        pack.flaw().map_or(Ok(pack), |flaw| Err(malformed(flaw)))
    }

    /// Whether a file is empty or begins as a pack does, sound or not.
    pub fn may_be_one(bytes: &[u8]) -> bool {
        bytes.is_empty() || text::decode(&bytes[..bytes.len().min(200)]).contains(&format!("\"{FORMAT}\""))
    }

    fn flaw(&self) -> Option<String> {
        let is_id =
            |id: &str| id.len() == ID_DIGITS && id.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'));
        if let Some(pattern) = self.patterns.iter().find(|pattern| !is_id(&pattern.id)) {
            return Some(format!("{:?} is no pattern's id", pattern.id));
        }
        let known: BTreeSet<_> = self.patterns.iter().map(|pattern| (&pattern.id, pattern.language)).collect();
        self.files.iter().find_map(|file| {
            let flaw = if !file.imports.iter().chain([&file.path]).all(|path| stays_inside(path)) {
                "names a path outside its workspace"
            } else if file.examples.iter().any(|example| !known.contains(&(&example.pattern, file.language))) {
                "has an example of a pattern that the pack lacks"
            } else if !is_plain(&file.style) {
                "has a style that no test file could have"
            } else {
                return None;
            };
            Some(format!("its entry for {:?} {flaw}", file.path))
        })
    }
}

fn stays_inside(path: &Utf8Path) -> bool {
    path.components().all(|part| matches!(part, Utf8Component::Normal(_)))
}

/// These habits are printed as they are.
fn is_plain(style: &Style) -> bool {
    let words = [&style.test_word, &style.group_word, &style.async_mark, &style.test_case, &style.assert_module];
    let is_word = |word: &String| word.chars().all(|letter| letter.is_alphanumeric() || "_$.:/".contains(letter));
    words.into_iter().flatten().all(is_word)
        && style.quote.is_none_or(|quote| matches!(quote, '"' | '\''))
        && style.indent.as_ref().is_none_or(|indent| !indent.is_empty() && indent.trim().is_empty())
}
