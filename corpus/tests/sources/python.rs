//! The model of Python modules.

use precedent_corpus::case::{Expr, Item};
use precedent_corpus::source::Sources;

use crate::{Project, check, check_rows};

#[test]
fn lists_functions_with_how_they_take_arguments() {
    let source = "
import functools, typing
@functools.lru_cache(maxsize=1)
def price(base: int, /, rate=1.5, *extras: str, strict: bool, **options) -> float:
    return options.get('round', 2)
@typing.overload
def parse(text: str) -> int: ...
@typing.overload
def parse(text: bytes) -> int: ...
def parse(text): return 1
async def _pages():
    yield 1
double = lambda size: size * 2
";
    check(
        &[("m.py", source)],
        &[
            "[price] price(base: int, rate? ~ number, ...extras: text, =strict: bool, **options ~ dict{round?: int}) number",
            "[parse] parse(text: text | bytes) int",
            "private async *_pages() unknown",
            "[double] double(size ~ number) number",
        ],
    );
}

#[test]
fn lists_classes_with_what_they_inherit() {
    let base = "
import abc
class Visitor(abc.ABC):
    def __init__(self, name): self.name = name
    def title(self): return self.name.title()
    @abc.abstractmethod
    def visit_a(self, node): ...
";
    let source = "
from . import base
class Printer(base.Visitor):
    def __init__(self, name): super().__init__(name)
    def visit_a(self, node): return node.value + 1
    visit_b = visit_a
    @classmethod
    def make(cls): return cls('a')
    @property
    def size(self): return 1
    @size.setter
    def size(self, value: int): pass
class Failure(ValueError): pass
";
    check(
        &[("app/m.py", source), ("app/base.py", base), ("app/__init__.py", "")],
        &[
            "[Printer] class Printer(class Visitor, abc.ABC)",
            ".__init__(name ~ text) null",
            ".visit_a(node ~ {value: int}) int",
            ".visit_b(node ~ {value: int}) int",
            ".static make() Printer",
            ".get size() int",
            ".set size(value: int) null",
            ".title() text",
            ".name: text",
            "[Failure] class Failure(ValueError)",
        ],
    );
}

#[test]
fn fields_imply_a_constructor() {
    let source = "
import collections, enum, typing
from dataclasses import dataclass, field
from pydantic import BaseModel, Field
@dataclass
class Item:
    name: str
    _count: typing.ClassVar[int] = 0
@dataclass(kw_only=True)
class Line(Item):
    tags: list[str] = field(default_factory=list)
    _total: int = field(init=False)
class Point(typing.NamedTuple):
    x: int = 0
Pair = collections.namedtuple('Pair', 'a, b')
class User(BaseModel):
    age: int = Field(..., gt=0)
class Color(enum.Enum):
    RED = 1
    BLUE = enum.auto()
";
    check(
        &[("m.py", source)],
        &[
            "[Item] class Item()",
            ".__init__(name: text) null",
            ".name: text",
            "[Line] class Line(class Item)",
            ".__init__(name: text, =tags?: list<text>) null",
            ".tags: list<text>",
            ".name: text",
            "[Point] class Point(typing.NamedTuple)",
            ".__init__(x?: int) null",
            ".x: int",
            "[Pair] class Pair()",
            ".__init__(a, b) null",
            ".a: unknown",
            ".b: unknown",
            "[User] class User(pydantic.BaseModel)",
            ".__init__(=age: int) null",
            ".age: int",
            "[Color] Color: enum Color(RED, BLUE)",
        ],
    );
}

#[test]
fn notes_what_a_body_holds() {
    let source = "
import os, re
LIMIT = 10
def rate(text):
    'A docstring.'
    if re.match(r'\\d+', text) and len(text) > LIMIT + 2:
        raise ValueError(f'bad {text}', 'too long')
    return os.environ['HOME'], os.getenv('RATE')
";
    let project = Project::new(&[("m.py", source)]);
    let module = Sources::new(&project.workspace()).module("m.py".into()).unwrap();
    let rate = &module.functions[0];
    assert_eq!((rate.complexity, rate.throws, rate.lines.clone()), (3, true, 4..=8));
    assert_eq!(rate.constants, [Expr::Int(2), Expr::text("HOME"), Expr::text("RATE")]);
    assert_eq!(rate.regexes, ["\\d+"]);
    assert_eq!(rate.calls, ["re.match", "len", "ValueError", "os.getenv"]);
    assert_eq!(rate.reads, ["LIMIT"]);
    assert_eq!(module.env_names, ["HOME", "RATE"]);
}

#[test]
fn follows_names_through_packages() {
    let project = Project::new(&[
        ("pyproject.toml", ""),
        ("src/shop/__init__.py", "from .cart import Cart as Basket\nfrom .tax import *\nfrom .parse import parse"),
        ("src/shop/cart.py", "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import extra\nclass Cart: ..."),
        ("src/shop/tax.py", "from shop import Basket\ndef vat(): ..."),
        ("src/shop/parse.py", "def parse(): ..."),
        ("src/extra.py", "from shop import parse, tax"),
    ]);
    let workspace = project.workspace();
    let sources = Sources::new(&workspace);
    let rows = [("Basket", "shop.cart Cart"), ("vat", "shop.tax vat"), ("parse", "shop.parse parse"), ("missing", "")];
    check_rows(&rows, |name| {
        let found = sources.definition("src/shop/__init__.py".into(), &Item::Named(name.into()));
        found.map(|found| format!("{} {}", sources.dotted_name(&found.file), found.name)).unwrap_or_default()
    });
    assert!(sources.reachable_from("src/shop/cart.py".into()).is_empty());
    assert_eq!(sources.reachable_from("src/extra.py".into()).len(), 4);
}
