//! Source analysis: what each module defines, and what its names and types refer to.

mod model;
mod types;

use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
pub use model::{Class, Function, FunctionKind, Import, Module, Param, Passing, Property, Variable};
pub use types::{Definition, Field, Type};

use crate::case::{Item, ModuleRef};
use crate::language::{javascript, python};
use crate::workspace::Workspace;
use crate::{Language, Result};

/// The workspace's modules, each analysed once, when first asked for. Threads share it.
pub struct Sources<'w> {
    pub workspace: &'w Workspace,
    resolver: javascript::resolve::Resolver,
}

impl<'w> Sources<'w> {
    pub fn new(workspace: &'w Workspace) -> Self {
        Self { workspace, resolver: javascript::resolve::Resolver::new(workspace) }
    }

    pub fn module(&self, _path: &Utf8Path) -> Result<Arc<Module>> {
        todo!()
    }

    /// What `specifier` means in the file `from`. A relative Python specifier keeps its leading dots.
    pub fn resolve(&self, from: &Utf8Path, specifier: &str) -> ModuleRef {
        if Language::of(from) == Some(Language::Python) {
            python::resolve::resolve(self.workspace, from, specifier)
        } else {
            ModuleRef { specifier: specifier.into(), file: self.resolver.resolve(self.workspace, from, specifier) }
        }
    }

    /// The dotted name under which Python imports a file.
    pub fn dotted_name(&self, path: &Utf8Path) -> String {
        python::resolve::dotted_name(self.workspace, path)
    }

    /// Follows an export of `file` through re-exports to the function, class or variable that it is.
    pub fn definition(&self, _file: &Utf8Path, _item: &Item) -> Option<Definition> {
        None
    }

    /// Looks a `Type::Named` up, with its arguments put in and utility types applied, until the outermost type is no
    /// longer a name. Names inside the result stay, since types may be recursive. `Unknown` if it can't be found.
    pub fn expand(&self, _ty: &Type) -> Type {
        todo!()
    }

    /// A class with the constructor, methods and properties that it inherits inside the workspace, and with all its
    /// ancestors as `bases`.
    pub fn class(&self, _definition: &Definition) -> Option<Arc<Class>> {
        todo!()
    }

    /// The workspace files that `path` imports at run time, directly or not, nearest first.
    pub fn reachable_from(&self, _path: &Utf8Path) -> Vec<Utf8PathBuf> {
        todo!()
    }
}
