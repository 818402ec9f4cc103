//! Joins the text of a new test file to that of another, its host.

use std::collections::BTreeMap;

use camino::Utf8Path;
use itertools::Itertools;
use precedent_corpus::Language;
use precedent_corpus::case::Item;
use precedent_corpus::mine::{GENERATED_END_MARK, GENERATED_MARK};
use precedent_corpus::source::{Import, Sources};
use precedent_corpus::syntax::{Syntax, children, field};
use tree_sitter::Node;

use super::imports::{self, Statement};
use super::names::{self, Names};
use super::parse;
use crate::generate::edit::{Edit, apply};

const HOOKS: [&str; 10] = [
    "beforeEach",
    "afterEach",
    "beforeAll",
    "afterAll",
    "before",
    "after",
    "setup",
    "teardown",
    "suiteSetup",
    "suiteTeardown",
];

/// How to write what the new tests need around them.
pub struct Manner<'a> {
    pub group_word: &'a str,
    /// Of a group, as a literal.
    pub title: &'a str,
    pub indent: &'a str,
    /// What ends a statement.
    pub end: &'a str,
    /// The host is the team's, so comments tell the new tests from theirs.
    pub is_marked: bool,
}

/// Fails with the reason. Neither text has a byte order mark.
pub fn merge(sources: &Sources, path: &Utf8Path, host: &str, new: &str, manner: &Manner) -> Result<String, String> {
    let newline = if 2 * host.matches("\r\n").count() > host.matches('\n').count() { "\r\n" } else { "\n" };
    let host =
        parse(path, if host.is_empty() || host.ends_with('\n') { host.into() } else { format!("{host}{newline}") })?;
    let new = parse(path, new.replace("\r\n", "\n"))?;
    let is_python = host.language == Language::Python;
    let (theirs, mut ours) = (Statement::all(sources, &host), Statement::all(sources, &new));
    let rest = |node: &Node| !imports::is_prologue(*node) && ours.iter().all(|import| import.node != *node);
    let statements = children(new.root()).into_iter().filter(rest).collect_vec();
    if is_python
        && statements
            .iter()
            .any(|node| names::tokens(&new, *node).iter().any(|it| it == "autouse" || it == "pytestmark"))
    {
        return Err("their set-up would apply to the tests that are there".into());
    }
    let hook = statements.iter().filter_map(|node| callee(&new, *node)).find(|callee| HOOKS.contains(callee));
    import_beside(&mut ours, hook, manner.group_word);

    let mut names = Names::of(&host, &new);
    let edits = imports::add(sources, (&host, &theirs), (&new, &ours), &mut names, manner.end);
    let is_copy =
        |node: &Node| children(host.root()).into_iter().any(|own| names::is_same_helper((&host, own), (&new, *node)));
    let statements = statements.into_iter().filter(|node| !is_copy(node)).collect_vec();
    statements.iter().flat_map(|node| names::declared(&new, *node)).for_each(|name| drop(names.claim(name)));
    let finish = |imports: Vec<Edit>, tests| {
        let edits = imports.into_iter().chain([tests]).map(|it| Edit { text: it.text.replace('\n', newline), ..it });
        Ok(apply(&host.text, edits.collect()))
    };
    if let ([group], None, false) = (&statements[..], hook, manner.is_marked)
        && let Some(edit) = in_namesake(&host, &new, *group, &names.renamed, manner)
    {
        return finish(edits, edit);
    }
    let mut body = body(&new, &statements, &names.renamed);
    // At the top level, a hook would run for the host's tests too.
    if hook.is_some() {
        let Manner { group_word, title, indent, end, .. } = manner;
        let lines = body.lines().map(|line| if line.is_empty() { String::new() } else { format!("{indent}{line}") });
        body = format!("{group_word}({title}, () => {{\n{}\n}}){end}", lines.collect_vec().join("\n"));
    }
    let (gap, comment) = if is_python { ("\n\n", "#") } else { ("\n", "//") };
    if manner.is_marked {
        let mark = new.text.lines().find(|line| line.contains(GENERATED_MARK)).unwrap_or_default();
        body = format!("{mark}\n{body}\n{}{comment} {GENERATED_END_MARK}.", if is_python { gap } else { "" });
    }
    finish(edits, at_the_end(&host, &body, gap))
}

/// Puts a group's tests at the end of the host's group of the same title, where both hold nothing but tests.
fn in_namesake(
    host: &Syntax,
    new: &Syntax,
    group: Node,
    renamed: &BTreeMap<String, String>,
    manner: &Manner,
) -> Option<Edit> {
    let (title, ours) = tests_of(new, group, manner)?;
    let mut groups = children(host.root()).into_iter().filter_map(|node| tests_of(host, node, manner));
    let last = groups.rfind(|(own, _)| *own == title)?.1.pop().filter(|last| last.next_named_sibling().is_none())?;
    Some(Edit::insert(last.end_byte(), format!("\n\n{}{}", manner.indent, body(new, &ours, renamed))))
}

fn tests_of<'s>(syntax: &'s Syntax, group: Node<'s>, manner: &Manner) -> Option<(&'s str, Vec<Node<'s>>)> {
    callee(syntax, group).filter(|callee| *callee == manner.group_word)?;
    let [title, function] = children(field(group.named_child(0)?, "arguments")?)[..] else { return None };
    let tests = children(field(function, "body")?);
    let is_test = |node: &Node| callee(syntax, *node).is_some_and(|callee| ["it", "test"].contains(&callee));
    tests.iter().all(is_test).then(|| (syntax.text_of(title), tests))
}

fn callee<'s>(syntax: &'s Syntax, statement: Node) -> Option<&'s str> {
    Some(syntax.text_of(field(statement.named_child(0)?, "function")?))
}

/// Imports `name` from where `neighbour` comes, if that is imported and `name` is not.
fn import_beside(statements: &mut [Statement], neighbour: Option<&str>, name: &str) {
    let has = |statement: &Statement, name| statement.imports.iter().any(|import| Some(import.name.as_str()) == name);
    if let Some(statement) = statements.iter_mut().find(|it| has(it, neighbour) && !has(it, Some(name))) {
        let import = Import { name: name.into(), item: Item::Named(name.into()), ..statement.imports[0].clone() };
        statement.imports.push(import);
    }
}

/// The statements under their new names, each with the blank lines and comments before it.
fn body(new: &Syntax, statements: &[Node], renamed: &BTreeMap<String, String>) -> String {
    let text = |node: &Node| {
        let earlier = std::iter::successors(node.prev_named_sibling(), Node::prev_named_sibling);
        let mut earlier =
            earlier.filter(|earlier| !earlier.is_extra() || new.text_of(*earlier).contains(GENERATED_MARK));
        let block = node.parent().filter(|parent| *parent != new.root());
        let start =
            earlier.next().map_or(block.map_or(0, |block| block.start_byte() + 1), |earlier| earlier.end_byte());
        let shifted = |edit: Edit| Edit::replace(edit.range.start - start..edit.range.end - start, edit.text);
        apply(&new.text[start..node.end_byte()], names::renames(new, *node, renamed).into_iter().map(shifted).collect())
    };
    statements.iter().map(text).join("").trim().into()
}

/// Python's `if __name__ == "__main__"` stays last.
fn at_the_end(host: &Syntax, body: &str, gap: &str) -> Edit {
    let is_main = |last: &Node| field(*last, "condition").is_some_and(|it| host.text_of(it).starts_with("__name__"));
    let main = children(host.root()).pop().filter(is_main).map(|main| main.start_byte());
    let before = &host.text[..main.unwrap_or(host.text.len())];
    let blank_lines = before[before.trim_end().len()..].matches('\n').count().saturating_sub(1);
    let missing = if before.is_empty() { "" } else { &gap[blank_lines.min(gap.len())..] };
    Edit::insert(before.len(), format!("{missing}{body}\n{}", if main.is_some() { gap } else { "" }))
}
