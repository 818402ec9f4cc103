#!/usr/bin/env python3
"""Print where a module's time goes, cases a second for each runner, and peak memory. See quality/README.md."""

import argparse
import contextlib
import json
import re
import shutil
import sys
import tempfile
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).resolve().parent / "quality"))

import subjects
from runners import execute

STAGES = ["prepare", "start", "search", "observe", "select", "gate"]
COLUMNS = ["learn", *STAGES, "total"]
# The other stages run no cases on a probe.
PROBING = ["search", "observe", "select"]
TIMEOUT = 900
SAMPLING_INTERVAL = 0.02


@dataclass
class Timing:
    label: str
    framework: str
    seconds: dict[str, float] = field(default_factory=lambda: dict.fromkeys(COLUMNS, 0.0))
    cases: int = 0
    megabytes: float = 0.0
    fault: str = ""


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="subject names, frameworks, or NAME:PART_OF_SOURCE (default: all)")
    parser.add_argument("--bin", default="precedent", help="the product's binary")
    parser.add_argument("--subjects", type=Path, default=Path(subjects.__file__).with_name("subjects.toml"))
    return parser.parse_args()


def measure(binary: Path, subject: subjects.Subject, target: subjects.Target) -> Timing:
    """Generate for one module from an empty store, with its tests hidden."""
    timing = Timing(f"{subject.name}:{Path(target.source).name}", subject.framework)

    def watch(pid: int) -> None:
        threading.Thread(target=sample_memory, args=(pid, timing), daemon=True).start()

    subject.prepare()
    try:
        for path in target.hide:
            (subject.tree / path).unlink()
        with tempfile.NamedTemporaryFile() as log:
            command = [str(binary), "generate-tests", target.source, "--dry-run", "--events", log.name]
            done = execute(subject, command, TIMEOUT, on_start=watch)
            events = [json.loads(line) for line in Path(log.name).read_text().splitlines()]
    finally:
        subject.prepare()

    stages = [event for event in events if event["event"] == "StageCompleted"]
    for event in stages:
        timing.seconds[event["stage"]] += event["seconds"]
        timing.cases += event["programs"]
    timing.seconds["total"] = done.seconds
    if done.code is None:
        timing.fault = f"still running after {TIMEOUT} s"
    elif done.code != 0:
        timing.fault = f"exited with {done.code}: {' '.join(done.output.split())[-120:]}"
    # Without the last stage, the rest of the time includes the stage that broke off.
    if any(event["stage"] == STAGES[-1] for event in stages):
        timing.seconds["learn"] = done.seconds - sum(event["seconds"] for event in stages)
    else:
        timing.fault = timing.fault or "reported no last stage"
    return timing


def sample_memory(pid: int, timing: Timing) -> None:
    """Follow the process's own peak until it ends. `getrusage` would count the runners that it starts."""
    status = Path(f"/proc/{pid}/status")
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        while peak := re.search(r"^VmHWM:\s*(\d+) kB", status.read_text(), re.MULTILINE):
            timing.megabytes = max(timing.megabytes, int(peak[1]) * 1024 / 1e6)
            time.sleep(SAMPLING_INTERVAL)


def cases_a_second(timings: list[Timing]) -> float:
    seconds = sum(timing.seconds[stage] for timing in timings for stage in PROBING)
    return sum(timing.cases for timing in timings) / seconds if seconds else 0.0


def header(label: str) -> str:
    return f"{label:44}" + "".join(f"{name:>8}" for name in [*COLUMNS, "cases", "cases/s", "peak MB"])


def row(label: str, timings: list[Timing]) -> str:
    """Median seconds and cases, the rate over all the cases, and the highest peak."""
    seconds = "".join(f"{median(timing.seconds[name] for timing in timings):8.2f}" for name in COLUMNS)
    cases, peak = median(timing.cases for timing in timings), max(timing.megabytes for timing in timings)
    return f"{label[:43]:44}{seconds}{cases:8.0f}{cases_a_second(timings):8.0f}{peak:8.0f}"


def main() -> int:
    args = arguments()
    modules = subjects.choose(args.subjects, args.only)
    if not modules:
        raise SystemExit("no module matches")
    found = shutil.which(args.bin)
    if not found:
        raise SystemExit(f"{args.bin}: not found; name the binary with --bin")

    print(header("seconds by module"), flush=True)
    timings = []
    for subject, target in modules:
        timing = measure(Path(found).resolve(), subject, target)
        timings.append(timing)
        print(f"{row(timing.label, [timing])}  {timing.fault}".rstrip(), flush=True)

    if finished := [timing for timing in timings if not timing.fault]:
        print(f"\n{header('median seconds by runner')}")
        for framework, count in sorted(Counter(timing.framework for timing in finished).items()):
            print(row(f"{framework} ({count})", [timing for timing in finished if timing.framework == framework]))
    return 0 if len(finished) == len(timings) else 1


if __name__ == "__main__":
    sys.exit(main())
