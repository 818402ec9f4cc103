#!/usr/bin/env python3
"""Generate tests for whole packages, beside one run a module, and run their full suites. See docs/ci.md."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent / "quality"))

import subjects
from runners import Exit, execute, run_tests

TIMEOUT = 7200


def generate(subject: subjects.Subject, binary: str, *args: str) -> Exit:
    done = execute(subject, [binary, "generate-tests", *args], TIMEOUT)
    if done.code not in (0, 1):
        raise SystemExit(f"{subject.name} exited with {done.code}:\n{done.output[-1500:]}")
    return done


def suite(subject: subjects.Subject) -> str:
    results = run_tests(subject, [], TIMEOUT)
    return f"{results.passed} passed, {results.failed} failed, exit code {results.exit.code}"


def measure(subject: subjects.Subject, binary: str, with_single_runs: bool) -> None:
    subject.prepare()
    print(f"{subject.name}\n  its suite before: {suite(subject)}", flush=True)
    with tempfile.NamedTemporaryFile("r") as log:
        whole = generate(subject, binary, ".", "--events", log.name)
        modules = [event for event in map(json.loads, log) if event["event"] == "ModuleCompleted"]
    written = sum(bool(module.get("testFile")) for module in modules)
    print(f"  one run: exit code {whole.code}, {written} files for {len(modules)} modules")
    print(f"  its suite after: {suite(subject)}; {len(subject.changed())} of its files changed")
    print(f"  one run: {whole.seconds / len(modules):.1f} s a module", flush=True)
    if with_single_runs:
        subject.prepare()
        seconds = sum(generate(subject, binary, module["sourceFile"]).seconds for module in modules)
        print(f"  single runs: {seconds / len(modules):.1f} s a module", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", help="of subjects")
    parser.add_argument("--bin", type=Path, default=Path("target/release/precedent"))
    parser.add_argument("--subjects", type=Path, default=Path(__file__).parent / "quality/subjects.toml")
    parser.add_argument("--no-single-runs", action="store_true", help="leave the written tests in the tree, to read")
    args = parser.parse_args()
    for subject in subjects.load(args.subjects):
        if subject.name in args.names:
            measure(subject, str(args.bin.resolve()), not args.no_single_runs)


if __name__ == "__main__":
    main()
