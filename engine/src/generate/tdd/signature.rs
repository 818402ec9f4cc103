//! Writes the empty signature of a function that examples call: its parameters' names and types.

use itertools::Itertools;
use precedent_corpus::case::{Expr, SeqKind};
use precedent_corpus::language::is_typescript;
use precedent_corpus::mine::words;

use super::example::Example;
use crate::generate::draft::is_reserved;
use crate::generate::draft::link::requires;
use crate::generate::names::is_identifier;
use crate::generate::render::printer;
use crate::generate::scene::Scene;
use crate::{Error, Result};

/// Words of a behaviour that name nothing.
const FILLERS: &str = "the an and or of by to from in into on for with without at as is are its it their that than when \
    if whether two three both each every all any not no given between per over times plus minus together up down";
/// A parameter must not hide what an implementation calls.
const TAKEN: &str = "list sum min max len str int abs round range sorted dict math";
/// An empty body that compiles whatever the function returns.
pub const TYPESCRIPT_STUB: &str = "return undefined as never";

/// The text to add at the end of the module. `params` are the names that the user gave.
pub fn declaration(scene: &Scene, examples: &[&Example], params: &[String]) -> Result<String> {
    let Example { function, args, .. } = examples[0];
    if examples.iter().any(|example| example.args.len() != args.len() || example.keywords != examples[0].keywords) {
        let next = "pass the same parameters in each, or write its empty signature yourself";
        return Err(Error::Input(format!("the examples call {function} in different ways; {next}")));
    }
    let is_name = |name: &String| is_identifier(name) && !name.is_empty() && !is_reserved(name);
    if !params.is_empty() && (params.len() != args.len() || !params.iter().all(is_name) || !params.iter().all_unique())
    {
        return Err(Error::Input(format!(
            "{function} takes {} arguments; give `--params` a name for each",
            args.len()
        )));
    }
    let names = if params.is_empty() { names(scene, examples[0]) } else { params.into() };
    let (printer, is_python) = (printer(scene, 0), scene.is_python());
    let is_typed = is_python || is_typescript(&scene.module.path);
    let typed = |joint: &str, values: Vec<&Expr>| match is_typed && !values.is_empty() {
        true => format!("{joint}{}", type_of(&values, is_python)),
        false => String::new(),
    };
    let param =
        |(at, name): (usize, &String)| name.clone() + &typed(": ", examples.iter().map(|it| &it.args[at]).collect());
    let params = names.iter().enumerate().map(param).join(", ");
    let returns =
        typed(if is_python { " -> " } else { ": " }, examples.iter().filter_map(|it| it.returned()).collect());
    let (indent, end) = (&printer.indent, if printer.semicolons { ";" } else { "" });
    let head = format!("{function}({params}){returns}");
    Ok(match () {
        () if is_python => format!("def {head}:\n{indent}pass\n"),
        () if is_typed => format!("export function {head} {{\n{indent}{TYPESCRIPT_STUB}{end}\n}}\n"),
        () if scene.module.is_commonjs && (requires(scene) || !scene.module.functions.is_empty()) => {
            format!("function {head} {{}}\n\nmodule.exports.{function} = {function}{end}\n")
        }
        () => format!("export function {head} {{}}\n"),
    })
}

/// The behaviour's own nouns, where it has one for each of several parameters. Otherwise, names by type.
fn names(scene: &Scene, example: &Example) -> Vec<String> {
    let is_noun = |word: &String| {
        !(FILLERS.split_whitespace().chain(TAKEN.split(' ')).contains(&word.as_str()) || is_reserved(word))
            && *word != example.function
            && word.is_ascii()
    };
    let (words, count) = (words(&example.title), example.args.len());
    let mut nouns = words.iter().skip(1).filter(|word| is_noun(word)).unique().collect_vec();
    let pair = words
        .iter()
        .skip(1)
        .tuple_windows()
        .find(|(left, joint, right)| *joint == "and" && is_noun(left) && is_noun(right));
    if let Some((left, _, right)) = pair.filter(|(left, _, right)| count == 2 && left != right) {
        nouns = vec![left, right];
    }
    let has_nouns = count > 1 && nouns.len() == count;
    let by_type = |value: &Expr| match value {
        Expr::Text(_) => "text",
        Expr::Seq(..) => "values",
        Expr::Map(_) => "record",
        Expr::Bool(_) => "flag",
        _ => "n",
    };
    let is_distinct = example.args.iter().map(by_type).all_unique();
    let name = |(at, value): (usize, &Expr)| match &example.keywords[at] {
        Some(keyword) => keyword.clone(),
        None if has_nouns => scene.spell(nouns[at]),
        None if is_distinct => by_type(value).into(),
        None => ('a'..='z').nth(at).map_or_else(|| format!("arg{at}"), String::from),
    };
    example.args.iter().enumerate().map(name).collect()
}

/// A type that holds all these literals.
fn type_of(values: &[&Expr], is_python: bool) -> String {
    let pick = |typescript: &str, python: &str| if is_python { python } else { typescript }.to_owned();
    let has_fraction = values.iter().any(|value| matches!(value, Expr::Float(_)));
    let items = values.iter().filter(|value| matches!(value, Expr::Seq(..))).flat_map(|value| value.children());
    let entries = values.iter().flat_map(|value| if let Expr::Map(entries) = value { &entries[..] } else { &[] });
    let of = |value: &&Expr| match value {
        Expr::Null => pick("null", "None"),
        Expr::Undefined => "undefined".into(),
        Expr::Bool(_) => pick("boolean", "bool"),
        Expr::Int(_) | Expr::Float(_) => pick("number", if has_fraction { "float" } else { "int" }),
        Expr::BigInt(_) => pick("bigint", "int"),
        Expr::Bytes(_) => "bytes".into(),
        Expr::Seq(kind, _) => match type_of(&items.clone().collect_vec(), is_python) {
            item if *kind == SeqKind::Tuple => format!("tuple[{item}, ...]"),
            item if is_python => format!("list[{item}]"),
            item if item.contains('|') => format!("({item})[]"),
            item => format!("{item}[]"),
        },
        Expr::Map(_) if is_python => {
            let (keys, values): (Vec<_>, Vec<_>) = entries.clone().map(|(key, value)| (key, value)).unzip();
            format!("dict[{}, {}]", type_of(&keys, true), type_of(&values, true))
        }
        Expr::Map(_) => {
            let objects = values.iter().filter(|value| matches!(value, Expr::Map(_))).count();
            let member = |key: &str| {
                let held =
                    entries.clone().filter(|(own, _)| own.as_text() == Some(key)).map(|(_, it)| it).collect_vec();
                let name = if is_identifier(key) && !key.is_empty() { key.into() } else { format!("{key:?}") };
                format!("{name}{}: {}", if held.len() < objects { "?" } else { "" }, type_of(&held, false))
            };
            format!("{{ {} }}", entries.clone().filter_map(|(key, _)| key.as_text()).unique().map(member).join("; "))
        }
        _ => pick("string", "str"),
    };
    let members = values.iter().sorted_by_key(|value| ***value == Expr::Null).map(of).unique().join(" | ");
    if members.is_empty() { pick("unknown", "object") } else { members }
}
