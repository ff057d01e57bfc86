"""Change detection. A write to what is watched marks what it changes."""

from tickwork.core.containers.vector import append, live
from tickwork.core.kernel import kernel
from tickwork.core.notation.terms import MOST_COUNT, with_count
from tickwork.truth.state import ENDLESS, NOBODY, UNMOVED, Changes, Truth
from tickwork.truth.storage.fact_index import wipe


@kernel
def collect(truth: Truth, changes: Changes) -> None:
    """Turn the journal into net changes, and free the rows of the dead."""
    journal, pending, population = truth.journal, truth.journal.pending, truth.population
    changes.facts.count = changes.moves.count = changes.born.count = changes.died.count = 0
    for change in live(pending.facts):
        # A literal cannot show a change between two large counts.
        is_large = MOST_COUNT <= change.before < ENDLESS
        if is_large or change.literal != with_count(change.literal, change.before):
            append(changes.facts, change)
    for move in live(pending.moves):
        journal.origins[move.row] = UNMOVED
        if population.ids[move.row] != NOBODY and population.places[move.row] != move.origin:
            append(changes.moves, move)
    for row in live(pending.born):
        journal.origins[row] = UNMOVED
        if population.ids[row] != NOBODY:
            append(changes.born, row)
    for death in live(pending.died):
        append(changes.died, death)
    for row in live(population.leaving):
        append(population.free, row)
    pending.facts.count = pending.moves.count = pending.born.count = pending.died.count = 0
    population.leaving.count = 0
    wipe(journal.ledger)
