//! Reads imports and exports, as ESM or CommonJS.

use tree_sitter::Node;

use super::expressions::evaluate;
use crate::case::Item;
use crate::language::javascript::imports::{imports_of, item};
use crate::language::javascript::literal::{key_name, text};
use crate::source::Import;
use crate::source::outline::{Id, Value};
use crate::source::reader::Reader;
use crate::syntax::{children, field, has_token, walk};

/// Lists a top-level statement's imports. The names of a `require` are bound when its declaration is read.
pub(super) fn import(reader: &mut Reader, statement: Node) {
    for import in imports_of(reader.sources, reader.syntax, statement) {
        if statement.kind() == "import_statement" && !import.name.is_empty() {
            let value = reader.imported(&import.module, &import.item);
            reader.declare(&import.name, value);
        }
        reader.outline.imports.push(import);
    }
}

/// The module of `require("m")` or `import("m")`, anywhere in the file.
pub(super) fn required(reader: &mut Reader, call: Node, callee: Node) -> Option<Id> {
    let name = Some(reader.text(callee)).filter(|name| matches!(*name, "require" | "import"))?;
    let specifier = text(reader.syntax, *children(field(call, "arguments")?).first()?)?;
    let module = reader.sources.resolve(&reader.syntax.path, &specifier);
    if reader.outline.imports.iter().all(|known| known.module != module || known.types_only) {
        reader.outline.imports.push(Import {
            name: String::new(),
            module: module.clone(),
            item: Item::Whole,
            types_only: false,
        });
    }
    if name == "import" {
        return Some(reader.unknown());
    }
    note_commonjs(reader);
    Some(reader.add(Value::Module(module)))
}

/// The value of `module.exports` or `exports`, if `node` is one of them.
pub(super) fn exports_object(reader: &mut Reader, node: Node) -> Option<Id> {
    let is_exports = match reader.text(node) {
        "module.exports" => true,
        "exports" => node.kind() == "identifier" && reader.bound("exports").is_none(),
        _ => false,
    };
    is_exports.then(|| {
        note_commonjs(reader);
        reader.outline.exports
    })
}

fn note_commonjs(reader: &mut Reader) {
    let root = reader.syntax.root();
    let is_esm = |statement: Node| matches!(statement.kind(), "import_statement" | "export_statement");
    reader.outline.is_commonjs = reader.outline.is_commonjs || !root.named_children(&mut root.walk()).any(is_esm);
}

/// Reads what an `export` statement declares or evaluates.
pub(super) fn export<'a>(reader: &mut Reader<'a>, node: Node<'a>) {
    if let Some(declaration) = field(node, "declaration") {
        super::statement(reader, declaration);
    } else if has_token(node, "=") {
        reader.outline.is_commonjs = true;
        if let Some(value) = children(node).pop() {
            reader.outline.exports = evaluate(reader, value);
        }
    } else if let Some(written) = field(node, "value") {
        let value = evaluate(reader, written);
        reader.locate(value, written);
        offer(reader, reader.outline.exports, "default", value);
        reader.outline.exported_names.insert("default".into(), reader.text(written).into());
    }
}

/// Exports the file's names, once all of them are declared.
pub(super) fn export_names(reader: &mut Reader, program: Node) {
    export_into(reader, program, reader.outline.exports);
}

fn export_into(reader: &mut Reader, block: Node, exports: Id) {
    for statement in children(block).into_iter().filter(|statement| statement.kind() == "export_statement") {
        let names = exported_names(reader, statement);
        let Some(specifier) = field(statement, "source").and_then(|source| text(reader.syntax, source)) else {
            for (local, public) in names {
                reader.bound(&local).inspect(|value| offer(reader, exports, &public, *value));
                reader.outline.exported_names.insert(public, local);
            }
            continue;
        };
        let module = reader.sources.resolve(&reader.syntax.path, &specifier);
        if names.is_empty() && has_token(statement, "*") {
            let whole = reader.imported(&module, &Item::Whole);
            reader.outline[exports].parents.push(whole);
        }
        for (local, public) in names {
            let value = reader.imported(&module, &if local == "*" { Item::Whole } else { item(&local) });
            offer(reader, exports, &public, value);
        }
    }
}

fn offer(reader: &mut Reader, exports: Id, name: &str, value: Id) {
    let member = reader.member(exports, name);
    reader.store(member, value);
}

/// Each name that a statement exports, with the name under which it does.
fn exported_names(reader: &Reader, statement: Node) -> Vec<(String, String)> {
    let mut names = Vec::new();
    let name_in = |node: Node, name: &str| field(node, name).and_then(|name| key_name(reader.syntax, name));
    let mut declare = |name: String| {
        let public = if has_token(statement, "default") { "default".into() } else { name.clone() };
        names.push((name, public));
    };
    if let Some(declaration) = field(statement, "declaration") {
        name_in(declaration, "name").map(&mut declare);
        let declarators = children(declaration).into_iter().filter(|part| part.kind() == "variable_declarator");
        for pattern in declarators.filter_map(|declarator| field(declarator, "name")) {
            walk(pattern, |node| {
                let is_default = node.parent().is_some_and(|parent| field(parent, "right") == Some(node));
                if !is_default && matches!(node.kind(), "identifier" | "shorthand_property_identifier_pattern") {
                    declare(reader.text(node).into());
                }
                !is_default
            });
        }
    }
    for part in children(statement) {
        match part.kind() {
            "namespace_export" => names.extend(part.named_child(0).map(|name| ("*".into(), reader.text(name).into()))),
            "export_clause" => names.extend(children(part).into_iter().filter_map(|specifier| {
                Some((name_in(specifier, "name")?, name_in(specifier, "alias").or(name_in(specifier, "name"))?))
            })),
            _ => {}
        }
    }
    names
}

/// A TypeScript `namespace`, which adds to the function or class of its name if there is one.
pub(super) fn namespace<'a>(reader: &mut Reader<'a>, node: Node<'a>) -> Id {
    let merged = field(node, "name").and_then(|name| reader.bound(reader.text(name)));
    let object = merged.unwrap_or_else(|| reader.add(Value::Object));
    if let Some(body) = field(node, "body") {
        reader.in_scope(|reader| {
            super::statements(reader, body);
            export_into(reader, body, object);
        });
    }
    object
}
