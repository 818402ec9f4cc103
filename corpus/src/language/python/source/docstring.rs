//! Reads the types that a docstring gives parameters, in the Sphinx, Google or NumPy style.

use tree_sitter::Node;

use super::types;
use crate::language::python::literal::text;
use crate::source::Type;
use crate::source::reader::Reader;
use crate::syntax::{children, field};

/// Longer text after a name is prose.
const MAX_TYPE_LENGTH: usize = 80;

/// A constructor's parameters are often described on its class, so that docstring follows.
pub(super) fn of_function(reader: &Reader, function: Node) -> String {
    let of = |definition: Node| text(reader.syntax, children(field(definition, "body")?).first()?.named_child(0)?);
    let is_constructor = field(function, "name").is_some_and(|name| reader.text(name) == "__init__");
    let class = is_constructor.then(|| function.parent()?.parent()).flatten();
    [of(function), class.and_then(of)].into_iter().flatten().collect::<Vec<_>>().join("\n")
}

pub(super) fn type_of(reader: &mut Reader, docstring: &str, name: &str) -> Type {
    let written = docstring.lines().find_map(|line| written_type(line.trim(), name));
    written.filter(|written| written.len() <= MAX_TYPE_LENGTH).map(|written| read(reader, written)).unwrap_or_default()
}

fn written_type<'t>(line: &'t str, name: &str) -> Option<&'t str> {
    if let Some(rest) = line.strip_prefix(":type ") {
        return rest.strip_prefix(name)?.strip_prefix(':');
    }
    if let Some(rest) = line.strip_prefix(":param ") {
        return rest.split(':').next()?.strip_suffix(name)?.strip_suffix(' ');
    }
    let rest = line.strip_prefix(name)?;
    rest.strip_prefix(" : ").or_else(|| Some(rest.trim_start().strip_prefix('(')?.split_once("):")?.0))
}

/// Understands `int or None`, `list of str` and `float, optional` beside real annotations.
fn read(reader: &mut Reader, written: &str) -> Type {
    let written = written.replace(":class:", "").replace(['`', '~'], "");
    let written =
        written.split(", optional").next().and_then(|text| text.split(", default").next()).unwrap_or_default();
    let option = |text: &str| match text.trim().split_once(" of ") {
        Some(("list" | "iterable" | "sequence" | "tuple", item)) => {
            Type::list(word(reader, item.trim_end_matches('s')))
        }
        Some((outer, _)) => word(reader, outer),
        None => word(reader, text.trim()),
    };
    Type::union(written.split(" or ").map(option).collect::<Vec<_>>())
}

fn word(reader: &mut Reader, text: &str) -> Type {
    match text {
        "string" | "text" | "unicode" => Type::Text,
        "integer" => Type::Int,
        "number" => Type::Number,
        "boolean" => Type::Bool,
        "function" | "func" | "callable" => Type::any_function(),
        "iterable" | "sequence" => Type::list(Type::Unknown),
        _ => match types::parse(reader, text) {
            // Any other word that the module does not know is prose.
            Type::External(name) if !name.contains('.') => Type::Unknown,
            Type::Named { name, args, .. } if reader.bound(&name).is_none() => {
                Some(super::outside_type(&format!("typing.{name}"), &args))
                    .filter(|ty| !matches!(ty, Type::External(_)))
                    .unwrap_or_default()
            }
            ty => ty,
        },
    }
}
