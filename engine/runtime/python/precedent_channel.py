"""The runner's end of the two pipes to the engine."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

# Taken before the project's code can patch them.
read, write, dumps = os.read, os.write, json.dumps


class Channel:
    """Each message is a line of JSON."""

    def __init__(self, folder: Path) -> None:
        self.requests = os.open(folder / "requests", os.O_RDONLY)
        self.replies = os.open(folder / "replies", os.O_WRONLY)

    def send(self, message: dict[str, Any], wait: bool = False) -> None:
        """With `wait`, returns once the engine has taken the effects so far."""
        # The first line break ends whatever a fork was writing when it died.
        line = f"\n{dumps({**message, 'wait': wait}, ensure_ascii=False)}\n".encode(errors="replace")
        while line:
            line = line[write(self.replies, line) :]
        if wait:
            read(self.requests, 1)

    def receive(self) -> Any:
        """`None` when the engine is gone."""
        line = b""
        while not line.endswith(b"\n"):
            chunk = read(self.requests, 1 << 16)
            if not chunk:
                return None
            line = (line + chunk).lstrip()
        return json.loads(line)

    def receive_resuming(self) -> Any:
        """The next batch, if it takes over the modules of the last. Any other is left for the parent to read."""
        return self.receive() if read(self.requests, 1) == b"\t" else None
