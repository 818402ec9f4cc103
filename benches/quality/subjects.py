"""Benchmark subjects: published packages that ship their authors' tests."""

import filecmp
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

CACHE = Path(os.environ.get("JUDGE_CACHE", Path.home() / ".cache" / "precedent-judge"))
DEPENDENCIES = {"node_modules", ".venv", "__pycache__", ".pytest_cache", ".hypothesis", ".nyc_output"}
TEST_COMMAND = {"vitest": "vitest run", "jest": "jest", "mocha": "mocha"}
TEST_FILE = re.compile(
    r"(^|/)(test_[^/]*|[^/]*_test)\.py$"
    r"|[.\-_](test|spec)\.[cm]?[jt]sx?$"
    r"|(^|/)(test|tests|__tests__)/.*\.[cm]?[jt]sx?$"
)
DEFINES_TEST = re.compile(r"^\s*((it|test)(\.\w+)?[(`]|(async )?def test)", re.MULTILINE)


@dataclass(frozen=True)
class Target:
    source: str
    hide: list[str]
    kind: str


@dataclass(frozen=True)
class Subject:
    name: str
    package: str
    framework: str
    targets: list[Target]
    install: list[str]
    root: str = "."
    remove: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    system: str | None = None

    @property
    def is_python(self) -> bool:
        return self.framework == "pytest"

    @property
    def tree(self) -> Path:
        return CACHE / "trees" / self.name

    @property
    def pristine(self) -> Path:
        return CACHE / "pristine" / self.name

    def prepare(self) -> None:
        """Download and install once; afterwards put the tree back as it was published."""
        if not self.pristine.exists():
            self._install()
        self.remove_all_but(set(own_paths(self.pristine)))
        for path in self.changed():
            (self.tree / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(self.pristine / path, self.tree / path)

    def remove_all_but(self, kept: set[str]) -> None:
        for path in map(self.tree.joinpath, sorted(set(own_paths(self.tree)) - kept)):
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)

    def added(self) -> list[str]:
        return sorted(set(own_files(self.tree)) - set(own_files(self.pristine)))

    def changed(self) -> list[str]:
        """Published files that are now missing or different."""
        return [
            path
            for path in own_files(self.pristine)
            if not (self.tree / path).exists() or not filecmp.cmp(self.pristine / path, self.tree / path, shallow=False)
        ]

    def test_files(self) -> list[str]:
        """Files that define tests, as opposed to the helpers and set-up beside them."""
        named = filter(TEST_FILE.search, own_files(self.pristine))
        return [path for path in named if DEFINES_TEST.search((self.pristine / path).read_text(errors="replace"))]

    def _install(self) -> None:
        unpack(self.package, self.tree)
        for path in map(self.tree.joinpath, self.remove):
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        if not self.is_python:
            self._rewrite_manifest()
        for name, text in self.files.items():
            (self.tree / name).parent.mkdir(parents=True, exist_ok=True)
            (self.tree / name).write_text(text)
        if self.is_python:
            quietly([sys.executable, "-m", "venv", ".venv"], self.tree)
            quietly([".venv/bin/pip", "install", "-e", ".", *self.install], self.tree)
        else:
            flags = ["--save-dev", "--save-exact", "--ignore-scripts", "--legacy-peer-deps"]
            quietly(["npm", "install", *flags, *self.install], self.tree)
        shutil.copytree(self.tree, self.pristine, ignore=shutil.ignore_patterns(*DEPENDENCIES))

    def _rewrite_manifest(self) -> None:
        path = self.tree / "package.json"
        manifest = json.loads(path.read_text())
        for key in ("devDependencies", "peerDependenciesMeta", "workspaces", "packageManager"):
            manifest.pop(key, None)
        manifest["scripts"] = {"test": TEST_COMMAND[self.framework]}
        path.write_text(json.dumps(manifest, indent=2) + "\n")


def load(path: Path) -> list[Subject]:
    return [
        Subject(targets=[Target(**target) for target in entry.pop("target")], **entry)
        for entry in tomllib.loads(path.read_text())["subject"]
    ]


def choose(path: Path, only: list[str]) -> list[tuple[Subject, Target]]:
    """The modules that match a subject's name, a framework, or NAME:PART_OF_SOURCE; all of them without any."""
    wanted = [word.partition(":") for word in only]
    return [
        (subject, target)
        for subject in load(path)
        for target in subject.targets
        if not only
        or any(name in (subject.name, subject.framework) and part in target.source for name, _, part in wanted)
    ]


def unpack(package: str, destination: Path) -> None:
    """Unpack a PyPI sdist (`name==version`) or an npm tarball (`name@version`)."""
    shutil.rmtree(destination, ignore_errors=True)
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if "==" in package:
            name = package.partition("==")[0]
            quietly([sys.executable, "-m", "pip", "download", "--no-deps", "--no-binary", name, package], scratch)
        else:
            quietly(["npm", "pack", package], scratch)
        with tarfile.open(next(scratch.iterdir())) as archive:
            archive.extractall(scratch / "out", filter="data")
        shutil.move(next((scratch / "out").iterdir()), destination)


def own_paths(root: Path) -> Iterator[str]:
    for folder, children, names in os.walk(root):
        children[:] = [child for child in children if child not in DEPENDENCIES]
        yield from (str(Path(folder, name).relative_to(root)) for name in children + names)


def own_files(root: Path) -> Iterator[str]:
    return (path for path in own_paths(root) if (root / path).is_file())


def quietly(command: list[str], cwd: Path) -> str:
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(command)} failed in {cwd}:\n{done.stdout[-1500:]}{done.stderr[-1500:]}")
    return done.stdout
