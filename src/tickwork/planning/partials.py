"""Binding parameters, by a stack of partly bound steps. Each is popped, then branched or used."""

from tickwork.core.containers.hashmap import MISSING, clear, lookup, store
from tickwork.core.containers.ragged import cells
from tickwork.core.containers.vector import append
from tickwork.core.jit.intrinsics import window
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import (
    AGENT,
    NUMBER,
    PLACE,
    PREDICATE_SHIFT,
    SELF,
    UNBOUND,
    BuiltIn,
    Layout,
    Pattern,
    argument_of,
    resolve,
)
from tickwork.core.random import below, blend
from tickwork.planning.outlines import Atoms, Literals, field_of, unify_subject
from tickwork.planning.planner import Planner, layouts_of
from tickwork.planning.queries import (
    Derivation,
    derivation,
    index_of,
    is_derived,
    list_believed,
    list_said,
)
from tickwork.planning.schemas import AGENTS, PLACES, Library, Step, add_step


@kernel(inline=True)
def pop_partial(planner: Planner) -> Step:
    """The row is good until the next pop."""
    planner.partials.count -= 1
    planner.popped[0] = planner.partials.cells[planner.partials.count]
    return planner.popped[0]


@kernel(inline=True)
def is_listable(planner: Planner, literal: int) -> bool:
    return not (is_derived(planner, literal) and derivation(planner, literal) & Derivation.OPEN)


@kernel
def branch_on_beliefs(planner: Planner, partial: Step, pattern: Pattern) -> None:
    """Push a copy for each believed instance of the pattern, so that the first is popped first."""
    layout = layouts_of(planner)[pattern.predicate]
    found = list_believed(planner, pattern, partial.arguments)
    if len(found) > 1 and _leaves_an_agent_open(layout, pattern, partial):
        _shuffle(planner, found)
    for index in range(len(found) - 1, -1, -1):
        copy = add_step(planner.partials, partial.action, partial.arguments)
        planner.partials.count -= not unify_subject(
            layout, pattern, found[index], 0, copy.arguments
        )


@kernel(inline=True)
def _leaves_an_agent_open(layout: Layout, pattern: Pattern, partial: Step) -> bool:
    for position in range(layout.arity):
        is_open = resolve(pattern.arguments[position], partial.arguments) == UNBOUND
        if is_open and layout.tags[position] == AGENT:
            return True
    return False


@kernel
def branch_on_objects(planner: Planner, partial: Step) -> bool:
    """Push a copy for each object that the first unbound parameter could be, if there is one."""
    position = index_of(partial.arguments, UNBOUND)
    if position >= 0:
        objects = objects_of(planner, planner.library.actions.cells[partial.action].sorts[position])
        for index in range(len(objects) - 1, -1, -1):
            copy = add_step(planner.partials, partial.action, partial.arguments)
            copy.arguments[position] = objects[index]
    return position >= 0


@kernel
def objects_of(planner: Planner, sort: int) -> Atoms:
    objects, split = planner.objects, planner.first_agent
    if sort == PLACES:
        return window(objects.cells, 0, split)
    if sort == AGENTS:
        return window(objects.cells, split, objects.count - split)
    return cells(planner.library.words, sort)


@kernel
def add_agents(planner: Planner) -> None:
    """Add the mind, and each agent whose kind it believes that it knows, to the objects."""
    layout, objects = layouts_of(planner)[BuiltIn.IS], planner.objects
    append(objects, SELF)
    clear(planner.agent_slots)
    said = list_said(
        planner, BuiltIn.IS << PREDICATE_SHIFT, field_of(layout, 0) | field_of(layout, 1)
    )
    _shuffle(planner, said)
    for literal in said:
        agent = argument_of(layout, literal, 0)
        if agent != SELF and lookup(planner.agent_slots, agent) == MISSING:
            store(planner.agent_slots, agent, objects.count)
            append(objects, agent)


@kernel
def _shuffle(planner: Planner, literals: Literals) -> None:
    """Each mind takes others in an order of its own, so that a crowd does not all turn to one."""
    for at in range(1, len(literals)):
        other = below(blend(planner.tie_break, at), at + 1)
        literals[at], literals[other] = literals[other], literals[at]


@kernel
def is_well_sorted(planner: Planner, step: Step) -> bool:
    """Whether each argument that is bound is of its parameter's sort."""
    action = planner.library.actions.cells[step.action]
    for position in range(action.arity):
        sort, atom = action.sorts[position], step.arguments[position]
        if atom != UNBOUND and not is_of_sort(planner.library, atom, sort):
            return False
    return True


@kernel(inline=True)
def is_of_sort(library: Library, atom: int, sort: int) -> bool:
    if sort == PLACES:
        return PLACE <= atom < PLACE + len(library.atlas.styles)
    if sort == AGENTS:
        return AGENT <= atom < NUMBER
    return index_of(cells(library.words, sort), atom) >= 0
