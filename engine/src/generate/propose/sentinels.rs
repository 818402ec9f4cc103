//! Finds the variables without a plain value that a module exports or imports, such as `const SKIP = Symbol()`.

use precedent_corpus::case::Expr;
use precedent_corpus::mine::words;
use precedent_corpus::source::{Definition, Type, Variable};
use precedent_corpus::text::is_among;

use crate::generate::scene::Scene;

const MAX_SENTINELS: usize = 3;
/// A sentinel's name is in capitals, or has one of these words.
const SENTINEL_WORDS: &str = "token sentinel symbol marker missing unset empty skip";

pub fn sentinels(scene: &Scene) -> Vec<Expr> {
    let module = &scene.module;
    let own = module.variables.iter().map(|it| Definition {
        file: module.path.clone(),
        name: it.name.clone(),
        export: it.export.clone(),
    });
    let imported = module.imports.iter().filter(|import| !import.types_only);
    let imported = imported.filter_map(|import| scene.sources.definition(import.module.file.as_ref()?, &import.item));
    let is_opaque = |definition: &Definition| {
        let is_it = |variable: &Variable| {
            variable.name == definition.name
                && matches!(variable.ty, Type::Unknown | Type::External(_) | Type::Named { .. })
        };
        let is_read = scene.module.callables().any(|(_, function)| function.reads.contains(&definition.name));
        let is_named_so = !definition.name.contains(char::is_lowercase)
            || words(&definition.name).iter().any(|word| is_among(SENTINEL_WORDS, word));
        is_named_so
            && (is_read || definition.file != module.path)
            && scene.sources.module(&definition.file).is_ok_and(|home| home.variables.iter().any(is_it))
    };
    own.chain(imported)
        .filter(is_opaque)
        .filter_map(|definition| scene.symbol(&definition))
        .take(MAX_SENTINELS)
        .collect()
}
