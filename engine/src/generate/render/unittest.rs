//! Turns a Python file's classes into `unittest.TestCase`s, for teams that write those.

use itertools::Itertools;
use precedent_corpus::mine::Assertions;
use precedent_corpus::syntax::{Syntax, children, field, has_token, walk};
use tree_sitter::Node;

use crate::generate::draft::link::Needs;
use crate::generate::edit::{Edit, apply};
use crate::generate::names::{named, whole};
use crate::generate::scene::Scene;

/// `code` has no imports yet. A class that takes fixtures, has a table or awaits stays pytest's, as it must.
pub fn as_test_cases(scene: &Scene, code: String, needs: &mut Needs) -> String {
    let base = scene.style.test_case.as_deref().unwrap_or_default();
    let parsed = (!base.is_empty()).then(|| Syntax::parse(&scene.test_file, code.clone()));
    let Some(Ok(syntax)) = parsed else { return code };
    let mut edits = Vec::new();
    for class in children(syntax.root()).into_iter().filter(|class| is_plain(&syntax, *class)) {
        edits.extend(field(class, "name").map(|name| Edit::insert(name.end_byte(), format!("({base})"))));
        needs.add(scene, &if base.contains('.') { whole("unittest") } else { named("unittest", base) }, true);
        walk(class, |node| {
            edits.extend(phrased(&syntax, node).filter(|_| scene.style.assertions == Some(Assertions::Unittest)));
            true
        });
    }
    let code = apply(&code, edits);
    if !code.contains("pytest.") {
        needs.imports.shift_remove("pytest");
    }
    code
}

fn is_plain(syntax: &Syntax, class: Node) -> bool {
    let is_test = |member: &Node| {
        let name = field(*member, "name").map_or("", |name| syntax.text_of(name));
        let takes_only_self = field(*member, "parameters").is_some_and(|list| list.named_child_count() == 1);
        name.starts_with("test") && takes_only_self && !has_token(*member, "async")
    };
    let members = field(class, "body").filter(|_| class.kind() == "class_definition").map(children);
    members.is_some_and(|members| members.iter().all(is_test))
}

fn phrased(syntax: &Syntax, node: Node) -> Option<Edit> {
    let text = |node: Node| syntax.text_of(node);
    let args_of = |call: Node<'_>, callee: &str| {
        let list =
            field(call, "arguments").filter(|_| field(call, "function").is_some_and(|own| text(own) == callee))?;
        Some(
            children(list)
                .into_iter()
                .map(|arg| text(field(arg, "value").filter(|_| arg.kind() == "keyword_argument").unwrap_or(arg)))
                .collect_vec(),
        )
    };
    let (method, args) = match args_of(node, "pytest.raises") {
        Some(args) => (if args.len() > 1 { "RaisesRegex" } else { "Raises" }, args),
        None => {
            let claim = node.named_child(0).filter(|_| node.kind() == "assert_statement")?;
            let sides = if claim.kind() == "comparison_operator" { children(claim) } else { Vec::new() };
            let operator = field(claim, "operators").map_or("", text);
            match (&sides[..], operator) {
                (&[left, right], "is") if right.kind() == "none" => ("IsNone", vec![text(left)]),
                (&[left, right], "is") => ("Is", vec![text(left), text(right)]),
                (&[left, right], "==") => ("Equal", vec![text(left), text(right)]),
                (&[left, right], "in") => ("In", vec![text(left), text(right)]),
                _ => args_of(claim, "isinstance").map_or(("True", vec![text(claim)]), |args| ("IsInstance", args)),
            }
        }
    };
    Some(Edit::replace(node.byte_range(), format!("self.assert{method}({})", args.join(", "))))
}

pub fn writes_test_cases(scene: &Scene) -> bool {
    scene.style.test_case.as_ref().is_some_and(|base| !base.is_empty())
}
