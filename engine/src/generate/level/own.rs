//! Tells whether a draft puts a stub in the place of the project's own code.

use std::collections::BTreeSet;
use std::sync::Arc;

use camino::Utf8Path;
use itertools::Itertools;
use precedent_corpus::case::{Expr, Item, Provider};
use precedent_corpus::source::{Class, Module};
use precedent_corpus::text::is_among;

use super::exprs;
use crate::generate::draft::Draft;
use crate::generate::propose::{Types, is_spy};
use crate::generate::scene::Scene;

pub struct OwnCode<'a> {
    scene: &'a Scene<'a>,
    /// The methods of each class that is near the module, or was recorded.
    classes: Vec<BTreeSet<String>>,
}

impl<'a> OwnCode<'a> {
    pub fn new(scene: &'a Scene<'a>, types: &Types) -> Self {
        let recorded = crate::record::modules(&scene.sources.workspace.root);
        let recorded = recorded.iter().filter_map(|file| scene.sources.module(file).ok()).collect_vec();
        let near = types.classes.values().map(|(_, class)| &**class);
        let classes = near.chain(recorded.iter().flat_map(|module| &module.classes)).filter(|class| !class.is_abstract);
        let methods = |class: &Class| class.methods.iter().map(|method| method.name.clone()).collect();
        Self { scene, classes: classes.map(methods).collect() }
    }

    pub fn is_replaced_in(&self, draft: &Draft) -> bool {
        exprs(draft).any(|expr| expr.any(&|expr| self.is_look_alike(draft, expr) || self.is_patch(expr)))
    }

    /// An object of stubs, all of which are methods of one class.
    fn is_look_alike(&self, draft: &Draft, expr: &Expr) -> bool {
        let members = match expr {
            Expr::Map(entries) => entries.iter().filter_map(|(key, value)| Some((key.as_text()?, value))).collect_vec(),
            Expr::Call(_, args) => args.iter().filter_map(|arg| Some((arg.keyword.as_deref()?, &arg.value))).collect(),
            _ => return false,
        };
        let is_stub = |value: &Expr| {
            let value = value.as_var().and_then(|name| draft.value_of(name)).unwrap_or(value);
            value.is_function() || is_spy(value)
        };
        let stubs = members.iter().filter(|(_, value)| is_stub(value)).map(|(name, _)| *name).collect_vec();
        members.iter().any(|(name, value)| name.starts_with("spec") && is_spy(expr) && file_of(value).is_some())
            || (!stubs.is_empty() && self.classes.iter().any(|own| stubs.iter().all(|name| own.contains(*name))))
    }

    /// A call that replaces one of the project's functions, classes or methods.
    fn is_patch(&self, expr: &Expr) -> bool {
        let Expr::Call(callee, args) = expr else { return false };
        if !callee
            .last_name()
            .is_some_and(|name| is_among("setattr patch object spyOn stub replace create_autospec", name))
        {
            return false;
        }
        let sources = self.scene.sources;
        let is_code = |file: &Utf8Path, item: Item| {
            sources.definition(file, &item).is_some_and(|it| {
                let defines = |module: Arc<Module>| {
                    module
                        .functions
                        .iter()
                        .map(|own| &own.name)
                        .chain(module.classes.iter().map(|own| &own.name))
                        .contains(&it.name)
                };
                sources.module(&it.file).is_ok_and(defines)
            })
        };
        match &args.iter().map(|arg| &arg.value).collect_vec()[..] {
            [Expr::Text(dotted), ..] if self.scene.is_python() => dotted.match_indices('.').any(|(at, _)| {
                let name = dotted[at + 1..].split('.').next().unwrap_or_default();
                let file = sources.resolve(&self.scene.module.path, &dotted[..at]).file;
                file.is_some_and(|file| is_code(&file, Item::Named(name.into())))
            }),
            [holder, rest @ ..] => file_of(holder).is_some_and(|(file, item)| match (item, rest.first()) {
                (_, Some(Expr::Text(name))) if is_code(file, Item::Named(name.clone())) => true,
                (item, _) => is_code(file, item.clone()),
            }),
            [] => false,
        }
    }
}

/// The workspace's file from which an expression's first name is imported.
fn file_of(expr: &Expr) -> Option<(&Utf8Path, &Item)> {
    let Expr::Symbol(symbol) = expr.root() else { return None };
    let Provider::Import { module, item, .. } = &symbol.provider else { return None };
    Some((module.file.as_deref()?, item))
}
