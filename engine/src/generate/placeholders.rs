//! `--stubs`: a file of placeholders for what could not be tested. It is no test, so no figure counts it.

use heck::{ToSnakeCase, ToUpperCamelCase};
use itertools::Itertools;
use precedent_corpus::case::{Arg, Expr, Step};
use precedent_corpus::source::Sources;
use precedent_corpus::syntax::Syntax;
use precedent_corpus::workspace::Framework;

use super::draft::link::Needs;
use super::gate::TIMEOUT;
use super::names::{module_name, whole};
use super::plan::{Placement, Target};
use super::polish::Polisher;
use super::propose::{Types, subjects};
use super::render::{self, indented, printer};
use super::scene::Scene;
use crate::files::write_new;
use crate::report::{Placeholder, Placeholders, Skipped};
use crate::runner::{Status, Surroundings};
use crate::{Error, Progress, Result};

const MARK: &str = "Placeholders by Precedent";
const MAX_REASON: usize = 160;

/// Whether a test file holds nothing but our placeholders.
pub fn is_untouched(text: &str, examples: usize) -> bool {
    examples == 0 && text.lines().next().is_some_and(|first| first.contains(MARK))
}

fn heading(target: &Target) -> String {
    format!(
        "{MARK} for {}.",
        target.path.as_str().replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), " ")
    )
}

/// Whether the module has no file of placeholders yet. One that it has is the team's to fill in or delete.
pub fn is_due(sources: &Sources, target: &Target) -> bool {
    let named = target.kit.suites.iter().filter(|suite| suite.path.file_name().is_some_and(|it| it.contains("todo")));
    let mut texts = named.filter_map(|suite| std::fs::read_to_string(sources.workspace.root.join(&suite.path)).ok());
    !texts.any(|text| text.contains(&heading(target)))
}

/// `None` where `skipped` names nothing of the module. The runner must take the file before it is written.
pub fn make(
    sources: &Sources,
    target: &Target,
    placement: &mut Placement,
    skipped: &[Skipped],
    dry_run: bool,
    progress: &dyn Progress,
) -> Result<Option<Placeholders>> {
    let (path, kit) = (&target.path, target.kit);
    let skipped = skipped.iter().filter(|it| it.source_file == *path).collect_vec();
    let name =
        format!("{}{}todo", module_name(path), if kit.settings.framework == Framework::Pytest { '_' } else { '.' });
    let named = path.with_file_name(format!("{name}.{}", path.extension().unwrap_or_default()));
    let syntax = Syntax::read(&sources.workspace.root, path)?;
    let mut scene = Scene::new(sources, target, sources.module(path)?, &syntax, Vec::new());
    let mut entries = skipped.iter().filter_map(|it| Some(entry(it.subject.clone()?, &it.reason))).collect_vec();
    if let Some(whole) = skipped.iter().find(|it| it.is_failure && entries.is_empty()) {
        entries = subjects(&scene).iter().map(|subject| entry(subject.name(), &whole.reason)).collect();
    }
    let entries = entries.into_iter().unique_by(|it| it.subject.clone()).collect_vec();
    if entries.is_empty() {
        return Ok(None);
    }
    scene.test_file = placement.place(&named, kit.package, kit.settings.framework, &kit.suites);
    let lay_out = if scene.is_python() { python } else { javascript };
    let text = lay_out(&scene, &heading(target), &entries);
    let test_code = Polisher::start(&scene, &Types::new(&scene), progress)?.format(text)?;
    let (test_file, shadow) = (scene.test_file, kit.runner.shadow(&[])?);
    let run = kit.runner.run_file(&shadow, &test_file, &test_code, &Surroundings::default(), TIMEOUT)?;
    if let Some(error) = run.error.or_else(|| run.tests.into_iter().find(|test| test.status == Status::Failed)?.failure)
    {
        return Err(Error::Module(format!("the runner refuses its placeholders: {error}")));
    }
    if !dry_run {
        write_new(&sources.workspace.root.join(&test_file), &test_code)?;
    }
    Ok(Some(Placeholders { source_file: path.clone(), test_file, test_code, placeholders: entries, written: !dry_run }))
}

fn entry(subject: String, reason: &str) -> Placeholder {
    let line = reason.lines().next().unwrap_or_default().trim_end_matches(':');
    Placeholder { subject, reason: line.chars().take(MAX_REASON).collect() }
}

fn javascript(scene: &Scene, heading: &str, entries: &[Placeholder]) -> String {
    let (printer, group_word) = (printer(scene, 0), render::group_word(scene));
    let (test_word, is_flat) =
        (scene.style.test_word.as_deref().unwrap_or("it"), scene.style.group_word.as_deref() == Some(""));
    // To mocha, a test without a function is pending.
    let callee = Expr::global(test_word);
    let callee = if scene.framework() == Framework::Mocha { callee } else { callee.member("todo") };
    let part = |Placeholder { subject, reason }: &Placeholder| {
        let title =
            if is_flat { format!("{subject} needs a test: {reason}") } else { format!("needs a test: {reason}") };
        let todo = printer.step(&Step::Do(callee.clone().call([Expr::Text(title)])));
        if is_flat { todo } else { render::group(scene, subject, &todo) }
    };
    let mut needs = Needs::default();
    render::import_runner(scene, &mut needs, (!is_flat).then_some(group_word).into_iter().chain([test_word]));
    let imports = render::javascript_imports(scene, &printer, &needs);
    format!("{}\n\n{}\n", format!("// {heading}\n{imports}").trim_end(), entries.iter().map(part).join("\n\n"))
}

fn python(scene: &Scene, heading: &str, entries: &[Placeholder]) -> String {
    let (printer, in_classes) = (printer(scene, 0), scene.style.group_word.as_deref() == Some("class"));
    let returns = if scene.is_annotated() { " -> None" } else { "" };
    let part = |Placeholder { subject, reason }: &Placeholder| {
        let reason = Arg { keyword: Some("reason".into()), value: Expr::text(reason) };
        let mark = printer.expr(&Expr::Call(Box::new(whole("pytest").member("mark").member("skip")), vec![reason]));
        let (name, params) = if in_classes { ("todo".into(), "self") } else { (subject.to_snake_case(), "") };
        let test = format!("@{mark}\ndef test_{name}({params}){returns}:\n{}raise NotImplementedError", printer.indent);
        if in_classes {
            format!("class Test{}:\n{}", subject.to_upper_camel_case(), indented(&test, &printer.indent))
        } else {
            test
        }
    };
    format!("# {heading}\nimport pytest\n\n\n{}\n", entries.iter().map(part).join("\n\n\n"))
}
