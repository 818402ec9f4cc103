//! Lowers vitest, jest and mocha suites.

mod assertion;
mod docs;
mod expr;
mod group;
mod jsx;
mod scope;
mod statement;
mod text;

pub(crate) use docs::doc_tests;
use tree_sitter::Node;

use crate::case::{Item, ModuleRef};
use crate::mine::outline::{Group, Outline, Scopes, Statement};
use crate::mine::{Assertions, Habits, Style};
use crate::source::{Import, Sources};
use crate::syntax::{Syntax, children, field};

struct Lowering<'s> {
    sources: &'s Sources<'s>,
    syntax: &'s Syntax,
    scopes: Scopes<'s>,
    /// `this` belongs to a function inside the test, and is not mocha's context.
    has_own_this: bool,
    /// The names that stand for mocha's context, after `var test = this`.
    contexts: Vec<&'s str>,
    /// The functions in which tests or hooks are declared.
    test_makers: Vec<&'s str>,
    habits: Habits,
    mocked: Vec<ModuleRef>,
}

pub(crate) fn outline(sources: &Sources, syntax: &Syntax) -> Outline {
    let mut lowering = Lowering {
        sources,
        syntax,
        scopes: Scopes::default(),
        has_own_this: false,
        contexts: Vec::new(),
        test_makers: Vec::new(),
        habits: Habits::default(),
        mocked: Vec::new(),
    };
    let mut root = Group::default();
    lowering.fill_group(syntax.root(), &mut root);
    lowering.drop_test_makers(&mut root, &[]);
    let first = children(syntax.root()).first().map(|statement| syntax.text_of(*statement));
    let is_strict = Some(first.is_some_and(|text| text.trim_matches(['\'', '"', ';']) == "use strict"));
    let style = Style { is_strict, ..style(&root, lowering.habits.style(syntax)) };
    Outline { root, style, names: lowering.scopes.names, mocked: lowering.mocked }
}

fn style(root: &Group, mut style: Style) -> Style {
    let imports = || {
        root.statements
            .iter()
            .filter_map(|statement| if let Statement::Import(import) = statement { Some(import) } else { None })
    };
    style.wraps_groups = match &root.groups[..] {
        [] => None,
        // A lone group of plain tests may as well be one subject's.
        [only] if only.groups.is_empty() => None,
        groups => Some(groups.len() == 1 && root.tests.is_empty()),
    };
    let is_entry = |name: &str| ["expect", "assert", "chai"].contains(&name);
    let declares_entry = root.statements.iter().filter_map(Statement::declared_name).any(is_entry);
    style.imports_assertions =
        style.assertions.map(|_| declares_entry || imports().any(|import| is_entry(&import.name)));
    if let Some(word) = &style.test_word {
        style.imports_runner = Some(imports().any(|import| import.name == *word));
    }
    let is_from_node = |import: &Import| import.module.specifier.trim_start_matches("node:").starts_with("assert");
    if let Some(import) =
        imports().find(|it| is_from_node(it)).filter(|_| style.assertions == Some(Assertions::ChaiAssert))
    {
        style.assertions = Some(Assertions::NodeAssert);
        style.assert_module = Some(import.module.specifier.clone());
        style.assert_is_namespace = (style.requires != Some(true)).then_some(import.item == Item::Whole);
    }
    style
}

impl<'s> Lowering<'s> {
    fn text(&self, node: Node) -> &'s str {
        self.syntax.text_of(node)
    }
}

fn is_function(node: Node) -> bool {
    matches!(
        node.kind(),
        "arrow_function"
            | "function_expression"
            | "function_declaration"
            | "generator_function"
            | "generator_function_declaration"
            | "method_definition"
    )
}
