//! A pattern: the skeleton that several tests share.

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use crate::Language;
use crate::case::{Case, Recipe, Symbol, ValueKind};
use crate::source::{Class, Function};

/// Twelve hex digits of a hash of the language and the skeleton, whatever its variables are called.
pub type PatternId = String;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Pattern {
    pub id: PatternId,
    /// What its tests do, in a few words.
    pub name: String,
    /// The skeleton, printed.
    pub structure: String,
    pub language: Language,
    pub skeleton: Case,
    /// How many tests have this skeleton.
    pub examples: u32,
    /// The first of them, by path and line.
    pub places: Vec<Place>,
    /// The folders of the packages in which it occurs.
    pub packages: Vec<Utf8PathBuf>,
    /// For each `Hole::Input`, distinct values that filled it.
    pub pools: Vec<Vec<Recipe>>,
    /// What the skeleton imports, copies or asks of pytest.
    pub needs: Vec<Symbol>,
    /// The code that its examples test.
    pub description: Description,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub file: Utf8PathBuf,
    pub line: u32,
    pub title: String,
}

/// Code as retrieval sees it, be it tested or not.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Description {
    /// Lower-case words of its name, parameters, types and collaborators, each with its count.
    pub words: Vec<(String, u32)>,
    /// For a pattern, the inputs of the call under test. `None` where a parameter's kind is unknown.
    pub inputs: Vec<Option<ValueKind>>,
    /// How many of `inputs` must be given.
    pub required: usize,
    pub is_class: bool,
    pub is_async: bool,
    pub throws: bool,
}

impl Description {
    /// Describes a function, or a method of `class`.
    pub fn of(_function: &Function, _class: Option<&Class>) -> Self {
        todo!()
    }
}

/// The lower-case words of a name or a sentence.
pub fn words(_text: &str) -> Vec<String> {
    todo!()
}
