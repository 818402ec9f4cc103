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
    assert_eq!(code.matches("Basket()").count(), 1, "{code}");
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
