//! The miner, on small workspaces written to a temporary folder.

mod damage;
mod javascript;
mod learning;
mod python;
mod round_trip;

use camino::Utf8Path;
use precedent_corpus::Result;
use precedent_corpus::case::Step;
use precedent_corpus::case::print::Printer;
use precedent_corpus::mine::{Depth, Suite, suites};
use precedent_corpus::source::Sources;
use precedent_corpus::workspace::Workspace;

const JS_SOURCE: &str = "
export function price(amount: number, currency?: string): string { return `${amount}${currency}`; }
export class Cart { items: string[] = []; add(sku: string): void {} total(): number { return 0; } }
";
const PY_SOURCE: &str = "
def price(amount, currency=None):
    return amount

class Cart:
    def add(self, sku):
        pass

    def total(self):
        return 0
";

/// Runs `job` on a workspace that holds a `shop` module in each language, and `files`.
fn with_workspace<T>(files: &[(&str, &str)], job: impl FnOnce(&Sources) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    let root = Utf8Path::from_path(folder.path()).unwrap();
    let base = [
        ("package.json", r#"{"devDependencies": {"vitest": "3"}}"#),
        ("pyproject.toml", "[project]\nname = \"shop\"\n"),
        ("src/shop.ts", JS_SOURCE),
        ("src/shop.py", PY_SOURCE),
    ];
    for (path, text) in base.iter().chain(files) {
        std::fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        std::fs::write(root.join(path), text).unwrap();
    }
    job(&Sources::new(&Workspace::discover(root).unwrap()))
}

fn try_mine(files: &[(&str, &str)]) -> Vec<Result<Suite>> {
    let paths: Vec<_> = files.iter().map(|(path, _)| Utf8Path::new(path)).collect();
    with_workspace(files, |sources| suites(sources, &paths, Depth::Deep, &|| {}))
}

fn mine(files: &[(&str, &str)]) -> Vec<Suite> {
    try_mine(files).into_iter().map(Result::unwrap).collect()
}

fn mine_js(tests: &str) -> Suite {
    mine(&[("tests/shop.test.tsx", &format!("import {{ Cart, price }} from '../src/shop';\n{tests}"))]).remove(0)
}

fn mine_py(tests: &str) -> Suite {
    mine(&[("tests/test_shop.py", &format!("import pytest\nfrom shop import Cart, price\n{tests}"))]).remove(0)
}

/// Each example's text, after the declarations that it needs.
fn cases(suite: &Suite) -> Vec<String> {
    let printer = Printer::plain(suite.language);
    let text = |steps: &[Step]| {
        let declarations = suite.declarations_for(steps.iter().flat_map(Step::exprs));
        let declarations = declarations.into_iter().map(|(_, text)| printer.expr(text)).filter(|text| !text.is_empty());
        declarations.chain(steps.iter().map(|step| printer.step(step))).collect::<Vec<_>>().join("\n")
    };
    suite.examples.iter().map(|example| text(&example.case.steps)).collect()
}

fn reasons(suite: &Suite) -> Vec<&str> {
    suite.skipped.iter().map(|skipped| skipped.reason.as_str()).collect()
}
