//! What the team's tests teach shows in the generated ones.

use precedent_tests::Project;
use serde_json::Value;

use crate::generation::{generate, list, text};
use crate::stack::Stack;

on_each_stack!(a_new_shape_and_a_factory_change_the_output);

fn learned_patterns(project: &Project) -> Vec<Value> {
    list(&project.precedent(&["learn-patterns", "--json"]).assert_code(0).json()["patterns"]).to_vec()
}

/// The lesson is one test of a similar module. It builds its input with a factory, and reads the result through
/// the helper `outline`.
fn a_new_shape_and_a_factory_change_the_output(stack: Stack) {
    let source = stack.source("feature");
    let (factory, helper) = (stack.pick("makeArticle(", "make_article("), "outline(");

    let untaught = stack.fixture(&["learning"]);
    let known = learned_patterns(&untaught);
    let first = generate(&untaught, &[&source], 0);
    let code = first.code_for(&source);
    assert!(!code.contains(factory) && !code.contains(helper), "{code}");

    let taught = stack.fixture(&["learning", "lesson"]);
    let patterns = learned_patterns(&taught);
    let shape = patterns.iter().find(|pattern| text(&pattern["structure"]).contains(helper));
    let id = &shape.unwrap_or_else(|| panic!("no pattern has the new shape: {patterns:#?}"))["id"];
    assert!(known.iter().all(|pattern| pattern["id"] != *id));

    let second = generate(&taught, &[&source], 0);
    let code = second.code_for(&source);
    assert!(code.contains(factory) && code.contains(helper), "{code}");
    assert!(list(&second.report["patternsUsed"]).contains(id), "{id} is not used: {}", second.output);
    let mut cases = list(&second.test_for(&source)["cases"]).iter();
    assert!(cases.any(|case| case["origin"] == *id && case.to_string().contains(helper)), "{}", second.output);
    second.assert_catches(&taught, &source, &[("Featured: ", "New: ")]);
}
