//! House style: how a test file is written.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use tree_sitter::Node;

use crate::case::ModuleRef;
use crate::syntax::{Syntax, walk};

/// A team has an escape if at least one test file in this many uses it.
const ESCAPE_QUORUM: usize = 5;

/// One file's habits. `None` where the file does not show one.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Style {
    pub quote: Option<char>,
    pub semicolons: Option<bool>,
    pub indent: Option<String>,
    /// `it` or `test`.
    pub test_word: Option<String>,
    /// `describe` or `suite`; `class` in Python; empty where tests stand at the top level.
    pub group_word: Option<String>,
    /// It imports `describe` and `it`, and does not take them as globals.
    pub imports_runner: Option<bool>,
    /// It loads modules with `require`.
    pub requires: Option<bool>,
    /// Its relative imports end in an extension: `js`, `ts`, or empty.
    pub import_extension: Option<String>,
    pub assertions: Option<Assertions>,
    /// The mark on its async tests: `asyncio`, `anyio`, `trio`, or empty where they need none.
    pub async_mark: Option<String>,
    /// Its Python tests have type annotations.
    pub annotates: Option<bool>,
    /// It has `from __future__ import annotations`.
    pub postpones_annotations: Option<bool>,
    pub escape: Option<Escape>,
    /// One group stands around all the others.
    pub wraps_groups: Option<bool>,
    /// Its tests are `function`s, and not arrows.
    pub spells_functions: Option<bool>,
    /// It declares variables with `var`.
    pub uses_var: Option<bool>,
    /// What its classes of tests extend: `TestCase`, `unittest.TestCase`, or empty.
    pub test_case: Option<String>,
    /// It imports or declares `expect` or `assert`, and does not take it as a global.
    pub imports_assertions: Option<bool>,
    /// Its name for Node's `assert` module.
    pub assert_module: Option<String>,
    /// It writes `import * as assert`, since its compiler may give that module no default.
    pub assert_is_namespace: Option<bool>,
    /// It begins with `'use strict'`.
    pub is_strict: Option<bool>,
    /// How often it uses each matcher. After a space comes the kind of literal that the matcher was given, if any.
    pub matchers: BTreeMap<String, u32>,
    pub route: Option<Route>,
}

/// The way by which tests import the package's own code.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Route {
    /// Python's `from package import module`, and then `module.name`.
    Module,
    /// Through a file that exports what others define.
    Entry(ModuleRef),
    /// `prefix` stands for `folder`.
    Alias { prefix: String, folder: Utf8PathBuf },
    /// Each name from its own module, by a relative path in JavaScript.
    Direct,
}

impl Route {
    /// That of a JavaScript import which leads to `file`.
    pub(crate) fn of(module: &ModuleRef, file: &Utf8Path, is_reexported: bool) -> Self {
        if is_reexported {
            return Self::Entry(module.clone());
        }
        let (mut prefix, mut folder) = (Utf8PathBuf::from(&module.specifier), file.to_owned());
        if file.file_stem() == Some("index") && prefix.file_stem() != Some("index") {
            folder.pop();
        }
        while prefix.iter().count() > 1 && prefix.file_stem() == folder.file_stem() {
            prefix.pop();
            folder.pop();
        }
        let is_alias = !module.specifier.starts_with('.') && prefix != module.specifier;
        if is_alias { Self::Alias { prefix: prefix.into(), folder } } else { Self::Direct }
    }
}

/// A way past the type checker.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Escape {
    /// `@ts-ignore`, or Python's `type: ignore`.
    Ignore,
    ExpectError,
    /// `as any`.
    Cast,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Assertions {
    /// vitest's and jest's `expect`.
    Expect,
    ChaiExpect,
    ChaiShould,
    ChaiAssert,
    NodeAssert,
    /// Python's `assert`.
    Statement,
    Unittest,
}

impl Style {
    /// For each habit, what most of the files that show it do.
    pub fn of_most<'a>(files: impl IntoIterator<Item = &'a Style>) -> Self {
        let files: Vec<_> = files.into_iter().collect();
        fn most<T: Ord + Clone>(files: &[&Style], habit: fn(&Style) -> &Option<T>) -> Option<T> {
            let mut tally = Tally::default();
            files.iter().filter_map(|style| habit(style).clone()).for_each(|choice| tally.vote(choice));
            tally.winner()
        }
        Self {
            quote: most(&files, |style| &style.quote),
            semicolons: most(&files, |style| &style.semicolons),
            indent: most(&files, |style| &style.indent),
            test_word: most(&files, |style| &style.test_word),
            group_word: most(&files, |style| &style.group_word),
            imports_runner: most(&files, |style| &style.imports_runner),
            requires: most(&files, |style| &style.requires),
            import_extension: most(&files, |style| &style.import_extension),
            assertions: most(&files, |style| &style.assertions),
            async_mark: most(&files, |style| &style.async_mark),
            annotates: most(&files, |style| &style.annotates),
            postpones_annotations: most(&files, |style| &style.postpones_annotations),
            escape: most(&files, |style| &style.escape)
                .filter(|_| ESCAPE_QUORUM * files.iter().filter(|style| style.escape.is_some()).count() >= files.len()),
            wraps_groups: most(&files, |style| &style.wraps_groups),
            spells_functions: most(&files, |style| &style.spells_functions),
            uses_var: most(&files, |style| &style.uses_var),
            test_case: most(&files, |style| &style.test_case),
            imports_assertions: most(&files, |style| &style.imports_assertions),
            assert_module: most(&files, |style| &style.assert_module),
            assert_is_namespace: most(&files, |style| &style.assert_is_namespace),
            is_strict: most(&files, |style| &style.is_strict),
            matchers: files.iter().flat_map(|style| &style.matchers).fold(
                BTreeMap::new(),
                |mut sums, (word, count)| {
                    *sums.entry(word.clone()).or_default() += count;
                    sums
                },
            ),
            route: most(&files, |style| &style.route),
        }
    }

    /// Of matchers that say the same, the one that is used most, or else the first.
    pub fn usual<'w>(&self, synonyms: &[&'w str]) -> &'w str {
        synonyms.iter().rev().max_by_key(|word| self.matchers.get(**word)).copied().unwrap_or_default()
    }
}

pub(crate) struct Tally<T>(BTreeMap<T, u32>);

impl<T> Default for Tally<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T: Ord> Tally<T> {
    pub fn vote(&mut self, choice: T) {
        *self.0.entry(choice).or_default() += 1;
    }

    /// Of choices with equal votes, the greatest.
    pub fn winner(self) -> Option<T> {
        self.0.into_iter().max_by_key(|(_, votes)| *votes).map(|(choice, _)| choice)
    }
}

/// The votes for each habit, as a language reads a file.
#[derive(Default)]
pub(crate) struct Habits {
    quote: Tally<char>,
    indent: Tally<String>,
    pub semicolons: Tally<bool>,
    pub test_word: Tally<String>,
    pub group_word: Tally<String>,
    pub requires: Tally<bool>,
    pub import_extension: Tally<String>,
    pub assertions: Tally<Assertions>,
    pub async_mark: Tally<String>,
    pub annotates: Tally<bool>,
    pub spells_functions: Tally<bool>,
    pub uses_var: Tally<bool>,
    pub test_case: Tally<String>,
    pub matchers: Tally<String>,
    /// The mark that a module or a class puts on all its tests.
    pub group_async_mark: Option<String>,
}

impl Habits {
    /// A string that holds a quote may have had no choice.
    pub fn quote(&mut self, string: &str) {
        let mut quotes = string.chars().filter(|letter| matches!(letter, '"' | '\''));
        if let (Some(quote), Some(_), None) = (quotes.next(), quotes.next(), quotes.next()) {
            self.quote.vote(quote);
        }
    }

    /// Notes by how much the second line of `block` is indented past its first.
    pub fn indent_of(&mut self, syntax: &Syntax, block: Node) {
        let from = block.start_byte().saturating_sub(block.start_position().column);
        let lines = syntax.text.get(from..block.end_byte()).unwrap_or_default().lines();
        let mut margins =
            lines.filter(|line| !line.trim().is_empty()).map(|line| &line[..line.len() - line.trim_start().len()]);
        let step = margins.next().zip(margins.next()).and_then(|(first, second)| second.strip_prefix(first));
        if let Some(step) = step.filter(|step| !step.is_empty()) {
            self.indent.vote(step.into());
        }
    }

    pub fn style(self, syntax: &Syntax) -> Style {
        Style {
            quote: self.quote.winner(),
            semicolons: self.semicolons.winner(),
            indent: self.indent.winner(),
            test_word: self.test_word.winner(),
            group_word: self.group_word.winner(),
            requires: self.requires.winner(),
            import_extension: self.import_extension.winner(),
            assertions: self.assertions.winner(),
            async_mark: self.async_mark.winner(),
            annotates: self.annotates.winner(),
            escape: escape(syntax),
            spells_functions: self.spells_functions.winner(),
            uses_var: self.uses_var.winner(),
            test_case: self.test_case.winner(),
            matchers: self.matchers.0,
            ..Style::default()
        }
    }
}

fn escape(syntax: &Syntax) -> Option<Escape> {
    const SIGNS: [(&str, &str, Escape); 4] = [
        ("as_expression", "as any", Escape::Cast),
        ("comment", "@ts-expect-error", Escape::ExpectError),
        ("comment", "@ts-ignore", Escape::Ignore),
        ("comment", "type: ignore", Escape::Ignore),
    ];
    let mut tally = Tally::default();
    walk(syntax.root(), |node| {
        let mut shown = SIGNS.iter().filter(|(_, sign, _)| syntax.text_of(node).contains(sign)).peekable();
        let holds_any = shown.peek().is_some();
        shown.filter(|(kind, ..)| node.kind() == *kind).for_each(|(.., escape)| tally.vote(*escape));
        holds_any
    });
    tally.winner()
}
