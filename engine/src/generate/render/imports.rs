//! Prints a test file's imports, one statement a module.

use itertools::Itertools;
use precedent_corpus::case::print::Printer;
use precedent_corpus::case::{Expr, Item};

use crate::generate::link::Needs;
use crate::generate::scene::{Scene, named};
use crate::runner::Import;

/// The modules of Python's standard library that tests commonly use. They come first, as isort would have it.
const STANDARD: &str = "abc asyncio collections contextlib copy dataclasses datetime decimal enum fractions functools io \
    itertools json logging math operator os pathlib pickle platform random re shutil string struct subprocess sys sysconfig tempfile \
    textwrap threading time types typing unittest uuid warnings";

/// Packages first, then the project's own files.
pub fn javascript(printer: &Printer, needs: &Needs) -> String {
    let end = if printer.semicolons { ";" } else { "" };
    let is_type = |import: &Import| needs.type_names.contains(&import.name);
    let key = |import: &&Import| (import.specifier.starts_with('.'), import.specifier.clone(), is_type(import));
    let mut lines = Vec::new();
    for ((_, specifier, is_type), imports) in &needs.imports.values().sorted_by_key(key).chunk_by(key) {
        let imports = imports.sorted_by_key(|import| import.name.to_lowercase()).collect_vec();
        let (from, is_required) = (printer.expr(&Expr::Text(specifier)), imports[0].required && !is_type);
        let statement = |names: String| match (is_required, is_type) {
            (true, _) => format!("const {names} = require({from}){end}"),
            (false, true) => format!("import type {names} from {from}{end}"),
            (false, false) => format!("import {names} from {from}{end}"),
        };
        let mut named = Vec::new();
        for Import { name, item, .. } in imports {
            match item {
                Item::Named(own) if own == name => named.push(name.clone()),
                Item::Named(own) => named.push(format!("{own}{} {name}", if is_required { ":" } else { " as" })),
                Item::Default if is_required => named.push(format!("default: {name}")),
                Item::Whole if !is_required => lines.push(statement(format!("* as {name}"))),
                Item::Default | Item::Whole => lines.push(statement(name.clone())),
            }
        }
        if !named.is_empty() {
            let flat = statement(format!("{{ {} }}", named.join(", ")));
            lines.push(if flat.len() <= printer.width {
                flat
            } else {
                statement(format!("{{\n{}}}", column(printer, &named)))
            });
        }
    }
    lines.join("\n")
}

/// The standard library first, then packages, then the workspace's own modules.
pub fn python(scene: &Scene, printer: &Printer, mut needs: Needs) -> String {
    if scene.style.postpones_annotations == Some(true) {
        needs.add(scene, &named("__future__", "annotations"), true);
    }
    let section = |import: &Import| match import.specifier.split('.').next().unwrap_or_default() {
        "__future__" => 0,
        root if needs.is_own(root) => 3,
        root if STANDARD.split_whitespace().contains(root) => 1,
        _ => 2,
    };
    let key = |import: &&Import| (section(import), import.item != Item::Whole, import.specifier.clone());
    let mut lines = Vec::new();
    for ((section, is_from, module), imports) in &needs.imports.values().sorted_by_key(key).chunk_by(key) {
        let spelled = |import: &Import| match &import.item {
            Item::Named(own) if *own == import.name => own.clone(),
            Item::Named(own) => format!("{own} as {}", import.name),
            _ if module.split('.').next() == Some(&import.name) => module.clone(),
            _ => format!("{module} as {}", import.name),
        };
        let names = imports
            .map(spelled)
            .unique()
            .sorted_by_key(|name| {
                (name.contains(char::is_lowercase), name.starts_with(|c: char| !c.is_uppercase()), name.to_lowercase())
            })
            .collect_vec();
        let flat = format!("from {module} import {}", names.join(", "));
        lines.push((
            section,
            match is_from {
                false => names.iter().map(|name| format!("import {name}")).join("\n"),
                true if flat.len() <= printer.width => flat,
                true => format!("from {module} import (\n{})", column(printer, &names)),
            },
        ));
    }
    lines
        .chunk_by(|left, right| left.0 == right.0)
        .map(|section| section.iter().map(|(_, line)| line).join("\n"))
        .join("\n\n")
}

fn column(printer: &Printer, names: &[String]) -> String {
    names.iter().map(|name| format!("{}{name},\n", printer.indent)).join("")
}
