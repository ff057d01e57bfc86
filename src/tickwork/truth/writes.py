"""The kernels that commit a table of firings whose claims have been won."""

from tickwork.core.kernel import kernel
from tickwork.core.limits import COUNT
from tickwork.core.machine_ops import prefetch
from tickwork.truth.facts import AHEAD, change, revised
from tickwork.truth.joins import Reference, operand, spot_in, value
from tickwork.truth.population import bear, bury, forget_the_dead, relocate
from tickwork.truth.state import ENDLESS, Truth
from tickwork.truth.store import count_at, spot_of
from tickwork.truth.table import Table


@kernel
def write_each(truth: Truth, table: Table, fact: Reference, how: int) -> None:
    homes, amounts = (
        operand(table, fact.home, fact.home_slot),
        operand(table, fact.amount, fact.amount_slot),
    )
    spot = spot_of(truth.facts, fact.key)
    for row in range(table.rows):
        spot = spot_in(truth, table, fact, row) if len(fact.given) else spot
        ahead = value(homes, min(row + AHEAD, table.rows - 1))
        prefetch(truth.facts.words, spot.base + ahead * spot.stride)
        before = count_at(truth.facts, value(homes, row), spot)
        after = revised(before, how, value(amounts, row))
        if after > COUNT and before != ENDLESS:
            truth.facts.overflowed, after = True, COUNT
        change(truth, value(homes, row), spot, before, after)


@kernel
def move_each(truth: Truth, table: Table, slot: int, place_slot: int) -> None:
    for row in range(table.rows):
        relocate(truth, table.cells[slot, row], table.cells[place_slot, row])


@kernel
def bear_each(truth: Truth, table: Table, slot: int, kind: int, carries: int) -> None:
    for row in range(table.rows):
        table.cells[slot, row] = bear(truth, kind, carries)


@kernel
def bury_each(truth: Truth, table: Table, slot: int) -> None:
    for row in range(table.rows):
        bury(truth, table.cells[slot, row])
    forget_the_dead(truth)
