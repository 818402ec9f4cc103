//! Prints a test file's imports, one statement a module.

use camino::Utf8Path;
use itertools::Itertools;
use precedent_corpus::case::print::Printer;
use precedent_corpus::case::{Expr, Item};
use precedent_corpus::mine::Route;
use precedent_corpus::syntax::{Syntax, field, walk};
use precedent_corpus::workspace::Role;
use tree_sitter::Node;

use crate::generate::draft::link::{self, Needs, specifier_of};
use crate::generate::edit::{Edit, apply};
use crate::generate::names::named;
use crate::generate::scene::Scene;
use crate::runner::Import;

/// The modules of Python's standard library that tests commonly use. They come first, as isort would have it.
const STANDARD: &str = "abc asyncio collections contextlib copy dataclasses datetime decimal enum fractions functools io \
    itertools json logging math operator os pathlib pickle platform random re shutil string struct subprocess sys sysconfig tempfile \
    textwrap threading time types typing unittest uuid warnings";

/// Packages first, then the project's own files.
pub fn javascript(scene: &Scene, printer: &Printer, needs: &Needs) -> String {
    let imports = needs.imports.values().map(|import| routed(scene, needs, import)).collect_vec();
    let end = if printer.semicolons { ";" } else { "" };
    let keyword = if printer.is_es5 { "var" } else { "const" };
    let is_type = |import: &Import| needs.type_names.contains(&import.name);
    let key = |import: &&Import| {
        let section = (needs.file_of(&import.name).is_some(), import.specifier.starts_with('.'));
        (section, import.specifier.clone(), is_type(import))
    };
    let mut lines = Vec::new();
    for ((_, specifier, is_type), imports) in &imports.iter().sorted_by_key(key).chunk_by(key) {
        let imports = imports.sorted_by_key(|import| import.name.to_lowercase()).collect_vec();
        let (from, is_required) = (printer.expr(&Expr::Text(specifier)), imports[0].required && !is_type);
        let statement = |names: String| match (is_required, is_type) {
            (true, _) => format!("{keyword} {names} = require({from}){end}"),
            (false, true) => format!("import type {names} from {from}{end}"),
            (false, false) => format!("import {names} from {from}{end}"),
        };
        let mut named = Vec::new();
        for Import { name, item, .. } in imports {
            match item {
                Item::Named(own) if is_required && printer.is_es5 => {
                    lines.push(format!("var {name} = require({from}).{own}{end}"));
                }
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

/// The import as the team would spell it, where that leads to the same definition.
fn routed(scene: &Scene, needs: &Needs, import: &Import) -> Import {
    let sources = scene.sources;
    let Some(file) = needs.file_of(&import.name) else { return import.clone() };
    let leads_there = |specifier: &str| {
        let is_reexported = |found: &Utf8Path| {
            let own = sources.definition(file, &import.item);
            own.is_some() && own == sources.definition(found, &import.item)
        };
        sources.resolve(&scene.test_file, specifier).file.is_some_and(|found| found == file || is_reexported(&found))
    };
    let is_source = sources.workspace.file(file).is_some_and(|file| file.role == Role::Source);
    let by_route = match scene.style.route.as_ref().filter(|_| is_source) {
        Some(Route::Alias { prefix, folder }) => {
            file.strip_prefix(folder).ok().map(|path| format!("{prefix}/{}", specifier_of(scene, path)))
        }
        Some(Route::Entry(entry)) if matches!(import.item, Item::Named(_)) => {
            Some(link::import(scene, "", entry, &import.item).specifier)
        }
        _ => None,
    };
    let specifier = by_route.filter(|specifier| leads_there(specifier)).unwrap_or_else(|| import.specifier.clone());
    let folder = specifier.strip_suffix("/index").filter(|folder| leads_there(folder));
    Import { specifier: folder.unwrap_or(&specifier).into(), ..import.clone() }
}

/// Python `code` with `module.name` for each name from the module, where the team writes so and no name clashes.
pub fn qualified(scene: &Scene, code: String, needs: &mut Needs) -> String {
    let dotted = (scene.style.route == Some(Route::Module)).then(|| scene.sources.dotted_name(&scene.module.path));
    let Some((package, name)) = dotted.as_ref().and_then(|dotted| dotted.rsplit_once('.')) else { return code };
    let Ok(syntax) = Syntax::parse(&scene.test_file, code.clone()) else { return code };
    let is_modules =
        |import: &Import| Some(&import.specifier) == dotted.as_ref() && import.item == Item::Named(import.name.clone());
    let (mut edits, mut is_spelled) = (Vec::new(), false);
    walk(syntax.root(), |node| {
        let label = node.parent().and_then(|parent| field(parent, "attribute").or(field(parent, "name")));
        if node.kind() == "identifier" && label != Some(node) {
            is_spelled |= syntax.text_of(node) == name;
            let is_wanted = needs.imports.get(syntax.text_of(node)).is_some_and(is_modules) && !is_local(&syntax, node);
            edits.extend(is_wanted.then(|| Edit::insert(node.start_byte(), format!("{name}."))));
        }
        true
    });
    let module =
        link::import(scene, name, &scene.sources.resolve(&scene.test_file, package), &Item::Named(name.into()));
    if edits.is_empty() || (is_spelled && needs.imports.get(name) != Some(&module)) {
        return code;
    }
    needs.imports.retain(|_, import| !is_modules(import));
    needs.imports.insert(name.into(), module);
    apply(&code, edits)
}

/// Whether a function around it binds this name, as one test does for a mock of what another imports.
fn is_local(syntax: &Syntax, name: Node) -> bool {
    let binds = |node: Node| {
        let is_target = |parent: Node| {
            matches!(parent.kind(), "parameters" | "lambda_parameters" | "typed_parameter" | "as_pattern_target")
                || (matches!(parent.kind(), "assignment" | "for_statement") && field(parent, "left") == Some(node))
        };
        syntax.text_of(node) == syntax.text_of(name) && node.parent().is_some_and(is_target)
    };
    let mut is_bound = false;
    for function in std::iter::successors(name.parent(), Node::parent).filter(|it| it.kind() == "function_definition") {
        walk(function, |node| {
            is_bound |= binds(node);
            !is_bound
        });
    }
    is_bound
}

pub fn is_standard(module: &str) -> bool {
    STANDARD.split_whitespace().any(|standard| module.split('.').next() == Some(standard))
}

/// The standard library first, then packages, then the workspace's own modules.
pub fn python(scene: &Scene, printer: &Printer, mut needs: Needs) -> String {
    if scene.style.postpones_annotations == Some(true) {
        needs.add(scene, &named("__future__", "annotations"), true);
    }
    let section = |import: &Import| match import.specifier.split('.').next().unwrap_or_default() {
        "__future__" => 0,
        root if needs.is_own(root) => 3,
        root if is_standard(root) => 1,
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_local_only_in_the_function_that_binds_it() {
        let code = "def test_a():\n    load = Mock()\n    patch(load)\n\ndef test_b():\n    result = load()\n";
        let (syntax, mut found) = (Syntax::parse("test_a.py".into(), code.into()).unwrap(), Vec::new());
        walk(syntax.root(), |node| {
            found.extend((syntax.text_of(node) == "load").then(|| is_local(&syntax, node)));
            true
        });
        assert_eq!(found, [true, true, false]);
    }
}
