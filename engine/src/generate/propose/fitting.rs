//! Tells whether a value suits a type.

use precedent_corpus::case::{Expr, Provider, SeqKind};
use precedent_corpus::source::{Field, Type};

use super::types::{MAX_DEPTH, Types, Want, fields};

impl Types<'_> {
    /// Whether `value` may stand for `ty`. Code whose type cannot be seen may stand for any object.
    pub fn fits(&self, value: &Expr, ty: &Type) -> bool {
        self.fits_within(value, ty, 0)
    }

    /// Whether the declared type of an object forbids leaving this key out.
    pub fn requires(&self, want: &Want, key: &Expr) -> bool {
        let is_it = |field: &Field| !field.optional && key.as_text() == Some(&field.name);
        want.is_declared && self.options(&want.ty).iter().flat_map(fields).any(is_it)
    }

    pub fn has_fixed_length(&self, want: &Want) -> bool {
        want.is_declared && self.options(&want.ty).iter().any(|ty| matches!(ty, Type::Tuple(_)))
    }

    fn fits_within(&self, value: &Expr, ty: &Type, depth: usize) -> bool {
        let fits = |value: &Expr, ty: &Type| self.fits_within(value, ty, depth + 1);
        let value = value.untyped();
        depth > MAX_DEPTH
            || self.options(ty).iter().any(|ty| match (value, ty) {
                (_, Type::Unknown) => true,
                (_, Type::Literal(literal)) => value == literal,
                (Expr::Null, Type::Null)
                | (Expr::Undefined, Type::Undefined)
                | (Expr::Bool(_), Type::Bool)
                | (Expr::Int(_), Type::Int | Type::Number)
                | (Expr::Float(_), Type::Number)
                | (Expr::BigInt(_), Type::BigInt | Type::Int)
                | (Expr::Text(_), Type::Text)
                | (Expr::Bytes(_), Type::Bytes) => true,
                (Expr::Seq(SeqKind::List | SeqKind::Tuple, items), Type::List(item))
                | (Expr::Seq(SeqKind::Set, items), Type::Set(item)) => items.iter().all(|value| fits(value, item)),
                (Expr::Seq(_, items), Type::Tuple(types)) => {
                    items.len() == types.len() && items.iter().zip(types).all(|(value, ty)| fits(value, ty))
                }
                (Expr::Map(entries), Type::Dict(_, item)) => entries.iter().all(|(_, value)| fits(value, item)),
                (Expr::Map(_), Type::Shape(_)) if self.scene.is_python() => false,
                (Expr::Map(entries), Type::Record(fields) | Type::Shape(fields)) => {
                    let given = |field: &Field| {
                        entries.iter().find(|(key, _)| matches!(key, Expr::Text(key) if *key == field.name))
                    };
                    let known = fields.iter().filter_map(given).count();
                    // TypeScript refuses a key that the type lacks; inferred types lack many.
                    let is_close = if self.scene.is_typescript() {
                        known == entries.len()
                    } else {
                        known > 0 || entries.is_empty()
                    };
                    is_close
                        && fields.iter().all(|field| {
                            given(field).map_or(field.optional || !self.scene.is_typescript(), |(_, value)| {
                                fits(value, &field.ty)
                            })
                        })
                }
                (_, Type::Function { .. }) => value.is_function(),
                (Expr::New(class, _), _) if matches!(&**class, Expr::Symbol(symbol) if symbol.provider == Provider::Global) => {
                    matches!(ty, Type::External(_) | Type::Map(..) | Type::Set(_))
                }
                (
                    Expr::Call(..)
                    | Expr::New(..)
                    | Expr::Var(_)
                    | Expr::Symbol(_)
                    | Expr::Member(..)
                    | Expr::Index(..),
                    _,
                ) => match (self.of_expr(value, &[]), ty) {
                    (Type::Instance(class), Type::Instance(wanted)) => self.is_a(&class.name, &wanted.name),
                    // Any object would pass for one whose members are all optional.
                    (Type::Instance(_) | Type::Unknown, Type::Shape(fields)) if !fields.is_empty() && fields.iter().all(|field| field.optional) => false,
                    (own @ Type::Instance(_), Type::Shape(fields)) if self.scene.is_typescript() => {
                        fields.iter().all(|field| field.optional || self.member(&own, &field.name).is_some())
                    }
                    (Type::Instance(_) | Type::Unknown, Type::Shape(_)) => true,
                    (Type::Unknown, _) => {
                        matches!(ty, Type::Instance(_) | Type::External(_) | Type::Record(_) | Type::Enum { .. })
                    }
                    (own, _) => own == *ty,
                },
                _ => false,
            })
    }
}
