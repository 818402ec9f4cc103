"""Makes the machine answer as another would, so that a value which depends on it shows as unsteady."""

from __future__ import annotations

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
