"""Notes what one call reads of its environment, and what it calls there. Each method hands its first argument back."""

from __future__ import annotations

import os
import sys
import types
from collections.abc import Iterator

from precedent_objects import DATA, OUTSIDE, Handle, Objects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_EVENTS = 60
MAX_ITEMS = 20
AWAITABLE = ("coroutine", "Future", "Task")


class Pending:
    """A call whose arguments are being evaluated, or that has not returned."""

    __slots__ = ("args", "inner_effect", "key", "target")

    def __init__(self, target: object, key: str | None) -> None:
        self.target, self.key, self.inner_effect = target, key, False
        self.args: list[tuple[str | None, object]] = []


class Listener:
    def __init__(self, objects: Objects) -> None:
        self.objects = objects
        self.events: list[dict[str, Any]] = []
        self.names: dict[Handle, str] = {}
        self.pending: list[Pending] = []
        self.waiting: list[Pending | None] = []
        self.coroutines: dict[int, Pending] = {}
        self.has_effect = False
        self.receiver: Handle | None = None
        self.last: object = None

    def named(self, name: str, value: Any) -> Any:
        if type(value) not in DATA:
            try:
                self.names[self.objects.handle(value)] = name
            except Exception:  # noqa: BLE001
                return value
        return value

    def of(self, value: Any) -> Any:
        self.last = value
        return value

    def read(self, value: Any, key: str) -> Any:
        target, self.last = self.last, None
        if type(target) not in DATA and value is not os.environ:
            self.tell(target, key, None, value)
        return value

    def item(self, value: Any, key: object) -> Any:
        target, self.last = self.last, None
        if type(target) not in DATA:
            self.tell(target, "__getitem__", [(None, key)], value)
        return value

    def on(self, target: Any, key: str | None) -> Any:
        self.pending.append(Pending(target, key))
        return target

    def given(self, value: Any, keyword: str | None = None) -> Any:
        if self.pending:
            self.pending[-1].args.append((keyword, value))
        return value

    def spread(self, values: Any) -> Any:
        for value in values if type(values) in (list, tuple) else ():
            self.given(value)
        return values

    def keyword(self, value: Any, name: str | None) -> Any:
        for key, item in [(name, value)] if name else value.items() if type(value) is dict else ():
            self.given(item, key)
        return value

    def gave(self, value: Any) -> Any:
        call = self.pending.pop() if self.pending else None
        if call and type(value).__name__ in AWAITABLE:
            self.coroutines[id(value)] = call
        elif call and type(call.target) not in DATA:
            self.tell(call.target, call.key, call.args, value, isEffect=call.inner_effect)
        return value

    def awaiting(self, value: Any) -> Any:
        call = self.coroutines.pop(id(value), None) or Pending(None, None)
        self.waiting.append(call)
        self.pending.append(call)
        return value

    def awaited(self, value: Any) -> Any:
        if self.pending and self.waiting:
            self.pending.pop()
            call = self.waiting.pop()
            if call and call.target is not None:
                self.tell(call.target, call.key, call.args, value, isEffect=call.inner_effect, isAsync=True)
        return value

    def caught(self, error: BaseException | None = None) -> None:
        call = self.pending[-1] if self.pending else None
        if call and type(call.target) not in DATA:
            facts = {"isEffect": call.inner_effect, "isAsync": call in self.waiting, "threw": True}
            self.tell(call.target, call.key, call.args, error or sys.exc_info()[1], **facts)
        self.pending, self.waiting = [], []

    def entered(self, manager: Any) -> Any:
        self.tell(manager, "__enter__", [], None)
        return manager

    def each(self, items: Any) -> Any:
        handle = self.objects.known.get(id(items))
        return self.iterate(items) if handle and handle.is_outside and handle.cls is type(items) else items

    def iterate(self, items: Any) -> Iterator[object]:
        seen: list[object] = []
        try:
            for item in items:
                seen += [item][: MAX_ITEMS - len(seen)]
                yield item
        finally:
            self.tell(items, "__iter__", [], seen)

    def tell(
        self, target: Any, key: str | None, args: list[tuple[str | None, object]] | None, value: object, **facts: bool
    ) -> None:
        try:
            if target is os.environ or target is os.getenv or (target is os and key == "getenv"):
                if args and type(args[0][1]) is str and len(self.events) < MAX_EVENTS:
                    self.events.append({"variable": args[0][1], "value": os.environ.get(args[0][1])})
                return
            handle = self.objects.handle(target)
            is_effect = facts.get("isEffect") or (args is not None and f"{handle.home}.{key}" in OUTSIDE)
            is_effect = is_effect or (handle.is_outside and (args is not None or handle.kind == "foreign"))
            self.has_effect |= is_effect
            # A member of a module or a class may be a way out, as `Order.objects` is.
            is_way = args is None and handle.kind in ("module", "class") and type(value) not in DATA
            is_way = is_way and type(value) is not types.FunctionType
            if handle is self.receiver or len(self.events) >= MAX_EVENTS:
                return
            answer = self.objects.handle(value) if is_way else None
            if answer and (answer.is_live or answer.home in ("datetime", "urllib.request")):
                self.events.append({"on": handle, "key": key, "value": answer})
            elif is_effect or handle.is_live or (handle.kind in ("function", "class") and self.is_stand_in(handle)):
                given = None if args is None else self.objects.arguments(args)
                facts["isEffect"] = is_effect
                self.events.append(
                    {"on": handle, "key": key, "args": given, "value": self.objects.encode(value), **facts}
                )
        except Exception:  # noqa: BLE001, S110
            pass

    def is_stand_in(self, handle: Handle) -> bool:
        """Whether it is `datetime`, all of whose uses must be known to replace it."""
        return handle.home == "datetime" and handle in self.names
