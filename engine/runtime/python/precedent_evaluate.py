"""Runs one program, and reports what it did."""

from __future__ import annotations

import ast
import asyncio
import contextlib
import dis
import functools
import importlib
import inspect
import os
import resource
import signal
import sys
import threading
from collections.abc import Coroutine, Iterator
from time import process_time
from types import CodeType
from typing import Any

import precedent_counters as counters
import pytest
from precedent_encode import UNAVAILABLE, UNREAD, attempt, class_name, encode
from precedent_tracer import Tracer
from precedent_watch import PROGRAM, Watch

Json = dict[str, Any]

MAX_MESSAGE = 4000
CPU_SECONDS = 1.0
# A program that runs with a mutant is known to be quick without it.
MUTANT_CPU_SECONDS = 0.4
TICK_SECONDS = 0.05
# A program is blocked after this many ticks in a row without work, or this many in all with little.
IDLE_TICKS = 5
DROWSY_TICKS = 40
BLOCKED_EXIT_CODE = 113
RAISE = dis.opmap["RAISE_VARARGS"]


def describe_error(error: BaseException) -> str:
    text = attempt(str, error)
    return f"{type(error).__name__}: {'' if text is UNREAD else text}"[:MAX_MESSAGE]


def bind(wanted: Json) -> object:
    """What an import statement binds to its name."""
    specifier, member = wanted["specifier"], wanted["member"]
    module = sys.modules.get(specifier) or importlib.import_module(specifier)
    if member is None:
        return sys.modules[wanted["name"]] if wanted["name"] == specifier.partition(".")[0] else module
    if hasattr(module, member):
        return getattr(module, member)
    if hasattr(module, "__path__"):
        return importlib.import_module(f"{specifier}.{member}")
    raise ImportError(f"cannot import name {member!r} from {specifier!r}")


@functools.lru_cache(maxsize=4096)
def compiled(text: str, mode: str, is_async: bool) -> CodeType:
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT if is_async else 0
    code: CodeType = compile(text, PROGRAM, mode, flags, dont_inherit=True)
    return code


def facts_of(error: BaseException) -> Json:
    """Where an exception began, and whether a `raise` statement began it."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if last is None:
        return {"origin": None, "byInterpreter": True}
    code = last.tb_frame.f_code
    is_misuse = type(error) is TypeError and "must derive from BaseException" in str(error)
    is_side_effect = code.co_name == "_execute_mock_call"
    return {
        "origin": PROGRAM if is_side_effect else code.co_filename,
        "byInterpreter": code.co_code[last.tb_lasti] != RAISE or is_misuse,
    }


@contextlib.contextmanager
def time_limits(cpu_seconds: float) -> Iterator[None]:
    """Kills the process if it computes or blocks for too long. Neither measure grows with the machine's load."""
    cpu, sleeps, idle, drowsy = process_time(), 0, 0, 0

    def tick(*_: object) -> None:
        nonlocal cpu, sleeps, idle, drowsy
        now, slept = process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw
        # Each tick ends one sleep. A program that is only kept from the processor does not sleep.
        idle = idle + 1 if slept == sleeps + 1 and now - cpu < TICK_SECONDS / 50 else 0
        drowsy += slept > sleeps and now - cpu < TICK_SECONDS / 5
        cpu, sleeps = now, slept
        if idle >= IDLE_TICKS - 1 or drowsy >= DROWSY_TICKS:
            os._exit(BLOCKED_EXIT_CODE)

    signal.signal(signal.SIGALRM, tick)
    signal.setitimer(signal.ITIMER_REAL, TICK_SECONDS, TICK_SECONDS)
    signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.setitimer(signal.ITIMER_PROF, 0)


@contextlib.contextmanager
def restoring(watch: Watch) -> Iterator[None]:
    """Puts back the working folder, the environment, the standard streams and the patches that were left on."""
    folder, streams = os.getcwd(), (sys.stdin, sys.stdout, sys.stderr, sys.argv)
    raw_env: dict[bytes, bytes] = os.environb._data  # type: ignore[attr-defined]
    env = raw_env.copy()
    patch_count = len(active_patches())
    sys.stdin = watch.stdin
    try:
        yield
    finally:
        for patch in reversed(active_patches()[patch_count:]):
            attempt(patch.stop)
        sys.stdin, sys.stdout, sys.stderr, sys.argv = streams
        if raw_env != env:
            os.environb.clear()
            os.environb.update(env)
        attempt(os.chdir, folder)


def active_patches() -> list[Any]:
    mock = sys.modules.get("unittest.mock")
    return list(mock._patch._active_patches) if mock else []


class Run:
    """One program. Its steps share one set of globals, so that lambdas, classes and comprehensions see them all."""

    def __init__(self, program: Json, scope: Json, fuel: int) -> None:
        self.program = program
        self.scope = scope
        self.fuel = fuel
        self.steps = [compiled(step, "exec", program["isAsync"]) for step in program["steps"]]
        self.before, self.after = ([compiled(e, "eval", False) for e in program[key]] for key in ("before", "after"))
        self.report: Json = {"compared": [], "outOfFuel": False}
        # Reported without being awaited, and so to be closed before Python warns of them.
        self.coroutines: list[Coroutine[Any, Any, Any]] = []
        self.is_over = False

    def refuel(self, log_comparisons: bool) -> None:
        counters.take()
        counters.begin(self.program["mutant"], self.fuel, log_comparisons and self.program["isTraced"])

    def collect(self, key: str) -> None:
        self.report[key] = list(counters.take())
        self.report["outOfFuel"] |= counters.exhausted
        self.report["compared"] += [[encode(side, False) for side in pair] for pair in counters.comparisons()]

    def observe(self, expressions: list[CodeType]) -> list[object]:
        self.refuel(False)
        values = [attempt(eval, code, self.scope) for code in expressions]
        full = self.program["full"]
        return [UNAVAILABLE if value is UNREAD else encode(value, full, self.coroutines.append) for value in values]

    async def execute(self) -> None:
        sites = "setUpSites"
        self.refuel(True)
        for index, code in enumerate(self.steps):
            if index == len(self.steps) - 1:
                self.collect(sites)
                self.report["before"] = self.observe(self.before)
                sites = "actionSites"
                self.refuel(True)
            try:
                result = eval(code, self.scope)
                if code.co_flags & inspect.CO_COROUTINE:
                    await result
            except BaseException as error:  # noqa: BLE001
                self.collect(sites)
                self.refuel(False)
                self.fail(index, error)
                break
        else:
            self.collect(sites)
        if sites == "actionSites":
            self.report["after"] = self.observe(self.after)
        for coroutine in self.coroutines:
            attempt(coroutine.close)
        self.is_over = True

    def fail(self, step: int, error: BaseException) -> None:
        self.report["outOfFuel"] |= isinstance(error, (RecursionError, counters.OutOfFuel))
        if isinstance(error, MemoryError):
            self.report["stopped"] = "it ran out of memory"
        text = attempt(str, error)
        message = "" if text is UNREAD else text[:MAX_MESSAGE]
        self.report["threw"] = {"step": step, "class": class_name(type(error)), "message": message, **facts_of(error)}


def evaluate(program: Json, scope: Json, watch: Watch, fuel: int) -> Json:
    """`scope` holds the test module's name and the fixtures."""
    try:
        scope = {"pytest": pytest, **{wanted["name"]: bind(wanted) for wanted in program["imports"]}, **scope}
        run = Run(program, scope, fuel)
    except BaseException as error:  # noqa: BLE001
        return {"invalid": describe_error(error)}
    threads = threading.active_count()
    with restoring(watch), time_limits(CPU_SECONDS if program["mutant"] < 0 else MUTANT_CPU_SECONDS):
        trace = watch.begin()

        def blame(failure: Any) -> None:
            trace.stopped = trace.stopped or f"it left an error unhandled: {describe_error(failure.exc_value)}"

        threading.excepthook = blame
        tracer = scope["_precedent_tracer"] = Tracer()
        counters.on_entry = tracer.enter if program["isTraced"] else None
        if program["isAsync"]:
            attempt(asyncio.run, run.execute())
        else:
            attempt(run.execute().send, None)
        if threading.active_count() > threads:
            trace.touched.add("pending")
        watch.end()
    counters.on_entry = None
    counters.begin(-1, sys.maxsize, False)
    if not run.is_over:
        trace.stopped = trace.stopped or "it broke off"
    return {**trace.report(), **tracer.report(), **run.report}
