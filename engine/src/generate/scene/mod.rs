//! What every stage knows of the module under test.

pub mod goals;
mod style;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use heck::{ToLowerCamelCase, ToSnakeCase};
use precedent_corpus::Language;
use precedent_corpus::case::print::Printer;
use precedent_corpus::case::{Expr, Item, ModuleRef, Provider, Symbol};
use precedent_corpus::language::is_typescript;
use precedent_corpus::mine::{Style, Suite};
use precedent_corpus::source::{Definition, Function, Module, Sources};
use precedent_corpus::syntax::{Syntax, field, walk};
use precedent_corpus::workspace::Framework;

use self::goals::Goals;
use self::style::house_style;
use super::names::{is_identifier, module_name, whole};
use super::plan::Target;
use super::propose::{Catch, catches};
use super::render::{Summary, summaries};
use crate::instrument::{Site, SiteId, SiteKind};
use crate::runner::Runner;
use crate::settings::Settings;

pub struct Scene<'a> {
    pub sources: &'a Sources<'a>,
    pub module: Arc<Module>,
    pub settings: &'a Settings,
    pub runner: &'a Runner,
    /// The package's test and support files.
    pub suites: &'a [Suite],
    pub style: Style,
    pub test_file: Utf8PathBuf,
    pub sites: Vec<Site>,
    pub goals: Goals,
    /// Prints what a probe runs.
    pub plain: Printer,
    /// The module builds Python sets, whose order changes from one process to the next.
    pub has_hash_order: bool,
    pub catches: Vec<Catch>,
    /// What the documentation says of each function, by its first line.
    pub summaries: BTreeMap<u32, Summary>,
}

impl<'a> Scene<'a> {
    pub fn new(
        sources: &'a Sources<'a>,
        target: &Target<'a>,
        module: Arc<Module>,
        syntax: &Syntax,
        sites: Vec<Site>,
    ) -> Self {
        Self {
            sources,
            settings: &target.kit.settings,
            runner: &target.kit.runner,
            suites: &target.kit.suites,
            style: house_style(sources.workspace, target),
            test_file: target.test_file.clone(),
            goals: Goals::new(syntax, &sites, target.lines, target.pattern.map(|pattern| pattern.id.clone())),
            sites,
            plain: Printer::plain(module.language),
            has_hash_order: builds_sets(syntax),
            catches: catches(syntax),
            summaries: summaries(syntax),
            module,
        }
    }

    pub fn is_python(&self) -> bool {
        self.module.language == Language::Python
    }

    /// A type checker may read the test file.
    pub fn is_typescript(&self) -> bool {
        is_typescript(&self.test_file)
    }

    /// The test file is Python with type annotations.
    pub fn is_annotated(&self) -> bool {
        self.style.annotates == Some(true)
    }

    pub fn framework(&self) -> Framework {
        self.settings.framework
    }

    pub fn site(&self, id: SiteId) -> &Site {
        &self.sites[id as usize]
    }

    pub fn site_ids(&self, wanted: impl Fn(&Site) -> bool) -> Vec<SiteId> {
        (0..).zip(&self.sites).filter(|(_, site)| wanted(site)).map(|(id, _)| id).collect()
    }

    pub fn is_mutant(&self, id: SiteId) -> bool {
        self.site(id).is_mutant()
    }

    /// The innermost function, constructor or method around a line.
    pub fn function_at(&self, line: u32) -> Option<(Option<&str>, &Function)> {
        let around = self.module.callables().filter(|(_, function)| function.lines.contains(&line));
        around.min_by_key(|(_, function)| function.lines.end() - function.lines.start())
    }

    /// The site at which a function begins, as opposed to the closures in it.
    pub fn entry_of(&self, function: &Function) -> Option<SiteId> {
        self.site_ids(|site| site.kind == SiteKind::Entry && function.lines.contains(&site.line)).first().copied()
    }

    /// Whether a function is to be tested from the start: it is aimed at, and no test of the module runs it.
    pub fn is_untested(&self, function: &Function) -> bool {
        self.goals.is_open(self.entry_of(function).unwrap_or(0))
    }

    pub fn any_within(&self, sites: &[SiteId], lines: &RangeInclusive<u32>) -> bool {
        sites.iter().any(|&id| lines.contains(&self.site(id).line))
    }

    /// How a test names a definition, if it can import it.
    pub fn symbol(&self, definition: &Definition) -> Option<Expr> {
        let item = definition.export.clone().filter(|_| !(self.is_python() && definition.name.starts_with('_')))?;
        let name = match &item {
            Item::Named(name) => name.clone(),
            _ if is_identifier(&definition.name) && !["default", "exports"].contains(&definition.name.as_str()) => {
                definition.name.clone()
            }
            _ => module_name(&definition.file).to_lower_camel_case(),
        };
        Some(
            Symbol {
                name,
                provider: Provider::Import { module: self.module_ref(&definition.file), item, types_only: false },
            }
            .into(),
        )
    }

    /// In JavaScript the specifier only says that it is relative: linking spells it out.
    pub fn module_ref(&self, file: &Utf8Path) -> ModuleRef {
        let specifier = if self.is_python() { self.sources.dotted_name(file) } else { ".".into() };
        ModuleRef { specifier, file: Some(file.into()) }
    }

    /// A name in the language's own case.
    pub fn spell(&self, words: &str) -> String {
        if self.is_python() { words.to_snake_case() } else { words.to_lower_camel_case() }
    }

    /// Python tests can await only where the team has a plugin for it.
    pub fn can_await(&self) -> bool {
        !self.is_python() || self.style.async_mark.is_some()
    }

    pub fn awaited(&self, expr: Expr) -> Expr {
        if self.can_await() { expr.awaited() } else { whole("asyncio").member("run").call([expr]) }
    }
}

fn builds_sets(syntax: &Syntax) -> bool {
    let mut found = false;
    walk(syntax.root(), |node| {
        found |= match node.kind() {
            "set" | "set_comprehension" => node.is_named(),
            "call" => field(node, "function").is_some_and(|it| matches!(syntax.text_of(it), "set" | "frozenset")),
            _ => false,
        };
        !found
    });
    found
}
