"""Notes what the assertions of an existing test file see, for `living/update`, which rewrites them to call this."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterator
from typing import TypeVar

from precedent_encode import encode

T = TypeVar("T")

# Taken before a test can patch them.
FILE = os.path.join(os.environ["PRECEDENT_CHANNEL"], "watched.jsonl")
open_file = open


class Watch:
    """Stands around one assertion, and keeps its failure from ending the test."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.actual: list[object] = []
        self.wanted: list[object] = []

    def value(self, value: T) -> T:
        self.actual = [value]
        return value

    def expected(self, value: T) -> T:
        self.wanted.append(value)
        return value

    @contextlib.contextmanager
    def thrown(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self.value([str(error), error])
            raise

    def __enter__(self) -> Watch:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        failure = None if error is None else f"{type(error).__name__}: {error}".encode(errors="replace").decode()
        seen = [[encode(value, full=True) for value in values if failure] for values in (self.actual, self.wanted)]
        with open_file(FILE, "a", encoding="utf-8") as file:
            file.write(json.dumps([self.number, failure, *seen]) + "\n")
        return True
