"""Run test files with a subject's own runner, and read its results and coverage."""

import contextlib
import json
import os
import select
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from subjects import Subject


@dataclass(frozen=True)
class Exit:
    code: int | None  # None: it ran out of time
    seconds: float
    output: str


@dataclass(frozen=True)
class Results:
    passed: int
    failed: int
    exit: Exit

    @property
    def green(self) -> bool:
        return self.exit.code == 0 and self.passed > 0 and self.failed == 0


def execute(
    subject: Subject,
    command: list[str],
    timeout: float,
    env: dict[str, str] | None = None,
    on_start: Callable[[int], None] | None = None,
) -> Exit:
    """Run a command in the subject as its developers would, and leave no child behind. `on_start` gets its PID."""
    tools = subject.tree / (".venv/bin" if subject.is_python else "node_modules/.bin")
    environment = {**os.environ, "PATH": f"{tools}:{os.environ['PATH']}", "NO_COLOR": "1", **(env or {})}
    start = time.monotonic()
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        child = subprocess.Popen(
            command,
            cwd=subject.tree,
            env=environment,
            start_new_session=True,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
        try:
            if on_start:
                on_start(child.pid)
            # `wait` with a timeout polls, which would add up to 50 ms to the time.
            with os.fdopen(os.pidfd_open(child.pid)) as process:
                select.select([process], [], [], timeout)
            code = child.wait(0)
        except subprocess.TimeoutExpired:
            code = None
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()
        log.seek(0)
        return Exit(code, time.monotonic() - start, log.read(1 << 20))


def run_tests(
    subject: Subject, files: list[str], timeout: float = 180, bail: bool = False, env: dict[str, str] | None = None
) -> Results:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report")
        command = {
            # The memory cap stops a mutant that allocates without end.
            "pytest": ["prlimit", "--as=4000000000", "python", "-m", "pytest", "-q", f"--junitxml={report}"],
            "vitest": ["vitest", "run", "--reporter=json", f"--outputFile={report}"],
            "jest": ["jest", "--json", f"--outputFile={report}", "--runTestsByPath"],
            "mocha": ["mocha", "--exit", "--reporter=json", f"--reporter-option=output={report}"],
        }[subject.framework]
        stop_early = {"pytest": ["-x"], "vitest": ["--bail=1"], "mocha": ["--bail"]}.get(subject.framework, [])
        done = execute(subject, [*command, *files, *(stop_early if bail else [])], timeout, env)
        text = report.read_text() if report.exists() else ""
    passed, failed = count(subject.framework, text) if text else (0, 0)
    return Results(passed, failed, done)


def count(framework: str, report: str) -> tuple[int, int]:
    if framework == "pytest":
        cases = [{child.tag for child in case} for case in ElementTree.fromstring(report).iter("testcase")]
        failed = sum(bool(tags & {"failure", "error"}) for tags in cases)
        return len(cases) - failed - sum("skipped" in tags for tags in cases), failed
    results = json.loads(report)
    if framework == "mocha":
        return results["stats"]["passes"], results["stats"]["failures"]
    return results["numPassedTests"], results["numFailedTests"]


def test_command(subject: Subject, files: list[str]) -> list[str]:
    flags = {
        "pytest": "python -m pytest -q -o addopts=",
        "vitest": "vitest run",
        "jest": "jest --runTestsByPath",
        "mocha": "mocha --exit",
    }
    return [*flags[subject.framework].split(), *files]


def branch_coverage(subject: Subject, source: str, command: list[str]) -> float:
    """The share of `source`'s branches that a command takes, by coverage.py or Istanbul."""
    with tempfile.TemporaryDirectory() as folder:
        measure = python_branches if subject.is_python else istanbul_branches
        taken, total = measure(subject, source, command, Path(folder))
    return taken / total if total else 0.0


def python_branches(subject: Subject, source: str, command: list[str], out: Path) -> tuple[int, int]:
    (out / "rc").write_text(f"[run]\nbranch = True\ninclude = {source}\ndata_file = {out}/data\n")
    coverage, config = ["python", "-m", "coverage"], f"--rcfile={out}/rc"
    execute(subject, [*coverage, "run", config, *command[1:]], 300)
    execute(subject, [*coverage, "json", config, "-o", f"{out}/json"], 60)
    if not (out / "json").exists():
        return 0, 0
    totals = json.loads((out / "json").read_text())["totals"]
    return totals["covered_branches"], totals["num_branches"]


def istanbul_branches(subject: Subject, source: str, command: list[str], out: Path) -> tuple[int, int]:
    flags = {
        "vitest": [
            "--coverage.enabled", "--coverage.provider=istanbul", "--coverage.reporter=json",
            "--coverage.reportOnFailure", f"--coverage.include={source}", f"--coverage.reportsDirectory={out}/report",
        ],
        "jest": [
            "--coverage", "--coverageReporters=json", f"--collectCoverageFrom={source}",
            f"--coverageDirectory={out}/report",
        ],
    }  # fmt: skip
    nyc = ["nyc", "--reporter=json", f"--include={source}", f"--report-dir={out}/report", f"--temp-dir={out}/tmp"]
    execute(subject, [*command, *flags[command[0]]] if command[0] in flags else [*nyc, *command], 300)
    report = out / "report" / "coverage-final.json"
    measured = json.loads(report.read_text()) if report.exists() else {}
    arms = measured.get(str(subject.tree / source), {"b": {}})["b"].values()
    hits = [hit for arm in arms for hit in arm]
    return sum(hit > 0 for hit in hits), len(hits)
