//! Istanbul's `/* istanbul ignore … */` comments, which take branches out of its count.

use std::ops::Range;

use precedent_corpus::syntax::{Syntax, field, walk};
use tree_sitter::Node;

use crate::instrument::SiteId;
use crate::instrument::rewrite::Rewrite;

#[derive(Default)]
pub struct Hints {
    ranges: Vec<Range<usize>>,
    /// An `if`, and which of its ways is ignored: 0 for the true one.
    ways: Vec<(usize, SiteId)>,
}

impl Hints {
    pub fn of(syntax: &Syntax) -> Self {
        let mut hints = Self::default();
        if syntax.text.contains("istanbul") {
            walk(syntax.root(), |node| {
                if node.kind() == "comment" {
                    hints.read(syntax, node);
                }
                true
            });
        }
        hints
    }

    fn read(&mut self, syntax: &Syntax, comment: Node) -> Option<()> {
        let words = syntax.text_of(comment).split(|letter: char| !letter.is_alphabetic());
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).take(3).collect();
        let ["istanbul", "ignore", what] = words[..] else { return None };
        let next = std::iter::successors(Some(comment), Node::next_named_sibling).find(|node| !node.is_extra());
        let ignored = match what {
            "file" => syntax.root(),
            "next" => next?,
            "if" | "else" => {
                let decision = next.filter(|next| next.kind() == "if_statement")?;
                self.ways.push((decision.id(), SiteId::from(what == "else")));
                field(decision, if what == "if" { "consequence" } else { "alternative" })?
            }
            _ => return None,
        };
        self.ranges.push(ignored.byte_range());
        Some(())
    }

    /// Applies the hints to a node's sites, which are those from `first` on.
    pub fn apply(&self, rewrite: &mut Rewrite, node: Node, first: SiteId) {
        let sites = first..rewrite.next_site();
        let is_ignored =
            self.ranges.iter().any(|range| range.start <= node.start_byte() && node.end_byte() <= range.end);
        for site in sites.filter(|site| is_ignored || self.ways.contains(&(node.id(), site - first))) {
            rewrite.uncount(site);
        }
    }
}
