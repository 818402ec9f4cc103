"""Notes what the module's functions are called with, and which members the code asks of a program's objects."""

from __future__ import annotations

from types import FrameType, SimpleNamespace
from typing import Any

from precedent_encode import encode

CALLS_PER_FUNCTION = 2
MAX_CALLS = 16
MAX_ASKED = 128


class Tracer:
    def __init__(self) -> None:
        self.calls: list[tuple[int, list[tuple[str, object]]]] = []
        self.asked: dict[tuple[int, str], None] = {}
        # Encoding runs properties, which are calls too.
        self.is_encoding = False

    def enter(self, site: int, frame: FrameType) -> None:
        if self.is_encoding or len(self.calls) >= MAX_CALLS:
            return
        code = frame.f_code
        names = [n for n in code.co_varnames[: code.co_argcount + code.co_kwonlyargcount] if n not in ("self", "cls")]
        if names and sum(other == site for other, _ in self.calls) < CALLS_PER_FUNCTION:
            self.is_encoding = True
            self.calls.append((site, [(name, encode(frame.f_locals.get(name), True)) for name in names]))
            self.is_encoding = False

    def asking(self, number: int, value: Any) -> object:
        """A copy of a `dict` or a `SimpleNamespace` that tells what it is asked for."""

        def note(key: object) -> None:
            if type(key) is str and not self.is_encoding and len(self.asked) < MAX_ASKED:
                self.asked[number, key] = None

        class Keys(dict[Any, Any]):
            def __getitem__(self, key: object) -> object:
                note(key)
                return super().__getitem__(key)

            def __contains__(self, key: object) -> bool:
                note(key)
                return super().__contains__(key)

            def get(self, key: Any, default: Any = None) -> Any:
                note(key)
                return super().get(key, default)

        class Members(SimpleNamespace):
            def __getattribute__(self, name: str) -> object:
                note(name)
                return super().__getattribute__(name)

        return Keys(value) if type(value) is dict else Members(**vars(value))

    def report(self) -> dict[str, object]:
        return {"calls": self.calls, "asked": list(self.asked)}
