//! The model of TypeScript and JavaScript modules.

use precedent_corpus::case::{Expr, Item};
use precedent_corpus::source::Sources;

use crate::{Project, check, check_rows};

#[test]
fn lists_esm_functions_however_they_are_written() {
    let source = "
        import { forwardRef, memo } from 'react'
        export { hidden as shown }
        function hidden(...sizes: number[]): void {}
        const helper = ({ id, tags = [] }) => id.trim()
        export const load = async (url?: string) => 1
        export async function* pages() { try { yield 1 } finally {} }
        export function parse(text: string): number
        export function parse(text: Date): number
        export function parse(text: any): number { return 1 }
        type Handler = (count: number) => void
        export const handle: Handler = (count) => {}
        export const Field = memo(forwardRef<HTMLElement, { label: string }>((props, ref) => <p />))
        export default function () { return new Map() }";
    check(
        &[("order-form.tsx", source)],
        &[
            "[shown] hidden(...sizes: number) undefined",
            "helper(options ~ {id: text, tags?: list<unknown>}) text",
            "[load] async load(url?: text) number",
            "[pages] async *pages() unknown",
            "[parse] parse(text: text | Date) number",
            "[handle] handle(count: number) undefined",
            "[Field] Field(props: {label: text}, ref) JSX.Element",
            "[default] orderForm() map<unknown, unknown>",
        ],
    );
}

#[test]
fn lists_commonjs_exports() {
    let object = "function a() {}\nmodule.exports = { a, b() {}, c: () => {}, LIMIT: 3 }";
    check(
        &[("m.js", object)],
        &["[a] a() undefined", "[b] b() undefined", "[c] c() undefined", "[LIMIT] LIMIT: number"],
    );
    let members = "exports.apply = function () {}\nmodule.exports.b = b\nfunction b() { exports.apply(null, 1) }";
    check(&[("m.js", members)], &["[apply] apply() undefined", "[b] b() undefined"]);
    let whole = "module.exports = function run() {}\nmodule.exports.sync = () => true";
    check(&[("m.js", whole)], &["[whole] run() undefined", "[sync] sync() bool"]);
    check(&[("m.js", "module.exports = class Queue {}")], &["[whole] class Queue()"]);
    check(&[("m.js", "module.exports = require('./other')")], &[]);
}

#[test]
fn methods_that_use_this_are_reached_through_their_object() {
    let source = "var app = exports = module.exports = {}
        app.set = function (port) { this.port = port * 2 }
        app.version = function () { return 1 }";
    check(
        &[("m.js", source)],
        &[
            "set(port ~ number) undefined",
            "[version] version() number",
            "[whole] app: {set: (port ~ number) => undefined, version: () => number, port: number}",
        ],
    );
}

#[test]
fn lists_prototype_classes_with_what_they_inherit() {
    let base = "var util = require('util'), EventEmitter = require('events').EventEmitter
        function Base(name) { this.name = name }
        util.inherits(Base, EventEmitter)
        Base.prototype.shout = function () { return this.name.toUpperCase() }
        module.exports = Base";
    let source = "var Base = require('./base')
        module.exports = Store
        function Store(name, limit) { Base.call(this, name); this.limit = limit }
        Store.prototype = Object.create(Base.prototype)
        var proto = Store.prototype
        proto.isFull = function (count) { var self = this; return count * 2 > self.limit - 1 }
        proto.full = proto.isFull
        Store.create = function () { return new Store('a', 1) }";
    check(
        &[("store.js", source), ("base.js", base)],
        &[
            "[whole] class Store(class Base, events.EventEmitter)",
            ".constructor(name ~ text, limit ~ number) undefined",
            ".isFull(count ~ number) bool",
            ".full(count ~ number) bool",
            ".static create() Store",
            ".shout() text",
            ".limit: number",
            ".name: text",
        ],
    );
}

#[test]
fn a_factory_returns_its_closures() {
    let source = "export function counter() { const api = {}; api.add = (step) => step * 2; return api }
        export const scale = (factor) => (size) => size * factor";
    check(
        &[("m.js", source)],
        &[
            "[counter] counter() {add: (step ~ number) => number}",
            "[scale] scale(factor ~ number) (size ~ number) => number",
        ],
    );
}

#[test]
fn lists_typescript_classes_and_enums() {
    let source = "
        export enum Size { Small, Large = 'l' }
        @sealed export abstract class Shape<T extends string> extends Error {
            static origin(): number { return 0 }
            #id = 1
            label?: T
            constructor(public readonly sides: number, private secret: string) { super() }
            abstract area(): number
            get size(): Size { return Size.Small }
            set size(value: Size) {}
            protected reset = () => {}
        }
        export const unit = new Date()";
    check(
        &[("m.ts", source)],
        &[
            "[Shape] abstract class Shape(Error)",
            ".constructor(sides: number, secret: text) undefined",
            ".abstract area() number",
            ".get size() Size",
            ".set size(value: Size) undefined",
            ".private reset() undefined",
            ".static origin() number",
            ".label: text",
            ".sides: number",
            "[Size] Size: enum Size(Small, Large)",
            "[unit] unit: Date",
        ],
    );
}

#[test]
fn reads_jsdoc_types() {
    let source = "
        /**
         * @param {Array.<string>} names who @ where
         * @param {Object} [options]
         * @param {?number} options.limit
         * @param {...boolean} flags
         * @returns {Promise<*>}
         */
        exports.find = function (names, options, ...flags) {}";
    check(
        &[("m.js", source)],
        &["[find] find(names: list<text>, options?: {limit: number | null}, ...flags: bool) promise<unknown>"],
    );
}

#[test]
fn notes_what_a_body_holds() {
    let source = "const LIMITS = [10, 20], WORD = /\\w+/
        export function rate(text) {
            if (typeof text !== 'string' || text === 'free') throw new Error('no text')
            return /^\\d+$/.test(text) ? LIMITS[0] * 1.5 : api.fetch(process.env.RATE_URL)
        }";
    let project = Project::new(&[("m.js", source)]);
    let module = Sources::new(&project.workspace()).module("m.js".into()).unwrap();
    let rate = &module.functions[0];
    assert_eq!((rate.complexity, rate.throws, rate.lines.clone()), (4, true, 2..=5));
    assert_eq!(rate.constants[..2], [Expr::text("free"), Expr::Int(0)]);
    assert_eq!((rate.constants.len(), &rate.regexes[..]), (3, &["^\\d+$".to_owned()][..]));
    assert_eq!(rate.calls, ["Error", "api.fetch"]);
    assert_eq!(rate.reads, ["LIMITS"]);
    assert_eq!(module.env_names, ["RATE_URL"]);
    assert_eq!(module.variables[0].constants, [Expr::Int(10), Expr::Int(20)]);
    assert_eq!(module.variables[1].regexes, ["\\w+"]);
}

#[test]
fn follows_re_exports_and_imports_through_cycles() {
    let project = Project::new(&[
        (
            "index.ts",
            "export * from './all'\nexport { default as main } from './b.js'\nimport type { T } from './types'",
        ),
        ("all.ts", "export * from './index'\nimport { a } from './a'\nexport { a as renamed }\nexport * from './old'"),
        ("a.ts", "export const a = () => 1"),
        ("b.ts", "export default class B {}"),
        ("old.js", "module.exports = { ...require('./older') }"),
        ("older.js", "exports.legacy = function () {}"),
        ("types.ts", "export type T = 1"),
    ]);
    let workspace = project.workspace();
    let sources = Sources::new(&workspace);
    let rows = [("renamed", "a.ts a"), ("main", "b.ts B"), ("legacy", "older.js legacy"), ("missing", "")];
    check_rows(&rows, |name| {
        let found = sources.definition("index.ts".into(), &Item::Named(name.into()));
        found.map(|found| format!("{} {}", found.file, found.name)).unwrap_or_default()
    });
    assert_eq!(sources.reachable_from("index.ts".into()), ["all.ts", "b.ts", "a.ts", "old.js", "older.js"]);
}
