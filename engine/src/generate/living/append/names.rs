//! Keeps the top-level names of new tests apart from those of the file that they join.

use std::collections::{BTreeMap, HashSet};

use precedent_corpus::Language;
use precedent_corpus::syntax::{Syntax, children, field, has_token, walk};
use tree_sitter::Node;

use crate::generate::edit::Edit;

pub struct Names {
    /// Declared or only used: a new declaration would also hide a global or a fixture.
    in_host: HashSet<String>,
    in_new: HashSet<String>,
    joint: &'static str,
    pub renamed: BTreeMap<String, String>,
}

impl Names {
    pub fn of(host: &Syntax, new: &Syntax) -> Self {
        let all = |syntax: &Syntax| variables(syntax.root()).into_iter().map(|it| syntax.text_of(it).into()).collect();
        let joint = if host.language == Language::Python { "_" } else { "" };
        Self { in_host: all(host), in_new: all(new), joint, renamed: BTreeMap::new() }
    }

    /// The name under which the new tests may declare `name`.
    pub fn claim(&mut self, name: &str) -> String {
        if !self.in_host.contains(name) {
            return name.into();
        }
        let is_class = name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
        let mut numbered = (2..).map(|number| format!("{name}{}{number}", if is_class { "" } else { self.joint }));
        let free = numbered.find(|other| !self.in_host.contains(other) && !self.in_new.contains(other));
        let free = self.renamed.entry(name.into()).or_insert(free.expect("the numbers never run out"));
        self.in_new.insert(free.clone());
        free.clone()
    }
}

/// The identifiers that name a variable or a type, as opposed to a member, a keyword argument or a module.
fn variables(root: Node<'_>) -> Vec<Node<'_>> {
    let mut found = Vec::new();
    walk(root, |node| {
        let is_field = |name| node.parent().and_then(|parent| field(parent, name)) == Some(node);
        let is_variable = match (node.kind(), node.parent().map_or("", |parent| parent.kind())) {
            ("identifier", "attribute") => !is_field("attribute"),
            ("identifier", "keyword_argument") => !is_field("name"),
            ("identifier", "function_definition") => !node.parent().is_some_and(is_method),
            ("identifier", "import_specifier") => is_field("alias") || node.next_named_sibling().is_none(),
            ("dotted_name", "aliased_import") => return false,
            ("dotted_name", _) if is_field("module_name") => return false,
            (kind, _) => ["identifier", "type_identifier"].contains(&kind) || kind.starts_with("shorthand_property"),
        };
        found.extend(is_variable.then_some(node));
        true
    });
    found
}

fn is_method(function: Node) -> bool {
    let mut around = std::iter::successors(function.parent(), Node::parent);
    around
        .find(|outer| !["block", "decorated_definition"].contains(&outer.kind()))
        .is_some_and(|outer| outer.kind() == "class_definition")
}

/// The names that a top-level statement declares.
pub fn declared<'s>(syntax: &'s Syntax, statement: Node) -> Vec<&'s str> {
    let targets = match statement.kind() {
        "lexical_declaration" | "variable_declaration" => {
            children(statement).into_iter().filter_map(|declarator| field(declarator, "name")).collect()
        }
        "expression_statement" if syntax.language == Language::Python => Vec::from_iter(
            statement.named_child(0).filter(|it| it.kind() == "assignment").and_then(|it| field(it, "left")),
        ),
        _ => Vec::from_iter(field(field(statement, "definition").unwrap_or(statement), "name")),
    };
    let is_bound = |target: &Node| !["attribute", "subscript"].contains(&target.kind());
    targets.into_iter().filter(is_bound).flat_map(variables).map(|name| syntax.text_of(name)).collect()
}

/// Every variable of one name changes, so a local one stays as apart from the others as it was.
pub fn renames(syntax: &Syntax, statement: Node, renamed: &BTreeMap<String, String>) -> Vec<Edit> {
    let rename = |node: Node| {
        let (old, new) = renamed.get_key_value(syntax.text_of(node))?;
        let is_key_too = node.kind().starts_with("shorthand_property");
        Some(Edit::replace(node.byte_range(), if is_key_too { format!("{old}: {new}") } else { new.clone() }))
    };
    variables(statement).into_iter().filter_map(rename).collect()
}

/// Whether the new statement is a copy of the host's helper, however a formatter has laid it out.
pub fn is_same_helper((host, own): (&Syntax, Node), (new, copy): (&Syntax, Node)) -> bool {
    let names = declared(new, copy);
    let is_helper = !has_token(copy, "let") && names.iter().all(|name| !name.to_lowercase().starts_with("test"));
    is_helper && !names.is_empty() && names == declared(host, own) && tokens(new, copy) == tokens(host, own)
}

/// Without comments, and the marks that formatters add and remove.
pub fn tokens(syntax: &Syntax, node: Node) -> Vec<String> {
    let mut tokens = Vec::new();
    walk(node, |node| {
        let text = syntax.text_of(node);
        let is_token = !node.is_extra() && (node.child_count() == 0 || node.kind() == "string");
        if is_token && ![",", ";"].contains(&text) {
            tokens.push(text.replace('\'', "\"").replace('\r', ""));
        }
        !node.is_extra() && !is_token
    });
    tokens
}
