use fastrand::Rng;
use itertools::Itertools;
use precedent_corpus::syntax::Syntax;

use super::Reading;

/// Each statement holds one assertion, and each wrapper has a `§` for a statement.
struct Forms {
    path: &'static str,
    test: &'static str,
    wrappers: &'static [&'static str],
    statements: &'static [&'static str],
}

const JAVASCRIPT: Forms = Forms {
    path: "cart.test.ts",
    test: "it('é', async () => {\n  §\n})\n",
    wrappers: &[
        "§",
        "if (a) {\n  §\n}",
        "for (const a of b) { § }",
        "try { § } finally { c() }",
        "go(async () => {\n  §\n})",
    ],
    statements: &[
        "expect(total(1)).toBe(2);",
        "await expect(\n  pay(),\n).rejects.toThrow('`${x}`');",
        "assert.equal(total(1), 2); // expect(x)\n",
        "return expect(a).resolves.toEqual([1]);",
        "if (a) expect(b).not.toBeNull();",
    ],
};

const PYTHON: Forms = Forms {
    path: "test_cart.py",
    test: "def test_é():\n    §\n",
    wrappers: &["§", "if a:\n    §", "for a in b:\n    §", "with lock:\n    §", "try:\n    §\nfinally:\n    c()"],
    statements: &[
        "assert total(1) == 2",
        "assert (\n    a\n), 'b'  # assert c",
        "a = 1; assert a",
        "if a: assert b",
        "self.assertEqual(a, b)",
        "with pytest.raises(ValueError):\n    pay()",
    ],
};

fn within(wrapper: &str, statement: &str) -> String {
    let (before, _) = wrapper.split_once('§').unwrap();
    let line = before.rsplit('\n').next().unwrap();
    wrapper.replace('§', &statement.replace('\n', &format!("\n{}", &line[..line.len() - line.trim_start().len()])))
}

#[test]
fn marking_finds_each_assertion_and_keeps_the_file_sound_and_its_lines() {
    for (forms, seed) in [JAVASCRIPT, PYTHON].iter().cartesian_product(0..150) {
        let mut rng = Rng::with_seed(seed);
        let count = rng.usize(1..4);
        let statement = |_| {
            let inner = rng.choice(forms.statements).unwrap().to_string();
            (0..rng.usize(..3)).fold(inner, |inner, _| within(rng.choice(forms.wrappers).unwrap(), &inner))
        };
        let text = within(forms.test, &(0..count).map(statement).join("\n"));
        let syntax = Syntax::parse(forms.path.into(), text.clone()).unwrap();
        let reading = Reading::of(&syntax, &[]);
        assert_eq!(reading.assertions.len(), count, "{text}");

        let marked = reading.marked();
        assert!(Syntax::parse(forms.path.into(), marked.clone()).unwrap().check().is_ok(), "{marked}");
        assert_eq!(marked.lines().count(), text.lines().count(), "{marked}");
        assert!(reading.assertions.iter().all(|it| marked.contains(&it.mark.to_string())), "{marked}");
    }
}
