"""A fixed random sample of faults for one source file, made without the product's help."""

import ast
import copy
import json
import random
import shutil
from collections.abc import Iterator
from pathlib import Path

from subjects import CACHE, quietly

STRYKER = "@stryker-mutator/instrumenter@9.0.1"
SWAPS: dict[type, type] = {
    ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult, ast.FloorDiv: ast.Mult,
    ast.BitAnd: ast.BitOr, ast.BitOr: ast.BitAnd, ast.And: ast.Or, ast.Or: ast.And,
    ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt, ast.Eq: ast.NotEq, ast.NotEq: ast.Eq,
    ast.Is: ast.IsNot, ast.IsNot: ast.Is, ast.In: ast.NotIn, ast.NotIn: ast.In,
}  # fmt: skip


def sample(path: Path, size: int, seed: int) -> list[str]:
    """Whole-file texts with one fault each. A smaller sample is a prefix of a larger one."""
    mutants = list(python_mutants(path) if path.suffix == ".py" else stryker_mutants(path))
    random.Random(seed).shuffle(mutants)
    return mutants[:size]


def stryker_mutants(path: Path) -> list[str]:
    home = CACHE / "stryker"
    if not (home / "node_modules").exists():
        home.mkdir(parents=True, exist_ok=True)
        quietly(["npm", "install", "--prefix", ".", "--ignore-scripts", STRYKER], home)
    script = shutil.copy(Path(__file__).with_name("stryker-mutants.mjs"), home)
    texts: list[str] = json.loads(quietly(["node", str(script), str(path)], home))
    return texts


def python_mutants(path: Path) -> Iterator[str]:
    module = ast.parse(path.read_text())
    functions = [node for node in ast.walk(module) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    seen: set[int] = set()
    for function in functions:
        for node in (node for statement in function.body for node in behaviour(statement)):
            if id(node) in seen:
                continue
            seen.add(id(node))
            for name, faulty in faults(node):
                original = getattr(node, name)
                setattr(node, name, faulty)
                yield ast.unparse(module)
                setattr(node, name, original)


def behaviour(node: ast.AST) -> Iterator[ast.AST]:
    """A node and its descendants, less docstrings and annotations."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    yield node
    for name, value in ast.iter_fields(node):
        if name not in ("annotation", "returns"):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from behaviour(child)


def faults(node: ast.AST) -> Iterator[tuple[str, object]]:
    """(field, faulty value) pairs for one node."""
    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op) if type(op) in SWAPS:
            yield "op", SWAPS[type(op)]()
        case ast.Compare(ops=[first, *rest]):
            yield "ops", [SWAPS[type(first)](), *rest]
        case ast.If(test=test) | ast.IfExp(test=test):
            yield "test", ast.Constant(True)
            yield "test", ast.BoolOp(ast.And(), [copy.copy(test), ast.Constant(False)])
        case ast.Constant(value=bool(value)):
            yield "value", not value
        case ast.Constant(value=int(value) | float(value)):
            yield "value", value + 1
        case ast.Constant(value=str(value)):
            yield "value", "" if value else "mutant"
        case ast.Return(value=ast.Constant()):
            pass
        case ast.Return(value=ast.expr()) | ast.Expr(value=ast.Call()):
            yield "value", ast.Constant(None)
