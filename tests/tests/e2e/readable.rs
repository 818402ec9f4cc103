//! The written tests say what they show, share their set-up, and hold nothing that they do not need.

use crate::generation::generate;
use crate::stack::Stack;

on_each_stack!(titles_state_the_behaviour_and_set_up_is_written_once);

fn titles_state_the_behaviour_and_set_up_is_written_once(stack: Stack) {
    let (project, source) = (stack.fixture(&["readable"]), stack.source("basket"));
    let generation = generate(&project, &[&source], 0);
    let code = generation.code_for(&source);
    let marks = stack.pick(
        ["'should throw \"an item needs a name\"'", "'should return false for a known name'", "beforeEach("],
        [
            "_add_raises_item_needs_name(basket)",
            "_add_returns_false_for_known_name(basket)",
            "@pytest.fixture\ndef basket():",
        ],
    );
    marks.iter().for_each(|mark| assert!(code.contains(mark), "no {mark:?} in:\n{code}"));
    // Python's constructor has a test of its own.
    assert_eq!(code.matches("Basket()").count(), stack.pick(1, 2), "{code}");
    assert!(!code.contains(" (2)") && !code.contains("_2("), "{code}");

    let faults = stack.pick(&[("paid >", "paid >="), ("delay - ", "delay + ")][..], &[("return False", "return True")]);
    generation.assert_catches(&project, &source, faults);
    project.precedent(&["check", "--no-mutants", generation.file_for(&source)]).assert_code(0);
}

/// No search finds what the file must hold, but one of the team's data files has it.
#[test]
fn the_teams_other_data_files_are_tried() {
    let (project, source) = (Stack::Pytest.fixture(&["readable"]), "src/app/menus.py");
    let generation = generate(&project, &[source], 0);
    let code = generation.code_for(source);
    assert!(code.contains(r#"first_dish("tests/data/quoted/menu.txt") == "Risotto""#), "{code}");
}

#[test]
fn a_module_is_tested_in_its_own_words_with_both_verdicts_and_a_mock_that_answers() {
    let (project, source) = (Stack::Pytest.fixture(&["readable"]), "src/app/billing.py");
    let generation = generate(&project, &[source], 0);
    let code = generation.code_for(source);
    let marks = [r#"year_of("INV/2031/q-0042") == 2031"#, "is_large_amount(100) is True", ") is False"];
    marks.iter().for_each(|mark| assert!(code.contains(mark), "no {mark:?} in:\n{code}"));
    let faults = [("self._gateway.capture(cents)", "pass"), ("not self._gateway.authorize(cents)", "False")];
    generation.assert_catches(&project, source, &faults);
}

#[test]
fn a_components_tests_share_their_props_and_each_looks_at_one_thing() {
    let (project, source) = (Stack::Vitest.fixture(&["components"]), "src/Seat.tsx");
    let generation = generate(&project, &[source], 0);
    let code = generation.code_for(source);
    assert!(code.contains("const defaultProps = {") && code.matches("row:").count() == 1, "{code}");
    let reads = |test: &str| ["textContent", "className", "toHaveBeenCalled"].map(|read| test.contains(read));
    assert!(code.split("it(").all(|test| reads(test).iter().filter(|is_read| **is_read).count() <= 1), "{code}");
}
