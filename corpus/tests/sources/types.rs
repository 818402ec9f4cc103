//! What stated types expand to.

use precedent_corpus::source::Sources;

use crate::{Project, check_rows};

/// Expands the type of the first parameter in the first file.
fn expanded(files: &[(&str, &str)]) -> String {
    let project = Project::new(files);
    let workspace = project.workspace();
    let sources = Sources::new(&workspace);
    let module = sources.module(files[0].0.into()).unwrap();
    sources.expand(&module.functions.last().unwrap().params[0].declared).to_string()
}

const TYPESCRIPT: &str = "
    export interface Base { id: number }
    export interface Order extends Base { note?: string | null; send(to: string): Promise<void> }
    export type Box<T = string, U extends Base = Base> = { value: T; owner: U }
    export const SIZES = ['s', 'm'] as const
    export const DEFAULTS = { retries: 3 }
    export function make(count: number, name?: string): Base { return { id: 1 } }
    export class Cart { total = 0; private secret = 1 }
    export enum Color { Red = 'red' }
    export type Tree = { children: Tree[] }
    export type Loop = Loop[][number]
    export type Grow<T> = Grow<[T, T]>
    export type Action = { kind: 'a'; size: number } | { kind: 'b' }
    export namespace Api { export type Key = string }";

#[test]
fn typescript() {
    let rows = [
        ("Order", "{id: number, note?: text | null, send: (to: text) => promise<undefined>}"),
        ("Box", "{value: text, owner: Base}"),
        ("lib.Box<boolean>", "{value: bool, owner: Base}"),
        ("Order['note']", "text | null"),
        ("keyof Order", "'id' | 'note' | 'send'"),
        ("(typeof lib.SIZES)[number]", "'s' | 'm'"),
        ("typeof lib.DEFAULTS", "{retries: number}"),
        ("Partial<lib.Base>", "{id?: number}"),
        ("Required<Pick<Order, 'note'>>", "{note: text | null}"),
        ("Readonly<Omit<Order, 'note' | 'send'>>", "{id: number}"),
        ("Record<'a' | 'b', number>", "{a: number, b: number}"),
        ("Record<string, number>", "dict<text, number>"),
        ("NonNullable<Order['note']>", "text"),
        ("ReturnType<typeof lib.make>", "{id: number}"),
        ("Parameters<typeof lib.make>[1]", "text"),
        ("{ [K in keyof lib.Base]?: K }", "{id?: 'id'}"),
        ("Extract<lib.Action, { kind: 'b' }>", "{kind: 'b'}"),
        ("lib.Action & lib.Base", "{kind: 'a', size: number, id: number} | {kind: 'b', id: number}"),
        ("string & { __brand: 'Id' }", "text"),
        ("lib.Cart", "class Cart"),
        ("Partial<lib.Cart>", "{total?: number}"),
        ("lib.Color", "enum Color(Red)"),
        ("keyof typeof lib.Color", "'Red'"),
        ("lib.Api.Key", "text"),
        ("import('./lib').Base", "{id: number}"),
        ("readonly [a: number, b?: string]", "[number, text]"),
        ("T", "{id: number}"),
        ("Date", "Date"),
        ("Readable", "stream.Readable"),
        ("lib.Tree", "{children: list<Tree>}"),
        ("lib.Loop", "unknown"),
        ("lib.Grow<1>", "unknown"),
        ("lib.Missing", "unknown"),
    ];
    check_rows(&rows, |ty| {
        let imports = "import type { Order, Crate as Box } from '.'\nimport * as lib from './lib'\nimport { Readable } from 'node:stream'";
        let source = format!("{imports}\nexport function f<T extends lib.Base>(x: {ty}) {{}}");
        expanded(&[
            ("m.ts", &source),
            ("index.ts", "export * from './lib'\nexport type { Box as Crate } from './lib'"),
            ("lib.ts", TYPESCRIPT),
        ])
    });
}

#[test]
fn jsdoc_typedefs_cross_files() {
    let source = "/** @param {import('./types').User} user */\nfunction f(user) {}";
    let types = "/**\n * @typedef {Object} User\n * @property {string} name\n * @property {number} [age]\n */";
    assert_eq!(expanded(&[("m.js", source), ("types.js", types)]), "{name: text, age?: number}");
}

const PYTHON: &str = "
import typing as t
from typing import NotRequired, Protocol, TypedDict
T = t.TypeVar('T')
Small = t.TypeVar('Small', bound=int)
Pair = t.Tuple[T, T]
UserId = t.NewType('UserId', int)
Json = t.Union[str, t.List['Json']]
type Many[V] = list[V]
class Base(TypedDict):
    id: int
    note: NotRequired[str]
class Row(Base, total=False):
    size: float
class Closer(Protocol):
    name: str
    def close(self, force: bool) -> None: ...
class List: ...
";

#[test]
fn python() {
    let rows = [
        ("Optional[int]", "int | null"),
        ("Union[str, bytes] | None", "text | bytes | null"),
        ("Literal['a', -1]", "'a' | -1"),
        ("dict[str, tuple[int, ...]]", "dict<text, list<int>>"),
        ("Callable[[int], str]", "(arg1: int) => text"),
        ("Callable[..., None]", "() => null"),
        ("'lib.Pair[str]'", "[text, text]"),
        ("lib.Many[int]", "list<int>"),
        ("lib.Small", "int"),
        ("lib.UserId", "int"),
        ("lib.Json", "text | list<Json>"),
        ("'Row'", "dict{id: int, note?: text, size?: number}"),
        ("lib.Closer", "{name: text, close: (force: bool) => null}"),
        ("lib.List", "class List"),
        ("Path", "pathlib.Path"),
        ("'Later'", "class Later"),
        ("'not a type'", "unknown"),
    ];
    check_rows(&rows, |ty| {
        let imports = "from typing import TYPE_CHECKING, Callable, Literal, Optional, Union\nfrom pathlib import Path\nimport lib";
        let source =
            format!("{imports}\nif TYPE_CHECKING:\n    from lib import Row\ndef f(x: {ty}): ...\nclass Later: ...");
        expanded(&[("m.py", &source), ("lib.py", PYTHON)])
    });
    assert_eq!(expanded(&[("m.py", "from typing import *\ndef f(x: List[int]): ...")]), "list<int>");
}
