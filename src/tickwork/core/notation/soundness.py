"""Whether packed facts from a save say something in a world's words."""

import numpy as np

from tickwork.core.kernel import kernel
from tickwork.core.notation.symbols import Vocabulary
from tickwork.core.notation.terms import (
    DENIED,
    INDEX,
    INDEX_BITS,
    MOST_COUNT,
    PREDICATE_SHIFT,
    Layout,
    predicate_of,
)
from tickwork.core.rows import Array
from tickwork.core.state import Tables, require


class Language(Tables):
    layouts: Array[Layout]
    sizes: Array[np.int64]
    """How many atoms there can be of each tag."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        sizes = [len(vocabulary.words), vocabulary.place_count, INDEX + 1, MOST_COUNT + 1]
        super().__init__(layouts=vocabulary.layouts, sizes=sizes)


def require_literals(vocabulary: Vocabulary, literals: Array[np.int64]) -> None:
    if len(literals):
        require(_are_sound(Language(vocabulary), np.array(literals, np.int64)), "facts")


@kernel(inline=True)
def is_sound(language: Language, literal: int) -> bool:
    if not 0 <= predicate_of(literal) < len(language.layouts):
        return False
    layout, spare = language.layouts[predicate_of(literal)], (1 << PREDICATE_SHIFT) - 1 - DENIED
    for position in range(layout.arity):
        mask, shift = layout.masks[position], layout.shifts[position]
        if (literal >> shift) & mask >= language.sizes[layout.tags[position] >> INDEX_BITS]:
            return False
        spare &= ~(mask << shift)
    return literal & spare == 0


@kernel
def _are_sound(language: Language, literals: Array[np.int64]) -> bool:
    for literal in literals:
        if not is_sound(language, int(literal)):
            return False
    return True
