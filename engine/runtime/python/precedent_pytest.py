"""A pytest plugin that runs one file alone, and writes a report of the shape that jest and vitest share."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

TEST_FILE = Path(os.environ["PRECEDENT_TEST_FILE"])
REPORT = Path(os.environ["PRECEDENT_REPORT"])
MARKS = os.environ["PRECEDENT_MARKS"]
# Options of pytest and its plugins that would measure, spread, reorder, repeat, cut short or report the run.
NEUTRAL: dict[str, object] = {
    "cov_source": [],
    "numprocesses": 0,
    "dist": "no",
    "tx": [],
    "looponfail": False,
    "randomly_reorganize": False,
    "randomly_seed": 1,
    "random_order_enabled": False,
    "random_order_bucket": "none",
    "reruns": 0,
    "maxfail": 0,
    "timeout": 0,
    "forked": False,
    "testmon": False,
    "usepdb": False,
    "doctestmodules": False,
    "xmlpath": None,
    "htmlpath": None,
    "basetemp": None,
}

# Taken before the project's code can patch it.
mkdir = os.mkdir
mark_numbers = itertools.count()
files = [TEST_FILE]
homes: dict[str, Path] = {}
tests: dict[str, dict[str, Any]] = {}
errors: list[str] = []


def neutralize(options: object) -> None:
    vars(options).update({name: value for name, value in NEUTRAL.items() if hasattr(options, name)})


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Iterator[None]:
    neutralize(early_config.known_args_namespace)
    yield


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> Iterator[None]:
    neutralize(config.option)
    yield


def marked(applies: bool) -> Iterator[None]:
    """Tells the engine which effects are the test file's, by writes that fail and so take their place among them."""
    for name in ("open", "close"):
        if applies:
            with contextlib.suppress(OSError):
                mkdir(f"{MARKS}/{name}{next(mark_numbers)}")
        if name == "open":
            yield


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Iterator[None]:
    yield from marked(isinstance(collector, pytest.Module))


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Iterator[None]:
    yield from marked(not item.config.pluginmanager.has_plugin("precedent_probe"))


def is_collected(config: pytest.Config, file: Path) -> bool:
    """Whether a plain `pytest` would find the file. One that is named is collected whatever the config says."""
    roots = [found for pattern in config.getini("testpaths") for found in expand(config.rootpath, pattern)]
    is_in_reach = not roots or any(file.is_relative_to(root) for root in roots)
    return is_in_reach and any(file.match(pattern) for pattern in config.getini("python_files"))


def expand(root: Path, pattern: str) -> list[Path]:
    found = root.glob(pattern) if "*" in pattern and not os.path.isabs(pattern) else [root / pattern]
    return [Path(os.path.normpath(path)) for path in found if path.exists()]


def pytest_configure(config: pytest.Config) -> None:
    if not is_collected(config, TEST_FILE):
        raise pytest.UsageError("No test files found")
    # This drops the paths of `addopts`. Pytest takes a bracket for the start of a parameter, so name a folder above it.
    names = map(os.path.relpath, files)
    config.args = [os.path.dirname(name.partition("[")[0]) or "." if "[" in name else name for name in names]


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    return None if any(file.is_relative_to(collection_path) for file in files) else True


def pytest_itemcollected(item: pytest.Item) -> None:
    homes[item.nodeid] = item.path


def pytest_collectreport(report: pytest.CollectReport) -> None:
    if not report.passed:
        errors.append(report.longreprtext)


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    # A parameter's id may hold anything, `::` included.
    names, bracket, parameters = report.nodeid.partition("::")[2].partition("[")
    *groups, title = names.split("::")
    fresh = {"ancestorTitles": groups, "title": title + bracket + parameters, "status": "passed", "failureMessages": []}
    test = tests.setdefault(report.nodeid, fresh)
    if not report.passed:
        test["status"] = report.outcome
        test["failureMessages"].append(report.longreprtext)


def pytest_sessionfinish() -> None:
    by_file: dict[Path, list[object]] = {TEST_FILE: []}
    for name, test in tests.items():
        by_file.setdefault(homes.get(name, TEST_FILE), []).append(test)
    message = "\n".join(errors)
    results = [{"name": str(file), "message": message, "assertionResults": own} for file, own in by_file.items()]
    REPORT.write_bytes(json.dumps({"testResults": results}, ensure_ascii=False).encode(errors="replace"))
