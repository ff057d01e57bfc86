"""`tickwork plan`."""

import gc
import json
import sys
from fractions import Fraction
from pathlib import Path
from typing import Annotated

import typer

from tickwork.cli.common import compile_notice, say
from tickwork.core import limits


def plan(
    domain: Annotated[Path, typer.Argument(metavar="DOMAIN", help="A PDDL domain file.")],
    problem: Annotated[Path, typer.Argument(metavar="PROBLEM", help="A PDDL problem file.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    fuel: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Give up after expanding N goals.")
    ] = None,
) -> None:
    """Find a cheapest plan for a PDDL problem."""
    from tickwork.planning.pddl import Result, solve_files

    # Grounding makes many tuples, and each full collection would walk all of Numba again.
    gc.freeze()
    with compile_notice():
        solution = solve_files(domain, problem, fuel)
    if solution.result == Result.OUT_OF_FUEL and solution.fuel_used != fuel:
        print(f"The search filled its {limits.PDDL_SEARCH_BYTES >> 30} GB.", file=sys.stderr)

    status, exact = solution.result.name.lower().replace("_", "-"), solution.cost
    cost = None if exact is None else _plain(exact)
    if as_json:
        answer = {"status": status, "cost": cost, "plan": solution.plan}
        print(json.dumps(answer | {"seconds": solution.seconds}))
    elif solution.result == Result.PLAN:
        for line in *solution.plan, f"; cost = {cost}":
            say(line)
    elif solution.result == Result.EXHAUSTED:
        say("; exhausted: there is no plan")
    else:
        say(f"; out of fuel after {solution.fuel_used:,} goals: there may still be a plan")
    raise typer.Exit(0 if solution.result == Result.PLAN else 1)


def _plain(cost: Fraction) -> int | float:
    return int(cost) if cost.denominator == 1 else float(cost)
