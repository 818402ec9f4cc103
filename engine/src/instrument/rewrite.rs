//! What the languages share: the walk, the table of sites, and wrapping a node in a call to the counters.

use std::collections::{BTreeMap, HashSet};

use precedent_corpus::Language;
use precedent_corpus::syntax::{Syntax, line_of, unwrapped};
use tree_sitter::Node;

use super::edits::Edits;
use super::phrase::Claim;
use super::{Instrumented, Patch, Site, SiteId, SiteKind};

/// Tells a helper that a site does not exist. Site 0 itself is `Loaded`, which no helper takes.
pub const NO_SITE: SiteId = 0;

pub const REMOVED: &str = "(removed)";

const MAX_EXCERPT: usize = 60;

/// What a language tells the walk.
pub trait Visitor<'a> {
    /// An expression inside this many rewritten ones is left as it is, so that the language's parser still takes it.
    const MAX_NESTING: usize;

    /// Rewrites a node, and returns those inside it to go on with.
    fn visit(&mut self, rewrite: &mut Rewrite<'a>, node: Node<'a>) -> Vec<Node<'a>>;

    /// Whether `child` runs when it is called for, rather than when `parent` does.
    fn defers(parent: Node, child: Node) -> bool;
}

pub struct Rewrite<'a> {
    pub syntax: &'a Syntax,
    pub edits: Edits,
    sites: Vec<Site>,
    patches: BTreeMap<SiteId, Patch>,
    /// In Python, the node that is being visited may run before the counters were imported.
    pub is_early: bool,
    /// Of the node that is being visited.
    pub at_import: bool,
    /// The nodes of which only the truth matters.
    conditions: HashSet<usize>,
}

impl<'a> Rewrite<'a> {
    pub fn run<V: Visitor<'a>>(syntax: &'a Syntax, mut visitor: V) -> Instrumented {
        let mut rewrite = Self {
            syntax,
            edits: Edits::default(),
            patches: BTreeMap::new(),
            is_early: false,
            sites: vec![Site { kind: SiteKind::Loaded, line: 1, at_import: true }],
            at_import: true,
            conditions: HashSet::new(),
        };
        // A stack of our own, since a tree may be deeper than the thread's.
        let mut pending = vec![(syntax.root(), true, 0)];
        while let Some((node, at_import, nesting)) = pending.pop() {
            let is_statement = node.kind().ends_with("_statement");
            let is_root = node == syntax.root();
            if !is_root && (node.is_error() || node.is_missing() || (nesting > V::MAX_NESTING && !is_statement)) {
                continue;
            }
            rewrite.at_import = at_import;
            let edits_before = rewrite.edits.count();
            let inner = visitor.visit(&mut rewrite, node);
            let is_flat = is_statement || node.kind().ends_with("_clause");
            let nesting = if is_flat { 0 } else { nesting + usize::from(rewrite.edits.count() > edits_before) };
            pending.extend(inner.into_iter().rev().map(|child| (child, at_import && !V::defers(node, child), nesting)));
        }
        Instrumented { text: rewrite.edits.apply(&syntax.text), sites: rewrite.sites, patches: rewrite.patches }
    }

    pub fn text(&self, node: Node) -> &'a str {
        self.syntax.text_of(node)
    }

    /// A node on one short line.
    pub fn excerpt(&self, node: Node) -> String {
        shorten(&self.syntax.text[node.start_byte()..end_of(node)], MAX_EXCERPT)
    }

    /// An operator between its operands, each short enough for the operator to show.
    pub fn excerpt_around(&self, left: Node, operator: &str, right: Node) -> String {
        let [left, right] = [left, right].map(|side| shorten(self.text(side), MAX_EXCERPT / 2));
        format!("{left} {operator} {right}")
    }

    pub fn site(&mut self, node: Node, kind: SiteKind) -> SiteId {
        self.sites.push(Site { kind, line: line_of(node), at_import: self.at_import });
        self.sites.len() as SiteId - 1
    }

    /// A function's entry. What follows in this visit is inside the function.
    pub fn entry(&mut self, function: Node) -> SiteId {
        self.at_import = false;
        self.site(function, SiteKind::Entry)
    }

    pub fn branch(&mut self, node: Node, counted: bool, when: Option<String>) -> SiteId {
        self.site(node, SiteKind::Branch { counted, when, other: None })
    }

    /// The true way; the next site is the false way.
    pub fn both_ways(&mut self, node: Node, counted: bool, claim: Claim) -> SiteId {
        let first = self.next_site();
        self.site(node, SiteKind::Branch { counted, when: claim.holds, other: Some(first + 1) });
        self.site(node, SiteKind::Branch { counted, when: claim.fails, other: Some(first) });
        first
    }

    /// Stops counting the branches that an ignore hint of the coverage tool covers.
    pub fn uncount(&mut self, site: SiteId) {
        if let SiteKind::Branch { counted, .. } = &mut self.sites[site as usize].kind {
            *counted = false;
        }
    }

    pub fn next_site(&self) -> SiteId {
        self.sites.len() as SiteId
    }

    /// The mutant that puts `code` in a node's place, shown as an original and its replacement. Code that runs at
    /// import has none: switching one would need a fresh import.
    pub fn mutant_shown(&mut self, node: Node, code: String, [original, replacement]: [String; 2]) -> Option<SiteId> {
        if self.at_import || original == replacement {
            return None;
        }
        let site = self.site(node, SiteKind::Mutant { original, replacement });
        self.patches.insert(site, Patch { range: node.start_byte()..end_of(node), text: code });
        Some(site)
    }

    /// The mutant that puts an expression in a node's place.
    pub fn mutant(&mut self, node: Node, replacement: &str) -> Option<SiteId> {
        self.mutant_shown(node, format!("({replacement})"), [self.excerpt(node), shorten(replacement, MAX_EXCERPT)])
    }

    /// The mutant that puts `nothing`, which does nothing, in a node's place.
    pub fn removal(&mut self, node: Node, nothing: &str) -> Option<SiteId> {
        self.mutant_shown(node, nothing.into(), [self.excerpt(node), REMOVED.into()])
    }

    /// The code for a member of the counters.
    pub fn counter(&self, member: &str) -> String {
        match self.syntax.language {
            Language::JavaScript => format!("__precedent_().{member}"),
            Language::Python if self.is_early => format!("__import__(\"precedent_counters\").{member}"),
            Language::Python => format!("_precedent_.{member}"),
        }
    }

    /// The code that records a site, and is true if it is the mutant that is on.
    pub fn at(&self, site: SiteId) -> String {
        match self.syntax.language {
            Language::JavaScript => self.counter(&format!("at({site})")),
            Language::Python if self.is_early => self.counter(&format!("hits[{site}]")),
            Language::Python => format!("_precedent_hits[{site}]"),
        }
    }

    /// The code that chooses between two short expressions.
    pub fn switch(&self, mutant: SiteId, on: &str, off: &str) -> String {
        match self.syntax.language {
            Language::JavaScript => format!("{}?{on}:{off}", self.at(mutant)),
            Language::Python => format!("{on} if {} else {off}", self.at(mutant)),
        }
    }

    pub fn wrap(&mut self, node: Node, before: impl Into<String>, after: impl Into<String>) {
        self.edits.open(node.start_byte(), before);
        self.edits.close(end_of(node), after);
    }

    pub fn replace(&mut self, node: Node, text: &str) {
        self.edits.replace(&self.syntax.text, node.byte_range(), text);
    }

    /// Makes a node the first argument of one of the counters' helpers.
    pub fn pass(&mut self, node: Node, helper: &str, arguments: &str) {
        let separator = if arguments.is_empty() { "" } else { "," };
        self.wrap(node, self.counter(&format!("{helper}(")), format!("{separator}{arguments})"));
        self.enclose(node);
    }

    /// Adds parentheses to what needs them inside a larger expression.
    fn enclose(&mut self, node: Node) {
        if matches!(node.kind(), "sequence_expression" | "expression_list" | "pattern_list" | "yield") {
            self.wrap(node, "(", ")");
        }
    }

    /// Adds the mutant that evaluates `replacement` instead of a node.
    pub fn substitute(&mut self, node: Node, replacement: &str) {
        if let Some(mutant) = self.mutant(node, replacement) {
            self.switch_to(node, mutant, replacement);
        }
    }

    pub fn switch_to(&mut self, node: Node, mutant: SiteId, replacement: &str) {
        let replacement = match self.syntax.language {
            // With a type of its own, it would show in inferred types, and fail the checks of other modules.
            Language::JavaScript => self.counter(&format!("untyped({replacement})")),
            Language::Python => replacement.into(),
        };
        self.wrap(node, format!("({}", self.switch(mutant, &replacement, "")), ")");
        self.enclose(node);
    }

    /// Makes a condition a boolean that is counted both ways, with a mutant for each outcome in `forced`. Returns the
    /// true way's site, which is on `owner`'s line.
    pub fn test(&mut self, owner: Node, condition: Node, counted: bool, claim: Claim, forced: &[bool]) -> SiteId {
        let site = self.both_ways(owner, counted, claim);
        let mut switches = String::new();
        for &outcome in forced {
            let Some(mutant) = self.mutant(condition, self.boolean(outcome)) else { continue };
            let at = self.at(mutant);
            switches += &match (self.syntax.language, outcome) {
                (Language::JavaScript, true) => format!("{at}||"),
                (Language::JavaScript, false) => format!("!{at}&&"),
                (Language::Python, true) => format!("{at} or "),
                (Language::Python, false) => format!("not {at} and "),
            };
        }
        let (before, after) = match self.syntax.language {
            Language::JavaScript => (self.counter("test("), format!(",{site})")),
            Language::Python => (format!("(not {} if ", self.at(site)), format!(" else {})", self.at(site + 1))),
        };
        self.wrap(condition, format!("{before}{switches}("), format!("){after}"));
        self.mark_condition(condition);
        site
    }

    pub fn boolean(&self, value: bool) -> &'static str {
        match self.syntax.language {
            Language::JavaScript => ["false", "true"][usize::from(value)],
            Language::Python => ["False", "True"][usize::from(value)],
        }
    }

    pub fn mark_condition(&mut self, node: Node) {
        self.conditions.insert(unwrapped(node).id());
    }

    pub fn is_condition(&self, node: Node) -> bool {
        self.conditions.contains(&node.id())
    }
}

/// Where a node's last token ends. Its own range may run on over comments.
pub fn end_of(node: Node) -> usize {
    last_token(node).end_byte()
}

pub fn last_token(mut node: Node) -> Node {
    while let Some(last) =
        node.children(&mut node.walk()).filter(|child| !child.is_extra() && !child.byte_range().is_empty()).last()
    {
        node = last;
    }
    node
}

pub fn shorten(text: &str, limit: usize) -> String {
    let mut letters = text.split_whitespace().flat_map(|word| " ".chars().chain(word.chars())).skip(1);
    let mut short: String = letters.by_ref().take(limit).collect();
    if letters.next().is_some() {
        short.push('…');
    }
    short
}
