//! Damaged and extreme files are mined as far as they go.

use fastrand::Rng;

use crate::{mine_js, mine_py, reasons, try_mine};

const DEBRIS: &[&str] =
    &["(", ")", "{", "}", "[", "`${", "'", "f\"{", "é", "\n", "...", "<a>", "=>", ":", "\\", "@", ""];

#[test]
fn each_test_in_a_damaged_file_is_mined_or_skipped() {
    let originals = [("tsx", include_str!("../../starter/shapes.js")), ("py", include_str!("../../starter/shapes.py"))];
    let damaged = (0..60).map(|seed| {
        let mut rng = Rng::with_seed(seed);
        let (extension, text) = originals[seed as usize % 2];
        let mut letters: Vec<char> = text.chars().collect();
        for _ in 0..rng.usize(1..12) {
            let at = rng.usize(..letters.len() - 4);
            letters.splice(at..at + rng.usize(..4), DEBRIS[rng.usize(..DEBRIS.len())].chars());
        }
        (format!("tests/test_{seed}.{extension}"), letters.into_iter().collect::<String>())
    });
    let damaged: Vec<_> = damaged.collect();
    let files: Vec<_> = damaged.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
    let suites: Vec<_> = try_mine(&files).into_iter().flatten().collect();
    assert!(suites.len() > files.len() / 2);
    for suite in suites {
        let mut lines: Vec<_> = suite.examples.iter().map(|example| example.line).collect();
        lines.dedup();
        assert_eq!(lines.len() + suite.skipped.len(), suite.tests as usize, "{}", suite.path);
    }
}

#[test]
fn the_deepest_syntax_is_mined_or_refused() {
    let calls = format!("{}1{}", "price(".repeat(190), ")".repeat(190));
    let lists = format!("{}1{}", "[".repeat(380), "]".repeat(380));
    let sum = vec!["price(1)"; 380].join(" + ");
    let too_deep = ["it has an expression nested more than 100 levels deep"];
    for (value, expected) in [(calls, &too_deep[..]), (lists, &too_deep), (sum, &[])] {
        assert_eq!(reasons(&mine_js(&format!("it('', () => {{ expect(price({value})).toBe(1); }});"))), expected);
        assert_eq!(reasons(&mine_py(&format!("def test_it():\n    assert price({value}) == 1\n"))), expected);
    }
}

#[test]
fn a_long_chain_of_declarations_is_refused() {
    let chain: String = (1..100).map(|link| format!("v{link} = price(v{})\n", link - 1)).collect();
    let suite = mine_py(&format!("v0 = 1\n{chain}def test_it():\n    assert v99\n"));
    assert_eq!(reasons(&suite), ["it uses `v75`, which leans on too long a chain of declarations"]);
}
