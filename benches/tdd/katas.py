#!/usr/bin/env python3
"""Takes each kata through red and green, under mocha and pytest, and then tries the examples that green never saw."""

import argparse
import json
import os
import re
import subprocess
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

TOOLCHAIN = Path(__file__).resolve().parents[2] / "tests" / "toolchain"
MANIFESTS = {
    "js": ("package.json", '{"type": "module", "scripts": {"test": "mocha"}}', "node_modules"),
    "py": ("pyproject.toml", '[project]\nname = "kata"\n[tool.pytest.ini_options]\npythonpath = ["src"]\n', ".venv"),
}


def passes(folder: Path, language: str, name: str, examples: list[str]) -> bool:
    """Judged by the interpreter alone."""
    pairs = [(name + example.removesuffix(" throws")).partition(" == ")[::2] for example in examples]
    if language == "js":
        lines = [f"import assert from 'node:assert/strict'; import {{ {name} }} from './src/kata.js';"]
        lines += [
            f"assert.deepEqual({call}, {want});" if want else f"assert.throws(() => {call});" for call, want in pairs
        ]
        command = ["node", "--input-type=module", "--eval"]
    else:
        lines = [f"import pytest; from src.kata import {name}; true, false, null = True, False, None"]
        lines += [
            f"assert {call} == {want}" if want else f"pytest.raises(Exception, lambda: {call})" for call, want in pairs
        ]
        command = [".venv/bin/python", "-c"]
    return subprocess.run([*command, "\n".join(lines)], cwd=folder, capture_output=True).returncode == 0


def attempt(
    binary: Path, language: str, name: str, behavior: str, shown: list[str], hidden: list[str]
) -> tuple[str, str]:
    """How far it got, and the code or the reason."""
    with tempfile.TemporaryDirectory() as temporary:
        folder, source = Path(temporary), f"src/kata.{language}"
        manifest, text, installed = MANIFESTS[language]
        (folder / manifest).write_text(text)
        (folder / installed).symlink_to(TOOLCHAIN / installed)
        (folder / "src").mkdir()
        (folder / source).touch()
        red = ["red", source, "--behavior", behavior, *(f"--example={name}{example}" for example in shown)]
        for phase in [red, ["green", source]]:
            command = [str(binary), "generate-tdd", *phase, "--json"]
            done = subprocess.run(command, cwd=folder, env={**os.environ, "HF_HUB_OFFLINE": "1"}, capture_output=True)
            if done.returncode:
                return f"no {phase[0]}", json.loads(done.stdout)["error"]["message"]
        return "general" if passes(folder, language, name, hidden) else "green only", (folder / source).read_text()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="names of katas, or js or py")
    parser.add_argument("--bin", type=Path, required=True)
    parser.add_argument("--katas", type=Path, default=Path(__file__).with_name("katas.toml"))
    arguments = parser.parse_args()
    totals: Counter[str] = Counter()
    for title, kata in tomllib.loads(arguments.katas.read_text()).items():
        for language in MANIFESTS:
            if arguments.only and not {title, language} & set(arguments.only):
                continue
            name = re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), title) if language == "py" else title
            outcome, detail = attempt(arguments.bin.resolve(), language, name, **kata)
            totals[f"{language}: {outcome}"] += 1
            print(f"{language} {outcome:10} {' '.join(detail.split())}", flush=True)
    print(dict(sorted(totals.items())))


if __name__ == "__main__":
    main()
