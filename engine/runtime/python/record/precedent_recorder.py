"""Watches calls, and sends those that took a new branch to `precedent record`. It never raises into the program."""

from __future__ import annotations

import contextlib
import contextvars
import functools
import json
import os
import sys
from types import TracebackType

from precedent_depth import Depth, deepen
from precedent_frame import MAX_EVENTS, Listener
from precedent_objects import DATA, Handle, Objects, ticks
from precedent_requests import Server, join, note_factory
from precedent_send import send, written

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A function is watched until it has used up its credit, which each new branch restores.
CREDIT = 2000
# What a call costs that comes from outside the project or holds a part of the environment, and any other. An effect
# makes it 1.
OUTER_COST = 20
INNER_COST = 400
# A branch is news to this many outermost calls, within this many hits.
CLAIMS = 2
MAX_HITS = 12
MAX_USES = 6

current: contextvars.ContextVar[Frame | None] = contextvars.ContextVar("precedent", default=None)


def running() -> Frame | None:
    frame = current.get()
    # A task keeps the context in which it was made.
    return None if frame is None or frame.is_over else frame


@functools.cache
def objects_of(session: str, root: str) -> Objects:
    send(session, json.dumps({"variables": dict(os.environ)}))
    return Objects(root)


def watch_requests(session: str, root: str, application: type) -> None:
    Server(session, objects_of(session, root), application.__module__.partition(".")[0]).watch(application)


class Module:
    def __init__(self, session: str, root: str, file: str, functions: list[Any], owners: list[int]) -> None:
        self.session, self.file, self.functions, self.owners = session, file, functions, owners
        self.objects = objects_of(session, root)
        self.objects.own_files.add(os.path.join(root, file))
        # For an entry, whether to watch the function; for a branch, whether to report it.
        self.open = [True] * len(owners)
        self.hits = [0] * len(owners)
        self.claims: dict[int, list[int]] = {}
        self.credits = [CREDIT] * len(functions)
        self.defaults: dict[int, dict[str, object]] = {}

    def enter(self, index: int, *values: Any) -> Frame:
        frame = Frame(self, index)
        try:
            frame.begin(values)
        except Exception:  # noqa: BLE001
            frame.call = {}
        frame.cost = INNER_COST if frame.parent and not frame.is_live else OUTER_COST
        self.refund(index, -frame.cost)
        return frame

    def refund(self, index: int, credit: int) -> None:
        self.credits[index] = min(CREDIT, self.credits[index] + credit)
        self.open[self.functions[index][-1]] = self.credits[index] > 0

    def hit(self, site: int, frame: Frame | None = None) -> None:
        """Makes the branch news for the running call, for the one that entered this module, and for the outermost."""
        index, frame = self.owners[site], frame or running()
        entry = self.functions[index][-1]
        is_watched = frame is not None and frame.module is self and frame.index == index
        self.hits[site] += 1
        claims = self.claims.setdefault(site, [])
        if not claims and self.hits[site] <= CLAIMS:
            self.refund(index, 2 * CREDIT)
        if (
            frame
            and len(claims) < CLAIMS
            and (frame.root.started not in claims or (is_watched and self.hits[site] == 2))
        ):
            claims.append(frame.root.started)
            frame.root.news.setdefault(self.file, set()).add(site)
            while frame and frame.module is self:
                frame.news.setdefault(self.file, set()).add(site)
                frame = frame.parent
        if site != entry and (len(claims) >= CLAIMS or self.hits[site] >= MAX_HITS):
            self.open[site] = False

    def defaults_of(self, index: int, scope: dict[str, Any]) -> dict[str, object]:
        if index not in self.defaults:
            owner, name, _, positional, *_ = self.functions[index]
            function = (vars(scope[owner]) if owner in scope else scope).get(name)
            for wrapping in ("__func__", "__wrapped__", "__wrapped__"):
                function = getattr(function, wrapping, function)
            given = zip(reversed(positional), reversed(getattr(function, "__defaults__", None) or ()))
            self.defaults[index] = {**dict(given), **(getattr(function, "__kwdefaults__", None) or {})}
        return self.defaults[index]


class Frame(Listener):
    def __init__(self, module: Module, index: int) -> None:
        super().__init__(module.objects)
        self.module, self.index, self.started = module, index, next(ticks)
        self.parent = running()
        self.root: Frame = self.parent.root if self.parent else self
        self.news: dict[str, set[int]] = {}
        self.call: dict[str, Any] = {}
        self.result: object = None
        self.depth: Depth | None = None
        self.cost = 0
        self.is_over = self.is_live = self.can_be_made = False

    def begin(self, values: tuple[Any, ...]) -> None:
        module, objects = self.module, self.objects
        owner, name, line, positional, keywords, positional_only, entry = module.functions[self.index]
        *named, rest, options = values
        defaults = module.defaults_of(self.index, sys._getframe(2).f_globals)
        objects.met_live = objects.met_stranger = False
        self.call = {"file": module.file, "class": owner, "name": name, "line": line, "started": self.started}
        args = []
        for at, (key, value) in enumerate(zip(positional + keywords, named)):
            is_keyword = at >= len(positional) or (key in defaults and not rest and at >= positional_only)
            if at == 0 and owner and key in ("self", "cls"):
                if key == "self":
                    self.receiver = objects.handle(value) if name == "__init__" else objects.refer(value)
                    self.call["on"] = self.receiver
            elif not is_keyword or key not in defaults or defaults[key] is not value:
                args.append({"name": key, "value": objects.argument(value), "isKeyword": is_keyword})
        args += [{"value": objects.argument(value)} for value in rest]
        args += [{"name": key, "value": objects.argument(options[key]), "isKeyword": True} for key in options]
        self.call["args"] = args
        for handle in (arg["value"] for arg in args):
            if type(handle) is Handle and handle.kind == "function":
                handle.is_live = True
        self.is_live, self.can_be_made = objects.met_live, not objects.met_stranger
        if module.hits[entry] < MAX_HITS:
            module.hit(entry, self)

    def __enter__(self) -> Frame:
        current.set(self)
        return self

    def returned(self, value: Any) -> Any:
        self.result = value
        return value

    def note(self) -> None:
        """For a generator, of which only the arguments are known."""
        with contextlib.suppress(Exception):
            self.report({})

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        try:
            current.set(self.parent)
            self.is_over = True
            if error is not None:
                self.caught(error)
            self.finish(error)
        except Exception:  # noqa: BLE001, S110
            pass
        # Closures may hold the frame for long.
        self.result, self.last, self.coroutines = None, None, {}

    def finish(self, error: BaseException | None) -> None:
        parent, receiver, call = self.parent, self.receiver, self.call
        if self.has_effect or (self.news and not parent):
            self.module.refund(self.index, CREDIT if self.news else self.cost - 1)
        if self.has_effect and parent:
            parent.has_effect = True
            deepen(self, parent)
        elif not parent:
            join(self)
        note_factory(self)
        if parent and (parent.module is self.module or not self.has_effect):
            parent.events += self.events[: MAX_EVENTS - len(parent.events)]
            if parent.module is self.module:
                parent.names.update(self.names)
        elif parent and parent.pending:
            parent.pending[-1].inner_effect = True
        call["ended"] = next(ticks)
        name = call["name"]
        is_public = not name.startswith("_") or name.endswith("__")
        if name == "__init__" and receiver:
            made = {"args": call["args"]}
            receiver.makers, receiver.is_live = [made] * self.can_be_made, self.is_live or self.has_effect
            call = self.call = {**call, "on": None}
        elif error is None and is_public and self.can_be_made and not self.has_effect:
            self.remember_making()
            is_outermost = parent is None or parent.receiver is not receiver
            if receiver and is_outermost and len(receiver.uses) < MAX_USES and self.result is None:
                receiver.uses.append(call)
        if self.news and is_public:
            encode = self.objects.encode
            self.report({"threw": encode(error)} if error else {"returned": encode(self.result)})

    def remember_making(self) -> None:
        """The innermost and the outermost of the calls that gave a new object are the ways to make it."""
        is_several = type(self.result) in (list, tuple)
        for at, value in enumerate(self.result[:2] if is_several else [self.result]):  # type: ignore[index]
            if type(value) not in DATA and self.objects.is_own(type(value)):
                handle = self.objects.handle(value)
                if handle.born > self.started:
                    handle.makers[1:] = [{**self.call, "item": at if is_several else None}]
                    handle.is_live |= self.is_live

    def report(self, outcome: dict[str, object]) -> None:
        if not self.news or not (self.can_be_made or self.events):
            return
        news = {file: sorted(sites) for file, sites in self.news.items()}
        record = {"news": news, "call": self.call, **outcome}
        send(self.module.session, written(record, self.names, self.events))
        if self.depth:
            send(self.module.session, self.depth.written(record, self))
