"""A pytest plugin that serves the engine's batches in forks of the process that imported the subject."""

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
from precedent_channel import Channel, dumps, read, write
from precedent_encode import UNREAD, attempt
from precedent_evaluate import BLOCKED_EXIT_CODE, Json, bind, describe_error, evaluate
from precedent_machine import disguise, order_folders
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
        order_folders(self.watch)
        if not self.settings["seeded"]:
            disguise(self.watch)
        # A `conftest.py` may import the subject long before we do.
        self.early = self.watch.begin()
        self.early.patience = float("inf")
        self.anchor: Any = None
        self.items: dict[tuple[str, ...], Any] = {}
        self.body: Callable[[Json], None] = lambda _: None
        self.failure: str | None = None
        self.has_run = False
        self.loaded: set[tuple[str, str | None]] = set()
        self.temporary = folder
        self.shared: set[Path] = set()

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
        self.temporary = factories[0].getbasetemp()
        self.shared = set(self.temporary.iterdir())
        self.channel.send({"say": "result", **report}, wait=True)
        while (batch := self.channel.receive()) is not None:
            self.fork(batch)
        os._exit(0)

    def clear_temporary(self) -> None:
        for left in set(self.temporary.iterdir()) - self.shared:
            attempt(os.unlink if left.is_symlink() else shutil.rmtree, left)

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
        self.body, self.has_run = body, False
        if fixtures not in self.items:

            def test(**given: object) -> None:
                self.has_run = True
                self.body(given)

            parameters = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY) for name in fixtures]
            test.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
            module, name = self.anchor.parent, f"{self.anchor.originalname}_{len(self.items)}"
            setattr(module.obj, name, test)
            self.items[fixtures] = module.ihook.pytest_pycollect_makeitem(collector=module, name=name, obj=test)[0]
        item = self.items[fixtures]
        # pytest blames a set-up for the warnings of an earlier program's garbage, which says nothing of the next try.
        for _ in range(2):
            self.failure = None
            item.ihook.pytest_runtest_protocol(item=item, nextitem=self.anchor)
            item._report_sections.clear()
            if self.has_run:
                break
        return self.failure

    def fork(self, batch: Json) -> None:
        # The collector would otherwise touch, and so copy, every page of the fork.
        gc.freeze()
        heard, tell = os.pipe()
        child = os.fork()
        if child == 0:
            try:
                with contextlib.suppress(ValueError, OSError):
                    resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
                self.serve(batch, tell)
            finally:
                os._exit(0)
        os.close(tell)
        os.set_blocking(heard, False)
        status = os.waitpid(child, 0)[1]
        told = attempt(read, heard, 1 << 16)
        os.close(heard)
        lines = [None] if told is UNREAD or not told else [json.loads(line) for line in told.splitlines()]
        if lines[-1] is None:
            self.clear_temporary()
            self.channel.send({"say": "done", "stopped": cause_of_death(status)})
        # These are now known not to hang, and later forks need not import them again.
        self.import_all([wanted for line in lines for wanted in line or ()], announce=False)

    def serve(self, batch: Json | None, tell: int) -> None:
        """In a fork. Tells its parent `null` before each batch, and afterwards what the batch was first to import."""
        while batch is not None:
            programs = batch["programs"]
            write(tell, b"null\n")
            imported = self.import_all([wanted for program in programs for wanted in program["imports"]], announce=True)
            is_sound = self.run_batch(programs)
            self.clear_temporary()
            write(tell, f"{dumps(imported)}\n".encode())
            self.channel.send({"say": "done", "stopped": None})
            batch = self.channel.receive_resuming() if is_sound else None

    def import_all(self, imports: list[Json], announce: bool) -> list[Json]:
        """Gives those that were new."""
        new = {key: wanted for wanted in imports if (key := (wanted["specifier"], wanted["member"])) not in self.loaded}
        for key, wanted in new.items():
            if announce:
                self.channel.send({"say": "loading", "specifier": wanted["specifier"]}, wait=True)
            attempt(bind, wanted)
            self.loaded.add(key)
        return list(new.values())

    def run_batch(self, programs: list[Json]) -> bool:
        """Stops early after a program that leaves a thread running or breaks a fixture. The engine sends the rest."""
        self.channel.send({"say": "started"}, wait=True)
        groups = itertools.groupby(programs, lambda program: bool(program["fixtures"]))
        return all(all(map(self.run_alone, run)) if alone else self.run_together(list(run)) for alone, run in groups)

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
