"""A pytest plugin that serves the engine's batches, each in a fork of the process that imported the subject."""

from __future__ import annotations

import contextlib
import gc
import importlib
import inspect
import itertools
import json
import os
import resource
import shutil
import signal
import sys
from pathlib import Path
from typing import Any, Callable

import precedent_counters as counters
import pytest
from precedent_channel import Channel, read, write
from precedent_encode import UNREAD, attempt
from precedent_evaluate import BLOCKED_EXIT_CODE, Json, bind, describe_error, evaluate
from precedent_machine import disguise
from precedent_watch import IMPORT_PATIENCE, Watch

MAX_MEMORY = 2 << 30


def cause_of_death(status: int) -> str:
    code = os.waitstatus_to_exitcode(status)
    if code == BLOCKED_EXIT_CODE:
        return "it waited for too long"
    if code == -signal.SIGPROF:
        return "it ran for too long"
    return "it tried to exit" if code >= 0 else f"it crashed: {signal.strsignal(-code)}"


class Probe:
    def __init__(self, folder: Path) -> None:
        self.settings: Json = json.loads((folder / "settings.json").read_text(encoding="utf-8"))
        self.channel = Channel(folder)
        self.watch = Watch(self.settings["clockShift"], self.settings["seeded"])
        if not self.settings["seeded"]:
            disguise(self.watch)
        # A `conftest.py` may import the subject long before we do.
        self.early = self.watch.begin()
        self.early.patience = float("inf")
        self.anchor: Any = None
        self.items: dict[tuple[str, ...], Any] = {}
        self.body: Callable[[Json], None] = lambda _: None
        self.failure: str | None = None
        self.preloaded: set[str] = set()

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        if isinstance(item, pytest.Function):
            self.anchor = item

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not report.passed:
            self.failure = self.failure or report.longreprtext[-2000:]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self) -> bool | None:
        if self.anchor is None:
            return None
        self.channel.send({"say": "hello", "pid": os.getpid()}, wait=True)
        report = self.import_subject()
        # This also sets up the fixtures of wider scope, which all forks then share.
        factories = []
        failure = self.in_test(("tmp_path_factory",), lambda given: factories.append(given["tmp_path_factory"]))
        if failure:
            self.channel.send({"say": "broken", "error": failure}, wait=True)
        temporary = factories[0].getbasetemp()
        shared = set(temporary.iterdir())
        self.channel.send({"say": "result", **report}, wait=True)
        while (programs := self.channel.receive()) is not None:
            self.fork(programs)
            for left in set(temporary.iterdir()) - shared:
                attempt(os.unlink if left.is_symlink() else shutil.rmtree, left)
        os._exit(0)

    def import_subject(self) -> Json:
        specifier = self.settings["subject"]["specifier"]
        trace = self.watch.begin()
        trace.patience = IMPORT_PATIENCE
        trace.env = {name: readers for name, readers in self.early.env.items() if specifier in readers}
        counters.begin(-1, self.settings["importFuel"], False)
        sys.stdin, stdin = self.watch.stdin, sys.stdin
        try:
            importlib.import_module(specifier)
            attempt(bind, self.settings["subject"])
        except BaseException as error:  # noqa: BLE001
            self.channel.send({"say": "unimportable", "error": describe_error(error)}, wait=True)
        sys.stdin = stdin
        counters.begin(-1, sys.maxsize, False)
        self.watch.end()
        self.channel.send({"say": "imported"}, wait=True)
        return {"actionSites": list(counters.take()), **trace.report()}

    def in_test(self, fixtures: tuple[str, ...], body: Callable[[Json], None]) -> str | None:
        """Runs `body` as a test beside the harness's own, and tells why its set-up or teardown failed."""
        self.body, self.failure = body, None
        if fixtures not in self.items:

            def test(**given: object) -> None:
                self.body(given)

            parameters = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY) for name in fixtures]
            test.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
            module, name = self.anchor.parent, f"{self.anchor.originalname}_{len(self.items)}"
            setattr(module.obj, name, test)
            self.items[fixtures] = module.ihook.pytest_pycollect_makeitem(collector=module, name=name, obj=test)[0]
        item = self.items[fixtures]
        item.ihook.pytest_runtest_protocol(item=item, nextitem=self.anchor)
        item._report_sections.clear()
        return self.failure

    def fork(self, programs: list[Json]) -> None:
        # The collector would otherwise touch, and so copy, every page of the fork.
        gc.freeze()
        finished, finish = os.pipe()
        child = os.fork()
        if child == 0:
            try:
                with contextlib.suppress(ValueError, OSError):
                    resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
                self.run_batch(programs)
                write(finish, b".")
            finally:
                os._exit(0)
        os.close(finish)
        os.set_blocking(finished, False)
        status = os.waitpid(child, 0)[1]
        has_finished = attempt(read, finished, 1) == b"."
        os.close(finished)
        self.channel.send({"say": "done", "stopped": None if has_finished else cause_of_death(status)})
        if has_finished:
            # They are now known not to hang, and later forks need not import them again.
            self.import_all(programs, announce=False)
            self.preloaded.update(wanted["specifier"] for program in programs for wanted in program["imports"])

    def import_all(self, programs: list[Json], announce: bool) -> None:
        for wanted in {str(wanted): wanted for program in programs for wanted in program["imports"]}.values():
            if announce and wanted["specifier"] not in self.preloaded:
                self.channel.send({"say": "loading", "specifier": wanted["specifier"]}, wait=True)
            attempt(bind, wanted)

    def run_batch(self, programs: list[Json]) -> None:
        """Stops early after a program that leaves a thread running or breaks a fixture. The engine sends the rest."""
        self.import_all(programs, announce=True)
        self.channel.send({"say": "started"}, wait=True)
        for fixtures, group in itertools.groupby(programs, lambda program: tuple(program["fixtures"])):
            run = list(group)
            if not (all(map(self.run_alone, run)) if fixtures else self.run_together(run)):
                return

    def evaluate(self, program: Json, fixtures: Json) -> Json:
        scope = {"__name__": self.anchor.module.__name__, "__file__": self.anchor.module.__file__, **fixtures}
        return evaluate(program, scope, self.watch, self.settings["fuel"])

    def answer(self, program: Json, report: Json) -> bool:
        self.channel.send({"say": "result", **report}, wait=program["waits"])
        return "pending" not in report.get("touched", ())

    def run_alone(self, program: Json) -> bool:
        reports: list[Json] = []
        fixtures = tuple(program["fixtures"])
        failure = attempt(self.in_test, fixtures, lambda given: reports.append(self.evaluate(program, given)))
        if not reports:
            reports.append({"invalid": f"its fixtures cannot be set up: {fixtures if failure is UNREAD else failure}"})
        elif failure:
            reports[0]["stopped"] = f"it broke a fixture: {failure}"
        return self.answer(program, reports[0]) and not (failure and "stopped" in reports[0])

    def run_together(self, programs: list[Json]) -> bool:
        answers: list[bool] = []

        def body(_: Json) -> None:
            # What the project's own fixtures did is not the first program's doing.
            self.channel.send({"say": "started"}, wait=True)
            for program in programs:
                answers.append(self.answer(program, self.evaluate(program, {})))
                if not answers[-1]:
                    return

        failure = self.in_test((), body)
        if not answers:
            self.channel.send({"say": "broken", "error": failure}, wait=True)
        return all(answers) and not failure


PROBE = Probe(Path(os.environ["PRECEDENT_CHANNEL"]))


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(PROBE)
