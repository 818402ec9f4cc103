"""The counters that an instrumented module calls. Wherever a helper takes an optional site, 0 stands for none.

Importing this makes two built-in names, `_precedent_` and `_precedent_hits`, so a module's own names stay as they are.
"""

from __future__ import annotations

import builtins
import operator
import sys
from collections import defaultdict
from collections.abc import AsyncIterable, Callable, Iterable, Iterator
from itertools import islice
from types import FrameType
from typing import Any

_MAX_PAIRS = 64
_MAX_ATTEMPTS = 512
_MAX_MEMBERS = 8
_MAX_TEXT = 200
_MAX_INT_BITS = 128

_CONTAINERS: tuple[Any, ...] = (dict, list, tuple, set, frozenset, range)
# Comparing these once more runs none of the user's code.
_PLAIN = frozenset(map(id, (int, float, bool, str, bytes)))


class OutOfFuel(BaseException):
    """The case took too many loop turns and function entries."""


class _Switch:
    """The mutant that is on. It is true, and notes that it was asked."""

    was_reached = False

    def __bool__(self) -> bool:
        self.was_reached = True
        return True

    def __xor__(self, other: bool) -> bool:
        self.was_reached = True
        return not other


exhausted = False
# Told of each call, with its frame.
on_entry: Callable[[int, FrameType], None] | None = None

# Reading a site records it, and is true only for the mutant that is on. That costs no call of a Python function.
hits: defaultdict[int, Any] = defaultdict(bool)

_mutant = -1
_switch = _Switch()
_fuel: float = float("inf")
_logging = False
_attempts = 0
_pairs: dict[tuple[Any, Any], None] = {}
_logged: set[Any] = set()
_haystack: Any = None
_turning: set[int] = set()
# The `match` statements that began and entered no case: their first sites, and their numbers of cases.
_unmatched: list[tuple[int, int]] = []

# These log while the log is open.
eq: Callable[[Any, Any], Any] = operator.eq
ne: Callable[[Any, Any], Any] = operator.ne
lt, le, gt, ge = operator.lt, operator.le, operator.gt, operator.ge


# What the probe calls.


def begin(mutant: int, fuel: float, log_comparisons: bool) -> None:
    """Start a case, with a mutant or -1. Sites that were not yet taken stay."""
    global _mutant, _fuel, _attempts, _haystack, exhausted
    _settle()
    _mutant, _fuel, _attempts, _haystack, exhausted = mutant, fuel, 0, None, False
    _switch.was_reached = mutant in hits
    hits[mutant] = _switch
    _set_logging(log_comparisons)
    _pairs.clear()
    _logged.clear()
    _turning.clear()


def take() -> list[int]:
    """The sites hit since the last call."""
    _settle()
    taken = list(hits)
    hits.clear()
    hits[_mutant] = _switch
    return taken


def _settle() -> None:
    """Leave in `hits` exactly the sites that were hit."""
    hits.pop(_mutant, None)
    if _switch.was_reached and _mutant >= 0:
        hits[_mutant] = False
    _switch.was_reached = False
    while _unmatched:
        _miss(*_unmatched.pop())


def comparisons() -> list[list[Any]]:
    return [list(pair) for pair in _pairs]


# The log of compared values.


def _is_loggable(value: Any) -> bool:
    kind = type(value)
    if kind is str:
        return len(value) <= _MAX_TEXT
    return kind is float or (kind is int and value.bit_length() <= _MAX_INT_BITS)


def _set_logging(is_on: bool) -> None:
    global _logging, eq, ne
    _logging = is_on
    eq, ne = (_logged_eq, _logged_ne) if is_on else (operator.eq, operator.ne)


def _log(left: Any, right: Any) -> None:
    global _attempts
    if not (_logging and _is_loggable(left) and _is_loggable(right)):
        return
    # The second half is kept for new values, which a loop over known ones would crowd out.
    if len(_pairs) < _MAX_PAIRS // 2 or left not in _logged or right not in _logged:
        _pairs[left, right] = None
        _logged.update((left, right))
    _attempts += 1
    if _attempts >= _MAX_ATTEMPTS or len(_pairs) >= _MAX_PAIRS:
        _set_logging(False)


def _logged_eq(left: Any, right: Any) -> Any:
    _log(left, right)
    return left == right


def _logged_ne(left: Any, right: Any) -> Any:
    _log(left, right)
    return left != right


def is_in(left: Any, right: Any) -> bool:
    if _logging and _is_loggable(left):
        for member in _members(right):
            _log(left, member)
    return left in right


def is_not_in(left: Any, right: Any) -> bool:
    return not is_in(left, right)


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
    elif _logging and _is_loggable(value):
        for member in _members(_haystack):
            _log(value, member)
    return value


def key(value: Any) -> Any:
    """Log a key that a dictionary does not hold."""
    if _logging and type(value) in (str, int) and issubclass(type(_haystack), dict):
        return value if dict.__contains__(_haystack, value) else sought(value)
    return value


# Entries, loops and decisions.


def spend() -> bool:
    global _fuel, exhausted
    _fuel -= 1
    if _fuel < 0:
        exhausted = True
        raise OutOfFuel
    return True


def enter(site: int) -> None:
    global _fuel
    hits[site] = False
    _fuel -= 1
    if _fuel < 0:
        spend()
    if on_entry:
        on_entry(site, sys._getframe(1))


def turns(iterable: Iterable[Any], site: int) -> Iterator[Any]:
    """Run a `for`, whose four sites are: entered, exhausted, second turn, no turn."""
    global _fuel
    reached, again = site, site + 2
    for item in iterable:
        hits[reached] = False
        reached = again
        _fuel -= 1
        if _fuel < 0:
            spend()
        yield item
    _end_loop(site, reached)


def _end_loop(site: int, reached: int) -> None:
    hits[site + 1] = False
    if reached == site:
        hits[site + 3] = False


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
            hits[site + 1] = False
        _turning.discard(site)
        return False
    if site in _turning:
        hits[site] = False
    _turning.add(site)
    return spend()


def stops(value: Any, when: bool, site: int) -> tuple[Any, ...]:
    """Box the operand at which an `and` or an `or` ends, so that its truth is asked only once."""
    holds = bool(value)
    hits[site if holds else site + 1] = False
    return (value,) if holds is bool(when) else ()


def subject(value: Any, site: int, count: int, *literals: Any) -> Any:
    """Begin a `match`. Each of its `count` cases has two sites: it matched, it did not."""
    _unmatched.append((site, count))
    if _logging:
        for literal in literals:
            _log(value, literal)
    return value


def chose(site: int, index: int) -> None:
    if _unmatched and _unmatched[-1][0] == site:
        _unmatched.pop()
    _miss(site, index)
    hits[site + 2 * index] = False


def _miss(site: int, count: int) -> None:
    for index in range(count):
        hits[site + 2 * index + 1] = False


# Operators and mutants.


def order(left: Any, right: Any, compare: Any, boundary: int) -> Any:
    if _logging:
        _log(left, right)
    if boundary not in hits and id(type(left)) in _PLAIN and id(type(right)) in _PLAIN and left == right:
        hits[boundary] = False
    return compare(left, right)


class Link:
    """An operand of a chain such as `a < b <= c`, with the operator after it. Links are joined by `<`."""

    __slots__ = ("boundary", "compare", "value")

    def __init__(self, value: Any, compare: Any, boundary: int) -> None:
        self.value, self.compare, self.boundary = value, compare, boundary

    def __lt__(self, other: Link) -> Any:
        if self.boundary:
            return order(self.value, other.value, self.compare, self.boundary)
        return self.compare(self.value, other.value)


def invert(value: Any, site: int, symbol: str) -> Any:
    """Invert a value for the mutant: its truth (`not`), its sign (`-`) or its size (`1/`)."""
    if not hits[site]:
        return value
    return not value if symbol == "not" else -value if symbol == "-" else 1 / value


def skip_method(receiver: Any, _name: str) -> Any:
    return lambda *_args, **_keywords: receiver


vars(builtins).update(_precedent_=sys.modules[__name__], _precedent_hits=hits)
