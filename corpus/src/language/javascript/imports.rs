//! Reads what a statement imports, as ESM or through `require`.

use tree_sitter::Node;

use super::literal::{key_name, text};
use crate::case::Item;
use crate::source::{Import, Sources};
use crate::syntax::{Syntax, children, has_token};

/// The imports of one statement; none if it is no import.
pub(crate) fn imports_of(sources: &Sources, syntax: &Syntax, statement: Node) -> Vec<Import> {
    let mut imports = Vec::new();
    let mut add = |specifier: &str, names: Vec<Name>| {
        let module = sources.resolve(&syntax.path, specifier);
        let types_only = has_token(statement, "type");
        imports.extend(names.into_iter().map(|name| Import {
            name: name.local,
            module: module.clone(),
            item: name.item,
            types_only: types_only || name.types_only,
        }));
    };
    match statement.kind() {
        "import_statement" | "export_statement" => {
            let holder = children(statement).into_iter().find(|child| child.kind() == "import_require_clause");
            let source = holder.unwrap_or(statement).child_by_field_name("source");
            if let Some(specifier) = source.and_then(|source| text(syntax, source)) {
                let mut names = Vec::new();
                clause_names(syntax, statement, &mut names);
                add(&specifier, if names.is_empty() { vec![Name::new("", Item::Whole)] } else { names });
            }
        }
        "lexical_declaration" | "variable_declaration" => {
            for declarator in children(statement) {
                let required = declarator.child_by_field_name("value").and_then(|value| required(syntax, value));
                if let (Some(pattern), Some((specifier, item))) = (declarator.child_by_field_name("name"), required) {
                    add(&specifier, pattern_names(syntax, pattern, item));
                }
            }
        }
        "expression_statement" => {
            if let Some((specifier, _)) = statement.named_child(0).and_then(|call| required(syntax, call)) {
                add(&specifier, vec![Name::new("", Item::Whole)]);
            }
        }
        _ => {}
    }
    imports
}

/// The specifier and the item of `require("m")`, `require("m").a` or `await import("m")`.
pub(super) fn required(syntax: &Syntax, value: Node) -> Option<(String, Item)> {
    let (call, callee) = match value.kind() {
        "parenthesized_expression" | "as_expression" => return required(syntax, value.named_child(0)?),
        "member_expression" => {
            let (specifier, Item::Whole) = required(syntax, value.child_by_field_name("object")?)? else { return None };
            return Some((specifier, item(syntax.text_of(value.child_by_field_name("property")?))));
        }
        "await_expression" => (value.named_child(0)?, "import"),
        "call_expression" => (value, "require"),
        _ => return None,
    };
    call.child_by_field_name("function").filter(|function| syntax.text_of(*function) == callee)?;
    Some((text(syntax, *children(call.child_by_field_name("arguments")?).first()?)?, Item::Whole))
}

/// The item that an exported name stands for.
pub(super) fn item(name: &str) -> Item {
    if name == "default" { Item::Default } else { Item::Named(name.into()) }
}

struct Name {
    local: String,
    item: Item,
    types_only: bool,
}

impl Name {
    fn new(local: &str, item: Item) -> Self {
        Self { local: local.into(), item, types_only: false }
    }
}

fn clause_names(syntax: &Syntax, clause: Node, names: &mut Vec<Name>) {
    for part in children(clause) {
        match part.kind() {
            "import_clause" | "named_imports" | "export_clause" | "namespace_import" | "import_require_clause" => {
                clause_names(syntax, part, names);
            }
            "identifier" if clause.kind() == "import_clause" => {
                names.push(Name::new(syntax.text_of(part), Item::Default))
            }
            "identifier" => names.push(Name::new(syntax.text_of(part), Item::Whole)),
            "import_specifier" | "export_specifier" => {
                let Some(name) = part.child_by_field_name("name").and_then(|name| key_name(syntax, name)) else {
                    continue;
                };
                let alias = part.child_by_field_name("alias").map(|alias| syntax.text_of(alias));
                let local = if part.kind() == "import_specifier" { alias.unwrap_or(&name) } else { "" };
                names.push(Name { types_only: has_token(part, "type"), ..Name::new(local, item(&name)) });
            }
            _ => {}
        }
    }
}

fn pattern_names(syntax: &Syntax, pattern: Node, imported: Item) -> Vec<Name> {
    let member = |member: Node| match member.kind() {
        "shorthand_property_identifier_pattern" => {
            Some(Name::new(syntax.text_of(member), item(syntax.text_of(member))))
        }
        "pair_pattern" => {
            let local = member.child_by_field_name("value").filter(|value| value.kind() == "identifier")?;
            Some(Name::new(syntax.text_of(local), item(&key_name(syntax, member.child_by_field_name("key")?)?)))
        }
        _ => None,
    };
    match pattern.kind() {
        "identifier" => vec![Name::new(syntax.text_of(pattern), imported)],
        "object_pattern" if imported == Item::Whole => children(pattern).into_iter().filter_map(member).collect(),
        _ => Vec::new(),
    }
}
