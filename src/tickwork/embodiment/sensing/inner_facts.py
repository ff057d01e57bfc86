"""Inner facts, such as `(fed self)`: those that only their agent's body can perceive.

Their changes are most of all changes, and to note each in truth's journal and route it would keep
one thread busy while the rest wait. So once a run is under way nothing notes them. They are bits of
one word of each agent, and each thread compares the words of some rows with those last felt.
"""

import numpy as np

from tickwork.core.jit.intrinsics import lowest_one, wrap
from tickwork.core.kernel import kernel
from tickwork.embodiment.state import Bodies, Pending, Worker
from tickwork.minds.traits import BODY, NONE
from tickwork.truth.storage.fact_store import AGENTS, WORD_BITS

_BLOCK = 64
"""So many rows are compared at once."""


def choose_inner_facts(bodies: Bodies) -> list[int]:
    """Returns their predicates, leaving out any that truth already watches for another reason."""
    store = bodies.truth.facts
    dense = np.asarray(store.dense_columns)
    # Minds add predicates of their own after truth's.
    covers = np.asarray(bodies.minds.traits.covers)[:, : len(dense)]
    bears_on_views = np.asarray(bodies.senses.scopes)[: len(dense)] != 0
    first = dense["offset"] - WORD_BITS * int(store.sides["counts"][AGENTS])
    fits = (dense["side"] == AGENTS) & (dense["width"] == 1) & (first + dense["size"] < WORD_BITS)
    is_shown = covers[BODY + 1 :].any(axis=0) | bears_on_views | store.watched
    inner = np.flatnonzero(fits & (dense["size"] > 0) & covers[BODY] & ~is_shown).tolist()
    bodies.inner = sum((1 << int(dense["size"][at])) - 1 << int(first[at]) for at in inner)
    return list(inner)


@kernel(inline=True)
def inner_facts(bodies: Bodies, row: int) -> int:
    """A bit for each that is true of an agent. The world must have some."""
    store = bodies.truth.facts
    words, home = store.sides[AGENTS], store.first_row + row
    return store.words[words.base + home * words.stride + words.counts] & bodies.inner


@kernel(inline=True)
def inner_fact(bodies: Bodies, bit: int) -> int:
    """As a mind has it. A key leaves out its agent, and SELF has the index 0."""
    store = bodies.truth.facts
    return int(store.dense_keys[AGENTS, store.sides[AGENTS].counts * WORD_BITS + bit])


@kernel
def take_as_felt(bodies: Bodies) -> None:
    """For a state that has just been set up. What its minds have yet to feel is in the journal."""
    for row in range(len(bodies.felt) if bodies.inner else 0):
        bodies.felt[row] = inner_facts(bodies, row)


@kernel
def touch_the_changed(worker: Worker, start: int, stop: int) -> None:
    """Have the daemons attend to the minds in some rows whose inner facts have changed."""
    bodies = worker.bodies
    for first in range(start, stop, _BLOCK):
        changed = 0
        for at in range(min(_BLOCK, stop - first)):
            changed |= (inner_facts(bodies, first + at) != bodies.felt[first + at]) << at
        while changed:
            slot, changed = bodies.slots[first + lowest_one(changed)], changed & wrap(changed - 1)
            if slot != NONE:
                bodies.pending[slot] |= Pending.TOUCHED
