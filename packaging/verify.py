#!/usr/bin/env python3
"""Install each package into a fresh project, and have it write tests there: offline, and with an empty home folder."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def run(folder: Path, *command: str | Path, env: dict[str, str] | None = None) -> None:
    subprocess.run(command, cwd=folder, env=env, check=True)


def fresh(scratch: Path, package: str) -> Path:
    project = Path(
        shutil.copytree(ROOT / "tests/example/packages" / package, Path(tempfile.mkdtemp(dir=scratch)) / package)
    )
    run(project, "git", "init", "--quiet")
    return project


def generate(project: Path, source: str, *precedent: str | Path) -> None:
    bare = {"PATH": os.environ["PATH"], "HOME": tempfile.mkdtemp(dir=project.parent), "HF_HUB_OFFLINE": "1"}
    run(project, *precedent, "generate-tests", source, env=bare)


def in_javascript(scratch: Path, tarballs: list[Path]) -> None:
    project = fresh(scratch, "storefront")
    run(project, "npm", "install", "--save-dev", "--no-audit", "--no-fund", "--loglevel=error", *tarballs)
    generate(project, "src/shipping.ts", "npx", "--offline", "precedent")
    run(project, "npm", "test", "--", "src/__tests__/shipping.test.ts")


def in_python(scratch: Path, wheels: list[Path], precedent: str | Path) -> None:
    project = fresh(scratch, "warehouse")
    run(project, sys.executable, "-m", "venv", ".venv")
    run(project, ".venv/bin/pip", "install", "--quiet", "--editable", ".[test]", *wheels)
    generate(project, "src/warehouse/reorder.py", precedent)
    run(project, ".venv/bin/pytest", "--quiet", "tests/test_reorder.py")


def packaged_crates(scratch: Path) -> list[str]:
    """Unpack the crates as a registry would serve them, and give the flags that install from those alone."""
    names = [f"precedent-{name}" for name in ("corpus", "data", "index", "engine", "cli")]
    run(ROOT, "cargo", "package", "--locked", "--no-verify", "--target-dir", scratch, *(f"-p{name}" for name in names))
    for crate in scratch.glob("package/*.crate"):
        shutil.unpack_archive(crate, scratch / "crates", "gztar")
    *libraries, program = (next(scratch.glob(f"crates/{name}-*")) for name in names)
    patches = [f"--config=patch.crates-io.{name}.path='{path}'" for name, path in zip(names, libraries, strict=False)]
    # This brings the lock file in line with the patches, and keeps its other versions.
    run(program, "cargo", "fetch", "--quiet", *patches)
    return ["--path", str(program), *patches]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dist", type=Path, help="the folder of this platform's wheel and npm tarballs")
    parser.add_argument(
        "--cargo",
        nargs=argparse.REMAINDER,
        metavar="FLAG",
        help="also `cargo install` the last commit by its git URL, and the packaged crates, with these flags",
    )
    args = parser.parse_args()
    tarballs, wheels = (list(args.dist.resolve().glob(pattern)) for pattern in ("*.tgz", "*.whl"))
    if not (tarballs and wheels):
        raise SystemExit(f"{args.dist} lacks the packages; run `make dist`")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        in_javascript(scratch, tarballs)
        in_python(scratch, wheels, ".venv/bin/precedent")
        if args.cargo is not None:
            for origin in (["--git", ROOT.as_uri(), "precedent-cli"], packaged_crates(scratch)):
                run(scratch, "cargo", "install", "--locked", "--force", "--root", scratch, *origin, *args.cargo)
                in_python(scratch, [], scratch / "bin/precedent")


if __name__ == "__main__":
    main()
