"""What a grid's `:blocked`, `:opaque` or `:length` depends on, and so what a change invalidates."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tickwork.core.notation.symbols import Term, Vocabulary
from tickwork.core.notation.terms import BuiltIn
from tickwork.language import tree

CELL = "?p"

_READERS = tree.Literal | tree.Amount | tree.Value
_UNWATCHED = tree.Tick | tree.Total | tree.Near


class Reads(NamedTuple):
    local: set[int]
    """The predicates and attributes that are read at the cell itself."""
    general: set[int]
    """Those that are read elsewhere, or of the walker."""
    is_singular: bool
    """Whether two cells can differ although the same is true at each."""
    is_volatile: bool
    """Whether it can change although no fact or value of those has."""


def reads_of(vocabulary: Vocabulary, parts: Sequence[tree.Part]) -> Reads:
    local, general, is_singular, is_volatile = set[int](), set[int](), False, False
    for part in tree.walk(*parts):
        if isinstance(part, _READERS):
            is_local = _is_at_the_cell(vocabulary, part.term)
            (local if is_local else general).add(part.term.predicate)
            is_singular |= CELL in part.term.arguments and not is_local
            is_volatile |= part.term.predicate == BuiltIn.AT_AGENT
        elif not part.parts:
            is_singular |= CELL in part.mentions
        is_volatile |= isinstance(part, _UNWATCHED)
        is_volatile |= isinstance(part, tree.Coordinate) and part.of != CELL
    return Reads(local, general, is_singular, is_volatile)


def _is_at_the_cell(vocabulary: Vocabulary, term: Term) -> bool:
    place = vocabulary.layouts["first_place"][term.predicate]
    is_kept_there = place >= 0 and term.arguments[place] == CELL
    return is_kept_there and term.arguments.count(CELL) == 1 and term.predicate != BuiltIn.AT_AGENT


def leanings(parts: Sequence[tree.Part], is_denied: bool = False) -> Iterator[tuple[int, bool]]:
    """Each predicate, with whether it is its denial that can make a condition hold."""
    for part in parts:
        if isinstance(part, tree.Literal) and not part.number:
            yield part.term.predicate, is_denied
        elif isinstance(part, tree.Not | tree.Or):
            yield from leanings(part.parts, is_denied != isinstance(part, tree.Not))
        else:
            for term in tree.terms_read(part):
                yield from ((term.predicate, False), (term.predicate, True))
