#!/usr/bin/env python3
"""Prints records a CPU second beside json-schema-faker's, and peak memory as the count grows."""

import argparse
import os
import subprocess
from pathlib import Path

import cache

FAKER = """
import { readFileSync, writeSync } from 'node:fs';
import { createGeneratorSync } from 'json-schema-faker';
const [schema, count] = [JSON.parse(readFileSync(process.argv[1], 'utf8')), Number(process.argv[2])];
const generator = createGeneratorSync({ seed: 1 });
for (let done = 0; done < count; done += 1000) {
  writeSync(1, Array.from({ length: 1000 }, () => JSON.stringify(generator.generate(schema)) + '\\n').join(''));
}
"""


def measure(label: str, count: int, command: list[str | Path], folder: Path) -> float:
    child = subprocess.Popen([*command, str(count)], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{label} failed")
    rate = count / (usage.ru_utime + usage.ru_stime)
    print(f"{label:18} {count:>10,} records {rate:>9,.0f} a CPU second {usage.ru_maxrss / 1024:5.0f} MB", flush=True)
    return rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True)
    parser.add_argument("--schema", type=Path, default=Path(__file__).with_name("user.schema.json"))
    parser.add_argument("--counts", type=int, nargs="+", default=[100_000, 1_000_000, 10_000_000])
    arguments = parser.parse_args()
    schema, folder = arguments.schema.resolve(), cache.faker()
    theirs = measure("json-schema-faker", 100_000, ["node", "--input-type=module", "--eval", FAKER, schema], folder)
    ours = [arguments.bin.resolve(), "generate-data", "--schema", schema, "--no-pools", "--format", "jsonl", "--count"]
    rates = [measure("precedent", count, ours, folder) for count in arguments.counts]
    print(f"At least {min(rates) / theirs:.1f} times as many.")


if __name__ == "__main__":
    main()
