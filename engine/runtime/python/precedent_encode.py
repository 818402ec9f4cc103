"""Describes any value as JSON, for `runner/wire.rs`. It never raises and uses up no iterator."""

from __future__ import annotations

import enum
import functools
import os
import sys
import types
from collections.abc import Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from itertools import islice

# Every recorded process loads this module, and `typing` and `inspect` are slow to import.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

UNAVAILABLE = ["unavailable"]
MAX_TEXT = 2000
MAX_SORTED = 10_000
MAX_INT_BITS = 6000
STANDARD_LIBRARY = os.path.dirname(os.__file__)
SCALARS = (str, int, bool, type(None), float, bytes)
FUNCTIONS = (types.FunctionType, types.MethodType, types.BuiltinFunctionType, functools.partial)
SEQUENCES: dict[type, str] = {list: "list", tuple: "tuple", set: "set"}
UNREAD = object()


class Limits:
    def __init__(self, levels: int, items: int, fields: int, values: int) -> None:
        self.levels, self.items, self.fields, self.values = levels, items, fields, values


FULL = Limits(levels=5, items=24, fields=48, values=400)
OUTLINE = Limits(levels=1, items=6, fields=16, values=24)
RECORDED = Limits(levels=6, items=40, fields=0, values=200)


def is_standard(file: str) -> bool:
    """Whether a file is part of Python itself."""
    return file.startswith("<frozen") or (file.startswith(STANDARD_LIBRARY) and "-packages/" not in file)


def class_name(cls: type) -> list[str | None]:
    """Its name, the module from which that name imports it, and the file that defines it."""
    home = str(cls.__module__)
    file = getattr(sys.modules.get(home), "__file__", None)
    # Python's own classes often live in a private twin of their public module.
    public = home.lstrip("_").split("._")[0] if file is None or is_standard(file) else home
    for module in (public, home):
        if getattr(sys.modules.get(module), "__dict__", {}).get(cls.__name__) is cls:
            return [cls.__name__, module, file]
    return [cls.__name__, None, file]


def encode(value: object, full: bool, on_coroutine: Callable[[Any], None] | None = None) -> object:
    """With `full`, goes deep and runs properties, `__str__` and `__iter__`; otherwise none of the value's code runs."""
    if type(value) in SCALARS:
        return scalar(value)
    return Encoder(full, on_coroutine).run(value)


def scalar(value: Any) -> object:
    kind = type(value)
    if kind is str:
        if len(value) > MAX_TEXT:
            return ["long", len(value)]
        if not value.isascii() and any("\ud800" <= character <= "\udfff" for character in value):
            return ["ill", [ord(character) for character in value]]
    elif kind is int and not -(2**63) <= value < 2**63:
        return ["bigint", str(value)] if value.bit_length() <= MAX_INT_BITS else UNAVAILABLE
    elif kind is float:
        return ["float", repr(value)]
    elif kind is bytes:
        return ["bytes", list(value)] if len(value) <= MAX_TEXT else UNAVAILABLE
    return value


def attempt(action: Callable[..., Any], *args: object) -> Any:
    try:
        return action(*args)
    except BaseException:  # noqa: BLE001
        return UNREAD


def arity(function: Any) -> int:
    # Objects can hold hundreds of functions, and a signature is slow to make.
    if type(function) is types.FunctionType and "__wrapped__" not in vars(function):
        return function.__code__.co_argcount - len(function.__defaults__ or ())
    if type(function) is types.MethodType:
        return max(0, arity(function.__func__) - 1)
    if type(function) is types.BuiltinFunctionType:
        return 1
    import inspect  # noqa: PLC0415

    parameters = inspect.signature(function).parameters.values()
    return sum(p.default is p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in parameters)


def is_spy(value: object) -> bool:
    mock = sys.modules.get("unittest.mock")
    if type(value) is types.FunctionType:
        value = value.__dict__.get("mock")
    return mock is not None and issubclass(type(value), mock.NonCallableMock)


@functools.lru_cache(maxsize=512)
def descriptors(cls: type, full: bool) -> list[tuple[str, bool]]:
    """The public slots and properties of a class, and whether each comes from Python itself."""
    found = []
    for owner in cls.__mro__:
        if owner in (int, float):
            continue
        is_built_in = is_standard(getattr(sys.modules.get(owner.__module__), "__file__", None) or "<frozen")
        for name, member in vars(owner).items():
            is_slot = type(member).__name__ in ("member_descriptor", "_tuplegetter")
            is_property = hasattr(type(member), "__set__") or type(member).__name__ == "cached_property"
            if type(name) is str and not name.startswith("_") and (is_slot or (full and is_property)):
                found.append((name, is_built_in and not is_slot and owner is not BaseException))
    return found


class Encoder:
    guarded: type[BaseException] = BaseException

    def __init__(self, full: bool, on_coroutine: Callable[[Any], None] | None) -> None:
        self.full = full
        self.limits = FULL if full else OUTLINE
        self.on_coroutine = on_coroutine
        self.queue: list[tuple[object, tuple[int, ...], list[object], int]] = []
        self.budget = self.limits.values
        # The ids of the value being described, and of those that hold it. The queue keeps them all alive.
        self.path: tuple[int, ...] = ()

    def run(self, value: object) -> object:
        root = self.children([value])
        for item, holders, slot, index in self.queue:
            if item is UNREAD or id(item) in holders:
                continue
            self.path = (*holders, id(item))
            try:
                slot[index] = self.describe(item)
            except self.guarded:
                continue
        return root[0]

    def children(self, values: Iterable[object]) -> list[object]:
        """Slots for `values`, which are filled when their turn comes."""
        slot: list[object] = []
        for value in values:
            self.budget -= 1
            if self.budget >= 0 and type(value) in SCALARS:
                slot.append(scalar(value))
                continue
            if self.budget >= 0:
                self.queue.append((value, self.path, slot, len(slot)))
            slot.append(UNAVAILABLE)
        return slot

    @property
    def room(self) -> int:
        """How many items of the current value to describe."""
        return self.limits.items if len(self.path) <= self.limits.levels else 0

    def describe(self, value: Any) -> object:
        kind = type(value)
        if kind in SEQUENCES:
            return self.sequence(SEQUENCES[kind], len(value), value)
        if kind is dict:
            return self.mapping(len(value), value.items())
        if is_spy(value):
            calls = islice(value.call_args_list, self.room)
            return ["spy", value.call_count, [self.children(call.args[: FULL.items]) for call in calls]]
        if issubclass(kind, type):
            return ["class", class_name(value)]
        if issubclass(kind, enum.Enum) and value._name_ in kind.__members__:
            return ["enum", class_name(kind), value._name_]
        if issubclass(kind, FUNCTIONS):
            count = attempt(arity, value)
            return ["function", 0 if count is UNREAD else count]
        if kind is types.CoroutineType and self.on_coroutine:
            self.on_coroutine(value)
        if kind is types.CoroutineType or hasattr(kind, "_asyncio_future_blocking"):
            return ["awaitable"]
        if hasattr(kind, "__next__") or hasattr(kind, "__anext__"):
            return ["iterator", not hasattr(kind, "__next__")]
        if kind is types.ModuleType or (self.full and not self.room):
            return UNAVAILABLE
        return self.instance(value)

    def sequence(self, tag: str, length: int, items: Iterable[Any]) -> object:
        if tag == "set":
            items = sorted(items, key=self.order) if self.room and length <= MAX_SORTED else ()
        return [tag, length, self.children(islice(items, self.room))]

    def order(self, item: Any) -> tuple[str, Any]:
        kind = type(item)
        if kind in (int, float, str, bytes):
            return kind.__name__, item
        return kind.__name__, self.text(item, repr, "__repr__") or ""

    def mapping(self, length: int, items: Iterable[tuple[object, object]]) -> object:
        first = list(islice(items, self.room))
        return ["literal", length, self.children(key for key, _ in first), self.children(item for _, item in first)]

    def instance(self, value: Any) -> object:
        kind = type(value)
        fields = self.fields(value) if self.room else {}
        contents = attempt(self.contents, value)
        return [
            "instance",
            class_name(kind),
            [base.__name__ for base in kind.__mro__[1:-1]],
            list(fields),
            self.children(fields.values()),
            self.text(value, str, "__str__"),
            self.text(value, repr, "__repr__"),
            [] if contents is UNREAD else contents,
        ]

    def text(self, value: object, convert: Callable[[object], str], method: str) -> str | None:
        if not self.full or getattr(type(value), method) is getattr(object, method):
            return None
        text = attempt(convert, value)
        return text if type(text) is str and len(text) <= MAX_TEXT else None

    def fields(self, value: object) -> dict[str, object]:
        own = attempt(object.__getattribute__, value, "__dict__")
        stored = own.items() if type(own) is dict else ()
        fields = {name: field for name, field in stored if type(name) is str and not name.startswith("_")}
        for name, is_built_in in descriptors(type(value), self.full):  # type: ignore[arg-type]
            if name not in fields and len(fields) < self.limits.fields:
                field = attempt(getattr if self.full else object.__getattribute__, value, name)
                # Such properties as a path's `parent` lead on for ever.
                if not is_built_in or type(field) in SCALARS:
                    fields[name] = field
        data = (item for item in fields.items() if not issubclass(type(item[1]), FUNCTIONS) or is_spy(item[1]))
        return dict(islice(data, self.limits.fields))

    def contents(self, value: Any) -> list[object]:
        """What an instance holds, as a list of none or one."""
        kind = type(value)
        for plain, convert in ((str, str.__str__), (int, int.__index__), (float, float.__float__)):
            if issubclass(kind, plain):
                return [scalar(convert(value))]
        if issubclass(kind, (bytes, bytearray)):
            return [scalar(bytes(memoryview(value)))]
        if not self.full:
            base: Any = next((base for base in (list, tuple, dict) if issubclass(kind, base)), None)
            if base is dict:
                return [self.mapping(dict.__len__(value), dict.items(value))]
            return [self.sequence("list", base.__len__(value), base.__iter__(value))] if base else []
        if issubclass(kind, Mapping):
            return [self.mapping(len(value), ((key, value[key]) for key in value))]
        if issubclass(kind, AbstractSet):
            return [self.sequence("set", len(value), value)]
        # What has no length may well be a stream.
        if hasattr(kind, "__len__") and (hasattr(kind, "__iter__") or issubclass(kind, Sequence)):
            return [self.sequence("list", len(value), value)]
        return []


class DataEncoder(Encoder):
    """Copies plain data, and leaves every other object to `refer`. It lets the program's Ctrl-C through."""

    guarded = Exception

    def __init__(self, refer: Callable[[Any], object]) -> None:
        super().__init__(False, None)
        self.limits = RECORDED
        self.budget = RECORDED.values
        self.refer = refer

    def describe(self, value: Any) -> object:
        kind = type(value)
        if kind in SEQUENCES or kind is dict or issubclass(kind, (type, enum.Enum)):
            return super().describe(value)
        if kind.__name__ == "Row" and kind.__module__ == "sqlite3":
            return self.mapping(len(value), zip(value.keys(), value))
        return self.refer(value)
