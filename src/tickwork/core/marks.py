"""Marks that say what a saved field holds. Checking a save and migrating it both follow from them.

    class Claim(Row):
        place: Annotated[I4, Refers("place", least=NONE)]
        until: Annotated[I4, Starts(NEVER)]

    class Pond(Tables):
        claims: Annotated[Ragged[Claim], By("row")]
        caught: Annotated[Array[np.int64], By("kind"), Was("catches")]

A field with no mark is a plain number, which means the same under any model.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Refers:
    """Each value is an `atom`, a `literal`, or an index into the numbering of this name."""

    to: str
    least: int = 0
    """The values from this one up to -1 refer to nothing. Of literals, only this one does."""


@dataclass(frozen=True, init=False)
class By:
    """The numberings that index an array's first axes, or the lists of a `Ragged`."""

    axes: tuple[str, ...]
    optional: bool
    """Whether it has no rows at all in the worlds that do not use it."""

    def __init__(self, *axes: str, optional: bool = False) -> None:
        vars(self).update(axes=axes, optional=optional)


@dataclass(frozen=True)
class Starts:
    """The value where a save has none: it lacks the field, or the name that indexes it."""

    value: int


@dataclass(frozen=True)
class Was:
    """The name of the field in the saves of earlier releases."""

    name: str


@dataclass(frozen=True)
class Expendable:
    """The engine can do without its values, so those that mention a lost name just go.

    Otherwise they are the user's, and a migration that would lose one is refused.
    """


@dataclass(frozen=True, init=False)
class Sorted:
    """Each list of a `Ragged` is in order of these columns, or with none of its cells."""

    columns: tuple[str, ...]

    def __init__(self, *columns: str) -> None:
        vars(self).update(columns=columns)


class Marks(NamedTuple):
    """All that is said of one field."""

    refers: Refers | None = None
    axes: tuple[str, ...] = ()
    starts: int = 0
    was: str | None = None
    optional: bool = False
    is_expendable: bool = False
    order: Sorted | None = None

    def noun(self, field: str) -> str | None:
        """What to call one value of the field when it is lost, if that must be told."""
        return None if self.is_expendable else f"value of '{field}'"

    @classmethod
    def among(cls, metadata: Iterable[object]) -> "Marks":
        marks = cls()
        for each in metadata:
            match each:
                case Refers():
                    marks = marks._replace(refers=each)
                case By(axes, optional):
                    marks = marks._replace(axes=axes, optional=optional)
                case Sorted():
                    marks = marks._replace(order=each)
                case Expendable():
                    marks = marks._replace(is_expendable=True)
                case Starts(value):
                    marks = marks._replace(starts=value)
                case Was(name):
                    marks = marks._replace(was=name)
        return marks
