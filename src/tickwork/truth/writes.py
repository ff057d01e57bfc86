"""The kernels that commit a table of firings whose claims have been won."""

from tickwork.core.kernel import kernel
from tickwork.truth.facts import write
from tickwork.truth.joins import Reference, amount_in, home_in, key_in
from tickwork.truth.population import bear, bury, forget_the_dead, relocate
from tickwork.truth.state import Truth
from tickwork.truth.table import Table


@kernel
def write_each(truth: Truth, table: Table, fact: Reference, how: int) -> None:
    for row in range(table.rows):
        home, key = home_in(table, fact, row), key_in(truth, table, fact, row)
        write(truth, home, key, how, amount_in(table, fact, row))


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
