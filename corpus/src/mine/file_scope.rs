//! Decides which of a file's top-level names are symbols. The others become steps of the cases that use them.

use camino::Utf8Path;

use super::outline::{Outline, Statement};
use crate::case::{Expr, Item, Provider, Step, Symbol};
use crate::hashed::{HashMap, HashSet};
use crate::source::Import;

/// A top-level value with more parts than this is declared once, and not repeated in each case.
const MAX_INLINED_SIZE: usize = 60;

pub(super) struct FileScope<'o> {
    pub outline: &'o Outline,
    pub symbols: HashMap<&'o str, Expr>,
    /// What each `Provider::Declared` symbol stands for.
    pub declared: HashMap<&'o str, &'o Statement>,
    /// The imports from modules that the file mocks.
    pub mocked: HashSet<&'o str>,
    /// Python's `import a.b`, of which several may bind `a`.
    dotted: Vec<&'o Import>,
}

impl<'o> FileScope<'o> {
    pub fn new(path: &Utf8Path, outline: &'o Outline) -> Self {
        let (mut symbols, mut mocked, mut dotted) = (HashMap::default(), HashSet::default(), Vec::new());
        let mut values = HashMap::default();
        let mut stateful = HashSet::default();
        for statement in &outline.root.statements {
            match statement {
                Statement::Import(import) if outline.mocked.contains(&import.module) => {
                    mocked.insert(import.name.as_str());
                }
                Statement::Import(import) => {
                    symbols.insert(import.name.as_str(), symbol_of(import));
                    dotted.extend(Some(import).filter(|import| import.item == Item::Whole));
                }
                Statement::Type { name, code } => {
                    values.entry(name.as_str()).or_insert((statement, code));
                }
                Statement::Define { name, code: value, .. } | Statement::Step(Step::Bind { name, value, .. }) => {
                    values.insert(name.as_str(), (statement, value));
                    let names = &outline.names;
                    if name.contains('@') || names.assigned.contains(name) || names.rewritten.contains(name) {
                        stateful.insert(name.as_str());
                    }
                }
                Statement::Step(step) => stateful.extend(step.exprs()[0].root().as_var()),
                Statement::Compound { binds, .. } => stateful.extend(binds.iter().map(String::as_str)),
                Statement::Unavailable { name, .. } => stateful.extend([name.as_str()]),
                Statement::Loop { .. } => {}
            }
        }
        symbols.retain(|name, _| !values.contains_key(name));
        let is_own = |name: &str| {
            values.contains_key(name) || outline.root.statements.iter().any(|statement| declares(statement, name))
        };
        stateful.retain(|name| !symbols.contains_key(name) && is_own(name));
        stateful.extend(&mocked);

        let mentions: HashMap<_, _> = values.iter().map(|(name, (_, value))| (*name, value.variables())).collect();
        loop {
            let is_tied = |used: &Vec<&str>| used.iter().any(|name| stateful.contains(name) || name.contains('.'));
            let tied = mentions.iter().filter(|(name, used)| !stateful.contains(*name) && is_tied(used));
            let tied: Vec<_> = tied.map(|(name, _)| *name).collect();
            if tied.is_empty() {
                break;
            }
            stateful.extend(tied);
        }

        let is_shared = |statement: &Statement, value: &Expr| {
            !matches!(statement, Statement::Step(_)) || value.untyped().is_function() || value.size() > MAX_INLINED_SIZE
        };
        let shared = values.iter().filter(|(_, (statement, value))| is_shared(statement, value));
        let mut pending: Vec<_> = shared.map(|(name, _)| *name).filter(|name| !stateful.contains(name)).collect();
        let mut declared = HashMap::default();
        while let Some(name) = pending.pop() {
            if let Some((statement, _)) = values.get(name)
                && declared.insert(name, *statement).is_none()
            {
                symbols.insert(
                    name,
                    Symbol { name: name.into(), provider: Provider::Declared { file: path.into() } }.into(),
                );
                pending.extend(&mentions[name]);
            }
        }
        Self { outline, symbols, declared, mocked, dotted }
    }

    /// An import inside a test or a group. It gets another name if it hides one of the file's symbols.
    pub fn local_import(&self, import: &Import) -> Expr {
        let symbol = symbol_of(import);
        let is_package = import.item == Item::Whole && import.module.specifier.split('.').next() == Some(&import.name);
        if is_package || self.symbols.get(import.name.as_str()).is_none_or(|hidden| *hidden == symbol) {
            return symbol;
        }
        symbol_of(&Import { name: format!("{}2", import.name), ..import.clone() })
    }

    /// The symbol behind `package.member`, if the file has `import package.member`.
    pub fn submodule(&self, package: &str, member: &str) -> Option<Expr> {
        let imports_it = |import: &&&Import| import.module.specifier.split('.').take(2).eq([package, member]);
        self.dotted.iter().filter(|import| import.name == package).find(imports_it).map(|import| symbol_of(import))
    }
}

fn declares(statement: &Statement, name: &str) -> bool {
    match statement {
        Statement::Compound { binds, .. } => binds.iter().any(|bound| bound == name),
        _ => statement.declared_name() == Some(name),
    }
}

pub(super) fn symbol_of(import: &Import) -> Expr {
    let Import { name, module, item, types_only } = import.clone();
    Symbol { name, provider: Provider::Import { module, item, types_only } }.into()
}
