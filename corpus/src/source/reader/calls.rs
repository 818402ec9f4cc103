//! What calls ask of their arguments and their receivers.

use tree_sitter::Node;

use super::Reader;
use crate::case::{Expr, SeqKind};
use crate::source::Type;
use crate::source::outline::{Argument, Id, Note, Part, Use, Value};

/// What a language's standard library takes and gives.
pub(crate) struct Library {
    /// By full name. `Math.*` stands for the functions of `Math` that no earlier row names.
    pub functions: &'static [Signature],
    /// By name alone, whatever the receiver.
    pub methods: &'static [Signature],
    /// The built-in types, likeliest first, each with the names of its methods.
    pub receivers: &'static [(Hint, &'static str)],
    /// The objects that hold the environment.
    pub environments: &'static [&'static str],
}

/// Names, with spaces between them; their arguments, of which the last repeats; their result.
pub(crate) type Signature = (&'static str, &'static [Hint], Hint);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Hint {
    Any,
    Bool,
    Int,
    Number,
    Text,
    Bytes,
    Function,
    List,
    Texts,
    Numbers,
    Set,
    Dict,
    Map,
    Promise,
    External(&'static str),
    /// A number, or text that spells one.
    Numeric,
    Printed,
    Sized,
    Json,
    Regex,
    EnvironmentName,
    /// An argument that is looked for in the receiver, or added to it.
    Element,
    /// An argument that is called with each item of the receiver.
    Visitor,
    /// A `Visitor` whose result is a condition.
    Predicate,
    /// An argument that is called with what the receiver resolves to.
    Continuation,
    /// A result that is the first argument.
    First,
    /// A result with the items of the receiver, or of the first argument.
    SameItems,
    /// A result that is one of those items.
    OneItem,
    Keys,
    Values,
    Entries,
}

impl Hint {
    pub fn ty(self) -> Type {
        let unknown = || Box::new(Type::Unknown);
        match self {
            Self::Bool => Type::Bool,
            Self::Int => Type::Int,
            Self::Number => Type::Number,
            Self::Text | Self::EnvironmentName => Type::Text,
            Self::Bytes => Type::Bytes,
            Self::Function => Type::any_function(),
            Self::List => Type::List(unknown()),
            Self::Texts => Type::list(Type::Text),
            Self::Numbers => Type::list(Type::Number),
            Self::Set => Type::Set(unknown()),
            Self::Dict => Type::Dict(Box::new(Type::Text), unknown()),
            Self::Map => Type::Map(unknown(), unknown()),
            Self::Promise => Type::Promise(unknown()),
            Self::External(name) => Type::External(name.into()),
            _ => Type::Unknown,
        }
    }
}

fn find(signatures: &'static [Signature], name: &str) -> Option<&'static Signature> {
    let is_match = |known: &str| match known.strip_suffix('*') {
        Some(start) => name.strip_prefix(start).is_some_and(|rest| !rest.contains('.')),
        None => known == name,
    };
    signatures.iter().find(|(names, ..)| names.split(' ').any(is_match))
}

/// Words in the names of functions that return a stand-in for the function that they are given.
const WRAPPERS: &[&str] =
    &["memo", "forwardref", "observer", "debounce", "throttle", "cache", "wrap", "deprecate", "once", "asynchandler"];

impl Reader<'_> {
    /// Whether a callee's arguments are a message for people.
    pub fn takes_message(&self, callee: Node) -> bool {
        let name = self.text(callee);
        let owner = name.rsplit('.').nth(1).unwrap_or_default().trim_start_matches('_');
        ["Error", "Exception", "Warning"].iter().any(|ending| name.ends_with(ending))
            || ["console", "logger", "log", "logging", "warnings"].iter().any(|known| owner.eq_ignore_ascii_case(known))
    }

    /// `written` is the callee's syntax.
    pub fn call(&mut self, written: Node, callee: Id, args: Vec<Argument>, is_new: bool) -> Id {
        let name = self.text(written);
        if name.len() < 200 && name.chars().all(|letter| letter.is_alphanumeric() || "_$#.?".contains(letter)) {
            self.note(written, Note::Call(name.replace('?', "")));
        }
        let positional: Vec<Id> =
            args.iter().filter(|arg| arg.keyword.is_none() && !arg.is_spread).map(|arg| arg.slot).collect();
        if let Some(wrapped) = self.wrapped(name, &positional).filter(|_| !is_new) {
            return wrapped;
        }
        let outside = self.outline.outside_name(callee);
        if let Some(signature) = outside.and_then(|name| find(self.library.functions, &name)) {
            let result = self.by_signature(written, signature, None, &args);
            return result.unwrap_or_else(|| self.add(Value::Call { callee, is_new }));
        }
        let mut result = None;
        if let Value::Part(receiver, Part::Member(method)) = &self.outline[callee].value
            && let Some(signature) = find(self.library.methods, method)
            && self.may_be_built_in(*receiver)
        {
            result = self.by_signature(written, signature, Some(*receiver), &args);
        }
        let result = result.unwrap_or_else(|| self.add(Value::Call { callee, is_new }));
        self.pass(callee, args, result);
        result
    }

    /// False for a module, and for `self` with its own `split` or `add`.
    pub fn may_be_built_in(&self, receiver: Id) -> bool {
        let is_instance = matches!(&self.outline[receiver].value, Value::Part(_, part) if *part == Part::prototype());
        !is_instance && !matches!(self.outline[receiver].value, Value::Module(_) | Value::Global(_) | Value::Class(_))
    }

    pub fn pass(&mut self, callee: Id, args: Vec<Argument>, result: Id) {
        let mut is_placed = true;
        for (position, arg) in args.iter().enumerate() {
            is_placed &= !arg.is_spread;
            if is_placed || arg.keyword.is_some() {
                self.ask(arg.slot, Use::Passed { callee, position, keyword: arg.keyword.clone() });
            }
        }
        self.ask(callee, Use::Called { args, result });
    }

    fn wrapped(&self, callee: &str, args: &[Id]) -> Option<Id> {
        let function =
            args.first().filter(|first| self.closure.is_none() && self.outline.closure(**first).is_some())?;
        let name = callee.split(['(', '<']).next()?.rsplit('.').next()?;
        let is_enhancer = name.strip_prefix("with").is_some_and(|rest| rest.starts_with(char::is_uppercase));
        (is_enhancer || WRAPPERS.iter().any(|word| name.to_lowercase().contains(word))).then_some(*function)
    }

    fn by_signature(&mut self, at: Node, signature: &Signature, receiver: Option<Id>, args: &[Argument]) -> Option<Id> {
        let (_, takes, gives) = *signature;
        let positional = args.iter().filter(|arg| arg.keyword.is_none());
        for (position, arg) in positional.clone().enumerate() {
            let Some(&hint) = takes.get(position).or(takes.last()) else { break };
            let slot = if arg.is_spread { self.part(arg.slot, Part::Item) } else { arg.slot };
            self.apply(at, hint, slot, receiver);
        }
        let Some(subject) = receiver.or(positional.map(|arg| arg.slot).next()) else {
            return Some(gives.ty()).filter(|ty| *ty != Type::Unknown).map(|ty| self.typed(ty));
        };
        let mut list_of = |part: Part| {
            let item = self.part(subject, part);
            self.sequence(SeqKind::List, vec![item])
        };
        Some(match gives {
            Hint::Any => return None,
            Hint::First => subject,
            Hint::SameItems if receiver.is_some() => self.either(&[subject]),
            Hint::SameItems => list_of(Part::Item),
            Hint::Keys => list_of(Part::AnyKey),
            Hint::Values => list_of(Part::AnyValue),
            Hint::OneItem => self.part(subject, Part::Item),
            Hint::Entries => {
                let columns = vec![self.part(subject, Part::AnyKey), self.part(subject, Part::AnyValue)];
                self.rows(columns)
            }
            _ => self.typed(gives.ty()),
        })
    }

    fn apply(&mut self, at: Node, hint: Hint, arg: Id, receiver: Option<Id>) {
        match (hint, receiver) {
            (Hint::Any, _) => {}
            (Hint::Numeric, _) => {
                self.ask(arg, Use::Suggests(Type::union([Type::Literal(Expr::text("42")), Type::Number, Type::Text])));
            }
            (Hint::Printed, _) => self.print(arg),
            (Hint::Sized, _) => self.ask(arg, Use::Sized),
            (Hint::Json, _) => {
                self.ask(arg, Use::Needs(Type::union([Type::Literal(Expr::text(r#"{"a": 1}"#)), Type::Text])));
            }
            (Hint::Regex, _) => match self.outline.text(arg) {
                Some(source) => self.note(at, Note::Regex(source.into())),
                None => self.print(arg),
            },
            (Hint::EnvironmentName, _) => match self.outline.text(arg) {
                Some(name) => self.note(at, Note::Environment(name.into())),
                None => self.ask(arg, Use::Needs(Type::Text)),
            },
            (Hint::List, _) => _ = self.part(arg, Part::Item),
            (Hint::Dict, _) => _ = self.part(arg, Part::AnyKey),
            (Hint::Texts | Hint::Numbers, _) => {
                let item = self.part(arg, Part::Item);
                self.ask(item, Use::Needs(if hint == Hint::Texts { Type::Text } else { Type::Number }));
            }
            (Hint::Element, Some(receiver)) => {
                self.ask(arg, Use::Among(receiver));
                self.ask(receiver, Use::Holds(arg));
            }
            (Hint::Visitor, Some(receiver)) => self.feed(receiver, Part::Item, arg, 0),
            (Hint::Predicate, Some(receiver)) => {
                self.feed(receiver, Part::Item, arg, 0);
                if let Some(closure) = self.outline.closure(arg) {
                    self.test(closure.result);
                }
            }
            (Hint::Continuation, Some(receiver)) => self.feed(receiver, Part::Awaited, arg, 0),
            // Another type may have a method of this name.
            (_, Some(_)) => self.ask(arg, Use::Suggests(hint.ty())),
            (_, None) => self.ask(arg, Use::Needs(hint.ty())),
        }
    }

    /// `function` is called with a part of `holder` as its n-th argument.
    pub fn feed(&mut self, holder: Id, part: Part, function: Id, position: usize) {
        let value = self.part(holder, part);
        self.ask(value, Use::Passed { callee: function, position, keyword: None });
        let args = (0..=position).map(|_| value.into()).collect();
        let result = self.unknown();
        self.ask(function, Use::Called { args, result });
    }
}
