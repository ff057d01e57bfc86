"""Trying steps out on a fork of the mind's beliefs, which the prover then sees as its own."""

from tickwork.core.containers.vector import append, live, push, reserve
from tickwork.core.jit.intrinsics import copy_cells
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import DENIED, SELF, is_counted, subject_of, with_count
from tickwork.logic.knowledge import FRESH, ONE, find
from tickwork.planning.count_effects import UNLIMITED, count_after
from tickwork.planning.outlines import is_holding, is_position, position_at
from tickwork.planning.planner import Planner, layouts_of
from tickwork.planning.queries import count_believed, load_of, meets
from tickwork.planning.steps import place_after


@kernel
def imagine(planner: Planner) -> None:
    """Fork the beliefs. Call `wake` before the thought ends."""
    fork, knowledge = planner.imagination, planner.prover.knowledge
    fork.real, fork.real_place = knowledge.own, planner.here
    fork.layer.count = fork.suppositions.count = fork.originals.count = 0
    reserve(fork.layer, len(fork.real))
    fork.layer.count = len(fork.real)
    copy_cells(fork.layer.cells, 0, fork.real, 0, len(fork.real))
    knowledge.own = live(fork.layer)


@kernel(inline=True)
def wake(planner: Planner) -> None:
    fork = planner.imagination
    planner.prover.knowledge.own, planner.here = fork.real, fork.real_place


@kernel
def start_over(planner: Planner) -> None:
    """Take back every supposition."""
    fork = planner.imagination
    layer = live(fork.layer)
    for original in live(fork.originals):
        layer[find(layer, original.literal)] = original
    fork.suppositions.count = fork.originals.count = 0
    planner.here = fork.real_place


@kernel
def suppose(planner: Planner, literal: int) -> None:
    fork, at = planner.imagination, _room_for(planner, literal)
    index = 0
    while index < fork.suppositions.count and subject_of(
        fork.suppositions.cells[index].literal
    ) != subject_of(literal):
        index += 1
    if index == fork.suppositions.count:
        push(fork.suppositions).was = count_believed(planner, literal)
        append(fork.originals, fork.layer.cells[at])
    fork.suppositions.cells[index].literal = literal
    said = fork.layer.cells[at]
    said.literal, said.tick, said.source, said.confidence = literal, FRESH, SELF, ONE


@kernel
def _room_for(planner: Planner, literal: int) -> int:
    """The position of the assertion on a subject. If there is none, it makes an unheld one."""
    layer = planner.imagination.layer
    at = find(live(layer), literal)
    if at < 0:
        at = ~at
        push(layer)
        copy_cells(layer.cells, at + 1, layer.cells, at, layer.count - at - 1)
        layer.cells[at].literal, layer.cells[at].confidence = literal, 0
        planner.prover.knowledge.own = live(layer)
    return at


@kernel
def move_to(planner: Planner, place: int) -> None:
    if place != planner.here:
        suppose(planner, position_at(layouts_of(planner), planner.here) | DENIED)
        suppose(planner, position_at(layouts_of(planner), place))
        planner.here = place


@kernel
def is_possible(planner: Planner) -> bool:
    """Whether the mind believes all that `planner.touches` need."""
    for touch in live(planner.touches):
        if not meets(planner, touch):
            return False
    return True


@kernel
def is_too_heavy(planner: Planner) -> bool:
    """Whether `planner.touches` would add to the mind's load, and leave it over what it carries."""
    if planner.carries >= UNLIMITED:
        return False
    gain = 0
    for touch in live(planner.touches):
        if touch.changes and is_holding(layouts_of(planner), touch.subject):
            count = count_believed(planner, touch.subject)
            gain += count_after(touch, count) - count
    return gain > 0 and load_of(planner) + gain > planner.carries


@kernel
def perform(planner: Planner) -> None:
    """Suppose the effects of `planner.touches`."""
    for touch in live(planner.touches):
        if touch.changes and not is_position(layouts_of(planner), touch.subject):
            count = count_believed(planner, touch.subject) if is_counted(touch.subject) else 0
            suppose(planner, with_count(touch.subject, count_after(touch, count)))
    move_to(planner, place_after(planner, planner.here))
