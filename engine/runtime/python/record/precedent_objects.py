"""Remembers of each object that is no plain data what it is and how it was made, without keeping it alive."""

from __future__ import annotations

import itertools
import os
import types
import weakref
from collections.abc import Callable
from os import listdir

# By name, so that a recorded test which patches these does not see our calls.
from os.path import abspath, dirname, exists, getsize, isdir, isfile, join, realpath, relpath

from precedent_encode import FUNCTIONS, SCALARS, UNAVAILABLE, DataEncoder, class_name, is_standard, scalar

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# What comes from these is the environment: a store, another machine, a request, chance.
PACKAGES = """
    sqlite3 _sqlite3 psycopg psycopg2 asyncpg pymysql MySQLdb sqlalchemy peewee pymongo redis requests httpx aiohttp
    urllib3 urllib.request http.client socket smtplib subprocess boto3 botocore stripe flask werkzeug django starlette
    fastapi celery random secrets time webbrowser getpass uuid.uuid1 uuid.uuid4 os.urandom os.system click.prompt
    click.confirm rich.prompt datetime.now datetime.utcnow datetime.today
"""
OUTSIDE = frozenset(PACKAGES.split())
# For a value of Python's own classes, the arguments that make its like.
VALUES: dict[str, Callable[[Any], list[object]]] = {
    **dict.fromkeys(("Decimal", "UUID", "PosixPath", "PurePosixPath", "Fraction"), lambda it: [str(it)]),
    **dict.fromkeys(("frozenset", "deque"), lambda it: [list(it)]),
    "OrderedDict": lambda it: [dict(it)],
    "date": lambda it: list(it.timetuple()[:3]),
    "datetime": lambda it: [*it.timetuple()[:6], *([0, it.tzinfo] if it.tzinfo else [])],
    "timedelta": lambda it: [it.days, it.seconds],
    "timezone": lambda it: [it.utcoffset(None)],
    "Pattern": lambda it: [it.pattern],
    "StringIO": lambda it: [it.getvalue()],
    "range": lambda it: [it.start, it.stop, it.step],
}
DATA = frozenset((*SCALARS, list, tuple, set, dict))
MAX_DEPTH = 5
MAX_UNWATCHABLE = 4000
MAX_FILES = 6
MAX_FILE_BYTES = 600

ticks = itertools.count()


def is_outside(dotted: str) -> bool:
    parts = dotted.split(".")
    return parts[0] in OUTSIDE or ".".join(parts[:2]) in OUTSIDE


class Handle:
    """Stands for an object in records."""

    __slots__ = ("born", "cls", "files", "home", "is_live", "is_outside", "kind", "makers", "uses", "watcher")

    def __init__(self, cls: type, kind: str, home: str) -> None:
        self.cls, self.kind, self.home = cls, kind, home
        self.is_outside = is_outside(home)
        # A test may have to stand in for it, so what is done with it counts.
        self.is_live = self.is_outside or kind == "foreign"
        self.born = next(ticks)
        self.makers: list[dict[str, Any]] = []
        self.uses: list[dict[str, Any]] = []
        self.files: list[dict[str, object]] | None = None
        self.watcher: object = None

    def describe(self) -> dict[str, object]:
        known = {"class": class_name(self.cls), "kind": self.kind, "makers": self.makers, "uses": self.uses}
        return {**known, "files": self.files}


class Objects:
    def __init__(self, root: str) -> None:
        self.root = root + os.sep
        self.temporary = realpath(os.environ.get("TMPDIR") or "/tmp") + os.sep  # noqa: S108
        self.known: dict[int, Handle] = {}
        # Those whose end cannot be seen, as they take no weak reference.
        self.unwatchable: list[int] = []
        self.own: weakref.WeakKeyDictionary[type, bool] = weakref.WeakKeyDictionary()
        self.own_files: set[str] = set()
        self.depth = 0
        # Whether the values encoded since it was reset hold a live object, and one that nothing can make.
        self.met_live = self.met_stranger = False

    def encode(self, value: object) -> object:
        kind = type(value)
        if kind in SCALARS:
            return scalar(value)
        if self.depth >= MAX_DEPTH:
            return UNAVAILABLE
        self.depth += 1
        try:
            return DataEncoder(self.refer).run(value)
        finally:
            self.depth -= 1

    def arguments(self, args: list[tuple[str | None, object]]) -> list[dict[str, object]]:
        return [{"name": name, "value": self.encode(value), "isKeyword": name is not None} for name, value in args]

    def refer(self, value: object) -> Handle:
        handle = self.handle(value)
        self.met_live |= handle.is_live
        self.met_stranger |= handle.kind in ("own", "iterator") and not handle.makers
        return handle

    def is_own(self, cls: type) -> bool:
        if cls not in self.own:
            file = class_name(cls)[2]
            self.own[cls] = file is not None and realpath(file) in self.own_files
        return self.own[cls]

    def handle(self, value: Any) -> Handle:
        cls, key = type(value), id(value)
        handle = self.known.get(key)
        if handle is not None and handle.cls is cls:
            return handle
        handle = self.meet(value, cls)
        # A value may have changed by the time it is next seen.
        if handle.makers and not handle.is_live:
            return handle
        self.known[key] = handle
        try:
            handle.watcher = weakref.ref(value, lambda _, forget=self.known.pop: forget(key, None))  # type: ignore[misc]
        except TypeError:
            self.unwatchable.append(key)
            if len(self.unwatchable) > MAX_UNWATCHABLE:
                self.known.pop(self.unwatchable.pop(MAX_UNWATCHABLE // 2), None)
        return handle

    def meet(self, value: Any, cls: Any) -> Handle:
        if cls is types.ModuleType:
            return Handle(cls, "module", value.__name__)
        if issubclass(cls, type):
            return Handle(value, "class", value.__module__)
        if issubclass(cls, FUNCTIONS):
            home = getattr(value, "__module__", None) or type(getattr(value, "__self__", None)).__module__
            return Handle(cls, "function", f"{home}.{getattr(value, '__name__', '')}")
        is_own = self.is_own(cls)
        is_inert = cls.__module__ in ("logging", "re", "builtins") or cls.__name__ in VALUES
        is_iterator = cls.__module__ == "builtins" and (hasattr(cls, "__next__") or hasattr(cls, "__await__"))
        kind = "own" if is_own else "iterator" if is_iterator else "inert" if is_inert else "foreign"
        handle = Handle(cls, kind, cls.__module__)
        args, met = self.arguments_for(value, cls), self.met_live
        if args is not None:
            self.met_live = False
            handle.makers.append({"args": self.arguments(args)})
            handle.is_live, self.met_live = self.met_live, met
        return handle

    def arguments_for(self, value: Any, cls: Any) -> list[tuple[str | None, object]] | None:
        """What to call its class with, for a value or a record of fields."""
        if cls.__name__ in VALUES and is_standard(class_name(cls)[2] or "<frozen"):
            return [(None, it) for it in VALUES[cls.__name__](value)]
        if issubclass(cls, BaseException):
            return [(None, it) for it in value.args]
        if issubclass(cls, str):
            return [(None, str.__str__(value))]
        if issubclass(cls, tuple) and hasattr(cls, "_fields"):
            return list(zip(cls._fields, value))
        names = [name for name, field in getattr(cls, "__dataclass_fields__", {}).items() if field.init]
        names = names or list(getattr(cls, "__pydantic_fields__", ()))
        return [(name, object.__getattribute__(value, name)) for name in names] or None

    def argument(self, value: object) -> object:
        """As `encode`, but long texts stay whole, and paths are made to hold in another checkout."""
        is_path = type(value).__name__ == "PosixPath"
        if not is_path and type(value) is not str:
            return self.encode(value)
        text = str(value)
        if not is_path and (os.sep not in text or len(text) > 300 or "\n" in text or "\0" in text):  # noqa: PLR2004
            return text if len(text) <= 20_000 else scalar(text)  # noqa: PLR2004
        path = abspath(text)
        if path.startswith(self.root) and exists(path):
            return self.encode(type(value)(path[len(self.root) :]))  # type: ignore[call-arg]
        if path.startswith(self.root) or not path.startswith(self.temporary) or not isdir(dirname(path)):
            return self.encode(value)
        handle = Handle(type(value), "path", "")
        handle.files = files_at(path)
        return handle


def files_at(path: str) -> list[dict[str, object]]:
    """The path's own name, then what lies below it: each with its text, or with whether it is a folder."""
    found: list[dict[str, object]] = []
    pending = [path]
    while pending and len(found) < MAX_FILES:
        at, text = pending.pop(0), None
        if isdir(at):
            pending += [join(at, name) for name in sorted(listdir(at)) if not name.startswith(".")]
        elif isfile(at) and getsize(at) <= MAX_FILE_BYTES and not at.endswith("env"):
            with open(at, encoding="utf-8", errors="replace") as opened:
                text = opened.read()
        found.append({"path": relpath(at, dirname(path)), "text": text, "isFolder": isdir(at)})
    return found
