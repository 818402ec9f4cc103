//! pytest and unittest tests become cases that stand alone.

use std::collections::BTreeSet;

use crate::{cases, mine_py, reasons};

#[track_caller]
fn check(tests: &str, expected: &[&str]) {
    let suite = mine_py(tests);
    assert_eq!(reasons(&suite), [""; 0]);
    assert_eq!(cases(&suite), expected);
}

#[test]
fn the_files_fixtures_become_steps() {
    check(
        r#"
@pytest.fixture(params=["TEA", "POT"])
def sku(request):
    return request.param

@pytest.fixture
def cart(sku, tmp_path):
    made = Cart(tmp_path)
    made.add(sku)
    yield made
    made.close()

def test_total(cart):
    assert 1 == cart.total()
"#,
        &[
            "sku = \"TEA\"\nmade = Cart(tmp_path)\nmade.add(sku)\nassert made.total() == 1",
            "sku = \"POT\"\nmade = Cart(tmp_path)\nmade.add(sku)\nassert made.total() == 1",
        ],
    );
}

#[test]
fn rows_that_are_spread_share_a_skeleton() {
    let suite = mine_py(
        "@pytest.mark.parametrize('args', [[1, 'EUR'], [2, 'USD']])\ndef test_it(args):\n    assert price(*args)\n",
    );
    assert_eq!(cases(&suite), ["assert price(1, \"EUR\")", "assert price(2, \"USD\")"]);
    assert_eq!(suite.examples[0].pattern, suite.examples[1].pattern);
}

#[test]
fn a_test_class_gives_its_attributes_helpers_and_mixins() {
    check(
        r#"
class TotalsMixin:
    def test_total(self):
        self.fill("TEA")
        self.assertEqual(self.cart.total(), self.size)
        with self.assertRaisesRegex(ValueError, "empty"):
            self.cart.add("")

class TestCart(TotalsMixin, unittest.TestCase):
    size = 1

    def setUp(self):
        super().setUp()
        self.cart = Cart()
        self.unused = Cart()

    def fill(self, sku):
        self.cart.add(sku)
"#,
        &["cart = Cart()\ncart.add(\"TEA\")\nsize = 1\nassert cart.total() == size\n\
           with pytest.raises(ValueError, match=\"empty\"):\n    cart.add(\"\")"],
    );
}

#[test]
fn each_kind_of_table_gives_a_case_a_row() {
    let rows = ["assert price(1) == \"a\"", "assert price(2) == \"b\""];
    let body = "def test_it(n, s):\n    assert price(n) == s\n";
    check(&format!("@pytest.mark.parametrize('n, s', [(1, 'a'), pytest.param(2, 'b', id='x')])\n{body}"), &rows);
    check(&format!("ONE = [(1, 'a')]\n@pytest.mark.parametrize(('n', 's'), ONE + [(2, 'b')])\n{body}"), &rows);
    check("def test_it():\n    for n, s in {1: 'a', 2: 'b'}.items():\n        assert price(n) == s\n", &rows);
    check("def test_it():\n    assert price(1) == 'a'\n    assert price(2) == 'b'\n", &rows);
    let unknown = ["row = list(load())[0]\nassert price(row[0]) == row[1]"];
    check(&format!("@pytest.mark.parametrize('n, s', load())\n{body}"), &unknown);
}

#[test]
fn crossed_tables_give_forty_cases_that_use_every_row() {
    let suite = mine_py(
        "@pytest.mark.parametrize('a', range(10))\n@pytest.mark.parametrize('b', range(40))\n\
         def test_it(a, b):\n    assert price(a, b)\n",
    );
    let distinct = |hole: usize| {
        suite.examples.iter().map(|example| format!("{:?}", example.inputs[hole])).collect::<BTreeSet<_>>().len()
    };
    assert_eq!((suite.tests, suite.examples.len(), distinct(0), distinct(1)), (1, 40, 10, 40));
}

#[test]
fn a_name_that_is_bound_again_is_a_new_variable() {
    check(
        "def test_it():\n    x = price(1)\n    x = price(x)\n    a, *b = x\n    assert f'{a!r:>{x}}\\n{{' in b\n",
        &["x = price(1)\nx2 = price(x)\na = x2[0]\nb = list(x2[1:])\nassert \"{!r:>{}}\\n{{\".format(a, x2) in b"],
    );
}

#[test]
fn a_block_keeps_its_calls_and_loses_its_assertions() {
    check(
        r#"
def test_it(tmp_path):
    with open(tmp_path) as file:  # Why.
        text = (file.read()
                + "!")
        assert price(text) == 1
        assert text
    assert [c for c in text if c] == []
"#,
        &[
            "text = None\nwith open(tmp_path) as file:\n    text = (file.read()\n            + \"!\")\n    price(text)\n    pass\n\
           assert [c for c in text if c] == []",
        ],
    );
}

#[test]
fn a_helper_is_declared_with_what_it_needs() {
    check(
        "RATE = 2\ndef scaled(n: Money, by=RATE) -> Money:\n    result = n * by\n    return result\n\
         def test_it():\n    assert price(scaled(1)) == 2\n",
        &["RATE = 2\ndef scaled(n, by=RATE):\n    result = n * by\n    return result\nassert price(scaled(1)) == 2"],
    );
}

#[test]
fn a_patch_decorator_is_undone_after_the_test() {
    check(
        "@mock.patch('shop.rate')\ndef test_it(rate):\n    price(1)\n    rate.assert_called_once_with(1)\n",
        &[
            "patcher = mock.patch(\"shop.rate\")\nrate = patcher.start()\nrequest.addfinalizer(patcher.stop)\nprice(1)\n\
           rate.assert_called_with(1)",
        ],
    );
}

#[test]
fn every_test_is_mined_or_has_a_reason() {
    let suite = mine_py(
        "@pytest.mark.skip\ndef test_a():\n    price(1)\n@given(integers())\ndef test_b(n):\n    price(n)\n\
         class TestC(Base):\n    def test_c(self):\n        price(self.amount)\n\
         def test_d():\n    with pytest.raises(KeyError) as caught:\n        price(1)\n    assert caught.value.args\n",
    );
    let expected = ["the suite skips it", "Hypothesis makes its input"];
    assert_eq!((suite.tests, reasons(&suite)), (4, expected.into()));
    assert_eq!(cases(&suite), ["price(self.amount)", "with pytest.raises(KeyError):\n    price(1)"]);
}

#[test]
fn a_cell_that_is_tested_with_is_stays_a_variable() {
    check(
        "@pytest.mark.parametrize('n', ['a'])\ndef test_it(n):\n    assert price(0 if n is None else n)\n",
        &["n = \"a\"\nassert price(0 if n is None else n)"],
    );
}
