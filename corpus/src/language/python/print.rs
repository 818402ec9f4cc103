//! Spells expressions and steps in Python.

use crate::case::layout::{Doc, Shape, docs};
use crate::case::print::{Printer, is_word};
use crate::case::{Arg, Check, Expr, SeqKind, Step};

const KEYWORDS: &[&str] = &[
    "False", "None", "True", "and", "as", "assert", "async", "await", "break", "class", "continue", "def", "del",
    "elif", "else", "except", "finally", "for", "from", "global", "if", "import", "in", "is", "lambda", "nonlocal",
    "not", "or", "pass", "raise", "return", "try", "while", "with", "yield",
];

pub(crate) fn expr(printer: &Printer, expr: &Expr) -> Doc {
    let each = |items: &[Expr]| items.iter().map(|item| printer.doc(item)).collect::<Vec<_>>();
    match expr {
        Expr::Null | Expr::Undefined => "None".into(),
        Expr::Bool(value) => if *value { "True" } else { "False" }.into(),
        Expr::Int(value) => value.to_string().into(),
        Expr::Float(value) if value.0.is_finite() => format!("{:?}", value.0).into(),
        Expr::Float(value) => format!("float({quote}{}{quote})", value.0, quote = printer.quote).to_lowercase().into(),
        Expr::BigInt(digits) => digits.into(),
        Expr::Text(text) => string(printer, text).into(),
        Expr::IllFormedText(points) => printer.quoted(points.iter().copied(), escape).into(),
        Expr::Bytes(bytes) => {
            // Moved among the surrogates, a byte past ASCII is always escaped.
            let points = bytes.iter().map(|&byte| u32::from(byte) + if byte.is_ascii() { 0 } else { 0xdc00 });
            docs!["b", printer.quoted(points, |point| format!("\\x{:02x}", point & 0xff))]
        }
        Expr::Seq(SeqKind::List, items) => Doc::list("[", each(items), "]", Shape::Plain),
        Expr::Seq(SeqKind::Tuple, items) => Doc::list("(", each(items), ")", Shape::Tuple),
        Expr::Seq(SeqKind::Set, items) if items.is_empty() => "set()".into(),
        Expr::Seq(SeqKind::Set, items) => Doc::list("{", each(items), "}", Shape::Plain),
        Expr::Map(entries) => {
            let entries = entries.iter().map(|(key, value)| docs![printer.operand(key), ": ", printer.doc(value)]);
            Doc::list("{", entries, "}", Shape::Plain)
        }
        Expr::Var(name) => name.into(),
        Expr::Symbol(symbol) => (&symbol.name).into(),
        Expr::Member(object, name) if is_name(name) => docs![printer.receiver(object), ".", name],
        Expr::Member(object, name) => docs!["getattr(", printer.doc(object), ", ", string(printer, name), ")"],
        Expr::Index(object, key) => docs![printer.receiver(object), "[", printer.doc(key), "]"],
        Expr::Call(callee, args) | Expr::New(callee, args) => match f_string(printer, callee, args) {
            Some(text) => text.into(),
            None => docs![printer.receiver(callee), arguments(printer, args)],
        },
        Expr::Await(inner) => docs!["await ", printer.receiver(inner)],
        Expr::Spread(inner) => docs!["*", printer.operand(inner)],
        Expr::Lambda { params, body, .. } if params.is_empty() => docs!["lambda: ", printer.doc(body)],
        Expr::Lambda { params, body, .. } => docs!["lambda ", params.join(", "), ": ", printer.doc(body)],
        Expr::Code { pieces, .. } => printer.code(pieces),
        Expr::Hole(hole) => printer.hole(hole),
    }
}

pub(crate) fn step(printer: &Printer, step: &Step) -> Doc {
    match step {
        Step::Bind { value, .. } if is_definition(value) => printer.doc(value),
        // PEP 8 names a function with `def`, and a lambda cannot be `async`.
        Step::Bind { name, value: Expr::Lambda { params, body, is_async }, .. } => {
            let head = format!("{}def {name}({}):", if *is_async { "async " } else { "" }, params.join(", "));
            block(printer, head.into(), docs!["return ", printer.doc(body)])
        }
        Step::Bind { name, value, .. } => docs![name, " = ", printer.doc(value)],
        Step::Assign { target: Expr::Member(object, name), value } if !is_name(name) => {
            printer.doc(&Expr::global("setattr").call([(**object).clone(), Expr::text(name), value.clone()]))
        }
        Step::Assign { target, value } => docs![printer.doc(target), " = ", printer.doc(value)],
        Step::Do(value) | Step::Statement(value) => printer.doc(value),
        Step::Expect { actual, check } => assertion(printer, actual, check),
    }
}

/// Whether `value` is a whole `def` or `class` statement, which can only be the value of a `Step::Bind`.
pub(crate) fn is_definition(value: &Expr) -> bool {
    ["def ", "async def ", "class ", "@"].iter().any(|word| value.opening_text().starts_with(word))
}

fn block(printer: &Printer, head: Doc, body: Doc) -> Doc {
    docs![head, Doc::Indented(printer.indent.clone(), Box::new(docs!["\n", body]))]
}

fn assertion(printer: &Printer, actual: &Expr, check: &Check) -> Doc {
    let compare = |left: &Expr, operator: &str, right: &Expr| {
        docs!["assert ", printer.operand(left), format!(" {operator} "), printer.operand(right)]
    };
    let pytest = |name: &str| Expr::global("pytest").member(name);
    match check {
        Check::Same(expected) => compare(actual, "is", expected),
        Check::Equal(expected) | Check::StrictEqual(expected) | Check::Matches(expected) => {
            compare(actual, "==", expected)
        }
        Check::CloseTo(expected) => compare(actual, "==", &pytest("approx").call([expected.clone()])),
        Check::Length(expected) => compare(&Expr::global("len").call([actual.clone()]), "==", expected),
        Check::Contains(expected) => compare(expected, "in", actual),
        Check::InstanceOf(class) => docs!["assert isinstance(", printer.doc(actual), ", ", printer.doc(class), ")"],
        Check::Truthy(true) => docs!["assert ", printer.doc(actual)],
        Check::Truthy(false) => docs!["assert not ", printer.operand(actual)],
        Check::CalledTimes(count) => compare(&actual.clone().member("call_count"), "==", count),
        Check::CalledWith(args) => docs![printer.receiver(actual), ".assert_called_with", arguments(printer, args)],
        Check::Throws { class, message } => {
            let mut args = vec![Arg::from(class.clone().unwrap_or_else(|| Expr::global("Exception")))];
            args.extend(message.clone().map(|value| Arg { keyword: Some("match".into()), value }));
            block(printer, docs!["with pytest.raises", arguments(printer, &args), ":"], printer.doc(actual))
        }
        Check::Other { matcher, args } => match args.as_slice() {
            [item] if matcher == "not in" => compare(item, matcher, actual),
            [expected] if !is_name(matcher) => compare(actual, matcher, expected),
            _ if matcher.starts_with("assert_") => {
                printer.doc(&actual.clone().member(matcher).call(args.iter().cloned()))
            }
            _ => {
                printer.doc(&Expr::verbatim("self").member(matcher).call(std::iter::once(actual).chain(args).cloned()))
            }
        },
    }
}

fn arguments(printer: &Printer, args: &[Arg]) -> Doc {
    let hug = matches!(args, [Arg { keyword: None, value: Expr::Seq(..) | Expr::Map(_) }]);
    let items = args.iter().map(|arg| match &arg.keyword {
        None => printer.doc(&arg.value),
        Some(keyword) if is_name(keyword) => docs![keyword, "=", printer.doc(&arg.value)],
        Some(keyword) => docs!["**{", string(printer, keyword), ": ", printer.doc(&arg.value), "}"],
    });
    Doc::list("(", items, ")", Shape::Arguments { hug })
}

/// A case holds `f"{x}"` as `"{}".format(x)`, since before Python 3.12 few values can be written inside an f-string.
/// This gives the f-string back where they can.
fn f_string(printer: &Printer, callee: &Expr, args: &[Arg]) -> Option<String> {
    let Expr::Member(template, method) = callee else { return None };
    let (Expr::Text(template), "format", false) = (&**template, method.as_str(), args.is_empty()) else { return None };
    let flat = Printer::plain(printer.language);
    let mut values = args.iter().map(|arg| {
        let text = flat.expr(&arg.value);
        let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "_.()[], +-/".contains(c));
        (arg.keyword.is_none() && is_plain).then_some(text)
    });
    let quoted = string(printer, template);
    let (mut text, mut rest) = (String::from("f"), quoted.as_str());
    while let Some((before, after)) = rest.split_once('{') {
        text.extend([before, "{"]);
        if let Some(after) = after.strip_prefix('{') {
            text.push('{');
            rest = after;
            continue;
        }
        let (spec, after) = after.split_once('}')?;
        let is_plain = spec.is_empty() || (spec.starts_with(['!', ':']) && !spec.contains(['{', '\\']));
        if !is_plain || before.replace("}}", "").contains('}') {
            return None;
        }
        text.extend([&values.next()??, spec, "}"]);
        rest = after;
    }
    (values.next().is_none() && !rest.replace("}}", "").contains('}')).then(|| text + rest)
}

fn string(printer: &Printer, text: &str) -> String {
    printer.quoted(text.chars().map(u32::from), escape)
}

fn is_name(name: &str) -> bool {
    is_word(name) && !KEYWORDS.contains(&name)
}

fn escape(point: u32) -> String {
    if point <= 0xffff { format!("\\u{point:04x}") } else { format!("\\U{point:08x}") }
}
