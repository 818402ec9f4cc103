#!/usr/bin/env python3
"""Score generated tests against the tests that a package's own authors wrote. See README.md."""

import argparse
import json
import shlex
import shutil
import sys
from dataclasses import asdict, replace
from pathlib import Path
from statistics import mean, median

import subjects
import trial
from trial import Score

HERE = Path(__file__).resolve().parent


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="subject names, frameworks, or NAME:PART_OF_SOURCE (default: all)")
    parser.add_argument("--bin", default="precedent", help="the product's binary")
    parser.add_argument("--generator", help="'human', or another shell command with {source} {framework} {root}")
    parser.add_argument("--mode", choices=["warm", "cold", "pack", "record"], default="warm")
    parser.add_argument("--mutants", type=int, default=25, help="faults a module; 0 measures coverage alone")
    parser.add_argument("--seed", type=int, default=0, help="picks the faults; the baselines used 0")
    parser.add_argument("--subjects", type=Path, default=HERE / "subjects.toml")
    parser.add_argument("--keep", type=Path, help="copy the scored test files here, to read them")
    parser.add_argument("--save", type=Path, help="append each score to this JSON Lines file")
    parser.add_argument("--prepare", action="store_true", help="only install the subjects and print their folders")
    return parser.parse_args()


def row(score: Score) -> str:
    module = f"{score.subject}:{Path(score.source).name}"
    recorded = "" if score.recorded is None else f" the command {score.recorded:4.0%} "
    return (
        f"{module:44} {score.seconds:6.1f} s {score.passed:4} pass {score.failed:3} fail {score.lines:5} lines"
        f"  branches {score.branches:4.0%}  killed {score.killed:2}/{score.mutants:<2} {recorded}{score.fault}"
    )


def summary(label: str, scores: list[Score]) -> str:
    mutants = sum(score.mutants for score in scores)
    killed = f"{sum(score.killed for score in scores) / mutants:6.1%}" if mutants else "     -"
    runs = [score.seconds / score.one_run for score in scores if score.seconds and score.one_run]
    cost = f"{median(score.seconds for score in scores):.1f} s = {median(runs):.1f} runs, " if runs else ""
    return (
        f"{label:22} {len(scores):2} modules, {sum(not score.fault for score in scores):2} sound"
        f"  branches {mean(score.branches for score in scores):6.1%}  killed {killed}"
        f"  median {cost}{median(score.lines for score in scores):.0f} lines"
    )


def compare(scores: list[Score], baselines: Path) -> None:
    for language in sorted({score.language for score in scores}):
        ours = [score for score in scores if score.language == language]
        modules = {(score.subject, score.source) for score in ours}
        for path in sorted(baselines.glob("*.jsonl")):
            stored = (Score(**json.loads(line)) for line in path.read_text().splitlines())
            if theirs := [score for score in stored if (score.subject, score.source) in modules]:
                print(summary(f"{language} {path.stem}", theirs))
        earned = [replace(score, branches=0.0, killed=0) if score.fault else score for score in ours]
        print(summary(f"{language} THIS RUN", earned))


def main() -> int:
    args = arguments()
    trials = [
        (subject, target)
        for subject, target in subjects.choose(args.subjects, args.only)
        if args.mode != "record" or subject.system
    ]
    if not trials:
        raise SystemExit("no module matches")
    if args.prepare:
        for subject in {subject.name: subject for subject, _ in trials}.values():
            subject.prepare()
            print(subject.tree)
        return 0

    found = shutil.which(args.bin)
    if not found and not args.generator:
        raise SystemExit(f"{args.bin}: not found; name the binary with --bin")
    binary = shlex.quote(str(Path(found or args.bin).resolve()))
    generator = args.generator or f"{binary} learn-patterns . && {binary} generate-tests {{source}}"
    plan = trial.Plan(generator, binary, args.mode, args.mutants, args.seed, args.keep)
    scores = []
    for subject, target in trials:
        scores.append(trial.run(subject, target, plan))
        print(row(scores[-1]), flush=True)
        if args.save:
            with args.save.open("a") as file:
                print(json.dumps(asdict(scores[-1])), file=file)
    compare(scores, args.subjects.parent / "baselines")
    return 1 if any(score.fault for score in scores) else 0


if __name__ == "__main__":
    sys.exit(main())
