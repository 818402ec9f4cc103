//! Source analysis: what each module defines, and what its names and types refer to.
//!
//! A language reads a file into an `outline`, a graph of its values and their uses. The model is made from that:
//! `link` follows values across files, `values` and `usage` give them types, and `expand` looks up named types.

mod classes;
mod display;
mod expand;
mod link;
mod listing;
mod loading;
mod model;
pub(crate) mod outline;
pub(crate) mod reader;
mod reads;
mod types;
mod usage;
mod values;

use std::sync::{Arc, OnceLock};

use camino::{Utf8Path, Utf8PathBuf};
pub(crate) use classes::{CONSTRUCTOR, Lineage};
use link::Place;
use model::Detail;
pub use model::{Class, Function, FunctionKind, Import, Module, Param, Passing, Property, Variable};
use outline::{Id, Outline};
use reads::{Answer, Cache};
pub use types::{Definition, Field, Type};

use crate::case::{Item, ModuleRef};
use crate::language::{javascript, python};
use crate::syntax::Syntax;
use crate::workspace::{Role, Workspace};
use crate::{Error, Language, Result};

/// The workspace's modules, each analysed once, when first asked for. Threads share it.
pub struct Sources<'w> {
    pub workspace: &'w Workspace,
    resolver: javascript::resolve::Resolver,
    /// By file, as are `modules` and `loads`.
    outlines: Vec<OnceLock<Result<Box<Outline>>>>,
    modules: Vec<OnceLock<Answer<Arc<Module>>>>,
    loads: Vec<OnceLock<Vec<usize>>>,
    expansions: Cache<Type, Type>,
    classes: Cache<Definition, Option<Arc<Class>>>,
    /// Without what they inherit.
    own_classes: Cache<(String, Id, Option<String>), Arc<Class>>,
    lineages: Cache<(Definition, String), Option<Lineage>>,
    functions: Cache<Definition, Option<Function>>,
    /// By the importing file's folder, whether that file is a source, and the specifier.
    python_modules: Cache<(String, bool, String), ModuleRef>,
}

impl<'w> Sources<'w> {
    pub fn new(workspace: &'w Workspace) -> Self {
        Self {
            workspace,
            resolver: javascript::resolve::Resolver::new(workspace),
            outlines: workspace.files.iter().map(|_| OnceLock::new()).collect(),
            modules: workspace.files.iter().map(|_| OnceLock::new()).collect(),
            loads: workspace.files.iter().map(|_| OnceLock::new()).collect(),
            expansions: Cache::new(),
            classes: Cache::new(),
            own_classes: Cache::new(),
            lineages: Cache::new(),
            functions: Cache::new(),
            python_modules: Cache::new(),
        }
    }

    pub fn module(&self, path: &Utf8Path) -> Result<Arc<Module>> {
        let outline = self.outline(path)?;
        Ok(self.modules[self.position(path)?].get_or_init(|| Answer::of(|| Arc::new(self.list(outline)))).get())
    }

    /// The signature of one function of a module, without the cost of the others.
    pub(crate) fn function_at(&self, definition: &Definition) -> Option<Function> {
        self.functions.get(definition, || {
            let place = self.defined(definition)?;
            self.listed_function(place, &place.outline.entries[&place.id], Detail::Signature)
        })
    }

    /// None for a file that does not parse.
    pub(crate) fn imports(&self, path: &Utf8Path) -> &[Import] {
        self.outline(path).map_or(&[], |outline| &outline.imports)
    }

    /// The result of `ask`, and every file that the answers to its questions came from, sorted.
    pub(crate) fn with_reads<T>(&self, ask: impl FnOnce() -> T) -> (T, Vec<Utf8PathBuf>) {
        let (value, reads) = reads::tracked(ask);
        (value, reads.into_iter().map(|at| self.workspace.files[at].path.clone()).collect())
    }

    /// What `specifier` means in the file `from`. A relative Python specifier keeps its leading dots.
    pub fn resolve(&self, from: &Utf8Path, specifier: &str) -> ModuleRef {
        if Language::of(from) == Some(Language::Python) {
            let is_source = self.workspace.file(from).is_some_and(|file| file.role == Role::Source);
            let key = (from.parent().unwrap_or(from).to_string(), is_source, specifier.into());
            self.python_modules.get(&key, || python::resolve::resolve(self.workspace, from, specifier))
        } else {
            ModuleRef { specifier: specifier.into(), file: self.resolver.resolve(self.workspace, from, specifier) }
        }
    }

    /// What one statement imports.
    pub fn imports_of(&self, syntax: &crate::syntax::Syntax, statement: tree_sitter::Node) -> Vec<Import> {
        match syntax.language {
            Language::JavaScript => crate::language::javascript::imports::imports_of(self, syntax, statement),
            Language::Python => python::imports::imports_of(self, syntax, statement),
        }
    }

    /// The dotted name under which Python imports a file.
    pub fn dotted_name(&self, path: &Utf8Path) -> String {
        python::resolve::dotted_name(self.workspace, path)
    }

    /// Follows an export of `file` through re-exports to the function, class or variable that it is.
    pub fn definition(&self, file: &Utf8Path, item: &Item) -> Option<Definition> {
        let outline = self.outline(file).ok()?;
        let whole = Place { outline, id: outline.exports };
        let exported = match item {
            Item::Named(name) => self.member(whole, name)?,
            Item::Default => self.member(whole, "default").unwrap_or(whole),
            Item::Whole => whole,
        };
        self.follow(exported).definition()
    }

    /// Looks a `Type::Named` up, with its arguments put in and utility types applied, until the outermost type is no
    /// longer a name. Names inside the result stay, since types may be recursive. `Unknown` if it can't be found.
    pub fn expand(&self, ty: &Type) -> Type {
        if ty.is_deferred() { self.expansions.get(ty, || expand::expand(self, ty)) } else { ty.clone() }
    }

    /// A class with the constructor, methods and properties that it inherits inside the workspace, and with all its
    /// ancestors as `bases`.
    pub fn class(&self, definition: &Definition) -> Option<Arc<Class>> {
        self.classes.get(definition, || {
            self.defined(definition).filter(|place| place.is_class()).map(|place| Arc::new(self.full_class(place)))
        })
    }

    /// A class with the signature of one member, or of its `CONSTRUCTOR`. The others may lead through hundreds of files.
    pub(crate) fn lineage(&self, definition: &Definition, member: &str) -> Option<Lineage> {
        self.lineages.get(&(definition.clone(), member.into()), || {
            self.defined(definition).filter(|place| place.is_class()).map(|place| self.lineage_at(place, Some(member)))
        })
    }

    fn position(&self, path: &Utf8Path) -> Result<usize> {
        self.workspace.position(path).ok_or_else(|| match Language::of(path) {
            None => Error::UnsupportedLanguage { path: path.into() },
            Some(_) => Error::Unlisted { path: path.into() },
        })
    }

    fn outline(&self, path: &Utf8Path) -> Result<&Outline> {
        let position = self.position(path)?;
        reads::note(position);
        let outline = self.outlines[position].get_or_init(|| {
            let syntax = Syntax::read(&self.workspace.root, path)?;
            syntax.check()?;
            Ok(Box::new(match syntax.language {
                Language::JavaScript => javascript::source::outline(self, &syntax),
                Language::Python => python::source::outline(self, &syntax),
            }))
        });
        outline.as_deref().map_err(Clone::clone)
    }

    fn defined(&self, definition: &Definition) -> Option<Place<'_>> {
        let outline = self.outline(&definition.file).ok()?;
        outline.entries.iter().find(|(_, entry)| entry.name == definition.name).map(|(&id, _)| Place { outline, id })
    }

    /// The type with this full name, from the language or a dependency.
    fn outside_type(&self, language: Language, name: &str, args: &[Type]) -> Type {
        match language {
            Language::JavaScript => javascript::source::outside_type(name, args),
            Language::Python => python::source::outside_type(name, args),
        }
    }
}

fn library(language: Language) -> &'static reader::Library {
    match language {
        Language::JavaScript => &javascript::source::LIBRARY,
        Language::Python => &python::source::LIBRARY,
    }
}
