"""The kernels that commit a table of firings whose claims have been won."""

from tickwork.core.containers.hashmap import fetch_key
from tickwork.core.jit.intrinsics import prefetch
from tickwork.core.kernel import kernel
from tickwork.core.limits import COUNT
from tickwork.truth.query.bindings import Bindings
from tickwork.truth.query.joins import Reference, operands, spot_in, value
from tickwork.truth.state import ENDLESS, Truth
from tickwork.truth.storage.fact_index import fetch_entry
from tickwork.truth.storage.fact_store import Facts, count_at, dense_count, set_dense, spot_of
from tickwork.truth.storage.facts import AHEAD, change, prefetch_about, revised
from tickwork.truth.storage.population import bear, bury, forget_the_dead, relocate


@kernel(inline=True)
def _within_limit(store: Facts, before: int, after: int) -> int:
    if after > COUNT and before != ENDLESS:
        store.overflowed = True
        return COUNT
    return after


@kernel
def write_each(truth: Truth, table: Bindings, fact: Reference, how: int) -> None:
    homes, amounts = operands(table, fact)
    store, spot = truth.facts, spot_of(truth.facts, fact.key)
    if spot.mask and not spot.echoes and not len(fact.given):
        for row in range(table.rows):
            before = dense_count(store, value(homes, row), spot)
            after = _within_limit(store, before, revised(before, how, value(amounts, row)))
            set_dense(store, value(homes, row), spot, before, after)
        return
    for row in range(table.rows):
        spot = spot_in(truth, table, fact, row) if len(fact.given) else spot
        ahead = value(homes, min(row + AHEAD, table.rows - 1))
        prefetch(store.words, spot.base + ahead * spot.stride)
        fetch_entry(truth.journal.ledger, ahead, spot.key)
        before = count_at(store, value(homes, row), spot)
        after = _within_limit(store, before, revised(before, how, value(amounts, row)))
        change(truth, value(homes, row), spot, before, after)


@kernel
def move_each(truth: Truth, table: Bindings, slot: int, place_slot: int) -> None:
    for row in range(table.rows):
        relocate(truth, table.cells[slot, row], table.cells[place_slot, row])


@kernel
def bear_each(truth: Truth, table: Bindings, slot: int, kind: int, carries: int) -> None:
    for row in range(table.rows):
        fetch_key(truth.population.rows, truth.population.born + AHEAD)
        table.cells[slot, row] = bear(truth, kind, carries)


@kernel
def bury_each(truth: Truth, table: Bindings, slot: int) -> None:
    for row in range(table.rows):
        ahead = table.cells[slot, min(row + AHEAD, table.rows - 1)]
        fetch_key(truth.population.rows, truth.population.ids[ahead])
        prefetch_about(truth, ahead)
        bury(truth, table.cells[slot, row])
    forget_the_dead(truth)
