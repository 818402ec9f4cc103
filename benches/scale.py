#!/usr/bin/env python3
"""Time learning on a monorepo beside one parse of it by ast-grep. See docs/learning.md."""

import argparse
import builtins
import filecmp
import json
import keyword
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
# Each makes ast-grep parse a language's files, and matches nothing.
RULES = {"typescript": "debugger", "tsx": "debugger", "javascript": "debugger", "python": "exec"}
CHANGED = "packages/sympy/sympy/core/tests/test_arit.py"
SUFFIXES = ["Amber", "Birch", "Coral", "Dune", "Ember", "Fjord", "Grove", "Heath", "Isle"]
DEFINITION = re.compile(
    r"^[ \t]*(?:export |default |async )*(?:def|class|function) +(?!test|_|setUp|tearDown|assert)(\w{6,}) ?[(:<{]",
    re.MULTILINE,
)
# A method may have a name that the languages or the runners use too.
RESERVED = {
    *keyword.kwlist,
    *dir(builtins),
    *("default", "delete", "export", "extends", "function", "switch", "typeof", "static", "public", "private"),
    *("interface", "string", "number", "boolean", "unknown", "require", "describe", "expect", "fixture", "raises"),
}
SHARDS = 4
# A pack of all the packages is past the size limit.
EXPORTED = ["click", "zod", "wordpress-data"]


@dataclass
class Cost:
    seconds: float
    cpu: float
    megabytes: float
    output: str


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", default="precedent", help="the product's binary")
    parser.add_argument("--ast-grep", default="ast-grep", help="its binary, from `pip install ast-grep-cli`")
    parser.add_argument("--runs", type=int, default=2, help="the fastest of this many parses and first learns counts")
    parser.add_argument("--cold-cache", action="store_true", help="also learn with no word vectors cached")
    parser.add_argument("--shards", action="store_true", help="also compare merged shards with one export")
    parser.add_argument("--times", type=int, choices=range(2, 11), help="also learn a tree this many times as large")
    return parser.parse_args()


def run(command: list[str], root: Path, env: dict[str, str] | None = None) -> Cost:
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        child = subprocess.Popen(command, cwd=root, stdout=output, env={**os.environ, **(env or {})})
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            raise SystemExit(f"{' '.join(command)} failed")
        output.seek(0)
        return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output.read())


def show(label: str, cost: Cost, base: Cost, goal: str = "") -> None:
    print(
        f"{label:28}{cost.seconds:8.2f} s {cost.seconds / base.seconds:6.3f}x"
        f"{cost.cpu:8.2f} CPU s {cost.cpu / base.cpu:6.3f}x{cost.megabytes:7.0f} MB  {goal}",
        flush=True,
    )


def learn_anew(binary: str, root: Path, env: dict[str, str] | None = None) -> Cost:
    shutil.rmtree(root / ".precedent", ignore_errors=True)
    return run([binary, "learn-patterns", "--json"], root, env)


def count(learned: Cost) -> None:
    report = json.loads(learned.output)
    mined = 1 - sum(test["line"] is not None for test in report["skipped"]) / report["tests"]
    unread = sum(test["line"] is None for test in report["skipped"])
    print(f"  {report['tests']} tests, {mined:.1%} mined, {unread} files not read, {len(report['patterns'])} patterns")
    print(f"  embedded by {report['embedder']}")


def change_one_file(binary: str, root: Path) -> Cost:
    original = (root / CHANGED).read_text()
    try:
        (root / CHANGED).write_text(f"{original}\n\ndef test_added():\n    assert Add(x, 41) == x + 41\n")
        return run([binary, "learn-patterns"], root)
    finally:
        (root / CHANGED).write_text(original)


def shards_equal_one_run(binary: str, root: Path, scratch: Path) -> bool:
    whole, merged = str(scratch / "whole.json"), str(scratch / "merged.json")
    parts = [str(scratch / f"{part}.json") for part in range(SHARDS)]
    export = [binary, "pack", "export", *(f"--package=packages/{name}" for name in EXPORTED)]
    run([*export, whole], root)
    for number, part in enumerate(parts, 1):
        shutil.rmtree(root / ".precedent")
        run([*export, part, "--shard", f"{number}/{SHARDS}"], root)
    run([binary, "pack", "merge", *parts, "--output", merged], root)
    print(f"  the pack has {Path(whole).stat().st_size / 1e6:.0f} MB")
    return filecmp.cmp(whole, merged, shallow=False)


def copy_renamed(package: Path, copy: Path, suffix: str) -> None:
    """Copy a package with new names for what it defines, so that its tests have other subjects and helpers."""
    shutil.copytree(package, copy)
    files = [path for path in copy.rglob("*") if path.suffix in {".py", ".js", ".jsx", ".ts", ".tsx"}]
    texts = {path: path.read_text(errors="replace") for path in files if path.is_file()}
    names = {name for text in texts.values() for name in DEFINITION.findall(text)}
    names -= RESERVED | {path.name.partition(".")[0] for path in copy.rglob("*")}
    for path, text in texts.items():
        path.write_text(re.sub(r"\w{6,}", lambda word: word[0] + suffix * (word[0] in names), text))


def enlarged(root: Path, times: int) -> Path:
    large = root.with_name(f"{root.name}-{times}")
    if not (large / "package.json").exists():
        shutil.rmtree(large, ignore_errors=True)
        shutil.copytree(root / "packages", large / "packages")
        for suffix in SUFFIXES[: times - 1]:
            for package in (root / "packages").iterdir():
                copy_renamed(package, large / "packages" / f"{package.name}-{suffix.lower()}", suffix)
        shutil.copy(root / "package.json", large)
    return large


def main() -> int:
    args = arguments()
    found = [shutil.which(program) for program in (args.bin, args.ast_grep)]
    if None in found:
        raise SystemExit("name the binaries with --bin and --ast-grep")
    binary, ast_grep = (str(Path(str(path)).resolve()) for path in found)
    root = Path(run([sys.executable, str(HERE / "quality/monorepo.py")], HERE).output.splitlines()[-1])
    rules = [
        f"id: {name}\nlanguage: {name}\nrule: {{kind: {kind}_statement, regex: ^$}}" for name, kind in RULES.items()
    ]

    # It fills the word cache and the page cache.
    run([binary, "patterns", "search", "parse a date"], root)
    scan = [ast_grep, "scan", "--inline-rules", "\n---\n".join(rules), "."]
    pairs = [(run(scan, root), learn_anew(binary, root)) for _ in range(args.runs)]
    parse, first = (min(costs, key=lambda cost: cost.seconds) for costs in zip(*pairs, strict=True))
    show("ast-grep scan", parse, parse)
    show("first learn", first, parse, "goal 1.5x, 1024 MB")
    count(first)
    show("relearn, no change", run([binary, "learn-patterns"], root), parse, "goal 0.05x")
    show("patterns search", run([binary, "patterns", "search", "parse a date"], root), parse, "goal 0.05x")
    show("one changed file", change_one_file(binary, root), parse, "goal 0.1x")

    with tempfile.TemporaryDirectory() as scratch:
        if args.cold_cache:
            cache = os.environ.get("PRECEDENT_CACHE_DIR", Path.home() / ".cache/precedent")
            env = {"PRECEDENT_CACHE_DIR": scratch, "FASTEMBED_CACHE_DIR": f"{cache}/models"}
            show("first learn, no words cached", learn_anew(binary, root, env), parse)
        if args.shards:
            print(f"{SHARDS} shards merged equal one run: {shards_equal_one_run(binary, root, Path(scratch))}")
    if args.times:
        large = learn_anew(binary, enlarged(root, args.times))
        goal = f"{large.megabytes / first.megabytes:.1f}x the memory; goal {1.2 * args.times:.1f}x"
        show(f"{args.times} times, beside the first", large, first, goal)
        count(large)
    return 0


if __name__ == "__main__":
    sys.exit(main())
