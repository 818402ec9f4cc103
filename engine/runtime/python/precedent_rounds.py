"""A pytest plugin that plays the engine's rounds: each runs some of a file's tests in a fork, with a mutant or none."""

from __future__ import annotations

import gc
import os
import signal
from pathlib import Path
from time import monotonic
from typing import Any

import precedent_counters as counters
import pytest
from precedent_channel import Channel

# Taken before a test can patch them. A library that freezes time replaces a module's functions, but not a tuple's.
CLOCK = (monotonic, signal.setitimer)


class Rounds:
    def __init__(self) -> None:
        self.channel = Channel(Path(os.environ["PRECEDENT_CHANNEL"]))
        self.status = self.message = ""

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "setup":
            self.channel.send({"say": "prepared", "sites": counters.take()})
        if not report.passed and self.status == "passed":
            # A test that is expected to fail has run, but vouches for nothing.
            self.status, self.message = report.outcome, report.longreprtext

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        if session.testsfailed or not session.items:
            return None
        paths = [[node.name for node in item.listchain() if isinstance(node, pytest.Class)] for item in session.items]
        tests = [[*path, item.name] for path, item in zip(paths, session.items)]
        self.channel.send({"say": "collected", "tests": tests, "sites": counters.take()})
        # The collector would otherwise touch, and so copy, every page of the fork.
        gc.freeze()
        while (round_ := self.channel.receive()) is not None:
            child = os.fork()
            if child == 0:
                try:
                    self.play(session, round_)
                finally:
                    os._exit(0)
            os.waitpid(child, 0)
            self.channel.send({"say": "done"})
        os._exit(0)

    def play(self, session: pytest.Session, round_: dict[str, Any]) -> None:
        now, set_timer = CLOCK
        mutant, tests = round_["mutant"], round_["tests"][:: -1 if round_["reversed"] else 1]
        session.config.option.tbstyle = "short" if mutant is None else "no"
        items = [session.items[test["index"]] for test in tests]
        for test, item, following in zip(tests, items, [*items[1:], None]):
            self.channel.send({"say": "began", "index": test["index"], "sites": []})
            counters.begin(-1 if mutant is None else mutant, round_["fuel"] or float("inf"), False)
            self.status, self.message, began = "passed", "", now()
            # The signal ends the fork, and the engine takes a test that never ended for one that failed.
            set_timer(signal.ITIMER_REAL, (test["limit"] or 0) / 1000)
            item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
            status = "failed" if counters.exhausted else self.status
            ended = {"status": status, "message": self.message, "milliseconds": int((now() - began) * 1000)}
            self.channel.send({"say": "ended", **ended, "sites": counters.take()})
            if status == "failed" and mutant is not None:
                return


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(Rounds())
