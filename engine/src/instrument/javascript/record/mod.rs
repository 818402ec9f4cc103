//! Rewrites a module for `precedent record`: each named function tells a frame its arguments, branches and outcome.

mod access;
mod function;

use std::collections::HashSet;

use precedent_corpus::language::is_typescript;
use precedent_corpus::syntax::{Syntax, children, field, sides, token, walk};
use serde_json::{Value as Json, json};
use tree_sitter::Node;

use super::{FUNCTIONS, UNTOUCHED, erase, forgo_type_checks};
use crate::instrument::Edits;
use crate::instrument::rewrite::end_of;

/// Hoisted, because a circular import can call into a module before its body ran.
const GETTER: &str = "__precedentModule";
/// Beside `UNTOUCHED`: what is assigned to, what runs before a frame exists, and what a call would turn into other syntax.
const LEFT_ALONE: &[&str] =
    &["formal_parameters", "object_pattern", "array_pattern", "type_query", "jsx_closing_element"];

/// Every line keeps its number. `None` for a module that has no function, or does not parse.
pub fn watched_javascript(syntax: &Syntax) -> Option<String> {
    syntax.check().ok()?;
    let erased = erase::misread_types(syntax);
    let syntax = erased.as_ref().unwrap_or(syntax);
    let mut watcher = Watcher {
        syntax,
        edits: Edits::default(),
        functions: Vec::new(),
        owners: Vec::new(),
        outer: Outer::of(syntax),
    };
    if is_typescript(&syntax.path) {
        forgo_type_checks(syntax, &mut watcher.edits);
    }
    watcher.visit(syntax.root(), None);
    let Watcher { edits, functions, owners, .. } = watcher;
    let facts = json!([syntax.path, functions, owners]);
    (!functions.is_empty()).then(|| {
        format!(
            "{}\nfunction {GETTER}() {{ return {GETTER}.known || ({GETTER}.known = \
             globalThis.process[Symbol.for('precedent.record')](...{facts}, globalThis)); }}\n",
            edits.apply(&syntax.text)
        )
    })
}

struct Watcher<'a> {
    syntax: &'a Syntax,
    edits: Edits,
    /// As `Declared` in `recorder.cjs`.
    functions: Vec<Json>,
    /// The function of each site.
    owners: Vec<usize>,
    outer: Outer<'a>,
}

/// The names that the module binds at its top.
#[derive(Default)]
struct Outer<'a> {
    functions: HashSet<&'a str>,
    /// Its imports and variables.
    others: HashSet<&'a str>,
}

/// The nearest function that has a frame. Its callbacks share that.
#[derive(Clone)]
struct Frame<'a> {
    variable: String,
    function: usize,
    is_callback: bool,
    /// The names that it and the functions around it bind.
    hidden: std::rc::Rc<HashSet<&'a str>>,
}

impl<'a> Outer<'a> {
    fn of(syntax: &'a Syntax) -> Self {
        let mut outer = Self::default();
        walk(syntax.root(), |node| {
            let name = field(node, "name");
            match node.kind() {
                "import_clause" => outer.others.extend(identifiers(syntax, node)),
                "function_declaration" => outer.functions.extend(name.map(|name| syntax.text_of(name))),
                "variable_declarator" => {
                    let is_function = field(node, "value").is_some_and(|value| FUNCTIONS.contains(&value.kind()));
                    let names = if is_function { &mut outer.functions } else { &mut outer.others };
                    names.extend(name.into_iter().flat_map(|name| identifiers(syntax, name)));
                }
                _ => return !FUNCTIONS.contains(&node.kind()),
            }
            false
        });
        outer
    }
}

fn identifiers<'a>(syntax: &'a Syntax, node: Node) -> Vec<&'a str> {
    let mut names = Vec::new();
    walk(node, |inner| {
        if ["identifier", "shorthand_property_identifier_pattern"].contains(&inner.kind()) {
            names.push(syntax.text_of(inner));
        }
        true
    });
    names
}

impl<'a> Watcher<'a> {
    fn visit(&mut self, node: Node<'a>, frame: Option<&Frame<'a>>) {
        if UNTOUCHED.contains(&node.kind()) || LEFT_ALONE.contains(&node.kind()) {
            return;
        }
        if FUNCTIONS.contains(&node.kind()) {
            return self.function(node, frame);
        }
        if node.kind() == "class_body" {
            self.implied_constructor(node);
        }
        if let Some(frame) = frame {
            self.statement(node, frame);
            self.access(node, frame);
        }
        let fixed = match node.kind() {
            "new_expression" => field(node, "constructor"),
            "jsx_opening_element" | "jsx_self_closing_element" => field(node, "name"),
            _ => None,
        };
        children(node).into_iter().filter(|child| Some(*child) != fixed).for_each(|child| self.visit(child, frame));
    }

    fn site(&mut self, frame: &Frame) -> usize {
        self.owners.push(frame.function);
        self.owners.len() - 1
    }

    /// Makes an expression the last argument of a call, which `opening` begins.
    fn pass(&mut self, node: Node, opening: String) {
        let (open, close) = if node.kind() == "sequence_expression" { ("(", "))") } else { ("", ")") };
        self.edits.open(node.start_byte(), opening + open);
        self.edits.close(end_of(node), close);
    }

    fn statement(&mut self, node: Node<'a>, frame: &Frame) {
        let it = &frame.variable;
        let inner = children(node).first().copied();
        match (node.kind(), inner) {
            ("if_statement" | "while_statement" | "ternary_expression", _) => {
                let Some(condition) = field(node, "condition") else { return };
                let is_bracketed = node.kind() != "ternary_expression";
                let Some(condition) = (if is_bracketed { children(condition).pop() } else { Some(condition) }) else {
                    return;
                };
                let (site, _) = (self.site(frame), self.site(frame));
                self.pass(condition, format!("{it}.test({site}, "));
            }
            ("binary_expression", _) => {
                let is_lazy = |(_, operator, _): &(Node, Node, Node)| ["&&", "||", "??"].contains(&operator.kind());
                if let Some((.., right)) = sides(node).filter(is_lazy) {
                    let site = self.site(frame);
                    self.pass(right, format!("{it}.at({site}, "));
                }
            }
            ("switch_case" | "switch_default", _) => {
                let (site, Some(colon)) = (self.site(frame), token(node, ":")) else { return };
                self.edits.close(colon.end_byte(), format!("{it}.at({site});"));
            }
            ("catch_clause", _) => {
                let (site, Some(body)) = (self.site(frame), field(node, "body")) else { return };
                let error = field(node, "parameter").filter(|error| error.kind() == "identifier");
                let error = error.map_or("undefined", |error| self.syntax.text_of(error));
                let resume = if frame.is_callback { String::new() } else { format!("{it}.resume();") };
                self.edits.open(body.start_byte() + 1, format!("{resume}{it}.caught({error});{it}.at({site});"));
            }
            ("return_statement", Some(value)) if !frame.is_callback => self.pass(value, format!("{it}.returned(")),
            ("await_expression", Some(value)) => {
                self.pass(node, format!("{it}.awaited("));
                if !frame.is_callback {
                    self.pass(node, format!("{it}.resume("));
                }
                self.pass(value, format!("{it}.{}(", if frame.is_callback { "awaiting" } else { "suspend" }));
            }
            _ => {}
        }
    }
}
