//! Finds the literal behind an expected value, and rewrites as little of it as it can.

use itertools::Itertools;
use precedent_corpus::Language;
use precedent_corpus::case::print::Printer;
use precedent_corpus::case::{Expr, Provider, SeqKind};
use precedent_corpus::syntax::{Syntax, children, field, walk};
use tree_sitter::Node;

use super::javascript::{self, untyped};
use super::python;
use crate::generate::edit::Edit;
use crate::generate::observe::{Writer, are_equal};
use crate::runner::Value;

/// The names that a literal may hold.
const BUILT_IN: [&str; 8] = ["undefined", "NaN", "Infinity", "Map", "Set", "Date", "float", "set"];

/// Where the value of `node` is written: there, in a variable of its test, or in a table. It ran `runs` times, and
/// `run` is the one that is meant. `None` where anything else uses that value too.
pub fn origin<'t>(syntax: &'t Syntax, node: Node<'t>, (run, runs): (usize, usize)) -> Option<Node<'t>> {
    if node.kind() != "identifier" {
        return Some(node);
    }
    let name = syntax.text_of(node);
    let cells = if syntax.language == Language::Python { python::cells } else { javascript::cells };
    let mut scopes = std::iter::successors(node.parent(), Node::parent);
    match scopes.find_map(|scope| Some((scope, cells(syntax, scope, name)?))) {
        Some((scope, cells)) => (cells.len() == runs && uses(syntax, scope, name).len() == 2).then(|| cells[run]),
        None => written_value(syntax, node).or(Some(node)),
    }
}

/// The node itself or, for a variable that nothing else uses, what it was given.
pub fn written_value<'t>(syntax: &Syntax, node: Node<'t>) -> Option<Node<'t>> {
    if node.kind() != "identifier" {
        return Some(node);
    }
    let is_scope = |outer: &Node| ["block", "statement_block", "module", "program"].contains(&outer.kind());
    let scopes = std::iter::successors(node.parent(), Node::parent).filter(is_scope);
    let uses = scopes.map(|scope| uses(syntax, scope, syntax.text_of(node))).find(|uses| uses.len() > 1)?;
    let [declared, _] = uses[..] else { return None };
    let declaration = declared.parent().filter(|it| ["variable_declarator", "assignment"].contains(&it.kind()))?;
    field(declaration, "value").or(field(declaration, "right")).filter(|value| *value != declared)
}

fn uses<'t>(syntax: &Syntax, scope: Node<'t>, name: &str) -> Vec<Node<'t>> {
    let mut found = Vec::new();
    walk(scope, |node| {
        let is_variable = node.kind() == "identifier" || node.kind().starts_with("shorthand_property");
        found.extend((is_variable && syntax.text_of(node) == name).then_some(node));
        true
    });
    found
}

pub struct Rewriter<'a> {
    pub syntax: &'a Syntax,
    pub writer: &'a Writer<'a>,
    pub printer: Printer,
}

impl Rewriter<'_> {
    /// Makes `node`, which gave `old`, give `new`. A part that a person has put a name or a call in stays as it is.
    pub fn edits(&self, node: Node, old: &Value, new: &Value) -> Vec<Edit> {
        let node = untyped(node);
        if are_equal(old, new, self.syntax.language == Language::Python) {
            return Vec::new();
        }
        if let Some(parts) = self.parts(node, old, new) {
            return parts.into_iter().flat_map(|(node, old, new)| self.edits(node, old, new)).collect();
        }
        let is_name = matches!(old, Value::Class(_)) && node.kind() == "identifier";
        let quote = self.syntax.text_of(node).chars().find(|c| ['\'', '"'].contains(c));
        let printer = Printer { quote: quote.unwrap_or(self.printer.quote), ..self.printer.clone() };
        let literal = self.literal(new).filter(|_| is_name || self.is_literal(node));
        Vec::from_iter(literal.map(|literal| Edit::replace(node.byte_range(), printer.expr(&literal))))
    }

    /// `None` where the value cannot be written, or needs an import that the file lacks.
    pub fn literal(&self, value: &Value) -> Option<Expr> {
        let is_missing = |expr: &Expr| match expr {
            Expr::Symbol(symbol) if symbol.provider != Provider::Global => {
                uses(self.syntax, self.syntax.root(), &symbol.name).is_empty()
            }
            _ => false,
        };
        self.writer.literal(value).filter(|literal| !literal.any(&is_missing))
    }

    /// The items of a list or the values of an object, if the old and the new have the same shape.
    fn parts<'t, 'v>(
        &self,
        node: Node<'t>,
        old: &'v Value,
        new: &'v Value,
    ) -> Option<Vec<(Node<'t>, &'v Value, &'v Value)>> {
        let nodes = children(node);
        let is_spread = |item: &Node| item.kind() == "spread_element" || item.kind().ends_with("_splat");
        match (node.kind(), old, new) {
            _ if nodes.iter().any(is_spread) => None,
            (
                "array" | "list" | "tuple",
                Value::Seq { kind, items, .. },
                Value::Seq { kind: other, len, items: others },
            ) => {
                let is_alike =
                    kind == other && *kind != SeqKind::Set && [items.len(), others.len(), *len] == [nodes.len(); 3];
                is_alike.then(|| itertools::izip!(nodes, items, others).collect())
            }
            ("object" | "dictionary", Value::Map { entries, .. }, Value::Map { entries: others, .. }) => {
                let others = others
                    .iter()
                    .filter(|(key, value)| *value != Value::Undefined || entries.iter().any(|(own, _)| own == key));
                let others = others.collect_vec();
                let part = |(at, pair): (usize, &Node<'t>)| {
                    // JavaScript puts the keys that are numbers first.
                    let name = Value::Text(
                        self.syntax.text_of(field(*pair, "key").unwrap_or(*pair)).trim_matches(['\'', '"']).into(),
                    );
                    let (key, old) = entries.iter().find(|(key, _)| *key == name).unwrap_or(&entries[at]);
                    Some((
                        field(*pair, "value").unwrap_or(*pair),
                        old,
                        &others.iter().find(|(other, _)| other == key)?.1,
                    ))
                };
                ([entries.len(), others.len()] == [nodes.len(); 2])
                    .then(|| nodes.iter().enumerate().map(part).collect())?
            }
            _ => None,
        }
    }

    fn is_literal(&self, node: Node) -> bool {
        let mut is_literal = true;
        walk(node, |node| {
            let text = self.syntax.text_of(node);
            let is_enum_member = node.kind() == "attribute" && text.starts_with(char::is_uppercase);
            let is_name = node.kind() == "identifier" || node.kind().starts_with("shorthand_property");
            is_literal &= !node.is_extra() && node.kind() != "regex" && (!is_name || BUILT_IN.contains(&text));
            !is_enum_member
        });
        is_literal
    }
}
