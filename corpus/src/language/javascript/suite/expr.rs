//! Lowers expressions.

use heck::ToLowerCamelCase;
use tree_sitter::Node;

use super::scope::parameters;
use super::{Lowering, field};
use crate::case::{Arg, Expr, Float, Piece, Provider, Symbol};
use crate::language::javascript::imports::required;
use crate::language::javascript::literal::{key_name, literal};
use crate::mine::code::{CodeWriter, code};
use crate::syntax::{children, has_token};

impl Lowering<'_> {
    pub(super) fn expr(&mut self, node: Node) -> Expr {
        self.structured(node).unwrap_or_else(|| self.code(node))
    }

    pub(super) fn field_expr(&mut self, node: Node, name: &str) -> Option<Expr> {
        Some(self.expr(field(node, name)?))
    }

    /// `None` for syntax that can only be carried as text.
    pub(super) fn structured(&mut self, node: Node) -> Option<Expr> {
        match node.kind() {
            "identifier" | "shorthand_property_identifier" => Some(match self.text(node) {
                "NaN" => Expr::Float(Float(f64::NAN)),
                "Infinity" => Expr::Float(Float(f64::INFINITY)),
                _ if self.is_context(node) => Expr::var("this."),
                name => self.scopes.name(name),
            }),
            "this" => Some(if self.has_own_this { Expr::verbatim("this") } else { Expr::var("this.") }),
            "string" => {
                self.habits.quote(self.text(node));
                literal(self.syntax, node)
            }
            "number" | "true" | "false" | "null" | "undefined" | "unary_expression" => literal(self.syntax, node),
            "template_string" => Some(literal(self.syntax, node).unwrap_or_else(|| self.template(node))),
            "parenthesized_expression" => {
                let inner = *children(node).first().filter(|inner| inner.kind() != "sequence_expression")?;
                Some(self.expr(inner))
            }
            "member_expression" => {
                let (object, property) = (field(node, "object")?, field(node, "property")?);
                if self.is_context(object) {
                    return Some(Expr::var(format!("this.{}", self.text(property))));
                }
                if self.is_optional(node, object) || property.kind() != "property_identifier" {
                    return None;
                }
                Some(self.expr(object).member(self.text(property)))
            }
            "subscript_expression" => {
                let (object, index) = (field(node, "object")?, field(node, "index")?);
                (!self.is_optional(node, object)).then(|| self.expr(object).index(self.expr(index)))
            }
            "call_expression" => self.call(node),
            "new_expression" => {
                let class = self.callee(node, field(node, "constructor")?);
                Some(Expr::New(
                    Box::new(class),
                    field(node, "arguments").map(|args| self.arguments(args)).unwrap_or_default(),
                ))
            }
            "await_expression" => Some(self.expr(*children(node).first()?).awaited()),
            "spread_element" => Some(Expr::Spread(Box::new(self.expr(*children(node).first()?)))),
            "array" => Some(Expr::list(self.items(node))),
            "object" => self.object(node),
            "arrow_function" => Some(self.lambda(node).unwrap_or_else(|| self.code(node))),
            "function_expression" | "generator_function" | "class" => Some(self.code(node)),
            "as_expression" | "satisfies_expression" | "non_null_expression" | "instantiation_expression" => {
                let inner = *children(node).first()?;
                let (value, types) = (self.expr(inner), self.types_after(node, inner));
                let atomic = node.kind() == "non_null_expression" && !matches!(value, Expr::Await(_));
                Some(Expr::Code { pieces: vec![value.into(), Piece::Types(types)], atomic })
            }
            "type_assertion" => Some(self.expr(*children(node).last()?)),
            "jsx_element" | "jsx_self_closing_element" => self.jsx(node),
            _ => None,
        }
    }

    pub(super) fn is_context(&self, node: Node) -> bool {
        match node.kind() {
            "this" => !self.has_own_this,
            "identifier" => self.contexts.contains(&self.text(node)) && !self.scopes.has(self.text(node)),
            _ => false,
        }
    }

    fn is_optional(&self, node: Node, object: Node) -> bool {
        self.syntax.text[object.end_byte()..node.end_byte()].trim_start().starts_with("?.")
    }

    fn call(&mut self, node: Node) -> Option<Expr> {
        let (function, args) = (field(node, "function")?, field(node, "arguments")?);
        if self.text(function) == "require"
            && let Some((specifier, item)) = required(self.syntax, node)
        {
            // As an import, it still resolves from another folder.
            let name = format!("the {} module", specifier.rsplit('/').next().unwrap_or_default()).to_lower_camel_case();
            let module = self.sources.resolve(&self.syntax.path, &specifier);
            return Some(Symbol { name, provider: Provider::Import { module, item, types_only: false } }.into());
        }
        if function.kind() == "await_expression" {
            // The grammar reads `await f<T>(x)` as a call of `await f`.
            let callee = self.callee(node, *children(function).first()?);
            return Some(Expr::Call(Box::new(callee), self.arguments(args)).awaited());
        }
        if args.kind() == "template_string" {
            let pieces = vec![self.expr(function).into(), self.template(args).into()];
            return Some(Expr::Code { pieces, atomic: true });
        }
        (!self.is_optional(node, function))
            .then(|| Expr::Call(Box::new(self.callee(node, function)), self.arguments(args)))
    }

    fn callee(&mut self, call: Node, function: Node) -> Expr {
        let callee = self.expr(function);
        match field(call, "type_arguments") {
            Some(types) => Expr::Code { pieces: vec![callee.into(), Piece::Types(self.types(types))], atomic: true },
            None => callee,
        }
    }

    pub(super) fn arguments(&mut self, list: Node) -> Vec<Arg> {
        children(list).into_iter().map(|arg| self.expr(arg).into()).collect()
    }

    fn items(&mut self, array: Node) -> Vec<Expr> {
        slots(array).into_iter().map(|item| item.map_or(Expr::Undefined, |item| self.expr(item))).collect()
    }

    fn object(&mut self, node: Node) -> Option<Expr> {
        let members = children(node);
        let is_plain = |member: &Node| match member.kind() {
            "pair" => !self.text(*member).starts_with("__proto__"),
            kind => kind == "shorthand_property_identifier",
        };
        if !members.iter().all(is_plain) {
            return Some(self.code(node));
        }
        let entry = |member: Node| {
            let Some(key) = field(member, "key") else {
                return Some((Expr::text(self.text(member)), self.expr(member)));
            };
            let key = match key.kind() {
                "computed_property_name" => self.expr(*children(key).first()?),
                "number" | "string" => self.expr(key),
                _ => Expr::Text(key_name(self.syntax, key)?),
            };
            Some((key, self.field_expr(member, "value")?))
        };
        members.into_iter().map(entry).collect::<Option<_>>().map(Expr::Map)
    }

    fn lambda(&mut self, node: Node) -> Option<Expr> {
        let body = field(node, "body").filter(|body| body.kind() != "statement_block")?;
        let params: Vec<_> = parameters(node).into_iter().map(|parameter| self.text(parameter)).collect();
        if !params.iter().all(|name| crate::case::print::is_word(name)) || field(node, "type_parameters").is_some() {
            return None;
        }
        let outer = self.scopes.open.len();
        self.scopes.declare(params.iter().copied());
        let body = self.without_assertion(body).unwrap_or(Expr::Undefined);
        self.scopes.open.truncate(outer);
        let params = params.into_iter().map(String::from).collect();
        Some(Expr::Lambda { params, body: Box::new(body), is_async: has_token(node, "async") })
    }

    /// Its line breaks are escaped, so that indenting the code cannot change the text.
    fn template(&mut self, node: Node) -> Expr {
        let mut pieces = Vec::new();
        let mut at = node.start_byte();
        let escaped = |text: &str| Piece::Text(text.replace("\r\n", "\n").replace("\\\n", "").replace('\n', "\\n"));
        for part in children(node).into_iter().filter(|part| part.kind() == "template_substitution") {
            pieces.push(escaped(&format!("{}${{", &self.syntax.text[at..part.start_byte()])));
            pieces.extend(children(part).first().map(|inner| Piece::Expr(self.expr(*inner))));
            at = part.end_byte() - 1;
        }
        pieces.push(escaped(self.syntax.text.get(at..node.end_byte()).unwrap_or("`")));
        Expr::Code { pieces, atomic: true }
    }

    /// An `enum`, as the object that it stands for.
    pub(super) fn enum_value(&mut self, node: Node) -> Expr {
        let mut next = 0;
        let mut entry = |member: Node| {
            let value = self.field_expr(member, "value").unwrap_or(Expr::Int(next));
            if let Expr::Int(number) = value {
                next = number + 1;
            }
            Some((Expr::Text(key_name(self.syntax, field(member, "name").unwrap_or(member))?), value))
        };
        Expr::Map(field(node, "body").map(children).unwrap_or_default().into_iter().filter_map(&mut entry).collect())
    }

    pub(super) fn types(&self, node: Node) -> Expr {
        let mut out = CodeWriter::new(self.syntax, node);
        self.write_types(&mut out, node);
        out.finish(true)
    }

    /// The rest of `node` after its child `value`: ` as T`, or `!`.
    fn types_after(&self, node: Node, value: Node) -> Expr {
        let mut out = CodeWriter::one_line(self.syntax, node);
        out.cut(value);
        children(node).into_iter().skip(1).for_each(|part| self.write_types(&mut out, part));
        out.finish(true)
    }

    /// `value as T`, for a variable that is declared as `annotation`.
    pub(super) fn annotated(&self, value: Expr, annotation: Node) -> Expr {
        let Some(declared) = annotation.named_child(0) else { return value };
        code![value, Piece::Types(code![" as ", self.types(declared)])]
    }

    fn write_types(&self, out: &mut CodeWriter, node: Node) {
        match node.kind() {
            "comment" => out.remove(node),
            "type_identifier" => _ = out.cut(node).expr(self.scopes.name(self.text(node))),
            "nested_type_identifier" | "type_query" => {
                let head = std::iter::successors(Some(node), |inner| inner.named_child(0)).last().unwrap_or(node);
                if head.kind() == "identifier" {
                    out.cut(head).expr(self.scopes.name(self.text(head)));
                }
            }
            _ => node.named_children(&mut node.walk()).for_each(|child| self.write_types(out, child)),
        }
    }
}

/// The items of an array or an array pattern, with `None` for a gap.
pub(super) fn slots(array: Node<'_>) -> Vec<Option<Node<'_>>> {
    let (mut slots, mut item) = (Vec::new(), None);
    for part in array.children(&mut array.walk()).filter(|part| !part.is_extra()) {
        if part.is_named() {
            item = Some(part);
        } else if part.kind() == "," {
            slots.push(item.take());
        }
    }
    slots.extend(item.map(Some));
    slots
}
