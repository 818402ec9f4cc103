//! Finds a function's body in its module, and writes another in its place.

use std::ops::Range;

use itertools::Itertools;
use precedent_corpus::Language;
use precedent_corpus::case::Expr;
use precedent_corpus::case::print::Printer;
use precedent_corpus::syntax::{Syntax, children, field, walk};
use tree_sitter::Node;

use super::example::{Example, Expected};
use super::search::{Branch, fill};
use super::signature::TYPESCRIPT_STUB;
use crate::generate::edit::{Edit, apply};

pub const FAKE_MARK: &str = "Fake it: this only looks up the examples of its tests.";
pub const FAKE_REFUSAL: &str = "not implemented";

pub struct Body<'s> {
    syntax: &'s Syntax,
    /// With its braces; in Python, from the colon or the docstring on.
    range: Range<usize>,
}

impl<'s> Body<'s> {
    /// Of a function at the top of the module.
    pub fn of(syntax: &'s Syntax, name: &str) -> Option<Self> {
        let mut found = None;
        walk(syntax.root(), |node| {
            let function = field(node, "value").unwrap_or(node);
            let body = field(function, "body");
            if field(node, "name").is_some_and(|own| syntax.text_of(own) == name)
                && function.kind().contains("function")
            {
                found = body.map(|body| (function, body));
            }
            body.is_none()
        });
        let (function, body) = found?;
        if syntax.language == Language::JavaScript {
            return Some(Self { syntax, range: body.byte_range() });
        }
        let is_docstring = |first: &Node| {
            first.named_child(0).is_some_and(|node| node.kind() == "string" && first.kind() == "expression_statement")
        };
        let colon = function.children(&mut function.walk()).find(|token| token.kind() == ":");
        let before = children(body).first().copied().filter(is_docstring).or(colon)?;
        Some(Self { syntax, range: before.end_byte()..function.end_byte() })
    }

    pub fn text(&self) -> &str {
        &self.syntax.text[self.range.clone()]
    }

    /// It has no statement and no comment.
    pub fn is_empty(&self) -> bool {
        let inside = self.text().trim_matches(|c: char| c.is_whitespace() || "{};".contains(c));
        ["", "pass", "...", TYPESCRIPT_STUB].contains(&inside)
    }

    /// The same however a formatter lays the body out.
    pub fn essence(&self) -> String {
        self.text()
            .chars()
            .filter(|c| !c.is_whitespace() && *c != ';')
            .map(|c| if c == '\'' { '"' } else { c })
            .collect()
    }

    /// The module's text with these lines for the body.
    pub fn replaced(&self, lines: &[String], printer: &Printer) -> String {
        let text = &self.syntax.text;
        // Python's docstring is already indented.
        let line_start = text[..self.range.start].rfind('\n').map_or(0, |at| at + 1);
        let own_indent = text[line_start..].lines().take(2).map(|line| &line[..line.len() - line.trim_start().len()]);
        let is_python = self.syntax.language == Language::Python;
        let indent = own_indent.filter(|_| is_python).find(|indent| !indent.is_empty()).unwrap_or(&printer.indent);
        let body = lines.iter().flat_map(|line| line.lines()).map(|line| format!("\n{indent}{line}")).join("");
        let mut edits = Vec::new();
        if is_python && body.contains("math.") {
            edits.extend(import_math(self.syntax));
        }
        edits.push(Edit::replace(self.range.clone(), if is_python { body } else { format!("{{{body}\n}}") }));
        edits.iter_mut().for_each(|edit| edit.text = in_line_ends_of(text, &edit.text));
        apply(text, edits)
    }
}

pub fn in_line_ends_of(host: &str, text: &str) -> String {
    if host.contains("\r\n") { text.replace('\n', "\r\n") } else { text.into() }
}

fn import_math(syntax: &Syntax) -> Option<Edit> {
    let statements = children(syntax.root());
    if statements.iter().any(|statement| syntax.text_of(*statement) == "import math") {
        return None;
    }
    let is_opening = |node: &&Node| {
        node.kind() == "future_import_statement" || node.named_child(0).is_some_and(|first| first.kind() == "string")
    };
    let first = statements.iter().find(|node| !is_opening(node))?;
    let gap = if first.kind().starts_with("import") { "\n" } else { "\n\n\n" };
    Some(Edit::insert(first.start_byte(), format!("import math{gap}")))
}

pub fn lines(branches: &[Branch], printer: &Printer) -> Vec<String> {
    let is_python = printer.language == Language::Python;
    let (indent, end) = (&printer.indent, if printer.semicolons && !is_python { ";" } else { "" });
    let spelled = |Branch { condition, expected }: &Branch| {
        let statement = match expected {
            Expected::Returns(value) => format!("return {}{end}", printer.expr(value)),
            Expected::Throws { class, message } => {
                let message = printer.expr(&Expr::text(message.as_deref().unwrap_or("invalid argument")));
                let (word, usual) = if is_python { ("raise", "ValueError") } else { ("throw new", "Error") };
                format!("{word} {}({message}){end}", class.as_deref().unwrap_or(usual))
            }
        };
        let inner = statement.replace('\n', &format!("\n{indent}"));
        match condition {
            Some(condition) if is_python => format!("if {condition}:\n{indent}{inner}"),
            Some(condition) => format!("if ({condition}) {{\n{indent}{inner}\n}}"),
            None => statement,
        }
    };
    branches.iter().map(spelled).collect()
}

/// A branch for each example, under a comment that says so. Any other input is refused.
pub fn fake_lines(examples: &[Example], params: &[String], printer: &Printer) -> Vec<String> {
    let is_python = printer.language == Language::Python;
    let equals = |(param, value): (&String, &Expr)| {
        let spelling = match value {
            _ if is_python => "$0 == $1",
            Expr::Seq(..) | Expr::Map(_) => "JSON.stringify($0) === JSON.stringify($1)",
            _ => "$0 === $1",
        };
        fill(spelling, &[param, &printer.expr(value)])
    };
    let row = |example: &Example| Branch {
        condition: Some(params.iter().zip(&example.args).map(equals).join(if is_python { " and " } else { " && " })),
        expected: example.expected.clone(),
    };
    let class = is_python.then(|| "NotImplementedError".into());
    let rest = Branch { condition: None, expected: Expected::Throws { class, message: Some(FAKE_REFUSAL.into()) } };
    let comment = format!("{} {FAKE_MARK}", if is_python { "#" } else { "//" });
    [vec![comment], lines(&examples.iter().map(row).chain([rest]).collect_vec(), printer)].concat()
}
