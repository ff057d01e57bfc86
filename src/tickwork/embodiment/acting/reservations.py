"""The job board: who has reserved what, and the facts of the predicates that `(board …)` names.

It is stored once, as a part of common knowledge.

What a mind wants reserved follows from its plan alone. So nothing has to remember to release it:
whatever the rest of a plan and the step in hand no longer name is let go.
"""

import itertools
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from tickwork.core.containers.hashmap import MISSING, HashMap, clear, lookup, store
from tickwork.core.containers.heap import Heap, heap_pop, heap_push
from tickwork.core.containers.ragged import cells
from tickwork.core.containers.vector import Vector, append, live, push
from tickwork.core.jit.intrinsics import as_int64
from tickwork.core.kernel import kernel, prepare
from tickwork.core.notation.reader import read_one
from tickwork.core.notation.symbols import Term
from tickwork.core.notation.terms import (
    DENIED,
    FIRST_AGENT,
    INDEX_BITS,
    PREDICATE_SHIFT,
    SELF,
    with_argument,
)
from tickwork.core.random import blend
from tickwork.core.rows import Array
from tickwork.core.state import Tables, raw_bytes
from tickwork.embodiment.acting.orders import slot_of
from tickwork.embodiment.state import Worker
from tickwork.embodiment.workers import WorkerPool
from tickwork.logic.knowledge import FRESH, Assertion, assertions, find, first_from
from tickwork.minds.acting.plans import abandon, cut_short, drop_plan
from tickwork.minds.beliefs.store import believe, erase
from tickwork.minds.context import EventKind, Interruption, MindContext, attend, log
from tickwork.minds.goals.job_board import BoardNews, heed_news, spoken_for, turns_among
from tickwork.minds.load.jobs import BoardPredicates, by_tag
from tickwork.minds.state import ORDERS, PURSUIT, Mind
from tickwork.minds.traits import NONE
from tickwork.planning.schemas import Step
from tickwork.truth.state import Changes
from tickwork.truth.storage.facts import write_fact
from tickwork.truth.substrate import TruthSubstrate


class Board(Tables):
    """None of it is state, which is `Bodies.reservations`."""

    reserved: Array[np.int64]
    """By the tag of an atom, the predicate, or NONE."""
    holders: HashMap
    wanted: Vector[np.int32]
    claimants: Heap
    news: BoardNews
    facts: Vector[np.int64]


class JobBoard:
    def __init__(
        self,
        pool: WorkerPool,
        truth: TruthSubstrate,
        predicates: Mapping[str, BoardPredicates],
        posted: Collection[int],
    ) -> None:
        self._pool, self._truth, self._predicates = pool, truth, list(posted)
        self._fixed = np.asarray(pool.first.context.fixed_knowledge)
        self._board = Board(reserved=[each.reserved for each in by_tag(predicates)])
        prepare(release, grant, list_facts, spread_news, first_from)

    def reindex(self) -> None:
        """Work out what follows from the state. A patch may have made a sort unreservable."""
        held = self._pool.first.bodies.reservations
        tags = np.flatnonzero(np.asarray(self._pool.first.context.traits.spoken_for) != NONE)
        kept = np.array(held.values[np.isin(held.values["what"] >> INDEX_BITS, tags)])
        held.count = 0
        held.extend(kept)
        vocabulary, found = self._truth.stage.vocabulary, [np.zeros(0, np.int64)]
        for predicate in self._predicates:
            name, sorts = vocabulary.predicates[predicate]
            term = Term(predicate, tuple(f"?{at}" for at in range(len(sorts))))
            batch, _ = self._truth.ask([read_one(f"({name} {' '.join(term.variables)})")]).batch()
            found.append(np.full(batch.rows, vocabulary.pack(term, batch.columns), np.int64))
        self._notices = np.concatenate(found)
        self._board.news.notices.count = self._board.news.freed.count = 0
        self._post()

    def note(self, changes: Changes) -> None:
        """Keep up with truth."""
        literals = np.asarray(changes.facts.values["literal"] if self._predicates else [], np.int64)
        literals = literals[np.isin(literals >> PREDICATE_SHIFT, self._predicates)]
        if len(literals):
            kept = self._notices[~np.isin(self._notices, literals & ~DENIED)]
            self._notices = np.concatenate([kept, literals[literals & DENIED == 0]])
            self._board.news.notices.extend(np.sort(literals))

    def settle(self) -> None:
        """Before minds are visited, so that all who wait for a thing get the same chance."""
        release(self._pool.first, self._board)
        bodies = self._pool.first.bodies
        bodies.minds.turns = turns_among(len(bodies.rows) - bodies.free.count)
        has_news = self._board.news.notices.count or self._board.news.freed.count
        if grant(self._pool.first, self._board) or has_news:
            self._announce()
        self._share()

    def close(self) -> None:
        """After thought, so that a mind whose new plan needs the same things keeps them.

        The last worker's journal is read last, so a release follows all else that its holder did.
        """
        *_, last = self._pool
        release(last, self._board)
        if self._board.news.freed.count:
            self._announce()

    def _announce(self) -> None:
        self._post()
        spread_news(self._pool.first, self._board)

    def _post(self) -> None:
        list_facts(self._pool.first, self._board)
        literals = np.sort(np.concatenate([self._notices, self._board.facts.values]))
        posted = assertions(literals, FRESH)
        self._posted, self._shared_with = posted, 0
        self._common = _merged(self._fixed, posted)
        self._share()

    def _share(self) -> None:
        workers = list(self._pool)
        if self._shared_with != len(workers):
            self._shared_with = len(workers)
            for context in (worker.context for worker in workers):
                context.board = self._posted
                context.knowledge.common = context.common_knowledge = self._common


def _merged(fixed: Any, posted: Any) -> Any:
    """No predicate is in both, so each of the board's goes in as one run."""
    predicates, starts = np.unique(posted["literal"] >> PREDICATE_SHIFT, return_index=True)
    cuts = [first_from(fixed, each << PREDICATE_SHIFT) for each in predicates.tolist()]
    runs = itertools.zip_longest(
        np.split(fixed, cuts), np.split(posted, starts[1:]), fillvalue=posted[:0]
    )
    return np.concatenate([raw_bytes(run) for pair in runs for run in pair]).view(Assertion.dtype)


@kernel
def spread_news(worker: Worker, board: Board) -> None:
    """A mind in the middle of a step looks at the board when that ends.

    One whose goals may come off the shelf is woken in any case, since that can end its distress.
    """
    context, minds = worker.context, worker.context.minds
    has_news = board.news.notices.count + board.news.freed.count > 0
    clear(board.news.index)
    board.news.leads.count = 0
    for slot in range(len(minds.rows)):
        if minds.ends[slot] == 0:
            minds.wakes[slot] = 0
        if has_news and minds.rows[slot].shelves:
            mind, minds.wakes[slot] = attend(context, slot), 0
            heed_news(context, mind, board.news)
    board.news.notices.count = board.news.freed.count = 0


@kernel
def _list_wanted(context: MindContext, board: Board, mind: Mind) -> None:
    """Put in `board.wanted` what the step in hand and the rest of the plan reserve."""
    board.wanted.count = 0
    if context.minds.ends[context.slot] > context.minds.tick:
        _add_wanted(context, board, context.minds.intents[context.slot])
    for at in range(mind.cursor, mind.steps):
        _add_wanted(context, board, cells(context.minds.plans, context.slot)[at])


@kernel(inline=True)
def _add_wanted(context: MindContext, board: Board, step: Step) -> None:
    positions, at = as_int64(context.traits.reserves[step.action]), 0
    while positions >> at:
        if positions >> at & 1:
            append(board.wanted, step.arguments[at])
        at += 1


@kernel
def release(worker: Worker, board: Board) -> None:
    """Let go of whatever is no longer wanted."""
    context, reservations, kept = worker.context, worker.bodies.reservations, 0
    listed = NONE
    for held in live(reservations):
        slot, is_wanted = slot_of(worker, held.holder), False
        if slot != NONE:
            if slot != listed:
                context.slot = listed = slot
                _list_wanted(context, board, context.minds.rows[slot])
            for atom in live(board.wanted):
                is_wanted |= atom == held.what
            if not is_wanted:
                _record(worker, board, attend(context, slot), held.what, False)
        if not is_wanted:
            append(board.news.freed, held.what)
        reservations.cells[kept] = held
        kept += is_wanted
    reservations.count = kept


@kernel
def grant(worker: Worker, board: Board) -> int:
    """Settle what new plans ask for, all or nothing, and count the grants.

    Orders come first, then whoever has the fewest steps to take before it needs any, then a lot.
    """
    context, bodies, claims = worker.context, worker.bodies, 0
    minds = context.minds
    for slot in range(len(minds.rows)):
        mind = minds.rows[slot]
        has_just_begun = mind.cursor <= 1 and bodies.began[slot] == minds.tick - 1
        if mind.id != NONE and (has_just_begun or mind.cursor == 0 < mind.steps):
            context.slot = slot
            _list_wanted(context, board, mind)
            if board.wanted.count:
                lot = blend(blend(bodies.draws + 1, minds.tick), mind.id) & (2**36 - 1)
                wait = 0 if mind.activity == ORDERS else 1 + _steps_before_use(context, mind)
                heap_push(board.claimants, min(wait, 2**24) << 36 | lot, slot)
    clear(board.holders)
    for held in live(bodies.reservations)[
        : bodies.reservations.count * (board.claimants.count > 0)
    ]:
        store(board.holders, held.what, held.holder)
    while board.claimants.count:
        claims += _claim(worker, board, attend(context, heap_pop(board.claimants)[1]))
    return claims


@kernel(inline=True)
def _steps_before_use(context: MindContext, mind: Mind) -> int:
    steps, at = cells(context.minds.plans, context.slot), 0
    while at < mind.steps and not context.traits.reserves[steps[at].action]:
        at += 1
    return at


@kernel
def _claim(worker: Worker, board: Board, mind: Mind) -> int:
    """An order takes what is free and goes ahead. Any other loser drops its plan."""
    context, granted = worker.context, 0
    _list_wanted(context, board, mind)
    for atom in live(board.wanted):
        holder = lookup(board.holders, atom)
        if holder != MISSING and holder != mind.id and mind.activity != ORDERS:
            log(context, mind.id, EventKind.OUTBID, atom, FIRST_AGENT + holder, 0)
            cut_short(context, mind, Interruption.RESERVED)
            if mind.activity == PURSUIT:
                abandon(context, mind)
            drop_plan(context, mind)
            context.minds.wakes[context.slot] = 0
            return 0
    for atom in live(board.wanted):
        if lookup(board.holders, atom) == MISSING:
            store(board.holders, atom, mind.id)
            held = push(worker.bodies.reservations)
            held.what, held.holder = atom, mind.id
            _record(worker, board, mind, atom, True)
            granted += 1
    return granted


@kernel
def _record(worker: Worker, board: Board, mind: Mind, atom: int, is_held: bool) -> None:
    """Tell truth and the holder, to whom the thing is reserved by `self` and not spoken for."""
    context = worker.context
    log(context, mind.id, EventKind.RESERVE if is_held else EventKind.RELEASE, atom, 0, 0)
    _amend(context, mind, spoken_for(context, atom) | DENIED, is_held)
    if board.reserved[atom >> INDEX_BITS] != NONE:
        fact = _reserved(context, board, atom, FIRST_AGENT + mind.id)
        write_fact(worker.bodies.truth, fact if is_held else fact | DENIED)
        _amend(context, mind, fact | DENIED, is_held)
        _amend(context, mind, _reserved(context, board, atom, SELF), is_held)


@kernel
def _amend(context: MindContext, mind: Mind, literal: int, is_believed: bool) -> None:
    if is_believed:
        believe(context, mind, literal, SELF, FRESH)
    elif find(context.knowledge.own, literal) >= 0:
        erase(context, find(context.knowledge.own, literal))


@kernel
def _reserved(context: MindContext, board: Board, atom: int, holder: int) -> int:
    predicate = board.reserved[atom >> INDEX_BITS]
    layout = context.knowledge.layouts[predicate]
    return with_argument(
        layout, with_argument(layout, predicate << PREDICATE_SHIFT, 0, atom), 1, holder
    )


@kernel
def list_facts(worker: Worker, board: Board) -> None:
    board.facts.count = 0
    for held in live(worker.bodies.reservations):
        append(board.facts, spoken_for(worker.context, held.what))
        if board.reserved[held.what >> INDEX_BITS] != NONE:
            holder = FIRST_AGENT + held.holder
            append(board.facts, _reserved(worker.context, board, held.what, holder))
