#!/usr/bin/env python3
"""Pack a binary for npm: one package for its platform, and `precedent-cli`, which picks among those."""

import argparse
import json
import shutil
import subprocess
import tempfile
import tomllib
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
NAME = "precedent-cli"
PLATFORMS = ["linux-x64", "linux-arm64"]


def pack(manifest: dict[str, object], files: list[Path], output: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for file in [*files, *ROOT.glob("LICENSE-*")]:
            shutil.copy(file, folder)
        Path(folder, "package.json").write_text(json.dumps(manifest, indent=2))
        subprocess.run(["npm", "pack", "--loglevel=error", "--pack-destination", output], cwd=folder, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("platform", choices=PLATFORMS)
    parser.add_argument("output", type=Path, help="the folder for the two tarballs")
    args = parser.parse_args()
    output = args.output.resolve()
    output.mkdir(parents=True, exist_ok=True)
    workspace = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]
    description = tomllib.loads((ROOT / "cli/Cargo.toml").read_text())["package"]["description"]
    common = {"version": workspace["version"], "license": workspace["license"], "description": description}
    system, processor = args.platform.split("-")
    pack({"name": f"{NAME}-{args.platform}", **common, "os": [system], "cpu": [processor]}, [args.binary], output)
    binaries = {f"{NAME}-{platform}": workspace["version"] for platform in PLATFORMS}
    launcher = {"name": NAME, **common, "bin": {"precedent": "launch.cjs"}, "optionalDependencies": binaries}
    launcher["engines"] = {"node": ">=26"}
    pack(launcher, [HERE / "launch.cjs", ROOT / "README.md"], output)


if __name__ == "__main__":
    main()
