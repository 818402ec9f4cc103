//! Finds what makes an assertion worthless, as far as its text shows.

use precedent_corpus::syntax::{Syntax, children, field, walk};
use tree_sitter::Node;

use super::{Grammar, enclosing, holds};

const LITERALS: [&str; 15] = [
    "number",
    "integer",
    "float",
    "string",
    "template_string",
    "regex",
    "true",
    "false",
    "null",
    "none",
    "undefined",
    "property_identifier",
    "string_fragment",
    "string_content",
    "escape_sequence",
];
/// Literal if all their parts are.
const COMPOUNDS: [&str; 19] = [
    "array",
    "object",
    "pair",
    "list",
    "tuple",
    "set",
    "dictionary",
    "binary_expression",
    "unary_expression",
    "binary_operator",
    "unary_operator",
    "boolean_operator",
    "comparison_operator",
    "not_operator",
    "parenthesized_expression",
    "concatenated_string",
    "string_start",
    "string_end",
    "regex_pattern",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flaw<'t> {
    /// It follows a `return` or a `throw`.
    Unreachable,
    /// `expect(x)`, `expect(x).toBeNull` or `spy.assert_called`.
    Unfinished,
    /// A `try` around it drops its error.
    Swallowed,
    Literals {
        same: bool,
    },
    /// Python's `assert (x, "message")`.
    Tuple,
    /// `assert spy.called_once`, which a `Mock` makes up.
    MadeUpMember,
    /// All that it expects to raise is a `raise` of its own.
    RaisesItself,
    Same,
    /// That this call gives the same object twice says something; that it gives the same number does not.
    SameUnlessObject(Node<'t>),
}

/// What an assertion says, where its matcher is one that we know.
#[derive(Default)]
pub struct Claim<'t> {
    pub operands: Vec<Node<'t>>,
    pub relation: Relation,
    /// One that its language shows.
    pub flaw: Option<Flaw<'t>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Relation {
    Equal,
    /// Equal for a primitive, and the very same for an object.
    Identical,
    #[default]
    Other,
}

impl<'t> Claim<'t> {
    pub(super) fn flaw(&self, grammar: &dyn Grammar, syntax: &Syntax, node: Node<'t>) -> Option<Flaw<'t>> {
        let values = self.values(grammar, syntax, node);
        let tokens: Vec<_> = values.iter().map(|value| tokens(syntax, *value)).collect();
        let same = match &tokens[..] {
            [left, right] => self.relation != Relation::Other && left == right && !self.calls_twice(&values),
            [only] => only == &["True"],
            _ => false,
        };
        let is_swallowed = |outer: Node| {
            let is_tried = matches!(outer.kind(), "try_statement" | "with_statement")
                && field(outer, "body").is_some_and(|body| holds(body, node));
            is_tried && grammar.swallows(syntax, outer)
        };
        if !values.is_empty() && values.iter().all(|value| is_literal(*value)) {
            Some(Flaw::Literals { same })
        } else if enclosing(node).any(follows_an_exit) {
            Some(Flaw::Unreachable)
        } else if same && self.relation == Relation::Identical && !self.is_one_name(syntax) {
            Some(Flaw::SameUnlessObject(self.operands[0]))
        } else if same && !(syntax.language == precedent_corpus::Language::Python && is_object(syntax, values[0])) {
            Some(Flaw::Same)
        } else {
            self.flaw.or_else(|| enclosing(node).any(is_swallowed).then_some(Flaw::Swallowed))
        }
    }

    /// A method that is called in two statements shows whether the first call changed its object.
    fn calls_twice(&self, values: &[Node]) -> bool {
        let call = |value: Node<'_>| {
            let call = if value.kind().starts_with("await") { value.named_child(0)? } else { value };
            Some(field(field(call, "function")?, "object").is_some())
        };
        values.iter().zip(&self.operands).all(|(value, operand)| value != operand && call(*value) == Some(true))
    }

    fn is_one_name(&self, syntax: &Syntax) -> bool {
        self.operands
            .iter()
            .all(|it| it.kind() == "identifier" && syntax.text_of(*it) == syntax.text_of(self.operands[0]))
    }

    /// The operands, with the values of those that were bound just before. Any other statement could change things.
    fn values(&self, grammar: &dyn Grammar, syntax: &Syntax, node: Node<'t>) -> Vec<Node<'t>> {
        let mut values = self.operands.clone();
        let statement = enclosing(node).find(|outer| outer.kind().ends_with("_statement"));
        let earlier = std::iter::successors(statement, Node::prev_named_sibling).skip(1).filter(|it| !it.is_extra());
        // Setting a member may run code.
        let binding = |statement| grammar.binding(statement).filter(|(name, _)| name.kind() == "identifier");
        for (name, value) in earlier.map_while(binding) {
            let is_bound = |operand: &Node| syntax.text_of(*operand) == syntax.text_of(name);
            // A call that is yet to be compared may have read or changed the name.
            let is_plain = |other: &Node| is_bound(other) || !tokens(syntax, *other).contains(&syntax.text_of(name));
            if !values.iter().any(is_bound) || !values.iter().all(is_plain) {
                break;
            }
            values.iter_mut().filter(|operand| is_bound(operand)).for_each(|operand| *operand = value);
        }
        values
    }
}

fn is_literal(node: Node) -> bool {
    (LITERALS.contains(&node.kind()) || COMPOUNDS.contains(&node.kind())) && children(node).into_iter().all(is_literal)
}

fn follows_an_exit(statement: Node) -> bool {
    let mut earlier = std::iter::successors(statement.prev_named_sibling(), Node::prev_named_sibling);
    statement.parent().is_some_and(|block| block.kind().ends_with("block"))
        && earlier.any(|it| matches!(it.kind(), "return_statement" | "throw_statement" | "raise_statement"))
}

/// In Python, comparing an object with its like tests its `__eq__` or `__hash__`. Classes and singletons are known by
/// their capital.
fn is_object(syntax: &Syntax, value: Node) -> bool {
    let is_capitalised = |name: &str| name.trim_start_matches('_').starts_with(char::is_uppercase);
    match tokens(syntax, value)[..] {
        [name] => is_capitalised(name) && name.contains(char::is_lowercase),
        ref tokens => tokens.windows(2).any(|pair| pair[1] == "(" && (pair[0] == "hash" || is_capitalised(pair[0]))),
    }
}

/// An expression's text, apart from its spacing and comments.
fn tokens<'s>(syntax: &'s Syntax, node: Node) -> Vec<&'s str> {
    let mut tokens = Vec::new();
    walk(node, |part| {
        let is_token = part.child_count() == 0 || part.kind().ends_with("string");
        tokens.extend((is_token && !part.is_extra()).then(|| syntax.text_of(part)));
        !is_token
    });
    tokens
}
