"""Gathers what a call did outside the project, at whatever depth: the view of a test that keeps the modules real."""

from __future__ import annotations

from precedent_objects import DATA, Handle
from precedent_send import written

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from precedent_recorder import Frame

MAX_EVENTS = 150


class Depth:
    def __init__(self) -> None:
        # By identity, in the order in which they ended.
        self.events: dict[int, dict[str, Any]] = {}
        # Each as `file:name`.
        self.names: dict[Handle, str] = {}
        # The project's own functions and modules, whose effects are those of the code inside them.
        self.own: set[Handle] = set()

    def take(self, frame: Frame) -> Depth:
        inner = frame.depth if frame.depth and frame.depth is not self else Depth()
        if len(self.events) < MAX_EVENTS:
            self.events.update(inner.events)
            self.events.update((id(event), event) for event in frame.events)
            self.names.update(inner.names)
            self.names.update((handle, f"{frame.module.file}:{name}") for handle, name in frame.names.items())
            self.own |= inner.own
        return self

    def outside(self) -> list[dict[str, Any]]:
        events = self.events.values()
        return [it for it in events if "on" not in it or (it["on"].kind != "own" and it["on"] not in self.own)]

    def written(self, record: dict[str, Any], frame: Frame) -> str:
        return written({**record, "isDeep": True}, self.take(frame).names, self.outside())


def deepen(frame: Frame, parent: Frame) -> None:
    """Hands the effects of a call that has ended to its caller."""
    if frame.module is parent.module and not frame.depth:
        return
    parent.depth = (parent.depth or Depth()).take(parent).take(frame)
    target = parent.pending[-1].target if parent.pending else None
    if frame.module is not parent.module and type(target) not in DATA:
        handle = parent.objects.handle(target)
        if not handle.is_outside and handle.kind != "foreign":
            parent.depth.own.add(handle)
