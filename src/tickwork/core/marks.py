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
    """The values from this one up to -1 refer to nothing, and mean themselves."""


@dataclass(frozen=True, init=False)
class By:
    """The numberings that index an array's first axes, or the lists of a `Ragged`."""

    axes: tuple[str, ...]

    def __init__(self, *axes: str) -> None:
        object.__setattr__(self, "axes", axes)


@dataclass(frozen=True)
class Starts:
    """The value where a save has none: it lacks the field, or the name that indexes it."""

    value: int


@dataclass(frozen=True)
class Was:
    """The name of the field in the saves of earlier releases."""

    name: str


class Marks(NamedTuple):
    """All that is said of one field."""

    refers: Refers | None = None
    axes: tuple[str, ...] = ()
    starts: int = 0
    was: str | None = None

    @classmethod
    def among(cls, metadata: Iterable[object]) -> "Marks":
        marks = cls()
        for each in metadata:
            match each:
                case Refers():
                    marks = marks._replace(refers=each)
                case By(axes):
                    marks = marks._replace(axes=axes)
                case Starts(value):
                    marks = marks._replace(starts=value)
                case Was(name):
                    marks = marks._replace(was=name)
        return marks
