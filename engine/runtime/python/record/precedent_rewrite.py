"""Gives each function two bodies: one that reports what it does, and one that only reports branches not seen before.

It works on Python's own tree, so that every line keeps its number.
"""

from __future__ import annotations

import ast
import gc
from collections.abc import Iterator
from types import CodeType
from typing import Any, Union

Function = Union[ast.FunctionDef, ast.AsyncFunctionDef]
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
SCOPES = (*FUNCTIONS, ast.ClassDef, ast.Lambda)
DECLARATIONS = (ast.Global, ast.Nonlocal)
BRANCHING = (ast.If, ast.For, ast.AsyncFor, ast.While)
FRAME = "__precedent_frame__"
# These would see the frame's variable.
PRYING = {"locals", "vars", "eval", "exec", "dir"}
# What a decorator named so compiles cannot call the recorder.
COMPILERS = {"jit", "njit", "script", "vectorize", "kernel"}
LOAD = ast.Load()


def rewrite(source: bytes, path: str, name: str) -> tuple[CodeType, list[tuple[Any, ...]], list[int]]:
    """The code; each function's class, name, line, parameters and site; and the function of each site."""
    collects = gc.isenabled()
    gc.disable()
    try:
        tree, twin = ast.parse(source, path), ast.parse(source, path)
        rewriter = Rewriter(name, outer_names(tree))
        for (owner, function), (_, copy) in zip(list(definitions(tree, None)), list(definitions(twin, None))):
            rewriter.function(owner, function, copy)
        return compile(tree, path, "exec", dont_inherit=True), rewriter.functions, rewriter.owners
    finally:
        if collects:
            gc.enable()


def blocks(node: ast.AST) -> Iterator[list[Any]]:
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        block = getattr(node, field, None)
        if type(block) is list:
            yield block


def statements(node: ast.AST) -> Iterator[Any]:
    """Those of one scope."""
    for block in blocks(node):
        for statement in block:
            yield statement
            if not isinstance(statement, SCOPES):
                yield from statements(statement)


def definitions(scope: ast.AST, owner: str | None) -> Iterator[tuple[str | None, Function]]:
    for statement in statements(scope):
        if isinstance(statement, FUNCTIONS):
            yield owner, statement
        elif isinstance(statement, ast.ClassDef) and owner is None:
            yield from definitions(statement, statement.name)


def outer_names(tree: ast.Module) -> set[str]:
    """What the module imports or assigns."""
    names = set()
    for statement in statements(tree):
        if isinstance(statement, (ast.Import, ast.ImportFrom)):
            names |= {alias.asname or alias.name.split(".")[0] for alias in statement.names}
        targets = getattr(statement, "targets", None) or [getattr(statement, "target", None)]
        names |= {target.id for target in targets if isinstance(target, ast.Name)}
    return names


class Rewriter:
    def __init__(self, name: str, outer: set[str]) -> None:
        self.name, self.outer = name, outer
        self.functions: list[tuple[Any, ...]] = []
        self.owners: list[int] = []
        self.sites: dict[tuple[object, ...], int] = {}
        self.hidden: set[str] = set()
        self.place: dict[str, Any] = {}

    def function(self, owner: str | None, node: Function, copy: Function) -> None:
        inner = list(ast.walk(node))
        names = [it for it in inner if type(it) is ast.Name]
        decorators = [it for decorator in node.decorator_list for it in ast.walk(decorator)]
        if any(getattr(it, "attr", getattr(it, "id", None)) in COMPILERS for it in decorators):
            return
        self.hidden = {it.id for it in names if type(it.ctx) is not ast.Load}
        self.hidden |= {it.arg for it in inner if type(it) is ast.arg}
        start = 0 if ast.get_docstring(node, clean=False) is None else 1
        opening = node.body[:start]
        node.body, copy.body = node.body[start:], copy.body[start:]
        entry = self.site(node, "entry")
        self.flag(node)
        self.flag(copy)
        # A declaration must precede every use of its name, in both bodies.
        for each in (node, copy):
            for parent in [each, *(it for it in statements(each) if not isinstance(it, SCOPES))]:
                for block in blocks(parent):
                    opening += [it for it in block if isinstance(it, DECLARATIONS)]
                    block[:] = [
                        ast.copy_location(ast.Pass(), it) if isinstance(it, DECLARATIONS) else it for it in block
                    ]

        self.go_to(node.body[0] if node.body else node)
        given = node.args
        positional, keywords = [[it.arg for it in args] for args in (given.posonlyargs + given.args, given.kwonlyargs)]
        values: list[ast.expr] = [self.load(name) for name in positional + keywords]
        values += [self.load(rest.arg) if rest else self.constant(()) for rest in (given.vararg, given.kwarg)]
        enter = self.call(self.name, "enter", self.constant(len(self.functions)), *values)
        is_whole = not any(type(it) in (ast.Yield, ast.YieldFrom) for it in inner)
        watched: ast.stmt
        if is_whole and not any(it.id in PRYING for it in names):
            item = ast.withitem(enter, ast.Name(FRAME, ast.Store(), **self.place))
            place, body = self.place, [self.watch(it) for it in copy.body]
            self.place = place
            watched = ast.With([item], body or [ast.Pass(**place)], **place)
            node.body = [*opening, ast.If(self.is_open(entry), [watched], node.body, **place)]
        else:
            note = ast.Call(ast.Attribute(enter, "note", LOAD, **self.place), [], [], **self.place)
            watched = ast.Expr(note, **self.place)
            node.body = [*opening, ast.If(self.is_open(entry), [watched], [], **self.place), *node.body]
        self.functions.append((owner, node.name, node.lineno, positional, keywords, len(given.posonlyargs), entry))

    def go_to(self, node: Any) -> None:
        line, column = node.lineno, node.col_offset
        self.place = {"lineno": line, "end_lineno": line, "col_offset": column, "end_col_offset": column}

    def site(self, node: Any, part: str) -> int:
        key = (node.lineno, node.col_offset, part)
        if key not in self.sites:
            self.sites[key] = len(self.owners)
            self.owners.append(len(self.functions))
        return self.sites[key]

    def load(self, name: str) -> ast.Name:
        return ast.Name(name, LOAD, **self.place)

    def constant(self, value: Any) -> ast.Constant:
        return ast.Constant(value, **self.place)

    def call(self, name: str, method: str, *args: ast.expr) -> ast.Call:
        return ast.Call(ast.Attribute(self.load(name), method, LOAD, **self.place), list(args), [], **self.place)

    def is_open(self, site: int) -> ast.expr:
        return ast.Subscript(self.load(f"{self.name}open__"), self.constant(site), LOAD, **self.place)

    def flag(self, node: Any) -> None:
        """Opens each branch with a report, which stops once the branch is known."""
        for block in blocks(node):
            for statement in block:
                self.flag(statement)
        is_arm = type(node).__name__ in ("ExceptHandler", "match_case")
        for part in ("body", "orelse") if isinstance(node, BRANCHING) else ("body",) if is_arm else ():
            where = getattr(node, "pattern", node)
            self.go_to(where)
            site = self.site(where, part)
            hit = ast.Expr(self.call(self.name, "hit", self.constant(site)), **self.place)
            getattr(node, part).insert(0, ast.If(self.is_open(site), [hit], [], **self.place))

    def watch(self, node: Any) -> Any:
        """Has the node tell the frame what it reads and calls."""
        kind = type(node)
        if (
            kind in SCOPES
            or kind is ast.Constant
            or kind.__name__.startswith("MatchV")
            or kind.__name__ == "MatchClass"
        ):
            return node
        if kind is ast.If and getattr(getattr(node.test, "value", None), "id", "").startswith(self.name):
            return node
        callee = node.func if kind is ast.Call and type(node.func) is ast.Attribute else None
        for field in node._fields:
            parent, name = (callee, "value") if callee and field == "func" else (node, field)
            child = getattr(parent, name)
            if type(child) is list:
                child[:] = [self.watch(it) if isinstance(it, ast.AST) else it for it in child]
            elif isinstance(child, ast.AST) and name not in ("ctx", "annotation", "pattern", "format_spec"):
                setattr(parent, name, self.watch(child))
        if hasattr(node, "lineno"):
            self.go_to(node)
        return self.report(node, kind, callee)

    def report(self, node: Any, kind: type, callee: Any) -> Any:
        def tell(method: str, *args: ast.expr) -> ast.Call:
            return self.call(FRAME, method, *args)

        is_read = type(getattr(node, "ctx", None)) is ast.Load
        if kind is ast.Name and is_read and node.id in self.outer and node.id not in self.hidden:
            return tell("named", self.constant(node.id), node)
        if kind is ast.Attribute and is_read:
            node.value = tell("of", node.value)
            return tell("read", node, self.constant(node.attr))
        if kind is ast.Subscript and is_read and type(node.slice) is ast.Constant:
            node.value = tell("of", node.value)
            return tell("item", node, self.constant(node.slice.value))
        if kind is ast.Call and getattr(node.func, "id", None) != "super":
            if callee:
                callee.value = tell("on", callee.value, self.constant(callee.attr))
            else:
                node.func = tell("on", node.func, self.constant(None))
            for at, arg in enumerate(node.args):
                if type(arg) is ast.Starred:
                    arg.value = tell("spread", arg.value)
                else:
                    node.args[at] = tell("given", arg)
            for keyword in node.keywords:
                keyword.value = tell("keyword", keyword.value, self.constant(keyword.arg))
            return tell("gave", node)
        if kind is ast.Await:
            node.value = tell("awaiting", node.value)
            return tell("awaited", node)
        if kind is ast.Return and node.value:
            node.value = tell("returned", node.value)
        elif kind is ast.ExceptHandler:
            node.body.insert(0, ast.Expr(tell("caught"), **self.place))
        elif kind is ast.For or (kind is ast.comprehension and not node.is_async):
            node.iter = tell("each", node.iter)
        elif kind is ast.withitem:
            node.context_expr = tell("entered", node.context_expr)
        return node
