"""A PDDL domain and problem, as read. A term is an object's name or a `?variable`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple, TypeAlias

Atom: TypeAlias = tuple[str, ...]
"""A predicate, a function, an action or `=`, and then its terms."""

Variables: TypeAlias = dict[str, dict[str, None]]
"""The objects that each variable may stand for, as an ordered set."""


@dataclass
class Conjunction:
    """A conjunction. Negation has been pushed down to the atoms, and an effect has only those."""

    true: list[Atom] = field(default_factory=list)
    false: list[Atom] = field(default_factory=list)
    compounds: list["CompoundFormula"] = field(default_factory=list)

    @staticmethod
    def all_of(parts: "Sequence[Conjunction]") -> "Conjunction":
        return Conjunction(
            [atom for part in parts for atom in part.true],
            [atom for part in parts for atom in part.false],
            [compound for part in parts for compound in part.compounds],
        )

    def __add__(self, other: "Conjunction") -> "Conjunction":
        return Conjunction.all_of([self, other])


class CompoundFormula(NamedTuple):
    """An `or`, `exists` or `forall`: any or all parts, for any or all values of the variables."""

    is_or: bool
    variables: Variables
    parts: list[Conjunction]


class When(NamedTuple):
    """An effect for each value of the variables that meets the condition."""

    variables: Variables
    condition: Conjunction
    effect: Conjunction


@dataclass
class LiftedAction:
    name: str
    parameters: Variables
    """The action's own, and then those of any `exists` that its whole precondition rests on."""
    arity: int
    pre: Conjunction
    effect: Conjunction = field(default_factory=Conjunction)
    conditional: list[When] = field(default_factory=list)
    costs: list[Fraction | Atom] = field(default_factory=list)
    """Numbers and functions, to be summed."""


@dataclass
class Problem:
    schemas: list[LiftedAction]
    start: list[Atom]
    values: dict[Atom, Fraction]
    goal: Conjunction
    first_cost: Fraction | None
    """What `total-cost` starts at. Without a metric there is none, and each action costs 1."""

    @property
    def is_strips(self) -> bool:
        has_adl = (schema.conditional or schema.pre.compounds for schema in self.schemas)
        return not (self.goal.compounds or any(has_adl))
