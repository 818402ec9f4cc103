"""Hold written files to a subject's own formatter, linter and type checker, started as its developers start them."""

import re

from runners import execute
from subjects import Subject

# By the package that a subject installs. tsc takes no file beside its config, so only its errors in ours count.
COMMANDS = {
    "prettier": [["prettier", "--check"]],
    "eslint": [["eslint"]],
    "typescript": [["tsc", "--noEmit", "--pretty", "false"]],
    "ruff": [["ruff", "format", "--no-cache", "--check"], ["ruff", "check", "--no-cache"]],
    "mypy": [["mypy", "--cache-dir=.venv/mypy-cache", "--follow-imports=silent"]],
}


def refusal(subject: Subject, files: list[str]) -> str:
    """What the first tool that refuses one of the files says, or nothing."""
    installed = (re.split("(?<=.)[@=]", package)[0] for package in subject.install)
    for command in (command for name in installed for command in COMMANDS.get(name, [])):
        if command[0] == "tsc":
            done = execute(subject, command, 600)
            said = [line for line in done.output.splitlines() if line.startswith(("error", *files))]
            is_refused = bool(said) or done.code is None
        else:
            done = execute(subject, [*command, *files], 600)
            said, is_refused = done.output.split(), done.code != 0
        if is_refused:
            return f"refused by {command[0]}: {' '.join(said)[:160]}"
    return ""
