//! Examples: calls with literal arguments, and what the user wants of them. They come from flags and from test files.

use camino::Utf8Path;
use itertools::Itertools;
use precedent_corpus::Language;
use precedent_corpus::case::{Arg, Check, Expr, SeqKind, Step};
use precedent_corpus::language::literal;
use precedent_corpus::source::Function;
use precedent_corpus::syntax::{Syntax, children, field};
use tree_sitter::Node;

use crate::generate::desk::{Desk, inlined, with_expression};
use crate::generate::observe::is_regex_syntax;
use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Example {
    pub function: String,
    pub args: Vec<Expr>,
    /// Python's `name=`, for each argument.
    pub keywords: Vec<Option<String>>,
    pub expected: Expected,
    /// The behaviour that it shows.
    pub title: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Expected {
    Returns(Expr),
    Throws { class: Option<String>, message: Option<String> },
}

impl Example {
    pub fn returned(&self) -> Option<&Expr> {
        if let Expected::Returns(value) = &self.expected { Some(value) } else { None }
    }

    /// Reads `f(1) == 2` or `f(0) throws RangeError("message")`, in the language of `file`.
    pub fn parse(file: &Utf8Path, text: &str, title: &str) -> Result<Self> {
        let wanted = |(at, word): (usize, &str)| {
            let rest = text[at + word.len()..].trim();
            let expected = match word {
                "==" => Expected::Returns(with_expression(file, rest.trim_start_matches('='), data)?),
                _ if rest.is_empty() => Expected::Throws { class: None, message: None },
                _ => with_expression(file, rest, error)?,
            };
            with_expression(file, &text[..at], |syntax, node| {
                let (name, args) = call(syntax, node)?;
                let (keywords, args) = args.into_iter().map(|arg| (arg.keyword, arg.value)).unzip();
                Some(Self { function: name.into(), args, keywords, expected, title: title.into() })
            })
        };
        ["==", "throws", "raises"].into_iter().flat_map(|word| text.match_indices(word)).find_map(wanted).ok_or_else(
            || {
                let forms = r#"`area(2, 3) == 6`, `area(-1, 3) throws` or `area(-1, 3) throws RangeError("negative")`"#;
                Error::Input(format!(
                    "cannot read the example `{text}`; write a call with literal values, such as {forms}"
                ))
            },
        )
    }

    /// `name` says how a test reaches the function, or an error's class.
    pub fn assertions(&self, language: Language, name: impl Fn(&str) -> Expr) -> Vec<Step> {
        let args = self
            .keywords
            .iter()
            .zip(&self.args)
            .map(|(keyword, value)| Arg { keyword: keyword.clone(), value: value.clone() });
        let actual = Expr::Call(Box::new(name(&self.function)), args.collect());
        let is_python = language == Language::Python;
        let checks = match &self.expected {
            Expected::Returns(value @ (Expr::Null | Expr::Undefined | Expr::Bool(_))) => {
                vec![Check::Same(value.clone())]
            }
            Expected::Returns(value) if is_python || matches!(value, Expr::Seq(..) | Expr::Map(_)) => {
                vec![Check::Equal(value.clone())]
            }
            Expected::Returns(value) => vec![Check::Same(value.clone())],
            Expected::Throws { class, message } => {
                let escaped = |c: char| (is_python && is_regex_syntax(c)).then_some('\\').into_iter().chain([c]);
                let message = message.as_ref().map(|message| Expr::Text(message.chars().flat_map(escaped).collect()));
                match (class.as_deref().map(&name), message) {
                    // No JavaScript matcher takes both.
                    (class @ Some(_), message @ Some(_)) if !is_python => {
                        vec![Check::Throws { class, message: None }, Check::Throws { class: None, message }]
                    }
                    (class, message) => vec![Check::Throws { class, message }],
                }
            }
        };
        checks.into_iter().map(|check| Step::Expect { actual: actual.clone(), check }).collect()
    }

    /// With its arguments in the order of the parameters, and their defaults for those that it leaves out.
    pub fn aligned(&self, function: &Function) -> Option<Self> {
        let arg = |(position, param): (usize, &precedent_corpus::source::Param)| {
            let named = self.keywords.iter().position(|keyword| keyword.as_ref() == Some(&param.name));
            let given = named.or((self.keywords.get(position) == Some(&None)).then_some(position));
            given.map(|at| self.args[at].clone()).or(param.default.clone())
        };
        let args: Vec<_> = function.params.iter().enumerate().map(arg).collect::<Option<_>>()?;
        Some(Self { keywords: vec![None; args.len()], args, ..self.clone() })
    }
}

fn call<'s>(syntax: &'s Syntax, node: Node) -> Option<(&'s str, Vec<Arg>)> {
    let callee = field(node, "function").filter(|callee| callee.kind() == "identifier")?;
    let arg = |node: Node| match node.kind() {
        "keyword_argument" => Some(Arg {
            keyword: Some(syntax.text_of(field(node, "name")?).into()),
            value: data(syntax, field(node, "value")?)?,
        }),
        _ => data(syntax, node).map(Arg::from),
    };
    Some((syntax.text_of(callee), children(field(node, "arguments")?).into_iter().map(arg).collect::<Option<_>>()?))
}

fn error(syntax: &Syntax, node: Node) -> Option<Expected> {
    let (class, message) = match call(syntax, node) {
        Some((class, args)) => (Some(class), Some(args.into_iter().exactly_one().ok()?.value)),
        None if node.kind() == "identifier" => (Some(syntax.text_of(node)), None),
        None => (None, Some(literal(syntax, node)?)),
    };
    let message = if let Some(message) = message { Some(message.as_text()?.into()) } else { None };
    Some(Expected::Throws { class: class.map(String::from), message })
}

/// It takes either language's words for truth and for nothing.
fn data(syntax: &Syntax, node: Node) -> Option<Expr> {
    let items = || children(node).into_iter().map(|item| data(syntax, item)).collect::<Option<_>>();
    let entry = |pair: Node| {
        let key = field(pair, "key")?;
        let key =
            if key.kind() == "property_identifier" { Expr::text(syntax.text_of(key)) } else { data(syntax, key)? };
        Some((key, data(syntax, field(pair, "value")?)?))
    };
    match (node.kind(), syntax.text_of(node)) {
        ("array" | "list", _) => items().map(Expr::list),
        ("tuple", _) => Some(Expr::Seq(SeqKind::Tuple, items()?)),
        ("object" | "dictionary", _) => children(node).into_iter().map(entry).collect::<Option<_>>().map(Expr::Map),
        ("identifier", word @ ("true" | "True" | "false" | "False")) => Some(Expr::Bool(word.ends_with("ue"))),
        ("identifier", "null" | "None") => Some(Expr::Null),
        _ => literal(syntax, node),
    }
}

/// What the module's own tests assert of its functions, whoever wrote them.
pub fn in_tests(desk: &Desk) -> Vec<Example> {
    let mut found: Vec<Example> = Vec::new();
    let suites = desk.kit.suites.iter().filter(|suite| desk.own.iter().any(|own| own.path == suite.path));
    for test in suites.flat_map(|suite| &suite.examples) {
        for step in inlined(&test.case.steps) {
            let Some(example) = asserted(desk, &step, &test.title) else { continue };
            let earlier = found.iter_mut().find(|it| (&it.function, &it.args) == (&example.function, &example.args));
            match (earlier.map(|it| &mut it.expected), &example.expected) {
                (Some(Expected::Throws { class, message }), Expected::Throws { class: more, message: said }) => {
                    (*class, *message) = (class.take().or(more.clone()), message.take().or(said.clone()));
                }
                (Some(known), _) if *known == example.expected => {}
                _ => found.push(example),
            }
        }
    }
    found
}

fn asserted(desk: &Desk, step: &Step, title: &str) -> Option<Example> {
    let Step::Expect { actual, check } = step else { return None };
    let (function, args) = desk.called(actual.unawaited())?;
    let expected = match check {
        Check::Same(value) | Check::Equal(value) | Check::StrictEqual(value) | Check::CloseTo(value) => {
            Expected::Returns(Some(value.untyped()).filter(|value| value.is_literal())?.clone())
        }
        Check::Truthy(value) => Expected::Returns(Expr::Bool(*value)),
        Check::Throws { class, message } => {
            let mut texts = Vec::new();
            message.iter().chain(class).for_each(|expr| expr.walk(&mut |part| texts.extend(part.as_text())));
            let plain =
                |text: &&str| if desk.module.language == Language::Python { unescaped(text) } else { (*text).into() };
            let class = class.as_ref().and_then(Expr::last_name).filter(|class| *class != "Exception");
            Expected::Throws { class: class.map(String::from), message: texts.first().map(plain) }
        }
        _ => return None,
    };
    let (keywords, args): (_, Vec<_>) =
        args.iter().map(|arg| (arg.keyword.clone(), arg.value.untyped().clone())).unzip();
    args.iter().all(Expr::is_literal).then(|| Example { function, args, keywords, expected, title: title.into() })
}

fn unescaped(pattern: &str) -> String {
    let mut chars = pattern.chars();
    std::iter::from_fn(|| chars.next().and_then(|c| if c == '\\' { chars.next() } else { Some(c) })).collect()
}
