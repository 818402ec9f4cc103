//! Lowers pytest and unittest suites.

mod assertion;
mod docs;
mod expr;
mod group;
mod statement;
mod text;

pub(crate) use docs::{doc_tests, page_tests};
use tree_sitter::Node;

use crate::mine::outline::{Group, Outline, Scopes};
use crate::mine::{Habits, Style};
use crate::source::Sources;
use crate::syntax::{Syntax, children, field};

struct Lowering<'s> {
    sources: &'s Sources<'s>,
    syntax: &'s Syntax,
    scopes: Scopes<'s>,
    /// The names of the class body being carried as text, which its functions do not see.
    class_names: Vec<&'s str>,
    /// `self` and `cls` stand for a class of tests.
    in_test_class: bool,
    /// The classes whose tests run only in those that inherit them.
    mixins: Vec<String>,
    habits: Habits,
}

pub(crate) fn outline(sources: &Sources, syntax: &Syntax) -> Outline {
    let mut lowering = Lowering {
        sources,
        syntax,
        scopes: Scopes::default(),
        class_names: Vec::new(),
        in_test_class: false,
        mixins: Vec::new(),
        habits: Habits::default(),
    };
    let mut root = Group::default();
    lowering.fill_group(syntax.root(), &mut root);
    root.groups.retain(|class| !lowering.mixins.contains(&class.title));
    let postpones = children(syntax.root()).into_iter().any(|statement| {
        statement.kind() == "future_import_statement" && syntax.text_of(statement).contains("annotations")
    });
    let style = Style { postpones_annotations: Some(postpones), ..lowering.habits.style(syntax) };
    Outline { root, style, names: lowering.scopes.names, mocked: Vec::new() }
}

impl<'s> Lowering<'s> {
    fn text(&self, node: Node) -> &'s str {
        self.syntax.text_of(node)
    }
}

/// A `def` or a `class`, without its decorators.
fn undecorated(node: Node<'_>) -> Node<'_> {
    field(node, "definition").unwrap_or(node)
}

fn is_scope(node: Node) -> bool {
    matches!(node.kind(), "function_definition" | "class_definition" | "lambda")
}

/// Whether a node of one of these kinds lies in `body`, outside the functions and classes in it.
fn holds(body: Node, kinds: &[&str]) -> bool {
    let mut found = false;
    crate::syntax::walk(body, |node| {
        found |= kinds.contains(&node.kind());
        !found && !is_scope(node) && node.kind() != "call"
    });
    found
}
