//! Files that are broken, huge or oddly encoded.

use precedent_corpus::source::Sources;
use precedent_corpus::syntax::{MAX_BYTES, MAX_DEPTH};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{Project, check_rows, model};

fn outcome(path: &str, text: &str) -> String {
    let project = Project::new(&[(path, text)]);
    Sources::new(&project.workspace()).module(path.into()).map_or_else(|error| error.to_string(), |_| "read".into())
}

#[test]
fn errors_name_the_file_and_the_cause() {
    assert_eq!(outcome("m.ts", "let a = 1\nlet b = = 2\n"), "m.ts:2 does not parse; fix the syntax there");
    assert_eq!(outcome("m.py", "a = 1\n\ndef f(:\n    pass\n"), "m.py:3 does not parse; fix the syntax there");
    assert!(outcome("m.js", "// a\rlet b\r").ends_with("its lines end in a bare CR; save it with LF or CRLF"));
    assert!(outcome("m.rb", "").starts_with("m.rb is not TypeScript, JavaScript or Python"));
    assert!(outcome(".hidden/m.py", "").starts_with(".hidden/m.py is missing, hidden"));
    assert!(outcome("m.py", &"#".repeat(MAX_BYTES + 1)).starts_with("m.py is larger than 2 MiB"));
}

#[test]
fn nesting_is_read_up_to_the_limit() {
    let nested = |depth: usize| format!("x = {}{}", "[".repeat(depth), "]".repeat(depth));
    for path in ["m.js", "m.py"] {
        assert_eq!(outcome(path, &nested(MAX_DEPTH - 5)), "read");
        assert!(outcome(path, &nested(MAX_DEPTH)).contains("nested more than 400 levels deep at line 1"));
    }
}

#[test]
fn valid_typescript_that_the_grammar_rejects_is_read() {
    let rows = [
        "interface B<in out T> { a: T }",
        "interface C {\n  <T>(a: T): T\n  <T>(a: T, b: T): T\n}",
        "const a = importOriginal<typeof import('./a')>()",
        "const rows = sql<Row>`select 1`",
        "export type * from './a'",
        "type A = import('./a').B<string>",
    ];
    check_rows(&rows.map(|source| (source, "read")), |source| outcome("m.ts", source));
}

#[test]
fn encoding_and_layout_change_nothing() {
    let python = "def größe(maß):\n    ''':type maß: int'''\n    return '''a\nb'''\n";
    let javascript = "/**\n * @param {number} maß\n */\nexport function größe(maß) {\n    return `a\nb`\n}\n";
    for (path, text) in [("a b/m.py", python), ("a b/m.js", javascript)] {
        let odd = format!("\u{feff}{}", text.replace('\n', "\r\n").replace("    ", "\t"));
        assert_eq!(model(&[(path, &odd)]), model(&[(path, text)]));
        assert!(model(&[(path, text)])[0].starts_with("[größe] größe(maß"));
    }
}

const JAVASCRIPT: &[&str] = &[
    "var A = B",
    "var A = B.C || A",
    "function A(x) { this.C = x; return B(x.C, A) }",
    "class A extends B { C(x) { return super.C(x) } }",
    "A.prototype = new B()",
    "A.prototype.C = B.prototype.C",
    "A.B = C.A",
    "module.exports = A",
    "exports.A = require('./m').B",
    "export * from './m'",
    "import { A as B } from './m'; export { B as A }",
    "export const A = (x: B) => ({ ...C, x: A(x)() })",
    "type A<T = B> = C<A<T>> | keyof B",
    "interface A extends B, C { x: A['x'] }",
    "const A: typeof B = (() => C)()",
];

const PYTHON: &[&str] = &[
    "A = B",
    "A = B.C or A",
    "def A(x: 'B'): return B(x.C, A)",
    "class A(B, C):\n    B = C\n    def C(self, x): return super().C(self.B)",
    "A.B = C.A",
    "from m import A as B",
    "from m import *",
    "import m as A",
    "A = list['B'] | C",
    "A = [B, {'C': A}]",
];

/// Statements over three names, which refer to one another in every way.
fn tangle(statements: &'static [&'static str]) -> impl Strategy<Value = String> {
    let names = prop::array::uniform3(prop::sample::select(&["P", "Q", "R"][..]));
    let statement = (prop::sample::select(statements), names)
        .prop_map(|(text, [a, b, c])| text.replace('A', a).replace('B', b).replace('C', c));
    prop::collection::vec(statement, 1..10).prop_map(|lines| lines.join("\n"))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn circular_definitions_end_with_the_same_model(javascript in tangle(JAVASCRIPT), python in tangle(PYTHON)) {
        for file in [("m.ts", javascript.as_str()), ("m.py", python.as_str())] {
            prop_assert_eq!(model(&[file]), model(&[file]));
        }
    }
}
