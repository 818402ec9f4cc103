#!/usr/bin/env python3
"""Runs `precedent check` on the authors' own test files, and lists the green ones that it refuses."""

import argparse
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parent / "quality"))

from runners import run_tests
from subjects import Subject, load


def check(binary: Path, subject: Subject, files: list[str], with_mutants: bool) -> list[dict[str, Any]]:
    flags = [] if with_mutants else ["--no-mutants"]
    done = subprocess.run([binary, "check", "--json", *flags, *files], cwd=subject.tree, capture_output=True, text=True)
    if done.returncode > 1:
        raise SystemExit(f"check ended with {done.returncode} in {subject.tree}:\n{done.stderr}")
    checked: list[dict[str, Any]] = json.loads(done.stdout)["files"]
    return checked


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="a subject, a framework, or SUBJECT:PART_OF_A_TEST_FILE")
    parser.add_argument("--bin", type=Path, required=True)
    parser.add_argument("--subjects", type=Path, default=Path(__file__).parent / "quality" / "subjects.toml")
    parser.add_argument("--mutants", action="store_true", help="also measure mutation scores; no verdict changes")
    parser.add_argument("--save", type=Path, help="write each file's report there, as JSON Lines")
    arguments = parser.parse_args()
    wanted = [word.partition(":") for word in arguments.only]
    totals: Counter[str] = Counter()
    saved = []
    for subject in load(arguments.subjects):
        parts = [part for name, _, part in wanted if name in (subject.name, subject.framework)] if wanted else [""]
        if not parts:
            continue
        subject.prepare()
        files = [path for path in subject.test_files() if any(part in path for part in parts)]
        for file in check(arguments.bin.resolve(), subject, files, arguments.mutants) if files else []:
            # What `check` passes, it has run green. What it refuses gets a run of its own, unconfined.
            verdict = "passed" if file["passed"] else "refused"
            if not file["passed"] and not run_tests(subject, [file["testFile"]]).green:
                verdict = "not green"
            totals[verdict] += 1
            saved.append({"subject": subject.name, "verdict": verdict, **file})
            for problem in file["problems"] if verdict == "refused" else []:
                place = f"{subject.name} {file['testFile']}:{problem['line']}"
                print(f"{place} {problem['kind']}: {problem['reason'].splitlines()[0]}")
        print(f"after {subject.name}: {dict(totals)}", file=sys.stderr, flush=True)
        if arguments.save:
            arguments.save.write_text("".join(json.dumps(file) + "\n" for file in saved))
    green = totals["passed"] + totals["refused"]
    print(f"Refused {totals['refused']} of {green} green files. {totals['not green']} more are not green.")


if __name__ == "__main__":
    main()
