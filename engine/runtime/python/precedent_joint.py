"""A pytest plugin that has the test file run among others, and skips their tests once their time is up."""

from __future__ import annotations

import json
import os
from pathlib import Path
from time import monotonic

import pytest
from precedent_pytest import TEST_FILE, files, is_collected

REQUEST = json.loads(Path(os.environ["PRECEDENT_JOINT"]).read_bytes())
DEADLINE = monotonic() + REQUEST["seconds"]


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    files[:] = [file for file in map(Path, REQUEST["files"]) if is_collected(config, file)]


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    if item.path != TEST_FILE and monotonic() > DEADLINE:
        pytest.skip()
