#!/usr/bin/env python3
"""Compare how each written file is written with the file that the package's authors wrote. See README.md."""

import argparse
import json
import shlex
import sys
from collections import defaultdict
from pathlib import Path, PurePosixPath
from typing import Any

import habits
import subjects
from runners import execute
from subjects import Subject, Target

GOAL = 0.95


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("written", type=Path, help="a folder of reports from `generate-tests --dry-run --json`")
    parser.add_argument("only", nargs="*", help="subject names, frameworks, or NAME:PART_OF_SOURCE (default: all)")
    parser.add_argument("--bin", type=Path, help="first fill the folder, with this binary")
    parser.add_argument("--subjects", type=Path, default=Path(__file__).with_name("subjects.toml"))
    return parser.parse_args()


def generate(binary: Path, subject: Subject, target: Target, folder: Path) -> None:
    subject.prepare()
    for path in target.hide:
        (subject.tree / path).unlink()
    folder.mkdir(parents=True, exist_ok=True)
    report = folder.resolve() / f"{subject.name}-{target.source.replace('/', '-')}.json"
    command = shlex.join([str(binary.resolve()), "generate-tests", target.source, "--dry-run", "--json"])
    execute(subject, ["sh", "-c", f"{command} >{shlex.quote(str(report))}"], 900)


def written_files(folder: Path) -> dict[str, Any]:
    reports = (json.loads(path.read_text() or "{}") for path in sorted(folder.glob("*.json")))
    return {test["sourceFile"]: test for report in reports for test in report.get("tests", [])}


def compare(subject: Subject, target: Target, written: dict[str, Any]) -> dict[str, list[str]]:
    """For each point that counts, the habits on which the two files differ."""
    human = target.hide[0]
    paths = [human, *(path for path in subject.test_files() if path not in target.hide)]
    files = [(path, (subject.pristine / path).read_text(errors="replace")) for path in paths]
    package = subject.package.rpartition("@")[0]
    ours, theirs, *rest = habits.read([(written["testFile"], written["testCode"]), *files], package)
    folders = [PurePosixPath(path).parent for path in (written["testFile"], human)]
    points: dict[str, list[str]] = defaultdict(list)
    points["folder"] = [] if folders[0] == folders[1] else [f"{folders[0]}, not {folders[1]}"]
    for key, wanted in theirs.items():
        (point, habit), usual = key, habits.commonest(other[key] for other in rest)
        if None not in (wanted, ours[key]) and usual in (None, wanted):
            points[point] += [] if ours[key] == wanted else [f"{habit} is {ours[key]}, not {wanted}"]
    return points


def main() -> int:
    args = arguments()
    chosen = subjects.choose(args.subjects, args.only)
    if args.bin:
        for subject, target in chosen:
            generate(args.bin, subject, target, args.written)
    files = written_files(args.written)
    agreement: dict[str, list[bool]] = defaultdict(list)
    for subject, target in chosen:
        module = f"{subject.name}:{target.source}"
        if target.source not in files:
            print(f"{module}: no file was written, so it is not scored")
            continue
        if not subject.pristine.exists():
            subject.prepare()
        for point, differences in compare(subject, target, files[target.source]).items():
            agreement[point].append(not differences)
            if differences:
                print(f"{module}: {point}: {'; '.join(differences)}")
    if not agreement:
        raise SystemExit(f"{args.written} holds no report for these modules; name a binary with --bin")
    everything = [agrees for results in agreement.values() for agrees in results]
    for point, results in [*agreement.items(), ("all", everything)]:
        print(f"{point:12} {sum(results):3}/{len(results):<3} {sum(results) / len(results):6.1%}")
    return 0 if sum(everything) >= GOAL * len(everything) else 1


if __name__ == "__main__":
    sys.exit(main())
