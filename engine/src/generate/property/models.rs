//! Proposes that a class behaves, over any sequence of calls, like a list, a set or a map of the language.

use itertools::Itertools;
use precedent_corpus::case::{Expr, Step};
use precedent_corpus::source::{Class, Definition, FunctionKind, Param, Type};

use super::claim::{Claim, Property};
use crate::generate::domain::Domain;
use crate::generate::draft::code;
use crate::generate::scene::Scene;

/// Few, so that they meet again.
const VALUES: Domain = Domain::Number { least: 0, most: 5, has_fractions: false };

struct Model {
    title: &'static str,
    /// The names that a writing method may have, and its arguments. Then the same for a reading one.
    writer: (&'static str, &'static str),
    reader: (&'static str, &'static str),
    /// In JavaScript and in Python: an empty model, a write to it, when it can be read, that read, and its size.
    spellings: [[&'static str; 5]; 2],
}

const ADDERS: (&str, &str) = ("push add enqueue append offer put insert", "value");
const REMOVERS: (&str, &str) = ("pop dequeue shift popleft poll take get", "");

#[rustfmt::skip]
const MODELS: [Model; 4] = [
    Model { title: "behaves like a stack", writer: ADDERS, reader: REMOVERS, spellings: [
        ["[]", "model.push(value)", "model.length > 0", "model.pop()", "model.length"],
        ["[]", "model.append(value)", "model", "model.pop()", "len(model)"],
    ] },
    Model { title: "behaves like a queue", writer: ADDERS, reader: REMOVERS, spellings: [
        ["[]", "model.push(value)", "model.length > 0", "model.shift()", "model.length"],
        ["[]", "model.append(value)", "model", "model.pop(0)", "len(model)"],
    ] },
    Model { title: "behaves like a set", writer: ("add insert", "value"), reader: ("has contains includes __contains__", "value"), spellings: [
        ["new Set()", "model.add(value)", "model.size > 0", "model.has(value)", "model.size"],
        ["set()", "model.add(value)", "model", "value in model", "len(model)"],
    ] },
    Model { title: "behaves like a map", writer: ("set put __setitem__", "value, seen$length"), reader: ("get __getitem__", "value"), spellings: [
        ["new Map()", "model.set(value, seen.length)", "model.has(value)", "model.get(value)", "model.size"],
        ["{}", "model[value] = len(seen)", "value in model", "model[value]", "len(model)"],
    ] },
];

pub fn models(scene: &Scene, class: &Class) -> Vec<Property> {
    let definition =
        Definition { file: scene.module.path.clone(), name: class.name.clone(), export: class.export.clone() };
    // JavaScript need not say that a parameter is optional.
    let is_spare = |param: &Param| param.optional || (!scene.is_python() && param.declared == Type::Unknown);
    let needs_nothing = class.constructor.iter().flat_map(|it| &it.params).all(is_spare);
    let (Some(symbol), Some(class)) =
        (scene.symbol(&definition).filter(|_| needs_nothing), scene.sources.class(&definition))
    else {
        return Vec::new();
    };
    let is_python = scene.is_python();
    let method = |(names, args): (&str, &str)| {
        let args = args.replace("seen$length", if is_python { "len(seen)" } else { "seen.length" });
        let name = names.split(' ').find(|name| class.methods.iter().any(|it| it.name == *name && it.is_public))?;
        Some(match (name, args.split_once(", ")) {
            ("__contains__", _) => format!("{args} in subject"),
            ("__getitem__", _) => format!("subject[{args}]"),
            ("__setitem__", Some((key, value))) => format!("subject[{key}] = {value}"),
            _ => format!("subject.{name}({args})"),
        })
    };
    let size = ["__len__", "size", "length"].into_iter().find_map(|name| {
        match class.methods.iter().find(|it| it.name == name) {
            Some(_) if name == "__len__" => Some("len(subject)".into()),
            Some(method) if method.kind == FunctionKind::Method => Some(format!("subject.{name}()")),
            Some(_) => Some(format!("subject.{name}")),
            None => {
                class.properties.iter().any(|it| it.name == name && it.is_public).then(|| format!("subject.{name}"))
            }
        }
    });
    let printer = crate::generate::render::printer(scene, 0);
    let property = |model: &Model| {
        let (write, read) = (method(model.writer)?, method(model.reader)?);
        let [empty, own_write, can_read, own_read, own_size] = model.spellings[usize::from(is_python)];
        let (add, end, indent) = (
            if is_python { "append" } else { "push" },
            if printer.semicolons && !is_python { ";" } else { "" },
            &printer.indent,
        );
        let block = |depth: usize, lines: &[String]| {
            lines.iter().map(|line| format!("\n{}{line}{end}", indent.repeat(depth))).join("")
        };
        let note = |seen: &str, expected: &str| [format!("seen.{add}({seen})"), format!("expected.{add}({expected})")];
        let (writing, reading) = (block(2, &[write, own_write.into()]), block(2, &note(&read, own_read)));
        let counting = size.as_ref().map(|size: &String| block(1, &note(size, own_size))).unwrap_or_default();
        let walk = match is_python {
            true => format!(
                "for writes, value in calls:\n{indent}if writes:{writing}\n{indent}elif {can_read}:{reading}{counting}"
            ),
            false => format!(
                "for (const [writes, value] of calls) {{\n{indent}if (writes) {{{writing}\n{indent}}} else if ({can_read}) {{{reading}\n{indent}}}{counting}\n}}"
            ),
        };
        let lists = ["seen", "expected"].map(|name| Step::bind(name, Expr::list(Vec::new())));
        let start = [Step::bind("subject", symbol.clone().construct([])), Step::bind("model", Expr::verbatim(empty))];
        Some(Property {
            subject: class.name.clone(),
            title: model.title.into(),
            params: vec![("calls".into(), Domain::list(Domain::Tuple(vec![Domain::Bool, VALUES])))],
            steps: start.into_iter().chain(lists).chain([Step::Statement(code(&walk, []))]).collect(),
            claim: Claim::Equal(Expr::var("seen"), Expr::var("expected")),
            is_law: true,
        })
    };
    MODELS.iter().filter_map(property).collect()
}
