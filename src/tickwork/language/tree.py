"""Conditions, numbers and effects as data. `Reader` makes these trees, and back ends evaluate them.

Formulas, `share`, `distance`, `curve`, `ceil` and `round` are written in terms of the other parts,
so no back end needs to know them.
"""

import enum
import functools
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any

from tickwork.core.notation.symbols import Term
from tickwork.core.notation.syntax import Node
from tickwork.core.notation.terms import AGENT, COUNTED, INDEX, NUMBER, BuiltIn

Argument = int | str
"""An atom, or the name of a variable, which may be `self`."""

ONLY_MINDS = "'age' is how long ago a mind observed something, so only minds can ask it"


class Type(enum.IntEnum):
    """Each includes those before it, so the type of a sum is the `max` of its operands' types."""

    WHOLE = 0
    EXACT = 1
    REAL = 2


@dataclass(frozen=True, eq=False)
class Part:
    node: Node

    @functools.cached_property
    def parts(self) -> list["Part"]:
        """Those directly inside it."""
        return [each for each in self._contents() if isinstance(each, Part)]

    @functools.cached_property
    def mentions(self) -> list[str]:
        """The variables in it that could be bound outside it, in the order they are written."""
        own = variables_in(*(each for each in self._contents() if not isinstance(each, Part)))
        return variables_in(*own, *mentioned_in(self.parts))

    def _contents(self) -> Iterator[Any]:
        return _flattened(getattr(self, each.name) for each in fields(self))


def _flattened(values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        if isinstance(value, tuple):
            yield from _flattened(value)
        else:
            yield value


def variables_in(*arguments: Any) -> list[str]:
    names = (each for each in arguments if isinstance(each, str))
    return list(dict.fromkeys(name for name in names if name[0] == "?" or name == "self"))


def mentioned_in(parts: Iterable[Part]) -> list[str]:
    return variables_in(*(name for each in parts for name in each.mentions))


def walk(*parts: Part) -> Iterator[Part]:
    """These and every part inside them."""
    for each in parts:
        yield each
        yield from walk(*each.parts)


@dataclass(frozen=True, eq=False)
class Expression(Part):
    """A number."""

    type: Type

    @property
    def needs(self) -> list[str]:
        """The variables that must be bound outside it."""
        return self.mentions


@dataclass(frozen=True, eq=False)
class Condition(Part):
    @property
    def binds(self) -> list[str]:
        """The variables that it can give values to."""
        return self.mentions

    @property
    def number(self) -> str | None:
        """The number that it would give a value to. Of several, the first written does."""
        return None


Conditions = tuple[Condition, ...]
"""All of them hold."""


@dataclass(frozen=True, eq=False)
class Constant(Expression):
    value: Fraction | float


@dataclass(frozen=True, eq=False)
class Variable(Expression):
    name: str


@dataclass(frozen=True, eq=False)
class Tick(Expression):
    pass


@dataclass(frozen=True, eq=False)
class Operation(Expression):
    function: int
    """A `scalars.Function`. With more than two operands, it is applied from the left."""
    operands: tuple[Expression, ...]

    @property
    def needs(self) -> list[str]:
        return [name for each in self.operands for name in each.needs]


@dataclass(frozen=True, eq=False)
class If(Expression):
    conditions: Conditions
    then: Expression
    otherwise: Expression

    @property
    def needs(self) -> list[str]:
        return self.then.needs + self.otherwise.needs


@dataclass(frozen=True, eq=False)
class Local(Expression):
    """Stands for the value that a `Let` gives to this very object."""


@dataclass(frozen=True, eq=False)
class Let(Expression):
    local: Local
    value: Expression
    body: Expression

    @property
    def needs(self) -> list[str]:
        return self.value.needs + self.body.needs


@dataclass(frozen=True, eq=False)
class Draw(Expression):
    """A real that depends on the seed, the tick, its `use` and the names of the solution."""

    is_normal: bool
    """Standard normal, or else uniform from 0 up to 1."""
    use: int


@dataclass(frozen=True, eq=False)
class Amount(Expression):
    """How many of a thing an agent holds, or lie at a place."""

    term: Term


@dataclass(frozen=True, eq=False)
class Total(Expression):
    thing: int


@dataclass(frozen=True, eq=False)
class Value(Expression):
    """That of an attribute's cell."""

    term: Term


@dataclass(frozen=True, eq=False)
class Age(Expression):
    """The ticks since a mind last observed a fact or a cell."""

    term: Term


@dataclass(frozen=True, eq=False)
class Coordinate(Expression):
    """The column or line of a cell of the grid, or of the cell where an agent stands."""

    is_x: bool
    of: Argument


class Fold(enum.Enum):
    COUNT = "count"
    SUM = "sum"
    MEAN = "mean"
    LEAST = "least"
    MOST = "most"


@dataclass(frozen=True, eq=False)
class Aggregate(Expression):
    """It takes its operand once for each value of its `keys` among the conditions' solutions."""

    fold: Fold
    variable: str
    """Its own, even if one outside has that name."""
    operand: Expression
    conditions: Conditions
    keys: tuple[str, ...]
    """The variable, and any other name that the operand depends on."""

    @functools.cached_property
    def mentions(self) -> list[str]:
        return [name for name in mentioned_in(self.parts) if name != self.variable]

    @property
    def needs(self) -> list[str]:
        own = {self.variable, *bound_by(self.conditions)}
        return [name for name in self.operand.needs if name not in own]


def bound_by(conditions: Iterable[Condition]) -> list[str]:
    return variables_in(*(name for each in conditions for name in each.binds))


@dataclass(frozen=True, eq=False)
class Literal(Condition):
    """A fact, which is never negated. A count in it means "at least"."""

    term: Term

    @property
    def names(self) -> tuple[Argument, ...]:
        """Its arguments, but for a count."""
        return self.term.arguments[: -1 if self.term.predicate in COUNTED else None]

    @property
    def number(self) -> str | None:
        count = self.term.arguments[-1] if self.term.predicate in COUNTED else None
        return count if isinstance(count, str) else None


@dataclass(frozen=True, eq=False)
class Ranges(Condition):
    """`(is ?x agent)` and the like: it is any member of its sort."""

    argument: Argument


@dataclass(frozen=True, eq=False)
class Same(Condition):
    """Two names are one, so whichever is known first gives the other its value."""

    one: Argument
    other: Argument


@dataclass(frozen=True, eq=False)
class NameOrder(Condition):
    """Any other comparison of two names. It goes by their order of declaration."""

    sign: str
    one: Argument
    other: Argument

    @property
    def binds(self) -> list[str]:
        return []


@dataclass(frozen=True, eq=False)
class Compare(Condition):
    """Of two numbers. `(= ?n …)` gives a new `?n` its value."""

    sign: str
    left: Expression
    right: Expression

    @property
    def number(self) -> str | None:
        return self.left.name if self.sign == "=" and isinstance(self.left, Variable) else None

    @functools.cached_property
    def holders(self) -> list[str]:
        """Whose attributes it reads. If nothing else binds one, that ranges over its sort."""
        read = mentioned_in(each for each in walk(self) if isinstance(each, Value | Coordinate))
        # One that was written as a fact with a count binds what that fact would.
        read += self.left.needs if self.node.is_form("holds", "at") else []
        return variables_in(*(name for name in self.left.needs + self.right.needs if name in read))

    @property
    def binds(self) -> list[str]:
        return variables_in(self.number, *self.holders)


@dataclass(frozen=True, eq=False)
class Near(Condition):
    """Two agents or places lie within so many hops. An agent is never near itself."""

    one: Argument
    other: Argument
    hops: int


@dataclass(frozen=True, eq=False)
class Path(Condition):
    """An open path leads from one place to another."""

    origin: Argument
    target: Argument


@dataclass(frozen=True, eq=False)
class Visible(Condition):
    """Two agents or places lie within a straight distance, with nothing opaque between them.

    An agent is never visible to itself.
    """

    one: Argument
    other: Argument
    radius: int


@dataclass(frozen=True, eq=False)
class Not(Condition):
    """No solution exists. A variable that nothing outside binds means "any"."""

    conditions: Conditions

    @property
    def binds(self) -> list[str]:
        return []


@dataclass(frozen=True, eq=False)
class Or(Condition):
    """It binds the names that all of its branches do. The rest are each branch's own."""

    branches: tuple[Conditions, ...]

    @functools.cached_property
    def binds(self) -> list[str]:
        bound = [
            {name for each in branch for name in each.binds if name != each.number}
            for branch in self.branches
        ]
        return [name for name in self.mentions if all(name in each for each in bound)]


@dataclass(frozen=True, eq=False)
class Pick(Condition):
    """Binds a variable to one of the values that satisfy some conditions, by lot."""

    variable: str
    conditions: Conditions
    score: Expression | None
    """If there is one, only the values with the highest take part."""
    use: int

    @property
    def binds(self) -> list[str]:
        return [self.variable]


@dataclass(frozen=True, eq=False)
class Believes(Condition):
    """In the term, SELF is the agent that is asked about."""

    agent: Argument
    term: Term


@dataclass(frozen=True, eq=False)
class Knows(Condition):
    agent: Argument
    name: Node


def is_random(*parts: Part) -> bool:
    return any(isinstance(each, Draw | Pick) for each in walk(*parts))


def terms_read(*parts: Part, places: Container[str] = ()) -> list[Term]:
    """The facts and cells on which these depend. `places` are variables that cannot move."""
    terms = []
    for each in walk(*parts):
        if isinstance(each, Literal | Amount | Value | Age):
            terms.append(each.term)
        elif isinstance(each, Total):
            terms.append(Term(int(BuiltIn.AT_THING), (each.thing, "?any place", NUMBER + 1)))
            terms.append(Term(int(BuiltIn.HOLDS), ("?any agent", each.thing, NUMBER + 1)))
        elif isinstance(each, Near | Visible | Coordinate):
            for end in (each.of,) if isinstance(each, Coordinate) else (each.one, each.other):
                if end not in places if isinstance(end, str) else end & ~INDEX == AGENT:
                    terms.append(Term(int(BuiltIn.AT_AGENT), (end, "?any place")))
    return terms


@dataclass(frozen=True, eq=False)
class Effect(Part):
    pass


@dataclass(frozen=True, eq=False)
class Transfer(Effect):
    """`put` or `take`."""

    term: Term
    amount: Expression
    gives: bool


@dataclass(frozen=True, eq=False)
class Make(Effect):
    """`assert` or `retract`. The term is never negated."""

    term: Term
    true: bool


@dataclass(frozen=True, eq=False)
class Assign(Effect):
    """`set` or `add`."""

    term: Term
    value: Expression
    adds: bool


@dataclass(frozen=True, eq=False)
class Move(Effect):
    agent: Argument
    place: Argument | None
    """None for a random one."""


@dataclass(frozen=True, eq=False)
class Wander(Effect):
    agent: Argument


@dataclass(frozen=True, eq=False)
class Remove(Effect):
    agent: Argument


@dataclass(frozen=True, eq=False)
class Spawn(Effect):
    kind: int
    place: Argument | None
    child: str
    holds: tuple[Transfer, ...]
    values: tuple[Assign, ...]
    name: str | None


@dataclass(frozen=True, eq=False)
class Foreign(Effect):
    """Another substrate's verb, which that reads for itself."""
