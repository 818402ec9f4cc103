//! Spells expressions and steps in JavaScript.

use crate::case::layout::{Doc, Shape, docs};
use crate::case::print::{Printer, is_word};
use crate::case::{Arg, Check, Expr, Hole, SeqKind, Step, ValueKind};

pub(crate) fn expr(printer: &Printer, expr: &Expr) -> Doc {
    match expr {
        Expr::Null => "null".into(),
        Expr::Undefined => "undefined".into(),
        Expr::Bool(value) => value.to_string().into(),
        Expr::Int(value) => value.to_string().into(),
        Expr::Float(value) => float(value.0).into(),
        Expr::BigInt(digits) => format!("{digits}n").into(),
        Expr::Text(text) => printer.quoted(text.chars().map(u32::from), escape).into(),
        Expr::IllFormedText(points) => printer.quoted(points.iter().copied(), escape).into(),
        Expr::Bytes(bytes) => {
            docs![
                "new Uint8Array(",
                Doc::list("[", bytes.iter().map(|byte| byte.to_string().into()), "]", Shape::Filled),
                ")"
            ]
        }
        Expr::Seq(SeqKind::Set, items) if items.is_empty() => "new Set()".into(),
        Expr::Seq(SeqKind::Set, items) => docs!["new Set(", array(printer, items), ")"],
        Expr::Seq(_, items) => array(printer, items),
        Expr::Map(entries) => {
            Doc::list("{", entries.iter().map(|(key, value)| entry(printer, key, value)), "}", Shape::Padded)
        }
        Expr::Var(name) => name.into(),
        Expr::Symbol(symbol) => (&symbol.name).into(),
        Expr::Member(object, name) if is_name(name) => docs![printer.receiver(object), ".", name],
        Expr::Member(object, name) => docs![printer.receiver(object), "[", printer.doc(&Expr::text(name)), "]"],
        Expr::Index(object, key) => docs![printer.receiver(object), "[", printer.doc(key), "]"],
        Expr::Call(callee, args) => docs![printer.receiver(callee), arguments(printer, args)],
        Expr::New(class, args) => docs!["new ", constructor(printer, class), arguments(printer, args)],
        Expr::Await(inner) => docs!["await ", printer.operand(inner)],
        Expr::Spread(inner) => docs!["...", printer.doc(inner)],
        Expr::Lambda { params, body, is_async: false } if printer.is_es5 => {
            let body = docs!["\nreturn ", printer.doc(body), if printer.semicolons { ";" } else { "" }];
            docs!["function(", params.join(", "), ") {", Doc::Indented(printer.indent.clone(), Box::new(body)), "\n}"]
        }
        Expr::Lambda { params, body, is_async } => {
            let body = printer.doc(body);
            let body = if body.opening().starts_with('{') { body.bracketed() } else { body };
            docs![if *is_async { "async (" } else { "(" }, params.join(", "), ") => ", body]
        }
        Expr::Code { pieces, .. } => printer.code(pieces),
        Expr::Hole(hole) => printer.hole(hole),
    }
}

pub(crate) fn step(printer: &Printer, step: &Step) -> Doc {
    let doc = match step {
        Step::Bind { name, value, .. } if printer.is_es5 => docs!["var ", name, " = ", printer.doc(value)],
        Step::Bind { name, value: Expr::Undefined, reassigned: true } => {
            docs!["let ", name, if printer.types { ": any" } else { "" }]
        }
        Step::Bind { name, value, reassigned } => {
            docs![if *reassigned { "let " } else { "const " }, name, " = ", printer.doc(value)]
        }
        Step::Assign { target, value } => docs![printer.doc(target), " = ", printer.doc(value)],
        Step::Do(value) => {
            let doc = printer.doc(value);
            let words = ["{", "function ", "function(", "function*", "async function", "class "];
            if words.iter().any(|word| doc.opening().starts_with(word)) { doc.bracketed() } else { doc }
        }
        Step::Statement(code) => return guarded(printer, printer.doc(code)),
        Step::Expect { actual, check } => printer.doc(&expectation(actual, check)),
    };
    if printer.semicolons { docs![doc, ";"] } else { guarded(printer, doc) }
}

/// Without semicolons, a line that opens with a bracket or a sign would continue the one before it.
fn guarded(printer: &Printer, doc: Doc) -> Doc {
    if !printer.semicolons && doc.opening().starts_with(['(', '[', '`', '+', '-', '/']) { docs![";", doc] } else { doc }
}

fn expectation(actual: &Expr, check: &Check) -> Expr {
    let expect = |actual: Expr| Expr::global("expect").call([actual]);
    let matcher = match check {
        Check::Same(_) => "toBe",
        Check::Equal(_) => "toEqual",
        Check::StrictEqual(_) => "toStrictEqual",
        Check::Matches(_) => "toMatchObject",
        Check::CloseTo(_) => "toBeCloseTo",
        Check::Length(_) => "toHaveLength",
        Check::Contains(_) => "toContain",
        Check::InstanceOf(_) => "toBeInstanceOf",
        Check::Truthy(true) => "toBeTruthy",
        Check::Truthy(false) => "toBeFalsy",
        Check::CalledTimes(_) => "toHaveBeenCalledTimes",
        Check::CalledWith(_) => "toHaveBeenCalledWith",
        Check::Other { matcher, .. } => matcher,
        Check::Throws { class, message } => {
            let expected = message.as_ref().or(class.as_ref()).cloned();
            return match actual {
                Expr::Await(promise) => {
                    expect((**promise).clone()).member("rejects").member("toThrow").call(expected).awaited()
                }
                _ => expect(Expr::Lambda { params: Vec::new(), body: Box::new(actual.clone()), is_async: false })
                    .member("toThrow")
                    .call(expected),
            };
        }
    };
    matcher.split('.').fold(expect(actual.clone()), Expr::member).call(check.exprs().into_iter().cloned())
}

fn array(printer: &Printer, items: &[Expr]) -> Doc {
    let shape = if items.iter().all(|item| item.kind() == ValueKind::Number) { Shape::Filled } else { Shape::Plain };
    Doc::list("[", items.iter().map(|item| printer.doc(item)), "]", shape)
}

fn entry(printer: &Printer, key: &Expr, value: &Expr) -> Doc {
    let key = match key {
        Expr::Spread(_) => return printer.doc(key),
        // Written plainly, this key would set the prototype.
        Expr::Text(name) if name == "__proto__" => docs!["[", printer.doc(key), "]"],
        Expr::Text(name) if is_name(name) => match printer.visible(value) {
            _ if printer.is_es5 => name.into(),
            Expr::Var(variable) if variable == name => return name.into(),
            Expr::Symbol(symbol) if symbol.name == *name => return name.into(),
            _ => name.into(),
        },
        Expr::Text(_) | Expr::IllFormedText(_) | Expr::Int(0..) => printer.doc(key),
        _ => docs!["[", printer.doc(key), "]"],
    };
    docs![key, ": ", printer.doc(value)]
}

fn arguments(printer: &Printer, args: &[Arg]) -> Doc {
    let hug = args.last().is_some_and(|last| {
        let value = last.value.untyped();
        matches!(value, Expr::Seq(..) | Expr::Map(_)) || value.is_function() || value.opening_text().starts_with('{')
    });
    Doc::list("(", args.iter().map(|arg| printer.doc(&arg.value)), ")", Shape::Arguments { hug })
}

/// In `new a().b()`, the first brackets belong to `new`.
fn constructor(printer: &Printer, class: &Expr) -> Doc {
    let mut root = class.untyped();
    while let Expr::Member(object, _) | Expr::Index(object, _) = root {
        root = object.untyped();
    }
    match root {
        Expr::Hole(Hole::Subject) if root == class => "$Subject".into(),
        Expr::Call(..) => printer.doc(class).bracketed(),
        _ => printer.receiver(class),
    }
}

fn is_name(name: &str) -> bool {
    is_word(name) || (name.contains('$') && is_word(&name.replace('$', "_")))
}

fn float(value: f64) -> String {
    match value {
        f64::INFINITY => "Infinity".into(),
        f64::NEG_INFINITY => "-Infinity".into(),
        _ => format!("{value:?}").trim_end_matches(".0").into(),
    }
}

fn escape(point: u32) -> String {
    if point <= 0xffff { format!("\\u{point:04x}") } else { format!("\\u{{{point:x}}}") }
}
