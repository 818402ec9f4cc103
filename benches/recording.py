#!/usr/bin/env python3
"""Print what recording costs on each subject's system command, beside coverage.py or c8. See docs/recording.md."""

import argparse
import resource
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent / "quality"))

import subjects
from runners import execute

TIMEOUT = 1800
C8 = "c8@10.1.3"
# Prints the peak memory of the largest process below it.
PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def cost(subject: subjects.Subject, command: str, env: dict[str, str]) -> tuple[float, float]:
    """In seconds on the clock, and of the processors."""
    shutil.rmtree(subject.tree / ".precedent", ignore_errors=True)
    before = cpu_seconds()
    done = execute(subject, ["sh", "-c", command], TIMEOUT, env)
    if done.code != 0:
        raise SystemExit(f"{command} exited with {done.code}:\n{done.output[-1500:]}")
    return done.seconds, cpu_seconds() - before


def footprint(subject: subjects.Subject, binary: str, times: int, env: dict[str, str]) -> tuple[int, int]:
    """Kilobytes of memory and of disk, for a recording of the command run `times` times."""
    shutil.rmtree(subject.tree / ".precedent", ignore_errors=True)
    repeated = " && ".join([subject.system or ""] * times)
    done = execute(subject, [sys.executable, "-c", PEAK, binary, "record", "--", "sh", "-c", repeated], TIMEOUT, env)
    disk = sum(file.stat().st_size for file in (subject.tree / ".precedent/recordings").iterdir())
    return int(done.output.split()[-1]), disk // 1024


def under_coverage(subject: subjects.Subject, scratch: str) -> str:
    system = subject.system or ""
    if subject.is_python:
        return system.replace("python ", f"python -m coverage run --branch --source=. --data-file={scratch}/data ", 1)
    subjects.quietly(["npm", "install", "--prefix", scratch, "--ignore-scripts", C8], Path(scratch))
    return f"{scratch}/node_modules/.bin/c8 --temp-directory {scratch}/c8 --reporter none {system}"


def measure(subject: subjects.Subject, binary: str, runs: int, long: bool) -> str:
    subject.prepare()
    with tempfile.TemporaryDirectory() as scratch:
        env = {"PRECEDENT_CACHE_DIR": f"{scratch}/cache", "PYTHONDONTWRITEBYTECODE": ""}
        plain = subject.system or ""
        commands = [
            plain,
            f"{shlex.quote(binary)} record -- sh -c {shlex.quote(plain)}",
            under_coverage(subject, scratch),
        ]
        # The first round fills the caches.
        first, *rounds = [[cost(subject, command, env) for command in commands] for _ in range(runs + 1)]
        row = f"{subject.name:22}"
        for kind in range(2):
            alone, recorded, covered = (min(it[kind] for it in costs) for costs in zip(*rounds, strict=True))
            row += f"{alone:8.2f}{recorded / alone:8.2f}{first[1][kind] / alone:8.2f}{covered / alone:10.2f}"
        if long:
            (memory, disk), (more_memory, more_disk) = (footprint(subject, binary, times, env) for times in (1, 10))
            row += f"{disk:8}{more_memory / memory:12.2f}{more_disk / disk:10.2f}"
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="subjects' names")
    parser.add_argument("--bin", default="target/release/precedent")
    parser.add_argument("--runs", type=int, default=3, help="the least time of this many counts")
    parser.add_argument("--long", action="store_true", help="also compare with a run that is ten times as long")
    args = parser.parse_args()
    ratios = f"{'record':>8}{'first':>8}{'coverage':>10}"
    heading = f"{'':22}{'plain s':>8}{ratios}{'CPU s':>8}{ratios}"
    print(heading + (f"{'KiB':>8}{'memory 10x':>12}{'disk 10x':>10}" if args.long else ""))
    lists = (Path(__file__).parent / "quality" / name for name in ("subjects.toml", "recorded/subjects.toml"))
    for subject in (subject for path in lists for subject in subjects.load(path)):
        if subject.system and (not args.only or subject.name in args.only):
            print(measure(subject, str(Path(args.bin).resolve()), args.runs, args.long), flush=True)


if __name__ == "__main__":
    main()
