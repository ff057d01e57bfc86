"""Links between agents. They are truth's facts `(linked a b)`, one for each direction."""

from tickwork.classes.runtime.state import ClassRun, is_among
from tickwork.core.containers.ragged import cells
from tickwork.core.containers.vector import append
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import (
    FIRST_AGENT,
    PREDICATE_SHIFT,
    argument_of,
    predicate_of,
    with_argument,
)
from tickwork.truth.state import NOBODY
from tickwork.truth.storage.facts import address_of, is_true, row_of, write


@kernel(inline=True)
def _literal(run: ClassRun, row: int, other: int) -> int:
    layout = run.truth.facts.layouts[run.linked]
    literal = with_argument(layout, run.linked << PREDICATE_SHIFT, 0, FIRST_AGENT + run.ids[row])
    return with_argument(layout, literal, 1, FIRST_AGENT + run.ids[other])


@kernel
def set_link(run: ClassRun, row: int, other: int, holds: bool) -> None:
    if holds and row == other:
        raise ValueError("an agent cannot be linked to itself")
    for literal in _literal(run, row, other), _literal(run, other, row):
        home, key = address_of(run.truth, literal)
        write(run.truth, home, key, int(holds))


@kernel
def is_linked(run: ClassRun, row: int, other: int) -> bool:
    return not run.is_removed[other] and is_true(run.truth, _literal(run, row, other))


@kernel(short_loops=True)
def find(run: ClassRun, agent: int, kinds: int) -> int:
    """The row of the agent with an id, if it is alive and of one of the kinds. Else NOBODY."""
    row = row_of(run.truth, agent) if 0 <= agent < run.truth.population.born else NOBODY
    is_wanted = row != NOBODY and is_among(run, row, kinds) and not run.is_removed[row]
    return row if is_wanted else NOBODY


@kernel(short_loops=True)
def push_links(run: ClassRun, row: int, kinds: int) -> int:
    """Put those linked to an agent on the stack in order of id, and return how many they are."""
    facts, start = run.truth.facts, run.found.count
    for fact in cells(facts.lists, facts.first_row + row):
        if predicate_of(fact.key) == run.linked:
            agent = argument_of(facts.layouts[run.linked], fact.key, 1) - FIRST_AGENT
            other = find(run, agent, kinds)
            if other != NOBODY:
                append(run.found, other)
    return run.found.count - start
