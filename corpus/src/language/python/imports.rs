//! Reads what a statement imports.

use tree_sitter::Node;

use crate::case::Item;
use crate::source::{Import, Sources};
use crate::syntax::{Syntax, children};

/// The imports of one statement; none if it is no import. `from m import *` is a `Whole` with no name.
pub(crate) fn imports_of(sources: &Sources, syntax: &Syntax, statement: Node) -> Vec<Import> {
    if !matches!(statement.kind(), "import_statement" | "import_from_statement") {
        return Vec::new();
    }
    let dotted = |node: Node| syntax.text_of(node).replace(|letter: char| letter.is_whitespace() || letter == '\\', "");
    let from = statement.child_by_field_name("module_name");
    let module = from.map(|from| sources.resolve(&syntax.path, &dotted(from)));
    let types_only = is_for_type_checker(syntax, statement);
    let import = |part: Node| {
        let name = dotted(part.child_by_field_name("name").unwrap_or(part));
        let alias = part.child_by_field_name("alias").map(dotted);
        let (local, module, item) = match module.clone() {
            Some(module) if part.kind() == "wildcard_import" => (String::new(), module, Item::Whole),
            Some(module) => (name.clone(), module, Item::Named(name)),
            None => {
                (name.split('.').next().unwrap_or_default().into(), sources.resolve(&syntax.path, &name), Item::Whole)
            }
        };
        Import { name: alias.unwrap_or(local), module, item, types_only }
    };
    children(statement).into_iter().filter(|part| Some(*part) != from).map(import).collect()
}

fn is_for_type_checker(syntax: &Syntax, statement: Node) -> bool {
    let condition = statement.parent().and_then(|block| block.parent()?.child_by_field_name("condition"));
    let last_name = |condition: Node| syntax.text_of(condition).rsplit('.').next() == Some("TYPE_CHECKING");
    condition.is_some_and(|condition| matches!(condition.kind(), "identifier" | "attribute") && last_name(condition))
}
