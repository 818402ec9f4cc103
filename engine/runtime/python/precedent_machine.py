"""Makes the machine answer as another would, so that a value which depends on it shows as unsteady."""

from __future__ import annotations

import glob
import inspect
import os
import platform
import socket
import sys
from typing import Any, Callable, NamedTuple

from precedent_watch import Watch, wrap


class Version(NamedTuple):
    major: int
    minor: int
    micro: int
    releaselevel: str
    serial: int


class Listing:
    """What `os.scandir` gives, in an order of our choice."""

    def __init__(self, entries: list[Any]) -> None:
        self.entries = iter(entries)

    def __next__(self) -> Any:
        return next(self.entries)

    def __iter__(self) -> Listing:
        return self

    __enter__ = __iter__

    def close(self, *_error: object) -> None:
        self.entries = iter(())

    __exit__ = close


def order_folders(watch: Watch) -> None:
    """Each file system lists a folder in an order of its own. Hardly an entry has the same place in our two."""

    def ordered(entries: list[Any], name: Callable[[Any], Any]) -> list[Any]:
        entries.sort(key=name, reverse=not watch.seeded)
        if not watch.seeded and len(entries) % 2:
            entries.append(entries.pop(len(entries) // 2))
        return entries

    wrap(os, "listdir", lambda real, *args, **keywords: ordered(real(*args, **keywords), str))
    wrap(os, "scandir", lambda real, *args, **keywords: Listing(ordered(list(real(*args, **keywords)), repr)))
    # From Python 3.13, pathlib's globs hold on to the real one.
    globber = getattr(glob, "_StringGlobber", None)
    if inspect.isbuiltin(getattr(globber, "scandir", None)):
        vars(glob)["_StringGlobber"].scandir = os.scandir


def disguise(watch: Watch) -> None:
    major, minor, micro, level, serial = sys.implementation.version
    sys.implementation.version = Version(major, minor, micro + 1, level, serial)  # type: ignore[assignment]
    version = (str(major), str(minor + 1), str(micro + 1))
    answers: list[tuple[object, str, object]] = [
        (platform, "python_version", ".".join(version)),
        (platform, "python_version_tuple", version),
        (platform, "machine", "riscv64"),
        (platform, "libc_ver", ("glibc", "2.19")),
        *((platform, name, "other") for name in ("node", "release", "version", "processor", "platform", "system")),
        (socket, "gethostname", "other"),
        (os, "cpu_count", (os.cpu_count() or 0) + 1),
    ]

    def answering(answer: object) -> Callable[..., Any]:
        return lambda real, *args, **keywords: answer if watch.is_in_program else real(*args, **keywords)

    for owner, name, answer in answers:
        wrap(owner, name, answering(answer))
    older_library = answering("glibc 2.19")
    wrap(os, "confstr", lambda real, name: older_library(real, name) if name == "CS_GNU_LIBC_VERSION" else real(name))
