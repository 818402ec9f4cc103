//! Gives a host file the imports that new tests need: in the lists that it has, or in statements among its own.

use std::collections::BTreeMap;

use itertools::Itertools;
use precedent_corpus::Language;
use precedent_corpus::case::Item;
use precedent_corpus::source::{Import, Sources};
use precedent_corpus::syntax::{Syntax, children, has_token, walk};
use tree_sitter::Node;

use super::names::Names;
use crate::generate::edit::Edit;
use crate::generate::render::is_standard;

/// What these export is also global in some projects.
const RUNNERS: [&str; 3] = ["vitest", "@jest/globals", "mocha"];

/// A top-level statement that imports.
pub struct Statement<'t> {
    pub node: Node<'t>,
    /// At least one.
    pub imports: Vec<Import>,
}

/// A section, then what orders the statements in it.
type Rank = (u8, bool, String);

impl<'t> Statement<'t> {
    pub fn all(sources: &Sources, syntax: &'t Syntax) -> Vec<Self> {
        let statements = children(syntax.root()).into_iter().filter(|node| node.kind() != "export_statement");
        let statements = statements.map(|node| Self { node, imports: sources.imports_of(syntax, node) });
        statements.filter(|statement| !statement.imports.is_empty()).collect()
    }

    /// The entries of its list of names, if more can be added.
    fn entries(&self) -> Vec<Node<'t>> {
        let mut lists = Vec::new();
        walk(self.node, |node| match node.kind() {
            "named_imports" | "object_pattern" => {
                lists.push(children(node));
                false
            }
            "import_from_statement" => {
                lists.push(children(node).split_off(1));
                false
            }
            _ => true,
        });
        let is_open =
            |list: &Vec<Node>| list.iter().all(|it| !["wildcard_import", "rest_pattern"].contains(&it.kind()));
        let is_of_one_module = self.imports.iter().map(|import| &import.module).all_equal();
        lists.pop().filter(|list| is_open(list) && is_of_one_module).unwrap_or_default()
    }

    fn is_require(&self) -> bool {
        self.node.kind().ends_with("_declaration")
    }

    fn rank(&self, language: Language) -> Rank {
        let Import { module, item, .. } = &self.imports[0];
        let is_python = language == Language::Python;
        let is_built_in =
            if is_python { is_standard(&module.specifier) } else { module.specifier.starts_with("node:") };
        let section = match () {
            () if module.specifier.starts_with('.') => 3,
            () if module.file.is_some() => 2,
            () => u8::from(!is_built_in),
        };
        (section, is_python && *item != Item::Whole, module.specifier.to_lowercase())
    }
}

/// A comment, a docstring or a directive, which must stay above the imports.
pub fn is_prologue(node: Node) -> bool {
    let is_text = node.kind() == "expression_statement" && node.named_child(0).is_some_and(|it| it.kind() == "string");
    is_text || ["hash_bang_line", "future_import_statement"].contains(&node.kind())
}

/// An import whose name the host uses for something else gets another, which `names` notes.
pub fn add(
    sources: &Sources,
    (host, theirs): (&Syntax, &[Statement]),
    (new, ours): (&Syntax, &[Statement]),
    names: &mut Names,
    end: &str,
) -> Vec<Edit> {
    let known = theirs.iter().flat_map(|statement| &statement.imports).collect_vec();
    let (mut listed, mut statements) = (BTreeMap::<usize, Vec<String>>::new(), Vec::new());
    for statement in ours {
        let mut missing = Vec::new();
        for import in statement.imports.iter().filter(|import| !known.iter().any(|own| gives(sources, own, import))) {
            let namesake = known.iter().find(|own| own.name == import.name);
            let is_global = namesake.is_none() && RUNNERS.contains(&import.module.specifier.as_str());
            // `import os.path` binds the same `os` as `import os`.
            let is_package =
                host.language == Language::Python && is_plain(import) && import.module.specifier.contains('.');
            let name = if is_global || is_package { import.name.clone() } else { names.claim(&import.name) };
            let import = Import { name, ..import.clone() };
            let has_room = |own: &Statement| {
                matches!(import.item, Item::Named(_))
                    && is_same_module(&own.imports[0], &import)
                    && has_token(own.node, "type") == import.types_only
                    && !own.entries().is_empty()
            };
            match theirs.iter().position(has_room) {
                Some(at) => listed.entry(at).or_default().push(entry(&import, theirs[at].is_require())),
                None => missing.push(import),
            }
        }
        let is_intact = missing == sources.imports_of(new, statement.node);
        let texts =
            if is_intact { vec![new.text_of(statement.node).into()] } else { print(new, statement, &missing, end) };
        statements.extend(texts.into_iter().map(|text| (statement.rank(host.language), text)));
    }
    let listed = listed.into_iter().flat_map(|(at, entries)| extend_list(host, &theirs[at].entries(), entries));
    listed.chain(place(host, theirs, statements)).collect()
}

fn is_same_module(left: &Import, right: &Import) -> bool {
    let (left, right) = (&left.module, &right.module);
    left.specifier == right.specifier || (left.file.is_some() && left.file == right.file)
}

/// Whether the host's import binds the name to the same thing, be it through a file that re-exports it.
fn gives(sources: &Sources, own: &Import, wanted: &Import) -> bool {
    let definition = |import: &Import| sources.definition(import.module.file.as_ref()?, &import.item);
    let is_same = || {
        (is_same_module(own, wanted) && own.item == wanted.item)
            || definition(own).is_some_and(|own| Some(own) == definition(wanted))
    };
    own.name == wanted.name && (wanted.types_only || !own.types_only) && is_same()
}

/// Python's `import name`, with no `as`.
fn is_plain(import: &Import) -> bool {
    import.item == Item::Whole && import.module.specifier.split('.').next() == Some(&import.name)
}

fn entry(import: &Import, is_require: bool) -> String {
    let own = if let Item::Named(own) = &import.item { own } else { "default" };
    let joint = if is_require { ": " } else { " as " };
    if own == import.name { own.into() } else { format!("{own}{joint}{}", import.name) }
}

/// Statements like `model`, for some of its names.
fn print(new: &Syntax, model: &Statement, imports: &[Import], end: &str) -> Vec<String> {
    let quote = if new.text_of(model.node).contains('"') { '"' } else { '\'' };
    let statement = |import: &Import, names: String| {
        let (from, is_named) = (&import.module.specifier, matches!(import.item, Item::Named(_)));
        match new.language {
            Language::Python if is_named => format!("from {from} import {names}"),
            Language::Python if is_plain(import) => format!("import {from}"),
            Language::Python => format!("import {from} as {names}"),
            Language::JavaScript => {
                let from = format!("{quote}{}{quote}", from.replace(quote, &format!("\\{quote}")));
                let names = match (&import.item, model.is_require()) {
                    (Item::Named(_), _) => format!("{{ {names} }}"),
                    (Item::Default, true) => format!("{{ default: {names} }}"),
                    (Item::Whole, false) => format!("* as {names}"),
                    _ => names,
                };
                match (model.is_require(), import.types_only) {
                    (true, _) => format!("const {names} = require({from}){end}"),
                    (false, true) => format!("import type {names} from {from}{end}"),
                    (false, false) => format!("import {names} from {from}{end}"),
                }
            }
        }
    };
    let (named, others): (Vec<_>, Vec<_>) = imports.iter().partition(|import| matches!(import.item, Item::Named(_)));
    let lists = named.chunk_by(|left, right| left.types_only == right.types_only);
    let lists =
        lists.map(|list| statement(list[0], list.iter().map(|import| entry(import, model.is_require())).join(", ")));
    others.into_iter().map(|import| statement(import, import.name.clone())).chain(lists).collect()
}

/// Each new entry goes where a sorted list would have it, on a line of its own if the others have theirs.
fn extend_list(host: &Syntax, list: &[Node], entries: Vec<String>) -> Vec<Edit> {
    let key = |name: &str| {
        let is_function = host.language == Language::Python && !name.starts_with(char::is_uppercase);
        (is_function, name.to_lowercase())
    };
    let last = list[list.len() - 1];
    let indent = Some(&host.text[line_start(last)..last.start_byte()]).filter(|indent| indent.trim().is_empty());
    let indent = indent.filter(|_| last.parent().is_some_and(|list| host.text_of(list).ends_with([')', '}'])));
    let separator = indent.map_or(", ".into(), |indent| format!(",\n{indent}"));
    let tail = &host.text[last.end_byte()..line_end(host, last)];
    let insert = |entry: String| match (list.iter().find(|own| key(host.text_of(**own)) > key(&entry)), indent) {
        (Some(next), _) => Edit::insert(next.start_byte(), format!("{entry}{separator}")),
        // A comment stays with the entry that it follows.
        (None, Some(indent)) if tail.starts_with(',') && !tail.contains([')', '}']) => {
            Edit::insert(line_end(host, last), format!("{indent}{entry},\n"))
        }
        (None, _) => Edit::insert(last.end_byte(), format!("{separator}{entry}")),
    };
    entries.into_iter().sorted_by_key(|entry| key(entry)).map(insert).collect()
}

/// Among the imports that open the host, by rank. In Python, a new section has a blank line beside it.
fn place(host: &Syntax, theirs: &[Statement], statements: Vec<(Rank, String)>) -> Vec<Edit> {
    let top = children(host.root()).into_iter().skip_while(|node| is_prologue(*node)).collect_vec();
    let ends_line = |at: usize| top.get(at + 1).is_none_or(|next| next.start_byte() >= line_end(host, top[at]));
    let opening = theirs.iter().enumerate().take_while(|(at, own)| top.get(*at) == Some(&own.node) && ends_line(*at));
    let opening = opening.map(|(_, own)| (own.rank(host.language), own.node)).collect_vec();
    let first = top.first().map_or(host.text.len(), |first| line_start(*first));
    let blank = if host.language == Language::Python { "\n" } else { "" };
    let mut edits = Vec::new();
    for (section, statements) in &statements.into_iter().sorted().chunk_by(|(rank, _)| rank.0) {
        let peers = opening.iter().filter(|(rank, _)| rank.0 == section).collect_vec();
        if let Some((_, first_peer)) = peers.first() {
            edits.extend(statements.map(|(rank, text)| {
                let before = peers.iter().rfind(|(own, _)| *own <= rank);
                Edit::insert(before.map_or(line_start(*first_peer), |(_, node)| line_end(host, *node)), text + "\n")
            }));
            continue;
        }
        let text = statements.map(|(_, text)| text + "\n").join("");
        edits.push(match opening.iter().rfind(|(rank, _)| rank.0 < section) {
            Some((_, node)) => Edit::insert(line_end(host, *node), format!("{blank}{text}")),
            None => Edit::insert(first, text + blank),
        });
    }
    edits.extend((opening.is_empty() && !edits.is_empty()).then(|| Edit::insert(first, "\n")));
    edits
}

fn line_start(node: Node) -> usize {
    node.start_byte() - node.start_position().column
}

/// Past the line break.
fn line_end(syntax: &Syntax, node: Node) -> usize {
    syntax.text[node.end_byte()..].find('\n').map_or(syntax.text.len(), |at| node.end_byte() + at + 1)
}
