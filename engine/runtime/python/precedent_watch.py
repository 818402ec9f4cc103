"""Notes what a program asks of its surroundings, and stops it from waiting."""

from __future__ import annotations

import datetime
import functools
import gc
import io
import os
import random
import selectors
import sys
import threading
import time
from types import FrameType
from typing import Any, Callable, NoReturn

from precedent_encode import is_standard

PROGRAM = "<program>"
RUNTIME = os.path.dirname(__file__)
# The seconds that a program may ask to sleep, in all.
PATIENCE = 0.25
# In an unseeded probe, programs take turns at this many dates, which differ in month, weekday and hour.
DATES = 12
DATE_STEP = (31 * 24 + 2) * 3600
IMPORT_PATIENCE = 3.0
MAX_PATHS = 32
ENV_HELPERS = {"os", "_collections_abc", "collections.abc", "posixpath", "pathlib", "pathlib._local", "getpass"}
MACHINERY = ("importlib", "_frozen_importlib", "linecache", "logging", "asyncio", "threading", "tempfile", "_pytest")
REMOVALS = {"os.remove", "os.rmdir", "os.rename", "shutil.rmtree"}
LOOKUPS = {"open", "os.listdir", "os.scandir", *REMOVALS}

real_lstat = os.lstat
real_urandom = os.urandom


class Stop(BaseException):
    """Ends a program that has no place in a test."""


class Trace:
    """What one program or import did."""

    def __init__(self) -> None:
        # Each variable, with the modules that read it.
        self.env: dict[str, set[str]] = {}
        self.touched: set[str] = set()
        self.paths: dict[str, bool] = {}
        self.stopped: str | None = None
        self.slept = 0.0
        self.patience = PATIENCE

    def report(self) -> dict[str, Any]:
        paths = list(self.paths.items())
        return {"env": list(self.env), "touched": sorted(self.touched), "paths": paths, "stopped": self.stopped}


class Wrapper:
    """Stands in for a built-in function, and like it does not become a method in a class."""

    def __init__(self, real: Callable[..., Any], around: Callable[..., Any]) -> None:
        functools.update_wrapper(self, real)
        self.call = functools.partial(around, real)

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self.call(*args, **keywords)

    def __reduce__(self) -> str:
        return str(vars(self)["__name__"])


def wrap(owner: object, name: str, around: Callable[..., Any]) -> None:
    real = getattr(owner, name)
    wrapper = Wrapper(real, around)
    wrapper.__module__ = getattr(owner, "__name__", "")
    setattr(owner, name, wrapper)
    for supported in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks, os.supports_effective_ids):
        if real in supported:
            supported.add(wrapper)


def module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def caller(passes: Callable[[str], bool]) -> FrameType | None:
    """The nearest frame outside the standard library, if the call came through no module but those that `passes`."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        file = frame.f_code.co_filename
        if not file.startswith(RUNTIME):
            if not passes(module_of(frame)) and (is_standard(file) or module_of(frame).startswith(MACHINERY)):
                return None
            if not is_standard(file):
                return frame
        frame = frame.f_back
    return None


def called_for_code() -> bool:
    """Whether the running call serves the code under test, as opposed to imports, logs or pytest."""
    return caller(lambda module: not module.startswith(MACHINERY)) is not None


class Watch:
    def __init__(self, clock_shift: float, seeded: bool) -> None:
        self.trace: Trace | None = None
        self.seeded = seeded
        # The seconds by which the clocks ran ahead, in place of sleeping.
        self.skipped = 0.0
        self.programs = 0
        self.twin = random.Random()
        self.home = os.environ.get("HOME")
        self.watch_env()
        self.watch_clock(clock_shift)
        self.watch_waits()
        for owner, name in ((os, "urandom"), (random, "_urandom")):
            wrap(owner, name, self.touching("random"))
        for name in ("stat", "lstat", "access"):
            wrap(os, name, self.look_up)
        sys.addaudithook(self.audit)
        self.stdin = Input(self)

    def begin(self) -> Trace:
        seed = 0 if self.seeded else int.from_bytes(real_urandom(8), "big")
        random.seed(seed)
        self.twin.seed(seed)
        self.programs += 1
        self.trace = Trace()
        return self.trace

    def end(self) -> None:
        if self.trace and random._inst.random() != self.twin.random():
            self.trace.touched.add("random")
        self.trace = None

    @property
    def is_in_program(self) -> bool:
        """As opposed to an import, which is given more patience."""
        return self.trace is not None and self.trace.patience == PATIENCE

    def stop(self, reason: str) -> NoReturn:
        if self.trace:
            self.trace.stopped = self.trace.stopped or reason
        raise Stop(reason)

    def touch(self, name: str) -> None:
        if self.trace and name not in self.trace.touched and called_for_code():
            self.trace.touched.add(name)

    def touching(self, name: str) -> Callable[..., Any]:
        def around(real: Callable[..., Any], *args: Any) -> Any:
            self.touch(name)
            return real(*args)

        return around

    def move_clock(self, name: str, shift: float) -> None:
        def lead() -> float:
            self.touch("clock")
            if name != "time":
                return self.skipped
            self.touch("date")
            return self.skipped + shift + (self.programs % DATES * DATE_STEP if self.trace and not self.seeded else 0)

        wrap(time, name, lambda real: lead() + real())
        wrap(time, f"{name}_ns", lambda real: int(lead() * 10**9) + real())

    def watch_env(self) -> None:
        read = self.read_env

        class Environ(os._Environ):  # type: ignore[type-arg]
            def __getitem__(self, name: str) -> Any:
                read(name, self._data.get(b"HOME"))  # type: ignore[attr-defined]
                return super().__getitem__(name)

        os.environ.__class__ = Environ

    def read_env(self, name: str, home: bytes | None) -> None:
        if not self.trace or type(name) is not str:
            return
        if name == "HOME":
            # A test that has moved the home folder is in control of it.
            if home is None or os.fsdecode(home) == self.home:
                self.touch("home")
            return
        frame = caller(ENV_HELPERS.__contains__)
        if frame and "-packages/" not in frame.f_code.co_filename:
            self.trace.env.setdefault(name, set()).add(module_of(frame))

    def watch_clock(self, shift: float) -> None:
        self.move_clock("time", shift)
        self.move_clock("monotonic", 0)
        self.move_clock("perf_counter", 0)
        moved_time = time.time
        for name in ("localtime", "gmtime", "ctime"):
            wrap(time, name, lambda real, seconds=None: real(moved_time() if seconds is None else seconds))
        moved_localtime = time.localtime
        wrap(time, "strftime", lambda real, form, *moment: real(form, *(moment or [moved_localtime()])))

        def now(cls: Any, tz: datetime.tzinfo | None = None) -> Any:
            return cls.fromtimestamp(moved_time(), tz)

        def utcnow(cls: Any) -> Any:
            return now(cls, datetime.timezone.utc).replace(tzinfo=None)

        # Changing the class itself, behind its read-only view, keeps `isinstance` and C extensions working.
        for members in gc.get_referents(vars(datetime.datetime)):
            self.real_datetime = dict(members)
            members.update(now=classmethod(now), utcnow=classmethod(utcnow))
        (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()

    def watch_waits(self) -> None:
        wrap(time, "sleep", lambda real, seconds: real(self.wait(seconds)))
        real_select = selectors.DefaultSelector.select

        def select(selector: Any, timeout: float | None = None) -> Any:
            # An event loop that listens only to itself has nothing but its timers to wait for.
            is_idle = timeout != 0 and len(selector.get_map()) == 1 and threading.active_count() == 1
            if is_idle and module_of(sys._getframe(1)) == "asyncio.base_events":
                remaining = self.wait(float("inf") if timeout is None else timeout)
                timeout = timeout and remaining
            return real_select(selector, timeout)

        selectors.DefaultSelector.select = select  # type: ignore[method-assign,assignment]

    def wait(self, seconds: float) -> float:
        """How long to sleep in earnest: not at all, if no other thread could make use of the time."""
        is_valid = isinstance(seconds, (int, float)) and seconds > 0
        if not self.trace or not is_valid or threading.current_thread() is not threading.main_thread():
            return seconds
        self.trace.slept += seconds
        if self.trace.slept > self.trace.patience:
            self.stop("it waited for too long")
        if threading.active_count() > 1 or self.trace.patience > PATIENCE:
            return seconds
        self.skipped += seconds
        return 0

    def look_up(self, real: Callable[..., Any], *args: Any, **keywords: Any) -> Any:
        if args and keywords.get("dir_fd") is None:
            self.note_path(args[0])
        return real(*args, **keywords)

    def audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event in LOOKUPS and self.trace:
            # Closing it would close one of the runner's own files.
            if event == "open" and isinstance(args[0], int) and not is_standard(sys._getframe(1).f_code.co_filename):
                self.stop("it opened a file descriptor by its number")
            self.note_path(args[0])
            if event in REMOVALS:
                self.touch("removal")

    def note_path(self, path: object) -> None:
        trace = self.trace
        if not trace or len(trace.paths) >= MAX_PATHS or not isinstance(path, (str, bytes, os.PathLike)):
            return
        # `rmtree` walks by descriptor, so its names are not relative to the working folder.
        if not called_for_code() or in_rmtree():
            return
        try:
            absolute = os.path.abspath(os.fsdecode(path))
            trace.paths.setdefault(absolute, exists(absolute))
        except (OSError, TypeError, ValueError):
            pass


def in_rmtree() -> bool:
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_code.co_filename.startswith(RUNTIME):
        frame = frame.f_back
    return frame is not None and frame.f_code.co_name.startswith("_rmtree_safe_fd")


def exists(path: str) -> bool:
    try:
        real_lstat(path)
    except OSError:
        return False
    return True


class Input(io.TextIOBase):
    """A standard input that stops whoever reads it."""

    def __init__(self, watch: Watch) -> None:
        self.watch = watch

    def read(self, _size: int | None = -1) -> NoReturn:
        self.watch.stop("it read standard input")

    readline = read

    @property
    def buffer(self) -> Input:
        return self
