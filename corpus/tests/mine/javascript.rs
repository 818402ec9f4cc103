//! vitest, jest and mocha tests become cases that stand alone.

use precedent_corpus::mine::{Assertions, Route, Style};

use crate::{cases, mine, mine_js, reasons, try_mine};

#[track_caller]
fn check(tests: &str, expected: &[&str]) {
    let suite = mine_js(tests);
    assert_eq!(reasons(&suite), [""; 0]);
    assert_eq!(cases(&suite), expected);
}

#[test]
fn only_the_needed_set_up_comes_first() {
    check(
        "describe('Cart', () => {
          let cart: Cart;
          let other: Cart;
          const sku = 'TEA';
          beforeEach(() => { cart = new Cart(); other = new Cart(); cart.add(sku); other.add('POT'); });
          it('totals', () => { expect(cart.total()).toBe(1); });
        });",
        &["const cart = new Cart();\nconst sku = 'TEA';\ncart.add(sku);\nexpect(cart.total()).toBe(1);"],
    );
}

#[test]
fn each_kind_of_table_gives_a_case_a_row() {
    let rows = ["expect(price(1)).toBe('a');", "expect(price(2)).toBe('b');"];
    check("it.each([[1, 'a'], [2, 'b']])('%s', (n, s) => { expect(price(n)).toBe(s); });", &rows);
    check("it.each([{ n: 1, s: 'a' }, { n: 2, s: 'b' }])('$n', ({ n, s }) => expect(price(n)).toBe(s));", &rows);
    check(
        "it.each`\nn | s\n${1} | ${'a'}\n${2} | ${'b'}\n`('$n', (row) => { expect(price(row.n)).toBe(row.s); });",
        &rows,
    );
    check("[[1, 'a'], [2, 'b']].forEach(([n, s]) => { it(s, () => { expect(price(n)).toBe(s); }); });", &rows);
    check("it('', () => { for (const [s, n] of Object.entries({ a: 1, b: 2 })) expect(price(n)).toBe(s); });", &rows);
    check("function both(n, s) { it(s, () => expect(price(n)).toBe(s)); }\nboth(1, 'a');\nboth(2, 'b');", &rows);
    check("function is(n, s) { expect(price(n)).toBe(s); }\nit('', () => { is(1, 'a'); is(2, 'b'); });", &rows);
}

#[test]
fn every_library_gives_the_same_checks() {
    for equal in
        ["expect(price(1)).to.deep.equal([])", "price(1).should.eql([])", "assert.deepEqual(price(1), [], 'why')"]
    {
        check(&format!("it('', () => {{ {equal}; }});"), &["expect(price(1)).toEqual([]);"]);
    }
    for throws in
        ["expect(function () { price(1); }).to.throw(RangeError)", "assert.throws(() => price(1), RangeError)"]
    {
        check(&format!("it('', () => {{ {throws}; }});"), &["expect(() => price(1)).toThrow(RangeError);"]);
    }
    for rejects in ["return expect(price(1)).rejects.toThrow('no')", "await assert.rejects(async () => price(1), 'no')"]
    {
        check(&format!("it('', async () => {{ {rejects}; }});"), &["await expect(price(1)).rejects.toThrow('no');"]);
    }
}

#[test]
fn types_leave_plain_javascript() {
    check(
        "interface Line { sku?: string }
class Shelf<T> implements Line {
  constructor(private readonly size: number, public label?: T) {}
}
it('', async () => {
  type Local = number;
  const shelf = new Shelf<Line>(1 as Local)!;
  expect(await price<string>((line?: Line): number => shelf.size satisfies number)).toBe('1');
});",
        &["class Shelf  {\n  constructor(  size,  label) { this.size = size; this.label = label;}\n}\n\
           const shelf = new Shelf(1);\nexpect(await price((line) => shelf.size)).toBe('1');"],
    );
}

#[test]
fn jsx_becomes_calls() {
    check(
        "it('', () => { expect(render(<Cart open size={2}>\n  Tea &amp; <b {...rest} id=\"x\" />\n</Cart>)).toBe(1); });",
        &["expect(render(React.createElement(Cart, { open: true, size: 2 }, 'Tea & ', \
           React.createElement('b', { ...rest, id: 'x' })))).toBe(1);"],
    );
}

#[test]
fn a_mocha_context_and_callback_become_variables() {
    check(
        "beforeEach(function () { this.cart = new Cart(); });
it('', function (done) {
  var test = this;
  this.cart.add('TEA', function (error) {
    var cart = test.cart;
    expect(error).to.not.exist;
    expect(cart.total()).to.equal(1);
    done();
  });
});",
        &["const cart2 = new Cart();
let done;
const finished = new Promise((resolve, reject) => {
  done = (error) => (error ? reject(error) : resolve());
});
cart2.add('TEA', function (error) {
  var cart = cart2;
  cart.total();
  done();
});
await finished;"],
    );
}

#[test]
fn a_variable_that_a_callback_shares_stays_one_variable() {
    check(
        "let count = 0;\nfunction bump() { count++; }\n\
         it('', () => { price(bump); count = 5; expect(count).toBe(5); });",
        &[
            "let count = 0;\nconst bump = function bump() { count++; };\nprice(bump);\ncount = 5;\nexpect(count).toBe(5);",
        ],
    );
}

#[test]
fn every_test_is_mined_or_has_a_reason() {
    let suite = mine_js(
        "import { send } from 'mail';
        vi.mock('mail');
        it.skip('a', () => { price(1); });
        it.todo('b');
        it('c', () => { expectTypeOf(price).toBeFunction(); });
        it('d', () => { expect(send()).toBe(1); });
        export function shared(options) {
          beforeEach(function () { options.open((cart) => { this.cart = cart; }); });
          it('e', function () { price(this.cart); });
        }
        it('f', () => { price(1); });",
    );
    assert_eq!((suite.tests, suite.examples.len()), (6, 1));
    let expected = [
        "the suite skips it",
        "it has no body",
        "it runs no code",
        "it uses `send`, from a module that the file mocks",
        "it uses `options`, which the code around the tests passes in",
    ];
    assert_eq!(reasons(&suite), expected);
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let text = "import { price } from '../src/shop';\nit('é', () => {\n\tconst größe = `a\n${1}`;\n\
                \tprice(() => {\n\t\t// Why.\n\t\treturn größe;\n\t});\n});\n";
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let suites = mine(&[("tests/a b.test.ts", text), ("tests/b.test.ts", &windows)]);
    assert_eq!(cases(&suites[0]), ["const größe = `a\\n${1}`;\nprice(() => {\n\treturn größe;\n});"]);
    assert_eq!(suites[0].examples, suites[1].examples);
}

#[test]
fn a_broken_file_is_named_and_stops_no_other() {
    let results = try_mine(&[("tests/a.test.js", "const = ;"), ("tests/b.test.js", "it('', () => { f(); });")]);
    assert_eq!(results[0].as_ref().unwrap_err().to_string(), "tests/a.test.js:1 does not parse; fix the syntax there");
    assert_eq!(results[1].as_ref().unwrap().examples.len(), 1);
}

#[test]
fn a_file_shows_its_style() {
    let text = "const assert = require(\"node:assert\")\nconst { price } = require(\"../src/shop.js\")\n\
                suite(\"price\", () => {\n\ttest(\"a\", () => {\n\t\tassert.equal(price(1), 1)\n\t})\n})\n";
    let style = Style {
        quote: Some('"'),
        semicolons: Some(false),
        indent: Some("\t".into()),
        test_word: Some("test".into()),
        group_word: Some("suite".into()),
        imports_runner: Some(false),
        requires: Some(true),
        import_extension: Some("js".into()),
        assertions: Some(Assertions::NodeAssert),
        spells_functions: Some(false),
        uses_var: Some(false),
        imports_assertions: Some(true),
        assert_module: Some("node:assert".into()),
        is_strict: Some(false),
        matchers: [("equal".into(), 1)].into(),
        route: Some(Route::Direct),
        ..Style::default()
    };
    assert_eq!(mine(&[("tests/shop.test.js", text)])[0].style, style);
    let other = Style { quote: Some('\''), async_mark: Some("trio".into()), ..Style::default() };
    let most = Style::of_most([&style, &other, &style]);
    assert_eq!(most, Style { async_mark: Some("trio".into()), matchers: [("equal".into(), 2)].into(), ..style });
}

#[test]
fn set_up_keeps_a_patch_and_drops_what_speaks_to_the_runner() {
    check(
        "function useHooks() { afterEach(() => {}); }
        describe('', () => {
          let restore;
          useHooks();
          beforeEach(() => { restore = mockConsole(); });
          it('', () => { price(1); });
        });",
        &["const restore = mockConsole();\nprice(1);"],
    );
}
