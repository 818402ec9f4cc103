//! TypeScript's type operators and utility types.

use itertools::Itertools;

use super::Expander;
use crate::case::Expr;
use crate::hashed::IndexMap;
use crate::source::values::Values;
use crate::source::{Field, Passing, Type};

/// How many combinations `(A | B) & (C | D)` may give.
const MAX_COMBINATIONS: usize = 32;

impl Expander<'_> {
    /// `None` if there is no operator of this name.
    pub(super) fn operator(&mut self, name: &str, args: &[Type]) -> Option<Type> {
        Some(match (name, args) {
            ("never", []) => Type::Undefined,
            ("keyof", [of]) => self.keys(of),
            ("[]", [of, key]) => self.indexed(of, key),
            ("in", [keys, Type::Literal(Expr::Text(name)), value]) => self.mapped(keys, name, value),
            ("Record", [keys, value]) => self.mapped(keys, "", value),
            ("Partial" | "Required", [of]) => self.with_fields(of, |fields| {
                fields.iter_mut().for_each(|field| field.optional = name == "Partial");
            }),
            ("Pick" | "Omit", [of, keys]) => {
                let keys = self.alternatives(keys);
                let is_listed = |field: &Field| keys.contains(&Type::Literal(Expr::text(&field.name)));
                self.with_fields(of, |fields| fields.retain(|field| is_listed(field) == (name == "Pick")))
            }
            ("Readonly" | "NoInfer", [of]) => of.clone(),
            ("NonNullable", [of]) => Type::union(self.alternatives(of).into_iter().filter(|ty| !ty.is_nothing())),
            ("Exclude" | "Extract", [of, filter]) => {
                let filters = self.alternatives(filter);
                let is_kept = |ty: &Type| filters.iter().any(|filter| fits(ty, filter)) == (name == "Extract");
                Type::union(self.alternatives(of).into_iter().filter(is_kept))
            }
            ("Awaited", [of]) => match self.expand(of) {
                Type::Promise(value) => Type::operation(name, vec![*value]),
                ty => ty,
            },
            ("ReturnType" | "InstanceType", [of]) => match self.expand(of) {
                Type::Function { returns, .. } => *returns,
                _ => Type::Unknown,
            },
            ("Parameters", [of]) => match self.expand(of) {
                Type::Function { params, .. } => {
                    let fixed = params.into_iter().filter(|param| param.passing != Passing::Rest);
                    Type::Tuple(fixed.map(|param| param.declared.or_else(|| param.used_as)).collect())
                }
                _ => Type::Unknown,
            },
            _ => return None,
        })
    }

    /// An object's fields, or the public members of an instance.
    fn fields(&mut self, ty: &Type) -> Option<Vec<Field>> {
        match ty {
            Type::Shape(fields) | Type::Record(fields) => Some(fields.clone()),
            Type::Instance(definition) => {
                let class = self.sources.defined(definition)?;
                let line = self.sources.ancestors(class).into_iter().rev().chain([class]);
                let mut fields = IndexMap::default();
                for prototype in line.filter_map(|class| class.prototype()) {
                    for (name, id) in prototype.outline.members(prototype.id) {
                        let member = prototype.at(id);
                        if !member.slot().is_private && name != "constructor" && !name.starts_with('#') {
                            fields.insert(name, Field::new(name, Values::shallow(self.sources).type_of(member)));
                        }
                    }
                }
                Some(fields.into_values().collect())
            }
            _ => None,
        }
    }

    fn with_fields(&mut self, of: &Type, change: impl Fn(&mut Vec<Field>)) -> Type {
        let changed = self.alternatives(of).into_iter().map(|ty| match self.fields(&ty) {
            Some(mut fields) => {
                change(&mut fields);
                Type::Shape(fields)
            }
            None => ty,
        });
        Type::stated_union(changed.collect())
    }

    fn keys(&mut self, of: &Type) -> Type {
        let of = self.alternatives(of).into_iter().next().unwrap_or_default();
        match (self.fields(&of), of) {
            (Some(fields), _) => Type::union(fields.into_iter().map(|field| Type::Literal(Expr::Text(field.name)))),
            (_, Type::Dict(key, _)) => *key,
            (_, Type::List(_) | Type::Tuple(_)) => Type::Int,
            _ => Type::Text,
        }
    }

    fn indexed(&mut self, of: &Type, key: &Type) -> Type {
        let keys = self.alternatives(key);
        let mut found = Vec::new();
        for of in self.alternatives(of) {
            let fields = self.fields(&of);
            for key in &keys {
                match (&of, key) {
                    (Type::Tuple(items), Type::Literal(Expr::Int(position))) => {
                        found.extend(usize::try_from(*position).ok().and_then(|position| items.get(position)).cloned());
                    }
                    (Type::Tuple(items), _) => found.extend(items.iter().cloned()),
                    (Type::List(value) | Type::Dict(_, value), _) => found.push((**value).clone()),
                    _ => {
                        let is_chosen =
                            |field: &&Field| !matches!(key, Type::Literal(Expr::Text(name)) if *name != field.name);
                        found.extend(fields.iter().flatten().filter(is_chosen).map(|field| field.ty.clone()));
                    }
                }
            }
        }
        Type::stated_union(found)
    }

    /// `{ [name in keys]: value }`.
    fn mapped(&mut self, keys: &Type, name: &str, value: &Type) -> Type {
        // Over `keyof T`, the optional keys of `T` stay optional.
        let original = match keys {
            Type::Named { name, args, .. } if name == "keyof" => args.first().map(|of| self.expand(of)),
            _ => None,
        };
        let original = original.and_then(|of| self.fields(&of)).unwrap_or_default();
        let field = |key: &Type| match key {
            Type::Literal(Expr::Text(text)) => Some(Field {
                name: text.clone(),
                ty: value.substituted(&[(name, key.clone())]),
                optional: original.iter().any(|field| field.name == *text && field.optional),
            }),
            _ => None,
        };
        let keys = self.alternatives(keys);
        keys.iter().map(field).collect::<Option<_>>().map(Type::Shape).unwrap_or_else(|| {
            let key = Type::union(keys).or_else(|| Type::Text);
            Type::Dict(Box::new(key.clone()), Box::new(value.substituted(&[(name, key)])))
        })
    }

    pub(super) fn merge(&mut self, parts: &[Type]) -> Type {
        let mut merged = vec![Type::Unknown];
        for part in parts {
            let options = self.alternatives(part);
            let pairs =
                merged.iter().cartesian_product(&options).take(MAX_COMBINATIONS.max(merged.len()).max(options.len()));
            merged = pairs.filter_map(|(earlier, later)| both(earlier, later)).collect();
        }
        Type::stated_union(merged)
    }
}

/// The type of what is both, as near as it can be built. Later fields replace earlier ones.
fn both(earlier: &Type, later: &Type) -> Option<Type> {
    let joined = |earlier: &[Field], later: &[Field]| {
        let mut fields: IndexMap<&str, Field> = earlier.iter().map(|field| (&*field.name, field.clone())).collect();
        for field in later {
            let known = fields.entry(&field.name).or_insert_with(|| field.clone());
            known.optional &= field.optional;
            known.ty = field.ty.clone().or_else(|| known.ty.clone());
        }
        fields.into_values().collect()
    };
    Some(match (earlier, later) {
        (Type::Unknown, ty) | (ty, Type::Unknown) => ty.clone(),
        (one, other) if one.is_nothing() != other.is_nothing() => return None,
        (Type::Shape(earlier), Type::Shape(later)) => Type::Shape(joined(earlier, later)),
        (Type::Record(earlier), Type::Record(later)) => Type::Record(joined(earlier, later)),
        (ty, Type::Shape(fields)) | (Type::Shape(fields), ty) if fields.is_empty() => ty.clone(),
        // The known fields can be filled, and a dependency's type cannot.
        (Type::External(_) | Type::Dict(..), ty @ (Type::Shape(_) | Type::Record(_)))
        | (ty @ Type::Shape(_), Type::External(_) | Type::Dict(..)) => ty.clone(),
        // A brand, as in `string & { __brand: "Id" }`.
        (Type::Shape(_), ty) | (_, ty @ Type::Literal(_)) | (ty, _) => ty.clone(),
    })
}

/// A rough `extends`, which compares the literals that tell the members of a union apart.
fn fits(ty: &Type, filter: &Type) -> bool {
    match (ty, filter) {
        (Type::Literal(Expr::Int(_)), Type::Number) | (Type::Function { .. }, Type::Function { .. }) => true,
        (Type::Literal(literal), _) => ty == filter || Type::base_of(literal) == *filter,
        (Type::Shape(fields), Type::Shape(wanted)) => wanted.iter().all(|wanted| {
            let is_met = |field: &Field| wanted.ty.alternatives().iter().any(|filter| fits(&field.ty, filter));
            fields.iter().any(|field| field.name == wanted.name && is_met(field))
        }),
        _ => ty == filter || *filter == Type::Unknown,
    }
}
