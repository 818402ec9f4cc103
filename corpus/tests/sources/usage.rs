//! What the use of an untyped parameter says about it.

use precedent_corpus::source::Sources;

use crate::{Project, check_rows};

fn used_as(files: &[(&str, &str)]) -> String {
    let project = Project::new(files);
    let module = Sources::new(&project.workspace()).module(files[0].0.into()).unwrap();
    module.functions[0].params[0].used_as.to_string()
}

#[test]
fn javascript() {
    let rows = [
        ("return x * 2", "number"),
        ("return x.reduce((sum, n) => sum + n, 0) / x.length", "list<number>"),
        ("switch (x) { case 'a': case 'b': }", "'a' | 'b' | text"),
        ("return ['s', 'm'].includes(x)", "'s' | 'm' | text"),
        ("return { s: 1, m: 2 }[x]", "'s' | 'm' | text"),
        ("return x.split(',')", "text"),
        ("return /a/.test(x)", "text"),
        ("return Math.round(x)", "number"),
        ("return x.length", "list<unknown> | text"),
        ("for (let i = 0; i < x.length; i++) x[i].id.trim()", "list<{id: text}>"),
        ("return x.filter((row) => row.on).map(({ size }) => size * 2)", "list<{on?: bool, size: number}>"),
        ("for (const [key, n] of Object.entries(x)) n.toFixed()", "dict<text, number>"),
        ("const [a, b] = x; return a.trim() + b * 2", "[text, number]"),
        ("x = x || {}; return x.limit ?? 10", "{limit?: number}"),
        ("const all = { retries: 1, ...x }; return all.retries * 2", "{retries: number}"),
        ("return x.load('a').then((row) => row.id * 2)", "{load: (arg1 ~ text) => promise<{id: number}>}"),
        ("x(null, 1)", "(arg1 ~ null, arg2 ~ number) => unknown"),
        ("x.call(this, 1)", "(arg1 ~ number) => unknown"),
        ("x.apply(doc, op)", "{apply: (arg1, arg2) => unknown}"),
        ("if (typeof x === 'string' || Array.isArray(x)) return; x.id", "{id: unknown} | text | list<unknown>"),
        ("const kind = typeof x; return kind === 'boolean'", "bool | text"),
        ("return x instanceof Date", "Date | text"),
        ("x = x.split(','); x.push(1)", "text"),
        ("return new Box(x)", "{open: () => unknown}"),
        ("return typed(x)", "list<bigint>"),
        ("return x", "unknown"),
    ];
    let lib = "export class Box { constructor(lid) { this.lid = lid } open() { this.lid.open() } }
        export function typed(ids: bigint[]) {}";
    check_rows(&rows, |body| {
        used_as(&[
            ("m.js", &format!("import {{ Box, typed }} from './lib'\nfunction f(x) {{ {body} }}")),
            ("lib.ts", lib),
        ])
    });
}

#[test]
fn python() {
    let rows = [
        ("return sum(x) / len(x)", "list<number>"),
        ("return x in ('a', 'b')", "'a' | 'b' | text"),
        ("return 0 < x <= 10", "0 | 10 | int"),
        ("return '-' * x", "int"),
        ("return '%.2f' % x", "number"),
        ("return int(x)", "'42' | number | text"),
        ("return open(x), os.path.basename(x)", "text"),
        ("return ', '.join(x)", "list<text>"),
        ("return [row['size'] * 2 for row in x if 'tag' in row]", "list<dict{tag?: bool, size: number}>"),
        ("return x['user']['name'].lower(), x.get('limit', 5)", "dict{user: dict{name: text}, limit?: int}"),
        ("for key, size in x.items(): key.strip(), size / 2", "dict<text, number>"),
        ("for i, (a, b) in enumerate(x): a.strip(), b / 2", "list<[text, number]>"),
        ("return x.fetch(1, fast=True).json()", "{fetch: (arg1 ~ int, =fast ~ bool) => {json: () => unknown}}"),
        ("return x.get('/a').status, x.close()", "{get: (arg1 ~ text) => {status: unknown}, close: () => unknown}"),
        ("return getattr(x, 'size', 0)", "{size?: int}"),
        ("return isinstance(x, (int, str, lib.Box))", "text | int | class Box | number"),
        ("if x is None: x = []\n    x.append(1)", "list<1 | int> | null"),
        ("match x:\n        case 'a' | 'b': pass", "'a' | 'b' | text"),
        ("return lib.Box(lid=x)", "{open: () => unknown}"),
        ("''':type x: list of int'''", "list<int>"),
        ("'''Args:\n        x (float, optional): a size'''", "number"),
        ("'''\n    x : str or None'''", "text | null"),
        ("''':param the x: prose'''", "unknown"),
    ];
    let lib = "class Box:\n    def __init__(self, lid): self.lid = lid\n    def open(self): self.lid.open()";
    check_rows(&rows, |body| {
        used_as(&[("m.py", &format!("import os, lib\ndef f(x):\n    {body}\n")), ("lib.py", lib)])
    });
}

#[test]
fn a_recursive_value_is_described_to_a_depth() {
    let ty = used_as(&[("m.py", "def size(node):\n    return sum(size(child) for child in node.children)")]);
    assert_eq!(ty, "{children: list<{children: list<{children: unknown}>}>}");
}
