"""What a new model brings to minds that are already living: needs, rates and inborn beliefs."""

from typing import Any

import numpy as np

from tickwork.core.containers.ragged import Ragged, cells
from tickwork.core.kernel import kernel
from tickwork.core.migration.fields import owners_of
from tickwork.core.migration.literals import GONE
from tickwork.core.migration.migration import Migration
from tickwork.core.notation.terms import FIRST_AGENT, SELF
from tickwork.core.rows import Array, Matrix
from tickwork.core.state import Tables
from tickwork.embodiment.acting.drives import make_goal, schedule, start_drive
from tickwork.embodiment.lifecycle import inherit, know_own_kind, write_outbox
from tickwork.embodiment.load.build import Assembly
from tickwork.embodiment.migration.minds import MindsMigration
from tickwork.embodiment.sensing.values import endow
from tickwork.embodiment.state import Bodies, Pending, Worker
from tickwork.logic.knowledge import Assertion, topic_and_index
from tickwork.minds.acting.plans import drop_plan
from tickwork.minds.context import attend, need_of, need_state_of, need_trait, temperament_of
from tickwork.minds.state import Mind
from tickwork.minds.traits import NONE, UNIT, NeedTrait, Traits, reading


class Resumption(Tables):
    old_traits: Traits
    old_temperaments: Array[np.int32]
    need_sources: Matrix[np.int16]
    """By slot and need, its old number or GONE."""
    is_stale: Matrix[np.bool_]
    """By slot and need, whether its goal has changed."""
    is_planless: Array[np.bool_]
    heritage: Ragged[Assertion]
    """By temperament, those of its inborn beliefs that mention a new name."""
    learns_its_kind: int


def resume(
    worker: Worker,
    assembly: Assembly,
    earlier: Assembly,
    carried: MindsMigration,
    migration: Migration,
) -> None:
    bodies = worker.bodies
    resumption = Resumption(
        old_traits=earlier.traits,
        old_temperaments=carried.old_temperaments,
        need_sources=carried.translators.need_sources,
        is_stale=carried.is_stale,
        is_planless=carried.is_planless,
        learns_its_kind=bool(bodies.knows_its_kind)
        and migration.has_changed("agent", *_MINDS_FORMS),
    )
    resumption.heritage.fill_from(
        [_new_among(own, migration) for own in assembly.profiles.heritage]
    )
    _resume_all(worker, resumption)
    if bodies.minds.values.is_used:
        _endow_with_the_new(worker, migration)
    pending, is_alive = np.asarray(bodies.pending), np.asarray(bodies.rows) != NONE
    if migration.has_changed(
        "grid", "places", "path", "paths", "kind", "agent", "agents", "device"
    ):
        pending[is_alive] |= Pending.LOOK
    if _sees_otherwise(bodies, earlier, migration):
        pending[is_alive] |= Pending.LOOK | Pending.BORN | Pending.AFRESH
    if bodies.minds.values.is_used and migration.has_changed("kind", "formula", *_MINDS_FORMS):
        pending[is_alive] |= (
            Pending.BORN
        )  # The body reports whichever values its mind's forms read.
    pending[carried.is_stale.any(axis=1) | carried.translators.new_needs] |= Pending.BORN


_MINDS_FORMS = "action", "reaction", "need", "rule", "path", "paths"


def _first_new_agent(migration: Migration) -> int:
    return min(migration.new.agents.keys() - migration.old.agents.keys(), default=2**31)


def _endow_with_the_new(worker: Worker, migration: Migration) -> None:
    """Give the living those of their inborn beliefs in values that mention a new name."""
    values = worker.bodies.minds.values
    whole, lists = values.heritage, values.heritage.snapshot()
    is_new = migration.are_new(lists["cells"]["literal"], _first_new_agent(migration))
    if is_new.any():
        owners = owners_of(is_new.shape, lists["lengths"])[is_new]
        values.heritage = type(whole)()
        values.heritage.fill(np.bincount(owners, minlength=len(whole)), lists["cells"][is_new])
        endow(worker, np.flatnonzero(np.asarray(worker.bodies.rows) != NONE).astype(np.int32))
        values.heritage = whole


def _new_among(inborn: dict[int, tuple[int, ...]], migration: Migration) -> list[tuple[int, ...]]:
    first_new = _first_new_agent(migration)

    def is_new(literal: int) -> bool:
        if literal >= 0:
            return bool(migration.are_new(np.array([literal]), first_new)[0])
        source = topic_and_index(literal)[1]
        if source >= SELF:
            return bool(source >= FIRST_AGENT + first_new)
        return bool(migration.sources("word")[source] == GONE)

    return [belief for belief in inborn.values() if is_new(belief[0])]


def _sees_otherwise(bodies: Bodies, earlier: Assembly, migration: Migration) -> bool:
    """Whether a view that is kept may now show what it did not."""
    old: Any = np.array(earlier.sense_reader.thresholds, np.int64)
    things, is_lost = migration.translate("word", old >> 16)
    known = (things << 16 | old & 0xFFFF)[~is_lost]
    has_moved = (migration.numbers("place") == GONE).any()
    is_finer = not np.isin(bodies.senses.thresholds, known).all()
    return bool(
        has_moved or is_finer or migration.has_changed("sense", "filter", "attribute", "formula")
    )


@kernel
def _resume_all(worker: Worker, resumption: Resumption) -> None:
    bodies, context = worker.bodies, worker.context
    for slot in range(len(resumption.old_temperaments)):
        if bodies.rows[slot] == NONE:
            continue
        mind = attend(context, slot)
        if resumption.is_planless[slot]:
            drop_plan(context, mind)
        for goal in range(temperament_of(context, mind).needs):
            _resume_need(worker, resumption, mind, goal)
        schedule(worker, mind)
        write_outbox(worker)
        if resumption.learns_its_kind:
            know_own_kind(worker, mind)
        for inborn in cells(resumption.heritage, mind.temperament):
            inherit(context, mind, inborn)


@kernel(inline=True)
def _resume_need(worker: Worker, resumption: Resumption, mind: Mind, goal: int) -> None:
    """A drive is kept as its level at some tick, so one whose rate changes is brought up to now."""
    context, old = worker.context, resumption.old_traits
    source, need_state = resumption.need_sources[context.slot, goal], need_state_of(context, goal)
    temperament = resumption.old_temperaments[context.slot]
    is_drive = need_of(context, mind, goal).condition == NONE
    if source == GONE or (is_drive and old.needs[temperament, source].condition != NONE):
        start_drive(worker, mind, goal)
        return
    value, rates = old.need_values[temperament, source, NeedTrait.RISES], context.minds.values.rates
    if value.formula == NONE:
        rises = reading(old, value, mind.id)
    else:
        rises = rates[context.slot, goal] if len(rates) else 0
    if rises != need_trait(context, mind, goal, NeedTrait.RISES):
        elapsed = context.minds.tick - need_state.since
        need_state.level = min(need_state.level + rises * elapsed, UNIT)
        need_state.since = context.minds.tick
    if is_drive and resumption.is_stale[context.slot, goal]:
        make_goal(worker, mind, goal, not need_state.is_ripe)
