//! Has reads of members and calls report to the frame, so that it learns what the code asks of its environment.

use precedent_corpus::syntax::{children, field, has_token, token};
use precedent_corpus::text::is_among;
use serde_json::json;
use tree_sitter::Node;

use super::{Frame, Watcher};
use crate::instrument::rewrite::end_of;

/// What is never the environment, and what a compiler must find as it was written.
const PLAIN_ROOTS: &str = "Array BigInt Boolean Date JSON Math Number Object Promise Reflect String Symbol arguments console \
    eval exports isFinite isNaN module parseFloat parseInt process require";
/// The members of strings, arrays, functions and promises, which hot loops are made of.
const PLAIN_MEMBERS: &str = "apply bind call catch charAt charCodeAt concat endsWith every filter finally forEach \
    hasOwnProperty includes indexOf join length map match pop prototype push reduce replace shift slice some splice split \
    startsWith substring test then toLowerCase toString toUpperCase trim unshift";
const WRAPPERS: [&str; 5] =
    ["parenthesized_expression", "non_null_expression", "as_expression", "satisfies_expression", "type_assertion"];

impl<'a> Watcher<'a> {
    pub(super) fn access(&mut self, node: Node<'a>, frame: &Frame) -> Option<()> {
        let it = &frame.variable;
        match node.kind() {
            "new_expression" | "call_expression"
                if matches!(self.syntax.text_of(node), "new Date()" | "Date.now()") =>
            {
                self.pass(node, format!("{it}.now("));
            }
            "call_expression" if !has_optional(node) => self.call(node, frame)?,
            "member_expression" if is_only_read(node) => self.read(node, frame)?,
            "variable_declarator" => {
                let pattern = field(node, "name").filter(|name| name.kind() == "object_pattern")?;
                let value = field(node, "value").filter(|value| self.may_be_outside(*value))?;
                let parts = self.rebuilt(pattern)?;
                self.edits.close(end_of(value), format!(", {{}} = {it}.picked({parts})"));
                self.pass(value, format!("{it}.of("));
            }
            _ => {}
        }
        Some(())
    }

    fn read(&mut self, node: Node, frame: &Frame) -> Option<()> {
        let (object, key) = self.member(node)?;
        let (it, text) = (&frame.variable, self.syntax.text_of(object));
        if text == "process.env" && key != "NODE_ENV" {
            self.pass(node, format!("{it}.variable({}, ", json!(key)));
        // A `const enum` has no object.
        } else if self.may_be_outside(object) && !text.starts_with(char::is_uppercase) {
            self.pass(node, format!("{it}.read({}, ", json!(key)));
            self.pass(object, format!("{it}.of("));
            self.name(object, frame);
        }
        Some(())
    }

    fn call(&mut self, node: Node, frame: &Frame) -> Option<()> {
        let (callee, args) =
            (field(node, "function")?, field(node, "arguments").filter(|it| it.kind() == "arguments")?);
        let (target, key) = match callee.kind() {
            "identifier" if !self.outer.functions.contains(self.syntax.text_of(callee)) => (callee, None),
            "member_expression" => self.member(callee).map(|(object, key)| (object, Some(key)))?,
            _ => return None,
        };
        if !self.may_be_outside(target) && self.syntax.text_of(callee) != "Math.random" {
            return None;
        }
        // It only tells one call from another.
        let (it, site) = (&frame.variable, self.site(frame) - self.functions[frame.function][4].as_u64()? as usize);
        self.pass(node, format!("{it}.gave({site}, "));
        self.pass(target, format!("{it}.on({site}, {}, ", json!(key)));
        self.name(target, frame);
        self.edits.open(args.start_byte() + 1, format!("...{it}.given({site}, ["));
        self.edits.open(args.end_byte() - 1, "])");
        Some(())
    }

    fn member<'n>(&self, node: Node<'n>) -> Option<(Node<'n>, &'a str)> {
        let key = self.syntax.text_of(field(node, "property")?);
        let is_plain = key.starts_with('#') || is_among(PLAIN_MEMBERS, key);
        field(node, "object").filter(|object| !is_plain && !has_optional(*object)).map(|object| (object, key))
    }

    fn may_be_outside(&self, target: Node) -> bool {
        let root = spine(target).last().unwrap_or(target);
        let is_plain = is_among(PLAIN_ROOTS, self.syntax.text_of(root));
        let is_value = ["identifier", "await_expression", "parenthesized_expression"].contains(&root.kind());
        (is_value && !is_plain) || (root.kind() == "this" && root != target)
    }

    /// A test can stand in for what the module knows by name.
    fn name(&mut self, target: Node, frame: &Frame) {
        let name = self.syntax.text_of(target);
        if (self.outer.others.contains(name) || ["fetch", "Math", "crypto"].contains(&name))
            && !frame.hidden.contains(name)
        {
            self.pass(target, format!("{}.named({}, ", frame.variable, json!(name)));
        }
    }
}

/// The links of a chain of members and calls, from the last to its root.
fn spine(node: Node) -> impl Iterator<Item = Node> {
    std::iter::successors(Some(node), |link| match link.kind() {
        "member_expression" | "subscript_expression" => field(*link, "object"),
        "call_expression" => field(*link, "function"),
        "non_null_expression" => children(*link).pop(),
        _ => None,
    })
}

fn is_optional(link: Node) -> bool {
    token(link, "optional_chain").is_some() || has_token(link, "?.")
}

fn has_optional(node: Node) -> bool {
    spine(node).any(is_optional)
}

/// Whether nothing but its value matters: it is not assigned, deleted or called, and no `?.` in it cuts a longer chain short.
fn is_only_read(member: Node) -> bool {
    let wrapped =
        std::iter::successors(Some(member), |it| it.parent().filter(|parent| WRAPPERS.contains(&parent.kind())));
    let Some((node, parent)) = wrapped.last().and_then(|node| Some((node, node.parent()?))) else { return false };
    let is = |name| field(parent, name) == Some(node);
    match parent.kind() {
        "assignment_expression" | "augmented_assignment_expression" | "for_in_statement" => !is("left"),
        "update_expression" => false,
        "unary_expression" => !has_token(parent, "delete"),
        "call_expression" | "instantiation_expression" => false,
        _ => !(is("object") && is_optional(member)),
    }
}
