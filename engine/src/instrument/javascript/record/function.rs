//! Opens a frame when a named function begins, and closes it however the function ends.

use std::rc::Rc;

use itertools::Itertools;
use precedent_corpus::syntax::{children, field, has_token, line_of, token, walk};
use serde_json::json;
use tree_sitter::Node;

use super::{Frame, GETTER, Watcher, identifiers};
use crate::instrument::javascript::{FIELDS, FUNCTIONS, is_directive};
use crate::instrument::rewrite::end_of;

impl<'a> Watcher<'a> {
    pub(super) fn function(&mut self, node: Node<'a>, outer: Option<&Frame<'a>>) {
        let Some(body) = field(node, "body") else { return };
        let Some((owner, name)) = self.name_of(node).filter(|_| self.fits_in_a_block(body)) else {
            return self.visit(body, outer.map(|outer| Frame { is_callback: true, ..outer.clone() }).as_ref());
        };
        let mut hidden = outer.map(|outer| (*outer.hidden).clone()).unwrap_or_default();
        let mut is_paused = has_token(node, "*");
        walk(node, |inner| {
            let bound = match inner.kind() {
                "formal_parameters" => Some(inner),
                "variable_declarator" => field(inner, "name"),
                _ => field(inner, "parameter"),
            };
            hidden.extend(bound.into_iter().flat_map(|bound| identifiers(self.syntax, bound)));
            is_paused |= inner.kind() == "for_in_statement" && has_token(inner, "await");
            true
        });
        let function = self.functions.len();
        // What pauses unseen has only its arguments recorded.
        let frame = Frame {
            variable: format!("__precedent{function}"),
            function,
            is_callback: is_paused,
            hidden: Rc::new(hidden),
        };
        let params = field(node, "parameters").map_or_else(|| field(node, "parameter").into_iter().collect(), children);
        let values = params.iter().filter_map(|param| self.rebuilt(*param)).collect_vec();
        let names = values.iter().map(|value| if value.starts_with(['{', '[']) { "" } else { value.trim_matches('.') });
        let entry = self.site(&frame);
        self.functions.push(json!([owner, name, line_of(node), names.collect_vec(), entry]));

        let (it, is_constructor) = (&frame.variable, name == "constructor");
        let is_static = has_token(node, "static") || node.parent().is_some_and(|parent| has_token(parent, "static"));
        let receiver = if owner.is_some() && !is_constructor && !is_static { "this" } else { "undefined" };
        let maker = outer.filter(|_| owner.is_none()).map_or("undefined", |outer| &outer.variable);
        let enter = format!("var {it} = {GETTER}().enter({function}, {receiver}, [{}], {maker});", values.join(", "));
        let (opening, closing) = match () {
            () if is_paused => (format!("{enter}{it}.leave();"), String::new()),
            // TypeScript wants `super()` at the top of a constructor.
            () if is_constructor => (enter, format!(";{it}.made(this);")),
            () => (
                format!("{enter}try {{"),
                format!("}} catch (error) {{ throw {it}.threw(error); }} finally {{ {it}.leave(); }}"),
            ),
        };
        if body.kind() == "statement_block" {
            let directive = children(body).into_iter().take_while(|statement| is_directive(*statement)).last();
            self.edits.open(directive.map_or(body.start_byte() + 1, end_of), format!(";{opening}"));
            self.edits.open(body.end_byte() - 1, closing);
        } else {
            self.edits.open(body.start_byte(), format!("{{{opening}return "));
            self.edits.close(end_of(body), format!("{closing}}}"));
            self.pass(body, format!("{it}.returned("));
        }
        self.visit(body, Some(&frame));
    }

    /// Writes out the constructor of a class that has none, since only a constructor tells how an instance was made.
    pub(super) fn implied_constructor(&mut self, body: Node) -> Option<()> {
        let (class, members) = (body.parent()?, children(body));
        let is_constructor = |member: &Node| self.name_in(*member) == Some("constructor");
        // A decorator may tell a written constructor from an inherited one.
        let is_decorated = [class, class.parent()?].iter().any(|it| token(*it, "decorator").is_some());
        let is_used =
            members.iter().any(|member| member.kind() == "method_definition" || field(*member, "value").is_some());
        let owner =
            self.class_name(class).filter(|_| is_used && !is_decorated && !members.iter().any(is_constructor))?;
        let heritage = token(class, "class_heritage").map_or("", |it| self.syntax.text_of(it));
        let function = self.functions.len();
        let frame = Frame { variable: String::new(), function, is_callback: false, hidden: Rc::default() };
        let entry = self.site(&frame);
        self.functions.push(json!([owner, "constructor", line_of(body), [], entry]));
        let enter = format!("var it = {GETTER}().enter({function}, undefined, args);");
        let base = if heritage.starts_with("extends") { "super(...args);" } else { "" };
        self.edits.open(body.start_byte() + 1, format!("constructor(...args) {{{enter}{base}it.made(this);}}"));
        Some(())
    }

    fn name_in(&self, node: Node) -> Option<&'a str> {
        field(node, "name").map(|name| self.syntax.text_of(name).trim_matches(['"', '\'']))
    }

    fn class_name(&self, class: Node) -> Option<&'a str> {
        self.name_in(class).or_else(|| self.name_in(class.parent()?))
    }

    /// Its class and its name, unless it is a callback. A function that is returned has an empty name.
    fn name_of(&self, function: Node) -> Option<(Option<&'a str>, &'a str)> {
        let text = |node: Node, name| field(node, name).map(|name| self.syntax.text_of(name).trim_matches(['"', '\'']));
        let parent = function.parent()?;
        let class_of =
            |member: Node| self.class_name(member.parent().filter(|body| body.kind() == "class_body")?.parent()?);
        let (owner, name) = match parent.kind() {
            _ if function.kind() == "method_definition" => (class_of(function), text(function, "name")?),
            _ if function.kind().ends_with("declaration") => (None, text(function, "name")?),
            kind if FIELDS.contains(&kind) => (class_of(parent), text(parent, "name").or(text(parent, "property"))?),
            "variable_declarator" => (None, text(parent, "name")?),
            "pair" => (None, text(parent, "key")?),
            "assignment_expression" => {
                let target = text(parent, "left")?;
                let owner = target.split_once(".prototype.").filter(|_| function.kind() != "arrow_function");
                (owner.map(|(owner, _)| owner), target.rsplit('.').next()?)
            }
            "export_statement" => (None, "default"),
            "return_statement" | "arrow_function" => (None, ""),
            _ => return None,
        };
        let is_class = owner.is_none()
            && function.kind() != "arrow_function"
            && name.starts_with(char::is_uppercase)
            && self.syntax.text.contains(&format!("{name}.prototype"));
        Some(if is_class { (Some(name), "constructor") } else { (owner, name) })
    }

    /// A block, unlike a function's body, cannot declare a function and something else of the same name.
    fn fits_in_a_block(&self, body: Node) -> bool {
        let name = |node: Node| field(node, "name").map(|name| self.syntax.text_of(name));
        let functions = children(body).into_iter().filter(|child| FUNCTIONS.contains(&child.kind()));
        let functions = functions.filter_map(name).collect_vec();
        let mut fits = functions.iter().all_unique();
        walk(body, |node| {
            fits &= node.kind() != "variable_declarator" || name(node).is_none_or(|name| !functions.contains(&name));
            !functions.is_empty() && !FUNCTIONS.contains(&node.kind())
        });
        fits
    }

    /// The value that a pattern took apart, as far as its variables hold it.
    pub(super) fn rebuilt(&self, pattern: Node) -> Option<String> {
        let parts = || children(pattern).into_iter().filter_map(|part| self.rebuilt(part)).join(", ");
        Some(match pattern.kind() {
            "identifier" | "shorthand_property_identifier_pattern" => self.syntax.text_of(pattern).into(),
            "required_parameter" | "optional_parameter" => self.rebuilt(field(pattern, "pattern")?)?,
            "assignment_pattern" | "object_assignment_pattern" => self.rebuilt(field(pattern, "left")?)?,
            "rest_pattern" => format!("...{}", parts()),
            "array_pattern" => format!("[{}]", parts()),
            "object_pattern" => format!("{{{}}}", parts()),
            "pair_pattern" => {
                let key = field(pattern, "key").filter(|key| key.kind() != "computed_property_name")?;
                format!("{}: {}", self.syntax.text_of(key), self.rebuilt(field(pattern, "value")?)?)
            }
            _ => return None,
        })
    }
}
