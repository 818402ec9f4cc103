//! Lowers expressions.

use camino::Utf8Path;
use tree_sitter::Node;

use super::{Lowering, field};
use crate::case::{Arg, Expr, SeqKind};
use crate::language::python::literal::{literal, text};
use crate::mine::code::code;
use crate::mine::outline::FIXTURE_PARAMETER;
use crate::syntax::{Syntax, children, has_token};

impl Lowering<'_> {
    pub(super) fn expr(&mut self, node: Node) -> Expr {
        self.structured(node).unwrap_or_else(|| self.expression_code(node))
    }

    pub(super) fn field_expr(&mut self, node: Node, name: &str) -> Option<Expr> {
        Some(self.expr(field(node, name)?))
    }

    /// `None` for syntax that can only be carried as text.
    pub(super) fn structured(&mut self, node: Node) -> Option<Expr> {
        let first = || children(node).first().copied();
        match node.kind() {
            "identifier" if self.class_names.contains(&self.text(node)) => Some(Expr::verbatim(self.text(node))),
            "identifier" => Some(self.scopes.name(self.text(node))),
            "string" | "concatenated_string" => {
                self.habits.quote(self.text(node));
                literal(self.syntax, node).or_else(|| self.formatted(node))
            }
            "integer" | "float" | "true" | "false" | "none" | "unary_operator" => literal(self.syntax, node),
            "parenthesized_expression" => {
                Some(self.expr(first().filter(|inner| !matches!(inner.kind(), "yield" | "named_expression"))?))
            }
            "attribute" => {
                let (object, name) = (field(node, "object")?, self.text(field(node, "attribute")?));
                Some(match self.text(object) {
                    owner if self.scopes.has(owner) => self.expr(object).member(name),
                    "self" | "cls" if self.in_test_class => Expr::var(format!("self.{name}")),
                    "request" if name == "param" => Expr::var(FIXTURE_PARAMETER),
                    _ => self.expr(object).member(name),
                })
            }
            "subscript" => match children(node)[..] {
                [object, key] if key.kind() != "slice" && !has_token(node, ",") => {
                    Some(self.expr(object).index(self.expr(key)))
                }
                _ => Some(self.expression_code(node)),
            },
            "call" => {
                let (function, args) = (field(node, "function")?, self.arguments(field(node, "arguments")?));
                if self.text(function) != "pytest.param" {
                    return Some(Expr::Call(Box::new(self.expr(function)), args));
                }
                let mut cells: Vec<_> =
                    args.into_iter().filter(|arg| arg.keyword.is_none()).map(|arg| arg.value).collect();
                if cells.len() == 1 { cells.pop() } else { Some(Expr::Seq(SeqKind::Tuple, cells)) }
            }
            "await" => Some(self.expr(first()?).awaited()),
            "list_splat" => Some(Expr::Spread(Box::new(self.expr(first()?)))),
            "list" => Some(self.sequence(SeqKind::List, node)),
            "tuple" | "expression_list" => Some(self.sequence(SeqKind::Tuple, node)),
            "set" => Some(self.sequence(SeqKind::Set, node)),
            "dictionary" => {
                let pairs = Some(children(node)).filter(|pairs| pairs.iter().all(|pair| pair.kind() == "pair"))?;
                let entry = |pair: Node| Some((self.field_expr(pair, "key")?, self.field_expr(pair, "value")?));
                pairs.into_iter().map(entry).collect::<Option<_>>().map(Expr::Map)
            }
            "lambda" => Some(self.lambda(node).unwrap_or_else(|| self.expression_code(node))),
            _ => None,
        }
    }

    fn sequence(&mut self, kind: SeqKind, node: Node) -> Expr {
        Expr::Seq(kind, children(node).into_iter().map(|item| self.expr(item)).collect())
    }

    pub(super) fn arguments(&mut self, list: Node) -> Vec<Arg> {
        if list.kind() != "argument_list" {
            return vec![self.expr(list).into()];
        }
        let argument = |arg: Node| match arg.kind() {
            "keyword_argument" => Some(Arg {
                keyword: Some(self.text(field(arg, "name")?).into()),
                value: self.field_expr(arg, "value")?,
            }),
            "dictionary_splat" => Some(code!["**", self.expr(*children(arg).first()?)].into()),
            _ => Some(self.expr(arg).into()),
        };
        children(list).into_iter().filter_map(argument).collect()
    }

    fn lambda(&mut self, node: Node) -> Option<Expr> {
        let params = field(node, "parameters").map(children).unwrap_or_default();
        if !params.iter().all(|param| param.kind() == "identifier") {
            return None;
        }
        let params: Vec<_> = params.into_iter().map(|param| self.text(param)).collect();
        let outer = self.scopes.open.len();
        self.scopes.declare(params.iter().copied());
        let body = self.field_expr(node, "body");
        self.scopes.open.truncate(outer);
        Some(Expr::Lambda {
            params: params.into_iter().map(String::from).collect(),
            body: Box::new(body?),
            is_async: false,
        })
    }

    /// An f-string, as a call of `format`.
    fn formatted(&mut self, node: Node) -> Option<Expr> {
        let (mut template, mut values) = (String::new(), Vec::new());
        for part in if node.kind() == "string" { vec![node] } else { children(node) } {
            if let Some(plain) = text(self.syntax, part) {
                template += &plain.replace('{', "{{").replace('}', "}}");
                continue;
            }
            let mut written = String::new();
            self.write_fields(part, &mut written, &mut values)?;
            // With its fields emptied and its `f` gone, it is a plain string whose escapes can be read.
            let quote = written.find(['"', '\''])?;
            let prefix = if written[..quote].contains(['r', 'R']) { "r" } else { "" };
            let plain = Syntax::parse(Utf8Path::new("text.py"), format!("{prefix}{}", &written[quote..])).ok()?;
            template += &text(&plain, plain.root().named_child(0)?.named_child(0)?)?;
        }
        (!values.is_empty()).then(|| Expr::Text(template).member("format").call(values))
    }

    fn write_fields(&mut self, node: Node, written: &mut String, values: &mut Vec<Expr>) -> Option<()> {
        let mut at = node.start_byte();
        for part in
            children(node).into_iter().filter(|part| matches!(part.kind(), "interpolation" | "format_expression"))
        {
            let value = field(part, "expression")?;
            values.push(self.expr(value));
            written.push_str(self.syntax.text.get(at..part.start_byte())?);
            let (conversion, specifier) = (field(part, "type_conversion"), field(part, "format_specifier"));
            let shows_itself = has_token(part, "=");
            if shows_itself {
                written.extend([self.text(value), "="]);
            }
            let implied = if shows_itself && specifier.is_none() { "!r" } else { "" };
            written.extend(["{", conversion.map_or(implied, |conversion| self.text(conversion))]);
            if let Some(specifier) = specifier {
                self.write_fields(specifier, written, values)?;
            }
            written.push('}');
            at = part.end_byte();
        }
        written.push_str(self.syntax.text.get(at..node.end_byte())?);
        Some(())
    }
}
