"""A pytest plugin that has the test file run among others, and skips their tests once their time is up."""

from __future__ import annotations

import json
import os
from collections import Counter
from pathlib import Path
from time import monotonic

import pytest
from precedent_pytest import TEST_FILE, files, is_collected

REQUEST = json.loads(Path(os.environ["PRECEDENT_JOINT"]).read_bytes())
DEADLINE = monotonic() + REQUEST["seconds"]
MAX_ROWS = 5


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    files[:] = [file for file in map(Path, REQUEST["files"]) if is_collected(config, file)]


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """A table of thousands of rows leaves no more behind than its first few do."""
    rows: Counter[str] = Counter()

    def is_wanted(item: pytest.Item) -> bool:
        function = item.nodeid.partition("[")[0]
        rows[function] += 1
        return item.path == TEST_FILE or rows[function] <= MAX_ROWS

    items[:] = filter(is_wanted, items)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    if item.path != TEST_FILE and monotonic() > DEADLINE:
        pytest.skip()
