"""Prints where this interpreter finds its modules, and which it has. It imports none of them."""

import sys

# With `-c`, the working folder comes first, and could hide the standard library.
sys.path = [entry for entry in sys.path if entry]

import glob  # noqa: E402
import json  # noqa: E402
import os  # noqa: E402
from urllib.parse import unquote, urlparse  # noqa: E402

names = set()
editable = []
versions: "dict[str, str]" = {}
for entry in filter(os.path.isdir, sys.path):
    for child in os.listdir(entry):
        if child.endswith((".dist-info", ".egg-info", ".egg-link")):
            project, _, version = child.rpartition(".")[0].partition("-")
            versions.setdefault(project.lower().replace(".", "_"), version)
        else:
            names.add(child.partition(".")[0])
    for record in glob.glob(os.path.join(glob.escape(entry), "*.dist-info", "direct_url.json")):
        with open(record, encoding="utf-8") as file:
            origin = json.load(file)
        if origin.get("dir_info", {}).get("editable"):
            editable.append(unquote(urlparse(origin["url"]).path))

description = {
    "executable": sys.executable,
    "version": sys.version_info[:2],
    "prefixes": [sys.prefix, sys.base_prefix, sys.exec_prefix, sys.base_exec_prefix],
    "path": sys.path,
    "editable": sorted(editable),
    "modules": sorted(names.union(versions)),
    "hasBytecode": any(os.path.isdir(os.path.join(entry, "_pytest", "__pycache__")) for entry in sys.path),
    "pytest": versions.get("pytest"),
}
print(json.dumps(description))
