//! What cases teach: subjects, patterns and samples.

use camino::Utf8Path;
use precedent_corpus::Language;
use precedent_corpus::case::print::Printer;
use precedent_corpus::case::{Expr, Hole, Step};
use precedent_corpus::mine::{GENERATED_MARK, Suite, doc_examples, patterns, starter, words};

use crate::{cases, mine, mine_js, mine_py, with_workspace};

fn structures(suite: &Suite) -> Vec<String> {
    let all = patterns([suite]);
    let structure = |id: &String| all.iter().find(|pattern| pattern.id == *id).unwrap().structure.clone();
    suite.examples.iter().map(|example| structure(&example.pattern)).collect()
}

/// The names and the types of the sample that prints as `text`.
#[track_caller]
fn sample(suite: &Suite, text: &str) -> (String, String) {
    let printer = Printer::plain(suite.language);
    let found = suite.samples.iter().find(|sample| {
        let steps = sample.recipe.steps.iter().map(|step| printer.step(step));
        steps.chain([printer.expr(&sample.recipe.value)]).collect::<Vec<_>>().join(" ") == text
    });
    let found = found.unwrap_or_else(|| panic!("no sample is {text}"));
    (found.names.join(" "), found.types.join(" "))
}

#[test]
fn tests_of_one_shape_share_a_pattern_whatever_their_names() {
    let suite = mine_js(
        "it('a', () => { const cart = new Cart(); cart.add('TEA'); expect(cart.total()).toBe(1); });
         it('b', () => { const sku = 'POT'; const c = new Cart(); c.add(sku); c.add('CUP'); expect(c.total()).toBe(2); });",
    );
    let [pattern] = &patterns([&suite])[..] else { panic!("{:#?}", structures(&suite)) };
    assert_eq!(
        pattern.structure,
        "const instance = new $Subject();\ninstance.$method(<text>);\nexpect(instance.$method2()).toBe(<observed>);"
    );
    assert_eq!(pattern.name, "construct, call a method, expect calling a method to be a value");
    assert_eq!((pattern.examples, pattern.id.len()), (2, 12));
    assert_eq!(pattern.pools, [[Expr::text("TEA").into(), Expr::text("POT").into()]]);
    assert!(pattern.description.is_class && pattern.description.words.iter().any(|(word, _)| word == "sku"));
    assert_eq!(suite.examples[0].subject.as_ref().unwrap().name, "Cart");
    assert_eq!(suite.tests_module.as_deref(), Some(Utf8Path::new("src/shop.ts")));
}

#[test]
fn a_skeleton_keeps_wrappers_and_relations() {
    let suite = mine_py(
        "def test_a():\n    assert sorted(price([2, 1])) == [1, 2]\n\
         def test_b():\n    assert price(price('a')) == price('a')\n\
         def test_c():\n    order = {'a': 1}\n    assert price(order).source is order\n",
    );
    let expected = [
        "assert sorted($subject(<list>)) == <observed>",
        "assert $subject($subject(<text>)) == $subject(<text>)",
        "value = <object>\nassert $subject(value).$field is value",
    ];
    assert_eq!(structures(&suite), expected);
}

#[test]
fn a_new_test_teaches_its_helper_and_its_factory() {
    let helpers = "import { Cart } from '../src/shop';\n\
                   export function makeCart(options = {}): Cart { return new Cart(); }\n\
                   export function outline(text: string): string { return text; }";
    let test = "import { price } from '../src/shop';\nimport { makeCart, outline } from './helpers';\n\
                it('', () => { const label = price(makeCart({ size: 2 })); expect(outline(label)).toBe('2'); });";
    let suites = mine(&[("tests/helpers.ts", helpers), ("tests/price.test.ts", test)]);
    let pattern = patterns(&suites).remove(0);
    assert_eq!(pattern.structure, "const result = $subject(<recipe>);\nexpect(outline(result)).toBe(<observed>);");
    assert_eq!(pattern.needs.iter().map(|need| &need.name).collect::<Vec<_>>(), ["outline"]);
    assert_eq!(sample(&suites[0], "makeCart()"), ("cart".into(), "Cart".into()));
    assert_eq!(sample(&suites[1], "makeCart({ size: 2 })"), ("amount".into(), "Cart".into()));
    assert_eq!(sample(&suites[1], "2").0, "size");
    assert_eq!(suites[1].read, ["src/shop.ts", "tests/helpers.ts"]);
}

#[test]
fn a_conftest_offers_its_fixtures() {
    let conftest = "import pytest\nfrom shop import Cart\n@pytest.fixture\ndef cart():\n    return Cart()\n\
                    @pytest.fixture\ndef make_basket():\n    def make(size=1):\n        return Cart(size)\n    return make\n";
    let test = "def test_it(cart):\n    assert cart.add('TEA') == 1\n";
    let suites = mine(&[("tests/conftest.py", conftest), ("tests/test_it.py", test)]);
    assert_eq!(suites[0].fixtures, ["cart", "make_basket"]);
    assert_eq!(sample(&suites[0], "cart"), ("cart".into(), "Cart".into()));
    assert_eq!(sample(&suites[0], "make_basket()"), ("basket".into(), "Cart".into()));
    assert_eq!(suites[1].examples[0].subject.as_ref().unwrap().name, "Cart");
    assert_eq!(sample(&suites[1], "\"TEA\"").0, "sku");
}

#[test]
fn an_object_after_its_set_up_is_a_sample() {
    let suite = mine_js("it('', () => { const full = new Cart(); full.add('TEA'); expect(full.total()).toBe(1); });");
    assert_eq!(sample(&suite, "const full = new Cart(); full.add('TEA'); full"), ("full".into(), "Cart".into()));
}

#[test]
fn documentation_gives_examples() {
    let python = "def half(n):\n    '''\n    >>> half(4)\n    2\n    >>> half(None)\n    Traceback (most recent call last):\n    '''\n";
    let script = "/**\n * @example\n * ```js\n * half(4) // => 2\n * ```\n * @param n\n */\nexport function half(n) {}";
    let found = with_workspace(&[("src/half.py", python), ("src/half.js", script)], |sources| {
        ["src/half.py", "src/half.js"].map(|path| cases(&doc_examples(sources, Utf8Path::new(path)).unwrap()))
    });
    assert_eq!(found[0], ["assert half(4) == 2", "with pytest.raises(Exception):\n    half(None)"]);
    assert_eq!(found[1], ["expect(half(4)).toEqual(2);"]);
}

#[test]
fn a_file_that_we_wrote_teaches_nothing() {
    let text = format!("# {GENERATED_MARK}\nfrom shop import price\ndef test_it():\n    assert price(1) == 1\n");
    let suite = mine(&[("tests/test_shop.py", &text)]).remove(0);
    assert!(suite.is_generated && suite.examples.is_empty() && suite.samples.is_empty());
    assert_eq!((suite.imports, suite.tests_module), (vec!["src/shop.py".into()], Some("src/shop.py".into())));
}

#[test]
fn the_starter_pack_is_all_shapes_that_need_nothing_of_its_own() {
    assert!(starter().iter().all(|suite| suite.skipped.is_empty() && suite.examples.len() == suite.tests as usize));
    let all = patterns(starter());
    assert_eq!(all, patterns(starter().iter().rev()));
    for pattern in &all {
        let mut exprs = pattern.skeleton.steps.iter().flat_map(Step::exprs);
        assert!(exprs.any(|expr| expr.any(&|part| *part == Expr::Hole(Hole::Subject))), "{}", pattern.structure);
        assert!(pattern.needs.iter().all(|need| need.name == "Mock"), "{}", pattern.structure);
    }
    for language in [Language::JavaScript, Language::Python] {
        assert!(all.iter().filter(|pattern| pattern.language == language).count() >= 25);
    }
}

#[test]
fn names_split_into_words() {
    assert_eq!(words("parseHTTPHeader2 of a base64_URL"), ["parse", "http", "header", "of", "base", "url"]);
}
