#!/usr/bin/env python3
"""Writes properties for published modules, runs them on five seeds, and counts faults beside `hypothesis write`."""

import argparse
import json
import os
import re
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "quality"))

import mutants
from runners import execute, run_tests
from subjects import Subject, Target, choose
from trial import kills, replaced

SEEDS = range(101, 106)
# Shrinking changes no verdict, and takes most of the time under a fault.
PROFILE = """from hypothesis import Phase, settings
settings.register_profile("bench", phases=[Phase.generate], derandomize=True, deadline=None)
settings.load_profile("bench")
"""


def green_seeds(subject: Subject, file: str) -> int:
    green, text = 0, (subject.tree / file).read_text()
    for seed in SEEDS:
        with replaced(subject.tree / file, re.sub(r"(@seed\(|seed: )0", rf"\g<1>{seed}", text)):
            green += run_tests(subject, [file]).green
    return green


def caught(subject: Subject, target: Target, file: str, faults: list[str]) -> int:
    """Where some of the file's tests fail on the module as it is, a fault counts if one more does."""
    first = run_tests(subject, [file])
    return sum(kills(subject, target, [file], fault, first) for fault in faults) if first.passed else 0


def ghostwritten(subject: Subject, target: Target) -> str:
    module = target.source.removeprefix("src/").removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    (subject.tree / "test_ghostwritten.py").write_text(execute(subject, ["hypothesis", "write", module], 120).output)
    return "test_ghostwritten.py"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="a subject or a framework")
    parser.add_argument("--bin", type=Path, required=True)
    parser.add_argument("--mutants", type=int, default=20, help="how many faults to sample in each Python module")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "bench_profile.py").write_text(PROFILE)
        os.environ.update(PYTHONPATH=folder, PYTEST_PLUGINS="bench_profile", PYTEST_ADDOPTS="-o addopts=")
        for subject, target in choose(Path(__file__).with_name("subjects.toml"), arguments.only):
            subject.prepare()
            command = [str(arguments.bin.resolve()), "generate-property", target.source, "--json"]
            done = execute(subject, ["sh", "-c", '"$@" 2>/dev/null', "sh", *command], 900)
            report = json.loads(done.output)
            faults = mutants.sample(subject.tree / target.source, arguments.mutants, 0) if subject.is_python else []
            row = f"{subject.name}: {done.seconds:.0f} s, {len(report.get('findings', []))} findings, "
            for test in report.get("tests", []):
                row += f"{len(test['properties'])} properties, green on {green_seeds(subject, test['testFile'])} seeds"
                row += f", {caught(subject, target, test['testFile'], faults)} faults" if faults else ""
            if not report.get("tests"):
                row += f"no file ({report.get('error') or report['skipped'][:1]})"
            if faults:
                theirs = caught(subject, target, ghostwritten(subject, target), faults)
                row += f"; hypothesis write {theirs} of {len(faults)}"
            print(row, flush=True)


if __name__ == "__main__":
    main()
