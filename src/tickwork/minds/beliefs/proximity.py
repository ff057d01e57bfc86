"""Which of several agents and places a mind believes to be the nearest."""

from tickwork.core.containers.hashmap import MISSING, clear, lookup, store
from tickwork.core.containers.heap import Ranked
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import DENIED, PLACE, PREDICATE_SHIFT, SELF
from tickwork.core.rows import Array
from tickwork.logic.knowledge import Assertion, between
from tickwork.minds.beliefs.store import REFLEX_FUEL, is_asserted, where, whose
from tickwork.minds.context import MindContext
from tickwork.minds.state import Mind
from tickwork.minds.traits import NONE
from tickwork.planning.planner import begin_thought
from tickwork.planning.routing.search import NO_STOP, begin_trail, next_place


@kernel
def nearest(context: MindContext, mind: Mind, rivals: Array[Ranked]) -> int:
    """The index of the nearest, each being an atom or NONE. Among equals, the lowest rank wins.

    Those whose place is unknown, out of reach, or farther than a reflex can look are equally far.
    """
    clear(context.seen)
    best, has_sites = NONE, False
    for at in range(len(rivals)):
        best = _better(rivals, best, at)
        if rivals[at].item != NONE:
            _stake(context, rivals, rivals[at].item, at)
            has_sites |= PLACE <= rivals[at].item < SELF
    has_sites |= _locate(context, rivals, context.knowledge.own)
    has_sites |= _locate(context, rivals, context.knowledge.common)
    found = _first_met(context, mind, rivals) if has_sites else NONE
    return best if found == NONE else found


@kernel(inline=True)
def _better(rivals: Array[Ranked], best: int, at: int) -> int:
    return at if best < 0 or rivals[at].rank < rivals[best].rank else best


@kernel
def _stake(context: MindContext, rivals: Array[Ranked], atom: int, at: int) -> None:
    store(context.seen, atom, _better(rivals, lookup(context.seen, atom), at))


@kernel
def _locate(context: MindContext, rivals: Array[Ranked], layer: Array[Assertion]) -> bool:
    """Let each agent stand for its place, and return whether any has one."""
    is_any_placed = False
    for assertion in between(layer, 0, 1 << PREDICATE_SHIFT):
        literal = int(assertion.literal)
        at = lookup(context.seen, whose(context, literal))
        if at != MISSING and not literal & DENIED and is_asserted(context, literal):
            _stake(context, rivals, PLACE + where(context, literal), at)
            is_any_placed = True
    return is_any_placed


@kernel
def _first_met(context: MindContext, mind: Mind, rivals: Array[Ranked]) -> int:
    planner, best, cost = context.planner, NONE, 0
    planner.pace, planner.tie_break, context.prover.fuel = 1, 0, REFLEX_FUEL
    begin_thought(planner)
    begin_trail(planner.trail, mind.here)
    while not planner.out_of_fuel:
        index = next_place(planner)
        if index == NO_STOP or (best != NONE and planner.trail.stops.cells[index].cost > cost):
            break
        stop = planner.trail.stops.cells[index]
        at = lookup(context.seen, PLACE + stop.place)
        if at != MISSING:
            best, cost = _better(rivals, best, at), stop.cost
    return best
