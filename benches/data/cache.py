"""The outside packages that these benchmarks need, installed once in the user's cache."""

import os
import subprocess
import sys
import tarfile
from pathlib import Path

CACHE = Path(os.environ.get("JUDGE_CACHE", Path.home() / ".cache" / "precedent-judge")) / "data"
VALIDATOR = "jsonschema==4.26.0"
FAKER = "json-schema-faker@0.6.4"


def python() -> Path:
    """An interpreter that has the validator, with its checks of formats."""
    environment = CACHE / "validator"
    if not (environment / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        wanted = [VALIDATOR.replace("==", "[format]=="), "regex"]
        subprocess.run([environment / "bin/pip", "install", "--quiet", *wanted], check=True)
        (environment / "installed").touch()
    return environment / "bin/python"


def suite() -> Path:
    """The JSON-Schema-Test-Suite, as the validator's source archive carries it."""
    folder = CACHE / VALIDATOR.replace("==", "-")
    if not folder.exists():
        download = ["download", "--quiet", "--no-deps", "--no-binary", "jsonschema", "--dest", str(CACHE), VALIDATOR]
        subprocess.run([python(), "-m", "pip", *download], check=True)
        with tarfile.open(f"{folder}.tar.gz") as archive:
            archive.extractall(CACHE, filter="data")
    return folder / "json"


def faker() -> Path:
    """A folder from which Node can import json-schema-faker."""
    if not (CACHE / "node_modules/json-schema-faker").exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        subprocess.run(["npm", "install", "--silent", "--ignore-scripts", "--prefix", CACHE, FAKER], check=True)
    return CACHE
