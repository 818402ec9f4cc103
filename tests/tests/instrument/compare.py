"""Runs the modules of modules.json as written and as instrumented, and fails on the first difference."""

import ast
import json
import sys
import warnings
from pathlib import Path
from typing import Any

import precedent_counters as counters

FUEL = 2000
INPUTS = [(0, 1), (2, 2), (1, 0), (-3, 5)]


def load(text: str) -> Any:
    names: dict[str, Any] = {"__name__": "__main__"}
    exec(compile(text, "module.py", "exec"), names)
    return names["main"]


def outcome(main: Any, inputs: tuple[int, int]) -> str:
    log: list[Any] = []
    try:
        log.append(main(*inputs, log))
    except NameError:
        log.append("unbound")
    except (Exception, counters.OutOfFuel) as error:
        log.append(error if isinstance(error, ValueError) else type(error))
    return repr(log)


def function_lines(text: str) -> list[tuple[int, int | None]]:
    return sorted((it.lineno, it.end_lineno) for it in ast.walk(ast.parse(text)) if isinstance(it, ast.FunctionDef))


def compare(source: str, instrumented: str, mutants: list[tuple[int, str]]) -> dict[str, Any]:
    assert function_lines(instrumented) == function_lines(source), instrumented
    counters.begin(-1, FUEL, False)
    copy = load(instrumented)
    hit, compared, killed = set(counters.take()), [], set()
    faults = {}
    for inputs in INPUTS:
        counters.begin(-1, FUEL, True)
        usual = outcome(copy, inputs)
        if counters.exhausted:
            return {"exhausted": True}
        reached = set(counters.take())
        hit |= reached
        compared += counters.comparisons()
        expected = outcome(load(source), inputs)
        assert usual == expected, f"{inputs}: {usual} is not {expected} in\n{source}\n{instrumented}"
        for site, text in (mutant for mutant in mutants if mutant[0] in reached):
            counters.begin(site, FUEL, False)
            faulty = outcome(copy, inputs)
            assert site in counters.take(), f"site {site} of\n{instrumented}"
            if counters.exhausted:
                continue
            if site not in faults:
                faults[site] = load(text)
            expected = outcome(faults[site], inputs)
            assert faulty == expected, f"site {site}, {inputs}: {faulty} is not {expected} in\n{text}\n{instrumented}"
            if faulty != usual:
                killed.add(site)
    return {"killed": len(killed), "hit": sorted(hit), "compared": compared}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    json.dump([compare(**module) for module in json.loads(Path("modules.json").read_text())], sys.stdout)
