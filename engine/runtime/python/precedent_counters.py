"""The counters that an instrumented module calls. Wherever a helper takes an optional site, 0 stands for none."""

from __future__ import annotations

import builtins
import operator
from collections.abc import AsyncIterable, Callable, Iterable, Iterator
from itertools import islice
from typing import Any

_MAX_PAIRS = 64
_MAX_MEMBERS = 8
_MAX_TEXT = 200
_MAX_INT_BITS = 128

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "is": operator.is_,
    "is not": operator.is_not,
    "in": lambda left, right: left in right,
    "not in": lambda left, right: left not in right,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
}
_CONTAINERS: tuple[Any, ...] = (dict, list, tuple, set, frozenset, range)
# Comparing these once more runs none of the user's code.
_PLAIN = frozenset(map(id, (int, float, bool, str, bytes)))


class OutOfFuel(BaseException):
    """The case took too many loop turns and function entries."""


exhausted = False

_hits: set[int] = set()
_hit = _hits.add
_mutant = -1
_fuel: float = float("inf")
_logging = False
_pairs: dict[tuple[Any, Any], None] = {}
_haystack: Any = None
_turning: set[int] = set()


# What the probe calls.


def begin(mutant: int, fuel: float, log_comparisons: bool) -> None:
    """Start a case, with a mutant or -1. Sites that were not yet taken stay."""
    global _mutant, _fuel, _logging, _haystack, exhausted
    _mutant, _fuel, _logging, _haystack, exhausted = mutant, fuel, log_comparisons, None, False
    _pairs.clear()
    _turning.clear()


def take() -> list[int]:
    """The sites hit since the last call."""
    taken = list(_hits)
    _hits.clear()
    return taken


def comparisons() -> list[list[Any]]:
    return [list(pair) for pair in _pairs]


# The log of compared values.


def _is_loggable(value: Any) -> bool:
    kind = type(value)
    if kind is str:
        return len(value) <= _MAX_TEXT
    return kind is float or (kind is int and value.bit_length() <= _MAX_INT_BITS)


def _log(left: Any, right: Any) -> None:
    global _logging
    if _logging and _is_loggable(left) and _is_loggable(right):
        _pairs[left, right] = None
        _logging = len(_pairs) < _MAX_PAIRS


def _members(container: Any) -> list[Any]:
    for kind in _CONTAINERS:
        if issubclass(type(container), kind):
            # The base class's own iterator runs none of a subclass's code.
            return list(islice(kind.__iter__(container), _MAX_MEMBERS))
    return [container]


def within(value: Any) -> Any:
    """Note what the next `sought` or `key` is looked for in."""
    global _haystack
    if _logging:
        _haystack = value
    return value


def sought(value: Any) -> Any:
    if _logging and type(_haystack) is str:
        for member in _members(value):
            _log(_haystack, member)
    elif _logging:
        for member in _members(_haystack):
            _log(value, member)
    return value


def key(value: Any) -> Any:
    """Log a key that a dictionary does not hold."""
    if _logging and issubclass(type(_haystack), dict) and _is_loggable(value):
        return value if dict.__contains__(_haystack, value) else sought(value)
    return value


def subject(value: Any, *cases: Any) -> Any:
    if _logging:
        for case in cases:
            _log(value, case)
    return value


# Entries, loops and decisions.


def at(site: int) -> bool:
    """Record a site, and tell whether it is the mutant that is on."""
    _hit(site)
    return site == _mutant


def spend() -> bool:
    global _fuel, exhausted
    _fuel -= 1
    if _fuel < 0:
        exhausted = True
        raise OutOfFuel
    return True


def enter(site: int) -> None:
    global _fuel
    _hit(site)
    _fuel -= 1
    if _fuel < 0:
        spend()


def turns(iterable: Iterable[Any], site: int) -> Iterator[Any]:
    """Run a `for`, whose four sites are: entered, exhausted, second turn, no turn."""
    reached = site
    for item in iterable:
        enter(reached)
        reached = site + 2
        yield item
    _end_loop(site, reached)


def _end_loop(site: int, reached: int) -> None:
    _hit(site + 1)
    if reached == site:
        _hit(site + 3)


class AsyncTurns:
    """`turns` for `async for`. An async generator would be left for the event loop to close after a `break`."""

    def __init__(self, iterable: AsyncIterable[Any], site: int) -> None:
        if not hasattr(type(iterable), "__aiter__"):
            raise TypeError(f"'async for' requires an object with __aiter__ method, got {type(iterable).__name__}")
        self._iterator = iterable.__aiter__()
        self._site = self._reached = site

    def __aiter__(self) -> AsyncTurns:
        return self

    async def __anext__(self) -> Any:
        try:
            item = await self._iterator.__anext__()
        except StopAsyncIteration:
            _end_loop(self._site, self._reached)
            raise
        enter(self._reached)
        self._reached = self._site + 2
        return item


def repeats(goes_on: Any, site: int) -> bool:
    """Run a `while`, whose two sites are: second turn, no turn."""
    if not goes_on:
        if site not in _turning:
            _hit(site + 1)
        _turning.discard(site)
        return False
    if site in _turning:
        _hit(site)
    _turning.add(site)
    return spend()


def test(value: Any, site: int, to_true: int, to_false: int) -> bool:
    """Take the true way, `site`, or the false way, the next site. Two mutants may force the outcome."""
    if to_true:
        _hit(to_true)
    if to_false:
        _hit(to_false)
    if _mutant == to_true or (value and _mutant != to_false):
        _hit(site)
        return True
    _hit(site + 1)
    return False


def stops(value: Any, when: bool, site: int) -> tuple[Any, ...]:
    """Box the operand at which an `and` or an `or` ends, so that its truth is asked only once."""
    if value:
        _hit(site)
        return (value,) if when else ()
    _hit(site + 1)
    return () if when else (value,)


def chose(site: int, index: int, count: int) -> None:
    """Enter a `match`'s case. Each of the `count` cases has two sites: it matched, it did not."""
    _hits.update(range(site + 1, site + 2 * index, 2))
    if index < count:
        _hit(site + 2 * index)


def asserted(holds: bool, site: int) -> bool:
    if not holds:
        _hit(site)
    return holds


# Operators and mutants.


def operate(left: Any, right: Any, symbol: str) -> Any:
    return _OPERATORS[symbol](left, right)


def compare(left: Any, right: Any, symbol: str, boundary: int) -> Any:
    if _logging:
        for member in _members(right) if symbol in ("in", "not in") else (right,):
            _log(left, member)
    if boundary and id(type(left)) in _PLAIN and id(type(right)) in _PLAIN and left == right:
        _hit(boundary)
    return _OPERATORS[symbol](left, right)


class Link:
    """An operand of a chain such as `a < b <= c`, with the operator after it. Links are joined by `<`."""

    __slots__ = ("boundary", "symbol", "value")

    def __init__(self, value: Any, symbol: str, boundary: int) -> None:
        self.value, self.symbol, self.boundary = value, symbol, boundary

    def __lt__(self, other: Link) -> Any:
        return compare(self.value, other.value, self.symbol, self.boundary)


def pick(value: Any, site: int, replacement: Any) -> Any:
    _hit(site)
    return replacement if site == _mutant else value


def invert(value: Any, site: int, symbol: str) -> Any:
    """Invert a value for the mutant: its truth (`!`), its sign (`-`) or its size (`/`)."""
    _hit(site)
    if site != _mutant:
        return value
    return not value if symbol == "!" else -value if symbol == "-" else 1 / value


def function(original: Any, site: int, replacement: str) -> Any:
    """Swap one built-in function for another, whatever the module has shadowed."""
    return getattr(builtins, replacement) if at(site) else original


def method(receiver: Any, site: int, name: str, replacement: str) -> Any:
    """Swap one method for another or, with no replacement, for one that returns its receiver."""
    if not at(site):
        return getattr(receiver, name)
    return getattr(receiver, replacement) if replacement else lambda *_args, **_keywords: receiver
