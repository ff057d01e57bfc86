"""What the numbers in a state stand for. A save carries one, and so outlives its numbering."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from tickwork.core import limits
from tickwork.core.notation.symbols import Vocabulary
from tickwork.core.notation.terms import PREDICATE_SHIFT

_NOT_NARROW = ("place", "agent", "symbol")

_Size = Annotated[int, msgspec.Meta(ge=0, le=limits.PLACES)]
_Shift = Annotated[int, msgspec.Meta(ge=1, le=62)]
_Word = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]


class Argument(msgspec.Struct, array_like=True, frozen=True):
    """Where one argument lies in a fact, and the tag that makes an atom of it."""

    sort: str
    tag: _Word
    mask: _Word
    shift: _Shift


class SavedPredicate(msgspec.Struct, array_like=True, frozen=True):
    name: str
    arguments: Annotated[tuple[Argument, ...], msgspec.Meta(max_length=limits.ARITY)]
    holds: Literal["facts", "integers", "reals"] = "facts"
    """An attribute is packed as a predicate is, and its cells hold numbers."""
    by_row: bool = False
    """Whether its agents are rows of truth, and not ids."""

    @property
    def is_made_up(self) -> bool:
        """Whether it stands for a condition, whose text is its name."""
        return self.name.startswith("(")

    @property
    def sort(self) -> str:
        return "predicate" if self.holds == "facts" else "attribute"

    @property
    def sorts(self) -> tuple[str, ...]:
        return tuple(argument.sort for argument in self.arguments)


class Legend(msgspec.Struct):
    grid: tuple[_Size, _Size]
    places: list[str]
    """The named ones, which come after the cells of the grid."""
    words: list[str]
    agents: dict[_Word, str]
    sorts: dict[str, list[str]]
    """The words of each narrower sort than `symbol`, in the order of their declaration."""
    predicates: list[SavedPredicate]
    predicate_shift: _Shift
    numberings: dict[str, list[str]]
    """What else substrates number, such as actions and laws. A name may have several words."""
    layout: dict[str, list[int]]
    """Where substrates keep things, if the shapes of their arrays do not say."""

    @classmethod
    def of(
        cls,
        vocabulary: Vocabulary,
        numberings: Mapping[str, Sequence[str]],
        layout: Mapping[str, Sequence[int]],
    ) -> "Legend":
        fields = (np.asarray(vocabulary.layouts)[f].tolist() for f in ("tags", "masks", "shifts"))
        predicates = [
            SavedPredicate(
                each.name,
                tuple(map(Argument, each.sorts, *packing)),
                _holds(vocabulary, each.name),
                at in vocabulary.by_row,
            )
            for at, (each, *packing) in enumerate(zip(vocabulary.predicates, *fields, strict=True))
        ]
        sorts = vocabulary.sorts.items()
        return cls(
            vocabulary.grid,
            list(vocabulary.places),
            list(vocabulary.words),
            dict(vocabulary.agents),
            {sort: list(names) for sort, names in sorts if sort not in _NOT_NARROW},
            predicates,
            PREDICATE_SHIFT,
            {name: list(names) for name, names in numberings.items()},
            {name: list(numbers) for name, numbers in layout.items()},
        )

    @property
    def cells(self) -> int:
        return self.grid[0] * self.grid[1]

    def size(self, numbering: str) -> int:
        return self.cells + len(self.places) if numbering == "place" else len(self.names(numbering))

    def names(self, numbering: str) -> list[str]:
        """A sort is a numbering too. One that the world does not have is empty."""
        return self.numberings.get(numbering, self.sorts.get(numbering, []))

    def name(self, numbering: str, index: int) -> str:
        if numbering != "place":
            return self.names(numbering)[index]
        if index >= self.cells:
            return self.places[index - self.cells]
        return f"p-{index % self.grid[0]}-{index // self.grid[0]}"

    def arguments_of(self, literals: Any, predicate: int) -> list[tuple[Argument, Any]]:
        """Each argument of a predicate, with its index in each of these literals of it."""
        arguments = self.predicates[predicate].arguments
        return [(each, literals >> each.shift & each.mask) for each in arguments]


def _holds(vocabulary: Vocabulary, name: str) -> Literal["facts", "integers", "reals"]:
    if name not in vocabulary.attributes:
        return "facts"
    return "reals" if vocabulary.attributes[name].is_real else "integers"
