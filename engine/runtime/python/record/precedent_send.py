"""Writes a record as JSON, and sends it to `precedent record`."""

from __future__ import annotations

import contextlib
import json
from os import O_NONBLOCK, O_WRONLY, close, getpid, set_blocking, write
from os import open as open_descriptor
from threading import get_ident

from precedent_objects import Handle

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_OBJECTS = 40
# With its heading, the most that a pipe takes in one piece.
CHUNK = 4000


def written(record: dict[str, Any], names: dict[Handle, str], events: list[dict[str, Any]]) -> str:
    """With the objects that it refers to, and only the events on these: a test cannot stand in for any other."""
    numbers: dict[Handle, int] = {}
    handles: list[Handle] = []
    described: list[str] = []

    def refer(handle: Handle) -> object:
        if handle not in numbers and len(handles) < MAX_OBJECTS:
            numbers[handle] = len(handles)
            handles.append(handle)
        return ["ref", numbers[handle]] if handle in numbers else ["unavailable"]

    encode = json.JSONEncoder(default=refer, separators=(",", ":"), check_circular=False).encode

    def dump(value: object) -> str:
        text = encode(value)
        while len(described) < len(handles):
            described.append(encode(handles[len(described)].describe()))
        return text

    used = {event.get("on") for event in events}
    opening = dump({**record, "names": [{"name": name, "value": it} for it, name in names.items() if it in used]})
    told = ",".join(dump(event) for event in events if "on" not in event or event["on"] in numbers)
    return f'{opening[:-1]},"events":[{told}],"objects":[{",".join(described)}]}}'


def send(session: str, line: str) -> None:
    """The pipe is opened anew each time, since the program may close descriptors that it does not know."""
    with contextlib.suppress(OSError):
        pipe = open_descriptor(f"{session}/pipe", O_WRONLY | O_NONBLOCK)
        try:
            set_blocking(pipe, True)
            for at in range(0, len(line), CHUNK):
                more = "+" if at + CHUNK < len(line) else "."
                write(pipe, f"{getpid()}-{get_ident()} {more}{line[at : at + CHUNK]}\n".encode())
        finally:
            close(pipe)
