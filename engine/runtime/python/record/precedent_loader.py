"""Has Python run a watched copy of each chosen source file. The project's own bytecode is neither read nor written."""

from __future__ import annotations

import builtins
import contextlib
import marshal
import os
import sys
from importlib.machinery import SourceFileLoader
from importlib.util import source_hash
from types import CodeType, FrameType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The modules and classes through which requests come in.
APPLICATIONS = {"flask.app": "Flask", "django.core.handlers.wsgi": "WSGIHandler", "starlette.applications": "Starlette"}


def install(session: str) -> None:
    try:
        with open(os.path.join(session, "python-files"), encoding="utf-8") as listing:
            root, *chosen = listing.read().split("\0")
    except OSError:
        # The process has outlived the recording.
        return
    files = {os.path.join(root, file): file for file in chosen}
    names = {os.path.basename(file) for file in chosen}

    def watched(path: str) -> CodeType | None:
        file = files.get(os.path.realpath(path)) if os.path.basename(path) in names else None
        try:
            return None if file is None else load(session, root, file, path)
        except Exception:  # noqa: BLE001
            # Python itself will say what is wrong with the file.
            return None

    get_code = SourceFileLoader.get_code

    def get_watched_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        if name in APPLICATIONS:
            watching = f"__import__('precedent_recorder').watch_requests({session!r}, {root!r}, {APPLICATIONS[name]})"
            return compile(f"{loader.get_source(name)}\n{watching}", loader.path, "exec", dont_inherit=True)
        return watched(loader.path) or get_code(loader, name)

    def replace_script(frame: FrameType, _event: str, _argument: object) -> None:
        if frame.f_back is None and frame.f_globals.get("__name__") == "__main__":
            sys.setprofile(None)
            code = watched(frame.f_code.co_filename)
            if code:
                sys.call_tracing(run_script, (code, frame.f_globals))

    SourceFileLoader.get_code = get_watched_code  # type: ignore[method-assign, assignment]
    # No loader sees the script of `python app.py`.
    if os.path.basename(sys.argv[0]) in names:
        sys.setprofile(replace_script)


def run_script(code: CodeType, scope: dict[str, Any]) -> None:
    """Ends the process as the script would have."""
    try:
        exec(code, scope)  # noqa: S102
    except Exception as error:  # noqa: BLE001
        trace = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error.with_traceback(trace), trace)
        sys.exit(1)
    sys.exit()


def load(session: str, root: str, file: str, path: str) -> CodeType:
    from precedent_recorder import Module  # noqa: PLC0415

    with open(path, "rb") as opened:
        source = opened.read()
    here = os.path.dirname(__file__)
    rewriter = os.stat(os.path.join(here, "precedent_rewrite.py")).st_mtime
    key = source_hash(f"{path} {rewriter} {sys.flags.optimize} ".encode() + source).hex()
    cached = os.path.join(here, "__pycache__", f"{source_hash(path.encode()).hex()}.watched")
    name = f"__precedent_{key}__"
    try:
        with open(cached, "rb") as opened:
            kept, code, functions, owners = marshal.loads(opened.read())  # noqa: S302
    except (OSError, EOFError, ValueError):
        kept = None
    if kept != key:
        from precedent_rewrite import rewrite  # noqa: PLC0415

        code, functions, owners = rewrite(source, path, name)
        with contextlib.suppress(OSError):
            with open(f"{cached}.{os.getpid()}", "wb") as written:
                written.write(marshal.dumps((key, code, functions, owners)))
            os.replace(written.name, cached)
    # The module's own names stay as they are.
    if name not in vars(builtins):
        module = Module(session, root, file, functions, owners)
        vars(builtins).update({name: module, f"{name}open__": module.open})
    return code  # type: ignore[no-any-return]
