//! Reads `assert`, `pytest.raises`, and the assertions of unittest and its mocks.

use tree_sitter::Node;

use super::{Lowering, field};
use crate::case::{Arg, Check, Expr, Step};
use crate::mine::Assertions;
use crate::syntax::children;

/// Context managers whose body runs the same without them.
const TRANSPARENT: &[&str] = &["subTest", "warns", "deprecated_call", "assertWarns", "assertWarnsRegex", "assertLogs"];

impl Lowering<'_> {
    pub(super) fn asserted(&mut self, statement: Node) -> Vec<Step> {
        self.habits.assertions.vote(Assertions::Statement);
        let mut steps = Vec::new();
        if let Some(condition) = children(statement).first() {
            self.condition(*condition, &mut steps);
        }
        steps
    }

    fn condition(&mut self, node: Node, steps: &mut Vec<Step>) {
        let operator = |name: &str| field(node, name).map_or("", |operator| operator.kind());
        match (node.kind(), &children(node)[..]) {
            ("false", _) => {}
            ("parenthesized_expression", &[inner]) if inner.kind() != "named_expression" => {
                self.condition(inner, steps)
            }
            ("boolean_operator", &[left, right]) if operator("operator") == "and" => {
                self.condition(left, steps);
                self.condition(right, steps);
            }
            ("not_operator", &[inner]) => {
                steps.push(Step::Expect { actual: self.expr(inner), check: Check::Truthy(false) })
            }
            ("comparison_operator", &[left, right]) => {
                steps.push(comparison(self.expr(left), operator("operators"), self.expr(right)))
            }
            _ => steps.push(truth(self.expr(node))),
        }
    }

    /// The steps of a call that asserts.
    pub(super) fn assertion_call(&mut self, call: &Expr) -> Option<Vec<Step>> {
        let Expr::Call(callee, args) = call else { return None };
        let name = callee.last_name()?;
        let values: Vec<_> = args.iter().filter(|arg| arg.keyword.is_none()).map(|arg| arg.value.clone()).collect();
        if let Some(at) = error_arguments(name).filter(|at| values.len() > *at) {
            let actual = Expr::Call(Box::new(values[at].clone()), args[at + 1..].to_vec());
            return Some(vec![Step::Expect { actual, check: throws(&args[..at]) }]);
        }
        if let Expr::Member(mock, _) = &**callee {
            let check = match name {
                "assert_called_with" | "assert_called_once_with" => Check::CalledWith(args.clone()),
                "assert_called_once" => Check::CalledTimes(Expr::Int(1)),
                "assert_not_called" => Check::CalledTimes(Expr::Int(0)),
                "assert_called" | "assert_any_call" | "assert_has_calls" => {
                    Check::Other { matcher: name.into(), args: values }
                }
                _ if name.starts_with("assert_awaited") => Check::Other { matcher: name.into(), args: values },
                _ => return None,
            };
            return Some(vec![Step::Expect { actual: (**mock).clone(), check }]);
        }
        if name == "self.fail" {
            return Some(Vec::new());
        }
        let word = name.strip_prefix("self.assert").filter(|word| word.starts_with(char::is_uppercase))?;
        let (actual, rest) = values.split_first()?;
        let (actual, second) = (actual.clone(), rest.first().cloned());
        self.habits.assertions.vote(Assertions::Unittest);
        let operator = match word {
            "Equal" | "Equals" | "ListEqual" | "DictEqual" | "TupleEqual" | "SetEqual" | "SequenceEqual"
            | "MultiLineEqual" => "==",
            "NotEqual" => "!=",
            "Is" | "IsNone" => "is",
            "IsNot" | "IsNotNone" => "is not",
            "In" => "in",
            "NotIn" => "not in",
            "Less" => "<",
            "LessEqual" => "<=",
            "Greater" => ">",
            "GreaterEqual" => ">=",
            _ => "",
        };
        Some(vec![match (word, second) {
            ("True", _) => truth(actual),
            ("False", _) => Step::Expect { actual, check: Check::Truthy(false) },
            ("IsNone" | "IsNotNone", _) => comparison(actual, operator, Expr::Null),
            ("IsInstance", Some(class)) => Step::Expect { actual, check: Check::InstanceOf(class) },
            ("AlmostEqual", Some(expected)) => Step::Expect { actual, check: Check::CloseTo(expected) },
            (_, Some(expected)) if !operator.is_empty() => comparison(actual, operator, expected),
            _ => Step::Expect { actual, check: Check::Other { matcher: format!("assert{word}"), args: rest.to_vec() } },
        }])
    }

    /// The arguments of the `raises` that a `with` statement opens.
    pub(super) fn expected_error<'t>(&self, with: Node<'t>) -> Option<Node<'t>> {
        let raises = |(manager, _): &(Node, _)| self.manager_name(*manager).and_then(error_arguments).is_some();
        field(managers(with).into_iter().find(raises)?.0, "arguments")
    }

    pub(super) fn is_transparent(&self, with: Node) -> bool {
        managers(with)
            .into_iter()
            .all(|(manager, _)| self.manager_name(manager).is_some_and(|name| TRANSPARENT.contains(&name)))
    }

    fn manager_name(&self, manager: Node) -> Option<&str> {
        self.text(field(manager, "function")?).rsplit('.').next()
    }
}

/// The context managers of a `with` statement, each with what follows its `as`.
pub(super) fn managers(with: Node<'_>) -> Vec<(Node<'_>, Option<Node<'_>>)> {
    let items = children(with).into_iter().filter(|part| part.kind() == "with_clause").flat_map(children);
    let values = items.filter_map(|item| field(item, "value"));
    values
        .map(|value| {
            field(value, "alias").and_then(|alias| Some((value.named_child(0)?, Some(alias)))).unwrap_or((value, None))
        })
        .collect()
}

/// How many arguments of a function of this name describe the error that it expects.
fn error_arguments(name: &str) -> Option<usize> {
    match name.trim_start_matches("self.") {
        "raises" | "assertRaises" => Some(1),
        "assertRaisesRegex" | "assertRaisesRegexp" | "assertRaisesMessage" => Some(2),
        _ => None,
    }
}

pub(super) fn throws(args: &[Arg]) -> Check {
    let message = args.iter().skip(1).find(|arg| matches!(arg.keyword.as_deref(), None | Some("match")));
    Check::Throws { class: args.first().map(|arg| arg.value.clone()), message: message.map(|arg| arg.value.clone()) }
}

/// The arguments of a call of the function `name`.
fn arguments_of<'e>(expr: &'e Expr, name: &str) -> Option<&'e [Arg]> {
    match expr {
        Expr::Call(callee, args) if callee.last_name() == Some(name) => Some(args),
        _ => None,
    }
}

fn truth(actual: Expr) -> Step {
    match arguments_of(&actual, "isinstance") {
        Some([value, class]) => {
            Step::Expect { actual: value.value.clone(), check: Check::InstanceOf(class.value.clone()) }
        }
        _ => Step::Expect { actual, check: Check::Truthy(true) },
    }
}

fn comparison(left: Expr, operator: &str, right: Expr) -> Step {
    let (actual, check) = match (operator, arguments_of(&left, "len"), arguments_of(&right, "approx")) {
        ("==", Some([sized]), _) => (sized.value.clone(), Check::Length(right)),
        ("==", _, Some([near, ..])) => (left, Check::CloseTo(near.value.clone())),
        ("==", ..) => match left {
            Expr::Member(mock, name) if name == "call_count" => (*mock, Check::CalledTimes(right)),
            _ => (left, Check::Equal(right)),
        },
        ("is", ..) => (left, Check::Same(right)),
        ("in", ..) => (right, Check::Contains(left)),
        ("not in", ..) => (right, Check::Other { matcher: operator.into(), args: vec![left] }),
        _ => (left, Check::Other { matcher: operator.into(), args: vec![right] }),
    };
    Step::Expect { actual, check }
}
