"""Records the requests that Flask, Django, FastAPI and Starlette serve, each with the writes that came before it."""

from __future__ import annotations

import contextlib
import contextvars
import io
import itertools
import json
import re
from collections.abc import Callable

from precedent_depth import MAX_EVENTS, Depth
from precedent_objects import Objects
from precedent_send import send, written

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from precedent_recorder import Frame

MAX_REQUESTS = 200
MAX_BODY = 2000
# The first writes sign users up, and the last lead to the request. Half are kept of each.
MAX_HISTORY = 8
FIRST_ERROR = 400

serving: contextvars.ContextVar[Exchange | None] = contextvars.ContextVar("precedent_request", default=None)
applications: list[type] = []


class Exchange:
    def __init__(self, app: object, method: str, path: bytes, query: str, headers: dict[str, str]) -> None:
        from urllib.parse import quote  # noqa: PLC0415

        self.app, self.method = app, method
        self.path = quote(path, safe="/@:,+") + (f"?{query}" if query else "")
        self.headers = {name: value for name, value in headers.items() if name != "cookie"}
        self.body = b""
        self.status = 0
        self.depth = Depth()
        self.is_news = False


class Server:
    """Stands at the door of one framework's applications."""

    def __init__(self, session: str, objects: Objects, framework: str) -> None:
        self.session, self.objects, self.framework = session, objects, framework
        self.writes: list[Exchange] = []
        self.answered: set[tuple[str, str, int]] = set()
        self.numbers = itertools.count()

    def watch(self, cls: Any) -> None:
        applications.append(cls)
        cls.__call__ = (self.asgi if self.framework == "starlette" else self.wsgi)(cls.__call__)

    def wsgi(self, call: Callable[..., Any]) -> Callable[..., Any]:
        def serve(app: object, environ: dict[str, Any], start_response: Callable[..., Any]) -> Any:
            length = str(environ.get("CONTENT_LENGTH") or 0)
            if serving.get() or not length.isdecimal() or int(length) > MAX_BODY:
                return call(app, environ, start_response)
            given = [(key, value) for key, value in environ.items() if key.startswith(("HTTP_", "CONTENT_"))]
            headers = {key.removeprefix("HTTP_").lower().replace("_", "-"): value for key, value in given}
            path = environ.get("PATH_INFO", "").encode("latin-1", "replace")
            exchange = Exchange(app, environ.get("REQUEST_METHOD", ""), path, environ.get("QUERY_STRING", ""), headers)
            if int(length):
                exchange.body = environ["wsgi.input"].read(int(length))
                environ["wsgi.input"] = io.BytesIO(exchange.body)

            def start(status: str, *rest: object) -> Any:
                exchange.status = int(status[:3])
                return start_response(status, *rest)

            token = serving.set(exchange)
            try:
                return call(app, environ, start)
            finally:
                self.end(exchange, token)

        return serve

    def asgi(self, call: Callable[..., Any]) -> Callable[..., Any]:
        async def serve(app: object, scope: Any, receive: Any, send: Any) -> Any:
            if serving.get() or scope["type"] != "http":
                return await call(app, scope, receive, send)
            headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
            query = scope.get("query_string", b"").decode("latin-1")
            exchange = Exchange(app, scope["method"], scope["path"].encode(errors="replace"), query, headers)

            async def hear() -> Any:
                message = await receive()
                exchange.body = (exchange.body + message.get("body", b""))[: MAX_BODY + 1]
                return message

            async def say(message: Any) -> None:
                exchange.status = message.get("status", exchange.status)
                await send(message)

            token = serving.set(exchange)
            try:
                return await call(app, scope, hear, say)
            finally:
                self.end(exchange, token)

        return serve

    def end(self, exchange: Exchange, token: contextvars.Token[Exchange | None]) -> None:
        with contextlib.suppress(Exception):
            serving.reset(token)
            if not exchange.status or len(exchange.body) > MAX_BODY or len(self.answered) >= MAX_REQUESTS:
                return
            kind = (exchange.method, re.sub(r"\d+|=[^&]*", "", exchange.path), exchange.status)
            if exchange.is_news or kind not in self.answered:
                self.report([*(it for it in self.writes if it.app is exchange.app), exchange])
            self.answered.add(kind)
            if exchange.method not in ("GET", "HEAD", "OPTIONS") and exchange.status < FIRST_ERROR:
                self.writes.append(exchange)
                if len(self.writes) > MAX_HISTORY:
                    del self.writes[MAX_HISTORY // 2]

    def describe(self, exchange: Exchange) -> dict[str, object]:
        request = {"method": exchange.method, "path": exchange.path, "status": exchange.status}
        body = exchange.body.decode(errors="replace")
        with contextlib.suppress(ValueError):
            body = json.loads(body)
        parts = {"headers": exchange.headers, **({"body": body} if exchange.body else {})}
        return {**request, **{name: self.objects.encode(part) for name, part in parts.items()}}

    def report(self, turns: list[Exchange]) -> None:
        app, requests = self.objects.handle(turns[-1].app), [self.describe(it) for it in turns]
        served = {"app": app, "framework": self.framework, "requests": requests}
        names = {handle: name for it in turns for handle, name in it.depth.names.items()}
        # The last request's come first, since there may be no room for all.
        last_first = reversed(list(enumerate(turns)))
        events = [{**event, "turn": turn} for turn, it in last_first for event in it.depth.outside()]
        record = {"news": {"(requests)": [next(self.numbers)]}, "call": {}, "served": served}
        send(self.session, written(record, names, events[:MAX_EVENTS]))


def join(frame: Frame) -> None:
    """An outermost call belongs to the request that is being served."""
    exchange = serving.get()
    if exchange:
        exchange.depth.take(frame)
        exchange.is_news |= bool(frame.news)


def note_factory(frame: Frame) -> None:
    """The first call that gives an application is the way to make it."""
    if applications and issubclass(type(frame.result), tuple(applications)) and frame.can_be_made:
        handle = frame.objects.handle(frame.result)
        handle.makers = handle.makers or [frame.call]
