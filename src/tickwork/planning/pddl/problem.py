"""A PDDL domain and problem, as read. A term is an object's name or a `?variable`."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import TypeAlias

Atom: TypeAlias = tuple[str, ...]
"""A predicate, a function, an action or `=`, and then its terms."""


@dataclass
class Literals:
    true: list[Atom] = field(default_factory=list)
    false: list[Atom] = field(default_factory=list)


@dataclass
class Schema:
    name: str
    parameters: dict[str, dict[str, None]]
    """The objects that each parameter may stand for, as an ordered set."""
    pre: Literals
    effect: Literals
    costs: list[Fraction | Atom]
    """Numbers and functions, to be summed."""


@dataclass
class Problem:
    schemas: list[Schema]
    start: list[Atom]
    values: dict[Atom, Fraction]
    goal: Literals
    has_costs: bool
    """Without a metric, each action costs 1."""
