"""Where a mind believes that cells are full."""

from tickwork.core.kernel import feature_test, kernel
from tickwork.core.notation.terms import DENIED, PLACE, SELF, BuiltIn, argument_of, with_argument
from tickwork.flow.grid import is_cell
from tickwork.logic.knowledge import between, is_held
from tickwork.planning.planner import Planner, layouts_of

LATELY = 32
"""For so many ticks after seeing others at a site, a mind would rather go to another."""
EVER = -(2**31)


@kernel
def is_full(planner: Planner, place: int, since: int) -> bool:
    """Going by where it has seen others since a tick."""
    knowledge, layout = planner.prover.knowledge, layouts_of(planner)[BuiltIn.AT_AGENT]
    low, others = with_argument(layout, 0, 1, PLACE + place), 0
    for said in between(knowledge.own, low, low + (1 << layout.shifts[1])):
        is_another = not said.literal & DENIED and argument_of(layout, said.literal, 0) != SELF
        others += is_another and said.tick >= since and is_held(knowledge, said)
    grid = planner.library.atlas.grid
    return 0 < planner.router.capacity <= others and is_cell(grid, place)


@feature_test("obstacles")
def is_taken(planner: Planner, site: int) -> bool:
    knowledge = planner.prover.knowledge
    tick = knowledge.horizon + knowledge.memory
    return planner.router.capacity != 0 and is_full(planner, site, tick - LATELY)
