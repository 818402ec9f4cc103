#!/usr/bin/env python3
"""Draws from each schema of the JSON-Schema-Test-Suite that has a valid instance, and has a validator judge."""

import argparse
import importlib
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import cache

DRAFTS = {
    "draft7": "http://json-schema.org/draft-07/schema#",
    "draft2020-12": "https://json-schema.org/draft/2020-12/schema",
}
MODES = {"valid": [], "boundary": ["--boundary"], "invalid": ["--invalid"]}


def validator(schema: Any, dialect: str) -> Any:
    """With formats asserted, and with no way to fetch a reference."""
    kind = importlib.import_module("jsonschema.validators").validator_for({"$schema": dialect})
    registry = importlib.import_module("referencing").Registry()
    return kind(schema, format_checker=kind.FORMAT_CHECKER, registry=registry)


def is_remote(group: dict[str, Any], judge: Any) -> bool:
    """It needs a document other than itself: one of the suite's server, or a meta-schema."""
    text = json.dumps(group["schema"])
    if '"$ref": "http://json-schema.org/' in text or '"$ref": "https://json-schema.org/' in text:
        return True
    if '"$schema": "http://localhost' in text:
        return True
    try:
        for test in group["tests"]:
            judge.is_valid(test["data"])
    except importlib.import_module("referencing.exceptions").Unresolvable:
        return True
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True)
    parser.add_argument("--suite", type=Path, help="a checkout of the suite [default: the validator's copy]")
    parser.add_argument("--count", default="100")
    parser.add_argument("--seed", default="0")
    arguments = parser.parse_args()
    if Path(sys.prefix) != cache.python().parents[1]:
        os.execv(cache.python(), [str(cache.python()), *sys.argv])
    # Python's own expressions have no `\p{…}`.
    for module in ["jsonschema._keywords", "jsonschema._utils"]:
        vars(importlib.import_module(module))["re"] = importlib.import_module("regex")
    totals: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "schema.json"
        for draft, dialect in DRAFTS.items():
            tests = (arguments.suite or cache.suite()) / "tests" / draft
            for path in sorted([*tests.glob("*.json"), *tests.glob("optional/format/*.json")]):
                for group in json.loads(path.read_text()):
                    schema, judge = group["schema"], validator(group["schema"], dialect)
                    if not any(test["valid"] for test in group["tests"]) or is_remote(group, judge):
                        continue
                    totals["schemas"] += 1
                    file.write_text(json.dumps({"$schema": dialect, **schema} if isinstance(schema, dict) else schema))
                    command = [arguments.bin, "generate-data", "--schema", file, "--seed", arguments.seed]
                    for mode, flags in MODES.items():
                        label = f"{draft}/{path.name} {group['description']!r} ({mode})"
                        run = [*command, "--count", arguments.count, "--format", "jsonl", *flags]
                        done = subprocess.run(run, capture_output=True, text=True)
                        totals[f"{mode}: schemas served"] += done.returncode == 0
                        if done.returncode not in (0, 2) or (done.returncode and mode != "invalid"):
                            print(f"not served: {label}: {done.stderr.strip()}")
                        records = [json.loads(line) for line in done.stdout.split("\n") if line]
                        if mode == "invalid":
                            wrong = [record for record in records if judge.is_valid(record["record"])]
                        else:
                            wrong = [record for record in records if not judge.is_valid(record)]
                        totals[f"{mode}: records"] += len(records)
                        totals[f"{mode}: records that the validator judges otherwise"] += len(wrong)
                        if wrong:
                            print(f"wrong: {label}: {json.dumps(wrong[0])}")
    for name, total in totals.items():
        print(f"{total:7} {name}")


if __name__ == "__main__":
    main()
