//! Reads the types in JSDoc comments.

use tree_sitter::Node;

use super::types;
use crate::language::is_typescript;
use crate::source::outline::Alias;
use crate::source::reader::Reader;
use crate::source::{Field, Param, Passing, Type};
use crate::syntax::{Syntax, field};

#[derive(Default)]
pub(super) struct Comment {
    tags: Vec<Tag>,
}

/// `@kind {ty} name`.
struct Tag {
    kind: String,
    ty: String,
    name: String,
    optional: bool,
}

impl Comment {
    fn parse(comment: &str) -> Self {
        let Some(body) = comment.strip_prefix("/**").and_then(|body| body.strip_suffix("*/")) else {
            return Self::default();
        };
        let lines = body.lines().map(|line| line.trim_start().trim_start_matches('*'));
        let text = format!(" {}", lines.collect::<Vec<_>>().join(" "));
        Self { tags: text.split(" @").skip(1).map(Tag::parse).collect() }
    }

    /// TypeScript ignores the types in comments.
    fn before(reader: &Reader, node: Node) -> Self {
        let comment = (!is_typescript(&reader.syntax.path)).then(|| node.prev_sibling()).flatten();
        comment
            .filter(|comment| comment.kind() == "comment")
            .map_or_else(Self::default, |comment| Self::parse(reader.text(comment)))
    }

    /// The comment on a function, or on the statement or member that names it. Declares its `@template`s.
    pub fn of_function(reader: &mut Reader, function: Node) -> Self {
        if is_typescript(&reader.syntax.path) {
            return Self::default();
        }
        let is_naming = |node: &Node| {
            !matches!(
                node.kind(),
                "statement_block" | "program" | "object" | "class_body" | "arguments" | "arrow_function"
            )
        };
        let holders = std::iter::successors(Some(function), |node| node.parent().filter(is_naming));
        let comment =
            holders.map(|node| Self::before(reader, node)).find(|comment| !comment.tags.is_empty()).unwrap_or_default();
        for tag in comment.all(&["template"]) {
            let bound = parse_type(reader, &tag.ty);
            reader.bind_type_parameter(tag.name.trim_end_matches(','), bound);
        }
        comment
    }

    fn all(&self, kinds: &'static [&str]) -> impl Iterator<Item = &Tag> + Clone {
        self.tags.iter().filter(|tag| kinds.contains(&tag.kind.as_str()))
    }

    pub fn complete(&self, reader: &mut Reader, position: usize, param: &mut Param) {
        let tags = self.all(&["param", "arg", "argument"]);
        let mut whole = tags.clone().filter(|tag| !tag.name.contains('.'));
        let by_name = whole.clone().find(|tag| tag.name == param.name);
        let Some(tag) = by_name.or_else(|| whole.nth(position).filter(|_| param.name == "options")) else { return };
        let fields = fields(reader, tags, &format!("{}.", tag.name));
        param.declared = if fields.is_empty() { parse_type(reader, &tag.ty) } else { Type::Shape(fields) };
        if param.passing == Passing::Rest && !tag.ty.starts_with("...") {
            param.declared = types::item_of(std::mem::take(&mut param.declared));
        }
        param.optional |= tag.optional;
    }

    pub fn returns(&self, reader: &mut Reader) -> Type {
        self.all(&["returns", "return"]).next().map(|tag| parse_type(reader, &tag.ty)).unwrap_or_default()
    }
}

impl Tag {
    fn parse(text: &str) -> Self {
        let (kind, rest) = text.split_at(text.find(|letter: char| !letter.is_alphabetic()).unwrap_or(text.len()));
        let rest = rest.trim_start();
        let mut depth = 0;
        let end = rest.find(|letter| {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            depth <= 0
        });
        let (ty, rest) = match end.filter(|_| rest.starts_with('{')) {
            Some(end) => (rest[1..end].trim(), &rest[end + 1..]),
            None => ("", rest),
        };
        let word = rest.split_whitespace().next().unwrap_or_default();
        let name = word.trim_start_matches('[').split(['=', ']']).next().unwrap_or_default();
        Self {
            kind: kind.into(),
            ty: ty.into(),
            name: name.into(),
            optional: word.starts_with('[') || ty.ends_with('='),
        }
    }
}

/// The tags named `prefix` and one more word.
fn fields<'t>(reader: &mut Reader, tags: impl Iterator<Item = &'t Tag>, prefix: &str) -> Vec<Field> {
    let field = |tag: &Tag| {
        let name = tag.name.strip_prefix(prefix).filter(|name| !name.is_empty() && !name.contains(['.', '[']))?;
        Some(Field { name: name.into(), ty: parse_type(reader, &tag.ty), optional: tag.optional })
    };
    tags.filter_map(field).collect()
}

/// Respells Closure's syntax as TypeScript, and reads that. A bare `Object` says too little to count.
fn parse_type(reader: &mut Reader, written: &str) -> Type {
    let written = written.trim_start_matches("...").trim_start_matches('!').trim_end_matches('=');
    if let Some(inner) = written.strip_prefix('?').filter(|inner| !inner.starts_with(['?', '!', '.'])) {
        return Type::stated_union(vec![parse_type(reader, inner), Type::Null]);
    }
    if written.starts_with("function") {
        return Type::any_function();
    }
    if matches!(written, "" | "Object" | "object") {
        return Type::Unknown;
    }
    let text = format!("type T = {}", written.replace(".<", "<").replace('*', "any"));
    let Some(syntax) = Syntax::parse("comment.ts".into(), text).ok().filter(|syntax| syntax.check().is_ok()) else {
        return Type::Unknown;
    };
    let ty = syntax.root().named_child(0).and_then(|alias| field(alias, "value"));
    ty.map(|ty| types::read_in(reader, &syntax, ty)).unwrap_or_default()
}

/// The `@type` of a declaration or a member.
pub(super) fn stated_type(reader: &mut Reader, node: Node) -> Type {
    if is_typescript(&reader.syntax.path) {
        return Type::Unknown;
    }
    let comment =
        Comment::before(reader, node.parent().filter(|parent| parent.kind() == "export_statement").unwrap_or(node));
    let tag = comment.all(&["type"]).next();
    tag.map(|tag| parse_type(reader, &tag.ty)).unwrap_or_default()
}

pub(super) fn is_private(reader: &Reader, node: Node) -> bool {
    Comment::before(reader, node).all(&["private", "protected"]).next().is_some()
}

/// Declares and exports each top-level `@typedef` and `@callback`.
pub(super) fn read_typedefs(reader: &mut Reader) {
    let root = reader.syntax.root();
    let is_plain = !is_typescript(&reader.syntax.path);
    for node in root.children(&mut root.walk()).filter(|node| is_plain && node.kind() == "comment") {
        let comment = Comment::parse(reader.text(node));
        let starts_type = |tag: &Tag| matches!(tag.kind.as_str(), "typedef" | "callback");
        for tags in comment.tags.chunk_by(|_, next| !starts_type(next)).filter(|tags| starts_type(&tags[0])) {
            let body = definition(reader, &tags[0], &tags[1..]);
            reader.outline.aliases.insert(tags[0].name.clone(), Alias { parameters: Vec::new(), body });
            reader.outline.exported_names.insert(tags[0].name.clone(), tags[0].name.clone());
        }
    }
}

fn definition(reader: &mut Reader, head: &Tag, tags: &[Tag]) -> Type {
    let fields =
        fields(reader, tags.iter().filter(|tag| matches!(tag.kind.as_str(), "property" | "prop" | "param")), "");
    if head.kind == "typedef" {
        return if fields.is_empty() { parse_type(reader, &head.ty) } else { Type::Shape(fields) };
    }
    let param = |field: Field| Param {
        declared: field.ty,
        optional: field.optional,
        ..Param::new(field.name, Passing::Position)
    };
    let returns = tags.iter().find(|tag| tag.kind.starts_with("return")).map(|tag| parse_type(reader, &tag.ty));
    Type::Function { params: fields.into_iter().map(param).collect(), returns: Box::new(returns.unwrap_or_default()) }
}
