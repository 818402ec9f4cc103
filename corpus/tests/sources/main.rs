//! Discovery, resolution and source analysis, on small projects.

mod bad_input;
mod discovery;
mod javascript;
mod python;
mod types;
mod usage;

use camino::{Utf8Path, Utf8PathBuf};
use itertools::Itertools;
use precedent_corpus::case::Item;
use precedent_corpus::source::{Class, Definition, Function, FunctionKind, Sources};
use precedent_corpus::workspace::Workspace;

struct Project {
    folder: tempfile::TempDir,
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let project = Self { folder: tempfile::Builder::new().prefix("a project [1] ").tempdir().unwrap() };
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    fn path(&self, path: &str) -> Utf8PathBuf {
        Utf8Path::from_path(self.folder.path()).unwrap().canonicalize_utf8().unwrap().join(path)
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::fs::write(self.path(path), content).unwrap();
    }

    fn workspace(&self) -> Workspace {
        Workspace::discover(&self.path("")).unwrap()
    }
}

/// The model of the first file, a line for each thing, with what each class inherits.
fn model(files: &[(&str, &str)]) -> Vec<String> {
    let project = Project::new(files);
    let workspace = project.workspace();
    let sources = Sources::new(&workspace);
    let module = sources.module(files[0].0.into()).unwrap();
    let mut lines =
        module.functions.iter().map(|function| export(&function.export) + &signature(function)).collect_vec();
    for class in &module.classes {
        let definition = Definition { file: module.path.clone(), name: class.name.clone(), export: None };
        lines.extend(class_lines(&sources.class(&definition).unwrap()));
    }
    lines.extend(
        module
            .variables
            .iter()
            .map(|variable| format!("{}{}: {}", export(&variable.export), variable.name, variable.ty)),
    );
    lines
}

fn export(item: &Option<Item>) -> String {
    match item {
        Some(Item::Named(name)) => format!("[{name}] "),
        Some(Item::Default) => "[default] ".into(),
        Some(Item::Whole) => "[whole] ".into(),
        None => String::new(),
    }
}

fn signature(function: &Function) -> String {
    let words = [
        (!function.is_public, "private "),
        (function.is_abstract, "abstract "),
        (function.kind == FunctionKind::Static, "static "),
        (function.kind == FunctionKind::Getter, "get "),
        (function.kind == FunctionKind::Setter, "set "),
        (function.is_async, "async "),
        (function.is_generator, "*"),
    ];
    let words = words.iter().filter(|(holds, _)| *holds).map(|(_, word)| word).join("");
    format!("{words}{}({}) {}", function.name, function.params.iter().format(", "), function.returns)
}

fn class_lines(class: &Class) -> Vec<String> {
    let kind = if class.is_abstract { "abstract class" } else { "class" };
    let head = format!("{}{kind} {}({})", export(&class.export), class.name, class.bases.iter().format(", "));
    let methods = class.constructor.iter().chain(&class.methods).map(|method| format!(".{}", signature(method)));
    let properties = class.properties.iter().filter(|property| property.is_public);
    [head]
        .into_iter()
        .chain(methods)
        .chain(properties.map(|property| format!(".{}: {}", property.name, property.ty)))
        .collect()
}

#[track_caller]
fn check(files: &[(&str, &str)], expected: &[&str]) {
    let found = model(files);
    assert!(found == expected, "found {found:#?}");
}

/// Checks each row, and reports all that differ.
#[track_caller]
fn check_rows(rows: &[(&str, &str)], mut answer: impl FnMut(&str) -> String) {
    let answers = rows.iter().map(|(input, expected)| (input, expected, answer(input)));
    let wrong = answers.filter(|(_, expected, found)| *expected != found);
    let report =
        wrong.map(|(input, expected, found)| format!("{input}\n  expected {expected}\n  found    {found}")).join("\n");
    assert!(report.is_empty(), "{report}");
}
