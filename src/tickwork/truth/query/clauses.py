"""The joins that facts, `near`, `visible` and `path` become."""

from collections.abc import Sequence

import numpy as np

from tickwork.core.notation.terms import COUNTED, NUMBER, BuiltIn
from tickwork.language.ordering import Cost
from tickwork.language.tree import Argument, Literal, Near, Path, Visible
from tickwork.truth.query.bindings import Bindings
from tickwork.truth.query.joins import Index, look_up, match, occupying, of_kind, scan, standing
from tickwork.truth.query.query_plan import QueryPlan
from tickwork.truth.space.distance import goes_round_walls, spread
from tickwork.truth.space.paths import follow_paths, in_sight, look_around


def is_stored(literal: Literal) -> bool:
    """Whether its facts are kept at a home. Where an agent stands, and its kind, are columns."""
    return literal.term.predicate not in (BuiltIn.AT_AGENT, BuiltIn.IS)


def join_literal(plan: QueryPlan, literal: Literal) -> None:
    if is_stored(literal):
        _stored(plan, literal)
    elif literal.term.predicate == BuiltIn.IS:
        _is(plan, *literal.names)
    else:
        _stands(plan, *literal.names)


def deny_literal(plan: QueryPlan, literal: Literal) -> bool:
    """Deny it with one test, if that can be done. All its variables are bound."""
    if any(plan.is_agent(each) and each not in plan.slots for each in literal.names):
        return False
    if is_stored(literal):
        plan.call(look_up, plan.reference(literal.term), False, False)
        return True
    agent, kind = literal.names
    if literal.term.predicate != BuiltIn.IS or isinstance(kind, str):
        return False
    plan.call(of_kind, plan.slot(agent), plan.context.kind_of(kind), False)
    return True


def _stored(plan: QueryPlan, literal: Literal) -> None:
    term, homes, cost = literal.term, plan.order.homes(literal), plan.order.cost(literal)
    if homes and cost == Cost.CROSS_REFER:
        _cross_refer(plan, literal)
    elif homes and cost > Cost.CROSS_REFER:
        index = Index.AGENTS_WITH if plan.is_agent(homes[0]) else Index.PLACES_WITH
        plan.pair(homes[0], plan.context.step(scan, term.predicate, int(index)))
        return _stored(plan, literal)
    elif cost != Cost.TEST:
        sought = [name for name in literal.names if not plan.has(name)]
        twin = bool(homes) and not plan.has(homes[0])
        plan.call(match, plan.reference(term, twin), multiplies=True)
        name_or_compare(plan, sought, [plan.bind() for _ in sought])
    if cost == Cost.TEST or term.predicate in COUNTED:
        binds = not plan.has(literal.number or NUMBER)
        plan.call(look_up, plan.reference(term), True, binds)
        if binds:
            plan.bind(literal.number)


def _cross_refer(plan: QueryPlan, literal: Literal) -> None:
    """Find all of the predicate's facts apart, and merge them in by a shared variable."""
    counts = (NUMBER + 1,) * (literal.term.predicate in COUNTED)
    apart = plan.apart()
    _stored(
        apart, Literal(literal.node, literal.term._replace(arguments=(*literal.names, *counts)))
    )
    shared = next(name for name in apart.variables if plan.has(name))
    slot, others = plan.slot(shared), [name for name in apart.variables if name != shared]

    def merge(table: Bindings) -> None:
        facts = table.inner
        facts.load(1, apart.width)
        apart.run(facts)
        order = np.argsort(facts.column(apart.slots[shared]), kind="stable")
        keys = facts.column(apart.slots[shared])[order]
        starts = np.searchsorted(keys, table.column(slot))
        matches = np.searchsorted(keys, table.column(slot), "right") - starts
        table.reserve(int(matches.sum()))
        table.pick(np.arange(table.rows).repeat(matches))
        offsets = (starts - matches.cumsum() + matches).repeat(matches)
        for name in others:
            table.add(facts.column(apart.slots[name])[order[offsets + np.arange(table.rows)]])

    plan.then(merge)
    name_or_compare(plan, others, [plan.bind() for _ in others])


def name_or_compare(plan: QueryPlan, names: Sequence[Argument], slots: Sequence[int]) -> None:
    for name, slot in zip(names, slots, strict=True):
        if plan.has(name):
            plan.require_same(plan.slot(name), slot)
        else:
            plan.slots[name] = slot


def _stands(plan: QueryPlan, agent: Argument, place: Argument) -> None:
    if not plan.has(place):
        plan.slots[place] = plan.place_of(agent)
    elif plan.has(agent):
        plan.call(standing, plan.slot(agent), plan.slot(place))
    else:
        _bind_occupants(plan, agent, plan.slot(place))


def _bind_occupants(plan: QueryPlan, agent: Argument, place_slot: int) -> None:
    plan.pair(agent, plan.context.step(occupying, place_slot), place_slot)
    plan.slots["at", agent] = place_slot


def _is(plan: QueryPlan, agent: Argument, kind: Argument) -> None:
    if isinstance(kind, str):
        population, slot = plan.context.truth.population, plan.slot(agent)
        kinds = plan.compute(
            lambda table: population.kind_atoms.take(population.kinds.take(table.column(slot)))
        )
        name_or_compare(plan, [kind], [kinds])
    elif plan.has(agent):
        plan.call(of_kind, plan.slot(agent), plan.context.kind_of(kind), True)
    else:
        plan.pair(agent, plan.context.step(scan, plan.context.kind_of(kind), int(Index.KIND)))


def join_near(plan: QueryPlan, near: Near | Visible) -> None:
    centre, other = (near.one, near.other) if plan.has(near.one) else (near.other, near.one)
    place = plan.place_of(centre)
    if isinstance(near, Visible):
        plan.then(lambda _: plan.context.refresh_terrain())
        if plan.has(other):
            plan.call(in_sight, place, place := plan.place_of(other), near.radius)
        else:
            plan.call(look_around, place, near.radius, multiplies=True)
            place = plan.bind()
    elif near.hops:
        if goes_round_walls(plan.context.truth.places, near.hops):
            plan.then(lambda _: plan.context.refresh_terrain())
        plan.call(spread, place, near.hops, multiplies=True)
        place = plan.bind()
    if plan.has(other):
        plan.require_same(place, plan.place_of(other))
    elif plan.is_agent(other):
        _bind_occupants(plan, other, place)
    else:
        plan.slots[other] = place
    if plan.is_agent(centre) and plan.is_agent(other):
        plan.require_same(plan.slot(centre), plan.slot(other), same=False)


def join_path(plan: QueryPlan, path: Path) -> None:
    inwards = plan.has(path.target) and not plan.has(path.origin)
    known, other = (path.target, path.origin) if inwards else (path.origin, path.target)
    plan.then(lambda _: plan.context.refresh_terrain())
    plan.call(follow_paths, plan.slot(known), inwards, multiplies=True)
    name_or_compare(plan, [other], [plan.bind()])
