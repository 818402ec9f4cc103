//! Reads a property that the user states as an expression.

use indexmap::IndexMap;
use precedent_corpus::case::{Expr, Piece};
use precedent_corpus::syntax::{Syntax, children, field, walk};
use tree_sitter::Node;

use super::claim::{Claim, Property};
use super::signature::Signature;
use crate::generate::desk::{callee, with_expression};
use crate::generate::scene::Scene;
use crate::report::Skipped;
use crate::{Error, Result};

/// A name that is passed straight to one of the module's functions is a variable, with that parameter's domain.
pub fn read(scene: &Scene, signatures: &[Signature], skipped: &[Skipped], text: &str) -> Result<Property> {
    let property = with_expression(&scene.module.path, text, |syntax, whole| {
        let (mut params, mut subject, mut only_numbers) = (IndexMap::new(), None, true);
        walk(whole, |node| {
            let called = field(node, "function")
                .and_then(|name| signatures.iter().find(|it| it.function.name == syntax.text_of(name)));
            only_numbers &=
                called.map_or(!["array", "object", "call_expression"].contains(&node.kind()), |it| it.result == 'n');
            let args = field(node, "arguments").map(children).unwrap_or_default();
            for (arg, (_, domain)) in args.into_iter().zip(called.iter().flat_map(|it| &it.params)) {
                if arg.kind() == "identifier" && export(scene, syntax.text_of(arg)).is_none() {
                    subject = subject.or(called);
                    params.entry(syntax.text_of(arg).to_owned()).or_insert_with(|| domain.clone());
                }
            }
            true
        });
        let operator = field(whole, "operator").or(field(whole, "operators")).map(|operator| syntax.text_of(operator));
        let claim = match (operator, &children(whole)[..]) {
            // JavaScript's deep comparisons tell 0 from -0, and its operators do not.
            (Some("==" | "==="), &[left, right]) if scene.is_python() || !only_numbers => {
                Claim::Equal(linked(scene, syntax, left), linked(scene, syntax, right))
            }
            _ => Claim::Holds(linked(scene, syntax, whole)),
        };
        let (subject, title) = (subject?.function.name.clone(), format!("satisfies {}", syntax.text_of(whole)));
        Some(Property { subject, title, params: params.into_iter().collect(), steps: Vec::new(), claim, is_law: true })
    });
    property.ok_or_else(|| {
        let mut causes = skipped.iter().filter_map(|it| Some((it.subject.as_ref()?, &it.reason)));
        if let Some((name, reason)) = causes.find(|(name, _)| text.contains(&format!("{name}("))) {
            return Error::Input(format!(
                "cannot use the property `{text}` with {name}: {reason}. Once one of your own property tests passes it a \
                 generator, that is reused"
            ));
        }
        Error::Input(format!(
            "cannot use the property `{text}`; write one expression that passes a variable to a function of {} which \
             takes generated input, such as `decode(encode(x)) == x`",
            scene.module.path
        ))
    })
}

fn export(scene: &Scene, name: &str) -> Option<Expr> {
    callee(scene, scene.module.functions.iter().find(|function| function.name == name)?)
}

/// The node's text, with the module's functions as names to import.
fn linked(scene: &Scene, syntax: &Syntax, node: Node) -> Expr {
    let (mut pieces, mut done) = (Vec::new(), node.start_byte());
    walk(node, |part| {
        let is_member = syntax.text[..part.start_byte()].ends_with('.');
        if let Some(symbol) = export(scene, syntax.text_of(part)).filter(|_| part.kind() == "identifier" && !is_member)
        {
            pieces.extend([Piece::Text(syntax.text[done..part.start_byte()].into()), Piece::Expr(symbol)]);
            done = part.end_byte();
        }
        true
    });
    pieces.push(Piece::Text(syntax.text[done..node.end_byte()].into()));
    Expr::Code { pieces, atomic: ["call", "call_expression", "identifier"].contains(&node.kind()) }
}
