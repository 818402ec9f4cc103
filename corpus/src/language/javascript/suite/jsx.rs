//! Lowers JSX to calls of `React.createElement`.

use itertools::Itertools;
use tree_sitter::Node;

use super::{Lowering, field};
use crate::case::{Expr, Item, ModuleRef, Piece, Provider, Symbol};
use crate::syntax::children;

const ENTITIES: [(&str, &str); 6] =
    [("&nbsp;", "\u{a0}"), ("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&apos;", "'"), ("&amp;", "&")];

impl Lowering<'_> {
    pub(super) fn jsx(&mut self, node: Node) -> Option<Expr> {
        let tag = field(node, "open_tag").unwrap_or(node);
        let component = match field(tag, "name").map(|name| self.text(name)) {
            None => react().member("Fragment"),
            Some(name) if name.starts_with(char::is_lowercase) && !name.contains('.') => Expr::text(name),
            Some(name) => {
                let mut path = name.split('.');
                let head = self.scopes.name(path.next()?);
                path.fold(head, Expr::member)
            }
        };
        let mut args = vec![component, self.props(tag)?];
        if let Some(close) = field(node, "close_tag") {
            let mut at = tag.end_byte();
            let is_code =
                |child: &Node| matches!(child.kind(), "jsx_expression" | "jsx_element" | "jsx_self_closing_element");
            for child in children(node).into_iter().filter(is_code) {
                args.extend(text(self.syntax.text.get(at..child.start_byte())?));
                args.extend(self.jsx_value(child));
                at = child.end_byte();
            }
            args.extend(text(self.syntax.text.get(at..close.start_byte())?));
        }
        Some(react().member("createElement").call(args))
    }

    fn jsx_value(&mut self, node: Node) -> Option<Expr> {
        let value = if node.kind() == "jsx_expression" { *children(node).first()? } else { node };
        if node.kind() == "string" {
            crate::language::javascript::literal::literal(self.syntax, node)
        } else {
            Some(self.expr(value))
        }
    }

    fn props(&mut self, tag: Node) -> Option<Expr> {
        let mut props = Vec::new();
        for attribute in tag.children_by_field_name("attribute", &mut tag.walk()) {
            props.push(match (attribute.kind(), children(attribute).as_slice()) {
                ("jsx_attribute", [name]) => (Some(self.text(*name)), Expr::Bool(true)),
                ("jsx_attribute", [name, value]) => (Some(self.text(*name)), self.jsx_value(*value)?),
                _ => (None, self.jsx_value(attribute)?),
            });
        }
        if props.iter().all(|(name, _)| name.is_some()) {
            return Some(Expr::Map(
                props.into_iter().filter_map(|(name, value)| Some((Expr::text(name?), value))).collect(),
            ));
        }
        let mut pieces = Vec::new();
        for (index, (name, value)) in props.into_iter().enumerate() {
            let joint = if index == 0 { "{ " } else { ", " };
            let (key, value) = match (name, value) {
                (Some(name), value) if name.contains(['-', ':']) => (format!("'{name}': "), value),
                (Some(name), value) => (format!("{name}: "), value),
                (None, Expr::Spread(inner)) => ("...".into(), *inner),
                (None, _) => return None,
            };
            pieces.extend([Piece::Text(format!("{joint}{key}")), value.into()]);
        }
        pieces.push(" }".into());
        Some(Expr::Code { pieces, atomic: true })
    }
}

fn react() -> Expr {
    let module = ModuleRef { specifier: "react".into(), file: None };
    Symbol { name: "React".into(), provider: Provider::Import { module, item: Item::Whole, types_only: false } }.into()
}

/// JSX drops the white space around a line break.
fn text(written: &str) -> Option<Expr> {
    let last = written.matches('\n').count();
    let lines = written.split('\n').enumerate().map(|(index, line)| {
        let line = if index > 0 { line.trim_start() } else { line };
        if index < last { line.trim_end() } else { line }
    });
    let joined = lines.filter(|line| !line.is_empty()).join(" ");
    let decoded = ENTITIES.iter().fold(joined, |text, (entity, meaning)| text.replace(entity, meaning));
    (!decoded.is_empty()).then_some(Expr::Text(decoded))
}
