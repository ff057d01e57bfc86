"""Stored assertions, looked up by a goal's values."""

import numpy as np

from tickwork.core.containers.vector import Vector, append
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import (
    DENIED,
    MOST_COUNT,
    NO_FACT,
    PREDICATE_SHIFT,
    UNBOUND,
    count_in,
    count_mask,
    fits,
    is_counted,
    with_argument,
    with_count,
)
from tickwork.core.rows import Array
from tickwork.logic.indexing import arity_of, unsigned
from tickwork.logic.knowledge import Knowledge, between, common_for, is_held
from tickwork.logic.spelling import with_recorded

_END = 2**63 - 1


@kernel(inline=True)
def packed(knowledge: Knowledge, predicate: int, values: Array[np.int32]) -> int:
    """The fact with these arguments, or NO_FACT if one is unbound or nested."""
    layout = knowledge.layouts[unsigned(predicate)]
    fact = predicate << PREDICATE_SHIFT
    for position in range(arity_of(layout)):
        if not fits(layout, position, values[position]):
            return NO_FACT
        fact = with_argument(layout, fact, position, values[position])
    return fact


@kernel
def asserted(
    knowledge: Knowledge, predicate: int, values: Array[np.int32], out: Vector[np.int64]
) -> None:
    """Append the directly believed facts that agree with the values, in ascending order.

    They bear the count that was asked for, or else the count that is believed.
    """
    layout = knowledge.layouts[unsigned(predicate)]
    wanted = predicate << PREDICATE_SHIFT
    free, span = 0, (MOST_COUNT + 1) << 1 if is_counted(wanted) else 2
    for position in range(arity_of(layout)):
        if values[position] == UNBOUND:
            free |= layout.masks[position] << layout.shifts[position]
            span = max(span, (layout.masks[position] + 1) << layout.shifts[position])
        elif fits(layout, position, values[position]):
            wanted = with_argument(layout, wanted, position, values[position])
        else:
            return
    low, least = wanted & -span, count_in(wanted)
    high = min(low, _END - span) + span
    own = with_recorded(knowledge, between(knowledge.own, low, high), wanted, free)
    common = between(common_for(knowledge, predicate), low, high)
    mine = shared = 0
    subject = ~(count_mask(wanted) | DENIED)
    fixed = subject & ~free
    while mine < len(own) or shared < len(common):
        said = common[shared].literal if shared < len(common) else _END
        if mine < len(own) and own[mine].literal & subject <= said:
            mine += 1
            if (own[mine - 1].literal ^ wanted) & fixed or not is_held(knowledge, own[mine - 1]):
                continue
            shared += (own[mine - 1].literal ^ said) & subject == 0
            said = own[mine - 1].literal
        else:
            shared += 1
        if (said ^ wanted) & (fixed | DENIED) == 0 and count_in(said) >= least:
            append(out, with_count(said, least) if least else said)
