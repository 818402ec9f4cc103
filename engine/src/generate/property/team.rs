//! Finds the arbitraries and strategies in the team's own property tests, and draws values from them on the probe.

use std::collections::HashMap;

use itertools::Itertools;
use precedent_corpus::case::{Expr, Piece, Provider, Step, Symbol};
use precedent_corpus::source::{Function, Param};
use precedent_corpus::syntax::{Syntax, children, field, walk};
use tree_sitter::Node;

use super::judge::Judge;
use super::library::{fast_check, strategies};
use crate::Result;
use crate::generate::domain::Domain;
use crate::generate::draft::code;
use crate::generate::draft::lab::program;
use crate::generate::names::whole;
use crate::generate::observe::Writer;
use crate::generate::plan::borrow::is_borrowed;
use crate::generate::propose::Types;
use crate::generate::scene::Scene;
use crate::runner::{Detail, Program};

/// Each is a program of its own, which must end within a second.
const DRAWS: i64 = 20;
const VALUES_PER_DRAW: i64 = 50;
/// How far one of a file's variables may lead to others.
const MAX_DEPTH: usize = 4;
const PYTHON_DRAW: &str = "§.seed(§)(§.settings(max_examples=§, database=None, deadline=None)(§.given(§)(lambda value: drawn.append(value))))()";

#[derive(Default)]
pub struct Generators {
    found: Vec<Generator>,
    drawn: HashMap<Expr, Option<Domain>>,
}

struct Generator {
    /// The variable that it fills.
    name: String,
    expr: Expr,
    /// The functions to which the team's test passes that variable, each with the position.
    uses: Vec<(String, usize)>,
}

impl Generators {
    pub fn of(scene: &Scene) -> Self {
        let suites = scene.suites.iter().filter(|suite| !suite.is_generated && !is_borrowed(suite));
        let (root, mut found) = (&scene.sources.workspace.root, Vec::new());
        let library = if scene.is_python() { "hypothesis" } else { "fast-check" };
        let texts =
            suites.filter_map(|suite| Some((&suite.path, std::fs::read_to_string(root.join(&suite.path)).ok()?)));
        for syntax in
            texts.filter(|(_, text)| text.contains(library)).filter_map(|(path, _)| Syntax::read(root, path).ok())
        {
            walk(syntax.root(), |node| {
                found.extend(generators(scene, &syntax, node).into_iter().flatten());
                true
            });
        }
        Self { found, ..Self::default() }
    }

    /// The one that the team passes in this place, or else to a variable of this name. `None` if it gives no plain data.
    pub fn domain(&mut self, judge: &mut Judge, function: &Function, param: &Param) -> Result<Option<Domain>> {
        let place = function.params.iter().position(|own| own == param).map(|at| (function.name.clone(), at));
        let passed = self.found.iter().find(|it| place.as_ref().is_some_and(|place| it.uses.contains(place)));
        let Some(Generator { expr, .. }) = passed.or_else(|| self.found.iter().find(|it| it.name == param.name)) else {
            return Ok(None);
        };
        if !self.drawn.contains_key(expr) {
            self.drawn.insert(expr.clone(), draw(judge, expr)?);
        }
        Ok(self.drawn[expr].clone())
    }
}

fn draw(judge: &mut Judge, generator: &Expr) -> Result<Option<Domain>> {
    let (scene, count) = (judge.scene, Expr::Int(VALUES_PER_DRAW));
    let one = |turn: i64| {
        let (seed, library) = (Expr::Int((scene.settings.seed % (1 << 24)) as i64 * DRAWS + turn), whole("hypothesis"));
        let steps = if scene.is_python() {
            let parts = [library.clone(), seed, library.clone(), count.clone(), library, generator.clone()];
            vec![Step::bind("drawn", Expr::list(Vec::new())), Step::Do(code(PYTHON_DRAW, parts))]
        } else {
            let options = Expr::Map(vec![(Expr::text("seed"), seed), (Expr::text("numRuns"), count.clone())]);
            vec![Step::bind("drawn", fast_check().member("sample").call([generator.clone(), options]).awaited())]
        };
        // Hypothesis stops early when it has given all that there is.
        let item = if scene.is_python() { "drawn[§ % len(drawn)]" } else { "drawn[§]" };
        let items = (0..VALUES_PER_DRAW).map(|at| code(item, [Expr::Int(at)])).collect_vec();
        Some(Program { detail: Detail::Full, ..program(scene, &steps, &[], &items)? })
    };
    let seen = judge.lab.run(&(0..DRAWS).filter_map(one).collect_vec())?;
    let writer = Writer { scene, types: &Types::new(scene), private: &[] };
    let values = seen.iter().flat_map(|seen| &seen.after).filter_map(|value| writer.literal(value));
    let values = values.unique().collect_vec();
    Ok((!values.is_empty()).then(|| Domain::Drawn { generator: generator.clone(), values }))
}

/// Those of `@given(…)` on a function, or of `fc.property(…, callback)`.
fn generators(scene: &Scene, syntax: &Syntax, node: Node) -> Option<Vec<Generator>> {
    let name = syntax.text_of(field(node, "function")?).rsplit('.').next()?;
    let mut args = children(field(node, "arguments")?);
    let test = match name {
        "given" => field(node.parent()?.parent()?, "definition")?,
        "property" | "asyncProperty" => args.pop()?,
        _ => return None,
    };
    let params = field(test, "parameters").map_or_else(|| field(test, "parameter").into_iter().collect(), children);
    let params = params.iter().map(|param| syntax.text_of(param.named_child(0).unwrap_or(*param))).collect_vec();
    // Hypothesis fills the last parameters.
    let skipped = if scene.is_python() { params.len().saturating_sub(args.len()) } else { 0 };
    let one = |(at, arg): (usize, Node)| {
        let (name, value) = match arg.kind() {
            "keyword_argument" => (syntax.text_of(field(arg, "name")?), field(arg, "value")?),
            _ => (*params.get(skipped + at)?, arg),
        };
        let mut uses = Vec::new();
        walk(test, |call| {
            let given = field(call, "arguments").map(children).unwrap_or_default();
            let callee = field(call, "function").and_then(|callee| syntax.text_of(callee).rsplit('.').next());
            uses.extend(callee.map(String::from).zip(given.iter().position(|arg| syntax.text_of(*arg) == name)));
            true
        });
        Some(Generator { name: name.into(), expr: lifted(scene, syntax, value, 0)?, uses })
    };
    Some(args.into_iter().enumerate().filter_map(one).collect())
}

/// An expression as another file can hold it: with its imports, and with the file's variables spelled out. `None` if it
/// needs a function or a class of the file.
fn lifted(scene: &Scene, syntax: &Syntax, node: Node, depth: usize) -> Option<Expr> {
    let mut names = Vec::new();
    walk(node, |inner| {
        let labels = |outer: Node| ["attribute", "name"].iter().any(|role| field(outer, role) == Some(inner));
        let is_name = ["identifier", "shorthand_property_identifier"].contains(&inner.kind());
        names.extend((is_name && !inner.parent().is_some_and(labels)).then_some(inner));
        true
    });
    let statements = children(syntax.root());
    let imports = statements.iter().flat_map(|statement| scene.sources.imports_of(syntax, *statement)).collect_vec();
    let declared = statements.iter().flat_map(|it| std::iter::once(*it).chain(children(*it))).collect_vec();
    let (mut pieces, mut end) = (Vec::new(), node.start_byte());
    for name in names {
        let text = syntax.text_of(name);
        let declares =
            |it: &&Node| field(**it, "name").or(field(**it, "left")).is_some_and(|it| syntax.text_of(it) == text);
        let value = match (imports.iter().find(|import| import.name == text), declared.iter().find(declares)) {
            (Some(import), _) if text == "fc" && import.module.specifier == "fast-check" => fast_check(),
            (Some(import), _) if text == "st" && import.module.specifier.starts_with("hypothesis") => strategies(),
            (Some(import), _) => {
                let (module, item) = (import.module.clone(), import.item.clone());
                Symbol { name: text.into(), provider: Provider::Import { module, item, types_only: false } }.into()
            }
            (None, Some(it)) => lifted(
                scene,
                syntax,
                field(*it, "value").or(field(*it, "right")).filter(|_| depth < MAX_DEPTH)?,
                depth + 1,
            )?,
            (None, None) => continue,
        };
        let key = if name.kind() == "identifier" { String::new() } else { format!("{text}: ") };
        pieces.extend([Piece::Text(format!("{}{key}", &syntax.text[end..name.start_byte()])), Piece::Expr(value)]);
        end = name.end_byte();
    }
    pieces.push(Piece::Text(syntax.text[end..node.end_byte()].into()));
    Some(Expr::Code { pieces, atomic: !node.kind().starts_with("binary") })
}
