//! Annotates a Python file's functions, for teams that annotate their tests.

use itertools::Itertools;
use precedent_corpus::case::{Expr, Provider, Symbol};
use precedent_corpus::mine::Suite;
use precedent_corpus::syntax::{Syntax, children, field, walk};
use tree_sitter::Node;

use crate::generate::draft::link::Needs;
use crate::generate::edit::{Edit, apply};
use crate::generate::names::{is_identifier, named, whole};
use crate::generate::scene::Scene;

const FIXTURES: [(&str, &str); 6] = [
    ("caplog", "pytest.LogCaptureFixture"),
    ("capfd", "pytest.CaptureFixture[str]"),
    ("capsys", "pytest.CaptureFixture[str]"),
    ("monkeypatch", "pytest.MonkeyPatch"),
    ("recwarn", "pytest.WarningsRecorder"),
    ("request", "pytest.FixtureRequest"),
];
const BUILTINS: [&str; 12] =
    ["bool", "bytes", "dict", "float", "frozenset", "int", "list", "object", "set", "str", "tuple", "type"];
const ANY: &str = "Any";

/// `code` has no imports yet. Those that the annotations use are added to `needs`.
pub fn annotated(scene: &Scene, code: String, needs: &mut Needs) -> String {
    let parsed = scene.is_annotated().then(|| Syntax::parse(&scene.test_file, code.clone()));
    let Some(Ok(syntax)) = parsed else { return code };
    let mut edits = Vec::new();
    walk(syntax.root(), |node| {
        if node.kind() == "function_definition" {
            edits.extend(signature(scene, &syntax, node, needs));
        }
        true
    });
    let uses = |word: &str| edits.iter().any(|edit| edit.text.split(['[', ']', ',', ' ']).contains(word));
    let any = uses(ANY).then(|| named("typing", ANY));
    // Python 3.9 cannot evaluate `int | None`.
    let future = uses("|").then(|| named("__future__", "annotations"));
    any.iter().chain(&future).for_each(|import| _ = needs.add(scene, import, true));
    apply(&code, edits)
}

fn signature(scene: &Scene, syntax: &Syntax, function: Node, needs: &mut Needs) -> Vec<Edit> {
    let Some(list) = field(function, "parameters") else { return Vec::new() };
    let mut edits = Vec::new();
    for param in children(list) {
        let name = syntax.text_of(param);
        match (param.kind(), field(param, "name").zip(field(param, "value"))) {
            ("identifier", _) if ["self", "cls"].contains(&name) => {}
            ("identifier", _) => {
                let known = column(syntax, function, name).or_else(|| own_fixture(syntax, name));
                let known = known.or_else(|| fixture(scene, name, needs));
                edits.push(Edit::insert(param.end_byte(), format!(": {}", known.as_deref().unwrap_or(ANY))));
            }
            ("default_parameter", Some((name, value))) => {
                edits.push(Edit::replace(name.end_byte()..value.start_byte(), format!(": {ANY} = ")));
            }
            ("list_splat_pattern" | "dictionary_splat_pattern", _) => {
                edits.push(Edit::insert(param.end_byte(), format!(": {ANY}")));
            }
            _ => {}
        }
    }
    if field(function, "return_type").is_none() {
        edits.push(Edit::insert(list.end_byte(), format!(" -> {}", returned(syntax, function))));
    }
    edits
}

fn returned(syntax: &Syntax, function: Node) -> String {
    let (mut values, mut yields) = (Vec::new(), false);
    walk(function, |node| {
        values.extend(node.named_child(0).filter(|_| node.kind() == "return_statement"));
        yields |= node.kind() == "yield";
        node == function || node.kind() != "function_definition"
    });
    match (yields, values.is_empty()) {
        (true, _) => ANY.into(),
        (false, true) => "None".into(),
        (false, false) => type_of(syntax, &values),
    }
}

/// The type of a fixture that the file itself defines.
fn own_fixture(syntax: &Syntax, name: &str) -> Option<String> {
    let mut decorated = children(syntax.root()).into_iter().filter_map(|statement| field(statement, "definition"));
    let function =
        decorated.find(|function| field(*function, "name").is_some_and(|own| syntax.text_of(own) == name))?;
    Some(returned(syntax, function))
}

/// The type of a column of the function's table.
fn column(syntax: &Syntax, function: Node, name: &str) -> Option<String> {
    let decorators = children(function.parent()?).into_iter().filter(|node| node.kind() == "decorator");
    let mut calls = decorators.filter_map(|decorator| field(decorator.named_child(0)?, "arguments"));
    calls.find_map(|arguments| {
        let [names, rows, ..] = children(arguments)[..] else { return None };
        let names = syntax.text_of(names).split(|c: char| c != '_' && !c.is_alphanumeric());
        let names = names.filter(|name| !name.is_empty()).collect_vec();
        let at = names.iter().position(|own| *own == name)?;
        let cell = |row: Node<'_>| match field(row, "arguments") {
            Some(cells) if syntax.text_of(row).starts_with("pytest.param(") => {
                children(cells).get(at).map(Node::byte_range)
            }
            _ if names.len() == 1 => Some(row.byte_range()),
            _ => children(row).get(at).map(Node::byte_range),
        };
        let cells = children(rows).into_iter().filter_map(cell);
        let cells = cells.filter_map(|range| rows.named_descendant_for_byte_range(range.start, range.end));
        Some(type_of(syntax, &cells.collect_vec()))
    })
}

/// A type that holds all these values.
fn type_of(syntax: &Syntax, values: &[Node]) -> String {
    let of_kind = |kind: &'static str| values.iter().filter(move |value| value.kind() == kind);
    let items = |kind| type_of(syntax, &of_kind(kind).flat_map(|value| children(*value)).collect_vec());
    let half = |name| {
        let pairs = of_kind("dictionary").flat_map(|value| children(*value));
        type_of(syntax, &pairs.filter_map(|pair| field(pair, name)).collect_vec())
    };
    let own = |value: &Node| match value.kind() {
        "string" if syntax.text_of(*value).starts_with('b') => "bytes".into(),
        "string" => "str".into(),
        "integer" => "int".into(),
        "float" => "float".into(),
        "unary_operator" => type_of(syntax, &children(*value)),
        "true" | "false" => "bool".into(),
        "none" => "None".into(),
        "list" => format!("list[{}]", items("list")),
        "set" => format!("set[{}]", items("set")),
        "tuple" => format!("tuple[{}, ...]", items("tuple")),
        "dictionary" => format!("dict[{}, {}]", half("key"), half("value")),
        "call" => {
            let is_class =
                |name: &&str| name.rsplit('.').next().is_some_and(|last| last.starts_with(char::is_uppercase));
            let callee = field(*value, "function").map(|callee| syntax.text_of(callee));
            callee.filter(is_class).filter(|name| name.split('.').all(is_identifier)).unwrap_or(ANY).into()
        }
        _ => ANY.to_owned(),
    };
    let mut types = values.iter().map(own).collect_vec();
    let has_float = types.iter().any(|own| own == "float");
    types.retain(|own| own != "int" || !has_float);
    let types = types.into_iter().unique().sorted_by_key(|own| own == "None").collect_vec();
    if (1..=3).contains(&types.len()) && !types.iter().any(|own| own == ANY) { types.join(" | ") } else { ANY.into() }
}

/// As the team annotates it, or else as pytest does.
fn fixture(scene: &Scene, name: &str, needs: &mut Needs) -> Option<String> {
    needs.fixtures.iter().find(|fixture| *fixture == name)?;
    let pytests =
        FIXTURES.iter().find(|(own, _)| *own == name).map(|(_, text)| (text.to_string(), vec![whole("pytest")]));
    let (text, imports) = match name {
        "tmp_path" => ("Path".into(), vec![named("pathlib", "Path")]),
        _ => pytests.or_else(|| scene.suites.iter().find_map(|suite| teams(scene, suite, name)))?,
    };
    imports.iter().try_for_each(|import| needs.add(scene, import, true))?;
    Some(text)
}

/// An annotation of this parameter in one of the team's files, if all its names can be imported.
fn teams(scene: &Scene, suite: &Suite, name: &str) -> Option<(String, Vec<Expr>)> {
    let text = std::fs::read_to_string(scene.sources.workspace.root.join(&suite.path)).ok()?;
    let syntax = Syntax::parse(&suite.path, Some(text).filter(|text| text.contains(&format!("{name}: ")))?).ok()?;
    let mut found = None;
    walk(syntax.root(), |node| {
        if node.kind() == "typed_parameter" && node.named_child(0).is_some_and(|own| syntax.text_of(own) == name) {
            found = field(node, "type");
        }
        found.is_none()
    });
    let mut names = Vec::new();
    walk(found?, |node| {
        let is_member = node.parent().and_then(|parent| field(parent, "attribute")) == Some(node);
        names.extend((["identifier", "string"].contains(&node.kind()) && !is_member).then(|| syntax.text_of(node)));
        true
    });
    let module = scene.sources.module(&suite.path).ok()?;
    let import = |name: &str| {
        let import = module.imports.iter().find(|import| import.name == name)?;
        let provider = Provider::Import { module: import.module.clone(), item: import.item.clone(), types_only: false };
        Some(Symbol { name: name.into(), provider }.into())
    };
    let imports = names.into_iter().filter(|name| !BUILTINS.contains(name)).map(import).collect::<Option<_>>()?;
    Some((syntax.text_of(found?).into(), imports))
}
