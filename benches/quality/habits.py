"""Read how test files are written, with nothing of the product's miner."""

import ast
import json
import re
import subprocess
from collections import Counter
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import Any

# Each key is a point and one of its habits. None where the file does not show it.
Habits = dict[tuple[str, str], object]
AFFIXES = re.compile(r"(test[_-])?(.*?)([._-](?:test|spec))?\.(\w+)")


def commonest(values: Iterable[object]) -> object:
    counts = Counter(value for value in values if value is not None)
    return max(sorted(counts, key=str), key=counts.__getitem__, default=None)


def read(files: list[tuple[str, str]], package: str) -> list[Habits]:
    """The habits of each (path, text), all of one language, in a package of this name."""
    if files[0][0].endswith(".py"):
        found = [python(path, ast.parse(text)) for path, text in files]
    else:
        script = Path(__file__).with_name("outline.mjs")
        printed = subprocess.run(["node", script], input=json.dumps(files), capture_output=True, text=True, check=True)
        found = [javascript(outline, package) for outline in json.loads(printed.stdout)]
    return [habits | naming(path) for (path, _), habits in zip(files, found, strict=True)]


def name_parts(path: str) -> tuple[str, ...]:
    match = AFFIXES.fullmatch(PurePosixPath(path).name)
    return match.groups("") if match else ("", "", "", "")


def naming(path: str) -> Habits:
    prefix, _, suffix, extension = name_parts(path)
    return {("naming", "affixes"): f"{prefix}*{suffix}", ("naming", "extension"): extension}


def javascript(outline: dict[str, Any], package: str) -> Habits:
    imports, blocks = outline["imports"], outline["blocks"]
    tests = [block for block in blocks if block["word"] in ("it", "test")]
    groups = [block for block in blocks if block not in tests]
    imported = {name for entry in imports for name in re.findall(r"\w+", entry["names"])}
    paths = [entry["from"] for entry in imports if entry["from"].startswith(".")]
    own = [entry["from"] for entry in imports if entry["from"].startswith((".", package, "@/", "~/"))]
    library = commonest(assertion_library(chain, imports) for chain in outline["chains"])
    words = [test["title"].split()[0] for test in tests if test["title"].strip()]
    return {
        ("blocks", "test word"): commonest(test["word"] for test in tests),
        ("blocks", "grouping"): commonest(groups[0]["word"] if test["depth"] else "none" for test in tests),
        ("blocks", "one group around the others"): (
            sum(not block["depth"] for block in blocks) == 1 if len(groups) > 1 else None
        ),
        ("blocks", "arrows"): commonest(test["isArrow"] for test in tests),
        ("assertions", "library"): library,
        ("imports", "keyword"): commonest(entry["way"] for entry in imports),
        ("imports", "runner imported"): bool(imported & {"it", "test"}) if tests else None,
        ("imports", "expect imported"): bool(imported & {"expect", "assert", "chai"}) if library else None,
        ("imports", "extension"): commonest(bool(re.search(r"\.[cm]?[jt]sx?$", path)) for path in paths),
        ("imports", "own code by path"): commonest(path.startswith(".") for path in own),
        ("titles", "voice"): commonest(voice(word.lower()) for word in words),
        ("titles", "capital"): commonest(word[0].isupper() for word in words),
    }


def assertion_library(chain: list[str], imports: list[dict[str, str]]) -> str | None:
    if chain[0] == "expect":
        return "expect" if re.match("to[A-Z]", chain[-1]) else "chai expect"
    if chain[0] == "assert":
        return "node assert" if any("assert" in entry["from"] for entry in imports) else "chai assert"
    return "chai should" if "should" in chain[1:] else None


def voice(first_word: str) -> str:
    return "should" if first_word == "should" else "third person" if first_word.endswith("s") else "other"


def python(path: str, tree: ast.Module) -> Habits:
    classes = [node for node in tree.body if isinstance(node, ast.ClassDef)]
    owners: list[ast.Module | ast.ClassDef] = [tree, *classes]
    tests = [
        (owner, node.name)
        for owner in owners
        for node in owner.body
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name.startswith("test")
    ]
    nodes = list(ast.walk(tree))
    return {
        ("blocks", "grouping"): commonest(grouping(owner) for owner, _ in tests),
        ("assertions", "library"): commonest(map(python_library, nodes)),
        ("imports", "module or names"): commonest(import_form(node, name_parts(path)[1]) for node in nodes),
        ("titles", "voice"): commonest("should" in name.split("_") for _, name in tests),
    }


def grouping(owner: ast.Module | ast.ClassDef) -> str:
    if isinstance(owner, ast.Module):
        return "none"
    return "TestCase" if any("TestCase" in ast.unparse(base) for base in owner.bases) else "class"


def python_library(node: ast.AST) -> str | None:
    is_unittests = isinstance(node, ast.Attribute) and ast.unparse(node).startswith("self.assert")
    return "assert" if isinstance(node, ast.Assert) else "unittest" if is_unittests else None


def import_form(node: ast.AST, module: str) -> str | None:
    """How a statement imports the module after which the file is named, if it does."""

    def is_it(dotted: str) -> bool:
        return dotted.rpartition(".")[2].strip("_") == module

    if isinstance(node, ast.ImportFrom) and is_it(node.module or ""):
        return "names"
    is_import = isinstance(node, ast.Import | ast.ImportFrom) and any(is_it(alias.name) for alias in node.names)
    return "module" if is_import else None
