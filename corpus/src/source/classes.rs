//! Makes the model of a class, with what it inherits.

use std::sync::Arc;

use itertools::Itertools;

use super::link::Place;
use super::listing::{is_public_name, public_export};
use super::model::Detail;
use super::outline::{ClassOutline, Value};
use super::values::{self, Values};
use super::{Class, Function, FunctionKind, Param, Passing, Property, Sources, Type, usage};
use crate::hashed::IndexMap;

/// Names the constructor in either language.
pub(crate) const CONSTRUCTOR: &str = "constructor";
/// Bases whose subclasses take their annotated fields as keyword arguments.
const MODELS: &[&str] = &["BaseModel", "BaseSettings", "SQLModel", "Struct"];
const ENUMS: &[&str] = &["enum.Enum", "enum.IntEnum", "enum.StrEnum", "enum.Flag", "enum.IntFlag"];

fn outline_of(class: Place<'_>) -> Option<&ClassOutline> {
    if let Value::Class(index) = class.slot().value { Some(&class.outline.classes[index]) } else { None }
}

/// A class and then its ancestors, each with only its own members. Thousands of classes may share one large base.
#[derive(Clone)]
pub(crate) struct Lineage(Arc<[Arc<Class>]>);

impl Lineage {
    pub fn own(&self) -> &Class {
        &self.0[0]
    }

    pub fn constructor(&self) -> Option<&Function> {
        self.0.iter().find_map(|class| class.constructor.as_ref())
    }

    /// A property of that name hides the methods above it.
    pub fn method(&self, name: &str) -> Option<&Function> {
        let declared = self.0.iter().find_map(|class| {
            let method = class.methods.iter().find(|method| method.name == name);
            (method.is_some() || class.properties.iter().any(|property| property.name == name)).then_some(method)
        });
        declared.flatten()
    }
}

impl<'s> Sources<'s> {
    /// The type of a class's instances.
    pub(super) fn class_type(&'s self, class: Place<'s>) -> Option<Type> {
        let definition = class.definition().filter(|_| class.is_class())?;
        Some(match self.enum_members(class) {
            Some(members) => {
                Type::Enum { definition, members: members.into_iter().map(|(name, _)| name.into()).collect() }
            }
            None => Type::Instance(definition),
        })
    }

    /// The names and values of an enum's members.
    pub(super) fn enum_members(&'s self, class: Place<'s>) -> Option<Vec<(&'s str, Place<'s>)>> {
        let is_enum = outline_of(class)?.is_enum
            || (class.is_python() && self.outside_ancestors(class).iter().any(|name| ENUMS.contains(&name.as_str())));
        let prototype = class.prototype().filter(|_| is_enum)?;
        let members = class.outline.members(prototype.id).filter_map(|(name, id)| {
            let (member, value) = (class.at(id), class.at(id).origin());
            let is_plain =
                value != member && value.closure().is_none() && !(class.is_python() && name.starts_with('_'));
            (is_plain && member.slot().assigned_in.is_none()).then_some((name, value))
        });
        Some(members.collect())
    }

    fn outside_ancestors(&'s self, class: Place<'s>) -> Vec<String> {
        self.ancestors(class).into_iter().filter_map(Place::outside_name).collect()
    }

    fn base_type(&'s self, base: Place<'s>) -> Option<Type> {
        self.class_type(base).or_else(|| base.outside_name().filter(|name| name != "object").map(Type::External))
    }

    /// A class as its own body states it. With `only`, it has just that member's signature.
    pub(super) fn own_class(&'s self, place: Place<'s>, only: Option<&str>) -> Class {
        let detail = if only.is_some() { Detail::Signature } else { Detail::Whole };
        let has_constructor = only.is_none_or(|only| only == CONSTRUCTOR);
        let is_wanted = |name: &str| {
            only.is_none_or(|only| only == name) || (has_constructor && ["__init__", "__new__"].contains(&name))
        };
        let entry = place.outline.entries.get(&place.id);
        let lines = outline_of(place).map(|class| &class.lines).or(place.closure().map(|closure| &closure.lines));
        let mut class = Class {
            name: entry.map(|entry| entry.name.clone()).unwrap_or_default(),
            export: entry.and_then(|entry| public_export(place, entry)),
            bases: self.bases(place).into_iter().filter_map(|base| self.base_type(base)).collect(),
            constructor: place
                .closure()
                .filter(|_| has_constructor)
                .map(|closure| self.function(place, closure, CONSTRUCTOR, detail)),
            methods: Vec::new(),
            properties: Vec::new(),
            is_abstract: outline_of(place).is_some_and(|class| class.is_abstract),
            is_generic: outline_of(place).is_some_and(|class| class.is_generic),
            lines: lines.cloned().unwrap_or(1..=1),
        };
        for holder in place.prototype().into_iter().chain([place]) {
            for (name, member) in place.outline.members(holder.id).filter(|(name, _)| is_wanted(name)) {
                self.add_member(&mut class, place, name, place.at(member), holder == place, detail);
            }
        }
        let name = if place.is_python() { "__init__" } else { CONSTRUCTOR };
        let written = class.methods.extract_if(.., |method| method.name == name).last();
        let allocator = class.methods.extract_if(.., |method| method.name == "__new__").last();
        let implied = || has_constructor.then(|| self.implied_constructor(place, detail)).flatten();
        class.constructor = class.constructor.or(written).or(allocator).or_else(implied);
        if let Some(constructor) = &mut class.constructor {
            constructor.kind = FunctionKind::Method;
        }
        class.is_abstract |= class.methods.iter().any(|method| method.is_abstract);
        if place.closure().is_some() {
            // A prototype's methods follow its constructor.
            let last = class.methods.iter().map(|method| *method.lines.end()).max().unwrap_or_default();
            class.lines = *class.lines.start()..=last.max(*class.lines.end());
        }
        class
    }

    fn add_member(
        &'s self,
        class: &mut Class,
        owner: Place<'s>,
        name: &str,
        member: Place<'s>,
        is_static: bool,
        detail: Detail,
    ) {
        let slot = member.slot();
        let is_public = !slot.is_private && is_public_name(owner.outline.language, name);
        let methods = self.methods_in(owner, member);
        for &place in &methods {
            let Some(closure) = place.closure() else { continue };
            let kind = match closure.kind {
                _ if is_static => FunctionKind::Static,
                FunctionKind::Function => FunctionKind::Method,
                kind => kind,
            };
            if is_static && matches!(closure.kind, FunctionKind::Getter | FunctionKind::Setter) {
                continue;
            }
            class.methods.push(Function { kind, is_public, ..self.function(place, closure, name, detail) });
        }
        let is_special = name == "constructor" || (name.starts_with("__") && name.ends_with("__"));
        if methods.is_empty() && !is_static && !is_special {
            let ty = match detail {
                Detail::Signature => Type::Unknown,
                Detail::Whole => Values::new(self).type_of(member).or_else(|| usage::of(self, member)),
            };
            class.properties.push(Property { name: name.into(), ty, is_public, is_readonly: slot.is_readonly });
        }
    }

    /// The functions that the class gives a member: one, or a getter and a setter.
    fn methods_in(&'s self, class: Place<'s>, member: Place<'s>) -> Vec<Place<'s>> {
        let around =
            outline_of(class).map(|class| class.enclosing).or(class.closure().map(|closure| closure.enclosing));
        let constructor = match self.called(class).filter(|found| std::ptr::eq(found.outline, class.outline)) {
            Some(found) if let Value::Closure(index) = found.slot().value => Some(index),
            _ => None,
        };
        let assigned_in = member.slot().assigned_in;
        let is_method = |place: &Place| {
            place.closure().filter(|_| !place.is_class()).is_some_and(|closure| {
                let is_made_here = closure.enclosing == assigned_in;
                (Some(assigned_in) == around && (is_made_here || closure.enclosing.is_none()))
                    || (assigned_in == constructor && is_made_here)
            })
        };
        let sources = member.slot().sources.iter().map(|source| self.follow(member.at(*source)));
        let sources = sources.filter(|place| std::ptr::eq(place.outline, class.outline)).filter(is_method);
        sources.unique_by(|place| place.closure().map(|closure| closure.kind)).collect()
    }

    fn implied_constructor(&'s self, class: Place<'s>, detail: Detail) -> Option<Function> {
        let outline = outline_of(class).filter(|_| class.is_python())?;
        let params = match self.enum_members(class) {
            Some(members) => {
                let values =
                    members.iter().filter_map(|(_, value)| value.outline.literal(value.id)).map(Type::of_literal);
                vec![Param {
                    declared: Type::union(values).or_else(|| Type::Int),
                    ..Param::new("value", Passing::Position)
                }]
            }
            None => self.fields(class, detail)?,
        };
        Some(Function {
            name: "__init__".into(),
            kind: FunctionKind::Method,
            export: None,
            is_public: true,
            params,
            returns: Type::Null,
            is_async: false,
            is_generator: false,
            is_abstract: false,
            throws: false,
            complexity: 1,
            lines: *outline.lines.start()..=*outline.lines.start(),
            constants: Vec::new(),
            regexes: Vec::new(),
            calls: Vec::new(),
            reads: Vec::new(),
        })
    }

    /// The fields of a dataclass, a named tuple or a model, inherited ones first.
    fn fields(&'s self, class: Place<'s>, detail: Detail) -> Option<Vec<Param>> {
        let is_model_base = |name: &String| name.rsplit('.').next().is_some_and(|name| MODELS.contains(&name));
        let is_model = self.outside_ancestors(class).iter().any(is_model_base);
        let line = self.ancestors(class).into_iter().rev().chain([class]);
        let holders = line.filter_map(|place| Some((place, outline_of(place)?)));
        let holders = holders.filter(|(_, outline)| is_model || outline.is_dataclass).collect_vec();
        // A named tuple that is written as a base has no entry, so its subclass speaks for it.
        holders.last().filter(|(last, _)| *last == class || last.definition().is_none())?;
        let mut params = IndexMap::default();
        for (place, outline) in holders {
            params.extend(
                values::params(self, place, &outline.fields, detail)
                    .into_iter()
                    .map(|param| (param.name.clone(), param)),
            );
        }
        let mut params = params.into_values().collect_vec();
        if is_model {
            params.retain(|param| !param.name.starts_with('_') && param.name != "model_config");
            params.iter_mut().for_each(|param| param.passing = Passing::Keyword);
        }
        params.sort_by_key(|param| param.passing == Passing::Keyword);
        Some(params)
    }

    pub(super) fn lineage_at(&'s self, place: Place<'s>, only: Option<&str>) -> Lineage {
        let line = std::iter::once(place).chain(self.ancestors(place).into_iter().filter(|base| base.is_class()));
        let own = |class: Place<'s>| {
            let key = (class.outline.path.to_string(), class.id, only.map(String::from));
            self.own_classes.get(&key, || self.own_class(class, only).into())
        };
        Lineage(line.map(own).collect())
    }

    pub(super) fn full_class(&'s self, place: Place<'s>) -> Class {
        let lineage = self.lineage_at(place, None);
        let mut class = lineage.own().clone();
        class.bases = self.ancestors(place).iter().filter_map(|base| self.base_type(*base)).unique().collect();
        class.constructor = lineage.constructor().cloned();
        for base in &lineage.0[1..] {
            let names =
                class.methods.iter().map(|method| &method.name).chain(class.properties.iter().map(|own| &own.name));
            let taken: std::collections::HashSet<String> = names.cloned().collect();
            class.methods.extend(base.methods.iter().filter(|method| !taken.contains(&method.name)).cloned());
            class.properties.extend(base.properties.iter().filter(|property| !taken.contains(&property.name)).cloned());
        }
        class.is_abstract |= class.methods.iter().any(|method| method.is_abstract);
        class
    }
}
